"""The tables of checks, clashes, advantage and initiative."""

from math import comb

import numpy as np

from sim.errors import InputError
from sim.formulas.exact.distribution import uncertain
from sim.formulas.folding import as_plain_roll, fold
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Dice, FormulaError, Node, Number, walk
from sim.game.loading.sources import Place
from sim.result import Row
from sim.simulation.dice import Odds
from sim.studies.common.probabilities.grids import GridCell, GridSpec
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext, chance, lead, round_steps

_POOLS = ("1d20", "1d6", "1d8", "1d12", "2d6", "3d6", "4d6")
_MOST_TIES = 100
_INITIATIVE: Place = ("rules", "initiative")


def usual_dcs(context: TableContext) -> list[int]:
    """Round numbers that span what the game's check can come to."""
    rules = context.game.rules
    low = context.check(rules.ordinary_stat).distribution.quantile(0.001)
    high = context.check(context.stat_span[-1]).distribution.quantile(0.999)
    return context.axis("dc", round_steps(low, high))


def checks(context: TableContext) -> list[GridSpec]:
    if not context.mechanics.checks:
        raise NoSuchTable("nothing in this game rolls a check or a save")
    dcs, ordinary = usual_dcs(context), context.game.rules.ordinary_stat
    limit = context.game.rules.morale_limit
    morales = context.axis("morale", range(-min(limit, 10), min(limit, 10) + 1)) if context.mechanics.morale else []
    if max(map(abs, morales), default=0) > limit:
        raise InputError(
            f"--for morale: it runs from {-limit} to {limit}. Stay within that, or set rules.morale_limit."
        )

    def bonus(row: Row) -> Row:
        node = context.scope(context.fighter()).resolve_rule("bonus", stat=Number(row["stat"]))
        return {"bonus": f"{context.odds(node).distribution.low:+}"}

    def grid(name: str, title: str, key: str, values: list[int], advantage: int = 0) -> GridSpec:
        rows = [{key: value} for value in values]
        return GridSpec(
            name,
            title,
            "chance",
            rows,
            "DC",
            dcs,
            lambda row, dc: chance(context.check(**{"stat": ordinary, "advantage": advantage} | row), dc),
        )

    stats = context.stats("stat")
    by_stat = [
        grid("checks", "Chance to pass a check, by stat", "stat", stats),
        grid("checks_with_advantage", "Chance to pass a check with advantage, by stat", "stat", stats, 1),
        grid("checks_with_disadvantage", "Chance to pass a check with disadvantage, by stat", "stat", stats, -1),
    ]
    for each in by_stat:
        each.labels = bonus
    at = f"Chance to pass a check with a stat of {ordinary}"
    return [
        *by_stat,
        grid("checks_by_advantage", f"{at}, by advantage", "advantage", context.advantages(range(-3, 4))),
        grid("checks_by_morale", f"{at}, by morale", "morale", morales),
    ]


def clash_chance(context: TableContext, margin: Odds) -> GridCell:
    tie = context.game.rules.clash_tie
    wins = chance(margin, 0 if tie == "succeeds" else 1)
    ties = margin.distribution.chance_where(margin.distribution.values == 0)
    if tie != "reroll" or not wins.value or not ties:
        return wins
    return GridCell(float(uncertain(wins.value * sum(ties**again for again in range(_MOST_TIES)))), wins.method)


def clashes(context: TableContext) -> list[GridSpec]:
    if not context.mechanics.clashes:
        raise NoSuchTable("nothing in this game makes a clash")
    ordinary, stats, advantages = (
        context.game.rules.ordinary_stat,
        context.stats("stat"),
        context.advantages(range(-2, 3)),
    )
    return [
        GridSpec(
            "clashes",
            "Chance that whoever starts a clash wins it, by its stat and the other's",
            "chance",
            [{"stat": stat} for stat in stats],
            "against",
            stats,
            lambda row, other: clash_chance(context, lead(context.check(row["stat"]), context.check(other))),
        ),
        GridSpec(
            "clashes_by_advantage",
            "The same between equals, by its advantage and the other's",
            "chance",
            [{"advantage": amount} for amount in advantages],
            "against",
            advantages,
            lambda row, other: clash_chance(
                context, lead(context.check(ordinary, row["advantage"]), context.check(ordinary, other))
            ),
        ),
    ]


