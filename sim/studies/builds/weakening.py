"""The numbers that could weaken a skill, gear or a class's attributes, and the settings to try for each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.game.characters import sheet_of
from sim.game.effect_summary import reached
from sim.game.game import Game
from sim.game.loading.overrides import split_path, with_inherited
from sim.game.schema.definition import Armor, Condition, Skill, Weapon
from sim.game.versions.differences import as_written
from sim.studies.builds.candidates import Choices

_SECTIONS = {Skill: "skills", Weapon: "weapons", Armor: "armor", Condition: "conditions"}
_COSTS = ("stamina", "seconds", "cooldown", "costs")  # of an entry itself. These are raised.
# These are brought toward zero, each no further than the number given.
_POWERS = {
    **dict.fromkeys(("damage", "extra_damage", "heal", "stamina", "morale", "seconds", "amount", "revive"), 0),
    **dict.fromkeys(("push", "dash", "teleport", "penetration", "advantage", "against", "defense", "absorb"), 0),
    **dict.fromkeys(("modify", "incoming"), 0),
    **dict.fromkeys(("times", "turns", "max_targets", "stacks", "uses"), 1),
    **dict.fromkeys(("range", "radius", "cone", "line"), 5),
}
_DICE, _MOST_STEPS, _DEAREST = (100, 20, 12, 10, 8, 6, 4), 32, 4
_SHARES = ((3 / 4, "* 3 / 4"), (1 / 2, "/ 2"), (1 / 3, "/ 3"), (1 / 4, "/ 4"), (1 / 6, "/ 6"), (1 / 10, "/ 10"))
_NUMBER = re.compile(r"(?P<faces>(?<=[\d)]d)|(?<=\bd))\d+|(?<![\w.])\d+")


@dataclass(frozen=True)
class Weakening:
    """One number of one value. Each step is a setting of the whole value, after its size, and the mildest is first."""

    entry: tuple[str, str]  # its section and id
    path: str
    before: Any
    steps: list[tuple[float, Any]]


def weakenings(game: Game, entries: Iterable[tuple[str, str]]) -> list[Weakening]:
    """Those of these entries, of the conditions and skills that they lead to, and of the constants that they name."""
    tree, found = with_inherited(game.tree, game.origins.copy()), {}
    for name, entry in reached(game, entries):
        section = _SECTIONS[type(entry)]
        is_active = isinstance(entry, Skill) and not entry.passive
        for keys, value in _values(({"cooldown": 0} if is_active else {}) | tree[section][name]):
            words = [key for key in keys if not key.isdecimal()]
            is_cost = words[0] in _COSTS
            least = 0 if is_cost else next((_POWERS[word] for word in words[-2:] if word in _POWERS), None)
            if least is None or words[-1] in ("if", "notes"):
                continue
            named = set(re.findall(r"\w+", str(value).casefold()))
            places = {(section, name, *keys): value}
            places |= {
                ("constants", key): each for key, each in tree.get("constants", {}).items() if word_of(key) in named
            }
            for place, written in places.items():
                if path := _path_of(place):
                    for number, steps in enumerate(_ladders(as_written(written), is_cost, least, words[-1])):
                        found[path, number] = Weakening((section, name), path, written, steps)
    return [each for each in found.values() if each.steps]


def caps(choices: Choices, origin: str, attribute: str) -> list[Weakening]:
    """Lowers the most that a class may start with in an attribute, as far as what the game's own build has."""
    game = choices.game
    least, most = choices.starting_ranges(origin)[game.rules.attributes.index(attribute)]
    try:
        own = sheet_of(game, origin, 1).attributes[attribute]
    except InputError:  # it is not legal at level 1
        return []
    most = max(own, min(most, choices.highest))
    steps = [(_size(most, new), [least, new]) for new in _between(most, max(own, least))]
    path = _path_of(("characters", origin, "allowed", "attributes", attribute))
    return [Weakening(("characters", origin), path, [least, most], steps)] if path and steps else []


def _path_of(place: tuple[str, ...]) -> str | None:
    """None if --set cannot name the place."""
    path = ".".join(f'"{step}"' if re.search(r"[.\[\]]", step) else step for step in place)
    return path if split_path(path) == place and "=" not in path else None


def _values(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _values(inner, (*keys, str(key)))
    elif not isinstance(value, bool):
        yield keys, value


def _size(old: float, new: float) -> float:
    """The change as a share of the larger number. The 1 keeps a change from 1 to 0 from being the largest of all."""
    return abs(new - old) / (max(abs(old), abs(new)) + 1)


def _between(old: float, end: float, step: float = 1) -> list[Any]:
    count = int(abs(end - old) / step)
    numbers = sorted({round(count ** (place / _MOST_STEPS)) for place in range(_MOST_STEPS + 1)})
    numbers = numbers if count > _MOST_STEPS else list(range(1, count + 1))
    return [as_written(round(old + number * (step if end > old else -step), 2)) for number in numbers]


def _ladders(value: Any, is_cost: bool, least: int, key: str) -> Iterator[list[tuple[float, Any]]]:
    """The steps for a number, or for each number in a formula."""
    if not isinstance(value, str):
        end = max(_DEAREST * value, 3) if is_cost else min(least, value) if value > 0 else 0
        step = 0.25 if key.endswith("seconds") else 5 if least == 5 else 1
        yield [(_size(value, new), new) for new in _between(value, end, step)]
        return
    for match in _NUMBER.finditer(value):
        old, head, tail = int(match[0]), value[: match.start()], value[match.end() :]
        if head.rstrip().endswith(("<", ">", "=")):
            continue
        if match["faces"] is not None:
            numbers = [faces for faces in _DICE if faces < old and not is_cost]
        elif is_cost != head.rstrip().endswith("/"):
            numbers = _between(old, _DEAREST * old)
        else:
            numbers = _between(old, min(old, int(is_cost or tail.startswith("d"))))
        yield [(_size(old, new), re.sub(r" *\+ *0(?= *([-+)]|$))", "", f"{head}{new}{tail}")) for new in numbers]
    if not (is_cost or least):  # a share of the whole formula reads badly, so it counts as larger than any other step
        yield [(2 - share, f"({value}) {words}") for share, words in _SHARES]
