import pytest
from helpers import case_game, figure

import sim

SKILLS = {
    "slash": {"set": "blades", "seconds": 3, "effects": [{"damage": "1"}]},
    "lunge": {"like": "slash"},
    "great_slash": {"like": "slash", "upgrades_from": "slash", "effects": [{"damage": "2"}]},
    "whirl": {"like": "slash", "mastery": {"blades": 3}},
    "feint": {"like": "slash", "requires": ["slash"]},
    "spark": {"like": "slash", "set": "arcana"},
    "spellblade": {"like": "slash", "mastery": {"blades": 1, "arcana": 1}},
}


def game_with(rules=None, **character):
    return case_game(
        skills=SKILLS,
        skill_sets={"arcana": {"curriculum": "academy", "notes": "Taught."}},
        characters={"pupil": {"notes": "Learning.", "level": 1, **character}},
        rules=rules or {},
    )


def sheet(name="pupil", rules=None, **character):
    return sim.show(game_with(rules, **character), name).rows("sheet")[0]


def warnings(**character):
    return [row["message"] for row in sim.lint(game_with(**character)).rows("warnings") if "pupil" in row["path"]]


@pytest.mark.parametrize(
    ("level", "strength", "dexterity", "speed"), [(1, 7, 4, 5), (2, 8, 5, 5), (3, 8, 5, 5), (4, 9, 5, 6), (6, 10, 6, 6)]
)
def test_growth_runs_both_ways_from_the_level_written(level, strength, dexterity, speed):
    row = sheet(f"pupil@{level}", level=3, strength=8, growth=[["strength", "dexterity"], ["strength", "speed"]])
    assert (row["strength"], row["dexterity"], row["speed"]) == (strength, dexterity, speed)
    assert row["health"] == 30 + level * 5 + level * strength
    assert row["stamina"] == 30 + level * 5 + level * dexterity
    assert (row["one_hand_limit"], row["two_hand_limit"]) == (5 + strength, 10 + 2 * strength)


def test_growth_defaults_to_the_two_highest():
    row = sheet("pupil@5", mind=7, speed=6, strength=4)
    assert (row["mind"], row["speed"], row["dexterity"]) == (9, 8, 5)


def test_each_level_buys_two_skills_and_an_upgrade_replaces_its_base():
    plan = ["slash", "lunge", "great_slash", "whirl", "feint"]
    assert sheet(skills=plan)["skills"] == ["slash", "lunge"]
    assert sheet("pupil@2", skills=plan)["skills"] == ["lunge", "great_slash", "whirl"]
    assert sheet("pupil@3", skills=plan)["mastery"] == ["blades 5"]


@pytest.mark.parametrize("last", ["whirl", "feint"])
def test_a_replaced_skill_can_stop_counting(last):
    with pytest.raises(sim.InputError, match=f"characters.pupil.skills: illegal build: {last} needs"):
        sheet(skills=["slash", "lunge", "great_slash", last], rules={"upgrade_mastery": "one"})


def test_a_curriculum_point_is_queued_away_from_its_school():
    plan = ["slash", "spark", "spellblade", "lunge"]
    assert sheet("pupil@2", skills=plan, studied_at=["academy"])["skills"] == plan
    row = sheet("pupil@2", skills=plan, studied_at=[])
    assert (row["skills"], row["queued"], row["mastery"]) == (["slash", "lunge"], ["spark", "spellblade"], ["blades 2"])


def test_a_priority_waits_until_its_skill_is_learned():
    game = game_with(skills=["slash", "lunge", "great_slash"], priority=["great_slash", "lunge"])
    assert figure(sim.fight(game, "pupil", "foe", distance=5, fights=5), "pupil.damage_dealt") == 1
    assert figure(sim.fight(game, "pupil@2", "foe", distance=5, fights=5), "pupil.damage_dealt") == 2


@pytest.mark.parametrize(
    ("character", "problem"),
    [
        ({"skills": ["whirl"]}, "needs mastery 3 in blades"),
        ({"skills": ["slash", "lunge", "spellblade"]}, "needs mastery 1 in arcana"),
        ({"skills": ["great_slash"]}, "needs slash"),
        ({"skills": ["feint", "slash"]}, "needs slash"),
        ({"skills": ["slash", "slash"]}, "listed twice"),
        ({"growth": [["strength", "strength"]]}, "different attributes"),
        ({"strength": 11}, "most is 10"),
        ({"mind": 0}, "least is 1"),
        ({"carries": ["rock:17"]}, "170 lb, over its limit of 160"),
    ],
)
def test_illegal_builds_are_refused(character, problem):
    with pytest.raises(sim.InputError, match=problem):
        game_with(**character)


def test_an_npc_is_free_of_points_mastery_and_weight():
    row = sheet(
        npc=True, strength=1, mind=30, skills=["whirl", "spark", "feint"], weapons=["maul"], carries=["rock:99"]
    )
    assert (row["skills"], row["weapons"]) == (["whirl", "spark", "feint"], ["maul"])


def test_a_weapon_over_the_one_hand_limit_rules_out_a_shield():
    def with_shield(**character):
        shield = {"shield": {"defense": 1, "hands": 1}}
        return case_game(armor=shield, characters={"pupil": {"armor": ["shield"], **character}})

    assert sim.show(with_shield(strength=4, weapons=["maul"]), "pupil").rows("sheet")[0]["defense"] == 1
    assert sim.show(with_shield(strength=3, weapons=["maul", "club"]), "pupil").rows("sheet")[0]["weapons"] == ["club"]
    with pytest.raises(sim.InputError, match="maul takes both hands"):
        with_shield(strength=3, weapons=["maul"])


def test_a_weapon_over_the_two_hand_limit_leaves_its_owner_unarmed():
    game = case_game(
        weapons={"maul": {"weight": 21}}, characters={"pupil": {"weapons": ["maul"], "priority": ["attack"]}}
    )
    result = sim.fight(game, "pupil", "foe", distance=5, fights=20_000)
    assert figure(result, "pupil.damage_dealt") == pytest.approx(3 * 2.5, abs=0.06)
    assert any("cannot wield maul" in note for note in result.meta["notes"])


def test_lint_counts_points():
    assert warnings(strength=7, skills=["slash", "lunge"]) == []
    assert warnings(strength=9, skills=["slash"]) == [
        "at level 1, 2 attribute points overspent (29 of 27)",
        "at level 1, 1 skill point unspent (1 of 2)",
    ]


def test_a_bag_over_the_carry_limit_is_left_behind():
    assert any("fights without the bag" in message for message in warnings(bag=["rock:17"]))
    game = game_with(bag=["rock:17"], priority=["throw"])
    assert figure(sim.fight(game, "pupil", "foe", distance=5, fights=5), "pupil.throw.uses") == 0


def test_matrix_points_out_unspent_and_overspent_points():
    result = sim.matrix(game_with(strength=9, skills=["slash", "lunge"]), "pupil", "soldier", levels=1, fights=10)
    assert {(row["build"], row["kind"]) for row in result.rows("remarks")} == {
        ("pupil", "overspent"),
        ("soldier", "unspent"),
    }
    assert "overspent" in result.to_text()


def test_a_game_can_add_an_attribute():
    attributes = ["strength", "dexterity", "speed", "essence", "mind", "luck"]
    game = case_game(rules={"attributes": attributes}, weapons={"club": {"damage": "luck"}}, hero={"luck": 2})
    assert figure(sim.fight(game, "hero", "foe", distance=5, fights=5), "hero.damage_dealt") == 6
