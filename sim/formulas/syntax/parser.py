"""Parses the text of a formula into a tree."""

import re
from dataclasses import replace
from functools import lru_cache, reduce

from sim.errors import suggest
from sim.formulas import limits
from sim.formulas.syntax.tokens import FUNCTIONS, KEYWORDS, decimal_error, split_again, tokens_of
from sim.formulas.syntax.tree import (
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
    KeepStep,
    Let,
    Name,
    Node,
    Number,
    Variable,
    free_variables,
    has_dice,
    walk,
)

OPEN_LOW, OPEN_HIGH = Number(-limits.NUMBER), Number(limits.NUMBER)
_WHOLE = re.compile(r"[0-9]+")
_MODIFIERS = "kh|kl|dh|dl|ro|rr|cs|k|r"
# Modifiers run together, as in 5d6dl1dh1, so the first is split off what looked like a name.
_MODIFIER = re.compile(rf"(df|{_MODIFIERS})((?:\d|{_MODIFIERS}|adv|dis).*)?")
# These are modifiers only straight after dice. Elsewhere, a word such as max2 or cf may be a game's constant.
_AFTER_DICE = re.compile(r"(min|max|cf)(\d.*)?|(df)(?:min|max)(?:\d.*)?")
_SIGNS = ("<", "<=", ">", ">=", "=", "==")
_STEPS = {
    "k": (True, True),
    "kh": (True, True),
    "kl": (True, False),
    "dh": (False, True),
    "dl": (False, False),
    "d": (False, False),
}
_ORDER = (
    "modifiers go in this order: reroll, explode, min and max, keep or drop, cs, cf. "
    "Write them as in 6d6ro=1!min2kh3 or 6d6!cs>=5cf=1."
)
_LET = "Write it as in: let roll = 1d20 in if(roll == 20, 2d8, 1d8)"


@lru_cache(maxsize=8192)
def parse(text: str) -> Node:
    """Raises FormulaError for a faulty formula, with the likely fix in its message."""
    try:
        return _Parser(tokens_of(text)).whole()
    except RecursionError:
        raise FormulaError("the formula is nested too deeply. Simplify it.") from None


def as_uncounted_dice(word: str) -> str | None:
    """The dice that a word such as dFmin0 stands for, if the game gives it no meaning of its own."""
    match = _AFTER_DICE.fullmatch(word)
    if not (match and match[3]):
        return None
    try:
        parse(f"1{word}")
    except FormulaError:
        raise FormulaError(f"'{word}' is unknown. For Fate dice, write their number first, as in 1dFmin-1.") from None
    return f"1{word}"


def _may_roll(node: Node) -> bool:
    return has_dice(node) or Name(None, "weapon") in walk(node)


def _refuse_missing_faces(dice: Dice, faces: Faces | None) -> None:
    match _top_face(dice), faces:
        case Number(top), Faces(Number(low), _) if low > top and not dice.floor:
            die = "this die" if dice.listed else f"a d{top}"
            raise FormulaError(f"{die} has no face of {low}. To test a total, write (2d6!) >= 10 or 3d6 >= 10.")


def _top_face(dice: Dice) -> Node:
    numbers = [face.value for face in dice.listed if isinstance(face, Number)]
    faces: list[Node] = [face for face in dice.listed if not isinstance(face, Number)]
    faces += [Number(max(numbers))] if numbers else []
    return reduce(lambda left, right: Binary("max", left, right), faces or [dice.sides])


def _signed_number(node: Node) -> Node:
    match node:
        case Binary("+" | "-" as sign, Number(0), Number(value)):
            return Number(value if sign == "+" else -value)
    return node


