"""Every number in a game that a slider can turn, and the overrides that turning them comes to."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

from pydantic import BaseModel, PlainValidator
from pydantic.fields import FieldInfo

from sim.errors import InputError
from sim.game.characters import shared_sheet
from sim.game.game import Game
from sim.game.loading.overrides import with_inherited
from sim.game.loading.sources import Place
from sim.game.schema.definition import Character, Placement
from sim.game.schema.effects import EFFECT_OPTIONS, Effect
from sim.game.versions.differences import as_written

_WORDS = re.compile(r"has\s*\([^()]*\)|\w+", re.IGNORECASE)
_DICE = re.compile(r"(?:[0-9]|adv|dis|k[hl]?|d[hlf]?|r[or]|cs)+", re.IGNORECASE)
_NO_PLAIN_SUM = re.compile(r"[<>=≤≥≠]|(?<![^\W\d])(adv|dis|and|or|not)(?![^\W\d])", re.IGNORECASE)
_SIGNED = {"modify", "advantage", "morale", "at", "x", "y", "push", "dash"}
_TESTS = {"usable_if", "ends_if", "flee_if", "if"}
_AMOUNTS = {"damage", "extra_damage", "heal"}


def path_of(place: Place) -> str:
    """As --set reads it."""
    return ".".join(f'"{step}"' if re.search(r"[.\[\]]", str(step)) else str(step) for step in place)


@dataclass(frozen=True)
class Knob:
    place: Place
    base: float  # in the untweaked game
    low: float
    high: float
    step: float = 1
    is_stated: bool = True  # and not left at its default
    text: str = ""  # the formula that it is a part of
    span: tuple[int, int] = (0, 0)  # in that. An empty one at its end stands for a number to add.

    @property
    def path(self) -> str:
        return path_of(self.place)

    @property
    def key(self) -> tuple[Place, str, tuple[int, int]]:
        """The same for the same number in another version of the game."""
        return self.place, self.text, self.span

    @property
    def is_added(self) -> bool:
        return bool(self.text) and self.span[0] == self.span[1]

    def spelt(self, value: float) -> str:
        """As a part of its formula."""
        if not float(value).is_integer():
            raise InputError(f"{self.path}: a formula holds only whole numbers. Try {round(value)}.")
        if self.is_added:
            return f" {'-' if value < 0 else '+'} {abs(int(value))}"
        if value < 0:
            raise InputError(f"{self.path}: a minus here would change what the formula means. Give 0 or more.")
        return str(int(value))


def overrides_of(values: Mapping[Knob, float]) -> dict[str, Any]:
    """By path. The knobs of one formula make one override."""
    found: dict[str, Any] = {}
    for knob in sorted(values, key=lambda knob: knob.span, reverse=True):
        if knob.text:
            text = found.get(knob.path, knob.text)
            found[knob.path] = text[: knob.span[0]] + knob.spelt(values[knob]) + text[knob.span[1] :]
        else:
            found[knob.path] = as_written(values[knob])
    return {knob.path: found[knob.path] for knob in values}


def knobs_of(game: Game, *entries: Place) -> list[Knob]:
    """Those of the whole game, or of these entries, such as ("skills", "parry")."""
    tree, found = with_inherited(game.tree, game.origins.copy()), list[Knob]()
    sections = [(name,) for name in type(game.data).model_fields if name not in ("format", "assumptions")]
    for place in entries or sections:
        value, written, field = game.data, tree, None
        for step in map(str, place):
            field = field if isinstance(value, dict) else type(value).model_fields[step]
            value, written = value[step] if isinstance(value, dict) else getattr(value, step), written.get(step, {})
        found += _walk(game, value, written, place, field)
    return [knob for knob in found if knob.is_stated or _is_of_use(knob)]


def _is_of_use(default: Knob) -> bool:
    """Outside fights, most defaults belong to another kind of check, and would be refused."""
    return default.place[0] not in ("checks", "feats", "challenges") and default.place[-1] not in _TESTS


def _walk(game: Game, value: Any, written: Any, place: Place, field: FieldInfo | None) -> Iterator[Knob]:
    """`written` is the value as the files have it, which is what a path must follow. No `field` means a formula."""
    if isinstance(value, Placement):
        yield from _of_member(value.who, place if isinstance(written, str) else (*place, "who"))
    if isinstance(value, Character):
        yield from _of_character(game, value, place)
    if isinstance(value, BaseModel) and not isinstance(written, str):
        for name, inner in type(value).model_fields.items():
            if not isinstance(value, Effect) or name in _keys_of(value):
                key = inner.alias or name
                yield from _walk(game, getattr(value, name), (written or {}).get(key), (*place, key), inner)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _walk(game, each, (written or {}).get(key), (*place, key), field)
    elif isinstance(value, list | tuple) and isinstance(written, list):
        for index, (each, own) in enumerate(zip(value, written, strict=True)):
            yield from _walk(game, each, own, (*place, index), field)
    elif isinstance(value, list) and written:  # a lone value counts as a list of one
        yield from _walk(game, value[0], written, place, field)
    elif isinstance(value, str) and (field is None or _holds_formulas(field.annotation, *field.metadata)):
        if isinstance(number := as_written(value), int):
            yield _plain(place, number, field, written is not None)
        else:
            yield from _of_formula(value, place)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield _plain(place, value, field, written is not None)


def _keys_of(effect: Effect) -> set[str]:
    return effect.model_fields_set | {*EFFECT_OPTIONS[effect.kind], *["times"] * (effect.kind in _AMOUNTS)}


def _holds_formulas(*kinds: object) -> bool:
    return any(isinstance(kind, PlainValidator) or _holds_formulas(*get_args(kind)) for kind in kinds)


def step_for(usual: float, value: float) -> float | None:
    """The usual step, or a finer one that lands on the value."""
    steps = (usual, 0.05, 0.01, 0.001)
    return next((step for step in steps if step <= usual and abs(math.remainder(value, step)) < 1e-9), None)


def _plain(place: Place, value: float, field: FieldInfo | None, is_stated: bool) -> Knob:
    """From nothing to twice the value, or a few steps either way if that is more, within what the schema allows."""
    usual = 0.25 if re.search(r"seconds$|multitask_after$", str(place[-1])) else 1
    reach = max(math.ceil(abs(value)), 2 if usual < 1 else 5)
    is_signed = value < 0 or not _SIGNED.isdisjoint(place[2:]) or (place[-1] == "height" and "terrain" in place)
    limits = field.metadata if field else []
    low = max([math.floor(value - reach), *[0] * (not is_signed), *(each.ge for each in limits if hasattr(each, "ge"))])
    high = min([math.ceil(value + reach), *(each.le for each in limits if hasattr(each, "le"))])
    return Knob(place, as_written(value), low, high, step_for(usual, value) or 0.001, is_stated)


def _part(text: str, place: Place, span: tuple[int, int], low: int) -> Knob:
    value = int(text[span[0] : span[1]])
    return Knob(place, value, min(low, value), value + max(value, 5), text=text, span=span)


def _addition(text: str, place: Place, reach: int) -> list[Knob]:
    if _NO_PLAIN_SUM.search(text):
        return []
    return [Knob(place, 0, -reach, reach, text=text, span=(len(text), len(text)))]


def _of_formula(text: str, place: Place) -> Iterator[Knob]:
    if place[-1] in _AMOUNTS:
        yield from _addition(text, place, 10)
    for word in _WORDS.finditer(text):
        for digits in re.finditer("[0-9]+", word[0]) if _DICE.fullmatch(word[0]) else ():
            start, end = (word.start() + edge for edge in digits.span())
            yield _part(text, place, (start, end), int(text[:start].rstrip().endswith(("d", "D", "/"))))


def _of_member(text: str, place: Place) -> Iterator[Knob]:
    """The level and the count in goblin@2:4."""
    return (_part(text, place, each.span(1), 1) for each in re.finditer(r"[@:]\s*([0-9]+)", text))


def _of_character(game: Game, character: Character, place: Place) -> Iterator[Knob]:
    own, sheet = character.model_extra or {}, shared_sheet(game, str(place[1]), character.level)
    for name in ("health", "stamina") if game.has_stamina else ("health",):
        # A formula is added to, since a number in its place would be the same at every level.
        if isinstance(rule := as_written(sheet.rule_text(name)), str):
            yield from _addition(rule, (*place, name), max(5, sheet.value(name) - 1))
            yield from _of_formula(rule, (*place, name)) if name in own else ()
        else:
            knob = _plain((*place, name), rule, None, True)
            yield replace(knob, low=min(1, knob.base))
    for name in game.rules.attributes:
        knob = _plain((*place, name), own.get(name, game.rules.ordinary_stat), None, True)
        yield replace(knob, low=min(knob.base, max(knob.low, game.rules.lowest_stat)))
    for name in own:
        if name not in ("health", "stamina", *game.rules.attributes):
            yield from _walk(game, own[name], own[name], (*place, name), None)
