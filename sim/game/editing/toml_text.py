"""Writes values and entries of a game as TOML that is safe for a terminal, a clipboard or a cell."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

# A workbook takes _x0041_ for an escape.
WORKBOOK_ESCAPE = re.compile(r"(?<=_)x(?=[0-9A-Fa-f]{4}_)")


def as_toml(value: Any, between: str = ", ") -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{between.join(map(as_toml, value))}]"
    text = "".join(map(_letter, json.dumps(value, ensure_ascii=False, default=str)))
    return WORKBOOK_ESCAPE.sub(r"\\u0078", text)


def table_text(place: Iterable[str | int], entry: Mapping[str, Any]) -> str:
    return "\n".join([f"[{'.'.join(key_text(str(step)) for step in place)}]", *_pairs(entry)])


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{key_text(key)} = {as_toml(value)}" for key, value in table.items()]


def key_text(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) and not WORKBOOK_ESCAPE.search(name) else as_toml(name)


def _letter(letter: str) -> str:
    """Escapes a character that a terminal would obey, or that a clipboard or XML might lose."""
    if letter.isprintable():
        return letter
    return f"\\u{ord(letter):04x}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08x}"
