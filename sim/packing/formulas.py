"""Compiles formulas for one scenario, folding away whatever cannot change in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial, reduce

from sim.common.spelling import word_of
from sim.engine.dice.instructions import Op
from sim.engine.state.book import GUARDING
from sim.engine.state.codes import NOTHING, Channel, Fact, Given
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import ONE, ZERO, Binary, If, Live, Node, Number, has_dice
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.loading.sources import Place
from sim.packing.assembler import TARGET, USER, Read, assemble
from sim.packing.contents import ScenarioContents, condition_bit
from sim.packing.formula_shapes import replacing, shape_of
from sim.packing.rows import Rows


@cache
def given(name: str) -> Node:
    return Live(Read(Op.GIVEN, Given[name.upper()]))


WORDS: dict[str, Node] = {
    "round": Live(Read(Op.ROUND)),
    "distance": Live(Read(Op.DISTANCE)),
    "natural": Live(Read(Op.NATURAL)),
}
WORDS |= {word: given(word) for word in ("nth", "dealt")}
_MOST_VARIANTS = 16  # with more builds than this, the engine's formula cache is cheaper than a version for each build


def total(terms: list[Node]) -> Node:
    return reduce(partial(combine, "+"), terms) if terms else ZERO


def cover_of(contents: ScenarioContents, whose: int) -> Node:
    """Whether the formula's user, or its target, has cover against the other."""
    return Live(Read(Op.COVER, 0, whose)) if contents.lineup.encounter.terrain else ZERO


@dataclass(eq=False)
class Combatant(FormulaSubject):
    """The user or the target of a formula, whose build is known to be one of `sheets`."""

    contents: ScenarioContents
    whose: int
    sheets: tuple[Sheet, ...]
    _facts: dict[str, Node] = field(default_factory=dict)  # a cache of the facts that are the same in every scope

    def fact(self, name: str, scope: Scope) -> Node:
        if name in self._facts:
            return self._facts[name]
        attributes = self.contents.game.rules.attributes
        if name in attributes:
            index = attributes.index(name)
            stat, channel = self.fixed(Fact.ATTRIBUTE + index), Channel.ATTRIBUTE + index
            if channel in self.contents.modified:
                return total([stat, self.modifiers(channel, scope)])
            return self._facts.setdefault(name, stat)
        if resource := self.contents.game.resources_by_word.get(name):
            if name == word_of(resource):
                return Live(Read(Op.RESOURCE, self.contents.resource(resource), self.whose))
            return self.fixed(
                Fact.ATTRIBUTE + len(attributes) + list(self.contents.game.data.resources).index(resource)
            )
        if name == "defense":
            modifiers = [self.modifiers(channel, scope) for channel in (Channel.ARMOR, Channel.DEFENSE)]
            return total([self.fixed(Fact.DEFENSE), *modifiers])
        if name == "at_ledge":
            if not self.contents.lineup.encounter.terrain:
                return ZERO
            return Live(Read(Op.AT_LEDGE, 0, self.whose, scope.rule("lift_feet", self)))
        if name in ("health", "stamina", "max_health") or (name == "morale" and self.contents.morale_changes):
            return self._facts.setdefault(name, Live(Read(Op[name.upper()], 0, self.whose)))
        return self._facts.setdefault(name, self.fixed(Fact[name.upper()]))

    def fixed(self, fact: int) -> Node:
        values = {self.contents.facts[sheet][fact] for sheet in self.sheets}
        return Number(values.pop()) if len(values) == 1 else Live(Read(Op.FACT, fact, self.whose))

    def has(self, condition: str) -> Node:
        index = self.contents.conditions.get(("conditions", condition))
        return ZERO if index is None else Live(Read(Op.HAS, index, self.whose))

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        usual = self.sheets[0].rule_text(name)
        node = expand(usual)
        for sheet in self.sheets[1:]:
            if sheet.rule_text(name) != usual:
                is_it = Binary("==", self.fixed(Fact.BUILD), Number(self.contents.facts[sheet][Fact.BUILD]))
                node = If(is_it, expand(sheet.rule_text(name)), node)
        return node

    def modified(self, name: str, plain: Node, scope: Scope) -> Node:
        if (channel := self.contents.channel_of(name)) is None or scope.unmodified:
            return plain
        changed = total([plain, self.modifiers(channel, scope)])
        return combine("max", changed, ZERO) if name == "move_feet" else changed

    def nearby(self, name: str, feet: Node) -> Node:
        return Live(Read(Op.NEARBY, int(name == "enemies_within"), self.whose, feet))

    def modifiers(self, channel: int, scope: Scope) -> Node:
        if scope.unmodified or channel not in self.contents.modified:
            return ZERO
        return total([Live(Read(Op.MODIFIER, channel, self.whose)), self.variable(channel, scope)])

    def variable(self, channel: int, scope: Scope) -> Node:
        """The sum of a channel's modifiers that are not constant. It is worked out again whenever it is read."""
        return total(list(self._variable_terms(channel, scope)))

    def _variable_terms(self, channel: int, scope: Scope) -> Iterator[Node]:
        for modifier in self.contents.variable.get(channel, ()):
            source = Combatant(self.contents, 2 * (modifier.condition + 1) + self.whose, self.contents.sheets)
            other = Combatant(self.contents, ~self.whose & 1, self.contents.sheets)
            covered = self if GUARDING >> channel & 1 else other
            words = {**scope.words, "distance": WORDS["distance"], "cover": cover_of(self.contents, covered.whose)}
            inner = Scope(scope.game, self, other, source, words, unmodified=True)
            node = inner.resolve(modifier.formula, modifier.place)
            if modifier.only != NOTHING:
                at_work = Read(Op.FACING if GUARDING >> channel & 1 else Op.USING, modifier.only, self.whose)
                node = If(Live(at_work), node, ZERO)
            if modifier.versus:
                node = If(Live(Read(Op.VERSUS, modifier.condition, self.whose)), node, ZERO)
            stacks = Live(Read(Op.HAS, modifier.condition, self.whose))
            if has_dice(node):
                yield from (If(Binary("<", Number(stack), stacks), node, ZERO) for stack in range(modifier.stacks))
            else:
                yield If(stacks, node if modifier.stacks == 1 else combine("*", stacks, node), ZERO)