class _Parser:
    """One method for each level of precedence, loosest first."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.division = "/"
        self.text = " ".join(tokens)
        self.variables: dict[str, Variable] = {}
        self.awaiting_in = False  # within the value of a `let`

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
        if wanted.startswith("an operator") and (limit := re.fullmatch(r"(min|max)(\d.*)?", self.next)):
            other = "max" if limit[1] == "min" else "min"
            return FormulaError(
                f"'{limit[1]}' limits each die, and belongs straight after dice, as in 8d6{limit[1]}2. "
                f"To limit a total in that way, write {other}(8d6, 20)."
            )
        if self.next.startswith("!") or (self.next_modifier() and wanted.startswith("an operator")):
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
        rolled = has_dice(left) or free_variables(left)
        if rolled and any(isinstance(part, Advantage) and not _may_roll(part.roll) for part in walk(right)):
            raise FormulaError("the advantage follows a side that has no dice. Put it by the dice: d20 adv >= 15.")
        return Binary(sign, left, right)

    def sum(self) -> Node:
        node = self.product()
        while sign := self.accept("+", "-", "adv", "dis"):
            if sign in ("+", "-"):
                node = Binary(sign, node, self.product())
                continue
            if not _may_roll(node) and (named := free_variables(node)):
                raise FormulaError(
                    f"{named[0].name} is already rolled, so '{sign}' would do nothing here. "
                    f"Put it by the dice, as in: let {named[0].name} = 1d20 {sign} in …"
                )
            amount = self.amount()
            node = Advantage(node, amount if sign == "adv" else Binary("-", ZERO, amount))
        return node

    def amount(self) -> Node:
        """The count after a modifier, which is 1 if left out."""
        word = self.next
        is_name = word.isidentifier() and word not in KEYWORDS and (word in ("k", "r") or not _MODIFIER.fullmatch(word))
        is_name = (is_name or word in self.variables) and not (word == "in" and self.awaiting_in)
        return self.atom() if word == "(" or word[:1].isdecimal() or is_name else ONE

    def product(self) -> Node:
        node = self.signed()
        while sign := self.accept("*", "/"):
            node = Binary(self.division if sign == "/" else sign, node, self.signed())
        return node

    def signed(self) -> Node:
        if sign := self.accept("-", "+"):
            return Binary(sign, ZERO, self.signed())
        return self.let() if self.at_let() else self.dice()

    def at_let(self) -> bool:
        """A game may have a constant called let, so the word starts a `let` only where a constant could not stand."""
        word, name, *after = [*self.tokens[:-5:-1], "", ""]
        if word != "let" or not name.isidentifier():
            return False
        if name.startswith("df") and _MODIFIER.fullmatch(name):
            return name == "df" and after[0] == "="
        return name not in KEYWORDS or "=" in after

    def let(self) -> Node:
        _, name = self.tokens.pop(), self.tokens.pop()
        if name in KEYWORDS or name == "in":
            raise FormulaError(f"a roll's name must be a word that has no other meaning in a formula. {_LET}")
        if not self.accept("="):
            raise FormulaError(f"'let {name}' needs one '=' and then a roll. {_LET}")
        variable = Variable(name, f"{len(self.tokens)} from the end of {self.text}")
        outer, awaiting, self.awaiting_in = self.variables, self.awaiting_in, True
        value = self.either()
        if self.next == ",":
            raise FormulaError("each 'let' names one roll. For two, write: let a = 1d6 in let b = 1d6 in a * b + a")
        if not self.accept("in"):
            raise FormulaError(f"'let {name} = …' needs 'in' and then the formula that reads it. {_LET}")
        self.variables, self.awaiting_in = outer | {name: variable}, awaiting
        body = self.either()
        self.variables = outer
        return Let(variable, value, body)

    def dice(self) -> Node:
        if self.accept("{"):
            return self.group()
        # dFmin0 could be a game's constant, so it is left to `as_uncounted_dice`. Nothing but dice takes ( or =.
        is_no_name = _MODIFIER.fullmatch(self.next) or self.tokens[-2:-1] in (["("], ["="])
        uncounted = self.next == "d" or (self.next_modifier() == "df" and is_no_name)
        count = ONE if uncounted else self.atom()
        if self.modifier("df"):
            dice = Dice(count, Number(3), fate=True)
        elif self.accept("d"):
            dice = self.kind_of_die(count)
        else:
            return count
        if self.modifier("r"):
            raise FormulaError(
                "'r' rerolls once in some tools and again and again in others. "
                "Write ro for once (2d6ro=1), or rr (2d6rr=1)."
            )
        if kind := self.modifier("ro", "rr"):
            dice = replace(dice, reroll=self.faces(kind, self.accept(*_SIGNS)), once=kind == "ro")
        doubled = self.next.startswith("!!")
        if self.next.startswith("!") and self.next != "!=":
            dice = replace(dice, explode=self.exploding(dice, self.tokens.pop().lstrip("!")))
        _refuse_missing_faces(dice, dice.explode)
        dice = self.limited(dice)
        bare_drop = self.next == "d"
        steps, (successes, failures) = self.steps(), self.counting()
        _refuse_missing_faces(dice, successes)
        _refuse_missing_faces(dice, failures)
        match dice.count, steps:
            case Number(rolled), [KeepStep(amount=Number(dropped)), *_] if bare_drop and dropped >= rolled:
                raise FormulaError(
                    f"the second 'd' drops {dropped} dice, which leaves none. "
                    "For a rolled number of dice write (1d4)d6, and to add dice 2d6 + d8."
                )
        if successes and dice.explode and (steps or doubled or dice.floor or dice.cap):
            raise FormulaError(
                "successes count each throw of an exploding die, so cannot go with keep, drop, min, max or '!!'. "
                "Leave one out."
            )
        if steps:
            return Keep(dice, steps, successes, failures)
        return replace(dice, successes=successes, failures=failures)

    def kind_of_die(self, count: Node) -> Dice:
        """Parses what follows the d: a number of sides, F, % or a list of faces."""
        if self.accept("f"):
            return Dice(count, Number(3), fate=True)
        if not self.accept("{"):
            return Dice(count, Number(100) if self.accept("%") else self.atom())
        if self.next == "}":
            raise FormulaError("the die has no faces. List them, as in 3d{0,0,1,2}.")
        faces = tuple(map(_signed_number, self.list_until("}")))
        if len(faces) > limits.FACES:
            raise FormulaError(f"a die lists {len(faces)} faces, past the limit of {limits.FACES}. List fewer.")
        return Dice(count, Number(len(faces)), listed=faces)

    def limited(self, dice: Dice) -> Dice:
        """Parses the `min` and `max` after dice, which may come in either order."""
        found: dict[str, Node] = {}
        while word := self.modifier("min", "max"):
            if word in found or not (self.next in ("(", "-") or self.next.isalnum() or self.next.isidentifier()):
                raise FormulaError(f"'{word}' after dice takes one number, the limit for each die, as in 8d6{word}2.")
            found[word] = self.face()
        return replace(dice, floor=found.get("min"), cap=found.get("max")) if found else dice

    def next_modifier(self) -> str:
        if match := _MODIFIER.fullmatch(self.next):
            return match[1]
        match = _AFTER_DICE.fullmatch(self.next)
        return match[1] or match[3] if match else "d" * (self.next == "d")

    def modifier(self, *wanted: str) -> str:
        if (word := self.next_modifier()) not in wanted:
            return ""
        self.tokens += split_again(self.tokens.pop().removeprefix(word))[::-1]
        return word

    def exploding(self, dice: Dice, sign: str) -> Faces:
        if dice.fate:
            raise FormulaError("Fate dice cannot explode. Leave out the '!'.")
        if sign or self.next[:1].isdecimal():
            return self.faces("!", sign)
        return Faces(_top_face(dice), _top_face(dice))

    def face(self) -> Node:
        return _signed_number(Binary("-", ZERO, self.atom())) if self.accept("-") else self.atom()

    def faces(self, modifier: str, sign: str) -> Faces:
        if not sign and (modifier in ("cs", "cf") or not self.next[:1].isdecimal()):
            raise FormulaError(
                f"'{modifier}' needs to know which faces. Write {modifier}=1, {modifier}<=2 or {modifier}>=5."
            )
        face = self.face()
        if sign in ("<", ">"):
            face = Binary("-" if sign == "<" else "+", face, ONE)
        return Faces(OPEN_LOW if "<" in sign else face, OPEN_HIGH if ">" in sign else face)

    def steps(self) -> tuple[KeepStep, ...]:
        steps = []
        while word := self.modifier(*_STEPS):
            steps.append(KeepStep(*_STEPS[word], self.amount()))
        return tuple(steps)

    def counting(self) -> tuple[Faces | None, Faces | None]:
        """The faces that are successes, and those that are failures."""
        successes = self.faces("cs", self.accept(*_SIGNS)) if self.modifier("cs") else None
        failures = self.faces("cf", self.accept(*_SIGNS)) if self.modifier("cf") else None
        if self.next_modifier() or (self.next.startswith("!") and self.next != "!="):
            raise FormulaError(_ORDER)
        if failures and not successes:
            raise FormulaError(
                "'cf' takes failures away from successes, so it follows 'cs', as in 5d10cs>=8cf<=1. "
                "To count the low dice alone, write 5d10cs<=1."
            )
        return successes, failures

    def list_until(self, closing: str) -> list[Node]:
        found = [self.either()]
        while self.accept(","):
            found.append(self.either())
        self.expect(closing)
        return found

    def group(self) -> Node:
        members = self.list_until("}")
        steps, (successes, failures) = self.steps(), self.counting()
        if len(members) == 1 and (steps or successes):
            raise FormulaError(
                "a group of one is ambiguous. Write 4d6kh3 to keep dice, or {1d8, 1d6}kh1 to keep totals."
            )
        if steps or successes:
            return Keep(Group(tuple(members)), steps, successes, failures)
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
        if self.next != "(":
            return self.variables[token] if owner is None and token in self.variables else Name(owner, token)
        if token not in FUNCTIONS:
            raise FormulaError(f"there is no function '{token}'. {suggest(token, FUNCTIONS)}")
        return Name(owner, token, self.arguments(token, 1)[0])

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
        found = self.list_until(")")
        if len(found) != count if count else len(found) < 2:
            raise FormulaError(f"{name}(…) takes {count or 'two or more'} value(s), not {len(found)}.")
        return found
