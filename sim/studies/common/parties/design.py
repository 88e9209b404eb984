"""Which parties are played, and the regression that turns their scores into each build's worth.

The reference is a party of different builds, drawn at random. With `repeats`, each place is drawn on its own.
"""

import math
from collections import Counter
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Party = tuple[int, ...]  # each member's place among the builds, in rising order
_USUAL_PARTIES, _FOR_EACH_PAIR = 400, 4


class Design:
    """Has every possible party if there are few, and otherwise a sample."""

    def __init__(self, builds: int, size: int, seed: int, repeats: bool = False) -> None:
        self.builds, self.size, self.repeats = builds, size, repeats or builds <= size
        choose = combinations_with_replacement if self.repeats else combinations
        # If every party lacks just one build, a pair cannot be told from its two members.
        self.pairs = list(choose(range(builds), 2)) if self.repeats or builds > size + 1 else []
        most = max(_USUAL_PARTIES, _FOR_EACH_PAIR * len(self.pairs))
        self.is_sample = math.comb(builds + (size - 1) * self.repeats, size) > most
        if self.is_sample:
            draw = Random(seed).choices if self.repeats else Random(seed).sample
            ways = Counter(tuple(sorted(draw(range(builds), k=size))) for _ in range(most))
        else:
            ways = Counter({each: _orders_of(each) for each in choose(range(builds), size)})
        self.parties: list[Party] = sorted(ways)
        self.shares = np.array([ways[party] for party in self.parties]) / ways.total()
        self.counts = np.array([np.bincount(party, minlength=builds) for party in self.parties])

    def typical(self, count: int) -> list[Party]:
        """Some parties, each as often as it would be drawn. They are the same in every run."""
        return Random(0).choices(self.parties, list(self.shares), k=count)

    def _solver_for(self, terms: NDArray[Any]) -> NDArray[Any]:
        """Weighted least squares. Of the many solutions it gives the least, whose terms are leads over the average."""
        root = np.sqrt(self.shares)
        return np.asarray(np.linalg.pinv(terms * root[:, None], rcond=1e-9) * root)

    @cached_property
    def _members(self) -> NDArray[Any]:
        return np.asarray(np.c_[np.ones(len(self.counts)), self.counts - self.size / self.builds])

    @cached_property
    def _pairs(self) -> NDArray[Any]:
        """Half of each party's ordered pairs of members, less what the members alone account for."""
        pairs = self.counts[:, :, None] * (self.counts[:, None, :] - np.eye(self.builds)) / 2
        terms = pairs.reshape(len(pairs), -1) * bool(self.pairs)
        return np.asarray(terms - self._members @ (self._solver_for(self._members) @ terms))

    @cached_property
    def worth_weights(self) -> NDArray[Any]:
        """For each build, the weights of the parties' scores that give its worth over an average build."""
        return self._solver_for(self._members)[1:]

    @cached_property
    def pair_weights(self) -> NDArray[Any]:
        """The same for each of `pairs`: what the two give beyond the sum of their worths."""
        return self._solver_for(self._pairs)[[self.builds * one + other for one, other in self.pairs]]

    @property
    def presence_weights(self) -> NDArray[Any]:
        """The same for the lead of the parties that have each build over those that do not."""
        having, lacking = ((test.T * self.shares) for test in (self.counts > 0, self.counts == 0))
        return np.asarray(
            sum(
                sign * each / np.maximum(each.sum(axis=1, keepdims=True), 1e-12)
                for sign, each in ((1, having), (-1, lacking))
            )
        )

    def misfits(self, scores: NDArray[Any], of_pairs: bool = False) -> NDArray[Any] | None:
        """What the members, and perhaps the pairs, leave unexplained of each party's score. None if all were played."""
        if not self.is_sample:
            return None
        terms = np.c_[self._members, self._pairs] if of_pairs else self._members
        solver = self._solver_for(terms)
        leverage = np.minimum(0.9, np.einsum("ij,ji->i", terms, solver))
        return np.asarray((scores - terms @ (solver @ scores)) / np.sqrt(1 - leverage))


def _orders_of(party: Party) -> int:
    return math.factorial(len(party)) // math.prod(map(math.factorial, Counter(party).values()))
