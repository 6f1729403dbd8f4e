"""The rules that the host chooses."""

from msgspec.structs import replace

from dronesim.client.offers import POINTS, length_rows, limit_rows, points_text
from dronesim.client.screens.multiplayer.choices import save_rules
from dronesim.client.screens.multiplayer.pending_settings import PendingRoomSettings
from dronesim.client.shell.app import App
from dronesim.client.shell.theme import Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.controls.player_controller import MODE_NAMES
from dronesim.course.track import Track
from dronesim.net.client.room_client import RoomClient
from dronesim.net.lobby import DroneClass, RoomSettings
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.rules.formats import Format, RaceKind, StartRule

GAME_MODES = ("race", "arena")
KINDS = {RaceKind.FIRST_TO: "First to finish", RaceKind.QUALIFIER: "Qualifier", RaceKind.TIME_TRIAL: "Time trial"}
STARTS = {StartRule.HOLESHOT: "Holeshot", StartRule.FIRST_LAP: "First lap", StartRule.STAGGERED: "Staggered"}
START_NOTES = {
    StartRule.HOLESHOT: "Lap 1 begins at the first gate. The run from the grid counts in the total.",
    StartRule.FIRST_LAP: "Lap 1 runs from the grid, once round, to the line.",
    StartRule.STAGGERED: "Each pilot's clock starts at the first gate; in a qualifier, within 30 s.",
}
CLASSES = {
    DroneClass.OPEN: ("Open", "Any stock drone or build."),
    DroneClass.SPEC: ("Spec", "Everyone flies the track's own drone, with their own rates."),
    DroneClass.WHOOP: ("Whoop", "Propellers of up to 2 inches."),
    DroneClass.MICRO: ("Micro", "Propellers of over 2 inches, up to 4."),
    DroneClass.FIVE_INCH: ("5-inch", "Propellers of over 4 inches, up to 5.5."),
    DroneClass.LARGE: ("Large", "Propellers of over 5.5 inches."),
}


def summary(settings: RoomSettings, track: Track | None, pilots: int) -> dict[str, str]:
    rules, modes = settings.format.suited_to(track) if track else settings.format, settings.flight_modes
    return {
        settings.mode.title(): Limits.of(settings.options).title if settings.mode == "arena" else rules.title,
        **({} if settings.mode == "arena" else {"Timing": STARTS[rules.start]}),
        "Drone class": CLASSES[settings.drone_class][0],
        "Flight modes": "Any" if set(modes) == set(MODE_NAMES) else ", ".join(MODE_NAMES[mode] for mode in modes),
        "Collisions": "On" if settings.collisions else "Off",
        "Prop damage": "On" if settings.prop_damage else "Off",
        "Points": points_text(rules.points_for(max(pilots, settings.ai_fill)), 8),
    }


class RulesScreen(MenuScreen):
    """Edits a room's rules. Each change goes to the room at once, and is kept for this pilot's next room."""

    title = "Rules"

    def __init__(self, app: App, client: RoomClient, pending: PendingRoomSettings) -> None:
        super().__init__(app)
        self._client, self._pending = client, pending
        self._before = self._last = pending.settings  # Kept here: the room may be gone when this screen closes.

    def close(self) -> None:
        if self._last != self._before:
            save_rules(self._last, self.app.notices.post)

    def build(self, ui: Ui, area: Rect) -> None:
        heat, drones, field = area.columns(1, 1, 1)
        settings = self._heat(ui, heat, self._pending.settings)
        self._last = self._field(ui, field, self._drones(ui, drones, settings))
        self._pending.configure(self._last)

    def _heat(self, ui: Ui, room: Rect, settings: RoomSettings) -> RoomSettings:
        ui.heading(room.cut_top(20), "The heat")
        mode = ui.choice(room.cut_top(), "Mode", GAME_MODES, settings.mode, str.title)
        if mode != "arena":
            return replace(settings, mode=mode, format=self._format(ui, room, settings.format))
        limits = limit_rows(ui, room, Limits.of(settings.options))
        ui.paragraph(room.inset(2, 4), "Tag each other with shots. It takes two drones; AI pilots count.", 15)
        return replace(settings, mode=mode, options=limits.options)

    def _format(self, ui: Ui, room: Rect, rules: Format) -> Format:
        circuit = self._client.track is None or self._client.track.circuit
        kind = ui.choice(room.cut_top(), "Format", list(KINDS), rules.kind, KINDS.__getitem__)
        rules = length_rows(ui, room, replace(rules, kind=kind), circuit=circuit, usual_laps=rules.laps)
        if kind is RaceKind.QUALIFIER and circuit:
            rules = replace(
                rules, consecutive=ui.choice(room.cut_top(), "Laps in a row", range(1, 6), rules.consecutive)
            )
        start = ui.choice(room.cut_top(), "Timing", list(STARTS), rules.start, STARTS.__getitem__)
        ending = f" The race ends {rules.countdown:g} s after the winner finishes." if kind is RaceKind.FIRST_TO else ""
        ui.paragraph(room.inset(2, 4), START_NOTES[start] + ending, 15)
        return replace(rules, start=start)

    def _drones(self, ui: Ui, room: Rect, settings: RoomSettings) -> RoomSettings:
        ui.heading(room.cut_top(20), "Drones")
        kind = ui.choice(room.cut_top(), "Class", list(CLASSES), settings.drone_class, lambda each: CLASSES[each][0])
        collisions = ui.toggle(room.cut_top(), "Mid-air collisions", settings.collisions)
        damage = ui.toggle(room.cut_top(), "Prop damage", settings.prop_damage)
        ui.paragraph(room.cut_top(48).inset(2, 4), CLASSES[kind][1], 15)
        ui.heading(room.cut_top(20), "Flight modes allowed")
        allowed = settings.flight_modes
        modes = tuple(mode for mode, name in MODE_NAMES.items() if ui.toggle(room.cut_top(), name, mode in allowed))
        if not modes:
            self.app.notices.post("At least one flight mode must be allowed")
        modes = modes if modes and set(modes) != set(allowed) else allowed
        return replace(settings, drone_class=kind, collisions=collisions, prop_damage=damage, flight_modes=modes)

    def _field(self, ui: Ui, room: Rect, settings: RoomSettings) -> RoomSettings:
        lobby, rules = self._client.lobby, settings.format
        ui.heading(room.cut_top(20), "AI pilots")
        sizes = (0, *range(2, (lobby.seats if lobby else 0) + 1))
        fill = ui.choice(room.cut_top(), "Fill the field", sizes, settings.ai_fill, lambda n: f"To {n}" if n else "No")
        skill = ui.choice(room.cut_top(), "Skill", list(Skill), settings.ai_skill, str.title)
        ui.paragraph(room.cut_top(98).inset(2, 4), "They take the places that people leave empty.", 15)
        ui.heading(room.cut_top(20), "Points across heats")
        points = ui.choice(room.cut_top(), "Points", POINTS, rules.points, points_text)
        heats = lobby.heats if lobby else 0
        if ui.button(room.cut_top(), "Clear the points", icon=Icon.RESTART, enabled=heats > 0):
            self.confirm("Clear the points?", "Everyone starts again from nothing.", "Clear", self._client.reset_points)
        return replace(settings, ai_fill=fill, ai_skill=skill, format=replace(rules, points=points))
