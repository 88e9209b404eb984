"""How the studies learn, store and share the tactical agent's play, on a game that is quick to learn."""

import io
import json
import os
import pickle
import shlex
from base64 import b64decode, b64encode
from html import unescape
from operator import itemgetter
from pathlib import Path

import numpy as np
import pytest
from every_study import forget_play, whole
from helpers import figure, starter

import sim
from sim.agents.learning.play import Play
from sim.cli.main import main
from sim.execution.runner import Runner
from sim.laboratory.readings import Pin, PinMeter
from sim.simulation.learning import learner, stored_play
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.stored_play import MADE_UP, play_folder, shipped_play
from sim.simulation.run_options import USUAL_AGENTS, PlayLog
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.rulings import playing
from sim.studies.tune.search import Tuner

# The hero can only attack or stab, three times a turn. A stab does less damage, so it is never worth using.
GAME = """
format = 1
name = "Stabs"
constants.edge = 1
skills.push.usable_if = "0"
skills.move.usable_if = "0"
skills.stab = { stamina = 6, seconds = 1, effects = [{ damage = "edge" }] }
skills.wish = { stamina = 999, seconds = 1, effects = [{ damage = "5" }] }
weapons.blade = { damage = "1d12", stamina = 6, seconds = 1, weight = 3 }
weapons.spear = { damage = "1d6", stamina = 6, seconds = 1, weight = 3 }

[characters]
hero = { health = 60, stamina = 60, weapons = ["blade"], skills = ["stab"] }
dreamer = { npc = true, health = 60, stamina = 60, weapons = ["blade"], skills = ["wish"] }
foe = { npc = true, health = 60, stamina = 60, weapons = ["blade"], priority = ["attack"] }

[encounters]
duel = { party = ["hero"], foes = ["foe"], distance = 4 }
dream = { party = ["dreamer"], foes = ["foe"], distance = 4 }

[adventures]
trip = { party = ["hero"], steps = [{ fight = "duel" }] }
"""
SHARP = {"constants.edge": 10}
FRAIL = {"characters.hero.health": 40}
FEW = {"fights": 400}


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.toml").write_text(GAME)
    return sim.load("game.toml")


