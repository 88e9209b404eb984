"""Entries of a game as TOML, for a designer to paste into a file."""

import json
import re
from collections.abc import Mapping
from typing import Any


def table_text(section: str, name: str, entry: Mapping[str, Any]) -> str:
    return "\n".join([f"[{section}.{_key(name)}]", *(f"{_key(key)} = {_value(value)}" for key, value in entry.items())])


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, str):
        return f'"{"".join(map(_letter, value))}"'
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_value(inner)}' for key, inner in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _letter(letter: str) -> str:
    """What a terminal would obey, or a clipboard might lose, is written as its number."""
    if letter in '"\\':
        return f"\\{letter}"
    if letter.isprintable():
        return letter
    return f"\\u{ord(letter):04x}" if ord(letter) <= 0xFFFF else f"\\U{ord(letter):08x}"
