from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from dronesim.camera.view import View, looking_along
from dronesim.course.convex import Material
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Start, Track, load_track
from dronesim.garage.build import Colors, assemble
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose
from dronesim.render import guides
from dronesim.render.blocks import sun_direction
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.offscreen import photograph
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer

SIZE = (320, 180)
BALL, SLAB, FAR_SLAB = (24, 0, 3), (0, 8, 4), (-70, 0, 4)
YARD = Track(
    route=("gate",),
    start=Start((-6, -6, 0), 90),
    objects=(
        Placed(id="gate", kind=Kind.GATE, position=(0, 0, 2)),
        Placed(kind=Kind.SPHERE, position=BALL, size=(0.6,), color="#ff00ff", material=Material.GLOW),
        Placed(kind=Kind.BOX, position=SLAB, size=(3, 3, 0.1)),
        Placed(kind=Kind.BOX, position=FAR_SLAB, size=(3, 3, 0.1)),
    ),
)


@pytest.fixture(scope="module", params=[Quality.LOW, Quality.MEDIUM])
def renderer(context, request):
    renderer = Renderer(context, request.param)
    renderer.set_course(build_course(YARD))
    yield renderer
    assert context.error == "GL_NO_ERROR"
    renderer.release()


def looking(position, at, fov=70):
    return View(np.array(position, float), looking_along(np.subtract(at, position)), fov)


def picture(renderer, view, **more):
    return photograph(renderer, SIZE, Frame(view, **more)).astype(int)


def color_at(renderer, view, point, spread=1, **more):
    x, y = map(int, renderer.project(view, SIZE, point)[:2])
    return picture(renderer, view, **more)[y - spread : y + spread + 1, x - spread : x + spread + 1].mean(axis=(0, 1))


def shadow_of(point):
    sun = sun_direction(build_course(YARD).map.light)
    return np.array(point) - sun * point[2] / sun[2]


def hovering(position, speed=1200.0, hidden=False):
    pose = Pose(np.array(position, float), np.array([0, 0, 0, 1.0]))
    return [DroneSighting(load_drone("racer-5"), pose, np.full(4, speed), hidden)]


@pytest.mark.parametrize("aim", [(1, 0, 0), (1, 1.1, 0.4), (1, -0.6, -0.5)])
def test_things_are_drawn_where_project_says(renderer, aim):
    view = looking((18, 0, 3), np.add((18, 0, 3), aim), fov=120)

    red, green, blue = picture(renderer, view).transpose(2, 0, 1)

    rows, columns = np.nonzero((red > green + 80) & (blue > green + 80))
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(renderer.project(view, SIZE, BALL)[:2], abs=1)


@pytest.mark.parametrize("slab", [SLAB, FAR_SLAB])
def test_shadows_fall_along_the_suns_rays(renderer, slab):
    spot = shadow_of(slab)
    view = looking(np.add(spot, (0, -7, 9)), spot)

    assert color_at(renderer, view, spot, 3)[1] < 0.8 * color_at(renderer, view, np.add(spot, (4, 0, 0)), 3)[1]


def test_a_hidden_drone_is_not_drawn_but_casts_its_shadow(renderer):
    drone = (10, -10, 0.5)
    view = looking((10.2, -11.2, 1), (10.2, -10.2, 0.2))
    shown, hidden = hovering(drone), hovering(drone, hidden=True)

    assert color_at(renderer, view, drone, drones=hidden) == pytest.approx(color_at(renderer, view, drone))
    assert color_at(renderer, view, drone, drones=shown) != pytest.approx(color_at(renderer, view, drone), abs=20)
    spot = shadow_of(drone)
    assert color_at(renderer, view, spot, drones=hidden)[1] < 0.8 * color_at(renderer, view, spot)[1]


