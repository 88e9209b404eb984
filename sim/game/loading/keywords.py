"""Rewrites keys and fixed words in the schema's own spelling: `Target = "Other Ally"` as `target = "other_ally"`."""

from collections.abc import Iterable, Mapping
from typing import Any

from sim.common.spelling import spelled
from sim.game.schema.shapes import GAME_SHAPE, ValueShape


def with_keywords(part: dict[str, Any], under: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A copy of one file's values, respelt. An id that is also in `under` takes the spelling that it has there."""
    done: dict[str, Any] = _spelled(part, GAME_SHAPE, under)
    return done


def _spelled(value: Any, shape: ValueShape, under: Any) -> Any:
    if isinstance(value, str):
        return spelled(value, shape.choices) if shape.choices else value
    if isinstance(value, list):
        return [_spelled(item, shape, None) for item in value]
    if not isinstance(value, dict):
        return value
    under, done = under if isinstance(under, dict) else {}, {}
    known = {**under, **shape.keys} if under else shape.keys
    for written, inner in value.items():
        key = spelled(written, known)
        key = written if key in value or key in done else key  # one spelling must not hide another's value
        done[key] = _spelled(inner, shape.inside(key), under.get(key))
    return done


def spelled_change(tree: dict[str, Any], place: Iterable[str | int], value: Any) -> tuple[tuple[str, ...], Any]:
    """An override's path and value, as the schema and the game spell them."""
    shape, steps = GAME_SHAPE, list[str]()
    holder: Any = tree
    for step in map(str, place):
        if step.isdecimal() and not shape.each:
            holder = holder[int(step)] if isinstance(holder, list) and int(step) < len(holder) else None
        else:
            holder = holder if isinstance(holder, dict) else {}
            step = spelled(step, [*holder, *shape.keys, *_stats(tree)] if not shape.each else holder)
            shape, holder = shape.inside(step), holder.get(step)
        steps.append(step)
    return tuple(steps), _spelled(value, shape, holder)


def _stats(tree: dict[str, Any]) -> list[str]:
    names = tree["rules"].get("attributes") if isinstance(tree.get("rules"), dict) else None
    derived = list(tree["derived"]) if isinstance(tree.get("derived"), dict) else []
    return derived + ([name for name in names if isinstance(name, str)] if isinstance(names, list) else [])
