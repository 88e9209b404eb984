"""Intervals over several policies, against made-up fights whose mean over all possible policies is known."""

import math

import numpy as np
import pytest
from made_up_fights import Coins, coverage, differences, shares, wins
from scipy import stats

from sim.execution.precision import Precision
from sim.game.limits import POLICIES
from sim.stats.intervals import wilson
from sim.stats.paired import holm, paired, paired_in_blocks, with_typical_spread
from sim.stats.policies import NO_SPREAD, ByPolicy, mean_of, policy_errors, rate_of, rate_on_shared_dice

LEAST = 0.935


def assert_covers(found, truth):
    """Allows for the luck of this test, by two standard errors."""
    assert coverage(found, truth) >= LEAST - 2 * math.sqrt(LEAST * (1 - LEAST) / len(found))


@pytest.mark.parametrize("fights", [200, 2_000, 20_000, 200_000])
@pytest.mark.parametrize("sd", [0, 0.005, 0.02, 0.08])
def test_a_rate_covers_the_mean_of_all_policies(sd, fights):
    assert_covers([rate_of(each) for each in wins(np.random.default_rng(1), 0.6, sd, fights, 2_000)], 0.6)


def test_with_no_spread_an_interval_is_under_a_fifth_wider():
    runs = wins(np.random.default_rng(2), 0.6, 0, 20_000, 2_000)
    ratios = [2 * rate_of(each).half_width / np.ptp(wilson(each.total, each.count)) for each in runs]
    assert min(ratios) >= 1 - 1e-9
    assert np.mean(ratios) < 1.2


def test_with_a_wide_spread_it_is_students_interval_over_the_policies():
    rates = np.linspace(0.49, 0.51, POLICIES)
    found = rate_of(ByPolicy(rates * 10**8, np.full(POLICIES, 10**8)))
    assert found.bounds == pytest.approx(stats.t.interval(0.95, POLICIES - 1, 0.5, stats.sem(rates)), abs=1e-5)
    assert found.spread.is_limiting


@pytest.mark.parametrize("fights", [1, 2, POLICIES - 1, POLICIES])
def test_fights_that_each_have_their_own_policy_are_independent(fights):
    won = np.arange(fights) % 2
    assert rate_of(ByPolicy.of(won, POLICIES)).bounds == wilson(won.sum(), fights)
    assert paired([won], POLICIES) == paired([won], 1)


def test_a_rate_stays_between_0_and_1():
    counts = np.full(POLICIES, 1_000)
    one_wins = ByPolicy(counts * (np.arange(POLICIES) == 0), counts)
    for found in (rate_of(one_wins), rate_of(one_wins.opposite), rate_of(one_wins, z=5)):
        assert 0 < found.low < found.value < found.high < 1
    assert rate_of(ByPolicy(counts, counts)).bounds == wilson(counts.sum(), counts.sum())


def test_fight_n_belongs_to_policy_n_modulo_their_number():
    found = ByPolicy.of(np.array([[1, 2, 3, 4], [10, 20, 30, 40]]), 3)
    assert (found.totals.tolist(), found.counts.tolist()) == ([33, 55, 22], [2, 4, 2])


def test_one_policy_has_no_spread():
    assert rate_of(ByPolicy.of(np.arange(1_000) % 2, 1)) == (0.5, *wilson(500, 1_000), NO_SPREAD)


@pytest.mark.parametrize("sd", [0, 0.1, 1])
def test_a_mean_covers_the_mean_of_all_policies(sd):
    luck = np.random.default_rng(3)
    runs = [luck.poisson(np.resize(luck.normal(6, sd, POLICIES), 2_000)) for _ in range(1_000)]
    assert_covers([mean_of(ByPolicy.of(each, POLICIES), int(each @ each)) for each in runs], 6)


@pytest.mark.parametrize("learned", [6, 2])
@pytest.mark.parametrize("pool", [lambda parts: rate_of(*parts), rate_on_shared_dice])
def test_a_quirk_that_runs_through_several_matchups_does_not_average_out(pool, learned):
    luck, counts, found = np.random.default_rng(4), shares(1_000), []
    for _ in range(1_000):
        rates = luck.normal(0.5, 0.03, POLICIES)
        parts = [ByPolicy(luck.binomial(counts, rates), counts) for _ in range(learned)]
        found.append(pool(parts + [ByPolicy.single(luck.binomial(1_000, 0.5), 1_000) for _ in range(6 - learned)]))
    assert_covers(found, 0.5)


