"""Plays a replay with pause, frame steps, speed and sound."""

import math
from bisect import bisect_right

import numpy as np

from dronesim.client.shell.app import App
from dronesim.client.shell.apply import apply_to_cameras
from dronesim.client.sound.acoustics import CENTRED, Listener, SoundScene, ears
from dronesim.client.sound.cues import Cue, impact_gain
from dronesim.client.sound.flight import rotors_of, source_of
from dronesim.render.replay_player import ReplayPlayer
from dronesim.replay.reader import Replay

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
FRAME = 1 / 60  # s, for a step.
LONGEST_FRAME = 0.25  # s. A stall skips no more than this.
LEAD_IN = 1.0  # s shown before the take-off.


class Playback:
    def __init__(self, app: App, replay: Replay) -> None:
        self.player = ReplayPlayer(replay)
        self.paused, self.speed = False, 1.0
        self._app = app
        self._rotors = {actor: rotors_of(actor.drone) for actor in self.player.actors}
        apply_to_cameras(app.settings.current, self.player.cameras)
        self.player.seek(self._take_off() - LEAD_IN)

    def toggle(self) -> None:
        self.paused = not self.paused
        if not self.paused and self.player.time >= self.player.length:
            self.player.seek(0.0)

    def step(self, frames: int) -> None:
        self.paused = True
        self.player.play(FRAME, frames)
        self.player.hold(0.0)

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def next_drone(self, steps: int = 1) -> None:
        player = self.player
        player.watch(player.actors[(player.actors.index(player.watched) + steps) % len(player.actors)])

    def update(self, seconds: float, *, held: bool = False) -> None:
        player, before, seconds = self.player, self.player.time, min(seconds, LONGEST_FRAME)
        self.paused |= before >= player.length and not held
        if self.paused or held:
            player.hold(seconds)
            return
        player.play(seconds, self.speed)
        self._sound(before)

    def _take_off(self) -> float:
        """The time of the take-off, looked for in the first minute."""
        early = self.player.watched.trace.samples(0, 60)
        moving = early.t[np.linalg.norm(early.velocity, axis=1) > 0.5]
        return float(moving[0]) if len(moving) else 0.0

    def _sound(self, since: float) -> None:
        """Play the replay's sound at its own pitch, whatever the speed."""
        player, speaker = self.player, self._app.speaker
        view, watched = player.view, player.watched
        riding = view.hides_target or math.dist(view.position, watched.state.position) < 5
        velocity = watched.state.velocity * riding
        listener = Listener(view.position, velocity, view.axes[:, 1], math.dist(velocity, player.course.wind.velocity))
        sources = [
            source_of(actor, self._rotors[actor], actor.state, carries_listener=actor is watched and view.hides_target)
            for actor in player.present
        ]
        speaker.hear(SoundScene(listener, sources))
        if contacts := watched.struck(since, player.time):
            hardest = max(contacts, key=lambda contact: contact.speed)
            left, right = CENTRED if view.hides_target else ears(listener, np.array(hardest.position))
            if gain := impact_gain(hardest.speed):
                speaker.play(Cue.CRASH if hardest.crash else Cue.BUMP, (gain * left, gain * right))
        trace, span = watched.trace, (since, player.time)
        laps = {bisect_right(trace.laps, time, key=lambda lap: lap.end) for time in span}
        gates = {bisect_right(trace.passes, time, key=lambda passed: passed.time) for time in span}
        if len(gates) > 1:
            speaker.play(Cue.LAP if len(laps) > 1 else Cue.GATE)
