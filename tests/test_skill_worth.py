"""The studies of skills and weights, on a game with planted skills."""

import numpy as np
import pytest
from helpers import CASES, figure, starter

import sim
from sim.combat.packing.roster import Cast, knowing
from sim.game.characters import sheet_of
from sim.runs.intervals import paired
from sim.runs.trials import Players, Stage, Trial
from sim.studies.skill_subjects import alternatives

PLANTED = CASES / "planted.toml"
QUICK = {"foes": "brute", "distance": 5}


def planted(**settings):
    return sim.load(PLANTED, set=settings)


@pytest.fixture(scope="module")
def study():
    return sim.skills(PLANTED, fights=3000, **QUICK)


@pytest.fixture(scope="module")
def values(study):
    return {row["skill"]: row for row in study.rows("values")}


def test_the_overpowered_skill_leads_the_findings(study, values):
    assert study.meta["findings"][0].startswith("meteor on hero is overpowered")
    assert values["meteor"]["verdict"] == "overpowered"
    assert values["meteor"]["alternative"] in ("keen_eye", "hardy")
    assert 0.1 < values["meteor"]["lead"] < values["meteor"]["delta"]


def test_duds_are_told_apart(values):
    verdicts = {name: values[name]["verdict"] for name in ("tickle", "trinket", "too_dear")}
    assert verdicts == {"tickle": "never chosen", "trinket": "weak", "too_dear": "never legal"}
    assert [values[name]["delta"] for name in verdicts] == [0, 0, 0]


def test_substitutes_and_a_combo_are_found_for_what_they_are(study, values):
    pairs = {(row["kind"], row["skill"], row["other"]): row for row in study.rows("pairs")}
    assert set(pairs) == {("substitutes", "left_hook", "right_hook"), ("combo", "open_up", "follow_through")}
    hooks, combo = pairs["substitutes", "left_hook", "right_hook"], pairs["combo", "open_up", "follow_through"]
    assert hooks["first"] == hooks["second"] == 0 < hooks["low"]
    assert combo["first"] == pytest.approx(combo["delta"], abs=0.03)
    assert "weak" not in {values["left_hook"]["verdict"], values["right_hook"]["verdict"]}


def test_a_skill_that_no_build_takes_is_tried_on_one(values):
    assert (values["keen_eye"]["taken"], values["keen_eye"]["character"]) == (False, "hero")
    assert values["keen_eye"]["low"] > 0


def test_damage_rates_follow_from_the_dice(values):
    assert 12 < values["meteor"]["damage_per_second"] < 18  # 4d8 in 1 s, less overkill
    assert values["meteor"]["damage_per_stamina"] == pytest.approx(values["meteor"]["damage_per_second"] / 5)


def test_lopsided_fights_are_evened_out(study):
    bouts = study.rows("bouts")
    assert [row["foes"] for row in bouts] == ["brute@1", "brute@1:2", "brute@1:4"]
    assert all(0.3 < row["rate"] < 0.7 for row in bouts)
    assert bouts[0]["health_scale"] > 2 * bouts[1]["health_scale"] > 4 * bouts[2]["health_scale"]


def test_a_ban_costs_what_it_does_in_plain_fights(study):
    health = {"characters.brute.health": study.rows("bouts")[0]["health"][0]}
    scores = [
        figure(sim.fight(planted(**health, **ban), "hero", "brute", distance=5, fights=20_000, seed=5), "win")
        for ban in ({}, {"skills.meteor.uses": 0})
    ]
    row = next(row for row in study.rows("by_foes") if (row["skill"], row["foes"]) == ("meteor", 1))
    assert row["low"] - 0.02 < scores[0] - scores[1] < row["high"] + 0.02


def test_the_figures_depend_on_the_seed_alone():
    one, other = (sim.skills(PLANTED, fights=60, workers=workers, **QUICK) for workers in (1, 4))
    assert all(one.rows(name) == other.rows(name) for name in one.contents)


def test_a_banned_upgrade_brings_back_its_base():
    upgrade = {"like": "meteor", "upgrades_from": "meteor"}
    game = planted(**{"skills.comet": upgrade, "characters.hero.skills": ["meteor", "comet"]})
    (row,) = sim.skills(game, "comet", fights=300, **QUICK).rows("values")
    assert row["uses"] > 1
    assert row["delta"] == 0


def test_a_swap_must_be_legal_without_the_skill():
    changes = {"skills.meteor.set": "sky", "skills.hardy.mastery.sky": 1, "skills.keen_eye.requires": ["tickle"]}
    sheet = sheet_of(planted(**changes, **{"skills.hardy.set": "sky", "skills.keen_eye.set": "eye"}), "hero")
    assert (alternatives(sheet, "meteor"), alternatives(sheet, "tickle")) == (["keen_eye"], ["hardy"])


