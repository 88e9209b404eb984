"""The studies of skills and weights, on a game with planted skills."""

import pytest
from helpers import CASES, figure, starter

import sim
from sim.execution.runner import Runner
from sim.game.characters import sheet_of
from sim.packing.roster import RosterSides, knowing
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun, play_roster_runs
from sim.simulation.learning.stored_play import find_play
from sim.studies.skills.subjects import alternatives

PLANTED = CASES / "planted.toml"
QUICK = {"foes": "brute", "distance": 5}


def planted(**settings):
    return sim.load(PLANTED, set=settings)


GOOD_PRACTICE = "0.1"


@pytest.fixture
def good_play(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", GOOD_PRACTICE)


@pytest.fixture(scope="module")
def study(little_practice):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIM_PRACTICE", GOOD_PRACTICE)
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
    # The network sees which skills it has, so a ban moves a few of its other choices.
    assert all(-0.02 < values[name]["low"] <= 0 <= values[name]["high"] < 0.02 for name in verdicts)


def test_substitutes_and_a_combo_are_found_for_what_they_are(study, values):
    pairs = {(row["kind"], row["skill"], row["other"]): row for row in study.rows("pairs")}
    assert set(pairs) == {("substitutes", "left_hook", "right_hook"), ("combo", "open_up", "follow_through")}
    hooks, combo = pairs["substitutes", "left_hook", "right_hook"], pairs["combo", "open_up", "follow_through"]
    assert max(abs(hooks["first"]), abs(hooks["second"])) < 0.05 < hooks["low"]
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


def test_a_ban_costs_what_it_does_in_plain_fights(study, good_play):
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


def test_a_banned_upgrade_brings_back_its_base(good_play):
    upgrade = {"like": "meteor", "upgrades_from": "meteor"}
    game = planted(**{"skills.comet": upgrade, "characters.hero.skills": ["meteor", "comet"]})
    (row,) = sim.skills(game, "comet", fights=300, **QUICK).rows("values")
    assert row["uses"] > 1
    assert row["low"] <= 0 <= row["high"] < 0.1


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


def test_a_verdict_that_flips_under_another_agent_is_flagged(good_play):
    """A rule against wasting a turn is nothing to a player who never would."""
    changes = {
        "conditions.tidy.forbid": ["tickle", "prod", "poke"],
        "skills.prod.like": "tickle",
        "skills.poke.like": "tickle",
    }
    changes["characters.hero.skills"] = ["trinket", "tickle", "prod", "poke"]
    changes["skills.move.uses"] = 0  # or the random agent would waste most of its turns in walking
    (row,) = sim.skills(planted(**changes), "trinket", fights=3000, cross_check="random", **QUICK).rows("values")
    assert row["verdict"] == "weak"
    assert (row["flips"], "under random" in row["remark"]) == (True, True)


def by_skill(result):
    return {row["skill"]: row for row in result.rows("values")}


def test_a_precision_ends_even_for_an_overpowered_skill(good_play):
    """Policies with next to no practice differ by more than the precision, and more fights do not make up for that."""
    (row,) = sim.skills(PLANTED, "meteor", precision="2%", cross_check="none", **QUICK).rows("values")
    assert 0.02 < row["high"] - row["low"] <= 0.042
    assert row["lead_high"] - row["lead_low"] <= 0.042


def copies_of_meteor(count, **more):
    names = ["meteor", *(f"meteor_{number}" for number in range(2, count + 1))]
    changes = {f"skills.{name}.like": "meteor" for name in names[1:]} | {"skills.meteor.effects.0.damage": "6d8"}
    return names, changes | {f"skills.{name}.uses": 0 for name in ("left_hook", "right_hook")} | more


@pytest.mark.parametrize("count", [2, 9])
@pytest.mark.slow
def test_any_number_of_overpowered_skills_do_not_excuse_each_other(count, good_play):
    names, changes = copies_of_meteor(count, **{"characters.hero.skills": ["meteor"]})
    result = sim.skills(planted(**changes), "meteor", fights=600, cross_check="none", **QUICK)
    (row,) = result.rows("values")
    assert (row["verdict"], sorted(row["equals"])) == ("overpowered", names[1:])
    assert abs(row["lead"]) < row["delta"] / 2  # the copies are learned apart, and so not equally well
    assert result.meta["findings"][0].startswith("meteor on hero is overpowered")


def test_builds_that_each_have_an_overpowered_skill_are_all_caught():
    names, changes = copies_of_meteor(3, **{"skills.meteor.cooldown": 0})
    for build, skill in zip(("hero", "second", "third"), names, strict=True):
        changes |= {f"characters.{build}.skills": [skill, "hardy"]} | {f"characters.{build}.like": "hero"}
    del changes["characters.hero.like"]
    rows = sim.skills(planted(**changes), *names, "hardy", fights=600, cross_check="none", **QUICK).rows("values")
    assert sorted(row["skill"] for row in rows if row["verdict"] == "overpowered") == names


def test_overpowered_substitutes_on_one_build_are_all_caught():
    names, changes = copies_of_meteor(4, **{"skills.meteor.cooldown": 0})
    game = planted(**changes, **{"characters.hero.skills": [*names, "tickle"]})
    result = sim.skills(game, *names, "tickle", fights=600, cross_check="none", **QUICK)
    assert sorted(row["skill"] for row in result.rows("values") if row["verdict"] == "overpowered") == names
    assert [sorted([row["skill"], row["other"], *row["more"]]) for row in result.rows("pairs")] == [names]


def test_a_staple_that_only_makes_its_build_even_is_not_called_overpowered(good_play):
    """The caster's spell is the hero's sword by another name, and without it the caster has a stick."""
    changes = {f"skills.{name}.uses": 0 for name in ("meteor", "left_hook", "right_hook")}
    changes["skills.bolt"] = {"stamina": 5, "seconds": 1, "effects": [{"damage": "1d8 + 2"}]}
    changes |= {"skills.spark.like": "bolt", "characters.hero.skills": []}
    changes["characters.caster"] = {"like": "hero", "weapons": ["stick"], "skills": ["bolt"]}
    result = sim.skills(planted(**changes), "bolt", fights=900, cross_check="none", **QUICK)
    assert (result.rows("values")[0]["verdict"], result.rows("values")[0]["equals"]) == ("inconclusive", ["spark"])
    assert "Strong, but probably needed: bolt on caster" in result.meta["findings"][1]


def test_a_combo_is_weighed_against_two_points(good_play):
    changes = {"characters.hero.skills": ["open_up", "follow_through"], "skills.follow_through.effects.0.damage": "12"}
    changes |= {f"skills.{name}.uses": 0 for name in ("meteor", "left_hook", "right_hook")}
    changes |= {"conditions.keen.modify.damage": "1", "conditions.sturdy.modify": {"damage": "1"}}
    result = sim.skills(planted(**changes), "open_up", "follow_through", fights=3000, cross_check="none", **QUICK)
    (pair,) = result.rows("pairs")
    assert sorted(pair["alternatives"]) == ["hardy", "keen_eye"]
    assert pair["lead"] < 0.1
    assert all(row["lead_low"] > 0.1 and row["verdict"] != "overpowered" for row in result.rows("values"))


def test_passives_that_do_not_stack_are_substitutes():
    changes = {"conditions.keen.modify.damage": "1 - has(sturdy)", "conditions.sturdy.modify": {"damage": 1}}
    game = planted(**changes, **{"characters.hero.skills": ["keen_eye", "hardy"]})
    result = sim.skills(game, "keen_eye", "hardy", fights=600, **QUICK)
    assert [row["kind"] for row in result.rows("pairs")] == ["substitutes"]
    assert "weak" not in {row["verdict"] for row in result.rows("values")}


def test_a_modest_skill_is_not_overpowered_for_want_of_rivals(good_play):
    changes = {"skills.keen_eye.set": "all", "characters.hero.skills": ["keen_eye"]}
    (row,) = sim.skills(planted(**changes), fights=3000, cross_check="none", **QUICK).rows("values")
    assert (row["low"] > 0.1, row["lead"], row["uses"], row["verdict"]) == (True, None, None, "fair")


def test_an_upgraded_skill_is_tried_on_its_own_build(good_play):
    upgrade = {"like": "meteor", "upgrades_from": "meteor"}
    game = planted(**{"skills.comet": upgrade, "characters.hero.skills": ["meteor", "comet"]})
    (row,) = sim.skills(game, "meteor", fights=300, **QUICK).rows("values")
    assert (row["taken"], row["remark"].split(";")[0], row["low"] > 0.2) == (True, "in place of its upgrade", True)


def test_prerequisites_leave_a_skill_room_to_show(good_play):
    upgrade = {"like": "meteor", "upgrades_from": "meteor", "effects": [{"damage": "9d8"}]}
    game = planted(**{"skills.comet": upgrade, "characters.hero.skills": []})
    assert sim.skills(game, "comet", fights=600, **QUICK).rows("values")[0]["verdict"] == "overpowered"


def test_a_skill_may_share_its_name_with_an_npc():
    call = {"target": "self", "uses": 1, "effects": [{"summon": "rat"}]}
    game = planted(**{"skills.rat": call, "characters.hero.skills": ["rat"]})
    (row,) = sim.skills(game, "rat", fights=150, **QUICK).rows("values")
    assert (row["character"], row["uses"]) == ("hero", 1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rules.max_rounds": 1}, "run out of rounds"),
        ({"characters.brute.priority": []}, "run out of rounds"),
        ({"conditions.tidy.modify.defense": 99, "rules.max_rounds": 20}, "run out of rounds"),
        (
            {"weapons.sword.damage": "5", "skills.meteor.effects.0.damage": "18", "skills.move.uses": 0},
            "too little luck",
        ),
    ],
)
@pytest.mark.slow
def test_fights_that_show_nothing_give_no_verdict(changes, words, monkeypatch):
    if "luck" in words:  # poor play is luck too
        monkeypatch.setenv("SIM_PRACTICE", GOOD_PRACTICE)
    game = planted(**changes, **{"characters.hero.skills": ["meteor", "trinket"]})
    result = sim.skills(game, "meteor", "trinket", fights=300, **QUICK)
    assert not {row["verdict"] for row in result.rows("values")} & {"fair", "weak"}
    assert words in result.meta["findings"][0]
    assert words in sim.weights(game, "hero", fights=30, **QUICK).meta["findings"][0]


