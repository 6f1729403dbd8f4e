"""The presets that trade looks for speed."""

from dataclasses import dataclass
from enum import StrEnum


class Quality(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True, slots=True)
class Preset:
    samples: int  # Per pixel; 0 for no anti-aliasing.
    oversampling: float  # How much, 0..1, of the sharpness that the lens costs in the middle is bought back.
    shadow_size: int  # Texels along each side of a cascade.
    soft_shadows: bool
    anisotropy: float
    detail: float  # Scales the distances at which meshes get coarser.
    grass_blades: int


PRESETS = {
    Quality.LOW: Preset(0, 0.0, 1024, False, 1.0, 1.0, 3000),
    Quality.MEDIUM: Preset(4, 0.5, 1536, True, 8.0, 1.6, 24_000),
    Quality.HIGH: Preset(4, 1.0, 2048, True, 16.0, 2.5, 70_000),
}
