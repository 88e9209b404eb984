"""Reads --vary: the values of a game that `sweep` and `tune` change, and the settings to try for each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sim.common.wording import some_of
from sim.errors import InputError
from sim.game.characters import sheet_of
from sim.game.editing.patterns import matches
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.overrides import parse_setting, plain, spelled_path, split_path
from sim.game.versions.differences import as_written, resolved

Vary = str | Sequence[str] | Mapping[str, Any]
MOST_SETTINGS = 100_000
_AMOUNTS = ("damage", "extra_damage", "heal", "absorb", "health")  # formulas that a flat bonus may be added to
_MOST_BONUS = 6  # steps, either way
_MANY_DICE = 4
_NUMBER = r"\s*(-?\d{1,9}(?:\.\d{1,4})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")


@dataclass(frozen=True, eq=False)
class Parameter:
    path: str
    current: Any  # None if the game does not state it
    settings: list[Any]
    stated: bool  # its settings were given, and not chosen around the current one
    pattern: str | None = None  # that it matched

    @property
    def is_numeric(self) -> bool:
        return all(map(_is_number, self.settings))

    @property
    def words(self) -> str:
        return (self.pattern or self.path) + (f"={_as_range(self.settings)}" if self.stated else "")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _as_range(settings: list[Any]) -> str:
    if len(settings) > 3 and all(map(_is_number, settings)):
        step = round(settings[1] - settings[0], 4)
        if step > 0 and all(round(high - low, 4) == step for low, high in pairwise(settings)):
            return f"{settings[0]}..{settings[-1]}:{step}"
    return ",".join(str(each).lower() if isinstance(each, bool) else str(each) for each in settings)


def current_value(game: Game, path: str) -> Any:
    place = split_path(path)
    value: Any = resolved(game)
    for step in map(str, place):
        if isinstance(value, list | tuple):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    is_own = len(place) == 3 and place[0] == "characters" and place[1] in game.data.characters
    # Health that is a formula counts as what it comes to, so that a change to it has a size.
    if is_own and (value is None or place[2] in ("health", "stamina")):
        sheet, key = sheet_of(game, str(place[1])), str(place[2])
        if key in ("health", "stamina"):
            return sheet.value(key)
        rule = game.rule_text(key) if key in game.data.derived else getattr(game.rules, key, None)
        value = sheet.attributes.get(key, rule)
    match place:
        case ("characters", str(name), "resources", str(resource)) if (
            name in game.data.characters and resource in game.data.resources
        ):
            return sheet_of(game, name).most_of(resource)
        case ("skills", str(name), "range") if name in game.data.skills:
            value = game.data.skills[name].range_from_area or value
    return as_written(value)


def _step_of(path: str) -> Decimal:
    return Decimal("0.25") if re.search(r"seconds$|multitask_after$", path) else Decimal(1)


def _between(path: str, low: Decimal, high: Decimal, step: Decimal) -> list[Any]:
    if step <= 0 or high < low:
        raise InputError(f"--vary {path}: a range runs upward, by a step above 0. Write it as 1..10 or 10..50:5.")
    if (high - low) / step >= MOST_SETTINGS:
        raise InputError(f"--vary {path}: past the limit of {MOST_SETTINGS:,} values. Use steps, as in 100..900:50.")
    return [as_written(float(low + step * number)) for number in range(int((high - low) / step) + 1)]


def _around(path: str, current: Any, most: int) -> list[Any]:
    """Default settings near the current value.

    They run from a quarter to four times it for a search (`most` over 50), and otherwise from half to 1.5 times it.
    """
    if isinstance(current, dict):
        keys = [key for key, value in current.items() if _is_number(as_written(value))]
        keys += [key for key in (*current, "NAME") if key != "notes"]
        raise InputError(f"--vary {path}: that is a whole table. Name one value in it, as in {path}.{keys[0]}.")
    if isinstance(current, tuple):
        raise InputError(f"--vary {path}: that is two values. Name one of them, as in {path}.0 or {path}.1.")
    if not _is_number(current):
        now = "" if current is None else f" It is now {current}, which is no plain number."
        raise InputError(f"--vary {path}: give its values, as in {path}=1..10 or a list with commas.{now}")
    value, step, wide = Decimal(str(current)), _step_of(path), most > 50
    below = max(abs(value) * (3 if wide else 2) / 4, 4 * step)
    above = max(abs(value) * 3, 10 * step) if wide else below
    for factor in (each * 10**power for power in range(7) for each in (1, 2, 5)):
        if (below + above) / (step * factor) < most:
            step *= factor
            break
    signed = value < 0 or re.search(r"defense$|morale$|advantage|modify", path)
    low = value - step * int((below if signed else min(below, value)) / step)
    return _between(path, low, min(value + above, Decimal(360)) if path.endswith(".angle") else value + above, step)


def _read_settings(path: str, text: str) -> list[Any]:
    if match := _RANGE.fullmatch(text):
        low, high = Decimal(match[1]), Decimal(match[2])
        return _between(path, low, high, Decimal(match[3]) if match[3] else _step_of(path))
    if ".." in text or re.fullmatch(r"\s*\d+\s*(-|to)\s*\d+\s*", text):
        raise InputError(
            f"--vary {path}={text}: write a range as 1..10, or with a step as 10..50:5. "
            "List anything else with commas, as in 1d6,1d8."
        )
    parts = re.split(r",(?![^()\[\]{}]*[)\]}])", text)
    try:
        return [as_written(parse_setting(f"{path}={part}")[1]) for part in parts if part.strip()]
    except InputError as error:
        raise InputError(str(error).replace("--set", "--vary", 1)) from None


def _check_new(game: Game, path: str, value: Any) -> None:
    """Refuses a path that the game lacks, which is most often a typo. Loading it gives the best message."""
    try:
        notes = [note for note in load(game, {path: value}).notes if note not in game.notes]
    except InputError as error:
        notes = [str(error)]
    if notes:
        raise InputError(notes[0].replace("--set:", "--vary:"))


def _with_bonus(formula: str, bonus: int) -> str:
    """Adds to the number that the formula ends with, if it does."""
    if match := re.fullmatch(r"(.*[\w)])\s*([+-])\s*(\d+)\s*", formula):
        formula, bonus = match[1], bonus + int(match[2] + match[3])
    return f"{formula} {'-' if bonus < 0 else '+'} {abs(bonus)}" if bonus else formula


def _is_a_sum(formula: str) -> bool:
    """Whether a number that is added at its end adds to the whole."""
    while (outer := re.sub(r"\([^()]*\)", "1", formula)) != formula:
        formula = outer
    return not re.search(r"[<>=]|\b(adv|dis|let|and|or|not)\b", formula, re.IGNORECASE)


def parameter_near(game: Game, path: str, current: Any, most_settings: int) -> Parameter | None:
    """For a value that the designer did not name in full. None if it is neither a number nor an amount's formula.

    A formula gets a flat bonus or penalty. So does a build's health, which a plain number would stop from growing.
    One that starts with many dice gets more or fewer of them, since a few points would be lost among those.
    """
    place, step = split_path(path), 1
    if place[::2] == ("characters", "health") and len(place) == 3:
        sheet = sheet_of(game, str(place[1]))
        current = sheet.value("health") if sheet.character.npc else as_written(sheet.rule_text("health"))
        step = max(1, sheet.value("health") // 20)
    if _is_number(current):
        return Parameter(path, current, _around(path, current, most_settings), stated=False)
    if not (isinstance(current, str) and place[-1] in _AMOUNTS and _is_a_sum(current)):
        return None
    if (dice := re.fullmatch(r" *(\d{1,3})(d\d+( .*)?)", current)) and (count := int(dice[1])) >= _MANY_DICE:
        counts = range(max(1, count - most_settings // 2), min(2 * count, count + (most_settings - 1) // 2) + 1)
        return Parameter(
            path, current, [current if each == count else f"{each}{dice[2]}" for each in counts], stated=False
        )
    most = min(_MOST_BONUS, (most_settings - 1) // 2)
    settings = [_with_bonus(current, step * bonus) if bonus else current for bonus in range(-most, most + 1)]
    return Parameter(path, current, settings, stated=False)


def _stated(path: str, current: Any, given: Any) -> Parameter:
    if not isinstance(given, Iterable):
        settings = [given]
    else:
        settings = _read_settings(path, given) if isinstance(given, str) else [plain(each) for each in given]
    settings = list({repr(each): each for each in settings}.values())
    if len(settings) < 2:
        raise InputError(f"--vary {path}: give two values or more, as in {path}=1..10.")
    return Parameter(path, current, sorted(settings) if all(map(_is_number, settings)) else settings, stated=True)


def _named(game: Game, path: str, given: Any, most_settings: int) -> Parameter:
    current = current_value(game, path)
    if given is None:
        if current is None:
            _check_new(game, path, 1)
        return Parameter(path, current, _around(path, current, most_settings), stated=False)
    parameter = _stated(path, current, given)
    if current is None:
        _check_new(game, path, parameter.settings[len(parameter.settings) // 2])
    return parameter


def _matching(game: Game, pattern: str, given: Any, most_settings: int) -> list[Parameter]:
    found = []
    for path, value in matches(game, pattern).items():
        is_of_a_character = path.startswith("characters.") and len(split_path(path)) == 3
        if (current := current_value(game, path) if is_of_a_character else value) is None:
            continue
        parameter = (
            parameter_near(game, path, current, most_settings) if given is None else _stated(path, current, given)
        )
        # A range of numbers is not meant for a word or a formula, such as the stamina "weapon".
        if parameter and (_is_number(current) or not parameter.is_numeric):
            found.append(replace(parameter, pattern=pattern))
    if not found:
        raise InputError(
            f"--vary {pattern}: no number in the game has such a path. A * stands for any letters within one part of "
            "a path, as in weapons.*.stamina or skills.*.effects.*.damage."
        )
    return found


def read_parameters(game: Game, vary: Vary, most_parameters: int, most_settings: int) -> list[Parameter]:
    """Reads each PATH or PATH=SETTINGS. A path given alone gets up to `most_settings` settings near its value.

    A path with a * is a pattern. A value that is named in full, or by an earlier pattern, keeps those settings.
    """
    pairs: list[tuple[str, Any]]
    if isinstance(vary, Mapping):
        pairs = list(vary.items())
    else:
        pairs = [
            (path.strip(), text or None)
            for path, _, text in (each.partition("=") for each in ([vary] if isinstance(vary, str) else vary))
        ]
    named = [(spelled_path(game.tree, path), given) for path, given in pairs if "*" not in path]
    if not pairs or len(named) > most_parameters or len({split_path(path) for path, _ in named}) < len(named):
        raise InputError(
            f"--vary: name 1 to {most_parameters} different values, as in --vary skills.push.stamina=5..10."
        )
    if not all(split_path(path) for path, _ in named):
        raise InputError("--vary: put the value's path first, as in --vary skills.push.stamina=5..10.")
    found = {split_path(path): _named(game, path, given, most_settings) for path, given in named}
    for pattern, given in pairs:
        for parameter in _matching(game, pattern, given, most_settings) if "*" in pattern else ():
            found.setdefault(split_path(parameter.path), parameter)
    if len(found) > most_parameters:
        paths = some_of([parameter.path for parameter in found.values()], 3)
        problem = f"these are {len(found):,} values ({paths}), and the limit here is {most_parameters}."
        raise InputError(f"--vary: {problem} Use a narrower pattern, or name each value.")
    return list(found.values())


def vary_words(parameters: Sequence[Parameter]) -> list[str]:
    """The options that name these values on the command line."""
    return [word for text in dict.fromkeys(each.words for each in parameters) for word in ("--vary", text)]
