"""Shows a character's sheet, the values of another entry, or the rules and their assumptions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sim.common.spelling import spelled
from sim.errors import InputError
from sim.formulas.folding import as_plain_roll
from sim.formulas.syntax.tree import Node, Number
from sim.game.attempts import Adventurer
from sim.game.characters import Sheet, sheet_of
from sim.game.editing.toml_text import as_toml
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.loading.overrides import with_inherited
from sim.game.loading.sources import Place, dotted
from sim.game.members import read_member
from sim.game.schema.definition import SECTIONS
from sim.result import Column, Result, Row, Table
from sim.studies.common.metadata import build_notes, describe
from sim.studies.show import PRESENTATION

_MODIFIERS = ("multitask", "pause", "tandem", "halt", "anytime", "focus")


def show(
    game: GameLike,
    name: str,
    *,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """The sheet of `knight` or `knight@5`. Another id gives that entry's values, and `rules` the rules."""
    game = load(game, set, patch)
    ids = ["rules", *(each for section in SECTIONS for each in getattr(game.data, section))]
    name = name if name in ids else spelled(spelled(name, game.data.characters), ids)
    if name == "rules" and name not in game.data.characters:
        return _rules(game).save(out)
    sections = [section for section in SECTIONS if name in getattr(game.data, section) and section != "assumptions"]
    if sections and "characters" not in sections:
        return _entry(game, name, sections).save(out)
    character, level, _ = read_member(game, name, str(game.file))
    sheet = sheet_of(game, character, level)
    meta = describe(game, f"{character} at level {level}", ["show", name], attributes=list(game.rules.attributes))
    meta["notes"] += build_notes([sheet])
    return Result(
        meta, {"sheet": _sheet(sheet), "weapons": _weapons(sheet), "skills": _skills(sheet)}, PRESENTATION
    ).save(out)


def _worked_out(sheet: Sheet, formula: str | float, place: Place) -> int | str:
    """The formula's value at the start of a fight, such as "1d8 + 2". If it depends on the fight, its text."""
    text = str(formula)
    fighting = replace(
        sheet, attributes={name: stat + sheet.passive_modifier(name) for name, stat in sheet.attributes.items()}
    )
    fighting.own_rules = sheet.own_rules | {rule: str(sheet.value(rule)) for rule in ("health", "stamina")}
    try:
        node: Node = Scope(sheet.game, fighting).resolve(text, place)
    except InputError:
        return text
    if isinstance(node, Number):
        return node.value
    if plain := as_plain_roll(node):
        return f"{plain[0]}d{plain[1]}" + (f" {'+' if plain[2] > 0 else '-'} {abs(plain[2])}" if plain[2] else "")
    return text


def _sheet(sheet: Sheet) -> Table:
    row: Row = {"name": sheet.name, "level": sheet.level, **sheet.attributes}
    row |= {
        "health": sheet.value("health"),
        "stamina": sheet.value("stamina"),
        "defense": sheet.armor + sheet.passive_modifier("defense"),
    }
    row |= {rule: sheet.value(rule) for rule in ("one_hand_limit", "two_hand_limit", "carry_limit")}
    for rule in ("stamina_regain", "move_feet", "jump_feet"):
        row[rule] = _worked_out(sheet, sheet.rule_text(rule), sheet.rule_place(rule))
    row |= {rule: Adventurer(sheet).number(rule) for rule in ("mental_defense", "stride", "bulk_capacity")}
    if "flee_if" not in row and (flee_if := sheet.rule_text("flee_if")) != "0":
        row["flee_if"] = flee_if
    added = {key: sheet.passive_modifier(key) for key in (*sheet.attributes, "damage", "penetration")}
    row["from_gear_and_passives"] = [f"{key} {amount:+}" for key, amount in added.items() if amount]
    learning, skills = sheet.learning, sheet.game.data.skills
    row |= {
        "load": sheet.load(bag=True),
        "weapons": sheet.weapons,
        "armor": sheet.character.armor,
        "skills": [name for name in learning.known if not skills[name].combat_action],
        "mastery": [f"{name} {level}" for name, level in learning.mastery.items()],
        "feats": sheet.feats,
        "queued": learning.queued,
        "plan": [name for name in sheet.character.skills if name not in learning.unlocked + learning.queued],
    }
    columns = [Column(key, key.replace("_", " ").capitalize()) for key in row]
    return replace(Table.of("Sheet", [row], *columns), is_transposed=True)


