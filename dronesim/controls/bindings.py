"""Controls, and the data that ties them to commands."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from dronesim.controls.commands import AnyCommand, Command, MenuCommand

SWITCH_SLACK = 0.05  # An axis leaves a range this far beyond where it entered, so noise at the edge is no press.


class Direction(StrEnum):
    UP = "up"
    RIGHT = "right"
    DOWN = "down"
    LEFT = "left"


class Key(Struct, frozen=True, tag="key"):
    name: str


class Button(Struct, frozen=True, tag="button"):
    index: int


class Hat(Struct, frozen=True, tag="hat"):
    index: int
    direction: Direction


class AxisRange(Struct, frozen=True, tag="axis"):
    """One position of a switch that arrives as an axis, or a pulled trigger."""

    axis: int
    low: float
    high: float

    def holds(self, value: float, *, held: bool) -> bool:
        slack = SWITCH_SLACK if held else 0.0
        return self.low - slack <= value <= self.high + slack


Control = Key | Button | Hat | AxisRange


class Binding(Struct, frozen=True, tag="flight"):
    control: Control
    command: Command
    label: str = ""  # What the pilot calls the control. A binding without one is left out of the hints.
    on_release: bool = False


class MenuBinding(Struct, frozen=True, tag="menu"):
    control: Control
    command: MenuCommand
    label: str = ""
    on_release: bool = False


AnyBinding = Binding | MenuBinding


def bind(control: Control, command: AnyCommand, label: str = "", *, on_release: bool = False) -> AnyBinding:
    if isinstance(command, Command):
        return Binding(control, command, label, on_release)
    return MenuBinding(control, command, label, on_release)


def commands_for(bindings: Iterable[AnyBinding], control: Control, *, pressed: bool) -> list[AnyCommand]:
    return [b.command for b in bindings if b.control == control and b.on_release != pressed]


def label_for(bindings: Iterable[AnyBinding], *commands: AnyCommand) -> str:
    """The name of the first control that gives one of the commands, or nothing."""
    return next((b.label for b in bindings if b.label and b.command in commands), "")