@pytest.mark.parametrize(("sd", "fights"), [(0, 200), (0.02, 1_000), (0.08, 1_000), (0.08, 13)])
def test_a_paired_difference_over_several_scenarios_covers_the_truth(sd, fights):
    luck, found = np.random.default_rng(5), []
    for _ in range(1_000):
        means = luck.normal(0.03, sd, POLICIES)
        found.append(paired([differences(luck, means, fights) for _ in range(3)], POLICIES))
    assert_covers(found, 0.03)


@pytest.mark.parametrize("sd", [0, 0.03, 0.08])
def test_a_difference_in_blocks_covers_the_truth(sd):
    luck, found = np.random.default_rng(6), []
    for _ in range(1_000):
        each = differences(luck, luck.normal(0.03, sd, POLICIES), 2_000)
        found.append(
            paired_in_blocks(each.reshape(-1, 20).sum(axis=1), np.full(100, 20), ByPolicy.of(each, POLICIES), 1)
        )
    assert_covers(found, 0.03)


def test_a_p_value_agrees_with_the_bounds():
    luck = np.random.default_rng(7)
    found = paired([differences(luck, luck.normal(0.1, 0.03, POLICIES), 4_000)], POLICIES)
    assert found.spread.inflation > 1
    assert found.p_value(found.bounds(3)[0]) == pytest.approx(2 * stats.norm.sf(3))


def test_with_no_spread_holm_keeps_its_false_alarm_rate_and_most_of_its_power():
    luck, fights = np.random.default_rng(8), 800
    effect = 5 * math.sqrt(0.3 / fights)
    found = {1: [], POLICIES: []}
    for _ in range(400):
        runs = [differences(luck, np.full(POLICIES, effect * (place < 2)), fights) for place in range(40)]
        for policies, alarms in found.items():
            alarms.append(holm([paired([each], policies).p_value() for each in runs]))
    dice, both = (np.array(alarms) for alarms in found.values())
    assert both[:, 2:].any(axis=1).mean() <= 0.05
    assert both[:, :2].mean() > 0.7 * dice[:, :2].mean()


def test_resampled_errors_have_the_size_and_the_correlation_of_the_policies():
    rates, counts = np.linspace(0.4, 0.6, POLICIES), np.full(POLICIES, 10**6)
    one = ByPolicy(rates * counts, counts)
    errors = policy_errors([one, one.opposite, ByPolicy.single(5, 10)], 40_000, np.random.default_rng(9))
    assert np.quantile(errors[:, 0], 0.975) == pytest.approx(stats.t.isf(0.025, POLICIES - 1) * stats.sem(rates), 0.03)
    assert errors[:, 1] == pytest.approx(-errors[:, 0])
    assert not errors[:, 2].any()


@pytest.mark.parametrize("sd", [0, 0.01, 0.02, 0.08])
def test_a_precision_stops_soon_and_still_covers_the_truth(sd):
    luck, precision = np.random.default_rng(10), Precision(0.01, lambda total: total)
    totals = [Coins(luck.normal(0.5, sd, POLICIES), precision).run(luck) for _ in range(600)]
    found = [rate_of(each) for each in totals]
    assert all(each.half_width <= 0.01 or each.spread.is_limiting for each in found)
    assert max(each.count for each in totals) < 100_000
    assert_covers(found, 0.5)


def test_a_figure_borrows_the_spread_only_of_figures_of_its_own_kind():
    luck = np.random.default_rng(1)
    wins = paired([(luck.random(8_000) < 0.1).astype(float)], 8)
    habits = [paired([luck.normal(size=8_000) + np.resize(luck.normal(size=8), 8_000)], 8) for _ in range(5)]
    assert with_typical_spread([wins, *habits])[0].error > 10 * wins.error
    assert with_typical_spread([wins, *habits], ["win_rate", *["skill_use"] * 5])[0] == wins
