"""Finds the values of a game whose paths match a pattern, such as weapons.*.stamina."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from sim.game.game import Game
from sim.game.loading.overrides import split_path, with_inherited
from sim.game.loading.sources import Place
from sim.game.versions.differences import as_written, resolved


def path_of(place: Iterable[str | int]) -> str:
    return ".".join(f'"{step}"' if re.search(r"[.\[\]]|[-+*]$", str(step)) else str(step) for step in place)


def matches(game: Game, pattern: str) -> dict[str, Any]:
    """Each path that matches, with its value. That is None where the game states none, and has no default."""
    tree = with_inherited(game.tree, game.origins.copy())
    found = _walk((), resolved(game), tree, [str(step).casefold() for step in split_path(pattern)])
    return {path_of(place): as_written(value) for place, value in found}


def _walk(place: Place, value: Any, written: Any, steps: list[str]) -> Iterator[tuple[Place, Any]]:
    if not steps:
        if not isinstance(value, dict | list | tuple):
            yield place, value
    elif isinstance(value, list | tuple):
        is_lone = not isinstance(written, list)  # written without brackets, so its path has no index
        for index, item in enumerate(value):
            if fnmatchcase(str(index), steps[0]):
                yield from _walk(
                    place + (index,) * (not is_lone), item, written if is_lone else written[index], steps[1:]
                )
    elif isinstance(value, dict):
        keys = [key for key in value if key != "notes" and fnmatchcase(key.casefold(), steps[0])]
        for key in keys or [steps[0]] * (len(steps) == 1 and "*" not in steps[0]):
            own = written.get(key) if isinstance(written, dict) else None
            yield from _walk((*place, key), value.get(key), own, steps[1:])
