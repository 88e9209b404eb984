"""Baselines, and the check of a game against one."""

import json
import os
import shlex
from xml.etree import ElementTree

import pytest
from exact_duels import FIVE_POINTS, RESHUFFLES
from helpers import CASES

import sim
from sim.cli.main import main
from sim.simulation.result_store import ResultStore

DUELS = CASES / "duels.toml"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.toml").write_text(DUELS.read_text())
    sim.baseline(fights=50)
    return tmp_path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_an_unchanged_game_passes(folder):
    result = sim.check()
    assert (result.meta["verdict"], result.meta["engine_moved"], result.rows("edits")) == ("pass", False, [])
    assert main(["check"]) == 0


def test_a_failure_names_the_edit_and_one_command_accepts_it(folder, capsys):
    edit(folder / "game.toml", "keenness = 0", "keenness = 1")
    assert main(["check"]) == 1
    printed = capsys.readouterr().out
    assert "Edited since the baseline: constants.keenness." in printed
    command = printed.partition("To accept the game as it is now: ")[2].splitlines()[0]
    assert main(shlex.split(command)[1:]) == 0
    assert main(["check"]) == 0


def test_a_baseline_is_the_same_each_time_and_an_edit_changes_few_lines(folder):
    first = (folder / "baseline.json").read_text()
    sim.baseline(fights=50, workers=1)
    assert (folder / "baseline.json").read_text() == first
    sim.baseline(fights=50, set={"weapons.bite.damage": "1d8"})
    lines = zip(first.splitlines(), (folder / "baseline.json").read_text().splitlines(), strict=True)
    assert [old.split('"')[1] for old, new in lines if old != new] == ["cellar", "bite"]


@pytest.mark.slow
def test_new_luck_alone_raises_no_alarm(folder):
    verdicts = [sim.check(set=RESHUFFLES[seed], seed=seed, fights=1_000).meta["verdict"] for seed in range(20)]
    assert verdicts.count("fail") <= 1
    assert sim.check(set=RESHUFFLES[1], tolerance="5%").meta["verdict"] == "pass"


def test_a_shift_of_five_points_is_caught(folder):
    for seed in range(5):
        rows = sim.check(set=FIVE_POINTS, seed=seed, fights=4_000).rows("changes")
        assert [row["verdict"] for row in rows if (row["scenario"], row["metric"]) == ("duel", "win_rate")] == ["fail"]


@pytest.mark.parametrize("fights", [1, 10, 100])
def test_too_few_fights_never_pass(folder, fights):
    assert sim.check(set={"characters.raider.health": 68}, fights=fights).meta["verdict"] == "inconclusive"
    assert main(["check", "--set", "characters.raider.health=68", "--fights", str(fights)]) == 1


@pytest.mark.parametrize(
    ("span", "verdict"), [([0.2, 0.35], "pass"), ([0.4, 0.6], "fail"), ([0.2663, 1], "inconclusive")]
)
def test_targets_are_checked_without_a_baseline(span, verdict):
    result = sim.check(DUELS, set={"targets.even": {"encounter": "duel", "win_rate": span}}, fights=4_000)
    assert (result.meta["verdict"], result.rows("targets")[0]["verdict"]) == (verdict, verdict)


def test_a_moved_engine_is_told_apart_from_an_edit(folder):
    stored = json.loads((folder / "baseline.json").read_text())
    stored["results"]["duel"]["win_rate"] += 0.1
    (folder / "baseline.json").write_text(json.dumps(stored))
    result = sim.check()
    assert (result.meta["verdict"], result.meta["engine_moved"]) == ("pass", True)
    assert [(row["scenario"], row["metric"]) for row in result.rows("engine")] == [("duel", "win_rate")]
    assert "Apart from any edit" in " ".join(result.meta["findings"])


def test_a_renamed_scenario_is_held_against_its_old_self(folder):
    edit(folder / "game.toml", "cellar =", "attic =")
    result = sim.check()
    assert result.meta["verdict"] == "pass"
    assert result.rows("edits") == [{"path": "encounters.attic", "before": "named cellar", "after": "named attic"}]
    result = sim.check(set={"encounters.attic.foes": ["rat:5"]}, fights=500)
    assert {row["scenario"] for row in result.rows("changes") if row["verdict"] == "fail"} == {"attic"}
    assert "In attic" in result.meta["findings"][1]


def test_a_renamed_build_keeps_its_duels(folder):
    edit(folder / "game.toml", "raider", "reaver")
    result = sim.check()
    assert (result.meta["verdict"], len(result.rows("edits")), result.meta["notes"]) == ("pass", 1, [])


def test_a_scenario_that_has_gone_fails_until_it_is_accepted(folder, capsys):
    text = (folder / "game.toml").read_text()
    (folder / "game.toml").write_text("\n".join(line for line in text.splitlines() if not line.startswith("cellar")))
    assert main(["check", "--out", "check.html"]) == 1
    printed = capsys.readouterr().out
    assert "Fail: 1 scenario gone." in printed
    assert "To accept the game as it is now" in printed
    sim.baseline(fights=50)
    assert main(["check"]) == 0


