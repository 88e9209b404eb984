"""A character at a level: its sheet, and whether the build is legal."""

import math
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from sim.common.spelling import word_of
from sim.common.wording import listed, plural
from sim.errors import InputError, suggest
from sim.formulas.syntax.tree import FormulaError, Node, Number
from sim.game import limits
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.game import Game
from sim.game.learning import Learning, skills_paid_for
from sim.game.loading.sources import Place
from sim.game.schema.definition import NEWER_KEYS, PERSONAL_RULES, Character, Condition, Modifiers, Rules
from sim.game.schema.values import FormulaText, SecondsOrFormula, WholeNumber, as_formula
from sim.game.spreadsheets.entries import OWN_COLUMN
from sim.game.spreadsheets.reading import is_cell
from sim.game.validation.problems import STOP_AT_FIRST, Problems
from sim.game.validation.rule_checks import check_rule
from sim.game.validation.schema_checks import describe

_STAT, _FORMULA, _SPAN = (
    TypeAdapter[int](WholeNumber),
    TypeAdapter[str](FormulaText),
    TypeAdapter[float | str](SecondsOrFormula),
)


@dataclass(frozen=True)
class Carried:
    item: str
    count: int
    weight: float  # of one
    in_bag: bool


@dataclass(frozen=True)
class Remark:
    """Something about a playable build that its designer should know."""

    kind: str  # unspent, overspent or gear
    key: str
    text: str


@dataclass(eq=False)
class Sheet(FormulaSubject):
    """A character at one level, with its attributes, skills, feats and gear worked out."""

    game: Game
    name: str
    level: int
    character: Character
    learning: Learning
    attributes: dict[str, int] = field(default_factory=dict)
    own_rules: dict[str, str | float] = field(default_factory=dict)
    weapons: list[str] = field(default_factory=list)  # those that it can wield
    feats: list[str] = field(default_factory=list)
    items: list[Carried] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

    def place(self, *keys: str | int) -> Place:
        return ("characters", self.name, *keys)

    @property
    def armor(self) -> int:
        """Worn and natural defense."""
        return self.character.defense + sum(self.game.data.armor[name].defense for name in self.character.armor)

    @property
    def lasting(self) -> list[Modifiers]:
        """The modifiers that it always has: its armor, and the conditions of its passive skills."""
        data = self.game.data
        passives = Counter(data.skills[name].passive for name in self.learning.known)
        entries: list[Modifiers] = [data.armor[name] for name in self.character.armor]
        for name, count in passives.items():
            entries += [data.conditions[name]] * min(count, data.conditions[name].stacks) if name else []
        return entries

    def passive_modifier(self, key: str, general: bool = False) -> int:
        """What armor and passives add to `key` at the start of any fight.

        With `general`, conditions that apply only to some skills or some fighters are left out.
        """
        total = 0
        for entry in self.lasting:
            if key not in entry.modify or (general and isinstance(entry, Condition) and not entry.is_general):
                continue
            with suppress(InputError):  # the modifier depends on the state of a fight
                node = Scope(self.game, self, source=self).resolve(as_formula(entry.modify[key]), ())
                total += node.value if isinstance(node, Number) else 0
        return total

    def load(self, bag: bool) -> float:
        """Pounds carried, with the bag or without."""
        data, character = self.game.data, self.character
        gear = [data.weapons[name].weight for name in character.weapons]
        gear += [data.armor[name].weight for name in character.armor]
        return sum(gear) + sum(item.count * item.weight for item in self.items if bag or not item.in_bag)

    def rule_text(self, name: str) -> str | float:
        return self.own_rules[name] if name in self.own_rules else self.game.rule_text(name)

    def rule_place(self, name: str) -> Place:
        if name in self.own_rules:
            return self.place(name)
        return ("derived", name, "formula") if name in self.game.data.derived else ("rules", name)

    def value(self, rule: str) -> int:
        """A rule that depends on the sheet alone, such as health."""
        place = self.rule_place(rule)
        return self.game.fixed_number(Scope(self.game, self).resolve_rule(rule, place), place)

    def most_of(self, resource: str, within: tuple[str, ...] = ()) -> int:
        """Its maximum of a resource. `within` is as for a Scope."""
        game, own, word = self.game, self.character.resources, f"max_{word_of(resource)}"
        place = self.place("resources", resource) if resource in own else ("resources", resource, "max")
        if word in within:
            raise game.error(place, f"a cycle: {' uses '.join([*within, word])}. Break it.")
        scope = Scope(game, self, within=(*within, word))
        most = game.fixed_number(scope.resolve(own.get(resource, game.data.resources[resource].max), place), place)
        if most > limits.AMOUNT:
            problem = f"it comes to {most:,} for {self.name} at level {self.level}."
            raise game.error(place, f"{problem} Keep it within the limit of {limits.AMOUNT:,}.")
        return max(0, most)

    def start_of(self, resource: str) -> int:
        """How much of a resource it starts with, and is refilled to."""
        most, text, place = (
            self.most_of(resource),
            self.game.data.resources[resource].start,
            ("resources", resource, "start"),
        )
        if text is None:
            return most
        return max(0, min(self.game.fixed_number(Scope(self.game, self).resolve(text, place), place), most))

    def fact(self, name: str, scope: Scope) -> Node:
        if name in ("max_health", "max_stamina"):
            return scope.rule(name.removeprefix("max_"), self)
        if name in self.attributes:
            return Number(self.attributes[name])
        if (resource := self.game.resources_by_word.get(name)) and name != word_of(resource):
            return Number(self.most_of(resource, scope.within))
        character = self.character
        facts = {"level": self.level, "defense": self.armor}
        facts |= {"height": math.floor(character.height), "body_weight": math.floor(character.body_weight)}
        if name not in facts:
            raise FormulaError(f"'{name}' is known only during a fight. Use level, attributes and constants.")
        return Number(facts[name])

    def has(self, condition: str) -> Node:
        raise FormulaError("conditions exist only during a fight. Use level, attributes and constants.")

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        return expand(self.rule_text(name))

    def nearby(self, name: str, feet: Node) -> Node:
        raise FormulaError(f"{name} is known only during a fight. Use level, attributes and constants.")

    def illegal(self, key: str, problem: str) -> InputError:
        return self.game.error(self.place(key), f"illegal build at level {self.level}: {problem}")


