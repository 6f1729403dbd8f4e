"""A track's photo, logo and boundary, as they are drawn."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from dronesim.course.assets import PictureFile
from dronesim.course.objects import Kind, Placed
from dronesim.course.photo import laid_photo, picture_file
from dronesim.render.boundary_line import boundary_line
from tests.course.test_field import quarters
from tests.render.test_worlds import BUMPS, color_at, renderer, world  # noqa: F401 (a fixture)

RED, GREEN, BLUE = range(3)


def with_keys(course, **keys):
    return replace(course, track=structs.replace(course.track, **keys))


def strongest(color):
    assert color.max() > 2 * sorted(color)[1]
    return color.argmax()


@pytest.mark.parametrize("terrain", [None, BUMPS], ids=["level", "hilly"])
def test_the_photo_lies_on_the_ground_the_right_way_round(renderer, tmp_path, terrain):  # noqa: F811
    photo = structs.replace(laid_photo(quarters(tmp_path / "p.png"), (10, 5), 40), yaw=90)
    course = with_keys(world(terrain=terrain), photo=photo)
    renderer.set_course(course)

    def seen(x, y, above):
        z = float(course.terrain.height(x, y))
        return color_at(renderer, (x - 0.3, y, z + above), (x, y, z))

    # Turned a quarter to the left, its top is towards -x.
    assert [strongest(seen(x, y, 1)) for x, y in ((5, -5), (5, 15), (15, 5))] == [RED, GREEN, BLUE]
    assert strongest(seen(15, 5, 90)) == BLUE
    assert seen(22, 5, 1).argmax() == GREEN


def test_the_logo_reads_the_right_way_round_on_both_faces_of_a_banner(renderer, tmp_path):  # noqa: F811
    banner = Placed(kind=Kind.BARRIER, position=(0, 0, 0), size=(2, 1), color="#808080")
    renderer.set_course(with_keys(world(banner), logo=picture_file(quarters(tmp_path / "l.png"))))

    for side in (-1, 1):  # Seen from -x, left is +y.
        spots = (0, -0.25 * side, 0.65), (0, 0.25 * side, 0.65), (0, 0, 0.35)
        assert [strongest(color_at(renderer, (2 * side, 0, 0.5), spot)) for spot in spots] == [RED, GREEN, BLUE]


def test_a_course_whose_picture_has_gone_is_drawn_without_it(renderer):  # noqa: F811
    banner = Placed(kind=Kind.BARRIER, position=(0, 0, 0), color="#ff0000")
    renderer.set_course(with_keys(world(banner), logo=PictureFile("gone.png", "0" * 32)))

    assert strongest(color_at(renderer, (-2, 0, 0.5), (0, 0, 0.5))) == RED


def test_the_boundarys_tape_follows_the_ground_all_the_way_round():
    pieces = boundary_line(with_keys(world(terrain=BUMPS), boundary=((0, 0), (30, 0), (30, 40))))
    tape = pieces[pieces["half"][:, 0] > 0.5]
    x, y, z = tape["position"].T

    assert 2 * tape["half"][:, 0] @ np.hypot(*tape["axes"][:, :2, 0].T) == pytest.approx(30 + 40 + 50)
    assert abs(z - BUMPS.height(x, y)).max() < 0.1  # These hills have creases of 40 degrees.
    assert not pieces["solid"].any()
