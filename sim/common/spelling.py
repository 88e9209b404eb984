"""Matches names whatever their letter case and spacing, so that "Long Sword" finds long_sword."""

from collections.abc import Collection
from functools import lru_cache
from unicodedata import normalize

from sim.common.caching import CACHE_SIZE

_JOINERS = dict.fromkeys(map(ord, "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"))


def caseless(text: str) -> str:
    """The text in a form that ignores letter case, and how Unicode encodes accents."""
    return normalize("NFC", normalize("NFD", text.translate(_JOINERS)).casefold())


def plain_letters(text: str) -> str:
    """Like `caseless`, and also turns full-width letters and ligatures into ordinary ones."""
    return caseless(normalize("NFKC", text))


@lru_cache(CACHE_SIZE)
def word_of(name: str) -> str:
    """The form that all spellings of a name share, and that formulas use: "Long Sword" gives long_sword."""
    return "_".join(plain_letters(name).split())


def spelled(name: str, known: Collection[str]) -> str:
    """The name as `known` spells it. An exact match wins. With no match, or several, it is returned unchanged."""
    if not isinstance(name, str) or name in known:
        return name
    word = word_of(name)
    matches = {each for each in known if word_of(each) == word}
    return matches.pop() if len(matches) == 1 else name
