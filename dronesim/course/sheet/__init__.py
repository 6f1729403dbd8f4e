"""The set-up sheet of a course: A4 pages that a club can take to the field with a tape measure."""

from pathlib import Path

from dronesim.course.course import build_course
from dronesim.course.sheet.pages import STYLE, draw_pages
from dronesim.course.sheet.schedule import Schedule
from dronesim.course.track import Track
from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.figures import as_pdf, as_png, drawing

DPI = 200


def save_sheet(track: Track, path: Path, feet: bool = False) -> list[Path]:
    """Writes one PDF, or a PNG for each page: `path`, then NAME-page2.png and so on."""
    if path.suffix.lower() not in (".png", ".pdf"):
        raise InputError(path, "a sheet is saved as .png or .pdf")
    schedule = Schedule(build_course(track), feet)
    with drawing(STYLE):
        pages = draw_pages(schedule)
        files = [as_pdf(pages, track.name)] if path.suffix.lower() == ".pdf" else [as_png(page, DPI) for page in pages]
    paths = [path, *(path.with_stem(f"{path.stem}-page{n + 1}") for n in range(1, len(files)))]
    for target, content in zip(paths, files, strict=True):
        write_atomically(target, content)
    return paths
