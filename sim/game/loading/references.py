"""Every place where a game's files name something, and respelling those names as they are defined."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from sim.common.spelling import spelled, word_of
from sim.common.wording import listed
from sim.game.loading.sources import Origins, Place, Tree
from sim.game.members import head_of
from sim.game.schema.definition import MOMENTS, SECTIONS
from sim.game.validation.combat_checks import MODIFIABLE


class _Keys(NamedTuple):
    """A table whose keys are names."""

    kind: str


# For each key, the kind of name that it holds or the keys inside it. "" is for a bare name in place of a table.
_Layout = dict[str, Any]
_EFFECT: _Layout = dict.fromkeys(("apply", "remove"), "conditions") | {"summon": "members", "tags": "tags"}
_EFFECT |= dict.fromkeys(("check", "clash", "save", "against"), "attributes") | {"success": _EFFECT, "failure": _EFFECT}
_MODIFIERS: _Layout = {"modify": _Keys("modifiable"), "incoming": _Keys("labels")}
_SOMEONE: _Layout = {"": "members", "who": "members"}
_STEP: _Layout = {"challenge": "challenges", "fight": "encounters", "deed": "deeds", "at": "places"}
_RULES: _Layout = dict.fromkeys(("evade_attribute", "focus_attribute", "grab_attribute"), "attributes")
_RULES |= {"unarmed_weapon": "weapons", "fall_condition": "conditions"}
_ENTRIES: dict[str, _Layout] = {
    "weapons": {"attribute": "attributes", "tags": "tags", "on_hit": _EFFECT},
    "armor": _MODIFIERS,
    "conditions": {"forbid": "labels", "only": "labels", "grants": "skills"}
    | _MODIFIERS
    | dict.fromkeys(MOMENTS, _EFFECT),
    "skill_sets": {"curriculum": "schools"},
    "skills": {
        **{"tags": "tags", "set": "set", "mastery": _Keys("sets"), "requires": "skills", "upgrades_from": "skills"},
        **{"attribute": "attributes", "passive": "conditions", "against": "labels", "hosts": "labels"},
        **{"effects": _EFFECT, "on_object": _EFFECT},
    },
    "characters": {
        **{section: section for section in ("skills", "feats", "weapons", "armor")},
        **{"growth": "attributes", "studied_at": "places", "carries": "loads", "bag": "loads"},
        "priority": {"": "skills", "use": "skills", "with": "skills", "weapon": "weapons", "object": "items"},
    },
    "encounters": {"party": _SOMEONE, "foes": _SOMEONE, "objects": {"item": "items"}},
    "checks": {"attribute": "attributes", "deed": "deeds", "dcs": _Keys("dc"), "situations": _Keys("situation")},
    "feats": {
        **{"checks": "checks", "requires": "feats", "situation": "feat's situation"},
        **{"needs": _Keys("attributes"), "attribute": "attributes"},
    },
    "challenges": {
        **{"check": "checks", "dc": "dcs", "surface": "dcs", "situation": "situations", "on_success": "deeds"},
        **{"observers": _SOMEONE, "target": _SOMEONE},
    },
    "adventures": {
        **{"party": "members", "steps": _STEP | {"toward": "others", "allies": "others"}},
        **{"relationships": _Keys("people"), "permanent": "people"},
    },
    "targets": {
        **{"encounter": "encounters", "challenge": "challenges", "adventure": "adventures"},
        **{"party": "members", "foes": "members"},
    },
}
_COUNTED = {"members": "characters", "loads": "items"}  # a level or a count may follow the name
# Writing one of these is what defines it. Each gives the kinds of name that may then refer to it.
_DEFINING = {
    "tags": ("labels",),
    "set": ("sets",),
    "schools": ("places",),
    "dc": ("dcs",),
    "situation": ("situations", "feat's situation"),
}


class Reference(NamedTuple):
    kind: str
    place: Place
    holder: Any  # the table or list that it stands in
    slot: str | int
    is_key: bool = False

    @property
    def text(self) -> str:
        return str(self.slot if self.is_key else self.holder[self.slot])

    @property
    def name(self) -> str:
        return head_of(self.text) if self.kind in _COUNTED else self.text

    @property
    def section(self) -> str:
        """Where what it names is defined, if that is an entry."""
        return _COUNTED.get(self.kind, self.kind)


def _entries(tree: Tree, section: str) -> dict[str, Tree]:
    entries = tree.get(section)
    return {name: each for name, each in entries.items() if isinstance(each, dict)} if isinstance(entries, dict) else {}


def references_in(tree: Tree) -> list[Reference]:
    """The tree need not be valid."""
    found: list[Reference] = []

    def visit(holder: Any, slot: str | int, layout: Any, place: Place) -> None:
        value = holder[slot]
        if isinstance(value, str):
            if isinstance(kind := layout.get("") if isinstance(layout, dict) else layout, str):
                found.append(Reference(kind, place, holder, slot))
        elif isinstance(value, list):
            for index in range(len(value)):
                visit(value, index, layout, (*place, index))
        elif isinstance(value, dict) and isinstance(layout, _Keys):
            found.extend(Reference(layout.kind, (*place, key), value, key, is_key=True) for key in value)
        elif isinstance(value, dict) and isinstance(layout, dict):
            for key in value:
                # Outside a clash, what an effect is against is a formula.
                if key in layout and not (key == "against" and layout is _EFFECT and "clash" not in value):
                    visit(value, key, layout[key], (*place, key))

    visit(tree, "rules", _RULES, ("rules",))
    for section, layout in _ENTRIES.items():
        entries, layout = _entries(tree, section), layout | {"like": section}
        for name in entries:
            visit(entries, name, layout, (section, name))
    return found


def respell(tree: Tree, origins: Origins) -> None:
    """Rewrite each name that is defined under another spelling. Formulas see to their own."""
    attributes = _settle_attributes(tree)
    found = references_in(tree)
    known: dict[str, set[str]] = defaultdict(set)
    known.update({section: set(tree[section]) for section in SECTIONS if isinstance(tree.get(section), dict)})
    known.update(attributes=attributes, modifiable={*attributes, *MODIFIABLE})
    known.update(labels={"*", *known["skills"]}, sets=set(known["skill_sets"]))
    for kind in ("tags", "set", "schools"):
        _spell_alike([each for each in found if each.kind == kind], known["sets"] if kind == "set" else set(), origins)
    for mention in found:
        for kind in _DEFINING.get(mention.kind, ()):
            known[kind].add(mention.text)
    # A feat and a challenge may bring in a situation of their own between them.
    listed_situations = {each.text for each in found if each.kind == "situations"}
    for each in found:
        if each.kind == "feat's situation":
            if each.text not in listed_situations:
                _rewrite(each, known[each.kind], origins)
            known["situations"].add(each.text)
    for each in found:
        if each.section in known and each.kind != "feat's situation":
            _rewrite(each, known[each.section], origins)
    _respell_people(tree, [each for each in found if each.kind in ("others", "people")], origins)
    for name, character in _entries(tree, "characters").items():
        for key in [key for key in character if key not in attributes and word_of(key) in attributes]:
            _rewrite(Reference("attributes", ("characters", name, key), character, key, True), attributes, origins)


def _spell_alike(found: list[Reference], defined: set[str], origins: Origins) -> None:
    """Of names that are defined by their use, a spelling in lower case wins, and then the first."""
    usual: dict[str, str] = {}
    for name in [*sorted(defined), *sorted((each.text for each in found), key=lambda name: not name.islower())]:
        usual.setdefault(word_of(name), name)
    for each in found:
        if each.text not in defined:
            _rewrite(each, {usual[word_of(each.text)]}, origins)


def _settle_attributes(tree: Tree) -> set[str]:
    """An attribute is a word of formulas and a key of characters, and so takes that form."""
    rules = tree["rules"]
    if not (isinstance(rules, dict) and isinstance(rules.get("attributes"), list)):
        return set()
    rules["attributes"] = [word_of(name) if isinstance(name, str) else name for name in rules["attributes"]]
    return {name for name in rules["attributes"] if isinstance(name, str)}


def _rewrite(mention: Reference, known: set[str], origins: Origins) -> None:
    written = mention.name
    if written in known or (name := spelled(written, known)) == written:
        return
    holder = mention.holder
    if not mention.is_key:
        holder[mention.slot] = mention.text.replace(written, name, 1)
    elif name not in holder:
        items = [(name if key == written else key, value) for key, value in holder.items()]
        holder.clear()
        holder.update(items)
        if mention.place in origins.sources:
            origins.sources[(*mention.place[:-1], name)] = origins.sources[mention.place]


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
        people |= {each.text for each in own if each.kind == "others"}
        for each in sorted((each for each in own if each.kind == "people"), key=lambda each: not each.is_key):
            written = each.text
            _rewrite(each, people, origins)
            people.add(spelled(written, people))


def namesakes(tree: Tree) -> Iterator[tuple[Place, str]]:
    """Things that are defined apart, though their names are nearly alike."""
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
    """Any word may be a tag, so a slip shows only as one that nothing asks for, beside one that something does."""
    asked, tags = {"attack", *(each.text for each in found if each.kind == "labels")}, dict[str, Place]()
    for each in found:
        if each.kind == "tags":
            tags.setdefault(each.text, each.place)
    meant = sorted(asked & tags.keys())
    for tag, place in tags.items():
        if tag not in asked and (near := get_close_matches(tag.casefold(), meant, n=1, cutoff=0.8)):
            yield place, f"no rule, skill or condition asks for the tag '{tag}'. If it is '{near[0]}', spell it so"
