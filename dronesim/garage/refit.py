"""Makes room for a part that does not fit, by swapping the parts around it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from dronesim.garage.build import Build, kit_of
from dronesim.garage.catalogue import Catalogue, parts_of
from dronesim.garage.figures import FEEBLE
from dronesim.garage.files import read_drone_file
from dronesim.garage.fitting import misfits
from dronesim.garage.layout import lay_out
from dronesim.garage.parts import Kit, Part, PartKind
from dronesim.garage.physics import airframe_of
from dronesim.storage.folders import shipped_folder

MOST_TRIES = 2000  # Kits looked at in one search, however long the tables are.
NEAREST = 200  # Parts tried in one slot.
KEPT_SHARE = 0.7  # Of thrust-to-weight, and of the frame's propeller size, that a sound swap keeps.
AMPLE_THRUST = 5.0  # Times weight. More than this need not be kept.
# These do not change how a drone flies, so they move to a new airframe if they can.
CARRIED_OVER = (
    (PartKind.FLIGHT_CONTROLLER,),
    (PartKind.CAMERA, PartKind.VIDEO_TRANSMITTER),
    (PartKind.CAMERA,),
    (PartKind.VIDEO_TRANSMITTER,),
)


def with_parts(kit: Kit, *parts: Part) -> Kit:
    changes: dict[str, Any] = {part.kind.value: part for part in parts}
    return kit._replace(**changes)


def part_in(kit: Kit, kind: PartKind) -> Part:
    part: Part = getattr(kit, kind)
    return part


def refit(kit: Kit, part: Part, catalogue: Catalogue) -> Kit | None:
    """A legal kit with this part in it, or None if none is found.

    It swaps each part that is in the way for the nearest that fits. Where that leaves a poor drone, as on the way
    from a whoop to a 7-inch, it starts instead from the stock build whose part is most like the new one.
    """
    if not misfits(wanted := with_parts(kit, part)):
        return wanted
    least_thrust = max(FEEBLE, KEPT_SHARE * min(_thrust_to_weight(kit), AMPLE_THRUST))
    stock = sorted(_stock_kits(), key=lambda other: _distance(part_in(other, part.kind), part))
    found = []
    for start in (kit, *stock):
        if fitted := next(_cures(with_parts(start, part), {part.kind}, catalogue, iter(range(MOST_TRIES))), None):
            fitted = _carry_over(kit, fitted, part.kind)
            if _thrust_to_weight(fitted) >= least_thrust and _fill(fitted) >= KEPT_SHARE * min(_fill(kit), 1):
                return fitted
            found.append(fitted)
    return max(found, key=_thrust_to_weight, default=None)


def swapped(before: Kit, after: Kit) -> Sequence[tuple[Part, Part]]:
    return [(old, new) for old, new in zip(before, after, strict=True) if old != new]


def _cures(kit: Kit, settled: set[PartKind], catalogue: Catalogue, tries: Iterator[int]) -> Iterator[Kit]:
    """Depth first: the part that leaves the fewest faults, then the nearest. The frame is the last resort."""
    faults = misfits(kit)
    if not faults:
        yield kit
    elif not any(settled.issuperset(fault.kinds) for fault in faults):
        fault = max(faults, key=lambda fault: len(settled.intersection(fault.kinds)))
        for kind in (kind for kind in fault.kinds if kind not in settled):
            nearest_first = sorted(parts_of(catalogue, kind), key=partial(_distance, part_in(kit, kind)))
            trials = [with_parts(kit, other) for other, _ in zip(nearest_first[:NEAREST], tries, strict=False)]
            for trial, left in sorted(((trial, misfits(trial)) for trial in trials), key=lambda pair: len(pair[1])):
                if all(other.kinds != fault.kinds for other in left):
                    yield from _cures(trial, settled | {kind}, catalogue, tries)


def _carry_over(old: Kit, new: Kit, chosen: PartKind) -> Kit:
    for kinds in CARRIED_OVER:
        trial = with_parts(new, *(part_in(old, kind) for kind in kinds if kind is not chosen))
        new = new if misfits(trial) else trial
    return new


def _distance(one: Part, other: Part) -> float:
    """By the ratios of the figures in their rows."""
    pairs = ((getattr(one, name), getattr(other, name)) for name in one.__struct_fields__ if name != "price")
    return sum(abs(math.log(a / b)) for a, b in pairs if isinstance(a, int | float) and a > 0 and b > 0)


def _fill(kit: Kit) -> float:
    return kit.propeller.diameter_in / kit.frame.max_prop_in


def _thrust_to_weight(kit: Kit) -> float:
    try:
        return airframe_of(kit, lay_out(kit)).thrust_to_weight
    except ValueError:
        return 0.0


@cache
def _stock_kits() -> tuple[Kit, ...]:
    drones = map(read_drone_file, sorted(shipped_folder("drones").glob("*.toml")))
    return tuple(kit_of(drone.parts) for drone in drones if isinstance(drone, Build))
