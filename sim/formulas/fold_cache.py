"""Folds a formula once for each set of meanings that its names are given, in whichever game."""

from collections.abc import Callable
from dataclasses import dataclass

from sim.common.caching import BoundedCache
from sim.formulas import limits
from sim.formulas.folding import fold
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import FormulaError, Live, Name, Node, walk


@dataclass(eq=False)
class _Question:
    name: Name | Live


# A text leads to the first name that folding asks about. Each answer leads to the next, and the last to the result.
_NEXT: BoundedCache[tuple[str | _Question, bool | Node], _Question | Node] = BoundedCache()


def expand(text: str, meaning: Callable[[Name | Live], Node], prune: bool) -> Node:
    """As `fold(parse(text), meaning, prune)`. Every name is asked about every time, so nothing can be stale."""
    step = _NEXT.get((text, prune))
    while isinstance(step, _Question):
        step = _NEXT.get((step, meaning(step.name)))
    return step or _fold_and_note(text, meaning, prune)


def _fold_and_note(text: str, meaning: Callable[[Name | Live], Node], prune: bool) -> Node:
    key: tuple[str | _Question, bool | Node] = (text, prune)

    def ask(name: Name | Live) -> Node:
        nonlocal key
        question, answer = _NEXT.keep(key, _Question(name)), meaning(name)
        assert isinstance(question, _Question)
        key = (question, answer)
        return answer

    node = fold(parse(text), ask, prune)
    if any(steps > limits.STEPS for steps, _ in enumerate(walk(node))):
        raise FormulaError(f"written out, it has more than {limits.STEPS:,} parts. Simplify it.")
    _NEXT.keep(key, node)
    return node
