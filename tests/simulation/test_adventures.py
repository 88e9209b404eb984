"""Relationships over time, and what carries from one step of an adventure to the next."""

import shlex

import pytest
from exact_duels import duel
from helpers import case_game, starter

import sim
from sim.cli.main import main
from sim.simulation.learning.learner import Gains

TRIALS = 20_000


def standing(*events, **options):
    return sim.relationship(case_game(), *events, **options).meta["relationship"]


def fades(*events, **options):
    rows = sim.relationship(case_game(), *events, **options).rows("timeline")
    return [row["day"] for row in rows if row["event"] == "fades"]


def test_each_deed():
    steps = {"help_at_risk": (3, 2), "help": (2, 1), "persuade": (1, 0), "intimidate": (-1, 0)}
    for deed, expected in (steps | {"nonlethal_attack": (-2, -1), "lethal_attack": (-3, -2)}).items():
        found = (sim.relationship(case_game(), each).rows("timeline")[1]["step"] for each in (deed, f"ally:{deed}"))
        assert tuple(found) == expected
    assert standing("ally:lethal_attack:3") == "hateful"


def test_only_the_largest_gain_and_loss_of_an_interaction_count():
    assert standing("help", "persuade", "help") == "friendly"
    assert standing("help_at_risk", "intimidate", "nonlethal_attack") == "warm"
    assert standing("persuade", "0d", "persuade") == "friendly"
    assert standing("help", "intimidate", relationship="loyal") == "loyal"


def test_fading():
    assert fades("help") == [3, 15]
    assert fades("lethal_attack") == [30, 150, 630]
    assert fades("persuade", "2d", "contact", "2d", "contact") == pytest.approx([4 + 3.6])
    assert fades("help", "1d", "1d", "5d") == [3, 15]
    assert (fades("help", permanent=True), standing("help", "999d", permanent=True)) == ([], "friendly")


def adventure_of(steps, party=("hero",), adventure=None, fights=200, **sections):
    game = case_game(adventures={"trip": {"party": list(party), "steps": steps} | (adventure or {})}, **sections)
    return sim.adventure(game, "trip", fights=fights)


def column(result, key, table="members"):
    return [row[key] for row in result.rows(table)]


def test_the_market_brawl():
    help_given = {"deed": "help", "toward": "merchant", "allies": "merchants"}
    blows = {"deed": "nonlethal_attack", "toward": "thug", "allies": "thugs"}
    rows = adventure_of([help_given, blows, {"days": 4}, {"days": 30}]).rows("relationships")
    found = [{row["person"]: row["relationship"] for row in rows if row["step"] == step} for step in (2, 3, 4)]
    assert found[0] == {"merchant": "friendly", "merchants": "warm", "thug": "hostile", "thugs": "cold"}
    assert found[1] == {"merchant": "warm", "merchants": "neutral", "thug": "cold", "thugs": "neutral"}
    assert set(found[2].values()) == {"neutral"}


def test_morale_is_clamped_and_drifts_after_long_rests_alone():
    long, short = {"rest": "long"}, {"rest": "short"}
    result = adventure_of([{"morale": 5}, short, long, long, {"morale": -9}, long, long, long, long])
    assert column(result, "morale") == [3, 3, 2, 1, -3, -2, -1, 0, 0]


def test_a_queued_skill_waits_for_a_rest_at_its_school():
    skills = {"heavy": {"set": "lore"}, "swing": {"mastery": {"lore": 1}}}
    pupil = {"skills": ["cut", "jab", "heavy", "swing"], "priority": ["heavy"], "initiative": 20}
    fight, steps = {"fight": "post"}, [{"rest": "long", "level_up": True}, {"rest": "short", "at": "inn"}]
    sections = {"skills": skills, "skill_sets": {"lore": {"curriculum": "academy"}}, "characters": {"pupil": pupil}}
    sections |= {"encounters": {"post": {"party": "hero", "foes": "foe", "distance": 5}}, "foe": {"health": 20}}
    result = adventure_of([*steps, {"rest": "short", "at": "academy"}, fight], ["pupil"], **sections)
    assert column(result, "queued") == [["heavy", "swing"], ["heavy", "swing"], [], []]
    assert (column(result, "max_health"), column(result, "rate", "outcomes")[0]) == ([30 + 2 * (5 + 6)] * 4, 1)
    assert adventure_of([*steps, fight], ["pupil"], **sections).rows("outcomes")[2]["rate"] == 1


