"""Matches between bots on every shipped track: how they fight, how often they crash, and what they cost.

Exits 1 if bots crash more than once a minute each, or if a better skill does not outshoot a worse one.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.game.arena.match import GO_TICK
from dronesim.net.lobby import Settings
from dronesim.net.server.heat import Heat
from dronesim.net.tracks import shipped_track
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.storage.folders import shipped_folder


def fight(track: str, skill: Skill, bots: int, seconds: float, seed: int = 1) -> dict[str, float]:
    """Sums over the field, and the share of a core."""
    settings = Settings("arena", ai_fill=bots, ai_skill=skill, options=Limits(seconds, 0).options)
    with tempfile.TemporaryDirectory() as folder:
        heat = Heat(1, seed, settings, shipped_track(track), [], Path(folder) / "replay", lambda share: None)
        began = time.process_time()
        for now in range(0, GO_TICK + round(seconds * TICKS_PER_SECOND) + 1, 20):
            heat.advance(now, 1000)
        cost = (time.process_time() - began) / (now / TICKS_PER_SECOND)
        rows, crashes = heat.contest.match.scorer.columns().values(), sum(seat.flight.crashes for seat in heat.seats)
        heat.close()
    sums = {column: sum(row[column] for row in rows) for column in ("kills", "deaths", "hits", "shots")}
    return sums | {"crashes": crashes, "core": cost}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", default=sorted(p.stem for p in shipped_folder("tracks").glob("*.toml")))
    parser.add_argument("--skills", nargs="+", type=Skill, default=list(Skill))
    parser.add_argument("--bots", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=60)
    asked, hits, crashes = parser.parse_args(), [], []
    for skill in asked.skills:
        rows = []
        for track in asked.tracks:
            rows.append(fight(track, skill, asked.bots, asked.seconds))
            print(f"{skill:7}{track:17}", *(f"{key} {value:<5.3g}" for key, value in rows[-1].items()), flush=True)
        total = {key: sum(row[key] for row in rows) for key in rows[0]}
        minutes = len(rows) * asked.bots * asked.seconds / 60
        hits.append(total["hits"] / minutes)
        crashes.append(total["crashes"] / minutes)
        share = total["hits"] / max(total["shots"], 1)
        print(f"{skill}: {hits[-1]:.1f} hits and {crashes[-1]:.2f} crashes a minute each; {share:.0%} of shots hit")
    return int(max(crashes) > 1 or hits != sorted(hits))


if __name__ == "__main__":
    sys.exit(main())
