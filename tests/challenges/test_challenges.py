"""Each skill check, against a closed form or an enumeration of the dice."""

from collections import Counter
from itertools import product

import pytest
from helpers import case_game, starter

import sim

D20 = range(1, 21)
PLUS = 6  # the hero's stat of 5 and level of 1. Its stride is 30 ft, and it can carry a bulk of 5.


def chance(dc, advantage=0, plus=PLUS):
    one = sum(face + plus >= dc for face in D20) / 20
    return 1 - (1 - one) ** (1 + advantage) if advantage >= 0 else one ** (1 - advantage)


def play(check, game=None, options=None, **keys):
    sections = {"challenges": {"it": {"check": check, **keys}}} | (game or {})
    result = sim.challenge(case_game(**sections), "it", "hero", **options or {})
    return result.rows("characters")[0]


def near(value):
    return pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"across": 15}, chance(15)),
        ({"feet": 15, "situation": "prepared"}, chance(15, 1)),
        ({"across": 5, "down": 12}, chance(17)),
        ({"across": 4, "up": 3}, chance(16)),
        ({"across": 15, "situation": "moving"}, chance(15, -1)),
        ({"across": 15, "situation": "moving", "bulk": 6}, chance(15, -2)),
        ({"across": 15, "situation": "prepared", "bulk": 6}, chance(15)),
        ({"across": 15, "bulk": 5, "advantage": 2}, chance(15, 2)),
    ],
)
def test_jump(keys, expected):
    assert play("jump", **keys)["success"] == near(expected)


def test_a_jump_within_a_move_goes_a_stride_at_most():
    strong = {"hero": {"strength": 60}}
    assert [play("jump", strong, across=feet, situation="moving")["success"] for feet in (30, 31)] == [1, 0]


def test_a_failed_jump_buys_what_it_can_and_falls_the_rest():
    falls = [30 - max(0, face + PLUS - 10) for face in D20]
    found = play("jump", across=10, down=30)
    assert (found["success"], found["fell"]) == (0, 1)
    assert found["feet_fallen"] == near(sum(falls) / 20)
    assert found["damage"] == near(sum(feet // 10 * 3.5 for feet in falls) / 20)


def test_a_fall_beside_a_surface_allows_a_grab():
    found = play("jump", across=15, drop=20, surface="rough_stone", game={"hero": {"health": 7}})
    falls = (1 - chance(15)) * (1 - chance(20))
    assert (found["grabbed hold"], found["fell"]) == (near((1 - chance(15)) * chance(20)), near(falls))
    assert (found["damage"], found["knocked out"]) == (near(7 * falls), near(falls * 21 / 36))


@pytest.mark.parametrize(
    ("keys", "p", "moves"),
    [
        ({"dc": "tree", "feet": 60}, chance(10), 4),
        ({"dc": "rough_stone", "feet": 61, "situation": "gear"}, chance(20, 1), 5),
        ({"dc": 14, "feet": 30, "bulk": 6}, chance(14, -1), 2),
        ({"dc": 14}, chance(14), 1),
    ],
)
def test_climb(keys, p, moves):
    rises, found = p / (p + (1 - p) ** 2), play("climb", **keys)
    falls = [rises**done * (1 - rises) for done in range(moves)]
    assert found["success"] == near(rises**moves)
    assert found["feet_fallen"] == near(sum(15 * done * odds for done, odds in enumerate(falls)))
    assert found["damage"] == near(sum(15 * done // 10 * 3.5 * odds for done, odds in enumerate(falls)))
    assert found["rounds"] == near(sum(rises**done for done in range(moves)) / (p + (1 - p) ** 2))


def test_a_climb_gains_five_feet_at_least_and_needs_hands():
    assert play("climb", {"hero": {"stride": 2}}, dc=1, feet=20)["rounds"] == near(4)
    assert play("climb", dc=1, situation="hands_full")["success"] == 0
    assert play("climb", {"weapons": {"club": {"hands": 0}}}, dc=1, situation="hands_full")["success"] == 1


def swum(p, pace, feet, diving=False, returns=True):
    """The chance of arriving, and the mean breath left at the lowest, round by round: a swim can go in circles."""
    swimming, arrives, breath_left = {(feet, 0, 5, 5): 1.0}, 0, 0
    while sum(swimming.values()) > 1e-15:
        before, swimming = swimming, Counter()
        for (left, depth, breath, lowest), share in before.items():
            rise = min(depth, pace)
            after = breath - 1 if depth > rise or diving else 5 if returns else breath
            if after >= 0 and left <= pace - rise:
                arrives, breath_left = arrives + share * p, breath_left + share * p * min(lowest, after)
            elif after >= 0:
                swimming[left - pace + rise, depth - rise, after, min(lowest, after)] += share * p
            if breath:
                swimming[left, depth + 10, breath - 1, min(lowest, breath - 1)] += share * (1 - p)
    return arrives, breath_left


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"dc": "calm_water"}, swum(chance(10), 15, 50)),
        ({"dc": "fast_river"}, swum(chance(20), 15, 50)),
        ({"dc": 12, "bulk": 3}, swum(chance(12, -1), 15, 50)),
        ({"dc": 12, "bulk": 6}, swum(chance(12, -2), 15, 50)),
        ({"dc": 12, "situation": "diving"}, swum(chance(12), 15, 50, diving=True)),
        ({"dc": 12, "game": {"checks": {"swim": {"breath_returns": False}}}}, swum(chance(12), 15, 50, returns=False)),
        (
            {"dc": 16, "situation": ["buoyant", "diving"], "game": {"hero": {"stride": 60}}},
            swum(chance(16), 15, 50, True),
        ),
        ({"dc": 16, "situation": "buoyant", "game": {"hero": {"stride": 60}}}, swum(chance(16, 1), 15, 50)),
    ],
)
def test_swim(keys, expected):
    found = play("swim", feet=50, **keys)
    assert (found["success"], found["breath_left"]) == near(expected)


