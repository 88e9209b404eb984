"""Compiles formulas for one scenario, folding away whatever cannot change in it."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from sim.combat.book import GUARDING, UNLIMITED
from sim.combat.codes import NOTHING, Channel, Fact, Given, Op
from sim.combat.packing.assembly import TARGET, USER, Read, assemble
from sim.combat.packing.rows import Rows
from sim.combat.packing.scene import Scene, mark_of
from sim.formulas.distribution import OutOfReach
from sim.formulas.exact import exact
from sim.formulas.folding import as_plain_roll, combine, fold
from sim.formulas.tree import (
    ONE,
    ZERO,
    Binary,
    Dice,
    FormulaError,
    If,
    Keep,
    Live,
    Name,
    Node,
    Number,
    has_dice,
    walk,
)
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.names import Scope, Subject
from sim.game.sources import Place


def given(name: str) -> Node:
    return Live(Read(Op.GIVEN, Given[name.upper()]))


WORDS: dict[str, Node] = {
    "round": Live(Read(Op.ROUND)),
    "distance": Live(Read(Op.DISTANCE)),
    "natural": Live(Read(Op.NATURAL)),
}
WORDS |= {word: given(word) for word in ("nth", "dealt")}
_MOST_VARIANTS = 16  # with more builds, remembering is cheaper than packing
_SETTLED = (Op.FACT, Op.MODIFIER, Op.HAS, Op.MORALE, Op.USING, Op.FACING, Op.NATURAL)


def total(terms: list[Node]) -> Node:
    return reduce(partial(combine, "+"), [ZERO, *terms])


@dataclass(frozen=True)
class Combatant(Subject):
    """The user or target of a formula, known to be one of `sheets`."""

    scene: Scene
    whose: int
    sheets: tuple[Sheet, ...]

    def fact(self, name: str, scope: Scope) -> Node:
        attributes = self.scene.game.rules.attributes
        if name in attributes:
            index = attributes.index(name)
            return total([self.fixed(Fact.ATTRIBUTE + index), self.modifiers(Channel.ATTRIBUTE + index, scope)])
        if name == "defense":
            modifiers = [self.modifiers(channel, scope) for channel in (Channel.ARMOR, Channel.DEFENSE)]
            return total([self.fixed(Fact.DEFENSE), *modifiers])
        if name == "at_ledge":
            if not self.scene.lineup.encounter.terrain:
                return ZERO
            return Live(Read(Op.AT_LEDGE, 0, self.whose, scope.rule("lift_feet", self)))
        if name in ("health", "stamina", "max_health") or (name == "morale" and self.scene.morale_changes):
            return Live(Read(Op[name.upper()], 0, self.whose))
        return self.fixed(Fact[name.upper()])

    def fixed(self, fact: int) -> Node:
        values = {self.scene.facts[sheet][fact] for sheet in self.sheets}
        return Number(values.pop()) if len(values) == 1 else Live(Read(Op.FACT, fact, self.whose))

    def has(self, condition: str) -> Node:
        index = self.scene.conditions.get(("conditions", condition))
        return ZERO if index is None else Live(Read(Op.HAS, index, self.whose))

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        usual = self.sheets[0].rule_text(name)
        node = expand(usual)
        for sheet in self.sheets:
            if sheet.rule_text(name) != usual:
                is_it = Binary("==", self.fixed(Fact.BUILD), Number(self.scene.facts[sheet][Fact.BUILD]))
                node = If(is_it, expand(sheet.rule_text(name)), node)
        return node

    def modifiers(self, channel: int, scope: Scope) -> Node:
        if scope.unmodified or channel not in self.scene.modified:
            return ZERO
        return total([Live(Read(Op.MODIFIER, channel, self.whose)), self.variable(channel, scope)])

    def variable(self, channel: int, scope: Scope) -> Node:
        """The modifiers of a channel that are not plain numbers, worked out afresh whenever it is read."""
        return total(list(self._variable_terms(channel, scope)))

    def _variable_terms(self, channel: int, scope: Scope) -> Iterator[Node]:
        for modifier in self.scene.variable.get(channel, ()):
            source = Combatant(self.scene, 2 * (modifier.condition + 1) + self.whose, self.scene.sheets)
            inner = replace(scope, user=self, source=source, unmodified=True, within=())
            node = inner.resolve(modifier.formula, modifier.place)
            if modifier.only != NOTHING:
                at_work = Read(Op.FACING if GUARDING >> channel & 1 else Op.USING, modifier.only, self.whose)
                node = If(Live(at_work), node, ZERO)
            stacks = Live(Read(Op.HAS, modifier.condition, self.whose))
            if has_dice(node):
                yield from (If(Binary("<", Number(stack), stacks), node, ZERO) for stack in range(modifier.stacks))
            else:
                yield If(stacks, node if modifier.stacks == 1 else combine("*", stacks, node), ZERO)


def _is_settled(read: Read, reads: list[Read]) -> bool:
    """A memo knows who applied a condition only if the formula reads that condition's stacks."""
    if read.whose < 2:
        return read.op in _SETTLED
    return read.op == Op.FACT and Read(Op.HAS, read.whose // 2 - 1, read.whose % 2) in reads


def _replacing(node: Node, known: dict[Read, int]) -> Node | None:
    """The formula with these values in it, or None if that is a fault. It counts only if a fight comes to it."""

    def meaning(leaf: Name | Live) -> Node:
        read = leaf.key if isinstance(leaf, Live) else None
        return Number(known[read]) if isinstance(read, Read) and read in known else leaf

    try:
        return fold(node, meaning)
    except FormulaError:
        return None


def _least_margin(node: Node) -> int:
    match node:
        case Binary("<" | "<=" as sign, Number(bound), right) if right == given("margin"):
            return bound + (sign == "<")
    return UNLIMITED


class FormulaPacker:
    def __init__(self, scene: Scene, rows: Rows) -> None:
        self.scene, self.rows = scene, rows
        self.places: list[Place] = []
        self.known: dict[tuple[Node, Place], int] = {}
        rows.add("code", op=Op.END)  # so that 0 can mean none
        rows.append("variants", 0)
        self.add(ZERO, ())
        self.add(ONE, ())

    def scope(self, user: Sheet | None) -> Scope:
        """For a build's own formulas, or with None for formulas that anyone may come to use."""
        everyone = self.scene.sheets
        subject = Combatant(self.scene, USER, everyone if user is None else (user,))
        return Scope(self.scene.game, subject, Combatant(self.scene, TARGET, everyone), words=WORDS)

    def bearer_scope(self, condition: int) -> Scope:
        """Plain names are those of a condition's bearer, and `source.` those of whoever applied it."""
        return replace(self.scope(None), source=Combatant(self.scene, 2 * (condition + 1), self.scene.sheets))

    def pack(self, scope: Scope, text: str, place: Place) -> int:
        if text in ("0", "1"):  # nearly every option of every effect
            return int(text)
        return self.add(scope.resolve(text, place), place)

    def add(self, node: Node, place: Place, own_pool: bool = True) -> int:
        """Without `own_pool` the formula joins another's roll, so its advantage stays with its own dice."""
        key = (node, () if isinstance(node, Number) else place)
        if (known := self.known.get(key)) is not None:
            return known
        reads = [part.key for part in walk(node) if isinstance(part, Live) and isinstance(part.key, Read)]
        channels = [
            {read.operand for read in reads if read.op == Op.MODIFIER and read.whose == whose} for whose in (0, 1)
        ]
        plain = as_plain_roll(node)
        dice, sides, flat = plain or (0, 0, 0)
        conditional = {read: 0 for read in reads if read.op in (Op.HAS, Op.MODIFIER) and read.whose < 2}
        bare = _replacing(node, conditional) if conditional else None
        index = None if bare is None else self.add(bare, place, own_pool)
        variants = self._variants(node, reads, place, own_pool)
        self.places.append(place)
        self.known[key] = self.rows.add(
            "formulas",
            bare=len(self.places) - 1 if index is None else index,
            user_marks=self._marks(conditional, USER),
            target_marks=self._marks(conditional, TARGET),
            variants=variants,
            of_target=bool(variants) and reads[0].whose == TARGET,
            **self._moments(node, reads),
            least_margin=_least_margin(node),
            dice=dice,
            sides=sides,
            plus=flat,
            code=0 if plain else self._code(node, place, own_pool),
            fixed=bool(plain) and not dice,
            rolls=has_dice(node) or Read(Op.NATURAL) in reads,
            reads=sum(1 << channel for channel in channels[USER]),
            target_reads=sum(1 << channel for channel in channels[TARGET]),
            settled=all(_is_settled(read, reads) for read in reads),
            confined=any(read.op in (Op.USING, Op.FACING) for read in reads),
            reads_health=any(read.op == Op.HEALTH for read in reads),
            reads_margin=Read(Op.GIVEN, Given.MARGIN) in reads,
            reads_target=any(read.whose & 1 or read.op == Op.DISTANCE for read in reads),
        )
        return self.known[key]

    def _marks(self, reads: Iterable[Read], whose: int) -> int:
        marks = 0
        for read in (read for read in reads if read.whose == whose):
            marks |= mark_of(read.operand) if read.op == Op.HAS else self.scene.marks[read.operand]
        return marks

    def _variants(self, node: Node, reads: list[Read], place: Place, own_pool: bool) -> int:
        """A formula such as target.rating(strength) is a plain number once the target's build is known."""
        builds, table = self.scene.facts.values(), self.rows.tables["variants"]
        if {(read.op, read.whose) for read in reads} not in ({(Op.FACT, USER)}, {(Op.FACT, TARGET)}):
            return 0
        if (
            len(builds) > _MOST_VARIANTS or len(builds) + max(len(table), len(self.places)) > limits.FORMULAS // 2
        ):  # the rest is for what must fit
            return 0
        nodes = [_replacing(node, {read: facts[read.operand] for read in reads}) for facts in builds]
        if None in nodes:
            return 0
        indexes = [self.add(variant, place, own_pool) for variant in filter(None, nodes)]
        table += indexes
        return len(table) - len(indexes)

    def _code(self, node: Node, place: Place, own_pool: bool) -> int:
        try:
            return assemble(self.rows, node, own_pool)
        except RecursionError:
            raise self.scene.game.error(place, "the formula is nested too deeply. Simplify it.") from None

    def _moments(self, node: Node, reads: list[Read]) -> dict[str, Any]:
        """The mean and spread, where they can be known in advance, for the tactical agent."""
        if plain := as_plain_roll(node):
            dice, sides, flat = plain
            return {
                "measured": True,
                "centre": flat + dice * (sides + 1) / 2,
                "half_width": sides * math.sqrt(dice) / 2,
            }
        if not reads:
            with suppress(OutOfReach, FormulaError):
                found = exact(node, self.scene.game.rules.advantage == "pooled", work=10**7)
                return {"measured": True, "centre": found.mean, "half_width": found.sd * math.sqrt(3)}
        styled = (isinstance(part, Dice) and part != Dice(part.count, part.sides) for part in walk(node))
        return {
            "intricate": Read(Op.NATURAL) in reads or any(styled) or any(isinstance(part, Keep) for part in walk(node))
        }
