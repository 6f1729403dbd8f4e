"""One TOML file for each device that the pilot has set up, and one for the keyboard."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from dronesim.controls.bindings import AnyBinding, AxisRange, Button, Control, Direction, Hat, Key, bind
from dronesim.controls.commands import ALL_COMMANDS
from dronesim.controls.keyboard import KEY_BINDINGS, STICK_KEYS, KeyLayout
from dronesim.controls.layouts import known_profile
from dronesim.controls.notices import Notices
from dronesim.controls.profile import Axis, DeviceInfo, DeviceKind, DeviceProfile, ThrottleStyle
from dronesim.controls.rebinding import Bindings, conflicts
from dronesim.controls.stick_modes import USUAL_MODE, StickMode
from dronesim.flight.sticks import Mode
from dronesim.storage.atomic import keep_aside
from dronesim.storage.document import NewerFormatError, read_document, write_document
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.folders import user_folder

FORMAT = 1
MOST_PER_COMMAND = 16
T = TypeVar("T")
_Index = Annotated[int, Meta(ge=0, le=1023)]
_Reading = Annotated[float, Meta(ge=-1, le=1)]
_Name = Annotated[str, Meta(max_length=40)]


class _Entry(Struct, omit_defaults=True):
    """One control, flat so that it fits on a line."""

    key: _Name | None = None
    button: _Index | None = None
    hat: _Index | None = None
    direction: Direction | None = None
    axis: _Index | None = None
    between: tuple[_Reading, _Reading] | None = None
    label: _Name = ""
    on_release: bool = False


_Commands = dict[str, Annotated[list[_Entry], Meta(max_length=MOST_PER_COMMAND)]]


class _DeviceFile(Struct, kw_only=True):
    name: str = ""  # For whoever opens the file; the file's own name says which device it is for.
    kind: DeviceKind
    stick_mode: StickMode = USUAL_MODE
    mode: Mode = Mode.ACRO
    throttle_style: ThrottleStyle = ThrottleStyle.FULL_TRAVEL
    guessed: bool = False
    calibrated: bool = False
    roll: Axis
    pitch: Axis
    throttle: Axis
    yaw: Axis
    spare_stick: Axis | None = None
    commands: _Commands = {}


class _StickKeys(Struct):
    roll: tuple[_Name, _Name] = STICK_KEYS["roll"]
    pitch: tuple[_Name, _Name] = STICK_KEYS["pitch"]
    yaw: tuple[_Name, _Name] = STICK_KEYS["yaw"]
    throttle: tuple[_Name, _Name] = STICK_KEYS["throttle"]


class _KeyboardFile(Struct, kw_only=True):
    stick_mode: StickMode = USUAL_MODE
    sticks: _StickKeys
    commands: _Commands = {}


def profile_path(info: DeviceInfo) -> Path:
    words = re.sub(r"[^a-z0-9]+", "-", info.name.lower()).strip("-")[:40]
    digest = hashlib.sha256(repr(info.identity).encode(errors="replace")).hexdigest()[:8]
    return user_folder() / "controllers" / f"{words or 'device'}-{digest}.toml"


def keyboard_path() -> Path:
    return user_folder() / "controllers" / "keyboard.toml"


def read_profile(path: Path, info: DeviceInfo) -> DeviceProfile:
    fields = asdict(read_document(path, _DeviceFile, FORMAT))
    commands, _ = fields.pop("commands"), fields.pop("name")
    profile = DeviceProfile(**fields)
    usual = [b for b in known_profile(info).bindings if info.has(b.control) and not profile.flies_with(b.control)]
    return replace(profile, bindings=_bindings(path, commands, usual))


def write_profile(path: Path, info: DeviceInfo, profile: DeviceProfile) -> None:
    fields = asdict(profile)
    commands = _commands(fields.pop("bindings"))
    write_document(path, _DeviceFile(name=info.name, commands=commands, **fields), FORMAT)


def read_keyboard(path: Path) -> KeyLayout:
    file = read_document(path, _KeyboardFile, FORMAT)
    keys = {job: (less.lower(), more.lower()) for job, (less, more) in asdict(file.sticks).items()}
    return KeyLayout(_bindings(path, file.commands, KEY_BINDINGS, keys), keys, file.stick_mode)


def write_keyboard(path: Path, layout: KeyLayout) -> None:
    sticks, commands = _StickKeys(**layout.stick_keys), _commands(layout.bindings)
    write_document(path, _KeyboardFile(stick_mode=layout.stick_mode, sticks=sticks, commands=commands), FORMAT)


class ProfileStore:
    """Loads and saves profiles. Trouble becomes a notice: the pilot flies on, with the defaults or from memory."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._saved: dict[tuple[str, str], DeviceProfile] = {}

    def load(self, info: DeviceInfo) -> DeviceProfile | None:
        return self._saved.get(info.identity) or self._read(profile_path(info), lambda path: read_profile(path, info))

    def save(self, info: DeviceInfo, profile: DeviceProfile) -> None:
        self._saved[info.identity] = profile
        self._write(lambda: write_profile(profile_path(info), info, profile))

    def load_keyboard(self) -> KeyLayout:
        return self._read(keyboard_path(), read_keyboard) or KeyLayout()

    def save_keyboard(self, layout: KeyLayout) -> None:
        self._write(lambda: write_keyboard(keyboard_path(), layout))

    def _read(self, path: Path, reader: Callable[[Path], T]) -> T | None:
        try:
            return reader(path) if path.exists() else None
        except OSError as error:
            self._notices.post(f"{path.name} cannot be read: {error.strerror}")
        except InputError as error:
            self._notices.post(": ".join(part for part in (path.name, error.place, error.cause) if part))
            if not isinstance(error, NewerFormatError):
                self._write(lambda: self._notices.post(f"The damaged file is kept as {keep_aside(path).name}"))
        return None

    def _write(self, change: Callable[[], None]) -> None:
        try:
            change()
        except (InputError, OSError) as error:
            cause = error.cause if isinstance(error, InputError) else f"cannot be written: {error.strerror}"
            self._notices.post(f"The controls' file {cause}", topic="controls file")


