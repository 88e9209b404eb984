"""Describes a formula in plain English, since the same notation means different things in different tools."""

from sim.common.wording import listed
from sim.formulas import limits
from sim.formulas.folding import goes_into_let, has_pool_dice, into_let, open_pool
from sim.formulas.syntax.parser import OPEN_HIGH, OPEN_LOW, as_uncounted_dice, parse
from sim.formulas.syntax.tree import (
    ONE,
    ZERO,
    Advantage,
    Binary,
    Dice,
    Faces,
    Group,
    If,
    Keep,
    KeepStep,
    Let,
    Name,
    Node,
    Number,
    Variable,
    has_dice,
    walk,
    with_parts,
)

_FEW = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_INFIX = {"+": "plus", "-": "minus", "*": "times", "and": "and", "or": "or"}
_TESTS = {
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
    "==": "equals",
    "!=": "is not",
}


def is_test(node: Node) -> bool:
    """Whether the formula is a comparison, such as 1d20 >= 15, and so has a chance rather than a total."""
    if isinstance(node, Let):
        return is_test(node.body)
    return isinstance(node, Binary) and node.operator in (*_TESTS, "and", "or")


def in_english(node: Node, pooled: bool = False) -> str:
    text = _Describer(pooled).say(_with_uncounted_dice(node))
    return f"whether {text}" if is_test(node) else text


def _with_uncounted_dice(node: Node) -> Node:
    if isinstance(node, Name) and (dice := as_uncounted_dice(node.name)):
        return parse(dice)
    changed: Node = with_parts(node, _with_uncounted_dice)
    return changed


