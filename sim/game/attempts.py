"""A character's attempt at a skill check: its roll, its advantage, and the check's other numbers."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from sim.common.spelling import word_of
from sim.formulas import limits
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import Binary, Node, Number, has_dice
from sim.game.characters import Sheet
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.game import Game
from sim.game.schema.definition import Condition

IN_EVERY_CHECK = ("stride", "bulk", "bulk_capacity", "natural_weapons")


@dataclass(eq=False)
class Adventurer(FormulaSubject):
    """A character outside a fight. Morale, health or stamina left as None is taken from its sheet."""

    sheet: Sheet
    morale: int | None = None
    health: int | None = None
    stamina: int | None = None
    read: set[str] = field(default_factory=set)  # the facts that formulas have asked for so far

    def fact(self, name: str, scope: Scope) -> Node:
        sheet, limit = self.sheet, self.sheet.game.rules.morale_limit
        self.read.add(name)
        if name in ("health", "stamina", "max_health", "max_stamina"):
            now = getattr(self, name, None)
            return Number(sheet.value(name.removeprefix("max_")) if now is None else now)
        if name == "morale":
            return Number(max(-limit, min(sheet.character.morale if self.morale is None else self.morale, limit)))
        if name == "at_ledge":
            return Number(0)
        return combine("+", sheet.fact(name, scope), Number(sheet.passive_modifier(name, general=True)))

    def has(self, condition: str) -> Node:
        skills = self.sheet.game.data.skills
        return Number(sum(skills[name].passive == condition for name in self.sheet.learning.known))

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        return self.sheet.rule(name, expand)

    def modified(self, name: str, plain: Node, scope: Scope) -> Node:
        return combine("+", plain, Number(self.sheet.passive_modifier(name, general=True)))

    @property
    def scope(self) -> Scope:
        return Scope(self.sheet.game, self, words={"round": Number(1)})

    def roll(self, rule: str, **words: int) -> Node:
        given = {word: Number(value) for word, value in words.items()}
        return self.scope.resolve_rule(rule, self.sheet.rule_place(rule), **given)

    def number(self, rule: str) -> int:
        return self.sheet.game.fixed_number(self.roll(rule), self.sheet.rule_place(rule))


def situations_of(game: Game, check: str) -> list[str]:
    """The situations that the check lists, and any others that its feats name."""
    named = (feat.situation for feat in game.data.feats.values() if check in feat.checks)
    return list(dict.fromkeys([*game.data.checks[check].situations, *filter(None, named)]))


class Attempt:
    def __init__(
        self, who: Adventurer, check: str, situation: Collection[str] = (), ruling: int = 0, more_bulk: int = 0
    ) -> None:
        self.who, self.game, self.name, self.situation, self.ruling = who, who.sheet.game, check, situation, ruling
        sheet, data = who.sheet, self.game.data
        self.check, held = data.checks[check], {name: data.feats[name] for name in sheet.feats}
        self.feats = {
            name: feat for name, feat in held.items() if check in feat.checks and feat.situation in (None, *situation)
        }
        words = {word_of(name): int(name in situation) for name in situations_of(self.game, check)} | {
            "stride": who.number("stride"),
            "bulk": sheet.character.bulk + more_bulk,
            "bulk_capacity": who.number("bulk_capacity") + sum(feat.capacity for feat in held.values()),
            "natural_weapons": int(any(data.weapons[name].hands == 0 for name in sheet.character.weapons)),
        }
        self.scope = who.scope.knowing(**{word: Number(value) for word, value in words.items()})

    def formula(self, key: str, **words: int) -> Node:
        scope = self.scope.knowing(**{word: Number(value) for word, value in words.items()})
        return scope.resolve(getattr(self.check, key), ("checks", self.name, key))

    def number(self, key: str, **words: int) -> int:
        return self.game.fixed_number(self.formula(key, **words), ("checks", self.name, key))

    def _fixed(self, text: str, *place: str) -> int:
        return self.game.fixed_number(self.scope.resolve(text, place), place)

    @property
    def more_feet(self) -> int:
        return sum(feat.feet for feat in self.feats.values())

    @property
    def pace(self) -> int:
        return max(1, self.number("pace") + self.more_feet)

    def attribute(self, usual: str) -> str:
        """The attribute rolled: the character's highest of `usual` and those that its feats allow instead."""
        allowed = [usual, *filter(None, (feat.attribute for feat in self.feats.values()))]
        return max(
            allowed, key=lambda name: self._fixed(self.game.stat_formula(name), "checks", self.name, "attribute")
        )

    @property
    def feat_bonus(self) -> Node:
        total: Node = Number(0)
        for name, feat in self.feats.items():
            total = combine("+", total, self.scope.resolve(feat.bonus, ("feats", name, "bonus")))
        # Advantage does not reach inside a product, so multiplying by 1 keeps it on the d20 and off a feat's d4.
        return Binary("*", total, Number(1)) if has_dice(total) else total

    @property
    def roll(self) -> Node:
        """The formula of the roll, without the feats' bonus."""
        stat = self._fixed(word_of(self.attribute(self.check.attribute)), "checks", self.name, "attribute")
        own = self.who.roll("skill_check", stat=stat)
        return combine("+", own, Number(self.who.sheet.passive_modifier("check", general=True)))

    def own_advantage(self, **words: int) -> int:
        """The advantage from the check's own rules, the challenge and feats."""
        total = self.ruling + self.number("advantage", **words) + sum(feat.advantage for feat in self.feats.values())
        for name in self.check.situations.keys() & self.situation:
            total += self._fixed(self.check.situations[name], "checks", self.name, "situations", name)
        return total

    def advantage(self, **words: int) -> int:
        """All the advantage, including that from armor and passive skills, within rules.check_advantage_limit."""
        lasting = self.who.sheet.lasting
        general = (each.advantage.check for each in lasting if not isinstance(each, Condition) or each.is_general)
        worn = sum(points for points in general if isinstance(points, int))  # a formula is for a fight
        return limited(self.game, self.own_advantage(**words) + worn)


def limited(game: Game, advantage: int) -> int:
    rule = game.rules.check_advantage_limit
    limit = limits.ADVANTAGE if rule == "unlimited" else min(rule, limits.ADVANTAGE)
    return max(-limit, min(advantage, limit))
