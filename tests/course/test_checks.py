"""What the checks find, and open water."""

import json

import pytest
from msgspec.structs import replace

from dronesim import Simulation, Sticks, load_drone
from dronesim.course.checks import check_course
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.saving import save_track
from dronesim.course.track import Start, Track, load_track
from dronesim.game.lineup import span_for
from dronesim.physics.events import WATER
from dronesim.storage.folders import shipped_folder

A = Placed(id="a", kind=Kind.GATE, position=(10, 0, 1.1))
B = Placed(id="b", kind=Kind.GATE, position=(20, 10, 1.1), rotation=(0, 0, 90))
C = Placed(id="c", kind=Kind.HOOP, position=(10, 20, 2), rotation=(0, 0, 180))
SEA = (0.0, 150.0)  # In the port.


def course(*more, a=A, b=B, **changes):
    return Track(**{"route": ("a", "b", "c"), "objects": (a, b, C, *more)} | changes)


def thing(kind, position, size=()):
    return Placed(id="it", kind=kind, position=position, size=size)


def found(track):
    findings = check_course(build_course(track), span_for(track))
    for finding in findings:
        assert all(repr(track.objects[n].id) in finding.message for n in finding.objects)
    return [" ".join([f.severity, f.code, *(track.objects[n].id for n in f.objects)]) for f in findings]


def test_no_shipped_course_raises_an_alarm():
    alarms = {path.stem: found(load_track(path)) for path in shipped_folder("tracks").glob("*.toml")}

    assert len(alarms) >= 13
    assert not any(alarms.values()), alarms


@pytest.mark.parametrize(
    ("track", "expected"),
    [
        (course(), []),
        (course(a=replace(A, position=(10, 0, 0.762))), []),
        (course(replace(thing(Kind.BOX, A.position), solid=False)), []),
        (course(route=()), ["error empty-route"]),
        (course(thing(Kind.BOX, (10.2, 0, 2), (0.02, 4, 4))), ["error blocked a it"]),
        (course(thing(Kind.CYLINDER, (10, 20.7, 2), (0.01, 4))), ["warning obstructed c it"]),
        (course(a=replace(A, position=(10, 0, 0))), ["error buried a"]),
        (course(a=replace(A, position=(10, 0, 0.5))), ["warning sunk a"]),
        (course(a=replace(A, size=(0.3, 0.3))), ["error small a"]),
        (course(a=replace(A, size=(0.3, 0.3)), drone="whoop-65"), []),
        (course(thing(Kind.CONTAINER, (0, 0, 0))), ["error pad-blocked it"]),
        (course(start=Start((9.6, 0, 0))), ["warning pad-at-gate a"]),
        (course(start=Start((0, 0, 3))), ["warning pad-in-air"]),
        (course(thing(Kind.TABLE, (0, 0, 0)), start=Start((0, 0, 0.75))), []),
        (course(start=Start(yaw=180)), ["warning pad-facing a"]),
        (course(route=("a", "-b", "c")), ["warning backwards b"]),
        (course(replace(A, id="it"), route=("a", "b", "c", "it")), ["warning doubled it a"]),
        (Track(map="port", start=Start((*SEA, -5))), ["error pad-blocked", "error empty-route"]),
    ],
)
def test_a_fault_is_named(track, expected):
    assert found(track) == expected


def test_the_command_names_a_flag_in_an_opening_and_a_pad_in_a_post(cli, tmp_path):
    save_track(course(thing(Kind.FLAG, (20, 10, 0)), start=Start((10, 0.91, 0))), tmp_path / "bad.toml")

    result = cli("tracks", "check", "bad.toml", "--json")
    report = json.loads(result.stdout)

    assert result.returncode == 1
    assert [(e["code"], e["objects"]) for e in report["errors"]] == [("pad-blocked", ["a"]), ("blocked", ["b", "it"])]
    assert [step["position"] for step in report["route"]] == [[10, 0, 1.1], [20, 10, 1.1], [10, 20, 2]]


def test_water_stops_a_drone_and_even_a_gentle_touch_is_a_crash():
    simulation = Simulation(load_drone("racer-5"), Track(map="port"))
    level = simulation.course.map.ground.water_level
    simulation.place((*SEA, level + 0.2))

    first = simulation.step(Sticks(), 1000)[0]

    assert (first.obstacle, first.crash) == (WATER, True)
    assert first.speed < 3
    assert simulation.state.position[2] > level
    assert not simulation.state.armed


def test_a_circuit_that_is_in_effect_one_gate_is_reported():
    assert found(course(route=("a",))) == ["warning short-lap a"]
    assert "warning short-lap a" in found(course(b=replace(A, id="b", position=(10.3, 0, 1.1)), route=("a", "b")))
