"""`--party` in `skills`, `weights` and `builds`, with a skill that is worthless alone and doubles allies' damage."""

from collections import Counter

import numpy as np
import pytest
from every_study import PARTY_GAME, error_of

import sim
from sim.cli.main import main
from sim.studies.common.parties.allies import read_party

BLESS = [{"apply": "inspired", "radius": 200, "hits": "allies"}, {"remove": "inspired", "to": "self"}]
GAME = sim.load(
    PARTY_GAME,
    {
        "rules.skill_points": 1,
        "conditions.leading": {"combat_start": BLESS},
        "conditions.keen": {"modify": {"damage": 2}},
        "skills": {"push": {"uses": 0}, "move": {"uses": 0}},
        "skills.banner": {"set": "war", "passive": "leading"},
        "skills.edge": {"set": "war", "passive": "keen"},
        "characters.bard": {"npc": True},
        "characters.idler": {"npc": True},
        "characters.fourth.skills": ["banner"],
    },
)
FOES = "rat,thug,giant"


def test_a_support_skill_is_worthless_alone_and_overpowered_in_a_party():
    result = sim.skills(GAME, "banner", party=4, foes=FOES, levels=1, fights=300, cross_check="none")
    (row,) = result.rows("values")
    assert (row["verdict"], row["alternative"]) == ("overpowered", "edge")
    settings = [(each["setting"], each["foes"], each["allies"]) for each in result.rows("by_foes")]
    assert settings == [("a horde", 8, 3), ("an even group", 4, 3), ("a boss", 1, 3)]
    assert 0.35 < np.mean([each["rate"] for each in result.rows("bouts")]) < 0.65
    assert "--party 4" in result.meta["reproduce"]
    alone = sim.skills(GAME, "banner", foes="thug", levels=1, fights=120, cross_check="none")
    assert max(abs(each["delta"]) for each in alone.rows("by_foes") if not each["allies"]) < 0.03


def test_a_weight_in_a_party_is_what_sim_fight_gives_against_the_same_foes():
    game = sim.load(GAME, {"weapons.maul": {"like": "club", "damage": "4d6"}})
    result = sim.weights(game, "twin", party="third:2", foes="thug", fights=450)
    # Against a boss there is no target to choose, so the agent plays as a priority list does.
    row = next(row for row in result.rows("by_foes") if (row["change"], row["setting"]) == ("maul for club", "a boss"))
    boss = sim.load(game, {"characters.thug.health": result.rows("bouts")[-1]["health"][0]})
    before, after = (
        sim.fight(boss, "twin,third:2", "thug", set={"characters.twin.weapons": [weapon]}, fights=4000)
        for weapon in ("club", "maul")
    )
    gain = after.rows("outcomes")[0]["rate"] - before.rows("outcomes")[0]["rate"]
    assert 0.1 < row["low"] - 0.02 < gain < row["high"] + 0.02


def test_the_best_member_of_a_party_takes_the_support_skill():
    game = sim.load(GAME, {"characters.fourth.skills": ["edge"], "characters.brute.skills": ["edge"]})
    result = sim.builds(game, "brute", party="twin,third:2", foes="thug", effort=0.15, fights=300)
    assert result.rows("finalists")[0]["skills_used"] == ["banner"]
    assert "clearly stronger than the game's best" in result.meta["findings"][0]
    assert [row["choice"] for row in result.rows("edge")] == ["banner"]
    (nerf,) = result.rows("nerf")
    assert (nerf["path"], nerf["score"] < 0.65) == ("conditions.inspired.modify.damage", True)
    own = [row["rate"] for row in result.rows("builds") if row["kind"] == "game"]
    assert 0.35 < np.mean(own) < 0.65
    for group, fight in zip(result.rows("opposition"), result.rows("duels")[-3:], strict=True):
        health = {"characters.thug.health": group["health"]}
        again = sim.fight(game, [fight["build"], *group["allies"]], group["foes"], set=health, fights=2000)
        assert fight["low"] - 0.03 < again.rows("outcomes")[0]["rate"] < fight["high"] + 0.03


def test_typical_allies_are_the_other_builds_and_each_comes_as_often():
    party = read_party(GAME, 4)
    members = party.members(1)
    assert [sheet.name for sheet in party.draw(members, 1, "twin")[0]] == ["brute", "third", "fourth"]
    assert Counter(sheet for allies in party.draw(members, 8) for sheet in allies) == dict.fromkeys(members, 6)


@pytest.mark.parametrize("command", [["skills"], ["weights", "twin"], ["builds"]])
@pytest.mark.parametrize(
    ("party", "fix"), [("1", "from 2 to 8"), ("twim", "Did you mean 'twin'"), ("twin:8", "1 to 7"), (",", "--party 4")]
)
def test_a_bad_party(command, party, fix, capsys):
    assert main([*command, "--party", party, "--game", str(PARTY_GAME.file)]) == 2
    assert fix in capsys.readouterr().err


def test_builds_takes_foes_only_with_a_party():
    assert "add --party" in error_of(sim.builds, GAME, foes="thug")
