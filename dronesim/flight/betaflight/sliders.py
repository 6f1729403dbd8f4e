"""The Configurator's tuning sliders: the gains and cutoffs that they give, and the positions nearest to given gains.

The laws are those of the firmware's config/simplified_tuning.c, which works in float32 and drops fractions.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dronesim.flight.betaflight.releases import D_MAX_NAMING, SLIDERS_FROM, largest_gain
from dronesim.flight.tune import AXES, Firmware, Gains, Lowpass, SliderMode, Sliders, Tune

STEP, HIGHEST = 5, 200  # Percent, as the Configurator moves them.
LOWEST_FILTER = 10
HIGHEST_CUTOFF = 1000  # Hz.
# In the Configurator's order.
PID_SLIDERS = (
    "d_gain",
    "pi_gain",
    "feedforward_gain",
    "d_max_gain",
    "i_gain",
    "pitch_d_gain",
    "pitch_pi_gain",
    "master_multiplier",
)
FILTERED = ("gyro", "dterm")

TITLES = {
    "d_gain": "Damping",
    "pi_gain": "Tracking",
    "feedforward_gain": "Stick response",
    "d_max_gain": "Dynamic damping",
    "i_gain": "Drift and wobble",
    "pitch_d_gain": "Pitch damping",
    "pitch_pi_gain": "Pitch tracking",
    "master_multiplier": "Master multiplier",
    "gyro_filter_multiplier": "Gyro filters",
    "dterm_filter_multiplier": "D-term filters",
}

AllGains = tuple[Gains, Gains, Gains]
Shares = NDArray[np.floating[Any]]  # Always float32.

_CENTRED = Tune()  # With every slider at 100, each release that has them gives 4.5's defaults.
_AXES_SET = {SliderMode.OFF: 0, SliderMode.RP: 2, SliderMode.RPY: 3}
_ONE = np.float32(1)


class _Terms(NamedTuple):
    """One axis's gains, for one position of the sliders or for a grid of them."""

    p: Shares
    i: Shares
    d: Shares
    f: Shares
    peak: Shares


def has_sliders(release: Firmware) -> bool:
    return release >= SLIDERS_FROM


def gains_from(sliders: Sliders, release: Firmware, by_hand: AllGains = _CENTRED.gains) -> AllGains:
    """Roll, pitch and yaw as the sliders set them. An axis that their mode leaves alone is taken from `by_hand`."""
    shares = {name: _share(getattr(sliders, name)) for name in PID_SLIDERS}
    gains = list(by_hand)
    for axis in range(_AXES_SET[sliders.pids_mode]):
        p, i, d, f, peak = map(int, _terms(shares, axis, release))
        gains[axis] = Gains(p, i, d, f, peak if peak > d else 0)
    return gains[0], gains[1], gains[2]


def with_sliders(tune: Tune, sliders: Sliders) -> Tune:
    """The tune after `simplified_tuning apply`: each group of sliders that is on sets its gains or cutoffs."""
    gains = dict(zip(AXES, gains_from(sliders, tune.firmware, tune.gains), strict=True))
    filters = {name: each for signal in FILTERED for name, each in _filters(tune, sliders, signal).items()}
    return replace(tune, sliders=sliders, **gains, **filters)


def sliders_in_force(tune: Tune) -> Sliders:
    """The tune's sliders as the Configurator shows them: a group is off if its gains or cutoffs were set by hand."""
    sliders = tune.sliders
    changes: dict[str, Any] = {
        f"{signal}_filter": False
        for signal in FILTERED
        if any(getattr(tune, name) != each for name, each in _filters(tune, sliders, signal).items())
    }
    if not all(map(_agree, gains_from(sliders, tune.firmware, tune.gains), tune.gains)):
        changes["pids_mode"] = SliderMode.OFF
    return replace(sliders, **changes)


