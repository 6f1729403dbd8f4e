"""`dronesim edit`."""

from contextlib import suppress
from typing import Annotated

import typer

from dronesim.cli.fly import _abandon_compiling, _collector_paused, window_size
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.folders import find_file

commands = typer.Typer()


@commands.command()
def edit(
    track: Annotated[
        str | None, typer.Argument(metavar="[TRACK]", help="A track's name or file. A shipped course opens as a copy.")
    ] = None,
    new: Annotated[str | None, typer.Option(metavar="MAP", help="Start an empty track on this map.")] = None,
    window: Annotated[str | None, typer.Option(metavar="WxH", help="The window's size, as in 1280x720.")] = None,
) -> None:
    """Open the track editor."""
    with _collector_paused():
        from dronesim.client.app import App
        from dronesim.client.free_flight import load_kernels
        from dronesim.client.screens.editor import EditorScreen, StartScreen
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
    with App(size) as app:
        if loaded := load_kernels(app):
            with suppress(KeyboardInterrupt):
                app.push(StartScreen(app, alone=True))
                if document:
                    app.push(EditorScreen(app, document))
                if notes:
                    app.message("Imported", notes)
                app.run()
    if not loaded:
        _abandon_compiling()
