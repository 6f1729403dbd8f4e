"""Keeps textures that are slow to paint in the cache folder, so that a start only has to read them."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import ParamSpec

import PIL

from dronesim.flight.kernel_cache import version_folder
from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.folders import files_in
from dronesim.storage.text import MIB, read_bytes

P = ParamSpec("P")
LARGEST = 64 * MIB
_SEAL_BYTES = 4


def cached_texels(paint: Callable[P, bytes]) -> Callable[P, bytes]:
    """Decorate a painter of this package, whose arguments can be part of a file's name.

    A file that is damaged, or that other code painted, is painted again. A cache that cannot be written is left out.
    """

    @wraps(paint)
    def texels(*arguments: P.args, **named: P.kwargs) -> bytes:
        path = version_folder() / "textures" / "-".join(map(str, (paint.__name__, *arguments, *named.values())))
        with suppress(InputError):
            kept = read_bytes(path, LARGEST)
            if kept[:_SEAL_BYTES] == _seal(painted := kept[_SEAL_BYTES:]):
                return painted
        painted = paint(*arguments, **named)
        with suppress(InputError):
            write_atomically(path, _seal(painted) + painted)
        return painted

    return texels


def _seal(texels: bytes) -> bytes:
    return zlib.crc32(texels, zlib.crc32(_painters())).to_bytes(_SEAL_BYTES)


@cache
def _painters() -> bytes:
    """A digest of the code that paints. The kernels' folder, which holds the files, is named by the rest of it."""
    digest = hashlib.sha256(PIL.__version__.encode())
    for path in files_in(Path(__file__).parent, "[a-z]*.py"):
        digest.update(path.read_bytes())
    return digest.digest()