@pytest.mark.parametrize(
    ("check", "dc", "success", "rounds"),
    [("climb", 1, 1, 4), ("climb", 99, 0, 1), ("swim", 1, 1, 4), ("swim", 99, 0, 6)],
)
@pytest.mark.parametrize("options", [{}, {"fights": 100}])
def test_what_is_certain_still_ends(check, dc, success, rounds, options):
    found = play(check, options=options, dc=dc, feet=60)
    assert (found["success"], found["rounds"]) == (success, near(rounds))


def watchers(*pairs):
    return [{"name": f"o{n}", "mental_defense": defense, "distance": feet} for n, (defense, feet) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("check", "situation", "advantage"),
    [
        ("conceal", [], 0),
        ("conceal", "time_and_materials", 1),
        ("conceal", "hard_to_disguise", -1),
        ("swipe", "hidden", 1),
        ("swipe", "watched", -1),
        ("sneak", [], 0),
    ],
)
def test_one_roll_stands_against_every_observer(check, situation, advantage):
    found = play(check, observers=watchers((19, 39), (14, 20)), situation=situation)
    assert found["success"] == near(chance(16, advantage))
    assert [found["noticed by o0"], found["noticed by o1"]] == near([1 - chance(dc, advantage) for dc in (16, 12)])


@pytest.mark.parametrize("ruling", [0, 1, -1, 2])
def test_observers_that_differ_in_advantage_share_one_run_of_dice(ruling):
    def seen(run, dc, advantage):
        return (max if advantage > 0 else min)(run[: 1 + abs(advantage)]) + PLUS < dc

    runs = [(seen(run, 15, ruling), seen(run, 12, ruling - 1)) for run in product(D20, repeat=3)]
    found = play("sneak", observers=watchers((18, 30), (13, 10)), feet=31, advantage=ruling)
    unseen = sum(not any(each) for each in runs) / len(runs)
    assert found["success"] == near(unseen**3)
    assert found["noticed by o1"] == near(sum(close for _, close in runs) / len(runs) * (1 + unseen + unseen**2))


def test_sneaking_far_from_all_and_into_hiding():
    found = play("sneak", observers=watchers((22, 60), (20, 90)), situation="concealed")
    assert found["success"] == found["hidden"] == near(chance(16, 1))
    assert play("sneak", observers=watchers((22, 60), (10, 59)))["success"] == near(chance(16))
    assert play("conceal", observers=watchers((1, 60)), situation="no_means")["success"] == 0
    assert play("swipe", observers=[{"who": "soldier@4", "distance": 0}])["success"] == near(chance(19))


