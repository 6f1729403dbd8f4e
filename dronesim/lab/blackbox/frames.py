"""Walks a log's frames, and finds its way back after damage.

Frames carry no length or checksum. One is believed if another frame's letter follows it and its time follows on.
A key frame (I) stands alone; the differences (P) after damage have nothing to build on until the next one.
"""

from typing import NamedTuple

import numpy as np

from dronesim.flight.jit import kernel, stage
from dronesim.lab.blackbox.encodings import (
    LARGEST_GROUP,
    MALFORMED,
    Bytes,
    Numbers,
    byte,
    extend,
    signed,
    unpack,
    unsigned,
)

LETTERS = "IPSGH"
KEY, DIFFERENCE, SLOW, GPS, HOME, EVENT, NO_FRAME = range(7)
MAX_FIELDS = 512  # Real logs have up to 182.
ITERATION, TIME = 0, 1  # The first two fields of every log.
PREVIOUS, STRAIGHT_LINE, MEAN_OF_TWO, MOTOR_0, INCREMENT, LAST_TIME = 1, 2, 3, 5, 6, 10
BEEP, ADJUSTMENT, RESUMED, DISARMED, MODE_CHANGE, END = 0, 13, 14, 15, 30, 255
FRAMES, DAMAGED, DAMAGED_BYTES, PAUSES, ADJUSTMENTS, ENDED, FIRST_TIME, LAST_FRAME_TIME, TALLIES = range(9)
LONGEST_STEP = 1_000_000  # Microseconds between frames that need no second witness.
WRAP = 1 << 32  # The clock, after 71 minutes.

_KINDS = np.full(256, NO_FRAME, np.int64)
_KINDS[list(f"{LETTERS}E".encode())] = range(NO_FRAME)
_FAREWELL = np.frombuffer(b"End of log", np.uint8)


class FrameLayout(NamedTuple):
    """What a header says of the frames. Arrays have a row for each of `LETTERS`."""

    fields: Numbers
    encodings: Numbers
    predictors: Numbers
    offsets: Numbers  # The predictions that are constants.
    signed: Numbers
    motor_0: int
    key_interval: int  # In loops; of every `out_of` loops between key frames, `logged` are written.
    logged: int
    out_of: int


