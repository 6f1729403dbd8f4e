"""`dronesim blackbox` and `dronesim fit`."""

import typer

commands = typer.Typer()
