"""On skills that it has never seen, the tactical agent keeps up with a priority list, and leaves duds alone."""

import tomllib

import pytest
from helpers import CASES, case_game, figure

import sim

ALL = tomllib.loads((CASES / "unseen.toml").read_text(encoding="utf-8"))
PLAIN = ["attack", "stand", "move"]
FIGHTER = {"npc": True, "health": 100, "strength": 7, "initiative": "1d20", "weapons": ["sword"], "priority": PLAIN}
CAST = {
    "foe": FIGHTER,
    "friend": FIGHTER,
    "runt": FIGHTER | {"health": 30, "strength": 4},
    "gnat": FIGHTER | {"health": 1, "strength": 1},
    "cannon": FIGHTER | {"health": 40, "strength": 13},
    "hunter": FIGHTER | {"health": 80, "priority": [{"use": "attack", "on": "weakest"}, "move"]},
}


def play(case, agent, priority=()):
    """Nobody can be pushed, so the skill is the only alternative to attacking."""
    ace = FIGHTER | {"skills": ["x"], "priority": [*priority, *PLAIN]} | case.get("ace", {})
    encounter = {"party": ["ace"], "foes": ["foe"], "distance": 4}
    game = case_game(
        characters=CAST | {"ace": ace, "foe": FIGHTER | case.get("foe", {})},
        weapons={"bow": {"damage": "1d8", "stamina": 5, "seconds": 1, "range": 60}},
        skills={"push": {"uses": 0}, "x": case["x"]} | case.get("skills", {}),
        conditions=case.get("conditions", {}),
        rules={"max_rounds": 100} | case.get("rules", {}),
        encounters={"it": encounter | {key: case[key] for key in (*encounter, "terrain") if key in case}},
    )
    return sim.fight(game, "it", agent=f"{agent},scripted", fights=1500)


def lead(result):
    """The lead is measured in health, which still tells two ways of playing apart when both always win."""
    return sum(row["health_left"] * (1 if row["side"] == "party" else -1) for row in result.rows("fighters"))


@pytest.mark.parametrize("name", [name for name, case in ALL.items() if "list" in case])
@pytest.mark.slow
def test_it_keeps_up_with_a_list_written_for_the_skill(name):
    case = ALL[name]
    by_list, without, tactical = play(case, "scripted", case["list"]), play(case, "scripted"), play(case, "tactical")
    gain = lead(by_list) - lead(without)
    assert gain > 3
    assert figure(tactical, "ace.x.uses") > 0.3
    assert figure(tactical, "win") >= figure(by_list, "win") - 0.04
    assert lead(tactical) >= lead(by_list) - 0.25 * gain


@pytest.mark.parametrize("name", [name for name, case in ALL.items() if "list" not in case])
@pytest.mark.slow
def test_it_leaves_a_dud_alone(name):
    assert figure(play(ALL[name], "tactical"), "ace.x.uses") < 0.02
