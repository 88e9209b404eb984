"""Tuning a duel whose win rate is plain arithmetic, and writing the answer down."""

import codecs
from pathlib import Path

import pytest
from helpers import write_values

import sim
from sim.cli.main import main
from sim.game.editing import saving

HEALTH = "characters.foe.health"
# One blow of 1d100 wins (101 - health) times in 100.
GAME = """# My game
format = 1
include = ["more/*.toml"]

[rules]
max_rounds = 1  # short

[constants]
edge = 0

[weapons]
club = { damage = "1d100 + edge", stamina = 5, seconds = 3, weight = 3 }  # blunt
maul = { damage = "20", stamina = 15, seconds = 1, weight = 9 }

[characters.hero]
npc = true
initiative = 20
weapons = ["club"]
priority = ["attack"]

[encounters.duel]
party = ["hero"]
foes = ["foe"]
distance = 5

[targets.kind]
encounter = "duel"
win_rate = [0.705, 0.95]
"""
FOES = """[characters.foe]
npc = true
health = 51  # too tough?
initiative = 1
priority = []
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("more").mkdir()
    Path("game.toml").write_bytes(GAME.encode())
    Path("more/foes.toml").write_bytes(codecs.BOM_UTF8 + FOES.replace("\n", "\r\n").encode())


def files():
    return {file.as_posix(): file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def test_a_boss_is_tuned_by_its_health_and_the_patch_loads():
    result = sim.tune(None, "duel", win_rate="70%")
    assert result.meta["values"][HEALTH] in (30, 31, 32)
    (row,) = result.rows("confirmed")
    assert row["low"] < (101 - result.meta["values"][HEALTH]) / 100 < row["high"]
    assert sim.load(patch="tuned.patch").digest == sim.load(set=result.meta["values"]).digest
    assert "The fight goes from about 1.0 to 1.0 rounds" in result.meta["findings"][2]


def test_a_target_is_met_just_inside_its_nearer_edge():
    # 21 is the least that meets 70.5%, and the search aims 2 points further in.
    assert sim.tune(vary="constants.edge=0..100").meta["values"]["constants.edge"] in (22, 23, 24)


def test_the_smallest_change_on_a_level_stretch():
    step = {"weapons.club.damage": "1d100 + if(edge >= 137, 30, 0)"}
    assert sim.tune(vary="constants.edge=0..1000", set=step).meta["values"] == {"constants.edge": 137}


def test_of_two_values_only_the_useful_one_changes():
    assert set(sim.tune(vary=[HEALTH, "weapons.club.stamina"]).meta["values"]) == {HEALTH}


def test_a_game_that_meets_its_target_is_left_alone():
    before = files()
    result = sim.tune(None, "duel", win_rate="48%..80%")
    assert (result.meta["reached"], result.meta["values"], files()) == (True, {}, before)


@pytest.mark.parametrize(
    ("vary", "why"),
    [
        (f"{HEALTH}=45..60", "Widen the range"),
        ("weapons.club.seconds=1.25..3", "jumps past"),  # from 50% with one blow to 87.75% with two
        ("weapons.maul.stamina", "made any difference"),
    ],
)
def test_a_goal_out_of_reach_writes_nothing(vary, why):
    before = files()
    result = sim.tune(None, "duel", vary=vary, win_rate="70%", fights=1_000)
    assert (result.meta["reached"], files()) == (False, before)
    assert why in result.meta["findings"][-1]


def test_write_changes_one_number_and_no_other_byte():
    before = files()
    sim.tune(vary=f"{HEALTH}=21,51", write=True, fights=1_000)
    assert files() == before | {"more/foes.toml": before["more/foes.toml"].replace(b"51", b"21")}


@pytest.mark.parametrize(
    "values",
    [
        {"weapons.club.stamina": 7, "weapons.club.penetration": 2},
        {"rules.melee_range": 10, "constants.push_feet": 10},
        {"skills.push.stamina": 9, "skills.stand.seconds": 1.5},
        {"skills.throw.effects.0.success.0.damage": "3"},
        {"conditions.toppled.advantage.check": -2, "characters.foe.strength": 6},
    ],
)
def test_inline_tables_and_values_of_the_core_rulebook_are_written(values):
    wanted = sim.load(set=values).digest
    write_values(sim.load(), values)
    assert sim.load().digest == wanted
    assert all(comment in Path("game.toml").read_text() for comment in ("# My game", "# short", "# blunt"))


def test_an_interruption_between_two_files_leaves_both_as_they_were(monkeypatch):
    before, write, calls = files(), saving.write_whole, []

    def interrupted(file, content):
        calls.append(file)
        if len(calls) == 2:
            raise KeyboardInterrupt
        write(file, content)

    monkeypatch.setattr(saving, "write_whole", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_values(sim.load(), {HEALTH: 21, "constants.edge": 1})
    assert files() == before


def test_only_its_own_untouched_patch_is_replaced():
    patch = Path("tuned.patch")
    saving.write_patch(patch, {HEALTH: 1})
    saving.write_patch(patch, {HEALTH: 2})
    with pytest.raises(sim.InputError, match="builds on that patch"):
        sim.tune(vary=HEALTH, patch=patch)
    patch.write_text(patch.read_text() + '"constants.edge" = 1\n')
    with pytest.raises(sim.InputError, match="edited since"):
        sim.tune(vary=HEALTH)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"out": "game.toml"}, "main file"),
        ({"out": "page.doc"}, "one of .toml, .patch, .txt"),
        ({"out": "a.patch", "write": True}, "Leave out one"),
        ({"write": True, "set": {"constants.edge": 1}}, "would lack"),
        ({"win_rate": "70%"}, "name the fight"),
        ({"party": "duel", "win_rate": "70"}, "% sign"),
        ({"party": "hero", "foes": "foe"}, "no target"),
        ({"tolerance": "1%"}, "single --win-rate"),
        ({"target": "knid"}, "Did you mean 'kind'"),
        ({"target": "kind", "party": "duel"}, "Leave out the fight"),
        ({"distance": 5}, "one scenario"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(sim.InputError, match=words):
        sim.tune(vary=HEALTH, **options)


def test_a_miss_has_status_1_and_disowns_an_older_patch(capsys):
    assert main(["tune", "duel", "--vary", HEALTH, "--win-rate", "70%"]) == 0
    older = Path("tuned.patch").read_text()
    assert main(["tune", "duel", "--vary", f"{HEALTH}=90..100", "--win-rate", "70%"]) == 1
    assert "tuned.patch is from an earlier run" in capsys.readouterr().out
    assert Path("tuned.patch").read_text() == older
