"""What the names in a game's formulas mean."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from sim.common.spelling import word_of
from sim.errors import InputError, suggest
from sim.formulas.fold_cache import expand
from sim.formulas.folding import combine, fold
from sim.formulas.syntax.parser import as_uncounted_dice, parse
from sim.formulas.syntax.tree import ZERO, FormulaError, Live, Name, Node, Number, has_dice
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.values import ticks

FACTS = (
    "level",
    "height",
    "body_weight",
    "max_health",
    "max_stamina",
    "health",
    "stamina",
    "defense",
    "morale",
    "at_ledge",
)
NAMED_RULES = (
    "carry_limit",
    "one_hand_limit",
    "two_hand_limit",
    "stamina_regain",
    "move_feet",
    "climb_feet",
    "jump_feet",
    "lift_feet",
    "ledge_dc",
)
# Names that only some formulas have, each with where it belongs.
WORDS = {
    "distance": "formulas that have a target",
    "round": "formulas worked out during a fight",
    "weapon": "the effects of a skill",
    "margin": "the success and failure lists of a check or clash, rules.hits_if, and a reaction to a hit",
    "nth": "effects",
    "dealt": "effects",
    "natural": "effects, a weapon's damage, and modifiers of damage",
    "amount": "a condition's incoming",
    "weight": "a skill that throws",
    "push_dc": "a skill's on_object list",
    "stat": "rules.bonus, rules.rating, rules.check, rules.skill_check and rules.to_hit_dc",
    "damage": "rules.focus_dc",
    "feet": "rules.fall_damage",
}
# These are younger than format 1, so a game may have a constant or an attribute of the same name, which wins.
NEWER_WORDS = {
    "cover": "formulas that have a target",
    "spent": "a skill that has one cost, or one cost that is a range",
}
NEARBY = ("allies_within", "enemies_within")
RESERVED = frozenset({*FACTS, *NAMED_RULES, *WORDS, "health_percent", "melee_range", "bonus", "rating", "has"})
IN_A_FIGHT: dict[str, Node] = {"round": Live("round")}
WITH_A_TARGET: dict[str, Node] = IN_A_FIGHT | {word: Live(word) for word in ("distance", "cover")}
IN_AN_EFFECT: dict[str, Node] = WITH_A_TARGET | {word: Live(word) for word in ("nth", "dealt", "natural")}
_FAULTS = (FormulaError, RecursionError)


def is_plain_name(text: str) -> bool:
    """Whether a formula would read this text as one name. `1d6` and `a-b` are not names."""
    try:
        return parse(text) == Name(None, text)
    except FormulaError:
        return False


class FormulaSubject(ABC):
    """A fighter that a formula speaks of."""

    @abstractmethod
    def fact(self, name: str, scope: "Scope") -> Node:
        """An attribute, one of FACTS, or a resource's amount or maximum."""

    @abstractmethod
    def has(self, condition: str) -> Node: ...

    @abstractmethod
    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        """`expand` applied to this fighter's version of a rule."""

    def modified(self, name: str, plain: Node, scope: "Scope") -> Node:
        """`move_feet` or a derived value, with what the fighter's conditions add to it."""
        return plain

    def nearby(self, name: str, feet: Node) -> Node:
        """One of NEARBY. Outside a fight, nobody is near."""
        return ZERO


