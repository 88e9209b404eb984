"""Targets for builds: their standings in duels, and their worth to a party."""

import pytest
from helpers import CASES

import sim
from sim.reporting.notebook import ReportSettings
from sim.reporting.sections.win_rates import play_duels
from sim.studies.common.comparison.targets import goals_of, level_words

ROSTER = sim.load(CASES / "roster.toml")
EVEN = {"constants.k_axe": 3, "constants.k_pike": 3}
SURGE = EVEN | {"constants.surge_damage": 1}


def test_even_builds_pass():
    result = sim.check(ROSTER, set=EVEN)
    assert result.meta["verdict"] == "pass"
    assert [row["value"] for row in result.rows("targets")] == pytest.approx([0.5] * 16, abs=0.04)


def test_a_miss_names_the_build_and_its_levels_and_agrees_with_the_matrix():
    result = sim.check(ROSTER, set=SURGE, fights=6_000)
    assert result.meta["findings"][0] == "Fail: 1 target missed."
    assert "should be 45% to 55%. Too high: hexer at levels 3 and 4 (up to " in result.meta["findings"][1]
    assert str(result).count("hexer@") == 1
    standings = sim.matrix(ROSTER, levels="1..4", set=SURGE, fights=2_000).rows("standings")
    assert {(row["build"], row["level"]): row["value"] for row in result.rows("targets")} == pytest.approx(
        {(row["build"], row["level"]): row["rate"] for row in standings}, abs=0.03
    )


def test_the_report_names_a_miss_at_a_level_that_it_does_not_show():
    settings = ReportSettings(sim.load(ROSTER, SURGE), [1], options={"fights": 2_000}, fights_given=True)
    assert "Too high: hexer at levels 3 and 4" in play_duels(settings).lead[-1]


def test_worth_agrees_with_parties_and_finds_the_idler():
    target = {"builds": ["idler", "brute"], "levels": 1, "party_worth": [-15, 15], "party_size": 3}
    game = sim.load(CASES / "parties.toml", {"targets.useful": target})
    result = sim.check(game, fights=2_000)
    assert "-15 to 15 points. Too low: idler at level 1 (-" in result.meta["findings"][1]
    worths = {row["build"]: row["delta"] for row in sim.parties(game, size=3, level=1, fights=300).rows("members")}
    assert [row["value"] for row in result.rows("targets")] == pytest.approx(
        [worths["idler"], worths["brute"]], abs=0.04
    )


@pytest.mark.parametrize(
    ("levels", "meant"), [(2, [2]), ("1..5:2", [1, 3, 5]), ([1, "3..4"], [1, 3, 4]), ("1, 4", [1, 4])]
)
def test_ways_to_write_levels_survive_a_workbook(levels, meant, tmp_path):
    game = sim.load(ROSTER, {"targets.even.levels": levels, "targets.even.builds": "Hexer"})
    sim.export(game, tmp_path / "game.xlsx")
    for each in (game, sim.load(tmp_path / "game.xlsx")):
        assert [(goal.build, goal.level) for goal in goals_of(each)] == [("hexer", level) for level in meant]


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ({"score": [0.4, 0.6]}, "which builds"),
        ({"builds": "*", "levels": 1}, "what you want"),
        ({"builds": "hexr", "score": [0.4, 0.6]}, "Did you mean 'hexer'"),
        ({"builds": "boar", "score": [0.4, 0.6]}, "is an npc"),
        ({"builds": "*", "score": [45, 55]}, "fractions"),
        ({"builds": "*", "win_rate": [0.4, 0.6]}, "write score"),
        ({"builds": "*", "score": [0.4, 0.6], "levels": "1-10"}, "range as 1..5"),
        ({"builds": "*", "score": [0.4, 0.6], "levels": 0}, "from 1 to"),
        ({"builds": "*", "party_worth": [-0.05, 0.05]}, "in points"),
        ({"builds": "*", "score": [0.4, 0.6], "party_size": 3}, "for party_worth"),
    ],
)
def test_bad_targets(target, words):
    with pytest.raises(sim.InputError, match=rf"targets\.wrong.*{words}"):
        sim.load(ROSTER, {"targets.wrong": target})


def test_lint_takes_the_star():
    assert "'*'" not in str(sim.lint(ROSTER))


def test_levels_in_words():
    assert level_words([7, 1, 2, 3, 9, 10]) == "levels 1 to 3, 7, 9 and 10"
