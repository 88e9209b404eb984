"""`sim guide`: its rule against `sim fight`, and its fit against made-up fights whose truth is known."""

import numpy as np
import pytest
from every_study import PARTY_GAME, error_of
from scipy.special import expit
from scipy.stats import rankdata

import sim
from sim.simulation.learning.practice import PracticeJob
from sim.studies.guide.model import WIN_RATES, Model, pencil_number
from sim.studies.guide.practice import shift_for

NO_IDLERS = {f"characters.{name}.priority": ["attack"] for name in ("bard", "idler")}
PARTY = "brute,twin,third,fourth"


@pytest.fixture(scope="module")
def result():
    return sim.guide(PARTY_GAME, PARTY, difficulty="hard")


def cost_by_pencil(result, foes):
    points = {row["monster"]: row["points"] for row in result.rows("monsters")}
    factors = {row["foes"]: row["factor"] for row in result.rows("crowds")}
    counts = [(name, int(count or 1)) for name, _, count in (each.partition(":") for each in foes)]
    return sum(points[name] * count for name, count in counts) * factors[sum(count for _, count in counts)]


def test_copies_get_like_points_and_a_mirror_of_the_party_is_deadly(result):
    monsters = {row["monster"]: row for row in result.rows("monsters")}
    assert monsters["thug"]["low"] <= monsters["bandit"]["high"]
    assert monsters["bandit"]["low"] <= monsters["thug"]["high"]
    assert monsters["rat"]["high"] < monsters["thug"]["low"] < monsters["giant"]["low"] / 2
    budgets = {row["difficulty"]: row["points"] for row in result.rows("budgets")}
    assert list(budgets) == list(WIN_RATES)
    assert list(budgets.values()) == sorted(budgets.values())
    assert cost_by_pencil(result, ["thug:4"]) == pytest.approx(budgets["deadly"], rel=0.08)


def test_the_accuracy_is_that_of_the_printed_numbers_on_real_fights(result):
    tests = result.rows("tests")
    assert result.meta["accuracy"]["encounters"] == len(tests) == len({row["foes"] for row in tests})
    assert all(row["cost"] == round(cost_by_pencil(result, row["foes"].split(","))) for row in tests)
    rates = [sim.fight(PARTY_GAME, PARTY, row["foes"], fights=1_000).rows("outcomes")[0]["rate"] for row in tests[:8]]
    assert rates == pytest.approx([1 - row["defeat"] for row in tests[:8]], abs=0.12)
    ranks = [rankdata([row[key] for row in tests]) for key in ("share_of_deadly", "defeat")]
    assert result.meta["accuracy"]["rank_correlation"] == pytest.approx(np.corrcoef(ranks)[0, 1])
    assert result.meta["accuracy"]["rank_correlation"] > 0.8


def test_proposed_encounters_load_and_play_as_reported(result, tmp_path):
    (tmp_path / "more.toml").write_text(result.meta["toml"], encoding="utf-8")
    game = sim.load(PARTY_GAME, patch=tmp_path / "more.toml")
    for row in result.rows("proposals"):
        rate = sim.fight(game, row["encounter"], fights=10_000).rows("outcomes")[0]["rate"]
        assert row["low"] - 0.015 < rate < row["high"] + 0.015
        assert rate == pytest.approx(WIN_RATES["hard"], abs=0.13)


def test_no_encounter_is_proposed_if_none_has_the_difficulty():
    found = sim.guide(PARTY_GAME, "brute", difficulty="easy", foes="giant", effort=0.2)
    assert found.rows("proposals") == []
    assert "[encounters" not in str(found)
    assert found.meta["findings"][0].startswith("No easy encounter was found. The nearest is giant")


