"""How often intervals over several policies are right, on made-up fights whose truth is known."""

import math
import sys
from pathlib import Path

import numpy as np
from measuring import show

from sim.execution.precision import Precision
from sim.game.limits import POLICIES
from sim.stats.intervals import wilson
from sim.stats.paired import holm, paired, with_typical_spread
from sim.stats.policies import rate_of

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "support"))
from made_up_fights import Coins, coverage, differences, wins

RUNS, SPREADS = 10_000, (0, 0.0025, 0.005, 0.01, 0.015, 0.02, 0.04, 0.08)
FIGURES, PAIRS = 100, 800
ERROR = math.sqrt(0.3 / PAIRS)  # of a difference, from the dice
luck = np.random.default_rng(1)


def rates():
    covered = [
        coverage([rate_of(each) for each in wins(luck, 0.5, sd, fights, RUNS)], 0.5)
        for sd in SPREADS
        for fights in (200, 2_000, 20_000, 200_000)
    ]
    show("coverage of a rate", f"{min(covered):.1%} to {max(covered):.1%}", "93.5% or more")
    widths = [
        2 * rate_of(each).half_width / np.ptp(wilson(each.total, each.count))
        for each in wins(luck, 0.5, 0, 20_000, RUNS)
    ]
    show("with no spread, wider than the dice's own by", f"{np.mean(widths) - 1:.0%}", "20% or less")


def stopping():
    precision = Precision(0.01, lambda total: total)
    for sd in (0, 0.01, 0.015, 0.02, 0.08):
        totals = [Coins(luck.normal(0.5, sd, POLICIES), precision).run(luck) for _ in range(RUNS)]
        fights = f"{np.mean([each.count for each in totals]):,.0f} fights"
        show(f"--precision 1%, spread {sd:.1%}: coverage", f"{coverage(list(map(rate_of, totals)), 0.5):.1%}", fights)


def found_by_holm(real, sd, policies):
    """The first figure has a real change of this many standard errors, and the others have none."""
    truths = [real * ERROR] + [0] * (FIGURES - 1)
    runs = ([differences(luck, luck.normal(truth, sd, POLICIES), PAIRS) for truth in truths] for _ in range(500))
    tested = (with_typical_spread([paired([each], policies) for each in run]) for run in runs)
    return np.array([holm([each.p_value() for each in run]) for run in tested])


def many_figures():
    for real in (5, 8):
        dice, both = (found_by_holm(real, 0, policies) for policies in (1, POLICIES))
        show(
            f"a change of {real} standard errors is found", f"{both[:, 0].mean():.0%}", f"dice {dice[:, 0].mean():.0%}"
        )
    for ratio in (0, 1, 3, 10):
        alarms = found_by_holm(0, ERROR * math.sqrt(ratio * POLICIES), POLICIES).any(axis=1).mean()
        show(f"any false alarm, with {ratio} times the dice's variance", f"{alarms:.0%}")


if __name__ == "__main__":
    rates()
    stopping()
    many_figures()
