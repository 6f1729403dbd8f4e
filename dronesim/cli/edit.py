"""`dronesim edit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dronesim.cli.windowed import WindowOption, collector_paused, play, window_size
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.folders import find_file

if TYPE_CHECKING:
    from dronesim.client.shell.app import App

commands = typer.Typer()


@commands.command()
def edit(
    track: Annotated[
        str | None, typer.Argument(metavar="[TRACK]", help="A track's name or file. A shipped course opens as a copy.")
    ] = None,
    new: Annotated[str | None, typer.Option(metavar="MAP", help="Start an empty track on this map.")] = None,
    window: WindowOption = None,
) -> None:
    """Open the track editor."""
    with collector_paused():
        from dronesim.client.screens.editor.screen import EditorScreen
        from dronesim.client.screens.editor.start import StartScreen
        from dronesim.course.maps import map_ids
        from dronesim.editor.opening import document_from, new_document

    size, document, notes = None if window is None else window_size(window), None, ""
    if new is not None:
        if track is not None:
            raise InputError("--new", "starts an empty track, so it cannot go with a track to open")
        if new.lower() not in map_ids():
            raise InputError("--new", f"{quoted(new)} is not a map; {suggest(new, map_ids())}")
        document = new_document(new.lower())
    elif track is not None:
        document, notes = document_from(find_file("tracks", track))

    def open_screens(app: "App") -> None:
        app.push(StartScreen(app, alone=True))
        if document:
            app.push(EditorScreen(app, document))
        if notes:
            app.message("Imported", notes)

    play(open_screens, size)
