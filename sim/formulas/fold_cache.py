"""Caches folded formulas, by their text and the meanings of the names in them."""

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


# The cache is a decision tree. A text leads to the first name that folding looks up, each meaning leads to the next
# name, and the last meaning leads to the folded formula.
_NEXT: BoundedCache[tuple[str | _Question, bool | Node], _Question | Node] = BoundedCache()


def expand(text: str, meaning: Callable[[Name | Live], Node], prune: bool) -> Node:
    """A cached `fold(parse(text), meaning, prune)`. Every name is looked up every time, so no result can be stale."""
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
