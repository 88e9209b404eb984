"""What a tweak changes, held against exact solutions and against the fights themselves."""

import shlex
import subprocess

import icepool
import pytest
from exact_duels import FIVE_POINTS, RESHUFFLES, duel
from helpers import CASES, figure, starter

import sim
from sim.cli.main import main
from sim.execution.runner import Runner
from sim.game.editing.parameters import current_value
from sim.game.loading.sources import dotted
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion
from sim.stats.paired import holm
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.suite import suite_of

DUELS = CASES / "duels.toml"


def row_of(result, metric, scenario=None):
    return next(r for r in result.rows("changes") if r["metric"] == metric and scenario in (None, r["scenario"]))


def test_a_difference_agrees_with_the_exact_duels():
    result = sim.compare(DUELS, "duel", set={"constants.keenness": 1}, fights=40_000)
    for metric, old, new in zip(("win_rate", "rounds"), duel(), duel(sword_bonus=3), strict=True):
        row = row_of(result, metric)
        assert row["delta"] == pytest.approx(new - old, abs=row["high"] - row["low"])
        assert row["delta"] == pytest.approx(row["after"] - row["before"])
    assert row_of(result, "win_rate")["verdict"] == "changed"
    assert result.rows("edits") == [{"path": "constants.keenness", "before": "0", "after": "1"}]


@pytest.mark.slow
def test_its_intervals_cover_the_exact_difference_about_95_times_in_100():
    before, after = sim.load(DUELS), sim.load(DUELS, set=FIVE_POINTS)
    exact = duel(raider_health=67)[0] - duel()[0]
    rows = [row_of(sim.compare(before, after, "duel", fights=400, seed=seed), "win_rate") for seed in range(100)]
    assert 89 <= sum(row["low"] <= exact <= row["high"] for row in rows) <= 99


def test_both_versions_play_the_fights_that_fight_plays():
    """The tactical agent may adapt in `compare`, and so play otherwise. test_learned_play.py covers that."""
    tweak = {"weapons.longsword.stamina": 11}
    result = sim.compare(starter(), "skirmish", set=tweak, fights=300, seed=4, agent="random")
    for key, game in (("before", starter()), ("after", starter(**tweak))):
        alone = sim.fight(game, "skirmish", fights=300, seed=4, agent="random")
        assert row_of(result, "win_rate")[key] == pytest.approx(figure(alone, "win"))
        assert row_of(result, "rounds")[key] == pytest.approx(alone.rows("summary")[0]["rounds"])
        assert row_of(result, "any_death")[key] == pytest.approx(alone.rows("summary")[0]["any_death"])
        uses = next(r for r in result.rows("changes") if (r["character"], r["skill"]) == ("knight", "attack"))
        assert uses[key] == pytest.approx(figure(alone, "knight.attack.uses"))


def test_shared_luck_cuts_the_variance_of_a_small_tweak():
    row = row_of(sim.compare(DUELS, "duel", set={"characters.raider.health": 68}, fights=5_000), "win_rate")
    apart = (row["before"] * (1 - row["before"]) + row["after"] * (1 - row["after"])) / 5_000
    assert apart / ((row["high"] - row["low"]) / 2 / 1.96) ** 2 > 5


def test_a_tweak_that_no_fight_touches_gives_exactly_zero():
    result = sim.compare(DUELS, set={"weapons.spear.damage": "9d6"})
    assert {(r["delta"], r["low"], r["high"], r["verdict"]) for r in result.rows("changes")} == {
        (0, 0, 0, "not exercised")
    }
    assert "not exercised" in result.meta["findings"][0]


def test_an_edit_that_an_unused_entry_only_inherits_is_not_called_unexercised():
    game = sim.load(DUELS, {"weapons.spare_axe.like": "axe"})
    result = sim.compare(game, "duel", set={"weapons.axe.damage": "3d6"}, fights=200)
    assert (len(result.rows("edits")), result.meta["unexercised"]) == (2, [])


def test_a_fight_won_every_time_still_shows_the_cost():
    result = sim.compare(DUELS, "cellar", set={"weapons.bite.damage": "1d4 + 3"})
    assert (row_of(result, "win_rate")["before"], row_of(result, "win_rate")["after"]) == (1, 1)
    assert row_of(result, "health_lost")["verdict"] == "changed"
    assert "health lost" in " ".join(result.meta["findings"])


def test_the_reshuffles_change_no_chance():
    for tweak in RESHUFFLES:
        for text, die in zip(tweak.values(), (icepool.d8 + 2, 2 @ icepool.d6 + 3), strict=True):
            found = {row["value"]: row["probability"] for row in sim.odds(text).rows("distribution")}
            assert found == pytest.approx({value: float(die.probability(value)) for value in die.outcomes()})


@pytest.mark.parametrize(("fights", "verdict"), [(200, "inconclusive"), (20_000, "negligible")])
def test_new_luck_alone_is_negligible_once_there_are_fights_enough(fights, verdict):
    assert row_of(sim.compare(DUELS, "duel", set=RESHUFFLES[1], fights=fights), "win_rate")["verdict"] == verdict


