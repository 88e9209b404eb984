"""Follows the step-by-step pages to the letter, and finds every line that they quote."""

import os
import re
from pathlib import Path

import pytest
from doc_pages import commands_in, missing_from, page

import sim
from sim.cli.main import main


def edit(file, diff):
    old, new = ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def run(words, quoted, capsys):
    if words[0] != "sim":
        {"cd": os.chdir, "mkdir": os.mkdir}[words[0]](words[1])
        return
    assert main(words[1:]) == ("Balance check: fail" in quoted), words
    output = capsys.readouterr().out
    assert missing_from(output, quoted) == [], output[:900]


def follow(name, capsys):
    whole = page(name)
    for block in re.finditer(r"```(\w+)\n(.*?)```", whole, re.DOTALL):
        kind, text = block.groups()
        if kind == "console":
            for words, quoted in commands_in(text):
                run(words, quoted, capsys)
        else:
            file = Path(re.findall(r"`([\w/]+\.toml)`", whole[: block.start()])[-1])
            edit(file, text) if kind == "diff" else file.write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_the_tutorial(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIM_PRACTICE", "0.1")
    follow("docs/tutorial.md", capsys)
    assert "bash_dice = 1" in Path("skills/shield.toml").read_text(encoding="utf-8")


@pytest.mark.slow
def test_modelling_a_game_of_ones_own(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow("docs/how-to/own-game.md", capsys)

    def hit_rate(**rules):
        """The reaver, with might 3, strikes twice for 1 damage at a fencer who does nothing."""
        settings = {f"rules.{key}": value for key, value in (rules | {"max_rounds": 1}).items()}
        settings |= {"weapons.maul.damage": "1", "characters.fencer.priority": ["move"]}
        result = sim.fight(None, "reaver", "fencer", distance=5, set=settings)
        return pytest.approx(result.rows("fighters")[0]["damage_dealt"] / 2, abs=0.01)

    assert hit_rate() == 21 / 36
    # The other ways to hit that the page's table offers.
    assert hit_rate(check="stat - 1d20", to_hit_dc="0", hits_if="margin >= 0") == 3 / 20
    assert hit_rate(check="(stat)d10cs>=8", to_hit_dc="1", hits_if="margin >= 0") == 1 - 0.7**3
    assert hit_rate(to_hit="clash", evade_attribute="grace", hits_if="margin > 0") == (1 - 146 / 1296) / 2
    assert sim.lint().rows("warnings") == []
