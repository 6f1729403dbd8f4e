"""Rates as Betaflight's Configurator shows them, which is how pilots know them."""

from dataclasses import dataclass

from msgspec.structs import replace

from dronesim.flight.rates import LARGEST, rate_deg_s
from dronesim.flight.tune import AXES, AxisRates, Rates, RatesType


@dataclass(frozen=True, slots=True)
class RateColumn:
    field: str  # Of AxisRates.
    title: str
    scale: float  # What one step of the CLI's integer shows as.

    def text(self, value: float) -> str:
        return f"{value * self.scale:.{2 if self.scale < 1 else 0}f}"


def _columns(*shown: tuple[str, float]) -> tuple[RateColumn, ...]:
    return tuple(RateColumn(field, *column) for field, column in zip(("rc_rate", "srate", "expo"), shown, strict=True))


COLUMNS = {
    RatesType.BETAFLIGHT: _columns(("RC rate", 0.01), ("Super rate", 0.01), ("RC expo", 0.01)),
    RatesType.RACEFLIGHT: _columns(("Rate", 10), ("Acro+", 1), ("Expo", 1)),
    RatesType.KISS: _columns(("RC rate", 0.01), ("Rate", 0.01), ("RC curve", 0.01)),
    RatesType.ACTUAL: _columns(("Centre sensitivity", 10), ("Max rate", 10), ("Expo", 0.01)),
    RatesType.QUICK: _columns(("RC rate", 0.01), ("Max rate", 10), ("Expo", 0.01)),
}
_STICKS = (0.1, 0.25, 0.5, 0.75, 0.9, 1.0)


def limits(kind: RatesType, field: str) -> tuple[int, int]:
    return {"rc_rate": (1, LARGEST[kind][0]), "srate": (0, LARGEST[kind][1]), "expo": (0, 100)}[field]


def converted(rates: Rates, kind: RatesType) -> Rates:
    """Nearly the same curves under another type. The same integers would mean something else altogether."""
    if kind is rates.type:
        return rates
    return replace(rates, type=kind, **{name: _fitted(rates, axis, kind) for axis, name in enumerate(AXES)})


def _fitted(rates: Rates, axis: int, kind: RatesType) -> AxisRates:
    own = rates.axes[axis]
    plain = Rates(rates.type, own, quickrates_rc_expo=rates.quickrates_rc_expo)
    wanted = [rate_deg_s(plain, 0, stick) for stick in _STICKS]

    def miss(candidate: AxisRates) -> float:
        trial = replace(plain, type=kind, roll=candidate)
        errors = [
            (rate_deg_s(trial, 0, stick) - rate) / (rate + 50) for stick, rate in zip(_STICKS, wanted, strict=True)
        ]
        return sum(error**2 for error in errors) + 20 * errors[-1] ** 2  # Pilots know their top rate best.

    return min((_with_ends(plain, kind, expo, wanted) for expo in range(0, 70, 10)), key=miss)


def _with_ends(plain: Rates, kind: RatesType, expo: int, wanted: list[float]) -> AxisRates:
    """With this expo, the rates that agree at a quarter stick and at the end of its travel."""
    axis = replace(plain.roll, rc_rate=1, srate=0, expo=expo)
    for _ in range(4):
        for field, at in (("rc_rate", 1), ("srate", -1)):
            low, high = limits(kind, field)
            while low < high:
                middle = (low + high) // 2
                trial = replace(plain, type=kind, roll=replace(axis, **{field: middle}))
                reached = rate_deg_s(trial, 0, _STICKS[at]) >= 0.992 * wanted[at]
                low, high = (low, middle) if reached else (middle + 1, high)
            axis = replace(axis, **{field: low})
    return axis
