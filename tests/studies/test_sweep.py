"""Sweeps of a duel whose win rate is plain arithmetic."""

import pytest
from helpers import CASES, case_game

import sim
from sim.game.editing.parameters import read_parameters

HEALTH, SECONDS = "characters.foe.health", "weapons.club.seconds"


def one_blow(damage="1d100", health=51, **sections):
    """The hero has one round, and time for one blow. With 1d100, it wins (101 - health) times in 100."""
    return case_game(foe={"health": health}, weapons={"club": {"damage": damage, "seconds": 3}}, **sections)


def sweep(game, vary, fights=2_000):
    return sim.sweep(game, "hero", "foe", vary=vary, distance=5, fights=fights)


def rates(result):
    return [row["rate"] for row in result.rows("points")]


def captions(result):
    return " ".join(text.get_text() for text in result.chart().texts)


def test_a_straight_line_has_no_breakpoint():
    result = sweep(one_blow(), f"{HEALTH}=11..91:10")
    assert rates(result) == pytest.approx([tenths / 10 for tenths in range(9, 0, -1)], abs=0.035)
    assert result.rows("breakpoints") == []
    assert "Dotted" in captions(result)
    assert "Shaded" not in captions(result)


def test_a_smooth_tail_is_no_breakpoint():
    # 3d6 reaches these 25.9%, 4.6% and 0.5% of the time.
    result = sweep(one_blow("3d6"), f"{HEALTH}=13,16,18", 5_000)
    assert rates(result) == pytest.approx([56 / 216, 10 / 216, 1 / 216], abs=0.02)
    assert result.rows("breakpoints") == []
    assert "Dotted" not in captions(result)


def test_time_for_a_second_blow_is_a_breakpoint():
    result = sweep(one_blow(), f"{SECONDS}=1.25..2.5")
    two_blows = 1 - 1_225 / 10_000  # 49 * 50 / 2 pairs come to 50 or less
    assert rates(result) == pytest.approx([two_blows] * 2 + [0.5] * 4, abs=0.035)
    (jump,) = result.rows("breakpoints")
    assert (jump["from"], jump["to"]) == (1.5, 1.75)
    assert jump["low"] < 0.5 - two_blows < jump["high"]
    assert "Shaded" in captions(result)


def test_dice_against_a_constant():
    game = one_blow("1d100 + edge", constants={"edge": 0})
    result = sweep(game, ["weapons.club.damage=1d100 + edge,1d50 + edge", "constants.edge=0,20"])
    assert rates(result) == pytest.approx([0.5, 0.7, 0, 0.4], abs=0.035)
    assert "brackets" in captions(result)
    assert "breakpoint" not in captions(result)


def test_a_value_that_no_fight_uses():
    result = sweep(one_blow(), "weapons.maul.stamina=1..3", 100)
    assert len(set(rates(result))) == 1
    assert "do not exercise" in result.meta["findings"][0]


def test_an_illegal_setting_is_left_out_and_named():
    result = sweep(one_blow(), f"{HEALTH}=0,1,101", 100)
    assert rates(result) == [1, 0]
    assert any("1 of 3 settings" in note for note in result.meta["notes"])


def test_the_suite_scores_two_builds_against_each_other():
    result = sim.sweep(case_game(rules={"max_rounds": 100}), vary="weapons.axe.damage=1,100", levels="3", fights=50)
    found = {(row["scenario"], row["weapons.axe.damage"]): row["rate"] for row in result.rows("points")}
    assert (found["brawl", 1], found["soldier@3", 1], found["raider@3", 1]) == (1, 1, 0)
    assert found["raider@3", 100] == 1 - found["soldier@3", 100] > 0.9


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("weapons.clubb.stamina=1..3", "Did you mean 'club'"),
        ("weapons.club.stamina=9..3", "runs upward"),
        ("weapons.club.stamina=3", "two values or more"),
        ("weapons.club.damage", "give its values"),
        ("weapons.club.damage=1d6..1d12", "with commas"),
        ("weapons.club", "whole table"),
        ("weapons.club.stamina=1..9000", "past the limit"),
        ("=1..3", "path first"),
        ({"weapons.club.stamina": 3}, "two values or more"),
    ],
)
def test_bad_input(vary, words):
    with pytest.raises(sim.InputError, match=f"--vary.*{words}"):
        sweep(one_blow(), vary)


