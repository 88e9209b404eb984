"""The exact total of the dice kept from a pool.

Walk the faces from the top, tracking how many dice show at least the current one. The kept dice among
those each gain the step down to the next face, so the total needs no memory of which faces came up.
"""

from collections.abc import Callable, Sequence

import numpy as np

from sim.formulas.exact.distribution import Budget, Chances, Distribution, Values, binomials

Pool = Sequence[tuple[Distribution, int]]  # each kind of die, and how many of it
_MATRIX_SPEED = 8  # a product of matrices does this many multiplications for the cost of one


def kept_total(
    pool: Pool, lowest: int, highest: int, score: Callable[[Values], Values] | None, budget: Budget
) -> Distribution:
    """The sum of the dice, or of their `score`, once that many of the lowest and of the highest are dropped."""
    count = sum(number for _, number in pool)
    kept = count - lowest - highest
    if kept <= 0:
        return Distribution.certain(0)
    if highest > lowest:  # there are fewer states when walking from the other end
        mirrored = [(die.negated(), number) for die, number in pool]
        return kept_total(
            mirrored, highest, lowest, lambda faces: -(score(-faces) if score else -faces), budget
        ).negated()
    faces = np.unique(np.concatenate([die.values for die, _ in pool]))[::-1]
    scores = score(faces) if score else faces
    steps, span = -np.diff(scores), kept * int(np.ptp(scores))
    origin = span if (steps < 0).any() else 0
    # Once enough dice are up to fill all the kept places, their number no longer matters.
    shape = [min(number, count - lowest) + 1 for _, number in pool]
    states = float(np.prod(shape, dtype=float))
    size = states * (origin + span + 1)
    budget.spend(len(faces) * (size * (8 + sum(shape) / _MATRIX_SPEED) + 12_000 * (states + count)), size)

    kept_of = np.clip(np.indices(shape).sum(axis=0) - highest, 0, kept).ravel().tolist()
    chances = np.zeros((*shape, origin + span + 1))
    chances.flat[origin] = 1
    for face, step in zip(faces.tolist(), steps.tolist(), strict=False):
        for axis, (die, number) in enumerate(pool):
            if (moves := _dice_showing(die, number, face, shape[axis])) is not None:
                chances = np.moveaxis(np.tensordot(moves, chances, (0, axis)), 0, axis)
        rows = chances.reshape(len(kept_of), -1)
        for row, dice in zip(rows, kept_of, strict=True):
            _shift(row, dice * step)
        chances = rows.reshape(chances.shape)
    totals = chances.reshape(len(kept_of), -1).sum(axis=0)
    # Identical dice can make every total between their extremes, however unlikely.
    gapless = len(pool) == 1 and bool((steps == 1).all())
    return Distribution.from_range(kept * int(scores[-1]) - origin, totals, gapless)


def _shift(row: Chances, by: int) -> None:
    if by > 0:
        row[by:], row[:by] = row[:-by].copy(), 0
    elif by < 0:
        row[:by], row[by:] = row[-by:].copy(), 0


def _dice_showing(die: Distribution, number: int, face: int, size: int) -> Chances | None:
    """The chance of going from i dice above the face to j at it or above. The last state means that many or more."""
    place = int(np.searchsorted(die.values, face))
    if place == len(die.values) or die.values[place] != face:
        return None
    showing, lower = float(die.chances[place]), float(die.chances[:place].sum())
    if showing + lower == 0:
        return None
    table = binomials(number, showing / (showing + lower), lower / (showing + lower))
    moves = np.zeros((size, size))
    for up in range(size):
        moves[up, up:] = table[number - up, : size - up]
        moves[up, -1] += table[number - up, size - up :].sum()
    return moves
