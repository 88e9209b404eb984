"""Text to tree."""

import re
from fractions import Fraction
from functools import lru_cache, reduce

from sim.formulas import limits
from sim.formulas.tree import ONE, ZERO, Advantage, Binary, Dice, FormulaError, If, Name, Node, Number

_TYPOGRAPHIC = str.maketrans({"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="})
_TOKEN = re.compile(
    r"""\s*(
        [0-9]*\.[0-9]+ | [0-9]+
      | has\s*\([^()]*\)
      | (?:adv|dis|d)(?![^\W\d])
      | [^\W\d]\w*
      | [<>=!]= | \S
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_WHOLE = re.compile(r"[0-9]+")
_LATER_DICE = re.compile(r"(kh|kl|k|dh|dl|d|ro|rr|r|cs)\d*|df|!|\{")
KEYWORDS = frozenset({"adv", "dis", "d", "and", "or", "not", "if", "min", "max", "abs", "ceil", "floor"})


@lru_cache(maxsize=8192)
def parse(text: str) -> Node:
    """Raises FormulaError, with a fix where one is likely."""
    tokens = _TOKEN.findall(text.translate(_TYPOGRAPHIC).casefold().strip())
    if not tokens:
        raise FormulaError("the formula is empty. Write a number or dice, such as 1d6 + 2.")
    if len(tokens) > limits.TOKENS:
        raise FormulaError(f"the formula has more than {limits.TOKENS} parts. Shorten it.")
    try:
        return _Parser(tokens).whole()
    except RecursionError:
        raise FormulaError("the formula is nested too deeply. Simplify it.") from None


def decimal_error(text: str) -> FormulaError:
    ratio = Fraction(text[:30]).limit_denominator(1000)
    return FormulaError(
        f"{text} is a decimal, and formulas use whole numbers. "
        f"Write '* {ratio.numerator} / {ratio.denominator}' in place of '* {text}'."
    )


def _truth(node: Node) -> Node:
    return Binary("!=", node, ZERO)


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
        if _LATER_DICE.fullmatch(self.next):
            return FormulaError(f"'{self.next}' is not supported. Dice are plain (3d6) or have adv or dis.")
        if self.next == "=":
            return FormulaError("a single '=' compares nothing. Write '=='.")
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
            node = If(node, ONE, _truth(self.both()))
        return node

    def both(self) -> Node:
        node = self.negation()
        while self.accept("and"):
            node = If(node, _truth(self.negation()), ZERO)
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
        return Binary(sign.replace(">", "<"), right, left) if ">" in sign else Binary(sign, left, right)

    def sum(self) -> Node:
        node = self.product()
        while sign := self.accept("+", "-", "adv", "dis"):
            if sign in ("+", "-"):
                node = Binary(sign, node, self.product())
                continue
            counted = self.next == "(" or (self.next[:1].isalnum() and self.next not in KEYWORDS)
            amount = self.atom() if counted else ONE
            node = Advantage(node, amount if sign == "adv" else Binary("-", ZERO, amount))
        return node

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
        count = ONE if self.next == "d" else self.atom()
        if not self.accept("d"):
            return count
        return Dice(count, Number(100) if self.accept("%") else self.atom())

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
