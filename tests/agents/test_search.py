"""The search agent."""

import pytest
from helpers import case_game, events, figure, starter

import sim

DUELIST = {"npc": True, "health": 60, "initiative": "1d20", "weapons": ["sword"]}


def game_with(skills, conditions=None, **hero):
    characters = {"ace": DUELIST | {"skills": list(skills)} | hero, "rival": DUELIST | {"priority": ["attack", "move"]}}
    skills = skills | {"push": {"uses": 0}}
    return case_game(characters=characters, skills=skills, conditions=conditions or {}, rules={"max_rounds": 50})


def test_it_finds_a_play_that_the_tactical_agent_cannot_see():
    """The fuse does nothing until the third round."""
    steps = {
        "light": {"seconds": 1, "target": "self", "uses": 1, "effects": [{"apply": "fuse"}]},
    }
    conditions = {"fuse": {"turn_end": [{"damage": "100", "radius": 30, "hits": "enemies", "if": "round >= 3"}]}}
    game = game_with(steps, conditions)
    wins = {
        agent: figure(sim.fight(game, "ace", "rival", agent=f"{agent},scripted", fights=60), "win")
        for agent in ("tactical", "search:32")
    }
    assert wins["tactical"] < 0.8
    assert wins["search:32"] == 1


def test_it_never_sees_the_dice_to_come():
    """A fair bet on one die. A player who could see it would win every time."""
    bet = {"check": "mind", "against": "11", "success": [{"damage": "99"}], "failure": [{"damage": "99", "to": "self"}]}
    game = game_with({"bet": {"seconds": 1, "effects": [bet]}}, health=20)
    result = sim.fight(game, "ace", "rival", agent="search:64,scripted", distance=5, fights=400)
    win = result.rows("outcomes")[0]
    assert figure(result, "ace.bet.uses") > 0.8
    assert win["low"] < 0.5 < win["high"] + 0.03


def test_looking_ahead_leaves_the_real_fight_alone():
    """With one sensible choice it plays as the tactical agent does, on the same dice."""
    game = game_with({}, weapons=["club"], health=1000, speed=-5)
    logs = [
        events(sim.replay(game, "ace", "rival", agent=f"{agent},scripted", distance=5), "damage")
        for agent in ("tactical", "search:16")
    ]
    assert logs[0] == logs[1] != []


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