def test_a_new_scenario_is_named(folder):
    result = sim.check(set={"encounters.attic.like": "cellar"})
    assert "Not in the baseline, and so not checked: attic." in result.meta["notes"]


@pytest.mark.parametrize("level", [3, 12])
@pytest.mark.slow
def test_an_edit_is_played_at_the_levels_that_use_it(folder, level):
    """The suite's own levels are 1, 5 and 10. The edited skill is learned at one level and replaced at the next."""
    plan = [f"filler_{number}" for number in range(13)]
    skills = {f"skills.{name}": {"uses": 0} for name in plan}
    skills["skills.smite"] = {"stamina": 1, "multitask": True, "cooldown": 1, "effects": [{"damage": "1"}]}
    skills["skills.spent"] = {"upgrades_from": "smite", "uses": 0}
    builds = {"characters.one.skills": [*plan[: level - 1], "smite", "spent", *plan[level - 1 :]]}
    builds |= {"characters.two.skills": plan[:10], "rules.skill_points": 1}
    builds |= {f"characters.{name}.npc": True for name in sim.load().data.characters}
    game = sim.load(None, skills | builds)
    sim.baseline(game, fights=10)
    tweak = {"skills.smite.effects.0.damage": "20"}
    for result, verdict in ((sim.check(game, set=tweak), "fail"), (sim.compare(game, set=tweak), "changed")):
        moved = {row["scenario"] for row in result.rows("changes") if row["verdict"] == verdict}
        assert moved == {f"one@{level} v two@{level}"}


def test_the_headline_names_an_edit_that_nothing_exercises(folder):
    unused = {"weapons.spear.damage": "9d6"}
    result = sim.check(set=unused)
    assert result.meta["title"] == "Balance check: pass, with 1 edit not exercised"
    assert result.meta["findings"][0].startswith("Pass, but nothing exercises the edit to weapons.spear.damage:")
    for study in (sim.check, sim.compare):
        result = study(set=unused | {"constants.keenness": 1, "rules.fade_days": 9}, fights=1_000)
        assert sorted(result.meta["unexercised"]) == ["rules.fade_days", "weapons.spear.damage"]
        assert "but nothing exercises the edits to" in result.meta["findings"][0]


def test_junit_and_markdown(folder, capsys):
    line = ["check", "--set", "weapons.bite.damage=1d4+3", "--format"]
    assert main([*line, "junit"]) == 1
    suite = ElementTree.fromstring(capsys.readouterr().out).find("testsuite")
    assert [case.get("name") for case in suite.iter("testcase") if len(case)] == ["cellar"]
    assert (int(suite.get("failures")), int(suite.get("tests"))) == (1, len(suite.findall("testcase")))
    assert main([*line, "md", "--out", "check.xml"]) == 1
    assert "| cellar" in capsys.readouterr().out
    assert ElementTree.parse(folder / "check.xml").find("testsuite").get("failures") == "1"


@pytest.mark.parametrize(("owner", "name"), [(ResultStore, "fill"), (os, "replace")])
def test_an_interrupted_baseline_leaves_the_old_one_whole(folder, monkeypatch, owner, name):
    def interrupt(*_):
        raise KeyboardInterrupt

    files = {file: file.read_bytes() for file in folder.iterdir()}
    monkeypatch.setattr(owner, name, interrupt)
    with pytest.raises(KeyboardInterrupt):
        sim.baseline(fights=60)
    assert files == {file: file.read_bytes() for file in folder.iterdir()}


def test_a_designers_own_file_is_not_replaced(folder):
    (folder / "notes.json").write_text("{}")
    with pytest.raises(sim.InputError, match="not replaced"):
        sim.baseline(out="notes.json")
    assert (folder / "notes.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('  "seed"', '<<<<<<< HEAD\n  "seed"', "merge conflict"),
        ('"baseline_format": 1', '"baseline_format": 2', "Upgrade"),
        ('"fights": 50', '"fights": 0', "fights"),
        ('"scripted", "scripted"', '"scripted", "clever"', "clever"),
        ('"damage": "1d4"', '"damage": "1d"', "weapons.bite.damage"),
    ],
)
def test_a_damaged_baseline_is_named(folder, old, new, message):
    edit(folder / "baseline.json", old, new)
    with pytest.raises(sim.InputError, match=rf"(?s)baseline\.json.*{message}"):
        sim.check()


def test_a_baseline_in_format_1_opens_whole():
    result = sim.compare(DUELS, against=CASES / "baseline-format-1.json", fights=10)
    assert result.rows("edits") == []
    assert sim.check(DUELS, against=CASES / "baseline-format-1.json").meta["verdict"] == "pass"


def test_a_workbook_is_never_passed_in_the_starters_place(folder):
    sim.export(None, "mine.xlsx")
    (folder / "game.toml").rename(folder / "old.toml")
    with pytest.raises(sim.InputError, match=r"baseline\.json: there is no game.*--game"):
        sim.check()
    (folder / "mine.xlsx").rename(folder / "game.xlsx")
    assert sim.check().meta["source"] == "game.xlsx"
