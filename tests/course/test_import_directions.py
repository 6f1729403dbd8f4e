"""What importers have to work out, or to own up to: directions, order, names, margins and random levels."""

import json
import math
import random
import re

import numpy as np
import pytest

from dronesim.course.checks import check_course
from dronesim.course.course import build_course
from dronesim.course.importing import import_track
from dronesim.course.objects import Kind
from dronesim.course.track import load_track
from dronesim.storage.errors import InputError
from tests.course.test_importing import TOGT, route_of

PAD = {"kind": "startfinish", "x": 20, "y": 5}


@pytest.fixture
def faulty(samples):
    return samples / "faulty-imports"


def project(folder, *shapes, **keys):
    (folder / "p.json").write_text(json.dumps({"field": {"width": 60, "height": 40}, "shapes": shapes} | keys))
    return folder / "p.json"


def gate(x, y, rotation=0, **keys):
    return {"kind": "gate", "x": x, "y": y, "rotation": rotation, "width": 2, "height": 2} | keys


def line(*points, closed=False):
    return {"kind": "polyline", "closed": closed, "points": [{"x": x, "y": y, "z": 1} for x, y in points]}


def doubted(notes):
    return {name for note in notes if "check them" in note for name in re.findall(r"gate-\d+", note)}


def test_liftoff_hairpins_are_flown_as_they_were_built(faulty):
    truth = build_course(load_track(faulty / "hairpins.toml")).route

    for ours, true in zip(route_of(faulty / "hairpins.track"), truth, strict=True):
        assert ours.normal == pytest.approx(true.normal, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_with_props_that_face_any_way_each_wrong_gate_is_named(faulty, tmp_path, seed):
    turns, truth = random.Random(seed), build_course(load_track(faulty / "hairpins.toml")).route
    text = re.sub(
        r"(<rotation><x>0.0</x><y>)([-\d.]+)",
        lambda found: f"{found[1]}{float(found[2]) + turns.choice((0, 180))}",
        (faulty / "hairpins.track").read_text(),
    )
    (tmp_path / "a.track").write_text(text)
    (tmp_path / "a.race").write_bytes((faulty / "hairpins.race").read_bytes())
    route = route_of(tmp_path / "a.track")
    wrong = {ours.id for ours, true in zip(route, truth, strict=True) if ours.normal @ true.normal < 0}

    assert wrong <= doubted(import_track(tmp_path / "a.track").notes) < {opening.id for opening in route}


def test_a_row_of_gates_with_no_line_is_flown_away_from_the_pad(faulty, tmp_path):
    (tmp_path / "row.csv").write_text("kind,x,y\nstart,20,35\ngate,20,29\ngate,20,20\ngate,23,9\n")
    turned = project(tmp_path, PAD, gate(20, 11, 180), gate(21, 20), gate(20, 31, 190))

    for path in (faulty / "no-line.json", turned, tmp_path / "row.csv"):
        assert all(opening.normal[1] < -0.9 for opening in route_of(path))
        assert len(doubted(import_track(path).notes)) >= 1


def test_a_flag_beside_a_gate_keeps_its_place_in_the_order(faulty, tmp_path):
    source, route = (
        json.loads((faulty / "flag-beside-gate.json").read_text()),
        load_track(faulty / "hairpins.toml").route,
    )
    source["field"]["origin"] = "bl"  # Its mirror image.
    (tmp_path / "mirrored.json").write_text(json.dumps(source))

    assert import_track(faulty / "flag-beside-gate.json").track.route == route
    assert import_track(tmp_path / "mirrored.json").track.route == route


def test_a_flag_counts_where_it_is_rounded_and_not_where_the_line_runs_nearest(tmp_path):
    loop = [(30 + 3 * math.cos(a), 13 + 3 * math.sin(a)) for a in np.radians(range(180, 361, 30))]
    drawn = line(
        (5, 14), (15, 14), (45, 14), (55, 14), (55, 25), (55, 35), (27, 35), (27, 25), *loop, (33, 20), (33, 30)
    )
    path = project(tmp_path, gate(12, 14, 90), gate(55, 25, 180), {"kind": "flag", "x": 30, "y": 13}, drawn)

    assert import_track(path).track.route == ("gate-1", "gate-2", "flag-1")


def test_trackdraws_names_author_field_and_timing_are_kept_or_listed(tmp_path):
    shapes = [
        gate(20, 11, name="Home", meta={"timing": {"role": "split", "timingId": "A"}}),
        gate(20, 20, name="home"),
        gate(30, 30, 90, name="-gate-1", meta={"timing": {"role": "start_finish"}}),
        gate(40, 20),
        {"kind": "cone", "x": 3, "y": 3, "name": "Judge"},
        PAD | {"name": "Grid"},
    ]
    track, _, notes = import_track(project(tmp_path, *shapes, authorName="Rae", tags=["club"], inventory={"gate": 0}))

    assert [placed.id for placed in track.objects] == ["Home", "home 1", "gate-1", "gate-2", "Judge"]
    assert (track.author, track.boundary) == ("Rae", ((0, 0), (60, 0), (60, 40), (0, 40)))
    assert track.passes[0].opening == "gate-1"
    assert all(word in str(notes) for word in ("split at Home", "tags", "Grid"))
    assert "inventory" not in str(notes)


@pytest.mark.parametrize("margin", [1.5, 1.99, 2, 3])
def test_a_togt_margin_that_takes_the_gate_leaves_it_whole(tmp_path, margin):
    (tmp_path / "t.yaml").write_text(TOGT.replace("0.5", str(margin)))
    track, _, notes = import_track(tmp_path / "t.yaml")

    assert (track.objects[0].kind, track.objects[0].size, track.drone) == (Kind.GATE, (2, 3), "racer-5")
    assert "full size: A." in str(notes)


@pytest.mark.parametrize(
    "shape", ["SingleBall, radius: 0", "PentagonPrisma, radius: 0.01", "HexagonPrisma, side: 0.05"]
)
def test_a_togt_gate_that_is_a_point_becomes_a_waypoint(tmp_path, shape):
    (tmp_path / "t.yaml").write_text(TOGT.replace("RectanglePrisma", shape, 1))
    track, _, notes = import_track(tmp_path / "t.yaml")

    assert (track.objects[0].kind, track.objects[0].size) == (Kind.WAYPOINT, (1, 1))
    assert "waypoints 1 m wide: A." in str(notes)
    assert not [each for each in check_course(build_course(track)) if each.severity == "error"]


def lsy(folder, randomize, gates, poles=()):
    tables = [("gates", place) for place in gates] + [("obstacles", place) for place in poles]
    text = "".join(f"[[env.track.{name}]]\npos = {list(place)}\n" for name, place in tables)
    (folder / "level.toml").write_text(f"[env.track]\nrandomize = {randomize}\n{text}")
    return folder / "level.toml"


def test_an_lsy_level_that_is_placed_at_random_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"randomize: is true .* holds no course"):
        import_track(lsy(tmp_path, "true", [(0, 0, 0.7), (0, 0, 1.2)]))
    with pytest.raises(InputError, match="gates: are all in one place"):
        import_track(lsy(tmp_path, "false", [(0, 0, 0), (0, 0, 0)]))
    track, _, notes = import_track(lsy(tmp_path, "true", [(1, 0, 0.7), (2, 0, 1.2)], [(0, 0, 1.5)] * 2))

    assert (len(track.objects), "poles are left out" in str(notes)) == (2, True)
