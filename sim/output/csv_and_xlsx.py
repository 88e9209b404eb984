"""A Result as CSV or as a workbook. Text that looks like a formula stays text."""

import csv
import io
import re
from typing import Any

from sim.common.wording import printable
from sim.errors import InputError
from sim.output.text_tables import cell_text, is_none_or_all_seen, plain, text_table
from sim.result import Column, Result, Row, Table

_MOST_ROWS = 2**20


def _cell_value(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else printable(plain(value))


def _csv_value(value: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula, such as "=1+1"."""
    value = _cell_value(value)
    if not isinstance(value, str) or re.fullmatch(r"[-+]?[0-9][0-9,.]*%?", value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def _csv_rows(table: Table) -> list[list[Any]]:
    if not table.is_for_print:
        return [table.names, *([row[name] for name in table.names] for row in table.rows)]
    shown = text_table(table)
    rows = [zip(row, shown.numeric, strict=True) for row in shown.cells]
    return [shown.headings, *([text.replace(",", "") if numeric else text for text, numeric in row] for row in rows)]


def as_csv(tables: list[Table]) -> str:
    """Several tables stand one under another, each below its title."""
    if len(tables) == 1:
        rows = _csv_rows(tables[0])
    else:
        rows = [row for table in tables for row in ([], [table.title], *_csv_rows(table))][1:]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_value, row) for row in rows)
    return text.getvalue()


def _number_format(row: Row, column: Column) -> str:
    """The Excel format that shows the number as a page would, while the cell keeps all its digits."""
    value, is_share = row[column.name], column.kind in ("chance", "estimate")
    if column.kind == "count" or (is_share and value in (0, 1) and not is_none_or_all_seen(row, column)):
        return "0%" if is_share else "0"
    places = 1 if column.places is None else column.places
    margin = min(value, 1 - value) * 100 if is_share else abs(value)
    if (margin or is_share) and margin < 0.5000001 * 10**-places:
        # Rounded, it would look like nothing or like a certainty, so the cell shows words such as "<0.1%".
        return ";".join([f'"{cell_text(row, column)}"'] * 2)
    return f"{0:.{places}f}" + "%" * is_share


def _formatted_columns(table: Table) -> dict[str, Column]:
    """By key: the rates and their bounds, and every figure of a table for print. The rest keep Excel's own format."""
    columns: dict[str, Column] = {}
    for column in table.shown:
        if column.kind == "rate":
            columns |= {key: Column(key, key, "chance", places=3) for key in (column.name, *(column.bounds or ()))}
        elif table.is_for_print and column.kind != "text":
            columns[column.name] = column
    return columns


def _sheet_name(name: str, taken: list[str]) -> str:
    name = re.sub(r"[][:*?/\\']", "_", printable(name))[:28] or "table"
    return f"{name} {len(taken) + 1}" if name.casefold() in map(str.casefold, [*taken, "meta"]) else name


def _meta_items(value: Any) -> list[Any]:
    """A value of `meta`, as the rows that it takes."""
    if isinstance(value, dict):
        return [f"{name} = {plain(inner)}" for name, inner in value.items()]
    if isinstance(value, str):
        return value.split("\n")
    return value if isinstance(value, list) else [value]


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
            sheet.append([_cell_value(row[key]) for key in table.names])
        sheet.freeze_panes = "A2"
        formats = _formatted_columns(table)
        for key, (heading, *cells) in zip(table.names, sheet.columns, strict=False):
            heading.font = Font(bold=True)
            for box, row in zip(cells, table.rows, strict=True):
                if key in formats and box.value is not None:
                    box.number_format = _number_format(row, formats[key])
        if table.is_for_print:
            sheet.append([])
            sheet.append([_cell_value(table.title)])
    about = book.create_sheet("meta")
    for key, value in result.meta.items():
        # The seed is text, as Excel would round a long one.
        for item in _meta_items(str(value) if key == "seed" and value else value):
            about.append([key, _cell_value(item)])
    for sheet in book:
        for column in sheet.columns:
            texts = [box for box in column if isinstance(box.value, str)]
            for box in texts:
                box.data_type = "s"  # openpyxl takes text that starts with = for a formula
            longest = max((len(box.value) for box in texts if box.row < sheet.max_row or sheet is about), default=0)
            sheet.column_dimensions[column[0].column_letter].width = min(90, max(11, longest + 2))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
