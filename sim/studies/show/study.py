"""Shows a character's sheet, the values of another entry, or the rules and their assumptions."""

from collections.abc import Mapping
from typing import Any

from sim.common.spelling import spelled, word_of
from sim.common.wording import some_of
from sim.errors import InputError
from sim.game.characters import sheet_of
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.loading.overrides import with_inherited
from sim.game.loading.sources import Place, dotted
from sim.game.members import read_member
from sim.game.schema.definition import SECTIONS
from sim.result import Column, Result, Table
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.metadata import build_notes, describe
from sim.studies.common.sheet_values import worked_out
from sim.studies.show import PRESENTATION
from sim.studies.show.character import tables_of

_LISTED = ("resources", "derived")  # the sections that can be shown whole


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
    ids = ["rules", *_LISTED, *(each for section in SECTIONS for each in getattr(game.data, section))]
    name = name if name in ids else spelled(spelled(name, game.data.characters), ids)
    if name == "rules" and name not in game.data.characters:
        return _rules(game).save(out)
    sections = [section for section in SECTIONS if name in getattr(game.data, section) and section != "assumptions"]
    if sections and "characters" not in sections:
        return _entry(game, name, sections).save(out)
    if name in _LISTED and not sections:
        return _section(game, name).save(out)
    character, level, _ = read_member(game, name, str(game.file))
    sheet = sheet_of(game, character, level)
    meta = describe(game, f"{character} at level {level}", ["show", name], attributes=list(game.rules.attributes))
    meta["notes"] += build_notes([sheet])
    return Result(meta, tables_of(sheet), PRESENTATION).save(out)


def _entry(game: Game, name: str, sections: list[str]) -> Result:
    """The values of a skill, weapon or other entry, each with the path that --set takes."""
    tree = with_inherited(game.tree, game.origins)
    rows = [
        {"path": dotted(place), "value": as_toml(value)}
        for section in sections
        for place, value in _values((section, name), tree[section][name])
    ]
    values = Table.of("Values", rows, Column("path", "Path"), Column("value", "Value"))
    tables = {"values": values}
    if section := next((each for each in _LISTED if each in sections), None):
        tables["characters"] = _holders(game, name, section)
    return Result(describe(game, name, ["show", name]), tables, PRESENTATION)


def _holders(game: Game, name: str, section: str) -> Table:
    """What a resource or a derived value comes to for each character that has it."""
    rows = []
    for character in game.data.characters:
        sheet = sheet_of(game, character)
        value = (sheet.most_of(name) or None) if section == "resources" else worked_out(sheet, word_of(name))
        rows += [] if value is None else [{"character": character, "level": sheet.level, "value": value}]
    columns = Column("character", "Character"), Column("level", "Level", "count")
    value_column = Column("value", "Most" if section == "resources" else "Value", "figure")
    return Table.of("For each character, at the level written", rows, *columns, value_column)


def _section(game: Game, section: str) -> Result:
    """All the game's resources, or all its derived values."""
    if not (entries := getattr(game.data, section)):
        raise InputError(f"{game.file}: this game has no {SECTIONS[section]}s. Define some under [{section}].")
    rows = []
    for name, entry in entries.items():
        own = [
            character
            for character, each in game.data.characters.items()
            if name in (each.resources if section == "resources" else each.model_extra or ())
        ]
        rows.append({"name": name, **entry.model_dump(exclude={"notes"}), "own": own})
    shown = [row | {"own": some_of(row["own"], 4) if row["own"] else None} for row in rows]
    columns = [Column(key, "Have their own" if key == "own" else key.capitalize()) for key in rows[0]]
    title = f"{SECTIONS[section].capitalize()}s"
    table = Table.of(title, rows, *columns, only=shown)
    return Result(describe(game, title, ["show", section]), {section: table}, PRESENTATION)


def _values(place: Place, value: Any) -> list[tuple[Place, Any]]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return [(place, value)]
    return [pair for key, inner in value.items() for pair in _values((*place, key), inner)]


def _rules(game: Game) -> Result:
    assumed = {entry.path for entry in game.data.assumptions.values()}
    mechanics = Mechanics(game)
    values = {f"rules.{key}": value for key, value in game.rules if key not in ("notes", *mechanics.idle_rules)}
    values = {path: value for path, value in values.items() if value is not None}
    values |= {f"constants.{key}": value for key, value in game.data.constants.items()}
    if game.data.core or game.data.deeds:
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
        if mechanics.bears_on_game(name)
    ]
    meta = describe(game, "The rules as played", ["show", "rules"])
    meta["findings"] = [
        "† marks an assumption: the rulebook is silent there. Any value with a path can be changed with --set."
    ]
    if mechanics.idle_rules:
        meta["notes"].append("Rules for things that this game does not have are left out.")
    ruling = "Core ruling" if game.data.core else "Ruling"
    headings = {"path": "Path", "ruling": ruling, "reason": "Reason", "alternatives": "Alternatives"}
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
