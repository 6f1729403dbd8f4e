"""Flies a race over a link of 150 ms, with 30 ms of jitter and 5% loss each way, and measures what a pilot would see.

The second flight is on a pretend other platform, whose numbers are nudged in their last bit ten times a second.
"""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np

from dronesim import load_track
from dronesim.course.track import Track
from dronesim.net.client.bot import Bot
from tools.network_rig import Rig

BAD_LINK = (0.15, 0.03, 0.05)
SMOOTH_METRES = 0.005
VISIBLE_METRES = 0.02  # A jump this small is spread over a tenth of a second: under 0.2 m/s.


@dataclass(frozen=True)
class Figures:
    corrections: int
    largest_jump: float  # m.
    lap_error: float  # s, between the client's timer and the server's.
    largest_kink: float  # m: the most by which another drone's step in a frame differs from its step in the last,
    true_kink: float  # and the same for that drone as its own pilot flew it.
    path_error: float  # m: the farthest that the other drone is drawn from where it was at that tick.
    delay: float  # s by which it is drawn late.


class Foreigner(Bot):
    def poll(self) -> None:
        heat = self.session.heat
        if heat and heat.flight.clock and heat.flight.clock % 100 == 0:
            speeds = heat.flight.simulation._blocks["rotor_speed"][0, :, 0]
            speeds[:] = np.nextafter(
                speeds, speeds + np.random.default_rng(heat.flight.clock).choice([-1, 1], 4).astype("f4")
            )
        super().poll()


def _noting(flight, step, truth, sticks, ticks):
    step(sticks, ticks)
    truth[flight.state.tick] = flight.state.position


def measure(track: Track, laps: int, *, foreign: bool = False) -> Figures:
    with Rig(frame=0.01) as rig:
        ann, bob = rig.bot("Ann", BAD_LINK, Foreigner if foreign else Bot), rig.bot("Bob", BAD_LINK)
        rig.set_up(ann.session, track, laps)
        rig.start(ann.session)
        rig.run(until=lambda: bob.session.heat)
        heat, flown, jumps, drawn, truth = ann.session.heat, bob.session.heat.flight, [0.0], [], {}
        flown.step = partial(_noting, flown, flown.step, truth)
        own, other = heat.flight, heat.others[1]
        while not (ann.done and bob.done):
            rig.turn()
            jumps.append(own.last_jump)
            if ann.session.heat and heat.time > 2:
                drawn.append((other.tick, heat.time, *other.pose.position))
        laps_flown = next(each.laps for each in ann.session.results.standings if each.name == "Ann")
    ticks, points, drawn = np.array(list(truth)), np.array(list(truth.values())), np.array(drawn)
    real = np.column_stack([np.interp(drawn[:, 0], ticks, axis) for axis in points.T])
    return Figures(
        own.corrections,
        max(jumps),
        max(abs(a - b) for a, b in zip(laps_flown, own.timer.laps[:laps], strict=True)),
        *(float(np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max()) for path in (drawn[:, 2:], points)),
        float(np.linalg.norm(drawn[:, 2:] - real, axis=1).max()),
        float(np.median(drawn[:, 1] - drawn[:, 0] / 1000)),
    )


def main() -> int:
    same, other = (measure(load_track("split-s"), 3, foreign=foreign) for foreign in (False, True))
    print(f"Same platform:  {same}\nOther platform: {other}")
    exact = same.corrections == 0 and same.lap_error == 0
    smooth = same.largest_kink < same.true_kink + SMOOTH_METRES
    return int(not (exact and smooth and other.largest_jump < VISIBLE_METRES and other.lap_error < 0.001))


if __name__ == "__main__":
    sys.exit(main())
