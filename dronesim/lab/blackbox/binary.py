"""`.bbl` and `.bfl` files: one or more logs, each a text header and then frames."""

import re
from itertools import islice

import numpy as np

from dronesim.lab.blackbox import frames
from dronesim.lab.blackbox.encodings import ENCODINGS, Bytes, Numbers
from dronesim.lab.blackbox.frames import DIFFERENCE, KEY, LETTERS, MAX_FIELDS, SLOW, FrameLayout
from dronesim.lab.blackbox.header_gaps import header_faults, lowest_motor_output
from dronesim.lab.blackbox.log import Header, Log, LogSummary
from dronesim.storage.errors import InputError

MARK = b"H Product:Blackbox flight data recorder by Nicholas Sherlock"
MAX_LOGS = 10_000
MAX_VALUES = 300_000_000  # Frames times fields: an hour at 2 kHz.
MAX_HEADER_LINES = 1000
LAST_PREDICTOR = 11

_LINE = re.compile(rb"H ([ -9;-~]{1,80}):([^\n\0]{0,65000})\n")
_LATER_LINE = re.compile(rb"\nH [\w ]{2,80}:")
_NAME = re.compile(r"[A-Za-z_][\w\[\].]{0,63}", re.ASCII)


class _HeaderError(Exception):
    pass


def decode(source: str, content: bytes, number: int | None = None) -> Log:
    """The log of that number, or the one with the most frames."""
    starts = [found.start() for found in islice(re.finditer(MARK, content), MAX_LOGS + 1)]
    if len(starts) > MAX_LOGS:
        raise InputError(source, f"holds more logs than the limit of {MAX_LOGS:,}")
    spans = list(zip(starts, [*starts[1:], len(content)], strict=True))
    summaries = tuple(_survey(n, content[start:end]) for n, (start, end) in enumerate(spans, 1))
    summary = choose(source, summaries, number)
    header, data = _split(content[slice(*spans[summary.number - 1])])
    names = _names(header, "I") + _names(header, "S")
    if summary.frames * len(names) > MAX_VALUES:
        raise InputError(source, f"holds more values than the limit of {MAX_VALUES:,}", f"log {summary.number}")
    rows, times = np.zeros((summary.frames, len(names)), np.int32), np.zeros(summary.frames, np.int64)
    frames.walk(data, _layout(header), rows, times, np.zeros(frames.TALLIES, np.int64))
    columns = {name: rows[:, n] for n, name in enumerate(names) if name != "time" and not is_position(name)}
    return Log(source, header, times, columns, summary, summaries)


def is_position(name: str) -> bool:
    return name.lower().startswith(("gps", "navpos", "navtgtpos"))


def choose(source: str, summaries: tuple[LogSummary, ...], number: int | None) -> LogSummary:
    if number is not None and not 1 <= number <= len(summaries):
        raise InputError(source, f"has no log {number}; its logs are numbered 1 to {len(summaries)}")
    summary = summaries[number - 1] if number else max(summaries, key=lambda summary: summary.frames)
    if not summary.frames:
        raise InputError(source, summary.fault or "holds a header but no readable frames", f"log {summary.number}")
    return summary


def _survey(number: int, content: bytes) -> LogSummary:
    header, data = _split(content)
    if (widest := max(len(_names(header, letter)) for letter in LETTERS)) > MAX_FIELDS:
        return LogSummary(number, fault=f"has {widest:,} fields, and the limit is {MAX_FIELDS}")
    try:
        layout = _layout(header)
    except _HeaderError as error:
        return LogSummary(number, fault=f"the header is damaged: {error}")
    tally = np.zeros(frames.TALLIES, np.int64)
    frames.walk(data, layout, np.zeros((0, 0), np.int32), np.zeros(0, np.int64), tally)
    count, damaged, damaged_bytes, pauses, adjustments, ended, first, last = tally.tolist()
    seconds, faults = (last - first) / 1e6, header_faults(header) if count else ()
    return LogSummary(number, count, seconds, pauses, damaged, damaged_bytes, adjustments, bool(ended), "", faults)


def _split(content: bytes) -> tuple[Header, Bytes]:
    header, at = Header(), 0
    for _ in range(MAX_HEADER_LINES):
        if line := _LINE.match(content, at):
            header[line[1].decode()], at = line[2].decode(errors="replace").strip(), line.end()
        elif later := _LATER_LINE.search(content, at, at + 1000):  # A logger dropped some bytes.
            at = later.start() + 1
        else:
            break
    return header, np.frombuffer(content.rstrip(b"\xff"), np.uint8)[at:]  # Erased flash reads as 0xFF.


def _names(header: Header, letter: str) -> list[str]:
    text = header.get(f"Field {'I' if letter == 'P' else letter} name")
    names = text.split(",") if text else []
    return [name if _NAME.fullmatch(name) else f"unnamed{letter}{n}" for n, name in enumerate(names)]


def _layout(header: Header) -> FrameLayout:
    main = _names(header, "I")
    if main[:2] != ["loopIteration", "time"]:
        raise _HeaderError("it does not name the fields")
    if header.number("Data version", 2) != 2:
        raise _HeaderError("its data version is not 2, which Betaflight writes")
    fields = np.array([len(_names(header, letter)) for letter in LETTERS], np.int64)
    encodings, predictors = np.zeros((2, len(LETTERS), MAX_FIELDS), np.int64)
    for kind, letter in enumerate(LETTERS):
        try:
            _fill(encodings[kind], header, f"Field {letter} encoding", fields[kind], ENCODINGS)
            _fill(predictors[kind], header, f"Field {letter} predictor", fields[kind], range(LAST_PREDICTOR + 1))
        except _HeaderError:
            if kind == KEY or (kind == DIFFERENCE and "Field P encoding" in header):
                raise
            fields[kind] = 0  # Frames of this kind will count as damage.
    signed = np.zeros(MAX_FIELDS, np.int64)
    _fill(signed, header, "Field I signed", len(main), (0, 1))
    signed[: frames.TIME + 1] = 0
    if frames.MOTOR_0 in predictors[:SLOW] and "motor[0]" not in main:
        raise _HeaderError("it predicts from motor[0], which it does not log")

    lowest, constants = header.number("minthrottle", 1150), np.zeros(LAST_PREDICTOR + 1, np.int64)
    constants[[4, 8, 9, 11]] = lowest, 1500, header.number("vbatref", 0), lowest_motor_output(header)
    # "1/8" in older releases is "8" in newer ones.
    logged, out_of = (max(1, n) for n in [1, 1, *header.numbers("P interval")][-2:])
    motor_0 = main.index("motor[0]") if "motor[0]" in main else 0
    key_interval = max(1, header.number("I interval", 32))
    return FrameLayout(
        fields, encodings, predictors, constants[predictors], signed, motor_0, key_interval, logged, out_of
    )


def _fill(row: Numbers, header: Header, key: str, count: int, known: frozenset[int] | range | tuple[int, ...]) -> None:
    values = header.numbers(key)[:count]
    if len(values) < count:
        raise _HeaderError(f"`{key}` does not cover its {count} fields")
    if unknown := [value for value in values if value not in known]:
        raise _HeaderError(f"`{key}` has {unknown[0]}, which is not known")
    row[:count] = values
