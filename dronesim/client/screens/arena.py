"""A match against bots: setting it up, and its results."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from dronesim.client.flight.arena.hud import ArenaPilotHud
from dronesim.client.flight.arena.tables import arena_table
from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.offers import limit_rows, mode_name
from dronesim.client.plan import chosen_plan
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import RIGHT
from dronesim.client.shell.drawing import draw_keycaps, keycaps_width
from dronesim.client.shell.routes import Route
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import GAP, MenuScreen, Rect, Ui
from dronesim.controls.hints import arena_hints
from dronesim.game.events import GameEvent
from dronesim.game.modes.arena import ArenaMode, arena_track
from dronesim.game.race_pilots import LIVERIES, MAX_OPPONENTS, painted
from dronesim.game.session import Opponent, Result
from dronesim.net.entries import drone_of, house_entry
from dronesim.net.lobby import DroneClass
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.arena_choices import load_choices, save_choices
from dronesim.replay.header import YOU
from dronesim.rules.arena import DAMAGE, FULL_HEALTH, Limits

SKILL_NOTES = {
    Skill.ROOKIE: "Slow, and often misses.",
    Skill.CLUB: "Hits what flies straight.",
    Skill.PRO: "Quick, and leads its shots.",
    Skill.ACE: "Seldom misses or rests.",
}
ADVICE = (
    f"{FULL_HEALTH // DAMAGE} hits bring a drone down. The gun points where the camera does, so lean forward to aim "
    "level, or attack from below. Put the sight on the small ring ahead of a moving target."
)


class ArenaSetupScreen(MenuScreen):
    """The menu that sets up a solo match: the bots, the limits, and how to play."""

    title = "Arena"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.choices = self._saved = load_choices(app.notices.post)
        self.ui.set_focus("start")

    def shown(self) -> None:
        super().shown()
        self._plan = chosen_plan(self.app.settings.current, self.app.notices.post)
        self.app.window.set_subject("Arena")

    def close(self) -> None:
        self._save()

    def start(self) -> None:
        """Begin a match. The bots fly the track's own drone."""
        self._save()
        chosen, drone = self.choices, drone_of(house_entry(self._plan.track, DroneClass.OPEN))
        liveries = list(LIVERIES.items())[: chosen.bots]
        bots = [Opponent(name, colour, painted(drone, colour), skill=chosen.skill) for name, colour in liveries]
        plan = dataclasses.replace(self._plan, track=arena_track(self._plan.track), opponents=bots)
        rules = {"collisions": chosen.collisions, "prop_damage": self.app.settings.current.flying.prop_damage}
        hud = partial(SoloArenaHud, limits=chosen.limits)
        start_flight(self.app, plan, ArenaMode(chosen.limits), hud, returns_to="Leave the match", **rules)

    def build(self, ui: Ui, area: Rect) -> None:
        ui.label(area.cut_top(24), "Shoot the bots down before they do it to you.", 17, MUTED)
        for skill, place in zip(Skill, area.cut_top(82, 2 * GAP).columns(1, 1, 1, 1), strict=True):
            self._skill_card(ui, place, skill)
        rules, flying, advice = area.columns(1, 1, 1)
        if ui.button(rules.cut_bottom(56), "Start", icon=Icon.PLAY, primary=True, size=26, key="start"):
            self.start()
        self._rules(ui, rules)
        self._flying(ui, flying)
        self._advice(ui, ui.panel(advice))

    def _skill_card(self, ui: Ui, place: Rect, skill: Skill) -> None:
        chosen = skill is self.choices.skill
        if ui.card(place, skill.title(), selected=chosen).activated:
            self.choices = replace(self.choices, skill=skill)
        room = place.inset(16, 13)
        ui.icon(room.cut_left(30, 10), Icon.SIGHT, 17 + 3 * list(Skill).index(skill), ACCENT if chosen else MUTED)
        ui.label(room.cut_top(32, 2), skill.title(), 27, WHITE, Face.DISPLAY)
        ui.label(room, SKILL_NOTES[skill], 16, MUTED)

    def _rules(self, ui: Ui, room: Rect) -> None:
        ui.heading(room.cut_top(20), "Match")
        bots = ui.choice(room.cut_top(), "Bots", range(1, MAX_OPPONENTS + 1), self.choices.bots)
        limits = limit_rows(ui, room, self.choices.limits)
        collisions = ui.toggle(room.cut_top(), "Mid-air collisions", self.choices.collisions)
        self.choices = replace(self.choices, bots=bots, limits=limits, collisions=collisions)

    def _flying(self, ui: Ui, room: Rect) -> None:
        ui.heading(room.cut_top(20), "Flying")
        for label, icon, detail, route in (
            ("Track", Icon.FLAG, self._plan.track.name, Route.TRACK),
            ("Drone", Icon.DRONE, self._plan.drone.name, Route.DRONE),
            ("Flight mode", Icon.SLIDERS, mode_name(self._plan.mode), Route.FLIGHT_MODE),
        ):
            if ui.button(room.cut_top(), label, icon=icon, detail=detail):
                self.app.go(route)

    def _advice(self, ui: Ui, room: Rect) -> None:
        ui.heading(room.cut_top(20), "How to play")
        for each in arena_hints(self.app.inputs):
            row = room.cut_top(28, 4)
            caps = row.cut_right(keycaps_width(ui.canvas, each.controls))
            draw_keycaps(ui.canvas, (caps.x, caps.centre[1]), each.controls)
            ui.label(row, f"{each.action}, while held", 18)
        room.cut_top(8, 0)
        ui.paragraph(room, ADVICE, 17)

    def _save(self) -> None:
        if self.choices != self._saved:
            save_choices(self.choices, self.app.notices.post)
            self._saved = self.choices


