"""Reads the rows of one sheet as entries of a game."""

from typing import Any, NamedTuple

from sim.errors import InputError, suggest
from sim.game.spreadsheets.cells import EXACT, as_text, is_set_aside, is_unticked, read_cell, read_name
from sim.game.spreadsheets.columns_from_schema import (
    GAME,
    KEYED,
    NOUNS,
    REMARKS,
    CellKind,
    Form,
    header_key,
    id_headers,
    layout,
    value_headers,
)
from sim.game.spreadsheets.grids import Cell, CellGrid, letters
from sim.game.spreadsheets.titles import RowAboveHeader, is_plainly_a_value, names_in_cell
from sim.game.validation.problems import Problems

KeyPath = tuple[str, ...]
_TOP_ROWS = 100
_SUMS = ("total", "totals", "sum", "average", "mean")
OWN_SHEET = "To mark a sheet as your own, start its name with #."
OWN_COLUMN = "To keep a column of your own, start its header with #."


class Contents(NamedTuple):
    """What a file holds, with the cell that each value came from."""

    tree: dict[str, Any]
    sources: dict[tuple[str | int, ...], str]
    notes: list[str]
    rows_above: list[RowAboveHeader]

    def put(self, place: KeyPath, value: Any, source: str) -> None:
        holder = self.tree
        for step in place[:-1]:
            holder = holder.setdefault(step, {})
        if place[-1] in holder and not (isinstance(value, dict) and isinstance(holder[place[-1]], dict)):
            raise self.twice(place, source)
        self.sources.setdefault(place, source)
        if isinstance(value, dict):
            holder.setdefault(place[-1], {})
            for key, inner in value.items():
                self.put((*place, key), inner, source)
        else:
            holder[place[-1]] = value

    def twice(self, place: KeyPath, source: str) -> InputError:
        problem = f"already defined in {self.sources[place]}. Rename or remove one of the two."
        return InputError(f"{source}: {'.'.join(place)}: {problem}")


class Header(NamedTuple):
    known: int  # how many of its other cells are keys of the section
    row: int
    id_column: int


def find_header(grid: CellGrid, section: str) -> Header | None:
    """The first row with an id header and a known key. Failing that, the fullest row with an id header."""
    keys, bare = set(value_headers(section)), []
    for row in list(grid.rows)[:_TOP_ROWS]:
        words = {column: header_key(as_text(cell).partition(".")[0]) for column, cell in grid.rows[row].items()}
        ids = [column for name in id_headers(section) for column, word in words.items() if word == name]
        if ids:
            header = Header(sum(word in keys for column, word in words.items() if column != ids[0]), row, ids[0])
            if header.known:
                return header
            bare.append(header)
    return max(bare, key=lambda header: len(grid.rows[header.row]), default=None)


def read_sheet(grid: CellGrid, section: str, contents: Contents, problems: Problems) -> None:
    if not grid.rows:
        return
    if (header := find_header(grid, section)) is None:
        example = ", ".join(["id", *[key for key in value_headers(section) if key not in ("like", "notes")][:3]])
        fix = f"Put one above the {section.replace('_', ' ')}, such as: {example}."
        fix += f" {OWN_SHEET}" if ", sheet " in grid.source else ""
        raise InputError(f"{grid.at(next(iter(grid.rows)), 1)}: no header row has a column called id or name. {fix}")
    _Sheet(grid, section, header, contents, problems).read()


