"""Liftoff's XML as plain data, and the search for the other file of a pair."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from dronesim.course.importing.fields import Field
from dronesim.storage.document import MAX_NESTING
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.text import MIB, read_text

MAX_BYTES = 24 * MIB  # About 50,000 props.
MAX_NEIGHBOURS = 5000
_HEAD = 1 << 16  # Ids come early in a file.
_WORKSHOP = "410340"  # Steam's number for Liftoff: its folder holds a folder for each download.
_LISTS = ("blueprints", "checkpointpassages", "nextpassageids", "dependencies")
_DECLARATION = re.compile(r"\A(\s*)<\?xml[^>]*>", re.IGNORECASE)


def parse(path: Path) -> tuple[str, Field]:
    """Whether it is a "track" or a "race", and its content."""
    # Files are about that declare one encoding and hold another, so the bytes decide.
    text = _DECLARATION.sub(r"\1", read_text(path, MAX_BYTES))
    if not text.strip():
        raise InputError(path, "is empty")
    try:
        root = ElementTree.fromstring(text, forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError(
            path, "declares a DOCTYPE or entities, which are never expanded; Liftoff writes none"
        ) from error
    except ParseError as error:
        cause, _, place = str(error).rpartition(": ")
        raise InputError(path, f"not valid XML: {cause}", place) from error
    if (kind := _tag(root)) not in ("track", "race"):
        raise InputError(path, f"is not from Liftoff: its root element is {quoted(kind)}, not Track or Race")
    return kind, Field(path, _plain(path, root, 1))


def track_of(race: Field) -> Field:
    wanted = _needs(race)
    for kind, track in _neighbours(race.path, "track", wanted):
        if kind == "track" and track["localID"]["str"].text("").casefold() in wanted:
            return track
    name = quoted(wanted[0], 60) if wanted else "none"
    raise race["dependencies"].error(f"the .track file that this race needs ({name}) is not beside it")


def races_of(track: Field) -> list[Field]:
    own = track["localID"]["str"].text("").casefold()
    found = _neighbours(track.path, "race", [own] if own else [])
    return list(islice((race for kind, race in found if kind == "race" and own in _needs(race)), 20))


def _needs(race: Field) -> list[str]:
    return [name for each in race["dependencies"].items(1000) if (name := each["str"].text("").casefold())]


def _neighbours(path: Path, kind: str, ids: list[str]) -> Iterator[tuple[str, Field]]:
    """Files that mention an id, latest version first: in the same folder, then where the game keeps the other kind."""
    folder, pattern = path.absolute().parent, "*." + "".join(f"[{c}{c.upper()}]" for c in kind)
    places = [folder.glob(pattern)]
    for above in (folder, folder.parent):
        if above.name.lower() in ("tracks", "races"):
            other = above.with_name(f"{kind.title()}s")
            places += [other.glob(pattern), other.glob(f"*/{pattern}")]
    if folder.parent.name == _WORKSHOP:
        places.append(folder.parent.glob(f"*/{pattern}"))
    marks = [re.sub(r"[^\w-].*", "", name, flags=re.ASCII).encode() for name in ids]
    for other in dict.fromkeys(chain(*(sorted(islice(place, MAX_NEIGHBOURS), reverse=True) for place in places))):
        head = b""
        with suppress(OSError):
            if other.is_file():
                with other.open("rb") as stream:
                    head = stream.read(_HEAD).replace(b"\0", b"").lower()
        if head and any(mark in head for mark in marks):
            yield parse(other)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _plain(path: Path, element: Element, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise InputError(path, f"is nested deeper than the limit of {MAX_NESTING}")
    if _tag(element) in _LISTS:
        return [_plain(path, child, depth + 1) for child in element]
    if len(element):
        return {_tag(child): _plain(path, child, depth + 1) for child in element}
    return (element.text or "").strip()