def blank_sheet(game: Game, name: str, level: int | None = None) -> Sheet:
    """A sheet with ordinary attributes, and as yet no skills, feats or gear."""
    character, attributes = game.data.characters[name], dict.fromkeys(game.rules.attributes, game.rules.ordinary_stat)
    level = level or character.level
    return Sheet(game, name, level, character, Learning.begin(game, level), attributes)


def sheet_of(game: Game, name: str, level: int | None = None) -> Sheet:
    """The character at `level`, by default the one written. Raises InputError for an illegal build."""
    sheet = blank_sheet(game, name, level)
    for key, value in (sheet.character.model_extra or {}).items():
        read_own_key(sheet, key, value)
    grow(sheet)
    _learn(sheet)
    _take_feats(sheet)
    equip(sheet)
    check_pools(sheet)
    return sheet


def check_pools(sheet: Sheet) -> None:
    """Checks that health, stamina and resources are within their limits."""
    game, name = sheet.game, sheet.name
    for rule, least in (("health", 1), ("stamina", 0)):
        if not least <= (value := sheet.value(rule)) <= limits.AMOUNT:
            problem = (
                f"it comes to {value:,} for {name} at level {sheet.level}. Keep it within {least} to {limits.AMOUNT:,}."
            )
            raise game.error(sheet.rule_place(rule), problem)
    for resource in game.data.resources:
        sheet.start_of(resource)


def shared_sheet(game: Game, name: str, level: int) -> Sheet:
    """A cached `sheet_of`. The caller must not change the sheet."""
    if (name, level) not in game.sheets:
        game.sheets.setdefault((name, level), sheet_of(game, name, level))  # another thread may be first
    sheet: Sheet = game.sheets[name, level]
    return sheet


def check_build(game: Game, name: str) -> None:
    """The character as written must be legal, and so must its whole plan of skills."""
    sheet = shared_sheet(game, name, game.data.characters[name].level)
    for rule, formula in sheet.own_rules.items():
        check_rule(game, rule, formula, sheet.place(rule))
    check_plan(sheet, STOP_AT_FIRST)


