"""Games and lookups that many tests share."""

from pathlib import Path

import sim
from sim.common.files import STARTER
from sim.game.editing import saving
from sim.game.loading.overrides import leaves

CASES = Path(__file__).parents[1] / "cases"


def case_game(**sections):
    """The game of tests/cases, with `hero`, `foe` and whole sections laid over it."""
    changes = {name: sections.pop(name) for name in ("hero", "foe") if name in sections}
    sections["characters"] = changes | sections.get("characters", {})
    values = {".".join(place): value for place, value in leaves(sections) if value != {}}
    return sim.load(CASES, set=values)


def starter(**settings):
    return sim.load(STARTER, set=settings)


def figure(result, name):
    """One number from a fight's result: an outcome's rate, as in "win", or "hero.COLUMN", or "hero.attack.COLUMN"."""
    *keys, column = name.split(".")
    if not keys:
        return next(row["rate"] for row in result.rows("outcomes") if row["outcome"] == column)
    if len(keys) == 1:
        return next(row[column] for row in result.rows("fighters") if row["fighter"] == keys[0])
    return next(row[column] for row in result.rows("skills") if [row["fighter"], row["skill"]] == keys)


def events(result, kind):
    return [row for row in result.rows("events") if row["event"] == kind]


def write_values(game, values):
    """As `tune --write` does."""
    saving.refuse_uneditable(game, values)
    saving.edit_files(game, sim.load(game, values))
