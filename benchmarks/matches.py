"""The tactical agent against priority lists, other agents, and a learner that practises against it alone."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from statistics import fmean

import numpy as np
from measuring import show

import sim
from sim.agents.learning.gradients import BATCH, Trainer
from sim.agents.learning.play import Play
from sim.agents.learning.settings import FROM_NOTHING, REFINING
from sim.common.files import STARTER, STARTER_PLAY
from sim.engine.choices.choice_list import Manner
from sim.engine.state.codes import Occasion
from sim.game.player_options import player_builds
from sim.jit.records import allocate, view
from sim.simulation.fights.results import play_for_results
from sim.simulation.fights.simulator import Simulator
from sim.simulation.learning.stored_play import shipped_play
from sim.simulation.run_options import USUAL_AGENTS
from sim.simulation.scenarios import GameVersion, Scenario

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests" / "support"))
from play_cases import HELD_OUT_CASES, PLAY_CASES, TOLERANCE, read_cases, win_rate_and_goal  # noqa: E402

GAME = sim.load(STARTER)
BUILDS, LEVELS = player_builds(GAME), (1, 5, 10)
MIRRORS = [(build, level) for build in BUILDS for level in LEVELS]
BOTH_AGENTS = "4d55b5b"  # a commit that has both the learning agent and the hand-written one of version 0.4
EXPLOITERS_DECISIONS = 2_000_000


def puzzles():
    for name, file, target in (("puzzles", PLAY_CASES, "all"), ("held-out puzzles", HELD_OUT_CASES, ">= 28")):
        results = {case: win_rate_and_goal(keys) for case, keys in read_cases(file).items()}
        short = {case: figures for case, figures in results.items() if figures[0] < figures[1] - TOLERANCE}
        show(f"{name} passed", f"{len(results) - len(short)} of {len(results)}", target)
        for case, (rate, goal) in short.items():
            print(f"    {case}: {rate:.1%} for {goal:.1%}")


def _with_todays_network(learning):
    """Edits that commit's learning agent, in the folder `learning`, so that it reads today's play."""

    def edit(name, *changes):
        text = (learning / name).read_text(encoding="utf-8")
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (learning / name).write_text(text, encoding="utf-8")

    for name in ("rows.py", "settings.py"):
        shutil.copy(ROOT / "sim" / "agents" / "learning" / name, learning)
    edit("rows.py", ("len(Manner)", str(len(Manner))), ("len(Occasion)", str(len(Occasion))))
    sizes = '    "condition": rows.CONDITION.size,\n'
    kit = "' + '.join([*sheet.weapons, *sheet.character.armor])"
    edit("play.py", (sizes, f'{sizes}    "resource": rows.RESOURCE.size,\n'), ("sheet.name", kit))
    anyone = "    note(evaluation, rows.ANYONE + role, 1.0)\n"
    attributes = """    for attribute in range(5):
        stat = build.facts[Fact.ATTRIBUTE + attribute]
        note(evaluation, rows.ATTRIBUTES + 2 * attribute + role, _KNOWN * stat / (abs(stat) + 8.0))
"""
    edit("features.py", (anyone, anyone + attributes))


def against_the_previous_agent():
    """Runs today's starter and its play in a checkout of that commit, whose engine has no zones or lines of sight."""
    archive = subprocess.run(["git", "archive", BOTH_AGENTS], cwd=ROOT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        for own in (STARTER, STARTER_PLAY):
            shutil.copytree(own, Path(folder, "data", own.name), dirs_exist_ok=True)
        Path(folder, "data", STARTER.name, "battlefields.toml").write_text("format = 1", encoding="utf-8")
        _with_todays_network(Path(folder, "sim", "agents", "learning"))
        script = Path(__file__).with_name("previous_agent.py")
        subprocess.run([sys.executable, script], env=os.environ | {"PYTHONPATH": folder}, check=True)


def _mirror_scores(agents, fights):
    scores, timeouts = {}, 0
    for seed, (build, level) in enumerate(MIRRORS):
        result = sim.fight(GAME, *[f"{build}@{level}"] * 2, agent=agents, fights=fights, seed=seed)
        win, _, draw, timeout = (row["rate"] for row in result.rows("outcomes"))
        scores[build, level], timeouts = win + (draw + timeout) / 2, timeouts + timeout / len(MIRRORS)
    return scores, timeouts


def _show_gains(what, scores):
    gains = {build: 100 * fmean(scores[build, level] - 0.5 for level in LEVELS) for build in BUILDS}
    show(f"points that {what} gains in mirrors", f"{fmean(gains.values()):.1f}", "<= 5")
    show("the most with one build", f"{max(gains.values()):.1f}", "<= 10")
    print("   ", ", ".join(f"{build} {gain:.0f}" for build, gain in gains.items()))


def against_weaker_agents():
    for agent in ("random", "casual"):
        scores, _ = _mirror_scores(f"tactical,{agent}", 1_000)
        show(f"score against {agent}, in mirrors", f"{fmean(scores.values()):.1%}")


def against_search():
    scores, timeouts = _mirror_scores("search:128,tactical", 120)
    _show_gains("search:128", scores)
    show("timeouts in those fights", f"{timeouts:.1%}", "< 1%")


def _exploit(number):
    """A learner starts from nothing, and practises against one of the shipped policies, which does not change."""
    build, level = MIRRORS[number]
    packed = GameVersion(GAME).packed(Scenario("mirror", *[f"{build}@{level}"] * 2), USUAL_AGENTS)
    policies = shipped_play().apart()
    opponent = policies[number % len(policies)]
    both = Play.joined([Play.untrained(1, number).with_blocks(opponent.blocks), opponent])
    simulator, network, trainer = Simulator(packed), both.memory.copy(), allocate(Trainer)
    simulator.use(both, sides=(0, 1))
    for schedule, share in ((FROM_NOTHING, 0.75), (REFINING, 0.25)):
        for done in np.linspace(0, 1, 100):
            schedule.apply(view(Trainer, trainer), done)
            simulator.practise(network, trainer, number, int(share * EXPLOITERS_DECISIONS / BATCH / 100))
    simulator.use(both.with_memory(network), sides=(0, 1))
    return float(play_for_results(simulator, 1_000 + number, 1, 4_000).scores.mean())


def against_an_exploiter():
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        _show_gains("a fresh learner", dict(zip(MIRRORS, threads.map(_exploit, range(len(MIRRORS))), strict=True)))
