"""A course of a few seconds a lap, and opponents for it that need no search."""

from dronesim import load_drone
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.game.race_pilots import LIVERIES, painted
from dronesim.game.session import Opponent
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.skills import Skill

TRACK = Track(
    name="Sprint",
    laps=1,
    route=("a", "b"),
    objects=(
        Placed(id="a", kind=Kind.GATE, position=(5, 0, 1.5), size=(2.5, 2.5)),
        Placed(id="b", kind=Kind.GATE, position=(5, 6, 1.5), rotation=(0, 0, 180), size=(2.5, 2.5)),
    ),
)


def plain_opponents(count, pilot=Autopilot):
    drone = load_drone("racer-5")
    return [
        Opponent(name, colour, painted(drone, colour), pilot, Skill.CLUB)
        for name, colour in list(LIVERIES.items())[:count]
    ]
