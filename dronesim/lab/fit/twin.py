"""From a log to its twin and the evidence for it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from dronesim.flight.block import TICK
from dronesim.flight.tune import Tune
from dronesim.garage.drone import Drone
from dronesim.lab.blackbox.log import Log
from dronesim.lab.blackbox.settings import LogSettings, read_settings
from dronesim.lab.fit.commands import THROTTLE
from dronesim.lab.fit.evidence import Evidence, judge
from dronesim.lab.fit.figures import Figure, figures_of
from dronesim.lab.fit.flight import WINDOW, LoggedFlight, flight_of
from dronesim.lab.fit.inferred import tune_from_terms, with_inferred_settings
from dronesim.lab.fit.model import USUAL_CELL_VOLTS, FitModel, first_model
from dronesim.lab.fit.search import search
from dronesim.lab.fit.signals import MAX_TICKS, Signals, signals_of
from dronesim.lab.fit.size import QuadSize
from dronesim.lab.fit.windows import POOL, Windows
from dronesim.lab.workers import Threads, Workers
from dronesim.storage.errors import InputError

Progress = Callable[[float, str], object]

OTHER_FIRMWARE = ("inav", "rotorflight")  # Their gains mean other things.


@dataclass(frozen=True, slots=True, eq=False)
class Twin:
    drone: Drone
    figures: tuple[Figure, ...]
    evidence: Evidence
    origin: str  # The file, the log and the firmware.
    fitted_seconds: float
    held_out_seconds: float
    notes: tuple[str, ...]

    @property
    def parts(self) -> str:
        return f"fitted on {self.fitted_seconds:.0f} s of flight, judged on another {self.held_out_seconds:.0f} s"


def fit_twin(
    log: Log,
    name: str,
    workers: Workers | None = None,
    progress: Progress = lambda share, label: None,
    *,
    tune: Tune | None = None,
    like: Drone | None = None,
    size: QuadSize = QuadSize(),  # noqa: B008
) -> Twin:
    """Fit a twin to a log.

    `tune` stands in for the header's. `like` gives size and mass; otherwise the nearest stock drone does.
    """
    workers = workers or Threads()
    progress(0.0, "Finding the flying")
    if log.header.firmware.lower().startswith(OTHER_FIRMWARE):
        raise InputError(log.source, f"is from {log.header.firmware}, not Betaflight")
    signals = signals_of(log)
    settings = LogSettings(tune) if tune else read_settings(log.header) or _inferred(log, signals)
    tune = with_inferred_settings(settings.tune, signals)
    flight = flight_of(log.source, signals, tune)
    model = first_model(flight, tune, like)
    progress(0.05, "Trying first guesses")
    windows = Windows(flight, model, flight.fitted, workers, POOL)
    try:
        found = search(windows, lambda share: progress(0.1 + 0.85 * share**0.6, "Flying candidates"))
        drone = msgspec.convert(msgspec.to_builtins(replace(model.drone(found.x), name=name)), Drone)
        figures = figures_of(model, found, signals)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(log.source, f"cannot be fitted: {error}") from error
    progress(0.95, "Judging the twin")
    evidence = judge(flight, model, found.x, workers)
    place = f"log {log.summary.number} of {len(log.in_file)}" if len(log.in_file) > 1 else ""
    origin = " · ".join(filter(None, (Path(log.source).name, place, log.header.firmware)))
    fitted, held_out = (len(starts) * WINDOW * TICK for starts in (flight.fitted, flight.held_out))
    return Twin(drone, figures, evidence, origin, fitted, held_out, (*_notes(log, flight, model), *settings.notes))


def _inferred(log: Log, signals: Signals) -> LogSettings:
    if (tune := tune_from_terms(signals)) is None:
        cause = "has no gains, in a header or as logged terms; give the original log, or a `diff all` with --settings"
        raise InputError(log.source, cause)
    return LogSettings(
        tune, ("With no header, gains and rates were worked out from the log; filters are the defaults.",)
    )


def _notes(log: Log, flight: LoggedFlight, model: FitModel) -> list[str]:
    notes = [f"No log gives size, mass or battery life: they are taken from {model.like.name}."]
    most = flight.commands[:, THROTTLE].max()
    if most < 0.8:
        notes.append(f"The throttle never passed {most:.0%}, so figures for full throttle are extrapolated.")
    if flight.signals.volts is None:
        notes.append(
            f"With no voltage logged the cells are taken to be at {USUAL_CELL_VOLTS} V, so thrust may be 15% out."
        )
    if flight.knocks:
        notes.append(f"{flight.knocks * TICK:.1f} s around knocks or crashes were left out.")
    if log.summary.damaged_stretches:
        notes.append(f"{log.summary.damaged_bytes:,} damaged bytes were skipped.")
    if flight.bridged:
        notes.append(
            "The logger dropped frames often, so short gaps are filled with straight lines. Log at a lower rate."
        )
    if log.summary.adjustments:
        notes.append("Settings were changed in flight; the twin has those that the log began with.")
    if len(flight.signals.gyro) == MAX_TICKS:
        notes.append(f"Only the first {MAX_TICKS * TICK / 60:.0f} minutes were used.")
    return notes
