"""Seeds, threads, precision and statistics."""

import os
import subprocess
import sys

import pytest
from helpers import CASES, case_game, events, figure, starter
from made_up_play import without_practice
from scipy import stats

import sim
from sim.execution import scheduler
from sim.game.player_options import player_builds

DUEL = case_game(rules={"max_rounds": 100})


def tables(result):
    return {name: result.rows(name) for name in result.contents}


@pytest.mark.parametrize("encounter", starter().data.encounters)
@pytest.mark.parametrize("agent", ["scripted", "random"])
@pytest.mark.slow
def test_workers_and_chunks_change_nothing(encounter, agent, monkeypatch):
    alone = sim.fight(starter(), encounter, fights=150, workers=1, agent=agent)
    monkeypatch.setattr(scheduler, "LONGEST_CHUNK", 3)
    assert tables(sim.fight(starter(), encounter, fights=150, workers=5, agent=agent)) == tables(alone)


def test_precision_stops_at_the_same_fight_for_any_workers():
    one, many = (sim.fight(DUEL, "soldier", "raider", precision="0.5%", workers=n) for n in (1, 3))
    win = one.rows("outcomes")[0]
    assert tables(one) == tables(many)
    assert 0.0044 < (win["high"] - win["low"]) / 2 <= 0.005
    assert tables(sim.fight(DUEL, "soldier", "raider", fights=one.meta["fights"])) == tables(one)


def test_precision_plays_a_thousand_fights_at_least():
    assert sim.fight(case_game(), "hero", "foe", precision=0.1).meta["fights"] == 1000


def test_fights_caps_precision_and_says_so():
    result = sim.fight(DUEL, "soldier", "raider", precision="0.1%", fights=2000)
    assert result.meta["fights"] == 2000
    assert "before reaching the precision" in result.meta["notes"][0]


def test_neighbouring_seeds_share_no_fights():
    def stories(seed):
        replays = (sim.replay(DUEL, "soldier", "raider", fight=n, seed=seed) for n in range(1, 16))
        return {tuple(row["text"] for row in replay.rows("events")) for replay in replays}

    assert len(stories(1) | stories(2)) == 30


