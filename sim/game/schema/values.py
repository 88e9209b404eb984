"""The types of value that the schema's keys take, such as formulas, counts and seconds."""

import math
import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from sim.formulas.limits import ADVANTAGE
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tokens import decimal_error
from sim.formulas.syntax.tree import FormulaError
from sim.game import limits

T = TypeVar("T")


class SchemaModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
    notes: str = ""


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"a number belongs here, not {str(value).lower()}.")
    return value


def as_formula(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    try:
        if isinstance(value, float) and math.isfinite(value):
            raise decimal_error(f"{value:f}".rstrip("0"))
        if isinstance(value, bool) or not isinstance(value, int | str):
            raise ValueError('a whole number or a formula in quotes belongs here, such as "1d6 + 2".')
        parse(str(value))
    except FormulaError as error:
        raise ValueError(f'in "{str(value)[:80]}", {error}') from None
    return str(value)


def ticks(seconds: float) -> int:
    return round(seconds * limits.TICKS_PER_SECOND)


def _whole_ticks(seconds: float) -> float:
    if abs(seconds * limits.TICKS_PER_SECOND - ticks(seconds)) > 1e-9:
        nearest = ticks(seconds) / limits.TICKS_PER_SECOND
        raise ValueError(f"the clock is exact to 0.05 s, so {seconds} cannot be played. Try {nearest}.")
    return seconds


def as_span(value: Any) -> float | str:
    """Validates seconds gained or lost, which are a fraction such as 0.5, or a formula in whole seconds."""
    if not isinstance(value, float):
        return as_formula(value)
    if not abs(value) <= limits.SECONDS:
        raise ValueError(f"{value} is past the limit of {limits.SECONDS} seconds.")
    return _whole_ticks(value)


def as_advantage(value: Any) -> int | str:
    """Validates points of advantage, which are a whole number or a formula."""
    text = as_formula(value)
    if not re.fullmatch(r"\s*[+-]?[0-9]+\s*", text):
        return text
    if abs(int(text)) > ADVANTAGE:
        raise ValueError(f"{text} is past the limit. Keep it within -{ADVANTAGE} to {ADVANTAGE}.")
    return int(text)


def as_cost(value: Any) -> str | tuple[str, str]:
    """Validates what a skill costs of a resource: a formula, or the least and the most that its user may spend."""
    if not isinstance(value, list | tuple):
        return as_formula(value)
    if len(value) != 2:
        raise ValueError("a range has two ends. Write the least and the most, as in [1, 4].")
    return as_formula(value[0]), as_formula(value[1])


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def table_from(key: str) -> BeforeValidator:
    """Lets a bare name stand for a table with that one key: "goblin" for { who = "goblin" }."""

    def expand(value: Any) -> Any:
        return {key: value} if isinstance(value, str) else value

    return BeforeValidator(expand)


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"the smaller number comes first. Write [{pair[1]:g}, {pair[0]:g}].")
    return pair


def levels_in(text: str) -> range:
    """One level, or a range as in `--for`: 1..10, or 1..9:2 for every second one."""
    if not (match := re.fullmatch(r" *(\d{1,9})(?:\.0| *\.\. *(\d{1,9})(?: *: *(\d{1,9}))?)? *", text)):
        if re.search(r"\d *([-–,]|to)|\.\.", text):
            raise ValueError("write a range as 1..5, or name each level, with commas, as in 1,3,5.")
        raise ValueError(f"give a whole number from 1 to {limits.LEVEL:,}.")
    first, last, step = int(match[1]), int(match[2] or match[1]), int(match[3] or 1)
    if not all(1 <= each <= limits.LEVEL for each in (first, last, step)):
        raise ValueError(f"give a whole number from 1 to {limits.LEVEL:,}.")
    if first > last:
        raise ValueError(f"the lower level comes first. Write {last}..{first}.")
    return range(first, last + 1, step)


def _as_levels(value: Any) -> list[str]:
    texts = [part.strip() for each in (value if isinstance(value, list) else [value]) for part in str(each).split(",")]
    for text in texts:
        levels_in(text)
    return texts


_Number = BeforeValidator(_not_a_flag)
FormulaText = Annotated[str, PlainValidator(as_formula)]
SecondsOrFormula = Annotated[float | str, PlainValidator(as_span)]
WholeNumber = Annotated[int, Field(ge=-limits.AMOUNT, le=limits.AMOUNT), _Number]
Count = Annotated[int, Field(ge=0, le=limits.AMOUNT), _Number]
Signed = Annotated[float, Field(ge=-limits.AMOUNT, le=limits.AMOUNT), _Number]
Measure = Annotated[float, Field(ge=0, le=limits.AMOUNT), _Number]
Seconds = Annotated[float, Field(ge=0, le=limits.SECONDS), _Number, AfterValidator(_whole_ticks)]
Point = tuple[Signed, Signed]
Interval = Annotated[tuple[Signed, Signed], AfterValidator(_ascending)]
Many = Annotated[list[T], BeforeValidator(_as_list)]  # a lone value counts as a list of one
LevelList = Annotated[list[int | str], BeforeValidator(_as_levels)]
AdvantageCount = Annotated[WholeNumber, Field(ge=-ADVANTAGE, le=ADVANTAGE)]
AdvantageOrFormula = Annotated[int | str, PlainValidator(as_advantage)]
Cost = Annotated[str | tuple[str, str], PlainValidator(as_cost)]
Side = Literal["party", "foes"]
