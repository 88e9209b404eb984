"""Tables of figures with one thing down the side and another across the top."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sim.result import Column, Row, Table


@dataclass(frozen=True)
class GridCell:
    value: float | None  # None where there is no such case
    method: str = "exact"


@dataclass
class GridSpec:
    name: str
    title: str
    kind: Literal["chance", "number", "count"]
    rows: list[Row]  # what sets each row apart
    across: str
    columns: Sequence[Any]
    figure: Callable[[Row, Any], GridCell]
    labels: Callable[[Row], Row] = field(default=lambda _: {})  # more to show beside a row's own values
    unit: str = ""


def fill(spec: GridSpec, digits: int | None) -> Table:
    """The table says whether its figures are exact, and if only some are, so does each row."""
    keys = [f"{spec.across} {column} {spec.unit}".strip() for column in spec.columns]
    rows = []
    for row in spec.rows:
        figures = [spec.figure(row, column) for column in spec.columns]
        method = "exact" if all(figure.method == "exact" for figure in figures) else "sampled"
        rows.append(
            {f"for_{key}" if key in (*keys, "method") else key: value for key, value in row.items()}
            | spec.labels(row)
            | dict(zip(keys, (figure.value for figure in figures), strict=True))
            | {"method": method}
        )
    methods = {str(row["method"]) for row in rows}
    kind: Any = "estimate" if spec.kind == "chance" and "sampled" in methods else spec.kind
    shown = [Column(key, key.replace("_", " ")) for key in rows[0] if key not in (*keys, "method")]
    shown += [
        Column(key, key.replace("_", " "), kind, places=2 if digits is None and kind == "number" else digits)
        for key in keys
    ]
    shown += [Column("method", "method")] * (len(methods) > 1)
    table = Table.of(f"{spec.title} ({' or '.join(sorted(methods))})", rows, *shown)
    table.is_printed = True
    return table
