"""`dronesim edit`."""

import typer

commands = typer.Typer()
