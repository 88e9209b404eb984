"""What every command returns: a `Result`, which holds `Table`s and says how they are to be shown.

`sim.output` works only from what is declared here. It knows nothing of any one study.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sim.common.inputs import Input, recorded_inputs

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Row = dict[str, Any]
ColumnKind = Literal[
    "text",  # prose, which may wrap
    "command",  # a command to copy, which never wraps
    "figure",  # a number that the study has already put into words, such as "no limit"
    "count",  # 1,234
    "number",  # 3.50, with its interval if the column has bounds
    "rate",  # a sampled share, with its interval if the column has bounds: 52.0% (49.1% to 54.9%)
    "rough_rate",  # a sampled share that never reads as 0% or 100%, but as <0.1% or >99.9%
    "estimate",  # a sampled share that reads "none seen" at 0% and "all seen" at 100%
    "chance",  # an exact probability: 12.5%
    "points",  # a difference of two rates, in percentage points: +3.1 (1.0 to 5.2)
    "bar",  # a bar of that many characters
]


@dataclass(frozen=True)
class Column:
    """How people are shown one key of a table's rows."""

    name: str
    heading: str
    kind: ColumnKind = "text"
    bounds: tuple[str, str] | None = None  # the keys that hold its 95% interval
    places: int | None = None  # decimal places
    exact_when: tuple[str, str] | None = None  # an estimate is a chance in the rows that have this key and value
    _: KW_ONLY
    asks: str | None = None  # the key of the command that tells more about the cell, which the lab runs on a click
    shaded: bool = False  # a page colours the cell by its rate, as in a heatmap


@dataclass
class Table:
    """Files and DataFrames hold all the `names` of all the `rows`. People see `shown` and `shown_rows`."""

    title: str
    names: list[str]
    rows: list[Row]
    shown: list[Column]
    shown_rows: list[Row]
    is_for_print: bool = False  # it is meant for the rulebook, so CSV and XLSX show it rounded too
    is_transposed: bool = False  # its one row is shown downward, with a line for each column
    rearrange: "Callable[[Table], list[Table]] | None" = None  # makes the tables that people see in its place
    terms: dict[str, str] = field(default_factory=dict)  # its headings and verdicts, explained under it on a page
    row_name: tuple[str, ...] = ()  # the keys that name a row, so that a link can lead to it

    @classmethod
    def of(cls, title: str, rows: list[Row], *shown: Column, only: list[Row] | None = None, **more: Any) -> "Table":
        """People see the `shown` columns of every row, or of `only` those rows. `more` sets other fields."""
        names = list(rows[0]) if rows else [name for column in shown for name in (column.name, *(column.bounds or ()))]
        return cls(title, names, rows, list(shown), rows if only is None else only, **more)


@dataclass(frozen=True)
class Listing:
    """Text to copy, such as a new build's TOML. It is shown after the tables, exactly as it is."""

    title: str
    language: str
    text: str


class Verdict(NamedTuple):
    """What a result says of one entry of the game, which the lab shows beside its name."""

    section: str
    name: str
    word: str  # such as "strong" or "74%"
    detail: str
    is_fault: bool = False
    size: float = 0.0  # of a fault, as a rate, by which the lab ranks them
    remedy: tuple[str, ...] = ()  # the words of a command that looks for a fix


@dataclass(frozen=True)
class Deferred:
    """A function of a Result, named as "module:function". It is imported when called, as matplotlib is slow to load."""

    name: str

    def __call__(self, result: "Result") -> Any:
        return resolve_name(self.name)(result)


@dataclass(frozen=True)
class FileFormat:
    """A text format that only one command has, such as JUnit for `check`."""

    ending: str  # for --out
    write: Deferred
    name: str | None = None  # for --format, if it can be printed too


@dataclass(frozen=True)
class Presentation:
    """What a study adds to the usual findings and tables, when its results are shown or saved."""

    chart: Deferred | None = None  # returns a matplotlib Figure, or None if this result has nothing to draw
    html: Deferred | None = None  # returns Markup, which a page shows above the chart
    terminal: Deferred | None = None  # returns lines, which a terminal shows in place of the findings and tables
    formats: tuple[FileFormat, ...] = ()
    verdicts: Deferred | None = None  # returns a list of Verdicts
    on_screen: tuple[str, ...] | None = None  # the tables that a command prints without --table, or None for all
    first_tables: tuple[str, ...] = ()  # people see these before the other tables
    tables_stand_alone: bool = False  # CSV then holds all the tables, and --table also chooses the one to draw


PLAIN = Presentation()


@dataclass(repr=False)
class Result:
    """`result.meta` says how it was made and what it found; `result["outcomes"]` is one of its tables."""

    meta: dict[str, Any]
    contents: dict[str, Table] = field(default_factory=dict)
    presentation: Presentation = PLAIN
    listing: Listing | None = None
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

    def chart(self) -> "Figure | None":
        """Its matplotlib figure. None if it has nothing to draw, as with a list of warnings."""
        return self.presentation.chart(self) if self.presentation.chart else None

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
        from sim.output.pages import in_jupyter

        return str(in_jupyter(self))
