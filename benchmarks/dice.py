"""Dice: sampling against tuned NumPy, and exact odds against icepool."""

import statistics
import time
from functools import cache

import icepool
import numpy as np
from measuring import REPEATS, shell, show

import sim

CHUNK = 1 << 16  # the fastest power of two for NumPy: its rows then stay in the cache


def numpy_counts(dice, sides, advantage, dropped, pools):
    """Each die is a row of int16, and passes of min and max bring the lowest to the top."""
    random, counts = np.random.Generator(np.random.SFC64(1)), np.zeros(dice * sides + 1, np.int64)
    for _ in range(pools // CHUNK):
        rows = list(random.integers(1, sides + 1, (dice + advantage, CHUNK), np.int16))
        spare = np.empty(CHUNK, np.int16)
        for low in range(advantage + dropped):
            for other in range(low + 1, dice):
                np.minimum(rows[low], rows[other], out=spare)
                np.maximum(rows[low], rows[other], out=rows[other])
                rows[low], spare = spare, rows[low]
        for low in range(advantage):
            np.maximum(rows[low], rows[dice + low], out=rows[low])
        total = rows[dropped]
        for row in rows[dropped + 1 : dice]:
            total += row
        counts += np.bincount(total, minlength=len(counts))
    return counts


def icepool_advantage(dice, sides, advantage):
    """Expand only the dice that are rolled again, and keep a sum of the others."""
    die = icepool.d(sides)

    class Lowest(icepool.MultisetEvaluator):
        def initial_state(self, order, outcomes, size):
            if order != icepool.Order.Ascending:
                raise icepool.UnsupportedOrder
            return (), 0

        def next_state(self, state, order, face, count):
            again = min(count, advantage - len(state[0]))
            return state[0] + (face,) * again, state[1] + face * (count - again)

    @cache
    def rolled_again(faces):
        return rolled_again(faces[:-1]) + icepool.highest(die, faces[-1]) if faces else 0

    return Lowest().evaluate(die.pool(dice)).map(lambda faces, rest: rolled_again(faces) + rest, star=True)


def timed(work, *args, **options):
    started = time.perf_counter()
    answer = work(*args, **options)
    return time.perf_counter() - started, answer


def mean(result):
    return result.rows("summary")[0]["mean"]


def waiting():
    seconds = statistics.median(shell(["odds", "3d6 adv 2"])[0] for _ in range(REPEATS))
    show('sim odds "3d6 adv 2" from the shell', f"{seconds:.2f} s", "< 1")
    shell(["odds", "3d6", "--samples", "1"])
    for samples in (10**6, 10**9):
        show(
            f"peak memory at {samples:,} pools", f"{shell(['odds', '3d6 adv 2', '--samples', str(samples)])[1]:.0f} MB"
        )


def sampling():
    sim.odds("3d6", samples=1)
    pools = {
        "3d6 adv 2": (3, 6, 2, 0),
        "10d10 adv 4": (10, 10, 4, 0),
        "6d20 adv 3": (6, 20, 3, 0),
        "4d6kh3": (4, 6, 0, 1),
    }
    for text, pool in pools.items():
        count, ours, theirs, both = 1 << 25, [], [], []
        for _ in range(REPEATS):
            seconds, counts = timed(numpy_counts, *pool, count)
            theirs.append(seconds)
            seconds, result = timed(sim.odds, text, samples=count, workers=1)
            ours.append(seconds)
            both.append(timed(sim.odds, text, samples=2 * count, workers=2)[0] / 2)
            assert abs(counts @ np.arange(len(counts)) / count - mean(result)) < 0.02, "they roll different pools"
        one = statistics.median(ours)
        show(f"{text}: pools a second, on one core", f"{count / one / 1e6:.0f} M")
        show(f"{text}: over tuned NumPy", f"{statistics.median(theirs) / one:.1f}", ">= 2")
        show(f"{text}: two cores over one", f"{one / statistics.median(both):.2f}")


def exact():
    """icepool remembers what it has worked out, so it is timed once."""
    for text, theirs in (
        ("10d10 adv 4", lambda: icepool_advantage(10, 10, 4)),
        ("100d20kh50", lambda: icepool.d20.highest(100, 50)),
    ):
        seconds, die = timed(theirs)
        ours = statistics.median(timed(sim.odds, text)[0] for _ in range(REPEATS))
        assert abs(float(die.mean()) - mean(sim.odds(text))) < 1e-9, "they solve different pools"
        show(f"{text}, exact: over icepool, which takes {seconds:.1f} s", f"{seconds / ours:.0f}", ">= 20")
    seconds = statistics.median(timed(sim.odds, "40d20 adv 10")[0] for _ in range(REPEATS))
    show("40d20 adv 10, exact", f"{seconds:.2f} s", "< 1")