def advantage(context: TableContext) -> list[GridSpec]:
    on_damage, scope = context.mechanics.damage_advantage, context.scope(context.fighter())
    pools: dict[str, Node] = {text: fold(parse(text), lambda name: name) for text in _POOLS if on_damage}
    scope = scope.knowing(natural=Number(0), nth=Number(1), dealt=Number(0))
    rolls = [scope.resolve_rule("check", stat=Number(context.game.rules.ordinary_stat))] * (not on_damage)
    weapons = context.game.data.weapons if on_damage else {}
    rolls += [scope.resolve(weapon.damage, ("weapons", name, "damage")) for name, weapon in weapons.items()]
    for roll in rolls:
        for part in walk(roll):
            if isinstance(part, Dice) and (plain := as_plain_roll(part)):
                pools[f"{plain[0]}d{plain[1]}"] = part
    rows = [{"pool": text} for text in sorted(pools, key=lambda text: as_plain_roll(pools[text]) or ())]
    advantages = context.advantages((-2, -1, 0, 1, 2, 3, 4))

    def mean(row: Row, amount: int, less: float = 0) -> GridCell:
        odds = context.odds(pools[row["pool"]], amount)
        return GridCell(odds.distribution.mean - less, odds.method)

    def gain(row: Row, amount: int) -> GridCell:
        return mean(row, amount, mean(row, 0).value or 0)

    return [
        GridSpec(
            "advantage",
            "What advantage adds to a pool's mean",
            "number",
            rows,
            "adv",
            [amount for amount in advantages if amount] or advantages,
            gain,
        ),
        GridSpec("advantage_means", "A pool's mean, by advantage", "number", rows, "adv", advantages, mean),
    ]


def initiative(context: TableContext) -> list[GridSpec]:
    roll = context.scope(context.fighter()).resolve_rule("initiative", _INITIATIVE)
    advantages, sizes = context.advantages(range(-1, 3)), context.axis("fighters", range(1, 7))
    if not all(1 <= size <= 64 for size in sizes):
        raise FormulaError("a side has 1 to 64 fighters. Give --for fighters values in that range.")
    surprises = {"nobody": (0, 0), "the party": (-1, 0), "the foes": (0, -1)}

    def first(party: int, foes: int, size: int = 1) -> GridCell:
        return _goes_first(context.odds(roll, party), context.odds(roll, foes), size)

    return [
        GridSpec(
            "initiative",
            "Chance that the party has the first turn, by who is surprised and the fighters on each side",
            "chance",
            [{"surprised": side} for side in surprises],
            "",
            [f"{size} v {size}" for size in sizes],
            lambda row, sides: first(*surprises[row["surprised"]], int(sides.split()[0])),
        ),
        GridSpec(
            "initiative_by_advantage",
            "Chance that one fighter acts before another, by the advantage of each; surprise is -1",
            "chance",
            [{"advantage": amount} for amount in advantages],
            "against",
            advantages,
            lambda row, other: first(row["advantage"], other),
        ),
    ]


def _goes_first(party: Odds, foes: Odds, size: int) -> GridCell:
    """The chance that the party has the first turn. Those who tie for the top roll are equally likely to go first."""
    values = np.union1d(party.distribution.values, foes.distribution.values)

    def tied(odds: Odds) -> list["np.typing.NDArray[np.float64]"]:
        """For each count and each value, the chance that so many of a side roll that value, and the rest less."""
        at = np.zeros(len(values))
        at[np.searchsorted(values, odds.distribution.values)] = odds.distribution.chances
        return [
            float(comb(size, count)) * at**count * (np.cumsum(at) - at) ** (size - count) for count in range(size + 1)
        ]

    ours, theirs = tied(party), tied(foes)
    total = sum(float(ours[a] @ theirs[b]) * a / (a + b) for a in range(1, size + 1) for b in range(size + 1))
    settled = party.distribution.low > foes.distribution.high or party.distribution.high < foes.distribution.low
    return GridCell(round(total) if settled else float(uncertain(total)), lead(party, foes).method)
