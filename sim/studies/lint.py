"""Is the game valid, and are its builds in order?"""

from collections.abc import Mapping
from typing import Any

from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.loading import GameLike, Location, Patches, load_or_list_problems
from sim.game.sources import Place, dotted
from sim.result import Column, Result, Row, Table
from sim.studies import slips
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
    game = load_or_list_problems(game, set, patch)
    data = game.data
    sheets = [sheet_of(game, name) for name in data.characters]
    found = list(slips.of_rules(game))
    found += [slip for name in data.weapons for slip in slips.of_weapon(game, name)]
    found += [slip for name in data.skills for slip in slips.of_skill(game, name)]
    found += slips.of_conditions(game, data.conditions)
    found += [slip for sheet in sheets for slip in slips.of_build(sheet)]
    sheets += [sheet for name in data.encounters for sheet in line_up(game, name).sheets]
    rows = [
        _row(game, sheet.place(), remark.kind, f"at level {sheet.level}, {remark.text}")
        for sheet in {(sheet.name, sheet.level): sheet for sheet in sheets}.values()
        for remark in sheet.remarks
    ]
    rows += [_row(game, slip.place, "slip", slip.message) for slip in dict.fromkeys(found)]
    learnable = sum(not skill.combat_action for skill in data.skills.values())
    counts = {"character": len(data.characters), "skill": learnable, "encounter": len(data.encounters)}
    meta = describe(game, game.name, ["lint"])
    meta["findings"] = [
        f"The game is valid: {listed([plural(count, noun) for noun, count in counts.items()])}.",
        f"{plural(len(rows), 'warning')}." if rows else "No warnings.",
    ]
    columns = Column("file", "File"), Column("line", "Line"), Column("path", "Path"), Column("message", "Warning")
    return Result(meta, {"warnings": Table.of("Warnings", rows, *columns)}).save(out)


def _row(game: Game, place: Place, kind: str, message: str) -> Row:
    file, written = game.origins.source(place)
    return {
        "file": file,
        "line": game.origins.line(file, written),
        "path": dotted(written),
        "kind": kind,
        "message": message,
    }
