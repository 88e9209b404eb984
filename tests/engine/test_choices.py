"""The list of legal choices. tests/engine/test_generated_games.py audits those that the agents make from it."""

from collections import Counter

import pytest
from decisions import Decision
from helpers import case_game, figure

import sim
from sim.engine.choices.choice_list import EVERY_TANDEM, Manner, adopt
from sim.engine.state.codes import NOTHING, Refusal, Thing
from sim.engine.turns.legality import try_choice
from sim.game import limits

BOW = {"damage": "10", "stamina": 5, "seconds": 1, "range": 20}
WIDE = [-500, 500]
LEDGE = [{"x": [2, 90], "y": WIDE, "height": 10}]


def at(who, x, y=0):
    return {"who": who, "at": [x, y]}


def first_decision(foes=(5,), allies=(), terrain=(), objects=(), zones=(), **sections):
    """The hero's, at (0, 0). A foe is given by its distance, or by `at`. Every listed skill must be legal."""
    foes = [foe if isinstance(foe, dict) else at("foe", foe) for foe in foes]
    encounter = {"party": [at("hero", 0), *allies], "foes": foes, "terrain": list(terrain), "objects": list(objects)}
    encounter["zones"] = list(zones)
    sections["characters"] = {"friend": {"like": "foe"}} | sections.get("characters", {})
    decision = Decision(case_game(encounters={"it": encounter}, weapons={"bow": BOW}, **sections), "it")
    for choice in decision.choices:
        adopt(decision.book, decision.fight, decision.legal, choice)
        assert choice.action < 0 or try_choice(decision.book, decision.fight) == Refusal.NONE
    return decision


def place_after(decision, manner):
    (choice,) = decision.of(manner)
    decision.take(choice)
    while decision.fight.fighters[0].busy:
        decision.take(decision.choices[0])
    hero = decision.fight.fighters[0]
    return pytest.approx((hero.x, hero.y, hero.z), abs=0.01)


def test_each_skill_is_listed_for_each_weapon_and_each_target_in_range():
    decision = first_decision([5, 15, 25], hero={"weapons": ["club", "bow"]})
    names = decision.packed.names.actions
    attacks = [(names[each.action].weapon, each.subject, each.alike) for each in decision.of("attack")]
    assert attacks == [("club", 1, 1), ("bow", 1, 2), ("bow", 2, 2)]
    assert decision.of("pass") == [decision.choices[0]]


def test_a_skill_that_the_chooser_cannot_pay_for_is_left_out():
    decision = first_decision(hero={"stamina": 6})
    assert (len(decision.of("attack")), len(decision.of("push"))) == (1, 0)


def test_items_objects_and_creatures_can_be_thrown_and_objects_pushed():
    objects = [{"item": "rock", "at": [0, 3]}, {"item": "rock", "at": [0, 9]}]
    decision = first_decision(
        [15, at("rat", 3)],
        objects=objects,
        hero={"carries": ["rock"]},
        characters={"rat": {"like": "foe", "body_weight": 4}},
    )
    throws = {(each.thing, each.thing_index, each.subject) for each in decision.of("throw")}
    rocks = {(thing, 0, target) for thing in (Thing.ITEM, Thing.OBJECT) for target in (1, 2)}
    assert throws == rocks | {(Thing.CREATURE, 2, 1)}
    assert [each.thing_index for each in decision.of("push") if each.thing == Thing.OBJECT] == [0]


def test_tandems_are_listed_one_at_a_time_and_all_together():
    decision = first_decision(hero={"skills": ["smite", "sear"]}, skills={"sear": {"like": "smite"}})
    names = {NOTHING: "none", EVERY_TANDEM: "all"} | dict(
        enumerate(each.skill for each in decision.packed.names.actions)
    )
    assert [names[each.tandem] for each in decision.of("attack")] == ["none", "smite", "sear", "all"]


def test_optional_advantage_can_be_spent_or_kept():
    decision = first_decision(
        hero={"skills": ["aim"]},
        skills={"aim": {"target": "self", "effects": [{"apply": "ready", "until": "used"}]}},
        conditions={"ready": {"advantage": {"damage": 1}, "optional": True}},
    )
    assert [each.keep for each in decision.of("attack")] == [False]
    decision.take(*decision.of("aim"))
    assert [each.keep for each in decision.of("attack")] == [False, True]


