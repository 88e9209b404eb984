"""The search agent: it tries each choice in copies of the fight, played on by the tactical agent with other dice."""

import math

import numpy as np

from sim.agents.learning.critic import lead_of
from sim.agents.learning.features import forget_descriptions
from sim.agents.learning.policy import choose_by_policy
from sim.agents.learning.records import Evaluation, Network
from sim.agents.mind import CANDIDATES, Mind, SearchCandidate
from sim.agents.playout import play_on
from sim.engine.choices.choice_list import adopt
from sim.engine.dice.rng import STEP, draw, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Log, Outcome, Purpose
from sim.engine.state.copying import copy_fight
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Word, copy

_ROUNDS_AHEAD = 8
_REQUIRED_LEAD = 0.75  # the standard errors by which a choice must beat the tactical agent's
_WIN = 0.25  # the score for a win, where a whole side's health is 1


@compiled
def play_out(book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation) -> None:
    """Plays a fight to its end, with any of the agents."""
    searched = False
    while play_on(book, fight, mind, network, evaluation, searched):
        _choose_by_search(book, fight, mind, network, evaluation)
        searched = True
    log(fight, Log.END, NOBODY, NOBODY, NOTHING, 0, fight.outcome, 0)


@compiled
def _list_candidates(book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation) -> None:
    """The first is the tactical agent's choice. The others follow from the likeliest down, as many as fit."""
    legal, options = mind.legal, evaluation.options
    best = choose_by_policy(book, fight, network, mind.places, evaluation, legal)
    mind.candidate_count = min(legal.count, CANDIDATES)
    for place in range(mind.candidate_count):
        candidate = mind.candidates[place]
        adopt(book, fight, legal, legal.choices[best])
        copy(fight.choice, candidate.choice)
        candidate.lead = candidate.squares = 0.0
        options[best].chance = -1.0
        for other in range(legal.count):
            best = other if options[other].chance > options[best].chance else best


@inlined
def _choose_by_search(book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation) -> None:
    """Chooses by successive halving. Every candidate gets the same dice, and is scored by its lead over the first."""
    _list_candidates(book, fight, mind, network, evaluation)
    left, rollouts = mind.candidate_count - 1, 0
    key = draw(book, fight, fight.chooser, Purpose.CHOICE)
    budget, stages = mind.budgets[fight.fighters[fight.chooser].side], 1
    while (1 << (stages - 1)) < left:
        stages += 1
    for stage in range(stages):
        each = max(1, budget // (stages - stage) // (left + 1))
        for _ in range(each):
            rollouts += 1
            _try_all(book, fight, mind, network, evaluation, left, mix(key + np.uint64(rollouts) * STEP))
        budget -= each * (left + 1)
        _sort_rivals(mind, left)
        left = (left + 1) // 2
    best = 1 if _is_clearly_better(mind.candidates[1], rollouts) else 0
    copy(mind.candidates[best].choice, fight.choice)
    forget_descriptions(book, evaluation)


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
def _try_all(
    book: Book, fight: Fight, mind: Mind, network: Network, evaluation: Evaluation, rivals: int, key: Word
) -> None:
    """A rollout's score is mostly the lead in health, which still varies when the winner is certain."""
    rollout, side = mind.rollout, fight.fighters[fight.chooser].side
    mind.in_rollout, mind.last_round, usual = True, fight.round_number + _ROUNDS_AHEAD, 0.0
    for place in range(rivals + 1):
        candidate = mind.candidates[place]
        copy_fight(book, fight, rollout, key)
        copy(candidate.choice, rollout.choice)
        forget_descriptions(book, evaluation)
        play_on(book, rollout, mind, network, evaluation, True)
        if rollout.outcome == Outcome.FAULT:  # or else it would steer around a faulty formula, and hide it
            fail(fight, rollout.fault, rollout.fault_detail)
        won = int(rollout.outcome == side) - int(rollout.outcome == 1 - side or rollout.outcome == Outcome.TIMEOUT)
        score = lead_of(book, rollout, side) + _WIN * won
        usual = score if place == 0 else usual
        candidate.lead += score - usual
        candidate.squares += (score - usual) * (score - usual)
    mind.in_rollout = False
