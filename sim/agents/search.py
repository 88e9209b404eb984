"""The search agent: it tries each choice in copies of the fight, played on by the tactical agent with other dice."""

import math

import numpy as np

from sim.agents.mind import Mind, SearchCandidate
from sim.agents.playout import play_on
from sim.agents.search_candidates import list_candidates
from sim.engine.dice.rng import STEP, draw, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Fact, Log, Outcome, Purpose
from sim.engine.state.copying import copy_fight
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Word, copy

_ROUNDS_AHEAD = 8
_REQUIRED_LEAD = 0.75  # the standard errors by which a choice must beat the tactical agent's


@compiled
def play_out(book: Book, fight: Fight, mind: Mind) -> None:
    """Plays a fight to its end, with any of the agents."""
    searched = False
    while play_on(book, fight, mind, searched):
        _choose_by_search(book, fight, mind)
        searched = True
    log(fight, Log.END, NOBODY, NOBODY, NOTHING, 0, fight.outcome, 0)


@inlined
def _choose_by_search(book: Book, fight: Fight, mind: Mind) -> None:
    """Chooses by successive halving. Every candidate gets the same dice, and is scored by its lead over the first."""
    list_candidates(book, fight, mind)
    left, rollouts = mind.candidate_count - 1, 0
    key = draw(book, fight, fight.chooser, Purpose.CHOICE)
    budget, stages = mind.budgets[fight.fighters[fight.chooser].side], 1
    while (1 << (stages - 1)) < left:
        stages += 1
    for stage in range(stages if left > 0 else 0):
        each = max(1, budget // (stages - stage) // (left + 1))
        for _ in range(each):
            rollouts += 1
            _try_all(book, fight, mind, left, mix(key + np.uint64(rollouts) * STEP))
        budget -= each * (left + 1)
        _sort_rivals(mind, left)
        left = (left + 1) // 2
    best = 1 if rollouts > 0 and _is_clearly_better(mind.candidates[1], rollouts) else 0
    copy(mind.candidates[best].choice, fight.choice)


@inlined
def _is_clearly_better(rival: SearchCandidate, rollouts: int) -> bool:
    mean = rival.lead / rollouts
    variance = (max(0.0, rival.squares - rival.lead * mean) + 0.01) / max(1, rollouts - 1)
    return mean > _REQUIRED_LEAD * math.sqrt(variance / rollouts)


@compiled
def _sort_rivals(mind: Mind, rivals: int) -> None:
    spare = mind.spare_candidate
    for place in range(2, rivals + 1):
        copy(mind.candidates[place], spare)
        while place > 1 and mind.candidates[place - 1].lead < spare.lead:
            copy(mind.candidates[place - 1], mind.candidates[place])
            place -= 1
        copy(spare, mind.candidates[place])


@compiled
def _try_all(book: Book, fight: Fight, mind: Mind, rivals: int, key: Word) -> None:
    rollout, side = mind.rollout, fight.fighters[fight.chooser].side
    mind.in_rollout, mind.last_round, usual = True, fight.round_number + _ROUNDS_AHEAD, 0.0
    for place in range(rivals + 1):
        candidate = mind.candidates[place]
        copy_fight(book, fight, rollout, key)
        copy(candidate.choice, rollout.choice)
        play_on(book, rollout, mind, True)
        score = _score(book, rollout) * (1 - 2 * side)
        usual = score if place == 0 else usual
        candidate.lead += score - usual
        candidate.squares += (score - usual) * (score - usual)
    mind.in_rollout = False


@inlined
def _score(book: Book, fight: Fight) -> float:
    """Scores a rollout for the party.

    It is mostly the lead in health, which still varies when the winner is certain.
    """
    party = foes = party_most = foes_most = 0
    for who in range(book.fighter_count):
        fighter = fight.fighters[who]
        most = book.builds[fighter.build].facts[Fact.MAX_HEALTH] * (not book.entrants[who].summoned)
        if fighter.side == 0:
            party, party_most = party + fighter.health, party_most + most
        else:
            foes, foes_most = foes + fighter.health, foes_most + most
    won = int(fight.outcome == Outcome.WIN) - int(fight.outcome == Outcome.LOSS)
    return party / party_most - foes / foes_most + 0.25 * won
