"""What a workbook says about its cells that python-calamine does not pass on.

It gives 50% as plain 0.5, and a formula with no saved result as an empty cell. It gives some dates and times as
text, and tells nothing of merged cells in an .ods file. Each of these would be misread, so they are looked up here.
"""

import io
import posixpath
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Protocol
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import xlrd
from xlrd.compdoc import CompDoc

from sim.errors import InputError
from sim.game.spreadsheets.cells import DATE
from sim.game.spreadsheets.grids import UNPACKED_BYTES, CellGrid, Merge, Unusable, position_of

_NO_RESULT = Unusable(
    "", "the file holds this cell's formula but not its result. Recalculate it in a spreadsheet program, and save it."
)
_DOUBTFUL_ZERO = Unusable(
    "", "the file gives 0 for this formula, which LibreOffice can put in .xls in place of text. Save it as .xlsx."
)
_HIDDEN_BREAK = "this cell holds a tab or a soft line break, which cannot be read from an .ods file. Type it again."
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}  # those of .xlsx that are percentages
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class CellMarks:
    """The cells of one sheet that need special handling, by row and column."""

    percentages: set[tuple[int, int]] = field(default_factory=set)
    unusable: dict[tuple[int, int], Unusable] = field(default_factory=dict)


class Markup(Protocol):
    def marks(self, title: str, grid: CellGrid) -> CellMarks:
        """Finds the sheet's marks, adds its merged cells to `grid`, and refuses a sheet that is past the limits."""


def markup_of(file: Path, content: bytes) -> Markup:
    """Picks the reader by the file's content and not by its name, as calamine does."""
    if not content.startswith(b"PK"):
        return _Xls(content)
    archive = ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > UNPACKED_BYTES:
        raise InputError(f"{file}: it unpacks to more than the limit of {UNPACKED_BYTES:,} bytes. Split it up.")
    return _Ods(archive) if "content.xml" in archive.namelist() else _Xlsx(archive)


def _is_percentage(number_format: str) -> bool:
    """A % in quotes or after a backslash is only a label."""
    return "%" in "".join(number_format.split('"')[::2]).replace("\\%", "")


