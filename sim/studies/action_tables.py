"""The tables of damage, Push and Throw."""

from collections.abc import Callable

import numpy as np

from sim.formulas.distribution import Distribution, uncertain
from sim.formulas.tree import FormulaError, Number
from sim.game.axes import Described
from sim.game.names import Scope
from sim.game.schema import Effect
from sim.result import Row
from sim.runs.rolling import Odds
from sim.studies.grids import Figure, GridSpec
from sim.studies.workbench import Workbench, chance, lead, mapped

_MOST_HEALTH = 100_000


def damage(bench: Workbench) -> list[GridSpec]:
    game, rules = bench.game, bench.game.rules
    stat, defenses = bench.single("stat", rules.ordinary_stat), bench.axis("defense", (-2, -1, 0, 1, 2, 3, 4, 6, 8))
    scope = bench.scope(bench.fighter(**dict.fromkeys(rules.attributes, stat)))
    health = bench.single("health", bench.odds(bench.scope(bench.fighter()).resolve_rule("health")).distribution.low)
    if not 1 <= health <= _MOST_HEALTH:
        raise FormulaError(f"hits to kill are worked out for 1 to {_MOST_HEALTH:,} health. Give --for health=100.")

    def rolled(row: Row, key: str) -> Odds:
        return bench.odds(
            scope.resolve(getattr(game.data.weapons[row["weapon"]], key), ("weapons", row["weapon"], key))
        )

    def hit(row: Row, defense: int) -> Odds:
        own = rolled(row, "penetration")
        penetration = np.maximum(0, own.distribution.values + row.get("added_penetration", 0))
        stopped = mapped(
            own, np.maximum(0, defense - penetration) if defense >= 0 else np.full_like(penetration, defense)
        )
        through = lead(rolled(row, "damage"), stopped)
        return mapped(through, np.maximum(through.distribution.values, rules.minimum_damage))

    def mean(row: Row, defense: int) -> Figure:
        return Figure((odds := hit(row, defense)).distribution.mean, odds.method)

    def hits(row: Row, defense: int) -> Figure:
        return Figure(hits_to_kill((odds := hit(row, defense)).distribution, health), odds.method)

    def labels(row: Row) -> Row:
        weapon = game.data.weapons[row["weapon"]]
        return {"damage": weapon.damage, "penetration": weapon.penetration}

    weapons = [{"weapon": name} for name in game.data.weapons]
    added = [row | {"added_penetration": more} for row in weapons for more in bench.axis("penetration", (1, 3))]
    bench.findings.append(
        "The damage tables are for a hit that lands, without on_hit effects. A blank means that no hit gets through."
    )
    wielder = f"with stats of {stat}"
    return [
        GridSpec(
            "damage", f"Mean damage of a hit {wielder}, by defense", "number", weapons, "def", defenses, mean, labels
        ),
        GridSpec(
            "hits_to_kill",
            f"Mean hits to take {health:,} health, {wielder}, by defense",
            "number",
            weapons,
            "def",
            defenses,
            hits,
        ),
        GridSpec(
            "damage_by_penetration",
            f"Mean damage of a hit {wielder}, with more penetration than the weapon's own",
            "number",
            added,
            "def",
            defenses,
            mean,
        ),
    ]


def hits_to_kill(hit: Distribution, health: int) -> float | None:
    """The mean, from the chance that each amount of damage is passed through on the way."""
    if hit.high <= 0:
        return None
    harms = (hit.values > 0) & (hit.values < health)
    harmful = float(hit.chances[hit.values > 0].sum())
    amounts, chances = hit.values[harms], hit.chances[harms] / harmful
    reached = np.zeros(2 * health)
    reached[0] = 1
    for taken in range(health):
        reached[taken + amounts] += reached[taken] * chances
    return float(reached[:health].sum()) / harmful


def _opening_check(bench: Workbench, name: str) -> Effect | None:
    effects = bench.game.data.skills[name].effects
    if effects and effects[0].check:
        return effects[0]
    bench.notes.append(f"skills.{name} does not start with a check in this game, so it has no table.")
    return None


