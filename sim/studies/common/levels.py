"""The builds that a study compares, and the levels at which it does."""

import math
from collections.abc import Sequence

from sim.common.wording import some_of
from sim.errors import InputError, suggest
from sim.game import limits
from sim.game.game import Game
from sim.game.learning import planned_to
from sim.game.lineups import Names, names_among, split_names
from sim.game.player_options import player_builds
from sim.game.schema.values import levels_in

Levels = int | str | Sequence[int | str] | None
_MOST_LEVELS, _MOST_DUELS = 20, 10_000  # `every_level` skips some levels to stay within these


def read_levels(levels: Levels) -> list[int]:
    texts = split_names([str(levels)] if isinstance(levels, int | str) else [str(level) for level in levels or ()])
    return sorted({level for text in texts for level in _span(text)})


def _span(text: str) -> range:
    try:
        return levels_in(text)
    except ValueError as error:
        raise InputError(f"--levels {text}: {error}") from None


def builds_named(game: Game, names: Sequence[Names], command: str) -> list[str]:
    """The characters that a command names, or else all the builds."""
    builds = names_among(names, game.data.characters) or player_builds(game)
    for name in builds:
        if name not in game.data.characters:
            fix = (
                f"Give levels with --level{'s' * (command == 'matrix')}."
                if "@" in name
                else suggest(name, game.data.characters)
            )
            raise InputError(f"{game.file}: there is no character '{name}'. {fix}")
    if not builds:
        raise InputError(f"{game.file}: every character is an npc. Name the ones to compare: sim {command} NAME NAME")
    return builds


def planned_levels(game: Game) -> list[int]:
    """The default levels: the first, middle and last for which every build lists enough skills, such as 1, 5 and 10.

    If the builds list no skills for later levels, these are the levels that they are written at. Without skill points
    no list is too short, so the last level is the last at which any build gains a skill.
    """
    characters = [game.data.characters[name] for name in player_builds(game)]
    ends = [int(planned_to(game, character)) for character in characters] or [0]
    last = min(ends) if game.has_skill_points else max(ends)
    first = max((character.level for character in characters), default=1)
    return sorted({first, (first + last) // 2, last}) if last > first else sorted({each.level for each in characters})


def every_level(game: Game, levels: Sequence[int]) -> list[int]:
    """Fills in the levels between the planned ones, as builds can be far apart there. Any other list is unchanged."""
    if not levels or list(levels) != planned_levels(game):
        return list(levels)
    room = max(1, min(_MOST_LEVELS, _MOST_DUELS // len(player_builds(game)) ** 2))
    return sorted({*levels, *range(levels[0], levels[-1], math.ceil((levels[-1] - levels[0] + 1) / room))})


def levels_around(games: Sequence[Game], levels: Sequence[int]) -> list[int]:
    """The levels that lie between these and are not among them.

    If these are the planned levels, the range widens to every level that any build is written or planned for.
    """
    ends = list(levels)
    for game in games if any(ends == planned_levels(each) for each in games) else ():
        for character in (game.data.characters[name] for name in player_builds(game)):
            planned = math.ceil(planned_to(game, character))
            ends += [character.level, min(limits.LEVEL, max(character.level, planned))]
    return [level for level in range(min(ends), max(ends) + 1) if level not in levels] if ends else []


def level_notes(game: Game, levels: Sequence[int]) -> list[str]:
    """Names the builds whose short lists of skills keep the planned levels low for all the others."""
    if not (levels and game.has_skill_points) or list(levels) != planned_levels(game):
        return []
    builds = player_builds(game)
    short = [name for name in builds if planned_to(game, game.data.characters[name]) < levels[-1] + 1]
    if len(short) in (0, len(builds)):
        return []
    problem = f"The levels stop at {levels[-1]}, as no skills are planned past that for {some_of(short)}."
    return [f"{problem} List more skills, or give --levels."]
