"""Pages drawn with matplotlib, in the project's font, as PDF or PNG. It is imported only once a page is drawn."""

import io
import logging
import threading
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from dronesim.storage.errors import InputError
from dronesim.storage.folders import font_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Box = tuple[float, float, float, float]  # Left, top, right, bottom.
# Ours has a name of its own, so that no installed Roboto is taken for it. The others come with matplotlib; the last
# has a sign for every character, and is used without a warning because it is named here.
_FONTS = ["dronesim Roboto", "DejaVu Sans", "Last Resort High-Efficiency"]
_FACES = {"Regular": ("normal", 400), "Bold": ("normal", 700), "BoldItalic": ("italic", 700)}
_STYLE = {"font.family": _FONTS, "text.parse_math": False, "text.hinting": "no_hinting", "pdf.fonttype": 42}
_LOCK = threading.RLock()  # matplotlib's settings are one for all threads.


@contextmanager
def drawing(style: Mapping[str, object]) -> Iterator[None]:
    """The block in which pages are made and encoded: under these settings, whatever the user's own are."""
    with _LOCK, ExitStack() as undo:
        for log in map(logging.getLogger, ("matplotlib", "fontTools")):  # They remark on a read-only home, say.
            undo.callback(log.setLevel, log.level)
            log.setLevel(logging.ERROR)
        try:
            _add_fonts()
        except (OSError, ValueError) as error:  # No folder at all for its cache, or a wrong MPLBACKEND.
            raise InputError("matplotlib", f"cannot start: {error}") from error
        from matplotlib.style import context

        with context(["default", {**_STYLE, **style}]):
            yield


def new_page(width: float, height: float, per_inch: float) -> "Axes":
    """Bare axes that cover a new figure, measured from its top left."""
    from matplotlib.figure import Figure

    page = Figure((width / per_inch, height / per_inch), dpi=72).add_axes((0, 0, 1, 1))
    page.set(xlim=(0, width), ylim=(height, 0))
    page.set_axis_off()
    return page


def inset(page: "Axes", box: Box) -> "Axes":
    """Axes for a plot, over the page's panels and under its lines and text."""
    left, top, right, bottom = box
    (x, y), (far_x, far_y) = page.transLimits.transform([(left, bottom), (right, top)])
    return page.inset_axes((x, y, far_x - x, far_y - y), zorder=0.5)


def rounded_box(page: "Axes", box: Box, radius: float, **style: Any) -> None:
    from matplotlib.patches import FancyBboxPatch

    left, top, right, bottom = box
    corners = f"round,pad=0,rounding_size={radius}"
    page.add_artist(FancyBboxPatch((left, top), right - left, bottom - top, corners, **style))


def write(
    page: "Axes", x: float, y: float, text: str, size: float, *, bold: bool = False, room: float = 0, **style: Any
) -> None:
    """One line of text, its size in the page's units, cut short with an ellipsis if it is wider than `room`."""
    text = _printable(text)
    if room and text_width(text, size, bold) > room:
        text = text[: bisect(range(1, len(text)), room, key=lambda n: text_width(f"{text[:n]}…", size, bold))] + "…"
    points = size * page.transData.get_matrix()[0, 0]
    page.text(x, y + 0.35 * size, text, size=points, weight=700 if bold else 400, **style)  # Capitals centre on y.


def text_width(text: str, size: float, bold: bool = False) -> float:
    """In the unit of `size`."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    _add_fonts()
    font = FontProperties(family=_FONTS, weight=700 if bold else 400, size=1)
    return size * text_to_path.get_text_width_height_descent(_printable(text), font, ismath=False)[0]


def wrapped(words: Iterable[str], size: float, room: float) -> Sequence[str]:
    lines: list[str] = []
    for word in words:
        if lines and text_width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def as_pdf(pages: Iterable["Axes"], title: str) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages

    stream = io.BytesIO()
    with PdfPages(stream, metadata={"Title": _printable(title), "Creator": "dronesim", "CreationDate": None}) as pdf:
        for page in pages:
            pdf.savefig(page.get_figure(root=True))
    return stream.getvalue()


def as_png(page: "Axes", dpi: float) -> bytes:
    stream = io.BytesIO()
    if figure := page.get_figure(root=True):
        figure.savefig(stream, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return stream.getvalue()


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


@cache
def _add_fonts() -> None:
    from matplotlib.font_manager import FontEntry, fontManager

    for face, (slant, weight) in _FACES.items():
        fontManager.ttflist.append(
            FontEntry(str(font_file(face)), name=_FONTS[0], style=slant, weight=weight, size="scalable")
        )
