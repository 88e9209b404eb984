"""Reads a CSV file or a workbook, working out from their names which section each sheet holds."""

import re
from difflib import get_close_matches
from pathlib import Path

from sim.errors import InputError
from sim.game import limits
from sim.game.schema.definition import FORMAT
from sim.game.spreadsheets.cells import as_text
from sim.game.spreadsheets.columns_from_schema import GAME, NOUNS, SHEETS, header_key
from sim.game.spreadsheets.csv_files import read_csv
from sim.game.spreadsheets.entries import OWN_SHEET, Contents, find_header, read_sheet
from sim.game.spreadsheets.grids import CellGrid
from sim.game.validation.problems import Problems

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
ENDINGS = (".csv", *WORKBOOK_ENDINGS)
_OTHER_ENDINGS = (".xlsb", ".fods", ".numbers", ".gsheet", ".tsv")
_NAMES = (
    {section: section for section in SHEETS}
    | {header_key(noun): section for section, noun in NOUNS.items() if section != GAME}
    | {"armors": "armor", "armour": "armor", "armours": "armor", "skillsets": "skill_sets"}
    | {"derived_values": "derived"}
)
# These sections are younger than format 1, and a workbook may have a sheet of its own with such a name. So a sheet is
# theirs only if it has one of these columns.
_NEWER = {"resources": ("max", "start", "regain", "refill"), "derived": ("formula",)}
_CLOSE_IT = "It may be open in Excel, which locks it: close it there and try again. If not, check its permissions."
_CHOICES = f"The sections are {', '.join(SHEETS)}."


def is_spreadsheet(file: Path) -> bool:
    return file.suffix.lower() in (*ENDINGS, *_OTHER_ENDINGS)


def is_cell(source: str) -> bool:
    """Whether a source in `Origins` is a place in a spreadsheet."""
    return bool(re.search(r", row \d+, column [A-Z]+$", source))


def read_spreadsheet(file: Path, problems: Problems) -> Contents:
    if file.suffix.lower() not in ENDINGS:
        raise InputError(f"{file}: {file.suffix} files cannot be read. Save it as .xlsx, or a sheet of it as .csv.")
    contents = Contents({}, {}, [], [])
    try:
        if file.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{file}: larger than the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
        (_read_csv if file.suffix.lower() == ".csv" else _read_book)(file, contents, problems)
    except OSError as error:
        # Windows reports a file that another program holds just as it does one that the user may not read.
        fix = _CLOSE_IT if isinstance(error, PermissionError) else "Check the path."
        raise InputError(f"{file}: cannot be read ({error.strerror}). {fix}") from None
    if contents.tree.get("format", FORMAT) != FORMAT:
        problem = f"this version reads format {FORMAT}, not {contents.tree['format']!r}. Upgrade balance-sim."
        raise InputError(f"{contents.sources['format',]}: format: {problem}")
    return contents


def _named_by(file: Path) -> list[str]:
    """The sections that the name of the file or its folder suggests, the likeliest first.

    The last word counts most, since a downloaded sheet is named like "My game - Weapons.csv".
    """
    words = re.findall(r"[^\W\d_]+", re.sub("skill.sets", "skillsets", file.stem.casefold()))
    found = [_NAMES[word] for word in reversed(words) if word in _NAMES]
    if (folder := header_key(file.parent.name)) in _NAMES:
        found.insert(len(words) == 1, _NAMES[folder])
    # Many a folder and file has "game" in its name.
    return [section for section in found if section != GAME] + [GAME] * (words[-1:] == [GAME])


def _fit(grid: CellGrid, section: str) -> int:
    header = find_header(grid, section)
    if header is None:
        return -1
    words = {header_key(as_text(cell)) for cell in grid.rows[header.row].values()}
    return -1 if section in _NEWER and words.isdisjoint(_NEWER[section]) else header.known


def _read_csv(file: Path, contents: Contents, problems: Problems) -> None:
    if not (sections := _named_by(file)):
        fix = "Name it like weapons.csv, or put it in a folder such as weapons/."
        raise InputError(f"{file}: its name does not say what it holds. {fix} {_CHOICES}")
    grid = read_csv(file)
    if not grid.rows:
        raise InputError(f"{file}: it is empty. Save it again from the sheet that has the entries.")
    read_sheet(grid, max(sections, key=lambda section: _fit(grid, section)), contents, problems)


def _read_book(file: Path, contents: Contents, problems: Problems) -> None:
    from sim.game.spreadsheets.workbooks import WorkbookFile  # most games need none of its libraries

    book = WorkbookFile(file)
    titles = [title for title in book.titles if not title.lstrip().startswith("#")]
    sections = {title: _NAMES.get(header_key(re.split(" [-–] ", title)[0])) for title in titles}
    # In weapons.xlsx, Sheet1 holds the weapons.
    implied = [section for section in _named_by(file) if section not in (GAME, *sections.values())]
    for title in titles:
        if section := sections[title]:
            grid = book.grid(title)
            if section in _NEWER and grid.rows and _fit(grid, section) < 0:
                problem = f"not read, as it has no header with id and {_NEWER[section][0]}."
                contents.notes.append(f"{grid.source}: {problem} {OWN_SHEET}")
            else:
                read_sheet(grid, section, contents, problems)
            continue
        near = [_NAMES[name] for name in get_close_matches(header_key(title), _NAMES, n=1, cutoff=0.8)]
        grid = book.grid(title) if implied or near else CellGrid(book.source(title))
        fits = {section: fit for section in (*implied, *near) if (fit := _fit(grid, section)) > 0}
        if not fits:
            contents.notes.append(f"{grid.source}: not read, as no section has that name. {OWN_SHEET}")
        elif (section := max(fits, key=fits.__getitem__)) in implied:
            sections[title] = section
            read_sheet(grid, section, contents, problems)
        else:
            fix = f"Did you mean '{section}', or '{section} - more' for a second sheet of them?"
            raise InputError(f"{grid.source}: no section has that name. {fix} {OWN_SHEET}")
    if not any(sections.values()):
        problem = "no sheet is named for a section, such as Weapons, with id or name in its header. Rename them."
        raise InputError(f"{file}: {problem} {_CHOICES}")
