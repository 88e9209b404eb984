"""The tables of what grows with level: health, stamina, weight limits, resources and derived values."""

from functools import cache

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.player_options import player_builds
from sim.result import Row
from sim.studies.common.levels import planned_levels
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import TableContext
from sim.studies.common.sheet_values import worked_out

_LIMITS = ("one_hand_limit", "two_hand_limit", "carry_limit")


def levels(context: TableContext) -> list[GridSpec]:
    game, builds = context.game, player_builds(context.game)
    last = 10 if game.data.core else max(planned_levels(game), default=1)
    steps, stats = context.axis("level", range(1, last + 1, last // 21 + 1)), context.stats("stat")
    if not all(1 <= level <= limits.LEVEL for level in steps):
        raise InputError(f"--for level: levels run from 1 to {limits.LEVEL:,}.")

    def value(rule: str, **facts: int) -> GridCell:
        return GridCell(context.odds(context.scope(context.fighter(**facts)).resolve_rule(rule)).distribution.low)

    def by_attribute(rule: str) -> list[Row]:
        """Rows for the first attribute that the rule depends on. There are none if no build follows the rule."""
        context.scope(fighter := context.fighter()).resolve_rule(rule)
        names = [name for name in game.rules.attributes if name in fighter.read] or game.rules.attributes
        is_followed = any(rule not in (game.data.characters[name].model_extra or ()) for name in builds)
        is_shown = game.data.core or (is_followed and rule in pools + weights)
        return [{name: stat} for name in names[:1] for stat in stats if is_shown]

    def by_level(rule: str) -> GridSpec:
        rows = by_attribute(rule)
        title = f"{rule.capitalize()}, by {next(iter(rows[0])) if rows else 'stat'} and level"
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
        figure = row["figure"]
        if found is None or figure in pools + weights:
            return GridCell(found.value(figure) if found else None)
        amount = found.most_of(figure) if figure in game.data.resources else worked_out(found, word_of(figure))
        return GridCell(amount if isinstance(amount, int) else None)

    def grows(row: Row) -> bool:
        return len({of_build(row, level).value for level in steps} - {None}) > 1

    pools, weights = ["health", *["stamina"] * game.has_stamina], list(_LIMITS) * context.mechanics.weight_limits
    rows: list[Row] = []
    for name in builds:
        rows += [{"build": name, "figure": rule} for rule in pools + weights[:2]]
        rows += filter(grows, ({"build": name, "figure": each} for each in (*game.data.resources, *game.data.derived)))
    return [
        by_level("health"),
        by_level("stamina"),
        GridSpec(
            "weight_limits",
            "Weight limits in pounds, at level 1",
            "count",
            by_attribute(_LIMITS[0]),
            "",
            _LIMITS,
            lambda row, rule: value(rule, **row),
        ),
        GridSpec("builds_by_level", "Each build as it grows", "count", rows, "level", steps, of_build),
    ]
