"""A Result for spreadsheets. Text that looks like a formula stays text."""

import csv
import io
import re
from dataclasses import replace
from typing import Any

from sim.common.wording import printable
from sim.errors import InputError
from sim.output.text_tables import cell, grid_of, plain
from sim.result import Column, Result, Row, Table

_MOST_ROWS = 2**20


def _value(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else printable(plain(value))


def _guarded(value: Any) -> Any:
    value = _value(value)
    if not isinstance(value, str) or re.fullmatch(r"[-+]?[0-9][0-9,.]*%?", value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_csv(tables: list[Table]) -> str:
    """Several tables stand one under another, each below its title."""
    rows: list[list[Any]] = []
    for table in tables:
        rows += [[], [table.title]] if len(tables) > 1 else []
        if table.is_printed:
            grid = grid_of(table)
            rows += [
                grid.headings,
                *(
                    [
                        text.replace(",", "") if numeric else text
                        for text, numeric in zip(row, grid.numeric, strict=True)
                    ]
                    for row in grid.cells
                ),
            ]
        else:
            rows += [table.names, *([row[name] for name in table.names] for row in table.rows)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guarded, row) for row in rows[len(tables) > 1 :])
    return text.getvalue()


def _number_format(row: Row, column: Column) -> str:
    """Shows the number as a page would, while the cell keeps all its digits."""
    text = cell(row, replace(column, bounds=None, kind="chance", places=3) if column.kind == "rate" else column)
    if text.startswith(("<", ">")) or text.endswith("seen"):
        return ";".join([f'"{text}"'] * 2)
    decimals = len(text.removesuffix("%").partition(".")[2])
    return "0" + ("." + "0" * decimals) * bool(decimals) + "%" * text.endswith("%")


def _sheet_name(name: str, taken: list[str]) -> str:
    name = re.sub(r"[][:*?/\\']", "_", printable(name))[:28] or "table"
    return f"{name} {len(taken) + 1}" if name.casefold() in map(str.casefold, [*taken, "meta"]) else name


def as_workbook(result: Result) -> bytes:
    """One sheet for each table, and one that says how they were made."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for name, table in result.contents.items():
        if len(table.rows) >= _MOST_ROWS:
            raise InputError(f"{name} has more rows than a sheet can hold. Save it as .csv.")
        sheet = book.create_sheet(_sheet_name(name, book.sheetnames))
        sheet.append(list(map(printable, table.names)))
        for row in table.rows:
            sheet.append([_value(row[key]) for key in table.names])
        sheet.freeze_panes = "A2"
        rates = [
            column for column in table.shown if column.kind == "rate" or (table.is_printed and column.kind != "text")
        ]
        formats = {key: replace(column, name=key) for column in rates for key in (column.name, *(column.bounds or ()))}
        for key, (heading, *cells) in zip(table.names, sheet.columns, strict=False):
            heading.font = Font(bold=True)
            for box, row in zip(cells, table.rows, strict=True):
                if key in formats and box.value is not None:
                    box.number_format = _number_format(row, formats[key])
        if table.is_printed:
            sheet.append([])
            sheet.append([_value(table.title)])
    about = book.create_sheet("meta")
    for key, value in result.meta.items():
        values = [f"{name} = {plain(inner)}" for name, inner in value.items()] if isinstance(value, dict) else value
        values = value.split("\n") if key == "toml" else values
        for item in values if isinstance(values, list) else [str(value) if key == "seed" and value else value]:
            about.append([key, _value(item)])
    for sheet in book:
        for column in sheet.columns:
            texts = [box for box in column if isinstance(box.value, str)]
            for box in texts:
                box.data_type = "s"
            longest = max((len(box.value) for box in texts if box.row < sheet.max_row or sheet is about), default=0)
            sheet.column_dimensions[column[0].column_letter].width = min(90, max(11, longest + 2))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
