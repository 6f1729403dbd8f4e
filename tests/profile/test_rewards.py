from types import SimpleNamespace

import pytest

from dronesim import load_drone
from dronesim.course.course import build_course
from dronesim.game.events import Ended
from dronesim.game.session import Result
from dronesim.game.session_view import Participant
from dronesim.profile.bests import Bests
from dronesim.profile.rewards import Rewards
from dronesim.profile.wallet import Wallet
from dronesim.rules.formats import Format
from dronesim.rules.standings import Standing
from tests.game.sprint import TRACK

DRONE = load_drone("racer-5")


@pytest.mark.parametrize(("lap", "kept"), [(4.99, True), (0.5, False)])
def test_a_server_s_times_are_bests_only_if_this_computer_saw_laps_as_quick(lap, kept):
    standing = Standing("Ann", 1, laps=(lap, lap), best_lap=lap, time=2 * lap + 1)
    heat = SimpleNamespace(
        flight=SimpleNamespace(drone=DRONE, timer=SimpleNamespace(laps=[5.0, 5.0], best=5.0)),
        track=TRACK,
        course=build_course(TRACK),
        slot=0,
        time=0.0,
        participants=[Participant("Ann", "#ffffff", ai=False)],
        observers=[],
        result=Result((standing,), format=Format(laps=2)),
    )
    rewards = Rewards(Wallet(), pytest.fail, pytest.fail)
    ledger = rewards.follow(heat, DRONE)
    heat.observers[0]([Ended()])
    ledger.close()
    rewards.close()
    bests = Bests(TRACK, DRONE)
    assert [bests.get(measure) for measure in ("lap", "holeshot-2")] == (
        [(lap, None), (2 * lap + 1, None)] if kept else [None] * 2
    )
