"""Reads a CSV file into a grid of cells."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

from sim.errors import InputError
from sim.game.spreadsheets.columns_from_schema import is_header_word
from sim.game.spreadsheets.grids import COLUMNS, CellGrid

_TOP_ROWS = 100


def read_csv(file: Path) -> CellGrid:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f"{file}: not UTF-8 text. In Excel, save it as 'CSV UTF-8', and in LibreOffice with the character set "
            "'Unicode (UTF-8)'. Or save it as .xlsx."
        ) from None
    grid, row = CellGrid(str(file)), 0
    try:
        if stated := re.match(r'"?sep=([^\n"])"?[,;\t]*\n', text, re.IGNORECASE):
            separator, text = stated[1], text[stated.end() - 1 :]
        else:
            separator = max(",;\t", key=lambda each: _header_words(text, each))
        grid.point_is_decimal = separator == ","
        # Only a strict reader notices a quote that is never closed, and would swallow the rows under it.
        records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for row, cells in enumerate(records, 1):
            for column, cell in enumerate(cells, 1):
                if cell:
                    grid.put(row, column, cell)
    except csv.Error as error:
        raise InputError(
            f"{grid.at(row + 1)}: not valid CSV ({error}). A cell that opens with a quote must end with one, and "
            "the quotes inside it are doubled. A spreadsheet does that when it saves."
        ) from None
    return grid


def _header_words(text: str, separator: str) -> int:
    """The most known headers that this separator gives in one row. Counting separators fails on decimal commas."""
    rows = csv.reader(islice(filter(str.strip, io.StringIO(text)), _TOP_ROWS), delimiter=separator)
    return max((sum(map(is_header_word, row[:COLUMNS])) for row in rows), default=0)
