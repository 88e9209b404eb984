"""The distribution of a formula: exact if that is within reach, and otherwise rolled on a pool of threads."""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from sim.formulas import limits
from sim.formulas.bounds import open_ends
from sim.formulas.distribution import Distribution, OutOfReach
from sim.formulas.exact import exact
from sim.formulas.tree import FormulaError, Node
from sim.runs.progress import Progress

_THROWS_IN_A_BATCH = 1 << 23
_USUAL_SAMPLES, _USUAL_THROWS = 1_000_000, 300_000_000  # when nobody asked to sample, whichever is less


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
    workers: int

    def exact(self, node: Node) -> Odds | None:
        try:
            found = exact(node, self.pooled)
        except OutOfReach:
            return None
        return Odds(found, None, open_ends(node) if found.low < found.high else (False, False))

    def odds(self, node: Node) -> Odds:
        return self.exact(node) or self.sample(node, None)

    def sample(self, node: Node, samples: int | None) -> Odds:
        """Batches are fixed by the formula and numbered, so the count of threads changes nothing."""
        from sim.formulas import lanes, sampling  # numba is slow to import, and exact odds do without it

        throws = sampling.effort(node)
        samples = samples or max(1000, min(_USUAL_SAMPLES, int(round(_USUAL_THROWS / throws, -3))))
        size = max(1, int(_THROWS_IN_A_BATCH / throws) // lanes.LANES) * lanes.LANES
        own = threading.local()

        def count(batch: int, rolls: int) -> Distribution:
            if not hasattr(own, "sampler"):
                own.sampler = sampling.Sampler(node, self.pooled)
            counts: Distribution = own.sampler.count(self.seed, batch, rolls)
            return counts

        lanes.roller()
        total = Distribution(np.zeros(0, np.int64), np.zeros(0))
        running: deque[Future[Distribution]] = deque()
        progress, pool = Progress("rolls made"), ThreadPoolExecutor(self.workers)
        try:
            for batch, start in enumerate(range(0, samples, size)):
                running.append(pool.submit(count, batch, min(size, samples - start)))
                while running and (len(running) > 2 * self.workers or start + size >= samples):
                    total = _together(total, running.popleft().result())
                    progress.update(int(total.chances.sum()), total.chances.sum() / samples)
        finally:
            pool.shutdown(cancel_futures=True)
            progress.close()
        return Odds(Distribution(total.values, total.chances / samples), samples, open_ends(node))


def _together(one: Distribution, other: Distribution) -> Distribution:
    total = Distribution.gathered(np.append(one.values, other.values), np.append(one.chances, other.chances))
    if len(total.values) > limits.OUTCOMES:
        raise FormulaError(f"it has more than the limit of {limits.OUTCOMES:,} different results. Divide it down.")
    return total
