"""Writes a game as a workbook that the designer can edit."""

import io
from typing import Any, NamedTuple

from sim.common.spelling import spelled
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.loading.sources import Tree, read_core
from sim.game.schema.definition import FORMAT, PERSONAL_RULES
from sim.game.spreadsheets.cell_text import Written, spell, spell_name
from sim.game.spreadsheets.cells import EXACT
from sim.game.spreadsheets.columns_from_schema import (
    GAME,
    KEYED,
    REMARKS,
    SHEETS,
    CellKind,
    Form,
    header_key,
    id_headers,
    layout,
)
from sim.game.spreadsheets.grids import letters

_CELL_LETTERS = 32_767  # Excel's limit
_WIDEST = 70
_SPARE_ROWS = 200  # empty rows that also get the drop-down lists
_FIRST_SHEETS = ("weapons", "armor", "skills", "conditions", "characters", "constants", "items", "encounters")
_USUAL = {  # the columns that come first
    "weapons": ("like",),
    "armor": ("like", "defense", "weight", "hands"),
    "skills": ("like", "set", "mastery", "stamina", "seconds", "costs", "range", "target", "tags", "effects"),
    "conditions": ("like",),
    "resources": ("like",),
    "characters": ("like", "npc", "level"),
}
_TEXT = CellKind(Form.PROSE)


class Worksheet(NamedTuple):
    title: str
    columns: dict[str, CellKind]
    rows: list[list[Written | None]]
    entries: int


def sheets_of(game: Game) -> list[Worksheet]:
    """A sheet for each section, holding what the game adds to the core rulebook or changes in it."""
    core = read_core("", game.tree)[0]
    own = _changes(core, game.tree)
    own[GAME] = {"format": FORMAT} | {key: own[key] for key in ("name", "notes", "core") if key in own}
    sheets = []
    for section in dict.fromkeys([*_FIRST_SHEETS, *SHEETS[2:], "rules", GAME]):
        entries = own.get(section, {})
        if section in KEYED:
            columns, rows = _settings(section, entries, core.get(section, {}))
        else:
            # In a sheet, Push means the core's push unless that has a row too.
            twins = [twin for name in entries if (twin := spelled(name, core.get(section, ()))) not in entries]
            columns, rows = _entries(game, section, entries | {twin: {} for twin in twins})
        for row in rows:
            for key, cell in zip(columns, row, strict=True):
                if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * _CELL_LETTERS:
                    problem = f"longer than the {_CELL_LETTERS:,} characters that a cell can hold. Shorten it."
                    place = (section, str(row[0]), key)
                    raise game.error(place[section == GAME : 2 if section in KEYED else 3], problem)
        sheets.append(Worksheet(section.replace("_", " ").capitalize(), columns, rows, len(entries)))
    return sheets


def _changes(under: Tree, over: Tree) -> Tree:
    changes = {}
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(key), dict):
            if inner := _changes(under[key], value):
                changes[key] = inner
        elif key not in under or repr(under[key]) != repr(value):
            changes[key] = value
    return changes


_ColumnsAndRows = tuple[dict[str, CellKind], list[list[Written | None]]]


def _settings(section: str, own: Tree, core: Tree) -> _ColumnsAndRows:
    """A sheet of names and values. The core's names are listed with no value, to show what can be changed."""
    kinds = layout(section)
    rows: list[list[Written | None]] = []
    for name in own | core:
        kind = kinds.keys.get(name) or kinds.others or _TEXT
        values = (spell(each[name], kind, name) if name in each else None for each in (own, core))
        rows.append([spell_name(name), *values][: 3 if core else 2])
    columns = {"name": _TEXT, "value": kinds.others or _TEXT}
    return columns | ({"# core rulebook": _TEXT} if core else {}), rows


def _entries(game: Game, section: str, entries: Tree) -> _ColumnsAndRows:
    kinds, usual = layout(section), _USUAL.get(section, ())
    keys = [key for key in kinds.keys if key != "like"]
    if section == "characters":
        usual += (*game.rules.attributes, "health")
        keys = [key for key in keys if key not in PERSONAL_RULES]
    used = [key for entry in entries.values() for key in entry]
    keys = sorted(dict.fromkeys([*usual, *keys, *used]), key=lambda key: (key != "like") + (key == "notes"))
    columns = {key: kinds.keys.get(key) or CellKind(Form.LOOSE) for key in keys}
    rows: list[list[Written | None]] = [
        [spell_name(name), *(spell(entry[key], kind, key) if key in entry else None for key, kind in columns.items())]
        for name, entry in entries.items()
    ]
    attributes = game.rules.attributes if section == "characters" else ()
    headed = {
        _heading(key, kinds): CellKind(Form.NUMBER) if key in attributes else kind for key, kind in columns.items()
    }
    return {"id": _TEXT} | headed, rows


def _heading(key: str, kinds: CellKind) -> str:
    """A column's header. An attribute whose name would be misread, such as `id`, is written as TOML."""
    taken = (*REMARKS, *id_headers("characters"))
    is_plain = key in kinds.keys or (key == header_key(key) and key.isidentifier() and key not in taken)
    return key if is_plain else f"{EXACT} {as_toml(key)}"


def as_workbook(sheets: list[Worksheet]) -> bytes:
    from openpyxl import Workbook  # which is slow to import

    book, content = Workbook(), io.BytesIO()
    book.remove(book.active)
    book.calculation.fullCalcOnLoad = None
    for sheet in sheets:
        _draw(book.create_sheet(sheet.title), sheet)
    book.save(content)
    return content.getvalue()


def _draw(page: Any, sheet: Worksheet) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    page.freeze_panes = "B2"
    for column, (heading, kind) in enumerate(sheet.columns.items(), 1):
        letter, cells = letters(column), [heading, *(row[column - 1] for row in sheet.rows)]
        is_text = kind.form not in (Form.NUMBER, Form.FLAG)
        alignment = Alignment(horizontal="left" if is_text else "center", vertical="top", wrap_text=True)
        # The column's own format is for cells yet to be typed in. As text, 1/2 does not become a date.
        whole = page.column_dimensions[letter]
        whole.number_format, whole.alignment = "@" if is_text else "General", alignment
        whole.width = min(_WIDEST, 3 + max(6, *(len(line) for cell in cells for line in str(cell).split("\n"))))
        for row, cell in enumerate(cells, 1):
            if cell is None:
                continue
            box = page.cell(row, column, cell)
            box.number_format, box.alignment = "General" if isinstance(cell, bool) else whole.number_format, alignment
            if isinstance(cell, str):
                box.data_type = "s"  # openpyxl takes =1+1 for a formula, and #REF! for an error
                box.quotePrefix = cell.startswith(("=", "+", "-", "@", "'"))
        top = page.cell(1, column)
        top.font, top.fill = Font(name="Calibri", size=11, bold=True), PatternFill("solid", fgColor="DDE5F0")
        if kind.form is Form.WORD and kind.choices:
            choices = DataValidation(type="list", formula1=f'"{",".join(kind.choices)}"', allow_blank=True)
            choices.add(f"{letter}2:{letter}{len(cells) + _SPARE_ROWS}")
            page.add_data_validation(choices)
