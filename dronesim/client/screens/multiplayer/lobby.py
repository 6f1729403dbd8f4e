"""The lobby: a room between heats. It owns the room's client, and polls it under every screen above."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from dronesim.client.plan import FIRST_TRACK
from dronesim.client.screens.multiplayer.choices import load_rules
from dronesim.client.screens.multiplayer.keeping import KeepButton
from dronesim.client.screens.multiplayer.pending_settings import PendingRoomSettings
from dronesim.client.screens.multiplayer.room_flow import RoomFlow
from dronesim.client.screens.multiplayer.rules import RulesScreen, summary
from dronesim.client.screens.multiplayer.widgets import (
    CROWN_ICON,
    PING_WIDTH,
    ask_to_leave,
    draw_ping,
    draw_state,
    go_button,
    icon_button,
)
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.routes import Route
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, WARNING_ICON, WHITE, Face, Icon, faded
from dronesim.client.track_card import credit_text
from dronesim.client.track_plan import TrackPlan
from dronesim.client.ui import GAP, MenuScreen, Rect, Ui
from dronesim.client.ui.dialogs import Dialog
from dronesim.course.track import Track, load_track
from dronesim.net.client.room_client import RoomClient
from dronesim.net.lobby import NICKNAME_LENGTH, DroneClass, Lobby, Member, plain
from dronesim.storage.errors import InputError
from dronesim.storage.folders import find_file

ROW = 42


class LobbyScreen(MenuScreen):
    back_label = "Leave"

    def __init__(
        self,
        app: App,
        client: RoomClient,
        close: Callable[[], object],
        renamed: Callable[[str], object],
        *,
        founder: bool = False,
    ) -> None:
        """Open the lobby. A `founder` has just made the room, which starts on their last track and rules."""
        super().__init__(app)
        self.client, self._renamed = client, renamed
        self.closing.callback(close)
        self._keep = KeepButton(app)
        self.pending, self._flow = PendingRoomSettings(app, client), RoomFlow(self, client, self.go, self._keep)
        self._plan: tuple[Track, TrackPlan | None] | None = None
        self.ui.set_focus("go")
        self.each_frame(self._poll)
        if founder:
            self._bring_track(app.settings.current.chosen.track or FIRST_TRACK)
            if client.lobby and (rules := load_rules(app.notices.post)):
                self.pending.configure(replace(rules, ai_fill=min(rules.ai_fill, client.lobby.seats)))

    def shown(self) -> None:
        super().shown()
        self.app.window.set_subject("Lobby")

    def back(self) -> None:
        ask_to_leave(self, self.client)

    def go(self) -> None:
        """Start a heat as the host; as anyone else, toggle being ready."""
        client = self.client
        if not ((lobby := client.lobby) and (you := client.you)):
            return
        self.pending.send()
        late = [each.name for each in lobby.pilots if each.fault or not (each.ready or each is you)]
        if not client.hosting:
            client.set_ready(not you.ready and client.track is not None)
        elif late:
            text = f"Not ready: {', '.join(late)}. They will watch this heat, and can fly the next."
            self.app.push(
                Dialog(self.app, "Start anyway?", text, {"Wait": None, "Start": partial(client.start, force=True)})
            )
        else:
            client.start()

    def build(self, ui: Ui, area: Rect) -> None:
        if not ((lobby := self.client.lobby) and (you := self.client.you)):
            return
        self.title = plain(lobby.name)
        left, right = area.columns(62, 38)
        own = left.cut_bottom(2 * ROW + GAP, 12)
        self._members(ui, ui.panel(left), lobby, you)
        self._own_choices(ui, own, lobby, you)
        if go_button(ui, right.cut_bottom(56, 12), self.client, "Start"):
            self.go()
        if self.client.hosting:
            course, rules = right.cut_bottom(ROW).columns(1, 1, gap=GAP)
            if ui.button(course, "Course", icon=Icon.FLAG):
                self.app.go(Route.TRACK, "Course", lobby.track.id, self._choose_track)
            if ui.button(rules, "Rules", icon=Icon.SLIDERS):
                self.app.push(RulesScreen(self.app, self.client, self.pending))
        if self.client.track and self.client.track_is_foreign:
            self._keep.draw(ui, right.cut_bottom(ROW), lobby.track.id, self.client.track)
        self._heat(ui, ui.panel(right), lobby)

    def _members(self, ui: Ui, room: Rect, lobby: Lobby, you: Member) -> None:
        pilots, head = lobby.pilots, room.cut_top(24, 6)
        watching = len(lobby.members) - len(pilots)
        if self.client.results and ui.button(head.cut_right(140).inset(0, -3), "Last results", size=15):
            self._flow.show_results()
        if lobby.heats:
            after = f"Points after {lobby.heats} heat{'s' if lobby.heats > 1 else ''}"
            ui.label(head.cut_right(190), after, 15, MUTED, align=RIGHT)
        ui.heading(head, f"Pilots  {len(pilots)} / {lobby.seats}" + (f"  ·  {watching} watching" if watching else ""))
        if you.fault and not you.spectating:
            draw_state(ui, room.cut_bottom(22), WARNING_ICON, f"Choose another drone: {plain(you.fault)}", BAD)
        members = sorted(lobby.members, key=lambda each: each.spectating)
        filled = max(self.pending.settings.ai_fill - len(pilots), 0)
        for index, row in ui.rows(room, "members", len(members) + bool(filled), 36):
            if index < len(members):
                self._member(ui, row, lobby, members[index], you)
            else:
                ui.canvas.outline(row.at, row.size, faded(WHITE, 0.15), 6)
                skill = self.pending.settings.ai_skill.title()
                ui.label(row, f"and {filled} AI pilot{'s' if filled > 1 else ''}: {skill}", 16, MUTED, align=CENTRE)

    def _member(self, ui: Ui, row: Rect, lobby: Lobby, member: Member, you: Member) -> None:
        kick = row.cut_right(row.height, 6) if self.client.hosting else None
        if kick and member is not you and icon_button(ui, kick, Icon.CROSS, f"Kick {member.name}"):
            self.confirm(
                f"Kick {member.name}?",
                "They leave the room at once.",
                "Kick",
                partial(self.client.kick, member.id),
            )
        ui.canvas.box(row.at, row.size, faded(ACCENT, 0.16) if member is you else faded(WHITE, 0.06), 6)
        if member is you:
            ui.canvas.outline(row.at, row.size, ACCENT, 6, 1.5)
        row = row.inset(10, 0)
        draw_ping(ui, row.cut_right(PING_WIDTH, 6), self.client.pings.get(member.id))
        state, host = row.cut_right(116, 6), member.id == lobby.host
        if member.spectating:
            draw_state(ui, state, Icon.EYE, "Watching", MUTED)
        elif member.fault:
            draw_state(ui, state, WARNING_ICON, "Wrong class", BAD)
        elif member.ready or host:
            draw_state(ui, state, Icon.CHECK, "Host" if host else "Ready", GOOD)
        else:
            draw_state(ui, state, Icon.STOPWATCH, "Not ready", MUTED)
        if lobby.heats:
            points = next((total.points for total in lobby.totals if total.name == member.name), 0)
            ui.label(row.cut_right(56, 6), f"{points} pt", 16, ACCENT, Face.BOLD)
        ui.icon(row.cut_left(20), CROWN_ICON if host else Icon.PERSON, 14, ACCENT if host else MUTED)
        name, drone = row.columns(1, 1, gap=GAP)
        ui.label(name, plain(member.name), 19, WHITE, Face.BOLD)
        ui.label(drone, "" if member.spectating else plain(member.drone), 16, MUTED)

    def _own_choices(self, ui: Ui, room: Rect, lobby: Lobby, you: Member) -> None:
        (drone, settings), (name, watch) = (row.columns(62, 38, gap=GAP) for row in room.rows(1, 1))
        free = lobby.settings.drone_class is not DroneClass.SPEC
        if ui.button(drone, "Drone", icon=Icon.DRONE, detail=plain(you.drone), enabled=free):
            self.app.go(Route.DRONE)
        if ui.button(settings, "Settings", icon=Icon.GEAR):
            self.app.go(Route.SETTINGS, self.pending.stock)
        if (nickname := plain(ui.text_field(name, "Nickname", you.name, limit=NICKNAME_LENGTH))) not in ("", you.name):
            self.client.rename(nickname)
            self._renamed(nickname)
        if ui.toggle(watch, "Spectate", you.spectating) != you.spectating:
            self.client.set_spectating(not you.spectating)

    def _heat(self, ui: Ui, room: Rect, lobby: Lobby) -> None:
        track = self.client.track
        ui.label(room.cut_top(30, 0), plain(lobby.track.name), 27, WHITE, Face.DISPLAY)
        about = " · ".join(filter(None, (track.map.title(), credit_text(track)))) if track else ""
        note = plain(lobby.busy) or about or self.client.fetching
        ui.label(room.cut_top(22, 4), note, 16, MUTED)
        for title, text in reversed(summary(self.pending.settings, track, len(lobby.pilots)).items()):
            line = room.cut_bottom(23, 0)
            ui.label(line.cut_left(104), title, 16, MUTED)
            ui.label(line, text, 16, WHITE, Face.BOLD, RIGHT)
        if track and not (self._plan and self._plan[0] is track):
            self._plan = track, TrackPlan(track) if track.route else None
        if track and self._plan and (plan := self._plan[1]):
            plan.draw(ui.canvas, room.inset(8))
        elif track:
            ui.label(room, "No route: for the arena only", 17, MUTED, align=CENTRE)

    def _choose_track(self, name: str) -> None:
        self.pending.choose_track(name, load_track(find_file("tracks", name)))

    def _bring_track(self, name: str) -> None:
        try:
            self._choose_track(name)
        except InputError as error:
            self.app.notices.post(f"{error}. The room starts on another track.")

    def _poll(self, seconds: float) -> None:
        client = self.client
        client.poll()
        self._keep.advance()
        while client.notices:
            self.app.notices.post(client.notices.popleft())
        if client.lobby:
            self.pending.advance(seconds)
            self._flow.follow(client.lobby)
            return
        why = client.removal or client.problem
        self.leave()
        if why:
            self.app.message("You are out of the room", f"{why}.")