@pytest.mark.slow
def test_every_figure_of_a_comparison_shares_one_correction(monkeypatch):
    families = []
    monkeypatch.setattr(changes, "holm", lambda doubts: families.append(len(doubts)) or holm(doubts))
    result = sim.compare(starter(), levels=1, set={"constants.regain_percent": 49}, fights=20)
    judged = [row for row in result.rows("changes") + result.rows("standings") if row["low"] < row["high"]]
    assert families == [len(judged)]


def test_the_precision_is_reached_on_any_number_of_workers():
    one, two = (sim.compare(DUELS, set=FIVE_POINTS, workers=workers) for workers in (1, 2))
    assert one.rows("changes") == two.rows("changes")
    assert all(r["high"] - r["low"] <= 0.02 for r in one.rows("changes") if r["metric"] == "win_rate")


def _numbers(value, place=()):
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(inner, (*place, key))
    else:
        yield place


@pytest.mark.slow
def test_a_scenario_that_is_skipped_would_have_played_the_same():
    """Each rule and constant, and a spread of the other numbers, is changed in turn."""
    game = starter()
    tree = game.data.model_dump(by_alias=True, warnings=False, exclude={"assumptions", "format", "targets"})
    paths = [dotted(place) for place in _numbers(tree)]
    wide = [path for path in paths if path.startswith(("rules.", "constants."))]
    stated = [dotted(place) for place in _numbers(game.tree) if place[0] in ("skills", "conditions", "weapons")]
    scenarios = [
        scenario for scenario in suite_of(game, [5]) if scenario.name in ("ledge", "crypt", "hexer@5 v warden@5")
    ]
    usual, skipped = GameVersion(game), 0

    def played(version, scenario):
        return sim.fight(version, scenario.party, scenario.foes, fights=3).rows("fighters")

    expected = {scenario: played(game, scenario) for scenario in scenarios}
    for number, path in enumerate(wide + stated[::40]):
        scenario = scenarios[number % len(scenarios)]
        if type(value := current_value(game, path)) is int:
            try:
                tweaked = sim.load(game, {path: 2 * value + 1})
                same = GameVersion(tweaked).fingerprint(scenario) == usual.fingerprint(scenario)
            except sim.InputError:
                continue
            skipped += same
            assert not same or played(tweaked, scenario) == expected[scenario], path
    assert skipped > 10


@pytest.mark.parametrize(
    "tweak",
    [
        {"skills.parry.stamina": 9},
        {"skills.leap": {"like": "jump", "combat_action": True}},
    ],
)
def test_versions_that_share_a_record_count_the_same_skills_in_it(tweak):
    usual, other = GameVersion(starter()), GameVersion(starter(**tweak))
    scenarios = [scenario for scenario in suite_of(usual.game, [1]) if scenario.kind == "fight"]
    shared = [scenario for scenario in scenarios if usual.fingerprint(scenario) == other.fingerprint(scenario)]
    assert bool(shared) == ("skills.leap" not in tweak)
    with Runner() as runner:
        store = ResultStore(runner, RunOptions(2, None, 1, 1, ("scripted", "scripted")), 1)
        store.fill((usual, scenario, 1) for scenario in scenarios)
        before = [store.results_of(usual, scenario).blocks.skills for scenario in shared]
        store.fill((other, scenario, 2) for scenario in shared)
    assert [store.results_of(usual, scenario).blocks.skills for scenario in shared] == before


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The duels in git and in a baseline, and then edited."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    for folder in (tmp_path, tmp_path / "old"):
        (folder / "game.toml").write_text(DUELS.read_text())
    for words in ("init -q", "add game.toml", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *words.split()], check=True)
    sim.baseline(tmp_path, fights=10)
    (tmp_path / "game.toml").write_text(DUELS.read_text().replace("keenness = 0", "keenness = 1"))
    return tmp_path


@pytest.mark.parametrize("against", ["HEAD", "old", "baseline.json"])
def test_each_source_gives_the_same_changes_and_a_fight_to_replay(repository, against, capsys):
    files = {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()}
    result = sim.compare(None, "duel", against=against, fights=200)
    assert result.rows("changes") == sim.compare(DUELS, "duel", set={"constants.keenness": 1}, fights=200).rows(
        "changes"
    )
    assert [row["outcome"] for row in result.rows("examples")] == ["loss", "win"]
    for row, ending in zip(result.rows("examples"), ("The party loses", "The party wins"), strict=True):
        assert main(shlex.split(row["command"])[1:]) == 0
        assert ending in capsys.readouterr().out
    assert files == {file: file.read_bytes() for file in repository.rglob("*") if file.is_file()}


def test_the_page_starts_with_the_verdict(repository):
    assert main(["compare", "--against", "HEAD", "--fights", "200", "--out", "tweak.html"]) == 0
    html = (repository / "tweak.html").read_text(encoding="utf-8")
    assert html.index("The tweak changes") < html.index("<svg") < html.index("Values that differ")
    assert "<script src" not in html


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare", "nothing to compare"),
        ("compare --against no-such-thing", "no such revision"),
        ("compare --against=--all", "no such revision"),
        ("compare --against lost.json", "lost.json: cannot be read"),
        ("compare --against HEAD --tolerance 5", "--tolerance 5"),
        ("compare duel --against HEAD --levels 3", "--levels is for the whole suite"),
        ("compare --against HEAD --distance 5", "for one scenario"),
        ("compare --against HEAD --fights 20000000", "the limit here"),
    ],
)
def test_bad_input(repository, line, message, capsys):
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err
