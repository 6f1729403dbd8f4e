"""Writes the scenic maps in tracks/maps. The same code always gives the same files."""

import argparse
from collections.abc import Callable
from pathlib import Path

from dronesim.course.maps import Map
from tools.maps.factory import factory
from tools.maps.field import field
from tools.maps.forest import forest
from tools.maps.hall import hall
from tools.maps.port import port
from tools.maps.site import map_text

MAPS = Path(__file__).resolve().parent.parent / "tracks" / "maps"
MAKERS: dict[str, Callable[[], Map]] = {
    "factory": factory,
    "field": field,
    "forest": forest,
    "hall": hall,
    "port": port,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", choices=MAKERS, help="one map, instead of all")
    parser.add_argument("--out", type=Path, default=MAPS, help="the folder to write to")
    arguments = parser.parse_args()
    for name in [arguments.name] if arguments.name else MAKERS:
        (arguments.out / f"{name}.json").write_text(map_text(MAKERS[name]()), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
