"""A room: who is in it, what its host has chosen, and who may do what."""

import hmac
from collections import deque

from msgspec.structs import replace

from dronesim.net import log
from dronesim.net import messages as m
from dronesim.net.codec import framed
from dronesim.net.entries import check_entry, class_fault, drone_of, settled_entry
from dronesim.net.link import Link
from dronesim.net.lobby import MAX_SPECTATORS, Entry, Listing, Lobby, Member, Phase, RoomSettings, free_nickname, plain
from dronesim.net.server.context import Client, ServerContext
from dronesim.net.server.heat import MODES
from dronesim.net.server.room_track import RoomTrack, TrackIntake
from dronesim.net.server.series import Series
from dronesim.net.tracks import SharedTrack
from dronesim.rules.formats import Format
from dronesim.storage.errors import InputError

PINGS_SECONDS, NEWS_SECONDS = 2.0, 0.05
DROPPED_SECONDS = 2.5  # Of silence, after which a pilot who joins again takes their own place. Two pings are missed.
_HOSTS_ONLY = (m.Configure, m.ChooseTrack, m.Kick, m.StartHeat, m.ToLobby, m.ResetPoints)
_BETWEEN_HEATS = (m.Configure, m.ChooseTrack, m.Rename, m.ChooseDrone, m.SetSpectating, m.StartHeat, m.ResetPoints)


