"""`dronesim replay`."""

import typer

commands = typer.Typer()
