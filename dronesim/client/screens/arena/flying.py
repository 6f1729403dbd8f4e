"""A match, flown or watched."""

import dataclasses
import math

import numpy as np
from msgspec.structs import replace

from dronesim.camera.manager import CameraMode
from dronesim.camera.zoom import Zoom
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas, Point
from dronesim.client.osd.layout import MARGIN
from dronesim.client.screens.arena import hud, marks
from dronesim.client.screens.arena.downed import DownedCamera
from dronesim.client.screens.arena.fray import ArenaEffects
from dronesim.client.screens.arena.tables import draw_scoreboard
from dronesim.client.screens.heat.flying import HeatScreen
from dronesim.client.screens.heat.waiting import draw_waiting
from dronesim.client.screens.heat.watching import WatchScreen
from dronesim.client.sound.acoustics import Listener, Scene
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.commands import Command
from dronesim.controls.hints import arena_hints, hint, stick_hints
from dronesim.controls.profile import DeviceKind
from dronesim.game.arena.shots import line_of_fire
from dronesim.garage.drone import Video
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.room_client import RoomClient
from dronesim.physics.events import Event
from dronesim.render.frame import Frame

AIMING_ZOOM = 0.5  # Of the field of view.
SIGHTED_AT = 20.0  # m. Where the sight is drawn for a camera that is not the drone's own.
HINT_SECONDS = 10.0
HIT_JOLT = 5.0  # As from a knock at so many m/s.


class _AimingZoom(Zoom):
    def advance(self, video: Video, seconds: float) -> None:
        super().advance(replace(video, zoom=AIMING_ZOOM), seconds)

    @property
    def depth(self) -> float:
        return (1 - self.narrowing) / (1 - AIMING_ZOOM)


def _join(screen: HeatScreen | WatchScreen) -> ArenaEffects:
    effects = ArenaEffects(screen.heat, screen, screen.peers, screen.app.speaker)
    screen.overlays.remove(screen.peers)
    screen.add(effects)
    return effects


def _with_fray(frame: Frame, effects: ArenaEffects) -> Frame:
    return dataclasses.replace(frame, glows=effects.glows(), wrecks=list(effects.wrecks.values()))


