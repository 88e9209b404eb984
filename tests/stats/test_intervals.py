"""Intervals and tests, against SciPy and against known truths."""

import numpy as np
import pytest
from scipy import stats

from sim.stats.intervals import Z, student, wilson
from sim.stats.paired import PairedDifference, holm, paired
from sim.stats.policies import ByPolicy, Spread, mean_of


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (3, 10), (10, 10), (5123, 10_000)])
def test_wilson_agrees_with_scipy(successes, trials):
    assert wilson(successes, trials) == pytest.approx(stats.binomtest(successes, trials).proportion_ci(method="wilson"))


@pytest.mark.parametrize("count", [2, 9, 31, 500])
def test_mean_intervals_agree_with_scipy(count):
    values = [100 + n * n % 17 for n in range(count)]
    expected = stats.t.interval(0.95, count - 1, sum(values) / count, stats.sem(values))
    found = mean_of(ByPolicy.single(sum(values), count), sum(value**2 for value in values))
    assert found.bounds == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize(("gains", "losses", "pairs"), [(0.02, 0, 200), (0.2, 0.1, 60), (0.01, 0.01, 400)])
def test_the_paired_interval_covers_the_truth(gains, losses, pairs):
    luck = np.random.default_rng(1)
    draws = luck.choice([1.0, -1.0, 0.0], (2000, 3, pairs), p=[gains, losses, 1 - gains - losses])
    covered = [(found := paired(groups, 1)).low <= gains - losses <= found.high for groups in draws]
    assert 0.93 < np.mean(covered) < 0.99


@pytest.mark.parametrize(("degrees", "chance"), [(7, 0.025), (11.5, 1e-5), (40, 0.025), (40, 1e-5)])
def test_students_t_agrees_with_scipy_in_the_far_tails_too(degrees, chance):
    z = Z if chance == 0.025 else stats.norm.isf(chance)
    assert student(degrees, z) == pytest.approx(stats.t.isf(chance, degrees), abs=2e-4)


def test_holm_steps_down():
    assert holm([0.04, 0.012, 0.016, 0.5]) == [False, True, True, False]
    assert holm([0.013, 0.013, 0.013, 0.013]) == [False] * 4


def test_a_figure_from_few_blocks_has_the_tails_of_students_t():
    assert PairedDifference(4.5, 4.5, 1.0, 400, spread=Spread(degrees=19)).p_value() == pytest.approx(
        2 * stats.t.sf(4.5, 19)
    )
