"""The `dronesim` command. Each subcommand imports what it needs when it runs, so that starting stays quick."""

import sys

import typer

from dronesim.cli import edit, logs, network, replay, search
from dronesim.cli.betaflight import betaflight
from dronesim.cli.doctor import doctor
from dronesim.cli.fly import fly, open_game
from dronesim.cli.garage import drones, parts
from dronesim.cli.run import run
from dronesim.cli.tracks import tracks
from dronesim.storage.errors import InputError

BAD_INPUT = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(fly)
app.command()(run)
app.command()(betaflight)
app.command()(doctor)
app.command()(parts)
app.command()(drones)
app.add_typer(tracks, name="tracks")
app.add_typer(replay.commands, name="replay")
for group in (edit, network, logs, search):
    app.add_typer(group.commands)


@app.callback(invoke_without_command=True)
def play(context: typer.Context) -> None:
    """An FPV drone-racing simulator. With no command, it opens the game."""
    if context.invoked_subcommand is None:
        open_game()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A name that the console cannot show must not end the command.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="dronesim")
    except InputError as error:
        print(f"dronesim: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