@dataclass(slots=True)  # never changed, but made too often to be frozen
class Scope:
    """The names that one formula may use, and whom they refer to."""

    game: Game
    user: FormulaSubject
    target: FormulaSubject | None = None
    source: FormulaSubject | None = None
    words: Mapping[str, Node] = field(default_factory=dict)
    unmodified: bool = False  # within a `modify` formula
    prune: bool = True
    within: tuple[str, ...] = ()  # the rules being written out, to catch a cycle

    def knowing(self, **words: Node) -> "Scope":
        """A copy of this scope with more words."""
        known = {**self.words, **words}
        return Scope(self.game, self.user, self.target, self.source, known, self.unmodified, self.prune, self.within)

    def resolve(self, text: str, place: Place) -> Node:
        """The formula with its names written out. A fault is reported at `place`."""
        try:
            return expand(text, self.meaning, self.prune)
        except _FAULTS as fault:
            raise self._error(fault, text, place) from None

    def resolve_span(self, span: str | float, place: Place) -> Node:
        try:
            return self.expand_span(span)
        except _FAULTS as fault:
            raise self._error(fault, str(span), place) from None

    def resolve_rule(self, name: str, place: Place | None = None, **words: Node) -> Node:
        try:
            return self.rule(name, self.user, **words)
        except _FAULTS as fault:
            raise self._error(fault, name, place or ("rules", name)) from None

    def _error(self, fault: Exception, text: str, place: Place) -> InputError:
        if isinstance(fault, RecursionError):
            return self.game.error(place, "the formula is nested too deeply. Simplify it.")
        return self.game.error(place, f'in "{text:.80}", {fault}')

    def expand(self, text: str | float) -> Node:
        return expand(str(text), self.meaning, self.prune)

    def expand_span(self, span: str | float) -> Node:
        """Seconds, written as a number or a formula, converted to ticks of the clock."""
        if isinstance(span, str):
            return combine("*", self.expand(span), Number(ticks(1)))
        return Number(ticks(span))

    def rule(self, name: str, subject: FormulaSubject, **words: Node) -> Node:
        self._refuse_a_cycle(name)
        for word in IN_A_FIGHT:
            if word in self.words:
                words[word] = self.words[word]
        inner = Scope(self.game, subject, None, None, words, self.unmodified, self.prune, (*self.within, name))
        return subject.rule(name, inner.expand_span if name == "turn_seconds" else inner.expand)

    def meaning(self, name: Name | Live) -> Node:
        if isinstance(name, Live):
            return name
        subject, word = self.user if name.owner is None else self._subject(name.owner), name.name
        if word == "has":
            wanted = str(name.argument or "")
            if (condition := self.game.condition_called(wanted)) is None:
                raise FormulaError(f"there is no condition '{wanted}'. {suggest(wanted, self.game.data.conditions)}")
            return subject.has(condition)
        if word in ("bonus", "rating"):
            return self._of_stat(name, subject)
        if word in NEARBY and name.argument is not None and not isinstance(name.argument, str):
            if has_dice(feet := fold(name.argument, self.meaning, self.prune)):
                raise FormulaError(f"{word}(…) cannot roll dice. Give a number of feet.")
            return subject.nearby(word, feet)
        if word in FACTS or word in self.game.rules.attributes or word in self.game.resources_by_word:
            return subject.fact(word, self)
        if word == "health_percent":
            share = combine("*", subject.fact("health", self), Number(100))
            return combine("/", share, subject.fact("max_health", self))
        if word == "move_feet":
            return subject.modified(word, self.rule(word, subject), self)
        if word in NAMED_RULES:
            return self.rule(word, subject)
        if word in self.game.derived_by_word:
            return self._derived(self.game.derived_by_word[word], subject)
        return self._plain_word(name)

    def _derived(self, name: str, subject: FormulaSubject) -> Node:
        """It is written out where it is used, so it may use that formula's names. After `target.`, the two swap."""
        self._refuse_a_cycle(name)
        other = self.target if subject is self.user else self.user
        inner = replace(self, user=subject, target=other, within=(*self.within, name))
        return subject.modified(name, subject.rule(name, inner.expand), self)

    def _refuse_a_cycle(self, name: str) -> None:
        if name in self.within:
            raise FormulaError(f"a cycle: {' uses '.join([*self.within, name])}. Break it.")

    def _subject(self, owner: str) -> FormulaSubject:
        subject = {"target": self.target, "source": self.source}.get(owner)
        if subject is not None:
            return subject
        if owner == "target":
            raise FormulaError("there is no target here. Leave out 'target.' to mean the fighter itself.")
        if owner == "source":
            raise FormulaError("'source.' belongs in a condition's modify, incoming, absorb and ends_if. Leave it out.")
        raise FormulaError(f"'{owner}.' is unknown. Write 'target.', or nothing for the user.")

    def _of_stat(self, name: Name, subject: FormulaSubject) -> Node:
        argument = name.argument
        if argument is None or isinstance(argument, str):
            raise FormulaError(f"{name.name} needs an attribute, as in {name.name}(strength).")
        own = self if subject is self.user else replace(self, user=subject)
        if isinstance(argument, Name) and argument.owner is None and argument.name in self.game.derived_by_word:
            stat = self._derived(self.game.derived_by_word[argument.name], subject)
        else:
            stat = own.meaning(argument) if isinstance(argument, Name) else fold(argument, own.meaning, self.prune)
        if isinstance(argument, Name) and argument.owner:
            subject = self._subject(argument.owner)
        return self.rule(name.name, subject, stat=stat)

    def _plain_word(self, name: Name) -> Node:
        word = name.name
        if name.owner is not None:
            raise FormulaError(f"'{name.owner}.{word}' is unknown. {suggest(word, self._fighters_words())}")
        if word in self.words and not (word in NEWER_WORDS and word in self.game.constants_by_word):
            return self.words[word]
        if word == "damage" and "amount" in self.words:
            raise FormulaError("the damage coming in is called 'amount' here. Write that.")
        if word in WORDS:
            raise FormulaError(f"'{word}' means nothing here. It belongs in {WORDS[word]}.")
        if word == "melee_range":
            return Number(int(self.game.rules.melee_range))
        if constant := self.game.constants_by_word.get(word):
            return constant
        if word in NEWER_WORDS:
            raise FormulaError(f"'{word}' means nothing here. It belongs in {NEWER_WORDS[word]}.")
        if word in NEARBY:
            raise FormulaError(f"{word} needs a distance in feet, as in {word}(5).")
        if fate_die := as_uncounted_dice(word):
            return self.expand(fate_die)
        if dice := re.fullmatch(r"(\w+?)(d\d+)\w*", word):
            raise FormulaError(f"'{word}' is unknown. For that many dice, write ({dice[1]}){dice[2]}.")
        known = [*self._fighters_words(), *self.words, *self.game.data.constants]
        raise FormulaError(f"'{word}' is unknown. {suggest(word, known)}")

    def _fighters_words(self) -> list[str]:
        return [*FACTS, *NAMED_RULES, "health_percent", *map(word_of, self.game.stats), *self.game.resources_by_word]


class Anyone(FormulaSubject):
    """A fighter of whom nothing is known, for checking formulas before any fight."""

    def __init__(self, game: Game, opaque: Collection[str] = ()) -> None:
        self.game, self.opaque = game, opaque  # `opaque` rules are left as names, and not written out

    def fact(self, name: str, scope: Scope) -> Node:
        return Live(name)

    def has(self, condition: str) -> Node:
        return Live(("has", condition))

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        return Live(name) if name in self.opaque else expand(self.game.rule_text(name))

    def modified(self, name: str, plain: Node, scope: Scope) -> Node:
        return combine("+", plain, Live(name))  # a character may have its own, so it is never taken for a constant

    def nearby(self, name: str, feet: Node) -> Node:
        return Live(name)
