"""Our tracks in other programs' formats. Each writer also lists what its format cannot hold."""

from pathlib import Path

from dronesim.course.exporting import gate_table, trackdraw
from dronesim.course.track import Track
from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError

FORMATS = {".csv": "a table of gates", ".json": "a TrackDraw project"}


def export_track(track: Track, path: Path) -> tuple[str, ...]:
    """Write a track in the format that the file's ending names, and return notes of what was left out."""
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(path, "must end in " + ", or ".join(f"{end} for {name}" for end, name in FORMATS.items()))
    if not any(placed.opening_ids for placed in track.objects):
        raise InputError(path, "cannot be written: the track has no gates")
    content, notes = (gate_table if suffix == ".csv" else trackdraw).write(track, path)
    write_atomically(path, content)
    return tuple(notes)
