"""Derelict scenery, its decals, and vehicles, as they are drawn."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from msgspec import structs

from dronesim.course.convex import Material, place_pieces, rotation_matrix
from dronesim.course.course import build_course
from dronesim.course.maps import Decal, DecalKind, Ground, Light, load_map
from dronesim.course.objects import Kind, Placed
from dronesim.course.obstacles import pieces_of
from dronesim.course.track import Track
from dronesim.course.vehicles import Vehicle
from dronesim.render.derelict import DerelictScenery
from dronesim.render.device import Device
from dronesim.render.frame import Frame
from dronesim.render.offscreen import photograph
from dronesim.render.skylight import bake_skylight
from tests.render.test_worlds import LENS, SIZE, color_at, looking, renderer, world  # noqa: F401 (a fixture)

YARD, OVERCAST = Ground(Material.CONCRETE, "#999999", (40, 40)), Light(sun="#000000", ambient="#c0c0c0")


def box(position, size, material=Material.CONCRETE, color="#a0a0a0"):
    return Placed(kind=Kind.BOX, position=position, size=size, material=material, color=color)


SHED = (box((0, 0, 4), (16, 16, 0.4)), *(box((0, y, 2), (16, 0.4, 4)) for y in (-8, 8)), box((8, 0, 2), (0.4, 16, 4)))


def ruin(*objects, **scenery):
    """The objects as a derelict map's own."""
    course = world(*objects, ground=YARD, light=OVERCAST, derelict=True, **scenery)
    return replace(course, map=structs.replace(course.map, objects=objects))


def test_the_sky_fades_into_a_shed_and_none_comes_through_its_back_wall():
    pieces = place_pieces([pieces_of(placed) for placed in SHED], [p.position for p in SHED], np.zeros((len(SHED), 3)))
    texels = bake_skylight(pieces, YARD.mown)
    middle = texels.shape[1] // 2
    outside, mouth, back, behind = (texels[1, middle, middle + x] for x in (-18, -7, 6, 9))

    assert outside[0] > 230 > mouth[0] > back[0]
    assert back[0] < 20 < 120 < behind[0]
    assert [spot[1] for spot in (outside, mouth, back, behind)] == [0, 255, 255, 0]
    assert tuple(texels[20, middle, middle]) == (pytest.approx(255, abs=1), 0)


def test_a_wall_is_darker_under_a_roof_and_shows_from_every_side(renderer):  # noqa: F811
    def back_wall(*objects):
        renderer.set_course(ruin(*objects))
        return color_at(renderer, (2, 0, 2), (7.8, 0, 2)).mean()

    assert back_wall(*SHED) < 0.85 * back_wall(SHED[-1])
    renderer.set_course(ruin(box((0, 0, 10), (2, 2, 2), Material.BRICK, "#ff0000")))
    for way in (*np.eye(3), *-np.eye(3)):
        red, green, _ = color_at(renderer, 4 * way + (0.1, 0.1, 10), (0, 0, 10))
        assert red > 1.5 * green, way


def test_a_tracks_own_objects_stay_new_on_a_derelict_map(renderer):  # noqa: F811
    def blotchiness(course):
        renderer.set_course(course)
        return photograph(renderer, SIZE, Frame(looking((-3, 0, 5), (0, 0, 5))))[..., 2].std()

    panel = box((0, 0, 5), (0.2, 8, 8), Material.PAINT, "#4080ff")
    assert blotchiness(world(panel, ground=YARD, light=OVERCAST, derelict=True)) < 0.6 * blotchiness(ruin(panel))


def test_a_sign_shows_on_its_own_side_of_a_wall(renderer):  # noqa: F811
    sign = Decal(DecalKind.SIGN, (7.8, 0, 2), (0, 0), (4, 2), ("#00ff00", "#00ff00"), "KEEP OUT")
    renderer.set_course(ruin(SHED[-1], decals=(sign,)))
    front, back = (photograph(renderer, SIZE, Frame(looking((x, 0, 2), (8, 0, 2))))[60:120, 110:210] for x in (3, 13))

    assert front[..., 1].mean() > 2 * front[..., 0].mean()
    assert back[..., 1].mean() == pytest.approx(back[..., 0].mean(), rel=0.1)


def test_every_decal_of_the_factory_lies_on_something_solid():
    solids, astray = build_course(Track(map="factory")).solids, []
    for decal in load_map("factory").decals:
        axes = rotation_matrix((0, decal.facing[1], decal.facing[0]))
        grid = np.array([(0, *spot) for spot in product((-0.4, 0, 0.4), (-0.3, 0, 0.3))]) * (0, *decal.size)
        if solids.clearance(decal.centre + grid @ axes.T).max() > 0.02:
            astray.append((decal.kind, decal.centre))

    assert astray == []


def test_all_that_stands_in_the_factory_is_solid_but_for_flames():
    pieces = build_course(Track(map="factory")).pieces
    airy = pieces[~pieces["solid"] & (pieces["position"][:, 2] > 0.06)]

    assert {list(Material)[code] for code in airy["material"]} == {Material.GLOW}


def test_a_vehicle_and_its_shadow_are_drawn_where_it_is_and_only_when_given_a_time(renderer):  # noqa: F811
    body = (box((0, 0, 1), (4, 2, 1), Material.PAINT, "#ff0000"),)
    vehicle = Vehicle("Crate", ((30, 0, 0), (0, 30, 0), (-30, 0, 0), (0, -30, 0)), body)
    noon = Light(sun_azimuth=0, sun_elevation=45)
    renderer.set_course(world(ground=Ground(Material.PAINT, "#c0c0c0"), light=noon, vehicles=(vehicle,)))
    place = vehicle.pose(0).position  # It is heading along +y, so its shadow falls beside it.
    eye, beside = np.add(place, (-5, 0.1, 9)), np.add(place, (-2, 0, 0))
    there, gone, racing = (
        color_at(renderer, eye, np.add(place, (0, 0, 1.5)), vehicle_time=time) for time in (0, 4, None)
    )

    assert there[0] > 3 * there[1]
    assert gone == pytest.approx(racing)
    assert np.ptp(racing) < 30
    assert color_at(renderer, eye, beside, vehicle_time=0).mean() < 0.85 * color_at(renderer, eye, beside).mean()


def test_a_post_deep_indoors_is_left_out_from_afar_and_one_outside_is_not(context):
    posts = box((6, 0, 2), (0.5, 0.5, 4)), box((-18, 0, 2), (0.5, 0.5, 4))
    device = Device(context)
    batches = DerelictScenery(device, ruin(*SHED, *posts), {}, 1).batches
    device.release()

    def drawn(eye_x):
        seen = batches.visible(looking((eye_x, 0, 2), (0, 0, 2)), LENS, 1.0)
        return {round(x) for _, rows in seen for x in rows[:, 9].tolist()} & {6, -18}

    assert (drawn(-30), drawn(-100)) == ({6, -18}, {-18})