class ArenaScreen(HeatScreen):
    def __init__(self, app: App, session: RoomClient, heat: ClientHeat) -> None:
        super().__init__(app, session, heat)
        self.effects = _join(self)
        self.match = self.effects.match
        self.cameras.zoom = self._zoom = _AimingZoom()
        self._downed: DownedCamera | None = None
        self._before_aiming: CameraMode | None = None
        self._tapped = self._waiting = False
        self._health = self.match.scores[0].health
        self.commands.subscribe(Command.FIRE, self._tap)

    @property
    def down(self) -> bool:
        return self.heat.slot in self.match.downs

    def fly(self, seconds: float) -> list[Event]:
        inputs, flight = self.app.inputs, self.heat.flight
        waiting = bool(flight and flight.locked)
        if flight and self._waiting and not waiting:
            inputs.keyboard.throttle = 0.0
            if self.controller.wanted_mode in flight.modes:
                flight.set_mode(self.controller.wanted_mode)
        self._waiting = waiting
        self.match.press(self._tapped or inputs.held(Command.FIRE) or (self._by_radio and inputs.held(Command.RESTART)))
        self._tapped = False
        events = super().fly(seconds)
        inputs.locked &= not waiting  # A drone here is always in the air, so this is the time to change devices.
        return events

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.down:  # The flight's own motors still turn.
            self.app.speaker.hear(
                Scene(Listener(self.view.position, np.zeros(3), self.view.axes[:, 1]), self.effects.sounds())
            )

    def restart(self) -> None:
        self._tap() if self._by_radio else self.respawn()

    def respawn(self) -> None:
        self.match.give_up()

    def frame(self) -> Frame:
        frame = super().frame()
        if self.down:
            frame = dataclasses.replace(frame, drones=frame.drones[1:], sweep=None)
        return _with_fray(frame, self.effects)

    def sight(self, canvas: Canvas) -> Point | None:
        """The middle of the picture, when that is the drone's own."""
        if self.cameras.weights.get(CameraMode.FPV) == 1:
            return canvas.width / 2, canvas.height / 2
        pose, renderer = self.flight.pose, self.app.stage.renderer(self.heat.course)
        way = line_of_fire(pose, math.radians(self.flight.drone.camera_tilt))
        return marks.on_canvas(canvas, renderer, self.view, pose.position + SIGHTED_AT * way)

    def draw(self, canvas: Canvas) -> None:
        app, effects, renderer = self.app, self.effects, self.app.stage.renderer(self.heat.course)
        marks.draw_targets(canvas, renderer, self.view, effects, arrows=not self.down)
        if not self.down:
            self._draw_cockpit(canvas)
        hud.draw_readouts(canvas, effects)
        if self.heat.time == -math.inf:
            draw_waiting(canvas, self.session)
        if app.inputs.held(Command.SCOREBOARD):
            draw_scoreboard(canvas, effects, self.session.pings)
        else:
            hud.draw_calls(canvas, effects)

    def _draw_cockpit(self, canvas: Canvas) -> None:
        app, effects, renderer = self.app, self.effects, self.app.stage.renderer(self.heat.course)
        settings, inputs, bottom = app.settings.current, app.inputs, canvas.height - MARGIN
        marks.draw_hurt(canvas, self.view, effects)
        if self.match.in_play:
            marks.draw_lead(canvas, renderer, self.view, effects, self.flight.pose.position)
        if self.match.time > 0 and not self._waiting:
            shown = replace(settings.osd, crosshair=False, horizon=False, hints=False, sticks=False)
            self.osd.draw(canvas, renderer, self.view, replace(settings, osd=shown))
        if at := self.sight(canvas):
            marks.draw_sight(canvas, at, effects, self._zoom.depth)
        if self.heat.slot is not None:
            hud.draw_health(canvas, effects, self.heat.slot, bottom - 20)
        if settings.osd.hints and (left := min(HINT_SECONDS - self.match.time, 1.0)) > 0:
            hints = [*arena_hints(inputs), *stick_hints(inputs, self.controller.wanted_mode), hint(inputs, "Pause", Command.PAUSE)]
            draw_hint_row(canvas, (canvas.width / 2, bottom - 68), hints, left)

    @property
    def _by_radio(self) -> bool:
        return self.app.inputs.source.kind is DeviceKind.RADIO

    def _tap(self) -> None:
        """A press that is over before the frame still fires."""
        self._tapped = True

    def _move_camera(self, seconds: float) -> None:
        """Aiming is done through the drone's own camera, whichever the pilot flies by."""
        cameras, aiming = self.cameras, self.app.inputs.held(Command.ZOOM)
        if aiming and cameras.mode is not CameraMode.FPV:
            self._before_aiming, cameras.mode = cameras.mode, CameraMode.FPV
        elif not aiming and self._before_aiming:
            cameras.mode, self._before_aiming = self._before_aiming, None
        super()._move_camera(seconds)

    def _share_or_borrow_camera(self, seconds: float) -> None:
        super()._share_or_borrow_camera(seconds)
        if (slot := self.heat.slot) is None:
            return
        if (health := self.match.scores[slot].health) < self._health:
            self.cameras.shake.hit(HIT_JOLT)
        self._health = health
        if not (down := self.match.downs.get(slot)):
            self._downed = None
        elif not self._downed and (wreck := self.effects.wrecks.get(slot)):
            attacker = None if down.by is None else self.effects.drones[down.by]
            self._downed = DownedCamera(self.heat.course, self.view, wreck, attacker)
        if self._downed:
            self.view = self._downed.follow(seconds)


class ArenaWatchScreen(WatchScreen):
    def __init__(self, app: App, session: RoomClient, heat: ClientHeat) -> None:
        super().__init__(app, session, heat)
        self.effects = _join(self)
        self._downed: tuple[int, DownedCamera] | None = None

    def tend(self, seconds: float) -> None:
        super().tend(seconds)
        effects, slot = self.effects, self.effects.subject
        if slot is None or not (down := effects.match.downs.get(slot)) or not (wreck := effects.wrecks.get(slot)):
            self._downed = None
            return
        if not self._downed or self._downed[0] != slot:
            attacker = None if down.by is None else effects.drones[down.by]
            self._downed = slot, DownedCamera(self.heat.course, self.view, wreck, attacker)
        self.view = self._downed[1].follow(seconds)

    def frame(self) -> Frame:
        return _with_fray(super().frame(), self.effects)

    def draw_readouts(self, canvas: Canvas) -> None:
        effects, slot = self.effects, self.effects.subject
        marks.draw_targets(canvas, self.app.stage.renderer(self.heat.course), self.view, effects, arrows=False)
        if slot is not None and not self._downed:
            hud.draw_health(canvas, effects, slot, canvas.height - 140)
            if self.view.hides_target:
                marks.draw_hurt(canvas, self.view, effects)
                marks.draw_sight(canvas, (canvas.width / 2, canvas.height / 2), effects, 0.0)
        hud.draw_readouts(canvas, effects)
        if self.app.inputs.held(Command.SCOREBOARD):
            draw_scoreboard(canvas, effects, self.session.pings)
        else:
            hud.draw_calls(canvas, effects)
