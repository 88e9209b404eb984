"""Teaches numba to treat a record as a bare pointer.

Each load and store is tagged with its field, so the optimiser knows that writing one field
leaves the others alone. With NUMBA_BOUNDSCHECK=1 every index is checked, negative ones too.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.core.typing.typeof import typeof_impl

from sim.jit.records import (
    Code,
    CodeType,
    Ints,
    Memory,
    Record,
    Word,
    copy,
    dtype_of,
    either,
    fields_of,
    lowest_bit,
    rarely,
    view,
)

_I64 = ir.IntType(64)
_PLAIN: dict[object, Any] = {
    int: types.int64,
    float: types.float64,
    bool: types.boolean,
    Ints: types.int64[::1],
    Word: types.uint64,
    np.uint16: types.uint16,
    np.uint32: types.uint32,
    np.float32: types.float32,
    Memory: types.uint8[::1],
    None: types.none,
    type(None): types.none,
}


class RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}")


class SlotsType(types.Type):  # type: ignore[misc]
    def __init__(self, owner: type[Record], field: str) -> None:
        self.owner, self.field = owner, field
        self.item = fields_of(owner)[field].kind
        super().__init__(f"{owner.__module__}.{owner.__name__}.{field}")


class RecordClassType(types.Dummy):  # type: ignore[misc]
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"class {record.__name__}")


class CodeClassType(types.Dummy):  # type: ignore[misc]
    def __init__(self, codes: CodeType) -> None:
        self.codes: Any = codes
        super().__init__(f"codes {codes.__module__}.{codes.__name__}")


typeof_impl.register(Code, lambda *_: types.int64)
typeof_impl.register(CodeType, lambda codes, _: CodeClassType(codes))
register_default(CodeClassType)(models.OpaqueModel)
register_default(RecordType)(models.OpaqueModel)
register_default(SlotsType)(models.OpaqueModel)
register_default(RecordClassType)(models.OpaqueModel)


def numba_type(hint: Any) -> Any:
    """The numba type for a Python annotation."""
    if getattr(hint, "__origin__", None) is tuple:
        return types.BaseTuple.from_types([numba_type(item) for item in hint.__args__])
    return _PLAIN[hint] if hint in _PLAIN else RecordType(hint)


def declare_plain(hint: Any, kind: Any) -> None:
    """Let compiled functions take and return values of this numba type, where they are annotated with `hint`."""
    _PLAIN[hint] = kind


def declare(record: type[Record]) -> None:
    """Let compiled code name `record` in a call to `view`."""
    infer_global(record, RecordClassType(record))


def _tag(builder: Any, access: Any, owner: type[Record], field: str) -> None:
    module = builder.module
    kind = module.add_metadata([f"{owner.__name__}.{field}", module.add_metadata(["records"]), _I64(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, _I64(0)]))


def _load(context: Any, builder: Any, address: Any, owner: type[Record], field: str) -> Any:
    kind = numba_type(fields_of(owner)[field].kind)
    if isinstance(kind, RecordType):
        return address
    model = context.data_model_manager[kind]
    data = builder.load(builder.bitcast(address, model.get_data_type().as_pointer()))
    _tag(builder, data, owner, field)
    if owner.constant:
        data.set_metadata("invariant.load", builder.module.add_metadata([]))
    value, usually = model.from_data(builder, data), fields_of(owner)[field].usually
    return value if usually is None else _expect(builder, value, usually)


def _expect(builder: Any, value: Any, usually: int) -> Any:
    kind = value.type
    expect = builder.module.declare_intrinsic("llvm.expect", [kind], ir.FunctionType(kind, [kind, kind]))
    return builder.call(expect, [value, kind(int(usually))])


def _store(context: Any, builder: Any, address: Any, owner: type[Record], field: str, value: Any) -> None:
    if owner.constant:
        raise TypeError(f"{owner.__name__}.{field} is constant in compiled code")
    model = context.data_model_manager[numba_type(fields_of(owner)[field].kind)]
    pointer = builder.bitcast(address, model.get_data_type().as_pointer())
    _tag(builder, builder.store(model.as_data(builder, value), pointer), owner, field)


def _field_address(builder: Any, base: Any, record: type[Record], field: str) -> Any:
    layout: Any = dtype_of(record).fields
    return builder.gep(base, [_I64(layout[field][1])], inbounds=True)


def _slot_address(context: Any, builder: Any, slots: SlotsType, base: Any, index: Any) -> Any:
    if config.BOUNDSCHECK:
        outside = builder.icmp_unsigned(">=", index, _I64(fields_of(slots.owner)[slots.field].count))
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, (f"{slots} is out of bounds",))
    offset = builder.mul(index, _I64(dtype_of(slots.item).itemsize), flags=["nsw"])
    return builder.gep(base, [offset], inbounds=True)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, owner: RecordType, name: str) -> Any:
        field = fields_of(owner.record).get(name)
        if field is None:
            return None
        return numba_type(field.kind) if field.count is None else SlotsType(owner.record, name)


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = CodeClassType

    def generic_resolve(self, owner: CodeClassType, name: str) -> Any:
        return types.int64 if name in owner.codes.__members__ else None


@infer_global(operator.getitem)
class _GetSlot(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        return numba_type(args[0].item)(args[0], types.int64) if isinstance(args[0], SlotsType) else None


@infer_global(operator.setitem)
class _SetSlot(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        slots = args[0]
        return types.none(slots, types.int64, numba_type(slots.item)) if isinstance(slots, SlotsType) else None


@infer_global(view)
class _View(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        return RecordType(args[0].record)(*args)


@infer_global(either)
class _Either(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        kind = self.context.unify_types(*map(types.unliteral, args[1:]))
        return kind(types.boolean, kind, kind)


@infer_global(rarely)
class _Rarely(AbstractTemplate):  # type: ignore[misc]
    def generic(self, *_: Any) -> Any:
        return types.boolean(types.boolean)


@infer_global(lowest_bit)
class _LowestBit(AbstractTemplate):  # type: ignore[misc]
    def generic(self, *_: Any) -> Any:
        return types.int64(types.int64)


@infer_global(copy)
class _Copy(AbstractTemplate):  # type: ignore[misc]
    def generic(self, args: Any, _: Any) -> Any:
        return types.none(*args) if args[0] == args[1] else None


def _copy(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    record = signature.args[0].record
    layout: Any = dtype_of(record)
    ends = [offset + kind.itemsize for kind, offset in layout.fields.values()]
    size = layout.fields[record.copied_until][1] if record.copied_until else ends[-1]
    cgutils.raw_memmove(builder, args[1], args[0], _I64(size), 1)
    return context.get_dummy_value()


def _either(_: Any, builder: Any, __: Any, args: Any) -> Any:
    chosen = builder.select(*args)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


def _get_field(context: Any, builder: Any, owner: RecordType, base: Any, name: str) -> Any:
    address = _field_address(builder, base, owner.record, name)
    if fields_of(owner.record)[name].count is not None:
        return address
    return _load(context, builder, address, owner.record, name)


def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    record = signature.args[0].record
    value = context.cast(builder, args[1], signature.args[1], numba_type(fields_of(record)[name].kind))
    _store(context, builder, _field_address(builder, args[0], record, name), record, name, value)


def _get_slot(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    slots = signature.args[0]
    return _load(context, builder, _slot_address(context, builder, slots, *args), slots.owner, slots.field)


def _set_slot(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    slots = signature.args[0]
    address = _slot_address(context, builder, slots, args[0], args[1])
    _store(context, builder, address, slots.owner, slots.field, args[2])
    return context.get_dummy_value()


def _view(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.make_array(signature.args[1])(context, builder, args[1]).data


lower_getattr_generic(CodeClassType)(lambda _, __, owner, ___, name: _I64(int(owner.codes[name])))
lower_getattr_generic(RecordType)(_get_field)
lower_setattr_generic(RecordType)(_set_field)
lower_builtin(operator.getitem, SlotsType, types.int64)(_get_slot)
lower_builtin(operator.setitem, SlotsType, types.int64, types.Any)(_set_slot)
lower_builtin(either, types.boolean, types.Any, types.Any)(_either)
lower_builtin(rarely, types.boolean)(lambda _, builder, __, args: _expect(builder, args[0], False))
lower_builtin(lowest_bit, types.int64)(lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1)))
lower_builtin(copy, RecordType, RecordType)(_copy)
lower_builtin(view, RecordClassType, types.Array)(_view)
