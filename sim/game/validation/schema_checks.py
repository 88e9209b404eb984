"""Validates a tree of values against the schema, and turns pydantic's errors into messages for a designer."""

from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sim.common.caching import BoundedCache
from sim.errors import InputError, closest, suggest
from sim.game import limits
from sim.game.loading.sources import Origins, Place, Tree
from sim.game.schema.definition import MOMENTS, SECTIONS, Condition, Definition
from sim.game.schema.effects import EFFECT_OPTIONS
from sim.game.schema.shapes import GAME_SHAPE

_MOST_SHOWN = 10
# Versions of a game share one object for an entry that is written alike, and with it all that is cached about it.
_VALID: BoundedCache[str, BaseModel] = BoundedCache()
_KEPT = [section for section in SECTIONS if section != "constants"]
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "list": "a list in [ ]",
    "tuple": "two numbers in [ ]",
    "dict": "a table in { }",
    "model": "a table in { }",
}


def validate(tree: Tree, origins: Origins) -> Definition:
    for section in SECTIONS:
        if isinstance(tree.get(section), dict) and len(tree[section]) > limits.ENTRIES:
            raise origins.error((section,), f"more than the limit of {limits.ENTRIES:,}. Remove some.")
    written = {section: _as_written(section, tree) for section in _KEPT if isinstance(tree.get(section), dict)}
    known = {
        section: {name: _VALID.get(key) or tree[section][name] for name, key in keys.items()}
        for section, keys in written.items()
    }
    try:
        data = Definition.model_validate(tree | known)
    except ValidationError as error:
        raise InputError(describe(error, tree, origins)) from None
    for section, keys in written.items():
        for name, entry in getattr(data, section).items():
            _VALID.keep(keys[name], entry)
    return data


def _as_written(section: str, tree: Tree) -> dict[str, str]:
    return {name: f"{section} {entry!r}" for name, entry in tree[section].items()}


def describe(error: ValidationError, tree: Any, origins: Origins, under: Place = ()) -> str:
    faults = faults_in(error, tree, under).items()
    lines = list(dict.fromkeys(f"{origins.locate(place)}: {problem}" for place, problem in faults if problem))
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [f"… and {len(lines) - _MOST_SHOWN} more, which 'sim lint' lists."]
    return "\n".join(lines)


def faults_in(error: ValidationError, tree: Any, under: Place = ()) -> dict[Place, str]:
    """The problem at each place. It is blank for a key that is missing only because it is misspelt."""
    details: dict[Place, list[ErrorDetails]] = {}
    for detail in sorted(error.errors(), key=lambda detail: detail["type"] == "missing"):
        details.setdefault((*under, *_written_place(detail, tree)), []).append(detail)
    faults, meant = {}, set()
    for place, (first, *others) in details.items():
        if first["type"] == "extra_forbidden":
            meant.add((*place[:-1], closest(str(place[-1]), _keys_beside(place))))
        # A value that may be a number or a word gets an error for each.
        words = [other["ctx"]["expected"] for other in others if other["type"] == "literal_error" != first["type"]]
        problem = _problem(first, place) + (f" It may also be {words[0]}." if words else "")
        faults[place] = "" if first["type"] == "missing" and place in meant else problem
    return faults


def _written_place(detail: ErrorDetails, tree: Any) -> Place:
    """The error's location, less the labels that pydantic adds for the members of a union."""
    place: list[str | int] = []
    for step in detail["loc"]:
        if isinstance(tree, dict) and isinstance(step, str):
            tree = tree.get(step)
        elif isinstance(tree, list) and isinstance(step, int) and step < len(tree):
            tree = tree[step]
        else:
            continue
        place.append(step)
    return tuple(place)


def _problem(detail: ErrorDetails, place: Place) -> str:
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        if place[0] == "skills" and len(place) == 3 and place[2] in EFFECT_OPTIONS:
            return f"this belongs in an effect. Write effects = [{{ {place[2]} = … }}], at effects.0.{place[2]}."
        if place[0] == "skills" and len(place) == 3 and place[2] in Condition.model_fields:
            return "this belongs in a condition. Put it in one, and name that as the skill's passive or apply it."
        return f"unknown key. {suggest(str(place[-1]), _keys_beside(place))}"
    if kind == "missing":
        return "this is missing. Add it." if isinstance(given, dict) else "two numbers in [ ] belong here."
    if kind == "value_error" and place[2:3] == ("incoming",) and isinstance(given, float):
        return f'write what the amount becomes, such as "amount / 2" or "amount * 3 / 2", not {given}.'
    if kind == "value_error":
        return str(context["error"])
    if kind == "literal_error":
        return f"{given!r:.60} is not one of the choices. Write {context['expected']}."
    if kind == "less_than_equal":
        return f"{given} is past the limit. The most is {context['le']:,g}."
    if kind == "greater_than_equal":
        return f"{given} is too low. The least is {context['ge']:,g}."
    if kind == "too_long":
        noun = "the table" if isinstance(given, dict) else "the list"
        return f"{noun} is past the limit of {context['max_length']} entries. Shorten it."
    if kind == "too_short":
        return "the list is empty. Add an entry."
    if kind.startswith(("model", "dict")) and (example := _example_for(place)):
        return f"keys and values in {{ }} belong here, such as {example}, not {given!r:.60}."
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return f"{expected} belongs here, not {given!r:.60}."
    return f"{detail['msg']}."


def _example_for(place: Place) -> str | None:
    key = next((step for step in reversed(place[2:]) if isinstance(step, str)), None)
    if key in ("effects", "on_object", "success", "failure", *MOMENTS):
        return '{ damage = "1d6 + 2" }'
    examples = {"modify": "{ defense = -1 }", "costs": "{ mana = 2 }", "resources": "{ mana = 20 }"}
    examples |= {"derived": '{ formula = "2 + level / 4" }', "zones": '{ condition = "mud", x = [0, 20], y = [0, 20] }'}
    return "{ max = 10 }" if place[0] == "resources" else examples.get(key or str(place[0]))


def _keys_beside(place: Place) -> list[str]:
    """The keys allowed in the table that holds `place`."""
    shape = GAME_SHAPE
    for step in place[:-1]:
        shape = shape.inside(step) if isinstance(step, str) else shape
    return [key for key in shape.keys if key != "like"]
