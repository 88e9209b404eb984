"""Writes tuned values into a patch file, or into the designer's own files with their comments kept."""

import codecs
import copy
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sim.common.files import check_writable, real_path, write_whole
from sim.common.spelling import spelled
from sim.errors import InputError
from sim.game.editing.destinations import check_destination
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.overrides import split_path
from sim.game.loading.sources import Place, dotted
from sim.game.spreadsheets.reading import is_cell, is_spreadsheet

PATCH = "tuned.patch"
_HEADING = "# Written by sim tune."


def _headed(body: str) -> str:
    """Adds a heading with a digest of the body, which shows later whether the designer has edited the patch."""
    return f"{_HEADING} Use it with --patch. ({hashlib.sha256(body.encode()).hexdigest()[:8]})\n{body}"


def refuse_to_replace(file: Path) -> None:
    check_destination(file)
    if not (target := real_path(file)).exists():
        return
    text = target.read_text(encoding="utf-8-sig", errors="replace") if target.is_file() else ""
    if text != _headed(text.partition("\n")[2]):
        problem = "this has been edited since sim tune wrote it" if _HEADING in text else "sim tune did not write this"
        raise InputError(f"{file}: {problem}, so it will not be replaced. Move it, or use --out FILE.patch.")


def patch_text(values: Mapping[str, Any]) -> str:
    return tomlkit.dumps(dict(values)).strip()


def write_patch(file: Path, values: Mapping[str, Any]) -> None:
    refuse_to_replace(file)
    write_whole(file, _headed(patch_text(values) + "\n").encode())


def _home_of(game: Game, place: Place) -> Path:
    """The file that defines the entry. What the core rulebook defines is changed in the game's main file."""
    source = Path(game.origins.sources.get(place[:2], ""))
    return source if source.is_file() else game.file


def spreadsheet_of(game: Game, path: str) -> str | None:
    """Where in a spreadsheet that value is, or would have to go."""
    place = split_path(path)
    entry, value = (game.origins.sources.get(place[:length], "") for length in (2, 3))
    if is_cell(entry):
        return value if is_cell(value) else entry
    return str(game.file) if is_spreadsheet(_home_of(game, place)) else None


def refuse_uneditable(game: Game, paths: Iterable[str]) -> None:
    """Refuses values in a read-only file, or in a workbook, which would lose its charts and formula results."""
    for path in paths:
        if source := spreadsheet_of(game, path):
            fix = "Leave it out, and type the values that tune finds into the spreadsheet."
            raise InputError(f"{source}: {path}: --write edits only TOML files. {fix}")
        check_writable(_home_of(game, split_path(path)))


def _put(document: Any, place: Place, whole: Any) -> None:
    """Copies the value at `place` from `whole`, the tweaked tree, into a TOML document. A new list is copied whole."""
    holder = document
    for depth, step in enumerate(place):
        key: Any = int(step) if isinstance(whole, list) else step
        whole = whole[key]
        key = spelled(key, holder)  # the file may have it in another letter case
        missing = not isinstance(key, int) and key not in holder
        if depth == len(place) - 1 or (missing and isinstance(whole, list)):
            holder[key] = copy.deepcopy(whole)
            return
        if missing:
            holder[key] = tomlkit.table(depth == 0 and len(place) > 2) if depth < 2 else tomlkit.inline_table()
        holder = holder[key]


def edit_files(game: Game, values: Mapping[str, Any]) -> list[Path]:
    """Writes the values into the game's files. If those then load as a different game, they are restored."""
    refuse_uneditable(game, values)
    tweaked, originals, documents = load(game, set=values), {}, {}
    try:
        for place in map(split_path, values):
            if (file := _home_of(game, place)) not in documents:
                originals[file] = file.read_bytes()
                documents[file] = tomlkit.parse(originals[file].decode("utf-8-sig"))
            _put(documents[file], place, tweaked.tree)
    except (TOMLKitError, OSError, ValueError) as error:
        raise InputError(f"{file}: {dotted(place)} cannot be edited in place ({error}). Leave out --write.") from None
    try:
        for file, document in documents.items():
            mark = codecs.BOM_UTF8 * originals[file].startswith(codecs.BOM_UTF8)
            text = tomlkit.dumps(document)
            text = text.replace("\r\n", "\n").replace("\n", "\r\n") if b"\r\n" in originals[file] else text
            write_whole(file, mark + text.encode())
        if load(game.file).digest != tweaked.digest:
            raise InputError(f"{game.file}: it has changed since tuning began, so nothing was edited. Run it again.")
    except BaseException:
        for file, content in originals.items():
            if file.read_bytes() != content:
                write_whole(file, content)
        raise
    return list(documents)
