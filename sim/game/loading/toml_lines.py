"""Finds the line of a value in a TOML file, which tomllib does not report."""

import re
import tomllib
from collections import Counter
from functools import lru_cache

from sim.common.spelling import word_of
from sim.game.validation.problems import Place

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?\'{3,5} | "(?:\\.|[^"\\\n])*" | '[^'\n]*'
      | \#[^\n]* | [][{},=.\n] | [^][{},=.\s"'\#]+''',
    re.VERBOSE | re.DOTALL,
)


def line_of(text: str, place: Place, item: str | None = None) -> int | None:
    """The line of the value, or else of the nearest table that holds it. `item` is a name to find in a list there."""
    lines, reached = _lines(text), tuple[str, ...]()
    for step in map(str, place):
        if found := next((key for key in (step, word_of(step)) if (*reached, key) in lines), None):
            reached = (*reached, found)
        elif step != "0":  # a lone value counts as a list of one
            return lines.get(reached)
    return lines.get((*reached, f"\0{word_of(item or '')}"), lines.get(reached))


@lru_cache(64)
def _lines(text: str) -> dict[tuple[str, ...], int]:
    return _Scanner(text).lines


def _unquoted(token: str) -> str:
    return str(tomllib.loads(f"text = {token}")["text"]) if token[0] in "\"'" else token


class _Scanner:
    """Reads valid TOML for its structure alone."""

    def __init__(self, text: str) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self.tokens: list[tuple[str, int]] = []
        line = 1
        for token in _TOKEN.findall(f"{text}\n"):
            self.tokens += [] if token[0] == "#" else [(token, line)]
            line += token.count("\n")
        self.tokens.reverse()
        self.counts = Counter[tuple[str, ...]]()  # of each [[list]] so far
        table: tuple[str, ...] = ()
        while self.tokens:
            if self.accept("["):
                table = self.header()
            elif not self.accept("\n"):
                self.pair(table)

    def accept(self, *wanted: str) -> bool:
        return self.tokens[-1][0] in wanted and bool(self.tokens.pop())

    def note(self, place: tuple[str, ...], line: int) -> None:
        for length in range(1, len(place) + 1):
            self.lines.setdefault(place[:length], line)
            self.lines.setdefault(tuple(map(word_of, place[:length])), line)
            self.lines.setdefault((*place[: length - 1], word_of(place[length - 1])), line)

    def keys(self) -> list[str]:
        keys = [_unquoted(self.tokens.pop()[0])]
        while self.accept("."):
            keys.append(_unquoted(self.tokens.pop()[0]))
        return keys

    def header(self) -> tuple[str, ...]:
        is_list, line, table = self.accept("["), self.tokens[-1][1], tuple[str, ...]()
        keys = self.keys()
        for depth, key in enumerate(keys, 1):
            table = (*table, key)
            self.counts[table] += is_list and depth == len(keys)
            table = (*table, str(self.counts[table] - 1)) if self.counts[table] else table
        self.note(table, line)
        self.lines[table] = line
        while self.accept("]"):
            pass
        return table

    def pair(self, table: tuple[str, ...]) -> None:
        line, keys = self.tokens[-1][1], self.keys()
        self.accept("=")
        # At the top of a patch, a quoted key is a path.
        self.value((*table, *keys) if table else (*keys[0].split("."), *keys[1:]), line)

    def value(self, place: tuple[str, ...], line: int) -> None:
        self.note(place, line)
        if self.accept("{"):
            while not self.accept("}"):
                if not self.accept(",", "\n"):
                    self.pair(place)
        elif self.accept("["):
            index = 0
            while not self.accept("]"):
                if not self.accept(",", "\n"):
                    token, line = self.tokens[-1]
                    self.note((*place, f"\0{word_of(_unquoted(token))}"), line)
                    self.value((*place, str(index)), line)
                    index += 1
        else:
            while self.tokens[-1][0] not in (",", "]", "}", "\n"):
                self.tokens.pop()