def test_a_tweak_that_no_fight_touches_changes_nothing(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.02")
    before, after = (
        sim.fight(game, "knight", "cleric", fights=300)
        for game in (starter(), starter(**{"skills.fireball.stamina": 1}))
    )
    assert before.rows("fighters") == after.rows("fighters")


def test_two_versions_share_their_luck():
    def rolls(game):
        return [row["roll"] for row in events(sim.replay(game, "soldier", "raider", distance=5), "damage")]

    assert rolls(DUEL)[:10] == rolls(sim.load(DUEL, set={"armor.chain.defense": 3}))[:10]


def test_the_order_of_a_side_decides_nothing():
    def result(party):
        placed = [{"who": name, "at": [int(name == "raider"), 0]} for name in party]
        encounter = {"party": placed, "foes": [{"who": "soldier@9", "at": [4, 0]}]}
        game = sim.load(DUEL, set={"encounters.it": encounter, "rules.initiative": 1})
        return sim.fight(game, "it", fights=2000).rows("outcomes")

    assert result(["soldier", "raider"]) == result(["raider", "soldier"])


@pytest.mark.parametrize("agent", ["tactical", "random"])
@pytest.mark.parametrize("side", [*(f"{build}@3" for build in player_builds(starter())), "knight,mage,goblin:2"])
@pytest.mark.slow
def test_mirror_matches_are_fair(side, agent):
    with without_practice():
        result = sim.fight(starter(), side, side, fights=3000 if agent == "tactical" else 1500, agent=agent)
    wins, losses = (row["count"] for row in result.rows("outcomes")[:2])
    assert stats.binomtest(wins, wins + losses).pvalue > 0.001


def test_the_examples_replay_as_advertised():
    result = sim.fight(DUEL, "soldier", "raider", fights=60)
    replays = {n: sim.replay(DUEL, "soldier", "raider", fight=n) for n in range(1, 61)}

    def margin(number):
        health = {"soldier": 66, "raider": 69} | {
            row["target"]: row["health"] for row in events(replays[number], "damage")
        }
        return health["soldier"] / 66 - health["raider"] / 69

    examples = {row["example"]: row for row in result.rows("examples")}
    assert all(replays[row["fight"]].meta["outcome"] == row["outcome"] for row in examples.values())
    assert margin(examples["best"]["fight"]) == pytest.approx(max(map(margin, replays)), abs=0.01)
    assert margin(examples["worst"]["fight"]) == pytest.approx(min(map(margin, replays)), abs=0.01)
    assert figure(result, examples["typical"]["outcome"]) >= 0.5
    assert figure(result, "win") == sum(replay.meta["outcome"] == "win" for replay in replays.values()) / 60


def test_a_replay_longer_than_one_window_is_whole():
    replay = sim.replay(case_game(foe={"defense": 10}, rules={"max_rounds": 1000}), "hero", "foe", distance=5)
    assert [row["round"] for row in events(replay, "damage")] == [n for n in range(1, 1001) for _ in range(3)]


@pytest.mark.parametrize(
    ("hero", "ending"),
    [({}, "time"), ({"stamina": 9}, "stamina"), ({"priority": []}, "choice"), ({"turn_seconds": 2.5}, "time")],
)
def test_what_ends_a_turn(hero, ending):
    row = sim.fight(case_game(hero=hero), "hero", "foe", distance=5, fights=5).rows("turns")[0]
    assert row[f"ended_by_{ending}"] == 1


def test_anyone_falling_is_counted_by_side():
    game = case_game(foe={"health": 10}, characters={"tank": {"like": "foe", "health": 900}})
    (row,) = sim.fight(game, "hero", "foe,tank", distance=3, fights=200).rows("summary")
    assert row["any_death"] == 0
    assert row["any_foe_death"] == row["anyone_falls"] > 0.5


def test_the_limit_on_activations_names_the_skill():
    game = case_game(hero={"skills": ["poke"], "priority": ["poke"]}, skills={"poke": {"effects": [{"damage": "1"}]}})
    notes = sim.fight(game, "hero", "foe", distance=5, fights=2).meta["notes"]
    assert any("hero's poke ran into the limit of 100" in note for note in notes)


def test_sixty_four_fighters_and_a_thousand_skills(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.01")
    skills = {f"s{n}": {"stamina": 5, "seconds": 1, "radius": 500, "effects": [{"damage": n % 7}]} for n in range(1000)}
    game = case_game(skills=skills, hero={"skills": list(skills)}, foe={"health": 12})
    result = sim.fight(game, "hero", "foe:63", distance=5, fights=3, agent="tactical,scripted")
    health = [row["health_left"] for row in result.rows("fighters")]
    assert health[0] == 1000
    assert health[1] < 12
    assert health[1:] == [health[1]] * 63
    assert len(result.rows("skills")) == 1000 + 64 * 7


def test_matrix_scores_agree_with_fights():
    game = sim.load(DUEL, set={"rules.max_rounds": 4})
    rows = {(row["party"], row["foes"]): row for row in sim.matrix(game, levels=[4], fights=3000).rows("matchups")}
    duel = sim.fight(game, "soldier@4", "raider@4", fights=3000)
    assert 0.05 < figure(duel, "timeout") < 0.95
    assert rows["soldier", "raider"]["rate"] == pytest.approx(figure(duel, "win") + figure(duel, "timeout") / 2)
    assert rows["raider", "soldier"]["rate"] == pytest.approx(1 - rows["soldier", "raider"]["rate"])


def test_matrix_plays_both_ways_when_the_agents_differ():
    rows = sim.matrix(DUEL, fights=300, agent="tactical,random").rows("matchups")
    assert len(rows) == 4
    assert all(row["rate"] > 0.8 for row in rows)


@pytest.mark.slow
def test_the_engine_plays_the_same_fight_without_compiling():
    """The compiled run comes first, and stores the play that both use."""
    sides = ["soldier", "raider", "--game", str(CASES / "game.toml"), "--set", "rules.max_rounds=100"]
    command = [sys.executable, "-m", "sim", "replay", *sides, "--agent", "tactical,casual"]
    compiled, plain = (
        subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": off}, capture_output=True, check=True).stdout
        for off in "01"
    )
    assert b"soldier" in compiled
    assert plain == compiled
