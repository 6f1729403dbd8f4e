"""A room's track on the server: taking it in from the host, and handing out its models and pictures."""

import shutil
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dronesim.net import messages as m
from dronesim.net.server.context import Client, ServerContext
from dronesim.net.server.model_reader import read_large_models
from dronesim.net.tracks import SharedTrack, built, parsed_track, shipped_track
from dronesim.net.transfer import WINDOW, AssetFetch, Bundle, asset_digests, bundled, check_sendable, part_of, unbundle
from dronesim.storage.errors import InputError
from dronesim.storage.jobs import Job
from dronesim.storage.text import MIB

STALL_SECONDS = 30.0  # Without a part from the host, after which their track is given up.


@dataclass(eq=False)
class RoomTrack:
    """A checked track, with what guests may ask for."""

    shared: SharedTrack
    bundles: Mapping[str, Bundle] = field(default_factory=dict)
    folder: Path | None = None  # Where the host's files were unpacked.
    _asked: dict[Client, deque[m.WantAsset]] = field(default_factory=dict)

    def ask(self, client: Client, want: m.WantAsset) -> None:
        if want.digest in self.bundles:
            self._asked.setdefault(client, deque(maxlen=2 * WINDOW)).append(want)

    def answer(self, context: ServerContext, members: Mapping[int, Client], now: float) -> None:
        """Send the guests a part each in turn, as far as the server's pace allows."""
        self._asked = {client: wants for client, wants in self._asked.items() if client.id in members}
        while self._asked and context.may_transfer(self, now):
            wants = self._asked.pop(client := next(iter(self._asked)))
            if part := part_of(self.bundles, wants.popleft()):
                client.link.allow(len(part.data))
                client.link.send(part)
            if wants:
                self._asked[client] = wants

    def discard(self) -> None:
        self.bundles = {}
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


class TrackIntake:
    """A host's choice on its way to being the room's track: parsed, its files fetched from the host, and built.

    A file is always the host's own copy, or the room's. Only a listen server's owner is trusted with the server's disk.
    """

    def __init__(
        self, context: ServerContext, host: Client, choice: m.ChooseTrack, known: Mapping[str, Bundle]
    ) -> None:
        self.host, self._context, self._known = host, context, known
        self._job: Job[RoomTrack | SharedTrack] | None = Job("track", lambda _: _opened(choice), context.chores)
        self._fetch: tuple[SharedTrack, AssetFetch] | None = None

    @property
    def doing(self) -> str:
        if self._fetch:
            return f"Receiving the models and pictures: {self._fetch[1].received // MIB} MiB"
        return "Checking the track"

    @property
    def needs_host(self) -> bool:
        return self._fetch is not None

    def take(self, part: m.AssetPart, now: float) -> None:
        if self._fetch:
            self._fetch[1].take(part, now)

    def advance(self, now: float) -> RoomTrack | None:
        """The track, once it is ready. Raises what is wrong with it."""
        if self._job and self._job.done:
            job, self._job = self._job, None
            if isinstance(made := job.result(), RoomTrack):
                return made
            if self._context.options.owner_key:
                self._job = Job("models", lambda _: RoomTrack(_built(made), bundled(made.track)), self._context.models)
            else:
                self._known = {key: self._known[key] for key in asset_digests(made.track) if key in self._known}
                self._fetch = (
                    made,
                    AssetFetch((key for key in asset_digests(made.track) if key not in self._known), now),
                )
        if self._fetch:
            self._receive(*self._fetch, now)
        return None

    def cancel(self) -> None:
        if self._job:
            self._job.cancel(lambda made: made.discard() if isinstance(made, RoomTrack) else None)

    def _receive(self, shared: SharedTrack, fetch: AssetFetch, now: float) -> None:
        context = self._context
        if fetch.done:
            made = RoomTrack(
                shared, {**self._known, **fetch.bundles}, context.folder / f"track-{next(context.numbers)}"
            )
            self._job, self._fetch = Job("models", lambda _: _unpacked(made), context.models), None
        elif now - fetch.heard_at > STALL_SECONDS:
            raise InputError("", "its models and pictures did not arrive")
        while fetch.may_ask(now) and context.may_transfer(self, now):
            self.host.link.allow(m.ASSET_PART_BYTES)
            self.host.link.send(fetch.ask())


def _opened(choice: m.ChooseTrack) -> RoomTrack | SharedTrack:
    """A track that is ready, or one that needs its files first."""
    if not choice.text:
        return RoomTrack(shipped_track(choice.id))
    shared = parsed_track(choice.id, choice.text)
    return shared if asset_digests(shared.track) else RoomTrack(built(shared))


def _built(shared: SharedTrack) -> SharedTrack:
    check_sendable(shared.track)
    models = read_large_models(shared.track)
    built(shared)
    models.clear()  # The course has them now.
    return shared


def _unpacked(made: RoomTrack) -> RoomTrack:
    try:
        unbundle(made.bundles, made.folder)
        _built(made.shared)
    except InputError as error:  # The room is told, and the server's paths are none of its business.
        made.discard()
        raise InputError(Path(error.source).name, error.cause, error.place) from error
    except BaseException:
        made.discard()
        raise
    return made
