from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim import InputError, load_drone, load_track
from dronesim.course.course import build_course


@pytest.fixture
def edited(samples, tmp_path):
    def load(old, new, encoding="utf-8"):
        text = (samples / "track-1.toml").read_text(encoding="utf-8")
        assert old in text
        (tmp_path / "mine.toml").write_bytes(text.replace(old, new).encode(encoding))
        return load_track(tmp_path / "mine.toml")

    return load


def test_the_frozen_samples_open_whole(samples):
    track = load_track(samples / "track-1.toml")
    assert (track.name, track.laps, track.route, track.wind.gusts) == ("Two gates", 2, ("a", "b"), 0.5)
    assert [placed.dimensions for placed in track.objects[1:3]] == [(1.524, 1.524), (0.02, 4, 4)]
    every = build_course(load_track(samples / "track-1-every-kind.toml"))
    assert (len({placed.kind for placed in every.objects}), len(every.route), every.track.circuit) == (18, 11, False)
    drone = load_drone(samples / "drone-1.toml")
    assert (drone.mass, drone.tune.roll.d, drone.tune.rates.pitch.srate) == (0.85, 10, 86)


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("\n", "\r\n", "utf-16"),
        ("\n", "\n\n", "utf-8-sig"),
        ('kind = "gate"', 'Kind = "GATE"', "utf-8"),
        ('["a", "b"]', '["A", "B"]', "utf-8"),
        ('"flat"', '"Flat"', "utf-8"),
    ],
)
def test_a_file_saved_another_way_is_the_same_track(edited, samples, old, new, encoding):
    assert edited(old, new, encoding) == load_track(samples / "track-1.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 3", "newer dronesim"),
        ('"box"', '"bocks"', "objects 'wall', kind: 'bocks' is not known"),
        ("[40, 0, 2]", "[40, nan, 2]", "objects 'wall', position item 2: nan is not a finite"),
        ("[0.02, 4, 4]", "[0.02, 4]", r"objects 'wall': the size of a box is \[length, width, height\]"),
        ("[0.02, 4, 4]", "[-1, 4, 4]", "objects 'wall', size"),
        ('id = "b"', 'id = "a"', "the id 'a' is used twice"),
        ('["a", "b"]', '["a", "c"]', "route item 2: no object has the id 'c'"),
        ('["a", "b"]', '["a", "wall"]', "route item 2: 'wall' is a box"),
        (
            '"gate"\nposition = [10, 20',
            '"ladder"\nposition = [10, 20',
            "'b' has several openings; name one, as in 'b.1'",
        ),
        ('"flat"', '"../flat"', "map: '../flat' is not known"),
        ("laps = 2", "laps = 0", "laps"),
        ("laps = 2", "lapz = 2", "did you mean 'laps'"),
        ("laps = 2", "laps = ", "line 5"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(edited, old, new, message):
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        edited(old, new)


@given(st.sampled_from(["2", '"a"', "[10, 0, 1]", '"gate"', "[start]", "0.5", "false"]), st.text(max_size=12))
def test_any_edit_gives_a_sound_course_or_an_input_error(edited, old, new):
    with suppress(InputError):
        assert np.isfinite(build_course(edited(old, new)).pieces["position"]).all()


def test_split_s_has_the_published_gates(shared_data):
    rows = np.genfromtxt(shared_data / "tracks" / "togt" / "aos_refined_traj.csv", delimiter=",", names=True)
    flight = np.stack([rows["p_x"], rows["p_y"], rows["p_z"]], axis=1)
    for opening in build_course(load_track("split-s")).route:
        nearest = np.linalg.norm(flight[:-1] - opening.centre, axis=1).argmin()
        assert np.linalg.norm(flight[nearest] - opening.centre) < 0.35  # It was planned with a tolerance of 0.3 m.
        assert (flight[nearest + 1] - flight[nearest - 1]) @ opening.normal > 0
        assert (opening.width, opening.height) == (1.5, 1.5)