class Room:
    """One room. Members stay in the order of their coming, and the first is the host."""

    def __init__(self, context: ServerContext, name: str, password: str, track: SharedTrack) -> None:
        self.name, self.members = name, dict[int, Client]()
        self.series = Series(context, name, self._links)
        self._context, self._password, self._track = context, password.encode(), track
        self._files = RoomTrack(track)
        self._settings = RoomSettings(format=Format(laps=track.track.laps))
        self._checking: TrackIntake | None = None
        self._barred: deque[tuple[str, str | int]] = deque(maxlen=200)
        self._shown: Lobby | None = None
        self._news_at = self._pings_at = 0.0

    @property
    def listing(self) -> Listing:
        label, pilots, seats = self._track.label, len(self._pilots()), self._context.options.seats
        people = pilots, seats, len(self.members) - pilots
        locked = bool(self._password)
        return Listing(self.name, label.map, label.name, self._settings.mode, *people, self.series.phase, locked)

    def refusal(self, client: Client, wish: m.Join, now: float) -> m.Refused | None:
        host, seats = client.link.address.host, self._context.options.seats
        if self._password and not hmac.compare_digest(self._password, wish.password.encode()):
            return m.Refused(m.Reason.PASSWORD, "Wrong password" if wish.password else "This room needs a password")
        if (host, client.id) in self._barred or (host, plain(wish.name).casefold()) in self._barred:
            return m.Refused(m.Reason.KICKED, "The host has removed you from this room")
        client.namesake, client.came_at = self._namesake(client, wish.name), now
        self._drop_namesake(client, now)
        if wish.spectate:
            full = len(self.members) - self._claimed_seats() >= MAX_SPECTATORS
            return m.Refused(m.Reason.FULL, "The room has no place left for spectators") if full else None
        if self._claimed_seats() >= seats:
            return m.Refused(m.Reason.FULL, f"The room is full: it has {seats} pilots")
        if self._under_way() and not wish.wait:
            return m.Refused(m.Reason.UNDER_WAY, "A race is under way; you can watch it and fly the next")
        return None

    def admit(self, client: Client, wish: m.Join) -> None:
        client.name = free_nickname(wish.name, [member.name for member in self.members.values()])
        client.queued = not wish.spectate and self._under_way()
        client.spectating, client.ready = wish.spectate or client.queued, False
        self.members[client.id], self._shown = client, None
        self._inspect(client)
        log.lobby.info("Room %r: %s joins from %s", self.name, client.name, client.link.address)
        self._publish()
        self.series.greet(client.id, client.link)
        if client.queued:
            client.link.send(m.Notice("A race is under way: you will watch it, and fly the next"))

    def remove(self, client: Client, how: str) -> None:
        was_host = self._is_host(client)
        del self.members[client.id]
        self.series.lose(client.id)
        if self._checking and self._checking.host is client and self._checking.needs_host:
            self._stop_checking()
        news = f"{client.name} {how}"
        if was_host and self.members:
            news += f"; {next(iter(self.members.values())).name} is the host now"
        log.lobby.info("Room %r: %s", self.name, news)
        self._tell(m.Notice(news))

    def handle(self, client: Client, message: m.Message, now: float) -> None:
        """Carry out a member's request, or raise InputError to refuse it."""
        series = self.series
        if isinstance(message, _HOSTS_ONLY) and not self._is_host(client):
            raise InputError("", "Only the host can do that")
        if isinstance(message, _BETWEEN_HEATS) and self._under_way():
            raise InputError("", "That must wait until the race is over")
        match message:
            case m.Inputs() if series.heat and series.phase is Phase.RUNNING:
                series.heat.accept(client.id, message)
            case m.Rename(name):
                client.name = free_nickname(name, [each.name for each in self.members.values() if each is not client])
            case m.ChooseDrone(entry):
                check_entry(entry)
                client.entry = entry
                self._inspect(client)
            case m.SetReady(ready):
                if ready and client.fault:
                    raise InputError("Choose another drone", client.fault)
                client.ready = ready and not client.spectating
            case m.SetSpectating(spectating):
                self._change_role(client, spectating=spectating)
            case m.Configure(settings):
                if settings.mode not in MODES:
                    raise InputError("", "This server does not have that mode")
                self._change(replace(settings, ai_fill=min(settings.ai_fill, self._context.options.seats)), self._track)
            case m.ChooseTrack():
                self._stop_checking()
                self._checking = TrackIntake(self._context, client, message, self._files.bundles)
            case m.AssetPart() if self._checking and self._checking.host is client:
                self._checking.take(message, now)
            case m.WantAsset():
                self._files.ask(client, message)
            case m.Kick(member) if member != client.id and (kicked := self.members.get(member)):
                host = kicked.link.address.host
                self._barred += [(host, kicked.id), (host, kicked.name.casefold())]
                self.remove(kicked, "was removed by the host")
                kicked.link.send(m.Removed("The host has removed you from the room"))
            case m.StartHeat(force):
                self._start(client, now, force=force)
            case m.ToLobby():
                series.to_lobby()
            case m.ResetPoints():
                series.clear_points()
            case m.WantTrack(digest) if digest == self._track.label.digest:
                client.link.send_framed(self._track.framed)
            case m.Loaded(heat) if series.heat and series.heat.number == heat:
                series.awaited.discard(client.id)
            case m.Retire(heat) if series.heat and series.heat.number == heat:
                series.lose(client.id)
            case m.WantReplay():
                client.link.send(series.replay_part(message))

    def advance(self, now: float) -> None:
        self._take_track(now)
        self._files.answer(self._context, self.members, now)
        for client in list(self.members.values()):
            if name := self._drop_namesake(client, now):
                client.name = free_nickname(name, [each.name for each in self.members.values()])
        phase = self.series.phase
        self.series.advance(now)
        for client in self.members.values() if not self._under_way() else ():
            if client.queued:
                client.queued = client.spectating = False
        if now >= self._news_at or phase is not self.series.phase:
            self._news_at = now + NEWS_SECONDS
            self._publish()
        if now >= self._pings_at:
            self._pings_at = now + PINGS_SECONDS
            self._tell(m.Pings({n: round(1000 * (client.link.ping or 0)) for n, client in self.members.items()}))

    def close(self) -> None:
        self._stop_checking()
        self.series.close()
        self._context.models.submit(self._files.discard)

    def _namesake(self, client: Client, name: str) -> Client | None:
        """The member who has this name and comes from the same address: perhaps this pilot, before a drop."""
        known = list(self.members.values())[bool(self._context.options.owner_key) :]
        wanted = client.link.address.host, free_nickname(name, []).casefold()
        return next((each for each in known if (each.link.address.host, each.name.casefold()) == wanted), None)

    def _drop_namesake(self, client: Client, now: float) -> str:
        """Remove a client's namesake if that has fallen silent, and return the name that is then free."""
        if not (old := client.namesake):
            return ""
        if old.link.farewell or old.link.heard_at > client.came_at + DROPPED_SECONDS:  # It is somebody else.
            client.namesake = None
        elif old.id not in self.members or now - old.link.heard_at > DROPPED_SECONDS:
            client.namesake = None
            if old.id in self.members:
                self.remove(old, "was lost")
                old.link.close("the pilot has joined again")
            return old.name
        return ""

    def _start(self, host: Client, now: float, *, force: bool) -> None:
        self._take_track(now)
        if self._checking:
            raise InputError("", "The track is still being checked")
        pilots = self._pilots()
        flying = [client for client in pilots if (client.ready or client is host) and not client.fault]
        if len(flying) < len(pilots) and not force:
            raise InputError("Not ready", ", ".join(client.name for client in pilots if client not in flying))
        if not flying and not self._settings.ai_fill:
            raise InputError("", "There is nobody to fly")
        spare = self._context.options.drones - sum(self._context.flying.values())
        if max(len(flying), self._settings.ai_fill) > spare:
            raise InputError("The server is busy", f"it can fly {spare} more drones until another room's heat ends")
        for client in pilots:
            client.ready, client.queued = False, client not in flying
            client.spectating = client.queued
        self.series.prepare(self._settings, self._track, [(each.id, each.name, self._entry(each)) for each in flying])
        self._publish()

    def _change_role(self, client: Client, *, spectating: bool) -> None:
        seats = self._claimed_seats()
        full = len(self.members) - seats >= MAX_SPECTATORS if spectating else seats >= self._context.options.seats
        if spectating != client.spectating and full:
            raise InputError("", f"There is no place left for {'spectators' if spectating else 'pilots'}")
        client.spectating, client.ready = spectating, False

    def _take_track(self, now: float) -> None:
        try:
            taken = self._checking and self._checking.advance(now)
        except Exception as error:
            self._checking = None
            log.lobby.info("Room %r: a track was refused: %s", self.name, error, exc_info=type(error) is not InputError)
            self._tell(m.Notice(plain(f"The track was refused: {error}")))
        else:
            if taken:
                self._context.models.submit(self._files.discard)
                self._checking, self._files = None, taken
                self._change(self._settings, taken.shared)

    def _stop_checking(self) -> None:
        if self._checking:
            self._checking.cancel()
        self._checking = None

    def _change(self, settings: RoomSettings, track: SharedTrack) -> None:
        """Take new settings and a track. A new mode, class or course unreadies the pilots, who agreed to the old."""
        anew = (settings.mode, settings.drone_class, track.label.digest)
        differs = anew != (self._settings.mode, self._settings.drone_class, self._track.label.digest)
        self._settings, self._track = settings, track
        for client in self.members.values() if differs else ():
            client.ready = False
            self._inspect(client)

    def _entry(self, client: Client) -> Entry:
        return settled_entry(client.entry, self._track.track, self._settings.drone_class)

    def _inspect(self, client: Client) -> None:
        drone = drone_of(self._entry(client))
        client.drone, client.fault = drone.name, class_fault(drone, self._settings.drone_class)
        client.ready &= not client.fault

    def _publish(self) -> None:
        series = self.series
        members = tuple(
            Member(n, client.name, client.spectating, client.ready, client.drone, client.fault, n in series.awaited)
            for n, client in self.members.items()
        )
        busy = self._checking.doing if self._checking else series.busy if series.phase is Phase.LOADING else ""
        head = self.name, series.phase, members[0].id, self._context.options.seats, bool(self._password)
        lobby = Lobby(*head, self._settings, self._track.label, busy, members, len(series.flown), series.totals)
        if lobby != self._shown:
            self._shown = lobby
            self._tell(m.InRoom(lobby))

    def _is_host(self, client: Client) -> bool:
        return client is next(iter(self.members.values()))

    def _under_way(self) -> bool:
        return self.series.phase in (Phase.LOADING, Phase.RUNNING)

    def _pilots(self) -> list[Client]:
        return [client for client in self.members.values() if not client.spectating]

    def _claimed_seats(self) -> int:
        return sum(client.queued or not client.spectating for client in self.members.values())

    def _links(self) -> dict[int, Link]:
        return {number: client.link for number, client in self.members.items()}

    def _tell(self, message: m.Message) -> None:
        data = framed(message)
        for client in self.members.values():
            client.link.send_framed(data)
