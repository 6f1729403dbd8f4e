"""Changes to a set of bindings, and the conflicts in one."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from dronesim.controls.bindings import AnyBinding, AxisRange, Binding, Button, Control, Hat, Key, bind
from dronesim.controls.commands import ARENA_COMMANDS, FREESTYLE_COMMANDS, AnyCommand, Command

Bindings = tuple[AnyBinding, ...]
StickKeys = Mapping[str, tuple[str, str]]
StickKey = tuple[str, int]  # A stick's job, and 0 for the key that lowers it or 1 for the one that raises it.
Job = AnyCommand | StickKey

# What leaving a switch's position undoes.
OPPOSITES: dict[AnyCommand, Command] = {Command.ARM: Command.DISARM, Command.START_TURTLE: Command.END_TURTLE}
_KEY_NAMES = {"escape": "Esc", "return": "Enter", "pageup": "PgUp", "pagedown": "PgDn"}


def control_name(control: Control, usual: Iterable[AnyBinding] = ()) -> str:
    """The name that the device's usual bindings give it, or else its number, counted from 1."""
    if label := next((b.label for b in usual if b.label and b.control == control), ""):
        return label
    match control:
        case Key(name=name):
            return _KEY_NAMES.get(name, name.title())
        case Button(index=index):
            return f"Button {index + 1}"
        case Hat(index=index, direction=direction):
            return f"Hat {index + 1} {direction}"
    middle = (control.low + control.high) / 2
    position = "high" if control.high >= 1 else "low" if control.low <= -1 else f"at {middle:+.0%}"
    return f"Axis {control.axis + 1} {'middle' if abs(middle) < 0.1 else position}"


def overlap(one: Control, other: Control) -> bool:
    if isinstance(one, AxisRange) and isinstance(other, AxisRange):
        return one.axis == other.axis and one.low <= other.high and other.low <= one.high
    return one == other


def added(bindings: Bindings, new: AnyBinding) -> Bindings:
    """The bindings with a new one. An arm or turtle switch also gets the binding that ends it."""
    ending = (
        [bind(new.control, OPPOSITES[new.command], on_release=not new.on_release)] if new.command in OPPOSITES else []
    )
    same = (b for b in bindings if b.command is new.command and b.on_release == new.on_release)
    for old in [b for b in same if overlap(b.control, new.control)]:
        bindings = removed(bindings, old)
    return (*bindings, new, *ending)


def removed(bindings: Bindings, old: AnyBinding) -> Bindings:
    ending = (old.control, OPPOSITES.get(old.command), not old.on_release)
    return tuple(b for b in bindings if b != old and (b.control, b.command, b.on_release) != ending)


def clash(one: AnyBinding, other: AnyBinding) -> bool:
    """Whether two bindings conflict. A control may mean one thing in flight, one in menus, and one each way."""
    alike = type(one) is type(other) and one.on_release == other.on_release
    commands = {one.command, other.command}
    apart = commands & ARENA_COMMANDS and commands & FREESTYLE_COMMANDS
    return alike and len(commands) > 1 and not apart and overlap(one.control, other.control)


def conflicts(bindings: Bindings, stick_keys: StickKeys | None = None) -> dict[tuple[Job, Control], Job]:
    """For each use of a control that has two, the other."""
    found: dict[tuple[Job, Control], Job] = {}
    for one, other in combinations(bindings, 2):
        if clash(one, other):
            found[one.command, one.control], found[other.command, other.control] = other.command, one.command
    keys: list[tuple[Job, Control]] = [
        ((job, end), Key(name)) for job, pair in (stick_keys or {}).items() for end, name in enumerate(pair)
    ]
    flown = [(b.command, b.control) for b in bindings if isinstance(b, Binding)]
    for job, key in keys:
        for rival, control in (*keys, *flown):
            if control == key and rival != job:
                found[job, key], found[rival, key] = rival, job
    return found
