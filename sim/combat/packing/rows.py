"""Collects the rows of a record's tables as plain values, and writes them into memory."""

from collections import defaultdict
from typing import Any

from sim.compiled.records import Memory, Record, allocate, fields_of, view
from sim.errors import InputError

_NOUNS = {"code": "formula steps", "owners": "known skills", "actions": "skills, counted for each build and weapon"}


class Rows:
    def __init__(self, record: type[Record], where: str) -> None:
        self.record, self.where = record, where
        self.header: dict[str, Any] = {}
        self.tables: dict[str, list[Any]] = defaultdict(list)

    def add(self, table: str, /, **fields: Any) -> int:
        return self.append(table, fields)

    def append(self, table: str, row: Any) -> int:
        rows, limit = self.tables[table], fields_of(self.record)[table].count
        if len(rows) == limit:
            noun = _NOUNS.get(table, table)
            raise InputError(
                f"{self.where}: past the limit of {limit:,} {noun} in one fight. Use fewer builds or skills."
            )
        rows.append(row)
        return len(rows) - 1

    def write(self) -> Memory:
        memory = allocate(self.record)
        fill(view(self.record, memory), self.header | self.tables)
        return memory


def fill(holder: Any, values: dict[str, Any] | list[Any]) -> None:
    for key, value in values.items() if isinstance(values, dict) else enumerate(values):
        if isinstance(value, dict | list):
            fill(holder[key], value)
        else:
            holder[key] = value
