"""The maximum-entropy Nash mixture of a table of scores, in which score[i, j] + score[j, i] = 1."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_ENTROPY = 1e-8  # its worth beside the score: enough to break exact ties, and no more
_GAP = 1e-15  # where weight times shortfall ends, for each build
_SHRINK, _REACH = 0.2, 0.9
_MOST_STEPS = 200


def mixture(scores: Array) -> Array:
    """Each build's weight. Identical builds count as one and share its weight, or they would outweigh their ties."""
    _, firsts, kinds, copies = np.unique(scores, axis=0, return_index=True, return_inverse=True, return_counts=True)
    weights: Array = (mixtures(scores[np.ix_(firsts, firsts)][None])[0] / copies)[kinds.ravel()]
    return weights


def mixtures(scores: Array) -> Array:
    """Solves a stack of tables at once, since a linear programme for each would take longer than the fights.

    This is an interior-point method. A build's shortfall is the mixture's value, less the build's own lead over the
    mixture and its bonus for entropy. Weights and shortfalls stay positive while Newton's steps drive their products
    toward zero.
    """
    count, size, _ = scores.shape
    leads, diagonal = scores - 0.5, np.arange(size)
    weights, shortfalls, values = np.full((count, size), 1 / size), np.ones((count, size)), np.ones((count, 1))
    slopes = np.ones((count, size + 1, size + 1))  # its last row keeps the weights' sum at 1
    slopes[:, :size, :size], slopes[:, size, size] = -leads, 0
    for _ in range(_MOST_STEPS):
        products = weights * shortfalls
        errors = values - np.einsum("bij,bj->bi", leads, weights) + _ENTROPY * np.log(weights) - shortfalls
        if products.max() < 2 * _GAP and np.abs(errors).max() < _ENTROPY / 1e4:
            break
        pulls = (np.maximum(_GAP, _SHRINK * products.mean(axis=1, keepdims=True)) - products) / weights
        slopes[:, diagonal, diagonal] = (shortfalls + _ENTROPY) / weights
        steps = np.linalg.solve(slopes, np.pad(pulls - errors, ((0, 0), (0, 1)))[:, :, None])[:, :, 0]
        growths = steps[:, :size] / weights
        shifts = pulls - shortfalls * growths
        steepest = np.maximum(-growths, -shifts / shortfalls).max(axis=1, keepdims=True)
        share = _REACH / np.maximum(_REACH, steepest)
        weights += share * steps[:, :size]
        shortfalls += share * shifts
        values += share * steps[:, size:]
    if not np.einsum("bij,bj->bi", leads, weights).max() < 100 * _ENTROPY:
        raise RuntimeError("the Nash mixture did not converge")
    return weights
