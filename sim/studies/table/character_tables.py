"""The tables of health, stamina and weight limits."""

from functools import cache

from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.player_options import player_builds
from sim.result import Row
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import TableContext

_LIMITS = ("one_hand_limit", "two_hand_limit", "carry_limit")


def levels(context: TableContext) -> list[GridSpec]:
    game, steps, stats = context.game, context.axis("level", range(1, 11)), context.stats("stat")
    if not all(1 <= level <= limits.LEVEL for level in steps):
        raise InputError(f"--for level: levels run from 1 to {limits.LEVEL:,}.")

    def value(rule: str, **facts: int) -> GridCell:
        return GridCell(context.odds(context.scope(context.fighter(**facts)).resolve_rule(rule)).distribution.low)

    def attribute_of(rule: str) -> str:
        """The first attribute that the rule depends on."""
        context.scope(fighter := context.fighter()).resolve_rule(rule)
        return next((name for name in game.rules.attributes if name in fighter.read), "strength")

    def by_level(rule: str) -> GridSpec:
        attribute = attribute_of(rule)
        title, rows = f"{rule.capitalize()}, by {attribute} and level", [{attribute: stat} for stat in stats]
        return GridSpec(
            f"{rule}_by_level", title, "count", rows, "level", steps, lambda row, level: value(rule, level=level, **row)
        )

    @cache
    def sheet(name: str, level: int) -> Sheet | None:
        try:
            return sheet_of(game, name, level)
        except InputError:  # the build is not legal at that level
            return None

    def of_build(row: Row, level: int) -> GridCell:
        found = sheet(row["build"], level)
        return GridCell(found.value(row["figure"]) if found else None)

    builds = player_builds(game)
    rows = [{"build": name, "figure": rule} for name in builds for rule in ("health", "stamina", *_LIMITS[:2])]
    strengths = [{attribute_of(_LIMITS[0]): stat} for stat in stats]
    return [
        by_level("health"),
        by_level("stamina"),
        GridSpec(
            "weight_limits",
            "Weight limits in pounds, at level 1",
            "count",
            strengths,
            "",
            _LIMITS,
            lambda row, rule: value(rule, **row),
        ),
        GridSpec("builds_by_level", "Each build as it grows", "count", rows, "level", steps, of_build),
    ]
