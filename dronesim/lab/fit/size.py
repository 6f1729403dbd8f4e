"""A quad's size, which no log holds: as its pilot gives it, or as its voltage and rotor speeds suggest."""

from dataclasses import dataclass

MASS_GRAMS, PROPELLER_INCHES, CELLS = (15, 10_000), (1.0, 15.0), (1, 14)  # The least and the most of each.


@dataclass(frozen=True, slots=True)
class QuadSize:
    """What the pilot knows of the quad. The rest is chosen to agree with it and with the log."""

    mass_grams: float | None = None  # In flight, with the battery.
    propeller_inches: float | None = None  # The diameter.
    cells: int | None = None
