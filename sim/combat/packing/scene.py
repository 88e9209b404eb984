"""What one scenario can come to use, so that it pays for nothing else."""

from dataclasses import dataclass

from sim.combat.codes import Channel, Fact
from sim.errors import InputError
from sim.formulas.parsing import parse
from sim.formulas.tree import Name, Number, walk
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.game.names import NAMED_RULES, WITH_A_TARGET, Anyone, Scope
from sim.game.references import all_effects
from sim.game.schema import MOMENTS, Condition, Effect
from sim.game.sources import Place
from sim.game.values import ticks


@dataclass(frozen=True)
class VariableModifier:
    condition: int
    stacks: int
    formula: str
    place: Place


class Scene:
    def __init__(self, game: Game, lineup: Lineup) -> None:
        self.game, self.lineup = game, lineup
        self.sheets = tuple(lineup.sheets)
        self.facts = {sheet: _facts(index, sheet) for index, sheet in enumerate(self.sheets)}
        self.conditions: dict[Place, int] = {}  # armor that modifies anything counts as a passive one
        self.constant: list[dict[int, int]] = []  # each condition's plain modifiers, by channel
        self.variable: dict[int, list[VariableModifier]] = {}
        self.bears: list[set[int]] = []
        self.morale_changes = False
        for sheet in self.sheets:
            self._reach_from(sheet)
        self._reach([("conditions", game.rules.fall_condition)])
        self.modified = {channel for channels in self.bears for channel in channels}

    def condition(self, place: Place) -> Condition:
        entry = getattr(self.game.data, str(place[0]))[place[1]]
        if isinstance(entry, Condition):
            return entry
        return Condition.model_construct(modify=entry.modify, advantage=entry.advantage, stacks=limits.STACKS)

    def passives(self, sheet: Sheet) -> list[tuple[Place, str | None]]:
        """The conditions that the build always has, each with the skill that gives it."""
        data = self.game.data
        worn = [name for name in sheet.character.armor if {"modify", "advantage"} & data.armor[name].model_fields_set]
        found: list[tuple[Place, str | None]] = [(("armor", name), None) for name in worn]
        return found + [
            (("conditions", passive), name) for name in sheet.learning.known if (passive := data.skills[name].passive)
        ]

    def _reach_from(self, sheet: Sheet) -> None:
        data = self.game.data
        effects = [effect for name in sheet.weapons for effect in data.weapons[name].on_hit]
        for name in sheet.learning.known:
            effects += data.skills[name].effects + data.skills[name].on_object
        self._reach([place for place, _ in self.passives(sheet)] + self._applied_by(effects))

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
            waiting += self._applied_by([effect for moment in MOMENTS for effect in getattr(condition, moment)])

    def _applied_by(self, effects: list[Effect]) -> list[Place]:
        self.morale_changes |= any(effect.morale for effect in all_effects(effects))
        return [("conditions", effect.apply) for effect in all_effects(effects) if effect.apply]

    def _sort_modifiers(self, place: Place, condition: Condition) -> None:
        anyone, edge = Anyone(self.game), condition.advantage
        scope = Scope(self.game, anyone, anyone, anyone, WITH_A_TARGET)
        advantages = (Channel.CHECK_ADVANTAGE, Channel.DAMAGE_ADVANTAGE, Channel.INITIATIVE_ADVANTAGE)
        constant: dict[int, int] = dict(zip(advantages, (edge.check, edge.damage, edge.initiative), strict=True))
        bears = set()
        for key, formula in condition.modify.items():
            channel, at = self._channel(place, key), (*place, "modify", key)
            unit = ticks(1) if channel == Channel.TURN_SECONDS else 1
            if isinstance(formula, float):
                constant[channel] = round(formula * unit)
            elif isinstance(node := scope.resolve(formula, at), Number) and not _reads_rules(formula):
                constant[channel] = node.value * unit
            else:
                text = formula if unit == 1 else f"({formula}) * {unit}"
                modifier = VariableModifier(self.conditions[place], condition.stacks, text, at)
                self.variable.setdefault(channel, []).append(modifier)
                bears.add(channel)
        self.constant.append(constant)
        self.bears.append(bears | {channel for channel, amount in constant.items() if amount})

    def _channel(self, place: Place, key: str) -> int:
        if key in self.game.rules.attributes:
            return Channel.ATTRIBUTE + self.game.rules.attributes.index(key)
        return Channel.ARMOR if (place[0], key) == ("armor", "defense") else Channel[key.upper()]


def _reads_rules(formula: str) -> bool:
    """A rule may look constant, yet differ for a character that overrides it."""
    return any(
        isinstance(node, Name) and node.name in (*NAMED_RULES, "bonus", "rating") for node in walk(parse(formula))
    )


def _facts(index: int, sheet: Sheet) -> list[int]:
    limit = sheet.game.rules.morale_limit
    facts = {
        Fact.BUILD: index,
        Fact.LEVEL: sheet.level,
        Fact.HEIGHT: int(sheet.character.height),
        Fact.BODY_WEIGHT: int(sheet.character.body_weight),
        Fact.MAX_HEALTH: sheet.value("health"),
        Fact.MAX_STAMINA: sheet.value("stamina"),
        Fact.DEFENSE: sheet.armor,
        Fact.MORALE: max(-limit, min(sheet.character.morale, limit)),
    }
    return [facts[Fact(fact)] for fact in range(Fact.ATTRIBUTE)] + list(sheet.attributes.values())
