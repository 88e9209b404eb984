"""Refuses to write over a game's files, a patch in use or a baseline."""

import io
import os
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from sim.common.files import check_writable, real_path
from sim.common.inputs import Input, is_same_file, recorded_inputs
from sim.errors import InputError
from sim.game.loading.loader import GAME_FILES, game_inputs
from sim.game.loading.sources import includes_of
from sim.game.versions.baselines import NAME, is_baseline

_OTHER_NAME = "Give --out another name."


def refuse_inputs(file: Path, inputs: Iterable[Input], fix: str = _OTHER_NAME) -> None:
    for each in inputs:
        if each.covers(file):
            raise InputError(f"{file}: {each.reason}, so it will not be written. {fix}")


def check_destination(file: Path, inputs: Iterable[Input] = (), *, for_baseline: bool = False) -> None:
    """Raises if `file` cannot be written, or is one of `inputs` or of the files that the command has read.

    The games in the current folder and in the folders above `file` are protected too, in case --game was forgotten.
    """
    target = real_path(file)
    folders = dict.fromkeys([Path.cwd(), *file.absolute().parents, *target.parents])
    nearby = [folder / name for folder in folders for name in GAME_FILES if os.path.isfile(folder / name)]  # noqa: PTH113
    known = [*recorded_inputs(), *inputs]
    for main in nearby:
        if not any(each.pattern is None and is_same_file(each.path, main) for each in known):
            known += game_inputs(main, includes_of(main))
    refuse_inputs(file, known)
    names = {file.name.casefold(), target.name.casefold()}
    if names.intersection(GAME_FILES):
        raise InputError(f"{file}: a file of that name is read as its folder's game. {_OTHER_NAME}")
    if not for_baseline and (NAME in names or is_baseline(target)):
        raise InputError(f"{file}: this is the place of a baseline, which only 'sim baseline' writes. {_OTHER_NAME}")
    check_writable(file)
    if target.is_file() and _holds_a_game(target):
        raise InputError(f"{file}: this may be a game's main file, so it will not be replaced. {_OTHER_NAME}")


def _holds_a_game(file: Path) -> bool:
    """A saved result's workbook has a sheet called meta, and only a game's main file states its `format`."""
    with suppress(CalamineError, ValueError):  # a file that cannot be read is no game
        if file.suffix.lower() == ".xlsx":
            return "meta" not in CalamineWorkbook.from_filelike(io.BytesIO(file.read_bytes())).sheet_names
        return file.suffix.lower() == ".toml" and "format" in tomllib.loads(file.read_text(encoding="utf-8-sig"))
    return False
