"""Bounds on what could ever be true of a character in a fight, such as its cheapest cost for a skill.

Every bound errs in the character's favour, so a warning that something is impossible is never false.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from sim.errors import InputError
from sim.formulas.syntax.tree import ZERO, Binary, If, Live, Node, Number
from sim.game.characters import Sheet
from sim.game.effect_lists import effect_lists
from sim.game.effect_summary import CombatEntry, reached
from sim.game.formula_names import IN_AN_EFFECT, Anyone, Scope
from sim.game.game import Game
from sim.game.schema.definition import BEARERS_MOMENTS, Condition, Modifiers, Skill
from sim.game.schema.effects import Effect, all_effects
from sim.game.schema.values import ticks
from sim.game.skill_use import cost_of, skill_labels

ValueRange = tuple[float, float]
_ANY: ValueRange = (-math.inf, math.inf)
_LEAST = dict.fromkeys(("health", "stamina", "max_stamina", "distance", "round", "has"), 0)
_LEAST |= {"level": 1, "max_health": 1}


def _ends(node: Node) -> ValueRange:
    """A lower and an upper bound on the formula's value."""
    match node:
        case Number(value):
            return value, value
        case Live(key):
            return _LEAST.get(str(key[0] if isinstance(key, tuple) else key), -math.inf), math.inf
        case Binary("/", Binary("*", Live(("health", whose)), Number(100)), Live(("max_health", other))):
            return 0, 100 if whose == other else math.inf
        case If(condition, then, otherwise):
            low, high = _ends(condition)
            ends = _ends(then) * (low < 0 or high > 0) + _ends(otherwise) * (low <= 0 <= high)
            return min(ends), max(ends)
        case Binary(sign, left, right):
            return _combined(sign, _ends(left), _ends(right))
    return _ANY


def _combined(sign: str, left: ValueRange, right: ValueRange) -> ValueRange:
    apart, same = left[1] < right[0] or right[1] < left[0], left[0] == left[1] == right[0] == right[1]
    return {
        "+": (left[0] + right[0], left[1] + right[1]),
        "-": (left[0] - right[1], left[1] - right[0]),
        "<": (left[1] < right[0], left[0] < right[1]),
        "<=": (left[1] <= right[0], left[0] <= right[1]),
        "==": (same, not apart),
        "!=": (apart, not same),
    }.get(sign, _ANY)


class _Bearer(Anyone):
    """A fighter about whom nothing is known except which conditions it could get."""

    def __init__(self, game: Game, conditions: Collection[str], role: str, level: int | None = None) -> None:
        super().__init__(game, opaque=type(game.rules).model_fields)
        self.conditions, self.role, self.level = conditions, role, level

    def fact(self, name: str, scope: Scope) -> Node:
        return Number(self.level) if name == "level" and self.level else Live((name, self.role))

    def has(self, condition: str) -> Node:
        return Live(("has", condition)) if condition in self.conditions else ZERO


def _effects_on_others(effects: list[Effect], on_owner: bool) -> Iterator[Effect]:
    """The effects that may land on someone other than the list's owner. With `on_owner`, the list targets its owner."""
    for effect in effects:
        stays = effect.shape is None and (effect.to == "self" or (effect.to == "target" and on_owner))
        if effect.zone or not stays:
            yield effect
        yield from _effects_on_others(effect.success + effect.failure, stays and effect.kind != "clash")


def _is_on_itself(skill: Skill) -> bool:
    return skill.target == "self" and skill.shape is None and not skill.tandem


class Surroundings:
    """The effects and conditions that any fighter in a game could receive from another fighter."""

    def __init__(self, game: Game) -> None:
        self.game, self.effects = game, list[Effect]()
        for (section, name, key), effects in effect_lists(game):
            in_condition = section == "conditions" and key not in BEARERS_MOMENTS
            on_owner = in_condition or (section == "skills" and _is_on_itself(game.data.skills[str(name)]))
            self.effects += _effects_on_others(effects, on_owner)
        fixed = (zone.condition for encounter in game.data.encounters.values() for zone in encounter.zones)
        self.conditions = {
            *filter(None, [game.rules.fall_condition, *(effect.gives for effect in self.effects), *fixed])
        }
        everywhere = [effect for _, effects in effect_lists(game) for effect in all_effects(effects)]
        applied, self.gained = {effect.apply for effect in everywhere}, {effect.gain for effect in everywhere}
        passives = {skill.passive for skill in game.data.skills.values()}
        borne = {name for name in applied | passives | self.conditions if name}
        self.user, self.target, self.source = (_Bearer(game, borne, role) for role in ("user", "target", "source"))

    def ends(self, formula: str | float, user: Anyone | None = None) -> ValueRange:
        if not isinstance(formula, str):
            return formula, formula
        words = IN_AN_EFFECT | {word: Live(word) for word in ("weapon", "weight", "margin", "push_dc", "spent")}
        try:
            return _ends(Scope(self.game, user or self.user, self.target, self.source, words).resolve(formula, ()))
        except InputError:  # as when it divides by the stacks of a condition that nobody has
            return _ANY


