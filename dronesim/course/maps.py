"""A map: the ground, light, wind and scenery that tracks are laid out on."""

from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.course.objects import Color, Degrees, Name, Placed
from dronesim.course.pieces import Material
from dronesim.storage.document import read_document
from dronesim.storage.folders import shipped_folder

MAP_FORMAT = 1
Speed = Annotated[float, Meta(ge=-50, le=50)]


class Wind(Struct, frozen=True):
    velocity: tuple[Speed, Speed, Speed] = (0.0, 0.0, 0.0)
    gusts: Annotated[float, Meta(ge=0, le=20)] = 0.0  # RMS, m/s.


class Light(Struct, frozen=True):
    sun_azimuth: Degrees = 130.0  # Where the sun is, anticlockwise from +x.
    sun_elevation: Annotated[float, Meta(ge=1, le=90)] = 42.0
    sun: Color = "#fff1d8"
    zenith: Color = "#3d7fd6"
    horizon: Color = "#cfe2f2"


class Ground(Struct, frozen=True):
    material: Material = Material.GRASS
    color: Color = "#5c9440"


class Map(Struct, frozen=True):
    name: Name
    ground: Ground = Ground()
    light: Light = Light()
    wind: Wind = Wind()
    objects: tuple[Placed, ...] = ()


@cache
def map_ids() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in (shipped_folder("tracks") / "maps").glob("*.toml")))


@cache
def load_map(map_id: str) -> Map:
    """One of `map_ids`."""
    return read_document(shipped_folder("tracks") / "maps" / f"{map_id}.toml", Map, MAP_FORMAT)
