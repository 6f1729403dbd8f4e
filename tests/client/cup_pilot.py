"""A pilot who flies the Whoop League with nothing but a radio. As a process, it stops at its second finish line."""

import dataclasses
import json
import sys

import pytest
from msgspec.structs import replace

from dronesim import load_track
from dronesim.client.screens.career import cup as cup_screen
from dronesim.client.screens.career.cup_race import CupRaceHud, CupResultsScreen
from dronesim.client.screens.title import open_title
from dronesim.client.shell.app import App
from dronesim.flight.sticks import Sticks
from dronesim.game.cups import CUPS
from dronesim.profile.rewards import Rewards
from dronesim.replay.header import YOU
from tools.client_rig import VirtualRadio, WoundClock
from tools.player import Player
from tools.screen_kinds import kind_of


class CupPilot(Player):
    def __init__(self, app, patch):
        """For speed, a round is one lap against two rivals, and no medal's lap is searched for."""
        super().__init__(app)
        patch.setattr(cup_screen, "load_track", lambda name: replace(load_track(name), laps=1))
        patch.setitem(CUPS, "whoop", dataclasses.replace(CUPS["whoop"], rivals=("Moth", "Biscuit")))
        patch.setattr(Rewards, "claim_medal", lambda *_: None)
        self.radio = VirtualRadio()
        open_title(app)
        self.top.closing.callback(self.radio.unplug)
        self.choose("Career", "Whoop League")

    def choose(self, *labels):
        for label in labels:
            self.pick(self.radio, label)

    def race_to_the_line(self):
        self.choose("go")
        self.await_thread(lambda: kind_of(self.top) is CupRaceHud)
        racing, race = self.top, self.top.session
        self.arm(self.radio)
        self.until(lambda: race.time >= race.board.go)
        self.fly(self.radio, lambda: racing.hud.done)
        return race.board.of(YOU)

    def go_to_the_standings(self):
        """Both sticks down and out skip to the results. Returns what the round paid."""
        self.radio.arm_switch(False)
        self.radio.sticks(Sticks(roll=1, pitch=-1, yaw=-1))
        results = self.reach(CupResultsScreen)
        self.radio.sticks(Sticks())
        self.choose("Standings")
        return results.payout.credits


def main():
    with App((320, 180), WoundClock()) as app, pytest.MonkeyPatch.context() as patch:
        pilot = CupPilot(app, patch)
        pilot.choose("go", "Buy")
        places = [pilot.race_to_the_line()]
        pilot.go_to_the_standings()
        places.append(pilot.race_to_the_line())
        told = {"places": [(each.rank, each.time) for each in places], "credits": app.wallet.credits}
        print(json.dumps(told | {"over": pilot.top.session.board.over}), flush=True)
        sys.stdin.readline()


if __name__ == "__main__":
    main()
