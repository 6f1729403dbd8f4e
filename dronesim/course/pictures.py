"""Reads a track's pictures, its ground photo and its logo, as phones, drones and drawing programs save them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dronesim.storage.errors import InputError
from dronesim.storage.text import MIB, read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image, Transpose

MAX_PICTURE_BYTES = 64 * MIB
MAX_PICTURE_PIXELS = 70_000_000  # Above a 64-megapixel phone's.
MAX_PICTURE_SIDE = 20_000
_FORMATS = ("PNG", "JPEG", "WEBP")
_ORIENTATION = 0x0112  # EXIF's tag.
_SWAPS = {5: "TRANSPOSE", 6: "ROTATE_270", 7: "TRANSVERSE", 8: "ROTATE_90"}  # These exchange width and height.
_TURNS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM"} | _SWAPS


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height, the right way up. It decodes no pixel, so a picture beyond the limits is refused at once."""
    with _opened(path) as (image, turn):
        return image.size[::-1] if turn is not None and turn.name in _SWAPS.values() else image.size


def load_picture(path: Path, longest_side: int) -> "Image":
    """The picture in RGBA, the right way up, and shrunk if need be."""
    with _opened(path) as (image, turn):
        shrink = min(longest_side / max(image.size), 1.0)
        size = max(round(image.width * shrink), 1), max(round(image.height * shrink), 1)
        image.draft(None, size)  # A JPEG decodes straight to a half, a quarter or an eighth.
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white.
            image = image.convert("I").point(lambda level: level / 257)
        opaque = image.mode in ("RGB", "L") and not image.has_transparency_data
        small = (image if opaque else image.convert("RGBA")).resize(size, reducing_gap=2.0)
        return (small if turn is None else small.transpose(turn)).convert("RGBA")


def _orientation(image: "Image") -> int:
    """EXIF's number for the way that a picture is turned. With damaged EXIF data, it is taken as it is stored."""
    with suppress(Exception):
        return int(image.getexif()[_ORIENTATION]) if "exif" in image.info else 1  # Asking a PNG with none decodes it.
    return 1


@contextmanager
def _opened(path: Path) -> Iterator[tuple["Image", "Transpose | None"]]:
    """A picture that is not yet decoded, and what turns it the right way up."""
    from PIL import Image, UnidentifiedImageError  # Tracks with no pictures load without it.

    too_large = f"the limits are {MAX_PICTURE_PIXELS // 10**6} megapixels, and {MAX_PICTURE_SIDE:,} pixels a side"
    content = read_bytes(path, MAX_PICTURE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of its size, which is judged here, and of odd EXIF data.
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            turn = _TURNS.get(_orientation(image))
        if image.width * image.height > MAX_PICTURE_PIXELS or max(image.size) > MAX_PICTURE_SIDE:
            raise InputError(path, f"is {image.width:,} by {image.height:,} pixels; {too_large}")
        yield image, None if turn is None else Image.Transpose[turn]
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(path, f"has too many pixels; {too_large}") from error
    except UnidentifiedImageError as error:
        heic = "; it is in HEIC or AVIF, so save it as a JPEG" if content[4:8] == b"ftyp" else ""
        raise InputError(path, f"is not a PNG, JPEG or WebP picture{heic}") from error
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise InputError(path, f"is a damaged picture: {str(error)[:100]}") from error
