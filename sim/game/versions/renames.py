"""Finds the entries that were renamed between two versions of a game, so that their scenarios can still be compared."""

from dataclasses import replace
from typing import Any

from sim.errors import InputError
from sim.game.editing.renaming import Rename, renamed
from sim.game.game import Game
from sim.game.loading.overrides import with_inherited
from sim.game.validation.all_checks import checked
from sim.game.validation.schema_checks import validate

# The sections whose ids are part of a scenario's name. Each may refer to those before it.
_SECTIONS = ("characters", "encounters", "challenges", "adventures", "targets")


def follow_renames(before: Game, after: Game) -> tuple[Game, list[Rename]]:
    """Returns `before` with the ids that `after` uses, and the renames that this took."""
    found = []
    for section in _SECTIONS:
        if not (names := _match(before, after, section)):
            continue
        try:
            before = _renamed(before, section, names)
        except InputError:  # something still needs the old id, such as a person named after a challenge
            continue
        found += [Rename(section, old, new) for old, new in names.items()]
    return before, found


def _only_in(game: Game, other: Game, section: str) -> dict[str, dict[str, Any]]:
    return {
        name: entry.model_dump(exclude={"notes"}, exclude_defaults=True, warnings=False)
        for name, entry in getattr(game.data, section).items()
        if name not in getattr(other.data, section)
    }


def _match(before: Game, after: Game, section: str) -> dict[str, str]:
    """Pairs an entry that has gone with a new one, if half their keys agree and no other is as close to either."""
    gone, added = _only_in(before, after, section), _only_in(after, before, section)
    scores = {(old, new): _agreement(gone[old], added[new]) for old in gone for new in added}

    def is_closest(old: str, new: str) -> bool:
        rivals = [(old, each) for each in added if each != new] + [(each, new) for each in gone if each != old]
        return all(scores[rival] < scores[old, new] for rival in rivals)

    return {old: new for (old, new), score in scores.items() if score >= 0.5 and is_closest(old, new)}


def _agreement(one: dict[str, Any], other: dict[str, Any]) -> float:
    """The share of their keys that have the same value."""
    keys = one.keys() | other.keys()
    return sum(one.get(key) == other.get(key) for key in keys) / len(keys) if keys else 1.0


def _renamed(game: Game, section: str, names: dict[str, str]) -> Game:
    tree = game.tree
    for old, new in names.items():
        tree = renamed(tree, Rename(section, old, new))
    return checked(replace(game, data=validate(with_inherited(tree, game.origins), game.origins), tree=tree))