class SoloArenaHud(ArenaPilotHud):
    """A solo match's HUD, which also leads to its results."""

    def update(self, seconds: float, events: Sequence[GameEvent]) -> None:
        super().update(seconds, events)
        if result := self._screen.session.result:
            self._screen.cover(ArenaResultsScreen(self._screen, result, self.match.limits))


class ArenaResultsScreen(MenuScreen):
    """The table of a solo match, and the pilot's own figures."""

    title = "Results"
    shade = 0.7

    def __init__(self, match: FlightScreen, results: Result, limits: Limits) -> None:
        super().__init__(match.app)
        self._match, self._results, self._limits = match, results, limits
        self.ui.set_focus("Play again")

    def back(self) -> None:
        self._match.leave()

    def build(self, ui: Ui, area: Rect) -> None:
        (table, side), results, session = area.columns(66, 34), self._results, self._match.session
        arena_table(ui, table, results, YOU)
        if ui.button(side.cut_bottom(46), "Change the match", icon=Icon.SLIDERS):
            self.back()
        if ui.button(side.cut_bottom(56), "Play again", icon=Icon.RESTART, primary=True, size=24):
            self.leave()
            self._match.restart()
        rank = next(each.rank for each in results.standings if each.name == YOU)
        shared, room = sum(each.rank == rank for each in results.standings) > 1, ui.panel(side)
        verdict = ("A draw" if shared else "You win") if rank == 1 else f"{rank} of {len(results.standings)}"
        ui.heading(room.cut_top(20), session.track.name)
        ui.label(room.cut_top(64, 2), verdict, 56, ACCENT if rank == 1 else WHITE, Face.DISPLAY)
        skill = str(session.participants[-1].skill).title()
        ui.label(room.cut_top(24, 18), f"{self._limits.title}  ·  {skill} bots", 17, MUTED)
        for column, figure in results.scores[YOU].items():
            row = room.cut_top(32, 4)
            ui.label(row.cut_right(90), f"{figure:.0f}", 25, WHITE, Face.DISPLAY, RIGHT)
            ui.label(row, column.title(), 18)
