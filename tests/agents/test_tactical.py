"""The tactical agent, on skills whose names say nothing."""

import pytest
from helpers import case_game, events, figure, starter

import sim
from sim.game.characters import sheet_of
from sim.game.player_options import player_builds

BOW = {"bow": {"damage": "10", "stamina": 5, "seconds": 1, "range": 60}}
TWIG = {"damage": "0", "stamina": 5, "seconds": 1}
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
    return sim.fight(game, "it", fights=200), sim.replay(game, "it")


def on_self(*effects, **more):
    return {"stamina": 2, "seconds": 0.5, "target": "self", "effects": list(effects), **more}


def on_foe(*effects, **more):
    return {"stamina": 5, "seconds": 1, "effects": list(effects), **more}


CONDITIONS = {
    "a": {"modify": {"damage": 8}},
    "b": {"modify": {"defense": 6}},
    "c": {"forbid": ["*"]},
    "d": {"turn_start": [{"damage": "12", "over_time": True}]},
    "e": {"modify": {"defense": -5}},
    "f": {"modify": {"essence": 5}},
}
GOOD = {
    "more damage": on_foe({"damage": "14"}),
    "many hits": on_foe({"damage": "5", "times": 3}),
    "a likely check": on_foe({"check": "mind", "against": "5", "success": [{"damage": "20"}]}),
    "a damage buff": on_self({"apply": "a", "turns": 3}),
    "a defense buff": on_self({"apply": "b", "turns": 2}),
    "a stun": on_foe({"apply": "c", "turns": 1}, cooldown=1),
    "damage over time": on_foe({"apply": "d", "turns": 3}),
    "a defense debuff": on_foe({"apply": "e"}),
    "a heal": on_self({"heal": "40"}, uses=2),
    "more time": on_self({"seconds": 1}, seconds=0, cooldown=1),
    "Multitask": on_foe({"damage": "3"}, stamina=1, multitask=True),
    "Multitask after": on_foe({"damage": "3"}, stamina=1, seconds=0.5, multitask_after=0.5),
    "Tandem": {"stamina": 1, "tandem": True, "effects": [{"extra_damage": "4"}]},
    "Anytime": on_foe({"damage": "6"}, stamina=1, anytime=True),
    "a Focus": on_foe({"damage": "60"}, seconds=3, focus=True),
    "a block": on_foe({"foil": True}, stamina=2, seconds=0.5, reaction="targeted"),
    "a counter": on_foe({"damage": "6"}, stamina=1, reaction="damaged"),
}
DUDS = {
    "less damage": on_foe({"damage": "6"}),
    "an unlikely check": on_foe({"check": "mind", "against": "19", "success": [{"damage": "20"}]}),
    "a false if": on_foe({"damage": "50", "if": "target.has(d)"}),
    "a buff to nothing it uses": on_self({"apply": "f"}),
    "a buff on the enemy": on_foe({"apply": "a"}, seconds=0),
    "a heal on the enemy": on_foe({"heal": "5"}, seconds=0),
    "harm to itself": on_foe({"damage": "12"}, {"damage": "10", "to": "self"}),
    "a block that comes too late": on_foe({"foil": True}, seconds=2, reaction="targeted"),
    "a Focus that would be broken": on_foe({"damage": "60"}, seconds=4, focus=True),
    "a slow Tandem": {"stamina": 1, "seconds": 1, "tandem": True, "effects": [{"extra_damage": "2"}]},
}


@pytest.mark.parametrize("name", GOOD)
@pytest.mark.slow
def test_it_gains_from_a_good_skill(name):
    result, _ = play(GOOD[name], conditions=CONDITIONS)
    without, _ = play()
    assert figure(result, "ace.x.uses") >= 1
    assert figure(result, "ace.health_left") > figure(without, "ace.health_left")


@pytest.mark.parametrize("name", DUDS)
def test_it_leaves_a_dud_alone(name):
    assert figure(play(DUDS[name], conditions=CONDITIONS)[0], "ace.x.uses") == 0


def test_it_risks_a_long_focus_when_nothing_can_break_it():
    result, _ = play(on_foe({"damage": "60"}, seconds=4, focus=True), foe={"weapons": ["twig"]}, weapons={"twig": TWIG})
    assert figure(result, "ace.x.damage") >= 120


def test_names_make_no_difference():
    game = starter()
    renamed = sim.load(game, set={"skills.zzz": {"like": "rage"}, "characters.berserker.skills": ["charge", "zzz"]})
    assert sim.fight(game, "berserker", "knight", fights=500).rows("fighters") == sim.fight(
        renamed, "berserker", "knight", fights=500
    ).rows("fighters")


def test_it_chooses_the_weapon_that_gets_through():
    _, replay = play(ace={"weapons": ["club", "pick"]}, foe={"defense": 5})
    assert {row["weapon"] for row in events(replay, "activate") if row["fighter"] == "ace"} == {"pick"}


