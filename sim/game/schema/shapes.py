"""The schema's type annotations in a simple form, for code that walks a game's values before they are validated."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from sim.game.schema.definition import PERSONAL_RULES, Character, Definition
from sim.game.schema.names import NameOf


@dataclass(frozen=True)
class ValueShape:
    """What may be written under one key. A list has the shape of its items."""

    model: type[BaseModel] | None = None  # for a table with fixed keys, such as a skill
    each: "ValueShape | None" = None  # for a table whose keys the designer chooses: the shape of every value
    choices: tuple[str, ...] = ()  # fixed words, such as "enemy" and "ally"
    names: str | None = None  # the kind of thing that text here names
    keys_name: str | None = None  # the kind of thing that the keys of a table here name

    @property
    def keys(self) -> Mapping[str, "ValueShape"]:
        return _keys_of(self.model) if self.model else {}

    def inside(self, key: str) -> "ValueShape":
        return self.each or self.keys.get(key, PLAIN)


PLAIN, GAME_SHAPE = ValueShape(), ValueShape(Definition)


def _shape_of(annotation: Any) -> ValueShape:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        shape, kinds = _shape_of(parts[0]), [mark.kind for mark in parts[1:] if isinstance(mark, NameOf)]
        return replace(shape, names=kinds[0]) if kinds else shape
    if origin is Literal:
        return ValueShape(choices=tuple(part for part in parts if isinstance(part, str)))
    if origin is dict:
        return ValueShape(each=_shape_of(parts[1]), keys_name=_shape_of(parts[0]).names)
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return ValueShape(annotation)
    return next((shape for shape in map(_shape_of, parts) if shape != PLAIN), PLAIN)


@cache
def _keys_of(model: type[BaseModel]) -> dict[str, ValueShape]:
    """The model's keys as files write them, with those that loading deals with before the schema sees them."""
    hints = get_type_hints(model, include_extras=True)
    more = ("include",) if model is Definition else ("like", *PERSONAL_RULES) if model is Character else ("like",)
    fields = {field.alias or name: _shape_of(hints[name]) for name, field in model.model_fields.items()}
    return dict.fromkeys(more, PLAIN) | fields
