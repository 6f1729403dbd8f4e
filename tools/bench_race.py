"""What a race with seven opponents and three ghosts costs in the window: a frame, a restart, and memory.

    uv run python -m tools.bench_race [CHECKOUT] [--courses [SKILL ...]]

CHECKOUT is a folder with release df2ff7a. Each round runs `race_frames.py` on both, each in a new process. It needs a
display (`xvfb-run` will do), and exits with 1 if a target is missed.

`--courses` needs none, and checks the marshal and the grid instead. It races those skills (rookie and club by default)
round every shipped course: all must finish with no warning and no false start.
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dronesim.course.course import build_course
from dronesim.course.track import load_track
from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.game.modes.race import RaceMode
from dronesim.game.race_pilots import opponents_of, starting_at
from dronesim.game.solo import SoloSession
from dronesim.garage.files import load_drone
from dronesim.physics.events import GateCrossing
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.plans import plan_for
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import Format, RaceKind
from dronesim.rules.referee import Referee
from dronesim.rules.start import go_time
from dronesim.storage.folders import shipped_folder
from tools.checkouts import Rounds, add_checkout_argument, run_script

FRAME = 1 / 60
MOST_OF_RELEASE, MOST_RESTART_MS, MOST_MIB, TARGET_GROWTH = 0.6, 30.0, 80.0, 2.0


@contextmanager
def race_on(name: str, skills: Sequence[Skill], rules: Format) -> Iterator[SoloSession[RaceMode]]:
    """The plain autopilot stands in for the person."""
    track = load_track(name)
    drone = load_drone(track.drone)
    plans = {skill: plan_for(drone, build_course(track), skill) for skill in set(skills)}
    with (
        Flight(drone, track, pilot=starting_at(go_time(0), Autopilot)) as flight,
        SoloSession(RaceMode(rules), flight, opponents_of(drone, skills, plans)) as race,
    ):
        yield race


def referee_growth() -> float:
    """What a frame costs the referee in the last 100 of 1,000 laps, over what it does in the first 100."""
    course = build_course(load_track("split-s"))
    referee, costs, gates = Referee(Format(laps=1000), course, ["a"], 0.0), [], len(course.route)
    for lap in range(1000):
        began = time.process_time()
        for gate, step in enumerate(course.track.passes):
            referee.observe("a", [GateCrossing(step.opening, now := 10 * (lap + gate / gates), step.forward)], now)
            for _ in range(10):
                referee.board()
        costs.append(time.process_time() - began)
    return sum(costs[-100:]) / sum(costs[:100])


def faults_on(name: str, skills: Sequence[Skill]) -> set[str]:
    faults = set()
    with race_on(name, skills, Format(RaceKind.TIME_TRIAL, laps=2, limit=300)) as race:
        while not race.board.over:
            race.advance(2 * FRAME, Sticks())
            faults |= {f"{s.name}: {s.warning} after {s.passed} gates" for s in race.board.standings if s.warning}
        faults |= {f"{s.name}: {s.status}, +{s.penalty} s" for s in race.board.standings if s.penalty or not s.time}
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--courses", nargs="*", type=Skill, metavar="SKILL")
    add_checkout_argument(parser)
    asked = parser.parse_args()
    if (skills := asked.courses) is not None:
        failed = False
        for path in sorted(shipped_folder("tracks").glob("*.toml")):
            faults = faults_on(path.stem, skills or [Skill.ROOKIE, Skill.CLUB])
            print(f"{path.stem:18}", "; ".join(sorted(faults)) or "clean", flush=True)
            failed |= bool(faults)
        sys.exit(failed)
    rounds, growth = Rounds(lambda checkout: run_script(checkout, "race_frames.py"), asked.checkout), referee_growth()
    met = [
        rounds.report("mean frame", "ms", most_ratio=MOST_OF_RELEASE),
        rounds.report("99th percentile", "ms"),
        rounds.report("restart", "ms", most=MOST_RESTART_MS),
        rounds.report("seven opponents", "MiB", most=MOST_MIB),
    ]
    print(f"Referee, laps 901-1000 over laps 1-100: {growth:.2f} (target {TARGET_GROWTH})")
    sys.exit(not all(met) or growth > TARGET_GROWTH)


if __name__ == "__main__":
    main()