@pytest.mark.slow
def test_with_learned_play_a_proposal_has_the_very_figure_of_a_fight(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.05")
    party, options = "knight@2,archer@2,cleric@2", {"foes": "goblin,slinger,wolf", "effort": 0.2}
    found = sim.guide(None, party, difficulty="hard", **options)
    assert found.meta["practice_gain"]["encounters"] >= 8
    assert found.rows("proposals")
    for row in found.rows("proposals"):
        assert sim.fight(None, party, row["foes"], fights=2_000).rows("outcomes")[0]["rate"] == row["rate"]
    monkeypatch.setattr(PracticeJob, "open", lambda _: pytest.fail("the play is stored, so nothing is practised"))
    assert sim.guide(None, party, difficulty="hard", **options).rows("budgets") == found.rows("budgets")


def test_a_gain_from_practice_moves_each_budget_to_where_the_practised_party_wins_as_often():
    model, rates = Model([20], [(1, 4)], [200]), np.array([0.5, 0.75])
    fair = model.log_budget(0, 0.75)
    model.practice_shift = shift_for(rates, 0.2)  # three times the odds: from 1:1 and 3:1, to 3:1 and 9:1
    assert model.practice_shift == pytest.approx(np.log(3), abs=1e-3)
    assert model.log_budget(0, 0.9) == pytest.approx(fair, abs=1e-3)
    assert model.after_practice(1 - rates) == pytest.approx([0.25, 0.1], abs=1e-3)
    assert shift_for(np.array([0.0, 0.0]), 0.0) == 0


def test_typical_parties_get_a_budget_for_each_level_and_size():
    rows = sim.guide(PARTY_GAME, levels="1,2", sizes="2,5", effort=0.2, set=NO_IDLERS).rows("budgets")
    deadly = {(row["level"], row["size"]): row["points"] for row in rows if row["difficulty"] == "deadly"}
    assert len(rows) == 16
    assert deadly[1, 5] > 1.8 * deadly[1, 2]
    assert deadly[2, 5] == pytest.approx(deadly[1, 5], rel=0.15)  # in this game a level gives nothing


def test_a_monster_that_no_party_can_face_gets_no_points():
    titan = {"characters.titan": {"like": "giant", "health": 900_000}}
    found = sim.guide(PARTY_GAME, PARTY, set=titan, effort=0.2)
    assert found.rows("monsters")[-1]["points"] is None
    assert "without points: titan" in found.meta["findings"][-1]


def test_the_fit_foretells_a_known_rule_and_its_intervals_cover_the_points():
    luck, points, covered = np.random.default_rng(1), np.array([10.0, 25, 60, 140]), []
    for _ in range(10):
        counts = luck.integers(0, 5, (6_000, 4)) * (luck.random((6_000, 4)) < 0.6)
        counts = counts[counts.sum(axis=1) > 0]
        odds = 6 * np.log(counts @ points * counts.sum(axis=1) ** 0.2 / 300)
        counts, odds = counts[abs(odds) < 4][:800], odds[abs(odds) < 4][:800]
        defeats, cells = luck.binomial(16, expit(odds))[:, None] / 16, np.zeros(len(odds), int)
        model = Model([20, 20, 40, 90], [(1, 4)], [200])
        model.fit(counts, cells, defeats[:, 0])
        errors, shares = np.log(model.points / points), (counts * points / (counts @ points)[:, None]).mean(axis=0)
        covered += list(abs(errors - shares @ errors) <= model.margins(counts, cells, defeats))
    assert abs(model.defeats(counts, cells) - expit(odds)).mean() < 0.015
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize(("value", "printed"), [(0.2, 1), (7.4, 7), (34.6, 35), (346, 345), (12_345, 12_500)])
def test_points_are_round_numbers(value, printed):
    assert pencil_number(value) == printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"difficulty": "hard"}, "for one party"),
        ({"party": "brute", "difficulty": "hrad"}, "Did you mean 'hard'"),
        ({"party": "brute", "levels": 3}, "its own level"),
        ({"party": "brute:17"}, "limit of 16"),
        ({"levels": "1..100"}, "1 to 200"),
        ({"agent": "search"}, "too many fights"),
    ],
)
def test_bad_input_is_refused(options, message):
    assert message in error_of(sim.guide, PARTY_GAME, **options)
