"""Finds a formula's distribution: exactly if that is quick enough, and otherwise by rolling it."""

import threading
from dataclasses import dataclass, field
from functools import reduce
from operator import add

import numpy as np

from sim.execution.jobs import Job, Player
from sim.execution.runner import Runner
from sim.formulas import limits
from sim.formulas.exact.calculator import exact_with_open_ends
from sim.formulas.exact.distribution import Distribution, OutOfReach
from sim.formulas.exact.open_ends import open_ends
from sim.formulas.syntax.tree import FormulaError, Node

_THROWS_IN_A_BATCH = 1 << 23
_USUAL_SAMPLES, _USUAL_THROWS = 1_000_000, 300_000_000  # without --samples, it stops at the first of these


@dataclass(frozen=True)
class Odds:
    distribution: Distribution
    samples: int | None = None
    open_ends: tuple[bool, bool] = (False, False)  # whether it is without limit below, and above

    @property
    def method(self) -> str:
        return "exact" if self.samples is None else "sampled"


@dataclass(frozen=True)
class Roller:
    pooled: bool
    seed: int
    runner: Runner = field(default_factory=Runner)

    def exact(self, node: Node) -> Odds | None:
        try:
            found, ends = exact_with_open_ends(node, self.pooled)
        except OutOfReach:
            return None
        return Odds(found, None, ends)

    def odds(self, node: Node) -> Odds:
        return self.exact(node) or self.sample(node, None)

    def sample(self, node: Node, samples: int | None) -> Odds:
        job = _Sampling(node, self.pooled, self.seed, samples)
        self.runner.done = 0.0
        counts = self.runner.run([job])[0].counts
        return Odds(Distribution(counts.values, counts.chances / job.samples), job.samples, open_ends(node))


@dataclass(frozen=True)
class _Rolled:
    counts: Distribution

    def __add__(self, later: "_Rolled") -> "_Rolled":
        one, other = self.counts, later.counts
        total = Distribution.gathered(np.append(one.values, other.values), np.append(one.chances, other.chances))
        if len(total.values) > limits.OUTCOMES:
            raise FormulaError(f"it has more than the limit of {limits.OUTCOMES:,} different results. Divide it down.")
        return _Rolled(total)


class _Sampling(Job[_Rolled]):
    """Rolls in batches. The formula fixes their size and each has its own luck, so threads change nothing."""

    def __init__(self, node: Node, pooled: bool, seed: int, samples: int | None) -> None:
        from sim.formulas.sampling import (
            lanes,
            sampler,  # numba is slow to import, and exact odds do without it
        )
        from sim.formulas.sampling.lane_records import LANES

        throws = sampler.effort(node)
        self.node, self.pooled, self.seed = node, pooled, seed
        self.samples = samples or max(1000, min(_USUAL_SAMPLES, int(round(_USUAL_THROWS / throws, -3))))
        self.unit = max(1, int(_THROWS_IN_A_BATCH / throws) // LANES) * LANES
        self.size, self.shared, self.needs = -(-self.samples // self.unit), (node,), (lanes.roller,)
        self.key = self.kind = repr(node), pooled, seed, self.samples

    def open(self) -> Player[_Rolled]:
        from sim.formulas.sampling.sampler import Sampler

        own, nothing = threading.local(), _Rolled(Distribution(np.zeros(0, np.int64), np.zeros(0)))

        def roll(batch: int) -> _Rolled:
            if not hasattr(own, "sampler"):
                own.sampler = Sampler(self.node, self.pooled)
            return _Rolled(own.sampler.count(self.seed, batch, min(self.unit, self.samples - batch * self.unit)))

        return lambda start, length: reduce(add, map(roll, range(start, start + length)), nothing)
