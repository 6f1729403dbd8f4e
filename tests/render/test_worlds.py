from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from msgspec import structs

from dronesim.camera.view import View, looking_along
from dronesim.course.convex import Material, extents
from dronesim.course.course import build_course
from dronesim.course.maps import Ground, Lamp, Light, Sky
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed
from dronesim.course.terrain import Relief, Terrain
from dronesim.course.track import Start, Track
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose
from dronesim.render.blocks import sun_direction
from dronesim.render.drone_shadows import Surfaces
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.lens import Lens
from dronesim.render.markings import markings
from dronesim.render.offscreen import photograph
from dronesim.render.quality import PRESETS, Quality
from dronesim.render.relief import Chunks
from dronesim.render.renderer import Renderer

SIZE = (320, 180)
LENS = Lens.of(120, SIZE, False)
X, Y = np.mgrid[-100:101:4, -100:101:4]
BUMPS = Terrain.of(Relief.of(4 * np.sin(X / 9) * np.cos(Y / 7) + X / 10, 4))
RIDGE = Terrain.of(Relief.of(np.maximum(20 - np.abs(X), 0), 4))
NIGHT = Light(sun="#000000", sky=Sky.INDOOR, ambient="#303030", bounce="#303030")
GREY = Ground(Material.PAINT, "#c0c0c0")


@pytest.fixture(scope="module", params=[Quality.LOW, Quality.MEDIUM])
def renderer(context, request):
    quick = replace(PRESETS[request.param], backdrop_size=640, shadow_size=1024)
    with patch.dict(PRESETS, {request.param: quick}):
        renderer = Renderer(context, request.param)
    yield renderer
    assert context.error == "GL_NO_ERROR"
    renderer.release()


def world(*objects, terrain=None, route=(), **scenery):
    course = build_course(Track(objects=objects, route=route, start=Start((-50, -50, 0))))
    return replace(course, map=structs.replace(course.map, **scenery), terrain=terrain or course.terrain)


def looking(position, at, fov=60):
    return View(np.array(position, float), looking_along(np.subtract(at, position)), fov)


def color_at(renderer, eye, point, **more):
    image = photograph(renderer, SIZE, Frame(looking(eye, point), **more))
    return image[89:91, 159:161].mean(axis=(0, 1))


def test_near_triangles_lie_on_the_solid_ground_and_far_ones_within_a_hundredth_of_their_distance():
    chunks, view = Chunks(BUMPS), looking((-60, 0, 12), (0, 0, 0))

    def errors(indices):
        corners = chunks.vertices[indices].reshape(-1, 3, 7)
        middles = corners[~corners[..., 6].any(axis=1), :, :3].mean(axis=1)
        gaps = np.abs(middles[:, 2] - BUMPS.height(middles[:, 0], middles[:, 1]))
        return gaps, np.linalg.norm(middles - view.position, axis=1)

    (near, _), (far, distances) = map(errors, chunks.visible(view, LENS, 0.7, far=40))

    assert len(near) > 500
    assert near.max() < 1e-9
    assert 0 < (far / distances).max() < 0.012


@pytest.mark.parametrize("eye", [(0, 0, 60), (70, -30, 160), (300, 0, 400)])
def test_no_sky_shows_through_the_terrain(renderer, eye):
    renderer.set_course(world(terrain=BUMPS, light=Light(horizon="#ff00ff", visibility=100_000, ambient="#808080")))

    red, green, _ = photograph(renderer, SIZE, Frame(looking(eye, (1, 0, 0)))).astype(int).transpose(2, 0, 1)

    assert (red < green + 60).all()


def test_a_ridge_shades_the_plain_behind_it_and_water_covers_what_is_lower(renderer):
    light = Light(sun_azimuth=180, sun_elevation=20)  # The shadow of the crest falls at x = 55.
    renderer.set_course(world(terrain=RIDGE, light=light, ground=GREY))
    behind, beyond = (color_at(renderer, (x, -5, 9), (x, 0, 0)) for x in (50, 60))
    renderer.set_course(world(terrain=RIDGE, ground=structs.replace(GREY, water_level=5, water="#0000ff")))
    under, over = (color_at(renderer, (x, -1, 15), (x, 0, 20 - x)) for x in (16, 14))

    assert behind[0] < 0.85 * beyond[0]
    assert under[2] > under[0] + 100
    assert over[2] < over[0] + 40


