"""The axes of a table: names that take several values each, as in `--for k=0..3` or a table's `for` key."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import prod

from sim.common.spelling import caseless, word_of
from sim.errors import InputError
from sim.formulas import limits
from sim.formulas.folding import fold
from sim.formulas.syntax.english import is_test
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import ZERO, FormulaError, Live, Name, Node, Number, walk
from sim.game.formula_names import FormulaSubject, Scope, is_plain_name
from sim.game.game import Game
from sim.game.validation.problems import Problems

Axes = dict[str, list[int]]
AxesLike = str | Sequence[str] | Mapping[str, int | str | Iterable[int]] | None
_NUMBER = r"[-+]?[0-9]{1,9}"
_RANGE = re.compile(rf"({_NUMBER}) *\.\. *({_NUMBER})(?: *(?::|step) *([0-9]{{1,9}}))?")
_FORMS = "Write NAME=0..3, NAME=5..30:5 for steps of 5, or NAME=1,3,5."


def read_axes(given: AxesLike) -> Axes:
    """Reads text such as "k=0..3", a list of such texts, or a mapping. Raises FormulaError."""
    if isinstance(given, Mapping):
        texts = [
            f"{name}={values if isinstance(values, int | str) else ','.join(map(str, values))}"
            for name, values in given.items()
        ]
    else:
        texts = [given] if isinstance(given, str) else list(given or ())
    axes: Axes = {}
    for text in texts:
        name, _, values = (part.strip() for part in caseless(str(text)).replace("−", "-").partition("="))
        if name in axes:
            raise FormulaError(f"{name} is given twice. Give it once.")
        axes[name] = list(dict.fromkeys(value for part in values.split(",") for value in _values(part.strip(), text)))
        if not is_plain_name(name):
            raise FormulaError(f"'{name}' cannot stand in a formula. Choose a plain word, such as k or dc.")
    if prod(map(len, axes.values())) > limits.CELLS:
        raise FormulaError(f"that makes more than the limit of {limits.CELLS:,} cases. Use fewer values, or steps.")
    return axes


def read_for(given: AxesLike) -> Axes:
    """Like `read_axes`, but raises an InputError about the option --for."""
    try:
        return read_axes(given)
    except FormulaError as error:
        raise InputError(f"--for: {error}") from None


def for_words(axes: Axes) -> list[str]:
    """What to type to get these axes again."""
    return [word for name, values in axes.items() for word in ("--for", f"{name}={','.join(map(str, values))}")]


def varying(axes: Axes) -> list[str]:
    return [name for name, values in axes.items() if len(values) > 1]


def _values(part: str, text: str) -> Iterable[int]:
    if re.fullmatch(_NUMBER, part):
        return [int(part)]
    match = _RANGE.fullmatch(part)
    if not match or int(match[3] or 1) == 0:
        raise FormulaError(f"cannot read '{text}'. {_FORMS}")
    first, last = int(match[1]), int(match[2])
    way = 1 if last >= first else -1
    return range(first, last + way, way * int(match[3] or 1))[: limits.CELLS + 1]


def cases(axes: Axes) -> list[dict[str, int]]:
    """Every combination of the values of the axes."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


class DescribedFighter(FormulaSubject):
    """A fighter of whom only these facts are known. It is rested, and has no conditions."""

    def __init__(self, game: Game, facts: Mapping[str, int]) -> None:
        self.game, self.facts = game, facts
        self.read: set[str] = set()

    def fact(self, name: str, scope: Scope) -> Node:
        if name in self.facts:
            self.read.add(name)
            return Number(self.facts[name])
        if name in ("health", "stamina", "max_health", "max_stamina"):
            return scope.rule(name.removeprefix("max_"), self)
        raise FormulaError(f"{name} has no value here. Give it one with 'for', as in --for {name}=5.")

    def has(self, condition: str) -> Node:
        return ZERO

    def rule(self, name: str, expand: Callable[[str | float], Node]) -> Node:
        if name in self.game.data.derived and (word := word_of(name)) in self.facts:
            self.read.add(word)
            return Number(self.facts[word])
        return expand(self.game.rule_text(name))


def needs_game(node: Node, axes: Axes) -> bool:
    """Whether the formula has any name that is not one of the axes."""
    plain = [Name(None, axis) for axis in axes]
    return any(isinstance(part, Name) and part not in plain for part in walk(node))


def with_values(node: Node, values: Mapping[str, int], game: Game | None) -> tuple[Node, set[str]]:
    """The formula folded with these values and the game's constants and rules, and the values that it used."""
    subject = DescribedFighter(game, values) if game else None

    def meaning(name: Name | Live) -> Node:
        if isinstance(name, Name) and name == Name(None, name.name) and name.name in values:
            return Number(values[name.name])
        if game is None or subject is None:
            raise TypeError(f"{name} needs a game")
        return Scope(game, subject, words={word: Number(value) for word, value in values.items()}).meaning(name)

    folded = fold(node, meaning)
    named = {part.name for part in walk(node) if isinstance(part, Name) and part == Name(None, part.name)}
    return folded, named | (subject.read if subject else set())


def check_tables(game: Game, problems: Problems) -> None:
    for name, table in game.data.tables.items() if not problems.faulty_rules else ():
        key = "for"
        try:
            axes = read_axes(table.axes)
            if len(varying(axes)) > 2:
                raise FormulaError("only two names can vary. Give the others one value each.")
            key = "formula"
            used = [with_values(parse(table.formula), values, game)[1] for values in cases(axes)]
            if unused := [axis for axis in axes if not any(axis in each for each in used)]:
                raise FormulaError(f"it does not use {unused[0]}. Put it in, or take it out of 'for'.")
            key = "show"
            if table.show == "chance" and not is_test(parse(table.formula)):
                raise FormulaError('only a test has a chance. Add a comparison such as >= 15, or show the "mean".')
        except FormulaError as error:
            problems.add(game.error(("tables", name, key), str(error)))
