"""A value as the plainest cell that reads back to it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sim.game.spreadsheets.cells import EXACT, is_set_aside, read_cell, read_name
from sim.game.spreadsheets.columns import Form, Kind
from sim.game.spreadsheets.grids import SPACES

Written = str | int | float | bool
# XML cannot hold these characters, and a workbook takes _x0041_ for an escape.
_UNSAFE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]|x(?=[0-9A-Fa-f]{4}_)")


def as_toml(value: Any, between: str = ", ") -> str:
    if isinstance(value, dict):
        keys = [
            key if re.fullmatch(r"[A-Za-z0-9_-]+", key) and not _UNSAFE.search(key) else as_toml(key) for key in value
        ]
        pairs = ", ".join(f"{key} = {as_toml(inner)}" for key, inner in zip(keys, value.values(), strict=True))
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{between.join(map(as_toml, value))}]"
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04X}", json.dumps(value, ensure_ascii=False, default=str))


def spell(value: Any, kind: Kind, key: str) -> Written:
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
    return not isinstance(cell, str) or ("" != cell == cell.strip(SPACES) and not _UNSAFE.search(cell))


def _spellings(value: Any, kind: Kind) -> Iterator[Written]:
    if isinstance(value, Written):
        yield value
    elif isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        groups = value if kind.form is Form.GROUPS else [value]
        yield "; ".join(", ".join(map(str, group)) if isinstance(group, list) else group for group in groups)
    is_long = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    yield as_toml(value, ",\n " if is_long else ", ")


def _meaning(value: Any, kind: Kind) -> str:
    """The same for values that validate alike, such as 3 and 3.0 where a number belongs."""
    if kind.form in (Form.WORDS, Form.TABLES) and isinstance(value, str):
        value = [value]
    if kind.form is Form.PAIR and isinstance(value, list):
        return repr([_meaning(each, Kind(Form.NUMBER)) for each in value])
    if kind.form in (Form.NUMBER, Form.FORMULA):
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return repr(value)