@pytest.mark.parametrize(
    ("relationship", "modifier"),
    {"hateful": -8, "hostile": -4, "cold": -2, "neutral": 0, "warm": 2, "friendly": 4, "loyal": 8}.items(),
)
def test_social_checks_use_the_relationship(relationship, modifier):
    found = {
        check: play(check, target="foe", relationship=relationship) for check in ("encourage", "lie", "intimidate")
    }
    assert [each["success"] for each in found.values()] == near([chance(16 - modifier)] * 3)
    assert found["encourage"]["offer lost"] == found["encourage"]["failure"]
    assert [each["relationship worse"] for each in found.values()] == [0, 0, relationship != "hateful"]


@pytest.mark.parametrize(
    ("situation", "advantage"),
    [(["omission", "wants_to_believe"], 1), (["omission", "good_evidence"], 2), (["bold", "against_beliefs"], -1)],
)
def test_lies(situation, advantage):
    assert play("lie", dc=16, situation=situation)["success"] == near(chance(16, advantage))
    limited = play("lie", {"rules": {"check_advantage_limit": 1}}, dc=16, situation=situation)
    assert limited["success"] == near(chance(16, max(-1, min(advantage, 1))))


def test_a_lie_may_be_allowed_no_roll_or_cost_a_step():
    assert play("lie", dc=1, situation="unthinkable")["success"] == 0
    assert play("lie", {"checks": {"lie": {"failure_steps": 1}}}, dc=16)["relationship worse"] == near(1 - chance(16))


def test_flattering_first():
    talk = {"flatter": {"check": "encourage", "on_success": "persuade"}, "threaten": {"check": "intimidate"}}
    game = case_game(challenges={name: keys | {"target": "foe"} for name, keys in talk.items()})
    found, p = sim.challenge(game, "flatter,threaten", "hero").rows("characters")[0], chance(16)
    assert (found["success"], found["relationship worse"]) == near((p * chance(14) + (1 - p) * p, 1 - p))
    twice = sim.challenge(game, "flatter,flatter,threaten", "hero").rows("characters")[0]
    assert twice["success"] == near((1 - (1 - p) ** 2) * chance(14) + (1 - p) ** 2 * p)


def test_investigate():
    p, found = chance(10), play("investigate", dc="obvious")
    assert (found["success"], found["answers"]) == near((p, sum(p**count for count in range(1, 21))))
    assert play("investigate", dc="subtle", questions=3)["success"] == near(chance(20) ** 3)
    assert play("investigate", dc=1)["answers"] == near(20)
    assert play("investigate", dc="imperceptible")["evidence closed"] == 1


def test_disable():
    assert play("disable", dc=18)["lock jammed"] == near(1 - chance(18))
    found = play("disable", {"hero": {"defense": 2}}, dc=18, trap="1d6")
    assert (found["trap sprung"], found["damage"]) == near((1 - chance(18), (1 - chance(18)) * 10 / 6))


@pytest.mark.parametrize(
    ("rules", "dc", "advantage", "critical"),
    [
        ({}, 12, 0, 1 / 20),
        ({}, 12, 1, 39 / 400),
        ({}, 27, 0, 0),
        ({"critical": "margin"}, 12, 0, chance(22)),
        ({"skill_check": "1d20! + stat + level"}, 12, 0, 1 / 20),
    ],
)
def test_heal(rules, dc, advantage, critical):
    found, p = play("heal", {"rules": rules}, dc=dc, advantage=advantage), chance(dc, advantage)
    assert (found["bleeding ended"], found["critical"], found["healed"]) == near((p, critical, 3.5 * (p + critical)))


