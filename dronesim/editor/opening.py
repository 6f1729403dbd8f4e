"""Opens a document: a new track, a saved one, or an import."""

import math
from contextlib import suppress
from pathlib import Path

from dronesim.course.importing import import_track
from dronesim.course.saving import free_track_name
from dronesim.course.track import Track, load_track
from dronesim.editor.changes import revised
from dronesim.editor.document import Document
from dronesim.storage.document import read_toml
from dronesim.storage.errors import InputError
from dronesim.storage.folders import shipped_folder


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(shipped_folder("tracks").resolve())


def new_document(map_id: str) -> Document:
    """A new track on a map, with the pad and drone of its most central course, so that the pad stands clear."""
    courses = []
    for path in sorted(shipped_folder("tracks").glob(f"{map_id}-*.toml")):
        with suppress(InputError):
            courses.append(load_track(path))
    like = min(courses, key=lambda track: math.hypot(*track.start.position), default=Track())
    return Document(Track(name=free_track_name("New track"), map=map_id, start=like.start, drone=like.drone))


def open_document(path: Path, *, copy: bool = False) -> Document:
    """Open a track file. A shipped course always opens as a copy."""
    track = load_track(path)
    if not copy and not is_shipped(path):
        return Document(track, path)
    return Document(revised(track, name=free_track_name(f"{track.name[:50]} copy"), drone=portable_drone(track, path)))


def document_from(path: Path) -> tuple[Document, str]:
    """Open one of our own files, or import another program's as a new track, with a word on what that changed."""
    if path.suffix.lower() == ".toml" and not {"format", "objects", "route"}.isdisjoint(
        map(str.lower, read_toml(path))
    ):
        return open_document(path), ""
    imported = import_track(path)
    track = revised(imported.track, name=free_track_name(imported.track.name))
    notes = imported.notes or ("Nothing was approximated or left out.",)
    return Document(track, unsaved=True), "\n\n".join((f"{path.name} was read as {imported.format}.", *notes))


def portable_drone(track: Track, path: Path | None) -> str:
    """The name of the track's drone. A file beside the track gets its full path, so the track can go elsewhere."""
    return (
        str((path.parent / track.drone).absolute()) if path and track.drone.lower().endswith(".toml") else track.drone
    )
