"""Jumping, climbing and swimming."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import cast

from sim.challenges.chains import Chain, End, Move
from sim.challenges.rolls import amounts, chances_at, odds_of, totals_of
from sim.game.attempts import Adventurer, Attempt
from sim.game.loading.sources import Place
from sim.game.schema.challenges import Challenge

FELL, GRABBED, KNOCKED_OUT, SANK, NO_BREATH = "fell", "grabbed hold", "knocked out", "went under", "out of breath"
_FALLS = ("feet_fallen", "damage")
_MOST_STATES = 2_000_000


@dataclass(frozen=True)
class Falling:
    feet: int
    may_grab: bool = False


def given_dc(attempt: Attempt, dc: int | str | None) -> int:
    return attempt.number("dc", dc=attempt.check.dcs[dc] if isinstance(dc, str) else dc or 0)


def chances(attempt: Attempt, dc: int) -> tuple[float, float]:
    """The chances of success and of failure. An attempt whose `possible_if` is false always fails."""
    return chances_at(totals_of(attempt, attempt.advantage()), dc) if attempt.number("possible_if") else (0.0, 1.0)


def hurt(who: Adventurer, damages: Iterator[Move], mark: str) -> Iterator[Move]:
    health = who.sheet.value("health") if who.health is None else who.health
    return (move._replace(to=End(False, (mark, *[KNOCKED_OUT] * (move.damage >= health)))) for move in damages)


def _landing(who: Adventurer, feet: int) -> Iterator[Move]:
    damage = odds_of(who.sheet.game, who.roll("fall_damage", feet=feet), who.sheet.rule_place("fall_damage"))
    moves = hurt(who, amounts(damage, None, f"falls {feet} ft, and takes {{}} damage", "damage"), FELL)
    return (move._replace(feet_fallen=feet) for move in moves)


def jump(attempt: Attempt, challenge: Challenge, _: Place) -> Chain:
    across, down, up = challenge.across or challenge.feet, challenge.down, challenge.up
    # Extra feet come free, across first.
    free = min(attempt.more_feet, across + down + up)
    most = attempt.number("pace", across=across, down=down, up=up)

    @cache
    def dc_for(feet: int) -> int:
        """The DC for covering that many feet of the jump."""
        paid = max(0, min(feet, across) - free), max(0, feet - max(across, free))
        return attempt.number("dc", across=paid[0], down=paid[1] * bool(down), up=paid[1] * bool(up))

    whole, totals = across + down + up, totals_of(attempt, attempt.advantage())
    dc, possible = dc_for(whole), attempt.number("possible_if")
    surface = Attempt(attempt.who, "climb", more_bulk=challenge.bulk)

    def moves(state: Hashable) -> Iterator[Move]:
        if isinstance(state, Falling) and state.may_grab:
            holds, slips = chances(surface, given_dc(surface, challenge.surface))
            yield Move(holds, End(False, (GRABBED,)), "grabs hold")
            yield Move(slips, Falling(state.feet), "cannot grab hold")
        elif isinstance(state, Falling):
            yield from _landing(attempt.who, state.feet)
        else:
            for total, chance in totals.items() if possible else [(dc_for(0) - 1, 1.0)]:
                bought = max(0, bisect_right(range(whole + 1), total, key=dc_for) - 1)
                bought = min(bought, most) if most < across else bought
                text = f"rolls {total} against {dc}"
                if bought == whole:
                    yield Move(chance, End(True), f"{text}, and lands", 1)
                    continue
                height = max(down, challenge.drop) if bought < across else whole - bought if down else bought - across
                height += challenge.drop * bool(up and bought >= across)
                to = Falling(height, challenge.surface is not None) if height else End(False)
                yield Move(chance, to, f"{text}, and makes {bought} ft of {whole}", 1)

    return Chain("ready", moves, [FELL, *[GRABBED] * (challenge.surface is not None), KNOCKED_OUT], _FALLS)


def climb(attempt: Attempt, challenge: Challenge, _: Place) -> Chain:
    dc, pace = given_dc(attempt, challenge.dc), attempt.pace
    (holds, slips), top = chances(attempt, dc), challenge.feet or pace

    def moves(state: Hashable) -> Iterator[Move]:
        if isinstance(state, Falling) and state.may_grab:
            yield Move(holds, state.feet, "grabs hold")
            yield Move(slips, Falling(state.feet), "cannot grab hold")
        elif isinstance(state, Falling):
            yield from _landing(attempt.who, state.feet)
        else:
            height = min(top, cast(int, state) + pace)
            yield Move(holds, End(True) if height == top else height, f"passes DC {dc}, and climbs to {height} ft", 1)
            yield Move(slips, Falling(cast(int, state), True), f"fails DC {dc}, and slips", 1)

    return Chain(0, moves, (FELL, KNOCKED_OUT), ("rounds", *_FALLS))


def swim(attempt: Attempt, challenge: Challenge, place: Place) -> Chain:
    dc, pace = given_dc(attempt, challenge.dc), attempt.pace
    sink, breath = (max(0, attempt.number(key)) for key in ("sink", "breath"))
    (swims, sinks), length = chances(attempt, dc), challenge.feet or pace
    diving, returns = "diving" in attempt.situation, attempt.check.breath_returns
    if swims and sinks and length * (breath + 1) ** 3 // 12 > _MOST_STATES:
        problem = f"{length} ft with {breath} rounds of breath is past the limit. Make it shorter, and repeat it."
        raise attempt.game.error((*place, "feet"), problem)

    def moves(state: Hashable) -> Iterator[Move]:
        done, depth, held, longest = cast(tuple[int, int, int, int], state)
        for chance, passes in ((swims, True), (sinks, False)):
            ahead = done + max(0, pace - depth) * passes
            below = max(0, depth - pace) if passes else depth + sink
            # With no depth to sink to, a failure still costs breath, so that the swim ends.
            now = held + 1 if below or diving or not passes else 0 if returns else held
            worst = max(longest, now)
            text = f"{'passes' if passes else 'fails'} DC {dc}, and is {min(ahead, length)} ft along"
            text += f" and {below} ft down" * bool(below)
            if now > breath:
                yield Move(chance, End(False, (SANK, NO_BREATH)), f"{text}, out of breath", 1)
            elif ahead >= length:
                yield Move(chance, End(True, (SANK,) * bool(worst)), text, 1, breath_left=breath - worst)
            else:
                yield Move(chance, (ahead, below, now, worst), text, 1)

    return Chain((0, 0, 0, 0), moves, (SANK, NO_BREATH), ("rounds", "breath_left"))
