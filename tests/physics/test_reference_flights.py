"""The physics has not changed since the reference flights were recorded."""

import pytest

from dronesim import regress
from dronesim.physics.version import PHYSICS_VERSION
from dronesim.regress.baseline import read_baseline
from dronesim.regress.manoeuvres import STANDARD
from tools.reference_flights import FLIGHTS, SECONDS, baseline_of


@pytest.mark.parametrize("drone", FLIGHTS)
def test_reference_flights_have_not_drifted(drone):
    verdict = regress.check(baseline_of(drone))
    assert verdict.passed, f"{verdict}\nSee `python -m tools.reference_flights --help`."


@pytest.mark.parametrize("drone", FLIGHTS)
def test_they_are_of_this_physics_version_and_compared_whole(drone):
    baseline = read_baseline(baseline_of(drone))
    assert baseline.physics_version == PHYSICS_VERSION, "run `python -m tools.reference_flights --record`"
    assert baseline.manoeuvres[len(STANDARD) :] == FLIGHTS[drone]
    assert all(baseline.flights[flight.id].compared_until == SECONDS for flight in FLIGHTS[drone])
    assert [len(baseline.flights[name].impact) for name in ("drop", "wall-hit")] == [5, 5]
