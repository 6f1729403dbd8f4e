"""What a spectator sees, against the pilot's own view at the same moment of the flight."""

import math

import numpy as np

from dronesim.camera.manager import PILOT_MODES, CameraManager
from dronesim.client.screens.multiplayer.following import Follower, camera_state
from dronesim.net.client.bot import Bot
from tools.network_rig import LOOP, Rig


class Filmed(Bot):
    """It looks through every pilot camera at once, zoomed and with a tilt of its own."""

    def _fly(self, heat, flight):
        if heat is not self._heat:
            flight.tilt_camera(33)
            self.views, self.cameras = {}, [CameraManager(heat.course, flight) for _ in PILOT_MODES]
            for cameras, mode in zip(self.cameras, PILOT_MODES, strict=True):
                cameras.cut(mode)
                cameras.shake_share, cameras.zoom.held = 0, True
        before = flight.clock
        super()._fly(heat, flight)
        if flight.clock > before:
            self.views[flight.clock] = [cameras.follow((flight.clock - before) / 1000) for cameras in self.cameras]


def test_a_spectator_has_the_pilots_view_in_every_pilot_camera():
    with Rig(frame=0.01) as rig:
        host, pilot = rig.bot("Ann"), rig.bot("Bob", kind=Filmed)
        watcher = rig.enter("Eve", spectate=True)
        rig.set_up(host.session, LOOP, laps=9)
        rig.start(host.session)
        rig.run(until=lambda: pilot.session.heat and pilot.session.heat.flight.timer.passed)
        other, flight = watcher.heat.others[1], pilot.session.heat.flight
        for number, cameras in enumerate(pilot.cameras):
            pilot.session.heat.camera = camera_state(cameras, flight.drone)
            rig.run(0.2)
            follower, errors = Follower(watcher.heat.course), []
            follower.cameras.shake_share = 0
            for _ in range(120):
                rig.turn()
                seen = follower.follow(other, rig.frame)
                early = max(tick for tick in pilot.views if tick <= other.tick)
                late = min(tick for tick in pilot.views if tick > other.tick)
                share = (other.tick - early) / (late - early)
                first, second = pilot.views[early][number], pilot.views[late][number]
                position = first.position + share * (second.position - first.position)
                turn = np.linalg.norm(seen.axes - first.axes - share * (second.axes - first.axes), axis=0).max()
                errors.append(
                    (math.dist(seen.position, position), math.degrees(turn), abs(seen.fov_degrees - first.fov_degrees))
                )
            worst = np.max(errors[70:], axis=0)  # Once the spectator's springs have settled.
            # Metres and degrees. Snapshots are 50 ms apart, and a twitch between two of them is smoothed.
            assert (worst < (0.04, 1.5, 0.3)).all(), (cameras.mode, worst)