@pytest.mark.parametrize(("speed", "moves"), [(0.0, False), (250.0, True)])
def test_propellers_turn_only_with_their_rotors(renderer, speed, moves):
    view, drones = looking((10, -10.1, 20.4), (10, -10, 20)), hovering((10, -10, 20), speed)

    before, after = (picture(renderer, view, drones=drones, time=time) for time in (1.0, 1.02))

    assert (np.abs(after - before).max() > 30) == moves


def test_a_gate_is_coloured_from_the_front_and_pale_from_behind(renderer):
    front, back = (color_at(renderer, looking((x, 0, 2), (0, 0, 2)), (0, 0.91, 2), 3) for x in (-4, 4))

    assert front[0] > front[2] + 90
    assert np.ptp(back) < 30
    assert back.min() > 150  # Trees behind it are darker than 100.


@pytest.mark.parametrize(("side", "colour"), [(-3, guides.GO), (3, guides.STOP)])
def test_the_next_opening_has_a_cased_rim_and_is_crossed_out_from_behind(renderer, side, colour):
    view, opening = looking((side, 0, 2), (0, 0, 2), fov=50), build_course(YARD).route[0]

    rim, casing, middle = (
        color_at(renderer, view, point, 0, next_opening=opening)
        for point in ((0, 0.74, 2.4), (0, 0.693, 2.4), (0, 0, 2))
    )

    assert rim == pytest.approx(colour, abs=25)
    assert casing == pytest.approx(guides.CASING, abs=40)
    assert (middle == pytest.approx(colour, abs=25)) == (side > 0)


def test_the_pad_lies_at_the_start_with_its_orange_arrow_ahead(renderer):
    view = looking((-6, -6.5, 1.5), (-6, -6, 0))

    red, green, _ = color_at(renderer, view, (-6.1, -5.76, 0))

    assert red > green + 80


def test_a_lens_on_the_pad_sees_the_pad_and_not_the_ground_under_it(renderer):
    view = looking((-6.3, -6, 0.03), (-6.3, -5.99, 0), fov=90)

    _, green, blue = picture(renderer, view).transpose(2, 0, 1)

    assert (green < blue + 10).all()


@pytest.mark.parametrize("roll", [0.0, 1.2])
def test_a_lens_three_centimetres_up_does_not_see_through_the_ground(renderer, roll):
    view = looking((10, -10, 0.03), (11, -10, -5), fov=120)
    turn = np.array([[1, 0, 0], [0, np.cos(roll), -np.sin(roll)], [0, np.sin(roll), np.cos(roll)]])

    _, green, blue = picture(renderer, replace(view, axes=view.axes @ turn)).transpose(2, 0, 1)

    assert (green > blue + 20).all()


def test_edges_are_smoothed_above_low(renderer):
    red, green, blue = picture(renderer, looking((22, 0, 2), BALL)).transpose(2, 0, 1)

    between = (green > 30) & (red > green + 30) & (blue > green + 30)

    assert between.any() == (renderer.quality != Quality.LOW)


def test_a_change_of_course_or_size_leaves_nothing_of_the_last(context):
    renderer, frame = Renderer(context, Quality.LOW), Frame(looking((-12, -9, 6), (0, 0, 1)))
    pictures = []
    for track, size in ((load_track("split-s"), SIZE), (None, (33, 101)), (load_track("split-s"), SIZE)):
        renderer.set_course(build_course(track))
        pictures.append(photograph(renderer, size, frame))
    renderer.release()

    assert pictures[1].shape == (101, 33, 3)
    assert pictures[0].std() > 20
    assert np.array_equal(pictures[0], pictures[2])


