"""A room: who is in it, what its host has chosen, and who may do what."""

import hmac
from collections import deque
from concurrent.futures import Future

from msgspec.structs import replace

from dronesim.net import log
from dronesim.net import messages as m
from dronesim.net.codec import framed
from dronesim.net.entries import check_entry, class_fault, drone_of, settled_entry
from dronesim.net.link import Link
from dronesim.net.lobby import MAX_SPECTATORS, Entry, Listing, Lobby, Member, Phase, Settings, free_nickname, plain
from dronesim.net.server.house import Guest, House
from dronesim.net.server.modes import CONTESTS
from dronesim.net.server.series import Series
from dronesim.net.tracks import SharedTrack, received_track, shipped_track
from dronesim.rules.formats import Format
from dronesim.storage.errors import InputError

PINGS_SECONDS, NEWS_SECONDS = 2.0, 0.05
_HOSTS_ONLY = (m.Configure, m.ChooseTrack, m.Kick, m.Start, m.ToLobby, m.ResetPoints)
_BETWEEN_HEATS = (m.Configure, m.ChooseTrack, m.Rename, m.ChooseDrone, m.SetSpectating, m.Start, m.ResetPoints)


class Room:
    """Members stay in the order of their coming. The first is the host."""

    def __init__(self, house: House, name: str, password: str, track: SharedTrack) -> None:
        self.name, self.members = name, dict[int, Guest]()
        self.series = Series(house, name, self._links)
        self._house, self._password, self._track = house, password.encode(), track
        self._settings = Settings(format=Format(laps=track.track.laps))
        self._checking: Future[SharedTrack] | None = None
        self._barred: deque[tuple[str, str | int]] = deque(maxlen=200)
        self._shown: Lobby | None = None
        self._news_at = self._pings_at = 0.0

    @property
    def listing(self) -> Listing:
        label, pilots, seats = self._track.label, len(self._pilots()), self._house.options.seats
        people = pilots, seats, len(self.members) - pilots
        locked = bool(self._password)
        return Listing(self.name, label.map, label.name, self._settings.mode, *people, self.series.phase, locked)

    def refusal(self, guest: Guest, wish: m.Join) -> m.Refused | None:
        host, seats = guest.link.address.host, self._house.options.seats
        if self._password and not hmac.compare_digest(self._password, wish.password.encode()):
            return m.Refused(m.Reason.PASSWORD, "Wrong password" if wish.password else "This room needs a password")
        if (host, guest.id) in self._barred or (host, plain(wish.name).casefold()) in self._barred:
            return m.Refused(m.Reason.KICKED, "The host has removed you from this room")
        if wish.spectate:
            full = len(self.members) - self._claimed_seats() >= MAX_SPECTATORS
            return m.Refused(m.Reason.FULL, "The room has no place left for spectators") if full else None
        if self._claimed_seats() >= seats:
            return m.Refused(m.Reason.FULL, f"The room is full: it has {seats} pilots")
        if self._under_way() and not wish.wait:
            return m.Refused(m.Reason.UNDER_WAY, "A race is under way; you can watch it and fly the next")
        return None

    def admit(self, guest: Guest, wish: m.Join) -> None:
        guest.name = free_nickname(wish.name, [member.name for member in self.members.values()])
        guest.queued = not wish.spectate and self._under_way()
        guest.spectating, guest.ready = wish.spectate or guest.queued, False
        self.members[guest.id], self._shown = guest, None
        self._inspect(guest)
        log.lobby.info("Room %r: %s joins from %s", self.name, guest.name, guest.link.address)
        self._publish()
        self.series.greet(guest.id, guest.link)
        if guest.queued:
            guest.link.send(m.Notice("A race is under way: you will watch it, and fly the next"))

    def remove(self, guest: Guest, how: str) -> None:
        was_host = self._is_host(guest)
        del self.members[guest.id]
        self.series.lose(guest.id)
        news = f"{guest.name} {how}"
        if was_host and self.members:
            news += f"; {next(iter(self.members.values())).name} is the host now"
        log.lobby.info("Room %r: %s", self.name, news)
        self._tell(m.Notice(news))

    def handle(self, guest: Guest, message: m.Message) -> None:
        """Raises InputError to say no."""
        series = self.series
        if isinstance(message, _HOSTS_ONLY) and not self._is_host(guest):
            raise InputError("", "Only the host can do that")
        if isinstance(message, _BETWEEN_HEATS) and self._under_way():
            raise InputError("", "That must wait until the race is over")
        match message:
            case m.Inputs() if series.heat and series.phase is Phase.RUNNING:
                series.heat.accept(guest.id, message)
            case m.Rename(name):
                guest.name = free_nickname(name, [each.name for each in self.members.values() if each is not guest])
            case m.ChooseDrone(entry):
                check_entry(entry)
                guest.entry = entry
                self._inspect(guest)
            case m.SetReady(ready):
                if ready and guest.fault:
                    raise InputError("Choose another drone", guest.fault)
                guest.ready = ready and not guest.spectating
            case m.SetSpectating(spectating):
                self._change_role(guest, spectating=spectating)
            case m.Configure(settings):
                if settings.mode not in CONTESTS:
                    raise InputError("", "This server does not have that mode")
                self._change(replace(settings, ai_fill=min(settings.ai_fill, self._house.options.seats)), self._track)
            case m.ChooseTrack(name, text):
                if self._checking:
                    self._checking.cancel()
                chores = self._house.chores
                self._checking = (
                    chores.submit(received_track, name, text) if text else chores.submit(shipped_track, name)
                )
            case m.Kick(member) if member != guest.id and (kicked := self.members.get(member)):
                host = kicked.link.address.host
                self._barred += [(host, kicked.id), (host, kicked.name.casefold())]
                self.remove(kicked, "was removed by the host")
                kicked.link.send(m.Removed("The host has removed you from the room"))
            case m.Start(force):
                self._start(guest, force=force)
            case m.ToLobby():
                series.to_lobby()
            case m.ResetPoints():
                series.clear_points()
            case m.WantTrack(digest) if digest == self._track.label.digest:
                guest.link.send_framed(self._track.framed)
            case m.Loaded(heat) if series.heat and series.heat.number == heat:
                series.awaited.discard(guest.id)
            case m.Retire(heat) if series.heat and series.heat.number == heat:
                series.lose(guest.id)
            case m.WantReplay():
                guest.link.send(series.replay_part(message))

    def advance(self, now: float) -> None:
        self._take_track()
        phase = self.series.phase
        self.series.advance(now)
        for guest in self.members.values() if not self._under_way() else ():
            if guest.queued:
                guest.queued = guest.spectating = False
        if now >= self._news_at or phase is not self.series.phase:
            self._news_at = now + NEWS_SECONDS
            self._publish()
        if now >= self._pings_at:
            self._pings_at = now + PINGS_SECONDS
            self._tell(m.Pings({n: round(1000 * (guest.link.ping or 0)) for n, guest in self.members.items()}))

    def _start(self, host: Guest, *, force: bool) -> None:
        self._take_track()
        if self._checking:
            raise InputError("", "The track is still being checked")
        pilots = self._pilots()
        flying = [guest for guest in pilots if (guest.ready or guest is host) and not guest.fault]
        if len(flying) < len(pilots) and not force:
            raise InputError("Not ready", ", ".join(guest.name for guest in pilots if guest not in flying))
        if not flying and not self._settings.ai_fill:
            raise InputError("", "There is nobody to fly")
        spare = self._house.options.drones - sum(self._house.flying.values())
        if max(len(flying), self._settings.ai_fill) > spare:
            raise InputError("The server is busy", f"it can fly {spare} more drones until another room's heat ends")
        for guest in pilots:
            guest.ready, guest.queued = False, guest not in flying
            guest.spectating = guest.queued
        self.series.prepare(self._settings, self._track, [(each.id, each.name, self._entry(each)) for each in flying])
        self._publish()

    def _change_role(self, guest: Guest, *, spectating: bool) -> None:
        seats = self._claimed_seats()
        full = len(self.members) - seats >= MAX_SPECTATORS if spectating else seats >= self._house.options.seats
        if spectating != guest.spectating and full:
            raise InputError("", f"There is no place left for {'spectators' if spectating else 'pilots'}")
        guest.spectating, guest.ready = spectating, False

    def _take_track(self) -> None:
        if not ((checked := self._checking) and checked.done()):
            return
        self._checking = None
        try:
            track = checked.result()
        except Exception as error:
            log.lobby.info("Room %r: a track was refused: %s", self.name, error, exc_info=type(error) is not InputError)
            self._tell(m.Notice(plain(f"The track was refused: {error}")))
        else:
            self._change(self._settings, track)

    def _change(self, settings: Settings, track: SharedTrack) -> None:
        """Pilots were ready for the course and the class that they saw."""
        anew = (settings.mode, settings.drone_class, track.label.digest)
        differs = anew != (self._settings.mode, self._settings.drone_class, self._track.label.digest)
        self._settings, self._track = settings, track
        for guest in self.members.values() if differs else ():
            guest.ready = False
            self._inspect(guest)

    def _entry(self, guest: Guest) -> Entry:
        return settled_entry(guest.entry, self._track.track, self._settings.drone_class)

    def _inspect(self, guest: Guest) -> None:
        drone = drone_of(self._entry(guest))
        guest.drone, guest.fault = drone.name, class_fault(drone, self._settings.drone_class)
        guest.ready &= not guest.fault

    def _publish(self) -> None:
        series = self.series
        members = tuple(
            Member(n, guest.name, guest.spectating, guest.ready, guest.drone, guest.fault, n in series.awaited)
            for n, guest in self.members.items()
        )
        busy = "Checking the track" if self._checking else series.busy if series.phase is Phase.LOADING else ""
        head = self.name, series.phase, members[0].id, self._house.options.seats, bool(self._password)
        lobby = Lobby(*head, self._settings, self._track.label, busy, members, len(series.flown), series.totals)
        if lobby != self._shown:
            self._shown = lobby
            self._tell(m.InRoom(lobby))

    def _is_host(self, guest: Guest) -> bool:
        return guest is next(iter(self.members.values()))

    def _under_way(self) -> bool:
        return self.series.phase in (Phase.LOADING, Phase.RUNNING)

    def _pilots(self) -> list[Guest]:
        return [guest for guest in self.members.values() if not guest.spectating]

    def _claimed_seats(self) -> int:
        return sum(guest.queued or not guest.spectating for guest in self.members.values())

    def _links(self) -> dict[int, Link]:
        return {number: guest.link for number, guest in self.members.items()}

    def _tell(self, message: m.Message) -> None:
        data = framed(message)
        for guest in self.members.values():
            guest.link.send_framed(data)
