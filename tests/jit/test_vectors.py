"""The vector instructions, compiled and in Python, against NumPy's arithmetic in double precision."""

import numpy as np
import pytest
from numba import njit

from sim.jit import vectors
from sim.jit.pointers import declare
from sim.jit.records import view
from sim.jit.vectors import WIDTH, Row, load, store

declare(Row)


def every_operation(rows, factor, results):
    one, other = load(view(Row, rows[0])), load(view(Row, rows[1]))
    store(view(Row, results[0]), vectors.zeros())
    store(view(Row, results[1]), vectors.plus(one, other))
    store(view(Row, results[2]), vectors.scaled(one, factor))
    store(view(Row, results[3]), vectors.plus_scaled(one, other, factor))
    store(view(Row, results[4]), vectors.where_positive(one, other, one))
    store(view(Row, results[5]), vectors.starting_with_one(one))
    store(view(Row, results[6]), vectors.starting_with_zero(one))
    return vectors.dot(one, other)


@pytest.mark.parametrize("run", [every_operation, njit(every_operation)], ids=["in Python", "compiled"])
def test_each_operation_agrees_with_numpy(run):
    rows = np.random.default_rng(1).normal(size=(2, WIDTH)).astype(np.float32)
    rows[0, 3] = 0  # which is not positive
    results = np.full((7, WIDTH), np.nan, np.float32)
    dot = run(rows.view(np.uint8), -0.3, results.view(np.uint8))
    one, other = rows.astype(float)
    expected = [0 * one, one + other, -0.3 * one, one - 0.3 * other, np.where(one > 0, other, one)]
    assert results == pytest.approx(np.array([*expected, [1, *one[1:]], [0, *one[1:]]]), abs=1e-6)
    assert dot == pytest.approx(one @ other, abs=1e-5)