def test_each_check_takes_its_attribute_with_level_and_morale():
    stats = {"strength": 1, "dexterity": 3, "essence": 6, "mind": 9}
    game = {"hero": stats | {"level": 2, "morale": 1}}
    tasks = [{"across": 15}, {"dc": 15}, {"dc": 15}] + [{"observers": watchers((17, 20))}] * 3 + [{"dc": 15}] * 6
    for place, (check, keys) in enumerate(zip(case_game().data.checks, tasks, strict=True)):
        p = chance(15, plus=[*stats.values()][place // 3] + 3)
        if check != "swim":
            assert play(check, game, **keys)["success"] == near(p / (p + (1 - p) ** 2) if check == "climb" else p)


@pytest.mark.parametrize(
    ("feat", "keys", "expected"),
    [
        ({"bonus": 2}, {}, chance(13)),
        ({"advantage": 1}, {}, chance(15, 1)),
        ({"advantage": 1, "situation": "wet"}, {}, chance(15)),
        ({"advantage": 1, "situation": "wet"}, {"situation": "wet"}, chance(15, 1)),
        ({"attribute": "mind"}, {}, chance(11)),
        ({"attribute": "speed"}, {}, chance(15)),
        ({"feet": 3}, {}, chance(12)),
        ({"capacity": 1}, {"bulk": 6}, chance(15)),
    ],
)
def test_feats(feat, keys, expected):
    game = {"feats": {"knack": {"checks": ["jump"], **feat}}, "hero": {"feats": ["knack"], "mind": 9, "speed": 1}}
    assert play("jump", game, across=15, **keys)["success"] == near(expected)


def test_feats_come_with_levels_and_wait_for_what_they_need():
    feats = {"a": {"needs": {"strength": 8}}, "b": {"level": 3}, "c": {"requires": ["a", "b"]}}
    feats = {name: keys | {"capacity": 1} for name, keys in feats.items()}
    game = case_game(feats=feats, characters={"soldier": {"feats": ["a", "b", "c"]}})
    held = [sim.show(game, f"soldier@{level}").rows("sheet")[0]["feats"] for level in (1, 2, 3, 4)]
    assert held == [[], [], ["b", "c"], ["a", "b", "c"]]
    assert "the feat a does nothing, as it needs strength 8" in str(sim.lint(game).rows("warnings"))


def test_a_feats_worth():
    game = case_game(
        feats={"knack": {"checks": ["disable"], "bonus": 3}}, challenges={"it": {"check": "disable", "dc": 20}}
    )
    assert sim.skills(game, "knack").rows("feats")[0]["delta"] == near(0.15)


def test_a_feat_counts_for_a_grab_in_a_fight():
    def fell(**more):
        game = case_game(
            hero={"strength": 40, "priority": ["push"], "stamina": 7},
            encounters={"edge": {"party": "hero", "foes": "foe", "distance": 5, "terrain": [cliff]}},
            **more,
        )
        return sim.fight(game, "edge", fights=4_000).rows("fighters")[1]["damage_taken"] / 7

    cliff = {"x": [7, 50], "y": [-50, 50], "height": -20}
    sure = {"feats": {"grip": {"checks": ["climb"], "bonus": 2, "advantage": 1}}, "foe": {"feats": ["grip"]}}
    assert fell() == pytest.approx(1 - chance(20), abs=0.035)
    assert fell(**sure) == pytest.approx(1 - chance(18, 1), abs=0.035)
    sure["feats"]["grip"]["bonus"] = "1d2"
    assert fell(**sure) == pytest.approx(1 - (chance(19, 1) + chance(18, 1)) / 2, abs=0.035)


def test_the_table_of_a_check():
    rows = sim.table(case_game(), "climb").rows("checks.climb")
    for row in rows:
        assert row["strength 6"] == near(chance(row["dc"], plus=6 + row["level"]))
    assert {row["against"]: row["dc"] for row in rows} == {"tree": 10, "rough_stone": 20, "masonry": 30}


@pytest.mark.parametrize("name", starter().data.challenges)
@pytest.mark.slow
def test_rolled_trials_agree_with_the_exact_figures(name):
    exact, rolled = (sim.challenge(starter(), name, "mage@2", fights=fights) for fights in (None, 100_000))
    for table, key in (("outcomes", "rate"), ("figures", "mean")):
        for true, found in zip(exact.rows(table), rolled.rows(table), strict=True):
            assert found[key] == pytest.approx(true[key], abs=1.1 * (found["high"] - found["low"]) + 1e-9)


def test_rolled_trials_stop_at_the_precision():
    result = sim.challenge(starter(), "cliff", "mage@2", fights=10**9, precision="0.5%")
    success = result.rows("outcomes")[0]
    assert 0.004 < (success["high"] - success["low"]) / 2 <= 0.005
    fixed = sim.challenge(starter(), "cliff", "mage@2", fights=result.meta["trials"])
    assert fixed.rows("outcomes") == result.rows("outcomes")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"check": "clim", "dc": 5}, "challenges.it.check: .*'climb'"),
        ({"check": "climb", "feet": 5}, "no dc.*rough_stone"),
        ({"check": "climb", "dc": "rough ston"}, "challenges.it.dc: .*'rough_stone'"),
        ({"check": "climb", "dc": 5, "situation": "gears"}, "'gear'"),
        ({"check": "climb", "dc": 5, "trap": "1d6"}, "this is for disable"),
        ({"check": "climb", "dc": 5, "feet": 5000}, "limit"),
        ({"check": "sneak", "feet": 5}, "nobody is watching"),
        ({"check": "sneak", "observers": ["foe"]}, "distance"),
        ({"check": "lie", "target": "fo"}, "'foe'"),
        ({"check": "jump", "up": 3, "down": 3}, "either down or up"),
    ],
)
def test_bad_challenges(keys, message):
    with pytest.raises(sim.InputError, match=message):
        case_game(challenges={"it": keys})


