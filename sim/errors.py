"""The error for input that a designer can fix."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 50  # more than any entry has keys


class InputError(Exception):
    """Bad input. The message names the file, the place in it and the likely fix."""


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` is most likely a misspelling of, if any is close."""
    folded = {name.casefold(): name for name in known}
    started = [name for name in folded if len(word) > 2 and name.startswith(word.casefold())]
    near = [] if len(started) == 1 else get_close_matches(word.casefold(), folded, n=1, cutoff=0.7)
    matches = near or sorted(started, key=len)
    return folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists some."""
    names = sorted(set(known))
    if match := closest(word, names):
        return f"Did you mean '{match}'?"
    if not names:
        return "None is defined yet."
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return f"Choose from: {', '.join(names[:_MOST_LISTED])}{more}."
