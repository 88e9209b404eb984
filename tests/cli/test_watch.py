"""--watch, in a real process."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from sim.cli.main import main

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")


@contextmanager
def watching(folder, *words):
    """Gives a function that reads all that is printed until the process next waits."""
    process = subprocess.Popen(
        [sys.executable, "-m", "sim", *words, "--watch"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    guard = threading.Timer(600, process.kill)
    guard.start()

    def next_run():
        text = ""
        for line in process.stdout:
            text += line
            if line.startswith("Watching"):
                return text
        raise AssertionError(text)

    try:
        yield next_run
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == ("sim: stopped.\n", 130)
    finally:
        guard.cancel()
        process.kill()


def save(file, text):
    """By rename, as many editors do."""
    draft = file.with_name(".draft")
    draft.write_text(text)
    draft.replace(file)


@pytest.mark.slow
def test_lint_runs_at_each_save_and_outlives_errors(tmp_path):
    save(tmp_path / "game.toml", "name = Mine")
    save(tmp_path / "tweak.patch", "skills.push.stamina = 1")
    with watching(tmp_path, "lint", "--patch", "tweak.patch") as next_run:
        assert "game.toml:1: not valid TOML" in next_run()
        save(tmp_path / "game.toml", 'include = ["builds/*"]')
        assert "matches no file" in next_run()
        (tmp_path / "builds").mkdir()
        save(tmp_path / "builds" / "a.toml", "[characters.a]")
        assert "1 character," in (text := next_run())
        assert "Watching game.toml, tweak.patch and builds/a.toml." in text
        save(tmp_path / "builds" / "characters.csv", "id,strength\nb,6\n")
        assert "2 characters" in next_run()
        save(tmp_path / "tweak.patch", "skills.push.stamina = -1")
        assert "tweak.patch:1: skills.push.stamina" in next_run()
        (tmp_path / "game.toml").unlink()
        assert "no such game file" in next_run()


def test_compare_follows_the_other_version_and_not_its_own_output(tmp_path):
    for name in ("game", "old"):
        save(tmp_path / f"{name}.toml", "[characters.a]\n[characters.b]")
    words = ("compare", "a", "b", "--against", "old.toml", "--fights", "10", "--out", "out.md")
    with watching(tmp_path, *words) as next_run:
        assert "Saved out.md" in next_run()
        save(tmp_path / "old.toml", "[characters.a]\nhealth = 1\n[characters.b]")
        assert ": old.toml changed" in (text := next_run())
        assert "characters.a.health" in text


def test_the_starter_is_not_watched(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["fight", "knight", "mage", "--watch"]) == 2
    assert "sim init DIR" in capsys.readouterr().err
