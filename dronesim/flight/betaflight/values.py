"""A tune as one flat table, keyed by paths such as `rates.roll.srate`."""

from functools import cache
from typing import Any

import msgspec
from msgspec import inspect as schema

from dronesim.flight.tune import Tune

Values = dict[str, Any]


def flatten(tune: Tune) -> Values:
    return _flatten(msgspec.to_builtins(tune), "")


def _flatten(table: Values, prefix: str) -> Values:
    values: Values = {}
    for key, value in table.items():
        values |= _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return values


def assemble(values: Values) -> Tune:
    """The inverse of `flatten`. Paths that a tune does not have are dropped."""
    nested: Values = {}
    for path, value in values.items():
        *groups, key = path.split(".")
        table = nested
        for group in groups:
            table = table.setdefault(group, {})
        table[key] = value
    return msgspec.convert(nested, Tune)


@cache
def type_at(path: str) -> schema.Type:
    """What a path may hold: an IntType with its range, an EnumType or a BoolType."""
    kind = schema.type_info(Tune)
    for key in path.split("."):
        assert isinstance(kind, schema.StructType)
        kind = next(field.type for field in kind.fields if field.name == key)
    return kind.types[0] if isinstance(kind, schema.UnionType) else kind
