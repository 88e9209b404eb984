"""Follows the tutorial to the letter, and finds every line that it quotes."""

import os
import re
from pathlib import Path

import pytest
from doc_pages import commands_in, missing_from, page

from sim.cli.main import main

TEXT = page("docs/tutorial.md")


def edit(file, diff):
    old, new = ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def run(words, quoted, capsys):
    if words[0] == "cd":
        os.chdir(words[1])
        return
    assert main(words[1:]) == ("Balance check: fail" in quoted), words
    output = capsys.readouterr().out
    assert missing_from(output, quoted) == [], output[:900]


@pytest.mark.slow
def test_the_tutorial(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIM_PRACTICE", "0.1")
    for block in re.finditer(r"```(\w+)\n(.*?)```", TEXT, re.DOTALL):
        kind, text = block.groups()
        if kind == "console":
            for words, quoted in commands_in(text):
                run(words, quoted, capsys)
        else:
            file = Path(re.findall(r"`([\w/]+\.toml)`", TEXT[: block.start()])[-1])
            edit(file, text) if kind == "diff" else file.write_text(text, encoding="utf-8")
    assert "bash_dice = 1" in Path("skills/shield.toml").read_text(encoding="utf-8")
