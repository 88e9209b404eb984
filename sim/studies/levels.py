"""The levels at which a study compares the builds."""

import re
from collections.abc import Sequence

from sim.errors import InputError
from sim.game import limits
from sim.game.game import Game
from sim.game.lineups import split_names
from sim.runs.options import whole
from sim.studies.repertoire import player_builds
from sim.wording import listed, plural, some_of

Levels = int | str | Sequence[int | str] | None


def read_levels(levels: Levels) -> list[int]:
    texts = split_names([str(levels)] if isinstance(levels, int | str) else [str(level) for level in levels or ()])
    return sorted({level for text in texts for level in _span(text)})


def _span(text: str) -> range:
    """One level, or a range as in `--for`: 1..10, or 1..9:2 for every second one."""
    match = re.fullmatch(r"(\d+) *\.\. *(\d+)(?: *: *(\d+))?", text)
    if not match and re.search(r"\d *[-–]|\.\.", text):
        raise InputError(f"--levels {text}: write a range as 1..5, or name each level, with commas, as in 1,3,5.")
    first, last, step = (
        whole("levels", part, 1, limits.LEVEL) for part in (match.groups("1") if match else (text, text, "1"))
    )
    if first > last:
        raise InputError(f"--levels {text}: the lower level comes first. Write {last}..{first}.")
    return range(first, last + 1, step)


def planned_levels(game: Game) -> list[int]:
    """The first, middle and last level that every build has planned its skills for; else those written."""
    characters = [game.data.characters[name] for name in player_builds(game)]
    points = game.rules.skill_points
    last = min((len(character.skills) // points if points else 0 for character in characters), default=0)
    first = max((character.level for character in characters), default=1)
    return sorted({first, (first + last) // 2, last}) if last > first else sorted({each.level for each in characters})


def level_notes(game: Game, levels: Sequence[int]) -> list[str]:
    """What a study leaves out by keeping to the planned levels."""
    if not levels or list(levels) != planned_levels(game):
        return []
    last, points, notes = levels[-1], game.rules.skill_points, []
    plans = {name: len(game.data.characters[name].skills) for name in player_builds(game)}
    short = [name for name, count in plans.items() if count < (last + 1) * points]
    if 0 < len(short) < len(plans):
        notes.append(
            f"The levels stop at {last}, as no skills are planned past that for {some_of(short)}. "
            "List more skills, or give --levels."
        )
    if len(levels) <= last - levels[0]:
        notes.append(
            f"This covers {plural(len(levels), 'level')}: {listed([str(level) for level in levels])}. Builds can be "
            f"further apart between them. To see, run 'sim matrix --levels {levels[0]}..{last}'."
        )
    return notes
