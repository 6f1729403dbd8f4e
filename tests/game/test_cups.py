import dataclasses

import pytest

from dronesim import load_track
from dronesim.game.cups import CUPS, RIVALS
from dronesim.storage.folders import named_files
from tools.check_cups import fly_round


def test_the_cups_visit_every_shipped_course_and_every_rival():
    assert {name for cup in CUPS.values() for name in cup.rounds} == set(named_files("tracks"))
    assert {name for cup in CUPS.values() for name in cup.rivals} == set(RIVALS)
    assert all(cup.after in (None, *list(CUPS)[:n]) for n, cup in enumerate(CUPS.values()))


@pytest.mark.parametrize("cup", CUPS.values(), ids=CUPS)
def test_a_field_spans_its_pace_in_every_round_and_the_favourite_can_be_beaten(cup):
    maps = [load_track(name).map for name in cup.rounds]
    fields = [cup.lap_factors(n, attempt, map_) for n, map_ in enumerate(maps) for attempt in range(1, 30)]
    assert all((min(each.values()), max(each.values())) == pytest.approx(cup.span) for each in fields)
    winners = [min(each, key=each.get) for each in fields]
    assert max(winners, key=winners.count) == cup.rivals[0]
    assert len(set(winners)) > 1


def test_rivals_fly_the_laps_intended():
    field = fly_round(dataclasses.replace(CUPS["whoop"], rivals=("Moth", "Biscuit")), 0)
    assert [each.measured for each in field] == pytest.approx(CUPS["whoop"].span, rel=0.01)
    assert all(each.clean for each in field)
