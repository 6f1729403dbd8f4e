"""Runs CLI text as the firmware would: `profile` and `rateprofile` move a cursor, and `set` writes under it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from dronesim.flight.betaflight.settings import FEATURES, Scope, settings_by_name
from dronesim.flight.betaflight.values import Values
from dronesim.flight.tune import Firmware
from dronesim.storage.errors import InputError, quoted

MAX_PROFILES = 10  # No build has more.
AIRMODE_SWITCH = "28"

_COMMENT = re.compile(r"#|//")
_SET = re.compile(r"set (\w{1,64}) ?= ?(.*)")
_SET_ANSWER = re.compile(r"(\w{1,64}) set to (\S+)")  # In a terminal's log, the command itself follows a `#` prompt.
_MANGLED_SET = re.compile(r"set ?(\w{1,64})(?: ?[=:]| [0-9]| \S+$|$)")
_FEATURE = re.compile(r"feature (-?) ?(\w{1,64})")
_SELECT = re.compile(r"(profile|rateprofile) (\S+)")
_RESET = re.compile(r"defaults( nosave| bare)*")
_FRAMING = re.compile(r"(batch|diff|dump|version|save|exit|board_name|manufacturer_id|mcu_id|signature)( \S+){0,2}")
_UNFLOWN = re.compile(
    r"(adjrange|aux|battery_profile|beacon|beeper|color|dma|led|map|mixer|mmix|mode_color|name|resource|rxfail|rxrange"
    r"|serial|servo|smix|timer|vtx|vtxtable) .+"
)


class Script:
    """The state that the text leaves a flight controller in."""

    def __init__(self, source: str, release: Firmware, lines: Iterable[tuple[int, str]]) -> None:
        self._source = source
        self._settings = settings_by_name(release)
        self.commands = 0
        self.stray_lines: list[int] = []
        self.ignored: dict[str, None] = {}  # Kept in order, without repeats.
        self._batch = False
        self._reset()
        for number, line in lines:
            command = _COMMENT.split(line.lower(), maxsplit=1)[0].strip()
            try:
                if command and self._run(command):
                    self.commands += 1
                elif command:
                    self.stray_lines.append(number)
            except ValueError as error:
                raise InputError(source, str(error), f"line {number}") from None

    def active(self, scope: Scope) -> int:
        return self._selections[scope][-1] if self._selections[scope] else 0

    def values(self) -> Values:
        """What was set in the master section and the active profiles."""
        return {path: value for scope in Scope for path, value in self._stored[scope, self.active(scope)].items()}

    def is_cut_short(self) -> bool:
        """The firmware always prints a rate profile, and after several it names the active one again."""
        selections = self._selections[Scope.RATE]
        return self._batch and (not selections or (len(selections) > 1 and selections[-1] not in selections[:-1]))

    def _reset(self) -> None:
        self._stored: dict[tuple[Scope, int], Values] = defaultdict(dict)
        self._selections: dict[Scope, list[int]] = {scope: [] for scope in Scope}
        self.airmode_on_switch = False

    def _run(self, command: str) -> bool:
        """Whether it was a command."""
        if found := _SET.fullmatch(command) or _SET_ANSWER.fullmatch(command):
            self._set(found[1], found[2])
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
        if setting := self._settings.get(name):
            self._stored[setting.scope, self.active(setting.scope)][setting.path] = setting.read(text)
        else:
            self.ignored[name] = None

    def _switch(self, feature: str, *, on: bool) -> None:
        if feature in FEATURES:
            self._stored[Scope.MASTER, 0][FEATURES[feature]] = on
        else:
            self.ignored[f"feature {feature}"] = None

    def _select(self, scope: Scope, index: str) -> None:
        if index not in map(str, range(MAX_PROFILES)):
            raise ValueError(f"{scope.value} must be a number from 0 to {MAX_PROFILES - 1}, not {quoted(index)}")
        self._selections[scope].append(int(index))
