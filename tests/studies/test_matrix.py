"""Ratings, dominated builds and cycles, against matrices whose answers are known."""

import re

import numpy as np
import pytest
from helpers import case_game
from scipy.optimize import brentq, linprog

import sim
from sim.reporting.sections.win_rates import BuildDuels
from sim.stats.nash import mixture, mixtures
from sim.stats.policies import ByPolicy
from sim.studies.common.levels import every_level, read_levels
from sim.studies.matrix.rating_tables import TWO_AGENTS, at_levels
from sim.studies.matrix.ratings import Duels, cycles, dominated, joint_z, ratings, unbeaten

RPS = {"ab": 0.8, "bc": 0.8, "ca": 0.8}


def scores(wins, names=None):
    """`ab = 0.8` has a score 80% against b. Other pairs are even."""
    names = names or sorted(set("".join(wins)))
    table = np.full((len(names), len(names)), 0.5)
    for (winner, loser), rate in wins.items():
        table[names.index(winner), names.index(loser)] = rate
        table[names.index(loser), names.index(winner)] = 1 - rate
    return table


def antisymmetric(table):
    leads = np.triu(table - 0.5, 1)
    return 0.5 + leads - leads.swapaxes(-1, -2)


def duels(table, fights=10_000, dice=None, alike=True):
    if dice is not None:
        table = antisymmetric(dice.binomial(fights, table) / fights)
    cells = [[ByPolicy.single(rate * fights, fights) for rate in row] for row in table]
    return Duels(1, [chr(ord("a") + place) for place in range(len(table))], cells, alike)


def rated(played):
    return {row["build"]: row for row in ratings(played, 1)}


def found(look, played):
    return look(played, joint_z([played]))


def test_rock_paper_scissors():
    assert mixture(scores(RPS)) == pytest.approx([1 / 3] * 3)
    # Each weighs as much as the margin between the other two.
    assert mixture(scores({"ab": 0.6, "bc": 0.7, "ca": 0.8})) == pytest.approx([2 / 6, 3 / 6, 1 / 6], abs=1e-6)
    played = duels(scores(RPS))
    assert [row["rate"] for row in ratings(played, 1)] == [0.5] * 3
    assert [row["cycle"] for row in found(cycles, played)] == ["a beats b beats c beats a"]
    assert found(dominated, played) == found(unbeaten, played) == []


@pytest.mark.parametrize("size", [2, 5, 30])
def test_the_mixture_is_that_of_a_linear_programme(size):
    tables = antisymmetric(np.random.default_rng(size).random((20, size, size)))
    for table, weights in zip(tables, mixtures(tables), strict=True):
        solved = linprog(np.zeros(size), table - 0.5, np.zeros(size), np.ones((1, size)), [1])
        assert weights == pytest.approx(solved.x, abs=1e-4)


def test_among_many_equilibria_it_has_the_most_entropy():
    table = scores({"ad": 0.6, "db": 0.9, "cd": 0.55})
    # Any mixture of a, b and c will do that d cannot beat. By Lagrange, the weights fall exponentially with d's leads.
    leads = table[3, :3] - 0.5
    best = np.exp(-brentq(lambda slope: leads @ np.exp(-slope * leads), 0, 100) * leads)
    assert mixture(table) == pytest.approx([*best / best.sum(), 0], abs=1e-4)


@pytest.mark.parametrize("wins", [RPS | {"ad": 0.9, "bd": 0.6, "dc": 0.6}, {"ac": 0.6, "bc": 0.9}])
def test_a_clone_changes_no_rating(wins):
    table = scores(wins)
    places = [*range(len(table)), 0, 0]
    before, after = rated(duels(table)), rated(duels(table[np.ix_(places, places)]))
    near = rated(duels(table[np.ix_(places, places)], dice=np.random.default_rng(1)))
    for name, row in before.items():
        assert after[name]["rate"] == pytest.approx(row["rate"], abs=1e-5)
        assert near[name]["low"] <= row["rate"] <= near[name]["high"]
    assert after["a"]["weight"] == pytest.approx(before["a"]["weight"] / 3, abs=1e-5)


def test_a_tie_at_the_top_widens_the_interval():
    row = rated(duels(scores({"ab": 0.502, "ac": 0.6, "bc": 0.9})))["c"]
    assert row["rate"] == pytest.approx(0.4)
    assert row["low"] < 0.11 and row["high"] > 0.4


def test_the_intervals_cover_the_true_ratings():
    dice = np.random.default_rng(5)
    table = antisymmetric(dice.uniform(0.35, 0.65, (6, 6)))
    truth, hits = np.round(table @ mixture(table), 6), []
    for _ in range(30):
        rows = rated(duels(table, 500, dice))
        hits += [rows[name]["low"] <= true <= rows[name]["high"] for name, true in zip("abcdef", truth, strict=True)]
    assert np.mean(hits) >= 0.93


def test_a_dominated_row():
    played = duels(scores(RPS | {"ad": 0.7, "db": 0.7, "cd": 0.9}))
    assert [(row["build"], row["by"]) for row in found(dominated, played)] == [("d", ["a"])]
    assert rated(played)["d"]["rate"] == pytest.approx((0.3 + 0.7 + 0.1) / 3, abs=1e-5)
    assert found(dominated, duels(played.rates, fights=20)) == []