class BestCase:
    """The best case for a character with these skills, at any level."""

    def __init__(self, around: Surroundings, sheet: Sheet, skills: Iterable[str]) -> None:
        self.around, self.game, self.character = around, around.game, sheet.character
        starts = [("skills", name) for name in (*self.game.combat_actions, *skills)]
        starts += [("weapons", name) for name in (*sheet.character.weapons, self.game.rules.unarmed_weapon)]
        starts += [("conditions", name) for name in around.conditions]
        self.entries: list[tuple[str, CombatEntry]] = list(reached(self.game, starts))
        self.conditions = {name: entry for name, entry in self.entries if isinstance(entry, Condition)}
        self.granted = {name for condition in self.conditions.values() for name in condition.grants}
        self.bearer = _Bearer(self.game, self.conditions, "user")

    def is_never(self, formula: str) -> bool:
        return self.around.ends(formula, self.bearer) == (0, 0)

    def is_always(self, formula: str) -> bool:
        low, high = self.around.ends(formula, self.bearer)
        return low > 0 or high < 0

    def _modifiers(self, key: str, labels: Collection[str] = ()) -> Iterator[tuple[float, float]]:
        worn: list[Modifiers] = [self.game.data.armor[name] for name in self.character.armor]
        for entry in (*worn, *self.conditions.values()):
            only, stacks = (entry.only, entry.stacks) if isinstance(entry, Condition) else ([], 1)
            if key in entry.modify and (not only or set(only) & set(labels)):
                low, high = self.around.ends(entry.modify[key])
                yield min(0, low) * stacks, max(0, high) * stacks

    def least_stamina(self, name: str, weapon: str | None) -> float:
        discount = sum(low for low, _ in self._modifiers("stamina_cost", skill_labels(self.game, name, weapon)))
        return max(0.0, float(cost_of(self.game, name, weapon, "stamina")) + discount)

    def least_cost(self, sheet: Sheet, cost: str | tuple[str, str]) -> float:
        """Of the character, only its level is taken as known, since a condition may change much else."""
        formula = cost if isinstance(cost, str) else cost[0]
        return max(0, self.around.ends(formula, _Bearer(self.game, self.conditions, "user", sheet.level))[0])

    def most_held(self, sheet: Sheet, name: str) -> int:
        """The most of a resource that the character could ever hold."""
        can_rise = self.game.data.resources[name].regain != "0" or name in self.around.gained
        return sheet.most_of(name) if can_rise else sheet.start_of(name)

    def longest_turn(self, sheet: Sheet) -> float:
        """The longest turn that the character could have, in ticks."""
        seconds = self.around.ends(sheet.rule_text("turn_seconds"))[1] + self._more_seconds
        return seconds if math.isinf(seconds) else ticks(seconds)

    @cached_property
    def _more_seconds(self) -> float:
        def gain(effect: Effect) -> float:
            return 0 if effect.seconds is None else max(0, self.around.ends(effect.seconds)[1])

        own = {id(entry) for _, entry in self.entries}
        total = math.inf if any(map(gain, self.around.effects)) else 0
        for (section, name, _), effects in effect_lists(self.game):
            entry = getattr(self.game.data, str(section))[name]
            for effect in filter(gain, all_effects(effects) if id(entry) in own else ()):
                once = effect.times == "1" and any(effect is each for each in effects) and name not in self.granted
                uses = entry.uses if isinstance(entry, Skill) and entry.shape is None and not entry.tandem else None
                total += (uses and gain(effect) * uses) if once and uses is not None else math.inf
        return total + sum(high for _, high in self._modifiers("turn_seconds"))
