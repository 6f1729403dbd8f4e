"""The presets that trade looks for speed."""

from dataclasses import dataclass
from enum import StrEnum


class Quality(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True, slots=True)
class Preset:
    samples: int = 0  # Per pixel; 0 for no anti-aliasing.
    bends: bool = False  # Whether the picture goes through the lens: a fifth of a frame in software.
    oversampling: float = 0.0  # At 1, extra pixels buy back all the sharpness that the lens costs in the middle.
    shadow_size: int = 1024  # Texels along each side of a cascade.
    backdrop_size: int = 1024  # Texels along each side of the painted ground and sky.
    fine_shading: bool = False  # Soft shadows, and one more scale of detail on the ground.
    anisotropy: float = 4.0
    detail: float = 0.56  # Scales the distances at which meshes get coarser.
    grass_blades: int = 0
    weeds: int = 0  # Tufts, flowers and ferns around the eye.
    weeds_reach: float = 0.0  # Metres.


PRESETS = {
    Quality.LOW: Preset(),
    Quality.MEDIUM: Preset(
        samples=4,
        bends=True,
        oversampling=0.7,
        shadow_size=1536,
        backdrop_size=2048,
        fine_shading=True,
        anisotropy=8,
        detail=1.6,
        grass_blades=40_000,
        weeds=12_000,
        weeds_reach=34,
    ),
    Quality.HIGH: Preset(
        samples=4,
        bends=True,
        oversampling=1.3,
        shadow_size=2048,
        backdrop_size=2560,
        fine_shading=True,
        anisotropy=16,
        detail=2.5,
        grass_blades=150_000,
        weeds=36_000,
        weeds_reach=50,
    ),
}
