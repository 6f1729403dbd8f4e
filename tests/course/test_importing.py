"""Other programs' tracks, against their sources as other libraries read them."""

import json
import math
import tomllib
from contextlib import suppress
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dronesim import load_drone
from dronesim.course.checks import check_course
from dronesim.course.course import build_course
from dronesim.course.importing import import_track
from dronesim.course.objects import Kind, Side
from dronesim.course.saving import save_track
from dronesim.course.track import load_track
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot
from dronesim.storage.errors import InputError

TOGT = """orders: [A, B]
A: {type: RectanglePrisma, position: [0, 0, 2], rpy: [0, -90, 0], width: 2, height: 3, marginW: 0.5, marginH: 1}
B: {type: RectanglePrisma, position: [9, 0, 2], rpy: [0, -90, 180], width: 2, height: 2}
"""
LSY = "[[env.track.gates]]\npos = [1, 0, 1]\n[[env.track.gates]]\npos = [2, 0, 1]\n"
GATE = "GenericGate200x250cm01"


def route_of(path):
    return build_course(import_track(path).track).route


def assert_flown(path):
    track = import_track(path).track
    with Flight(load_drone(track.drone), track, autopilot=True, laps=1) as flight:
        fly_autopilot(flight)
    assert (flight.finished, flight.crashes) == (True, 0)
    assert not [each for each in check_course(build_course(track)) if each.severity == "error"]


def prop(number, item, position, rotation=(0, 0, 0), scale=None):
    figures = {"position": position, "rotation": rotation} | ({"scale": scale} if scale else {})
    text = "".join(f"<{key}><x>{x}</x><y>{y}</y><z>{z}</z></{key}>" for key, (x, y, z) in figures.items())
    return f"<TrackBlueprint><itemID>{item}</itemID><instanceID>{number}</instanceID>{text}</TrackBlueprint>"


def liftoff(folder, props, stops, world="TheDrawingBoard", race="a.race"):
    """The passages are written last first: only their links give the order."""
    head = f'<?xml version="1.0" encoding="utf-16"?><Track><localID><str>t-1</str></localID><environment>{world}'
    passages = [
        f"<RaceCheckpointPassage><uniqueId>p{n}</uniqueId><checkPointID>{stop}</checkPointID><passageType>"
        f"{'Finish' if n == len(stops) - 1 else 'Pass' if n else 'Start'}</passageType><nextPassageIDs>"
        f"<string>p{n + 1}</string></nextPassageIDs></RaceCheckpointPassage>"
        for n, stop in enumerate(stops)
    ]
    needs = "<dependencies><dependency><str>t-1</str></dependency></dependencies>"
    for path in (folder / "a.track", folder / race):
        path.parent.mkdir(parents=True, exist_ok=True)
    (folder / "a.track").write_text(f"{head}</environment><blueprints>{''.join(props)}</blueprints></Track>")
    race_text = f"<Race>{needs}<checkPointPassages>{''.join(passages[::-1])}</checkPointPassages></Race>"
    (folder / race).write_text(race_text, encoding="utf-16")
    return folder / "a.track"


def test_the_liftoff_sample_from_either_file(shared_data):
    (track,), (race,) = ((shared_data / "tracks" / "liftoff").glob(f"*.{end}") for end in ("track", "race"))
    gates = ElementTree.parse(track).findall(".//TrackBlueprint/position")[1:]
    x, y, z = np.array([[float(part.text) for part in gate] for gate in gates]).T
    ours = np.array([opening.centre for opening in route_of(race)])

    assert ours == pytest.approx(np.column_stack([z, -x, y + 1]), abs=0.001)
    # Unity seen from above has x to the right and z up the page, as we have x and y: the lap must turn the same way.
    assert (x @ np.roll(z, -1) - z @ np.roll(x, -1)) * np.cross(ours, np.roll(ours, -1, 0))[:, 2].sum() > 0
    assert import_track(track) == import_track(race)
    assert_flown(track)


