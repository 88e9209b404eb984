"""Formats a Result's tables as text, for the terminal, Markdown and pages alike."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sim.common.wording import number, percent, plural, points_with_bounds, rate_with_bounds, rough_percent, some_of
from sim.result import Column, ColumnKind, Result, Row, Table

_BLOCKS = " ▏▎▍▌▋▊▉"  # by eighths of a character


@dataclass(frozen=True)
class TextTable:
    title: str
    headings: list[str]
    kinds: list[ColumnKind]
    cells: list[list[str]]
    sort_keys: list[list[float | None]]  # the numbers behind the cells
    commands: list[list[str | None]] = field(default_factory=list)  # for each cell, the one that tells more about it
    shaded: list[bool] = field(default_factory=list)  # for each column
    anchors: list[str] = field(default_factory=list)  # for each row, if links may lead to them
    terms: dict[str, str] = field(default_factory=dict)

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is aligned to the right."""
        return [kind not in ("text", "command", "bar") for kind in self.kinds]


def plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def is_none_or_all_seen(row: Row, column: Column) -> bool:
    """Whether the cell is a sample's 0% or 100%, which does not prove that it is impossible or certain."""
    is_exact = column.exact_when is not None and row[column.exact_when[0]] == column.exact_when[1]
    return column.kind == "estimate" and row[column.name] in (0, 1) and not is_exact


def cell_text(row: Row, column: Column) -> str:
    value, kind, places = row[column.name], column.kind, column.places
    if value is None or kind in ("text", "command", "figure"):
        return plain(value)
    if kind == "count":
        return f"{value:,}"
    if kind == "bar":
        whole, eighths = divmod(int(value * 8 + 0.5), 8)
        return "█" * whole + _BLOCKS[eighths].strip()
    if kind == "rough_rate":
        return rough_percent(value, 1)
    if is_none_or_all_seen(row, column):
        return "all seen" if value else "none seen"
    if kind in ("chance", "estimate"):
        return percent(value, 0 if value in (0, 1) else 1 if places is None else places)
    low, high = (row[name] for name in column.bounds) if column.bounds else (None, None)
    if low is None or high is None:
        return percent(value) if kind == "rate" else number(value, places)
    if kind == "points":
        return points_with_bounds(value, low, high, unit="")
    if kind == "rate":
        return percent(value) if low == high else rate_with_bounds(value, low, high)
    return "{} ({} to {})".format(*(number(each, 2 if places is None else places) for each in (value, low, high)))


def text_table(table: Table) -> TextTable:
    headings = [column.heading for column in table.shown]
    cells = [[cell_text(row, column) for column in table.shown] for row in table.shown_rows]
    if table.is_transposed:
        lines = [[heading, text] for heading, text in zip(headings, cells[0], strict=True) if text]
        return TextTable(table.title, [], ["text", "text"], lines, [[None, None]] * len(lines))
    rows, columns = table.shown_rows, table.shown
    asked = [column.asks or (column.name if column.kind == "command" else "") for column in columns]
    return TextTable(
        table.title,
        headings,
        [column.kind for column in columns],
        cells,
        [[_sort_key(row[column.name], column.kind) for column in columns] for row in rows],
        [[row[key] if key else None for key in asked] for row in rows],
        [column.shaded for column in columns],
        [anchor_of(row[key] for key in table.row_name) for row in rows] if table.row_name else [],
        table.terms,
    )


def anchor_of(names: Iterable[object]) -> str:
    """The id on a page of the row with these names. Other characters than plain letters are given by their codes."""
    return "row-" + "-".join(re.sub(r"[^A-Za-z0-9_]", lambda each: f".{ord(each[0])}.", str(name)) for name in names)


def _sort_key(value: Any, kind: ColumnKind) -> float | None:
    """A figure that is already in words, such as "-3.1 (-5.2 to -1.0)", sorts by the number that it starts with."""
    if kind == "figure" and isinstance(value, str) and (first := re.match(r"[<>]?([+-]?\d[\d,]*\.?\d*)(%| |$)", value)):
        return float(first[1].replace(",", ""))
    return float(f"{value:.9g}") if isinstance(value, int | float) else None


def text_tables(result: Result) -> list[TextTable]:
    """The tables that people are shown, in order."""
    names = sorted(result.contents, key=lambda name: name not in result.presentation.first_tables)
    tables = [result.contents[name] for name in names if result.contents[name].shown_rows]
    return [part for table in tables for part in as_shown(table)]


def as_shown(table: Table) -> list[TextTable]:
    return [text_table(part) for part in (table.rearrange(table) if table.rearrange else [table])]


def warnings_of(result: Result) -> list[str]:
    """What a reader must know before any figure."""
    return [f"Warning: {warning}" for warning in result.meta.get("warnings", ())]


def provenance(result: Result, game_label: str = "Game: ") -> str:
    """One line on how the result was made: the game, its overrides, the fights, the agents and the seed."""
    meta = result.meta
    parts = [f"{game_label}{meta['game']} ({meta['source']})"] if meta["game"] is not None else []
    if meta["overrides"]:
        edits = [f"{path} = {plain(value)}" for path, value in meta["overrides"].items()]
        parts.append(f"with {some_of(edits)}")  # the command that repeats the result has them all
    if "trials" in meta:
        parts.append(plural(meta["trials"], "trial"))
    elif "fights" in meta:
        parts.append(plural(meta["fights"], "fight"))
    if meta.get("agents"):
        parts.append(f"played by {' and '.join(dict.fromkeys(meta['agents'].values()))}")
    if play := meta.get("play"):
        parts.append(f"play {play[0]}" + f" and {len(play) - 1} more" * (len(play) > 1))
        if (practice := meta.get("practice", 1)) != 1:
            parts.append(f"{practice:g} times the usual practice (SIM_PRACTICE)")
    if meta["seed"] is not None:
        parts.append(f"seed {meta['seed']}")
    return ", ".join(parts)