def test_certain_duels_keep_their_bounds():
    played = duels(scores({"ab": 1, "ac": 1, "bc": 1}))
    rows = rated(played)
    assert [rows[name]["rate"] for name in "abc"] == [0.5, 0, 0]
    assert 0 < rows["c"]["high"] < 0.001
    assert {row["build"]: row["by"] for row in found(dominated, played)} == {"b": ["a"], "c": ["a", "b"]}
    assert [(row["build"], row["beats_all"]) for row in found(unbeaten, played)] == [("a", True)]


def test_thirty_equal_builds_show_no_cycle_and_no_dominance():
    played = duels(np.full((30, 30), 0.5), dice=np.random.default_rng(2))
    assert found(cycles, played) == found(dominated, played) == []
    assert not any(row["beats_all"] for row in found(unbeaten, played))
    assert all(row["low"] > 0.48 and row["high"] == 0.5 for row in ratings(played, 1))


def test_a_cycle_of_four_with_no_cycle_of_three():
    played = duels(scores({"ab": 0.7, "bc": 0.6, "cd": 0.7, "da": 0.7}))
    assert [(row["builds"], row["closest"]) for row in found(cycles, played)] == [(list("abcd"), "b against c")]


def test_the_better_agent_is_no_credit_to_a_build():
    played = duels(scores({"ab": 0.6, "ac": 0.7}) + 0.25, alike=False)
    assert [rated(played)[name]["rate"] for name in "abc"] == pytest.approx([0.5, 0.4, 0.3])


def ladder(count):
    """Each build has more health than the last."""
    builds = {
        f"b{n}": {"health": 40 + 10 * n, "weapons": ["sword"], "priority": ["attack", "move"]} for n in range(count)
    }
    return case_game(rules={"max_rounds": 50}, characters=builds | {"copy": {"like": "b1"}})


def test_matrix_rates_a_ladder_and_ignores_a_copy():
    result = sim.matrix(ladder(3), "b0,b1,b2", levels="1..4", fights=500)
    assert {(row["build"], *row["by"]) for row in result.rows("dominated")} == {("b0", "b2", "b1"), ("b1", "b2")}
    assert any(text.startswith("b2 has no bad matchup at every level") for text in result.meta["findings"])
    verdicts = [text for text in result.meta["findings"] if re.search("below|dominated|bad matchup", text)]
    assert len(verdicts) >= 7
    assert all("in duels" in text.lower() for text in verdicts)
    assert "sim parties" in result.meta["findings"][-1]
    assert "sim parties" in BuildDuels([1], result, result).lead[-1]
    assert "50.000" not in result.to_text()
    assert [axes.get_title("left") for axes in result.chart().axes] == ["b2", "b1", "b0"]
    copied = sim.matrix(ladder(3), "b0,b1,b2,copy", levels="1..4", fights=500)["ratings"].drop(columns="weight")
    assert copied[copied.build != "copy"].to_dict("records") == result["ratings"].drop(columns="weight").to_dict(
        "records"
    )


def test_matrix_with_one_build_and_with_two_agents():
    alone = sim.matrix(ladder(2), "b0", levels="1..4", fights=20)
    assert [len(alone[name]) for name in ("ratings", "dominated", "cycles")] == [0, 0, 0]
    assert len(alone.chart().axes) >= 4
    pair = sim.matrix(ladder(2), "b0,b1", agent="scripted,random", fights=200)
    cells = {(row["party"], row["foes"]): row["rate"] for row in pair.rows("matchups")}
    gap = abs(cells["b0", "b1"] - cells["b1", "b0"])
    assert pair.rows("ratings")[1]["rate"] == pytest.approx(0.5 - gap / 2)
    assert TWO_AGENTS in pair.meta["notes"]


def test_ranges_of_levels():
    assert read_levels("1..3, 8") == [1, 2, 3, 8]
    assert read_levels(range(1, 10, 4)) == read_levels("1..9:4") == [1, 5, 9]
    assert at_levels([1, 2, 3, 5, 6], range(1, 11)) == "at levels 1 to 3, 5 and 6"
    for text, fix in [("5..1", "1..5"), ("1-5", "1..5"), ("1..", "1..5"), ("0..3", "from 1"), ("1..99999", "from 1")]:
        with pytest.raises(sim.InputError, match=fix):
            read_levels(text)


@pytest.mark.slow
def test_the_levels_between_the_planned_ones_are_summed_up():
    game = sim.load(set={"conditions.hardened.modify.defense": 6})  # which the berserker gains at level 6
    assert every_level(game, [1, 5, 10]) == list(range(1, 11))
    assert every_level(game, [1, 5]) == [1, 5]
    result = sim.matrix(game, levels="5,6", fights=300)
    worst = max(result.rows("standings"), key=lambda row: abs(row["rate"] - 0.5))
    first, second, *_ = BuildDuels([5], result, result).findings
    assert first.startswith("At level 5,")
    assert second.startswith("At level 6, some builds score outside 40% to 60%")
    assert f"The furthest out is {worst['build']} " in second