def check_plan(sheet: Sheet, problems: Problems) -> None:
    """Checks that the whole list of skills can be learned in its order, even beyond the present level."""
    game, plan = sheet.game, Learning.begin(sheet.game)
    lacks_mastery = False  # if so, later skills lack it too, and are not reported
    for skill in sheet.character.skills:
        obstacle = None if sheet.character.npc else plan.obstacle(skill)
        if skill in plan.unlocked:
            why = "everyone has it" if game.data.skills[skill].combat_action else "it is listed twice"
            obstacle = f"{skill} cannot be learned, since {why}. Remove it from the list."
        if obstacle and not lacks_mastery:
            place = sheet.place("skills")
            problems.add(game.origins.error(place, f"illegal build: {obstacle}", skill), place)
            lacks_mastery = "needs mastery" in obstacle
        plan.unlock(skill)


def read_own_key(sheet: Sheet, key: str, value: object) -> None:
    """Reads a character's key that the schema does not list: an attribute, or its own rule or derived value."""
    game = sheet.game
    try:
        if key in sheet.attributes:
            sheet.attributes[key] = _STAT.validate_python(value)
        elif key in PERSONAL_RULES or key in game.data.derived:
            sheet.own_rules[key] = (_SPAN if key == "turn_seconds" else _FORMULA).validate_python(value)
        elif key in NEWER_KEYS:
            example = {"resources": "{ mana = 20 }", "allowed": '{ weapons = ["dagger"] }'}.get(key, '["poisoned"]')
            raise game.error(sheet.place(key), f"a number does not belong here. Write it as {key} = {example}.")
        elif key in Rules.model_fields:
            raise game.error(sheet.place(key), "this rule is the same for everyone. Move it under [rules].")
        else:
            keys = [*Character.model_fields, *game.stats, *PERSONAL_RULES, "like"]
            tip = f" {OWN_COLUMN}" * is_cell(game.origins.source(sheet.place(key))[0])
            raise game.error(sheet.place(key), f"unknown key. {suggest(key, keys)}{tip}")
    except ValidationError as error:
        raise InputError(describe(error, value, game.origins, sheet.place(key))) from None


