"""Notices dice that were probably meant another way, such as 10d10>=7, which counts successes in some tools."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sim.formulas import limits
from sim.formulas.dice import die_of, faces_of, number
from sim.formulas.exact.distribution import Budget, OutOfReach
from sim.formulas.exact.open_ends import Bounds
from sim.formulas.syntax.tree import (
    Advantage,
    Binary,
    Dice,
    Faces,
    FormulaError,
    Keep,
    Live,
    Node,
    Number,
    free_variables,
    walk,
)

_TURNED = {"<": ">", "<=": ">=", "==": "=="}


@dataclass(frozen=True)
class CountingHint:
    text: str
    is_a_face: bool  # the total is compared with a number that one die can show


def counting_hints(node: Node) -> list[CountingHint]:
    """A hint for each test of a pool's total that can never fail or pass, and for each modifier that fits no face."""
    hints: list[CountingHint] = []
    for part in walk(node):
        if isinstance(part, Binary) and part.operator in _TURNED:
            with suppress(FormulaError, OutOfReach):
                hints += _of_test(part, part.left, part.operator, part.right)
                hints += _of_test(part, part.right, _TURNED[part.operator], part.left)
        elif isinstance(part, Dice):
            with suppress(FormulaError):
                hints += _of_modifiers(part)
    return hints


def _of_modifiers(dice: Dice) -> Iterator[CountingHint]:
    """In 2d6!>10 the test belongs to the `!`, so the dice never explode and their total is not tested."""
    modifiers = {"explodes": dice.explode, "is rolled again": dice.reroll}
    modifiers |= {} if dice.floor or dice.cap else {"counts as a success": dice.successes}
    parts = [
        dice.sides,
        *dice.listed,
        dice.floor,
        dice.cap,
        *_ends([dice.explode, dice.reroll, dice.successes, dice.failures]),
    ]
    if not all(isinstance(each, Number) for each in parts if each is not None):
        return
    die = die_of(dice, number(dice.sides))
    for what, faces in modifiers.items():
        if (span := faces_of(faces)) is not None and not die.sides_in(span):
            advice = "A comparison straight after dice picks faces. To test the total, use brackets, as in (2d6!) > 10"
            yield CountingHint(f"no face of the die fits, so it never {what}. {advice}", is_a_face=False)


def _ends(ranges: Iterable[Faces | None]) -> list[Node]:
    return [end for faces in ranges if faces for end in (faces.low, faces.high)]


def _of_test(test: Binary, total: Node, sign: str, against: Node) -> Iterator[CountingHint]:
    pools = _pools(total) if isinstance(against, Number) else []
    dice = [pool.pool if isinstance(pool, Keep) else pool for pool in pools]
    known = [die for die in dice if isinstance(die, Dice) and isinstance(die.count, Number)]
    if not known or len(known) < len(dice) or sum(number(die.count) for die in known) < 2:
        return
    if free_variables(total) or any(isinstance(part, Live) for part in walk(total)):
        return
    never, always = Bounds(Budget()).ends(test)
    if never != always:
        return
    faces = [die_of(die, number(die.sides)).faces() for die in known]
    face = max(min(int(each[0]) for each in faces), min(number(against), *(int(each[-1]) for each in faces)))
    is_a_face = face == number(against)
    counted = f"cs{sign if is_a_face else sign[0] + '='}{face}".replace("==", "=")
    spelling = " + ".join(_spelt(pool) + counted for pool in pools)
    yield CountingHint(
        f"'{sign} {number(against)}' tests the total of the dice, and so can never {'fail' if always else 'pass'}. "
        f"To count the dice one by one as successes, write {spelling}",
        is_a_face,
    )


def _pools(node: Node) -> list[Dice | Keep]:
    """The dice that are added up to make a total."""
    match node:
        case Dice() | Keep() if not node.successes:
            return [node]
        case Binary("+", left, right):
            return _pools(left) + _pools(right)
        case Binary("-", roll, Number()) | Advantage(roll):
            return _pools(roll)
    return []


def _spelt(pool: Dice | Keep) -> str:
    """Writes the dice in dice notation, leaving out modifiers that cannot go with `cs`."""
    dice = pool.pool if isinstance(pool, Keep) else pool
    assert isinstance(dice, Dice)
    own = ",".join(str(number(face)) for face in dice.listed)
    text = f"{number(dice.count)}d{'F' if dice.fate else f'{{{own}}}' if own else number(dice.sides)}"
    if dice.reroll:
        text += f"{'ro' if dice.once else 'rr'}{_spelt_faces(dice.reroll)}"
    if dice.explode and not (isinstance(pool, Keep) or dice.floor or dice.cap):
        on_top = dice.explode.low == dice.explode.high == (dice.listed or [dice.sides])[-1]
        text += "!" if on_top else f"!{_spelt_faces(dice.explode)}"
    text += "".join(f"{word}{number(limit)}" for word, limit in (("min", dice.floor), ("max", dice.cap)) if limit)
    for step in pool.steps if isinstance(pool, Keep) else ():
        text += f"{'k' if step.keeps else 'd'}{'h' if step.highest else 'l'}{number(step.amount)}"
    return text


def _spelt_faces(faces: Faces) -> str:
    low, high = number(faces.low), number(faces.high)
    return f"<={high}" if low == -limits.NUMBER else f">={low}" if high == limits.NUMBER else f"=={low}"


def hint_for_cases(cases: list[tuple[str, Node]]) -> list[str]:
    """At most one hint for a formula that is worked out for several values of its names. Each case has a label.

    A range of DCs often runs past both ends of a total. That gets no hint, unless the DC could be meant as a face.
    """
    found = [(label, hint) for label, node in cases for hint in counting_hints(node)[:1]]
    wanted = [(label, hint) for label, hint in found if hint.is_a_face or len(found) == len(cases)]
    return [f"In {label}, {hint.text}." for label, hint in wanted[:1]]
