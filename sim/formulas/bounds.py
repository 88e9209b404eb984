"""Whether a formula has a highest and a lowest result at all, as exploding dice do not."""

import math

from sim.formulas import limits
from sim.formulas.dice import die_of, dropped
from sim.formulas.tree import Advantage, Binary, Dice, Group, If, Keep, Node, Number


def open_ends(node: Node) -> tuple[bool, bool]:
    """Whether it is without limit below, and above."""
    low, high = _reach(node)
    return low == -math.inf, high == math.inf


def _reach(node: Node) -> tuple[float, float]:
    """Ends that no result passes. They may be wide, but are infinite only through an explosion."""
    match node:
        case Number(value):
            return value, value
        case Dice():
            (fewest, most), sides = _reach(node.count), _reach(node.sides)[1]
            top = math.inf if _explodes(node) else 1 if node.fate or node.successes else sides
            return -most if node.fate and not node.successes else 0 if node.successes else max(0, fewest), most * top
        case Keep(Group(members), _, None):
            lowest, highest = dropped(node, len(members))
            lows, highs = (
                sorted(ends)[lowest : len(members) - highest] for ends in zip(*map(_reach, members), strict=True)
            )
            return sum(lows), sum(highs)
        case Keep(Dice() as dice, _, None):
            low, high = _reach(dice)
            return min(0, low), high
        case Advantage(roll, _):
            return _reach(roll)
        case If(_, then, otherwise):
            ends = _reach(then) + _reach(otherwise)
            return min(ends), max(ends)
        case Binary(sign, left, right):
            return _combined(sign, _reach(left), _reach(right))
    return 0, limits.DICE  # a count of successes


def _explodes(dice: Dice) -> bool:
    if not (dice.explode and isinstance(dice.sides, Number)):
        return False
    die = die_of(dice, dice.sides.value)
    going_on = die.explode.within(die.successes) if die.explode and die.successes else die.explode
    return going_on is not None and die.chance_of(going_on) > 0


def _combined(sign: str, left: tuple[float, float], right: tuple[float, float]) -> tuple[float, float]:
    if sign == "+":
        return left[0] + right[0], left[1] + right[1]
    if sign == "-":
        return left[0] - right[1], left[1] - right[0]
    if sign in ("min", "max"):
        pick = min if sign == "min" else max
        return pick(left[0], right[0]), pick(left[1], right[1])
    if sign == "abs":
        return 0, max(map(abs, left))
    if sign in ("*", "/", "/up"):
        factors = right if sign == "*" else [1 if end >= 0 else -1 for end in right]
        ends = [one * other if one and other else 0 for one in left for other in factors]
        return min(ends), max(ends)
    return 0, 1
