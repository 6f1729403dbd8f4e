"""The set-up sheet of a course: A4 pages that a club can take to the field with a tape measure."""

from pathlib import Path

from dronesim.course.course import build_course
from dronesim.course.sheet.pages import draw_pages
from dronesim.course.sheet.paper import DPI
from dronesim.course.sheet.schedule import Schedule
from dronesim.course.track import Track
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError


def save_sheet(track: Track, path: Path, feet: bool = False) -> list[Path]:
    """One PDF, or a PNG for each page: `path`, then NAME-page2.png and so on."""
    if path.suffix.lower() not in (".png", ".pdf"):
        raise InputError(path, "a sheet is saved as .png or .pdf")
    pages = draw_pages(Schedule(build_course(track), feet))
    if path.suffix.lower() == ".pdf":
        first, *rest = pages
        with replacing(path) as stream:
            first.save(stream, "PDF", save_all=True, append_images=rest, resolution=DPI, quality=95, title=track.name)
        return [path]
    paths = []
    for number, page in enumerate(pages, 1):
        paths.append(path.with_stem(f"{path.stem}-page{number}") if number > 1 else path)
        with replacing(paths[-1]) as stream:
            page.save(stream, "PNG", dpi=(DPI, DPI), compress_level=3)
    return paths
