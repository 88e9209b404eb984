"""Puts keys, and words such as "enemy", into the schema's own spelling."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from sim.common.spelling import spelled
from sim.game.schema.definition import PERSONAL_RULES, Character, Definition


@dataclass(frozen=True)
class _Shape:
    """What a value may be. A list has the shape of its items."""

    model: type[BaseModel] | None = None
    each: "_Shape | None" = None  # in a table whose keys are the designer's
    words: tuple[str, ...] = ()

    @property
    def keys(self) -> Mapping[str, "_Shape"]:
        return _keys_of(self.model) if self.model else {}

    def inside(self, key: str) -> "_Shape":
        return self.each or self.keys.get(key, _PLAIN)


_PLAIN, _GAME = _Shape(), _Shape(Definition)


def _shape_of(annotation: Any) -> _Shape:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return _Shape(words=tuple(part for part in parts if isinstance(part, str)))
    if origin is dict:
        return _Shape(each=_shape_of(parts[1]))
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return _Shape(annotation)
    return next((shape for shape in map(_shape_of, parts) if shape != _PLAIN), _PLAIN)


@cache
def _keys_of(model: type[BaseModel]) -> dict[str, _Shape]:
    hints = get_type_hints(model)
    more = ("include",) if model is Definition else ("like", *PERSONAL_RULES) if model is Character else ("like",)
    fields = {field.alias or name: _shape_of(hints[name]) for name, field in model.model_fields.items()}
    return dict.fromkeys(more, _PLAIN) | fields


def with_keywords(part: dict[str, Any], under: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A file's values. Its ids take the spelling that they have in `under`."""
    done: dict[str, Any] = _spelled(part, _GAME, under)
    return done


def _spelled(value: Any, shape: _Shape, under: Any) -> Any:
    if isinstance(value, str):
        return spelled(value, shape.words) if shape.words else value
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
    shape, steps = _GAME, list[str]()
    holder: Any = tree
    for step in map(str, place):
        if step.isdecimal() and not shape.each:
            holder = holder[int(step)] if isinstance(holder, list) and int(step) < len(holder) else None
        else:
            holder = holder if isinstance(holder, dict) else {}
            step = spelled(step, [*holder, *shape.keys, *_attributes(tree)] if not shape.each else holder)
            shape, holder = shape.inside(step), holder.get(step)
        steps.append(step)
    return tuple(steps), _spelled(value, shape, holder)


def _attributes(tree: dict[str, Any]) -> list[str]:
    names = tree["rules"].get("attributes") if isinstance(tree.get("rules"), dict) else None
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []
