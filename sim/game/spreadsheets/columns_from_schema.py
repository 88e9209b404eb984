"""Works out the columns of a game's spreadsheets from the schema.

To add a column, add a key to its class in `sim/game/schema/`. Nothing here needs to change, unless the key holds free
text (`_PROSE`) or a new form of value.
"""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from sim.game.schema.definition import NEWER_KEYS, PERSONAL_RULES, SECTIONS, WEAPON_COSTS, Definition
from sim.game.schema.values import as_cost, as_formula, as_span

GAME = "game"  # the sheet of what stands at the top of a game file
KEYED = (GAME, "rules", "constants", "relationships")  # a row is a name and its value
SHEETS = (GAME, "rules", *SECTIONS, "relationships")
NOUNS = SECTIONS | {GAME: "setting", "rules": "rule", "relationships": "relationship"}
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
_PROSE = ("notes", "name", "title", "ruling", "reason")


class Form(Enum):
    PROSE = auto()
    WORD = auto()
    FLAG = auto()
    NUMBER = auto()
    FORMULA = auto()
    LOOSE = auto()  # a number or text, which the game keeps just as it is given
    COST = auto()  # a formula, or a range between two
    PAIR = auto()
    WORDS = auto()
    GROUPS = auto()
    TABLES = auto()
    TABLE = auto()


@dataclass(frozen=True)
class CellKind:
    """What a cell holds."""

    form: Form
    choices: tuple[str, ...] = ()
    keys: "dict[str, CellKind]" = field(default_factory=dict)  # of a table
    others: "CellKind | None" = None  # under the keys that the designer names
    required: tuple[str, ...] = ()
    or_number: bool = False  # its column may instead be that of an attribute with the same name


def header_key(text: str) -> str:
    return re.sub(r"[\s_\u200b-]+", "_", text.casefold()).strip("_")


def _members(annotation: Any) -> list[Any]:
    """The types in a union. A formula is represented by the function that validates it."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        readers = [each.func for each in inner[1:] if getattr(each, "func", None) in (as_formula, as_span, as_cost)]
        return readers or _members(inner[0])
    if origin in (Union, UnionType):
        return [member for each in inner for member in _members(each)]
    return [] if annotation is NoneType else [annotation]


def _kind_of(annotation: Any) -> CellKind:
    members = _members(annotation)
    choices = tuple(word for each in members if get_origin(each) is Literal for word in get_args(each))
    first, origin = members[0], get_origin(members[0])
    if origin is list:
        item = _kind_of(get_args(first)[0]).form
        return CellKind({Form.TABLE: Form.TABLES, Form.WORDS: Form.GROUPS}.get(item, Form.WORDS))
    if origin is dict:
        return CellKind(Form.TABLE, others=_kind_of(get_args(first)[1]))
    if origin is tuple:
        return CellKind(Form.PAIR)
    if isinstance(first, type) and issubclass(first, BaseModel):
        return _table_of(first)
    if first is as_span or (int in members and str in members):
        return CellKind(Form.LOOSE)
    forms = {as_formula: Form.FORMULA, as_cost: Form.COST, bool: Form.FLAG, int: Form.NUMBER, float: Form.NUMBER}
    return CellKind(forms.get(first, Form.WORD), choices)


_TABLES: dict[type[BaseModel], CellKind] = {}


def _table_of(model: type[BaseModel]) -> CellKind:
    if model not in _TABLES:
        fields = {each.alias or name: each for name, each in model.model_fields.items()}
        required = tuple(key for key, each in fields.items() if each.is_required())
        # It is cached before it is filled, since effects hold effects.
        kind = _TABLES[model] = CellKind(Form.TABLE, required=required)
        for key, each in fields.items():
            kind.keys[key] = CellKind(Form.PROSE) if key in _PROSE else _kind_of(each.rebuild_annotation())
    return _TABLES[model]


@cache
def layout(section: str) -> CellKind:
    """The columns of a sheet of entries, or the rows of a keyed one."""
    if section == GAME:
        prose = CellKind(Form.PROSE)
        keys = {"name": prose, "notes": prose, "format": CellKind(Form.NUMBER), "include": CellKind(Form.WORDS)}
        return CellKind(Form.TABLE, keys=keys | {"core": CellKind(Form.FLAG)})
    whole = _kind_of(Definition.model_fields[section].rebuild_annotation())
    if section in KEYED or whole.others is None:
        return whole
    entry, loose = whole.others, CellKind(Form.LOOSE)
    keys = {"like": CellKind(Form.WORD)} | entry.keys
    if section == "characters":
        keys |= {key: replace(keys[key], or_number=True) for key in NEWER_KEYS if key in keys}
        return CellKind(Form.TABLE, keys=keys | dict.fromkeys(PERSONAL_RULES, loose), others=loose)
    return CellKind(Form.TABLE, keys=keys, required=entry.required + WEAPON_COSTS * (section == "weapons"))


def id_headers(section: str) -> tuple[str, ...]:
    """The headers that the column of ids may have, in order of preference."""
    noun = header_key(NOUNS[section])
    return "id", "name", "key", f"{noun}_id", f"{noun}_name", noun


def value_headers(section: str) -> list[str]:
    return ["value"] if section in KEYED else list(layout(section).keys)


@cache
def _header_words() -> set[str]:
    return {word for section in SHEETS for word in (*id_headers(section), *value_headers(section))}


def is_header_word(text: str) -> bool:
    return header_key(text.partition(".")[0]) in _header_words()
