"""A JSON Schema of game files, from which an editor completes and checks keys. It keeps to draft 4, as Taplo does."""

import re
from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, PlainValidator
from pydantic.fields import FieldInfo

from sim.common.files import DOCS
from sim.common.wording import listed
from sim.game.game import Game
from sim.game.loading.overrides import MAY_BE_LIKE
from sim.game.schema.definition import MODIFIABLE, PERSONAL_RULES, Character, Definition, Formulas, Modifiers
from sim.game.schema.effects import EFFECT_OPTIONS, Effect
from sim.game.schema.values import FormulaText, Many, WholeNumber, as_cost, as_span
from sim.version import __version__

NAME = "game.schema.json"
MARK = "Written by sim init"
Schema = dict[str, Any]
_TYPES = {bool: "boolean", str: "string", float: "number"}
_ENDS = {"ge": "minimum", "le": "maximum"}
_SHORT_FORMS = {"Priority", "Placement", "Onlooker"}  # a bare name may stand for one
# The manual's tables describe the keys. Each model's are under these headings of these pages.
_GAME_FILES = {
    **{"Definition": "Game files", "Weapon": "Gear", "Character": "Characters", "Encounter": "Encounters"},
    **{"Skill": "Areas|Skills", "Effect": "Effects|Areas", "Condition": "Conditions", "Armor": "Conditions"},
    **{"Resource": "Resources", "Derived": "Derived values", "Allowed": "Limits on a class"},
    **{"Target": "Targets"},
}
_MANUAL = {model: ("game-files", headings) for model, headings in _GAME_FILES.items()} | {
    **{"Priority": ("agents", "Priority lists"), "Rules": ("rules", ".*"), "Feat": ("adventures", "Feats")},
    **{"Challenge": ("adventures", "Challenges"), "Step": ("adventures", "Adventures")},
}


def schema_of(game: Game) -> Schema:
    """The game gives it the attributes and derived values that its characters may have."""
    writer = _Writer(game.rules.attributes, list(game.data.derived))
    top = writer.table(Definition)
    return {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "title": "A balance-sim game file",
        "description": f"{MARK}, version {__version__}. 'sim init DIR --schema' writes it afresh.",
        **top,
        "definitions": writer.definitions,
    }


def _descriptions(model: str) -> dict[str, str]:
    if model not in _MANUAL:
        return {}
    page, headings = _MANUAL[model]
    found: dict[str, str] = {}
    for section in re.split(
        r"^#+ ", (DOCS / "reference" / f"{page}.md").read_text(encoding="utf-8"), flags=re.MULTILINE
    ):
        for line in section.splitlines() if re.match(f"({headings})\n", section) else ():
            cells = line.strip("| ").split(" | ")
            if line.startswith(("| `", "| † `")) and len(cells) > 1:
                keys = re.findall(r"`(\w+)", cells[0])
                meaning = re.sub(r"\[([^]]+)\]\([^)]*\)", r"\1", cells[2 if model == "Challenge" and cells[2:] else 1])
                lead = f"{cells[0].strip('† ')}: " * (len(keys) > 1) + "In the core rules: " * (model == "Rules")
                found = dict.fromkeys(keys, lead + meaning.strip("| ")) | found
    return found


def _options_of_effects() -> dict[str, str]:
    """For the keys that the manual's tables name only beside their effects."""
    options = {option for each in EFFECT_OPTIONS.values() for option in each}
    kinds = {option: [f"`{kind}`" for kind, each in EFFECT_OPTIONS.items() if option in each] for option in options}
    return {option: f"An option of {listed(each)}" for option, each in kinds.items()}


def _any_case(words: Iterable[str]) -> str:
    def either(letter: str) -> str:
        return "[_ ]" if letter in "_ " else f"[{letter}{letter.upper()}]" if len(letter.upper()) == 1 else letter

    return f"^({'|'.join(''.join(map(either, word)) for word in words)})$"