def _weapons(sheet: Sheet) -> Table:
    rows = []
    for name in sheet.weapons:
        weapon = sheet.game.data.weapons[name]
        worked = {
            key: _worked_out(sheet, getattr(weapon, key), ("weapons", name, key)) for key in ("damage", "penetration")
        }
        rows.append(
            {"weapon": name, **worked, "stamina": weapon.stamina, "seconds": weapon.seconds, "range": weapon.range}
        )
    return Table.of("Weapons that it can wield", rows, *(Column(key, key.capitalize()) for key in rows[0]))


def _skills(sheet: Sheet) -> Table:
    rows = []
    for name in sheet.learning.known:
        skill = sheet.game.data.skills[name]
        marks = [key for key in _MODIFIERS if (skill.multitasks if key == "multitask" else getattr(skill, key))]
        marks += [
            f"{key} {value}"
            for key in ("radius", "reaction", "passive", "cooldown", "uses")
            if (value := getattr(skill, key))
        ]
        target = None if skill.travel or skill.tandem or not skill.effects else skill.target
        reach = skill.range if target not in (None, "self") else None
        costs = {"stamina": skill.stamina, "seconds": skill.seconds, "target": target, "range": reach}
        rows.append({"skill": name, "set": skill.set, **costs, "modifiers": marks})
    keys = ("skill", "set", "stamina", "seconds", "target", "range", "modifiers")
    return Table.of("Skills", rows, *(Column(key, key.capitalize()) for key in keys))


def _entry(game: Game, name: str, sections: list[str]) -> Result:
    """The values of a skill, weapon or other entry, each with the path that --set takes."""
    tree = with_inherited(game.tree, game.origins)
    rows = [
        {"path": dotted(place), "value": as_toml(value)}
        for section in sections
        for place, value in _values((section, name), tree[section][name])
    ]
    values = Table.of("Values", rows, Column("path", "Path"), Column("value", "Value"))
    return Result(describe(game, name, ["show", name]), {"values": values}, PRESENTATION)


def _values(place: Place, value: Any) -> list[tuple[Place, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return [(place, value)]
    return [pair for key, inner in value.items() for pair in _values((*place, key), inner)]


def _rules(game: Game) -> Result:
    assumed = {entry.path for entry in game.data.assumptions.values()}
    values = {f"rules.{key}": value for key, value in game.rules if key != "notes"}
    values |= {f"constants.{key}": value for key, value in game.data.constants.items()}
    values |= {f"relationships.{key}": value for key, value in game.data.relationships if key != "notes"}
    rules = [
        {"path": path, "value": as_toml(value), "assumption": "†" if path in assumed else ""}
        for path, value in values.items()
    ]
    assumptions = [
        {
            "assumption": name,
            "path": entry.path,
            "ruling": entry.ruling,
            "reason": entry.reason,
            "alternatives": [as_toml(other) if entry.path else other for other in entry.alternatives],
        }
        for name, entry in game.data.assumptions.items()
    ]
    meta = describe(game, "The rules as played", ["show", "rules"])
    meta["findings"] = [
        "† marks an assumption: the rulebook is silent there. Any value with a path can be changed with --set."
    ]
    headings = {"path": "Path", "ruling": "Core ruling", "reason": "Reason", "alternatives": "Alternatives"}
    return Result(
        meta,
        {
            "rules": Table.of(
                "Rules", rules, Column("path", "Path"), Column("value", "Value"), Column("assumption", "†")
            ),
            "assumptions": Table.of("Assumptions", assumptions, *(Column(*pair) for pair in headings.items())),
        },
        PRESENTATION,
    )