def test_the_second_agent_gets_even_fights_of_its_own():
    game = planted(**{"characters.hero.skills": ["meteor", "tickle"], "skills.left_hook.uses": 0})
    (row,) = sim.skills(game, "meteor", fights=600, agent="random,tactical", cross_check="tactical", **QUICK).rows(
        "values"
    )
    assert (row["verdict"], row["flips"]) == ("overpowered", False)


def test_a_combat_action_is_overpowered_under_no_agent():
    (row,) = sim.skills(planted(**{"characters.hero.skills": []}), "attack", fights=300, **QUICK).rows("values")
    assert (row["verdict"], row["flips"]) == ("fair", False)


@pytest.mark.parametrize(("build", "foe"), [("warden", "hexer"), ("knight", "duelist"), ("berserker", "mage")])
def test_a_seated_build_fights_exactly_as_one_packed_alone(build, foe):
    game = starter()
    sheet, other = sheet_of(game, build, 10), sheet_of(game, foe, 10)
    packed = knowing(sheet, [*sheet.learning.unlocked, *alternatives(sheet)])
    packed_roster = PackedRoster(game, [other, packed], "test")
    cast, agents = RosterSides((packed,), (other,), 30), ("scripted", "scripted")
    alone = sim.fight(starter(**{f"characters.{foe}.health": 150}), f"{build}@10", f"{foe}@10", fights=200, seed=7)
    seated = RosterRun(packed_roster, cast, tuple(sheet.learning.known), {other: 150}, agents, 7, 1, 200)
    (run,) = play_roster_runs(Runner(), find_play(*alone.meta["play"]), [seated])
    assert int((run.scores == 1).sum()) == alone.rows("outcomes")[0]["count"]
    assert (run.skill_totals[0] / 200).tolist() == [
        figure(alone, f"{build}.{name}.uses") for name in sheet.learning.known
    ]