def test_a_reaction_has_only_its_provoker_for_a_target():
    decision = first_decision(
        allies=[at("friend", 4)], foe={"skills": ["block"]}, characters={"friend": {"npc": True, "initiative": 0}}
    )
    decision.take(*decision.of("attack"))
    assert (decision.fight.chooser, len(decision.choices), decision.subjects("block")) == (2, 2, {"hero"})


def test_a_fighter_that_has_fled_is_neither_a_target_nor_a_goal():
    coward = {"like": "foe", "initiative": 30, "flee_if": "1"}
    decision = first_decision([at("coward", 3), 30], characters={"coward": coward})
    assert {each.subject for each in decision.choices} == {-1, 2}


NOVA = {"stamina": 5, "seconds": 1, "target": "self", "radius": 5, "hits": "enemies", "effects": [{"damage": "9"}]}
MEND = {"stamina": 5, "seconds": 1, "target": "ally", "effects": [{"heal": "9"}]}
BOLT = {"stamina": 5, "seconds": 1, "line": 30, "effects": [{"damage": "9"}]}
AROUND = [{"condition": "mending", "x": [-8, 6], "y": [-3, 9]}]
# For each Manner: a scene, and where the Move ends. A Move is 10 ft, and melee range is 5 ft.
MOVES = {
    "toward_enemy": ({"foes": [30]}, (10, 0, 0)),
    "into_melee": ({"foes": [12]}, (7, 0, 0)),
    "into_range": ({"foes": [26], "hero": {"weapons": ["bow"]}}, (6, 0, 0)),
    "away": ({}, (-10, 0, 0)),
    "sideways": (
        {"terrain": [{"x": [-90, -1], "y": WIDE, "height": 40}], "rules": {"arena_margin": "unlimited"}},
        (0, 10, 0),
    ),
    "toward_ally": ({"allies": [at("friend", 0, 12)], "hero": {"skills": ["x"]}, "skills": {"x": MEND}}, (0, 7, 0)),
    "among_enemies": (
        {"foes": [at("foe", 8, 4), at("foe", 8, -4)], "hero": {"skills": ["x"]}, "skills": {"x": NOVA}},
        (8, 0, 0),
    ),
    "line_up_push": ({"foes": [6], "terrain": [{"x": [5, 90], "y": [3, 90], "height": -50}]}, (6, -2.5, 0)),
    "leave_edge": ({"terrain": [{"x": WIDE, "y": [3, 90], "height": -50}]}, (0, -7, 0)),
    "high_ground": ({"terrain": [{"x": [-20, 20], "y": [4, 20], "height": 10}]}, (0, 6, 10)),
    "line_up_area": (
        {"foes": [at("foe", 12, 4), at("foe", 20, 4)], "hero": {"skills": ["x"]}, "skills": {"x": BOLT}},
        (0, 4, 0),
    ),
    "into_sight": (  # the first of twelve ways, a third of a Move long, that clears the pillar
        {"foes": [15], "hero": {"weapons": ["bow"]}, "terrain": [{"x": [5, 6], "y": [-9, 1.5], "height": 30}]},
        (10 / 6, 10 / 12**0.5, 0),
    ),
    "take_cover": ({"foes": [at("foe", 30, 5)], "terrain": [{"x": [3, 4], "y": [4.5, 9], "height": 4}]}, (2, 5, 0)),
    "out_of_zone": ({"foes": [30], "zones": AROUND}, (0, -3.5, 0)),
    "out_toward_enemy": ({"foes": [30], "zones": AROUND}, (6.5, 0, 0)),
    "into_zone": ({"foes": [30], "zones": [{"condition": "bleeding", "x": [-5, 5], "y": [4, 9]}]}, (0, 4.5, 0)),
    "behind_zone": (
        {"foes": [at("foe", 30, 6)], "zones": [{"condition": "bleeding", "x": [3, 9], "y": [4, 8]}]},
        (2.5, 6, 0),
    ),
    "to_object": ({"objects": [{"item": "rock", "at": [0, 11]}]}, (0, 6, 0)),
}