LUCKY = {"feats": {"lucky": {"checks": ["sneak", "heal"], "bonus": "1d4"}}, "hero": {"feats": ["lucky"]}}


def test_a_feats_dice_take_no_advantage_and_spoil_no_critical():
    found = play("heal", LUCKY, dc=20, advantage=1)
    assert found["success"] == near(sum(chance(20 - extra, 1) for extra in range(1, 5)) / 4)
    assert found["critical"] == near(1 - 0.95**2)
    observers = [{"mental_defense": 21, "distance": 30}, {"mental_defense": 15, "distance": 10}]
    rolls = list(product(D20, D20, range(1, 5)))
    unseen = sum(one + extra + PLUS >= 18 and min(one, two) + extra + PLUS >= 14 for one, two, extra in rolls)
    assert play("sneak", LUCKY, observers=observers)["success"] == near(unseen / len(rolls))


@pytest.mark.parametrize(("feet", "dc", "advantage"), [(19.5, 15, 0), (10.5, 15, 0), (9.5, 16, -1), (59.5, 11, 0)])
def test_part_of_a_foot(feet, dc, advantage):
    assert play("sneak", observers=[{"mental_defense": 16, "distance": feet}])["success"] == near(chance(dc, advantage))


def test_a_later_talk_may_state_the_relationship_and_the_level():
    lie = {"check": "lie", "target": {"name": "reeve", "mental_defense": 20}}
    game = case_game(challenges={"one": lie, "two": lie | {"relationship": "friendly", "level": 3}})
    result = sim.challenge(game, "one,two", "hero")
    assert result.rows("characters")[0]["success"] == near(chance(16))
    assert "write hero@3" in result.meta["notes"][-1]


def test_a_usual_challenge_follows_the_rule_for_mental_defense():
    feats = {"glib": {"checks": ["lie"], "bonus": 2}}
    case = sim.skills(case_game(feats=feats, rules={"mental_defense": "22"}), "glib").rows("feat_cases")[0]
    assert (case["before"], case["after"]) == near((chance(22), chance(20)))


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"challenges": {"it": {"check": "climb", "dc": "20"}}}, "Write dc = 20"),
        ({"challenges": {"it": {"check": "lie", "target": {"who": "foe", "distance": 5}}}}, "does not count"),
        ({"feats": {"a": {"checks": "jump", "situation": "prepard"}}}, "Did you mean 'prepared'"),
        ({"feats": {"a": {"requires": "b"}, "b": {"requires": "a"}}}, "in a circle"),
    ],
)
def test_slips_that_would_do_nothing(sections, message):
    with pytest.raises(sim.InputError, match=message):
        case_game(**sections)
