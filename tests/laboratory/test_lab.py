"""The lab's model against `compare`, its widgets without a browser, and the copying of notebooks."""

import json
import shlex
import shutil
import threading
from dataclasses import replace
from queue import SimpleQueue

import pytest
from helpers import CASES, starter

import sim
from sim.cli.main import main
from sim.common.files import NOTEBOOKS, PACKAGE
from sim.game.lineups import line_up
from sim.laboratory.experiment import LabModel, tweak
from sim.laboratory.finding import entries_in, matching, ranked
from sim.laboratory.kernel import GAME_VARIABLE
from sim.laboratory.knobs import knobs_of, overrides_of
from sim.laboratory.latest import Latest
from sim.laboratory.launch import copy_notebooks, notebooks_folder
from sim.laboratory.panel import Panel
from sim.laboratory.patches import patch_file, save_patch

FIGURES = ("before", "after", "delta", "low", "high", "fights")
DUEL = ("duel", None)


@pytest.fixture
def game(tmp_path):
    return sim.load(shutil.copy(CASES / "duels.toml", tmp_path / "game.toml"))


def at(game, path):
    return [knob for knob in knobs_of(game) if knob.path == path]


def turned(game, values):
    return {at(game, path)[0]: value for path, value in values.items()}


def assert_same(reading, rows):
    for metric, row in reading.changes.items():
        theirs = next(each for each in rows if each["metric"] == metric)
        assert [row[key] for key in FIGURES] == [theirs[key] for key in FIGURES]


@pytest.mark.parametrize("sides", [("rivals", None), ("knight@3,archer@2", "goblin@1:4")])
def test_every_reading_is_what_its_command_gives(sides, capsys):
    game, experiment = starter(), LabModel(150, seed=7)
    list(experiment.readings(game, sides, turned(game, {"constants.regain_percent": 20})))
    values = turned(game, {"weapons.longsword.damage": 2, "characters.knight.health": -9, "skills.parry.seconds": 0.25})
    readings = list(experiment.readings(game, sides, values))
    assert readings[-1].fights == 150 and readings[-1].is_final and readings[-1].is_exercised
    for reading in readings:
        assert main([*shlex.split(reading.command)[1:], "--format", "json"]) == 0
        assert_same(reading, json.loads(capsys.readouterr().out)["tables"]["changes"])


def test_the_win_rates_and_their_intervals_are_those_of_fight(game):
    *_, reading = LabModel(2_500).readings(game, DUEL, turned(game, {"constants.keenness": 1}))
    for level, settings in ((reading.before, {}), (reading.after, reading.overrides)):
        win = sim.fight(game, "duel", fights=2_500, set=settings).rows("outcomes")[0]
        assert level == (win["rate"], win["low"], win["high"])


def test_work_that_is_abandoned_spoils_no_later_figures(game):
    experiment, values = LabModel(3_000), turned(game, {"constants.keenness": 2})
    for patience in (3, 4, 5, 7):
        with pytest.raises(IndexError):
            list(experiment.readings(game, DUEL, values, list(range(patience)).pop))
    *_, reading = experiment.readings(game, DUEL, values)
    assert_same(reading, sim.compare(game, "duel", set=reading.overrides, fights=3_000).rows("changes"))


def test_with_overrides_of_its_own_the_command_is_python(game):
    game = sim.load(game, {"constants.keenness": 1})
    *_, reading = LabModel(200).readings(game, DUEL, turned(game, {"constants.keenness": 3}))
    assert_same(reading, eval(reading.command.removeprefix("import sim\n")).rows("changes"))


def test_a_number_that_the_matchup_does_not_read_gives_exactly_zero(game):
    *_, reading = LabModel(100).readings(game, DUEL, turned(game, {"weapons.spear.stamina": 1}))
    assert not reading.is_touched
    assert [reading.changes["win_rate"][key] for key in ("delta", "low", "high")] == [0, 0, 0]


