"""One heat of any mode: its drones, its clock, and what each client is told of them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from dronesim.course.course import build_course
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.game.bumps import BEAT_TICKS, Bumps
from dronesim.game.recording import Recorder
from dronesim.net import log
from dronesim.net.codec import WireError, framed
from dronesim.net.entries import drone_of
from dronesim.net.field import ai_entries, flight_for
from dronesim.net.link import Link
from dronesim.net.lobby import Entry, Settings
from dronesim.net.messages import Briefing, Bumped, Entrant, Inputs, Message, Notice, Snapshot
from dronesim.net.moves import require_finite
from dronesim.net.server.contest import Outcome, Progress
from dronesim.net.server.modes import CONTESTS
from dronesim.net.server.seat import Seat
from dronesim.net.sightings import pack_sighting
from dronesim.net.tracks import SharedTrack
from dronesim.physics.events import Event

SNAPSHOT_TICKS = 50
MUTE_TICKS = 10 * TICKS_PER_SECOND  # So long without inputs retires a pilot.
_STALL_TICKS = 500


class Heat:
    """Making one takes a while, and is done off the server's loop."""

    def __init__(
        self,
        number: int,
        seed: int,
        settings: Settings,
        track: SharedTrack,
        pilots: Sequence[tuple[int, str, Entry]],
        replay: Path,
        progress: Progress,
    ) -> None:
        self.number, self.course, self.now = number, build_course(track.track), 0
        self.contest = CONTESTS[settings.mode](settings, track.track, seed)
        self.audience: Callable[[], dict[int, Link]] = dict  # Everyone in the room, by member.
        field = [*pilots, *((None, *each) for each in ai_entries(settings, track.track, [p[1] for p in pilots]))]
        drones = [drone_of(entry) for _, _, entry in field]
        entrants = tuple(Entrant(*each, start) for each, start in zip(field, self.contest.starts(drones), strict=True))
        self.briefing = Briefing(number, seed, settings, track.label, entrants)
        self.seats: list[Seat] = []
        with ExitStack() as stack:
            for slot, (entrant, drone) in enumerate(zip(entrants, drones, strict=True)):
                maker = self.contest.ai_pilot(slot, drone, self.course, progress) if entrant.member is None else None
                flight = stack.enter_context(flight_for(self.briefing, slot, track.track, maker))
                self.seats.append(Seat(slot, entrant, flight, settings.flight_modes))
            self.bumps = Bumps({seat.slot: seat.flight for seat in self.seats} if settings.collisions else {})
            flights = {seat.name: seat.flight for seat in self.seats}
            self._recorder = stack.enter_context(Recorder(flights, replay, kind=self.contest.replay_kind))
            self.contest.begin(self)
            self._closing = stack.pop_all()
        self._snapshot_tick, self._patient_until = -SNAPSHOT_TICKS, 0

    def seat_of(self, member: int) -> Seat | None:
        return next((seat for seat in self.seats if seat.member == member), None)

    def tell(self, message: Message, member: int | None = None) -> None:
        """Reliably and in order, with the next snapshot: to one member, or to the whole room."""
        data = framed(message)
        for number, link in self.audience().items():
            if member in (None, number):
                link.send_framed(data, patient=True)

    def withdraw(self, seat: Seat, why: str = "") -> None:
        if seat.gone:
            return
        seat.gone = True
        self.bumps.remove(seat.slot)
        self.contest.left(seat)
        if why:
            log.race.info("%s %s", seat.name, why)
            self.tell(Notice(f"{seat.name} {why}"))

    def accept(self, member: int, inputs: Inputs) -> None:
        if inputs.heat == self.number and (seat := self.seat_of(member)):
            seat.accept(inputs, self.now)

    def advance(self, now: int, window: int) -> Outcome | None:
        """No drone is left more than `window` ticks behind `now`."""
        if now - self.now > _STALL_TICKS:  # The delay was ours; what the pilots sent meanwhile is on its way.
            self._patient_until = now + window
            for seat in self.seats:
                seat.heard_tick += now - self.now
        self.now, audience = now, self.audience()
        for seat in self.seats:
            if not seat.gone:
                self._fly(seat, now - window if now >= self._patient_until else 0, audience)
        self.contest.advance(now)
        for seat in self.seats:
            if seat.member in audience and (correction := seat.correction(self.number, now)):
                audience[seat.member].send(correction)
        if now - self._snapshot_tick >= SNAPSHOT_TICKS:
            self._snapshot_tick = now - now % SNAPSHOT_TICKS
            self._show(audience)
        return self.contest.outcome()

    def close(self, outcome: Outcome | None = None) -> None:
        if outcome:
            self._recorder.results, self._recorder.ruling = outcome.results, outcome.ruling
        self._closing.close()

    def _fly(self, seat: Seat, floor: int, audience: dict[int, Link]) -> None:
        simulation = seat.flight.simulation
        revision = simulation.revision
        try:
            seat.advance(self.now, floor, self._observe)
            if simulation.revision != revision:
                require_finite(seat.flight)
        except WireError as error:
            self.withdraw(seat)
            if seat.member in audience:
                audience[seat.member].expel(str(error))
        except FloatingPointError:
            self.withdraw(seat, "has a drone that cannot be flown")
        if seat.member is not None and self.now - seat.heard_tick > MUTE_TICKS:
            self.withdraw(seat, "stopped sending inputs")

    def _observe(self, seat: Seat, events: list[Event]) -> None:
        self.contest.flown(seat, events)
        for bump in self.bumps.note(seat.slot) if seat.tick % BEAT_TICKS == 0 else ():
            self.seats[bump.first].disturb()
            self.seats[bump.second].disturb()
            self.tell(Bumped(self.number, (bump.first, bump.second), bump.position, bump.speed))

    def _show(self, audience: dict[int, Link]) -> None:
        """A drone that is flown no more is left out, and clients hide it."""
        seats = [seat for seat in self.seats if not seat.gone]
        drones = {
            s: pack_sighting(s.slot, s.flight.simulation.reading, self.now, hidden=s.hidden, leaps=s.leaps)
            for s in seats
        }
        cameras = b"".join(bytes([seat.slot]) + seat.camera for seat in seats if seat.camera)
        whole = Snapshot(self.number, self.now, 0, b"".join(drones.values()), cameras, self.contest.extra())
        flying = {seat.member: seat for seat in seats}
        for member, link in audience.items():
            if own := flying.get(member):
                others = b"".join(data for seat, data in drones.items() if seat is not own)
                link.post(replace(whole, received=own.received + 1, drones=others))
            else:
                link.post(whole)
        for seat in seats:
            seat.camera = b""
