"""Samples trials of a chain. A trial's rolls depend only on the seed and its number."""

from dataclasses import dataclass

import numpy as np

from sim.challenges.chains import MEASURES, Chain, Move
from sim.engine.dice.rng import STEP, mix
from sim.jit.decorators import EntryPoint
from sim.jit.records import Ints, Word

_WIDTH = len(MEASURES)


def _walk_trials(
    first: Ints, below: Ints, to: Ints, adds: Ints, seed: Word, numbers: Ints, out: Ints, path: Ints
) -> int:
    """Fills `out` with each trial's measures and end, and `path` with the last trial's moves. Returns their number."""
    trials, length = len(numbers), 0
    for trial in range(trials):
        word, state, length = mix(mix(seed + STEP) + np.uint64(numbers[trial]) * STEP), 0, 0
        while state >= 0:
            word += STEP
            drawn, move = np.int64(mix(word) >> np.uint64(11)), first[state]
            while drawn >= below[move]:
                move += 1
            for measure in range(_WIDTH):
                out[measure * trials + trial] += adds[move * _WIDTH + measure]
            if length < len(path):
                path[length] = move
            state, length = to[move], length + 1
        out[_WIDTH * trials + trial] = -1 - state
    return length


walker = EntryPoint(_walk_trials, "the challenges", "a few seconds")


@dataclass(frozen=True)
class Walked:
    measures: Ints  # by measure and trial
    ends: Ints


def _walk(chain: Chain, seed: int, numbers: Ints, path: Ints) -> tuple[Walked, int]:
    out = np.zeros((_WIDTH + 1, len(numbers)), np.int64)
    tables = chain.first, chain.thresholds, chain.to, chain.adds.ravel()
    length = walker()(*tables, np.uint64(seed), np.ascontiguousarray(numbers, np.int64), out.ravel(), path)
    return Walked(out[:_WIDTH], out[_WIDTH]), length


def walk(chain: Chain, seed: int, numbers: Ints) -> Walked:
    return _walk(chain, seed, numbers, np.zeros(0, np.int64))[0]


def moves_of(chain: Chain, seed: int, number: int) -> list[Move]:
    """Replays one trial, and returns its moves."""
    numbers = np.array([number], np.int64)
    path = np.zeros(_walk(chain, seed, numbers, np.zeros(0, np.int64))[1], np.int64)
    _walk(chain, seed, numbers, path)
    return [chain.moves[index] for index in path]
