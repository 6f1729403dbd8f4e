"""Reads a room's large models in a process of their own.

A thread will not do: the parser of a large OBJ file keeps the interpreter for a second at a time, and every room waits.
"""

import multiprocessing
import signal
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from dronesim.course.assets import MODEL_SUFFIXES, find_asset, references_of
from dronesim.course.models import ImportedModel, is_loaded, read_model, remember_model
from dronesim.course.track import Track
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.text import MIB

LARGE_BYTES = MIB  # A smaller model holds the interpreter for a few hundredths of a second at most.


def read_large_models(track: Track) -> list[ImportedModel]:
    """Load a track's large models. `build_course` finds them for as long as the list is kept."""
    assets = {asset.digest: asset for asset in map(find_asset, references_of(track))}.values()
    large = [each for each in assets if each.path.suffix.lower() in MODEL_SUFFIXES and each.size > LARGE_BYTES]
    if not (wanted := [asset for asset in large if not is_loaded(asset.digest)]):
        return []
    deaf = signal.SIGINT, signal.SIG_IGN  # Ctrl-C is for the server, which then waits for this.
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), signal.signal, deaf) as process:
            return [remember_model(process.submit(read_model, asset).result()) for asset in wanted]
    except (BrokenExecutor, MemoryError, OSError) as error:
        raise InputError(quoted(track.name), "has a model that the server could not load") from error
