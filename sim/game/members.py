"""Reads the notation NAME@LEVEL:COUNT. For example, goblin@2:4 is four goblins of level 2."""

import re

from sim.common.spelling import spelled
from sim.errors import InputError, suggest
from sim.game import limits
from sim.game.game import Game
from sim.game.loading.sources import Where

_MEMBER = re.compile(r"\s*([^@:]+?)\s*(?:@\s*([0-9]+)\s*)?(?::\s*([0-9]+)\s*)?")


def head_of(text: str) -> str:
    """The name in `goblin@2:4`."""
    return re.split("[@:]", text)[0].strip()


def spelled_member(game: Game, text: str) -> str:
    name = head_of(text)
    return text.replace(name, spelled(name, game.data.characters), 1)


def read_member(game: Game, text: str, where: Where) -> tuple[str, int, int]:
    """The name, level and count in `goblin@2:4`."""
    match = _MEMBER.fullmatch(text)
    if not match:
        raise InputError(f"{where}: cannot read '{text}'. Write NAME, NAME@LEVEL, NAME:COUNT or NAME@LEVEL:COUNT.")
    characters = game.data.characters
    name = spelled(match[1], characters)
    if name not in characters:
        raise InputError(f"{where}: there is no character '{name}'. {suggest(name, characters)}")
    # As floats, since int() refuses a very long number.
    level, count = float(match[2] or characters[name].level), float(match[3] or 1)
    if not 1 <= level <= limits.LEVEL:
        raise InputError(f"{where}: '{text:.60}' is outside the limits. Levels run from 1 to {limits.LEVEL:,}.")
    if not 1 <= count <= limits.FIGHTERS:
        raise InputError(f"{where}: '{text:.60}' is outside the limits. A fight holds 2 to {limits.FIGHTERS} fighters.")
    return name, int(level), int(count)