def test_a_skill_for_allies_is_tried_with_one():
    guard = {
        "reaction": "ally_targeted",
        "target": "other_ally",
        "range": 30,
        "halt": True,
        "effects": [{"foil": True}],
    }
    game = planted(**{"skills.guard": guard | {"cooldown": 1}, "characters.hero.skills": ["guard"]})
    result = sim.skills(game, "guard", fights=600, **QUICK)
    assert [row["allies"] for row in result.rows("by_foes")] == [1]
    assert result.rows("values")[0]["low"] > 0


def test_a_verdict_that_flips_under_another_agent_is_flagged():
    """A rule against wasting a turn is nothing to a player who never would."""
    changes = {
        "conditions.tidy.forbid": ["tickle", "prod", "poke"],
        "skills.prod.like": "tickle",
        "skills.poke.like": "tickle",
    }
    changes["characters.hero.skills"] = ["trinket", "tickle", "prod", "poke"]
    (row,) = sim.skills(planted(**changes), "trinket", fights=3000, cross_check="random", **QUICK).rows("values")
    assert row["verdict"] == "weak"
    assert (row["flips"], "under random" in row["remark"]) == (True, True)


@pytest.mark.parametrize(("build", "foe"), [("warden", "hexer"), ("knight", "duelist"), ("berserker", "mage")])
def test_a_seated_build_fights_exactly_as_one_packed_alone(build, foe):
    game = starter()
    sheet, other = sheet_of(game, build, 10), sheet_of(game, foe, 10)
    packed = knowing(sheet, [*sheet.learning.unlocked, *alternatives(sheet)])
    stage, players = Stage(game, [other, packed], "test"), Players(1)
    cast, agents = Cast((packed,), (other,), 30), ("scripted", "scripted")
    (run,) = players.play([Trial(stage, cast, tuple(sheet.learning.known), {other: 150}, agents, 7, 1, 200)])
    players.close()
    alone = sim.fight(starter(**{f"characters.{foe}.health": 150}), f"{build}@10", f"{foe}@10", fights=200, seed=7)
    assert int((run.scores == 1).sum()) == alone.rows("outcomes")[0]["count"]
    assert (run.skills[0] / 200).tolist() == [figure(alone, f"{build}.{name}.uses") for name in sheet.learning.known]


@pytest.mark.parametrize(("gains", "losses", "pairs"), [(0.02, 0, 200), (0.2, 0.1, 60), (0.01, 0.01, 400)])
def test_the_paired_interval_covers_the_truth(gains, losses, pairs):
    luck = np.random.default_rng(1)
    draws = luck.choice([1.0, -1.0, 0.0], (2000, 3, pairs), p=[gains, losses, 1 - gains - losses])
    covered = [(found := paired(groups)).low <= gains - losses <= found.high for groups in draws]
    assert 0.93 < np.mean(covered) < 0.99


def test_weights_agree_with_the_rules():
    game = planted(**{"characters.hero.skills": [], "characters.hero.armor": ["shield"], "characters.hero.mind": 1})
    result = sim.weights(game, "hero", fights=1500, **QUICK)
    rows = {row["change"]: row for row in result.rows("weights")}
    delta = {change: row["delta"] for change, row in rows.items()}
    assert delta["-2 strength"] < delta["-1 strength"] < 0 < delta["+1 strength"] < delta["+2 strength"]
    assert delta["no shield"] == delta["-1 defense"] < 0
    assert {delta[f"+2 {name}"] for name in ("essence", "morale", "penetration", "advantage on checks")} == {0}
    assert delta["+1 advantage on damage"] > 0 > delta["stick for sword"]
    assert (rows["maul for sword"]["remark"], delta["maul for sword"] > 0) == ("without its shield", True)
    assert (delta["anvil for sword"], delta["-1 mind"]) == (None, None)
    assert result.meta["findings"][0].startswith("One more point of strength")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sim.skills(PLANTED, "meteorr"), "Did you mean 'meteor'"),
        (lambda: sim.skills(PLANTED, "hero@3"), "--levels"),
        (lambda: sim.skills(PLANTED, foes="rat:3"), "leave out the count"),
        (lambda: sim.skills(PLANTED, cross_check="clever"), "--cross-check clever"),
        (lambda: sim.skills(PLANTED, "brute"), "no such skill to study"),
        (lambda: sim.weights(PLANTED, "heor"), "Did you mean 'hero'"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(sim.InputError, match=words):
        call()
