"""The sheets of a workbook as grids. python-calamine reads the values, whatever the styles around them."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from sim.errors import InputError
from sim.game.spreadsheets.cells import DATE, ERROR, PERCENT
from sim.game.spreadsheets.grids import Cell, CellGrid, Unusable
from sim.game.spreadsheets.markup import markup_of


class WorkbookFile:
    """An open workbook. A sheet is read only when asked for, so a designer's scratch sheets can hold anything."""

    def __init__(self, file: Path) -> None:
        self.file, content = file, file.read_bytes()
        with self._reading():
            self._markup = markup_of(file, content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.titles = [sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception:  # a damaged file can fail in the archive, in the XML or in either library
            raise InputError(
                f"{self.file}: not a workbook that can be read. It may be damaged, locked with a password, or another "
                "kind of file renamed. Open it, and save it as an Excel workbook (.xlsx)."
            ) from None

    def source(self, title: str) -> str:
        return f"{self.file}, sheet {title}"

    def grid(self, title: str) -> CellGrid:
        grid = CellGrid(self.source(title))
        with self._reading():
            # This comes first as it checks the limits: calamine makes room for every cell up to the farthest.
            marks = self._markup.marks(title, grid)
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=False)
            rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            cells = {
                (row, column): _cell(value, (row, column) in marks.percentages)
                for row, values in enumerate(rows, 1)
                for column, value in enumerate(values, 1)
                if value != ""
            }
        for (row, column), cell in sorted((cells | marks.unusable).items()):
            grid.put(row, column, cell)
        return grid


def _cell(value: object, is_percentage: bool) -> Cell:
    if isinstance(value, CellError):
        return Unusable(value.value, ERROR.format(value.value))
    if isinstance(value, str | bool):
        return value
    if not isinstance(value, int | float):
        shown = str(value).removesuffix(" 00:00:00")
        return Unusable(shown, DATE.format(shown))
    if is_percentage:
        shown = f"{value * 100:.12g}%"
        return Unusable(shown, PERCENT.format(shown))
    return value
