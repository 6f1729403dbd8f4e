"""A decoded log, whichever kind of file it came from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_WHOLE = re.compile(r"\s*(-?[0-9]{1,10})\s*")
_RELEASE = re.compile(r"([0-9]{1,4})\.([0-9]{1,2})(?:\.([0-9]{1,3}))?")


class Header(dict[str, str]):
    """The `key:value` lines at the start of a log."""

    def numbers(self, *keys: str) -> list[int]:
        """The whole numbers under the first of the keys that holds nothing else."""
        for key in keys:
            found = [_WHOLE.fullmatch(cell) for cell in re.split("[,/]", self.get(key, ""))]
            if all(found):
                return [int(match[1]) for match in found if match]
        return []

    def number(self, key: str, default: int) -> int:
        return next(iter(self.numbers(key)), default)

    def words(self, key: str) -> str:
        """A value that is safe to show."""
        return "".join(filter(str.isprintable, self.get(key, ""))).strip()[:80]

    @property
    def firmware(self) -> str:
        """Its name and version, without the build."""
        return " ".join(self.words("Firmware revision").split()[:2])

    @property
    def release(self) -> tuple[int, int] | None:
        found = _RELEASE.search(self.firmware)
        return (int(found[1]), int(found[2])) if found else None

    @property
    def patch(self) -> int:
        """The last number of its version."""
        found = _RELEASE.search(self.firmware)
        return int(found[3] or 0) if found else 0

    @property
    def is_betaflight(self) -> bool:
        return self.firmware.lower().startswith("betaflight")

    @property
    def is_emuflight(self) -> bool:
        return self.firmware.lower().startswith("emuflight")

    @property
    def betaflight_release(self) -> tuple[int, int] | None:
        """The release that it is or grew out of. Cleanflight 2.0 to 2.4 are Betaflight 3.1 to 3.5."""
        if self.is_emuflight:
            return 3, 4  # It left 3.5 without that release's feedforward.
        if (release := self.release) and release[0] == 2 and self.firmware.lower().startswith("cleanflight"):
            return 3, min(release[1] + 1, 5)
        return release


@dataclass(frozen=True, slots=True)
class LogSummary:
    number: int  # From 1, as Betaflight's tools count.
    frames: int = 0
    seconds: float = 0.0
    pauses: int = 0
    damaged_stretches: int = 0
    damaged_bytes: int = 0
    adjustments: int = 0  # Settings changed in flight.
    ended: bool = True  # Otherwise the power went, or the memory filled.
    fault: str = ""  # Why it could not be read at all.
    header_faults: tuple[str, ...] = ()  # What its header should say and does not.

    @property
    def remarks(self) -> list[str]:
        if self.fault:
            return [self.fault]
        skipped = f"skipped {_some(self.damaged_stretches, 'damaged stretch', 'es')} ({self.damaged_bytes:,} bytes)"
        remarks = (
            (self.damaged_stretches, skipped),
            (self.pauses, _some(self.pauses, "pause")),
            (self.adjustments, f"{_some(self.adjustments, 'setting')} changed in flight"),
            (not self.ended, "cut short"),
        )
        return [remark for applies, remark in remarks if applies] + list(self.header_faults)


def _some(count: int, thing: str, plural: str = "s") -> str:
    return f"{count} {thing}{plural if count != 1 else ''}"


@dataclass(frozen=True, slots=True, eq=False)
class Log:
    """One log of a file. It holds no GPS data."""

    source: str
    header: Header  # Empty for a table that came without one.
    time_us: NDArray[np.int64]
    columns: Mapping[str, NDArray[np.int32]]  # Under Betaflight's names, in the units that it logs.
    summary: LogSummary
    in_file: tuple[LogSummary, ...]

    def group(self, name: str, count: int) -> NDArray[np.float64] | None:
        """`name[0]` and those after it side by side, if the log has them all."""
        names = [f"{name}[{n}]" for n in range(count)]
        if not all(name in self.columns for name in names):
            return None
        return np.stack([self.columns[name] for name in names], axis=1).astype(np.float64)
