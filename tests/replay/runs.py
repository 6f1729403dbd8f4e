"""Short recorded runs, and a way to forge one."""

import json
import zlib
from functools import cache

from dronesim import Sticks, load_drone
from dronesim.course.objects import Kind as Obstacle
from dronesim.course.objects import Placed
from dronesim.course.track import Track
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot
from dronesim.game.recording import Recorder
from dronesim.replay import chunks

OVAL = Track(
    name="Oval",
    route=("a", "b"),
    objects=(
        Placed(id="a", kind=Obstacle.GATE, position=(5, 0, 2), size=(3, 3)),
        Placed(id="b", kind=Obstacle.GATE, position=(5, 7, 2), rotation=(0, 0, 180), size=(3, 3)),
    ),
)
CLIMB = Sticks(throttle=0.5)
racer = cache(lambda: load_drone("racer-5"))


def record_laps(path, laps=3, track=OVAL, **choices):
    with Flight(racer(), track, autopilot=True, laps=laps) as flight, Recorder({"Ada": flight}, path, **choices):
        fly_autopilot(flight)
    return flight


def record_hop(path, ticks=200, track=OVAL, **choices):
    with Flight(racer(), track) as flight, Recorder({"Ada": flight}, path, **choices):
        flight.step(CLIMB, ticks)
    return path


def forged(content, kind, change):
    """With each chunk of a kind changed, and its checksum put right."""
    parts = [content[: len(chunks.OPENING)]]
    for part in chunks.chunks(content):
        body = bytes(part.body[: -chunks.FOOT.size] if part.kind == chunks.ChunkKind.SUMMARY else part.body)
        parts.append(chunks.chunk(chunks.ChunkKind(part.kind), change(body) if part.kind == kind else body, part.drone))
    return b"".join(parts)


def in_json(change):
    return lambda body: zlib.compress(json.dumps(change(json.loads(zlib.decompress(body)))).encode())
