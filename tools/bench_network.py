"""What sixteen pilots cost a server and each other, and whether memory stays flat over fifty races.

    uv run python -m tools.bench_network [CHECKOUT]

CHECKOUT is a folder with release df2ff7a. With one, only the server's cost is measured: on each checkout in turn, by
that checkout's own copy of this program, for five rounds.

Server and clients share this process and a clock of their own, and talk over loopback sockets. The server is charged
the CPU time of its own turns, taken at the pace at which `dronesim serve` takes them.
"""

import argparse
import gc
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from dronesim import Sticks, load_track
from dronesim.net.client.bot import Bot
from dronesim.net.server.server import TURN_SECONDS
from dronesim.net.snapshots import CameraState
from tools.bench_lag import BAD_LINK
from tools.checkouts import Rounds, add_checkout_argument, environment_of
from tools.network_rig import DASH, Rig

PILOTS, SECONDS, RACES = 16, 12.0, 50
MOST_CORE, MOST_KIB, MOST_GROWTH_MIB = 0.6, 30.0, 3.0
MOST_OF_RELEASE = 0.75
LINKS = {"lan": (0.002, 0.0, 0.0), "bad": BAD_LINK}
HEADER_BYTES = 28  # IPv4 and UDP.


class Fidget(Bot):
    """Its sticks change at the full 250 Hz, as those of a radio do in a game that draws so many frames."""

    def _fly(self, heat, flight):
        if heat is not self._heat:
            step, heat.camera = flight.step, CameraState()

            def trembling(sticks, ticks):
                for _ in range(ticks // 2):
                    step(Sticks(sticks.roll + 0.001 * (flight.clock // 4 % 2), *_rest(sticks)), 2)

            flight.step = trembling
        super()._fly(heat, flight)


def _rest(sticks):
    return sticks.pitch, sticks.yaw, sticks.throttle


def cost(link: tuple[float, float, float], seconds: float) -> tuple[float, float, float, float]:
    """The server's share of a core; and the busiest client's KiB/s down, up and both, headers included."""
    with Rig(frame=TURN_SECONDS) as rig:
        bots = [rig.bot(f"Pilot {number}", link, Fidget) for number in range(PILOTS)]
        rig.set_up(bots[0].session, load_track("field-club"), laps=20, collisions=True)
        rig.start(bots[0].session)
        rig.run(until=lambda: rig.heat.now > 6000)
        turn, spent = rig.server.turn, [0.0]

        def timed() -> None:
            began = time.thread_time()
            turn()
            spent[0] += time.thread_time() - began

        rig.server.turn = timed
        for relay in rig.relays:
            relay.sizes = ([], [])
        rig.run(seconds)
        assert all(entrant.flight.timer.passed and not entrant.gone for entrant in rig.heat.session.entrants)
        rates = [[(sum(way) + HEADER_BYTES * len(way)) / seconds / 1024 for way in each.sizes] for each in rig.relays]
    return spent[0] / seconds, *max(rates, key=sum), max(map(sum, rates))


def server_share(link: str, seconds: float, checkout: Path) -> dict[str, float]:
    code = f"from tools.bench_network import LINKS, cost; print(cost(LINKS[{link!r}], {seconds})[0])"
    said = subprocess.check_output([sys.executable, "-c", code], cwd=checkout, env=environment_of(checkout), text=True)
    return {f"server, {link}": 100 * float(said.splitlines()[-1])}


def memory() -> list[float]:
    """MiB after each race of four pilots, one of whom leaves and is replaced each time."""
    sizes = []
    with Rig(frame=0.04) as rig, tempfile.TemporaryDirectory() as folder:
        bots = [rig.bot(f"Pilot {number}") for number in range(4)]
        host = bots[0].session
        host.fetches_replays = Path(folder) / "last.dsreplay"
        rig.set_up(host, DASH, collisions=True)
        for _ in range(RACES):
            rig.start(host)
            rig.run(until=lambda: all(bot.done for bot in bots) and host.replay.done)
            rig.dismiss(bots.pop())
            rig.run(until=lambda: len(host.lobby.members) == 3)
            bots.append(rig.bot("Guest"))
            for bot in bots:
                bot.again()
            rig.run(0.2)
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 2**20)
    return sizes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_checkout_argument(parser)
    parser.add_argument("--seconds", type=float, default=SECONDS, help="of the race to time; 4 at least")
    parser.add_argument("--links", nargs="+", choices=LINKS, default=list(LINKS), help="bad is 150 ms, 30 ms and 5%%")
    parser.add_argument("--no-memory", action="store_true", help=f"leave out the {RACES} races")
    asked, met = parser.parse_args(), True
    if asked.seconds < 4:
        parser.error("--seconds must be 4 at least, for every pilot to reach a gate")
    if asked.checkout:
        for name in asked.links:
            rounds = Rounds(partial(server_share, name, asked.seconds), asked.checkout)
            met &= rounds.report(f"server, {name}", "%", most_ratio=MOST_OF_RELEASE)
        return int(not met)
    if not asked.no_memory:
        sizes = memory()  # First: after the larger race, growth could hide in the memory that it had freed.
        print(f"Memory after races 5, 25 and {RACES}: {sizes[4]:.1f}, {sizes[24]:.1f} and {sizes[-1]:.1f} MiB")
        met = sizes[-1] - sizes[4] < MOST_GROWTH_MIB
    for name in asked.links:
        core, down, up, both = cost(LINKS[name], asked.seconds)
        print(f"{name}: server {core:.0%} of a core; a client {down:.1f} KiB/s down, {up:.1f} up, {both:.1f} in all")
        met &= core < MOST_CORE and both < MOST_KIB
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
