"""Records: annotated classes that describe a block of memory.

The class is never instantiated. It gives mypy the fields, NumPy a dtype and numba a layout.
"""

import mmap
from collections.abc import Callable
from dataclasses import dataclass
from enum import EnumType, IntEnum
from functools import cache
from itertools import takewhile
from operator import itemgetter
from typing import Annotated, Any, ClassVar, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Word = np.uint64
Memory = NDArray[Any]
Ints = NDArray[np.int64]  # in one dimension, for what has no fixed size


class Slots(Protocol[T]):
    """A fixed number of values, declared as `Annotated[Slots[Fighter], 64]`."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@dataclass(frozen=True)
class Usually:
    """A hint, as in `Annotated[int, Usually(0)]`, that has the optimiser favour the code for this value."""

    value: int


Rare = Annotated[bool, Usually(False)]
Common = Annotated[bool, Usually(True)]


class CodeType(EnumType):
    pass


class Code(IntEnum, metaclass=CodeType):
    """An enumeration that compiled code sees as plain integers."""


class Record:
    constant: ClassVar[bool] = False
    copied_until: ClassVar[str] = ""  # the first field that `copy` leaves out
    open_ended: ClassVar[bool] = False  # it is one field of slots, and its memory may hold fewer than it declares


class Constant(Record):
    """A record that compiled code only reads, so that the optimiser may keep its fields in registers."""

    constant: ClassVar[bool] = True


R = TypeVar("R", bound=Record)
_SCALARS: dict[type, type] = {int: np.int64, float: np.float64, bool: np.bool_, Word: np.uint64}
_SCALARS |= {kind: kind for kind in (np.uint16, np.uint32, np.float32)}
_WORD, _LINE, _SMALL, _PIECE = 8, 64, 1024, 16_384  # bytes
# each record's `copied_until`, by its field names, which are all that Python can see of it
_STOPS: dict[tuple[str, ...], str] = {}


def _cached(function: Callable[[type], T]) -> Callable[[type], T]:
    return cache(function)


@dataclass(frozen=True)
class Field:
    kind: type
    count: int | None
    usually: int | None = None


@_cached
def fields_of(record: type) -> dict[str, Field]:
    found = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, note = get_args(hint)
            found[name] = Field(kind, None, note.value) if isinstance(note, Usually) else Field(get_args(kind)[0], note)
        elif get_origin(hint) is not ClassVar:
            found[name] = Field(hint, None)
    return found


@_cached
def dtype_of(kind: type) -> np.dtype[Any]:
    if kind in _SCALARS:
        return np.dtype(_SCALARS[kind])
    fields, offsets, size = fields_of(kind), [], 0
    formats = [np.dtype((dtype_of(each.kind), each.count or ())) for each in fields.values()]
    for each in formats:
        size += -size % min(each.base.itemsize, _WORD)
        offsets.append(size)
        size += each.itemsize
    # With a size that is a power of two, a slot is found by a shift. Larger ones would crowd each other in the cache.
    size = 1 << (size - 1).bit_length() if size <= _SMALL else size + -size % _LINE
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    _STOPS[tuple(fields)] = cast(type[Record], kind).copied_until
    # NumPy would give its own attribute, such as `trace`, in place of a field with that name.
    hidden = {name: property(itemgetter(name)) for name in fields if hasattr(np.record, name)}
    scalar: Any = type(kind.__name__, (np.record,), hidden) if hidden else np.record
    return np.dtype((scalar, np.dtype(layout)))


def allocate(record: type[Record]) -> Memory:
    """Zeroed bytes for one record. The system provides only the pages that get touched."""
    # For np.zeros NumPy asks for pages of 2 MB, and clearing those takes longer than packing a duel.
    return np.frombuffer(mmap.mmap(-1, dtype_of(record).itemsize, access=mmap.ACCESS_COPY), np.uint8)


@dataclass(frozen=True)
class RecordImage:
    """Only the bytes of a record that are in use. A record is sized for the largest game, and takes megabytes."""

    record: type[Record]
    pieces: tuple[tuple[int, bytes], ...]  # each with its offset

    @classmethod
    def of(cls, record: type[Record], memory: Memory) -> "RecordImage":
        starts = (start for start in range(0, len(memory), _PIECE) if memory[start : start + _PIECE].any())
        return cls(record, tuple((start, memory[start : start + _PIECE].tobytes()) for start in starts))

    def write(self) -> Memory:
        memory = allocate(self.record)
        for start, content in self.pieces:
            memory.data[start : start + len(content)] = content
        return memory


def view(record: type[R], memory: Memory) -> R:
    """The record that `memory` holds, in Python or in compiled code."""
    if record.open_ended:
        ((name, field),) = fields_of(record).items()
        slot = dtype_of(field.kind)
        return cast(R, np.recarray(1, [(name, slot, (len(memory) // slot.itemsize,))], memory.data)[0])
    return cast(R, memory.view(dtype_of(record))[0])


def either(condition: bool, then: T, otherwise: T) -> T:
    """`then if condition else otherwise`, compiled without a branch: for hot conditions that are hard to predict."""
    return then if condition else otherwise


def rarely(condition: bool) -> bool:
    """Returns the condition. Wrap the whole test of an `if` in it to tell the optimiser that it is seldom true."""
    return condition


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set, for going through a set of fighters held as bits."""
    return (int(bits) & -int(bits)).bit_length() - 1


def copy(old: R, new: R) -> None:
    """Copy a record's fields, up to its class's `copied_until`."""
    source, copied = cast(Any, old), cast(Any, new)
    for name in takewhile(lambda name: name != _STOPS[source.dtype.names], source.dtype.names):
        copied[name] = source[name]


def as_array(slots: Slots[Any]) -> NDArray[Any]:
    """Slots as the NumPy array that they are in Python."""
    return cast(NDArray[Any], slots)
