"""Reads --vary: the values of a game that `sweep` and `tune` change, and the settings to try for each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from sim.errors import InputError
from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.overrides import parse_setting, plain, spelled_path, split_path
from sim.game.versions.differences import as_written, resolved

Vary = str | Sequence[str] | Mapping[str, Any]
MOST_SETTINGS = 100_000
_NUMBER = r"\s*(-?\d{1,9}(?:\.\d{1,4})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")


@dataclass(frozen=True)
class Parameter:
    path: str
    current: Any  # None if the game does not state it
    settings: list[Any]
    stated: bool  # its settings were given, and not chosen around the current one

    @property
    def is_numeric(self) -> bool:
        return all(map(_is_number, self.settings))

    @property
    def words(self) -> str:
        return self.path + (f"={_as_range(self.settings)}" if self.stated else "")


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


def read_parameters(game: Game, vary: Vary, most_parameters: int, most_settings: int) -> list[Parameter]:
    """Reads each PATH or PATH=SETTINGS. A path given alone gets up to `most_settings` settings near its value."""
    pairs: list[tuple[str, Any]]
    if isinstance(vary, Mapping):
        pairs = list(vary.items())
    else:
        pairs = [
            (path.strip(), text or None)
            for path, _, text in (each.partition("=") for each in ([vary] if isinstance(vary, str) else vary))
        ]
    pairs = [(spelled_path(game.tree, path), given) for path, given in pairs]
    if not 1 <= len(pairs) <= most_parameters or len({split_path(path) for path, _ in pairs}) < len(pairs):
        raise InputError(
            f"--vary: name 1 to {most_parameters} different values, as in --vary skills.push.stamina=5..10."
        )
    if not all(split_path(path) for path, _ in pairs):
        raise InputError("--vary: put the value's path first, as in --vary skills.push.stamina=5..10.")
    parameters = []
    for path, given in pairs:
        current = current_value(game, path)
        if current is None and given is None:
            _check_new(game, path, 1)
        if given is None:
            settings = _around(path, current, most_settings)
        elif not isinstance(given, Iterable):
            settings = [given]
        else:
            settings = _read_settings(path, given) if isinstance(given, str) else [plain(each) for each in given]
        settings = list({repr(each): each for each in settings}.values())
        if len(settings) < 2:
            raise InputError(f"--vary {path}: give two values or more, as in {path}=1..10.")
        if current is None:
            _check_new(game, path, settings[len(settings) // 2])
        settings = sorted(settings) if all(map(_is_number, settings)) else settings
        parameters.append(Parameter(path, current, settings, stated=given is not None))
    return parameters