def test_a_curve_that_turns_round_gets_a_note():
    game = one_blow("1d100 - 10 * abs(aim - 3)", constants={"aim": 1})
    (note,) = sweep(game, "constants.aim=0..4").meta["notes"][-1:]
    assert "against its trend as constants.aim goes from 3 to 4" in note
    assert note.count("points") == 1
    assert not any("trend" in note for note in sweep(game, "constants.aim=0..3").meta["notes"])


ROSTER = sim.load(CASES / "roster.toml")


def test_equal_ranges_of_levels_move_together_and_show_where_a_skill_arrives():
    result = sim.sweep(ROSTER, "hexer@1..5", "archer@1..5", set={"constants.surge_damage": 4}, fights=2_000)
    assert [row["level"] for row in result.rows("points")] == [1, 2, 3, 4, 5]
    assert [(row["path"], row["from"], row["to"]) for row in result.rows("breakpoints")] == [("level", 2, 3)]


def test_a_count_and_a_value_give_the_same_figures_as_single_fights():
    result = sim.sweep(ROSTER, "raider:3", "boar:2..4", vary="constants.k_ax*=0,5", fights=300)
    assert len(result.rows("points")) == 6
    for row in result.rows("points"):
        edit = {"constants.k_axe": row["constants.k_axe"]}
        alone = sim.fight(ROSTER, "raider:3", f"boar:{row['count']}", set=edit, fights=300)
        assert row["rate"] == alone.rows("outcomes")[0]["rate"]


@pytest.mark.parametrize(
    ("sides", "vary", "words"),
    [
        (("hexer@5..2", "boar"), (), "runs upward"),
        (("hexer@1..3", "boar:1..2"), "constants.k_axe", "one thing or two"),
        (("hexer@1-3", "boar"), (), "two dots, as in hexer@1..3"),
        (("hexer@1..3",), (), "needs two sides"),
        (("hexer", "boar"), "constants.k*", "these are 4 values"),
        (("hexer", "boar"), "weapons.*.stamna", "no number in the game"),
    ],
)
def test_bad_ranges_and_patterns(sides, vary, words):
    with pytest.raises(sim.InputError, match=words):
        sim.sweep(ROSTER, *sides, vary=vary)


def test_what_patterns_match():
    def settings(*vary, **edits):
        game = sim.load(ROSTER, edits)
        found = read_parameters(game, vary, 40, 5)
        for each in found:
            assert sim.load(game, {each.path: each.settings[-1]}).digest != game.digest
        return {each.path: each.settings for each in found}

    assert settings("Constants.K_*e=0..1", "constants.k_axe=7,8") == {
        "constants.k_axe": [7, 8],
        "constants.k_pike": [0, 1],
    }
    assert settings("weapons.tu*.damage", **{"weapons.tusk.damage": "d6+1"}) == {
        "weapons.tusk.damage": ["d6 - 1", "d6", "d6+1", "d6 + 2", "d6 + 3"]
    }
    grown = settings("characters.hex*.health", **{"characters.hexer.health": "40 * level"})
    assert grown["characters.hexer.health"][-1] == "40 * level + 4"
    jabs = {
        "skills.jab": {"stamina": 1, "effects": {"damage": 3}},
        "skills.jab2": {"stamina": 1, "effects": [{"damage": 3}]},
    }
    assert list(settings("skills.jab*.effects.*.damage=1..2", **jabs)) == [
        "skills.jab.effects.damage",
        "skills.jab2.effects.0.damage",
    ]
