"""How often compare and check are right, on a small suite with a duel that is solved exactly."""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import show

import sim

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS / "support"))
from exact_duels import FIVE_POINTS, RESHUFFLES, duel  # noqa: E402

GAME = sim.load(TESTS / "cases" / "duels.toml")


def rows_of(result, scenario="duel"):
    return {row["metric"]: row for row in result.rows("changes") if row["scenario"] == scenario}


def coverage(runs):
    for name, tweak, exact in (
        ("a small tweak", {"characters.raider.health": 68}, duel(raider_health=68)),
        ("a large tweak", {"constants.keenness": 1}, duel(sword_bonus=3)),
        ("reshuffled luck", RESHUFFLES[1], duel()),
    ):
        after = sim.load(GAME, tweak)
        found = [rows_of(sim.compare(GAME, after, "duel", fights=1_000, seed=seed)) for seed in range(runs)]
        for metric, old, new in zip(("win_rate", "rounds"), duel(), exact, strict=True):
            covered = sum(rows[metric]["low"] <= new - old <= rows[metric]["high"] for rows in found)
            show(f"{name}: intervals of {metric} that cover the exact change", f"{covered / runs:.1%}", "about 95%")
        wins = [rows["win_rate"] for rows in found]
        apart = sum(statistics.variance(row[key] for row in wins) for key in ("before", "after"))
        cut = apart / statistics.variance(row["delta"] for row in wins)
        show(f"{name}: variance without shared luck over that with it", f"{cut:.1f}", ">= 5" * ("small" in name))


def false_alarms(runs):
    """Reshuffled luck changes nothing, so any figure on the page that is called changed is a false alarm."""
    pages = (sim.compare(GAME, set=RESHUFFLES[seed % len(RESHUFFLES)], fights=1_000, seed=seed) for seed in range(runs))
    alarms = sum(
        any(row["verdict"] == "changed" for row in page.rows("changes") + page.rows("standings")) for page in pages
    )
    show("comparisons of the whole suite with any false alarm", f"{alarms / runs:.1%}", "<= 5%")


def verdicts(runs, file):
    def count(tweak_for, **options):
        checks = (sim.check(GAME, against=file, set=tweak_for(seed), seed=seed, **options) for seed in range(runs))
        found = Counter(result.meta["verdict"] for result in checks)
        return f"{found['pass']}, {found['inconclusive']}, {found['fail']}"

    def reshuffled(seed):
        return RESHUFFLES[seed % len(RESHUFFLES)]

    show(f"Of {runs} checks: pass, inconclusive, fail", "")
    show("reshuffled luck", count(reshuffled), "fail <= 5%")
    show("a shift of 5 points", count(lambda _: FIVE_POINTS), "fail >= 95%")
    show("the same with reshuffled luck", count(lambda seed: FIVE_POINTS | reshuffled(seed)), "fail >= 95%")
    show("a shift of 5 points, in 100 fights", count(lambda _: FIVE_POINTS, fights=100), "no pass")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=200, help="checks of each kind; five times as many comparisons")
runs = parser.parse_args().runs
coverage(5 * runs)
false_alarms(5 * runs)
with tempfile.TemporaryDirectory() as scratch:
    sim.baseline(GAME, out=Path(scratch, "baseline.json"))
    verdicts(runs, Path(scratch, "baseline.json"))
