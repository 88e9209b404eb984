"""Every study allows for the spread between policies, and stops when that is all that is left.

Priority lists stand in for learned play here. Each "policy" gives the party's first fighter a different health.
"""

import zlib

import numpy as np
import pytest
from every_study import DUELS, KEEN, whole
from helpers import CASES
from scipy import stats

import sim
from sim.agents.learning.play import Play
from sim.engine.state.book import Book
from sim.engine.state.codes import Fact
from sim.game.limits import POLICIES
from sim.jit.records import view
from sim.simulation import adventures
from sim.simulation.fights import packed_scenario, roster_runs
from sim.simulation.fights.simulator import Simulator
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import wilson

SAID = "The spread between the learned policies limits"
FINE = {"precision": "0.05%"}  # four million fights, for the dice alone


@pytest.fixture
def quirks(monkeypatch):
    """A policy's quirk changes with the game and the build, so it does not cancel out of a difference."""
    play, untrained = Simulator.play, Play.untrained(POLICIES)

    def quirky(self, seed, first, count, step=1):
        self.use(self._play or untrained)  # which priority lists never read
        book = view(Book, self.memory[0])
        facts = book.builds[book.entrants[0].build].facts
        key = f"{self.packed.game.digest} {book.entrants[0].build} {len(self.skills)}"
        extra = np.random.default_rng(zlib.crc32(key.encode())).permutation(POLICIES) * 3
        numbers, usual = range(first, first + count * step, step), int(facts[Fact.MAX_HEALTH])
        for place, number in enumerate(numbers[: POLICIES if step == 1 else 1]):
            own = numbers[place::POLICIES] if step == 1 else numbers
            facts[Fact.MAX_HEALTH] = usual + extra[number % POLICIES]
            play(self, seed, own.start, len(own), own.step)
        facts[Fact.MAX_HEALTH] = usual

    monkeypatch.setattr(Simulator, "play", quirky)
    for module in (packed_scenario, roster_runs, adventures):
        monkeypatch.setattr(module, "policies_of", lambda agents: POLICIES)


def says_so(result):
    return any(SAID in text for text in result.meta["findings"] + result.meta["notes"])


def width(row, name=""):
    return row[f"{name}high"] - row[f"{name}low"]


@pytest.mark.parametrize(
    ("agents", "policies"),
    [(("scripted", "random"), 1), (("scripted", "tactical"), POLICIES), (("casual", "random"), POLICIES)],
)
def test_only_learned_play_has_policies(agents, policies):
    assert GameVersion(DUELS).packed(Scenario("duel", "duel"), agents).policies == policies


def test_without_policies_a_rate_has_wilsons_interval():
    win = sim.fight(DUELS, "duel", fights=1_000).rows("outcomes")[0]
    assert (win["low"], win["high"]) == wilson(win["count"], 1_000)


def test_a_fights_intervals_are_those_of_each_policys_own_means(quirks):
    options, scenario = RunOptions(16_003), Scenario("duel", "duel")
    with options.runner("test") as runner:
        (store := ResultStore(runner, options)).fill([(version := GameVersion(DUELS), scenario, options.fights)])
    played = store.results_of(version, scenario)
    result = sim.fight(DUELS, "duel", fights=options.fights)
    for values, row, name in (
        (played.results["outcome"] == 0, result.rows("outcomes")[0], ""),
        (played.results["rounds"], result.rows("summary")[0], "rounds_"),
        (played.results["party_fell"], result.rows("fighters")[0], "death_rate_"),
    ):
        means = [values[policy::POLICIES].mean() for policy in range(POLICIES)]
        assert width(row, name) == pytest.approx(2 * stats.t.isf(0.025, POLICIES - 1) * stats.sem(means), rel=0.05)
    assert played.by_policy.uses.sum(axis=0).tolist() == played.blocks.uses.sum(axis=0).tolist()
    assert played.by_policy.turns.sum(axis=0).tolist() == played.blocks.turns.sum(axis=0).tolist()


@pytest.mark.parametrize(
    "study",
    [
        lambda **how: sim.fight(DUELS, "duel", **how),
        lambda **how: sim.matrix(DUELS, fights=20_000, **how),  # a quirk helps both sides of a mirror
        lambda **how: sim.compare(DUELS, "duel", set=KEEN, **how),
        lambda **how: sim.sweep(DUELS, "duel", vary="constants.keenness=0..1", **how),
    ],
)
def test_a_precision_that_the_policies_forbid_stops_early_and_says_so(quirks, study):
    one, many = (study(workers=workers, **FINE) for workers in (1, 3))
    assert one.meta["fights"] < 50_000
    assert says_so(one)
    assert whole(one) == whole(many)


def test_ablations_stop_early_and_say_so(quirks):
    assert says_so(sim.weights(DUELS, "soldier", precision="2%", agent="random", foes="raider"))
    planted = sim.load(CASES / "planted.toml")
    result = sim.skills(planted, "meteor", foes="brute", distance=5, precision="1%", cross_check="none")
    assert any(SAID in note and "the worth of meteor" in note for note in result.meta["notes"])


def test_check_stops_when_more_fights_could_not_decide(quirks):
    result = sim.check(DUELS, against=CASES / "baseline-format-1.json", set={"armor.chain.weight": 41})
    unclear = [row for row in result.rows("changes") if row["verdict"] == "inconclusive"]
    assert result.meta["verdict"] == "inconclusive"
    assert says_so(result)
    assert "play more" not in result.meta["findings"][0]
    assert all(row["limited_by_policies"] and row["fights"] < 64_000 for row in unclear)


def test_quirks_are_not_called_a_change_and_an_unreachable_edit_is_exactly_zero(quirks):
    result = sim.compare(DUELS, set={"weapons.bite.stamina": 4, "characters.rat.health": 31}, fights=8_000)
    untouched = [row for row in result.rows("changes") if row["scenario"] != "cellar"]
    assert {(row["delta"], row["low"], row["high"]) for row in untouched} == {(0, 0, 0)}
    rows = sim.compare(DUELS, "duel", set={"armor.chain.weight": 41}, fights=8_000).rows("changes")
    assert {row["metric"] for row in rows if row["limited_by_policies"]} >= {"win_rate", "rounds", "skill_use"}
    assert "changed" not in {row["verdict"] for row in rows}


def test_standings_and_ratings_allow_for_the_policies(quirks):
    result = sim.matrix(DUELS, fights=20_000)
    duel = next(row for row in result.rows("matchups") if row["party"] != row["foes"])
    assert width(duel) > 0.05
    assert [width(row) for row in result.rows("standings")] == pytest.approx([width(duel)] * 2)
    assert result.rows("ratings")[-1]["rate"] - result.rows("ratings")[-1]["low"] > 0.025


def test_an_adventure_counts_its_trials_by_policy(monkeypatch):
    """Under one policy the party starts every fight with 1 health."""
    start = Simulator.set_starting_party

    def weakened(self, slots, parties):
        start(self, slots, np.where((slots % POLICIES == 0)[:, None, None], 1, parties))

    monkeypatch.setattr(Simulator, "set_starting_party", weakened)
    monkeypatch.setattr(adventures, "policies_of", lambda agents: POLICIES)
    game = sim.load(DUELS, set={"adventures.raid": {"party": ["soldier"], "steps": [{"fight": "cellar"}]}})
    result = sim.adventure(game, "raid", **FINE)
    assert result.meta["trials"] == 1_000
    assert says_so(result)
    assert result.rows("outcomes")[0]["low"] < 0.6
    assert width(result.rows("steps")[0], "success_") > 0.3
