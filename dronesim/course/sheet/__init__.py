"""The set-up sheet of a course: A4 pages that a club can take to the field with a tape measure."""

from pathlib import Path

from dronesim.course.course import build_course
from dronesim.course.datum import Datum
from dronesim.course.sheet.pages import STYLE, draw_pages
from dronesim.course.sheet.schedule import Schedule
from dronesim.course.track import Track
from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.figures import drawing, encode


def save_sheet(track: Track, path: Path, feet: bool = False, datum: Datum | None = None) -> list[Path]:
    """Writes one PDF, or a PNG for each page: `path`, then NAME-page2.png and so on."""
    if path.suffix.lower() not in (".png", ".pdf"):
        raise InputError(path, "a sheet is saved as .png or .pdf")
    with drawing(STYLE):
        files = encode(
            draw_pages(Schedule(build_course(track), feet, datum)), track.name, pdf=path.suffix.lower() == ".pdf"
        )
    paths = [path, *(path.with_stem(f"{path.stem}-page{n + 1}") for n in range(1, len(files)))]
    for target, content in zip(paths, files, strict=True):
        write_atomically(target, content)
    return paths