class _Describer:
    def __init__(self, pooled: bool) -> None:
        self.pooled = pooled

    def say(self, node: Node) -> str:
        match node:
            case Number(value):
                return f"{value:,}".replace("-", "−")
            case Variable(name):
                return name
            case Let():
                return self.let(node)
            case Name(owner, name, argument):
                inner = self.say(argument) if isinstance(argument, Node) else argument
                return f"{owner}.{name}".removeprefix("None.") + (f"({inner})" if inner else "")
            case Binary():
                return self.binary(node)
            case If(condition, then, otherwise):
                test = self.say(condition) + ("" if is_test(condition) else " is not 0")
                return f"{self.part(then)} if {test}, and otherwise {self.part(otherwise)}"
            case Dice():
                return self.dice(node) + self.counting(node, "throws" if node.explode else "dice")
            case Keep(pool, steps):
                members = [self.part(member) for member in pool.members] if isinstance(pool, Group) else []
                rolled = self.dice(pool) if isinstance(pool, Dice) else f"separate rolls of {listed(members)}"
                return (
                    rolled + ", then".join(map(self.step, steps)).replace("then,", "then") + self.counting(node, "ones")
                )
            case Advantage():
                return self.advantage(node)
        raise TypeError(f"{node} cannot be put in words")

    def let(self, node: Node) -> str:
        names = []
        while isinstance(node, Let):
            names.append(f"{node.variable.name} is {'a single roll of ' * has_dice(node.value)}{self.part(node.value)}")
            node = node.body
        return f"{self.say(node)}, where {listed(names)}"

    def part(self, node: Node) -> str:
        """Describes a part of a formula, in brackets unless it is too simple to be misread."""
        simple = isinstance(node, Number | Name | Variable) or (
            isinstance(node, Dice) and node == Dice(node.count, node.sides, node.fate)
        )
        if isinstance(node, Binary) and node.left == ZERO and node.operator == "-" and isinstance(node.right, Number):
            simple = True
        return self.say(node) if simple else f"({'1 if ' * is_test(node)}{self.say(node)}{', else 0' * is_test(node)})"

    def binary(self, node: Binary) -> str:
        sign, left, right = node.operator, node.left, node.right
        if sign in ("+", "-") and left == ZERO:
            return f"{'−' * (sign == '-')}{self.part(right)}"
        if sign in ("and", "or"):
            sides = (
                f"({self.say(side)})" if is_test(side) else f"{self.part(side)} is not 0" for side in (left, right)
            )
            return f" {sign} ".join(sides)
        chained = isinstance(left, Binary) and left.operator in ("+", "-") and (sign in ("+", "-") or sign in _TESTS)
        first, second = self.say(left) if chained else self.part(left), self.part(right)
        if sign in _INFIX or sign in _TESTS:
            return f"{first} {(_INFIX | _TESTS)[sign]} {second}"
        if sign.startswith("/"):
            return f"{first} divided by {second}, rounded {'up' if sign == '/up' else 'down'}"
        if sign == "abs":
            return f"{first} without its sign"
        return f"the {'higher' if sign == 'max' else 'lower'} of {first} and {second}"

    def dice(self, dice: Dice) -> str:
        noun = "die" if dice.count == ONE else "dice"
        if isinstance(dice.count, Number | Name | Variable):
            few = isinstance(dice.count, Number) and dice.count.value < len(_FEW)
            count = _FEW[dice.count.value] if few and isinstance(dice.count, Number) else self.say(dice.count)
        else:
            count = f"({self.say(dice.count)})"
        if dice.fate:
            text = f"{count} Fate {noun}"
        elif dice.listed:
            text = (
                f"{count} {noun} with the face{'s' * (len(dice.listed) > 1)} {listed([*map(self.part, dice.listed)])}"
            )
        elif isinstance(dice.sides, Number) and count in _FEW:
            text = f"{count} {dice.sides.value:,}-sided {noun}"
        else:
            sides = self.part(dice.sides) if not isinstance(dice.sides, Dice) else f"({self.say(dice.sides)})"
            text = f"{count} {noun} of {sides} sides"
        if dice.reroll:
            text += f", rerolling {self.faces(dice.reroll)} {'once' if dice.once else 'until it no longer comes up'}"
        if dice.explode:
            more = "rolling another" if dice.successes else "rolling again and adding"
            text += f", {more} on each {self.faces(dice.explode)}"
        ends = [f"at {end} {self.part(limit)}" for end, limit in (("least", dice.floor), ("most", dice.cap)) if limit]
        if ends:
            whole = ", with all that it adds," * bool(dice.explode)
            text += f", {'the' if dice.count == ONE else 'each'} die{whole} counting as {' and '.join(ends)}"
        return text

    def faces(self, faces: Faces) -> str:
        def face(node: Node) -> str:
            match node:
                case Binary("+" | "-" as sign, Number(value), Number(step)):
                    return f"{value + step if sign == '+' else value - step:,}".replace("-", "−")
            return self.part(node)

        if faces.low is OPEN_LOW:
            return f"{face(faces.high)} or less"
        return f"{face(faces.low)} or more" if faces.high is OPEN_HIGH else face(faces.low)

    def counting(self, node: Dice | Keep, what: str) -> str:
        text = f", counting the {what} that show {self.faces(node.successes)}" if node.successes else ""
        return text + (f", less the {what} that show {self.faces(node.failures)}" if node.failures else "")

    def step(self, step: KeepStep) -> str:
        amount = "" if step.amount == ONE else f" {self.part(step.amount)}"
        return f", {'keeping' if step.keeps else 'dropping'} the {'highest' if step.highest else 'lowest'}{amount}"

    def advantage(self, node: Advantage) -> str:
        if goes_into_let(node.roll):
            return self.say(into_let(node.roll, lambda part: Advantage(part, node.amount)))
        roll, own = open_pool(node.roll)
        amount, own_amount = _plain(node.amount), _plain(own)
        if amount is not None and own_amount is not None:
            if amount + own_amount == 0 or not _pool_dice(roll):
                return self.say(roll) + ", with no advantage left" * bool(_pool_dice(roll))
            return self.rerolling(roll, roll, f"{abs(amount + own_amount)}", amount + own_amount > 0)
        match node.amount:
            case Binary("-", Number(0), count):
                return self.rerolling(node.roll, roll, self.part(count), False)
        return self.rerolling(node.roll, roll, self.part(node.amount), True) + " (below 0 it is disadvantage)"

    def rerolling(self, said: Node, roll: Node, count: str, upward: bool) -> str:
        dice = _pool_dice(roll)
        pool = [each for each in dice if not (each.reroll or each.explode)] or dice
        kind, worst, better = ("advantage", "lowest", "higher") if upward else ("disadvantage", "highest", "lower")
        head = f"{self.say(said)}, with {count} {kind}"
        if len(dice) == 1 and dice[0].count == ONE:
            again = "once more" if count == "1" else f"{count} more times"
            alone = sum(isinstance(part, Dice) for part in walk(roll)) == 1
            which = "die" if alone or dice[0].fate or dice[0].listed else f"added d{self.part(dice[0].sides)}"
            return f"{head}: the {which} is rolled {again}, and the {better[:-1]}st counts"
        among = " of the plain dice" if len(pool) < len(dice) else " of all the dice, whichever kind," * (len(pool) > 1)
        if count == "1" or self.pooled:
            often = "" if count == "1" else f"{count} times over, "
            return f"{head}: {often}the {worst}{among or ' die'} is rolled again, and keeps its {better} face"
        size = sum(each.count.value if isinstance(each.count, Number) else limits.DICE for each in pool)
        passes = f", in passes of at most {size}" * (count.isdecimal() and int(count) > size)
        return f"{head}: the {count} {worst}{among} are rolled again{passes}, and each keeps its {better} face"


def _plain(node: Node) -> int | None:
    match node:
        case Number(value):
            return value
        case Binary("-", Number(0), Number(value)):
            return -value
    return None


def _pool_dice(node: Node) -> list[Dice]:
    match node:
        case Dice() if has_pool_dice(node):
            return [node]
        case Binary("+", left, right) | If(_, left, right):
            return _pool_dice(left) + _pool_dice(right)
        case Binary("-", left, _) | Let(_, _, left):
            return _pool_dice(left)
    return []
