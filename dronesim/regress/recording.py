"""Records a baseline, and keeps what a person had edited or added in the one that it replaces."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from dronesim.flight.sticks import Mode
from dronesim.garage.drone import Drone
from dronesim.physics.arguments import DroneLike
from dronesim.physics.version import PHYSICS_VERSION
from dronesim.regress.baseline import (
    MAX_BASELINE_BYTES,
    MAX_MANOEUVRES,
    Baseline,
    RecordedFlight,
    is_baseline,
    parse_baseline,
    write_baseline,
)
from dronesim.regress.differences import repeatable_part
from dronesim.regress.flying import TIME, fly
from dronesim.regress.manoeuvres import MAX_HEIGHT, STANDARD, FixedManoeuvre, read_manoeuvre, standard_manoeuvres
from dronesim.regress.subject import TuneLike, settings_of, source_of, tuned
from dronesim.regress.tolerances import Tolerances
from dronesim.storage.atomic import keep_aside
from dronesim.storage.document import NewerFormatError
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.inputs import check_outputs, noting_inputs
from dronesim.storage.jobs import Progress, no_progress
from dronesim.storage.text import read_text
from dronesim.storage.warning import InputWarning

StickSource = str | os.PathLike[str] | FixedManoeuvre


def record(
    baseline: str | os.PathLike[str],
    drone: DroneLike,
    tune: TuneLike | None = None,
    *,
    sticks: Iterable[StickSource] = (),
    mode: str = "acro",
    height: float | None = None,
    progress: Progress = no_progress,
) -> Baseline:
    """Fly the standard manoeuvres and some stick files, and store what the drone did.

    Stick files are flown in `mode`, from the pad or from a hover at `height`. A baseline that is already there gives
    the new one its tolerances and its added manoeuvres.
    """
    path = Path(baseline)
    if height is not None and not 0 < height <= MAX_HEIGHT:
        raise InputError("height", f"must be above 0 and at most {MAX_HEIGHT} m; it is {height:g}")
    with noting_inputs():
        flown, added = tuned(drone, tune), _added(sticks, Mode.named(mode), height)
        check_outputs(document=path)
    earlier = _earlier(path)
    manoeuvres = _merged(standard_manoeuvres(flown), added, earlier.manoeuvres if earlier else ())
    if len(manoeuvres) > MAX_MANOEUVRES:
        raise InputError(path, f"would have {len(manoeuvres)} manoeuvres; the limit is {MAX_MANOEUVRES}")
    recorded = []
    for number, manoeuvre in enumerate(manoeuvres):
        progress(number / len(manoeuvres))
        recorded.append(_record_flight(flown, manoeuvre))
    drone_name, drone_file = source_of("drone", drone, path)
    tune_name, tune_file = source_of("tune", tune, path)
    result = Baseline(
        physics_version=PHYSICS_VERSION,
        drone=drone_name,
        drone_file=drone_file,
        tune=tune_name,
        tune_file=tune_file,
        tolerances=earlier.tolerances if earlier else Tolerances(),
        manoeuvres=manoeuvres,
        settings=settings_of(flown),
        recorded=tuple(recorded),
    )
    write_baseline(path, result)
    return result


def _added(sources: Iterable[StickSource], mode: Mode, height: float | None) -> list[FixedManoeuvre]:
    added: dict[str, FixedManoeuvre] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        manoeuvre = source if isinstance(source, FixedManoeuvre) else read_manoeuvre(Path(source), mode, height)
        if manoeuvre.id in STANDARD or manoeuvre.id in added:
            where = "sticks" if isinstance(source, FixedManoeuvre) else source
            raise InputError(where, f"another manoeuvre is named {quoted(manoeuvre.id)}; rename this one")
        added[manoeuvre.id] = manoeuvre
    return list(added.values())


def _earlier(path: Path) -> Baseline | None:
    """The baseline that is to be replaced. A damaged one is kept aside, and any other kind of file is refused."""
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise InputError(path, "is a folder; a baseline is one file, such as baseline.toml")
    if not os.path.isfile(path) or not (text := read_text(path, MAX_BASELINE_BYTES)).strip():  # noqa: PTH113
        return None
    if not is_baseline(text):
        raise InputError(path, "holds something other than a baseline; give the baseline a name of its own")
    try:
        return parse_baseline(path, text)
    except NewerFormatError:
        raise
    except InputError as error:
        cause = f"{error.cause}. The file is kept as {keep_aside(path).name}, and its edits are not carried over"
        warnings.warn(InputWarning(path, cause, error.place), stacklevel=3)
        return None


def _merged(
    standard: list[FixedManoeuvre], added: list[FixedManoeuvre], earlier: Iterable[FixedManoeuvre]
) -> tuple[FixedManoeuvre, ...]:
    before = {manoeuvre.id: manoeuvre for manoeuvre in earlier}
    fresh = {
        new.id: replace(new, tolerances=before[new.id].tolerances) if new.id in before else new
        for new in (*standard, *added)
    }
    return tuple(({manoeuvre.id: manoeuvre for manoeuvre in standard} | before | fresh).values())


def _record_flight(drone: Drone, manoeuvre: FixedManoeuvre) -> RecordedFlight:
    flown = fly(drone, manoeuvre)
    until, impact = repeatable_part(drone, manoeuvre, flown)
    if not impact and until < flown.trace[-1, TIME]:
        cause = f"does not repeat after {until:g} s, so only that much is compared (a long flight, or a wild tune)"
        warnings.warn(InputWarning(manoeuvre.id, cause), stacklevel=3)
    return RecordedFlight(manoeuvre.id, until, impact, tuple(map(tuple, flown.trace.tolist())))