def test_shadows_stay_sharp_far_from_the_track(renderer):
    slab = np.array([200, 0, 2.0])
    course = world(Placed(kind=Kind.BOX, position=tuple(slab), size=(0.5, 0.5, 0.02)), ground=GREY)
    renderer.set_course(course)
    sun = sun_direction(course.map.light)
    spot = slab - sun * 2 / sun[2]

    inside, beside, clear = (color_at(renderer, spot + 1, np.add(spot, (x, 0, 0)))[0] for x in (0.12, 0.42, 1))

    assert inside < 0.7 * clear
    assert beside > 0.95 * clear


def test_a_lamp_lights_floor_and_wall_in_its_colour_within_its_reach(renderer):
    wall = Placed(kind=Kind.BOX, position=(2, 0, 2), size=(0.2, 30, 4), color="#c0c0c0")
    renderer.set_course(world(wall, light=structs.replace(NIGHT, lamps=(Lamp((0, 0, 2), "#ff0000", 8),)), ground=GREY))

    for x, z in ((0, 0), (1.9, 2)):
        near, far = (color_at(renderer, (-4, y, 2), (x, y, z)) for y in (0, 10))
        assert near[0] > near[2] + 70
        assert np.ptp(far) < 15


@pytest.mark.parametrize(("light", "spills"), [(NIGHT, True), (structs.replace(NIGHT, sky=Sky.DAY), False)])
def test_a_glowing_gate_spills_light_on_the_floor_unless_it_is_day(renderer, light, spills):
    gate = Placed(kind=Kind.GATE, position=(0, 0, 1.1), color="#0000ff", material=Material.GLOW)
    renderer.set_course(world(gate, light=light, ground=Ground(Material.ASPHALT, "#c0c0c0")))

    red, _, blue = color_at(renderer, (-3, 0, 2), (-0.9, 0, 0))

    assert (blue > red + 50) == spills


def test_a_drones_shadow_lands_on_a_deck(renderer):
    course = world(Placed(kind=Kind.BOX, position=(0, 0, 5), size=(6, 6, 0.2)))
    renderer.set_course(course)
    spot = np.array([0, 0, 5.1])
    pose = Pose(spot + 0.5 * sun_direction(course.map.light), np.array([0, 0, 0, 1.0]))
    drones, eye = [DroneSighting(load_drone("racer-5"), pose, np.zeros(4), hidden=True)], (0.3, 0, 6)

    assert color_at(renderer, eye, spot, drones=drones)[1] < 0.8 * color_at(renderer, eye, spot)[1]


def test_the_plane_for_a_drones_shadow_on_a_slope_is_the_slope():
    (surface,) = np.reshape(Surfaces(world(terrain=RIDGE)).under((-10, 0, 12.0)), (-1, 4, 4))

    assert surface[2, :3] == pytest.approx(np.array([-1, 0, 1]) / 2**0.5)
    assert surface[3, 2] == pytest.approx(20 + surface[3, 0])


def test_a_hoops_highlight_is_round(renderer):
    course = world(Placed(id="a", kind=Kind.HOOP, position=(0, 0, 5)), route=("a",))
    renderer.set_course(course)

    def change(point):
        eye = (-3, 0, 5)
        return np.ptp(color_at(renderer, eye, point, next_opening=course.route[0]) - color_at(renderer, eye, point))

    assert change((0, 0.688, 5.688)) > 60
    assert change((0, 0.97, 5.97)) == 0


@pytest.mark.parametrize("kind", [kind for kind in Kind if kind in ROUTE_KINDS - {Kind.HOOP, Kind.WAYPOINT}])
@pytest.mark.parametrize("sign", ["", "-"])
def test_a_number_is_painted_on_the_obstacle_on_the_side_it_is_entered_from(kind, sign):
    placed = Placed(id="a", kind=kind, position=(3, 4, 9), rotation=(0, 0, 35))
    course = world(placed, route=(sign + placed.opening_ids[-1],))

    signs = markings(course)
    centres, opening = signs["position"][signs["owner"] > 0], course.route[0]

    assert len(centres) >= 2
    assert np.abs(course.solids.clearance(centres)).max() < 0.01
    assert ((centres - opening.centre) @ opening.normal).max() < 0


