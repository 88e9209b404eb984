"""What tests/cases/battlefield.toml cannot state: limits, adventures, and a game without the core rulebook."""

import pytest
from helpers import case_game, events, figure

import sim
from sim.errors import InputError


def zones_in_one_fight(count):
    """Each lasts the fight. Its condition stacks, so none takes the place of another."""
    lay = {"uses": count, "effects": [{"zone": "sundered", "radius": 1}]}
    game = case_game(rules={"max_rounds": 3}, skills={"lay": lay}, hero={"skills": ["lay"], "priority": ["lay"]})
    return figure(sim.fight(game, "hero", "foe", distance=5, fights=2), "hero.lay.uses")


def amounts_of_one_cost(count):
    surge = {"seconds": 3, "costs": {"mana": [1, count]}, "effects": [{"damage": "spent"}]}
    hero = {"skills": ["surge"], "priority": ["surge"]}
    game = case_game(resources={"mana": {"max": "99"}}, skills={"surge": surge}, hero=hero)
    return figure(sim.fight(game, "hero", "foe", distance=5, fights=2), "hero.damage_dealt")


def modified_derived_values(count):
    names = [f"value{number}" for number in range(count)]
    game = case_game(
        derived={name: {"formula": "0"} for name in names},
        conditions={"raised": {"modify": dict.fromkeys(names, 1)}},
        skills={"raise": {"passive": "raised"}, "sum": {"seconds": 3, "effects": [{"damage": " + ".join(names)}]}},
        hero={"skills": ["raise", "sum"], "priority": ["sum"]},
    )
    return figure(sim.fight(game, "hero", "foe", distance=5, fights=2), "hero.damage_dealt")


@pytest.mark.parametrize(
    ("play", "limit", "complaint"),
    [
        (zones_in_one_fight, 256, "hero passes the limit of 256 zones"),
        (amounts_of_one_cost, 50, "skills.surge.costs.mana: .* The limit is 50 amounts"),
        (modified_derived_values, 16, "limit of 16 derived values"),
    ],
)
def test_a_limit_can_be_reached_but_not_passed(play, limit, complaint):
    assert play(limit) == limit
    with pytest.raises(InputError, match=complaint):
        play(limit + 1)


FIGHT, SHORT, LONG = {"fight": "rat"}, {"rest": "short"}, {"rest": "long"}


@pytest.mark.parametrize(
    ("refill", "amounts"),
    [("fight", [5, 5, 5, 5, 5]), ("short_rest", [5, 4, 5, 4, 5]), ("long_rest", [5, 4, 3, 2, 5])],
)
def test_a_resource_carries_through_an_adventure_until_its_rest(refill, amounts):
    """Each fight takes one use, whose damage shows how much there was."""
    game = case_game(
        resources={"mana": {"max": "9", "start": "5", "refill": refill}},
        skills={"zap": {"costs": {"mana": 1}, "effects": [{"damage": "mana + 1"}]}},
        hero={"skills": ["zap"], "priority": ["zap"]},
        foe={"health": 1},
        encounters={"rat": {"party": "hero", "foes": "foe", "distance": 5}},
        adventures={"day": {"party": ["hero"], "steps": [FIGHT, FIGHT, SHORT, FIGHT, FIGHT, LONG, FIGHT]}},
    )
    assert [row["roll"] for row in events(sim.replay(game, "day"), "damage")] == amounts


BARE = """
format = 1
core = false
rules = { attributes = ["might"], to_hit = "check", to_hit_dc = "target.guard", max_rounds = 2 }
derived.guard = { formula = "10 + might" }
resources.action = { max = "1", refill = "turn" }
weapons.axe = { damage = "3 + might", attribute = "might" }
skills.walk = { combat_action = true, costs = { action = 1 }, effects = [{ move = "move_feet" }] }
skills.hew = { combat_action = true, costs = { action = 1 }, tags = ["attack"], effects = [{ damage = "weapon" }] }
skills.flurry = { level = 3, uses = 1, effects = [{ damage = "1" }] }
characters.post = { npc = true, might = 4, health = 99, priority = [] }
characters.ace = { might = 2, weapons = ["axe"], skills = ["flurry"], priority = ["flurry", "hew", "walk"] }
"""


@pytest.mark.parametrize(("level", "flurry"), [(2, 0), (3, 1)])
def test_a_game_without_the_core_rulebook(tmp_path, level, flurry):
    """One action closes 30 ft, and the next hits for 5 if a d20 + 2 reaches 14."""
    (tmp_path / "game.toml").write_text(BARE)
    result = sim.fight(tmp_path, f"ace@{level}", "post", distance=35, fights=100_000)
    assert [figure(result, f"ace.{skill}.uses") for skill in ("walk", "hew")] == [1, 1]
    assert figure(result, "ace.damage_dealt") == pytest.approx(5 * 9 / 20 + flurry, abs=0.03)
