import gc

import moderngl
import numpy as np
import pytest
from msgspec.structs import replace

from dronesim.camera.view import View, looking_along
from dronesim.course.course import build_course
from dronesim.garage.build import Colors, assemble
from dronesim.garage.files import load_drone
from dronesim.garage.parts import PartKind
from dronesim.physics.state import Pose
from dronesim.render import model_cache
from dronesim.render.device import Device
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.offscreen import photograph
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer
from dronesim.render.showroom import Showroom

SIZE = (400, 240)
RACER = load_drone("racer-5")
MAGENTA = Colors(front_propellers="#ff00ff", rear_propellers="#ff00ff")


@pytest.fixture(scope="module")
def target(context):
    return context.simple_framebuffer(SIZE)


@pytest.fixture(scope="module")
def showroom(context):
    showroom = Showroom(context)
    yield showroom
    assert context.error == "GL_NO_ERROR"
    showroom.release()


def shown(showroom, target, drone, **more):
    showroom.draw(target, SIZE, drone, **{"turn": 0.6, "tilt": 0.5} | more)
    return pixels(target)


def pixels(target):
    return np.frombuffer(target.read(), np.uint8).reshape(SIZE[1], SIZE[0], 3)[::-1].astype(int)


def painted(name, colors=MAGENTA):
    return assemble(replace(load_drone(name).build, colors=colors))


def magenta_spots(image):
    return np.argwhere(image[..., ::2].min(axis=2) - image[..., 1] > 110)[:, ::-1] / SIZE


def living():
    gc.collect()
    kinds = moderngl.Buffer, moderngl.VertexArray, moderngl.Texture, moderngl.Framebuffer, moderngl.Renderbuffer
    return sum(type(thing) in kinds and type(thing.mglo).__name__ != "InvalidObject" for thing in gc.get_objects())


@pytest.mark.parametrize("name", ["whoop-65", "longrange-7"])
@pytest.mark.parametrize(("centre", "zoom"), [((0.5, 0.5), 1.0), ((0.7, 0.3), 0.5)])
def test_any_size_of_drone_fills_the_same_place(showroom, target, name, centre, zoom):
    spots = magenta_spots(shown(showroom, target, painted(name), centre=centre, zoom=zoom))

    assert (spots.min(axis=0) + spots.max(axis=0)) / 2 == pytest.approx(centre, abs=0.13 * zoom)
    assert np.ptp(spots[:, 0]) == pytest.approx(0.53 * zoom, rel=0.2)


def test_a_quarter_turn_takes_the_nose_from_the_viewer_to_the_right(showroom, target):
    drone = painted("racer-5", Colors(front_propellers="#ff00ff"))

    assert magenta_spots(shown(showroom, target, drone, turn=0, tilt=1.2))[:, 1].mean() > 0.6
    assert magenta_spots(shown(showroom, target, drone, turn=np.pi / 2))[:, 0].mean() > 0.6


@pytest.mark.parametrize("kind", PartKind)
def test_each_kind_can_be_picked_out_and_shown_alone(showroom, target, kind):
    plain, marked = shown(showroom, target, RACER), shown(showroom, target, RACER, highlight=kind)
    showroom.draw_part(target, SIZE, replace(getattr(RACER.kit, kind), look="#ff00ff"), turn=0.6)

    assert 40 < ((marked - plain)[..., 0] > 8).sum() < 0.1 * SIZE[0] * SIZE[1]
    assert len(magenta_spots(pixels(target))) > 100


def test_a_graphics_cards_finer_shading_gives_much_the_same_picture(context, showroom, target, monkeypatch):
    monkeypatch.setattr(Device, "is_software", not Device(context).is_software)
    other, drone = Showroom(context), load_drone("neurobem")

    assert 0 < np.abs(shown(other, target, drone) - shown(showroom, target, drone)).mean() < 1
    other.release()


def test_a_minimised_window_and_a_drone_out_of_sight_do_no_harm(showroom, target):
    before = shown(showroom, target, RACER)

    showroom.draw(target, (0, 0), RACER, turn=0, tilt=0)
    assert shown(showroom, target, RACER, centre=(3, 3)).max() < 40
    assert np.array_equal(shown(showroom, target, RACER), before)


def test_showroom_and_renderer_share_a_context_and_keep_no_more_for_more_models(context, showroom, target, monkeypatch):
    monkeypatch.setattr(model_cache, "CAPACITY", 2)
    renderer = Renderer(context, Quality.LOW)
    renderer.set_course(build_course(None))

    def both(tilt):
        drone = replace(RACER, camera_tilt=tilt)
        sighting = DroneSighting(drone, Pose(np.array([0.6, 0, 1]), np.array([0, 0, 0, 1.0])), np.full(4, 900))
        frame = Frame(View(np.array([0, 0, 1.2]), looking_along((1, 0, -0.3)), 90), [sighting])
        return photograph(renderer, SIZE, frame), shown(showroom, target, drone)

    first, _, count = both(0), both(1), living()
    for tilt in (2, 3, 4):
        both(tilt)

    assert np.array_equal(both(0), first)
    assert living() == count
    renderer.release()