SPARRING = {
    "hero": {"health": 100, "stamina": 40, "stamina_regain": 0},
    "foe": {"health": 10, "initiative": 30, "priority": ["attack"]},
    "encounters": {"bout": {"party": "hero", "foes": "foe", "distance": 5}},
}


def test_health_and_stamina_carry_through_fights_and_rests():
    """In each bout the foe lands three blows of 10, and then falls to one that costs 5 stamina."""
    bout = {"fight": "bout"}
    result = adventure_of([bout, bout, {"rest": "short"}, bout, {"rest": "long"}, *[bout] * 4], **SPARRING)
    assert column(result, "health") == [70, 40, 65, 35, 100, 70, 40, 10, None]
    assert column(result, "stamina") == [35, 30, 40, 35, 40, 35, 30, 25, None]
    assert column(result, "ends_here", "steps") == [0] * 8 + [1]


@pytest.mark.parametrize(("rule", "health"), [({}, 1), ({"rising_health": "max_health / 4"}, 7)])
def test_the_fallen_rise_if_the_party_wins(rule, health):
    sections = SPARRING | {"characters": {"squire": {"npc": True, "health": 30, "priority": []}}, "rules": rule}
    sections["foe"] = SPARRING["foe"] | {"priority": [{"use": "attack", "on": "weakest"}], "weapons": ["pike"]}
    pike = {"pike": {"damage": "10", "stamina": 5, "seconds": 1, "range": 20}}
    sections["hero"] = SPARRING["hero"] | {"weapons": ["pike"]}
    result = adventure_of([{"fight": "bout"}], ["hero", "squire"], weapons=pike, **sections)
    assert (column(result, "health"), column(result, "any_death", "steps")) == ([100, health], [1])


def test_morale_carries_into_checks_and_fights():
    wound = {"challenges": {"wound": {"check": "heal", "dc": 17}}}
    result = adventure_of([{"morale": 2}, {"challenge": "wound", "required": True, "tries": 2}], fights=TRIALS, **wound)
    assert result.rows("outcomes")[0]["rate"] == pytest.approx(1 - 0.4**2, abs=0.01)
    sections = SPARRING | {"weapons": {"club": {"damage": "10 - 10 * (morale == 1)"}}}
    assert adventure_of([{"morale": 1}, {"fight": "bout"}], **sections).rows("outcomes")[2]["rate"] == 1


def test_a_check_that_reads_health_sees_the_wounds():
    rules = {"skill_check": "health"}
    lock = {"challenges": {"lock": {"check": "disable", "dc": 50}}, "rules": rules}
    result = adventure_of([{"fight": "bout"}, {"challenge": "lock"}] * 2, **SPARRING, **lock)
    assert column(result, "success", "steps") == [1, 1, 1, 0]


def test_a_trap_and_then_a_duel_agree_with_the_exact_solution():
    trap = {"trap": {"check": "disable", "dc": 19, "trap": "1d2 + 3"}}
    sections = {"rules": {"max_rounds": 100}, "challenges": trap}
    sections["encounters"] = {"duel": {"party": "soldier", "foes": "raider", "distance": 5}}
    result = adventure_of([{"challenge": "trap"}, {"fight": "duel"}], ["soldier"], fights=2 * TRIALS, **sections)
    exact = duel()[0] / 2 + (duel(soldier_health=64)[0] + duel(soldier_health=63)[0]) / 4
    assert result.rows("outcomes")[0]["rate"] == pytest.approx(exact, abs=0.008)
    assert abs(exact - duel()[0]) > 0.016


