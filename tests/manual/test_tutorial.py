"""Follows the tutorial to the letter, and finds every line that it quotes."""

import os
import re
import shlex
from pathlib import Path

from sim.cli.main import main

TEXT = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def edit(file, diff):
    old, new = ("\n".join(line[1:] for line in diff.splitlines() if line[0] == sign) for sign in "-+")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def run(command, quoted, capsys):
    words = shlex.split(command)
    if words[0] == "cd":
        os.chdir(words[1])
        return
    assert main(words[1:]) == ("Balance check: fail" in quoted), command
    answer = " ".join(capsys.readouterr().out.split())
    for line in quoted:
        assert " ".join(line.split()) in answer, f"{command}: {answer[:900]}"


def test_the_tutorial(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in re.finditer(r"```(\w+)\n(.*?)```", TEXT, re.DOTALL):
        kind, text = block.groups()
        if kind == "console":
            for command, *quoted in (part.splitlines() for part in re.split(r"(?m)^\$ ", text)[1:]):
                run(command, quoted, capsys)
        else:
            file = Path(re.findall(r"`([\w/]+\.toml)`", TEXT[: block.start()])[-1])
            edit(file, text) if kind == "diff" else file.write_text(text, encoding="utf-8")
    assert "bash_dice = 1" in Path("skills/shield.toml").read_text(encoding="utf-8")
