"""Formats numbers and lists for sentences and tables."""

import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def _rounded(value: float, places: int) -> str:
    """Rounds a half away from zero, as a spreadsheet does, even if floating point left it slightly short."""
    nudge = min(abs(value) * 1e-12, 10.0 ** -(places + 3))
    return f"{value + nudge if value >= 0 else value - nudge:z,.{places}f}"


def percent(rate: float, places: int = 1) -> str:
    """A rate as a percentage. One that would round to 0% or 100% is shown as <0.1% or >99.9%."""
    step, text = 10.0**-places, _rounded(rate * 100, places)
    if 0 < rate < 1 and float(text) in (0, 100):
        return f"<{step:.{places}f}%" if rate < 0.5 else f">{100 - step:.{places}f}%"
    return f"{text}%"


def rough_percent(rate: float, places: int = 0) -> str:
    """A sampled rate shown without its interval. It is never 0% or 100%, which sampling cannot prove."""
    return percent(min(max(rate, 1e-12), 1 - 1e-12), places)


def places_for(low: float, high: float) -> int:
    """Enough decimals that the ends of an interval differ."""
    return next((places for places in range(1, 6) if (high - low) * 100 >= 2 * 10.0**-places), 6)


def rate_with_bounds(rate: float, low: float, high: float) -> str:
    places = places_for(low, high)
    value, least, most = (percent(each, 0 if each in (0, 1) else places) for each in (rate, low, high))
    return f"{value} ({least} to {most})"


def points(difference: float) -> str:
    return f"{difference * 100:g} points"


def points_with_bounds(difference: float, low: float, high: float, unit: str = " points") -> str:
    """A difference of two rates in percentage points, such as "2.5 points (1.0 to 4.0)"."""
    value, least, most = (_rounded(each * 100, places_for(low, high)) for each in (difference, low, high))
    return f"{'+' * (not unit and difference > 0)}{value}{unit} ({least} to {most})"


def number(value: float, places: int | None = None) -> str:
    """A number rounded for reading. One that would round to zero is shown as <0.01."""
    places = (2 if abs(value) < 10 else 1) if places is None else places
    text = _rounded(value, places)
    if value and not text.strip("-0."):
        return f"{'<' if value > 0 else '>-'}{10.0**-places:.{places}f}"
    return text


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def some_of(items: Sequence[str], most: int = 8) -> str:
    return listed(items if len(items) <= most + 1 else [*items[:most], f"{len(items) - most} more"])


def numbered(names: Sequence[str]) -> list[str]:
    """Numbers the names that repeat: goblin, goblin, wolf gives goblin 1, goblin 2, wolf."""
    return [
        f"{name} {names[: place + 1].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def printable(text: str) -> str:
    """Escapes the characters that a terminal would obey or that XML forbids, such as ESC."""
    return _UNPRINTABLE.sub(lambda letter: repr(letter[0])[1:-1], text)
