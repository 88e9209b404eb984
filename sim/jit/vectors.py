"""Vectors of WIDTH floats, which compiled code holds in registers and works on with vector instructions.

Every operation has one exact result, with its additions in a fixed order. So all processors give the same bits.
In Python a vector is a NumPy array.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global
from numpy.typing import NDArray

from sim.jit.pointers import declare_plain, numba_type
from sim.jit.records import Record, Slots, as_array

WIDTH = 32
Vector = NDArray[np.float32]
F = TypeVar("F", bound=Callable[..., Any])
_FLOAT, _LANE = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, WIDTH)


class Row(Record):
    """A vector in memory."""

    values: Annotated[Slots[np.float32], WIDTH]


class _VectorType(types.Type):  # type: ignore[misc]
    pass


@register_default(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


declare_plain(Vector, _VectorType("vector"))


def _instruction(build: Callable[..., Any]) -> Callable[[F], F]:
    """Has compiled code use `build`, which takes LLVM's builder and the arguments, in place of the function's body."""

    def register(function: F) -> F:
        *arguments, result = map(numba_type, function.__annotations__.values())

        class Call(AbstractTemplate):  # type: ignore[misc]
            key = function

            def generic(self, *_: Any) -> Any:
                return result(*arguments)

        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            made = build(builder, *values)
            return context.get_dummy_value() if result == types.none else made

        infer_global(function, types.Function(Call))
        lower_builtin(function, *arguments)(lower)
        return function

    return register


def _tagged(builder: Any, access: Any) -> Any:
    module = builder.module
    kind = module.add_metadata(["Row.values", module.add_metadata(["records"]), ir.IntType(64)(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, ir.IntType(64)(0)]))
    return access


def _load(builder: Any, row: Any) -> Any:
    return _tagged(builder, builder.load(builder.bitcast(row, _VECTOR.as_pointer()), align=4))


def _store(builder: Any, row: Any, vector: Any) -> Any:
    return _tagged(builder, builder.store(vector, builder.bitcast(row, _VECTOR.as_pointer()), align=4))


def _lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(map(_LANE, lanes))))


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), builder.fptrunc(number, _FLOAT), _LANE(0))
    return _lanes(builder, first, [0] * WIDTH)


def _fused(builder: Any, one: Any, other: Any, base: Any) -> Any:
    kind = ir.FunctionType(one.type, [one.type] * 3)
    fma = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fma.v{one.type.count}f32")
    return builder.call(fma, [one, other, base])


def _dot(builder: Any, one: Any, other: Any) -> Any:
    size = 8
    parts = [[_lanes(builder, each, range(at, at + size)) for each in (one, other)] for at in range(0, WIDTH, size)]
    total = builder.fmul(*parts[0])
    for one_part, other_part in parts[1:]:
        total = _fused(builder, one_part, other_part, total)
    while size := size // 2:
        total = builder.fadd(_lanes(builder, total, range(size)), _lanes(builder, total, range(size, 2 * size)))
    return builder.fpext(builder.extract_element(total, _LANE(0)), ir.DoubleType())


@_instruction(lambda _: _VECTOR(None))
def zeros() -> Vector:
    return np.zeros(WIDTH, np.float32)


@_instruction(_load)
def load(row: Row) -> Vector:
    return as_array(row.values).copy()


@_instruction(_store)
def store(row: Row, vector: Vector) -> None:
    as_array(row.values)[:] = vector


@_instruction(lambda builder, one, other: builder.fadd(one, other))
def plus(one: Vector, other: Vector) -> Vector:
    return one + other


@_instruction(lambda builder, vector, factor: builder.fmul(vector, _spread(builder, factor)))
def scaled(vector: Vector, factor: float) -> Vector:
    return vector * np.float32(factor)


@_instruction(lambda builder, base, vector, factor: _fused(builder, vector, _spread(builder, factor), base))
def plus_scaled(base: Vector, vector: Vector, factor: float) -> Vector:
    return base + vector * np.float32(factor)


@_instruction(_dot)
def dot(one: Vector, other: Vector) -> float:
    return float(one @ other)


@_instruction(lambda builder, test, *ways: builder.select(builder.fcmp_ordered(">", test, _VECTOR(None)), *ways))
def where_positive(test: Vector, then: Vector, otherwise: Vector) -> Vector:
    return np.where(test > 0, then, otherwise)


@_instruction(lambda builder, vector: builder.insert_element(vector, _FLOAT(1), _LANE(0)))
def starting_with_one(vector: Vector) -> Vector:
    return np.concatenate([np.ones(1, np.float32), vector[1:]])


@_instruction(lambda builder, vector: builder.insert_element(vector, _FLOAT(0), _LANE(0)))
def starting_with_zero(vector: Vector) -> Vector:
    return np.concatenate([np.zeros(1, np.float32), vector[1:]])