@kernel
def walk(data: Bytes, layout: FrameLayout, rows: Numbers, times: Numbers, tally: Numbers) -> None:
    """Fill `tally`, and as many `rows` (main fields, then slow ones) and `times` as there is room for."""
    fields, slow_fields = layout.fields[KEY], layout.fields[SLOW]
    now = np.zeros(MAX_FIELDS + LARGEST_GROUP, np.int64)
    last, before, slow = np.zeros(MAX_FIELDS, np.int64), np.zeros(MAX_FIELDS, np.int64), np.zeros(MAX_FIELDS, np.int64)
    at = keys = clock = 0
    in_step, damage_from = False, -1
    resumed = witness_time = witness_iteration = -1
    while at < len(data):
        kind = _KINDS[data[at]]
        end = _frame_end(data, at + 1, kind, layout, now)
        if kind == EVENT and end <= len(data) and data[at + 1] == END:
            tally[ENDED] = 1
            break
        if end > len(data) or (end < len(data) and _KINDS[data[end]] == NO_FRAME):
            in_step, damage_from = False, at if damage_from < 0 else damage_from
            at += 1
            continue

        keep = False
        if kind == KEY or (kind == DIFFERENCE and in_step):
            _predict(layout, kind, now, last, before)
            step = (now[TIME] - clock) % WRAP
            keep = step < LONGEST_STEP
            if kind == KEY and not keep:
                # After a long gap, this must be the key frame that a pause announced or the one after a doubted one.
                witnessed = witness_time >= 0 and now[ITERATION] - witness_iteration == layout.key_interval
                witnessed = witnessed and 0 < (now[TIME] - witness_time) % WRAP < LONGEST_STEP
                if witnessed and keys == 1:  # The log's first key frame was the false one.
                    keys = tally[FRAMES] = 0
                announced = resumed >= 0 and (now[TIME] - resumed) % WRAP < LONGEST_STEP
                keep = keys == 0 or ((witnessed or announced) and step < WRAP // 2)
                witness_time, witness_iteration = now[TIME], now[ITERATION]
            in_step = keep
            if keep:
                clock = clock + step if keys else now[TIME]
            elif damage_from < 0:
                damage_from = at
        elif kind == SLOW and damage_from < 0:
            for field in range(slow_fields):
                slow[field] = now[field] + layout.offsets[SLOW, field]
        elif kind == EVENT and damage_from < 0:
            if data[at + 1] == RESUMED:
                resumed = now[TIME]
                tally[PAUSES] += 1 if keys else 0
            tally[ADJUSTMENTS] += 1 if data[at + 1] == ADJUSTMENT else 0

        if keep:
            if damage_from >= 0:
                tally[DAMAGED] += 1
                tally[DAMAGED_BYTES] += at - damage_from
                damage_from = -1
            keys += 1 if kind == KEY else 0
            for field in range(fields):
                before[field] = now[field] if kind == KEY else last[field]
                last[field] = now[field]
            row = tally[FRAMES]
            if row < len(times):
                times[row] = clock
                for field in range(fields):
                    rows[row, field] = now[field]
                for field in range(slow_fields):
                    rows[row, fields + field] = slow[field]
            tally[FIRST_TIME] = tally[FIRST_TIME] if row else clock
            tally[LAST_FRAME_TIME] = clock
            tally[FRAMES] += 1
        at = end
    if damage_from >= 0:
        tally[DAMAGED] += 1
        tally[DAMAGED_BYTES] += at - damage_from


@stage
def _frame_end(data: Bytes, at: int, kind: int, layout: FrameLayout, out: Numbers) -> int:
    """GPS frames are read like the others, only to find where they end."""
    if kind == EVENT:
        return _event_end(data, at, out)
    if kind == NO_FRAME or layout.fields[kind] == 0:
        return MALFORMED
    return unpack(data, at, layout.encodings[kind], layout.fields[kind], out)


@stage
def _event_end(data: Bytes, at: int, out: Numbers) -> int:
    event, at = byte(data, at), at + 1
    if event in (BEEP, DISARMED):
        return unsigned(data, at)[1]
    if event in (RESUMED, MODE_CHANGE):
        out[ITERATION], at = unsigned(data, at)
        out[TIME], at = unsigned(data, at)
        return at
    if event == ADJUSTMENT:  # The setting's number has its top bit set where a float follows.
        return at + 5 if byte(data, at) >= 0x80 else signed(data, at + 1)[1]
    if event != END:
        return MALFORMED
    for n in range(len(_FAREWELL)):
        if byte(data, at + n) != _FAREWELL[n]:
            return MALFORMED
    return at + len(_FAREWELL)


@stage
def _predict(layout: FrameLayout, kind: int, now: Numbers, last: Numbers, before: Numbers) -> None:
    for field in range(layout.fields[kind]):
        predictor, value = layout.predictors[kind, field], now[field] + layout.offsets[kind, field]
        if predictor == PREVIOUS:
            value += last[field]
        elif predictor == MEAN_OF_TWO:
            total = last[field] + before[field]
            value += (total + (1 if total < 0 else 0)) >> 1  # Rounded towards zero, as C divides.
        elif predictor == STRAIGHT_LINE:
            value += 2 * last[field] - before[field]
        elif predictor == MOTOR_0:
            value += now[layout.motor_0]
        elif predictor == LAST_TIME:
            value += last[TIME]
        elif predictor == INCREMENT:
            phase = (last[field] % layout.key_interval + layout.logged) % layout.out_of
            value = last[field] + (1 if phase < layout.logged else layout.out_of - phase + 1)
        now[field] = extend(value, 32) if layout.signed[field] else value & (WRAP - 1)
