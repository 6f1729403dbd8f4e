"""Times the logbook with 100,000 laps over three years, against one with a week's, in CPU time.

python -m tools.bench_logbook
"""

import os
import tempfile
import time
from datetime import date

from dronesim import load_drone, load_track
from dronesim.client.screens.career.logbook import lap_chart
from dronesim.profile.advice import what_to_practise
from dronesim.profile.bests import Bests
from dronesim.profile.database import database_path
from dronesim.profile.logbook import Logbook
from tools.career_rig import write_history

TODAY = date(2030, 1, 1)


def open_logbook() -> int:
    log = Logbook(print)
    what_to_practise(log, TODAY)
    lap_chart(log.courses[0])
    return sum(course.lap_count for course in log.courses)


def milliseconds(work) -> float:
    times = []
    for _ in range(5):
        began = time.process_time()
        work()
        times.append(1000 * (time.process_time() - began))
    return min(times)


def main() -> None:
    track, drone = load_track("split-s"), load_drone("racer-5")
    for days in (7, 1000):
        with tempfile.TemporaryDirectory() as home:
            os.environ["DRONESIM_HOME"] = home
            write_history(TODAY, days, laps_a_day=100)
            print(f"{open_logbook():,} laps in {database_path().stat().st_size / 1e6:.1f} MB:", end=" ")
            print(f"the logbook opens in {milliseconds(open_logbook):.0f} ms,", end=" ")
            print(f"and a track's bests in {milliseconds(lambda: Bests(track, drone)):.0f} ms")


if __name__ == "__main__":
    main()