def _commands(bindings: Bindings) -> _Commands:
    """Bindings by command. All are listed, so that one left unbound can be told from one that a later release adds."""
    return {str(command): [_entry(b) for b in bindings if b.command is command] for command in ALL_COMMANDS}


def _entry(binding: AnyBinding) -> _Entry:
    entry = _Entry(label=binding.label, on_release=binding.on_release)
    match binding.control:
        case Key(name=name):
            entry.key = name
        case Button(index=index):
            entry.button = index
        case Hat(index=index, direction=direction):
            entry.hat, entry.direction = index, direction
        case AxisRange(axis=axis, low=low, high=high):
            entry.axis, entry.between = axis, (low, high)
    return entry


def _bindings(
    path: Path, listed: _Commands, usual: Iterable[AnyBinding], stick_keys: Mapping[str, tuple[str, str]] | None = None
) -> Bindings:
    """A file's bindings. A command that it does not list gets its usual controls, where those are free."""
    unlisted = {str(command): command for command in ALL_COMMANDS}
    bindings: Bindings = ()
    for name, entries in listed.items():
        if (command := unlisted.pop(name.lower(), None)) is None:
            raise InputError(path, f"{quoted(name)} is unknown or listed twice; {suggest(name, unlisted)}", "commands")
        bindings += tuple(bind(_control(path, name, e), command, e.label, on_release=e.on_release) for e in entries)
    for binding in usual:
        use = binding.command, binding.control
        if binding.command in unlisted and use not in conflicts((*bindings, binding), stick_keys):
            bindings += (binding,)
    return bindings


def _control(path: Path, command: str, entry: _Entry) -> Control:
    match entry.key, entry.button, entry.hat, entry.direction, entry.axis, entry.between:
        case str(name), None, None, None, None, None:
            return Key(name.lower())
        case None, int(index), None, None, None, None:
            return Button(index)
        case None, None, int(index), Direction() as direction, None, None:
            return Hat(index, direction)
        case None, None, None, None, int(axis), (float(one), float(other)):
            return AxisRange(axis, min(one, other), max(one, other))
    cause = "each control needs one of: `key`, `button`, `hat` with `direction`, `axis` with `between`"
    raise InputError(path, cause, f"commands, {command}")
