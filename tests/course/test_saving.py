"""Writing tracks, their hash, and the props that they can hold."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.course.convex import Material, extents
from dronesim.course.course import build_course
from dronesim.course.maps import Wind
from dronesim.course.objects import SIZES, Kind, Placed, Side
from dronesim.course.obstacles import rest_height
from dronesim.course.props import BUILDERS
from dronesim.course.saving import free_track_name, save_track, track_text, user_track_path
from dronesim.course.track import Start, Track, load_track
from dronesim.storage.errors import InputError
from dronesim.storage.folders import named_files, shipped_folder

triples = st.tuples(*[st.floats(-50, 50)] * 3)
GATE = Placed(id="a", kind=Kind.GATE, position=(1, 2, 3))


@st.composite
def tracks(draw):
    objects = []
    for n, kind in enumerate(draw(st.lists(st.sampled_from([kind for kind in Kind if SIZES[kind]]), max_size=4))):
        size = tuple(3 if name == "openings" else draw(st.floats(0.001, 100)) for name in SIZES[kind])
        placed = st.builds(
            Placed,
            id=st.text(max_size=6).map(lambda text, n=n: f"{n}{text}"),
            kind=st.just(kind),
            position=triples,
            rotation=triples,
            size=st.sampled_from([(), size]),
            frame=st.none() | st.floats(0.005, 1),
            color=st.sampled_from([None, "#A0b1c2"]),
            material=st.none() | st.sampled_from(Material),
            legs=st.booleans(),
            solid=st.booleans(),
            side=st.sampled_from(Side),
        )
        objects.append(draw(placed))
    steps = [way + name for placed in objects for name in placed.opening_ids for way in ("", "-")]
    route = tuple(draw(st.lists(st.sampled_from(steps), max_size=30))) if steps else ()
    return Track(
        name=draw(st.text(max_size=20)),
        description=draw(st.text(max_size=20)),
        laps=draw(st.integers(1, 99)),
        circuit=len(route) == 1 or draw(st.booleans()),
        route=route,
        start=Start(draw(triples), draw(st.floats(-360, 360))),
        wind=draw(st.none() | st.builds(Wind, triples, st.floats(0, 5))),
        objects=tuple(objects),
    )


@settings(max_examples=40)
@given(track=tracks())
def test_saving_then_loading_gives_the_same_track_and_the_same_text(tmp_path, track):
    save_track(track, tmp_path / "t.toml")
    again = load_track(tmp_path / "t.toml")

    assert again == track
    assert track_text(again) == track_text(track)


def test_moving_a_gate_changes_one_line(tmp_path):
    track = load_track("field-club")
    moved = replace(track, objects=(replace(track.objects[0], position=(-14, -23.5, 1.22)), *track.objects[1:]))
    pairs = zip(track_text(track).splitlines(), track_text(moved).splitlines(), strict=True)

    assert [new for old, new in pairs if old != new] == ["position = [-14, -23.5, 1.22]"]
    save_track(moved, tmp_path / "t.toml")
    assert load_track(tmp_path / "t.toml") == moved


def test_shipped_courses_are_never_overwritten_nor_hidden():
    with pytest.raises(InputError, match="come with the game"):
        save_track(Track(), shipped_folder("tracks") / "no-such-course.toml")
    with pytest.raises(InputError, match="comes with the game"):
        user_track_path("Split-S")
    for wanted in ("split-s", "split-s", "../x", "", "\U0001f681" * 99):
        save_track(Track(), user_track_path(free_track_name(wanted)))

    assert {"split-s 2", "split-s 3", "../x", "Track"} < set(named_files("tracks"))


def test_a_track_that_would_not_load_is_not_written_and_a_damaged_file_is_kept(tmp_path):
    path = tmp_path / "t.toml"
    path.write_text("half a fi")
    with pytest.raises(InputError, match="objects 'a', position item 2: nan is not a finite"):
        save_track(Track(objects=(replace(GATE, position=(0, math.nan, 0)),)), path)
    save_track(Track(objects=(replace(GATE, position=tuple(np.ones(3))),)), path)

    assert (tmp_path / "t.toml.damaged-1").read_text() == "half a fi"
    assert load_track(path).objects[0].position == (1, 1, 1)


@pytest.mark.parametrize("kind", [*BUILDERS, Kind.BOX, Kind.SPHERE, Kind.CONE])
def test_a_prop_stands_on_the_ground_and_is_as_tall_as_it_says(kind):
    placed = Placed(kind=kind, position=(0, 0, 0))
    lows, highs = extents(build_course(Track(objects=(replace(placed, position=(0, 0, rest_height(placed))),))).pieces)

    assert lows[:, 2].min() == pytest.approx(0, abs=1e-9)
    assert highs[:, 2].max() == pytest.approx(SIZES[kind].get("height", 1.0), rel=0.02)


def test_tracks_that_differ_in_their_start_share_one_geometry():
    first, second = (build_course(Track(objects=(GATE,), start=Start((x, 0, 0)))) for x in (5, 6))

    assert first.solids is second.solids
    assert (first.pad[0], second.pad[0]) == (5, 6)
