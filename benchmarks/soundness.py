"""Whether figures under learned play can be relied on: their intervals, and changes whose direction is known."""

from collections import Counter
from random import Random
from statistics import fmean, median

import numpy as np
from matches import BUILDS, GAME, LEVELS
from measuring import show

import sim
from sim.execution.runner import Runner
from sim.game import limits
from sim.game.player_options import learnable
from sim.simulation.fights.results import play_for_results
from sim.simulation.fights.simulator import Simulator
from sim.simulation.learning.learner import Learner
from sim.simulation.run_options import USUAL_AGENTS, PlayLog, RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.policies import ByPolicy, rate_of
from sim.studies.fight.study import FIGHTS

DUELS = (("knight@5", "berserker@5"), ("archer@1", "duelist@1"))
TWEAKS = ({"weapons.longsword.stamina": 10}, {"skills.parry.stamina": 15}, {"weapons.greataxe.penetration": 1})
LEARNING_SEEDS, DRAWS, GAMES = 6, 2_000, 12


def _show_widths(what, rows, target):
    widths = [50 * (row["high"] - row["low"]) for row in rows]
    show(f"half-width of {what}: median, and widest", f"{median(widths):.1f}, {max(widths):.1f}", target)


def widths_and_timeouts():
    duels = [
        row for row in sim.matrix(GAME, levels=LEVELS, fights=FIGHTS).rows("matchups") if row["party"] < row["foes"]
    ]
    _show_widths("a duel", duels, "<= 2")
    encounters = [sim.fight(GAME, name).rows("outcomes") for name in GAME.data.encounters]
    _show_widths("an encounter", [rows[0] for rows in encounters], "<= 4")
    changes = (sim.compare(GAME, *DUELS[0], set=tweak).rows("changes") for tweak in TWEAKS)
    _show_widths("a tweak's change", [row for rows in changes for row in rows if row["metric"] == "win_rate"], "<= 2")
    timeouts = [row["timeout_rate"] for row in duels] + [rows[-1]["rate"] for rows in encounters]
    show("timeouts: mean, and most in one scenario", f"{fmean(timeouts):.2%}, {max(timeouts):.1%}", "< 1%")


def coverage():
    """Many policies learn a duel from nothing. Their mean is the truth, and each interval is from a few of them."""
    version, luck, each = GameVersion(GAME), np.random.default_rng(1), FIGHTS // limits.POLICIES
    for sides in DUELS:
        scenario, scores = Scenario("duel", *sides), []
        for seed in range(1, LEARNING_SEEDS + 1):
            with Runner(RunOptions.read().workers) as runner:
                play = Learner(runner, PlayLog(), seed).learn(None, [version.lesson(scenario, USUAL_AGENTS)]).play
            played = play_for_results(Simulator(version.packed(scenario, USUAL_AGENTS), play), seed, 1, 4 * FIGHTS)
            scores += played.score().means.tolist()
        wins = luck.binomial(each, luck.choice(scores, (DRAWS, limits.POLICIES)))
        estimates = [rate_of(ByPolicy(row, np.full(limits.POLICIES, each))) for row in wins]
        covered = fmean(estimate.low <= fmean(scores) <= estimate.high for estimate in estimates)
        show(f"{' v '.join(sides)}, learned from nothing: coverage", f"{covered:.1%}", ">= 93%")
        show("its median half-width", f"{100 * median(estimate.half_width for estimate in estimates):.1f}", "<= 2")


def _generated(luck):
    """Two of the starter's builds with six skills each, drawn at random, and one more skill for the first."""
    data, (hero, foe), tables = GAME.data, luck.sample(BUILDS, 2), {}
    skills = [name for name in learnable(GAME) if not (data.skills[name].upgrades_from or data.skills[name].requires)]
    for name in (foe, hero):
        *known, spare = luck.sample(skills, 7)
        tables |= {f"characters.{name}.{key}": value for key, value in (("npc", True), ("skills", known))}
    tables["skills.unusable"] = {"stamina": 1, "seconds": 1, "usable_if": "round > 999", "effects": [{"damage": "9"}]}
    tables["encounters.crowd"] = {"party": [f"{hero}@6"], "foes": [f"{foe}@1:3"]}
    weapon = data.characters[hero].weapons[0]
    tables["weapons.own"] = {"like": weapon}
    tables[f"characters.{hero}.weapons"] = ["own"]
    duel = f"{hero}@5", f"{foe}@5"
    return sim.load(GAME, tables), {
        "one more skill": (duel, {f"characters.{hero}.skills": [*known, spare]}),
        "a better weapon": (duel, {"weapons.own.damage": f"{data.weapons[weapon].damage} + 1"}),
        "one foe fewer": (["crowd"], {"encounters.crowd.foes": [f"{foe}@1:2"]}),
        "an unusable skill": (duel, {f"characters.{hero}.skills": [*known, "unusable"]}),
    }


def generated_games():
    wrong = Counter()
    for seed in range(GAMES):
        game, edits = _generated(Random(seed))
        hero = edits["one more skill"][0][0]
        (mirror,) = sim.matrix(game, hero.partition("@")[0], levels=[5]).rows("matchups")
        wrong["a mirror is uneven"] += not mirror["low"] <= 0.5 <= mirror["high"]
        for name, (sides, edit) in edits.items():
            (row,) = (row for row in sim.compare(game, *sides, set=edit).rows("changes") if row["metric"] == "win_rate")
            is_idle = name == "an unusable skill"
            wrong[f"{name} {'matters' if is_idle else 'hurts'}"] += row["high"] < 0 or (is_idle and row["low"] > 0)
    for name, count in wrong.items():
        show(f"generated games in which {name}, beyond the interval", f"{count} of {GAMES}", "1 in 20")
