"""Alternative rulings, in a duel whose win rate is plain arithmetic."""

import pytest
from helpers import case_game

import sim


def assumption(path, *alternatives):
    return {"ruling": "As written.", "reason": "For a test.", "path": path, "alternatives": list(alternatives)}


@pytest.fixture(scope="module")
def game():
    """One blow of 1d100 + 2 against 53 health wins half of the time."""
    return case_game(
        hero={"strength": 7},
        foe={"health": 53},
        weapons={"club": {"damage": "1d100 + bonus(strength)", "seconds": 3}},
        encounters={"duel": {"party": ["hero"], "foes": ["foe"], "distance": 5}},
        targets={"even": {"encounter": "duel", "win_rate": [0.4, 0.6]}},
        assumptions={
            "frail": assumption("characters.foe.health", 13, 0),
            "settled": assumption("weapons.club.seconds", 3),
        },
    )


@pytest.fixture(scope="module")
def result(game):
    return sim.rulings(game, "duel", fights=3_000)


def row_of(result, name, alternative):
    return next(row for row in result.rows("rulings") if (row["assumption"], row["alternative"]) == (name, alternative))


@pytest.mark.parametrize(
    ("name", "alternative", "delta", "verdict"),
    [
        ("frail", 13, 0.4, "matters"),
        ("to_hit", "check", 0.5 * 0.65 - 0.5, "matters"),  # d20 + 2 against 10
        ("bonus", "(stat - 5) / 2", -0.01, "slight"),
    ],
)
def test_shifts_agree_with_arithmetic(result, name, alternative, delta, verdict):
    row = row_of(result, name, alternative)
    assert row["low"] < delta < row["high"] < row["low"] + 0.05
    assert row["verdict"] == verdict
    assert row["overturned"] == ["duel"] * (verdict == "matters")


def test_the_largest_comes_first(result):
    # In 20 rounds the hero always wins, and with a reach of 3 ft never: 50 points each, against 40.
    first, second, third, *_ = dict.fromkeys(result["rulings"]["assumption"])
    assert ({first, second}, third) == ({"max_rounds", "melee_range"}, "frail")
    assert f"'{first}' matters" in result.meta["findings"][0]


def test_a_rule_that_no_fight_uses_moves_nothing(result):
    row = row_of(result, "fall_damage", "0")
    assert (row["verdict"], row["delta"]) == ("not exercised", 0)


def test_every_assumption_is_played_or_named(game, result):
    verdicts = {row["assumption"]: row["verdict"] for row in result.rows("assumptions")}
    why = {row["assumption"]: row["why"] for row in result.rows("untested")}
    assert set(verdicts) == set(game.data.assumptions) == set(why) | set(result["rulings"]["assumption"])
    assert (verdicts["frail"], verdicts["settled"], verdicts["clock"]) == ("matters", "not tested", "not tested")
    assert why["settled"] == "it has no alternative"
    assert why["frail"].startswith("0 cannot be played")


def test_too_few_fights_never_call_a_ruling_slight(game):
    result = sim.rulings(game, "duel", fights=10)
    assert "slight" not in set(result["rulings"]["verdict"])
    assert any("Too few fights" in text for text in result.meta["findings"])
