"""What `sim builds` says of its winner, on a game with planted broken choices, and the limits on a class."""

import shlex
from dataclasses import replace
from random import Random

import pytest
from every_study import error_of
from helpers import CASES, starter

import sim
from sim.game.characters import sheet_of
from sim.game.loading.overrides import parse_setting
from sim.game.schema.json_schema import schema_of
from sim.studies.builds.candidates import Choices
from sim.studies.builds.mutations import Mutator
from sim.studies.builds.weakening import weakenings
from sim.studies.skills.subjects import alternatives

GAME = sim.load(CASES / "broken_builds.toml")
KNIGHT = {"skill_sets": ["arcana"], "weapons": ["wand"], "armor": [], "attributes": {"strength": [4, 6]}}


def nerf_of(result):
    return dict(map(parse_setting, shlex.split(result.meta["nerf"])[1::2]))


def test_it_names_the_broken_skill_and_nerfs_it_to_the_level_of_the_others():
    result = sim.builds(GAME, effort=0.1, fights=1000)
    assert [row["choice"] for row in result.rows("edge")] == ["fury"]
    assert nerf_of(result) == {"conditions.furious.modify.damage": 3}
    (nerf,) = result.rows("nerf")
    assert nerf["score_low"] < 0.5 < nerf["score_high"]
    # The same two builds, played by priority lists.
    rival = {"like": "bard", "skills": ["sing", "fury"]}
    lists = sim.load(GAME, {"characters.bard.priority": ["attack"], "characters.rival": rival})
    before = sim.fight(lists, "rival", "bard", fights=10_000).rows("outcomes")[0]["rate"]
    assert nerf["low"] - 0.01 < 0.5 - before < nerf["high"] + 0.01


def test_it_names_both_halves_of_a_broken_pair():
    pair = {
        "conditions.marked": {},
        "skills.mark": {"set": "war", "passive": "marked"},
        "conditions.furious.modify.damage": "3 + 20 * has(marked)",
    }
    result = sim.builds(GAME, effort=0.3, fights=600, set=pair)
    assert {row["choice"] for row in result.rows("choices") if row["low"] > 0.3} == {"mark", "fury"}
    assert all(name in " ".join(result.meta["findings"][1:3]) for name in ("mark", "fury"))
    # Fury and the mark should give the 6 that two other skills do.
    assert nerf_of(result) == {"conditions.furious.modify.damage": "3 + 3 * has(marked)"}


def test_two_separate_edges_each_get_a_nerf():
    pike = {"damage": "2d10 + 9", "stamina": 0, "seconds": 3, "range": 200}
    result = sim.builds(
        GAME, effort=0.2, fights=600, set={"weapons.pike": pike, "conditions.furious.modify.damage": 30}
    )
    assert {row["choice"] for row in result.rows("edge")} == {"fury", "pike"}
    assert {path.split(".")[1] for path in nerf_of(result)} == {"furious", "pike"}
    assert result.rows("nerf")[0]["score"] < 0.58


def test_an_edge_from_an_attribute_gets_a_cap_that_the_next_search_keeps_to():
    game = sim.load(
        GAME,
        {
            "weapons.unarmed.damage": "2d10 + 2 * strength",
            "characters.bard.studied_at": [],
            "rules.attribute_points": 0,
            "characters.bard.mind": 7,
        },
    )
    result = sim.builds(game, effort=0.2, fights=600)
    assert nerf_of(result) == {"characters.bard.allowed.attributes.strength": [1, 5]}
    assert result.rows("nerf")[0]["score"] < 0.55
    again = sim.builds(game, effort=0.1, fights=600, set=nerf_of(result))
    assert "is not clearly stronger" in again.meta["findings"][0]


