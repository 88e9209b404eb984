"""The summary, distribution and grids of `sim odds`. A game's own `[tables]` are such grids too."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from sim.formulas.exact.distribution import Distribution, uncertain
from sim.game.table_axes import Axes, varying
from sim.result import Column, ColumnKind, Row, Table
from sim.simulation.dice import Odds
from sim.stats.intervals import student, wilson
from sim.studies.common.probabilities.grids import GridCell, GridKind, GridSpec, fill

QUANTILES = {"p5": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}
_MOST_ROWS, _MOST_SIDE_BY_SIDE, _MOST_WITH_BARS = 60, 8, 3
_BAR = 40
_THIN_TAIL = 5e-5


def label(text: str, values: Mapping[str, int]) -> str:
    return f"{text} with {', '.join(f'{name}={value}' for name, value in values.items())}" if values else text


@dataclass(frozen=True)
class OddsQuery:
    """One expression, with one value for each axis."""

    text: str
    values: dict[str, int]
    english: str
    is_test: bool
    odds: Odds
    exact: Odds | None

    @property
    def label(self) -> str:
        return label(self.text, self.values)

    @property
    def chance(self) -> float:
        return self.odds.distribution.chance_true

    @property
    def chance_bounds(self) -> tuple[float, float] | None:
        return wilson(round(self.chance * self.odds.samples), self.odds.samples) if self.odds.samples else None


def _with_axes(query: OddsQuery, row: Row) -> Row:
    """Adds the expression and its --for values to the row. A name that the row already has gets 'for_' in front."""
    return (
        {"expression": query.label}
        | {f"for_{name}" if name in (*row, "expression") else name: value for name, value in query.values.items()}
        | row
    )


def _summary_row(query: OddsQuery) -> Row:
    found, rolls = query.odds.distribution, query.odds.samples
    half = student(rolls - 1) * found.sd / (rolls - 1) ** 0.5 if rolls and rolls > 1 else None
    chance_bounds = query.chance_bounds if query.is_test else None
    row = {
        "mean": found.mean,
        "sd": found.sd,
        "min": None if query.odds.open_ends[0] and not rolls else found.low,
        "max": None if query.odds.open_ends[1] and not rolls else found.high,
        **{name: found.quantile(share) for name, share in QUANTILES.items()},
        "chance": query.chance if query.is_test else None,
        "method": query.odds.method,
        "samples": rolls,
        "mean_low": None if half is None else found.mean - half,
        "mean_high": None if half is None else found.mean + half,
        "chance_low": chance_bounds and chance_bounds[0],
        "chance_high": chance_bounds and chance_bounds[1],
        "exact_mean": query.exact and query.exact.distribution.mean,
        "meaning": query.english,
    }
    return _with_axes(query, row)


def _side_by_side(found: list[OddsQuery]) -> list[OddsQuery]:
    totals = [query for query in found if not query.is_test]
    return totals if len(totals) <= _MOST_SIDE_BY_SIDE else []


def summary(found: list[OddsQuery], digits: int | None) -> Table:
    rows = list(map(_summary_row, found))
    keys = dict(zip(map(id, _side_by_side(found)), ascii_uppercase, strict=False))
    gridded = sum(len({query.values[name] for query in found}) > 1 for name in found[0].values) == 2
    shown = [
        row
        | {
            "key": keys.get(id(query)),
            **{end: "no limit" if row[end] is None else f"{row[end]:,}" for end in ("min", "max")},
        }
        for query, row in zip(found, rows, strict=True)
        if not (query.is_test or gridded)
    ]
    places = 3 if digits is None else digits
    columns = [Column("key", "")] * (len(keys) > 1) + [Column("expression", "Expression")]
    columns += [
        Column("mean", "Mean", "number", ("mean_low", "mean_high"), places),
        Column("sd", "SD", "number", places=places),
    ]
    seen = " seen" * all(query.odds.samples for query in found)
    columns += [Column("min", f"Min{seen}", "figure"), Column("p5", "5%", "count"), Column("p25", "25%", "count")]
    columns += [Column("median", "Median", "count"), Column("p75", "75%", "count"), Column("p95", "95%", "count")]
    return Table.of(
        "Summary", rows, *columns, Column("max", f"Max{seen}", "figure"), Column("method", "Method"), only=shown
    )


def distribution(found: list[OddsQuery], digits: int | None) -> Table:
    rows = []
    for query in found:
        each, rolls = query.odds.distribution, query.odds.samples
        chances = uncertain(each.chances) if len(each.values) > 1 or any(query.odds.open_ends) else np.ones(1)
        columns = zip(*(part.tolist() for part in (each.values, chances, each.at_least(), each.at_most())), strict=True)
        blank = _with_axes(
            query, dict.fromkeys(("value", "probability", "at_least", "at_most", "method", "low", "high"))
        )
        for value, chance, at_least, at_most in columns:
            low, high = wilson(round(chance * rolls), rolls) if rolls else (None, None)
            figures = {"value": value, "probability": chance, "at_least": at_least, "at_most": at_most}
            rows.append(blank | figures | {"method": query.odds.method, "low": low, "high": high})
    return replace(_as_shown(_side_by_side(found), digits), names=list(rows[0]), rows=rows)


def _bands(found: list[OddsQuery]) -> list[tuple[int, int]]:
    """The range of results for each row. If there are too many, each thin tail shares a row, and then neighbours do."""
    values = np.unique(np.concatenate([query.odds.distribution.values for query in found])).tolist()
    endless = any(any(query.odds.open_ends) for query in found)
    if len(values) <= _MOST_ROWS and not endless:
        return [(value, value) for value in values]
    low = min(query.odds.distribution.quantile(_THIN_TAIL) for query in found)
    high = max(query.odds.distribution.quantile(1 - _THIN_TAIL) for query in found)
    middle = [(value, value) for value in values if low <= value <= high]
    if len(middle) > _MOST_ROWS:
        width = next(
            size * 10**power
            for power in range(10)
            for size in (1, 2, 5)
            if (high - low) / (size * 10**power) < _MOST_ROWS * 2 / 3
        )
        middle = [
            (max(values[0], start), min(values[-1], start + width - 1))
            for start in range(low // width * width, high + 1, width)
        ]
    below, above = (values[0], middle[0][0] - 1), (middle[-1][1] + 1, values[-1])
    return [band for band in (below, *middle, above) if band[0] <= band[1]]


def _as_shown(found: list[OddsQuery], digits: int | None) -> Table:
    if not found:
        return Table.of("Distribution", [])
    bands = _bands(found)
    rows: list[Row] = [{"result": f"{low:,}" if low == high else f"{low:,} to {high:,}"} for low, high in bands]
    for end, row, words in ((0, rows[0], f"{bands[0][1]:,} or less"), (1, rows[-1], f"{bands[-1][0]:,} or more")):
        row["result"] = words if any(query.odds.open_ends[end] for query in found) else row["result"]
    columns = [Column("result", "Result", "figure")]
    for key, query in zip(ascii_uppercase, found, strict=False):
        for row, band in zip(rows, bands, strict=True):
            row |= {f"{key} {name}": chance for name, chance in _chances(query.odds.distribution, *band).items()}
        kind: ColumnKind = "estimate" if query.odds.samples else "chance"
        names = (
            ["exactly", "at least"] + ["at most"] * (len(found) == 1) if len(found) <= _MOST_WITH_BARS else ["at least"]
        )
        for name in names:
            heading = name.capitalize() if len(found) == 1 else f"{key} {name}"
            columns.append(Column(f"{key} {name}", heading, kind, places=2 if digits is None else digits))
        columns += [Column(f"{key} bar", "", "bar")] * (len(found) <= _MOST_WITH_BARS)
    tallest = max(chance for row in rows for name, chance in row.items() if name.endswith("exactly"))
    for row in rows:
        for key in ascii_uppercase[: len(found)]:
            row[f"{key} bar"] = row[f"{key} exactly"] / tallest * (_BAR // len(found) ** 2 + 6)
    methods = " or ".join(sorted({query.odds.method for query in found}))
    return Table.of(f"Distribution ({methods})", rows, *columns)


def _chances(found: Distribution, low: int, high: int) -> dict[str, float]:
    above, below = found.values >= low, found.values <= high
    return {
        name: found.chance_where(holds)
        for name, holds in (("exactly", above & below), ("at least", above), ("at most", below))
    }


def grids(found: list[OddsQuery], axes: Axes, digits: int | None) -> dict[str, Table]:
    """A grid for each expression if two names vary. With one name, only for a test such as "d20 >= dc"."""
    by_text: dict[str, list[OddsQuery]] = {}
    for query in found:
        by_text.setdefault(query.text, []).append(query)
    tables: dict[str, Table] = {}
    for text, each in by_text.items():
        if len(varying(axes)) == 2 or (axes and each[0].is_test):
            spec = grid_spec("grid", f"{'The chance' if each[0].is_test else 'The mean'} of {text}", axes, each)
            tables[f"grid {len(tables) + 1}" if tables else "grid"] = fill(spec, digits)
    return tables


def grid_spec(name: str, title: str, axes: Axes, found: list[OddsQuery], measure: str | None = None) -> GridSpec:
    """The first name that varies runs down, and the second across. `measure` is a column of the summary."""
    across = names[1] if len(names := varying(axes)) > 1 else ""
    measure = measure or ("chance" if found[0].is_test else "mean")
    figures = {
        tuple(sorted(query.values.items())): GridCell(
            query.chance if measure == "chance" else _summary_row(replace(query, values={}))[measure], query.odds.method
        )
        for query in found
    }
    rows = [
        {axis: value for axis, value in query.values.items() if axis != across}
        for query in found
        if not across or query.values[across] == axes[across][0]
    ]

    def figure(row: Row, column: Any) -> GridCell:
        return figures[tuple(sorted((row | ({across: column} if across else {})).items()))]

    if measure in ("min", "max"):
        title += ", as far as the rolls went" * any(query.odds.samples for query in found)
        title += "; blank if without limit" * any(each.value is None for each in figures.values())
    kind: GridKind = "chance" if measure == "chance" else "number" if measure in ("mean", "sd") else "count"
    return GridSpec(name, title, kind, rows, across, axes[across] if across else [measure], figure)