def test_the_togt_sample_has_the_openings_that_its_own_trajectory_goes_through(shared_data):
    path = shared_data / "tracks" / "togt" / "race_uzh_19g.yaml"
    source, route = yaml.safe_load(path.read_text()), route_of(path)
    flown = np.genfromtxt(path.with_name("aos_refined_traj.csv"), delimiter=",", names=True)
    points = np.column_stack([flown[f"p_{axis}"] for axis in "xyz"])

    assert [each.centre.tolist() for each in route] == [source[name]["position"] for name in source["orders"]]
    assert {(each.width, each.height) for each in route} == {(1.6, 1.6)}
    for opening in route[:7]:
        near = np.linalg.norm(points[:-1] - opening.centre, axis=1).argmin()
        assert (points[near + 1] - points[near]) @ opening.normal > 0
    assert len(import_track(path).track.objects) == 7
    assert_flown(path)


def test_togts_other_shapes_are_noted_and_an_opening_in_the_ground_is_a_warning(cli, shared_data, tmp_path):
    path = shared_data / "tracks" / "togt" / "race_uzh_7g_multiprisma.yaml"

    result = cli("tracks", "import", path, "--out", "out.toml", "--json")
    report = json.loads(result.stdout)

    assert (result.returncode, report["errors"]) == (0, [])
    assert report["route"][4]["position"] == [-4.5, -6, 0.8]
    assert ["gate-5"] in [warning["objects"] for warning in report["warnings"]]
    assert all(word in str(report["notes"]) for word in ("Triangles", "Pentagons", "Hexagons", "Balls", "Tunnels"))
    assert load_track(tmp_path / "out.toml") == import_track(path).track


def test_the_lsy_sample_is_a_whoop_course(shared_data):
    path = shared_data / "tracks" / "lsy" / "level0.toml"
    gates, track = tomllib.loads(path.read_text())["env"]["track"]["gates"], import_track(path).track

    for gate, opening in zip(gates, route_of(path), strict=True):
        assert (opening.centre.tolist(), opening.width) == (gate["pos"], 0.4)
        assert opening.normal == pytest.approx(Rotation.from_euler("xyz", gate["rpy"]).apply((1, 0, 0)), abs=1e-4)
    assert (track.drone, track.start.position, len(track.objects)) == ("whoop-65", (-1.5, 0.75, 0), 8)
    assert_flown(path)


def test_lsys_signed_order_and_its_older_gates(tmp_path):
    (tmp_path / "new.toml").write_text("[env.track]\ngate_order = [1, 2, -1]\n" + LSY)
    (tmp_path / "old.toml").write_text(LSY + "[env.track.drone]\npos = [0, 0, 0.05]")

    assert [each.normal[0] for each in route_of(tmp_path / "new.toml")] == [1, 1, -1]
    assert route_of(tmp_path / "old.toml")[0].normal == pytest.approx((0, 1, 0))


def test_a_togt_margin_and_a_gate_that_faces_against_its_route(tmp_path):
    (tmp_path / "t.yaml").write_text(TOGT)
    first, second = route_of(tmp_path / "t.yaml")

    assert (first.width, first.height, second.normal[0]) == (1.5, 2, pytest.approx(1))


def test_togt_gates_stacked_with_no_gap_leave_each_other_free(tmp_path):
    (tmp_path / "t.yaml").write_text(TOGT.replace("[9, 0, 2]", "[0, 0, 4]"))

    assert check_course(build_course(import_track(tmp_path / "t.yaml").track)) == []


def test_a_tilted_liftoff_gate_turns_about_z_then_x_then_y(tmp_path):
    path = liftoff(tmp_path, [prop(1, GATE, (1, 5, 3), (25, 40, 70)), prop(2, GATE, (9, 0, 20))], [1, 2])
    turn = Rotation.from_euler("zxy", (70, 25, 40), degrees=True)
    (x, y, z), (nx, ny, nz) = turn.apply((0, 1.25, 0)) + np.array((1, 5, 3)), turn.apply((0, 0, 1))

    assert route_of(path)[0].centre == pytest.approx((z, -x, y), abs=0.001)
    assert route_of(path)[0].normal == pytest.approx((nz, -nx, ny), abs=0.001)
    assert not import_track(path).track.circuit


