"""Betaflight's CLI text, to and from a tune."""

from dronesim.flight.betaflight.exporter import export
from dronesim.flight.betaflight.importer import Imported, by_family, parse, read

__all__ = ["Imported", "by_family", "export", "parse", "read"]
