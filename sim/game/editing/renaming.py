"""Gives an entry another id, wherever the game names it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sim.common.spelling import word_of
from sim.game.loading.references import references_in
from sim.game.loading.sources import Place, Tree, copied
from sim.game.schema.definition import SECTIONS

# The kinds of name, beyond a section's own, that may be the id of one of its entries
_ALSO_NAMED_AS = {
    "characters": ("party members",),
    "skills": ("skills and tags",),
    "skill_sets": ("sets", "new sets"),
    "derived": ("stats", "modifiable"),
}
# What comes before such an id in a formula
_IN_FORMULAS = {"constants": "", "derived": "", "resources": "(?:max_)?", "conditions": r"has *\( *"}
_PROSE = ("notes", "title", "name", "assumptions")


class Rename(NamedTuple):
    section: str
    old: str
    new: str


def rekeyed(table: Tree, old: str, new: str) -> Tree:
    """The table with one key renamed, in the same order."""
    return {new if key == old else key: value for key, value in table.items()}


def renamed(tree: Tree, rename: Rename) -> Tree:
    """A copy of the tree, in which the entry and all that refers to it have the new id."""
    section, old, new = rename
    done: Tree = copied(tree)
    references = references_in(done)
    kinds = (section, *_ALSO_NAMED_AS.get(section, ()))
    keyed = list(done.get("characters", {}).values()) if section == "derived" else []  # their own formulas for it
    for each in (each for each in references if each.section in kinds and each.name == old):
        if each.is_key:
            keyed.append(each.holder)
        else:
            each.holder[each.slot] = each.text.replace(old, new, 1)
    if section in _IN_FORMULAS:
        names = {each.place for each in references if not each.is_key}
        pattern = re.compile(rf"(?<!\w)({_IN_FORMULAS[section]}){re.escape(word_of(old))}(?!\w)", re.IGNORECASE)
        for place, holder, slot in _texts(done, ()):
            if place not in names:
                holder[slot] = pattern.sub(lambda match: match[1] + word_of(new), holder[slot])
    for table in (*keyed, done.get(section, {})):
        items = rekeyed(table, old, new)
        table.clear()
        table.update(items)
    return done


def users_of(tree: Tree, section: str, name: str) -> list[Place]:
    """The other entries that name this one, in a formula or otherwise. They are those that a rename would change."""
    after = renamed(tree, Rename(section, name, f"{name}_renamed"))
    return [
        (other, key)
        for other in SECTIONS
        for key, value in tree.get(other, {}).items()
        if after[other].get(key, value) != value
    ]


def _texts(holder: Any, place: Place) -> Iterator[tuple[Place, Any, str | int]]:
    for slot, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if slot in _PROSE and len(place) != 1:
            continue
        if isinstance(value, str):
            yield (*place, slot), holder, slot
        elif isinstance(value, dict | list):
            yield from _texts(value, (*place, slot))
