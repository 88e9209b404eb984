"""The sheets of a workbook as grids."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from sim.errors import InputError
from sim.game.spreadsheets.cells import DATE, ERROR, PERCENT
from sim.game.spreadsheets.grids import UNPACKED_BYTES, Cell, Grid, Merge, Unusable

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_NO_RESULT = Unusable(
    "", "the file holds this cell's formula but not its result. Recalculate it in a spreadsheet program, and save it."
)


class Book:
    """A sheet is parsed only when asked for, so that scratch work is held to no rule."""

    def __init__(self, file: Path) -> None:
        self.file, content = file, io.BytesIO(file.read_bytes())
        with self._reading(), zipfile.ZipFile(content) as archive:
            if sum(part.file_size for part in archive.infolist()) > UNPACKED_BYTES:
                raise InputError(f"{file}: it unpacks to more than the limit of {UNPACKED_BYTES:,} bytes. Split it up.")
            # Libraries that cannot calculate store 0 for each formula, and set this.
            self._is_uncalculated = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
            self._sheets = {sheet.title: sheet for sheet in book.worksheets}
        self.titles: list[str] = list(self._sheets)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions that saving would lose
                yield
        except InputError:
            raise
        except Exception:  # openpyxl has no error of its own for a damaged file
            raise InputError(
                f"{self.file}: not a workbook that can be read. It may be damaged, locked with a password, or another "
                "kind of file renamed. Open it, and save it as an Excel workbook (.xlsx)."
            ) from None

    def source(self, title: str) -> str:
        return f"{self.file}, sheet {title}"

    def grid(self, title: str) -> Grid:
        sheet, grid = self._sheets[title], Grid(self.source(title))
        with self._reading():
            height, width, uncalculated = self._survey(sheet, grid)
            for row, boxes in enumerate(sheet.iter_rows(max_row=height, max_col=width), 1):
                for column, box in enumerate(boxes, 1):
                    if (row, column) in uncalculated:
                        grid.put(row, column, _NO_RESULT)
                    elif box.value is not None:
                        grid.put(row, column, _cell(box))
        return grid

    def _survey(self, sheet: Any, grid: Grid) -> tuple[int, int, set[tuple[int, int]]]:
        """What openpyxl's streaming mode does not tell: the true size, the merges, and formulas with no result."""
        height, width, row, uncalculated = 1, 1, 0, set()
        with sheet._get_source() as source:
            for _, element in iterparse(source):
                if element.tag == f"{_MAIN}mergeCell":
                    grid.merges.append(Merge(*map(int, range_boundaries(element.attrib["ref"]))))
                elif element.tag == f"{_MAIN}row":
                    row, column = int(element.get("r", row + 1)), 0
                    for box in element:
                        column = coordinate_to_tuple(box.get("r"))[1] if box.get("r") else column + 1
                        if len(box):
                            grid.check_within_limits(row, column)
                            height, width = max(height, row), max(width, column)
                        if box.find(f"{_MAIN}f") is not None:
                            result = box.findtext(f"{_MAIN}v")
                            if (not result and box.get("t") != "str") or (result == "0" and self._is_uncalculated):
                                uncalculated.add((row, column))
                    element.clear()
        return height, width, uncalculated


def _cell(box: Any) -> Cell:
    value = box.value
    if box.data_type == "e":
        return Unusable(value, ERROR.format(value))
    if box.data_type == "d":
        shown = str(value).removesuffix(" 00:00:00")
        return Unusable(shown, DATE.format(shown))
    if isinstance(value, str):
        return str(unescape(value))
    # A % in quotes or after a backslash is only a label.
    if "%" in "".join(box.number_format.split('"')[::2]).replace("\\%", "") and not isinstance(value, bool):
        shown = f"{value * 100:.12g}%"
        return Unusable(shown, PERCENT.format(shown))
    return value if isinstance(value, int) else float(value)
