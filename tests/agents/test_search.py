"""The search agent."""

import pytest
from helpers import case_game, events, figure, starter
from made_up_play import without_practice

import sim

DUELIST = {"npc": True, "health": 60, "initiative": "1d20", "weapons": ["sword"]}


def game_with(skills, conditions=None, resources=None, **hero):
    characters = {"ace": DUELIST | {"skills": list(skills)} | hero, "rival": DUELIST | {"priority": ["attack", "move"]}}
    skills = skills | {"push": {"uses": 0}}
    sections = {"conditions": conditions or {}, "resources": resources or {}, "rules": {"max_rounds": 50}}
    return case_game(characters=characters, skills=skills, **sections)


@pytest.fixture(autouse=True)
def poor_play():
    """What search adds to its policy shows best when that has learned nothing."""
    with without_practice():
        yield


def test_it_finds_a_play_that_its_policy_does_not_know():
    """It has one match and four things to light. Only the fuse does anything, and not until the third round."""
    light = {"seconds": 1, "target": "self", "costs": {"match": 1}}
    things = ("candle", "fuse", "lamp", "pipe")
    skills = {f"light_{thing}": light | {"effects": [{"apply": thing}]} for thing in things}
    conditions = {thing: {"stacks": 1} for thing in things}
    conditions["fuse"] = {"turn_end": [{"damage": "100", "radius": 30, "hits": "enemies", "if": "round >= 3"}]}
    game = game_with(skills, conditions, {"match": {"max": "1"}})
    wins = {
        agent: figure(sim.fight(game, "ace", "rival", agent=f"{agent},scripted", fights=60), "win")
        for agent in ("tactical", "search:32")
    }
    assert wins["search:32"] > max(0.95, wins["tactical"] + 0.1)


def test_it_never_sees_the_dice_to_come():
    """A fair bet on one die. A player who could see it would win every time."""
    bet = {"check": "mind", "against": "11", "success": [{"damage": "99"}], "failure": [{"damage": "99", "to": "self"}]}
    game = game_with({"bet": {"seconds": 1, "effects": [bet]}}, health=20)
    result = sim.fight(game, "ace", "rival", agent="search:64,scripted", distance=5, fights=400)
    win = result.rows("outcomes")[0]
    assert figure(result, "ace.bet.uses") > 0.8
    assert win["low"] < 0.5 < win["high"] + 0.03


def test_looking_ahead_leaves_the_real_fight_alone():
    """Its only choice is whether to strike, so it comes to the same blows as a priority list, on the same dice."""
    game = sim.load(game_with({}, health=1000, priority=["attack"]), set={"skills.move.uses": 0, "rules.max_rounds": 2})
    logs = [
        events(sim.replay(game, "ace", "rival", agent=f"{agent},scripted", distance=5), "damage")
        for agent in ("scripted", "search:256")
    ]
    assert logs[0] == logs[1] != []


def test_a_fault_that_only_a_rollout_meets_is_reported():
    """The first effect ruins the skill, so search would not choose it."""
    game = game_with({"x": {"seconds": 1, "effects": [{"damage": "59", "to": "self"}, {"damage": "1 / (round - 1)"}]}})
    with pytest.raises(sim.InputError, match="divides by zero"):
        sim.fight(game, "ace", "rival", agent="search:64,scripted", distance=5, fights=1)


def test_its_fights_depend_on_the_seed_alone():
    one, other = (
        sim.fight(starter(), "warden@2", "hexer@2", agent="search:16", fights=12, workers=count) for count in (1, 3)
    )
    assert one.rows("fighters") == other.rows("fighters")
    last = one.rows("examples")[-1]
    assert (
        sim.replay(starter(), "warden@2", "hexer@2", agent="search:16", fight=last["fight"]).meta["outcome"]
        == last["outcome"]
    )


@pytest.mark.parametrize("agent", ["search:0", "search:lots", "tactical:5"])
def test_a_bad_budget_is_refused(agent):
    with pytest.raises(sim.InputError, match="search:500"):
        sim.fight(starter(), "knight", "mage", agent=agent)
