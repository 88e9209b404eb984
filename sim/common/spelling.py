"""When two spellings are one name."""

from collections.abc import Collection
from functools import lru_cache
from unicodedata import normalize

from sim.common.caching import CACHE_SIZE

_JOINERS = dict.fromkeys(map(ord, "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"))


def caseless(text: str) -> str:
    """The same for any letter case, and for any way of encoding the same letters."""
    return normalize("NFC", normalize("NFD", text.translate(_JOINERS)).casefold())


def plain_letters(text: str) -> str:
    """Caseless, and with full-width letters and ligatures as ordinary ones."""
    return caseless(normalize("NFKC", text))


@lru_cache(CACHE_SIZE)
def word_of(name: str) -> str:
    """What all spellings of a name come to. It is also how a formula writes it, with _ for a space."""
    return "_".join(plain_letters(name).split())


def spelled(name: str, known: Collection[str]) -> str:
    """The known spelling of a name. An exact one wins, and a name that fits none or several stays as it is."""
    if not isinstance(name, str) or name in known:
        return name
    word = word_of(name)
    matches = {each for each in known if word_of(each) == word}
    return matches.pop() if len(matches) == 1 else name