def test_it_sets_up_a_combination():
    skills = {"y": on_foe({"damage": "if(target.has(f), 25, 1)"})}
    result, _ = play(on_foe({"apply": "f"}), ace={"skills": ["x", "y"]}, skills=skills, conditions=CONDITIONS)
    assert figure(result, "ace.x.uses") == 1
    assert figure(result, "ace.attack.uses") <= 1


def test_it_finishes_off_the_weak():
    result, _ = play(
        sides=("ace", ["foe", "runt"]), distance=3, rounds=1, characters={"runt": {"like": "foe", "health": 20}}
    )
    assert figure(result, "runt.death_rate") == 1


def test_it_aims_an_area_at_the_crowd():
    foes = [{"who": "foe", "at": [10, 0]}, {"who": "foe:3", "at": [25, 0]}]
    result, _ = play(on_foe({"damage": "10"}, range=30, radius=5, seconds=3), sides=("ace", foes), rounds=1)
    assert figure(result, "ace.damage_dealt") == 30


def test_it_saves_stamina_for_a_reaction():
    block = on_foe({"foil": True}, stamina=1, seconds=0.5, reaction="targeted")
    result, replay = play(block, ace={"stamina": 15}, rounds=1)
    assert (figure(result, "ace.attack.uses"), figure(result, "ace.damage_taken")) == (2, 0)
    assert events(replay, "end_turn")[0]["detail"] == "stamina"


def test_a_regain_one_point_short_of_a_full_turn_does_not_change_its_plans():
    """The berserker's full turn costs 20, and it regains 21 or 19. It never runs short in this duel."""
    games = (starter(**{"characters.berserker.stamina_regain": regain}) for regain in (21, 19))
    usual, short = (sim.fight(game, "berserker", "warden", fights=300) for game in games)
    assert figure(short, "berserker.charge.uses") == pytest.approx(figure(usual, "berserker.charge.uses"), abs=0.1)


def test_it_walks_over_to_heal_an_ally():
    party = [{"who": "ace", "at": [-12, 0]}, {"who": "hero", "at": [0, 0]}]
    mend = on_foe({"heal": "30"}, target="ally")
    result, _ = play(mend, sides=(party, "foe"), ace={"initiative": 0}, hero={"health": 50}, rounds=1)
    assert figure(result, "hero.health_left") == 50


def test_it_closes_but_does_not_hand_over_a_whole_turn():
    _, replay = play(distance=35)
    first_turn = [row for row in events(replay, "activate") if row["round"] == 1 and row["fighter"] == "ace"]
    assert 1 <= len(first_turn) < 3
    assert replay.meta["outcome"] == "win"


def test_it_keeps_the_time_to_walk_up_and_charge():
    charge = on_foe({"dash": 20}, {"damage": "25", "if": "distance <= 5"}, range=25, seconds=2, cooldown=1)
    skills = {"y": on_self({"apply": "a"}, uses=1)}
    result, _ = play(
        charge,
        ace={"skills": ["x", "y"]},
        skills=skills,
        conditions={"a": {"modify": {"damage": 1}}},
        distance=35,
        rounds=1,
    )
    assert figure(result, "ace.x.damage") == 25


def test_it_falls_back_on_its_sword_when_its_focus_would_be_broken():
    nuke = on_foe({"damage": "70"}, seconds=5, range=60, focus=True)
    result, _ = play(nuke, foe={"weapons": ["bow"], "health": 60}, distance=30, weapons=BOW)
    assert figure(result, "win") == 1


def test_it_does_not_leap_off_a_cliff_while_it_can_shoot():
    cliff = [{"x": [-90, 5], "y": [-500, 500], "height": 40}]
    weapons = {"bow": BOW["bow"] | {"damage": "6"}}
    result, _ = play(ace={"weapons": ["bow", "club"]}, distance=30, terrain=cliff, weapons=weapons)
    assert (figure(result, "win"), figure(result, "ace.damage_taken")) == (1, 0)


def test_it_lets_a_buff_run_before_renewing_it():
    result, _ = play(
        on_self({"apply": "a", "turns": 3}), foe={"health": 2000, "priority": []}, rounds=8, conditions=CONDITIONS
    )
    assert figure(result, "ace.x.uses") <= 3


def test_it_saves_up_for_a_heavy_blow():
    poke = on_foe({"damage": "2"})
    result, _ = play(poke, ace={"weapons": ["maul"], "stamina": 18}, foe={"health": 2000, "priority": []}, rounds=9)
    assert figure(result, "ace.attack.uses") >= 5


def test_a_healer_does_not_stall_a_fight_that_it_can_win():
    result, _ = play(
        on_self({"heal": "40"}),
        ace={"weapons": [], "strength": 3},
        foe={"health": 60},
        skills={"push": {"usable_if": "1"}},
    )
    assert figure(result, "win") > 0.9