@pytest.fixture
def good_play(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.2")


@pytest.fixture
def practised(monkeypatch):
    """The names of the lessons in each round of practice."""
    practise, rounds = Learner.practise, []

    def noted(self, play, lessons, *more):
        rounds.append([lesson.name for lesson in lessons])
        return practise(self, play, lessons, *more)

    monkeypatch.setattr(Learner, "practise", noted)
    return rounds


@pytest.fixture
def never_settling(monkeypatch):
    """Every round of practice seems to gain 7 points."""
    monkeypatch.setattr(learner.Gains, "above", lambda self, *_: dict.fromkeys(range(len(self.sums)), 0.07))
    monkeypatch.setattr(learner, "_MOST_ROUNDS", 2)


def win_change(result, scenario="duel"):
    return next(row for row in result.rows("changes") if (row["scenario"], row["metric"]) == (scenario, "win_rate"))


def listed_win_rate(game, skill, settings):
    """With a priority list in place of the tactical agent."""
    settings = settings | {"characters.hero.priority": [skill]}
    return figure(sim.fight(game, "duel", set=settings, fights=20_000), "win")


def run(command, capsys):
    capsys.readouterr()
    assert main([*shlex.split(command)[1:], "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_an_edit_that_cannot_reach_a_fight_gives_exactly_zero_and_needs_no_practice(game, practised):
    sim.fight(game, "duel", **FEW)
    practised.clear()
    result = sim.compare(game, "duel", set={"weapons.spear.damage": "9d6"}, **FEW)
    assert {(row["delta"], row["low"], row["high"]) for row in result.rows("changes")} == {(0, 0, 0)}
    assert result.meta["unexercised"] == ["weapons.spear.damage"]
    assert practised == []


@pytest.mark.slow
def test_a_skill_that_an_edit_makes_good_is_found(game, good_play):
    before, after = listed_win_rate(game, "attack", {}), listed_win_rate(game, "stab", SHARP)
    assert after > before + 0.2
    assert figure(sim.fight(game, "duel", fights=4000), "hero.stab.uses") < 0.1
    change = win_change(sim.compare(game, "duel", set=SHARP, fights=8000))
    assert (change["before"], change["after"]) == pytest.approx((before, after), abs=0.03)
    assert figure(sim.fight(game, "duel", set=SHARP, fights=8000), "win") == pytest.approx(after, abs=0.03)


@pytest.mark.slow
def test_sweep_and_tune_find_it_too(game, good_play):
    points = sim.sweep(game, "duel", vary="constants.edge=1,10", fights=8000).rows("points")
    expected = [listed_win_rate(game, "attack", {}), listed_win_rate(game, "stab", SHARP)]
    assert [row["rate"] for row in points] == pytest.approx(expected, abs=0.03)
    tuned = sim.tune(game, "duel", vary="constants.edge=1,10", win_rate="70%..100%", fights=8000)
    assert tuned.meta["values"] == SHARP
    assert tuned.rows("confirmed")[0]["after"] == pytest.approx(expected[1], abs=0.03)


def test_what_one_scenario_teaches_is_no_change_in_another(game, never_settling):
    """The dreamer can never afford its wish, but one network plays both scenarios, and it changes in the duel."""
    result = sim.compare(game, set=FRAIL | {"skills.wish.effects.0.damage": "6"}, **FEW)
    assert len(result.meta["play"]) == 3
    assert {row["delta"] for row in result.rows("changes") if row["scenario"] == "dream"} == {0}
    assert result.meta["unexercised"] == ["skills.wish.effects.0.damage"]


def test_an_edit_that_no_fight_uses_is_not_exercised_however_long_both_versions_practise(game, never_settling):
    result = sim.compare(game, "dream", set={"skills.wish.effects.0.damage": "6"}, fights=2000)
    assert (win_change(result, "dream")["verdict"], win_change(result, "dream")["delta"]) == ("not exercised", 0)


def test_each_scenario_adapts_from_its_own_play(game, monkeypatch):
    plays = [sim.fight(game, name, **FEW) for name in ("duel", "dream")]
    assert plays[0].meta["play"] != plays[1].meta["play"]
    monkeypatch.setattr(learner.Gains, "above", lambda *_: {})
    result = sim.compare(game, set={"characters.foe.health": 50}, **FEW)
    assert [win_change(result, name)["before"] for name in ("duel", "dream")] == [figure(one, "win") for one in plays]


def test_a_large_fight_in_a_range_has_the_figure_that_it_has_alone(game, never_settling):
    sim.fight(game, "duel", **FEW)
    alone = sim.fight(game, "hero:3", "foe:3", distance=4, **FEW)
    forget_play()
    sim.fight(game, "duel", **FEW)
    points = sim.sweep(game, "hero:3", "foe:2..4", distance=4, **FEW).rows("points")
    assert 0 < points[1]["rate"] == figure(alone, "win") < 1
    assert sim.fight(game, "hero:3", "foe:3", distance=4, **FEW).meta["play"] == alone.meta["play"]


def test_from_nothing_large_fights_practise_together_and_then_alone(game, practised):
    sim.sweep(game, "hero", "foe:1..3", **FEW)
    one, two, three = "hero@1 v foe@1", "hero@1 v foe@1:2", "hero@1 v foe@1:3"
    assert list(dict.fromkeys(map(tuple, practised))) == [(one, two, three), (two,), (three,)]


BRAWLS = """
[encounters.brawl]
party = ["hero:2"]
foes = ["foe:2"]
distance = 4

[encounters.rout]
party = ["hero:4"]
foes = ["foe"]
"""


def test_a_large_fight_that_an_edit_moves_far_changes_in_the_suite_as_it_does_alone(game, never_settling, practised):
    Path("brawls.toml").write_text(GAME + BRAWLS)
    in_the_suite = win_change(sim.compare("brawls.toml", set=FRAIL, **FEW), "brawl")
    practised.clear()
    alone = win_change(sim.compare("brawls.toml", "brawl", set=FRAIL, **FEW), "brawl")
    assert practised == []
    assert (in_the_suite["before"], in_the_suite["after"]) == (alone["before"], alone["after"])
    assert alone["delta"] < -0.1


def test_a_version_of_a_game_is_packed_again_for_other_agents(game):
    version, duel = GameVersion(game), Scenario("duel", "duel")
    usual, at_random = (version.packed(duel, agents) for agents in (USUAL_AGENTS, ("random", "random")))
    assert (usual.policies, at_random.policies) == (8, 1)


@pytest.fixture
def frail_foes():
    frail = (
        'assumptions.frail = { ruling = "No.", reason = "No.", path = "characters.foe.health", alternatives = [20] }'
    )
    Path("brawls.toml").write_text(GAME.replace("constants.edge", f"{frail}\nconstants.edge", 1) + BRAWLS)


@pytest.mark.slow
def test_a_ruling_that_fails_only_when_it_is_confirmed_is_untested(frail_foes, monkeypatch):
    def failing(store, usual, others, scenarios, share=1):
        if share == 1 and "characters.foe.health" in others[0].game.overrides:
            raise sim.InputError("a formula divides by zero")

    monkeypatch.setattr(playing, "adapt", failing)
    result = sim.rulings("brawls.toml", "brawl", **FEW)
    whys = {row["assumption"]: row["why"] for row in result.rows("untested")}
    assert whys["frail"] == "20 cannot be played: a formula divides by zero"
    assert result.rows("rulings")


@pytest.mark.slow
def test_a_ruling_that_matters_in_a_large_fight_has_the_shift_that_compare_gives(frail_foes, never_settling):
    row = next(
        row for row in sim.rulings("brawls.toml", "brawl", **FEW).rows("rulings") if row["assumption"] == "frail"
    )
    change = win_change(sim.compare("brawls.toml", "brawl", set={"characters.foe.health": 20}, **FEW), "brawl")
    assert (row["verdict"], row["delta"]) == ("matters", pytest.approx(change["delta"]))


def test_an_edit_gets_as_much_practice_whether_its_scenarios_were_learned_together_or_apart(game, monkeypatch):
    practise, amounts = Learner.practise, []

    def counted(self, play, lessons, schedule, decisions, number):
        amounts[-1] += decisions
        return practise(self, play, lessons, schedule, decisions, number)

    for one_by_one in ((), ("duel", "dream")):
        forget_play()
        for name in one_by_one:
            sim.fight(game, name, **FEW)
        sim.baseline(game, out=f"{len(one_by_one)}.json", **FEW)
        with monkeypatch.context() as patch:
            patch.setattr(learner.Gains, "above", lambda *_: {})
            patch.setattr(Learner, "practise", counted)
            amounts.append(0)
            sim.compare(game, set={"characters.foe.health": 59}, **FEW)
    assert 0 < amounts[0] == pytest.approx(amounts[1], rel=0.01)


def test_a_priority_list_can_be_compared_with_learned_play(game):
    listed = sim.load(game, {"characters.hero.priority": ["attack"]})
    rates = [figure(sim.fight(each, "duel", **FEW), "win") for each in (game, listed)]
    there, back = (win_change(sim.compare(*pair, "duel", **FEW)) for pair in ((game, listed), (listed, game)))
    assert [there["before"], there["after"]] == [back["after"], back["before"]] == rates


STUDIES = {
    "fight": lambda game: sim.fight(game, "duel", **FEW),
    "adventure": lambda game: sim.adventure(game, "trip", **FEW),
    "compare": lambda game: sim.compare(game, set=FRAIL, **FEW),
    "sweep": lambda game: sim.sweep(game, "duel", vary="constants.edge=1,5,10", **FEW),
    "tune": lambda game: sim.tune(game, "duel", vary="characters.foe.health=40,60,90", win_rate="1%..9%", **FEW),
    "rulings": lambda game: sim.rulings(game, "duel", fights=50),
    "skills": lambda game: sim.skills(game, foes="foe", distance=4, fights=100),
    "weights": lambda game: sim.weights(game, "hero", foes="foe", distance=4, fights=100),
    "replay": lambda game: sim.replay(game, "duel"),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_repeated_command_gives_the_same_result_without_practice_and_names_its_play(name, game, practised):
    first = STUDIES[name](game)
    assert practised
    practised.clear()
    again = STUDIES[name](game)
    assert practised == []
    assert whole(again)[1] == whole(first)[1]
    assert again.meta["play"] == first.meta["play"]
    assert all(stored_play.find_play(each) for each in first.meta["play"])
    assert f"play {first.meta['play'][0]}" in first.to_text()
    assert f"{os.environ['SIM_PRACTICE']} times the usual practice" in first.to_text()


def test_priority_lists_need_no_play(game, practised):
    assert sim.fight(game, "foe", "foe", distance=4, **FEW).meta["play"] == practised == []


@pytest.mark.parametrize("name", ["fight", "adventure"])
def test_replay_repeats_the_examples(name, game, capsys):
    examples = (result := STUDIES[name](game)).rows("examples")
    sim.fight(game, "dream", **FEW)  # which stores a later play
    assert len(examples) > 1
    for example in examples:
        assert play_in_replay(example, capsys) == result.meta["play"]


def play_in_replay(example, capsys):
    """It also checks that the replay ends as the example did."""
    replay = run(example["command"], capsys)
    has_won = replay["tables"]["events"][-1]["text"].startswith(("The party wins", "The party finishes"))
    assert has_won == (example["outcome"] in ("win", "finished", "success"))
    return replay["meta"]["play"]


@pytest.mark.parametrize("against", [None, "baseline.json", "old.toml"])
def test_replay_repeats_both_versions_of_a_compared_fight(against, game, never_settling, capsys):
    Path("old.toml").write_text(GAME)
    if against == "baseline.json":
        sim.baseline(game, fights=10)
    result = sim.compare(game, "duel", against=against, set=FRAIL, **FEW)
    assert [play_in_replay(each, capsys)[0] for each in result.rows("examples")] == result.meta["play"][1:]


@pytest.mark.parametrize("name", ["0123456789ab", "../*", ""])
def test_replay_refuses_a_play_that_is_not_stored(name, game):
    with pytest.raises(sim.InputError, match="no such play is stored"):
        sim.replay(game, "duel", play=name)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def with_arrays(content, **changes):
    np.savez(file := io.BytesIO(), **dict(np.load(io.BytesIO(content))) | changes)
    return file.getvalue()


DAMAGE = {
    "flipped": ("npz", lambda content: content[:5000] + bytes([content[5000] ^ 1]) + content[5001:]),
    "truncated": ("npz", lambda content: content[: len(content) // 2]),
    "empty": ("npz", lambda _: b""),
    "a pickle": ("npz", lambda _: pickle.dumps(Trap())),
    "a pickled array": ("npz", lambda content: with_arrays(content, blocks=np.array([Trap()]))),
    "another version": ("npz", lambda content: with_arrays(content, layout=np.load(io.BytesIO(content))["layout"] + 1)),
    "other weights": ("npz", lambda content: with_arrays(content, weights=-np.load(io.BytesIO(content))["weights"])),
    "truncated index": ("json", lambda content: content[:20]),
    "binary index": ("json", lambda _: b"\xff\x00"),
}


def test_a_damaged_file_is_learned_again_and_mended(game, practised):
    first = whole(STUDIES["fight"](game))
    for name, (suffix, damage) in DAMAGE.items():
        (file,) = play_folder().glob(f"*/*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        for is_learned in (True, False):
            practised.clear()
            assert whole(STUDIES["fight"](game)) == first, name
            assert bool(practised) == is_learned, name
    assert not Path("unpickled").exists()


def test_play_from_an_earlier_version_of_the_store_is_learned_again(game, practised, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored_play, "_STORE_VERSION", 1)
        STUDIES["fight"](game)
    practised.clear()
    STUDIES["fight"](game)
    assert practised


def test_an_unwritable_store_only_means_learning_in_every_run(game, monkeypatch, capsys):
    usual = whole(STUDIES["compare"](game))
    monkeypatch.setenv("SIM_PLAY_DIR", "game.toml")  # a file is in the way
    result = STUDIES["compare"](game)
    assert whole(result) == usual
    assert capsys.readouterr().err.count("Set SIM_PLAY_DIR") == 1
    assert play_in_replay(result.rows("examples")[0], capsys)[0] in result.meta["play"]


def test_what_is_long_unused_is_pruned_and_nothing_else(game):
    sim.fight(game, "duel", **FEW)
    used = set(play_folder().glob("*/*"))
    sim.fight(game, "dream", **FEW)
    stored_play.PlayStore(game).add(shipped_play(), {"a lesson": ""}, {})  # an index with no weights beside it
    (notes := next(iter(used)).with_name("notes.txt")).write_text("mine")
    old = set(play_folder().glob("*/*"))
    for file in old:
        os.utime(file, (0, 0))
    sim.fight(game, "duel", **FEW)
    stored_play.PlayStore(game).add(shipped_play(), {"another lesson": ""}, {})
    assert old & set(play_folder().glob("*/*")) == used | {notes}


def test_a_copy_of_the_starter_has_its_play(practised):
    sim.init("copy")
    for sides in (["ambush"], ["knight@5", "mage@5"]):
        assert sim.fight("copy", *sides, fights=8).meta["play"] == [shipped_play().digest]
    assert practised == []


def test_a_baseline_keeps_its_play(game, practised):
    sim.baseline(game, **FEW)
    for text in (GAME, GAME.replace("hero", "champion").replace("duel", "bout")):
        forget_play()
        practised.clear()
        Path("game.toml").write_text(text)
        result = sim.check("game.toml")
        assert (result.meta["verdict"], result.rows("engine"), practised) == ("pass", [], [])
        assert not any("baseline has no play" in each for each in result.meta["findings"])


def test_check_adapts_the_baselines_play_only_where_an_edit_reaches(game, practised):
    sim.baseline(game, **FEW)
    forget_play()
    practised.clear()
    result = sim.check(game, set={"characters.dreamer.health": 30}, **FEW)
    assert (result.meta["verdict"], result.rows("engine")) == ("fail", [])
    assert {name for names in practised for name in names} == {"dream"}


@pytest.mark.parametrize("weights", ["absent", "damaged", "of one policy"])
def test_a_baseline_without_play_opens_and_says_so(weights, game, practised):
    sim.baseline(game, **FEW)
    content = json.loads(Path("baseline.json").read_text())
    kept = content.pop("play")
    if weights == "damaged":
        content["play"] = {name: each | {"weights": each["weights"][:99]} for name, each in kept.items()}
    if weights == "of one policy":
        (whole_play,) = kept.values()
        one = Play.from_bytes(b64decode(whole_play["weights"])).apart()[0]
        content["play"] = {one.digest: whole_play | {"weights": b64encode(one.to_bytes()).decode()}}
    Path("baseline.json").write_text(json.dumps(content))
    forget_play()
    practised.clear()
    result = sim.check(game)
    assert (result.meta["verdict"], result.rows("engine"), practised) == ("pass", [], [])
    assert "no play that this version can use for 4 scenarios" in result.meta["findings"][-2]
    assert sim.check(game, set={"characters.dreamer.health": 30}, **FEW).meta["verdict"] == "fail"


WARNING = "Warning: Learning did not settle in "


@pytest.mark.parametrize("name", STUDIES)
def test_unsettled_learning_is_a_warning_every_time(name, game, never_settling):
    for _ in range(2):
        (warning,) = STUDIES[name](game).meta["warnings"]
        assert "still gained 7 points" in warning


def test_the_warning_comes_before_any_figure(game, never_settling, capsys):
    result = STUDIES["fight"](game).save("page.html")
    finding = result.meta["findings"][0][:12]
    for text in (result.to_text(), result.to_text("md"), unescape(Path("page.html").read_text())):
        assert text.index(WARNING) < text.index(finding)
    assert main(["fight", "duel", "--fights", "10", "--format", "csv"]) == 0
    assert WARNING in capsys.readouterr().err


def test_a_baseline_keeps_the_warning(game, never_settling):
    sim.baseline(game, fights=10)
    forget_play()
    assert WARNING in sim.check(game).to_text("junit")


@pytest.mark.slow
def test_a_report_learns_before_its_notebooks_and_warns_at_the_top(game, never_settling, monkeypatch):
    sim.baseline(game, fights=10)
    monkeypatch.setenv("SIM_PLAY_DIR", "relative")
    Path("game.toml").write_text(GAME.replace("hero = { health = 60", "hero = { health = 50"))
    result = sim.report("game.toml", levels=1, fights=20)
    assert "as stored in baseline.json" in Path("reports/tweaks.html").read_text()
    indexes = [json.loads(file.read_text()) for file in play_folder().glob("*/*.json")]
    real = [each for each in indexes if any(name and MADE_UP not in name for name in each["lessons"].values())]
    first, of_the_baseline = sorted(real, key=itemgetter("written"))
    assert [first["play"]] == result.meta["play"] and "dream" not in of_the_baseline["lessons"].values()
    assert result.meta["warnings"]
    for page in ("index", "win_rates", "tweaks", "adventures", "replay"):
        text = Path(f"reports/{page}.html").read_text().partition("<body")[2]
        assert text.index(WARNING) < min(text.find(mark) % len(text) for mark in ("<h2", "<table", "<figure", "<ul"))


def test_the_lab_shows_provisional_figures_before_it_adapts(game, never_settling, practised):
    sim.fight(game, "duel", **FEW)
    practised.clear()
    meter = PinMeter()
    meter.compare(sim.load(game), sim.load(game, FRAIL))
    assert (meter.first_look(Pin("duel")).is_provisional, practised) == (True, [])
    last = meter.final(Pin("duel"))
    assert not last.is_provisional and WARNING in f"Warning: {last.warnings[0]}"
    forget_play()
    assert (
        last.figures[0].change["delta"] == win_change(sim.compare(game, "duel", set=FRAIL, fights=last.fights))["delta"]
    )


@pytest.mark.slow
def test_a_skill_that_is_never_worth_using_is_worth_nothing(game, good_play):
    rows = sim.skills(game, "stab", foes="foe", distance=4, fights=3000, cross_check="none").rows("values")
    assert rows[0]["low"] <= 0 <= rows[0]["high"] and rows[0]["uses"] < 0.1
    assert rows[0]["verdict"] in ("weak", "never chosen")


def test_a_study_that_makes_up_fights_goes_on_from_its_own_play_after_an_edit(game, monkeypatch):
    starts, learn = [], Learner.learn

    def noting(self, start, *rest, **options):
        starts.append(start and start.digest)
        return learn(self, start, *rest, **options)

    name = next(iter(sim.load(game).data.characters))
    first = sim.weights(game, name, fights=8)
    monkeypatch.setattr(Learner, "learn", noting)
    sim.weights(game, name, fights=8, set={"rules.max_rounds": 17})
    assert starts[0] == first.meta["play"][-1]


def test_tune_goes_on_with_new_play_when_it_has_many_values(game, never_settling, monkeypatch):
    carry_on, calls = Tuner.carry_on, []
    monkeypatch.setattr(Tuner, "carry_on", lambda *given: calls.append(1) or carry_on(*given))
    idle = [f"characters.dreamer.{key}" for key in ("defense", "morale", "strength", "mind")]
    result = sim.tune(game, "duel", vary=["characters.foe.health=5..90", *idle], win_rate="70%..90%", fights=1_000)
    assert calls
    assert result.meta["reached"]
    assert list(result.meta["values"]) == ["characters.foe.health"]


def duel_course(keep=False):
    lesson = GameVersion(starter()).lesson(Scenario("duel", "knight@5", "mage@5"), USUAL_AGENTS)
    with Runner() as runner:
        return Learner(runner, PlayLog()).learn(shipped_play(), [lesson], keep=keep)


@pytest.mark.parametrize("varies_skills", [False, True])
def test_only_a_study_that_varies_skills_relearns_what_having_one_means(never_settling, varies_skills):
    start, learned = shipped_play(), duel_course(keep=varies_skills).play
    known = start.rows_of_known_skills()
    assert learned.digest != start.digest
    assert np.array_equal(learned.weights[:, 0, known], start.weights[:, 0, known]) != varies_skills


@pytest.mark.parametrize(("first_gain", "rounds"), [(0.1, 2), (0.3, 3)])
def test_one_quiet_round_does_not_end_practice_after_a_large_gain(monkeypatch, first_gain, rounds):
    def practise(self, play, lessons, schedule, decisions, number):
        gain = 0.0 if number else first_gain
        return play, learner.Gains(1_000 * np.array([[1, gain, gain * gain]]))

    monkeypatch.setattr(Learner, "practise", practise)
    assert len(duel_course().rounds) == rounds
