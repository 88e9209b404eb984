"""Text to tree."""

import re
from dataclasses import replace
from functools import lru_cache, reduce

from sim.formulas import limits
from sim.formulas.tokens import KEYWORDS, decimal_error, split_again, tokens_of
from sim.formulas.tree import (
    ONE,
    ZERO,
    Advantage,
    Binary,
    Dice,
    Faces,
    FormulaError,
    Group,
    If,
    Keep,
    Name,
    Node,
    Number,
    Step,
    has_dice,
    walk,
)

OPEN_LOW, OPEN_HIGH = Number(-limits.NUMBER), Number(limits.NUMBER)
_WHOLE = re.compile(r"[0-9]+")
_MODIFIERS = "kh|kl|dh|dl|ro|rr|cs|k|r"
# Modifiers run together, as in 5d6dl1dh1, so the first is split off what looked like a name.
_MODIFIER = re.compile(rf"(df|{_MODIFIERS})((?:\d|{_MODIFIERS}|adv|dis).*)?")
_STEPS = {
    "k": (True, True),
    "kh": (True, True),
    "kl": (True, False),
    "dh": (False, True),
    "dl": (False, False),
    "d": (False, False),
}
_ORDER = "modifiers go in this order: reroll, explode, keep or drop, count. Write them as in 6d6ro=1!kh3 or 6d6!cs>=5."


@lru_cache(maxsize=8192)
def parse(text: str) -> Node:
    """Raises FormulaError, with a fix where one is likely."""
    try:
        return _Parser(tokens_of(text)).whole()
    except RecursionError:
        raise FormulaError("the formula is nested too deeply. Simplify it.") from None


def _may_roll(node: Node) -> bool:
    return has_dice(node) or Name(None, "weapon") in walk(node)


def _refuse_missing_faces(dice: Dice, faces: Faces | None) -> None:
    match dice.sides, faces:
        case Number(sides), Faces(Number(low), _) if low > sides:
            raise FormulaError(f"a d{sides} has no face of {low}. To test a total, write (2d6!) >= 10 or 3d6 >= 10.")


