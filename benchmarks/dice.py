"""Dice: sampling against tuned NumPy, and exact odds against icepool."""

import statistics
import time
from functools import cache, partial

import icepool
import numpy as np
from measuring import REPEATS, shell, show

import sim

CHUNK = 1 << 16  # the fastest power of two for NumPy: its rows then stay in the cache


def thrown(random, sides, dice):
    """Each die is a row of int16."""
    return random.integers(1, sides + 1, (dice, CHUNK), np.int16)


def lowest_first(rows, lowest):
    """Passes of min and max bring that many of the lowest dice to the top."""
    rows, spare = list(rows), np.empty(CHUNK, np.int16)
    for low in range(lowest):
        for other in range(low + 1, len(rows)):
            np.minimum(rows[low], rows[other], out=spare)
            np.maximum(rows[low], rows[other], out=rows[other])
            rows[low], spare = spare, rows[low]
    return rows


def added(rows):
    total = rows[0]
    for row in rows[1:]:
        total += row
    return total


def like_dice(dice, sides, advantage, dropped, random):
    rows = thrown(random, sides, dice + advantage)
    ordered = lowest_first(rows[:dice], advantage + dropped)
    for low in range(advantage):
        np.maximum(ordered[low], rows[dice + low], out=ordered[low])
    return added(ordered[dropped:])


def mixed_dice(kinds, advantage, random):
    """`kinds` is (dice, sides), largest first. With advantage, a face's two low bits say which kind of die it is."""
    rows = [thrown(random, sides, dice) for dice, sides in kinds]
    if not advantage:
        return added([row for block in rows for row in block])
    for kind, block in enumerate(rows):
        block <<= 2
        block += kind
    rows = lowest_first([row for block in rows for row in block], advantage)
    for row in rows[:advantage]:
        kind_of = row & 3
        row >>= 2
        for kind, (_, sides) in enumerate(kinds):
            np.maximum(row, thrown(random, sides, 1)[0] * (kind_of == kind), out=row)
    for row in rows[advantage:]:
        row >>= 2
    return added(rows)


def successes(dice, least, failure, random):
    """Of d10s. Failures are added back, so that no total is below 0."""
    rows = thrown(random, 10, dice)
    total = added((rows >= least).view(np.int8))
    return total + added((rows > failure).view(np.int8)) if failure else total


def exploding_successes(dice, least, random):
    rows = thrown(random, 10, dice)
    scores, again = (rows >= least).view(np.int8), np.flatnonzero(rows == 10)
    while len(again):
        faces = random.integers(1, 11, len(again), np.int16)
        scores.reshape(-1)[again] += faces >= least
        again = again[faces == 10]
    return added(scores)


def own_faces(dice, faces, random):
    return added(np.array(faces, np.int8).take(random.integers(0, len(faces), (dice, CHUNK), np.int16)))


def with_a_floor(dice, sides, floor, random):
    rows = thrown(random, sides, dice)
    return added(np.maximum(rows, floor, out=rows))


def critical_hit(random):
    roll, damage = thrown(random, 20, 1)[0], thrown(random, 8, 2)
    return (damage[0] + 3) * (roll >= 10) + damage[1] * (roll == 20)


# Each formula with what rolls a chunk of it in NumPy
POOLS = {
    "3d6 adv 2": partial(like_dice, 3, 6, 2, 0),
    "10d10 adv 4": partial(like_dice, 10, 10, 4, 0),
    "6d20 adv 3": partial(like_dice, 6, 20, 3, 0),
    "4d6kh3": partial(like_dice, 4, 6, 0, 1),
    "2d8 + 3d6 + 1d4": partial(mixed_dice, [(2, 8), (3, 6), (1, 4)], 0),
    "1d20 + 1d4 adv": partial(mixed_dice, [(1, 20), (1, 4)], 1),
    "2d8 + 3d6 + 1d4 adv 2": partial(mixed_dice, [(2, 8), (3, 6), (1, 4)], 2),
    "10d10cs>=7": partial(successes, 10, 7, 0),
    "5d10cs>=8cf<=1 + 5": partial(successes, 5, 8, 1),
    "10d10!cs>=8": partial(exploding_successes, 10, 8),
    "3d{1,2,0,0,1,1}": partial(own_faces, 3, [1, 2, 0, 0, 1, 1]),
    "8d6min2": partial(with_a_floor, 8, 6, 2),
    "let r = 1d20 in if(r == 20, 2d8 + 3, if(r >= 10, 1d8 + 3, 0))": critical_hit,
}


def numpy_counts(roll, pools):
    random, counts = np.random.Generator(np.random.SFC64(1)), np.zeros(128, np.int64)
    for _ in range(pools // CHUNK):
        counts += np.bincount(roll(random), minlength=len(counts))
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


def timed(work, *args, clock=time.perf_counter, **options):
    started = clock()
    answer = work(*args, **options)
    return clock() - started, answer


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
    for text, roll in POOLS.items():
        count, ours, theirs, both = 1 << 25, [], [], []
        for _ in range(REPEATS):
            seconds, counts = timed(numpy_counts, roll, count, clock=time.process_time)
            theirs.append(seconds)
            seconds, result = timed(sim.odds, text, samples=count, workers=1, clock=time.process_time)
            ours.append(seconds)
            both.append(timed(sim.odds, text, samples=2 * count, workers=2)[0] / 2)
            assert abs(counts @ np.arange(len(counts)) / count - mean(result)) < 0.01, "they roll different pools"
        one = statistics.median(ours)
        show(f"{text:.26}: pools a second, on one core", f"{count / one / 1e6:.0f} M")
        show(f"{text:.26}: over tuned NumPy", f"{statistics.median(theirs) / one:.1f}", ">= 2")
        show(f"{text:.26}: two cores over one", f"{one / statistics.median(both):.2f}")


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
