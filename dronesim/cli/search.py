"""`dronesim tune` and `dronesim sweep`."""

import typer

commands = typer.Typer()
