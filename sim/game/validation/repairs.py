"""For `lint`: reports what the schema refuses, and takes it out, so that the rest can still be checked."""

from pydantic import ValidationError

from sim.common.files import CORE
from sim.errors import closest
from sim.game.loading.sources import Origins, Tree, copied, read_core
from sim.game.schema.definition import MOMENTS, SECTIONS, Definition, Rules
from sim.game.validation.problems import Place, Problems
from sim.game.validation.schema_checks import faults_in

_PLACEHOLDERS: dict[str, Tree] = {
    "weapons": {"damage": "0", "stamina": 1, "seconds": 1},
    "items": {"weight": 0},
    "resources": {"max": 1},
    "derived": {"formula": 1},
}
# An item of these lists is replaced, so that the others keep their numbers.
_BLANKS = dict.fromkeys(("effects", "on_object", *MOMENTS), {"heal": "0"}) | {"priority": {"use": "attack"}}  # noqa: RUF024


def repaired(written: Tree, origins: Origins, problems: Problems) -> Tree:
    """A copy of the tree that passes the schema. Each fault that had to be taken out is added to `problems`."""
    tree: Tree = copied(written)
    core, is_first = read_core(str(CORE), tree)[0], True
    _mark_heirs_unreadable(origins, problems)
    while True:
        try:
            Definition.model_validate(tree)
            return tree
        except ValidationError as error:
            faults = faults_in(error, tree)
        for place, problem in faults.items() if is_first else ():
            # What an entry lacks may be on a line that could not be read.
            is_lack = "is missing" in problem or (len(place) == 2 and isinstance(_entry(tree, place), dict))
            if problem and (problems.was_read(place) or not is_lack):
                problems.add(origins.error(place, problem))
        for place, problem in faults.items():
            if len(place) == 3 and (
                "unknown key" in problem or "this belongs" in problem
            ):  # any key may have been meant
                problems.mark_unreadable(place[:2])
            _take_out(tree, core, place, problems)
        is_first = False


def _mark_heirs_unreadable(origins: Origins, problems: Problems) -> None:
    """An entry that is `like` a damaged one is damaged too."""
    heirs: dict[Place, list[Place]] = {}
    for entry, parent in origins.parents.items():
        heirs.setdefault((entry[0], parent), []).append(entry)
    damaged = [entry for entry in (*heirs, *origins.parents) if not problems.was_read(entry)]
    for entry in damaged:
        if entry in origins.parents:
            problems.mark_unreadable(entry)
        damaged += heirs.pop(entry, ())


def _entry(tree: Tree, place: Place) -> object:
    return tree[str(place[0])].get(place[1])


def _take_out(tree: Tree, core: Tree, place: Place, problems: Problems) -> None:
    section = str(place[0])
    if len(place) == 1:
        meant = section if section in core else closest(section, [*SECTIONS, "rules", "include"])
        problems.mark_unreadable(
            () if meant == "include" else ("rules",) if meant == "rules" else None, repr(tree.get(section))
        )
        return _restore(tree, core, section)
    name, entries = str(place[1]), tree[section]
    if section == "rules" and name not in Rules.model_fields:
        problems.mark_unreadable(("rules", closest(name, Rules.model_fields) or name))
    entry, key = entries.get(name), str(place[2]) if len(place) > 2 else None
    if section in SECTIONS and isinstance(entry, dict) and key:
        items = entry.get(key)
        if key in _BLANKS and isinstance(items, list) and len(place) > 3:
            problems.mark_unreadable(place[:3], _definitions_in(items[int(place[3])]))
            items[int(place[3])] = _BLANKS[key]
            return None
        if key in entry:
            return problems.mark_unreadable(place[:3], repr(entry.pop(key)))
        if key in _PLACEHOLDERS.get(section, ()):
            entry[key] = _PLACEHOLDERS[section][key]
            return problems.mark_unreadable(place)
    if section == "constants":  # so that the rest of a formula that uses it is still read
        entries[name] = 1
        return problems.mark_unreadable(place)
    problems.mark_unreadable(place[:2], f"{name} {entry!r}")
    return _restore(entries, core.get(section, {}), name)


def _definitions_in(effect: object) -> str:
    """The text of an effect if it may define a name. Only its tags can."""
    return repr(effect) if "tag" in repr(effect) else ""


def _restore(holder: Tree, core: Tree, key: str) -> None:
    holder.pop(key, None)
    holder |= {key: copied(core[key])} if key in core else {}
