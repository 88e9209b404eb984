"""The tactical agent, on skills whose names say nothing."""

import pytest
from helpers import case_game, figure

import sim

PLAIN = {"priority": ["attack", "stand", "move"], "health": 200}


def play(x=None, sides=("ace", "foe"), ace=None, foe=None, distance=5, rounds=100, terrain=(), **sections):
    """Nobody can be pushed, so that the skill under test is the only alternative to attacking."""
    sections["skills"] = {"push": {"usable_if": "0"}, **({"x": x} if x else {}), **sections.get("skills", {})}
    ace = {
        "npc": True,
        "health": 200,
        "initiative": 20,
        "weapons": ["club"],
        "skills": ["x"] if x else [],
        **(ace or {}),
    }
    sections["characters"] = {"ace": ace, **sections.get("characters", {})}
    encounter = {"party": sides[0], "foes": sides[1], "distance": distance, "terrain": list(terrain)}
    game = case_game(foe=PLAIN | (foe or {}), rules={"max_rounds": rounds}, encounters={"it": encounter}, **sections)
    return sim.fight(game, "it", fights=200)


def on_foe(*effects, **more):
    return {"stamina": 5, "seconds": 1, "effects": list(effects), **more}


# A skill of each way to be timed, with the priority list that makes the most of it
TIMED = {
    "Multitask": (on_foe({"damage": "3"}, stamina=1, multitask=True), ["attack", "x"]),
    "Multitask after": (on_foe({"damage": "3"}, stamina=1, seconds=0.5, multitask_after=0.5), ["attack", "x"]),
    "Tandem": ({"stamina": 1, "tandem": True, "effects": [{"extra_damage": "4"}]}, [{"use": "attack", "with": ["x"]}]),
    "Anytime": (on_foe({"damage": "6"}, stamina=1, anytime=True), ["attack", "x"]),
    "Focus": (on_foe({"damage": "60"}, seconds=3, focus=True), ["x"]),
    "Reaction": (on_foe({"foil": True}, stamina=2, seconds=0.5, reaction="targeted"), ["attack", "x"]),
}


@pytest.mark.parametrize("name", TIMED)
@pytest.mark.slow
def test_it_wins_a_fight_that_only_the_skill_can_win(name):
    skill, priority = TIMED[name]
    aces = {"priority": ["attack"]}, {"priority": priority}, {}
    wins = [figure(play(skill, ace=ace, foe={"health": 240}), "win") for ace in aces]
    assert wins == [0, 1, pytest.approx(1, abs=0.05)]


def test_it_chooses_the_weapon_that_gets_through():
    result = play(ace={"weapons": ["club", "pick"]}, foe={"defense": 5, "health": 80})
    assert figure(result, "ace.attack.uses") == pytest.approx(80 / 8, abs=0.3)


def test_it_aims_an_area_at_the_crowd():
    idle = {"priority": [], "health": 20}
    foes = [{"who": "foe", "at": [10, 0]}, {"who": "foe:3", "at": [25, 0]}]
    result = play(on_foe({"damage": "10"}, range=30, radius=5, seconds=3), sides=("ace", foes), foe=idle, rounds=1)
    assert figure(result, "ace.damage_dealt") > 29


@pytest.mark.parametrize(
    "terrain",
    [
        [{"x": [10, 16], "y": [-500, 500], "height": -30}],
        [{"x": [20, 90], "y": [-500, 500], "height": 24}, {"x": [10, 20], "y": [20, 30], "height": 12}],
    ],
    ids=["a gap", "a step to a high ledge"],
)
@pytest.mark.slow
def test_it_crosses_terrain(terrain):
    result = play(foe={"priority": [], "health": 10}, distance=30, terrain=terrain, rounds=5)
    assert figure(result, "win") > 0.97


@pytest.mark.slow
def test_it_pushes_an_enemy_off_a_cliff():
    cliff = [{"x": [7, 90], "y": [-500, 500], "height": -100}]
    result = play(ace={"strength": 9}, foe={"health": 33}, terrain=cliff, skills={"push": {"usable_if": "1"}}, rounds=1)
    assert figure(result, "win") > 0.5  # three attacks would leave it standing


@pytest.mark.slow
def test_it_does_not_jump_to_its_death():
    result = play(ace={"health": 30}, distance=30, terrain=[{"x": [-90, 5], "y": [-500, 500], "height": 100}], rounds=5)
    assert figure(result, "ace.damage_taken") == 0


@pytest.mark.slow
def test_it_beats_random_play():
    game = case_game(rules={"max_rounds": 100})
    assert figure(sim.fight(game, "soldier", "soldier", agent="tactical,random", fights=1000), "win") > 0.9


@pytest.mark.slow
def test_a_side_that_it_plays_beats_one_that_follows_a_plain_list():
    game = case_game(rules={"max_rounds": 100}, characters={"soldier": {"priority": ["attack", "stand", "move"]}})
    assert figure(sim.fight(game, "soldier:3", "soldier:3", agent="tactical,scripted", fights=2000), "win") > 0.55


FAULTY = on_foe({"damage": "50", "to": "self"}, {"damage": "1 / (round - 1)"})


@pytest.mark.parametrize("agent", ["tactical", "casual", "search:16"])
def test_a_faulty_formula_is_reported_though_good_play_would_never_use_its_skill(agent):
    game = case_game(hero={"skills": ["x"]}, skills={"x": FAULTY})
    with pytest.raises(sim.InputError, match=r"skills\.x\.effects.*divides by zero"):
        sim.fight(game, "hero", "foe", distance=5, fights=1, agent=f"{agent},scripted")


def test_it_learns_to_do_damage_in_a_fight_that_always_runs_out_of_rounds():
    result = play(on_foe({"damage": "8d4kh2"}), foe={"health": 50}, rounds=1)
    assert (figure(result, "timeout"), figure(result, "ace.damage_dealt")) == (1, pytest.approx(30, abs=0.5))


@pytest.mark.slow
def test_it_does_not_dawdle_in_a_fight_that_it_cannot_lose(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "1")
    skill, priority = TIMED["Reaction"]
    by_list, learned = (play(skill, ace=ace) for ace in ({"priority": priority}, {}))
    assert figure(learned, "ace.health_left") >= 0.98 * figure(by_list, "ace.health_left")
    assert learned.rows("summary")[0]["rounds"] <= by_list.rows("summary")[0]["rounds"] + 1