@pytest.mark.slow
def test_a_better_weapon_wins_more():
    swords = [starter(**{"weapons.longsword.damage": f"1d{sides} + bonus(strength)"}) for sides in range(5, 11)]
    rates = [figure(sim.fight(game, "knight", "berserker", fights=3000), "win") for game in swords]
    assert rates == sorted(rates)


def test_an_archer_keeps_its_distance():
    archer = {"weapons": ["bow"], "speed": 15}
    result, _ = play(ace=archer, distance=30, weapons=BOW)
    still, _ = play(ace=archer | {"priority": ["attack"]}, distance=30, weapons=BOW)
    assert figure(result, "ace.damage_taken") < figure(still, "ace.damage_taken") / 2


@pytest.mark.parametrize(
    "terrain",
    [
        [{"x": [10, 16], "y": [-500, 500], "height": -30}],
        [{"x": [20, 90], "y": [-500, 500], "height": 12}],
        [{"x": [10, 22], "y": [-500, 20], "height": -30}, {"x": [10, 22], "y": [25, 500], "height": -30}],
        [{"x": [20, 90], "y": [-500, 500], "height": 24}, {"x": [10, 20], "y": [20, 30], "height": 12}],
        [{"x": [-90, 5], "y": [-500, 500], "height": 20}],
    ],
    ids=["a gap", "a ledge", "a bridge off to the side", "a step to a high ledge", "no way but down"],
)
def test_it_crosses_terrain(terrain):
    result, _ = play(foe={"priority": [], "health": 10}, distance=30, terrain=terrain, rounds=5)
    assert figure(result, "win") == 1


def test_it_pushes_an_enemy_off_a_cliff():
    cliff = [{"x": [7, 90], "y": [-500, 500], "height": -100}]
    result, _ = play(
        ace={"strength": 9}, foe={"health": 33}, terrain=cliff, skills={"push": {"usable_if": "1"}}, rounds=1
    )
    assert figure(result, "win") > 0.5  # three attacks would leave it standing


def test_it_does_not_jump_to_its_death():
    result, _ = play(
        ace={"health": 30}, distance=30, terrain=[{"x": [-90, 5], "y": [-500, 500], "height": 100}], rounds=5
    )
    assert figure(result, "ace.damage_taken") == 0


@pytest.mark.parametrize("build", player_builds(starter()))
@pytest.mark.slow
def test_it_beats_random_play(build):
    result = sim.fight(starter(), f"{build}@3", f"{build}@3", agent="tactical,random", fights=1000)
    assert figure(result, "win") > 0.9


@pytest.mark.parametrize("build", ["soldier", "raider"])
def test_it_does_at_least_as_well_as_a_plain_script(build):
    game = case_game(rules={"max_rounds": 100}, characters={build: {"priority": ["attack", "stand", "move"]}})
    assert figure(sim.fight(game, f"{build}:3", f"{build}:3", agent="tactical,scripted", fights=2000), "win") > 0.55


# It has every kind of effect that changes how other skills' formulas are folded or looked up.
UNUSED = {
    "skills.unused": {"target": "self", "uses": 0, "effects": [{"morale": 1}, {"apply": "everything"}]},
    "conditions.everything": {
        "modify": dict.fromkeys(("strength", "dexterity", "speed", "essence", "mind", "check", "stamina_cost"), 1),
        "incoming": dict.fromkeys(("melee", "missile", "fire", "spell"), "amount / 2"),
        "must_target": "source",
        "on_down": [{"damage": "1"}],
    },
}


@pytest.mark.parametrize("level", [1, 5, 10])
@pytest.mark.parametrize(
    "sides", ["knight berserker", "duelist warden", "archer hexer", "cleric mage", "mage,knight archer,duelist,warden"]
)
@pytest.mark.slow
def test_a_skill_that_is_never_used_changes_no_fight(sides, level):
    party, foes = ([f"{name}@{level}" for name in side.split(",")] for side in sides.split())
    first = party[0].partition("@")[0]
    learned = sheet_of(starter(), first, level).learning.known
    known = [name for name in starter().data.characters[first].skills if name in learned]
    tables = []
    for skills in (known, [*known, "unused"]):
        game = sim.load(starter(), set=UNUSED | {f"characters.{first}": {"npc": True, "skills": skills}})
        tables.append(sim.fight(game, party, foes, fights=150).rows("fighters"))
    assert tables[0] == tables[1]


def test_a_walk_into_a_skills_range_wastes_no_move():
    """The skill is in range after 1 ft, but the club is its real business."""
    _, replay = play(on_foe({"damage": "9"}, range=40, uses=1), distance=41, foe={"priority": ["stand"]})
    assert "ace uses x" in (text := replay.to_text("md").partition("Round 2")[0])
    assert "ace moves 1 ft" not in text
