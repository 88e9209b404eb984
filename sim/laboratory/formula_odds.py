"""The distribution of a formula, as the lab draws it beside its box."""

from contextlib import suppress
from typing import Any

import numpy as np

from sim.common.wording import number
from sim.errors import InputError
from sim.formulas.syntax.tree import FormulaError, Number
from sim.game.characters import Sheet, sheet_of
from sim.game.effect_summary import reached
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.learning import skills_paid_for
from sim.game.loading.sources import Place
from sim.game.members import read_member
from sim.simulation.dice import Roller
from sim.studies.common.levels import planned_levels

_MOST_BARS, _UNSEEN = 40, 0.001


def usual_user(game: Game, place: Place) -> str:
    """The first character that has this entry, at the first level at which it does, as in knight@3."""
    characters = game.data.characters
    if place[0] == "characters" and place[1] in characters:
        return f"{place[1]}@{characters[str(place[1])].level}"
    entry = getattr(game.data, str(place[0])).get(place[1]) if place[1:] else None
    for name, character in characters.items():
        starts = [(section, each) for section in ("weapons", "armor") for each in getattr(character, section)]
        levels = range(character.level, max([character.level, *planned_levels(game)]) + 1)
        for level in levels:
            skills = [("skills", each) for each in skills_paid_for(game, character, level)]
            if any(each is entry for _, each in reached(game, starts + skills)):
                return f"{name}@{level}"
    return next((f"{name}@{each.level}" for name, each in characters.items()), "")


def odds_of(game: Game, formula: str, user: str) -> dict[str, Any] | None:
    """For that character, against its twin. None if the formula depends on the fight, or is too large to solve."""
    name, level, _ = read_member(game, user, "Formulas are shown for")
    with suppress(InputError, FormulaError):
        node = _scope(sheet_of(game, name, level)).resolve(formula, ())
        if isinstance(node, Number):
            return {"text": f"comes to {node.value:,}", "bars": []}
        if odds := Roller(game.rules.advantage == "pooled", 1).exact(node):
            found = odds.distribution
            seen = found.values[found.chances > _UNSEEN * found.chances.max()]
            width = int(np.ptp(seen)) // _MOST_BARS + 1
            bars = np.histogram(found.values, np.arange(seen[0], seen[-1] + width + 1, width), weights=found.chances)[0]
            ends = [
                "no limit" if is_open else f"{end:,}"
                for end, is_open in zip((found.low, found.high), odds.open_ends, strict=True)
            ]
            return {
                "text": f"{ends[0]} to {ends[1]}, mean {number(found.mean, 1)}",
                "bars": (bars / bars.max()).round(3).tolist(),
            }
    return None


def _scope(sheet: Sheet) -> Scope:
    scope = Scope(sheet.game, sheet, sheet, sheet)
    with suppress(InputError, IndexError):
        return scope.knowing(weapon=scope.resolve(sheet.game.data.weapons[sheet.weapons[0]].damage, ()))
    return scope
