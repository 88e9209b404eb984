"""A Result as people read it: grids of text, with rates as percentages and their intervals beside them."""

from dataclasses import dataclass
from typing import Any

from sim.common.wording import number, percent, plural, points_with_bounds, rate_with_bounds, rough_percent
from sim.result import Column, Result, Row, Table

PASTE = "To paste at the end of a game file"


@dataclass(frozen=True)
class TextTable:
    title: str
    headings: list[str]
    cells: list[list[str]]
    numeric: list[bool]
    values: list[list[float | None]]  # the numbers behind the cells, to sort by


def plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def cell(row: Row, column: Column) -> str:
    value, places = row[column.name], column.places
    if value is None or column.kind in ("text", "figure"):
        return plain(value)
    if column.kind == "count":
        return f"{value:,}"
    if column.kind == "bar":
        whole, eighths = divmod(int(value * 8 + 0.5), 8)
        return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
    if column.kind in ("chance", "estimate"):
        places = 1 if places is None else places
        if value in (0, 1) and column.kind == "estimate" and row.get("method") != "exact":
            return "all seen" if value else "none seen"
        return percent(value, 0 if value in (0, 1) else places)
    low, high = (row[name] for name in column.bounds) if column.bounds else (None, None)
    if column.kind == "points" and low is not None and high is not None:
        return points_with_bounds(value, low, high, unit="")
    if low is None or high is None:
        return percent(value) if column.kind == "rate" else number(value, places)
    if column.kind == "rate":
        return percent(value) if low == high else rate_with_bounds(value, low, high)
    return "{} ({} to {})".format(*(number(each, 2 if places is None else places) for each in (value, low, high)))


def grid_of(table: Table) -> TextTable:
    headings = [column.heading for column in table.shown]
    cells = [[cell(row, column) for column in table.shown] for row in table.shown_rows]
    if len(cells) == 1 and table.title == "Sheet":  # a sheet reads better downward
        pairs = [list(pair) for pair in zip(headings, cells[0], strict=True) if pair[1]]
        return TextTable(table.title, [], pairs, [False, False], [[None, None]] * len(pairs))
    values = [[_number(row[column.name]) for column in table.shown] for row in table.shown_rows]
    return TextTable(
        table.title, headings, cells, [column.kind not in ("text", "bar") for column in table.shown], values
    )


def _number(value: Any) -> float | None:
    return float(f"{value:.9g}") if isinstance(value, int | float) else None


def matchup_grids(table: Table) -> list[TextTable]:
    grids = []
    for level in dict.fromkeys(row["level"] for row in table.rows):
        rows = {(row["party"], row["foes"]): row for row in table.rows if row["level"] == level}
        builds = list(dict.fromkeys(party for party, _ in rows))
        widest = max(max(row["high"] - row["rate"], row["rate"] - row["low"]) for row in rows.values())
        title = f"Level {level}: each row's score against each column, to within ±{widest * 100:.2g} points"
        cells = [[party, *(rough_percent(rows[party, foes]["rate"], 1) for foes in builds)] for party in builds]
        values = [[None, *(_number(rows[party, foes]["rate"]) for foes in builds)] for party in builds]
        grids.append(TextTable(title, ["", *builds], cells, [False] + [True] * len(builds), values))
    return grids


def grids(result: Result) -> list[TextTable]:
    found = []
    first = result.meta.get("shown_first", ())
    for name, table in sorted(result.contents.items(), key=lambda entry: entry[0] not in first):
        if table.shown_rows:
            found += matchup_grids(table) if name == "matchups" else [grid_of(table)]
    return found


def provenance(result: Result) -> str:
    meta = result.meta
    parts = [f"Game: {meta['game']} ({meta['source']})"] if meta["game"] is not None else []
    if meta["overrides"]:
        parts.append("with " + ", ".join(f"{path} = {plain(value)}" for path, value in meta["overrides"].items()))
    if "trials" in meta:
        parts.append(plural(meta["trials"], "trial"))
    elif "fights" in meta:
        parts.append(plural(meta["fights"], "fight"))
    if meta.get("agents"):
        parts.append(f"played by {' and '.join(dict.fromkeys(meta['agents'].values()))}")
    if meta["seed"] is not None:
        parts.append(f"seed {meta['seed']}")
    return ", ".join(parts)
