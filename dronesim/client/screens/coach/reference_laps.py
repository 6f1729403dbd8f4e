"""Chooses the ghost's lap that a run is compared with."""

from collections.abc import Sequence

from dronesim.client.flight.ghost_sources import BEST, TINTS, Sources
from dronesim.client.shell.theme import Colour
from dronesim.course.course import Course
from dronesim.game.ghosts import Fetcher, GhostChoices, GhostSource
from dronesim.garage.drone import Drone
from dronesim.pilot.coach.habits import MODEL_SKILL
from dronesim.replay.ghost import FlownLap, best_lap, recorded_ghost
from dronesim.replay.reader import Replay
from dronesim.replay.trace import Trace


class ReferenceLaps:
    """The ghosts that a run can be compared with. Until the pilot picks one, the first faster than the lap is used:
    one they flew against, their best, the others in that race from the slowest up, then each AI in turn.
    """

    def __init__(
        self, course: Course, drone: Drone, run: Replay, pilot: Trace, laps: Sequence[FlownLap], choices: GhostChoices
    ) -> None:
        sources, best = Sources(course, drone, ignored=run.card), best_lap(laps)
        self._tints = sources.chosen(choices)
        own = [GhostSource("run", "Best of this run", lambda _: best)] if best and len(laps) > 1 else []
        for source in (sources.best, *own, sources.last, *_rivals(run, pilot), *sources.skills.values()):
            self._tints.setdefault(source, TINTS.get(source.key, TINTS[BEST]))
        self.fetcher = Fetcher(source for source in self._tints if not source.slow)
        self.source, self._picked = next(iter(self._tints)), False
        self._model = sources.skills[MODEL_SKILL]

    @property
    def options(self) -> list[GhostSource]:
        fetcher = self.fetcher
        return [source for source in self._tints if source.slow or fetcher.busy(source) or fetcher.lap(source)]

    @property
    def lap(self) -> FlownLap | None:
        return self.fetcher.lap(self.source)

    @property
    def tint(self) -> Colour:
        return self._tints[self.source]

    @property
    def status(self) -> tuple[str, str]:
        """The text that says why there is no lap."""
        if fault := self.fetcher.fault(self.source):
            return f"{self.source.name} has no lap", f"It {fault.cause}."
        if self.source.slow:
            share = self.fetcher.share(self.source)
            return f"{self.source.name} is learning this course: {share:.0%}", "The lap will be set against its own."
        return f"Reading {self.source.name}…", ""

    @property
    def model_share(self) -> float | None:
        """How much of the model's lap has been made, while that is going on."""
        return self.fetcher.share(self._model) if self.fetcher.busy(self._model) else None

    def model(self) -> FlownLap | None:
        """Return the lap that habits are judged against, once it is made. The ghost's is made first."""
        if not self.fetcher.busy(self.source):
            self.fetcher.want(self._model)
        return self.fetcher.lap(self._model)

    def name(self, source: GhostSource) -> str:
        return f"{source.name}  {self.fetcher.share(source):.0%}" if self.fetcher.busy(source) else source.name

    def pick(self, source: GhostSource) -> None:
        self.source, self._picked = source, True
        self.fetcher.want(source)

    def settle(self, lap: FlownLap | None) -> FlownLap | None:
        """Return the ghost's lap, once it has loaded."""
        if not self._picked:
            self.source = self._first_faster(lap.time if lap and lap.whole else float("inf"))
        return self.lap

    def _first_faster(self, seconds: float) -> GhostSource:
        """The first ghost that is faster than this time, or the fastest if none is."""
        times = {}
        for source in self._tints:
            self.fetcher.want(source)
            if self.fetcher.busy(source):
                return source
            if ghost := self.fetcher.lap(source):
                if ghost.time < seconds - 1e-4:
                    return source
                times[source] = ghost.time if abs(ghost.time - seconds) > 1e-4 else float("inf")
        return min(times, key=times.__getitem__, default=source)


def _rivals(run: Replay, pilot: Trace) -> list[GhostSource]:
    def source(number: int) -> GhostSource:
        trace = run.traces[number]
        return GhostSource(f"rival {number}", run.card.called(trace.name), lambda _: recorded_ghost(trace, run.track))

    bests = {n: lap.seconds for n, trace in enumerate(run.traces) if trace is not pilot and (lap := trace.best_lap)}
    return [source(number) for number in sorted(bests, key=bests.__getitem__, reverse=True)]
