"""`dronesim tracks`."""

import typer

from dronesim.cli.common import JsonOption, console, print_json, print_table
from dronesim.storage.errors import InputError

tracks = typer.Typer(help="Work with tracks.", no_args_is_help=True, rich_markup_mode=None)


@tracks.command("list")
def list_tracks(as_json: JsonOption = False) -> None:
    """List the tracks: the shipped ones, then your own. A length is of straight lines from gate to gate."""
    from dronesim.course.survey import route_length
    from dronesim.course.track import load_track
    from dronesim.storage.folders import named_files

    listed = []
    for name, path in named_files("tracks").items():
        try:
            track = load_track(path)
        except InputError as error:
            console(errors=True).print(f"Left out: {error}")
        else:
            facts = {field: getattr(track, field) for field in ("map", "name", "drone", "laps", "circuit")}
            listed.append({"id": name, **facts, "gates": len(track.route), "length": round(route_length(track), 1)})
    if as_json:
        print_json(listed)
        return
    rows = [(t["id"], t["name"], t["map"], t["drone"], t["gates"], f"{t['length']:.0f} m") for t in listed]
    print_table(("Id", "Name", "Map", "Drone", "Gates", "Length"), rows)