def _closed(properties: Schema) -> Schema:
    """Nothing is required, since an entry may add to the core's or be like another."""
    others: Schema = {_any_case([key]): {} for key in properties}
    return {"type": "object", "properties": properties, "patternProperties": others, "additionalProperties": False}


class _Writer:
    def __init__(self, attributes: list[str], derived: list[str]) -> None:
        self.attributes, self.derived, self.definitions = attributes, derived, dict[str, Schema]()
        hints = get_type_hints(Definition)
        self.may_be_like = {get_args(hints[section])[1] for section in MAY_BE_LIKE}

    def table(self, model: type[BaseModel]) -> Schema:
        hints, meanings = get_type_hints(model, include_extras=True), _descriptions(model.__name__)
        keys = {field.alias or name: self.schema(hints[name]) for name, field in model.model_fields.items()}
        if model is Definition:
            keys["include"] = self.schema(Many[str])
        if model is Character:
            rules = get_type_hints(Formulas, include_extras=True)
            keys |= {name: self.schema(rules[name]) for name in PERSONAL_RULES}
            keys |= {name: self.schema(FormulaText) for name in self.derived}
            keys |= {name: self.schema(WholeNumber) for name in self.attributes}
            meanings = _descriptions("Rules") | meanings
            meanings |= dict.fromkeys(self.derived, "The character's own formula for this derived value")
        if model is Effect:
            meanings = _options_of_effects() | meanings
        if issubclass(model, Modifiers):
            span = keys["modify"]["additionalProperties"]
            keys["modify"] = _closed(dict.fromkeys((*MODIFIABLE, *self.attributes, *self.derived), span))
        if model in self.may_be_like:
            keys["like"] = {"type": "string", "description": "The entry to start from"}
        for key, meaning in meanings.items():
            if key in keys and meaning:
                keys[key] = ({"allOf": [keys[key]]} if "$ref" in keys[key] else keys[key]) | {"description": meaning}
        return _closed(keys)

    def schema(self, annotation: Any) -> Schema:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.annotated(parts[0], parts[1:])
        if origin in (Union, UnionType):
            choices = [self.schema(part) for part in parts if part is not NoneType]
            return choices[0] if len(choices) == 1 else {"anyOf": choices}
        if origin is Literal:
            other_case = {"type": "string", "pattern": _any_case(map(str, parts))}
            return {"anyOf": [{"enum": list(parts)}, other_case]} if isinstance(parts[0], str) else {"enum": [True]}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.schema(parts[1])}
        if origin is list:
            return {"type": "array", "items": self.schema(parts[0])}
        if origin is tuple:
            return {"type": "array", "items": self.schema(parts[0]), "minItems": len(parts), "maxItems": len(parts)}
        if annotation is int:
            return {"type": "number", "multipleOf": 1}
        if annotation in _TYPES:
            return {"type": _TYPES[annotation]}
        return {} if annotation is Any else self.reference(annotation)

    def annotated(self, inner: Any, marks: tuple[Any, ...]) -> Schema:
        for mark in marks:
            if isinstance(mark, PlainValidator):
                value = {"type": ["string", "number"], **({} if mark.func is as_span else {"multipleOf": 1})}
                pair = {"type": "array", "items": value, "minItems": 2, "maxItems": 2}
                return {"anyOf": [value, pair]} if mark.func is as_cost else value
        schema = self.schema(inner)
        if get_origin(inner) is list:  # a lone value counts as a list of one
            return {"anyOf": [schema, schema["items"]]}
        for limit in (limit for mark in marks if isinstance(mark, FieldInfo) for limit in mark.metadata):
            schema |= {key: getattr(limit, end) for end, key in _ENDS.items() if hasattr(limit, end)}
        return schema

    def reference(self, model: type[BaseModel]) -> Schema:
        name = model.__name__
        if name not in self.definitions:
            self.definitions[name] = {}  # an effect holds effects
            self.definitions[name] = self.table(model) | (
                {"type": ["object", "string"]} if name in _SHORT_FORMS else {}
            )
        return {"$ref": f"#/definitions/{name}"}
