"""Reads values out of another program's file, whose keys we do not all know, naming the place of any that is wrong."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from dronesim.course.objects import MAX_DISTANCE
from dronesim.maths import Floats
from dronesim.storage.errors import InputError, quoted

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?|[+-]?\.?(nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_COLOR = re.compile(r"#[0-9a-fA-F]{6}")


class Field:
    """A value and where it is. Keys may be in any letter case. A missing or empty field is false."""

    def __init__(self, path: Path, value: Any, place: str = "") -> None:
        self.path, self.value, self.place = path, value, place
        self._by_key: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return self.value is not None and self.value != ""

    def __getitem__(self, key: str) -> "Field":
        if self and not isinstance(self.value, dict):
            raise self.error(f"should be a table with the key {quoted(key)}")
        table = self.value or {}
        if key not in table and self._by_key is None:
            self._by_key = {name.casefold(): value for name, value in table.items()}
        value = table[key] if key in table else (self._by_key or {}).get(key.casefold())
        return Field(self.path, value, f"{self.place}, {key[:60]}".removeprefix(", "))

    def named(self, place: str) -> "Field":
        return Field(self.path, self.value, place)

    def error(self, cause: str) -> InputError:
        return InputError(self.path, cause, self.place)

    def items(self, limit: int) -> list["Field"]:
        if self and not isinstance(self.value, list):
            raise self.error("should be a list")
        if len(self.value or ()) > limit:
            raise self.error(f"has {len(self.value):,} items; the limit is {limit:,}")
        return [Field(self.path, item, f"{self.place} item {n}") for n, item in enumerate(self.value or (), 1)]

    def text(self, default: str | None = None) -> str:
        if isinstance(self.value, dict | list):
            raise self.error("should be text")
        if not self and default is None:
            raise self.error("is missing")
        return str(self.value if self else default).strip()

    def color(self) -> str | None:
        return self.value.lower() if isinstance(self.value, str) and _COLOR.fullmatch(self.value) else None

    def number(self, default: float | None = None, low: float = -MAX_DISTANCE, high: float = MAX_DISTANCE) -> float:
        if not self:
            if default is None:
                raise self.error("is missing; a number is needed")
            return default
        if isinstance(self.value, dict | list):
            raise self.error("should be one number")
        text = str(self.value).strip().replace("\u2212", "-")
        if not _NUMBER.fullmatch(text):
            raise self.error(f"{quoted(text)} is not a number")
        if text[-1].isalpha() or not math.isfinite(value := float(text.replace(",", "."))):
            raise self.error(f"{quoted(text)} is not a finite number")
        if not low <= value <= high:
            raise self.error(f"{value:g} is not between {low:g} and {high:g}")
        return value

    def length(self, default: float | None = None) -> float:
        return self.number(default, 0.01, 1000)

    def whole(self, default: int | None, low: int, high: int) -> int:
        if (value := self.number(default, low, high)) != round(value):
            raise self.error(f"{value:g} is not a whole number")
        return round(value)

    def triple(self, default: float | None = None) -> Floats:
        """A list of three numbers, or a table of x, y and z."""
        if not self and default is not None:
            return np.full(3, default)
        parts = self.items(100) if isinstance(self.value, list) else [self[axis] for axis in "xyz"] if self else []
        if len(parts) != 3:
            raise self.error(f"has {len(parts)} numbers; three are needed" if self else "is missing")
        return np.array([part.number() for part in parts])
