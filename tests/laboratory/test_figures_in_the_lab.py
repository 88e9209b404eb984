"""The lab's pins and answers, against the commands that they show."""

import json
import shutil

import pytest
from helpers import CASES, starter
from labs import Lab, Refused

import sim
from sim.cli.main import main
from sim.commands import NAMES
from sim.common.shell import words_in
from sim.common.wording import rate_with_bounds
from sim.execution.monitoring import Cancelled, Monitor, monitored
from sim.laboratory.readings import WHOLE_GAME, Pin, PinMeter


@pytest.fixture
def file(tmp_path):
    return shutil.copy(CASES / "duels.toml", tmp_path / "game.toml")


@pytest.fixture
def tables_of(capsys):
    def run(line):
        capsys.readouterr()
        assert main([*words_in(line)[1:], "--format", "json"]) == 0
        return json.loads(capsys.readouterr().out)["tables"]

    return run


def final(base, edited, pin):
    meter = PinMeter()
    meter.compare(base, edited)
    meter.first_look(pin)
    return meter.final(pin)


def figures(row, key):
    return [row[each] for each in (key, "low", "high")]


@pytest.mark.slow
@pytest.mark.parametrize("pin", [Pin("knight@5", "mage@5"), Pin("skirmish")])
def test_a_pin_gives_the_figures_of_its_command(pin, tables_of):
    game = starter()
    plain = final(game, game, pin)
    assert figures(plain.figures[0].after, "rate") == figures(tables_of(plain.command)["outcomes"][0], "rate")
    reading = final(game, sim.load(game, {"weapons.longsword.seconds": 1.5}), pin)
    (figure,), rows = reading.figures, tables_of(reading.command)["changes"]
    row = next(row for row in rows if row["metric"] == "win_rate")
    assert figures(figure.change, "delta") == figures(row, "delta") and row["high"] < 0
    assert (figure.before["rate"], figure.after["rate"]) == (row["before"], row["after"])


def test_the_whole_game_gives_the_figures_of_its_commands(file, tables_of):
    game = sim.load(file)
    plain = final(game, game, WHOLE_GAME)
    standings = {row["build"]: row["rate"] for row in tables_of(plain.command)["standings"]}
    for each in plain.figures:
        assert each.after["rate"] == (
            standings[each.name] if each.level else tables_of(each.command)["outcomes"][0]["rate"]
        )
    reading = final(game, sim.load(game, {"constants.keenness": 2}), WHOLE_GAME)
    tables = tables_of(reading.command)
    rows = {row["build"]: row for row in tables["standings"]}
    rows |= {row["scenario"]: row for row in tables["changes"] if row["metric"] == "win_rate"}
    assert len(reading.figures) == 6
    for each in reading.figures:
        assert figures(each.change, "delta") == figures(rows[each.name + f"@{each.level}" * bool(each.level)], "delta")


def test_a_monster_that_is_pinned_fights_at_its_own_level():
    game = starter(**{"characters.ogre.priority": ["attack", "move"], "characters.knight.priority": ["attack", "move"]})
    assert (
        final(game, game, Pin("knight@2", "ogre")).figures[0].after["rate"]
        == sim.fight(game, "knight@2", "ogre@5", fights=5_000).rows("outcomes")[0]["rate"]
    )


def test_a_timeout_is_called_a_timeout(file):
    lab = Lab(file, [Pin("duel")])
    lab.change("armor", "chain", defense=50)
    lab.change("armor", "leather", defense=50)
    assert lab.pins()[0]["figures"][0]["timeouts"] == "0% → 100% of fights time out"
    (duel,) = (each for group in lab.contents()["groups"] for each in group["entries"] if each["name"] == "duel")
    assert "time out" in duel["verdicts"][0]["word"] and duel["verdicts"][0]["is_fault"]


def test_old_figures_and_verdicts_are_marked_as_stale(file):
    lab = Lab(file, [Pin("duel")])
    lab.pins()
    lab.answer("fight", "cellar", "--fights=50")
    with lab.workspace.lock:  # so that no newer reading can be noted meanwhile
        state = lab.edit(place=["constants", "keenness"], before=0, after=3)["state"]
        verdicts = [
            each["verdicts"] for group in lab.contents()["groups"] for each in group["entries"] if each["verdicts"]
        ]
    assert state["pins"][0]["state"] != "final" and state["answers"][0]["is_stale"]
    assert [own[0]["is_stale"] for own in verdicts] == [True, True]
    assert not lab.undo()["state"]["answers"][0]["is_stale"]
    file.write_text("[broken")
    assert lab.state()["state"]["pins"][0]["state"] == "stale"


