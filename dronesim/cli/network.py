"""`dronesim serve` and `dronesim join`."""

import typer

commands = typer.Typer()
