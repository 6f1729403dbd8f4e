"""Writes the editor's track for others: as a pack, or in another program's format."""

from pathlib import Path

from dronesim.client.osd import clock_text
from dronesim.course.exporting import export_track
from dronesim.course.track import Track
from dronesim.sharing.packs import PACK_SUFFIX, best_ghost, write_pack
from dronesim.storage.folders import stem_name, user_folder


def packed(track: Track, stem: str, *, ghost: bool) -> str:
    """Write a pack, and return what to tell the pilot."""
    path, name = _path(stem, PACK_SUFFIX), stem_name(stem)
    written = write_pack(path, {name: track}, {name: best_ghost(track)} if ghost else None)
    laps = [f"It has your lap of {clock_text(lap)} as a ghost." for lap in written.ghosts.values()]
    return "\n\n".join((str(path), "Send this one file. Dropping it on the game installs it.", *laps, *written.notes))


def exported(track: Track, stem: str, suffix: str) -> str:
    path = _path(stem, suffix)
    return "\n\n".join((str(path), *export_track(track, path)))


def _path(stem: str, suffix: str) -> Path:
    return user_folder() / "exports" / f"{stem}{suffix}"
