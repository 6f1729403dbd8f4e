"""Brings a model's file into the editor."""

from contextlib import suppress
from pathlib import Path

from dronesim.course.assets import MODEL_SUFFIXES, find_asset, is_safe_name, open_asset
from dronesim.course.objects import Kind, Placed
from dronesim.editor.changes import Content
from dronesim.storage.errors import InputError
from dronesim.storage.folders import files_in, user_folder


def model_from(path: Path) -> Placed:
    """A model at the origin. Its files are copied beside the track when that is saved."""
    if not is_safe_name(path.name):
        raise InputError(path, "has a name that not every computer allows; rename it")
    return Placed(kind=Kind.MESH, position=(0, 0, 0), file=path.name, digest=open_asset(path).digest)


def known_models(content: Content) -> list[Path]:
    """The track's own models, then those beside the pilot's tracks and in their `models` folder."""
    found: dict[str, Path] = {}
    for placed in {placed.digest: placed for placed in content.objects.values() if placed.file}.values():
        with suppress(InputError):
            found.setdefault((path := find_asset(placed).path).name, path)
    for folder in (user_folder() / "models", user_folder() / "tracks"):
        for path in (*files_in(folder, "*"), *files_in(folder, "*/*")):
            if path.suffix.lower() in MODEL_SUFFIXES:
                found.setdefault(path.name, path)
    return list(found.values())
