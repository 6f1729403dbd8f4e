"""Runs CLI text as the firmware would: `profile` and `rateprofile` move a cursor, and `set` writes under it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from dronesim.flight.betaflight.releases import OLDEST, defaults, known_release
from dronesim.flight.betaflight.settings import FEATURES, Scope, Setting, settings_by_name
from dronesim.flight.betaflight.sliders import has_sliders
from dronesim.flight.betaflight.state import applied_sliders
from dronesim.flight.betaflight.values import Values
from dronesim.flight.tune import Firmware
from dronesim.storage.errors import InputError, quoted

MAX_PROFILES = 10  # No build has more.
MAX_APPLIES = 100  # Of the sliders.
AIRMODE_SWITCH = "28"
OWN_RATE_PROFILES_UNTIL: Firmware = (3, 1)  # Each PID profile had rate profiles of its own.

_COMMENT = re.compile(r"#|//")
_SET = re.compile(r"set (\w{1,64}) ?= ?(.*)")
_WITHOUT_SET = re.compile(r"(\w{1,64}) ?= ?(\S+)")
_SET_ANSWER = re.compile(r"(\w{1,64}) set to (\S+)")  # In a terminal's log, the command itself follows a `#` prompt.
_MANGLED_SET = re.compile(r"set ?(\w{1,64})(?: ?[=:]| [0-9]| \S+$|$)")
_FEATURE = re.compile(r"feature (-?) ?(\w{1,64})")
_SELECT = re.compile(r"(profile|rateprofile) (\S+)")
_RESET = re.compile(r"defaults( nosave| bare)*")
_FRAMING = re.compile(r"(batch|diff|dump|version|save|exit|board_name|manufacturer_id|mcu_id|signature)( \S+){0,2}")
_UNFLOWN = re.compile(
    r"(adjrange|aux|battery_profile|beacon|beeper|color|dma|led|map|mixer|mmix|mode_color|name|resource|rxfail|rxrange"
    r"|serial|servo|smix|timer|vtx|vtxtable|defaults(?= group_id)) .+"
)
# Up to 3.2, roll and pitch shared these.
_OLDEST_NAMES = {
    "rc_rate": ("roll_rc_rate", "pitch_rc_rate"),
    "rc_expo": ("roll_expo", "pitch_expo"),
    "rc_rate_yaw": ("yaw_rc_rate",),
    "rc_expo_yaw": ("yaw_expo",),
    "rc_yaw_expo": ("yaw_expo",),
}
_Profile = tuple[Scope, int, int]  # Its kind, the PID profile that it belongs to if any, and its number.


def assignments(lines: Iterable[str]) -> dict[str, str]:
    """The last word given to each name, in any profile."""
    found = (_SET.fullmatch(command) or _WITHOUT_SET.fullmatch(command) for command in map(_command, lines))
    return {each[1]: each[2] for each in found if each}


def starts_afresh(lines: Iterable[str], *, or_batch: bool) -> bool:
    """Whether the text restores every default; or opens a batch, as a diff that has lost its version line does."""
    return any(_RESET.fullmatch(command) or (or_batch and command == "batch start") for command in map(_command, lines))


def _command(line: str) -> str:
    return _COMMENT.split(line.lower(), maxsplit=1)[0].strip()


def _settings_of(release: Firmware) -> dict[str, tuple[Setting, ...]]:
    """What each name sets. Before 4.0, that is the rates alone."""
    settings = settings_by_name(known_release(release))
    if release >= OLDEST:
        return {name: (setting,) for name, setting in settings.items()}
    rates = {name: (setting,) for name, setting in settings.items() if setting.path.startswith("rates.")}
    return rates | {old: tuple(replace(settings[n], name=old) for n in names) for old, names in _OLDEST_NAMES.items()}


class Script:
    """The state that the text leaves a flight controller in, whose every profile held `start` or else the defaults.

    A bad line is an error; if `forgiving`, it is skipped and listed, as the firmware does.
    """

    def __init__(
        self,
        source: str,
        release: Firmware,
        lines: Iterable[tuple[int, str]],
        start: Values | None = None,
        *,
        forgiving: bool = False,
    ) -> None:
        self._release, self._settings = release, _settings_of(release)
        self._start = start or defaults(known_release(release))
        self.commands = self._applies = 0
        self.bad_lines: list[tuple[int, str]] = []
        self.stray_lines: list[int] = []
        self.ignored: dict[str, None] = {}  # Kept in order, without repeats.
        self._batch = False
        self._reset()
        for number, line in lines:
            command = _command(line)
            try:
                if command and self._run(command):
                    self.commands += 1
                elif command:
                    self.stray_lines.append(number)
            except ValueError as error:
                if not forgiving:
                    raise InputError(source, str(error), f"line {number}") from None
                self.bad_lines.append((number, str(error)))

    @property
    def sets_anything(self) -> bool:
        return any(self._stored.values())

    @property
    def is_diff(self) -> bool:
        """Whether it has the framing of what the firmware prints, which a few copied lines have not."""
        return self._batch or bool(self._selections[Scope.PID, 0])

    def sets_other_profiles(self, scope: Scope) -> bool:
        others = self._named - {self._profile(scope)}
        return any(kind is scope for kind, _, _ in others)

    def active(self, scope: Scope) -> int:
        return self._profile(scope)[2]

    def values(self) -> Values:
        """What was set in the master section and the active profiles."""
        return {path: value for scope in Scope for path, value in self._stored[self._profile(scope)].items()}

    def is_cut_short(self) -> bool:
        """The firmware always prints a rate profile, and after several it names the active one again."""
        selections = self._selections[Scope.RATE, self._profile(Scope.RATE)[1]]
        return self._batch and (not selections or (len(selections) > 1 and selections[-1] not in selections[:-1]))

    def _reset(self) -> None:
        self._stored: dict[_Profile, Values] = defaultdict(dict)
        self._selections: dict[tuple[Scope, int], list[int]] = defaultdict(list)
        self._named: set[_Profile] = set()  # Those that a `set` has written to.
        self.airmode_on_switch = False

    def _profile(self, scope: Scope) -> _Profile:
        """The one that is selected."""
        owner = self.active(Scope.PID) if scope is Scope.RATE and self._release <= OWN_RATE_PROFILES_UNTIL else 0
        selections = self._selections[scope, owner]
        return scope, owner, selections[-1] if selections else 0

    def _run(self, command: str) -> bool:
        """Whether it was a command."""
        with_set = f"set {command}" if command.partition("=")[0].strip() in self._settings else command
        if found := _SET.fullmatch(with_set) or _SET_ANSWER.fullmatch(command):
            self._set(found[1], found[2])
        elif command in ("simplified_tuning apply", "simplified_tuning disable"):
            self._tune_by_sliders(apply=command.endswith("apply"))
        elif found := _FEATURE.fullmatch(command):
            self._switch(found[2].upper(), on=not found[1])
        elif found := _SELECT.fullmatch(command):
            self._select(Scope(found[1]), found[2])
        elif _RESET.fullmatch(command):
            self._reset()
        elif any(name in self._settings for name in _MANGLED_SET.findall(command)):
            raise ValueError("is not of the form `set name = value`; correct it or remove it")
        elif found := _UNFLOWN.fullmatch(command):
            self.ignored[found[1]] = None
            self.airmode_on_switch |= found[1] == "aux" and command.split()[2:3] == [AIRMODE_SWITCH]
        else:
            self._batch |= command == "batch start"
            return bool(_FRAMING.fullmatch(command))
        return True

    def _set(self, name: str, text: str) -> None:
        if any(other in self._settings for other in _MANGLED_SET.findall(text)):
            raise ValueError("holds more than one `set`; give each a line of its own")
        for setting in self._settings.get(name, ()):
            self._stored[self._profile(setting.scope)][setting.path] = setting.read(text)
            self._named.add(self._profile(setting.scope))
        if name not in self._settings:
            self.ignored[name] = None

    def _tune_by_sliders(self, *, apply: bool) -> None:
        """Apply the sliders or turn them off, in every PID profile."""
        if not has_sliders(self._release):
            self.ignored["simplified_tuning"] = None
            return
        if (applies := self._applies + 1) > MAX_APPLIES:
            raise ValueError(f"`simplified_tuning` is used more often than the limit of {MAX_APPLIES}")
        self._applies, master = applies, self._stored[self._profile(Scope.MASTER)]
        off = {"sliders.pids_mode": "OFF", "sliders.dterm_filter": False, "sliders.gyro_filter": False}
        for number in {0, *self._selections[Scope.PID, 0]} if apply else range(MAX_PROFILES):
            profile = self._stored[Scope.PID, 0, number]
            changes = applied_sliders(self._release, self._start, master | profile) if apply else off
            for path, value in changes.items():
                (master if "gyro" in path else profile)[path] = value

    def _switch(self, feature: str, *, on: bool) -> None:
        if feature in FEATURES and self._release >= OLDEST:
            self._stored[self._profile(Scope.MASTER)][FEATURES[feature]] = on
        else:
            self.ignored[f"feature {feature}"] = None

    def _select(self, scope: Scope, index: str) -> None:
        if index not in map(str, range(MAX_PROFILES)):
            raise ValueError(f"{scope.value} must be a number from 0 to {MAX_PROFILES - 1}, not {quoted(index)}")
        self._selections[scope, self._profile(scope)[1]].append(int(index))