class _Xlsx:
    """Tags are matched in any namespace, since Strict Open XML has its own."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        book = fromstring(archive.read("xl/workbook.xml"))
        links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.attrib["Target"]))[1:] for link in links}
        self.parts = {
            sheet.get("name"): parts.get(link)
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        # Libraries that cannot calculate store 0 for each formula, and set this.
        self.is_uncalculated = any(each.get("fullCalcOnLoad") == "1" for each in book.iterfind("{*}calcPr"))
        self.percentage_styles = set(self._percentage_styles())

    def _percentage_styles(self) -> Iterator[int]:
        if "xl/styles.xml" in self.archive.namelist():
            styles = fromstring(self.archive.read("xl/styles.xml"))
            own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                number = style.get("numFmtId", "0")
                if _is_percentage(own.get(number, _BUILT_IN_FORMATS.get(number, ""))):
                    yield index

    def marks(self, title: str, grid: CellGrid) -> CellMarks:
        marks, row = CellMarks(), 0
        with self.archive.open(str(self.parts[title])) as source:
            for _, element in iterparse(source):
                if element.tag.endswith("}mergeCell"):
                    corners = [position_of(corner) for corner in element.attrib["ref"].split(":")]
                    (top, left), (bottom, right) = corners[0], corners[-1]
                    grid.merges.append(Merge(left, top, right, bottom))
                elif element.tag.endswith("}row"):
                    row, column = int(element.get("r", row + 1)), 0
                    for cell in element.iterfind("{*}c"):
                        column = position_of(cell.attrib["r"])[1] if cell.get("r") else column + 1
                        if len(cell):
                            grid.check_within_limits(row, column)
                            self._mark(marks, cell, (row, column))
                    element.clear()
        return marks

    def _mark(self, marks: CellMarks, cell: Element, position: tuple[int, int]) -> None:
        if int(cell.get("s") or 0) in self.percentage_styles:
            marks.percentages.add(position)
        if cell.get("t") == "d" and (shown := cell.findtext("{*}v", "").removesuffix("T00:00:00")):
            marks.unusable[position] = Unusable(shown, DATE.format(shown))
        if cell.find("{*}f") is not None:
            result = cell.findtext("{*}v")
            if (not result and cell.get("t") != "str") or (result == "0" and self.is_uncalculated):
                marks.unusable[position] = _NO_RESULT


class _Ods:
    def __init__(self, archive: ZipFile) -> None:
        tables = fromstring(archive.read("content.xml")).iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
        self.tables = {table.get(f"{_TABLE}name"): table for table in tables}

    def marks(self, title: str, grid: CellGrid) -> CellMarks:
        marks, row = CellMarks(), 1
        for line in self.tables[title].iter(f"{_TABLE}table-row"):
            # A run of rows or cells that are alike is written once.
            rows, column = range(row, row + int(line.get(f"{_TABLE}number-rows-repeated", 1))), 1
            for cell in line:
                columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                if cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
                    grid.check_within_limits(rows[-1], columns[-1])
                    for position in product(rows, columns):
                        self._mark(marks, grid, cell, position)
                column = columns.stop
            row = rows.stop
        return marks

    def _mark(self, marks: CellMarks, grid: CellGrid, cell: Element, position: tuple[int, int]) -> None:
        (row, column), kind, paragraphs = position, cell.get(f"{_OFFICE}value-type"), cell.findall("{*}p")
        height, width = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if height * width > 1:
            grid.merges.append(Merge(column, row, column + width - 1, row + height - 1))
        if kind == "percentage":
            marks.percentages.add(position)
        elif kind in ("date", "time"):
            shown = cell.get(f"{_OFFICE}date-value") or _text_of(paragraphs)
            marks.unusable[position] = Unusable(shown, DATE.format(shown))
        elif kind is None and not paragraphs:
            marks.unusable[position] = _NO_RESULT
        elif any(re.search("}(tab|line-break)$", part.tag) for each in paragraphs for part in each.iter()):
            marks.unusable[position] = Unusable(_text_of(paragraphs), _HIDDEN_BREAK)  # calamine would join the words


def _text_of(paragraphs: list[Element]) -> str:
    return "\n".join(" ".join(each.itertext()) for each in paragraphs)


class _Xls:
    """xlrd gives the number formats and merged cells of the old binary format. Formulas are found in its records."""

    BEGIN, END, SHEET, FORMULA = 0x809, 0x0A, 0x85, 0x06  # kinds of record

    def __init__(self, content: bytes) -> None:
        self.book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        document = CompDoc(content, logfile=io.StringIO())
        self.stream: bytes = document.get_named_stream("Workbook") or document.get_named_stream("Book")
        sheets = (struct.unpack_from("<IxB", body) for kind, body in self._records(0) if kind == self.SHEET)
        worksheets = [start for start, sheet_type in sheets if sheet_type == 0]
        self.starts = dict(zip(self.book.sheet_names(), worksheets, strict=True))

    def _records(self, start: int) -> Iterator[tuple[int, bytes]]:
        """The records of the workbook's header or of one sheet. A chart in a sheet has a BEGIN and an END too."""
        depth = 0
        while True:
            kind, size = struct.unpack_from("<HH", self.stream, start)
            depth += (kind == self.BEGIN) - (kind == self.END)
            if depth <= 0:
                return
            yield kind, self.stream[start + 4 : start + 4 + size]
            start += 4 + size

    def marks(self, title: str, grid: CellGrid) -> CellMarks:
        book, sheet, marks = self.book, self.book.sheet_by_name(title), CellMarks()
        grid.merges += [Merge(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
        for row, cells in enumerate(sheet.get_rows(), 1):
            for column, cell in enumerate(cells, 1):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    style = book.format_map[book.xf_list[cell.xf_index].format_key]
                    if _is_percentage(style.format_str or ""):
                        marks.percentages.add((row, column))
        if book.user_name.strip() == "Calc":  # LibreOffice, which can save 0 as the result of =2&"d4"
            records = self._records(self.starts[title])
            formulas = (struct.unpack_from("<HHxxd", body) for kind, body in records if kind == self.FORMULA)
            marks.unusable |= {(row + 1, column + 1): _DOUBTFUL_ZERO for row, column, result in formulas if result == 0}
        return marks
