"""The replay player: the picture, and a bar of controls that can be put away."""

from bisect import bisect_right
from pathlib import Path

import pygame

from dronesim.camera.manager import STEERED_MODES, CameraMode
from dronesim.camera.steered import Steering
from dronesim.client.osd import SPEED_UNITS, clock_text
from dronesim.client.osd.prompts import draw_video_warning
from dronesim.client.screens.replays.playback import SPEEDS, Playback
from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.apply import shortest_frame
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.drawing import draw_hint_row, draw_name_tags, draw_sticks
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WHITE, Face, Icon, faded
from dronesim.client.steering import CAMERA_NAMES, Steerer
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.page import Page
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.hints import Hint, hint
from dronesim.controls.player_controller import MODE_NAMES, SWITCH_COMMANDS
from dronesim.render.replay_player import ReplayPlayer
from dronesim.replay.reader import Replay, read_replay

BAR_HEIGHT, MOST_MARKS = 56, 200
SKIP_SECONDS = 1.0  # For a press of left or right; held, it hurries.
HINTS_SHOWN = 5.0


def open_player(app: App, path: Path) -> "PlayerScreen":
    screen = PlayerScreen(app, read_replay(path))
    app.push(screen)
    return screen


def time_text(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


class PlayerScreen(Page):
    has_scene = True

    def __init__(self, app: App, replay: Replay) -> None:
        super().__init__(app)
        self.replay, self.playback = replay, Playback(app, replay)
        self.player = self.playback.player
        self.shows_sticks = True
        self.shortest_frame = shortest_frame(app.settings.current)
        self._steerer = Steerer(app.inputs)
        self._scrubbing = self._dragging_view = False
        self.ui.set_focus("play")
        self.commands.subscribe(Command.NEXT_CAMERA, self.player.cameras.next_mode)
        app.stage.renderer(self.player.course)

    def hints(self) -> list[Hint]:
        if self.app.inputs.source is not self.app.inputs.keyboard:
            return super().hints()
        camera = hint(self.app.inputs, "Camera", Command.NEXT_CAMERA)
        return [*super().hints(), Hint((",", "."), "Step"), Hint(("-", "="), "Speed"), camera, Hint(("H",), "Hide")]

    def update(self, seconds: float) -> None:
        if self._dragging_view:
            steering = self._steerer.read(self.app.events, self.app.window.size[1], seconds)
            self.player.cameras.steer(Steering(drag=steering.drag), seconds)
        self.playback.update(seconds, held=self._scrubbing)
        if self.read_keys():
            self.app.push(CleanView(self.app, self))

    def read_keys(self) -> bool:
        """Handle the keys that video players share. Returns whether the one that hides the controls was pressed."""
        keys = [event.key for event in self.app.events if event.type == pygame.KEYDOWN]
        for key in keys:
            if key in (pygame.K_COMMA, pygame.K_PERIOD):
                self.playback.step(1 if key == pygame.K_PERIOD else -1)
            elif key in (pygame.K_MINUS, pygame.K_EQUALS, pygame.K_PLUS):
                self.playback.change_speed(-1 if key == pygame.K_MINUS else 1)
        return pygame.K_h in keys

    def draw_scene(self) -> None:
        blur = self.app.settings.current.effects.motion_blur and not self.playback.paused
        self.app.stage.draw(self.player.course, self.player.frame(blur=blur))

    def compose(self, ui: Ui, whole: Rect) -> None:
        """Lay out the controls. The middle is left clear: the chase camera has its drone low down there."""
        canvas, player = ui.canvas, self.player
        draw_names(canvas, self.app, player)
        draw_video_warning(canvas, player.view)
        bar = whole.cut_bottom(BAR_HEIGHT, 0)
        canvas.box(bar.at, (bar.width, bar.height + 0.5), faded(INK, 0.85))
        bar, room = bar.inset(MARGIN, 7), whole.inset(MARGIN, 20)
        self._transport(ui, bar)
        self._timeline(ui, bar)
        heading = room.cut_top(60)
        self._options(ui, room.cut_left(290))
        self._heading(ui, heading)
        draw_laps(canvas, player, 72)
        draw_speed(canvas, self.app, player, whole.bottom - 14)
        if self.shows_sticks:
            draw_gimbals(canvas, self.app, player, whole.bottom - 14)
        self._dragging_view = ui.interact(whole, "", "picture", focusable=False).dragged_to is not None

    def _heading(self, ui: Ui, room: Rect) -> None:
        card, watched = self.replay.card, self.player.watched
        title = card.name or card.track
        facts = "  ·  ".join((card.called(watched.trace.name), watched.drone.name, card.kind.capitalize()))
        width = max(ui.canvas.measure(title, 24, Face.DISPLAY), ui.canvas.measure(facts, 15, Face.TEXT))
        plate = room.cut_left(min(width + 30, 480))
        ui.canvas.box(plate.at, plate.size, PANEL, 8)
        first, second = plate.inset(14, 6).rows(3, 2, gap=0)
        ui.label(first, title, 24, WHITE, Face.DISPLAY)
        ui.label(second, facts, 15, MUTED)
        buttons = room.cut_top(40)
        back, hide = buttons.cut_right(110), buttons.cut_right(170)
        steered = self.player.cameras.mode in STEERED_MODES
        if ui.button(hide, "Move camera" if steered else "Hide controls", icon=Icon.EYE, size=16, key="hide"):
            self.app.push(CleanView(self.app, self))
        if ui.button(back, "Back", icon=Icon.LEFT, size=16):
            self.back()

    def _timeline(self, ui: Ui, rect: Rect) -> None:
        canvas, player, length = ui.canvas, self.player, max(self.player.length, 1e-3)
        clock = rect.cut_right(172, 12)
        widget, track = ui.interact(rect, "Time", adjusts=True), rect.inset(12, rect.height / 2 - 3)
        self._scrubbing = widget.dragged_to is not None
        if widget.dragged_to:
            player.seek(length * (widget.dragged_to[0] - track.x) / track.width)
        elif widget.step:
            hurry = max(length / 100, 1.0) if ui.gesture.repeats > 12 else 1.0
            player.seek(player.time + widget.step * SKIP_SECONDS * hurry)
        elif widget.accepted:
            self.playback.toggle()
        canvas.outline(rect.at, rect.size, faded(ACCENT, widget.glow), 6, 2)
        ui.meter(track, player.time / length)
        trace, y = player.watched.trace, track.centre[1]
        for time in {time for lap in trace.laps[:MOST_MARKS] for time in (lap.start, lap.end)}:
            canvas.box((track.x + track.width * time / length - 1, y - 9), (2, 18), WHITE)
        for contact in [contact for contact in player.watched.contacts if contact.crash][:MOST_MARKS]:
            x = track.x + track.width * contact.time / length
            canvas.polygon([(x - 5, y - 14), (x + 5, y - 14), (x, y - 5)], BAD)
        canvas.disc((track.x + track.width * player.time / length, y), 8 + 2 * widget.glow, WHITE)
        total = f"/ {time_text(player.length)}"
        ui.label(clock.cut_right(canvas.measure(total, 18, Face.TEXT) + 1, 6), total, 18, MUTED)
        ui.label(clock, time_text(player.time), 20, WHITE, Face.BOLD, RIGHT)

    def _transport(self, ui: Ui, row: Rect) -> None:
        playback = self.playback
        if _icon_button(ui, row.cut_left(52), Icon.STEP_BACK, "step back"):
            playback.step(-1)
        if _icon_button(ui, row.cut_left(72), Icon.PLAY if playback.paused else Icon.PAUSE, "play"):
            playback.toggle()
        if _icon_button(ui, row.cut_left(52, 12), Icon.STEP_ON, "step on"):
            playback.step(1)

    def _options(self, ui: Ui, column: Rect) -> None:
        playback, player = self.playback, self.player
        speed, camera, drone, sticks = (column.cut_top(36, 4) for _ in range(4))
        playback.speed = ui.choice(speed, "Speed", SPEEDS, playback.speed, lambda speed: f"{speed:g}×")
        cameras = player.cameras
        mode = ui.choice(camera, "Camera", tuple(CameraMode), cameras.mode, CAMERA_NAMES.__getitem__)
        if mode is not cameras.mode:
            cameras.mode = mode
        called = self.replay.card.called
        actor = ui.choice(drone, "Drone", player.actors, player.watched, lambda actor: called(actor.trace.name))
        if actor is not player.watched:
            player.watch(actor)
        if steps := ui.take(MenuCommand.NEXT_TAB) - ui.take(MenuCommand.PREVIOUS_TAB):
            playback.next_drone(steps)
        self.shows_sticks = ui.toggle(sticks, "Sticks", self.shows_sticks)


def _icon_button(ui: Ui, rect: Rect, icon: Icon, key: str) -> bool:
    widget = ui.card(rect, key)
    ui.icon(rect, icon, 18, ACCENT if widget.focused else WHITE)
    return widget.activated


class CleanView(Screen):
    """The replay with no controls over it. The keys and sticks that work them now move the camera."""

    def __init__(self, app: App, screen: PlayerScreen) -> None:
        super().__init__(app, passing=SWITCH_COMMANDS)
        self._screen, self._cameras = screen, screen.player.cameras
        self._steerer, self._age = Steerer(app.inputs), 0.0
        self.shortest_frame = screen.shortest_frame
        self.commands.subscribe(Command.NEXT_CAMERA, self._next_camera)
        self.commands.subscribe(MenuCommand.ACCEPT, screen.playback.toggle)
        self.commands.subscribe(MenuCommand.NEXT_TAB, screen.playback.next_drone)
        self.commands.subscribe(Command.PAUSE, self.leave)
        self.commands.subscribe(MenuCommand.BACK, self.leave)

    def update(self, seconds: float) -> None:
        app, steered = self.app, self._cameras.mode in STEERED_MODES
        self._age += seconds
        self.shows_pointer = steered or self._age < HINTS_SHOWN
        self._cameras.zoom.held = app.inputs.held(Command.ZOOM)
        self._cameras.steer(self._steerer.read(app.events, app.window.size[1], seconds), seconds)
        self._screen.playback.update(seconds)
        buttons = {event.button for event in app.events if event.type == pygame.MOUSEBUTTONDOWN}
        if (
            self._screen.read_keys()
            or pygame.BUTTON_RIGHT in buttons
            or (pygame.BUTTON_LEFT in buttons and not steered)
        ):
            self.leave()
        else:
            app.inputs.read_gestures(seconds)  # A radio's way back.

    def draw(self, canvas: Canvas) -> None:
        inputs, mode, screen = self.app.inputs, self._cameras.mode, self._screen
        opacity = min(max(1 + HINTS_SHOWN - self._age, 0.0), 1.0)
        draw_video_warning(canvas, screen.player.view)
        if screen.shows_sticks:
            draw_gimbals(canvas, self.app, screen.player, canvas.height - 24 - 44 * min(3 * opacity, 1))
        hints = self._steerer.hints(mode) if mode in STEERED_MODES else []
        hints += [hint(inputs, f"Camera: {CAMERA_NAMES[mode]}", Command.NEXT_CAMERA)]
        hints += [hint(inputs, "Play" if screen.playback.paused else "Pause", MenuCommand.ACCEPT)]
        hints += [Hint((*hint(inputs, "", Command.PAUSE).controls, "Right click"), "Controls")]
        draw_hint_row(canvas, (canvas.width / 2, canvas.height - 38), hints, opacity)

    def close(self) -> None:
        self._cameras.zoom.held = False

    def _next_camera(self) -> None:
        self._cameras.next_mode()
        self._age = 0.0


MARGIN, LAPS_SHOWN = 24, 5


def draw_names(canvas: Canvas, app: App, player: ReplayPlayer) -> None:
    renderer = app.stage.renderer(player.course)
    places = ((player.replay.card.called(each.trace.name), each.state.position) for each in player.present[1:])
    draw_name_tags(canvas, ((name, *renderer.project(player.view, canvas.pixels, at)) for name, at in places))


def draw_gimbals(canvas: Canvas, app: App, player: ReplayPlayer, bottom: float) -> None:
    sticks = player.watched.trace.sticks_at(player.time)
    draw_sticks(canvas, (MARGIN + 84, bottom - 40), sticks, app.inputs.source.stick_mode, side=80)


def draw_speed(canvas: Canvas, app: App, player: ReplayPlayer, bottom: float) -> None:
    (per_speed, unit), watched = SPEED_UNITS[app.settings.current.display.units], player.watched
    right = canvas.width - MARGIN
    canvas.box((right - 150, bottom - 66), (150, 66), PANEL, 8)
    canvas.text((right - 62, bottom - 43), f"{per_speed * watched.state.speed:.0f}", 34, WHITE, Face.DISPLAY, RIGHT)
    canvas.text((right - 54, bottom - 38), unit, 16, MUTED)
    mode = MODE_NAMES[watched.trace.mode_at(player.time)] if watched.state.armed else "Disarmed"
    canvas.text((right - 75, bottom - 15), f"{mode}  ·  {watched.state.volts:.1f} V", 14, MUTED, Face.TEXT, CENTRE)


def draw_laps(canvas: Canvas, player: ReplayPlayer, top: float) -> None:
    """Draw the lap under way, above those flown by now."""
    trace, now = player.watched.trace, player.time
    done = trace.laps[: bisect_right(trace.laps, now, key=lambda lap: lap.end)]
    best = min((lap.seconds for lap in done), default=None)
    rows = [(f"Lap {n}", lap.seconds, lap.seconds == best) for n, lap in enumerate(done, 1)][-LAPS_SHOWN:]
    passed = bisect_right(trace.passes, now, key=lambda passed: passed.time)
    begun = next((trace.passes[n].time for n in range(passed - 1, -1, -1) if trace.passes[n].index == 0), None)
    under_way = begun is not None and (not done or begun >= done[-1].end)
    if not (rows or under_way):
        return
    left, right = canvas.width - MARGIN - 190, canvas.width - MARGIN - 14
    canvas.box((left, top), (190, 16 + 36 * under_way + 24 * len(rows)), PANEL, 8)
    if begun is not None and under_way:
        canvas.text((left + 14, top + 26), f"Lap {len(done) + 1}", 16, ACCENT)
        canvas.text((right, top + 26), clock_text(now - begun), 26, WHITE, Face.DISPLAY, RIGHT)
    for row, (label, seconds, is_best) in enumerate(reversed(rows)):
        y = top + 20 + 36 * under_way + 24 * row
        canvas.text((left + 14, y), f"{label}  best" if is_best else label, 16, GOOD if is_best else MUTED, Face.TEXT)
        canvas.text((right, y), clock_text(seconds), 17, GOOD if is_best else WHITE, align=RIGHT)