class _Parser:
    """One method for each level of precedence, loosest first."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.division = "/"

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def accept(self, *wanted: str) -> str:
        return self.tokens.pop() if self.next in wanted else ""

    def expect(self, wanted: str) -> None:
        if not self.accept(wanted):
            raise self.unexpected(f"'{wanted}'")

    def unexpected(self, wanted: str) -> FormulaError:
        if re.fullmatch(r"x(\d.*)?", self.next):
            return FormulaError(
                "'x' means times in some tools and explode in others. Write * for one, and ! for the other."
            )
        if re.fullmatch(r"(dis)?advantage", self.next):
            return FormulaError(f"'{self.next}' is written '{self.next[:3]}'.")
        if self.next.startswith("!") or (_MODIFIER.fullmatch(self.next) and wanted.startswith("an operator")):
            return FormulaError(f"'{self.next}' belongs straight after dice, as in 4d6kh3, or after a {{group}}.")
        if self.next == "%":
            return FormulaError("a formula takes no '%'. Write health_percent < 50, or amount * 50 / 100.")
        if self.next == "=":
            return FormulaError("a single '=' compares nothing. Write '==', '>=' or '<='.")
        found = f"'{self.next}'" if self.next else "the end of the formula"
        return FormulaError(f"expected {wanted} but found {found}.")

    def whole(self) -> Node:
        node = self.either()
        if self.tokens:
            raise self.unexpected("an operator such as + or *")
        return node

    def either(self) -> Node:
        node = self.both()
        while self.accept("or"):
            node = Binary("or", node, self.both())
        return node

    def both(self) -> Node:
        node = self.negation()
        while self.accept("and"):
            node = Binary("and", node, self.negation())
        return node

    def negation(self) -> Node:
        return Binary("==", self.negation(), ZERO) if self.accept("not") else self.comparison()

    def comparison(self) -> Node:
        signs = ("<", "<=", ">", ">=", "==", "!=")
        left = self.sum()
        if not (sign := self.accept(*signs)):
            return left
        right = self.sum()
        if self.next in signs:
            raise FormulaError("comparisons cannot be chained. Write 'a < b and b < c'.")
        if has_dice(left) and any(isinstance(part, Advantage) and not _may_roll(part.roll) for part in walk(right)):
            raise FormulaError("the advantage follows a side that has no dice. Put it by the dice: d20 adv >= 15.")
        return Binary(sign, left, right)

    def sum(self) -> Node:
        node = self.product()
        while sign := self.accept("+", "-", "adv", "dis"):
            if sign in ("+", "-"):
                node = Binary(sign, node, self.product())
                continue
            amount = self.amount()
            node = Advantage(node, amount if sign == "adv" else Binary("-", ZERO, amount))
        return node

    def amount(self) -> Node:
        """The count after a modifier, which is 1 if left out."""
        word = self.next
        is_name = word.isidentifier() and word not in KEYWORDS and (word in ("k", "r") or not _MODIFIER.fullmatch(word))
        return self.atom() if word == "(" or word[:1].isdecimal() or is_name else ONE

    def product(self) -> Node:
        node = self.signed()
        while sign := self.accept("*", "/"):
            node = Binary(self.division if sign == "/" else sign, node, self.signed())
        return node

    def signed(self) -> Node:
        if sign := self.accept("-", "+"):
            return Binary(sign, ZERO, self.signed())
        return self.dice()

    def dice(self) -> Node:
        if self.accept("{"):
            return self.group()
        count = ONE if self.next == "d" or self.next_modifier() == "df" else self.atom()
        if self.modifier("df"):
            dice = Dice(count, Number(3), fate=True)
        elif self.accept("d"):
            dice = (
                Dice(count, Number(3), fate=True)
                if self.accept("f")
                else Dice(count, Number(100) if self.accept("%") else self.atom())
            )
        else:
            return count
        if self.modifier("r"):
            raise FormulaError(
                "'r' rerolls once in some tools and again and again in others. "
                "Write ro for once (2d6ro=1), or rr (2d6rr=1)."
            )
        if kind := self.modifier("ro", "rr"):
            dice = replace(
                dice, reroll=self.faces(kind, self.accept("<", "<=", ">", ">=", "=", "==")), once=kind == "ro"
            )
        doubled = self.next.startswith("!!")
        if self.next.startswith("!") and self.next != "!=":
            dice = replace(dice, explode=self.exploding(dice, self.tokens.pop().lstrip("!")))
        bare_drop = self.next == "d"
        steps, successes = self.steps(), self.successes()
        _refuse_missing_faces(dice, dice.explode)
        _refuse_missing_faces(dice, successes)
        match dice.count, steps:
            case Number(rolled), [Step(amount=Number(dropped)), *_] if bare_drop and dropped >= rolled:
                raise FormulaError(
                    f"the second 'd' drops {dropped} dice, which leaves none. "
                    "For a rolled number of dice write (1d4)d6, and to add dice 2d6 + d8."
                )
        if successes and dice.explode and (steps or doubled):
            raise FormulaError(
                "successes count each throw of an exploding die, so cannot go with keep, drop or '!!'. Leave one out."
            )
        return Keep(dice, steps, successes) if steps else replace(dice, successes=successes)

    def next_modifier(self) -> str:
        match = _MODIFIER.fullmatch(self.next)
        return match[1] if match else "d" * (self.next == "d")

    def modifier(self, *wanted: str) -> str:
        if (word := self.next_modifier()) not in wanted:
            return ""
        self.tokens += split_again(self.tokens.pop().removeprefix(word))[::-1]
        return word

    def exploding(self, dice: Dice, sign: str) -> Faces:
        if dice.fate:
            raise FormulaError("Fate dice cannot explode. Leave out the '!'.")
        return self.faces("!", sign) if sign or self.next[:1].isdecimal() else Faces(dice.sides, dice.sides)

    def faces(self, modifier: str, sign: str) -> Faces:
        if not sign and (modifier == "cs" or not self.next[:1].isdecimal()):
            raise FormulaError(
                f"'{modifier}' needs to know which faces. Write {modifier}=1, {modifier}<=2 or {modifier}>=5."
            )
        face = Binary("-", ZERO, self.atom()) if self.accept("-") else self.atom()
        if sign in ("<", ">"):
            face = Binary("-" if sign == "<" else "+", face, ONE)
        return Faces(OPEN_LOW if "<" in sign else face, OPEN_HIGH if ">" in sign else face)

    def steps(self) -> tuple[Step, ...]:
        steps = []
        while word := self.modifier(*_STEPS):
            steps.append(Step(*_STEPS[word], self.amount()))
        return tuple(steps)

    def successes(self) -> Faces | None:
        faces = self.faces("cs", self.accept("<", "<=", ">", ">=", "=", "==")) if self.modifier("cs") else None
        if self.next_modifier() or (self.next.startswith("!") and self.next != "!="):
            raise FormulaError(_ORDER)
        return faces

    def group(self) -> Node:
        members = [self.either()]
        while self.accept(","):
            members.append(self.either())
        self.expect("}")
        steps, successes = self.steps(), self.successes()
        if len(members) == 1 and (steps or successes):
            raise FormulaError(
                "a group of one is ambiguous. Write 4d6kh3 to keep dice, or {1d8, 1d6}kh1 to keep totals."
            )
        if steps or successes:
            return Keep(Group(tuple(members)), steps, successes)
        return reduce(lambda left, right: Binary("+", left, right), members)

    def atom(self) -> Node:
        token = self.next
        if self.accept("("):
            node = self.either()
            self.expect(")")
            return node
        if _WHOLE.fullmatch(token):
            if len(token) > 20 or int(token) > limits.NUMBER:
                raise FormulaError(f"{token[:20]} is past the limit of {limits.NUMBER:,}.")
            return Number(int(self.tokens.pop()))
        if _WHOLE.fullmatch(token.replace(".", "")):
            raise decimal_error(token)
        if self.accept("if", "min", "max", "abs", "ceil", "floor"):
            return self.function(token)
        return self.name()

    def name(self, owner: str | None = None) -> Node:
        token = self.next
        if token.startswith("has") and token.endswith(")"):
            return Name(owner, "has", self.tokens.pop().partition("(")[2].strip(" '\")"))
        if not token.isidentifier() or token in KEYWORDS:
            raise self.unexpected("a number, dice or a name")
        self.tokens.pop()
        if owner is None and self.accept("."):
            return self.name(owner=token)
        return Name(owner, token, self.arguments(token, 1)[0] if self.next == "(" else None)

    def function(self, name: str) -> Node:
        if name in ("min", "max"):
            return reduce(lambda left, right: Binary(name, left, right), self.arguments(name, None))
        if name == "if":
            return If(*self.arguments(name, 3))
        if name == "abs":
            return Binary("abs", self.arguments(name, 1)[0], ZERO)
        outer, self.division = self.division, "/up" if name == "ceil" else "/"
        node = self.arguments(name, 1)[0]
        self.division = outer
        return node

    def arguments(self, name: str, count: int | None) -> list[Node]:
        self.expect("(")
        found = [self.either()]
        while self.accept(","):
            found.append(self.either())
        self.expect(")")
        if len(found) != count if count else len(found) < 2:
            raise FormulaError(f"{name}(…) takes {count or 'two or more'} value(s), not {len(found)}.")
        return found
