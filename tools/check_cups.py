"""Races every round of the cups with no window, and compares each rival's best lap with the one intended.

    python -m tools.check_cups [--only CUP ...] [--attempt 1]

It exits 1 if a rival does not finish, crashes, or is more than 3% from its pace (7% on a single run).
"""

import argparse
import sys
from typing import NamedTuple

from dronesim import Sticks, load_drone, load_track
from dronesim.course.course import build_course
from dronesim.game.cups import CUPS, Cup
from dronesim.game.flight import Flight
from dronesim.game.modes.cup import CupRace
from dronesim.game.solo import SoloSession
from dronesim.pilot.racing.plans import plan_for
from dronesim.rules.standings import Status

TOLERANCE = {True: 0.03, False: 0.07}  # On a circuit, and on a single run, which includes a start from the grid.


class Flown(NamedTuple):
    name: str
    intended: float  # A multiple of the skill's lap,
    measured: float  # and the multiple that the rival's best lap was.
    clean: bool


def fly_round(cup: Cup, round_: int, attempt: int = 1) -> list[Flown]:
    """The rivals race; the pilot retires on the grid."""
    drone, track = load_drone(cup.drone), load_track(cup.rounds[round_])
    plan, mode = plan_for(drone, build_course(track), cup.skill), CupRace(cup, attempt, round_, track)
    with Flight(drone, track) as flight, SoloSession(mode, flight, mode.rivals(drone, plan), seed=attempt) as session:
        mode.call_out(session.own)
        while not session.result:
            session.advance(0.25, Sticks())
        return [
            Flown(
                each.name,
                mode.lap_factors[each.name],
                (each.best_lap or 0) / plan.lap,
                each.status is Status.FINISHED and not session.flights[each.name].crashes,
            )
            for each in session.result.standings
            if each.name in cup.rivals
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=CUPS)
    parser.add_argument("--attempt", type=int, default=1)
    given, faults, worst = parser.parse_args(), 0, 0.0
    for cup in (CUPS[name] for name in given.only or CUPS):
        print(f"{cup.name}: {cup.span[0]:g} to {cup.span[1]:g} times the {cup.skill}'s lap")
        for round_, track in enumerate(cup.rounds):
            field, tolerance = fly_round(cup, round_, given.attempt), TOLERANCE[load_track(track).circuit]
            errors = [abs(each.measured / each.intended - 1) for each in field]
            faults += sum(error > tolerance or not each.clean for error, each in zip(errors, field, strict=True))
            worst = max(worst, *errors)
            cells = (f"{e.name} {e.measured:.3f} ({e.intended:.3f}){'' if e.clean else ' NOT CLEAN'}" for e in field)
            print(f"  {track:16}", *cells, sep="  ", flush=True)
    print(f"{faults} faults; the farthest from its pace is {worst:.1%}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
