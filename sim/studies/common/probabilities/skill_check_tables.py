"""The tables of the skill checks: one roll's chance, by level and attribute."""

from collections.abc import Sequence

from sim.common.spelling import word_of
from sim.formulas.syntax.tree import Number
from sim.game.attempts import IN_EVERY_CHECK, situations_of
from sim.game.schema.challenges import SOCIAL, STEALTH
from sim.result import Row
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext, chance

LEVELS = (1, 3, 5, 7, 10)
_JUMPS = (10, 20, 30)
_FEET = 30  # to an observer


def ordinary_defense(context: TableContext, level: int) -> int:
    node = context.scope(context.fighter(level=level)).resolve_rule("mental_defense")
    return context.game.fixed_number(node, ("rules", "mental_defense"))


def tasks_of(context: TableContext, name: str) -> dict[str, dict[str, int]]:
    """The usual tasks of a check, such as "10 ft across", each with the values that its DC formula needs."""
    check = context.game.data.checks[name]
    if check.kind == "jump":
        return {f"{feet} ft across": {"across": feet, "down": 0, "up": 0} for feet in _JUMPS}
    if check.kind not in STEALTH + SOCIAL:
        return {key: {"dc": dc} for key, dc in (check.dcs or {f"DC {dc}": dc for dc in _JUMPS}).items()}
    far = f" at {_FEET} ft" * (check.kind in STEALTH)
    defenses = check.dcs or {
        f"an ordinary level {level}{far}": ordinary_defense(context, level) for level in (1, 5, 10)
    }
    usual = {"relationship": context.game.data.relationships.neutral, "feet": _FEET, "nearest": _FEET}
    return {key: usual | {"mental_defense": defense} for key, defense in defenses.items()}


def one_check(context: TableContext, name: str) -> GridSpec:
    game, check = context.game, context.game.data.checks[name]
    tasks, rules = tasks_of(context, name), game.rules
    stats = context.axis("stat", range(rules.lowest_stat + 1, rules.highest_starting_stat + 5, 2))

    def dc_of(task: str, **facts: int) -> int:
        scope = context.scope(context.fighter(**facts))
        words = dict.fromkeys([*IN_EVERY_CHECK, *map(word_of, situations_of(game, name))], 0) | tasks[task]
        scope = scope.knowing(**{word: Number(value) for word, value in words.items()})
        scope = scope.knowing(**{rule: scope.resolve_rule(rule) for rule in ("stride", "bulk_capacity")})
        return game.fixed_number(scope.resolve(check.dc, place := ("checks", name, "dc")), place)

    def figure(row: Row, stat: int) -> GridCell:
        facts = {"level": row["level"], check.attribute: stat}
        roll = context.scope(context.fighter(**facts)).resolve_rule("skill_check", stat=Number(stat))
        return chance(context.odds(roll), dc_of(row["against"], **facts))

    rows: list[Row] = [{"against": task, "level": level} for task in tasks for level in context.axis("level", LEVELS)]
    title = f"Chance to pass one {name} check, by level and {check.attribute}"
    return GridSpec(
        f"checks.{name}",
        title,
        "chance",
        rows,
        check.attribute,
        stats,
        figure,
        lambda row: {"dc": dc_of(row["against"])},
    )


def skill_checks(context: TableContext, names: Sequence[str] = ()) -> list[GridSpec]:
    if not context.game.data.checks:
        raise NoSuchTable("this game has no skill checks. Define some under [checks]")
    return [one_check(context, name) for name in names or context.game.data.checks]