@pytest.mark.parametrize("speed", [0.0, 1200.0])
def test_a_build_flies_in_its_own_colours(renderer, speed):
    stock = load_drone("racer-5")
    drone = assemble(structs.replace(stock.build, colors=Colors(front_propellers="#ff00ff", rear_propellers="#0000ff")))
    sighting = replace(hovering((0, -9, 1), speed)[0], drone=drone)

    view = looking((-0.01, -9, 1.5), (0, -9, 1))
    red, _, blue = np.moveaxis(picture(renderer, view, drones=[sighting]) - picture(renderer, view), 2, 0)

    ahead, behind = slice(0, SIZE[1] // 2), slice(SIZE[1] // 2, None)
    assert (blue[behind] > 40).sum() > 200
    assert ((red > 40) & (blue > 40))[ahead].sum() > max(200, 3 * ((red > 40) & (blue > 40))[behind].sum())


@pytest.mark.parametrize(
    ("props_out", "speed", "way"), [(False, 50, 1), (True, 50, -1), (False, -50, -1), (False, 150, 1)]
)
def test_the_front_right_propeller_turns_anticlockwise_unless_props_are_out_or_reversed(
    renderer, props_out, speed, way
):
    drone = assemble(structs.replace(load_drone("racer-5").build, colors=Colors(front_propellers="#ff00ff")))
    drone = drone.with_tune(structs.replace(drone.tune, yaw_motors_reversed=props_out))
    sighting = replace(hovering((0, -9, 1), speed)[0], drone=drone)
    hub = np.add((0, -9, 1), drone.body.rotor_positions[1])

    def phase(time):
        image = picture(renderer, looking(np.add(hub, (0, 0, 0.2)), hub), drones=[sighting], time=time)
        rows, columns = np.nonzero(image[..., ::2].min(axis=2) - image[..., 1] > 60)
        spots = columns - SIZE[0] / 2 - 1j * (rows - SIZE[1] / 2)
        return np.sum(spots[abs(spots) < 70] ** drone.kit.propeller.blades)

    first = phase(1.0)
    assert way * np.angle(phase(1.03) / first) > 0.3


@pytest.mark.parametrize("digital", [False, True])
def test_the_picture_gets_worse_as_the_signal_falls(renderer, digital):
    view = looking((-6, 1, 2), (0, 0, 2), fov=120)
    clean = picture(renderer, view)

    weak = [picture(renderer, replace(view, signal=signal, digital=digital)) for signal in (0.999, 0.7, 0.3, 0)]

    errors = [np.abs(each - clean).mean() for each in weak]
    assert errors == sorted(errors)
    assert errors[0] < 1.5
    assert errors[-1] > 40
    # Snow adds fine detail, and blocks take it away.
    assert (np.abs(np.diff(weak[2], axis=1)).mean() < np.abs(np.diff(clean, axis=1)).mean()) == digital


def test_grass_varies_from_a_hand_to_several_paces(renderer):
    green = picture(renderer, looking((-30, 20.01, 9), (-30, 20, 0), fov=80))[:162, :, 1]  # Some 5 cm a pixel.

    def blocks(side):
        return green[:, :270].reshape(162 // side, side, -1, side).mean(axis=(1, 3))

    for side in (2, 6, 18):
        fine, coarse = blocks(side), blocks(3 * side)
        assert (fine - np.kron(coarse, np.ones((3, 3)))).std() > 0.025 * green.mean()


def test_the_exposure_opens_up_in_the_shade_bit_by_bit_and_stops_down_for_the_sky(renderer):
    def brightening(view):
        means = [photograph(renderer, (64, 36), Frame(view, time=10 + n / 4)).mean() for n in range(7)]
        return np.array(means) / means[0]

    shade = shadow_of(SLAB)
    dark = brightening(looking(np.add(shade, (0, 0.01, 1)), shade))
    bright = brightening(looking((0, 0, 30), (60, 0, 33), fov=5))

    assert 1 < dark[1] < dark[2] < dark[-1]
    assert dark[-1] > 1.25
    assert bright[-1] < 0.95


def test_the_sun_glares_over_a_slab_unless_the_slab_hides_it(renderer):
    sun = sun_direction(build_course(YARD).map.light)
    corner = np.add(SLAB, (1.3, 0, 0))

    def underside(aside):
        eye = corner - 3 * sun + (aside, 0, 0)
        return color_at(renderer, looking(eye, eye + sun, fov=120), corner)[0]

    assert underside(0.6) > underside(-0.6) + 15
