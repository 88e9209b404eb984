"""Finds the conditions, skills and tags that one scenario can reach, so that only those are packed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from sim.common.caching import CACHE_SIZE, cache_by_identity
from sim.engine.state.book import A_DISADVANTAGE
from sim.engine.state.codes import NOTHING, Channel, Fact
from sim.errors import InputError
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Name, Number, walk
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.effect_summary import CombatEntry, effect_summary
from sim.game.formula_names import IN_AN_EFFECT, NAMED_RULES, Anyone, Scope
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.game.loading.sources import Place
from sim.game.schema.definition import Armor, Condition, Rules
from sim.game.schema.values import ticks

_WORN = {"modify", "advantage", "incoming"}


@dataclass(frozen=True)
class VariableModifier:
    """A condition's modifier that is a formula, or that applies only to some skills or against one fighter."""

    condition: int
    stacks: int
    formula: str
    place: Place
    only: int
    versus: bool


def condition_bit(condition: int) -> int:
    return 1 << condition % 63


@cache_by_identity
def _stated_advantages(condition: Condition) -> dict[int, int | str]:
    kinds = ("check", "damage", "initiative", "save", "against_me")
    return {Channel[f"{kind.upper()}_ADVANTAGE"]: getattr(condition.advantage, kind) for kind in kinds}


def advantages_of(rules: Rules, condition: Condition) -> dict[int, int]:
    """Its advantage on each channel, as the engine adds it up. Any that is a formula is left out."""
    stated = {channel: each for channel, each in _stated_advantages(condition).items() if isinstance(each, int)}
    if rules.advantage_stacks:
        return stated
    return {channel: (each > 0) + A_DISADVANTAGE * (each < 0) for channel, each in stated.items()}


def advantage_formula(rules: Rules, text: str) -> str:
    """The same for a formula."""
    return text if rules.advantage_stacks else f"let points = {text} in (points > 0) + {A_DISADVANTAGE} * (points < 0)"


def condition_words(indexes: Iterable[int]) -> list[int]:
    """A set of conditions, as the engine holds it."""
    bits = sum({1 << index for index in indexes})
    return [(bits >> shift) & 0xFFFFFFFF for shift in range(0, bits.bit_length(), 32)]


@cache_by_identity
def _as_condition(armor: Armor) -> Condition:
    return Condition.model_construct(**{key: getattr(armor, key) for key in _WORN}, stacks=limits.STACKS)


