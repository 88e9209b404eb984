"""`CellGrid`: the cells of one sheet, whichever kind of file it came from."""

from dataclasses import dataclass, field
from string import ascii_uppercase, digits
from typing import NamedTuple

from sim.errors import InputError

ROWS = 20_000
COLUMNS = 256
UNPACKED_BYTES = 50_000_000
SPACES = " \t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\ufeff"


class Unusable(NamedTuple):
    """A cell that holds a date, an error or the like. It is reported only if its value is needed."""

    shown: str
    problem: str


Cell = str | int | float | bool | Unusable


class Merge(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def position_of(reference: str) -> tuple[int, int]:
    """The row and column of a cell such as AB12."""
    name, column = reference.upper().replace("$", ""), 0
    for letter in name.rstrip(digits):
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name.lstrip(ascii_uppercase)), column


@dataclass
class CellGrid:
    """Rows and columns count from 1, and only the cells that hold something are kept."""

    source: str
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)
    point_is_decimal: bool = False  # else 1.500 may be fifteen hundred

    def at(self, row: int, column: int | None = None) -> str:
        return f"{self.source}, row {row}" + (f", column {letters(column)}" if column else "")

    def check_within_limits(self, row: int, column: int) -> None:
        if row > ROWS or column > COLUMNS:
            limit = f"{ROWS:,} rows and {COLUMNS} columns"
            raise InputError(f"{self.at(row, column)}: past the limit of {limit}. Clear it, or split the sheet up.")

    def put(self, row: int, column: int, cell: Cell) -> None:
        if isinstance(cell, str):
            cell = cell.replace("\r\n", "\n").strip(SPACES)
        if cell != "":
            self.check_within_limits(row, column)
            self.rows.setdefault(row, {})[column] = cell
