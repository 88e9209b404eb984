"""Writes changed values into a patch file, or into the designer's own files with their comments kept."""

import codecs
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sim.common.files import check_writable, real_path, write_whole
from sim.errors import InputError
from sim.game.editing.changes import Change, changes_between
from sim.game.editing.destinations import check_destination
from sim.game.editing.renaming import Rename, rekeyed
from sim.game.editing.toml_documents import with_change, with_rename
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.overrides import split_path
from sim.game.loading.sources import Place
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


def home_of(game: Game, place: Place) -> Path:
    """The file that defines the entry. A new entry goes beside the last of its section that is in a TOML file.

    What the core rulebook defines is changed in the game's main file.
    """
    sources, entries = game.origins.sources, game.tree.get(str(place[0]))
    if place[:2] not in sources and isinstance(entries, dict) and place[0] != "rules":
        files = (sources.get((place[0], name), "") for name in reversed(entries))
        return Path(next((file for file in files if file in game.origins.texts and Path(file).is_file()), game.file))
    source = Path(sources.get(place[:2], ""))
    return source if source.is_file() else game.file


def spreadsheet_of(game: Game, path: str) -> str | None:
    """Where in a spreadsheet that value is, or would have to go."""
    place = split_path(path)
    entry, value = (game.origins.sources.get(place[:length], "") for length in (2, 3))
    if is_cell(entry):
        return value if is_cell(value) else entry
    return str(game.file) if is_spreadsheet(home_of(game, place)) else None


def refuse_uneditable(game: Game, paths: Iterable[str]) -> None:
    """Refuses values in a read-only file, or in a workbook, which would lose its charts and formula results."""
    for path in paths:
        if source := spreadsheet_of(game, path):
            fix = "Leave it out, and type the values that tune finds into the spreadsheet."
            raise InputError(f"{source}: {path}: --write edits only TOML files. {fix}")
        check_writable(home_of(game, split_path(path)))


def edits_by_file(game: Game, edited: Game, renames: Sequence[Rename] = ()) -> dict[Path, list[Rename | Change]]:
    """What each of the game's files needs, in order, to give the `edited` game."""
    tree, homes, edits = dict(game.tree), dict[Place, Path](), dict[Path, list[Rename | Change]]()
    for rename in renames:
        tree[rename.section] = rekeyed(tree[rename.section], rename.old, rename.new)
        homes[rename.section, rename.new] = file = home_of(game, rename[:2])
        edits.setdefault(file, []).append(rename)
    for change in changes_between(tree, edited.tree):
        edits.setdefault(homes.get(change.place[:2]) or home_of(game, change.place), []).append(change)
    return edits


def edit_files(game: Game, edited: Game, renames: Sequence[Rename] = ()) -> list[Path]:
    """Makes the game's TOML files give the `edited` game. If they then load as any other, they are restored."""
    edits = edits_by_file(game, edited, renames)
    for file in edits:
        check_writable(file)
    originals = {file: file.read_bytes() for file in edits}
    contents = {file: _edited(file, originals[file], edits[file], edited) for file in edits}
    try:
        for file, content in contents.items():
            write_whole(file, content)
        if load(game.file).digest != edited.digest:
            raise InputError(f"{game.file}: it has changed since it was read, so nothing was edited. Try again.")
    except BaseException:
        for file, content in originals.items():
            if file.read_bytes() != content:
                write_whole(file, content)
        raise
    return list(edits)


def _edited(file: Path, original: bytes, edits: Sequence[Rename | Change], edited: Game) -> bytes:
    try:
        text = original.decode("utf-8-sig").replace("\r\n", "\n")
        for edit in edits:
            text = with_rename(text, edit) if isinstance(edit, Rename) else with_change(text, edit, edited.tree)
    except (TOMLKitError, LookupError, ValueError) as error:
        raise InputError(f"{file}: this cannot be edited in place ({error}). Save the changes as a patch.") from None
    return encoded_like(original, text)


def encoded_like(original: bytes, text: str) -> bytes:
    """The text with the byte-order mark and the line endings of the file that it replaces."""
    mark = codecs.BOM_UTF8 * original.startswith(codecs.BOM_UTF8)
    return mark + (text.replace("\n", "\r\n") if b"\r\n" in original else text).encode()
