"""What a race is worth: its medal, and its prize money in laps' worth of credits."""

from collections.abc import Mapping

from dronesim.pilot.racing.plans import MEDALS
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.standings import Board, Standing

# In laps' worth, so that no prize can be had for less flying on a shorter course. All are guesses at what feels fair.
FINISH_SHARE = 0.5  # For each lap of the result.
BEATING_SHARES = {Skill.ROOKIE: 0.1, Skill.CLUB: 0.2, Skill.PRO: 0.35, Skill.ACE: 0.5}  # Likewise.
MEDAL_LAPS = dict(zip(MEDALS, (3, 6, 12), strict=True))  # Once each.


def matches(lap: float | None, time: float | None) -> bool:
    """To the thousandth, as both are shown."""
    return lap is not None and time is not None and round(1000 * lap) <= round(1000 * time)


def medal_for(lap: float | None, times: Mapping[str, float | None]) -> str | None:
    """The best whose time the lap has matched."""
    won = [medal for medal in MEDALS if matches(lap, times.get(medal))]
    return won[-1] if won else None


def medal_level(medal: str | None) -> int:
    return 0 if medal is None else list(MEDALS).index(medal) + 1


def medal_credits(paid: int, level: int, per_lap: int) -> int:
    """For the medals above the level that has been paid for."""
    return per_lap * sum(list(MEDAL_LAPS.values())[paid:level])


def prize_credits(board: Board, yours: Standing, skills: Mapping[str, Skill | None], per_lap: int) -> int:
    """Nothing without a time, and nothing for beating an opponent who never got to the second gate."""
    if yours.time is None:
        return 0
    beaten = [skills.get(other.name) for other in board.standings if other.rank > yours.rank and other.passed > 1]
    share = FINISH_SHARE + sum(BEATING_SHARES[skill] for skill in beaten if skill)
    return round(share * board.format.scored_laps * per_lap)
