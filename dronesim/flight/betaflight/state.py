"""What a flight controller holds: the values that text gave it over those it had, as a tune and after its sliders."""

from msgspec.structs import replace

from dronesim.flight.betaflight.releases import D_MAX_NAMING, defaults, with_resting_d
from dronesim.flight.betaflight.sliders import FILTERED, PID_SLIDERS, with_sliders
from dronesim.flight.betaflight.values import Values, assemble, flatten
from dronesim.flight.tune import AXES, Firmware, Sliders, Tune

# Each switch, and the sliders that it turns on.
SLIDER_GROUPS = {"pids_mode": PID_SLIDERS, **{f"{of}_filter": (f"{of}_filter_multiplier",) for of in FILTERED}}


def d_is_peak(release: Firmware, given: Values) -> bool:
    """Early 4.6 builds still had `d_min_roll`, and with it the old meaning and default of `d_roll`."""
    terms = {path.rpartition(".")[2] for path in given}
    return release < D_MAX_NAMING or ("d_min" in terms and "d_max" not in terms)


def tune_of(release: Firmware, start: Values, given: Values) -> Tune:
    peak = d_is_peak(release, given)
    if peak and release >= D_MAX_NAMING:
        older = defaults((4, 5))
        start = start | {f"{axis}.{term}": older[f"{axis}.{term}"] for axis in AXES for term in ("d", "d_min")}
    return assemble(with_resting_d(start | given, d_is_peak=peak))


def applied_sliders(release: Firmware, start: Values, given: Values) -> Values:
    """The values that `simplified_tuning apply` changes.

    Text that moves a slider counts on its group being on, as it is on a new quad, unless it says otherwise.
    """
    before = tune_of(release, start, given)
    switches = {
        switch: getattr(Sliders(), switch)
        for switch, names in SLIDER_GROUPS.items()
        if f"sliders.{switch}" not in given and any(f"sliders.{name}" in given for name in names)
    }
    after = with_sliders(before, replace(before.sliders, **switches))
    old = flatten(before)
    changes = {path: value for path, value in flatten(after).items() if value != old[path]}
    resting, peak = ("d_min", "d") if d_is_peak(release, given) else ("d", "d_max")
    for axis, was, gains in zip(AXES, before.gains, after.gains, strict=True):
        if gains != was:
            changes.pop(f"{axis}.d_max", None)
            changes |= {f"{axis}.{resting}": gains.d, f"{axis}.{peak}": max(gains.d, gains.d_max)}
    return changes