def grow(sheet: Sheet) -> None:
    """Move the attributes from the level written to the sheet's level, and count the points."""
    game, rules, character, written = sheet.game, sheet.game.rules, sheet.character, sheet.attributes
    for row in character.growth:
        for name in row:
            game.expect(name, written, "attribute", sheet.place("growth"))
        if len(set(row)) < len(row):
            raise sheet.illegal("growth", "a level's points go to different attributes. Name each once.")
    highest = sorted(written, key=lambda name: -written[name])
    rows = character.growth or [highest[: rules.attribute_points]]

    def at_level(level: int) -> dict[str, int]:
        stats = dict(written)
        for step in range(*sorted((level // 2, character.level // 2))):
            for name in rows[step % len(rows)][: rules.attribute_points]:
                stats[name] += 1 if level > character.level else -1
        return stats

    sheet.attributes, new = at_level(sheet.level), at_level(1)
    if character.npc:
        return
    for name in written:
        if new[name] > rules.highest_starting_stat:
            problem = f"{name} would be {new[name]} at level 1, where the most is {rules.highest_starting_stat}."
            raise sheet.illegal(name, f"{problem} Lower it, raise rules.highest_starting_stat, or set npc = true.")
        if sheet.attributes[name] < rules.lowest_stat:
            problem = f"{name} is {sheet.attributes[name]}, and the least is {rules.lowest_stat}."
            raise sheet.illegal(name, f"{problem} Raise it, change growth, or set npc = true.")
    spent, gained = sum(sheet.attributes.values()), sheet.level // 2 * rules.attribute_points
    allowed = spent if rules.starting_points == "unlimited" else rules.starting_points + gained
    if spare := allowed - spent:
        kind = "unspent" if spare > 0 else "overspent"
        text = f"{plural(abs(spare), 'attribute point')} {kind} ({allowed - spare} of {allowed})"
        sheet.remarks.append(Remark(kind, "attributes", text))
    if any(len(row) > rules.attribute_points for row in character.growth):
        text = f"growth is overspent: only the first {rules.attribute_points} names of each level count"
        sheet.remarks.append(Remark("overspent", "growth", text))


def _learn(sheet: Sheet) -> None:
    game, character = sheet.game, sheet.character
    if character.npc:
        for name in character.skills:
            if game.data.skills[name].level <= sheet.level:
                sheet.learning.unlock(name)
        return
    for name in skills_paid_for(game, character, sheet.level):
        sheet.learning.spend(name, character.studied_at)
    points = 0 if game.rules.skill_points == "unlimited" else sheet.level * game.rules.skill_points
    if (spare := points - len(character.skills)) > 0:
        text = f"{plural(spare, 'skill point')} unspent ({points - spare} of {points})"
        sheet.remarks.append(Remark("unspent", "skills", text))
    if queued := sheet.learning.queued:
        text = f"{plural(len(queued), 'skill point')} queued, and so unspent in a fight: {', '.join(queued)}"
        sheet.remarks.append(Remark("unspent", "studied_at", text))


def feat_lacks(sheet: Sheet, name: str) -> str | None:
    """What the character needs for the feat, and does not have."""
    feat = sheet.game.data.feats[name]
    lacks = [f"level {feat.level}"] if sheet.level < feat.level else []
    lacks += [f"{attribute} {least}" for attribute, least in feat.needs.items() if sheet.attributes[attribute] < least]
    if feat.requires and set(feat.requires).isdisjoint(sheet.feats):
        lacks.append(" or ".join(feat.requires))
    return listed(lacks) if lacks else None


def _take_feats(sheet: Sheet) -> None:
    """A feat whose needs are not yet met uses up its slot, and does nothing until they are."""
    character = sheet.character
    for name in character.feats[: None if character.npc else sheet.level * sheet.game.rules.feats_per_level]:
        if not character.npc and (lacks := feat_lacks(sheet, name)):
            sheet.remarks.append(Remark("unspent", "feats", f"the feat {name} does nothing, as it needs {lacks}"))
        else:
            sheet.feats.append(name)


def equip(sheet: Sheet) -> None:
    game, character = sheet.game, sheet.character
    for key in ("carries", "bag"):
        sheet.items += [_carried(game, text, sheet.place(key), key == "bag") for text in getattr(character, key)]
    if len(sheet.items) > limits.ITEM_KINDS:
        raise game.error(sheet.place("carries"), f"past the limit of {limits.ITEM_KINDS} kinds of item. Remove some.")
    sheet.weapons = list(dict.fromkeys(character.weapons))
    if not character.npc:
        limit = sheet.value("carry_limit")
        if sheet.load(bag=False) > limit:
            problem = f"it carries {sheet.load(bag=False):g} lb, over its limit of {limit}."
            raise sheet.illegal("carries", f"{problem} Lighten its gear, or put items in its bag.")
        if sheet.load(bag=True) > limit:
            text = f"with its bag it carries {sheet.load(bag=True):g} lb of {limit}, so it fights without the bag"
            sheet.remarks.append(Remark("gear", "bag", text))
            sheet.items = [item for item in sheet.items if not item.in_bag]
        _keep_wieldable(sheet)
    sheet.weapons = sheet.weapons or [game.rules.unarmed_weapon]


def _keep_wieldable(sheet: Sheet) -> None:
    data = sheet.game.data
    one_hand, two_hands = sheet.value("one_hand_limit"), sheet.value("two_hand_limit")
    free_hands = 2 - sum(data.armor[name].hands for name in sheet.character.armor)
    if free_hands < 0:
        raise sheet.illegal("armor", "its shields take more than two hands. Remove one.")
    blocked = []
    for name in list(sheet.weapons):
        weapon = data.weapons[name]
        if weapon.weight > two_hands:
            why = f"it weighs {weapon.weight:g} lb, over the two-hand limit of {two_hands}"
        elif (2 if weapon.weight > one_hand else weapon.hands) > free_hands:
            why = "it takes both hands, and one holds a shield"
            blocked.append(name)
        else:
            continue
        sheet.weapons.remove(name)
        sheet.remarks.append(Remark("gear", "weapons", f"cannot wield {name}: {why}"))
    if blocked and not sheet.weapons:
        problem = f"{blocked[0]} takes both hands (the one-hand limit is {one_hand} lb), so no shield."
        raise sheet.illegal("armor", f"{problem} Remove the shield, or add a one-handed weapon.")


def _carried(game: Game, text: str, place: Place, in_bag: bool) -> Carried:
    match = re.fullmatch(r"\s*([^:]+?)\s*(?::\s*([0-9]+)\s*)?", text)
    if not match:
        raise game.error(place, f'cannot read "{text}". Write an item and a count, as in "rock:3".')
    if float(match[2] or 1) > limits.AMOUNT:
        raise game.error(place, f'"{text:.60}" is past the limit of {limits.AMOUNT:,} of one item. Carry fewer.')
    game.expect(match[1], game.data.items, "item", place)
    return Carried(match[1], int(match[2] or 1), game.data.items[match[1]].weight, in_bag)
