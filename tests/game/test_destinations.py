"""What a command refuses to write, and how it writes the rest."""

import inspect
import os
import pickle
import shlex
from itertools import product
from pathlib import Path

import pytest
from helpers import CASES

import sim
from sim.cli.main import main
from sim.common.inputs import Input
from sim.execution.runner import Runner
from sim.game.loading.sources import files_matching

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, which holds two games and is none itself. Nothing can be played in it."""
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "old"):
        Path(name, "more").mkdir(parents=True)
        Path(name, "main.toml").write_text(f'include = ["more/*", "items.csv"]\n{(CASES / "duels.toml").read_text()}')
        Path(name, "more", "empty.toml").write_text("[items.rope]\nweight = 1")
        Path(name, "items.csv").write_text("id,weight\nrock,3\n")
    Path("tweak.toml").write_text("constants.keenness = 1")
    Path("stored.json").write_text('<<<<<<< HEAD\n{\n  "baseline_format": 1,')
    Path("soft.csv").symlink_to("mine/items.csv")
    Path("dangling.csv").symlink_to("mine/more/new.csv")
    Path("hard.csv").hardlink_to("mine/items.csv")
    Path("door").symlink_to("mine/more")
    Path("locked.md").write_text("earlier")
    Path("locked.md").chmod(0o444)
    monkeypatch.setattr(Runner, "__init__", lambda *_, **__: pytest.fail("it began to play"))
    return tmp_path


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("builds --out mine/main.toml", "main file"),
        ("builds --out mine/more/found.toml", "includes 'more/*'"),
        ("builds --patch tweak.toml --out tweak.toml", "builds on that patch"),
        ("builds --out game.toml", "its folder's game"),
        *(
            (f"fight duel --out {path}", "includes 'items.csv'")
            for path in ("mine/items.csv", "soft.csv", "hard.csv", "MINE/Items.CSV", "no/../mine/items.csv")
        ),
        ("fight duel --out door/../items.csv", "includes 'items.csv'"),
        ("fight duel --out door/new.csv", "includes 'more/*'"),
        ("fight duel --out dangling.csv", "includes 'more/*'"),
        ("fight duel --out stored.json", "baseline"),
        ("fight duel --out mine/baseline.json", "baseline"),
        ("fight duel --out locked.md", "read-only"),
        ("fight duel --out locked.md/a.md", "Not a directory"),
        ("compare --against old/main.toml --out old/items.csv", "includes 'items.csv'"),
        ("replay duel --against old/main.toml --out mine/items.csv", "includes 'items.csv'"),
        ("baseline --out mine/more/b.json", "includes 'more/*'"),
        ("tune duel --win-rate 50% --vary constants.keenness=0..2 --out mine/more/t.toml", "includes 'more/*'"),
        ("tune duel --win-rate 50% --vary constants.keenness=0..2 --out no/../tweak.toml", "did not write this"),
        ("report --out mine/more", "includes 'more/*'"),
        ("export mine/more/book.xlsx", "includes 'more/*'"),
    ],
)
def test_it_is_refused_before_playing(folder, line, reason, capsys):
    before = contents(folder)
    assert main([*shlex.split(line), "--game", "mine/main.toml"]) == 2
    assert reason in capsys.readouterr().err
    assert contents(folder) == before


def test_every_function_with_out_refuses(folder):
    subjects = {"fight": ["duel"], "show": ["rules"], "weights": ["a"], "challenge": ["a"], "adventure": ["a"]}
    names = [name for name in sim.__all__ if name[0].islower() and name not in ("report", "baseline", "tune")]
    names = [name for name in names if "out" in inspect.signature(getattr(sim, name)).parameters]
    assert len(names) > 15
    for name in names:
        first, options = (["3d6"], {"game": "mine/main.toml"}) if name == "odds" else (["mine/main.toml"], {})
        with pytest.raises(sim.InputError, match=r"includes 'items\.csv'"):
            getattr(sim, name)(*first, *subjects.get(name, ()), out="soft.csv", **options)
        assert pickle.loads(pickle.dumps(getattr(sim, name))) is getattr(sim, name)


def test_a_result_remembers_its_inputs_wherever_it_is_saved_from(folder, monkeypatch):
    game = sim.load("mine/main.toml")
    monkeypatch.chdir("old")
    with pytest.raises(sim.InputError, match="includes"):
        pickle.loads(pickle.dumps(sim.lint(game))).save("../mine/items.csv")
    with pytest.raises(sim.InputError, match="includes"):
        sim.compare("main.toml", against=game, out="../mine/items.csv")


def test_a_workbook_that_is_the_game(folder, capsys):
    sim.export("mine/main.toml", "book.xlsx")
    assert main(["lint", "--game", "book.xlsx", "--out", "book.xlsx"]) == 2
    assert main(["export", "no/../book.xlsx"]) == 2
    assert sim.load("book.xlsx").digest == sim.load("mine/main.toml").digest


def test_a_game_is_safe_from_a_command_that_does_not_read_it(folder, monkeypatch):
    Path("mine/main.toml").rename("mine/game.toml")
    assert main(["odds", "3d6", "--out", "mine/items.csv"]) == 2
    monkeypatch.chdir("mine")
    assert main(["odds", "3d6", "--out", "../hard.csv"]) == 2


def test_tune_does_not_start_to_edit_a_read_only_file(folder):
    Path("mine/main.toml").chmod(0o444)
    with pytest.raises(sim.InputError, match="read-only"):
        sim.tune("mine/main.toml", "duel", vary="constants.keenness=0..2", win_rate="50%", write=True)


def test_an_earlier_result_is_replaced_through_its_link_and_keeps_its_mode(folder):
    Path("latest.json").symlink_to("mine/result.json")
    for name in ("rules", "rock"):
        sim.show("mine/main.toml", name, out="latest.json")
        assert f"sim show {name}" in Path("mine/result.json").read_text()
        assert name == "rules" or Path("mine/result.json").stat().st_mode & 0o777 == 0o640
        Path("mine/result.json").chmod(0o640)
    assert Path("latest.json").is_symlink()


def test_a_pattern_covers_just_what_an_include_would_find(tmp_path):
    """Each file is asked about before it exists, and then made."""
    patterns = ["*.csv", "a/*.csv", "**/*.csv", "a/**/x.*", "*/b/?.csv", "../*.csv", "a\\[xy].csv", "./a/x.csv"]
    names = ["x.csv", "x.md", ".x.csv", "a/x.csv", "a/z.csv", "a/b/x.csv", "c/b/xx.csv", "../x.csv", "../h/x.csv"]
    for number, (pattern, name) in enumerate(product(patterns, names)):
        (game := tmp_path / str(number) / "g").mkdir(parents=True)
        is_covered = Input(game, "", pattern).covers(game / name)
        (game / name).parent.mkdir(parents=True, exist_ok=True)
        (game / name).touch()
        assert is_covered == bool(files_matching(game / "game.toml", pattern)), (pattern, name)


def test_a_game_that_the_run_does_not_name_is_kept_and_an_earlier_result_is_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sim.export(CASES / "duels.toml", "mine.xlsx")
    Path("mine.toml").write_text((CASES / "duels.toml").read_text())
    before = contents(tmp_path)
    for line in ("fight knight archer --out mine.xlsx", "builds --out mine.toml"):
        assert main(line.split()) == 2
    assert contents(tmp_path) == before
    assert [main(["odds", dice, "--out", "odds.xlsx"]) for dice in ("1d6", "1d8")] == [0, 0]
