"""The tweak that a report shows."""

from itertools import chain
from typing import Any

from sim.game.characters import sheet_of
from sim.game.editing.parameters import current_value
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.player_options import player_builds
from sim.game.versions.baselines import default_baseline_file
from sim.game.versions.differences import differences, other_version
from sim.reporting.notebook import ReportSettings
from sim.result import Result
from sim.studies.common.levels import planned_levels
from sim.studies.compare.study import compare

_EXAMPLE = "constants.regain_percent"
_PRECISION = 0.02


def tweak_of(settings: ReportSettings) -> tuple[str, Result]:
    """A sentence on what is compared, and the comparison.

    It compares the report's --set and --patch if it has any, else the edits since the baseline, else an example.
    """
    game, file = settings.game, default_baseline_file(settings.game)
    file = file if file.is_file() else game.absolute_file.with_name(file.name)  # a report runs in another folder
    options: dict[str, Any] = settings.given_options | {"levels": settings.levels or None}
    # A designer's own tweak is played at every level that it reaches, unless the report was given its levels.
    own_levels = None if settings.levels == planned_levels(game) else options["levels"]
    if options["fights"] is None and options.get("precision") is None:
        options["precision"] = _PRECISION
    if settings.untweaked is not None:
        words = "The game as its files have it, against the game with this report's overrides."
        return words, compare(settings.untweaked, game, **options | {"levels": own_levels})
    if file.is_file() and differences(other_version(file, game), game):
        words = f"The game as stored in {file.name}, against the game now."
        return words, compare(game, against=file, **options | {"levels": own_levels})
    example, change = _example(game)
    words = (
        f"An example: {example}. "
        "To see your own here, give 'sim report' a --set or a --patch, or edit the game after 'sim baseline'."
    )
    result = compare(game, set=change, **options)
    result.meta["is_an_example"] = True
    return words, result


def _example(game: Game) -> tuple[str, dict[str, Any]]:
    """A tweak that is sure to bear on the game's fights: in words, and as values to set."""
    if game.data.core:
        now = current_value(game, _EXAMPLE)
        then = now - 10 if isinstance(now, int) and now > 10 else 40
        return f"fighters regain {then}% of their stamina each turn, and not {now}%", {_EXAMPLE: then}
    foes = (each.sheet.name for name in game.data.encounters for each in line_up(game, name).entrants if each.side)
    name = next(chain(player_builds(game), foes, game.data.characters))
    health = f"(({sheet_of(game, name).rule_text('health')}) * 6 + 4) / 5"  # ceil would round its own divisions up too
    return f"{name} has a fifth more health", {f"characters.{name}.health": health}
