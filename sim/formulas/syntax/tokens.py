"""Splits a formula into words, and refuses what other dice tools would read differently."""

import re
import unicodedata
from fractions import Fraction

from sim.common.spelling import caseless
from sim.formulas import limits
from sim.formulas.syntax.tree import FormulaError

KEYWORDS = frozenset({"adv", "dis", "d", "df", "and", "or", "not", "if", "min", "max", "abs", "ceil", "floor"})
FUNCTIONS = ("bonus", "rating", "has", "min", "max", "abs", "ceil", "floor", "if", "allies_within", "enemies_within")
_MINUSES, _TIMES = "−–—\N{HYPHEN}", "×✕·\N{BULLET OPERATOR}\N{DOT OPERATOR}\N{ASTERISK OPERATOR}"
_SIGNS = dict.fromkeys(_MINUSES, "-") | dict.fromkeys(_TIMES, "*") | {"÷": "/", "≥": ">=", "≤": "<=", "≠": " != "}
_TYPOGRAPHIC = str.maketrans(_SIGNS)
_TOKEN = re.compile(
    r"""[0-9]*\.[0-9]+ | [0-9]+
      | has\s*\([^()]*\)
      | (?:adv|dis|d)(?![^\W\d])
      | [^\W\d](?:\w|[^\x00-\x7f\s])*  # \w leaves out the vowel signs of many scripts
      | !!?(?:[<>=]=|[<>]) | !! | [<>=!]= | \S""",
    re.VERBOSE,
)
_AMBIGUOUS = {
    r"!\s+[<>=]": "a comparison after '! ' could choose the faces that explode, or test the total. "
    "For the faces write 1d10!>=9, and for the total (1d10!) >= 9.",
    r"(?<![^\W\d])d\s*(\d+|%|\{[^{}]*\})!=(?!=)": "'!=' straight after dice could mean either of two things. "
    "To explode on a face write 1d6!==6, and for 'is not' write 1d6 != 6.",
    r"(?<![^\W\d])(adv|dis)\s+-\d": "a minus that touches a number could be the amount of advantage, or be taken off. "
    "Write 3d6 dis 1 for one, and 3d6 adv - 1 for the other.",
    r"d\s*\{[^{}]*(\.\.|:)": "a die's own faces are listed one by one, with commas. Write them as in 3d{0,0,1,2}.",
    r"^/[a-z]+\s|^\[\[|\d\s*\[[a-z ]+\]|^[\"“]": "this has a chat command, a label or quotation marks in it. "
    "Give the dice alone, as in 1d20 + 5.",
}
_ANYDICE = {
    r"(\d*d\d+)d(\d+)": r"(\1)d\2",
    r"(?<![<>!=])=(?!=)": "==",
    r"\[highest (\d+) of (\d+d\d+)\]": r"\2kh\1",
    r"\[lowest (\d+) of (\d+d\d+)\]": r"\2kl\1",
    r"(\d+)d\[explode 1?d(\d+)\]": r"\1d\2!",
    r"\[explode (1?d\d+)\]": r"\1!",
    r"\[(highest|lowest) of ([^\[\]]+?) and ([^\[\]]+)\]": lambda m: (
        f"{'max' if m[1] == 'highest' else 'min'}({m[2]}, {m[3]})"
    ),
    r"^output\s+|\s+named\s+\".*\"$": "",
}


def tokens_of(text: str) -> list[str]:
    # Full-width letters and odd spaces become plain ones, but a raised 2 must not become a digit.
    text = "".join(
        letter if unicodedata.category(letter) == "No" else unicodedata.normalize("NFKC", letter) for letter in text
    )
    text = caseless(text.translate(_TYPOGRAPHIC)).strip()
    if len(text) > 50 * limits.TOKENS or len(tokens := _TOKEN.findall(text)) > limits.TOKENS:
        raise FormulaError(f"the formula has more than {limits.TOKENS} parts. Shorten it.")
    if not tokens:
        raise FormulaError("the formula is empty. Write a number or dice, such as 1d6 + 2.")
    if re.match(r"output\s+[\w(\[]", text) or re.search(
        r"\[\s*(highest|lowest|middle|explode|count|absolute)\b|\d@", text
    ):
        raise FormulaError(f"this looks like AnyDice, and the spelling here differs. {_from_anydice(text[:200])}")
    for pattern, problem in _AMBIGUOUS.items():
        if re.search(pattern, text):
            raise FormulaError(problem)
    return tokens


def _from_anydice(text: str) -> str:
    text = " ".join(text.split())
    for pattern, spelling in _ANYDICE.items():
        text = re.sub(pattern, spelling, text)  # type: ignore[call-overload]
    if re.search(r"[\[@\"]|output", text):
        return "Leave out 'output', and write 4d6kh3 to keep the highest 3, 1d6! to explode and 6d6cs>=5 to count."
    return f"Write {text}"


def split_again(text: str) -> list[str]:
    return _TOKEN.findall(text)


def decimal_error(text: str) -> FormulaError:
    ratio = Fraction(text[:30]).limit_denominator(1000)
    return FormulaError(
        f"{text} is a decimal, and formulas use whole numbers. "
        f"Write '* {ratio.numerator} / {ratio.denominator}' in place of '* {text}', or swap the two numbers to divide."
    )
