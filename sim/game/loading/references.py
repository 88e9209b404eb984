"""Finds every place where a game names something, and respells those names as they are defined.

The schema says which keys hold names: see `schema/names.py`.
"""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from sim.common.spelling import spelled, word_of
from sim.common.wording import listed
from sim.game.loading.sources import Origins, Place, Tree
from sim.game.members import head_of
from sim.game.schema.definition import MODIFIABLE, SECTIONS
from sim.game.schema.effects import Effect
from sim.game.schema.shapes import GAME_SHAPE, PLAIN, ValueShape

_COUNTED = {"members": "characters", "counted items": "items"}  # a level or a count may follow the id
# Kinds of name that are defined by being used, each with the kinds that may then refer to it.
_DEFINING = {
    "new tags": ("skills and tags",),
    "new sets": ("sets",),
    "new places": ("places",),
    "new dcs": ("dcs",),
    "new situations": ("situations", "feat situations"),
}


class Reference(NamedTuple):
    """One name in a game's values."""

    kind: str  # as `NameOf` gives it
    place: Place
    holder: Any  # the table or list that contains it
    slot: str | int  # its key or index there
    is_key: bool = False

    @property
    def text(self) -> str:
        return str(self.slot if self.is_key else self.holder[self.slot])

    @property
    def name(self) -> str:
        return head_of(self.text) if self.kind in _COUNTED else self.text

    @property
    def section(self) -> str:
        """The section that defines the name. For a name with no section, such as a tag, this is its kind."""
        return _COUNTED.get(self.kind, self.kind)


def _entries(tree: Tree, section: str) -> dict[str, Tree]:
    entries = tree.get(section)
    return {name: each for name, each in entries.items() if isinstance(each, dict)} if isinstance(entries, dict) else {}


def references_in(tree: Tree) -> list[Reference]:
    """All the names in a game's values, which need not be valid."""
    found: list[Reference] = []

    def visit(holder: Any, slot: str | int, shape: ValueShape, place: Place) -> None:
        value = holder[slot]
        if isinstance(value, str):
            if shape.names and (shape.names, value) != ("characters", "*"):
                found.append(Reference(shape.names, place, holder, slot))
        elif isinstance(value, list):
            for index in range(len(value)):
                visit(value, index, shape, (*place, index))
        elif isinstance(value, dict) and shape.keys_name:
            found.extend(Reference(shape.keys_name, (*place, key), value, key, is_key=True) for key in value)
        elif isinstance(value, dict):
            keys = shape.keys
            for key in value:
                is_dc = key == "against" and shape.model is Effect and "clash" not in value
                if (inner := keys.get(key, PLAIN)) is not PLAIN and not is_dc:
                    visit(value, key, inner, (*place, key))

    visit(tree, "rules", GAME_SHAPE.inside("rules"), ("rules",))
    for section in SECTIONS:
        entries = _entries(tree, section)
        for name, entry in entries.items():
            visit(entries, name, GAME_SHAPE.inside(section).inside(name), (section, name))
            if isinstance(entry.get("like"), str):
                found.append(Reference(section, (section, name, "like"), entry, "like"))
    return found


def respell(tree: Tree, origins: Origins) -> None:
    """Rewrites each name as it is defined, such as "Long Sword" as "long_sword". Formulas are left as written."""
    attributes = _normalize_attributes(tree)
    found = references_in(tree)
    known: dict[str, set[str]] = defaultdict(set)
    known.update({section: set(tree[section]) for section in SECTIONS if isinstance(tree.get(section), dict)})
    stats = attributes | known["derived"]
    known.update(attributes=attributes, stats=stats, modifiable={*stats, *MODIFIABLE})
    known.update({"skills and tags": {"*", *known["skills"]}, "sets": set(known["skill_sets"])})
    for kind, defined in (("new tags", set()), ("new sets", known["sets"]), ("new places", set())):
        _spell_alike([each for each in found if each.kind == kind], defined, origins)
    for reference in found:
        for kind in _DEFINING.get(reference.kind, ()):
            known[kind].add(reference.text)
    # A feat's situation that no check has is still valid if a challenge lists it.
    listed_situations = {each.text for each in found if each.kind == "situations"}
    for each in found:
        if each.kind == "feat situations":
            if each.text not in listed_situations:
                _rewrite(each, known[each.kind], origins)
            known["situations"].add(each.text)
    for each in found:
        if each.section in known and each.kind != "feat situations":
            _rewrite(each, known[each.section], origins)
    _respell_people(tree, [each for each in found if each.kind in ("new people", "people")], origins)
    for name, character in _entries(tree, "characters").items():
        for key in [key for key in character if key not in stats and word_of(key) in map(word_of, stats)]:
            _rewrite(Reference("stats", ("characters", name, key), character, key, True), stats, origins)