def test_a_liftoff_track_in_the_games_folders_with_volumes_flags_blocks_and_unknown_props(tmp_path):
    props = [
        prop(1, "SpawnPointSingle02", (0, 150, -10)),
        prop(2, "AirgateBig240H300B01", (0, 150, 0), (0, 180, 0)),
        prop(3, "CheckpointBoxFlexible01", (15, 153, 20), scale=(0.2, 4, 6)),
        prop(4, "GemfanFlag360cm01", (30, 150, 0)),
        prop(5, "MysteryRing01", (15, 150, -20), (0, 90, 0)),
        prop(6, "DrawingBoardCube5mx5m04", (15, 150, 0)),
        prop(7, "Tractor01", (50, 150, 0)),
    ]
    path = liftoff(tmp_path / "Tracks" / "t-1", props, [2, 3, 4, 5, 2], "StrawBale", "../../Races/r/a.race")
    (track, _, notes), route = import_track(path), route_of(path)

    assert (route[0].centre.tolist(), route[0].normal[0], track.route[0]) == ([0, 0, 1.2], 1, "gate-1")
    assert (route[1].width, route[1].height, route[1].normal[1]) == (6, 4, pytest.approx(-1))
    assert (track.objects[2].side, track.objects[4].position, track.circuit) == (Side.LEFT, (0, -15, 2.5), True)
    assert all(word in str(notes) for word in ("StrawBale", "lowered by 150", "MysteryRing01", "Tractor01"))
    assert import_track(tmp_path / "Races" / "r" / "a.race").track == track


def test_half_a_liftoff_pair(tmp_path):
    path = liftoff(tmp_path, [prop(1, GATE, (0, 0, 0)), prop(1, GATE, (0, 0, 9))], [1, 3])
    with pytest.raises(InputError, match=r"a\.race: checkPointPassages item 2, checkPointID: 2 props"):
        import_track(path)
    (tmp_path / "other").mkdir()
    path = path.rename(tmp_path / "other" / "a.track")

    assert "no .race" in import_track(path).notes[0]
    with pytest.raises(InputError, match=r"'t-1'\) is not beside it"):
        import_track(tmp_path / "a.race")


def test_trackdraws_order_comes_from_its_drawn_line(samples):
    path = samples / "trackdraw-2.json"
    (track, _, notes), route = import_track(path), route_of(path)

    assert track.route == ("gate-2", "gate-1", "flag-1", "-ladder-1.2", "dive-gate-1")
    assert [route[n].centre.round(2).tolist() for n in (0, 1, 3, 4)] == [
        [28, 10, 1],
        [42, 12, 1],
        [30, 30, 2.59],
        [10, 22, 4],
    ]
    assert route[1].normal == pytest.approx((math.sqrt(0.75), 0.5, 0))
    assert route[4].normal == pytest.approx((0, -0.5, -math.sqrt(0.75)))
    assert (track.start.position, track.circuit) == ((20, 10, 0), True)
    assert all(word in str(notes) for word in ("gate-3", "labels"))
    assert_flown(path)


def test_a_table_of_gates_however_it_was_saved(samples, tmp_path):
    track = import_track(samples / "gates.csv").track
    text = (samples / "gates.csv").read_text().replace(",", ";").replace(".", ",").replace("hoop", "Hoop")
    text += "Total;;12;33\n"
    (tmp_path / "gates.csv").write_text("Our course\n\n" + text.replace("x;y", "X;Y"), "utf-16", newline="\r\n")

    assert import_track(tmp_path / "gates.csv").track == track
    assert (track.route, track.start.position) == (("home", "corner", "back", "last"), (-8.5, 0, 0))
    assert (track.objects[1].side, track.objects[2].kind, track.objects[2].size) == (Side.RIGHT, Kind.HOOP, (2.5,))


def test_bare_positions_in_feet_face_along_the_route(tmp_path):
    (tmp_path / "t.csv").write_text("X (ft),Y (ft)\n0,0\n100,0\n100,100\n0,100\n0,0\n")
    track = import_track(tmp_path / "t.csv").track

    assert [placed.rotation[2] for placed in track.objects] == [-45, 45, 135, -135]
    assert (track.objects[2].position, len(track.route)) == ((30.48, 30.48, 1.0668), 4)