def test_the_pad_lies_on_a_slope():
    course = replace(build_course(Track(start=Start((10, 0, 0), 30))), terrain=RIDGE)

    x, y, z = markings(course)["position"].T

    assert z - RIDGE.height(x, y) == pytest.approx(0, abs=0.004)


@pytest.mark.parametrize("kind", [Kind.TREE, Kind.PINE, Kind.BIRCH, Kind.BUSH])
def test_a_plant_is_as_tall_as_its_size_says(kind):
    plant = Placed(kind=kind, position=(0, 0, 0))

    assert extents(world(plant).pieces)[1][:, 2].max() == pytest.approx(plant.dimensions[1], rel=0.01)


def test_leaves_fill_the_outline_of_what_is_solid_and_keep_close_to_it_from_near_far_and_above(renderer):
    kinds = Kind.TREE, Kind.PINE, Kind.BIRCH, Kind.BUSH
    plants = [Placed(kind=kind, position=(0, 60 * n, 0), color="#ff00ff") for n, kind in enumerate(kinds)]
    leafy, views = world(*plants, ground=GREY), []
    for plant in plants:
        middle, size = np.add(plant.position, (0, 0, 0.6 * plant.dimensions[1])), max(plant.dimensions)
        for way in ((1.5, 0, 0), (6, 0, 0), (20, 0, 0), (1, 0, 3)):
            views.append(looking(middle + size * np.array(way), middle, 130 / np.linalg.norm(way)))

    def outlines(course):
        renderer.set_course(course)
        images = np.array([photograph(renderer, SIZE, Frame(view)) for view in views], float)
        return np.minimum(images[..., 0], images[..., 2]) > 1.35 * images[..., 1]

    solids = leafy.pieces.copy()
    solids["material"] = list(Material).index(Material.PAINT)
    drawn, solid = outlines(leafy), outlines(replace(leafy, pieces=solids))

    area = solid.sum(axis=(1, 2))
    assert ((drawn & solid).sum(axis=(1, 2)) / area).min() > 0.7  # The rest is gaps between leaves and branches.
    assert ((drawn & ~solid).sum(axis=(1, 2)) / area).max() < 0.4


def test_the_ground_is_darker_at_the_foot_of_a_wall_and_worn_under_a_gate(renderer):
    wall = Placed(kind=Kind.BOX, position=(20, 0, 0), size=(4, 4, 4))
    gate = Placed(id="g", kind=Kind.GATE, position=(0, 0, 1))
    overcast = Light(sun="#000000", ambient="#d0d0d0")

    def ground_at(course):
        renderer.set_course(course)
        views = [looking((x, 0.01, 1.2), (x, 0, 0), fov=20) for x in (17.6, 0.8, 10)]
        return np.array([photograph(renderer, SIZE, Frame(view)).mean(axis=(0, 1)) for view in views])

    foot, under, between = ground_at(world(wall, gate, route=("g",), light=overcast)) / ground_at(world(light=overcast))

    assert foot[1] < 0.85
    assert under[0] / under[1] > 1.15  # Browner.
    assert between == pytest.approx(1, abs=0.02)


def test_open_water_mirrors_what_stands_by_it_above_low(renderer):
    tower = Placed(kind=Kind.BOX, position=(-40, 0, 0), size=(4, 4, 20), color="#ff0000", material=Material.GLOW)
    renderer.set_course(world(tower, terrain=RIDGE, ground=Ground(water_level=1.0)))

    # The tower's image is as far under the surface as the tower is above it.
    image, beside = (color_at(renderer, (-80, 0, 2), (-40, y, -3)) for y in (0, 6))

    assert (image[0] > beside[0] + 40) == (renderer.quality is not Quality.LOW)


def test_a_picture_owes_nothing_to_the_one_before(renderer):
    eyes = (0, 0, 6), (30, 10, -20), (0, 0, 450), (0, 0, 5000)  # One is underground.
    red = Placed(kind=Kind.BOX, position=(0, 0, 0), size=(50, 50, 50), color="#ff0000", material=Material.GLOW)

    for course in (world(red, terrain=BUMPS), world(red)):
        renderer.set_course(course)
        for eye in eyes:
            assert color_at(renderer, (-26, 0, 20), (0, 0, 20))[1] < 30
            at = np.add(eye, (40, 0, 0))
            image = photograph(renderer, SIZE, Frame(looking(at, at + np.array([1, 0, -0.1]), fov=100)))
            assert image[..., 1].min() > 30
