"""Tracks for spreadsheets and TrackDraw, read back by our importers."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.course.course import build_course
from dronesim.course.exporting import export_track
from dronesim.course.importing import import_track
from dronesim.course.maps import Start, Wind
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed, Side
from dronesim.course.track import Track, load_track
from dronesim.storage.errors import InputError

ENDINGS = [".csv", ".json"]


def gates(*names):
    objects = tuple(Placed(id=name, kind=Kind.GATE, position=(10 * n, n % 2, 1.25)) for n, name in enumerate(names))
    return Track(route=names, objects=objects, start=Start((-8, 0, 0)))


def assert_same_course(track, path):
    export_track(track, path)
    before, after = build_course(track), build_course(import_track(path).track)
    shift = np.subtract(after.pad, before.pad) * (1, 1, 0) * (path.suffix == ".json")

    assert after.track.route == track.route
    assert np.cos(np.radians(after.track.start.yaw - track.start.yaw)) == pytest.approx(1)
    for old, new in zip(before.route, after.route, strict=True):
        assert new.aim - shift == pytest.approx(old.aim, abs=2e-3)
        assert new.axes == pytest.approx(old.axes, abs=1e-3)
        assert (new.kind, (new.width, new.height)) == (old.kind, pytest.approx((old.width, old.height), abs=1e-3))


@pytest.mark.parametrize("ending", ENDINGS)
def test_real_courses_come_back_the_same(samples, tmp_path, ending):
    for name in ("split-s", "hall-neon", samples / "faulty-imports" / "hairpins.toml"):
        assert_same_course(load_track(name), tmp_path / f"out{ending}")


@settings(max_examples=25)
@given(data=st.data(), ending=st.sampled_from(ENDINGS))
def test_any_route_comes_back_the_same(tmp_path, data, ending):
    turns = st.tuples(*[st.sampled_from([0, 0, 20, -90, 135, 270])] * 3)
    kinds = data.draw(st.lists(st.sampled_from(sorted(ROUTE_KINDS)), min_size=2, max_size=5))
    objects = tuple(
        Placed(
            id=f"o{n}",
            kind=kind,
            position=(25 * n - 40.5, data.draw(st.integers(-9, 9)), 6.125),
            rotation=data.draw(turns),
            side=data.draw(st.sampled_from(Side)),
        )
        for n, kind in enumerate(kinds)
    )
    steps = [data.draw(st.sampled_from(["", "-"])) + data.draw(st.sampled_from(each.opening_ids)) for each in objects]
    track = Track(route=(*steps, steps[1].removeprefix("-"))[: 9 if len(steps) > 2 else 2], objects=objects)

    assert_same_course(replace(track, start=Start((-70, 3, 0), 12.5)), tmp_path / f"out{ending}")


def test_trackdraw_shows_the_course_without_what_we_add(samples, tmp_path):
    track = load_track(samples / "faulty-imports" / "hairpins.toml")
    export_track(replace(track, author="Rae"), tmp_path / "out.json")
    project = json.loads((tmp_path / "out.json").read_text())
    for shape in project["shapes"]:
        shape["meta"].pop("dronesim")
    (tmp_path / "bare.json").write_text(json.dumps(project))
    back, field = import_track(tmp_path / "bare.json").track, project["field"]

    assert [step for step in back.route if "flag" not in step] == [step for step in track.route if "flag" not in step]
    assert (back.name, back.author) == (track.name, "Rae")
    assert all(0 <= shape["x"] <= field["width"] and 0 <= shape["y"] <= field["height"] for shape in project["shapes"])


def test_what_is_changed_in_trackdraw_counts(tmp_path):
    track = gates("a", "b", "c")
    hoops = tuple(replace(placed, kind=Kind.HOOP) for placed in track.objects)
    export_track(replace(track, objects=hoops), path := tmp_path / "out.json")
    project = json.loads(path.read_text())
    _, first, second, *_ = project["shapes"]
    first |= {"name": "home", "y": first["y"] + 0.4}
    second["width"] = 3.5
    path.write_text(json.dumps(project))
    back = import_track(path).track

    assert back.route == ("home", "b", "c")
    assert [(each.kind, each.size[0]) for each in back.objects] == [(Kind.HOOP, 2), (Kind.GATE, 3.5), (Kind.HOOP, 2)]
    assert back.objects[2].position[1] - back.objects[0].position[1] == pytest.approx(0.4)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    risky = ("=1+1", "+A1", "@SUM(A1)", "007", "1e5", "3-4", "Mar 1", "TRUE", "#2", "'quoted'")
    track = gates(*risky, 'Ворота, "big"', "total")
    export_track(track, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        names = [row["name"] for row in csv.DictReader(stream)]

    assert names == ["pad", *(f"'{name}" for name in risky), 'Ворота, "big"', "'total"]
    assert import_track(tmp_path / "out.csv").track.route == track.route


def test_what_a_format_cannot_hold_is_listed(tmp_path):
    track = gates("a", "b", "c")
    objects = (*track.objects[:2], replace(track.objects[2], legs=False), Placed(kind=Kind.TREE, position=(0, 9, 0)))
    track = replace(track, objects=objects, wind=Wind((3, 0, 0)), licence="CC0", circuit=False, map="field")
    table, plan = (" ".join(export_track(track, tmp_path / f"out{ending}")) for ending in ENDINGS)

    assert all(word in table for word in ("tree", "legs", "wind", "licence", "map", "as a circuit"))
    assert all(word in plan for word in ("tree", "wind", "licence", "map"))
    assert "legs" not in plan
    assert not import_track(tmp_path / "out.json").track.circuit
    with pytest.raises(InputError, match=r"must end in \.csv"):
        export_track(track, tmp_path / "out.xlsx")


def test_the_command(cli, tmp_path):
    report = json.loads(cli("tracks", "export", "split-s", "--out", "s.json", "--json").stdout)

    assert report["format"] == "a TrackDraw project"
    assert import_track(tmp_path / "s.json").track.route == load_track("split-s").route
