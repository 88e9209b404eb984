"""The starter game is whole, and every skill in it can be played."""

import pytest
from helpers import starter

import sim
from sim.game.characters import sheet_of
from sim.game.player_options import learnable, player_builds
from sim.game.schema.effects import all_effects
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.stored_play import PlayStore, shipped_play
from sim.simulation.run_options import USUAL_AGENTS
from sim.simulation.scenarios import GameVersion
from sim.studies.common.comparison.suite import suite_of
from sim.studies.common.levels import planned_levels
from sim.studies.skills.subjects import prerequisites

GAME = starter()
SKILLS = [name for name, skill in GAME.data.skills.items() if not skill.combat_action]


def test_it_has_a_whole_skill_book():
    data = GAME.data
    assert len(learnable(GAME)) >= 60
    assert (len(data.skill_sets), len(player_builds(GAME)), len(data.encounters)) == (6, 8, 13)
    assert planned_levels(GAME) == [1, 5, 10]
    assert set(learnable(GAME)) == {name for build in player_builds(GAME) for name in data.characters[build].skills}
    assert not any(sheet_of(GAME, build, level).remarks for build in player_builds(GAME) for level in range(1, 11))


@pytest.mark.slow
def test_the_builds_are_even_and_no_duel_times_out():
    result = sim.matrix(GAME, levels="1,5,10", fights=500)
    assert [row for row in result.rows("standings") if not 0.42 < row["rate"] < 0.58] == []
    assert [row for row in result.rows("matchups") if row["timeout_rate"] >= 0.01] == []


def test_the_shipped_play_has_learned_the_whole_suite():
    """If this fails after an edit to the starter, run `make play`."""
    version, store = GameVersion(GAME), PlayStore(GAME)
    lessons = [version.lesson(scenario, USUAL_AGENTS) for scenario in suite_of(GAME, range(1, 11))]
    assert [lesson.name for lesson in lessons if lesson.setups and not store.learned(lesson.fingerprint)] == []


def test_parties_of_the_starter_need_no_practice_until_it_is_edited(monkeypatch):
    monkeypatch.delattr(Learner, "practise")
    assert sim.parties(GAME, "knight", "mage", "cleric", size=3, level=2, fights=8).meta["play"] == [
        shipped_play().digest
    ]
    with pytest.raises(AttributeError, match="practise"):
        sim.parties(GAME, "knight", "mage", "cleric", size=3, level=2, fights=8, set={"weapons.mace.stamina": 9})


@pytest.mark.parametrize("name", SKILLS)
@pytest.mark.slow
def test_every_skill_does_something_in_a_fight(name):
    """A fighter with little else is played at random, in a crowd that gives every trigger its chance."""
    skill = GAME.data.skills[name]
    granting = [key for key, each in GAME.data.conditions.items() if name in each.grants]
    grippers = [
        key
        for key, each in GAME.data.skills.items()
        for effect in all_effects(each.effects)
        if effect.apply in granting
    ]
    known = [each for each in prerequisites(GAME, name) if each in skill.requires]
    tester = {
        "npc": True,
        "level": max(6, skill.level),
        "weapons": ["longsword"],
        "skills": known + [name] * (not granting),
        "stamina": 60,
        "resources": {"mana": 12},
    }
    tester["skills"] += ["firebolt"] if skill.passive else []
    rival = {"npc": True, "level": 3, "weapons": ["longsword"], "skills": ["firebolt", "drain", "envenom", *grippers]}
    game = sim.load(GAME, set={"characters.tester": tester, "characters.rival": rival})

    def play(game):
        return sim.fight(game, "tester,goblin:2", "rival:2,archer", agent="random", distance=15, fights=40)

    result = play(game)
    if skill.passive:
        without = sim.load(game, set={"characters.tester.skills": [*known, "firebolt"]})
        assert result.rows("fighters") != play(without).rows("fighters")
    else:
        assert any(row["uses"] for row in result.rows("skills") if (row["fighter"], row["skill"]) == ("tester", name))
