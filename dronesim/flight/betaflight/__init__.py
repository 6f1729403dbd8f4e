"""Betaflight's CLI text, to and from a tune."""

from dronesim.flight.betaflight.exporter import export
from dronesim.flight.betaflight.importer import Imported, by_family, parse, read
from dronesim.flight.betaflight.partial import TunePart
from dronesim.flight.betaflight.presets import PresetOption
from dronesim.flight.betaflight.writer import Commands, commands_for

__all__ = ["Commands", "Imported", "PresetOption", "TunePart", "by_family", "commands_for", "export", "parse", "read"]
