"""Grids: tables with one quantity down the side and another across the top, such as stat by DC."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sim.result import Column, ColumnKind, Row, Table

GridKind = Literal["chance", "number", "count"]
METHOD = "method"  # the key of each row that says "exact" or "sampled"


@dataclass(frozen=True)
class GridCell:
    value: float | None  # None for a blank cell
    method: str = "exact"


@dataclass(frozen=True)
class GridColumn(Column):
    """A column of figures, with its place on a chart. For "DC 15", the axis is "DC" and the position is 15."""

    axis: str = ""
    position: int | None = None


@dataclass
class GridSpec:
    """How to work out a grid. A column's heading is `across`, its value and `unit`, as in "DC 15" or "20 ft"."""

    name: str
    title: str
    kind: GridKind
    rows: list[Row]  # the values down the side, such as {"stat": 3}
    across: str
    columns: Sequence[Any]
    figure: Callable[[Row, Any], GridCell]  # works out the cell of a row and a column
    labels: Callable[[Row], Row] = field(default=lambda _: {})  # more columns to show beside a row's values
    unit: str = ""


def fill(spec: GridSpec, digits: int | None) -> Table:
    """Works out every cell. The title says whether the figures are exact; if only some are, each row says so too."""
    keys = [f"{spec.across} {column} {spec.unit}".strip() for column in spec.columns]
    rows = []
    for row in spec.rows:
        figures = [spec.figure(row, column) for column in spec.columns]
        method = "exact" if all(figure.method == "exact" for figure in figures) else "sampled"
        rows.append(
            {f"for_{key}" if key in (*keys, METHOD) else key: value for key, value in row.items()}
            | spec.labels(row)
            | dict(zip(keys, (figure.value for figure in figures), strict=True))
            | {METHOD: method}
        )
    methods = {str(row[METHOD]) for row in rows}
    kind: ColumnKind = "estimate" if spec.kind == "chance" and "sampled" in methods else spec.kind
    places = 2 if digits is None and kind == "number" else digits
    axis = (spec.across or spec.unit).replace("_", " ")
    shown = [Column(key, key.replace("_", " ")) for key in rows[0] if key not in (*keys, METHOD)]
    for key, value in zip(keys, spec.columns, strict=True):
        position = value if isinstance(value, int) else None
        shown.append(GridColumn(key, key.replace("_", " "), kind, None, places, (METHOD, "exact"), axis, position))
    if len(methods) > 1:
        shown.append(Column(METHOD, METHOD))
    return replace(Table.of(f"{spec.title} ({' or '.join(sorted(methods))})", rows, *shown), is_for_print=True)
