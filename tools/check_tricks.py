"""Checks that freestyle names each scripted trick, and finds no flip, roll or loop in racing or hovering.

python -m tools.check_tricks [--drones A,B] [--skills ace,club] [--seeds N] [--only tricks|racing|hovering]

It exits with 1 if a steady flight of a trick is not named as that alone, or on any false trick.
"""

import argparse
import sys
from collections import Counter
from itertools import product

from dronesim import Sticks, load_drone, load_track
from dronesim.course.course import build_course
from dronesim.game.flight import Flight
from dronesim.game.lineup import own_drone
from dronesim.game.modes.freestyle import FreestyleMode, freestyle_track
from dronesim.game.solo import SoloSession
from dronesim.physics.events import Contact
from dronesim.physics.hull import hull_radius
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.rules.freestyle.recogniser import TrickRecogniser
from dronesim.rules.freestyle.tricks import TrickKind
from dronesim.rules.lessons.lesson import DemonstrationMove
from dronesim.storage.folders import shipped_folder
from tools.trick_flights import SCRIPTED, fly_moves, fly_trick

PACES = (0.7, 1.0, 1.4)
# A racer does fly through gaps, close to things, down dive gates and round a split-S.
FALSE_IN_A_RACE = {kind for kind in TrickKind if any(word in kind for word in ("flip", "roll", "loop"))}
RACE_SECONDS = 180


def raced(track, drone, pilot=None, laps=2):
    """The tricks that are found in an AI pilot's laps. With no pilot, the autopilot flies."""
    found = Counter()
    with Flight(drone, track, autopilot=True, laps=laps if track.circuit else 1, pilot=pilot) as flight:
        recogniser, respawns = TrickRecogniser(flight.course, hull_radius(drone)), 0
        while not flight.finished and flight.time < RACE_SECONDS:
            if any(isinstance(event, Contact) for event in flight.step(Sticks(), 10)):
                recogniser.knock(flight.time)
            if respawns != (respawns := flight.respawns):
                recogniser.interrupt()
            found.update(trick.kind for trick in recogniser.observe(flight.simulation.reading))
        assert flight.finished, f"{track.name} was not finished"
    return found


def hovered(drone, map_id, mode, seconds=30.0):
    """The tricks that are found in an unsteady hover over a map's pad."""
    with Flight(drone, freestyle_track(map_id), mode) as flight, SoloSession(FreestyleMode(), flight) as session:
        x, y, z = flight.course.pad
        return fly_moves(session, [DemonstrationMove(through=((x, y, z + 2),), seconds=seconds)], wander=1.0)


def check_tricks(drones):
    faults, named = 0, Counter()
    for kind in SCRIPTED:
        for name, pace, wander in product(drones, PACES, (0.0, 1.0)):
            found = fly_trick(kind, load_drone(name), pace, wander, seed=round(10 * pace))
            named[wander] += found == [kind]
            if found != [kind]:
                faults += not wander
                print(f"{kind}, {name}, pace {pace}, {'unsteady' if wander else 'steady'}: {list(map(str, found))}")
    flights = len(SCRIPTED) * len(drones) * len(PACES)
    print(f"Named as that trick alone: {named[0.0]} of {flights} steady flights, {named[1.0]} of {flights} unsteady")
    return faults


def check_racing(skills, seeds):
    faults = 0
    for path in sorted(shipped_folder("tracks").glob("*.toml")):
        track = load_track(path)
        drone = own_drone(track, path)[1]
        for skill in skills:
            plan = None if skill == "autopilot" else plan_for(drone, build_course(track), skill)
            pilots = [racer_of(plan, seed) for seed in range(seeds)] if plan else [None]
            found = sum((raced(track, drone, pilot) for pilot in pilots), Counter())
            faults += sum(found[kind] for kind in FALSE_IN_A_RACE)
            print(f"{path.stem:20} {skill:10} {', '.join(f'{kind} {count}' for kind, count in found.items())}")
    print(f"False flips, rolls and loops in racing: {faults}")
    return faults


def check_hovering(drones):
    cases = list(product(drones, ("field", "port"), ("acro", "angle", "althold")))
    faults = sum(len(hovered(load_drone(name), *case)) for name, *case in cases)
    print(f"Tricks of any kind in {len(cases)} hovers of 30 s: {faults}")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--drones", default="freestyle-5,whoop-65,longrange-7")
    parser.add_argument("--skills", default="autopilot,ace")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--only", choices=("tricks", "racing", "hovering"))
    given = parser.parse_args()
    drones, skills = given.drones.split(","), given.skills.split(",")
    checks = {
        "tricks": lambda: check_tricks(drones),
        "racing": lambda: check_racing(skills, given.seeds),
        "hovering": lambda: check_hovering(drones),
    }
    return int(sum(check() for name, check in checks.items() if given.only in (None, name)) > 0)


if __name__ == "__main__":
    sys.exit(main())
