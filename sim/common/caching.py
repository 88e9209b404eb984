"""Bounded memories for work that many scenarios and versions of a game repeat. Threads may share them."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

K = TypeVar("K")
V = TypeVar("V")
F = TypeVar("F", bound=Callable[..., Any])
CACHE_SIZE = 20_000  # entries in one memory


class BoundedCache(dict[K, V]):
    """A dict that starts afresh when it is full."""

    def keep(self, key: K, value: V) -> V:
        """Returns the value that the key then has, which may be another thread's."""
        if len(self) >= CACHE_SIZE:
            self.clear()
        return self.setdefault(key, value)


def cache_by_identity(function: F) -> F:
    """As `lru_cache`, where the first argument is part of a game, which never changes but has no hash."""
    found: BoundedCache[Hashable, tuple[Any, object]] = BoundedCache()

    @wraps(function)
    def recall(part: object, *rest: Hashable) -> Any:
        key = (id(part), rest)  # the part is kept too, so that no other can come to have its id
        return (found.get(key) or found.keep(key, (function(part, *rest), part)))[0]

    return cast(F, recall)
