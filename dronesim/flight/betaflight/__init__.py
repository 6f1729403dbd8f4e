"""Betaflight's CLI text, to and from a tune."""

from dronesim.flight.betaflight.exporter import export
from dronesim.flight.betaflight.importer import Imported, parse, read

__all__ = ["Imported", "export", "parse", "read"]