def test_all_must_pass_a_climb_and_the_best_picks_a_lock():
    challenges = {"leap": {"check": "jump", "across": 17}, "lock": {"check": "disable", "dc": 17}}
    steps = [{"challenge": "leap"}, {"morale": 1, "if": "failure"}, {"rest": "long"}, {"challenge": "lock"}]
    result = adventure_of(steps, ["hero", "foe"], fights=TRIALS, challenges=challenges, foe={"mind": 9})
    leap, morale, _, lock = result.rows("steps")
    assert (leap["success"], morale["taken"], lock["success"]) == pytest.approx((0.25, 0.75, 0.7), abs=0.012)


def test_relationships_and_hiding_carry():
    watch = [{"mental_defense": 19, "distance": 20}]
    challenges = {
        "ask": {"check": "intimidate", "target": "foe"},
        "creep": {"check": "sneak", "observers": watch, "situation": "concealed"},
        "lift": {"check": "swipe", "observers": watch},
    }
    steps = [{"deed": "help", "toward": "foe"}, {"days": 3}, *({"challenge": name} for name in ("ask", *challenges))]
    found = column(adventure_of(steps, fights=TRIALS, challenges=challenges), "success", "steps")[2:]
    assert found == pytest.approx([0.65, 0.55, 0.5, 0.5 * 0.75 + 0.5 * 0.5], abs=0.012)


def test_healing_goes_to_the_most_wounded():
    sections = {
        "challenges": {"aid": {"check": "heal", "dc": 1}},
        "checks": {"heal": {"healing": 50, "critical_healing": 50}},
    }
    assert column(adventure_of([{"fight": "bout"}, {"challenge": "aid"}], **SPARRING, **sections), "health") == [
        70,
        100,
    ]


def test_workers_change_nothing_and_each_ending_replays(capsys):
    one, two = (sim.adventure(starter(), "border", fights=150, workers=workers) for workers in (1, 2))
    assert all(one.rows(name) == two.rows(name) for name in one.contents)
    assert len(one.rows("examples")) > 1
    for row in one.rows("examples"):
        assert main(shlex.split(row["command"])[1:]) == 0
        ending = "The party finishes." if row["outcome"] == "finished" else f": {row['outcome']}."
        assert ending in capsys.readouterr().out


WALL = {"challenges": {"wall": {"check": "climb", "dc": "rough_stone"}, "lock": {"check": "disable", "dc": 17}}}


def test_a_party_that_stops_early_loses_no_health_to_the_levels_of_those_that_go_on():
    steps = [{"challenge": "lock", "required": True}, {"rest": "long", "level_up": True}]
    game = case_game(
        characters={"pupil": {"strength": 10}},
        challenges={"lock": {"check": "disable", "dc": 12}},
        adventures={"trip": {"party": ["pupil"], "steps": steps}},
    )
    rows = sim.sweep(game, "trip", vary="challenges.lock.dc=8,12", fights=200).rows("points")
    assert all(0 < row["rate"] < 1 and row["health_lost"] == 0 for row in rows)


def test_compare_plays_the_trials_that_adventure_plays(monkeypatch):
    monkeypatch.setattr(Gains, "above", lambda *_: {})  # so that both keep the shipped play
    tweak = {"rules.short_rest_heal": 0}
    row = next(
        r for r in sim.compare(starter(), "border", set=tweak, fights=200).rows("changes") if r["metric"] == "win_rate"
    )
    for key, game in (("before", starter()), ("after", starter(**tweak))):
        assert row[key] == pytest.approx(sim.adventure(game, "border", fights=200).rows("outcomes")[0]["rate"])
    assert row["verdict"] == "changed"


