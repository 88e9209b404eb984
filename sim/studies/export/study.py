"""Writes the game as a workbook, after checking that it reads back to the same game."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim.common.files import real_path, write_whole
from sim.common.shell import shell_line
from sim.errors import InputError
from sim.game.editing.destinations import refuse_inputs
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.spreadsheets.writing import as_workbook, sheets_of
from sim.result import Column, Result, Table
from sim.studies.common.metadata import describe


def export(game: GameLike, file: Location, *, set: Mapping[str, Any] | None = None, patch: Patches = None) -> Result:
    """Write the game as a workbook that reads back to the same game. It overwrites nothing."""
    file = Path(file).expanduser()
    if file.suffix.lower() != ".xlsx":
        raise InputError(f"{file}: export writes a workbook. End the name with .xlsx.")
    if real_path(file).exists():
        raise InputError(f"{file}: already there, and it may hold your edits. Move it, or choose another name.")
    game = load(game, set, patch)
    refuse_inputs(file, game.inputs, "Choose another name.")
    sheets = sheets_of(game)
    content = as_workbook(sheets)
    _check_it_reads_back(game, content, file)
    write_whole(file, content)
    meta = describe(game, f"{game.name} as a workbook", ["export", str(file)])
    meta["findings"] = [
        f"Wrote {file}, which holds the whole game. To use it, give any command --game {shell_line(file)}.",
        "Or list it under include in a game.toml, in place of the files that it was made from.",
    ]
    rows = [{"sheet": sheet.title, "entries": sheet.entries} for sheet in sheets]
    columns = Column("sheet", "Sheet"), Column("entries", "Entries", "count")
    return Result(meta, {"sheets": Table.of("Sheets", rows, *columns, only=[row for row in rows if row["entries"]])})


def _check_it_reads_back(game: Game, content: bytes, file: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "trial.xlsx")
        write_whole(trial, content)
        try:
            if load(trial).digest != game.digest:
                raise InputError("Its values would differ. Keep this game in TOML.")
        except InputError as error:
            cause = str(error).replace(str(trial), str(file))
            raise InputError(f"{file}: not written, as it would not read back to the same game.\n{cause}") from None
