"""Saves the lab's tweak as a patch."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim.common.files import write_whole
from sim.errors import InputError
from sim.game.editing.saving import patch_text
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.laboratory.knobs import path_of


def patch_file(game: Game, name: str) -> Path:
    """Beside the game. Its ending keeps it from being taken for one of the game's own files."""
    stem = name.strip().removesuffix(".patch")
    if not re.fullmatch(r"\w[\w .+-]{0,99}", stem):
        raise InputError("Name the patch with letters, digits, spaces and dashes, as in cheaper-parry.patch.")
    return (Path() if game.is_starter else game.file.parent).absolute() / f"{stem}.patch"


def save_patch(game: Game, overrides: Mapping[str, Any], file: Path, overwrite: bool = False) -> None:
    """It takes in the game's own overrides, so that it alone gives the tweaked game. Raises FileExistsError."""
    if not overrides:
        raise InputError("There is no tweak to save yet. Move a slider first.")
    if any(file.resolve() == Path(each).resolve() for each in game.patches):
        raise InputError(f"{file.name}: the lab was started with this patch, and builds on it. Choose another name.")
    if os.path.lexists(file) and not overwrite:
        raise FileExistsError(file)
    own = {path_of(_place_in(game.tree, path)): value for path, value in game.overrides.items()}
    values = {path: value for path, value in own.items() if path not in overrides} | dict(overrides)
    write_whole(file, f"# Saved in sim lab. Use it with --patch.\n{patch_text(values)}\n".encode())


def _place_in(tree: Any, path: str) -> Place:
    """A game lists its overrides without the quotes that some ids need."""
    for key in sorted(tree, key=len, reverse=True) if isinstance(tree, dict) else ():
        if f"{path}.".startswith(f"{key}."):
            return (key, *_place_in(tree[key], path[len(key) + 1 :]))
    return tuple(filter(None, path.split(".")))
