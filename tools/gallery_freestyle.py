"""The gallery's walk through freestyle."""

from dronesim.client.screens.freestyle.hud import FreestyleHud
from dronesim.client.screens.freestyle.results import RunResultsScreen
from dronesim.client.shell.routes import Route
from dronesim.flight.sticks import Sticks
from dronesim.maths import attitude_of
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.rules.freestyle.scoring import RUN_SECONDS
from dronesim.rules.lessons.lesson import DemonstrationMove as Move
from dronesim.rules.lessons.lesson import MoveKind
from tools.client_rig import VirtualRadio
from tools.gallery_camera import Photographer


def freestyle_mode(rig: Photographer) -> None:
    rig.click("Freestyle")
    rig.shoot("freestyle-maps")
    rig.click("factory")
    rig.click("Two-minute run")
    screen = rig.reach(FreestyleHud)
    flight, mode = screen.flight, screen.hud.mode
    rig.shoot("freestyle-start")
    radio = VirtualRadio()
    screen.closing.callback(radio.unplug)
    rig.wait(0.1)
    rig.arm(radio)
    rig.shoot("freestyle-radio")

    x, y, z = flight.course.pad
    pop = Move(kind=MoveKind.STICKS, seconds=0.5, throttle=0.6)
    spins = [Move(kind=kind, degrees=-360, rate=600, throttle=0.06) for kind in (MoveKind.ROLL, MoveKind.PITCH)]
    thumbs = Instructor(
        [Move(through=((x, y, z + 14),), speed=6), pop, spins[0], pop, spins[1]], flight.drone, flight.mode
    )
    rig.fly(radio, lambda: mode.score.combo.multiplier > 1, thumbs)
    rig.shoot("freestyle-combo", 0)
    rig.fly(radio, lambda: mode.score.total > 0, thumbs)
    rig.shoot("freestyle-landed", 0)

    for gap in flight.course.map.gaps[:1]:
        opening = gap.opening
        flight.place(opening.centre - 7 * opening.normal, attitude=attitude_of(opening.axes), hold=True)
        rig.shoot("freestyle-gap")
        flight.place(opening.centre - opening.normal, 8 * opening.normal, attitude_of(opening.axes))
        rig.shoot("freestyle-gap-found")
        flight.place(opening.centre, hold=True)
        rig.wait(3)
    for vehicle in flight.course.map.vehicles[:1]:
        pose = vehicle.pose(mode.now)
        radio.sticks(Sticks(throttle=0.3))
        flight.place(pose.position + pose.axes @ (-7, 0, 2), pose.velocity, attitude_of(pose.axes))
        rig.shoot("freestyle-chase", 0.6)
    radio.sticks(Sticks())
    flight.place((x, y, z + 3), (0, 0, -8))
    rig.shoot("freestyle-crashed", 3)
    radio.sticks(Sticks(roll=-1))
    rig.until(lambda: (mode.rewound or 0) > 5)
    rig.shoot("freestyle-rewinding", 0)
    radio.sticks(Sticks())
    rig.shoot("freestyle-ready")
    rig.tap("escape")
    rig.shoot("freestyle-paused")
    rig.tap("escape")
    rig.wait(3)
    mode.started -= RUN_SECONDS
    rig.reach(RunResultsScreen)
    rig.shoot("freestyle-results")
    rig.click("Watch replay")
    rig.top.player.seek(rig.top.player.watched.trace.rewinds[0].time - 4)
    rig.shoot("freestyle-replay")
    rig.app.go(Route.REPLAYS)
    rig.shoot("freestyle-library")
