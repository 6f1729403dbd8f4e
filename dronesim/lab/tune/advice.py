"""What a pilot must know of a search's result before flying it, in words. The commands carry them, so all is ASCII."""

from collections.abc import Iterator, Sequence

from dronesim.flight.betaflight.releases import release_name
from dronesim.flight.betaflight.sliders import PID_SLIDERS, TITLES, has_sliders
from dronesim.flight.tune import AXES, Firmware, SliderMode, Sliders
from dronesim.garage.build import BuiltDrone
from dronesim.garage.drone import FittedDrone
from dronesim.lab.tune.limits import D_RISE, LEAST_F_STEP, STEP, GainLimits, terms_of
from dronesim.lab.tune.origin import firmware_fault, logged_release, simulator_only, source_log
from dronesim.lab.tune.search import Tuning
from dronesim.storage.errors import listed

WARNING = (
    "These gains come from a model, not from your quad. The model has no frame resonance and no worn bearings.",
    "Keep your old `diff all`. Hover for 20 seconds somewhere safe, land, and feel the motors: if hot, go back.",
)
NOTHING_BETTER = "Nothing was clearly better: keep the gains that you have."
NEXT_STEP = "Fly these gains, log the flight and fit again before you go further."
PAST_LIMITS = "These gains are more than one step from the old ones. They are for the simulator, not for a real quad."
_MOVES = {"roll": "sharp rolls", "pitch": "sharp flips", "yaw": "quick yaw turns"}


def axis_status(tuning: Tuning, axis: int) -> str:
    """What became of an axis, in a few words."""
    if AXES[axis] in tuning.limits.frozen_axes:
        return "Left alone: the log did not determine it"
    if tuning.after.tune.gains[axis] == tuning.before.tune.gains[axis]:
        return "Left alone: nothing was clearly better"
    held = tuning.held_back.get(AXES[axis])
    return f"Held back at the limit of {listed(held)}" if held else "Changed"


def headline(tuning: Tuning) -> str:
    """The most pressing thing to say of a result."""
    if not tuning.changed:
        return _undetermined(AXES) if set(AXES) <= set(tuning.limits.frozen_axes) else NOTHING_BETTER
    if _past_limits(tuning):
        return PAST_LIMITS
    if not tuning.held_back:
        return WARNING[0]
    if simulator_only(tuning.drone):
        return "The limits of one step held the search back, so a second step may go further."
    caution = "They come from a model, so hover first and feel the motors."
    return f"The limits of one step held the search back. {NEXT_STEP} {caution}"


def notes_of(tuning: Tuning, release: Firmware | None = None) -> list[str]:
    """Why the result is what it is, and how far to trust it on a quad that runs `release`."""
    return [*_limit_notes(tuning), _noise_note(tuning), *_origin_notes(tuning, release)]


def offers_sliders(tuning: Tuning, release: Firmware) -> bool:
    """Whether the quad has sliders at all. `tuning.sliders` says whether any of their positions will do."""
    return has_sliders(release) and not firmware_fault(tuning.drone)


def slider_positions(sliders: Sliders) -> dict[str, float]:
    """By the Configurator's names, in its order and as it shows them."""
    return {TITLES[name]: getattr(sliders, name) / 100 for name in PID_SLIDERS}


def slider_note(tuning: Tuning) -> str:
    """How what the sliders give differs from the result, or why there are none."""
    if not (by_sliders := tuning.sliders):
        alone = "leave the other axes as they are" if set(tuning.limits.frozen_axes) - {"yaw"} else "keep to the limits"
        return f"No positions of the sliders give these gains closely and {alone}. Use the commands."
    tune, after = by_sliders.tune, tuning.after
    mode = f"Set the sliders' mode to {tune.sliders.pids_mode}"
    if tune.sliders.pids_mode is SliderMode.RP:
        mode += f", and yaw by hand to P {tune.yaw.p}, I {tune.yaw.i} and F {tune.yaw.f}"
    if all(terms_of(ours) == terms_of(theirs) for ours, theirs in zip(tune.gains, after.tune.gains, strict=True)):
        return f"{mode}. They then give exactly these gains."
    roll, pitch = (", ".join(f"{term} {gain}" for term, gain in terms_of(gains).items()) for gains in tune.gains[:2])
    return (
        f"{mode}. The sliders cannot give these very gains: they give roll {roll}, and pitch {pitch}. "
        f"Those were flown too, and cost {by_sliders.cost:.2f} where these cost {after.cost:.2f}."
    )


def slider_lines(tuning: Tuning, release: Firmware) -> list[str]:
    """The sliders' positions and their note, or nothing where the quad has no sliders."""
    if not offers_sliders(tuning, release):
        return []
    if not tuning.sliders:
        return [slider_note(tuning)] if tuning.changed else []
    positions = "; ".join(f"{name} {at:.2f}" for name, at in slider_positions(tuning.sliders.tune.sliders).items())
    return [f"Or use the Configurator's sliders: {positions}.", slider_note(tuning)]


def _past_limits(tuning: Tuning) -> bool:
    one_step = GainLimits(tuning.before.tune)
    return not (one_step.allow(tuning.after.tune) and one_step.allow_noise(tuning.before.d_noise, tuning.after.d_noise))


def _limit_notes(tuning: Tuning) -> Iterator[str]:
    if frozen := [axis for axis in AXES if axis in tuning.limits.frozen_axes]:
        yield _undetermined(frozen)
    if _past_limits(tuning):
        yield PAST_LIMITS
    if held := tuning.held_back:
        terms = "; ".join(f"{axis} {listed(names)}" for axis, names in held.items())
        limit = (
            f"A step moves a gain by up to {STEP:.0%} (a low F by {LEAST_F_STEP}), "
            f"and raises D and D max by up to {D_RISE:.0%} to spare the motors."
        )
        real = "" if firmware_fault(tuning.drone) else f" On a real quad: {NEXT_STEP[0].lower()}{NEXT_STEP[1:]}"
        yield f"{limit} That held back {terms}.{real}"


def _undetermined(axes: Sequence[str]) -> str:
    verb, its = ("is", "its") if len(axes) == 1 else ("are", "their")
    return (
        f"{listed(axes).capitalize()} {verb} left alone: the log did not determine {its} response, or the twin "
        f"predicted it no better than the delayed setpoint. Log more {listed([_MOVES[axis] for axis in axes])}, "
        "and fit again."
    )


def _noise_note(tuning: Tuning) -> str:
    drone = tuning.drone
    noise = f"{drone.body.gyro_noise_deg_s:.1f} deg/s at full throttle"
    if source_log(drone).noise_measured:
        return f"The gyro's noise is the log's: {noise}, before the filters."
    assumed = f"The gyro's noise was not measured: it is taken as {noise}, and a real quad's may be many times that."
    return (
        assumed if isinstance(drone, BuiltDrone | FittedDrone) else f"{assumed} If this is a twin, fit its log again."
    )


def _origin_notes(tuning: Tuning, release: Firmware | None) -> Iterator[str]:
    if not isinstance(drone := tuning.drone, FittedDrone) or firmware_fault(drone):
        return
    if tuning.before.tune.gains != drone.tune.gains:
        yield "The step counts from the tune that you gave, not from the log's. Your quad must have flown that first."
    flown = release_name(tuning.after.tune.firmware)
    if not (logged := logged_release(drone)):
        yield f"The log does not name its firmware, so the twin flew as Betaflight {flown} does."
    elif release and release != logged:
        yield f"The log is from {drone.log.firmware}, not {release_name(release)}. The twin flew as {flown} does."
