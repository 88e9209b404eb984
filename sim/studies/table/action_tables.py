"""The tables of the core rulebook's Push and Throw."""

from collections.abc import Callable

import numpy as np

from sim.formulas.exact.distribution import uncertain
from sim.formulas.syntax.tree import FormulaError, Node, Number
from sim.game.effect_lists import names_word
from sim.game.formula_names import Scope
from sim.game.loading.sources import Place
from sim.game.schema.effects import Effect, all_effects
from sim.game.table_axes import DescribedFighter
from sim.result import Row
from sim.simulation.dice import Odds
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext, chance, lead, mapped


def _always_on_target(effect: Effect) -> bool:
    return (effect.to, effect.when, effect.times) == ("target", "1", "1")


def lone_hit(effects: list[Effect]) -> Effect | None:
    """The effect that does the damage, if the target is hit exactly once. A table cannot show anything else."""
    hits = [each for each in all_effects(effects) if (each.damage or each.extra_damage) and each.to == "target"]
    lone = len(hits) == 1 and hits[0] in effects and hits[0].damage and _always_on_target(hits[0])
    return hits[0] if lone and not (hits[0].over_time or hits[0].save) else None


def rolled(context: TableContext, scope: Scope, roll: Node, effect: Effect, place: Place) -> Odds:
    amount = context.odds(scope.resolve(effect.advantage, (*place, "advantage"))).distribution
    if amount.low != amount.high:
        raise FormulaError(f"the advantage of skills.{place[1]} rolls dice, which its table cannot show.")
    return context.odds(roll, amount.low)


def _opening_check(context: TableContext, name: str) -> Effect | None:
    if not context.game.data.core:
        raise NoSuchTable(f"it is about the core rulebook's {name.capitalize()}, and this game says core = false")
    effects = context.game.data.skills[name].effects
    if effects and effects[0].check and _always_on_target(effects[0]):
        return effects[0]
    context.note(f"skills.{name} does not always start with one check in this game, so it has no table.")
    return None


def _margin(context: TableContext, name: str, effect: Effect, scope: Scope) -> Odds:
    place = ("skills", name, "effects", 0)
    roll = scope.resolve_rule("check", stat=scope.resolve(str(effect.check), place))
    return lead(
        rolled(context, scope, roll, effect, place),
        context.odds(scope.resolve(str(effect.against), (*place, "against"))),
    )


def push(context: TableContext) -> list[GridSpec]:
    if (effect := _opening_check(context, "push")) is None:
        return []
    attribute, stats = str(effect.check), context.stats("stat")
    weight = context.fighter().facts["body_weight"]
    weights = context.axis("weight", (weight // 4, weight // 2, weight, weight * 2, weight * 4))
    fall = context.game.rules.fall_condition
    topples = " or ".join(f"({each.when})" for each in effect.success if (each.apply, each.to) == (fall, "target"))

    def scope(row: Row, target: DescribedFighter) -> Scope:
        return context.scope(context.fighter(**row), target)

    def toppling(row: Row, other: int) -> GridCell:
        at = scope(row, context.fighter(**{attribute: other}))
        margin = _margin(context, "push", effect, at)

        def falls(by: int) -> float:
            test = at.knowing(margin=Number(by)).resolve(topples, ("skills", "push"))
            return context.odds(test).distribution.chance_true

        holds = [falls(by) if by >= 0 else 0.0 for by in margin.distribution.values.tolist()]
        total = float(np.array(holds) @ margin.distribution.chances)
        return GridCell(holds[0] if len(set(holds)) == 1 else float(uncertain(total)), margin.method)

    def success(target: Callable[[int], DescribedFighter]) -> Callable[[Row, int], GridCell]:
        return lambda row, column: chance(_margin(context, "push", effect, scope(row, target(column))), 0)

    rows = [{attribute: stat} for stat in stats]
    by_stat, by_weight = (
        success(lambda other: context.fighter(**{attribute: other})),
        success(lambda pounds: context.fighter(body_weight=pounds)),
    )
    return [
        GridSpec(
            "push",
            f"Chance that a push succeeds, by the {attribute} of each, at equal weights",
            "chance",
            rows,
            "against",
            stats,
            by_stat,
        ),
        GridSpec(
            "push_topples", "Chance that it also topples", "chance", rows if topples else [], "against", stats, toppling
        ),
        GridSpec(
            "push_by_weight",
            f"Chance that a pusher of {weight} lb succeeds, by an ordinary target's weight",
            "chance",
            rows,
            "",
            weights,
            by_weight,
            unit="lb",
        ),
    ]


def throw(context: TableContext) -> list[GridSpec]:
    if (effect := _opening_check(context, "throw")) is None:
        return []
    game, skill = context.game, context.game.data.skills["throw"]
    reach = int(game.rules.melee_range if isinstance(skill.range, str) else skill.range)
    step = max(1, reach // 4)
    distances, weights = context.axis("distance", range(step, reach + 1, step)), context.axis("weight", (1, 5, 10, 15))
    harm = lone_hit(effect.success)
    if harm and any(names_word(formula, "margin") for formula in (harm.damage, harm.advantage)):
        harm = None
    if harm is None:
        context.note("A throw's damage is not one hit of its own dice in this game, so it has no table.")

    def lands(row: Row, feet: int) -> GridCell:
        at = context.scope(context.fighter(**row), words={"distance": feet, "weight": weights[0]})
        return chance(_margin(context, "throw", effect, at), 0) if feet <= reach else GridCell(None)

    def hurts(row: Row, pounds: int) -> GridCell:
        at = context.scope(context.fighter(**row), words={"weight": pounds})
        if harm is None or (
            skill.weight_limit
            and pounds > context.odds(at.resolve_rule(f"{skill.weight_limit}_limit")).distribution.low
        ):
            return GridCell(None)
        place = ("skills", "throw", "effects")
        odds = rolled(context, at, at.resolve(str(harm.damage), place), harm, place)
        floored = mapped(odds, np.maximum(odds.distribution.values, game.rules.minimum_damage))
        return GridCell(floored.distribution.mean, odds.method)

    aims, strengths = (
        [{str(effect.check): stat} for stat in context.stats("stat")],
        [{"strength": stat} for stat in context.stats("stat")],
    )
    return [
        GridSpec(
            "throw",
            f"Chance that a throw of {weights[0]} lb hits, by distance",
            "chance",
            aims,
            "",
            distances,
            lands,
            unit="ft",
        ),
        GridSpec(
            "throw_damage",
            "Its damage before defense, by weight; blank if too heavy",
            "number",
            strengths if harm else [],
            "",
            weights,
            hurts,
            unit="lb",
        ),
    ]
