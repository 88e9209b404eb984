"""Describes the form for each kind of entry. It is worked out from the game's JSON Schema, so a new key needs no code.

A field's `kind` is flag, value (typed in a box), values (several, with commas), list, table (a `model` with fixed
keys) or map (whose keys the designer chooses).
"""

from typing import Any

from pydantic import BaseModel

from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.schema.json_schema import Schema, schema_of
from sim.game.schema.shapes import GAME_SHAPE, ValueShape
from sim.game.versions.differences import as_written

Field = dict[str, Any]


class Forms:
    """`sections` has the field of each top-level key, and `models` the fields of each kind of table."""

    def __init__(self, game: Game) -> None:
        schema, self.models = schema_of(game), dict[str, dict[str, Field]]()
        self._definitions = schema["definitions"]
        self.sections = {key: self._field(each, GAME_SHAPE.inside(key)) for key, each in schema["properties"].items()}

    def _field(self, schema: Schema, shape: ValueShape) -> Field:
        choices = _choices_in(schema)
        field = {"help": schema.get("description", "").replace("`", "")}
        if listed := next((each for each in choices if each.get("type") == "array"), None):
            item = self._field(listed["items"], shape)
            if item["kind"] != "value":
                return field | {"kind": "list", "item": item}
            is_pair = "minItems" in listed
            return item | field | {"kind": "values", "is_pair": is_pair, "may_be_lone": is_pair and len(choices) > 1}
        if reference := next((each["$ref"] for each in choices if "$ref" in each), None):
            return field | self._table(reference.rpartition("/")[2], shape.model)
        if choices[0].get("type") == "object":
            each = choices[0]["additionalProperties"] or next(iter(choices[0]["properties"].values()))
            return field | {"kind": "map", "item": self._field(each, shape.inside("")), "names": shape.keys_name}
        words = [word for each in choices for word in each.get("enum", ())]
        types = [each["type"] for each in choices if "type" in each and "pattern" not in each]
        if types == ["boolean"] or words == [True]:
            return field | {"kind": "flag"}
        is_formula = ["string", "number"] in types
        field |= {"kind": "value", "words": words, "only_words": bool(words) and not types, "names": shape.names}
        return field | {"takes_numbers": is_formula or "number" in types, "is_formula": is_formula}

    def _table(self, name: str, model: type[BaseModel] | None) -> Field:
        assert model, "the schema refers only to models"
        definition, declared = (
            self._definitions[name],
            {each.alias or key: each for key, each in model.model_fields.items()},
        )
        required = [key for key, each in declared.items() if each.is_required()]
        if name not in self.models:
            fields = self.models[name] = {}  # an effect holds effects
            for key, schema in definition["properties"].items():
                usual = declared[key].default if key in declared else None
                text = as_toml(as_written(usual)).strip('"') if isinstance(usual, str | int | float) else ""
                fields[key] = self._field(schema, ValueShape(model).inside(key)) | {"usual": text}
        # Some tables may be written as just the text of their first key, as "goblin:3" is.
        return {
            "kind": "table",
            "model": name,
            "required": required,
            "short": "string" in definition["type"] and next(key for key in declared if key != "notes"),
        }


def _choices_in(schema: Schema) -> list[Schema]:
    inner = schema.get("anyOf") or schema.get("allOf")
    return [choice for each in inner for choice in _choices_in(each)] if inner else [schema]
