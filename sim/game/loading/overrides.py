"""Applies --patch and --set to a game, and copies into each entry what it inherits through `like`."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from sim.common.spelling import plain_letters, spelled, word_of
from sim.errors import InputError, closest, suggest
from sim.game.loading.keywords import spelled_change
from sim.game.loading.sources import Origins, Place, Tree, copied, dotted, merged
from sim.game.schema.definition import SECTIONS
from sim.game.validation.problems import STOP_AT_FIRST, Problems

MAY_BE_LIKE = (
    "characters", "weapons", "skills", "armor", "conditions", "encounters", "checks", "feats", "challenges",
    "adventures", "resources",
)  # fmt: skip
ADD, REMOVE = "add", "remove"  # either may start a path, as in --set remove.skills.parry=true


def parse_setting(text: str) -> tuple[str, Any]:
    """PATH=VALUE as typed in a shell, where text needs no quotes."""
    path, equals, value = (part.strip() for part in text.partition("="))
    if not (path and equals and value):
        raise InputError(f"--set {text}: write PATH=VALUE with no spaces, such as skills.push.stamina=6.")
    if re.match(r"[+*]\s*\d", value) or path[-1] in "+-*":
        raise InputError(f"--set {text}: give the new value itself. It cannot be added to the old one.")
    try:
        return path, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        if value.startswith("[") and value.endswith("]") and "{" not in value:
            return path, [item.strip() for item in value[1:-1].split(",")]
        return path, value


def plain(value: Any) -> Any:
    """A value from Python, as TOML would have given it."""
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    return value.tolist() if hasattr(value, "tolist") else value


def leaves(tree: Tree, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, (*place, key))
        else:
            yield (*place, key), value


def split_path(path: str) -> Place:
    """`a.b[0].c` and `a.b.0.c` are the same. An id with a dot in it goes in quotes."""
    return tuple(quoted or bare.strip() for quoted, bare in re.findall(r'"([^"]+)"|([^.\[\]"]+)', path))


def spelled_path(tree: Tree, path: str) -> str:
    place, _ = spelled_change(tree, split_path(path), None)
    return path if place == split_path(path) else ".".join(f'"{step}"' if "." in step else step for step in place)


def override(tree: Tree, origins: Origins, place: Place, value: Any, source: str) -> None:
    def refuse(problem: str) -> InputError:
        return InputError(f"{origins.in_file(source, place)}: {problem}")

    if not place or value is None:
        raise refuse("give a path and a value, such as skills.push.stamina=6.")
    if place == ("core",):
        raise refuse("this cannot change for one run. Write it at the top of the game's main file.")
    if place[0] not in tree and place[0] not in SECTIONS:
        for section in ("rules", *SECTIONS):
            if spelled(str(place[0]), _ids(tree, section)) in _ids(tree, section):
                raise refuse(f"the path starts with its section. Write {section}.{dotted(place)}.")
    if len(place) > 3 and place[0] in MAY_BE_LIKE and isinstance(tree.get(str(place[0])), dict):
        _own_inherited(tree, origins, place)
    holder: Any = tree
    reached: Place = ()
    for step in map(str, place):
        key: str | int = step
        if isinstance(holder, list):
            if not step.isdecimal() or int(step) >= len(holder):
                raise refuse(f"{dotted(reached)} is a list of {len(holder)}. Name an entry by number, from 0.")
            key = int(step)
        elif not isinstance(holder, dict):
            raise refuse(f"{dotted(reached)} is a single value, with nothing inside it. Set it whole.")
        elif step not in holder:
            holder[step] = {}
            origins.sources[(*reached, step)] = source
        reached = (*reached, key)
        if len(reached) == len(place):
            holder[key] = merged(holder[key], value)
        holder = holder[key]
    origins.record(reached, value, source)


def remove(tree: Tree, origins: Origins, place: Place, value: Any, source: str) -> None:
    """Takes an entry or a key out of the game, as if the files had never stated it."""
    holder: Any = tree
    where = origins.in_file(source, (REMOVE, *place))
    if value is not True or len(place) < 2:
        raise InputError(f"{where}: name an entry or one of its keys, as in remove.skills.parry=true.")
    for step in map(str, place[:-1]):
        is_an_item = isinstance(holder, list) and step.isdecimal() and int(step) < len(holder)
        holder = holder[int(step)] if is_an_item else holder.get(step) if isinstance(holder, dict) else None
    if not isinstance(holder, dict) or place[-1] not in holder:
        fix = suggest(str(place[-1]), holder) if isinstance(holder, dict) else "To shorten a list, set it whole."
        raise InputError(f"{where}: the game's files state no such thing. {fix}")
    if origins.sources.get(place, "").startswith("core rulebook"):
        raise InputError(f"{where}: this is part of the core rulebook, and can be changed but not removed.")
    del holder[place[-1]]
    origins.forget(place)


def _ids(tree: Tree, section: str) -> Tree:
    entries = tree.get(section)
    return entries if isinstance(entries, dict) else {}


def _own_inherited(tree: Tree, origins: Origins, place: Place) -> None:
    """Gives an entry its own copy of an inherited list, such as a cost's range, so that one item of it can be set."""
    section, name, *keys = map(str, place[:-1])
    if not isinstance(own := tree[section].get(name), dict) or "like" not in own:
        return
    inherited = _inherit(tree[section], {}, origins, section, name)
    for key in keys:
        inherited = inherited.get(key)
        if isinstance(inherited, list):
            own.setdefault(key, copied(inherited))
        if not isinstance(inherited, dict):
            return
        own = own.setdefault(key, {})


