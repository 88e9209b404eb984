"""The exact chances of an attempt's roll: against one DC, or against several observers at once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sim.challenges.chains import Move
from sim.formulas.exact.calculator import exact
from sim.formulas.exact.distribution import Distribution, OutOfReach
from sim.formulas.folding import combine, takes_advantage, with_advantage
from sim.formulas.syntax.tree import Advantage, Dice, FormulaError, Let, Node, Number, walk, with_parts
from sim.game.attempts import Attempt
from sim.game.game import Game
from sim.game.loading.sources import Place

_solved = lru_cache(4096)(exact)
_ROLL: Place = ("rules", "skill_check")


def odds_of(game: Game, node: Node, place: Place) -> Distribution:
    try:
        return _solved(node, game.rules.advantage == "pooled")
    except OutOfReach:
        raise game.error(
            place, "outside a fight its exact odds are needed, and they are out of reach. Use fewer dice."
        ) from None
    except FormulaError as error:
        raise game.error(place, str(error)) from None


def totals_of(attempt: Attempt, advantage: int) -> Distribution:
    return odds_of(attempt.game, combine("+", with_advantage(attempt.roll, advantage), attempt.feat_bonus), _ROLL)


def _before_feats(attempt: Attempt, advantage: int) -> Distribution:
    return odds_of(attempt.game, with_advantage(attempt.roll, advantage), _ROLL)


def _bonuses(attempt: Attempt) -> list[tuple[int, float]]:
    return list(odds_of(attempt.game, attempt.feat_bonus, _ROLL).items())


def chances_at(totals: Distribution, dc: int) -> tuple[float, float]:
    """The chances of reaching the DC, and of falling short."""
    return totals.chance_where(totals.values >= dc), totals.chance_where(totals.values < dc)


def _unexploded(node: Node) -> Node:
    changed: Node = with_parts(replace(node, explode=None) if isinstance(node, Dice) else node, _unexploded)
    return changed


def successes(attempt: Attempt, dc: int) -> tuple[float, float]:
    """The chances of a critical success and of a plain one. A feat's dice have no part in a natural critical."""
    rules, totals = attempt.game.rules, _before_feats(attempt, attempt.advantage())
    highest = odds_of(attempt.game, _unexploded(attempt.roll), _ROLL).high
    critical = plain = 0.0
    for bonus, chance in _bonuses(attempt):
        passes = totals.values >= dc - bonus
        great = totals.values >= (dc - bonus + rules.critical_margin if rules.critical == "margin" else highest)
        critical += chance * totals.chance_where(passes & great)
        plain += chance * totals.chance_where(passes & ~great)
    return critical, plain


def amounts(totals: Distribution, to: Hashable, text: str, measure: str) -> Iterator[Move]:
    """A move for each amount that can be rolled. Amounts below 0 count as 0."""
    for amount, chance in Distribution.gathered(np.maximum(0, totals.values), totals.chances).items():
        yield Move(chance, to, text.format(amount), **{measure: amount})


def noticing(attempt: Attempt, observers: Sequence[tuple[int, int]]) -> dict[tuple[bool, ...], float]:
    """The chance of each set of observers noticing one roll. Each observer is given as a DC and an advantage."""
    found: dict[tuple[bool, ...], float] = defaultdict(float)
    for bonus, chance in _bonuses(attempt):
        for noticed, odds in _noticing(attempt, [(dc - bonus, advantage) for dc, advantage in observers]).items():
            found[noticed] += chance * odds
    return found


def _noticing(attempt: Attempt, observers: Sequence[tuple[int, int]]) -> dict[tuple[bool, ...], float]:
    dice = [part for part in walk(attempt.roll) if isinstance(part, Dice)]
    one_die = len(dice) == 1 and dice[0].count == Number(1) and takes_advantage(attempt.roll)
    rising = not any(isinstance(part, Advantage | Let) for part in walk(attempt.roll))
    if one_die and rising and len({advantage for _, advantage in observers}) > 1:
        return _sharing_a_run(_before_feats(attempt, 0), observers)
    # If all observers give the same advantage, they share one total. Otherwise their totals are matched by rank.
    fails = [chances_at(_before_feats(attempt, advantage), dc)[1] for dc, advantage in observers]
    edges = sorted({0.0, 1.0, *fails})
    return {tuple(fail >= high for fail in fails): high - low for low, high in pairwise(edges)}


def _sharing_a_run(totals: Distribution, observers: Sequence[tuple[int, int]]) -> dict[tuple[bool, ...], float]:
    """All observers share one series of rolls. Each takes the best or worst of as many as its advantage calls for."""
    rolls: dict[tuple[bool, ...], float] = defaultdict(float)
    for total, chance in totals.items():
        rolls[tuple(total < dc for dc, _ in observers)] += chance
    found = dict(rolls)
    for drawn in range(1, max(abs(advantage) for _, advantage in observers) + 1):
        after: dict[tuple[bool, ...], float] = defaultdict(float)
        for so_far, chance in found.items():
            for fails, odds in rolls.items():
                noticed = tuple(
                    (old and new) if advantage >= drawn else (old or new) if -advantage >= drawn else old
                    for old, new, (_, advantage) in zip(so_far, fails, observers, strict=True)
                )
                after[noticed] += chance * odds
        found = after
    return found
