"""A challenge as a Markov chain: its states, and the chance of each move between them.

The rules are written once, as moves. The same chain is then both solved exactly and sampled with dice.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.formulas.exact.distribution import uncertain
from sim.jit.records import Ints

MEASURES = ("rounds", "feet_fallen", "damage", "breath_left", "answers", "healed")
ROUNDS, _, DAMAGE, _, _, HEALED = range(len(MEASURES))
CERTAIN = 1 << 53


@dataclass(frozen=True)
class End:
    success: bool
    marks: tuple[str, ...] = ()  # other outcomes to report, such as "fell"


class Move(NamedTuple):
    """One transition of a chain. The fields after `text` are the amounts that it adds to each of the MEASURES."""

    chance: float
    to: Hashable  # a state, or an End
    text: str
    rounds: int = 0
    feet_fallen: int = 0
    damage: int = 0
    breath_left: int = 0
    answers: int = 0
    healed: int = 0


Moves = Callable[[Hashable], Iterable[Move]]


@dataclass(frozen=True)
class Solution:
    chances: NDArray[np.float64]  # of each end
    totals: NDArray[np.float64]  # each measure's mean: row 0 sums over the failures, and row 1 over the successes


class Chain:
    """Every state that can be reached from `start`.

    `marks` and `measures` are the outcomes and amounts worth reporting for this challenge, even if they never occur.
    """

    def __init__(self, start: Hashable, moves: Moves, marks: Sequence[str] = (), measures: Sequence[str] = ()) -> None:
        self.marks, self.measures = list(marks), list(measures)
        states, numbers, ends = [start], {start: 0}, dict[End, int]()
        self.moves: list[Move] = []
        first, to = [0], []
        for state in states:
            for move in (move for move in moves(state) if move.chance > 0):
                if isinstance(move.to, End):
                    to.append(-1 - ends.setdefault(move.to, len(ends)))
                else:
                    to.append(numbers.setdefault(move.to, len(states)))
                    if to[-1] == len(states):
                        states.append(move.to)
                self.moves.append(move)
            first.append(len(to))
        self.ends = list(ends)
        self.first: Ints = np.array(first, np.int64)  # each state's first move
        self.to: Ints = np.array(to, np.int64)  # a state, or less than 0 for an end
        self.chances = np.array([move.chance for move in self.moves])
        self.adds = np.array([move[3:] for move in self.moves], np.int64)
        self.succeeds = np.array([end.success for end in self.ends])
        self._sources = np.repeat(np.arange(len(states)), np.diff(self.first))

    def marked(self, mark: str) -> NDArray[np.bool_]:
        return np.array([mark in end.marks for end in self.ends])

    @cached_property
    def thresholds(self) -> Ints:
        """For sampling: draw a number below CERTAIN, and take the state's first move whose threshold is above it."""
        # overflow is harmless, as only differences are used
        totals = np.cumsum(np.rint(self.chances * CERTAIN).astype(np.uint64))
        before = np.concatenate([np.zeros(1, np.uint64), totals])[self.first[self._sources]]
        found: Ints = (totals - before).astype(np.int64)
        found[self.first[1:] - 1] = CERTAIN
        return found

    @cached_property
    def solution(self) -> Solution:
        from scipy.sparse import csc_array, identity
        from scipy.sparse.linalg import splu

        count, on, sources = len(self.first) - 1, self.to >= 0, self._sources
        steps = csc_array((self.chances[on], (sources[on], self.to[on])), shape=(count, count))
        solver = splu(csc_array(identity(count) - steps))
        flows = solver.solve(np.eye(1, count)[0], trans="T")[sources] * self.chances  # how often each move is made
        totals = []
        for success in (False, True):
            ahead = np.zeros(len(self.to))  # the chance of such an end, after each move
            ahead[~on] = self.succeeds[-1 - self.to[~on]] == success
            ahead[on] = solver.solve(np.bincount(sources, self.chances * ahead, count))[self.to[on]]
            totals.append((flows * ahead) @ self.adds)
        return Solution(np.bincount(-1 - self.to[~on], flows[~on]).astype(np.float64), np.array(totals))

    def chance(self, ends: NDArray[np.bool_]) -> float:
        """The chance of reaching one of these ends. It is exactly 0 or 1 only if that is impossible or certain."""
        if ends.all() or not ends.any():
            return float(ends.all())
        return float(uncertain(self.solution.chances[ends].sum()))

    @property
    def success(self) -> float:
        return self.chance(self.succeeds)
