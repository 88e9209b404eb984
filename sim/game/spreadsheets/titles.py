"""Tells a title above a sheet's header from an entry that sorting the sheet has carried there."""

import re
from typing import Any, NamedTuple

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.game.schema.definition import SECTIONS
from sim.game.spreadsheets.cells import as_text, read_cell
from sim.game.spreadsheets.columns_from_schema import CellKind, Form
from sim.game.spreadsheets.grids import Cell

_NUMBER_OR_TOML = re.compile(r"-?\d+([.,]\d+)?|[\[{].*=.*", re.DOTALL)
_DICE_OR_FUNCTION = re.compile(r"\b\d*d\d|\w\(", re.IGNORECASE)


class RowAboveHeader(NamedTuple):
    """A row above the header. It is a misplaced entry if it names things in the game, and otherwise a title."""

    source: str
    header_row: int
    text: str  # in its column of ids
    names: list[list[str]]  # for each cell, the names that it would hold if the row were an entry

    def error(self) -> InputError:
        fix = f"Move it below row {self.header_row}, or start it with # if it is a title."
        return InputError(f"{self.source}: this looks like an entry, but is above the header. {fix}")

    def note(self) -> str:
        fix = f"If it is an entry, move it below row {self.header_row}. If not, start it with #."
        return f"{self.source}: this row is above the header, so it is taken for a title and not read. {fix}"

    def has_names_among(self, known: set[str]) -> bool:
        return any(names and known.issuperset(map(word_of, names)) for names in self.names)


def names_in_game(tree: dict[str, Any]) -> set[str]:
    rules = tree.get("rules")
    groups = [*map(tree.get, SECTIONS), rules.get("attributes") if isinstance(rules, dict) else ()]
    return {word_of(str(name)) for group in groups if isinstance(group, dict | list) for name in group}


def _value_of(cell: Cell, kind: CellKind) -> Any:
    try:
        return read_cell(cell, kind, point_is_decimal=True)
    except ValueError:
        return None


def is_plainly_a_value(cell: Cell, kind: CellKind) -> bool:
    """Whether it is what only an entry would have in this column: a number, a tick, a choice, dice or a table."""
    if _NUMBER_OR_TOML.fullmatch(as_text(cell)):
        return True
    value = _value_of(cell, kind)
    if isinstance(value, list):
        return not all(isinstance(item, str) for item in value) and kind.form is not Form.GROUPS
    if isinstance(value, str):
        return value in kind.choices or (
            kind.form in (Form.FORMULA, Form.COST) and bool(_DICE_OR_FUNCTION.search(value))
        )
    return value is not None


def names_in_cell(cell: Cell, kind: CellKind) -> list[str]:
    """What it would name in this column, such as goblin and wolf in `goblin:2, wolf`."""
    if kind.form in (Form.FORMULA, Form.COST, Form.LOOSE):
        return re.findall(r"[^\W\d]\w*", as_text(cell))
    if kind.form in (Form.WORD, Form.WORDS, Form.GROUPS, Form.TABLES, Form.TABLE):
        items = (re.split("[@:]", item)[0].strip(" []\"'") for item in re.split("[,;\n]", as_text(cell)))
        return [item for item in items if item]
    return []