@pytest.mark.parametrize(
    "tweak",
    [
        {"checks.climb.dcs.rough_stone": 24},
        {"constants.stride_base": 2},
        {"rules.bulk_capacity": "0 - 1"},
        {"constants.fall_die": 100},
        {"characters.soldier.morale": 3},
        {"armor.chain.advantage.check": -1},
        {"armor.chain.modify.strength": -3},
        {"challenges.wall.feet": 90},
    ],
)
def test_the_suite_notices_what_bears_on_a_challenge(tweak):
    game = sim.load(case_game(**WALL), {"challenges.wall.feet": 60})
    rows = sim.compare(game, set=tweak, fights=3_000).rows("changes")
    assert any(row["verdict"] == "changed" for row in rows if row["scenario"] == "wall")


def test_sweep_tune_and_targets_take_a_challenge(tmp_path):
    game, path = case_game(**WALL), "challenges.lock.dc"
    points = sim.sweep(game, "lock", "hero", vary=f"{path}=12,17,22", fights=TRIALS).rows("points")
    assert [row["rate"] for row in points] == pytest.approx([0.75, 0.5, 0.25], abs=0.012)
    assert sim.tune(game, "lock", "hero", vary=path, win_rate="70%", out=tmp_path / "a.patch").meta["values"] == {
        path: 13
    }
    for span, verdict in (([0.4, 0.6], "pass"), ([0.6, 0.8], "fail")):
        aimed = sim.load(game, {"targets.fair": {"challenge": "lock", "party": ["hero"], "win_rate": span}})
        assert sim.check(aimed).meta["verdict"] == verdict


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"fight": "brawll"}, r"steps\.0\.fight: .*'brawl'"),
        ({"fight": "brawl", "morale": 1}, "a step of its own"),
        ({"rest": "short", "level_up": True}, "only in a long rest"),
        ({"morale": 1, "if": "success"}, "there has been none"),
        ({"challenge": "wall", "who": "her"}, "'hero'"),
        ({"deed": "help"}, "toward"),
        ({"challenge": "lock", "tries": 2}, "jams the lock"),
        ({"morale": 1, "tries": 2}, "this is for challenge"),
    ],
)
def test_bad_steps(step, message):
    with pytest.raises(sim.InputError, match=message):
        adventure_of([step], **WALL)


def test_a_misspelt_person_is_caught():
    talk = {"challenges": {"talk": {"check": "lie", "target": {"name": "reeve", "mental_defense": 15}}}}
    with pytest.raises(sim.InputError, match=r"relationships\.reve: .*'reeve'"):
        adventure_of([{"challenge": "talk"}], adventure={"relationships": {"reve": "cold"}}, **talk)
    result = adventure_of([{"deed": "help", "toward": "Reeve"}, {"challenge": "talk"}], **talk)
    assert any("different people" in note for note in result.meta["notes"])


def test_nobody_stays_hidden_for_days():
    eyes = {"observers": [{"mental_defense": 20, "distance": 30}]}
    creep = {"check": "sneak", "situation": "concealed", "observers": [{"mental_defense": 1, "distance": 30}]}
    challenges = {"creep": creep, "take": {"check": "swipe"} | eyes}
    for between, expected in (([], 0.75), ([{"days": 1}], 0.5)):
        steps = [{"challenge": "creep"}, *between, {"challenge": "take"}]
        result = adventure_of(steps, fights=TRIALS, challenges=challenges)
        assert column(result, "success", "steps")[-1] == pytest.approx(expected, abs=0.012)


def test_a_failure_that_ends_nothing_is_pointed_out():
    steps = [{"challenge": "wall"}, {"challenge": "lock"}, {"morale": 1, "if": "success"}]
    assert "after failing wall at step 1." in adventure_of(steps, **WALL).meta["findings"][1]


def test_a_replay_tells_how_a_challenge_went_and_what_it_skips():
    steps = [{"challenge": "vault"}, {"morale": 1, "if": "success"}]
    trip, vault = {"party": "hero", "steps": steps}, {"check": "disable", "dc": 99}
    told = sim.replay(case_game(adventures={"trip": trip}, challenges={"vault": vault}), "trip").rows("events")
    assert {"The challenge is a failure.", "It is skipped."} <= {row["text"] for row in told}


