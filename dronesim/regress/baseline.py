"""The baseline file: a drone's manoeuvres and tolerances, for a person to edit, and then what was recorded."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, to_builtins
from msgspec.structs import fields

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.regress.flying import COLUMNS, IMPACT_FIGURES, TIME
from dronesim.regress.manoeuvres import FixedManoeuvre
from dronesim.regress.tolerances import DEFAULTS, QUANTITIES, Tolerances
from dronesim.storage.atomic import write_atomically
from dronesim.storage.document import build_document, parse_toml
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.text import MIB, read_text

BASELINE_FORMAT = 1
MAX_BASELINE_BYTES = 32 * MIB
MAX_MANOEUVRES = 40

Setting = float | str | bool
_Source = Annotated[str, Meta(min_length=1, max_length=1000)] | None
_Figure = Annotated[float, Meta(ge=-1e9, le=1e9)]


class RecordedFlight(Struct, frozen=True):
    """What a drone did in one manoeuvre."""

    id: str
    compared_until: Annotated[float, Meta(ge=0)]  # s. The rest of the trace is only drawn.
    impact: dict[str, _Figure]  # Those figures of the first hit that repeat.
    trace: tuple[tuple[_Figure, ...], ...]

    def __post_init__(self) -> None:
        for key in self.impact:
            if key not in IMPACT_FIGURES:
                raise ValueError(f"impact: unknown key {quoted(key)}; {suggest(key, IMPACT_FIGURES)}")
        for number, row in enumerate(self.trace, 1):
            if len(row) != len(COLUMNS):
                raise ValueError(f"row {number} of the trace has {len(row)} numbers, not {len(COLUMNS)}")


class Baseline(Struct, frozen=True, kw_only=True):
    """A drone and a tune are each given by name, or as a file relative to the baseline."""

    physics_version: Annotated[int, Meta(ge=1, le=1_000_000)]
    drone: _Source = None
    drone_file: _Source = None
    tune: _Source = None
    tune_file: _Source = None
    tolerances: Tolerances = Tolerances()
    manoeuvres: Annotated[tuple[FixedManoeuvre, ...], Meta(min_length=1, max_length=MAX_MANOEUVRES)]
    settings: dict[str, Setting] = {}  # Of the drone that was flown. They explain a drift, and never are one.
    recorded: tuple[RecordedFlight, ...] = ()

    def __post_init__(self) -> None:
        for kind in ("drone", "tune"):
            if getattr(self, kind) and getattr(self, f"{kind}_file"):
                raise ValueError(f"give `{kind}` or `{kind}_file`, not both")
        for key in ("manoeuvres", "recorded"):
            for name, count in Counter(item.id for item in getattr(self, key)).items():
                if count > 1:
                    raise ValueError(f"{key}: the id {quoted(name)} is used twice")

    @property
    def flights(self) -> dict[str, RecordedFlight]:
        return {flight.id: flight for flight in self.recorded}

    def tolerances_of(self, manoeuvre: FixedManoeuvre) -> dict[str, float]:
        return DEFAULTS | self.tolerances.given | manoeuvre.tolerances.given


def read_baseline(path: Path) -> Baseline:
    """A baseline that has a whole recording of every manoeuvre."""
    baseline = parse_baseline(path, read_text(path, MAX_BASELINE_BYTES))
    for manoeuvre in baseline.manoeuvres:
        if fault := _recording_fault(manoeuvre, baseline.flights.get(manoeuvre.id)):
            raise InputError(path, f"{fault}; restore the file, or record it again", f"recorded {manoeuvre.id!r}")
    return baseline


def parse_baseline(path: Path, text: str) -> Baseline:
    """A baseline whose manoeuvres may have been edited since they were recorded."""
    data = parse_toml(path, text)
    if not is_baseline(text):
        raise InputError(path, "is not a baseline; `dronesim regress record` makes one")
    return build_document(path, data, Baseline, BASELINE_FORMAT)


def is_baseline(text: str) -> bool:
    """Whether a file was meant as a baseline, however damaged it is."""
    return any(word in text.lower() for word in ("physics_version", "[[manoeuvres]]"))


def _recording_fault(manoeuvre: FixedManoeuvre, recorded: RecordedFlight | None) -> str | None:
    if recorded is None:
        return "is missing"
    ticks = manoeuvre.sample_ticks
    if len(recorded.trace) != len(ticks):
        return f"the trace has {len(recorded.trace)} rows, and the manoeuvre needs {len(ticks)}"
    for number, (row, tick) in enumerate(zip(recorded.trace, ticks, strict=True), 1):
        if round(row[TIME] * TICKS_PER_SECOND) != tick:
            return f"row {number} of the trace is at {row[TIME]:g} s, not at {tick / TICKS_PER_SECOND:g} s"
    return None


def write_baseline(path: Path, baseline: Baseline) -> None:
    content = "\n".join(_lines(baseline)).encode(errors="replace") + b"\n"
    if len(content) > MAX_BASELINE_BYTES:
        cause = f"would be larger than the limit of {MAX_BASELINE_BYTES // MIB} MiB; use fewer or shorter stick files"
        raise InputError(path, cause)
    write_atomically(path, content)


def _lines(baseline: Baseline) -> Iterator[str]:
    """The file's TOML. A library's would have no comments, and a line for each number of a table."""
    yield "# How a drone flew, for `dronesim regress check`. Units are SI unless a name says otherwise."
    yield f"format = {BASELINE_FORMAT}"
    heading = {key: getattr(baseline, key) for key in ("physics_version", "drone", "drone_file", "tune", "tune_file")}
    yield from _pairs(heading)
    yield "\n# The largest differences that pass. Edit them here, or in one manoeuvre's own `tolerances`."
    yield "[tolerances]"
    for key, value in (DEFAULTS | baseline.tolerances.given).items():
        yield f"{f'{key} = {value!r}':28}# {QUANTITIES[key].unit}, {QUANTITIES[key].meaning}"
    for manoeuvre in baseline.manoeuvres:
        yield "\n[[manoeuvres]]"
        unusual = {f.name: value for f in fields(FixedManoeuvre) if (value := getattr(manoeuvre, f.name)) != f.default}
        yield from _pairs(to_builtins(unusual | {"sticks": None}))
        yield from _table(
            "sticks", ("t", "roll", "pitch", "yaw", "throttle"), [map(_toml, r) for r in manoeuvre.sticks]
        )
    yield "\n# The rest was recorded, and is not for editing."
    yield "[settings]"
    yield from (f"{_toml(key)} = {_toml(value)}" for key, value in baseline.settings.items())
    for recorded in baseline.recorded:
        yield "\n[[recorded]]"
        yield from _pairs({"id": recorded.id, "compared_until": recorded.compared_until, "impact": recorded.impact})
        rows = np.array(recorded.trace) + 0.0  # The sum has no negative zeros.
        cells = [[f"{value:.{n}f}" for value, n in zip(row, COLUMNS.values(), strict=True)] for row in rows.tolist()]
        yield from _table("trace", tuple(COLUMNS), cells)


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items() if value is not None]


def _table(key: str, headings: Sequence[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    cells = [list(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(headings, *cells, strict=True)]
    yield f"{key} = ["
    yield "  #" + "  ".join(map(str.rjust, headings, widths))
    yield from ("  [" + ", ".join(map(str.rjust, row, widths)) + "]," for row in cells)
    yield "]"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(pairs)} }}" if (pairs := _pairs(value)) else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")  # But for that, JSON's spelling is TOML's.