class _Sheet:
    def __init__(self, grid: CellGrid, section: str, header: Header, contents: Contents, problems: Problems) -> None:
        self.grid, self.section, self.header, self.contents = grid, section, header, contents
        self.problems, self.layout = problems, layout(section)
        self.headings = grid.rows[header.row]
        self.columns: dict[int, tuple[KeyPath, CellKind]] = {}

    def error(self, row: int, column: int, problem: str) -> InputError:
        return InputError(f"{self.grid.at(row, column)}: {problem}")

    def read(self) -> None:
        self.read_headings()
        self.spread_merges()
        for row, cells in self.grid.rows.items():
            if is_set_aside(cells.get(self.header.id_column, cells[min(cells)])) or cells == self.headings:
                continue
            with self.problems.reading((self.section,), cells):
                if row < self.header.row:
                    self.refuse_entry_above(row, cells)
                else:
                    self.read_row(row, cells)

    def read_headings(self) -> None:
        row, seen = self.header.row, dict[KeyPath, int]()
        for column, cell in self.headings.items():
            word = header_key(as_text(cell))
            is_remark = word in REMARKS and (word != "notes" or self.section in KEYED)
            if column == self.header.id_column or is_set_aside(cell) or is_remark:
                continue
            with self.problems.reading((self.section,), [cells.get(column) for cells in self.grid.rows.values()]):
                try:
                    path, kind = self.column_for(cell)
                except ValueError as error:
                    raise self.error(row, column, str(error)) from None
                if seen.setdefault(path, column) != column:
                    problem = f"column {letters(seen[path])} is '{word}' too. Remove one of the two."
                    raise self.error(row, column, problem)
                self.columns[column] = path, kind

    def column_for(self, cell: Cell) -> tuple[KeyPath, CellKind]:
        text = read_name(cell)
        if header_key(text) in id_headers(self.section) and header_key(text) not in value_headers(self.section):
            raise ValueError(f"column {letters(self.header.id_column)} holds the ids already. {OWN_COLUMN}")
        if self.section in KEYED:
            if header_key(text) != "value":
                raise ValueError(f"unknown column '{text}'. This sheet has a name and a value. {OWN_COLUMN}")
            return (), self.layout
        is_exact = as_text(cell).startswith(EXACT)
        path, kind = list[str](), self.layout
        for step in [text] if is_exact else text.split("."):
            if kind.form is not Form.TABLE:
                raise ValueError(f"'{'.'.join(path)}' has no columns inside it. Write all of it in one cell.")
            key = step if is_exact else header_key(step)
            if path and path != ["modify"] and not kind.keys:
                key = step.strip().casefold()  # a name of the designer's, which may have a space in it
            if not (inner := kind.keys.get(key, kind.others)):
                raise ValueError(f"unknown column '{text}'. {suggest(key, kind.keys)} {OWN_COLUMN}")
            path, kind = [*path, key], inner
        return tuple(path), kind

    def spread_merges(self) -> None:
        """Copies a value that is merged down a column into each of its rows. A merge across columns is refused."""
        for left, top, right, bottom in self.grid.merges:
            cell = self.grid.rows.get(top, {}).get(left)
            columns = [column for column in (self.header.id_column, *self.columns) if left <= column <= right]
            if top <= self.header.row or cell is None or is_set_aside(cell) or not columns:
                continue
            if columns != [left]:
                fix = "Unmerge them. To keep a row as a heading, start it with #."
                raise self.error(top, left, f"cells are merged across columns here. {fix}")
            for row in range(top, min(bottom, next(reversed(self.grid.rows))) + 1):
                if row in self.grid.rows:
                    self.grid.rows[row][left] = cell

    def refuse_entry_above(self, row: int, cells: dict[int, Cell]) -> None:
        """Refuses an entry above the header, where sorting a sheet can put it. Titles are allowed there."""
        id_column = self.header.id_column
        filled = {column: kind for column, (_, kind) in self.columns.items() if column in cells}
        if id_column not in cells or not filled:
            return
        names = [names_in_cell(cells[column], kind) for column, kind in filled.items()]
        above = RowAboveHeader(self.grid.at(row, id_column), self.header.row, as_text(cells[id_column]), names)
        if self.section in KEYED:
            filled = dict.fromkeys(filled, self.layout.others or CellKind(Form.PROSE))
        if self.names_a_setting(cells[id_column]) or any(
            is_plainly_a_value(cells[column], kind) or self.stands_below(cells[column], column)
            for column, kind in filled.items()
        ):
            raise above.error()
        self.contents.rows_above.append(above)

    def names_a_setting(self, cell: Cell) -> bool:
        return self.section in KEYED and header_key(as_text(cell)) in self.layout.keys

    def stands_below(self, cell: Cell, column: int) -> bool:
        """Whether a row below the header has the same value in this column."""
        return any(row > self.header.row and cells.get(column) == cell for row, cells in self.grid.rows.items())

    def read_row(self, row: int, cells: dict[int, Cell]) -> None:
        for column, cell in cells.items():
            if column not in self.headings and not is_set_aside(cell):
                fix = "Give it one, or # for a column of your own. In CSV, a cell with a comma in it needs quotes."
                raise self.error(row, column, f"{as_text(cell)!r:.60} is in a column with no header. {fix}")
        id_column, filled = self.header.id_column, [column for column in self.columns if column in cells]
        if id_column not in cells:
            if any(self.columns[column][0] != ("notes",) and not is_unticked(cells[column]) for column in filled):
                raise self.error(row, id_column, f"this {NOUNS[self.section]} has no id. Name it, or put # here.")
            return
        try:
            name = read_name(cells[id_column])
        except ValueError as error:
            raise self.error(row, id_column, str(error)) from None
        if self.section not in KEYED:
            self.read_entry(row, name, filled)
        elif filled:
            self.read_setting(row, name, filled[0])

    def read_entry(self, row: int, name: str, filled: list[int]) -> None:
        place, source = (self.section, name), self.grid.at(row, self.header.id_column)
        if place in self.contents.sources:
            raise self.contents.twice(place, source)
        self.contents.put(place, {}, source)
        if self.section in ("characters", "skills") and (not filled or name.casefold() in _SUMS):
            note = f"'{name}' is read as a {NOUNS[self.section]}. If the row is a heading or a sum, start it with #."
            self.contents.notes.append(f"{source}: {note}")
        for column in sorted(filled, key=lambda column: len(self.columns[column][0])):
            path, kind = self.columns[column]
            if len(path) > 1:
                self.contents.put((*place, path[0]), {}, self.grid.at(row, column))
            self.read_value(row, column, (*place, *path), kind)
        if (*place, "like") not in self.contents.sources:
            for column, (path, _) in self.columns.items():
                if path[0] in self.layout.required:  # so that the error for an empty cell points at it
                    self.contents.sources.setdefault((*place, path[0]), self.grid.at(row, column))

    def read_setting(self, row: int, name: str, column: int) -> None:
        key = header_key(name) if self.layout.keys else name
        if not (kind := self.layout.keys.get(key, self.layout.others)):
            problem = f"there is no {NOUNS[self.section]} '{name}'. {suggest(key, self.layout.keys)}"
            raise self.error(row, self.header.id_column, problem)
        self.read_value(row, column, (key,) if self.section == GAME else (self.section, key), kind)

    def read_value(self, row: int, column: int, place: KeyPath, kind: CellKind) -> None:
        cell = self.grid.rows[row][column]
        with self.problems.reading(place, (place[-1], cell)):
            try:
                value = read_cell(cell, kind, place[-1], self.grid.point_is_decimal)
            except ValueError as error:
                raise self.error(row, column, f"{'.'.join(place)}: {error}") from None
            self.contents.put(place, value, self.grid.at(row, column))
