"""The pointer's tools, against geometry that can be worked out on paper."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from dronesim.course.checks import check_course
from dronesim.course.convex import rotation_matrix
from dronesim.course.course import build_course
from dronesim.course.maps import map_ids
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.editor.attempt import Attempt
from dronesim.editor.changes import PAD
from dronesim.editor.document import Document
from dronesim.editor.gizmo import handles
from dronesim.editor.opening import new_document
from dronesim.editor.preferences import Preferences
from dronesim.editor.rays import Ray
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.tool_controller import ToolController
from dronesim.editor.transforms import angles_of
from dronesim.editor.viewpoint import Outlook
from dronesim.garage.files import load_drone

GATE = Placed(id="gate", kind=Kind.GATE, position=(10, 0, 1.0668))
DECK = Placed(id="deck", kind=Kind.BOX, position=(0, 10, 0.25), size=(4, 4, 0.5))


def state_with(*objects, route=(), **preferences):
    return EditorState(Document(Track(objects=objects, route=route)), Preferences(**preferences))


def on_screen(state, point):
    return tuple(state.viewpoint.project(point)[0][0])


def drag(state, *points, **options):
    tools = ToolController(state)
    tools.press(tuple(points[0]), **options)
    for point in points[1:]:
        tools.move(tuple(point))
    tools.release()


def grip(state, tool, axis):
    return next(handle for handle in handles(state) if (handle.tool, handle.axis) == (tool, axis))


@pytest.mark.parametrize("outlook", Outlook)
def test_a_click_stands_a_gate_on_the_surface_under_it_facing_on_from_the_last(outlook):
    state = state_with(DECK)
    state.viewpoint.outlook = outlook
    state.take_up(Kind.GATE)
    drag(state, on_screen(state, (5.1, 4.9, 0)))
    drag(state, on_screen(state, (0.1, 10.2, 0.5)))

    _, first, second = state.content.track().objects
    assert (first.position, first.rotation) == ((5, 5, 1.0668), (0, 0, 45))
    assert (second.position, second.rotation) == ((0, 10, 1.5668), (0, 0, 135))
    assert state.content.track().route == ("gate-1", "gate-2")
    assert state.line.direct == pytest.approx(2 * math.sqrt(50.25))


def test_placing_and_aiming_on_a_grid_of_feet_is_one_step():
    state = state_with(feet=True, grid=5.0)
    state.take_up(Kind.FLAG)
    drag(state, *(on_screen(state, point) for point in ((3, 1.4, 0), (5, 0, 0), (3.2, -4, 0))))

    assert (state.content[0].position, state.content[0].rotation) == ((3.048, 1.524, 0), (0, 0, -90))
    assert len(state.document.undos) == 1


def test_rays_meet_hills_and_round_things_where_they_are():
    state = state_with(Placed(kind=Kind.SPHERE, position=(5, 0, 5), size=(2,)))
    east = np.array([1.0, 0, 0])
    assert state.layout.surface(Ray(np.array([0, 0.6, 5]), east)) == pytest.approx((4.2, 0.6, 5))
    assert state.layout.surface(Ray(np.array([0, 0.9, 5.9]), east)) is None

    forest = EditorState(new_document("forest"), Preferences()).layout
    x, y, z = forest.surface(Ray(np.array([60.0, 60, 150]), np.array([0, 0.6, -0.8])))
    assert z == pytest.approx(forest.ground(x, y), abs=1e-3)
    assert z > 5


def test_a_gate_is_picked_through_its_opening_and_climbs_onto_a_deck():
    state = state_with(GATE, DECK)
    drag(state, on_screen(state, GATE.position), on_screen(state, (5, 5, 1.0668)), on_screen(state, (0, 10, 1.0668)))

    assert state.content[0].position == (0, 10, 1.5668)
    assert len(state.document.undos) == 1
    state.preferences = replace(state.preferences, ground=False)
    state.nudge(20, 0)
    assert state.content[0].position[2] == 1.5668
    state.drop()
    assert state.content[0].position[2] == 1.0668


@pytest.mark.parametrize("axis", range(3))
def test_an_arrow_moves_along_its_axis_alone(axis):
    state = state_with(GATE)
    state.document.select([0])
    start = grip(state, Tool.MOVE, axis).outline[1]
    tip = GATE.position + np.eye(3)[axis] * state.viewpoint.ray(start).along(np.array(GATE.position), np.eye(3)[axis])
    drag(state, start, on_screen(state, tip + 2.1 * np.eye(3)[axis]))

    assert state.content[0].position == pytest.approx(GATE.position + 2 * np.eye(3)[axis])


@pytest.mark.parametrize(("axis", "rotation"), [(0, (30, 0, 0)), (1, (0, 30, 0)), (2, (0, 0, 30))])
def test_a_ring_turns_by_the_angle_swept(axis, rotation):
    state = state_with(GATE)
    state.document.select([0])
    state.tool = Tool.ROTATE
    ring = grip(state, Tool.ROTATE, axis).outline
    others = [handle for handle in handles(state) if handle.axis != axis]
    clear = max(range(40), key=lambda n: min(other.gap(ring[n]) for other in others))
    drag(state, ring[clear], ring[clear + 4])  # Its points are 7.5 degrees apart.

    assert state.content[0].rotation == rotation


def test_scaling_stretches_one_figure_and_keeps_the_footing():
    state = state_with(DECK)
    state.document.select([0])
    state.tool = Tool.SCALE
    foot, tip = grip(state, Tool.SCALE, 2).outline
    drag(state, tip, 2 * tip - foot)

    assert (state.content[0].size, state.content[0].position) == ((4, 4, 1), (0, 10, 0.5))


@pytest.mark.parametrize("angles", [(10, 20, 30), (-170, -80, 175), (25, 90, 40), (25, -90, 40)])
def test_angles_give_back_their_matrix(angles):
    assert rotation_matrix(angles_of(rotation_matrix(angles))) == pytest.approx(rotation_matrix(angles), abs=1e-4)


def test_a_box_selects_shift_adds_and_a_group_turns_about_its_middle():
    state = state_with(GATE, DECK, replace(GATE, id="far", position=(10, 10, 1.0668)))
    state.viewpoint.outlook = Outlook.TOP
    drag(state, on_screen(state, (7, -3, 0)), on_screen(state, (13, 13, 0)))
    assert state.document.selection == (0, 2)
    state.turn(6)
    assert [state.content[key].position[:2] for key in (0, 2)] == [(15, 5), (5, 5)]

    drag(state, on_screen(state, (0, 0, 0)), add=True)
    assert state.document.selection == (0, 2, PAD)


def test_the_route_tool_takes_the_ladders_opening_that_was_clicked_and_names_a_nameless_gate():
    state = state_with(replace(GATE, id="", position=(10, 8, 1.1)), replace(GATE, kind=Kind.LADDER))
    state.tool = Tool.ROUTE
    for point in ((10, 0, 4.72), (10, 8, 1.1), (10, 0, 1.07)):
        drag(state, on_screen(state, point))
    assert state.content.track().route == ("gate.3", "gate-1", "gate.1")

    drag(state, on_screen(state, (10, 8, 1.1)), add=True)
    assert state.content.track().route == ("gate.3", "gate.1")


def test_the_tape_measures_from_centre_to_centre():
    state = state_with(GATE, replace(GATE, id="far", position=(13, 4, 1.0668)))
    tools, state.tool = ToolController(state), Tool.TAPE
    for point in ((10, 0.5, 1.4), (13, 3.6, 0.8)):
        tools.press(on_screen(state, point))

    assert math.dist(*tools.tape) == pytest.approx(5)


@pytest.mark.parametrize("map_id", map_ids())
def test_a_new_tracks_pad_stands_clear(map_id):

    findings = check_course(build_course(new_document(map_id).content.track()))

    assert len(findings) == 1
    assert "route" in findings[0].message


def test_the_autopilot_says_where_it_failed_and_on_what():
    plug = Placed(id="plug", kind=Kind.BOX, position=(20, 0, 1.5), size=(1, 3, 3))
    track = Track(route=("gate", "far"), objects=(GATE, replace(GATE, id="far", position=(20, 0, 1.07)), plug))
    attempt = Attempt(load_drone("racer-5"), track)
    while attempt.running:
        attempt.advance()

    assert (attempt.lap, attempt.failed_at) == (None, 1)
    assert attempt.report == "The autopilot failed at gate 2, far: it hit plug."
