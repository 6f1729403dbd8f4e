"""Setting up a match against bots."""

from concurrent.futures import Future, ThreadPoolExecutor

from msgspec.structs import replace

from dronesim.client.shell.app import App
from dronesim.client.screens.arena.alone import AloneScreen
from dronesim.client.screens.choosing import DroneScreen, ModeScreen, TrackScreen, mode_name
from dronesim.client.selection import chosen_plan
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import GAP, ROW, MenuScreen, Rect, Ui
from dronesim.client.shell.drawing import draw_keycaps, keycaps_width
from dronesim.controls.hints import arena_hints
from dronesim.game.race_pilots import MAX_OPPONENTS
from dronesim.net.alone import Alone
from dronesim.net.entries import entry_of, settled_entry
from dronesim.net.lobby import DroneClass, Entry, RoomSettings
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.arena_choices import load_choices, save_choices
from dronesim.rules.arena import DAMAGE, FULL_HEALTH, KILL_LIMITS, TIME_LIMITS, Limits, minutes_text
from dronesim.storage.errors import InputError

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


def play_alone(app: App) -> None:
    app.push(SetupScreen(app))


def limit_rows(ui: Ui, room: Rect, limits: Limits, height: float = ROW) -> Limits:
    """Cuts two rows off the top of `room`."""
    times = sorted({*TIME_LIMITS, limits.seconds})
    counts = sorted({*KILL_LIMITS, limits.kills}, key=lambda count: (not count, count))
    seconds = ui.choice(room.cut_top(height), "Time limit", times, limits.seconds, minutes_text)
    return Limits(
        seconds, ui.choice(room.cut_top(height), "Kill limit", counts, limits.kills, lambda n: str(n or "None"))
    )


class SetupScreen(MenuScreen):
    title = "Arena"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.choices = self._saved = load_choices(app.notices.post)
        self._making: Future[Alone] | None = None
        self._jobs = ThreadPoolExecutor(1, "arena")
        self.ui.set_focus("start")

    def shown(self) -> None:
        super().shown()
        self._plan = chosen_plan(self.app.settings.current, self.app.notices.post)
        self.app.window.set_subject("Arena")

    def close(self) -> None:
        self._save()
        if self._making:
            self._making.add_done_callback(lambda done: None if done.exception() else done.result().close())
        self._jobs.shutdown(wait=False)

    def update(self, seconds: float) -> None:
        if (making := self._making) and making.done():
            self._making = None
            self.app.push(AloneScreen(self.app, making.result(), self.start))

    def start(self) -> None:
        if self._making:
            return
        self._save()
        plan, chosen = self._plan, self.choices
        try:
            entry = entry_of(plan.stock[0] if plan.stock else "", plan.drone)
        except InputError:
            self.app.notices.post("The arena takes stock drones and builds of stock parts: the track's own is lent")
            entry = settled_entry(Entry(tune=plan.drone.tune), plan.track, DroneClass.OPEN)
        settings = RoomSettings(
            "arena",
            collisions=chosen.collisions,
            prop_damage=self.app.settings.current.flying.prop_damage,
            ai_fill=chosen.bots + 1,
            ai_skill=chosen.skill,
            options=chosen.limits.options,
        )
        self._making = self._jobs.submit(Alone, "You", entry, plan.track, settings)

    def build(self, ui: Ui, area: Rect) -> None:
        ui.label(area.cut_top(24), "Shoot the bots down before they do it to you.", 17, MUTED)
        for skill, place in zip(Skill, area.cut_top(82, 2 * GAP).columns(1, 1, 1, 1), strict=True):
            self._skill_card(ui, place, skill)
        rules, flying, advice = area.columns(1, 1, 1)
        label = "Getting ready" if self._making else "Start"
        if ui.button(rules.cut_bottom(56), label, icon=Icon.PLAY, primary=True, size=26, key="start"):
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
        for label, icon, detail, screen in (
            ("Track", Icon.FLAG, self._plan.track.name, TrackScreen),
            ("Drone", Icon.DRONE, self._plan.drone.name, DroneScreen),
            ("Flight mode", Icon.SLIDERS, mode_name(self._plan.mode), ModeScreen),
        ):
            if ui.button(room.cut_top(), label, icon=icon, detail=detail):
                self.app.push(screen(self.app))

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
