"""Checks that a game is valid, and warns of likely mistakes and irregular builds."""

from collections.abc import Iterator, Mapping
from typing import Any

from sim.common.wording import listed, plural
from sim.game.adventure_steps import challenges_by_target, stated_relationship
from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.loading.loader import GameLike, Location, Patches, load_or_list_problems
from sim.game.loading.references import lookalike_names
from sim.game.loading.sources import dotted
from sim.game.validation.effect_limit import TOO_MANY_RUNS, lists_that_may_run_too_long
from sim.result import Column, Result, Row, Table
from sim.studies.common.metadata import describe
from sim.studies.common.warnings import likely_mistakes
from sim.studies.common.warnings.likely_mistakes import LikelyMistake
from sim.studies.common.warnings.unusable_skills import careers, of_costs, of_skill_book
from sim.studies.lint.unusable_priorities import of_priorities


def lint(
    game: GameLike = None,
    *,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Raises InputError, with all its problems, for a game that cannot be played. Otherwise lists warnings."""
    game = load_or_list_problems(game, set, patch)
    data = game.data
    sheets = [sheet_of(game, name) for name in data.characters]
    found = list(likely_mistakes.of_rules(game))
    found += likely_mistakes.of_resources(game)
    found += [mistake for name in data.weapons for mistake in likely_mistakes.of_weapon(game, name)]
    found += [mistake for name in data.skills for mistake in likely_mistakes.of_skill(game, name)]
    found += likely_mistakes.of_conditions(game, data.conditions)
    found += [mistake for sheet in sheets for mistake in likely_mistakes.of_fleeing(sheet)]
    found += [mistake for sheet in sheets for mistake in likely_mistakes.of_class_limits(sheet)]
    runaway = f"if its formulas and areas reach their limits, it stops the run with {TOO_MANY_RUNS.removesuffix('.')}"
    found += [LikelyMistake(place, runaway) for place in lists_that_may_run_too_long(game)]
    found += _replaced_relationships(game)
    found += _ground_out_of_bounds(game)
    everyone = careers(game)
    found += of_skill_book(game, everyone)
    found += [mistake for career in everyone for mistake in (*of_costs(career), *of_priorities(career))]
    found += [LikelyMistake(place, problem) for place, problem in lookalike_names(game.tree)]
    sheets += [sheet for name in data.encounters for sheet in line_up(game, name).sheets]
    remarks = [
        LikelyMistake(sheet.place(), f"at level {sheet.level}, {remark.text}", remark.kind)
        for sheet in {(sheet.name, sheet.level): sheet for sheet in sheets}.values()
        for remark in sheet.remarks
    ]
    rows = [_row(game, mistake) for mistake in dict.fromkeys(remarks + found)]
    learnable = sum(not skill.combat_action for skill in data.skills.values())
    counts = {"character": len(data.characters), "skill": learnable, "encounter": len(data.encounters)}
    meta = describe(game, game.name, ["lint"])
    meta["notes"] = [note for note in meta["notes"] if not any(f": {mistake.message}." in note for mistake in found)]
    meta["findings"] = [
        f"The game is valid: {listed([plural(count, noun) for noun, count in counts.items()])}.",
        f"{plural(len(rows), 'warning')}." if rows else "No warnings.",
    ]
    columns = Column("file", "File"), Column("line", "Line"), Column("path", "Path"), Column("message", "Warning")
    return Result(meta, {"warnings": Table.of("Warnings", rows, *columns)}).save(out)


def _replaced_relationships(game: Game) -> Iterator[LikelyMistake]:
    for name, adventure in game.data.adventures.items():
        for person, (first, *_) in challenges_by_target(game, adventure).items():
            own, given = adventure.relationships.get(person), stated_relationship(game.data.challenges[first])
            if own and given and own != given and first == adventure.steps[0].challenge:
                message = f"{person} starts as {own} here, so the {given} of the challenge {first} is not used"
                yield LikelyMistake(("adventures", name, "relationships", person), message)


def _ground_out_of_bounds(game: Game) -> Iterator[LikelyMistake]:
    for name, encounter in game.data.encounters.items():
        for key, use in (("terrain", "climb it or fall into it"), ("zones", "enter it")):
            for index, area in enumerate(getattr(encounter, key)):
                spans = ((area.x, encounter.bounds.x), (area.y, encounter.bounds.y)) if encounter.bounds else ()
                if any(end <= low or start >= high for (start, end), (low, high) in spans):
                    message = f"it lies wholly outside the bounds, so nobody can {use}. Widen the bounds"
                    yield LikelyMistake(("encounters", name, key, index), message)


def _row(game: Game, mistake: LikelyMistake) -> Row:
    file, written = game.origins.source(mistake.place)
    where = {"file": file, "line": game.origins.line(file, written, mistake.subject), "path": dotted(written)}
    return where | {"kind": mistake.kind, "message": mistake.message}
