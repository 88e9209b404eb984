"""The exact distribution of a formula in which every name has been folded away."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np

from sim.formulas import limits
from sim.formulas.dice import Die, check_advantage, check_count, counting_of, die_of, dropped, largest_first
from sim.formulas.exact.advantage import advantage_total
from sim.formulas.exact.distribution import Budget, Distribution, OutOfReach, combined, mixture, summed, within_limits
from sim.formulas.exact.keeping import kept_total
from sim.formulas.exact.open_ends import Bounds
from sim.formulas.folding import has_pool_dice
from sim.formulas.syntax.tree import Advantage, Binary, Dice, Group, If, Keep, Let, Node, Number

TAIL = 1e-12 / limits.DICE / 100  # cut from each exploding die, so that a whole formula loses under 1e-12
# The ways a pool can be made up, each with the distribution of the rest of the formula, scaled by its chance
Pools = dict[frozenset[tuple[Die, int]], Distribution]


def exact(node: Node, pooled: bool = False, work: int = limits.EXACT_WORK) -> Distribution:
    """`pooled` is the game's rule for advantage. Raises OutOfReach, or FormulaError if any roll could be a fault."""
    return exact_with_open_ends(node, pooled, work)[0]


def exact_with_open_ends(
    node: Node, pooled: bool, work: int = limits.EXACT_WORK
) -> tuple[Distribution, tuple[bool, bool]]:
    """Like `exact`, and also says whether the result is unbounded below and above.

    A bounded end is among the values.
    """
    solver = _Solver(pooled, Budget(work))
    found = solver.solve(node)
    if len(found.values) > limits.OUTCOMES:
        raise OutOfReach
    return found, solver.bounds.open_ends(node)


