"""Makes an AI pilot's pack last the race. At an ace's pace a five-inch racer's is flat in a minute and a half."""

from dronesim.physics.state import State
from dronesim.rules.formats import Format, Kind

USABLE = 0.9  # Of the pack. Past that its volts fall away.
SLOWEST = 0.7  # Of the plan's pace. Below it the saving is small: most of the power holds the drone up.
# Charge goes about as these powers of the pace, for a second and for a lap: from a pro's laps of Split-S and an ace's.
BY_TIME, BY_LAP = 2.7, 1.7
CHANGE = 0.1  # Of the pace, in a second.
CAUTION, MOST_CAUTIOUS = 0.05, 0.85  # Given up at each slip, and the least that that leaves. Both are guesses.


class Pacing:
    """After each lap it works out what the rest of the race will draw. A qualifier's time is set first, flat out."""

    def __init__(self, rules: Format, go: float) -> None:
        self._rules, self._go = rules, go
        self._pace = self._wanted = self._dared = 1.0
        self._gate, self._time, self._laps = 0, 0.0, 0
        self._lap_began: State | None = None

    def slipped(self) -> None:
        """A plan is proved on a fresh pack. As that sags, the pace that held the line may no longer."""
        self._dared = max(self._dared - CAUTION, MOST_CAUTIOUS)

    def pace(self, state: State, next_index: int) -> float:
        """Share of the plan's own. It must be asked at least once between any two gates."""
        if next_index and not self._gate:
            if self._lap_began:
                self._laps += 1
                self._plan(self._lap_began, state)
            self._lap_began = state
        most = CHANGE * (state.time - self._time)
        self._pace += min(max(min(self._wanted, self._dared) - self._pace, -most), most)
        self._gate, self._time = next_index, state.time
        return self._pace

    def _plan(self, before: State, now: State) -> None:
        rules, drawn = self._rules, now.charge_used - before.charge_used
        if rules.kind is not Kind.QUALIFIER:
            laps_left, power = float(rules.laps - self._laps), BY_LAP
        elif self._laps > rules.consecutive:  # The first is slowed by the launch.
            laps_left, power = 1 + (self._go + rules.seconds - now.time) / (now.time - before.time), BY_TIME
        else:
            return
        if (needed := drawn * laps_left) > 0:
            afforded = max(USABLE - now.charge_used, 0.0) / needed
            self._wanted = min(max(self._pace * afforded ** (1 / power), SLOWEST), 1.0)