def test_a_track_of_our_own_is_copied(tmp_path):
    save_track(load_track("split-s"), tmp_path / "friend.toml.txt")

    assert import_track(tmp_path / "friend.toml.txt").track == load_track("split-s")


REFUSED = [
    ("t.trk", "x", "VelociDrone"),
    ("t.png", "x", "not a kind of track"),
    ("t.track", '<!DOCTYPE a [<!ENTITY b "c">]><Track><name>&b;</name></Track>', "never expanded"),
    ("t.track", "<Track>\n<a></Track>", "line 2, column 5: not valid XML"),
    ("t.track", "<Track>" + "<a>" * 99 + "</a>" * 99 + "</Track>", "nested deeper"),
    (
        "t.track",
        f"<Track><blueprints>{prop(1, GATE, (0, 'NaN', 0))}</blueprints></Track>",
        "item 1, position, y: .*finite",
    ),
    ("t.yaml", "a: &a [1, 1]\nb: [*a, *a]", "line 2: YAML aliases"),
    ("t.yaml", "[" * 50 + "]" * 50, "nested deeper"),
    ("t.yaml", "#" * (1 << 20) + "\n", "larger than the limit of 1 MiB"),
    ("t.yaml", TOGT.replace("[9,", "[.inf,"), "B, position item 1: '.inf' is not a finite"),
    ("t.yaml", TOGT.replace("Rectangle", "Star"), "A, type: 'StarPrisma' is not known"),
    ("t.yaml", TOGT.replace("B: ", "A: "), "'A' is used twice"),
    ("t.yaml", TOGT.replace("B]", "C]"), "orders item 2: no gate is called 'C'"),
    ("t.yaml", TOGT.replace("width: 2", "width: -2"), "A, width: -2 is not between"),
    ("t.toml", LSY.replace("2, 0", "2e9, 0"), "gates item 2, pos item 1: 2e\\+09 is not between"),
    ("t.toml", "a = 1", "neither a dronesim track nor an lsy level"),
    ("t.json", "[" * 100_000, "nested too deeply"),
    ("t.json", '{"version": 3, "shapes": []}', "version: version 3 is newer"),
    ("t.json", '{"shapes": [{"kind": "moat"}]}', "shapes item 1, kind: 'moat' is not known"),
    ("t.json", '{"shapes": [{"kind": "cone", "id": 1}, {"kind": "cone", "id": 1}]}', "item 2, id: .* twice"),
    ("t.csv", "1,2,3\n", "no column named x, y"),
    ("t.csv", "x,y\n", "holds no gates"),
    ("t.csv", "x,y\n1,nan\n", "row 2, column y: 'nan' is not a number"),
    ("t.csv", "x,y,type\n1,2,gaet\n", "row 2, column type: .*did you mean 'gate'"),
    ("t.csv", "x,y,id\n1,2,a\n5,5,A\n", "row 3: the id 'A' is used twice"),
    ("t.csv", "x,y\n" + "1,2\n" * 2002, "the limit is 2,000"),
]


@pytest.mark.parametrize(("name", "text", "message"), REFUSED, ids=[message for _, _, message in REFUSED])
def test_a_bad_file_is_refused_by_place_and_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        import_track(tmp_path / name)


@given(data=st.data())
def test_a_damaged_file_is_imported_or_refused_but_never_crashes(samples, tmp_path, data):
    texts = {name: (samples / name).read_text() for name in ("gates.csv", "trackdraw-2.json")}
    texts |= {"t.yaml": TOGT, "t.toml": LSY}
    texts["a.track"] = liftoff(tmp_path, [prop(1, GATE, (0, 0, 0)), prop(2, GATE, (0, 0, 9))], [1, 2]).read_text()
    name = data.draw(st.sampled_from(sorted(texts)))
    at, cut = data.draw(st.integers(0, len(texts[name]))), data.draw(st.integers(0, 4))
    junk = data.draw(st.sampled_from(["", "0", "-", "9999", "1e999", "[]", "{}", '""', "null", "\n", ","]))
    (tmp_path / name).write_text(texts[name][:at] + junk + texts[name][at + cut :])

    with suppress(InputError):
        assert np.isfinite(build_course(import_track(tmp_path / name).track).pieces["position"]).all()