class _Solver:
    def __init__(self, pooled: bool, budget: Budget) -> None:
        self.pooled, self.budget = pooled, budget
        self.solve, self.die = cache(self._solve), cache(self._die)
        self.bounds = Bounds(budget, self.solve)

    def _solve(self, node: Node) -> Distribution:
        """Also lists an extreme too unlikely to be worked out, such as 500 in min(1d6!, 500), with a chance of 0."""
        found = self._likely_results(node)
        within_limits(found.values)
        if not self.bounds.may_lose_an_end(node):
            return found
        lost = [
            end for end in self.bounds.ends(node) if abs(end) <= limits.NUMBER and not found.low <= end <= found.high
        ]
        if not lost:
            return found
        return mixture([(1, found), (1, Distribution(np.array(lost), np.zeros(len(lost))))], self.budget)

    def _likely_results(self, node: Node) -> Distribution:
        budget = self.budget
        match node:
            case Number(value):
                return Distribution.certain(value)
            case Binary(sign, left, right):
                return combined(sign, self.solve(left), self.solve(right), budget)
            case If() | Let():
                return mixture([(chance, self.solve(branch)) for chance, branch in self._branches(node)], budget)
            case Dice():
                parts = [(chance, summed(self.die(die), count, budget)) for chance, die, count in self._ways(node)]
                return mixture(parts, budget)
            case Keep():
                return self._keep(node)
            case Advantage(roll, amount):
                return self._advantage(roll, self.solve(amount))
        raise TypeError(f"{node} has no distribution")

    def _branches(self, node: If | Let) -> list[tuple[float, Node]]:
        """Each formula that it can come to once its condition or its named roll is known, with the chance of that."""
        if isinstance(node, Let):
            bodies: dict[Node, float] = defaultdict(float)
            for value, chance in self.solve(node.value).items():
                bodies[self.bounds.body_for(node, value)] += chance
            return [(chance, body) for body, chance in bodies.items()]
        test = self.solve(node.condition)
        sides = ((test.values != 0, node.then), (test.values == 0, node.otherwise))
        return [(float(test.chances[holds].sum()), branch) for holds, branch in sides if holds.any()]

    def _ways(self, dice: Dice) -> list[tuple[float, Die, int]]:
        """Each die and count that the dice can turn out to be, with its chance."""
        counts, sides = self.solve(dice.count), self.solve(dice.sides)
        for count, side in ((counts.low, sides.low), (counts.high, sides.high)):
            check_count(count)
            die_of(dice, side)
        self.budget.spend(50_000 * len(counts.values) * len(sides.values))
        return [(p * q, die_of(dice, side), count) for count, p in counts.items() for side, q in sides.items()]

    def _die(self, die: Die) -> Distribution:
        self.budget.spend(30 * die.sides)
        faces = die.faces()
        chances = np.full(die.sides, 1 / die.sides)
        if die.reroll:
            again = die.reroll.holds(faces)
            chances = np.where(again, 0, chances) + chances * again.mean() if die.once else ~again / (~again).sum()
        scores = die.score(faces)
        goes_on = die.explode.holds(faces) if die.explode else np.zeros(die.sides, bool)
        last, more = (
            Distribution.gathered(scores[some], chances[some])
            for some in (~goes_on & (chances > 0), goes_on & (chances > 0))
        )
        # Each round doubles the explosions allowed for: `run` is that many in a row, and `total` any fewer.
        total, run = last, more
        while run.chances.sum() > TAIL:
            total = mixture([(1, total), (1, _likely(combined("+", run, total, self.budget)))], self.budget)
            run = combined("+", run, run, self.budget)
        total = _likely(total) if die.explode else total
        results = die.result(total.values)
        return total if results is total.values else Distribution.gathered(results, total.chances)

    def _keep(self, node: Keep) -> Distribution:
        counting = counting_of(node)
        score = counting.score if counting else None
        if isinstance(node.pool, Group):
            ways = [(1.0, [(self.solve(member), number) for member, number in Counter(node.pool.members).items()])]
        else:
            ways = [(chance, [(self.die(die), count)]) for chance, die, count in self._ways(node.pool)]
        parts = []
        for chance, pool in ways:
            lowest, highest = dropped(node, sum(number for _, number in pool))
            if len(pool) > 1 and sum(number for _, number in pool) - lowest - highest == 1 and not (lowest and highest):
                best = pool[0][0]
                for member in [die for die, number in pool for _ in range(number)][1:]:
                    best = combined("max" if lowest else "min", best, member, self.budget)
                pool, lowest, highest = [(best, 1)], 0, 0
            if pool[0][1] == len(pool) == 1 and not (lowest or highest or score):
                parts.append((chance, pool[0][0]))
            else:
                parts.append((chance, kept_total(pool, int(lowest), int(highest), score, self.budget)))
        return mixture(parts, self.budget)

    def _advantage(self, roll: Node, amounts: Distribution) -> Distribution:
        check_advantage(max(-amounts.low, amounts.high))
        parts = []
        for dice, rest in self._pools(roll).items():
            check_count(sum(number for _, number in dice))
            plain = any(die.plain for die, _ in dice)
            pool = []
            for die, number in sorted(dice, key=lambda pair: largest_first(pair[0])):
                if die.plain == plain:
                    pool.append((self.die(die), number))
                else:
                    rest = combined("+", rest, summed(self.die(die), number, self.budget), self.budget)
            for amount, chance in amounts.items():
                total = advantage_total(pool, amount, self.pooled, self.budget)
                parts.append((chance, combined("+", total, rest, self.budget)))
        return mixture(parts, self.budget)

    def _pools(self, node: Node) -> Pools:
        if not has_pool_dice(node):
            return {frozenset(): self.solve(node)}
        found = defaultdict(list)
        match node:
            case Dice():
                for chance, die, count in self._ways(node):
                    found[frozenset([(die, count)] if count else [])].append((chance, Distribution.certain(0)))
            case If() | Let():
                for chance, branch in self._branches(node):
                    for dice, rest in self._pools(branch).items():
                        found[dice].append((chance, rest))
            case Binary(sign, left, right):
                others = self._pools(right) if sign == "+" else {frozenset(): self.solve(right)}
                for dice, rest in self._pools(left).items():
                    for more, other in others.items():
                        self.budget.spend(50_000)
                        joined = frozenset((Counter(dict(dice)) + Counter(dict(more))).items())
                        found[joined].append((1.0, combined(sign, rest, other, self.budget)))
        return {dice: mixture(parts, self.budget) for dice, parts in found.items()}


def _likely(total: Distribution) -> Distribution:
    """Cuts off the negligible upper tail, and the lower tail too if explosions can take the total below 0."""
    end = max(1, int(np.count_nonzero(np.cumsum(total.chances[::-1]) > TAIL / 16)))
    start = min(end - 1, int(np.count_nonzero((np.cumsum(total.chances) <= TAIL / 16) & (total.values < 0))))
    return Distribution(total.values[start:end], total.chances[start:end])
