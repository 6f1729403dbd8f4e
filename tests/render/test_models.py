"""Imported models in the picture: their textures, their two sides, and their shadows."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from msgspec import structs
from PIL import Image

from dronesim.camera.view import View, looking_along
from dronesim.course.convex import Material
from dronesim.course.course import build_course
from dronesim.course.models import place_models
from dronesim.course.track import Start, Track
from dronesim.render.batches import Loose
from dronesim.render.blocks import sun_direction
from dronesim.render.drone_shadows import Surfaces
from dronesim.render.frame import Frame
from dronesim.render.offscreen import photograph
from dronesim.render.quality import PRESETS, Quality
from dronesim.render.renderer import Renderer
from dronesim.storage.warning import InputWarning
from tools.model_rig import barn, model_at, sheet, write_model

POSTER = (
    "mtllib a.mtl\nv 0 0 2\nv 0 0 -2\nv 0 4 -2\nv 0 4 2\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n"
)


@pytest.fixture(scope="module", params=[Quality.LOW, Quality.MEDIUM])
def renderer(context, request):
    quick = replace(PRESETS[request.param], backdrop_size=256, shadow_size=1024)
    with patch.dict(PRESETS, {request.param: quick}):
        renderer = Renderer(context, request.param)
    yield renderer
    assert context.error == "GL_NO_ERROR"
    renderer.release()


def course_of(*objects):
    return build_course(Track(objects=objects, start=Start((-20, -20, 0))))


def color_at(renderer, eye, point):
    view = View(np.array(eye, float), looking_along(np.subtract(point, eye)), 60)
    return photograph(renderer, (96, 54), Frame(view))[26:28, 47:49].mean(axis=(0, 1))


@pytest.fixture
def poster(tmp_path):
    """Red above blue, and the quarter at the bottom and towards +y is cut away."""
    texels = np.array([[(255, 0, 0, 255)] * 2, [(0, 0, 255, 255), (0, 0, 255, 0)]], np.uint8)
    Image.fromarray(texels.repeat(16, axis=0).repeat(16, axis=1)).save(tmp_path / "a.png")
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd a.png\nmap_d a.png\n")
    (tmp_path / "a.obj").write_text(POSTER)
    return tmp_path / "a.obj"


def test_a_texture_is_the_right_way_up_from_both_sides(renderer, poster):
    renderer.set_course(course_of(model_at(poster)))
    for x in (-5, 5):
        spots = (0, 1, 3), (0, -1, 1), (0, 1, 1)
        assert [color_at(renderer, (x, 0, 3), spot).argmax() for spot in spots] == [0, 2, 1]  # The last is grass.


def test_a_texture_that_is_cut_short_is_left_out_with_a_word(renderer, poster):
    poster.with_suffix(".png").write_bytes(poster.with_suffix(".png").read_bytes()[:60])
    with pytest.warns(InputWarning, match="'a.png': is damaged"):
        renderer.set_course(course_of(model_at(poster)))
    assert np.ptp(color_at(renderer, (5, 0, 3), (0, 1, 3))) < 60


def test_a_roof_shades_a_floor_that_lies_on_the_ground_and_not_itself(renderer, tmp_path):
    floor, roof = sheet((-9, -9, 0), (18, 0, 0), (0, 18, 0), (70, 70)), sheet((-1, -1, 3), (2, 0, 0), (0, 2, 0))
    course = course_of(write_model(tmp_path / "a.glb", np.concatenate([floor, roof])))
    renderer.set_course(course)
    sun = sun_direction(course.map.light)
    shadow = (0, 0, 3) - 3 * sun / sun[2]
    shaded, lit, top = (
        color_at(renderer, spot + np.array([0.5, 0, 1]), spot)
        for spot in (shadow, -shadow * (1, 1, 0), np.array([0, 0, 3]))
    )
    assert shaded.sum() < 0.8 * lit.sum()
    assert top == pytest.approx(lit, rel=0.1)
    for eye in ((-30, 0, 1), (0, 5, 60)):
        red, green, _ = color_at(renderer, eye, (-5, 5, 0))
        assert red > 0.85 * green  # Grey, and not grass.
    assert Surfaces(course).under(np.add((0, 0, 3), sun))[0][8:15] == pytest.approx((0, 0, 1, 0, 0, 0, 3), abs=1e-6)


def test_a_glowing_model_keeps_its_own_brightness_under_a_roof(renderer, tmp_path):
    shed = write_model(tmp_path / "a.glb", barn())
    ceilings = []
    for material in (None, Material.GLOW):
        renderer.set_course(course_of(structs.replace(shed, material=material)))
        ceilings.append(color_at(renderer, (-3, 0, 2), (-2, 0, 5)).mean())
    assert 1.3 * ceilings[0] < ceilings[1] < 220


def test_an_editors_models_come_and_go(renderer, poster):
    loose = Loose()
    renderer.set_course(course_of(), loose)
    seen = []
    for loose.models in ((), place_models([model_at(poster)]), ()):
        seen.append(color_at(renderer, (5, 0, 3), (0, 1, 3)).argmax() == 0)
    assert seen == [False, True, False]
