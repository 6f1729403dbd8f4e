"""The other files that a model names: a glTF file's buffers and images, and an OBJ file's materials and textures."""

import re
import struct
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from dronesim.storage.errors import InputError

_GLB_HEADER = struct.Struct("<4sIII4s")  # Magic, version, length; then the first chunk's length and type.
_CHUNK_HEADER = struct.Struct("<I4s")
_LIBRARY = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
# A texture's name comes after its options, such as `-s 1 1 1` or `-clamp on`.
_OPTIONS = re.compile(r"(?:-[a-z]+(?:\s+(?:on|off|[rgbmlz]|[-+]?[\d.]+)(?=\s))+\s+)*")
MAX_JSON_VALUES = 4_000_000  # Each takes many times more memory than text.
_MOST_NAME_BYTES, _MOST_LIBRARY_LINES = 1000, 10_000


def split_gltf(source: str | Path, content: bytes) -> tuple[dict[str, Any], memoryview | None]:
    """The JSON of a glTF or GLB file, and a GLB file's own buffer."""
    text, buffer = content.removeprefix(b"\xef\xbb\xbf"), None
    if content.startswith(b"glTF"):
        if len(content) < _GLB_HEADER.size:
            raise InputError(source, "is cut short")
        _, version, length, text_length, _ = _GLB_HEADER.unpack_from(content)
        if version != 2:
            raise InputError(source, f"is glTF {version}; export it as glTF 2")
        if (end := _GLB_HEADER.size + text_length) > len(content) or length > len(content):
            raise InputError(source, f"is cut short: it has {len(content):,} of {max(length, end):,} bytes")
        if len(content) >= end + _CHUNK_HEADER.size:
            buffer = memoryview(content)[end + _CHUNK_HEADER.size :][: _CHUNK_HEADER.unpack_from(content, end)[0]]
        text = content[_GLB_HEADER.size : end].rstrip(b"\0")
    if text.count(b",") + text.count(b"[") + text.count(b"{") > MAX_JSON_VALUES:
        raise InputError(
            source, f"describes more than the limit of {MAX_JSON_VALUES:,} things. Export a simpler version"
        )
    try:
        return msgspec.json.decode(text, type=dict), buffer
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(source, "is not a glTF model, or is damaged") from error


def gltf_file_name(entry: object) -> str | None:
    """The file that one of a glTF file's buffers or images is in, unless it is embedded."""
    uri = entry.get("uri") if isinstance(entry, dict) else None
    return unquote(uri) if isinstance(uri, str) and not uri.startswith("data:") else None


def gltf_side_files(source: str | Path, content: bytes) -> list[str]:
    document = split_gltf(source, content)[0]
    entries = [entry for key in ("buffers", "images") if isinstance(document.get(key), list) for entry in document[key]]
    return [name for entry in entries if (name := gltf_file_name(entry))]


def material_libraries(content: bytes) -> list[str]:
    """The MTL files of an OBJ file. A line may name several, and a name may hold spaces."""
    lines = dict.fromkeys(
        found[1][:_MOST_NAME_BYTES] for found in islice(_LIBRARY.finditer(content), _MOST_LIBRARY_LINES)
    )
    return [name for line in lines for name in re.split(r"(?i)(?<=\.mtl)\s+", decoded(line).strip()) if name]


def material_statements(content: bytes) -> list[tuple[str, str]]:
    """Each line of an MTL file as its keyword, in lower case, and the rest. Of `map_Kd` that is the file's name."""
    statements = []
    for line in decoded(content).splitlines():
        keyword, rest = [*line.split(None, 1), "", ""][:2]
        keyword, rest = keyword.lower(), rest.strip()[:_MOST_NAME_BYTES]
        statements.append((keyword, _OPTIONS.sub("", rest, count=1).strip('"') if keyword == "map_kd" else rest))
    return statements


def material_textures(content: bytes) -> list[str]:
    return [rest for keyword, rest in material_statements(content) if keyword == "map_kd" and rest]


def decoded(text: bytes) -> str:
    """OBJ and MTL files declare no encoding."""
    try:
        return text.decode("utf-8-sig")
    except UnicodeError:
        return text.decode("latin-1")