@pytest.mark.parametrize("manner", MOVES)
def test_a_move_is_listed_for_each_purpose_that_the_scene_gives(manner):
    scene, place = MOVES[manner]
    assert place == place_after(first_decision(**scene), manner)
    assert manner == "away" or not first_decision().of(manner)


def test_each_kind_of_move_has_a_scene():
    others = {"skill", "pass", "ask_for_help", "jump_on"}
    assert {manner.name.lower() for manner in Manner} == {*MOVES, *others}


def test_a_move_through_a_zone_is_also_listed_by_the_way_round():
    """The zone is a good one, since the list holds no opinion of that."""
    decision = first_decision([40], zones=[{"condition": "mending", "x": [8.5, 12], "y": [-5.5, 9]}])
    assert [(each.path.xs[0], each.path.ys[0]) for each in decision.of("toward_enemy")] == [(40, 0), (8, -6)]


def test_the_way_round_a_long_thin_wall_is_listed_though_the_nearest_place_in_range_is_behind_it():
    decision = first_decision([9], terrain=[{"x": [6, 7], "y": [-90, 8], "height": 30}])
    (choice,) = decision.of("into_sight")
    assert (choice.path.xs[0], choice.path.ys[0]) == pytest.approx((6, 8), abs=0.05)


def test_each_amount_that_the_chooser_can_spend_is_listed():
    decision = first_decision(
        hero={"skills": ["x"]},
        skills={"x": {"costs": {"mana": [2, 9]}, "effects": [{"damage": "spent"}]}},
        resources={"mana": {"max": "6", "start": "4"}},
    )
    assert [decision.packed.names.actions[each.action].spent for each in decision.of("x")] == [4, 3, 2]


def test_a_jump_can_carry_a_move_over_a_gap():
    decision = first_decision([30], terrain=[{"x": [4, 7], "y": WIDE, "height": -50}])
    decision.take(*decision.of("toward_enemy"))
    assert place_after(decision, "jump_on") == (10, 0, 0)


@pytest.mark.parametrize(
    ("ally", "listed"),
    [(at("friend", -3), True), (at("friend", -9), False), (at("weary", -3), False), (None, False)],
    ids=["an ally at hand", "an ally too far off", "an ally with no stamina", "no ally"],
)
def test_help_is_asked_for_only_if_an_ally_could_give_it(ally, listed):
    weary = {"like": "foe", "stamina": 4}
    decision = first_decision([30], [ally] if ally else [], LEDGE, characters={"weary": weary})
    assert bool(decision.of("ask_for_help")) == listed


def test_when_the_choices_do_not_all_fit_every_skill_keeps_its_nearest_targets(monkeypatch):
    monkeypatch.setattr(limits, "CHOICES", 30)
    skills = {f"s{n}": {"seconds": 1, "range": 500, "effects": [{"damage": "1"}]} for n in range(5)}
    decision = first_decision(range(19, 9, -1), skills=skills, hero={"skills": list(skills)})
    assert [[each.subject for each in decision.of(name)] for name in skills] == [[7, 8, 9, 10]] * 5


def test_the_random_agent_picks_evenly_among_skills_however_many_targets_each_has():
    """Each skill takes the whole turn. The last foe is the 64th fighter, whose bit is the sign of a word."""
    far = {"seconds": 3, "range": 500, "effects": [{"damage": "1"}]}
    skills = {name: {"uses": 0} for name in ("move", "push", "attack")} | {"far": far, "own": far | {"target": "self"}}
    game = case_game(skills=skills, hero={"skills": ["far", "own"]})
    result = sim.fight(game, "hero", "foe:63", agent="random,scripted", fights=6000)
    assert [figure(result, f"hero.{name}.uses") for name in ("far", "own")] == pytest.approx([1 / 3] * 2, abs=0.025)
    assert Counter(row["damage_taken"] > 0 for row in result.rows("fighters")) == {True: 64}
