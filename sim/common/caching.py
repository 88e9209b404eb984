"""Caches of limited size, for work that many scenarios and versions of a game repeat. Threads may share them."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

K = TypeVar("K")
V = TypeVar("V")
F = TypeVar("F", bound=Callable[..., Any])
CACHE_SIZE = 20_000  # entries in one cache


class BoundedCache(dict[K, V]):
    """A dict that empties itself when it is full."""

    def keep(self, key: K, value: V) -> V:
        """Stores the value, unless another thread has just stored one under that key. Returns the stored value."""
        if len(self) >= CACHE_SIZE:
            self.clear()
        return self.setdefault(key, value)


def cache_by_identity(function: F) -> F:
    """Like `lru_cache`, for a first argument that never changes but cannot be hashed, such as a skill."""
    found: BoundedCache[Hashable, tuple[Any, object]] = BoundedCache()

    @wraps(function)
    def cached(part: object, *rest: Hashable) -> Any:
        key = (id(part), rest)  # the cache holds `part` too, so that its id is never reused
        return (found.get(key) or found.keep(key, (function(part, *rest), part)))[0]

    return cast(F, cached)
