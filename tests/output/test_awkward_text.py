"""A designer's text in XML, Markdown and shell commands."""

import subprocess
import sys
import tomllib
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from helpers import CASES
from markdown_it import MarkdownIt

import sim
from sim.common.shell import shell_line, toml_for_shell
from sim.result import Result, Table
from sim.studies.check import PRESENTATION
from sim.studies.common.metadata import command_line

FORBIDDEN = "\ufffe\uffff\x01"


@pytest.mark.slow
def test_characters_that_xml_forbids(tmp_path):
    one, other, club, cry, bout = (f"{word}{FORBIDDEN}" for word in ("a", "b", "club", "cry", "bout"))
    changes = {
        "name": FORBIDDEN,
        "weapons": {club: {"damage": "1d6", "stamina": 5, "seconds": 1}},
        "skills": {cry: {"stamina": 1, "seconds": 1, "range": 5, "effects": [{"damage": 3}]}},
        "characters": {name: {"level": 1, "weapons": [club], "skills": [cry]} for name in (one, other)},
        "encounters": {bout: {"party": [one], "foes": [other]}},
        "targets": {bout: {"encounter": bout, "win_rate": [0.99, 1]}},
    }
    game, few = sim.load(CASES / "duels.toml", set=changes), {"fights": 20}
    tweak = f"weapons.{club}.stamina"
    sim.baseline(game, out=tmp_path / "b.json", **few)
    check = sim.check(game, against=tmp_path / "b.json", set={tweak: 20}, out=tmp_path / "check.xml", **few)
    sim.export(game, tmp_path / "export.xlsx")
    for result in (
        check,
        sim.show(game, one),
        sim.fight(game, bout, **few),
        sim.replay(game, bout),
        sim.matrix(game, one, other, **few),
        sim.compare(game, bout, set={tweak: 20}, **few),
        sim.sweep(game, bout, vary=f"{tweak}=5,20", **few),
    ):
        for ending in ("svg", "xlsx"):
            result.save(tmp_path / f"{result.meta['command']}.{ending}")
    for file in (*tmp_path.glob("*.svg"), tmp_path / "check.xml"):
        ElementTree.parse(file)
    for file in tmp_path.glob("*.xlsx"):
        with ZipFile(file) as book:
            for part in book.namelist():
                ElementTree.fromstring(book.read(part))
    assert r"bout\ufffe\uffff\x01" in (tmp_path / "check.xml").read_text()


def test_junit_says_that_a_scenario_has_gone():
    row = {"scenario": "cellar", "metric": "scenario", "verdict": "fail", "delta": None, "low": None, "high": None}
    meta = {"command": "check", "game": "g", "seconds": 0, "findings": [], "notes": []}
    text = Result(meta, {"changes": Table.of("", [row]), "targets": Table.of("", [])}, PRESENTATION).to_text("junit")
    failure = ElementTree.fromstring(text).find(".//failure")
    assert failure.text == failure.get("message") == "fail: This scenario is in the baseline but no longer in the game"


@pytest.mark.parametrize("text", ["1. Goblin", "2) x", "- x", "+ x", "* x", "     x", " 1. x", "--", "7.", "-3.5 x"])
def test_a_finding_stays_one_item_of_a_markdown_list(text):
    result = sim.odds("1d2")
    result.meta["findings"] = [text]
    assert f"<ul>\n<li>{text.strip()}</li>\n</ul>" in MarkdownIt().render(result.to_text("md"))


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\games\mine.toml", r"C:\games\mine.toml"),
        ("knight@5", "knight@5"),
        ("knight,archer", '"knight,archer"'),
        ("d20>=5", '"d20>=5"'),
        ("it's", '"it\'s"'),
        ("my game\\", '"my game\\\\"'),
        ('a "b"', '"a ""b"""'),
        ("$(it's)", "'$(it''s)'"),
        ("", '""'),
    ],
)
def test_windows_quotes(word, quoted, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_line("sim", word) == f"sim {quoted}"


def test_a_setting_needs_no_inner_double_quotes_on_windows(monkeypatch):
    game = sim.load(set={"weapons.mace.damage": "2d6 + 1"})
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(game, ["lint"]) == "sim lint --set \"weapons.mace.damage='2d6 + 1'\""
    value = r'["a", "it' + "'" + r's", "b\"", { "c d" = "\\" }]'
    assert tomllib.loads(f"x = {toml_for_shell(value)}") == tomllib.loads(f"x = {value}")


def test_this_machines_shell_gives_the_words_back():
    words = ["a b", "it's", 'a "b"', "x>1", "a&b", "c\\"]
    line = shell_line(sys.executable, "-c", "import sys; print(sys.argv[1:])", *words)
    assert subprocess.run(line, shell=True, capture_output=True, text=True).stdout.strip() == str(words)