def test_a_new_or_renamed_encounter_can_be_pinned(file):
    lab = Lab(file)
    lab.change("encounters", "den", party=["raider"], foes=["rat:3"])
    for name in ("den", "duel"):
        lab.pin(party=name)
    lab.rename(place=["encounters", "duel"], name="bout")
    bout, den = (pin["figures"][0] for pin in lab.pins())
    wins = sim.fight(file, "raider", "rat:3", fights=5_000).rows("outcomes")[0]
    assert (den["before"], den["after"]["full"]) == (None, rate_with_bounds(*figures(wins, "rate")))
    assert (bout["name"], bout["change"]["text"]) == ("bout", "no change")
    assert lab.save()["state"]["pins"][0]["title"] == "bout"


def test_a_command_from_an_old_answer_is_stale_too(file):
    state = Lab(file).ask(line="sim fight duel --fights 10 --set constants.keenness=3")["state"]
    assert state["answers"][0]["is_stale"]


def test_a_baseline_is_replaced_only_when_asked(file, tmp_path):
    lab = Lab(file)
    lab.answer("baseline", "--fights=10")
    stored = (tmp_path / "baseline.json").read_text()
    lab.change("weapons", "axe", stamina=30)
    assert "your unsaved edits" in lab.ask(words=["baseline"])["question"]
    assert len(lab.state()["state"]["answers"]) == 1 and (tmp_path / "baseline.json").read_text() == stored


def test_every_command_about_a_game_has_a_form(file):
    assert {each["name"] for each in Lab(file).contents()["questions"]} == {*NAMES} - {"init", "lab"}


def test_an_answer_has_the_edits_and_what_tune_finds_can_be_taken(file, tables_of, tmp_path):
    lab = Lab(file)
    lab.delete(place=["weapons", "spear"])
    lab.change("characters", "rat", health=300, strength=9, weapons=["axe"])
    answer = lab.answer("fight", "cellar", "--fights=200")
    saved = lab.client.get("/downloads/1.json?token=secret", base_url=lab.ADDRESS).json["tables"]
    assert saved["outcomes"] == tables_of(answer["line"])["outcomes"] and saved["outcomes"][0]["rate"] < 1
    lab.edit(place=["constants", "keenness"], before=0, after=4)
    assert lab.answer("tune", "soldier", "--vary=constants.keenness=-4..4", "--win-rate=20%..80%")["values"]
    lab.adopt(number=2)
    score = sim.matrix(lab.workspace.draft.game).rows("standings")[0]["rate"]
    assert 0.5 <= score <= 0.8 and not (tmp_path / "tuned.patch").exists()


def test_a_question_shows_progress_and_can_be_cancelled(file):
    lab = Lab(file)
    lab.ask(words=["fight", "pairs", "--fights=900000000"])
    assert "fights played" in lab.when(lambda state: state["answers"][0]["share"])["answers"][0]["progress"]
    lab.cancel(number=1)
    assert "Cancelled" in lab.when(lambda state: not state["answers"][0]["is_running"])["answers"][0]["problem"]


def test_practice_stops_when_it_is_cancelled():
    with pytest.raises(Cancelled), monitored(Monitor(is_cancelled=True)):
        sim.fight(starter(**{"weapons.longsword.seconds": 2}), "rivals")


@pytest.mark.parametrize("option", ["--cluster=x", "--out=a.csv", "--patch=a.patch", "--watch"])
def test_what_belongs_in_a_terminal_is_refused(file, option):
    with pytest.raises(Refused, match="only in a terminal"):
        Lab(file).ask(words=["fight", "duel", option])


@pytest.mark.parametrize(
    ("address", "path", "headers"),
    [
        (Lab.ADDRESS, "/", {}),
        (Lab.ADDRESS, "/?token=wrong", {}),
        (Lab.ADDRESS, "/static/main.js", {}),
        (Lab.ADDRESS, "/?token=secret", {"Origin": "http://127.0.0.1:9"}),
        (Lab.ADDRESS, "/?token=secret", {"Origin": "null"}),
        ("http://elsewhere.test:8000", "/?token=secret", {}),
    ],
)
def test_strangers_are_refused(file, address, path, headers):
    assert Lab(file).client.get(path, base_url=address, headers=headers).status_code == 403


def test_the_cookie_counts_only_on_the_labs_own_pages(file):
    client = Lab(file).client
    client.get("/?token=secret", base_url=Lab.ADDRESS)
    for site, status in (("same-origin", 200), ("same-site", 403)):
        assert (
            client.get("/static/main.js", base_url=Lab.ADDRESS, headers={"Sec-Fetch-Site": site}).status_code == status
        )
