import numpy as np

from dronesim.course.course import build_course
from dronesim.course.track import Track


def test_the_field_leaves_120_by_90_metres_to_courses():
    pieces = build_course(Track(map="field")).pieces
    reach = np.einsum("nij,nj->ni", np.abs(pieces["axes"]), pieces["half"])

    assert len(pieces) > 500
    assert ((np.abs(pieces["position"]) - reach)[:, :2] > (60, 45)).any(axis=1).all()
