"""Fights, against random play of `pig` by OpenSpiel's C++ bots, counted in players' decisions a second."""

import statistics
import tempfile
import time
from pathlib import Path

import pyspiel
from measuring import REPEATS, shell, show

import sim
from sim.common.files import STARTER

CASES = Path(__file__).parent.parent / "tests" / "cases" / "game.toml"
DUEL = ["fight", "soldier", "raider", "--game", str(CASES), "--set", "rules.max_rounds=100", "--distance", "5"]
WITHOUT_SHIPPED_PLAY = (
    "-c",
    "import sim.common.files as files; files.STARTER_PLAY /= 'none'; from sim.cli.main import main; exit(main())",
)


def pig_decisions_a_second(games=15_000):
    pig = pyspiel.load_game("pig")
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(2)]
    states = [pig.new_initial_state() for _ in range(games)]
    started = time.perf_counter()
    for seed, state in enumerate(states):
        pyspiel.evaluate_bots(state, bots, seed)
    seconds = time.perf_counter() - started
    return sum(step.player >= 0 for state in states for step in state.full_history()) / seconds


def activations_a_second(game, sides, agent, fights, workers, distance=None):
    meta = sim.fight(game, *sides, agent=agent, fights=fights, workers=workers, distance=distance).meta
    return meta["activations"] / meta["seconds"]


def waiting(quick):
    if not quick:
        with tempfile.TemporaryDirectory() as empty:
            show(
                "first run, with compiling",
                f"{shell([*DUEL, '--fights', '1'], NUMBA_CACHE_DIR=empty)[0]:.1f} s",
                "< 60",
            )
    shell([*DUEL, "--fights", "1"])
    for what, words, target in (
        ("sim --help", ["--help"], "< 0.4"),
        ("100,000 duels from the shell, scripted", [*DUEL, "--fights", "100000"], "< 2"),
        (
            "100,000 starter duels from the shell, tactical",
            ["fight", "knight", "berserker", "--fights", "100000"],
            "< 2",
        ),
    ):
        show(what, f"{statistics.median(shell(words)[0] for _ in range(REPEATS)):.2f} s", target)
    learning(quick)
    for fights in (10**5, 10**7 if quick else 10**8):
        show(f"peak memory at {fights:,} duels", f"{shell([*DUEL, '--fights', str(fights)])[1]:.0f} MB", "< 500")


def learning(quick):
    """Each command has an empty store. To have nothing stored, it is also kept from finding the shipped play."""

    def once(what, words, target, start=("-m", "sim")):
        with tempfile.TemporaryDirectory() as empty:
            show(what, f"{shell([*words, '--game', str(STARTER)], start, SIM_PLAY_DIR=empty)[0]:.1f} s", target)

    once("a duel after an edit", ["fight", "knight@5", "berserker@5", "--set", "weapons.longsword.stamina=10"], "< 2")
    for tweak in ("weapons.longsword.stamina=10", "skills.parry.stamina=9", "constants.regain_percent=45"):
        once(f"sim compare --set {tweak}", ["compare", "--set", tweak], "< 20")
    once("a duel, with nothing stored", ["fight", "knight@5", "berserker@5"], "< 5", WITHOUT_SHIPPED_PLAY)
    for name in ("rivals", "bridge", "wyrm"):
        once(f"{name}, with nothing stored", ["fight", name], "< 30", WITHOUT_SHIPPED_PLAY)
    if not quick:
        with tempfile.TemporaryDirectory() as folder:
            once("sim skills on the starter", ["skills"], "< 90")
            once("sim report on the starter", ["report", "--out", folder], "< 120")


def throughput():
    cases, starter = sim.load(CASES, set={"rules.max_rounds": 100}), sim.load(STARTER)
    runs = {
        "brawl, scripted": (cases, ["brawl"], "scripted", 150_000, ">= 2"),
        "brawl, tactical": (cases, ["brawl"], "tactical", 25_000, ">= 1"),
        "the starter's rivals, tactical": (starter, ["rivals"], "tactical", 5_000, ">= 0.25"),
    }
    # The measurements alternate, so that a change in the machine's pace falls on all alike.
    rounds = [
        (
            pig_decisions_a_second(),
            {
                (name, cores): activations_a_second(*run[:3], run[3] * cores, cores)
                for name, run in runs.items()
                for cores in (1, 2)
            },
        )
        for _ in range(REPEATS)
    ]
    show("baseline: pig decisions a second", f"{statistics.median(pig for pig, _ in rounds) / 1e6:.2f} M")
    for name, run in runs.items():
        ratio = statistics.median(rates[name, 1] / pig for pig, rates in rounds)
        show(f"{name}: activations per pig decision", f"{ratio:.2f}", run[4])
    for name in runs:
        ratio = statistics.median(rates[name, 2] / rates[name, 1] for _, rates in rounds)
        show(f"{name}: two cores over one", f"{ratio:.2f}", ">= 1.9")


def crowds():
    cases, starter = sim.load(CASES, set={"rules.max_rounds": 100}), sim.load(STARTER)
    rivals = starter.data.encounters["rivals"]
    for name, game, sides, agent, distance, fights in (
        ("brawl, scripted", cases, (["soldier"] * 4, ["raider"] * 4), "scripted", 5, 40_000),
        ("brawl, tactical", cases, (["soldier"] * 4, ["raider"] * 4), "tactical", 5, 4_000),
        ("rivals", starter, [[each.who for each in side] for side in (rivals.party, rivals.foes)], "tactical", 30, 800),
    ):
        ratios = []
        for _ in range(REPEATS):
            few, many = (
                activations_a_second(game, [side * times for side in sides], agent, fights // times, 1, distance)
                for times in (1, 8)
            )
            ratios.append(few / many)
        show(f"{name}: an activation's cost at 32 v 32 over 4 v 4", f"{statistics.median(ratios):.1f}", "<= 8")


def rectangles(columns, rows, left, bottom, width, depth, height):
    """`left` and `bottom` give a rectangle's corner from its column and row."""
    corners = [(left(column, row), bottom(column, row)) for column in range(columns) for row in range(rows)]
    return [{"x": [x, x + width], "y": [y, y + depth], "height": height} for x, y in corners]


def cpu_seconds_a_fight(terrain, fights):
    encounter = {"party": "soldier:3", "foes": "raider:4", "distance": 100, "terrain": terrain}
    game = sim.load(CASES, set={"rules.max_rounds": 100, "encounters.field": encounter})
    started = time.process_time()
    sim.fight(game, "field", agent="scripted", fights=fights, workers=1)
    return (time.process_time() - started) / fights


def terrain():
    """3 v 4 by priority lists, 100 ft apart. Each run starts with no routes known."""
    staggered = (8, 4, lambda column, _: 10 + 10 * column, lambda column, row: 10 * row + 5 * (column % 2) - 20, 5, 5)
    across = (32, 1, lambda column, _: 3 + 3 * column, lambda *_: -100, 1.5, 200)
    maps = {
        "pillars": (rectangles(*staggered, height=30), 10_000, "<= 20"),
        "pillars that can be climbed": (rectangles(*staggered, height=10), 10_000, "<= 20"),
        "ridges that must be climbed": (rectangles(*across, height=4), 200, ""),
    }
    for name, (areas, fights, target) in maps.items():
        ratios = [cpu_seconds_a_fight(areas, fights) / cpu_seconds_a_fight([], 100_000) for _ in range(REPEATS)]
        show(f"a fight among 32 {name}, over open ground", f"{statistics.median(ratios):.1f}", target)
