"""Edits the text of one of a game's TOML files, and keeps its comments and layout."""

import re
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import Array, Table

from sim.common.spelling import spelled, word_of
from sim.game.editing.changes import Change
from sim.game.editing.renaming import Rename
from sim.game.editing.toml_text import as_toml, key_text, table_text
from sim.game.loading.sources import Place, Tree

_GONE = "removed-by-balance-sim"  # marks the place of a table, for the comments that followed it
_KEY = re.compile(r"""[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*'""")
_DOTTED = rf"(?:{_KEY.pattern})(?: *\. *(?:{_KEY.pattern}))*"
_HEADER_OR_KEY = re.compile(
    rf"^[ \t]*(?:\[+ *(?P<header>{_DOTTED}) *\]+[ \t]*(?=#|$)|(?P<key>{_DOTTED}) *=)", re.MULTILINE
)


def with_rename(text: str, rename: Rename) -> str:
    """Changes the id where the entry is defined. tomlkit would move the entry away from the comments above it."""
    table, spans = list[re.Match[str]](), set[tuple[int, int]]()
    for line in _HEADER_OR_KEY.finditer(text):
        keys = list(_KEY.finditer(text, *line.span(line.lastgroup or 0)))
        table, path = (keys, keys) if line["header"] else (table, table + keys)
        names = [word_of(next(iter(tomlkit.parse(f"{key[0]} = 1")))) for key in path[:2]]
        if names == [rename.section, word_of(rename.old)]:
            spans.add(path[1].span())
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + key_text(rename.new) + text[end:]
    return text


def with_change(text: str, change: Change, whole: Tree) -> str:
    """`whole` is the edited game's tree. Raises TOMLKitError, LookupError or ValueError if the text cannot take it."""
    if change.adds_an_entry and isinstance(change.after, dict):
        return f"{text.rstrip()}\n\n{table_text(change.place, change.after)}\n"
    document = tomlkit.parse(text)
    if change.after is None:
        holder: Any = document
        for step in change.place[:-1]:
            holder = holder[_key_in(holder, step)]
        key = _key_in(holder, change.place[-1])
        if comments := _comments_after(holder[key]):
            holder[key] = tomlkit.table().add(_GONE, True)
            return re.sub(rf"^.*\n{_GONE} = true\n+", lambda _: comments, tomlkit.dumps(document), flags=re.MULTILINE)
        del holder[key]
        return tomlkit.dumps(document)
    _put(document, change.place, whole)
    return tomlkit.dumps(document)


def _key_in(holder: Any, step: str | int) -> Any:
    """The file may have it in another letter case."""
    return step if isinstance(step, int) else spelled(step, holder)


def _comments_after(item: Any) -> str:
    """tomlkit counts the comments above the next heading as the end of the table before it."""
    found = re.search(r"\n\s*\n(\s*#.*\n\s*)+\Z", item.as_string()) if isinstance(item, Table) else None
    return found[0].lstrip() if found else ""


def _put(document: Any, place: Place, whole: Any) -> None:
    """Copies the value at `place` from `whole` into the document. A list that the document lacks is copied whole."""
    holder = document
    for depth, step in enumerate(place):
        whole, key = whole[step], _key_in(holder, step)
        missing = not isinstance(key, int) and key not in holder
        if depth == len(place) - 1 or (missing and isinstance(whole, list)):
            if not missing and isinstance(holder[key], Array) and isinstance(whole, list):
                _edit_list(holder[key], whole)
            else:
                holder[key] = tomlkit.value(as_toml(whole))
            return
        if missing:
            holder[key] = tomlkit.table(depth == 0 and len(place) > 2) if depth < 2 else tomlkit.inline_table()
        holder = holder[key]


def _edit_list(array: Array, items: list[Any]) -> None:
    """Touches only the items that differ, so that the others keep their lines and comments."""
    old, new = list(map(as_toml, array.unwrap())), list(map(as_toml, items))
    for kind, start, end, first, last in reversed(SequenceMatcher(None, old, new, autojunk=False).get_opcodes()):
        texts = [] if kind == "equal" else new[first:last]
        for index in reversed(range(start + len(texts), end)) if kind != "equal" else ():
            del array[index]
        for index, text in enumerate(texts, start):
            if index < end:
                array[index] = tomlkit.value(text)
            else:
                array.insert(index, tomlkit.value(text))