def edited_by_hand(before: Tune, after: Tune) -> Tune:
    """`after`, with each group of sliders turned off that was on and whose gains or cutoffs have been changed."""
    if after == before:
        return after
    on, changes = sliders_in_force(before), dict[str, Any]()
    if before.gains[: _AXES_SET[on.pids_mode]] != after.gains[: _AXES_SET[on.pids_mode]]:
        changes["pids_mode"] = SliderMode.OFF
    for signal in FILTERED:
        if any(getattr(after, name) != each for name, each in _filters(before, on, signal).items()):
            changes[f"{signal}_filter"] = False
    return replace(after, sliders=replace(after.sliders, **changes))


def slider_summary(tune: Tune) -> str:
    """The sliders in a line: those that are on and off centre, and the groups that are off."""
    sliders = sliders_in_force(tune)
    pids = {SliderMode.OFF: "off for gains", SliderMode.RP: "on for roll and pitch", SliderMode.RPY: "on"}
    shown = [] if sliders.pids_mode is SliderMode.OFF else list(PID_SLIDERS)
    shown += [f"{signal}_filter_multiplier" for signal in FILTERED if getattr(sliders, f"{signal}_filter")]
    moved = [f"{TITLES[name]} {getattr(sliders, name) / 100:.2f}" for name in shown if getattr(sliders, name) != 100]
    off = [f"{TITLES[name]} off" for name in TITLES if name not in (*shown, *PID_SLIDERS)]
    return ", ".join([pids[sliders.pids_mode], *moved, *off])


def nearest_sliders(
    gains: Sequence[Gains],
    release: Firmware,
    start: Sliders = _CENTRED.sliders,
    mode: SliderMode | None = None,
    *,
    stiffness: float = 1e-7,
) -> Sliders:
    """The positions on the Configurator's steps whose gains are nearest to these, by relative error.

    Of equally near ones, it is those least moved from `start`, whose filter sliders are kept. Without a `mode`, yaw is
    included only if that costs nothing. All positions are tried, which takes about a tenth of a second.
    `stiffness` is the squared relative error that moving one slider by 100% is worth.
    """
    if mode is SliderMode.OFF:
        return replace(start, pids_mode=mode)
    modes = (mode,) if mode else (SliderMode.RPY, SliderMode.RP)
    found = [(_search(gains[: _AXES_SET[each]], release, start, stiffness), each) for each in modes]
    (_, positions), best = min(found, key=lambda each: round(each[0][0], 4))
    return replace(start, pids_mode=best, **positions)


def nearest_filter_slider(tune: Tune, signal: str) -> int:
    """The position that gives about the cutoff of the first of the "gyro" or "dterm" filters that is on."""
    for name in (f"{signal}_lpf1", f"{signal}_lpf2"):
        own = getattr(tune, name)
        if cutoff_hz := own.dyn_min_hz or own.static_hz:
            steps = round(100 * cutoff_hz / getattr(_CENTRED, name).static_hz / STEP)
            return int(min(max(STEP * steps, LOWEST_FILTER), HIGHEST))
    return 100


def _share(percent: Any) -> Shares:
    return np.asarray(percent, np.float32) / np.float32(100)


def _terms(shares: dict[str, Shares], axis: int, release: Firmware) -> _Terms:
    """The order of the factors is the firmware's, since it decides which side of a whole number a product falls."""
    usual = _CENTRED.gains[axis]
    p, i, rest, f, peak = (np.float32(gain) for gain in (usual.p, usual.i, usual.d, usual.f, usual.d_max))
    master, pi_gain, d_gain, boost = (shares[name] for name in ("master_multiplier", "pi_gain", "d_gain", "d_max_gain"))
    pitch_pi, pitch_d = (shares[name] if AXES[axis] == "pitch" else _ONE for name in ("pitch_pi_gain", "pitch_d_gain"))
    resting = rest * master * d_gain * pitch_d
    if not peak:
        highest = resting
    elif release >= D_MAX_NAMING:
        highest = peak * master * d_gain * pitch_d * (boost + (_ONE - boost) * rest / peak)
    else:
        highest = resting * (_ONE + (peak - rest) / rest * boost)
    exact = {
        "p": p * master * pi_gain * pitch_pi,
        "i": i * master * pi_gain * shares["i_gain"] * pitch_pi,
        "d": resting,
        "f": f * master * pitch_pi * shares["feedforward_gain"],
        "d_max": highest,
    }
    return _Terms(*(np.minimum(np.floor(gain), largest_gain(term, release)) for term, gain in exact.items()))