@pytest.mark.parametrize(
    ("command", "words", "message"),
    [
        (sim.adventure, ["cliff"], "sim challenge cliff"),
        (sim.challenge, ["border"], "sim adventure border"),
        (sim.challenge, ["cliff", "knight:3"], "write knight@3"),
    ],
)
def test_slips_in_a_command(command, words, message):
    with pytest.raises(sim.InputError, match=message):
        command(starter(), *words)


def talks(**relationships):
    """Lies to one person, each under its own id. A lie changes nothing of the relationship."""
    lie = {"check": "lie", "target": {"name": "reeve", "mental_defense": 17}}
    return {name: lie | ({"relationship": given} if given else {}) for name, given in relationships.items()}


def reeve_after_each_step(result):
    return [row["relationship"] for row in result.rows("relationships") if row["rate"] > 0]


def test_a_later_challenge_sets_another_relationship_but_does_not_undo_deeds_by_repeating_one():
    challenges = talks(first="cold", again="cold", plain=None, later="hateful", last="neutral")
    first, *others = ({"challenge": name} for name in challenges)
    result = adventure_of([first, {"deed": "help", "toward": "reeve"}, *others], challenges=challenges, fights=4_000)
    assert reeve_after_each_step(result) == ["cold", "warm", "warm", "warm", "hateful", "neutral"]
    chances = column(result, "success", "steps")
    assert chances[5] - chances[4] == pytest.approx(8 / 20, abs=0.04)


def test_a_relationship_is_set_on_whichever_branch_is_taken():
    challenges = talks(first="cold", won="loyal", lost="loyal") | {"lock": {"check": "disable", "dc": 17}}
    steps = [{"challenge": "first"}, {"challenge": "won", "if": "success"}, {"challenge": "lock"}]
    result = adventure_of([*steps, {"challenge": "lost"}], challenges=challenges, fights=200)
    assert reeve_after_each_step(result) == ["cold", "cold", "loyal", "cold", "loyal", "loyal"]


def test_an_adventures_own_start_replaces_the_first_challenges_and_lint_says_so():
    steps = [{"challenge": name} for name in ("first", "first", "later")]
    trip = {"party": "hero", "steps": steps, "relationships": {"reeve": "warm"}}
    game = case_game(challenges=talks(first="cold", later="loyal"), adventures={"trip": trip})
    assert reeve_after_each_step(sim.adventure(game, "trip", fights=10)) == ["warm", "warm", "loyal"]
    assert any(
        "the cold of the challenge first is not used" in row["message"] for row in sim.lint(game).rows("warnings")
    )
    with pytest.raises(sim.InputError, match="give different relationships: cold, loyal"):
        sim.challenge(game, "first,later", "hero")


@pytest.mark.parametrize(("start", "first"), [({}, "neutral"), ({"reeve": "hateful"}, "hateful")])
def test_a_later_relationship_takes_effect_at_its_own_step(start, first):
    opening = {"days": 1} if start else {"challenge": "plain"}
    trip = {"party": "hero", "steps": [opening, {"challenge": "later"}]} | ({"relationships": start} if start else {})
    game = case_game(challenges=talks(plain=None, later="loyal"), adventures={"trip": trip})
    assert reeve_after_each_step(sim.adventure(game, "trip", fights=10)) == [first, "loyal"]


def test_writing_out_a_neutral_relationship_counts_as_a_change():
    trip = {"party": "hero", "steps": [{"challenge": "first"}, {"challenge": "later", "required": True}]}
    game = case_game(challenges=talks(first="hateful", later=None), adventures={"trip": trip})
    result = sim.compare(game, "trip", set={"challenges.later.relationship": "neutral"}, fights=4_000)
    (row,) = (row for row in result.rows("changes") if row["metric"] == "win_rate")
    assert row["after"] - row["before"] == pytest.approx(8 / 20, abs=0.04)