def _margin(bench: Workbench, name: str, effect: Effect, scope: Scope) -> Odds:
    place = ("skills", name, "effects", 0)
    advantage = bench.odds(scope.resolve(effect.advantage, (*place, "advantage"))).distribution
    if advantage.low != advantage.high:
        raise FormulaError(f"the advantage of skills.{name} rolls dice, which its table cannot show.")
    roll = scope.resolve_rule("check", stat=scope.resolve(str(effect.check), place))
    return lead(bench.odds(roll, advantage.low), bench.odds(scope.resolve(str(effect.against), (*place, "against"))))


def push(bench: Workbench) -> list[GridSpec]:
    if (effect := _opening_check(bench, "push")) is None:
        return []
    attribute, stats = str(effect.check), bench.stats("stat")
    weight = bench.fighter().facts["body_weight"]
    weights = bench.axis("weight", (weight // 4, weight // 2, weight, weight * 2, weight * 4))
    topples = [each for each in effect.success if each.apply == bench.game.rules.fall_condition]

    def scope(row: Row, target: Described) -> Scope:
        return bench.scope(bench.fighter(**row), target)

    def toppling(row: Row, other: int) -> Figure:
        at = scope(row, bench.fighter(**{attribute: other}))
        margin = _margin(bench, "push", effect, at)
        holds = [
            chance(
                mapped(
                    test := bench.odds(at.knowing(margin=Number(value)).resolve(topples[0].when, ("skills", "push"))),
                    (test.distribution.values != 0).astype(np.int64),
                ),
                1,
            ).value
            if value >= 0
            else 0
            for value in margin.distribution.values.tolist()
        ]
        total = float(np.array(holds) @ margin.distribution.chances)
        return Figure(float(holds[0] or 0) if len(set(holds)) == 1 else float(uncertain(total)), margin.method)

    def success(target: Callable[[int], Described]) -> Callable[[Row, int], Figure]:
        return lambda row, column: chance(_margin(bench, "push", effect, scope(row, target(column))), 0)

    rows = [{attribute: stat} for stat in stats]
    by_stat, by_weight = (
        success(lambda other: bench.fighter(**{attribute: other})),
        success(lambda pounds: bench.fighter(body_weight=pounds)),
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


def throw(bench: Workbench) -> list[GridSpec]:
    if (effect := _opening_check(bench, "throw")) is None:
        return []
    game, skill = bench.game, bench.game.data.skills["throw"]
    reach = int(game.rules.melee_range if isinstance(skill.range, str) else skill.range)
    step = max(1, reach // 4)
    distances, weights = bench.axis("distance", range(step, reach + 1, step)), bench.axis("weight", (1, 5, 10, 15))
    harms = [each for each in effect.success if each.damage and each.to == "target"]

    def lands(row: Row, feet: int) -> Figure:
        at = bench.scope(bench.fighter(**row), words={"distance": feet, "weight": weights[0]})
        return chance(_margin(bench, "throw", effect, at), 0) if feet <= reach else Figure(None)

    def hurts(row: Row, pounds: int) -> Figure:
        at = bench.scope(bench.fighter(**row), words={"weight": pounds, "margin": 0})
        if skill.weight_limit and pounds > bench.odds(at.resolve_rule(f"{skill.weight_limit}_limit")).distribution.low:
            return Figure(None)
        odds = bench.odds(at.resolve(str(harms[0].damage), ("skills", "throw", "effects")))
        return Figure(odds.distribution.mean, odds.method)

    aims, strengths = (
        [{str(effect.check): stat} for stat in bench.stats("stat")],
        [{"strength": stat} for stat in bench.stats("stat")],
    )
    return [
        GridSpec("throw", "Chance that a throw hits, by distance", "chance", aims, "", distances, lands, unit="ft"),
        GridSpec(
            "throw_damage",
            "Its damage before defense, by weight; blank if too heavy",
            "number",
            strengths if harms else [],
            "",
            weights,
            hurts,
            unit="lb",
        ),
    ]
