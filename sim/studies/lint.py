"""Is the game valid, and are its builds in order?"""

from collections.abc import Mapping
from typing import Any

from sim.game.characters import Sheet, sheet_of, unlearned_priorities
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.loading import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.studies.meta import describe
from sim.wording import listed, plural


def lint(
    game: GameLike = None,
    *,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Raises InputError for a game that cannot be played. Otherwise lists what its designer should look at."""
    game = load(game, set, patch)
    data = game.data
    sheets = [sheet_of(game, name) for name in data.characters]
    rows = [row for sheet in sheets for row in _script_warnings(sheet)]
    sheets += [sheet for name in data.encounters for sheet in line_up(game, name).sheets]
    for sheet in {(sheet.name, sheet.level): sheet for sheet in sheets}.values():
        rows += [_warning(sheet, each.key, each.kind, f"at level {sheet.level}, {each.text}") for each in sheet.remarks]
    rows += _idle_skills(game)
    learnable = sum(not skill.combat_action for skill in data.skills.values())
    contents = listed(
        [
            plural(len(data.characters), "character"),
            plural(learnable, "skill"),
            plural(len(data.encounters), "encounter"),
        ]
    )
    meta = describe(game, game.name, ["lint"])
    meta["findings"] = [
        f"The game is valid: {contents}.",
        f"{plural(len(rows), 'warning')}." if rows else "No warnings.",
    ]
    columns = Column("file", "File"), Column("path", "Path"), Column("message", "Warning")
    return Result(meta, {"warnings": Table.of("Warnings", rows, *columns)}).save(out)


def _row(game: Game, place: tuple[str | int, ...], kind: str, message: str) -> Row:
    file, path = game.origins.source(place)
    return {"file": file, "path": path, "kind": kind, "message": message}


def _warning(sheet: Sheet, key: str, kind: str, message: str) -> Row:
    place = sheet.place(key) if key in sheet.game.tree["characters"][sheet.name] else sheet.place()
    return _row(sheet.game, place, kind, message)


def _script_warnings(sheet: Sheet) -> list[Row]:
    problems = [
        f"{name} is on the priority list but not among its skills, so is never used"
        for name in unlearned_priorities(sheet)
    ]
    return [_warning(sheet, "priority", "priority", problem) for problem in problems]


def _idle_skills(game: Game) -> list[Row]:
    idle = [name for name, skill in game.data.skills.items() if not (skill.effects or skill.passive or skill.on_object)]
    return [_row(game, ("skills", name), "skill", "it has no effects and no passive, so does nothing") for name in idle]