class ScenarioContents:
    def __init__(self, game: Game, lineup: Lineup) -> None:
        self.game, self.lineup = game, lineup
        self.sheets = tuple(lineup.sheets)
        self.facts = {sheet: _facts(index, sheet) for index, sheet in enumerate(self.sheets)}
        # with their indexes; armor that modifies anything counts as a passive condition
        self.conditions: dict[Place, int] = {}
        self.constant: list[dict[int, int]] = []  # each condition's plain modifiers, by channel
        self.variable: dict[int, list[VariableModifier]] = {}
        self.bears: list[set[int]] = []  # the channels that each condition modifies
        self.granted: list[str] = []
        self.skill_lists: dict[frozenset[str], int] = {}
        self.damage_tags = {"*": 0}  # the bit of each tag named under `incoming` or `only`
        self.stats = list(game.rules.attributes)  # with a channel each. Derived values follow once they are modified.
        # The resources that the fight can read or change. Packing a formula may add to them.
        self.resources = set(game.data.resources if lineup.carried else ())
        self.natural_conditions = 0
        self.morale_changes, self.reads_natural = lineup.carried, False
        for sheet in self.sheets:
            self._reach_from(sheet)
        fixed = [game.rules.fall_condition, *(zone.condition for zone in lineup.encounter.zones)]
        self._reach([("conditions", name) for name in fixed if name])
        self._skills = {sheet: list(dict.fromkeys(sheet.learning.known + self.granted)) for sheet in self.sheets}
        self.modified = {channel for channels in self.bears for channel in channels}
        self.conditions_by_channel = dict.fromkeys(self.modified, 0)
        for index, channels in enumerate(self.bears):
            for channel in channels:
                self.conditions_by_channel[channel] |= condition_bit(index)

    def skills(self, sheet: Sheet) -> list[str]:
        """The skills that the build knows, followed by those that a condition could grant it."""
        return self._skills[sheet]

    def skill_list(self, labels: list[str]) -> int:
        if not labels:
            return NOTHING
        index = self.skill_lists.setdefault(frozenset(labels), len(self.skill_lists))
        if index == limits.SKILL_LISTS:
            problem = f"past the limit of {index} different lists under against, hosts, forbid, grants and only."
            raise InputError(f"{self.lineup.title}: {problem} Share tags between them.")
        return index

    def resource(self, name: str) -> int:
        """Notes that the resource is in use, and returns its index, which is its place in the game."""
        self.resources.add(name)
        return list(self.game.data.resources).index(name)

    def immunities(self, names: Iterable[str]) -> list[int]:
        places = (("conditions", name) for name in names)
        return condition_words(self.conditions[place] for place in places if place in self.conditions)

    def channel_of(self, name: str) -> int | None:
        """The channel of `move_feet` or of a stat, if a condition of this scenario modifies it."""
        channel = Channel.ATTRIBUTE + self.stats.index(name) if name in self.stats else None
        channel = Channel.MOVE_FEET if name == "move_feet" else channel
        return channel if channel in self.modified else None

    def tag_bits(self, tags: Collection[str]) -> int:
        return sum(1 << bit for tag, bit in self.damage_tags.items() if tag in tags)

    def condition(self, place: Place) -> Condition:
        entry = getattr(self.game.data, str(place[0]))[place[1]]
        return entry if isinstance(entry, Condition) else _as_condition(entry)

    def passives(self, sheet: Sheet) -> list[tuple[Place, str | None]]:
        """The conditions that the build always has, each with the skill that gives it."""
        data = self.game.data
        worn = [name for name in sheet.character.armor if _WORN & data.armor[name].model_fields_set]
        found: list[tuple[Place, str | None]] = [(("armor", name), None) for name in worn]
        return found + [
            (("conditions", passive), name) for name in sheet.learning.known if (passive := data.skills[name].passive)
        ]

    def _reach_from(self, sheet: Sheet) -> None:
        data = self.game.data
        entries: list[CombatEntry] = [data.weapons[name] for name in sheet.weapons]
        entries += [data.skills[name] for name in sheet.learning.known]
        self._reach([place for place, _ in self.passives(sheet)] + self._applied_by(entries))

    def _reach(self, waiting: list[Place]) -> None:
        for place in waiting:
            if place in self.conditions:
                continue
            if len(self.conditions) == limits.CONDITIONS:
                problem = f"past the limit of {limits.CONDITIONS} conditions in one fight. Use fewer builds or skills."
                raise InputError(f"{self.lineup.title}: {problem}")
            self.conditions[place] = len(self.conditions)
            condition = self.condition(place)
            self._sort_modifiers(place, condition)
            self._note_tags(condition)
            if effect_summary(condition).names_natural:
                self.natural_conditions |= condition_bit(self.conditions[place])
            for name in condition.grants:
                if name not in self.granted:
                    self.granted.append(name)
            waiting += self._applied_by([condition, *(self.game.data.skills[name] for name in condition.grants)])

    def _note_tags(self, condition: Condition) -> None:
        for tag in (*condition.incoming, *condition.only):
            if self.damage_tags.setdefault(tag, len(self.damage_tags)) > limits.DAMAGE_TAGS:
                problem = (
                    f"past the limit of {limits.DAMAGE_TAGS} tags under incoming and only in one fight. Merge some."
                )
                raise InputError(f"{self.lineup.title}: {problem}")

    def _applied_by(self, entries: list[CombatEntry]) -> list[Place]:
        summaries = list(map(effect_summary, entries))
        self.morale_changes |= any(each.changes_morale for each in summaries)
        self.reads_natural |= any(each.names_natural for each in summaries)
        return [("conditions", name) for each in summaries for name in each.applies]

    def _sort_modifiers(self, place: Place, condition: Condition) -> None:
        anyone, only = Anyone(self.game), self.skill_list(condition.only)
        scope = Scope(self.game, anyone, anyone, anyone, IN_AN_EFFECT)
        constant: dict[int, int] = {}
        variable: dict[int, tuple[str, Place]] = {}
        for key, formula in condition.modify.items():
            channel, at = self._channel(place, key), (*place, "modify", key)
            unit = ticks(1) if channel == Channel.TURN_SECONDS else 1
            if isinstance(formula, float):
                constant[channel] = round(formula * unit)
            elif isinstance(node := scope.resolve(formula, at), Number) and not _reads_rules(formula):
                constant[channel] = node.value * unit
            else:
                variable[channel] = formula if unit == 1 else f"({formula}) * {unit}", at
        for channel, stated in _stated_advantages(condition).items():
            if isinstance(stated, str):
                variable[channel] = advantage_formula(self.game.rules, stated), (*place, "advantage")
        constant |= advantages_of(self.game.rules, condition)
        constant = {channel: amount for channel, amount in constant.items() if amount}
        if not condition.is_general:  # what they add depends on the skill at hand, or on the other fighter
            variable |= {channel: (str(amount), place) for channel, amount in constant.items()}
            constant = {}
        for channel, (text, at) in variable.items():
            modifier = VariableModifier(
                self.conditions[place], condition.stacks, text, at, only, bool(condition.versus)
            )
            self.variable.setdefault(channel, []).append(modifier)
        self.constant.append(constant)
        self.bears.append({*constant, *variable})

    def _channel(self, place: Place, key: str) -> int:
        if key in self.game.data.derived and key not in self.stats:
            if len(self.stats) == len(self.game.rules.attributes) + limits.MODIFIED_DERIVED:
                problem = (
                    f"past the limit of {limits.MODIFIED_DERIVED} derived values that conditions modify in one fight."
                )
                raise InputError(f"{self.lineup.title}: {problem} Modify one that the others are worked out from.")
            self.stats.append(key)
        if key in self.stats:
            return Channel.ATTRIBUTE + self.stats.index(key)
        return Channel.ARMOR if (place[0], key) == ("armor", "defense") else Channel[key.upper()]


@lru_cache(CACHE_SIZE)
def _reads_rules(formula: str) -> bool:
    """Whether the formula names a rule. A rule may look constant, yet differ for a character that overrides it."""
    return any(
        isinstance(node, Name) and node.name in (*NAMED_RULES, "bonus", "rating") for node in walk(parse(formula))
    )


def _facts(index: int, sheet: Sheet) -> list[int]:
    limit = sheet.game.rules.morale_limit
    facts: dict[int, int] = {
        Fact.BUILD: index,
        Fact.LEVEL: sheet.level,
        Fact.HEIGHT: int(sheet.character.height),
        Fact.BODY_WEIGHT: int(sheet.character.body_weight),
        Fact.MAX_HEALTH: sheet.value("health"),
        Fact.MAX_STAMINA: sheet.value("stamina"),
        Fact.DEFENSE: sheet.armor,
        Fact.MORALE: max(-limit, min(sheet.character.morale, limit)),
    }
    maximums = map(sheet.most_of, sheet.game.data.resources)
    return [*(facts[fact] for fact in range(Fact.ATTRIBUTE)), *sheet.attributes.values(), *maximums]
