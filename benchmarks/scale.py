"""What loading and packing cost, and how time and memory grow with a game and a study."""

import io
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, redirect_stderr
from functools import wraps
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one core means one core

import tomlkit
from measuring import shell, show

import sim
from sim.common.files import STARTER

STUDIES = {
    "fight knight berserker": lambda: sim.fight(STARTER, "knight", "berserker"),
    "matrix": lambda: sim.matrix(STARTER),
    "skills": lambda: sim.skills(STARTER),
    "weights knight@5": lambda: sim.weights(STARTER, "knight@5"),
    "builds --level 5": lambda: sim.builds(STARTER, level=5),
    "compare constants.regain_percent=45": lambda: sim.compare(STARTER, set={"constants.regain_percent": 45}),
    "compare skills.parry.stamina=9": lambda: sim.compare(STARTER, set={"skills.parry.stamina": 9}),
    "check": lambda: sim.check(STARTER),
    "sweep": lambda: sim.sweep(STARTER, "knight@5", "duelist@5", vary=["weapons.longsword.seconds=0.5..2"]),
    "tune wyrm": lambda: sim.tune(STARTER, "wyrm", win_rate="70%"),
    "rulings": lambda: sim.rulings(STARTER),
    "adventure long_road": lambda: sim.adventure(STARTER, "long_road"),
}
# All the ways into loading and packing
PREPARING = {
    "sim.game.loading.loader": ["load"],
    "sim.game.characters": ["sheet_of", "check_build"],
    "sim.game.lineups": ["line_up"],
    "sim.game.adventure_steps": ["plan_adventure", "plan_adventures"],
    "sim.game.versions.fingerprints": ["Fingerprints.of", "Fingerprints.of_adventures"],
    "sim.packing.rows": ["Rows.encode"],
    "sim.packing.roster": ["Roster.write_scenario"],
    "sim.simulation.fights.packed_scenario": ["PackedScenario.pack"],
    "sim.simulation.fights.roster_runs": ["PackedRoster.__init__"],
}


def afresh(function, *arguments):
    """In a process that remembers nothing of earlier runs."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def share_of(study):
    """The processor seconds that go on loading and packing, and those of the whole study."""
    for name in sim.__all__:
        getattr(sim, name)
    spent, busy = [], set()

    def timed(function):
        @wraps(function)
        def call(*arguments, **options):
            if (thread := threading.get_ident()) in busy:
                return function(*arguments, **options)
            busy.add(thread)
            started = time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                spent.append(time.thread_time() - started)
                busy.remove(thread)

        return call

    modules = [module for name, module in sys.modules.items() if name.startswith("sim.")]
    with ExitStack() as stack, redirect_stderr(io.StringIO()):
        for home, names in PREPARING.items():
            for owner, _, name in (name.rpartition(".") for name in names):
                holder = getattr(sys.modules[home], owner) if owner else sys.modules[home]
                function = getattr(holder, name)
                for each in [holder] if owner else [each for each in modules if vars(each).get(name) is function]:
                    stack.enter_context(patch.object(each, name, timed(function)))
        started = time.process_time()
        STUDIES[study]()
        return sum(spent), time.process_time() - started


def shares():
    for study in STUDIES:
        packing, whole = afresh(share_of, study)
        show(f"{study}: preparing, of {whole:.1f} s", f"{packing / whole:.0%}", "<= 20%")


def grown(folder, more_skills=0, copies_of_builds=0):
    """The starter with more skills that nobody knows, each with a formula of its own, or with more builds."""
    game, starter = Path(folder, f"{more_skills}-{copies_of_builds}"), sim.load(STARTER)
    shutil.copytree(STARTER, game)
    models = [skill for skill in starter.tree["skills"].values() if "set" in skill]
    skills = {
        f"extra_{number}": model | {"usable_if": f"round < {number + 2}"}
        for number, model in zip(range(more_skills), cycle(models))
    }
    builds = {
        f"{name}_{number}": {"like": name, "body_weight": character.body_weight + number + 1}
        for name, character in starter.data.characters.items()
        for number in range(0 if character.npc else copies_of_builds)
    }
    (game / "skills" / "extra.toml").write_text(tomlkit.dumps({"skills": skills, "characters": builds}))
    return str(game)


def duel_seconds(game):
    """Of loading, of the fights themselves, and of the whole call on a loaded game."""
    sim.fight(Path(__file__).parent.parent / "tests" / "cases", "soldier", "raider", fights=1)
    started = time.perf_counter()
    game = sim.load(game)
    loaded = time.perf_counter()
    meta = sim.fight(game, "knight", "berserker", fights=30_000, workers=1).meta
    return loaded - started, meta["seconds"], time.perf_counter() - loaded


def large_games(games):
    rounds = [{name: afresh(duel_seconds, game) for name, game in games.items()} for _ in range(3)]
    for name in games:
        show(f"{name}: loading", f"{statistics.median(each[name][0] for each in rounds):.2f} s")
    for name in list(games)[1:]:
        for what, parts, target in (
            ("the fights", slice(1, 2), "<= 1.1"),
            ("the call", slice(2, 3), "<= 1.1"),
            ("the call and loading", slice(0, 3, 2), ""),
        ):
            ratio = statistics.median(sum(each[name][parts]) / sum(each["the starter"][parts]) for each in rounds)
            show(f"{name}, over the starter: {what}", f"{ratio:.2f}", target)


def small_scenarios():
    game = sim.load(STARTER)
    for fights in (100, 500):
        ratios = []
        for _ in range(3):
            one, two = (
                sim.matrix(game, levels="1,2,3", fights=fights, workers=workers).meta["seconds"] for workers in (1, 2)
            )
            ratios.append(one / two)
        show(f"a matrix of {fights} fights a pair: two cores over one", f"{statistics.median(ratios):.2f}", ">= 1.9")


def tenfold(many_builds):
    duel, matrix = ["fight", "knight", "berserker", "--fights"], ["matrix", "--fights", "100", "--levels"]
    for what, game, words in (
        ("100,000 fights", STARTER, [*duel, "100000"]),
        ("ten times the fights", STARTER, [*duel, "1000000"]),
        ("a matrix of 100 fights a pair", STARTER, [*matrix, "1"]),
        ("ten times the scenarios, by levels", STARTER, [*matrix, "1,2,3,4,5,6,7,8,9,10"]),
        ("ten times the builds, and 90 times the pairs", many_builds, [*matrix, "1"]),
    ):
        seconds, megabytes = shell([*words, "--game", str(game)])
        show(f"shell: {what}", f"{seconds:.1f} s", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    shell(["adventure", "border", "--fights", "1", "--game", str(STARTER)])  # so that all is compiled
    with tempfile.TemporaryDirectory() as scratch:
        versions = {
            "the starter": str(STARTER),
            "1,000 more skills": grown(scratch, more_skills=1_000),
            "ten times the builds": grown(scratch, copies_of_builds=9),
        }
        # Commands come first, while this process is small: a child's peak memory includes what it was forked with.
        tenfold(versions["ten times the builds"])
        large_games(versions)
    small_scenarios()
    shares()