def _spell_alike(found: list[Reference], defined: set[str], origins: Origins) -> None:
    """Gives all uses of a name one spelling: the one in `defined`, else one in lower case, else the first."""
    usual: dict[str, str] = {}
    for name in [*sorted(defined), *sorted((each.text for each in found), key=lambda name: not name.islower())]:
        usual.setdefault(word_of(name), name)
    for each in found:
        if each.text not in defined:
            _rewrite(each, {usual[word_of(each.text)]}, origins)


def _normalize_attributes(tree: Tree) -> set[str]:
    """Rewrites rules.attributes as formulas write them, such as "Sleight Of Hand" as "sleight_of_hand"."""
    rules = tree["rules"]
    if not (isinstance(rules, dict) and isinstance(rules.get("attributes"), list)):
        return set()
    rules["attributes"] = [word_of(name) if isinstance(name, str) else name for name in rules["attributes"]]
    return {name for name in rules["attributes"] if isinstance(name, str)}


def _rewrite(reference: Reference, known: set[str], origins: Origins) -> None:
    written = reference.name
    if written in known or (name := spelled(written, known)) == written:
        return
    holder = reference.holder
    if not reference.is_key:
        holder[reference.slot] = reference.text.replace(written, name, 1)
    elif name not in holder:
        items = [(name if key == written else key, value) for key, value in holder.items()]
        holder.clear()
        holder.update(items)
        if reference.place in origins.sources:
            origins.sources[(*reference.place[:-1], name)] = origins.sources[reference.place]


def _respell_people(tree: Tree, found: list[Reference], origins: Origins) -> None:
    """An adventure's people are defined by the challenges that speak to them, and the deeds that are done to them."""
    challenges = _entries(tree, "challenges")
    for adventure in dict.fromkeys(str(each.place[1]) for each in found):
        steps, people = tree["adventures"][adventure].get("steps"), set()
        for step in steps if isinstance(steps, list) else [steps]:
            if isinstance(step, dict) and (name := str(step.get("challenge"))) in challenges:
                target = challenges[name].get("target")
                target = target if isinstance(target, dict) else {"who": target}
                people.add(str(target.get("name") or head_of(str(target.get("who") or name))))
        own = [each for each in found if each.place[1] == adventure]
        people |= {each.text for each in own if each.kind == "new people"}
        for each in sorted((each for each in own if each.kind == "people"), key=lambda each: not each.is_key):
            written = each.text
            _rewrite(each, people, origins)
            people.add(spelled(written, people))


def lookalike_names(tree: Tree) -> Iterator[tuple[Place, str]]:
    """Warnings about names that look alike but count as different, such as the weapons Club and club."""
    yield from _misspelt_tags(references_in(tree))
    for section, noun in SECTIONS.items():
        spellings = defaultdict(list)
        for name in _entries(tree, section):
            spellings[word_of(name)].append(name)
        for names in spellings.values():
            if len(names) > 1:
                problem = f"{listed([repr(name) for name in names])} each count as a separate {noun}"
                yield (section, names[-1]), f"{problem}. If they are meant as one, spell them alike"


def _misspelt_tags(found: list[Reference]) -> Iterator[tuple[Place, str]]:
    """Any word may be a tag, so one is suspect only if nothing asks for it and it resembles one that is asked for."""
    asked, tags = {"attack", *(each.text for each in found if each.kind == "skills and tags")}, dict[str, Place]()
    for each in found:
        if each.kind == "new tags":
            tags.setdefault(each.text, each.place)
    meant = sorted(asked & tags.keys())
    for tag, place in tags.items():
        if tag not in asked and (near := get_close_matches(tag.casefold(), meant, n=1, cutoff=0.8)):
            yield place, f"no rule, skill or condition asks for the tag '{tag}'. If it is '{near[0]}', spell it so"
