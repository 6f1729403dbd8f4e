"""Views of a block for the stages: with a vector of lanes at each lane index, or a single lane.

A stage reads and writes a view's fields just as it does the record's. numba builds a whole array for each use of a
record's field, and a view only works out an address, so a stage that is given one also compiles sooner.
"""

import operator
from typing import Any

from numba import from_dtype, types
from numba.core import cgutils
from numba.core.datamodel import models
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import intrinsic, lower_builtin, lower_getattr_generic, lower_setattr_generic, register_model

from dronesim.flight.block import BLOCK, LANES
from dronesim.flight.simd import WIDTH, SimdVector

VECTORS = LANES // WIDTH  # In a block.


class BlockView(types.Type):  # type: ignore[misc]
    def __init__(self, *, vectors: bool) -> None:
        self.vectors = vectors
        super().__init__(f"BlockView({vectors=})")

    def field(self, name: str) -> Any:
        element, shape = from_dtype(BLOCK[name].base), BLOCK[name].shape
        if not shape:
            return element
        return FieldView(SimdVector(element), (*shape[:-1], VECTORS)) if self.vectors else FieldView(element, shape)


class FieldView(types.Type):  # type: ignore[misc]
    """A field, which takes a whole number for each of its axes. None is negative."""

    def __init__(self, element: Any, shape: tuple[int, ...]) -> None:
        self.element, self.shape = element, shape
        super().__init__(f"FieldView({element}, {shape})")

    def takes(self, index: Any) -> bool:
        parts = index if isinstance(index, types.BaseTuple) else (index,)
        return len(parts) == len(self.shape) and all(isinstance(part, types.Integer) for part in parts)


register_model(BlockView)(models.OpaqueModel)
register_model(FieldView)(models.OpaqueModel)


@intrinsic  # type: ignore[untyped-decorator]
def as_vectors(typing_context: object, block: Any) -> Any:
    """The view with `VECTORS` lanes, each a vector. The block must be one of `new_blocks`, which are aligned."""
    return BlockView(vectors=True)(block), _viewing


@intrinsic  # type: ignore[untyped-decorator]
def as_lanes(typing_context: object, block: Any) -> Any:
    """The view with the block's own lanes."""
    return BlockView(vectors=False)(block), _viewing


def _viewing(context: Any, builder: Any, called: object, values: Any) -> Any:
    return builder.bitcast(values[0], cgutils.voidptr_t)


@infer_getattr
class _FieldTyping(AttributeTemplate):  # type: ignore[misc]
    key = BlockView

    def generic_resolve(self, view: BlockView, name: str) -> Any:
        return view.field(name) if BLOCK.names and name in BLOCK.names else None


@infer_global(operator.getitem)
class _ReadTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: tuple[Any, Any], keywords: object) -> Any:
        field, index = arguments
        return signature(field.element, field, index) if isinstance(field, FieldView) and field.takes(index) else None


@infer_global(operator.setitem)
class _WriteTyping(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: tuple[Any, Any, Any], keywords: object) -> Any:
        field, index, _ = arguments
        valid = isinstance(field, FieldView) and field.takes(index)
        return signature(types.none, field, index, field.element) if valid else None


def _field_address(context: Any, builder: Any, block: Any, name: str, kind: Any) -> Any:
    assert BLOCK.fields
    start = builder.gep(block, [cgutils.intp_t(BLOCK.fields[name][1])], inbounds=True)
    return builder.bitcast(start, context.get_value_type(kind).as_pointer())


@lower_getattr_generic(BlockView)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, view: BlockView, block: Any, name: str) -> Any:
    kind = view.field(name)
    if isinstance(kind, FieldView):
        return _field_address(context, builder, block, name, types.int8)
    return builder.load(_field_address(context, builder, block, name, kind))


@lower_setattr_generic(BlockView)  # type: ignore[untyped-decorator]
def _write_field(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    kind = called.args[0].field(name)
    value = context.cast(builder, values[1], called.args[1], kind)
    builder.store(value, _field_address(context, builder, values[0], name, kind))


def _element_address(context: Any, builder: Any, called: Any, values: Any) -> Any:
    (field, kinds, *_), (start, index, *_) = called.args, values
    if isinstance(kinds, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, index), kinds, strict=True)
    else:
        parts = zip([index], [kinds], strict=True)
    place, *others = (context.cast(builder, part, kind, types.intp) for part, kind in parts)
    for size, part in zip(field.shape[1:], others, strict=True):
        place = builder.add(builder.mul(place, place.type(size)), part)
    first = builder.bitcast(start, context.get_value_type(field.element).as_pointer())
    return builder.gep(first, [place], inbounds=True)


@lower_builtin(operator.getitem, FieldView, types.Any)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.load(_element_address(context, builder, called, values))


@lower_builtin(operator.setitem, FieldView, types.Any, types.Any)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, called: Any, values: Any) -> Any:
    builder.store(values[2], _element_address(context, builder, called, values))
    return context.get_dummy_value()
