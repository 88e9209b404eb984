"""An exported workbook reads back to the same game."""

import pytest
from generated_games import seeded_case
from helpers import CASES, starter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

import sim
from sim.cli.main import main
from sim.common.files import STARTER
from sim.game.versions.baselines import read_baseline

AWKWARD = [
    *(
        "=1+1",
        "-1",
        "+1",
        "@x",
        "007",
        "1/2",
        "true",
        "#1",
        "#REF!",
        "'a",
        '"a"',
        "toml: 1",
        "a, b",
        "[a]",
        "1,5",
        "id",
    ),
    *(" a ", "a  b", "bell\x07\x00\x1b\x7f", "a\r\nb\tc", "_x0041_", "x005F_", "\ufffe", "剣", "سيف", "“a” – b"),
]


def read_back(game, folder):
    sim.export(game, folder / "book.xlsx")
    return sim.load(folder / "book.xlsx")


@pytest.mark.parametrize("file", [STARTER, CASES, CASES / "duels.toml", CASES / "planted.toml"])
@pytest.mark.slow
def test_by_game_and_by_include(file, tmp_path):
    game = sim.load(file)
    again = read_back(game, tmp_path)
    (tmp_path / "game.toml").write_text('include = ["book.xlsx"]')
    assert again.digest == sim.load(tmp_path).digest == game.digest
    assert list(again.data.skills) == list(game.data.skills)
    (tmp_path / "game.toml").write_text('format = 1\nname = "Mine"\ninclude = ["book.xlsx"]')
    assert sim.load(tmp_path).digest == sim.load(game, set={"name": "Mine"}).digest


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_generated_games(seed, tmp_path):
    game = seeded_case(seed).load()
    assert read_back(game, tmp_path).digest == game.digest


def test_awkward_text_stays_text(tmp_path):
    skills = {f"s{number}": {"notes": text, "tags": [text]} for number, text in enumerate(AWKWARD)}
    sets = {text: {"curriculum": text} for text in AWKWARD}
    game = starter(name="=A1", skills=skills, skill_sets=sets)
    assert read_back(game, tmp_path).data == game.data
    book = load_workbook(tmp_path / "book.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "b"}
    assert {"=1+1", "-1", "@x", "007", "1/2", "true", "剣"} <= {cell.value for cell in book["Skill sets"]["A"]}


@settings(max_examples=6)
@given(st.lists(st.text(), min_size=8))
def test_any_notes(tmp_path_factory, texts):
    game = sim.load(CASES / "duels.toml", set={f"items.i{n}": {"weight": 1, "notes": t} for n, t in enumerate(texts)})
    assert read_back(game, tmp_path_factory.mktemp("notes")).data == game.data


def test_values_that_a_plain_cell_would_change(tmp_path):
    game = starter(**{
        "rules.turn_seconds": 3.0,
        "characters.goblin.health": "12",
        "characters.knight.strength": 8.0,
        "weapons.mace.damage": "12/2/10",
        "weapons.mace.weight": 0.1 + 0.2,
        "skills.push.effects": [],
        "skills.parry.effects": {"heal": 1},
        "relationships.warm": 3,
    })  # fmt: skip
    assert read_back(game, tmp_path).digest == game.digest


def test_an_entry_that_differs_from_the_cores_only_in_letter_case(tmp_path):
    (tmp_path / "game.toml").write_text("[skills.Push]\nstamina = 3\neffects = [{ push = 5 }]")
    game = sim.load(tmp_path)
    assert read_back(game, tmp_path).digest == game.digest


def test_the_workbook_is_fit_to_edit(tmp_path):
    file = str(tmp_path / "book.xlsx")
    assert main(["export", file, "--game", str(STARTER), "--set", "skills.push.stamina=9"]) == 0
    book = load_workbook(file)
    header, *rows = book["Skills"].values
    push = [{key: cell for key, cell in zip(header, row, strict=True) if cell} for row in rows if row[0] == "push"]
    assert push == [{"id": "push", "stamina": 9}] and "attack" not in [row[0] for row in rows]
    weapons = book["Weapons"]
    assert (weapons["C1"].value, weapons.column_dimensions["C"].number_format) == ("damage", "@")
    assert weapons.freeze_panes == "B2" and "hosts" in header and "like" in header
    weapons["D2"] = 11
    book.save(file)
    assert sim.load(file).digest == starter(**{"skills.push.stamina": 9, "weapons.longsword.stamina": 11}).digest


def test_a_baseline_holds_what_the_workbook_held(tmp_path):
    game = read_back(sim.load(CASES / "duels.toml"), tmp_path)
    sim.baseline(game, fights=5)
    file = tmp_path / "baseline.json"
    assert read_baseline(file).as_game(file).digest == game.digest


def test_what_export_refuses(tmp_path):
    (tmp_path / "mine.xlsx").write_text("edits")
    for name, changes, problem in [
        ("mine.xlsx", {}, "already there"),
        ("game.csv", {}, r"End the name with \.xlsx"),
        ("long.xlsx", {"items.rock.notes": "a" * 40_000}, r"items\.rock\.notes: longer than the 32,767"),
    ]:
        with pytest.raises(sim.InputError, match=problem):
            sim.export(starter(), tmp_path / name, set=changes)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["edits"]
