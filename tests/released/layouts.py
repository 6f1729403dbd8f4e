"""The layout of msgspec types as plain data: what an encoded value depends on, and nothing that a rename changes."""

from msgspec import inspect as schema


def layout_of(kind):
    return _layout(schema.type_info(kind))


def _layout(kind):
    match kind:
        case schema.StructType():
            fields = [(field.encode_name, _layout(field.type), field.required) for field in kind.fields]
            if kind.array_like:  # Fields travel by place.
                fields = [(place, *rest) for place, (_, *rest) in enumerate(fields)]
            return {
                "tag": kind.tag,
                "fields": {str(key): layout for key, layout, _ in fields},
                "required": [str(key) for key, _, required in fields if required],
            }
        case schema.UnionType():
            return {"one of": {str(getattr(each, "tag", None) or _word(each)): _layout(each) for each in kind.types}}
        case schema.EnumType():
            return {"words": dict.fromkeys((str(member.value) for member in kind.cls), True)}
        case schema.VarTupleType() | schema.ListType():
            return {"each": _layout(kind.item_type)}
        case schema.TupleType():
            return [_layout(each) for each in kind.item_types]
        case schema.DictType():
            return {"keys": _layout(kind.key_type), "values": _layout(kind.value_type)}
    return _word(kind)


def _word(kind):
    return type(kind).__name__.removesuffix("Type").lower()


def lost(before, now, trail=""):
    """The places in `before` that `now` lacks or has changed. Keys that `now` adds to a table are no loss."""
    if isinstance(before, dict) and isinstance(now, dict):
        return [place for key in before for place in lost(before[key], now.get(key, "gone"), f"{trail}/{key}")]
    if isinstance(before, list | tuple) and isinstance(now, list | tuple) and len(before) == len(now):
        return [place for n, pair in enumerate(zip(before, now, strict=True)) for place in lost(*pair, f"{trail}/{n}")]
    return [] if before == now else [f"{trail}: {before!r:.80} is now {now!r:.80}"]