def _filters(tune: Tune, sliders: Sliders, signal: str) -> dict[str, Lowpass]:
    """A signal's two filters as its slider sets them, by their names in a tune. What is off stays off."""
    if not getattr(sliders, f"{signal}_filter"):
        return {}
    percent, filters = getattr(sliders, f"{signal}_filter_multiplier"), {}
    for name in (f"{signal}_lpf1", f"{signal}_lpf2"):
        own, usual = getattr(tune, name), getattr(_CENTRED, name)
        keys = ["static_hz"] if own.static_hz else []
        keys += ["dyn_min_hz", "dyn_max_hz"] if own.dyn_min_hz and usual.dyn_min_hz else []
        filters[name] = replace(own, **{key: min(getattr(usual, key) * percent // 100, HIGHEST_CUTOFF) for key in keys})
    return filters


def _listed(gains: Gains) -> tuple[int, int, int, int, int]:
    """In the order of `_Terms`."""
    return gains.p, gains.i, gains.d, gains.f, max(gains.d, gains.d_max)


def _agree(ours: Gains, theirs: Gains) -> bool:
    """Builds of the firmware round their products differently, so a gain may be one off."""
    return all(abs(a - b) <= 1 for a, b in zip(_listed(ours), _listed(theirs), strict=True))


def _search(
    gains: Sequence[Gains], release: Firmware, start: Sliders, stiffness: float
) -> tuple[float, dict[str, int]]:
    """The least error and its positions. Given the master, the D sliders and the others do not affect each other."""
    steps = np.arange(0, HIGHEST + 1, STEP)
    # Each slider runs along one axis of a grid. Those that share an axis never meet in a product.
    along = {"master_multiplier": 0, "pi_gain": 1, "d_gain": 1, "pitch_pi_gain": 2, "pitch_d_gain": 2}
    grids = {name: steps.reshape([-1 if n == along.get(name, 3) else 1 for n in range(4)]) for name in PID_SLIDERS}
    shares = {name: _share(grid) for name, grid in grids.items()}
    moved = {
        name: np.float32(stiffness) * np.square(_share(grid - getattr(start, name))) for name, grid in grids.items()
    }
    errors = dict.fromkeys(_Terms._fields, _share(0))
    for axis, wanted in enumerate(gains):
        for term, got, goal in zip(_Terms._fields, _terms(shares, axis, release), _listed(wanted), strict=True):
            errors[term] = errors[term] + np.square((got - goal) / np.float32(goal + 10))
    whole = (len(steps),) * 4
    i_error = np.broadcast_to(errors["i"] + moved["i_gain"], whole)
    f_error = errors["f"] + moved["feedforward_gain"]
    d_error = errors["peak"] + (errors["d"] + moved["d_gain"] + moved["pitch_d_gain"]) + moved["d_max_gain"]
    pi_error = errors["p"] + moved["pi_gain"] + moved["pitch_pi_gain"]
    pi_error = pi_error + i_error.min(axis=3, keepdims=True) + f_error.min(axis=3, keepdims=True)
    totals = pi_error.min(axis=(1, 2, 3)) + d_error.min(axis=(1, 2, 3)) + moved["master_multiplier"].ravel()

    master = int(totals.argmin())
    pi_gain, pitch_pi, _ = np.unravel_index(pi_error[master].argmin(), pi_error[master].shape)
    d_gain, pitch_d, boost = np.unravel_index(d_error[master].argmin(), d_error[master].shape)
    places = {
        "master_multiplier": master,
        "pi_gain": pi_gain,
        "pitch_pi_gain": pitch_pi,
        "i_gain": i_error[master, pi_gain, pitch_pi].argmin(),
        "feedforward_gain": f_error[master, 0, pitch_pi].argmin(),
        "d_gain": d_gain,
        "pitch_d_gain": pitch_d,
        "d_max_gain": boost,
    }
    return float(totals[master]), {name: STEP * int(place) for name, place in places.items()}
