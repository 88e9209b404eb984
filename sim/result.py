"""What every command returns."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from sim.common.inputs import Input, recorded_inputs

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]
# A chance is exact. An estimate is a sampled one with no bounds beside it. A figure is a number already in words.
Kind = Literal["text", "figure", "count", "number", "rate", "points", "chance", "estimate", "bar"]


@dataclass(frozen=True)
class Column:
    """A column as people are shown it. `bounds` names the columns that hold its 95% interval."""

    name: str
    heading: str
    kind: Kind = "text"
    bounds: tuple[str, str] | None = None
    places: int | None = None


@dataclass
class Table:
    title: str
    names: list[str]
    rows: list[Row]
    shown: list[Column]
    shown_rows: list[Row]
    is_printed: bool = False  # it is meant for a page, and so is rounded in CSV too

    @classmethod
    def of(cls, title: str, rows: list[Row], *shown: Column, only: list[Row] | None = None) -> "Table":
        """People see the `shown` columns, and `only` those rows. Files and DataFrames hold everything."""
        names = list(rows[0]) if rows else [name for column in shown for name in (column.name, *(column.bounds or ()))]
        return cls(title, names, rows, list(shown), rows if only is None else only)


@dataclass(repr=False)
class Result:
    """`result.meta` says how it was made and what it found; `result["outcomes"]` is one of its tables."""

    meta: dict[str, Any]
    contents: dict[str, Table] = field(default_factory=dict)
    inputs: list[Input] = field(default_factory=recorded_inputs, compare=False)  # `save` will not write over these

    def __getitem__(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        if name not in self.contents:
            raise KeyError(f"no table '{name}'; this result has {', '.join(self.contents)}")
        return pd.DataFrame(self.contents[name].rows, columns=self.contents[name].names)

    def __contains__(self, name: str) -> bool:
        return name in self.contents

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        return {name: self[name] for name in self.contents}

    def rows(self, name: str) -> list[Row]:
        return self.contents[name].rows

    def to_text(self, format: str = "table", table: str | None = None) -> str:
        """As table, json, csv or md. CSV holds one table: `table`, or else the first."""
        from sim.output.formats import as_text

        return as_text(self, format, table)

    def save(self, out: str | PathLike[str] | None, table: str | None = None) -> "Result":
        """Write the file `out`, in the format that its ending names. It refuses the game's own files."""
        if out is not None:
            from sim.output.formats import save

            save(self, out, table)
        return self

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from sim.output.pages import fragment, part

        return str(part("cell", fragment(self)))
