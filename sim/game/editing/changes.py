"""The changes that turn one tree of a game's values into another, and the same changes as --set takes them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sim.game.editing.patterns import path_of
from sim.game.loading.overrides import ADD, REMOVE
from sim.game.loading.sources import Place, Tree, copied
from sim.game.schema.definition import SECTIONS


class Change(NamedTuple):
    place: Place
    before: Any  # None where there is no value, which TOML cannot write
    after: Any

    @property
    def adds_an_entry(self) -> bool:
        return self.before is None and len(self.place) == 2 and self.place[0] in SECTIONS


def value_at(tree: Any, place: Place) -> Any:
    for step in place:
        if isinstance(tree, list):
            tree = tree[step] if isinstance(step, int) and step < len(tree) else None
        else:
            tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


def changes_between(old: Any, new: Any, place: Place = (), whole_lists: bool = False) -> Iterator[Change]:
    """A list changes as a whole, unless it keeps its length and only keys within its tables change.

    With `whole_lists` it always does, so that a change cannot land on another item once the list is reordered.
    """
    if len(place) == 1 and place[0] in SECTIONS:
        old, new = old or {}, new or {}
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from changes_between(old.get(key), new.get(key), (*place, key), whole_lists)
    elif not whole_lists and isinstance(old, list) and isinstance(new, list) and _differ_within(old, new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from changes_between(*pair, (*place, index))
    else:
        yield Change(place, old, new)


def _differ_within(old: list[Any], new: list[Any]) -> bool:
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(
        one == other or (isinstance(one, dict) and isinstance(other, dict)) for one, other in pairs
    )


def with_changes(tree: Tree, changes: Iterable[Change]) -> Tree:
    """A copy. A change is left out if the entry or the table that it belongs in is not there."""
    done: Tree = copied(tree)
    for place, _, value in changes:
        holder = done.setdefault(str(place[0]), {}) if len(place) == 2 else value_at(done, place[:-1])
        if isinstance(holder, dict) and value is None:
            holder.pop(place[-1], None)
        elif isinstance(holder, dict):
            holder[place[-1]] = copied(value)
    return done


def settings_for(changes: Iterable[Change]) -> dict[str, Any]:
    """The changes as paths and values, for `set` or a patch."""
    settings: dict[str, Any] = {}
    for change in changes:
        place, before, after = change
        # A patch reaches into a table key by key, so whatever else was in its place must go first.
        if after is None or (before is not None and isinstance(after, dict)):
            settings[path_of((REMOVE, *place))] = True
        if after is not None:
            settings[path_of((ADD, *place) if change.adds_an_entry else place)] = after
    return settings
