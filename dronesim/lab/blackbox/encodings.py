"""The ways a log packs numbers into bytes. Each reader fills `out` from `first` and returns the next byte's place.

Past the end of the data every byte reads as zero, so a reader never leaves it; the place shows the overrun.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.jit import stage

Bytes = NDArray[np.uint8]
Numbers = NDArray[Any]

SIGNED, UNSIGNED, NEGATED_14, SPARSE_8, TRIPLE, QUAD, NOTHING, TRIPLE_UNEVEN = 0, 1, 3, 6, 7, 8, 9, 10
ENCODINGS = frozenset((SIGNED, UNSIGNED, NEGATED_14, SPARSE_8, TRIPLE, QUAD, NOTHING, TRIPLE_UNEVEN))
LARGEST_GROUP = 8
MALFORMED = 1 << 40  # A place beyond any file.


@stage
def byte(data: Bytes, at: int) -> int:
    return np.int64(data[at]) if at < len(data) else 0  # type: ignore[return-value]


@stage
def extend(value: int, bits: int) -> int:
    """The low bits of a value as a two's-complement number."""
    sign = 1 << (bits - 1)
    return ((value & (2 * sign - 1)) ^ sign) - sign


@stage
def unsigned(data: Bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first, while the top bit is set."""
    value = 0
    for n in range(5):
        piece = byte(data, at + n)
        value |= (piece & 0x7F) << (7 * n)
        if piece < 0x80:
            return value & 0xFFFFFFFF, at + n + 1
    return 0, MALFORMED


@stage
def signed(data: Bytes, at: int) -> tuple[int, int]:
    """As `unsigned`, with the sign in the lowest bit."""
    value, at = unsigned(data, at)
    return (value >> 1) ^ -(value & 1), at


@stage
def _sparse(data: Bytes, at: int, out: Numbers, first: int, count: int) -> int:
    """A byte says which of the numbers are not zero. A group of one goes without."""
    present = byte(data, at) if count > 1 else 1
    at += 1 if count > 1 else 0
    for n in range(count):
        out[first + n] = 0
        if (present >> n) & 1:
            out[first + n], at = signed(data, at)
    return at


@stage
def _triple(data: Bytes, at: int, out: Numbers, first: int, uneven: bool) -> int:
    """Two bits choose among three packings of one to three bytes, or a size in bytes for each number."""
    lead = byte(data, at)
    packing = lead >> 6
    if packing == 3:
        at += 1
        for n in range(3):
            size, value = ((lead >> (2 * n)) & 3) + 1, 0
            for place in range(size):
                value |= byte(data, at + place) << (8 * place)
            out[first + n] = extend(value, 8 * size)
            at += size
        return at
    word = ((lead << 16) | (byte(data, at + 1) << 8) | byte(data, at + 2)) >> (16 - 8 * packing)
    if packing == 0:
        shifts, bits = (4, 2, 0), (2, 2, 2)
    elif packing == 1:
        shifts, bits = ((9, 4, 0), (5, 5, 4)) if uneven else ((8, 4, 0), (4, 4, 4))
    else:
        shifts, bits = ((14, 7, 0), (8, 7, 7)) if uneven else ((16, 8, 0), (6, 6, 6))
    for n in range(3):
        out[first + n] = extend(word >> shifts[n], bits[n])
    return at + packing + 1


@stage
def _quad(data: Bytes, at: int, out: Numbers, first: int) -> int:
    """A byte gives each of four numbers 0, 1, 2 or 4 half-bytes, which follow high half first."""
    sizes, half = byte(data, at), 2 * (at + 1)
    for n in range(4):
        halves, value = (1 << ((sizes >> (2 * n)) & 3)) >> 1, 0
        for _ in range(halves):
            value = (value << 4) | ((byte(data, half >> 1) >> (0 if half & 1 else 4)) & 15)
            half += 1
        out[first + n] = extend(value, 4 * halves) if halves else 0
    return (half + 1) >> 1


@stage
def unpack(data: Bytes, at: int, encodings: Numbers, fields: int, out: Numbers) -> int:
    """One frame's numbers, before prediction. `out` has room for a group that runs past the last field."""
    field = 0
    while field < fields and at <= len(data):
        encoding, count = encodings[field], 1
        if encoding == SIGNED:
            out[field], at = signed(data, at)
        elif encoding in (UNSIGNED, NEGATED_14):
            value, at = unsigned(data, at)
            out[field] = value if encoding == UNSIGNED else -extend(value, 14)
        elif encoding == SPARSE_8:
            while count < LARGEST_GROUP and field + count < fields and encodings[field + count] == SPARSE_8:
                count += 1
            at = _sparse(data, at, out, field, count)
        elif encoding == QUAD:
            at, count = _quad(data, at, out, field), 4
        elif encoding == NOTHING:
            out[field] = 0
        else:
            at, count = _triple(data, at, out, field, encoding == TRIPLE_UNEVEN), 3
        field += count
    return at
