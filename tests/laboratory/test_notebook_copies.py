"""`sim lab --notebooks` copies the notebooks for the designer."""

import shutil

import pytest
from helpers import CASES, starter

import sim
from sim.common.files import NOTEBOOKS
from sim.laboratory.notebooks.kernel import GAME_VARIABLE
from sim.laboratory.notebooks.launch import copy_notebooks, notebooks_folder


@pytest.fixture
def game(tmp_path):
    return sim.load(shutil.copy(CASES / "duels.toml", tmp_path / "game.toml"))


def test_notebooks_are_copied_beside_the_game_and_never_overwritten(game, tmp_path):
    folder = notebooks_folder(game)
    assert folder == tmp_path / "notebooks"
    assert {copy.name for copy in copy_notebooks(folder)} == {file.name for file in NOTEBOOKS.glob("*.ipynb")}
    (folder / "lab.ipynb").write_text("mine")
    (gone := min(folder.iterdir())).unlink()
    assert copy_notebooks(folder) == [gone]
    assert (folder / "lab.ipynb").read_text() == "mine"


def test_the_starters_notebooks_go_here_but_never_over_the_originals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert notebooks_folder(starter()).resolve() == tmp_path / "notebooks"
    monkeypatch.chdir(NOTEBOOKS.parent)
    assert notebooks_folder(starter()).resolve() != NOTEBOOKS.resolve()


def test_bad_input_is_refused_before_anything_starts(game, tmp_path, monkeypatch):
    with pytest.raises(sim.InputError, match="too low"):
        sim.lab(game, set={"weapons.sword.stamina": -1})
    (tmp_path / "notebooks").write_text("mine")
    with pytest.raises(sim.InputError, match="this is a file"):
        sim.lab(game, notebooks=True)
    monkeypatch.setenv(GAME_VARIABLE, "{}")
    with pytest.raises(sim.InputError, match="open already"):
        sim.lab(game, notebooks=True)