def test_an_early_reading_needs_more_to_call_a_change_real(game):
    *_, reading = LabModel(10).readings(game, DUEL, {})
    for low, high, early, final in ((0.001, 0.011, 0, 1), (-0.03, -0.01, -1, -1), (-0.01, 0.02, 0, 0)):
        last = replace(reading, changes={"win_rate": {"low": low, "high": high}})
        assert (replace(last, is_final=False).direction, last.direction) == (early, final)


def test_only_the_latest_work_is_shown():
    shown, begun, superseded = SimpleQueue(), threading.Event(), threading.Event()

    def slow(_):
        begun.set()
        superseded.wait()
        yield "stale"

    latest = Latest(shown.put)
    latest.start(slow)
    begun.wait()
    latest.start(lambda _: ["passed over"])
    latest.start(lambda _: ["rough", "fine"])
    superseded.set()
    assert [shown.get() for _ in range(5)] == [None, None, None, "rough", "fine"]


def test_the_numbers_in_a_formula_are_turned_together(game):
    game = sim.load(game, {"constants.k9s": 1, "weapons.axe.damage": "4d6kh3 + k9s + d8 / 2"})
    added, *parts = at(game, "weapons.axe.damage")
    assert [knob.base for knob in parts] == [4, 6, 3, 8, 2]
    assert overrides_of({parts[0]: 10, added: -1, parts[3]: 12}) == {
        "weapons.axe.damage": "10d6kh3 + k9s + d12 / 2 - 1"
    }
    for value, problem in ((-1, "minus"), (1.5, "whole")):
        with pytest.raises(sim.InputError, match=problem):
            overrides_of({parts[0]: value})


def test_added_health_holds_at_every_level(game):
    after, _ = tweak(game, turned(game, {"characters.soldier.health": 4}))
    for name in ("soldier@3", "soldier@9"):
        old, new = (sim.show(each, name).rows("sheet")[0]["health"] for each in (game, after))
        assert new == old + 4


def test_paths_follow_the_files_however_they_are_written(game):
    skill = {"stamina": 1, "effects": {"damage": 3}}
    game = sim.load(game, {'skills."jab 2.0"': skill, "characters.rat.initiative": "1d6"})
    values = {'skills."jab 2.0".effects.damage': 4, 'skills."jab 2.0".effects.penetration': 2}
    values |= {"encounters.pairs.foes.0": 3, "characters.rat.initiative": 2, "characters.rat.mind": 6}
    data = tweak(game, turned(game, values))[0].data
    assert (data.skills["jab 2.0"].effects[0].damage, data.skills["jab 2.0"].effects[0].penetration) == ("4", "2")
    assert data.encounters["pairs"].foes[0].who == "raider:3"
    assert data.characters["rat"].model_extra == {"health": 30, "initiative": "2d6", "mind": 6}


def test_a_slider_at_rest_holds_its_value_against_one_that_it_is_like(game):
    game = sim.load(game, {"characters.mouse": {"like": "rat"}})
    assert tweak(game, turned(game, {"characters.rat.health": 9}))[1] == {"characters.rat.health": 9}
    both = {"characters.rat.health": 9, "characters.mouse.health": 30}
    assert tweak(game, turned(game, both | {"constants.keenness": 0}))[1] == both


def test_what_the_matchup_draws_on_comes_first(game):
    entries = entries_in(game, line_up(game, "duel"))
    knobs = ranked(knobs_of(game), entries)
    first = {knob.path for knob in knobs[: sum(knob.place[:2] in entries for knob in knobs)]}
    assert {"characters.soldier.mind", "weapons.sword.penetration", "encounters.duel.distance"} <= first
    assert {"constants.keenness", "constants.regain_percent", "rules.turn_seconds"} <= first
    assert not first & {"weapons.spear.stamina", "characters.rat.health", "rules.fade_days"}
    assert matching(knobs, "STAM weap")[0].path == "weapons.sword.stamina"
    assert all(knob.low <= knob.base <= knob.high for knob in knobs + knobs_of(starter()))


