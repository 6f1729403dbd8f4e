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


def desk_with(*objects, route=(), **preferences):
    return EditorState(Document(Track(objects=objects, route=route)), Preferences(**preferences))


def on_screen(desk, point):
    return tuple(desk.viewpoint.project(point)[0][0])


def drag(desk, *points, **options):
    hand = ToolController(desk)
    hand.press(tuple(points[0]), **options)
    for point in points[1:]:
        hand.move(tuple(point))
    hand.release()


def grip(desk, tool, axis):
    return next(handle for handle in handles(desk) if (handle.tool, handle.axis) == (tool, axis))


@pytest.mark.parametrize("outlook", Outlook)
def test_a_click_stands_a_gate_on_the_surface_under_it_facing_on_from_the_last(outlook):
    desk = desk_with(DECK)
    desk.viewpoint.outlook = outlook
    desk.take_up(Kind.GATE)
    drag(desk, on_screen(desk, (5.1, 4.9, 0)))
    drag(desk, on_screen(desk, (0.1, 10.2, 0.5)))

    _, first, second = desk.content.track().objects
    assert (first.position, first.rotation) == ((5, 5, 1.0668), (0, 0, 45))
    assert (second.position, second.rotation) == ((0, 10, 1.5668), (0, 0, 135))
    assert desk.content.track().route == ("gate-1", "gate-2")
    assert desk.line.direct == pytest.approx(2 * math.sqrt(50.25))


def test_placing_and_aiming_on_a_grid_of_feet_is_one_step():
    desk = desk_with(feet=True, grid=5.0)
    desk.take_up(Kind.FLAG)
    drag(desk, *(on_screen(desk, point) for point in ((3, 1.4, 0), (5, 0, 0), (3.2, -4, 0))))

    assert (desk.content[0].position, desk.content[0].rotation) == ((3.048, 1.524, 0), (0, 0, -90))
    assert len(desk.document.undos) == 1


def test_rays_meet_hills_and_round_things_where_they_are():
    desk = desk_with(Placed(kind=Kind.SPHERE, position=(5, 0, 5), size=(2,)))
    east = np.array([1.0, 0, 0])
    assert desk.layout.surface(Ray(np.array([0, 0.6, 5]), east)) == pytest.approx((4.2, 0.6, 5))
    assert desk.layout.surface(Ray(np.array([0, 0.9, 5.9]), east)) is None

    forest = EditorState(new_document("forest"), Preferences()).layout
    x, y, z = forest.surface(Ray(np.array([60.0, 60, 150]), np.array([0, 0.6, -0.8])))
    assert z == pytest.approx(forest.ground(x, y), abs=1e-3)
    assert z > 5


def test_a_gate_is_picked_through_its_opening_and_climbs_onto_a_deck():
    desk = desk_with(GATE, DECK)
    drag(desk, on_screen(desk, GATE.position), on_screen(desk, (5, 5, 1.0668)), on_screen(desk, (0, 10, 1.0668)))

    assert desk.content[0].position == (0, 10, 1.5668)
    assert len(desk.document.undos) == 1
    desk.preferences = replace(desk.preferences, ground=False)
    desk.nudge(20, 0)
    assert desk.content[0].position[2] == 1.5668
    desk.drop()
    assert desk.content[0].position[2] == 1.0668


@pytest.mark.parametrize("axis", range(3))
def test_an_arrow_moves_along_its_axis_alone(axis):
    desk = desk_with(GATE)
    desk.document.select([0])
    start = grip(desk, Tool.MOVE, axis).outline[1]
    tip = GATE.position + np.eye(3)[axis] * desk.viewpoint.ray(start).along(np.array(GATE.position), np.eye(3)[axis])
    drag(desk, start, on_screen(desk, tip + 2.1 * np.eye(3)[axis]))

    assert desk.content[0].position == pytest.approx(GATE.position + 2 * np.eye(3)[axis])


@pytest.mark.parametrize(("axis", "rotation"), [(0, (30, 0, 0)), (1, (0, 30, 0)), (2, (0, 0, 30))])
def test_a_ring_turns_by_the_angle_swept(axis, rotation):
    desk = desk_with(GATE)
    desk.document.select([0])
    desk.tool = Tool.ROTATE
    ring = grip(desk, Tool.ROTATE, axis).outline
    others = [handle for handle in handles(desk) if handle.axis != axis]
    clear = max(range(40), key=lambda n: min(other.gap(ring[n]) for other in others))
    drag(desk, ring[clear], ring[clear + 4])  # Its points are 7.5 degrees apart.

    assert desk.content[0].rotation == rotation


def test_scaling_stretches_one_figure_and_keeps_the_footing():
    desk = desk_with(DECK)
    desk.document.select([0])
    desk.tool = Tool.SCALE
    foot, tip = grip(desk, Tool.SCALE, 2).outline
    drag(desk, tip, 2 * tip - foot)

    assert (desk.content[0].size, desk.content[0].position) == ((4, 4, 1), (0, 10, 0.5))


@pytest.mark.parametrize("angles", [(10, 20, 30), (-170, -80, 175), (25, 90, 40), (25, -90, 40)])
def test_angles_give_back_their_matrix(angles):
    assert rotation_matrix(angles_of(rotation_matrix(angles))) == pytest.approx(rotation_matrix(angles), abs=1e-4)


def test_a_box_selects_shift_adds_and_a_group_turns_about_its_middle():
    desk = desk_with(GATE, DECK, replace(GATE, id="far", position=(10, 10, 1.0668)))
    desk.viewpoint.outlook = Outlook.TOP
    drag(desk, on_screen(desk, (7, -3, 0)), on_screen(desk, (13, 13, 0)))
    assert desk.document.selection == (0, 2)
    desk.turn(6)
    assert [desk.content[key].position[:2] for key in (0, 2)] == [(15, 5), (5, 5)]

    drag(desk, on_screen(desk, (0, 0, 0)), add=True)
    assert desk.document.selection == (0, 2, PAD)


def test_the_route_tool_takes_the_ladders_opening_that_was_clicked_and_names_a_nameless_gate():
    desk = desk_with(replace(GATE, id="", position=(10, 8, 1.1)), replace(GATE, kind=Kind.LADDER))
    desk.tool = Tool.ROUTE
    for point in ((10, 0, 4.72), (10, 8, 1.1), (10, 0, 1.07)):
        drag(desk, on_screen(desk, point))
    assert desk.content.track().route == ("gate.3", "gate-1", "gate.1")

    drag(desk, on_screen(desk, (10, 8, 1.1)), add=True)
    assert desk.content.track().route == ("gate.3", "gate.1")


def test_the_tape_measures_from_centre_to_centre():
    desk = desk_with(GATE, replace(GATE, id="far", position=(13, 4, 1.0668)))
    hand, desk.tool = ToolController(desk), Tool.TAPE
    for point in ((10, 0.5, 1.4), (13, 3.6, 0.8)):
        hand.press(on_screen(desk, point))

    assert math.dist(*hand.tape) == pytest.approx(5)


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