@pytest.mark.parametrize("limit", [{"studied_at": []}, {"allowed": {"skill_sets": ["art"]}}])
def test_a_skill_that_the_class_cannot_learn_is_not_found_and_nothing_is_nerfed(limit, tmp_path):
    game = sim.load(GAME, {"characters.bard": limit})
    result = sim.builds(game, effort=0.1, fights=300, out=tmp_path / "found.toml")
    assert "fury" not in result.meta["toml"]
    assert (result.meta["nerf"], len(result["choices"]), len(result["nerf"])) == (None, 0, 0)
    found = sim.load(game, patch=tmp_path / "found.toml").data.characters["found_1"]
    assert found.model_dump(include={*limit}, exclude_defaults=True) == limit
    assert alternatives(sheet_of(game, "bard")) == ["dance"]


def test_whatever_it_tries_is_within_the_limits_of_the_class():
    game = sim.load(starter(), {"characters.knight.allowed": KNIGHT})
    choices = Choices(game, 5)
    mutator, tried = Mutator(choices, Random(1)), [choices.start("knight")]
    for _ in range(80):
        tried.append(choices.legal(mutator.vary(tried[-1], tried[-1].order[:3])) or tried[-1])
    assert len(set(tried)) > 20
    new = {name for build in tried for name in build.skills} - {*game.data.characters["knight"].skills}
    assert {game.data.skills[name].set for name in new} == {"arcana"}
    assert {name for build in tried for name in build.weapons + build.armor} == {"wand"}
    assert {build.stats[0] for build in tried} <= set(range(4, 9))  # with two raises by level 5


def test_the_d20_wizard_wears_no_armor_and_every_class_is_within_its_limits():
    game = sim.load(CASES.parent.parent / "data" / "d20")
    choices = Choices(game, 3)
    assert choices.worn["wizard"] + choices.shields["wizard"] == ["mage_armor"]
    assert "mage_armor" not in choices.worn["fighter"]
    wizard = choices.start("wizard")
    assert choices.legal(wizard) and not choices.legal(replace(wizard, stats=(-1, 3, 4, 3, -1, -1)))
    assert "allowed" not in sim.lint(game).to_text()


def test_the_limits_are_linted_checked_described_and_exported(tmp_path):
    game = sim.load(starter(), {"characters.knight.allowed": KNIGHT})
    assert sim.lint(game).to_text("json").count("which this does not allow") >= 3
    sim.export(game, tmp_path / "game.xlsx")
    assert sim.load(tmp_path / "game.xlsx").digest == game.digest
    assert all("description" in schema_of(game)["definitions"]["Allowed"]["properties"][key] for key in KNIGHT)
    for value, fix in [
        ({"skill_sets": ["arts"]}, "Did you mean 'art'"),
        ({"attributes": {"strenght": [1, 2]}}, "Did you mean 'strength'"),
        ({"attributes": {"mind": [7, 2]}}, "Write [2, 7]"),
        (3, "allowed = { weapons"),
    ]:
        assert fix in error_of(sim.load, GAME, {"characters.bard.allowed": value})
    tight = {name: [1, 2] for name in GAME.rules.attributes}
    assert "allowed.attributes" in error_of(sim.builds, GAME, set={"characters.bard.allowed.attributes": tight})


def test_the_steps_of_a_nerf():
    effects = {"damage": "3d8 + level / 2 + k"}
    game = sim.load(GAME, {"constants.k": 2, "skills.zap": {"stamina": 1, "effects": effects}})
    found = [(each.path, [step for _, step in each.steps]) for each in weakenings(game, [("skills", "zap")])]
    shares = ["* 3 / 4", "/ 2", "/ 3", "/ 4", "/ 6", "/ 10"]
    assert found == [
        ("skills.zap.cooldown", [1, 2, 3]),
        ("skills.zap.stamina", [2, 3, 4]),
        ("skills.zap.effects.damage", ["2d8 + level / 2 + k", "1d8 + level / 2 + k"]),
        ("skills.zap.effects.damage", ["3d6 + level / 2 + k", "3d4 + level / 2 + k"]),
        ("skills.zap.effects.damage", [f"3d8 + level / {number} + k" for number in range(3, 9)]),
        ("skills.zap.effects.damage", [f"(3d8 + level / 2 + k) {share}" for share in shares]),
        ("constants.k", [1, 0]),
    ]
