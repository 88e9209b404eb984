"""Builds the chain of states for one character's attempt at a challenge."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

import numpy as np

from sim.challenges import athletics
from sim.challenges.athletics import KNOCKED_OUT, chances, given_dc, hurt
from sim.challenges.chains import Chain, End, Move
from sim.challenges.relationships import Standing, steps_of
from sim.challenges.rolls import amounts, noticing, odds_of, successes
from sim.common.wording import numbered
from sim.formulas.exact.distribution import Distribution
from sim.game.attempts import Adventurer, Attempt
from sim.game.characters import shared_sheet
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.members import read_member
from sim.game.schema.challenges import SOCIAL, Challenge, Onlooker

HIDDEN, NOTICED = "hidden", "noticed by "
OFFER_LOST, WORSE, BETTER = "offer lost", "relationship worse", "relationship better"
CLOSED, SPRUNG, JAMMED = "evidence closed", "trap sprung", "lock jammed"
STAUNCHED, CRITICAL = "bleeding ended", "critical"


def attempt_at(who: Adventurer, challenge: Challenge, hidden: bool = False) -> Attempt:
    situation = [*challenge.situation, *[HIDDEN] * hidden]
    return Attempt(who, challenge.check, situation, challenge.advantage, challenge.bulk)


def chain_of(
    who: Adventurer, challenge: Challenge, place: Place, standing: Standing | None = None, hidden: bool = False
) -> Chain:
    kind = who.sheet.game.data.checks[challenge.check].kind
    if kind in SOCIAL:
        return talks(who, [challenge], standing or Standing.called(challenge.relationship))
    return _CHAINS[kind](attempt_at(who, challenge, hidden), challenge, place)


def mental_defense(game: Game, onlooker: Onlooker) -> int:
    if onlooker.who is None:
        return onlooker.mental_defense or 0
    name, level, _ = read_member(game, onlooker.who, str(game.file))
    return Adventurer(shared_sheet(game, name, level)).number("mental_defense")


def _stealth(attempt: Attempt, challenge: Challenge, _: Place) -> Chain:
    names = numbered([each.name or each.who or "observer" for each in challenge.observers])
    # Formulas take whole feet. The DC rounds down and advantage up: 19.5 ft is not yet 20, and 10.5 ft is not within
    # 10.
    feet = [each.distance or 0 for each in challenge.observers]
    nearest = int(min(feet))
    observers = [
        (
            attempt.number("dc", mental_defense=mental_defense(attempt.game, each), feet=int(far), nearest=nearest),
            attempt.advantage(feet=math.ceil(far), nearest=nearest),
        )
        for each, far in zip(challenge.observers, feet, strict=True)
    ]
    rolls = noticing(attempt, observers) if attempt.number("possible_if") else {(True,) * len(names): 1.0}
    sneaks = attempt.check.kind == "sneak"
    rounds, gained = max(1, math.ceil(challenge.feet / attempt.pace)), (HIDDEN,) * ("concealed" in attempt.situation)

    def moves(state: Hashable) -> Iterator[Move]:
        for noticed, chance in sorted(rolls.items()):
            if who := [name for name, sees in zip(names, noticed, strict=True) if sees]:
                marks = tuple(NOTICED + name for name in who)
                yield Move(chance, End(False, marks), f"is {NOTICED}{' and '.join(who)}", 1)
            else:
                yield Move(chance, End(True, gained) if state == rounds else cast(int, state) + 1, "goes unnoticed", 1)

    return Chain(1, moves, [*(NOTICED + name for name in names), *gained], ["rounds"] * sneaks)


def standing_after(game: Game, challenge: Challenge, standing: Standing, success: bool) -> Standing:
    check = game.data.checks[challenge.check]
    for deed in filter(None, (check.deed, challenge.on_success if success else None)):
        standing = standing.after(steps_of(game, deed))
    return standing.after(0 if success else -check.failure_steps)


def talks(who: Adventurer, challenges: Sequence[Challenge], standing: Standing) -> Chain:
    """The chain for a series of social checks on one listener in one interaction. The last check decides success."""
    game, attempts = who.sheet.game, [attempt_at(who, challenge) for challenge in challenges]

    def moves(state: Hashable) -> Iterator[Move]:
        index, now, lost = cast(tuple[int, Standing, bool], state)
        attempt, challenge = attempts[index], challenges[index]
        stated = attempt.check.dcs[challenge.dc] if isinstance(challenge.dc, str) else challenge.dc
        defense = mental_defense(game, challenge.target) if challenge.target else stated or 0
        dc = attempt.number("dc", mental_defense=defense, relationship=now.modifier(game))
        for chance, success in zip(chances(attempt, dc), (True, False), strict=True):
            after = standing_after(game, challenge, now, success)
            loses = lost or (attempt.check.kind == "encourage" and not success)
            marks = (OFFER_LOST,) * loses + (WORSE,) * (after.step < standing.step)
            marks += (BETTER,) * (after.step > standing.step)
            to = End(success, marks) if index == len(attempts) - 1 else (index + 1, after, loses)
            yield Move(chance, to, f"{'passes' if success else 'fails'} DC {dc}, and leaves them {after.name}", 1)

    offers = any(attempt.check.kind == "encourage" for attempt in attempts)
    return Chain((0, standing, False), moves, [*[OFFER_LOST] * offers, WORSE, BETTER])


def _investigate(attempt: Attempt, challenge: Challenge, _: Place) -> Chain:
    """Without a number of `questions`, one answer is a success, and the asking goes on until a check fails."""
    dc = given_dc(attempt, challenge.dc)
    passes, fails = chances(attempt, dc)
    wanted, most = challenge.questions or 1, challenge.questions or attempt.check.most_questions

    def moves(state: Hashable) -> Iterator[Move]:
        answers = cast(int, state)
        to = End(True) if answers + 1 == most else answers + 1
        yield Move(passes, to, f"passes DC {dc}, and has an answer", 1, answers=1)
        yield Move(fails, End(answers >= wanted, (CLOSED,)), f"fails DC {dc}, which closes the evidence", 1)

    return Chain(0, moves, [CLOSED], ["answers"])


def _disable(attempt: Attempt, challenge: Challenge, place: Place) -> Chain:
    dc, game, at = given_dc(attempt, challenge.dc), attempt.game, (*place, "trap")

    def moves(state: Hashable) -> Iterator[Move]:
        if state == SPRUNG:
            rolled = odds_of(game, attempt.who.scope.resolve(challenge.trap or "0", at), at)
            defense = attempt.who.sheet.armor + attempt.who.sheet.passive_modifier("defense", general=True)
            damage = Distribution(np.maximum(game.rules.minimum_damage, rolled.values - defense), rolled.chances)
            yield from hurt(attempt.who, amounts(damage, None, "takes {} damage", "damage"), SPRUNG)
            return
        passes, fails = chances(attempt, dc)
        yield Move(passes, End(True), f"passes DC {dc}", 1)
        if challenge.trap:
            yield Move(fails, SPRUNG, f"fails DC {dc}, and springs the trap", 1)
        else:
            yield Move(fails, End(False, (JAMMED,)), f"fails DC {dc}, and jams the lock", 1)

    return Chain(0, moves, *(([SPRUNG, KNOCKED_OUT], ["damage"]) if challenge.trap else ([JAMMED], [])))


def _heal(attempt: Attempt, challenge: Challenge, _: Place) -> Chain:
    dc = given_dc(attempt, challenge.dc)
    passes, fails = chances(attempt, dc)
    critical, plain = successes(attempt, dc)

    def moves(state: Hashable) -> Iterator[Move]:
        if isinstance(state, str):
            healing = odds_of(attempt.game, attempt.formula(state), ("checks", attempt.name, state))
            end = End(True, (STAUNCHED, *[CRITICAL] * (state != "healing")))
            yield from amounts(healing, end, "heals {}", "healed")
            return
        if passes:
            yield Move(critical, "critical_healing", "has a critical success", 1)
            yield Move(plain, "healing", f"passes DC {dc}", 1)
        yield Move(fails, End(False), f"fails DC {dc}", 1)

    return Chain(0, moves, (STAUNCHED, CRITICAL), ["healed"])


def recovery(who: Adventurer, rule: str) -> Chain:
    """The chain for the health that a rule, such as `rising_health`, gives back."""
    healing = odds_of(who.sheet.game, who.roll(rule), who.sheet.rule_place(rule))
    text = "rests, which heals up to {}"
    if rule == "rising_health":
        healing, text = Distribution(np.maximum(1, healing.values), healing.chances), "rises with {} health"
    return Chain(0, lambda _: amounts(healing, End(True), text, "healed"))


_CHAINS = {"jump": athletics.jump, "climb": athletics.climb, "swim": athletics.swim}
_CHAINS |= dict.fromkeys(("conceal", "sneak", "swipe"), _stealth)
_CHAINS |= {"investigate": _investigate, "disable": _disable, "heal": _heal}
