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
Share = Annotated[float, Meta(ge=0, le=1)]
Extent = Annotated[float, Meta(ge=0, le=20_000)]


class Wind(Struct, frozen=True):
    velocity: tuple[Speed, Speed, Speed] = (0.0, 0.0, 0.0)
    gusts: Annotated[float, Meta(ge=0, le=20)] = 0.0  # RMS, m/s.


class Light(Struct, frozen=True):
    sun_azimuth: Degrees = 130.0  # Where the sun is, anticlockwise from +x.
    sun_elevation: Annotated[float, Meta(ge=1, le=90)] = 42.0
    sun: Color = "#fff1d8"
    zenith: Color = "#3d7fd6"
    horizon: Color = "#cfe2f2"
    clouds: Share = 0.45  # 0 for a clear sky, 1 for an overcast one.
    visibility: Annotated[float, Meta(ge=10, le=100_000)] = 1900.0  # Where haze hides half of a thing, in metres.


class Ground(Struct, frozen=True):
    material: Material = Material.GRASS
    color: Color = "#5c9440"
    mown: tuple[Extent, Extent] = (400.0, 400.0)  # The striped part, centred on the origin, along x and y.
    rough: Color = "#7f9a48"  # Beyond it.
    hills: Annotated[float, Meta(ge=0, le=2000)] = 260.0  # Height of the skyline, which is never reached.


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