class FormulaPacker:
    def __init__(self, contents: ScenarioContents, rows: Rows) -> None:
        self.contents, self.rows = contents, rows
        self.places: list[Place] = []
        self.known: dict[tuple[Node, Place], int] = {}
        anyone, target = (Combatant(contents, whose, contents.sheets) for whose in (USER, TARGET))
        general = Scope(contents.game, anyone, target, words=WORDS | {"cover": cover_of(contents, TARGET)})
        self._scopes: dict[Sheet | None, Scope] = {None: general}
        self._scopes |= {sheet: replace(general, user=Combatant(contents, USER, (sheet,))) for sheet in contents.sheets}
        rows.add("code", op=Op.END)  # so that 0 can mean none
        rows.append("variants", 0)
        self.add(ZERO, ())
        self.add(ONE, ())

    def scope(self, user: Sheet | None) -> Scope:
        """The scope for a build's own formulas or, with None, for formulas that any fighter may use."""
        return self._scopes[user]

    def bearer_scope(self, condition: int) -> Scope:
        """Plain names are those of a condition's bearer, and `source.` those of whoever applied it."""
        return replace(self.scope(None), source=Combatant(self.contents, 2 * (condition + 1), self.contents.sheets))

    def pack(self, scope: Scope, text: str, place: Place) -> int:
        if text in ("0", "1"):  # nearly every option of every effect
            return int(text)
        return self.add(scope.resolve(text, place), place)

    def add(self, node: Node, place: Place, own_pool: bool = True) -> int:
        """Packs a formula and returns its index.

        Without `own_pool` the formula is added to another roll, so its advantage stays with its own dice.
        """
        key = (node, () if isinstance(node, Number) else place)
        if (known := self.known.get(key)) is not None:
            return known
        shape = shape_of(node)
        unconditioned = None if shape.unconditioned is None else self.add(shape.unconditioned, place, own_pool)
        row = shape.fields.copy()
        if shape.of_one_build and (variants := self._variants(node, shape.of_one_build, place, own_pool)):
            row |= {"variants": variants, "of_target": shape.of_one_build[0].whose == TARGET}
        for read in shape.conditional:
            whose = "user_conditions" if read.whose == USER else "target_conditions"
            bits = (
                condition_bit(read.operand) if read.op == Op.HAS else self.contents.conditions_by_channel[read.operand]
            )
            row[whose] = row.get(whose, 0) | bits
        if not shape.plain:
            row["code"] = self._code(node, place, own_pool)
        row["unconditioned"] = len(self.places) if unconditioned is None else unconditioned
        self.places.append(place)
        index = self.known[key] = self.rows.append("formulas", row)
        return index

    def _variants(self, node: Node, reads: tuple[Read, ...], place: Place, own_pool: bool) -> int:
        """Packs a version of the formula for each build, and returns where they are listed, or 0 if it does not.

        For example, target.rating(strength) is a plain number once the target's build is known.
        """
        builds, table = self.contents.facts.values(), self.rows.tables["variants"]
        room = limits.FORMULAS // 2 - max(len(table), len(self.places))  # the other half is for what must be packed
        if len(builds) > min(_MOST_VARIANTS, room):
            return 0
        nodes = [replacing(node, reads, tuple([facts[read.operand] for read in reads])) for facts in builds]
        if not all(nodes):
            return 0
        indexes = [self.add(variant, place, own_pool) for variant in filter(None, nodes)]
        table += indexes
        return len(table) - len(indexes)

    def _code(self, node: Node, place: Place, own_pool: bool) -> int:
        try:
            return assemble(self.rows, node, own_pool)
        except RecursionError:
            raise self.contents.game.error(place, "the formula is nested too deeply. Simplify it.") from None
