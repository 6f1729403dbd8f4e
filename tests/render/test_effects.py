from dataclasses import replace

import numpy as np
import pytest

from dronesim.camera.view import Sweep, View, looking_along
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.garage.files import load_drone
from dronesim.physics.events import Contact
from dronesim.physics.simulation import Simulation
from dronesim.render.dust import MOST_PARTICLES, Dust
from dronesim.render.frame import Frame
from dronesim.render.motion_blur import SHUTTER_SECONDS
from dronesim.render.offscreen import photograph
from dronesim.render.renderer import Renderer

DRONE, SIZE = load_drone("racer-5"), (240, 136)
COURSE = build_course(Track(objects=(Placed(kind=Kind.BOX, position=(2, 5, 3), size=(0.1, 10, 2), color="#ff0000"),)))
AT_THE_EDGE = View(np.array([0, 0, 3.0]), looking_along((1, 0, 0)), 90)


@pytest.fixture(scope="module", params=["low", "medium"])
def renderer(context, request):
    renderer = Renderer(context, request.param)
    renderer.set_course(COURSE)
    yield renderer
    renderer.release()


def stirred(height, seconds=1.0, rate=60):
    simulation, dust = Simulation(DRONE), Dust(COURSE)
    simulation.place((0, 0, height))
    for _ in range(round(seconds * rate)):
        dust.advance(1 / rate)
        dust.stir(DRONE, simulation.state)
    simulation.close()
    return dust


def test_only_a_low_drone_raises_dust_and_alike_at_any_frame_rate():
    assert stirred(2.0).born == 0 < stirred(0.6).born < stirred(0.15).born
    assert stirred(0.15, rate=240).born == pytest.approx(stirred(0.15).born, rel=0.05)


def test_particles_are_bounded_and_die():
    dust = stirred(0.15, seconds=6)
    assert dust.born > len(dust.particles) == MOST_PARTICLES

    dust.advance(2)
    assert not dust.in_the_air


def test_debris_shows_after_a_crash_and_not_after_a_touch(renderer):
    def changed(speed, seconds):
        dust, view = Dust(COURSE), View(np.array([-1.5, 0, 0.6]), looking_along((1, 0, -0.2)), 70)
        dust.strike(DRONE, Contact("ground", 0, (0, 0, 0), speed))
        dust.advance(seconds)
        with_it, without = (photograph(renderer, SIZE, Frame(view, dust=each)) for each in (dust, None))
        return (with_it != without).any(axis=2).sum()

    assert changed(15, 0.2) > 200
    assert changed(1, 0.2) == changed(15, 4) == 0


def test_a_streak_is_as_long_as_the_edge_moved_while_the_shutter_was_open(renderer):
    def edge_width(sideways):
        earlier = replace(AT_THE_EDGE, position=np.array([0, sideways, 3.0]))
        sweep = Sweep(earlier, SHUTTER_SECONDS) if sideways else None
        green = photograph(renderer, SIZE, Frame(AT_THE_EDGE, sweep=sweep))[50, 105:135, 1].astype(float)
        share = (green - green[0]) / (green[-1] - green[0])
        return ((share > 0.08) & (share < 0.92)).sum()

    # 0.16 m at 2 m is 9.6 pixels. Only the half over the box streaks, since the sky behind it has not moved.
    assert edge_width(0) <= 2
    assert 3 <= edge_width(0.16) <= 6
    assert edge_width(0) <= 2