class Vocabulary:
    """Tells whether a name occurs as a whole word in any of a game's values, other than its notes."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def _text(self) -> str:
        texts, waiting = set(), list[Any]([self.tree])
        for value in waiting:
            if isinstance(value, str):
                texts.add(value)
            elif isinstance(value, dict):
                waiting += [inner for key, inner in value.items() if key not in ("name", "notes", "assumptions")]
                waiting += [[*value[key]] for key in ("costs", "modify") if isinstance(value.get(key), dict)]
            elif isinstance(value, list):
                waiting += value
        return plain_letters("\0".join(texts))

    def __contains__(self, name: str) -> bool:
        words = (word for word in (plain_letters(name), word_of(name)) if word in self._text)
        return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", self._text) for word in words)


def check_additions(
    before: Tree, after: Tree, added: Collection[Place], origins: Origins, vocabulary: Vocabulary, problems: Problems
) -> list[str]:
    """Refuses a new id that looks like a misspelling, since setting it would change nothing. Notes the others.

    Those that were `added` in so many words pass.
    """
    notes = []
    for section, noun in SECTIONS.items():
        old, new = before.get(section, {}), after.get(section, {})
        if not (isinstance(old, dict) and isinstance(new, dict)):
            continue
        for name in new.keys() - old.keys():
            if (section, name) in added or name in vocabulary:
                continue
            entry, near = new[name], closest(name, old)
            values = [] if isinstance(entry, dict) and "like" in entry else list(leaves({name: entry}))
            if len(values) == 1 and (near or (not isinstance(values[0][1], list) and len(values[0][0]) <= 2)):
                problems.add(origins.error((section, name), f"there is no {noun} '{name}'. {suggest(name, old)}"))
                del new[name]
                continue
            hint = f" If you meant '{near}', that is unchanged." if near and values else ""
            notes.append(f"The overrides add a new {noun}, '{name}'.{hint}")
    return sorted(notes)


def with_inherited(tree: Tree, origins: Origins, problems: Problems = STOP_AT_FIRST) -> Tree:
    """The tree with each `like` replaced by the values that it inherits."""
    done = dict(tree)
    for section in MAY_BE_LIKE:
        entries = tree.get(section)
        if isinstance(entries, dict):
            whole: Tree = {}
            done[section] = {name: _inherit(entries, whole, origins, section, name, problems) for name in entries}
    return done


def _inherit(
    entries: Tree, whole: Tree, origins: Origins, section: str, name: str, problems: Problems = STOP_AT_FIRST
) -> Any:
    """One entry with what it inherits. `whole` caches finished entries, so that each chain is followed once."""
    chain: dict[str, None] = {}  # those that wait for their parents, in order
    while name not in whole:
        if not (isinstance(entries[name], dict) and "like" in entries[name]):
            whole[name] = entries[name]
            break
        place, parent = (section, name, "like"), entries[name]["like"]
        if not isinstance(parent, str) or parent not in entries:
            problem = f"there is no {SECTIONS[section]} '{parent}'. {suggest(str(parent), entries)}"
        elif parent in chain or parent == name:
            problem = f"a cycle: {' is like '.join([*chain, name, parent])}. Remove one 'like'."
        else:
            origins.set_parent(place[:2], parent)
            chain[name], name = None, parent
            continue
        problems.add(origins.error(place, problem))
        problems.mark_unreadable(place[:2])
        del entries[name]["like"]
    entry = whole[name]
    for child in reversed(chain):
        if isinstance(entry, dict):
            # A skill made from Push or Attack is one to learn, not one that everybody has.
            entry = {key: value for key, value in entry.items() if key not in ("notes", "combat_action")}
        entry = whole[child] = merged(entry, entries[child])
        del entry["like"]
    return entry
