"""Writes a value as the simplest cell that reads back as the same value."""

import re
from collections.abc import Iterator
from typing import Any

from sim.game.editing.toml_text import WORKBOOK_ESCAPE, as_toml
from sim.game.spreadsheets.cells import EXACT, is_set_aside, read_cell, read_name
from sim.game.spreadsheets.columns_from_schema import CellKind, Form
from sim.game.spreadsheets.grids import SPACES

Written = str | int | float | bool
# XML cannot hold these characters.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def spell(value: Any, kind: CellKind, key: str) -> Written:
    wanted = _meaning(value, kind)
    for cell in filter(_is_kept_whole, _spellings(value, kind)):
        try:
            if _meaning(read_cell(cell, kind, key), kind) == wanted:
                return cell
        except ValueError:
            continue
    return f"{EXACT} {as_toml(value)}"


def spell_name(name: str) -> str:
    try:
        if _is_kept_whole(name) and not is_set_aside(name) and read_name(name) == name:
            return name
    except ValueError:
        pass
    return f"{EXACT} {as_toml(name)}"


def _is_kept_whole(cell: Written) -> bool:
    """Whether saving and reading a workbook leaves the cell unchanged."""
    if not isinstance(cell, str):
        return True
    return "" != cell == cell.strip(SPACES) and not (_UNSAFE.search(cell) or WORKBOOK_ESCAPE.search(cell))


def _spellings(value: Any, kind: CellKind) -> Iterator[Written]:
    if isinstance(value, Written):
        yield value
    elif isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        groups = value if kind.form is Form.GROUPS else [value]
        yield "; ".join(", ".join(map(str, group)) if isinstance(group, list) else group for group in groups)
    is_long = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    yield as_toml(value, ",\n " if is_long else ", ")


def _meaning(value: Any, kind: CellKind) -> str:
    """A key that is equal for values that validate alike, such as 3 and 3.0 where a number belongs."""
    if kind.form in (Form.WORDS, Form.TABLES) and isinstance(value, str):
        value = [value]
    if kind.form is Form.PAIR and isinstance(value, list):
        return repr([_meaning(each, CellKind(Form.NUMBER)) for each in value])
    if kind.form in (Form.NUMBER, Form.FORMULA, Form.COST):
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return repr(value)