def test_weights_agree_with_the_rules():
    game = planted(**{"characters.hero.skills": [], "characters.hero.armor": ["shield"], "characters.hero.mind": 1})
    result = sim.weights(game, "hero", fights=1500, **QUICK)
    rows = {row["change"]: row for row in result.rows("weights")}
    delta = {change: row["delta"] for change, row in rows.items()}
    assert delta["-2 strength"] < delta["-1 strength"] < 0 < delta["+1 strength"] < delta["+2 strength"]
    assert delta["no shield"] == pytest.approx(delta["-1 defense"], abs=0.02) and delta["no shield"] < 0
    for name in ("essence", "morale", "penetration", "advantage on checks"):
        assert -0.02 < rows[f"+2 {name}"]["low"] <= 0 <= rows[f"+2 {name}"]["high"] < 0.02
    assert delta["+1 advantage on damage"] > 0 > delta["stick for sword"]
    assert (rows["maul for sword"]["remark"], delta["maul for sword"] > 0) == ("without its shield", True)
    assert (delta["anvil for sword"], delta["-1 mind"]) == (None, None)
    assert result.meta["findings"][0].startswith("One more point of strength")


@pytest.mark.slow
def test_gear_with_the_same_odds_is_seldom_called_better():
    """Twenty swords roll other dice with the same odds."""
    rolls = [f"{'9 - 1d8' if count % 2 else '1d8'} + 2" + " + 0 * 1d6" * (count // 2) for count in range(20)]
    changes = {f"weapons.sword_{count}": {"like": "sword", "damage": roll} for count, roll in enumerate(rolls)}
    game = planted(**changes, **{"characters.hero.skills": [], "weapons.maul.damage": "1", "armor.shield.defense": 0})
    findings = [sim.weights(game, "hero", fights=150, seed=seed, **QUICK).meta["findings"][-1] for seed in range(15)]
    assert sum("sword_" in text for text in findings) <= 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sim.skills(PLANTED, "meteorr"), "Did you mean 'meteor'"),
        (lambda: sim.skills(PLANTED, "hero@3"), "--levels"),
        (lambda: sim.skills(PLANTED, foes="rat:3"), "leave out the count"),
        (lambda: sim.skills(PLANTED, cross_check="clever"), "--cross-check clever"),
        (lambda: sim.skills(PLANTED, "brute"), "no such skill to study"),
        (lambda: sim.weights(PLANTED, "hero:3"), "leave out the count"),
        (lambda: sim.weights(PLANTED, "heor"), "Did you mean 'hero'"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(sim.InputError, match=words):
        call()


@pytest.mark.parametrize(("build", "foes"), [("mage", ["warden"]), ("duelist", ["warden"]), ("mage", ["goblin"] * 3)])
def test_who_else_is_packed_changes_no_fight(build, foes):
    """The others bring morale, resistances and modifiers, so formulas and tags are packed in another way."""
    game = starter()
    sheets = {
        name: sheet_of(game, name, 3) for name in (build, *foes, "imp", "troll", "ash_wyrm", "cleric", "berserker")
    }
    packed_roster = PackedRoster(game, list(sheets.values()), "test")
    cast, known = RosterSides((sheets[build],), tuple(sheets[name] for name in foes), 30), sheets[build].learning.known
    alone = sim.fight(game, f"{build}@3", [f"{name}@3" for name in foes], fights=200, seed=7)
    seated = RosterRun(packed_roster, cast, tuple(known), {}, ("scripted", "scripted"), 7, 1, 200)
    (run,) = play_roster_runs(Runner(), find_play(*alone.meta["play"]), [seated])
    assert (run.skill_totals[0] / 200).tolist() == [figure(alone, f"{build}.{name}.uses") for name in known]


@pytest.mark.slow
def test_a_short_plan_neither_hides_the_levels_nor_accuses_later_skills():
    plan = starter().data.characters["knight"].skills[:10]
    siphon = {"skills.soul_siphon.level": 1, "skills.soul_siphon.mastery.spirit": 5}
    game = sim.load(starter(), {"characters.knight.skills": plan} | siphon)
    result = sim.skills(game, fights=10, cross_check="none")
    assert result.meta["levels"] == [1, 3, 5]
    notes = " ".join(result.meta["notes"])
    assert "The levels stop at 5, as no skills are planned past that for knight" in notes
    assert "Not studied, as the builds learn them after level 5" in notes
    assert "soul_siphon" not in by_skill(result)
    named = sim.skills(game, "soul_siphon", fights=400, cross_check="none")
    assert [(row["levels"], row["short"]) for row in named.rows("values")] == [([5], 2)]
