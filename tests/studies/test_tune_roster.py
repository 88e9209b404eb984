"""Tuning many values for many goals, in games whose builds are exactly even at known settings."""

from pathlib import Path

import pytest
from every_study import PARTY_GAME
from helpers import CASES

import sim
from sim.cli.main import main

ROSTER = sim.load(CASES / "roster.toml")
EVEN = {"constants.k_axe": 3, "constants.k_pike": 3}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_planted_values_are_undone_and_no_others_are_touched():
    result = sim.tune(ROSTER, vary=["constants.k*=0..12", "weapons.*.weight=0..5"], fights=3_000)
    assert result.meta["values"] == EVEN
    assert sim.check(ROSTER, patch="tuned.patch").meta["verdict"] == "pass"
    assert '--vary "constants.k*=0..12:1"' in result.meta["reproduce"].replace("'", '"')
    (hunt,) = (row for row in result.rows("moved") if row["scenario"] == "hunt")
    truth = sim.fight(ROSTER, "hunt", set=EVEN).rows("outcomes")[0]["rate"]
    assert hunt["clear"]
    assert hunt["after"] == pytest.approx(truth, abs=0.05)
    assert any(text.startswith("The change also moves hunt from") for text in result.meta["findings"])


def test_values_that_act_at_different_levels_are_told_apart():
    """Each build's damage has a flat part and a part that grows, and two builds have one of those wrong."""
    edits = {
        f"weapons.{name}.damage": f"2d10 + k_{name} + g_{name} * (level - 1) / 3"
        for name in ("axe", "bow", "pike", "wand")
    }
    edits |= EVEN | {f"constants.g_{name}": 2 for name in ("axe", "bow", "pike", "wand")}
    edits |= {"constants.g_bow": 5, "constants.k_wand": 1, "targets.even.levels": [1, 4, 7]}
    result = sim.tune(ROSTER, set=edits, vary=["constants.k_*=0..12", "constants.g_*=0..12"], fights=3_000)
    assert result.meta["values"] == {"constants.k_wand": 3, "constants.g_bow": 2}


def test_with_no_values_named_it_chooses_them_and_says_why():
    result = sim.tune(ROSTER, set={"constants.k_pike": 3, "targets.even.levels": 1}, fights=3_000)
    assert result.meta["values"] == {"constants.k_axe": 3}
    whys = {row["path"]: row["why"] for row in result.rows("values")}
    assert "Less took raider@1 from " in whys["constants.k_axe"]
    assert "weapons.tusk.damage" not in whys


def test_builds_are_not_evened_out_by_fights_that_never_end():
    """An attack of over 3 seconds never fits in a turn, so every duel times out and scores half."""
    edits = {"targets.even.levels": 1}
    result = sim.tune(ROSTER, set=edits, vary="weapons.axe.seconds=3,4", fights=500)
    assert not result.meta["reached"]
    assert "1 setting had to be left out" in " ".join(result.meta["notes"])
    stalled = sim.check(ROSTER, set=edits | {"weapons.axe.seconds": 4}, fights=100)
    assert "can pass for balance" in " ".join(stalled.meta["notes"])


def test_with_no_values_named_an_even_game_is_left_alone():
    result = sim.tune(ROSTER, set=EVEN, fights=3_000)
    assert (result.meta["findings"][0], result.meta["values"]) == ("Nothing needs to change.", {})


def test_a_skill_that_arrives_too_early_is_named_and_the_nearest_is_written_only_on_request(capsys):
    line = ["tune", "--game", str(ROSTER.file), "--set", "constants.surge_damage=4", "--vary", "constants.k*=0..12"]
    line += ["--set", "targets.even.levels=[2,3]"]
    assert main([*line, "--fights", "2000"]) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "hexer's score jumps from" in said
    assert "at level 3, as it learns surge. Have it learn that skill" in said
    assert not Path("tuned.patch").exists()
    assert main([*line, "--fights", "2000", "--partial"]) == 1
    assert "constants.k_" in Path("tuned.patch").read_text()


def test_party_worth_is_tuned():
    target = {"builds": "*", "levels": 1, "party_worth": [-4, 4], "party_size": 2}
    game, edits = sim.load(ROSTER, {"targets.helps": target}), EVEN | {"constants.k_axe": 8}
    result = sim.tune(game, set=edits, target="helps", vary="constants.k_axe=0..12", fights=2_000)
    assert {row["metric"] for row in result.rows("confirmed")} == {"party_worth"}
    assert result.meta["values"]["constants.k_axe"] in (3, 4)
    assert sim.check(game, set=EVEN).meta["verdict"] == "pass"


def test_a_support_build_that_decides_every_fight_is_tuned_down():
    """Each ally deals 7 a turn, so a bonus of 2 or 3 for three of them makes up for the bard's own attack."""
    target = {"builds": ["bard"], "levels": 1, "party_worth": [-10, 10]}
    edits = {"targets.helps": target, "characters.idler.priority": ["attack"], "conditions.inspired.modify.damage": 40}
    result = sim.tune(PARTY_GAME, set=edits, vary="conditions.inspired.modify.damage=0..40", fights=2_000)
    assert result.meta["values"]["conditions.inspired.modify.damage"] in (2, 3, 4)


def test_one_build_is_evened_out_and_the_result_saved_as_a_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = sim.load(CASES / "duels.toml", {"weapons.axe.damage": "6d6 + bonus(strength)"})
    result = sim.tune(game, "Raider", vary="weapons.axe.damage*", win_rate="50%..95%", out="tuning.html")
    assert result.meta["values"] == {"weapons.axe.damage": "2d6 + bonus(strength)"}
    assert "raider@3" in (tmp_path / "tuning.html").read_text(encoding="utf-8")
    assert sim.load(game, patch="tuned.patch").data.weapons["axe"].damage == "2d6 + bonus(strength)"
