"""A Result for spreadsheets. Text that looks like a formula stays text."""

import csv
import io
from typing import Any

from sim.output.views import plain
from sim.result import Result, Table
from sim.wording import printable


def _value(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float) else printable(plain(value))


def _guarded(value: Any) -> Any:
    value = _value(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def as_csv(table: Table) -> str:
    text = io.StringIO()
    rows = [table.names, *([row[name] for name in table.names] for row in table.rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def as_workbook(result: Result) -> bytes:
    """One sheet for each table, and one that says how they were made."""
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for name, table in result.contents.items():
        sheet = book.create_sheet(name)
        sheet.append(table.names)
        for row in table.rows:
            sheet.append([_value(row[key]) for key in table.names])
        sheet.freeze_panes = "A2"
        rates = {
            key for column in table.shown if column.kind == "rate" for key in (column.name, *(column.bounds or ()))
        }
        for heading, *cells in sheet.columns:
            heading.font = Font(bold=True)
            for cell in cells if heading.value in rates else ():
                cell.number_format = "0.000%"
    about = book.create_sheet("meta")
    for key, value in result.meta.items():
        values = [f"{name} = {plain(inner)}" for name, inner in value.items()] if isinstance(value, dict) else value
        for item in values if isinstance(values, list) else [str(value) if key == "seed" and value else value]:
            about.append([key, _value(item)])
    for sheet in book:
        for column in sheet.columns:
            texts = [cell for cell in column if isinstance(cell.value, str)]
            for cell in texts:
                cell.data_type = "s"
            longest = max((len(cell.value) for cell in texts), default=0)
            sheet.column_dimensions[column[0].column_letter].width = min(90, max(11, longest + 2))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