def test_a_patch_alone_gives_the_tweaked_game(game, tmp_path):
    game = sim.load(game, {"constants.keenness": 1, 'characters."[rat] 2.0"': {"like": "rat"}})
    game = sim.load(game, {"armor.chain.defense": 3, "encounters.duel.foes.0": "[rat] 2.0"})
    after, overrides = tweak(game, turned(game, {"constants.keenness": 2, "weapons.axe.damage": 1}))
    save_patch(game, overrides, file := patch_file(game, "keen"))
    assert file == tmp_path / "keen.patch"
    assert sim.load(tmp_path, patch=file).digest == after.digest
    with pytest.raises(sim.InputError, match="builds on it"):
        save_patch(sim.load(tmp_path, patch=file), overrides, file, overwrite=True)
    with pytest.raises(sim.InputError, match="Name the patch"):
        patch_file(game, "../keen")


class Watched(Panel):
    def __init__(self, game):
        self.shown = SimpleQueue()
        super().__init__(game, LabModel(50))

    def _show(self, result):
        super()._show(result)
        self.shown.put(result)

    def settle(self):
        """The last that the latest work shows."""
        while not (isinstance(last := self.shown.get(), Exception) or (last and last.is_final)) or self.shown.qsize():
            pass
        return last

    def add(self, path):
        self.search.value = path
        self.found.index = 0
        return self.sliders[at(self.game, path)[0]]


def test_the_panel_opens_on_a_game_without_the_core_rulebook():
    game = sim.load(CASES / "bare.toml")
    panel = Watched(game)
    assert panel.settle().is_final
    assert panel.sliders and not at(game, "characters.wolf.stamina")


def test_the_panel_refuses_in_place_resets_and_asks_before_replacing(game, tmp_path):
    panel = Watched(game)
    slider = panel.add("weapons.sword.stamina")
    slider.box.value = -1
    assert isinstance(panel.settle(), sim.InputError)
    assert "too low" in slider.problem.value and "%" not in panel.figures.value
    slider.box.value = 40
    assert panel.settle().overrides == {"weapons.sword.stamina": 40}
    assert (slider.problem.value, slider.track.max) == ("", 40)

    (file := tmp_path / "lab.patch").write_text("mine")
    panel.save()
    assert file.read_text() == "mine" and "there already" in panel.saved.value
    panel.confirm.click()
    assert sim.load(tmp_path, patch=file).overrides == {"weapons.sword.stamina": 40}
    panel.reset()
    assert panel.settle().overrides == {}


def test_reloading_keeps_moved_sliders_and_survives_a_broken_file(game):
    panel, text = Watched(game), game.file.read_text()
    panel.add("weapons.sword.stamina").box.value = 9
    panel.add("constants.keenness")
    game.file.write_text("[broken")
    panel.reset()
    panel.sliders[at(game, "weapons.sword.stamina")[0]].box.value = 9
    assert "have been edited" in panel.notice.value
    panel.reload()
    assert "not valid TOML" in panel.notice.value and panel.game is game
    game.file.write_text(text.replace("keenness = 0", "keenness = 2"))
    panel.reload()
    assert {knob.path: value for knob, value in panel.values.items()} == {
        "weapons.sword.stamina": 9,
        "constants.keenness": 2,
    }
    assert panel.settle().overrides == {"weapons.sword.stamina": 9} and not panel.notice.value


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
        sim.lab(game)
    monkeypatch.setenv(GAME_VARIABLE, "{}")
    with pytest.raises(sim.InputError, match="the lab already"):
        sim.lab(game)


def test_the_extension_runs_the_very_cell_that_is_shipped():
    notebook = json.loads((NOTEBOOKS / "lab.ipynb").read_text(encoding="utf-8"))
    (call,) = ("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code")
    assert f"CALL = {json.dumps(call)};" in next((PACKAGE / "laboratory").rglob("opening.js")).read_text()
    assert notebook["metadata"]["report"] is False
