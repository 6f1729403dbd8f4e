"""What the commands share: options, output and the choice of track and drone."""

import json
from typing import Annotated

import typer
from rich.console import Console

from dronesim.storage.errors import InputError

TrackArgument = Annotated[str, typer.Argument(metavar="[TRACK]", help="A track's name or file.", show_default=False)]
DroneOption = Annotated[str | None, typer.Option("--drone", help="A drone's name or file. Default: the track's own.")]
TuneOption = Annotated[str | None, typer.Option("--tune", help="Fly a tune saved by `dronesim betaflight --save`.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
DEFAULT_TRACK = "split-s"


def console(*, errors: bool = False) -> Console:
    """Users' text is never read as markup."""
    return Console(stderr=errors, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def require_between(option: str, value: float, lowest: float, highest: float) -> None:
    if not lowest <= value <= highest:
        raise InputError(option, f"{value:g} is not between {lowest:g} and {highest:g}")
