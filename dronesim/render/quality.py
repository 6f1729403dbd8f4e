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
    bends: bool  # Whether the picture goes through the lens, a pass that takes a fifth of a frame in software.
    oversampling: float  # At 1, extra pixels buy back all the sharpness that the lens costs in the middle.
    shadow_size: int  # Texels along each side of a cascade.
    backdrop_size: int  # Texels along each side of the painted ground and sky.
    fine_shading: bool  # Soft shadows, and one more scale of detail on the ground.
    anisotropy: float
    detail: float  # Scales the distances at which meshes get coarser.
    grass_blades: int


PRESETS = {
    Quality.LOW: Preset(0, False, 0.0, 1024, 1024, False, 1.0, 0.8, 0),
    Quality.MEDIUM: Preset(4, True, 0.7, 1536, 2048, True, 8.0, 1.6, 40_000),
    Quality.HIGH: Preset(4, True, 1.3, 2048, 2560, True, 16.0, 2.5, 150_000),
}
