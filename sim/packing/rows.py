"""Collects the rows of a record's tables as plain values, and encodes them as the record's bytes."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from struct import Struct, calcsize, pack
from typing import Any

from sim.errors import InputError
from sim.jit.records import Field, Record, RecordImage, dtype_of, fields_of

_NOUNS = {"code": "formula steps", "owners": "known skills", "actions": "skills, counted for each build and weapon"}
# the `struct` format letter for each NumPy type
_LETTERS = {"i8": "q", "u8": "Q", "u4": "I", "u2": "H", "f8": "d", "b1": "?"}
Encoder = Callable[[Any], bytes]


class Rows:
    """The rows of each table in a record. A row is a dict of field values, and fields left out are 0."""

    def __init__(self, record: type[Record], where: str) -> None:
        self.record, self.where = record, where
        self._fields = fields_of(record)
        self.header: dict[str, Any] = {}
        self.tables: dict[str, list[Any]] = defaultdict(list)

    def add(self, table: str, /, **fields: Any) -> int:
        return self.append(table, fields)

    def append(self, table: str, *new: Any) -> int:
        """Appends rows to a table, and returns the index of the first."""
        rows, limit = self.tables[table], self._fields[table].count or 0
        first = len(rows)
        if first + len(new) > limit:
            noun = _NOUNS.get(table, table)
            raise InputError(
                f"{self.where}: past the limit of {limit:,} {noun} in one fight. Use fewer builds or skills."
            )
        rows += new
        return first

    def encode(self) -> RecordImage:
        fields = (self.header | self.tables).items()
        pieces = tuple((_offset(self.record, name), _encoder(self._fields[name])(value)) for name, value in fields)
        return RecordImage(self.record, pieces)


def fill(holder: Any, values: dict[str, Any] | list[Any]) -> None:
    """Change some fields of a record that is already written."""
    for key, value in values.items() if isinstance(values, dict) else enumerate(values):
        if isinstance(value, dict | list):
            fill(holder[key], value)
        else:
            holder[key] = value


def _offset(record: type, name: str) -> int:
    fields: Any = dtype_of(record).fields
    return int(fields[name][1])


def _letter(kind: type) -> str | None:
    return _LETTERS.get(dtype_of(kind).str[1:])


@cache
def _encoder(field: Field) -> Encoder:
    """A function from a field's value to its bytes. A record is given as a dict, and slots as a list of any length."""
    letter, count = _letter(field.kind), field.count
    one = Struct(f"={letter}").pack if letter else _record_encoder(field.kind)
    if count is None:
        return one

    def encode(values: list[Any]) -> bytes:
        if len(values) > count:
            raise IndexError(f"{len(values)} values for {count} slots")
        return pack(f"={len(values)}{letter}", *values) if letter else b"".join(map(one, values))

    return encode


def _record_encoder(record: type) -> Encoder:
    layout, blank, nested = "=", dict[str, Any](), list[tuple[str, Encoder]]()
    for name, field in fields_of(record).items():
        layout += f"{_offset(record, name) - calcsize(layout)}x"
        if field.count is None and (letter := _letter(field.kind)):
            layout, blank[name] = layout + letter, 0
        else:  # struct fills what these bytes leave with zeros
            layout, blank[name] = f"{layout}{dtype_of(record)[name].itemsize}s", b""
            nested.append((name, _encoder(field)))
    whole = Struct(f"{layout}{dtype_of(record).itemsize - calcsize(layout)}x").pack

    def encode(row: dict[str, Any]) -> bytes:
        values = blank | row
        for name, inner in nested:
            if name in row:
                values[name] = inner(row[name])
        return whole(*values.values())

    return encode
