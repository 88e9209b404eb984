"""Lists a game's assumptions, and the alternatives to them that can be played."""

from dataclasses import dataclass
from typing import Any

from sim.game.editing.parameters import current_value
from sim.game.game import Game
from sim.game.loading.loader import core_game
from sim.game.loading.overrides import plain
from sim.game.schema.definition import Assumption
from sim.game.versions.differences import as_written
from sim.result import Row
from sim.studies.common.mechanics import Mechanics


@dataclass(frozen=True)
class Alternative:
    name: str
    path: str
    value: Any


def assumptions_of(game: Game) -> dict[str, Assumption]:
    mechanics = Mechanics(game)
    return {name: entry for name, entry in game.data.assumptions.items() if mechanics.bears_on_game(name)}


def untested_row(game: Game, name: str, why: str) -> Row:
    return {"assumption": name, "ruling": game.data.assumptions[name].ruling, "why": why}


def alternatives_of(game: Game) -> tuple[list[Alternative], list[Row]]:
    """The alternatives to play, and the assumptions that have none.

    If the game has left a core ruling, that is one too.
    """
    found, untested = [], []
    core = core_game()
    for name, entry in assumptions_of(game).items():
        if not entry.path:
            untested.append(untested_row(game, name, "it is built into the engine"))
            continue
        # A game without the core rulebook has left none of its rulings, except those that it keeps as assumptions.
        has_a_usual = game.data.core or entry == core.data.assumptions.get(name)
        now, usual = current_value(game, entry.path), current_value(core, entry.path) if has_a_usual else None
        values = {repr(as_written(value)): value for value in [*entry.alternatives, usual] if value is not None}
        others = [value for value in values.values() if plain(as_written(value)) != plain(now)]
        found += [Alternative(name, entry.path, plain(value)) for value in others]
        untested += [] if others else [untested_row(game, name, "it has no alternative")]
    return found, untested
