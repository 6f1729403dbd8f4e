"""A rig that plays the whole game: it waits for work in threads, flies with a radio, and hosts on the wound clock."""

import time
from functools import partial, partialmethod

from dronesim.client.screens.multiplayer import rooms
from dronesim.flight.sticks import Sticks
from dronesim.net import hosting
from dronesim.net.client.bot import Bot
from dronesim.net.client.room_client import RoomClient
from dronesim.net.client.room_list import RoomList
from dronesim.net.server.server import Server
from dronesim.pilot.autopilot import Autopilot
from dronesim.storage.jobs import AtOnce
from tools.client_rig import FRAME, Rig

PATIENCE = 600.0  # s on the wall, for a thread that may be compiling on a busy machine.
STEP = 0.02


class Player(Rig):
    def __init__(self, app):
        super().__init__(app)
        self.server, self.guests = None, []

    def frame(self, *, drawn=True, seconds=FRAME):
        for guest in self.guests:
            guest.poll()
        if self.server:
            self.server.turn()
        super().frame(drawn=drawn, seconds=seconds)

    def until(self, done, seconds=30.0, each_frame=lambda: None):
        """In the game's time."""
        for _ in range(round(seconds / STEP)):
            if done():
                return self.frame()
            each_frame()
            self.frame(drawn=False, seconds=STEP)
        raise AssertionError(f"it did not happen; on top is {self.top}, with {self.messages}")

    def await_thread(self, done):
        """The game's time stands still, so a slow machine changes nothing."""
        deadline = time.monotonic() + PATIENCE
        while not done():
            assert time.monotonic() < deadline, f"it did not happen; on top is {self.top}"
            time.sleep(0.05)
            self.frame(drawn=False, seconds=0)
        self.frame()

    def reach(self, kind):
        self.until(lambda: isinstance(self.top, kind))
        return self.top

    def fly(self, radio, until, thumbs=None, seconds=90.0):
        """By default with the autopilot's thumbs on the sticks. It ends with them let go."""
        flight = self.top.flight
        thumbs = thumbs or Autopilot(flight.drone, flight.course, flight.mode)
        self.until(until, seconds, lambda: radio.sticks(thumbs.sticks(flight.state, flight.timer.next_index)))
        radio.sticks(Sticks())

    def arm(self, radio):
        radio.sticks(Sticks())
        for on in (False, True):
            radio.arm_switch(on)
            self.wait(0.1)

    def pause(self, radio):
        """Both sticks down and out."""
        flying = self.top
        radio.arm_switch(False)
        radio.sticks(Sticks(roll=1, pitch=-1, yaw=-1))
        self.until(lambda: not flying.on_top)
        radio.sticks(Sticks())

    def host_on_the_wound_clock(self, patch):
        """A room hosted from the menu then takes its turns with the frames, not in a thread, and stays off the LAN."""
        timing = {"clock": self.app.clock, "jobs": AtOnce()}

        def serve(*given):
            self.server = Server(*given, **timing)
            return self.server

        def close(room, close=hosting.Hosting.close):
            server, self.server = self.server, None
            server.close("the host has closed the room")
            close(room)

        patch.setattr(hosting, "Server", serve)
        patch.setattr(hosting, "RoomClient", partial(RoomClient, **timing))
        patch.setattr(hosting.Hosting, "_run", lambda *_: None)
        patch.setattr(hosting.Hosting, "close", close)
        patch.setattr(rooms, "Hosting", partial(hosting.Hosting, lan=False))
        patch.setattr(RoomList, "__init__", partialmethod(RoomList.__init__, lan=False))

    def invite(self, name):
        """A second player with a connection of their own, who gets ready and flies. It leaves with the lobby."""
        session = self.top.closing.enter_context(
            RoomClient(self.server.address, pin=False, clock=self.app.clock, jobs=AtOnce())
        )
        self.top.closing.callback(self.guests.clear)
        session.join(name)
        self.guests.append(Bot(session, wait_for=99))
        self.until(lambda: session.you and session.you.ready)
        return session
