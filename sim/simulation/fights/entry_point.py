"""The compiled function that plays fights, which is the only way from Python into the engine."""

import numpy as np

from sim.agents.learning.exploring import note_result, set_up_practice
from sim.agents.learning.gradients import BATCH, Trainer, change_weights, learn_from_fight
from sim.agents.learning.policy import begin_playing
from sim.agents.learning.records import Evaluation, Network
from sim.agents.mind import Mind
from sim.agents.search import play_out
from sim.engine.choices.choice_list import note_repertoires
from sim.engine.dice.rng import mix
from sim.engine.state.book import Book
from sim.engine.state.codes import Outcome
from sim.engine.state.fight import Fight
from sim.engine.turns.starting import begin_fight, prepare, take_places
from sim.jit.decorators import EntryPoint, compiled
from sim.jit.pointers import declare
from sim.jit.records import Memory, Word, view
from sim.simulation.fights.tally import LATEST, Tally, bring_party, count_fight

_CHOICES_IN_A_DECISION = 64  # A decision with many more counts as several, so that practice takes about as long.

for _record in (Book, Fight, Mind, Tally, Network, Evaluation, Trainer):
    declare(_record)


@compiled
def play_fights(
    book: Book,
    fight: Fight,
    mind: Mind,
    tally: Tally,
    network: Network,
    evaluation: Evaluation,
    seed: Word,
    first: int,
    count: int,
    step: int,
) -> int:
    """Plays `count` fights, numbered from `first` in steps of `step`. Returns 0, or the number of one with a fault."""
    for place in range(count):
        number = first + place * step
        if tally.party_size > 0 and tally.brought[number % LATEST].members[0].health == 0:
            continue
        take_places(book, fight)
        bring_party(book, fight, tally, number)
        begin_playing(book, mind.places, evaluation, number)
        begin_fight(book, fight, seed, number)
        play_out(book, fight, mind, network, evaluation)
        if fight.outcome == Outcome.FAULT:
            return number
        count_fight(book, fight, tally, number)
    return 0


@compiled
def practise(
    book: Book,
    fight: Fight,
    mind: Mind,
    network: Network,
    evaluation: Evaluation,
    trainer: Trainer,
    seed: Word,
    batches: int,
) -> int:
    """Learn from `batches` batches of fights. Returns 0, or the number of a fight that ended in a fault."""
    for _ in range(batches):
        work = 0
        while work < BATCH:
            number, activations = trainer.scenario.fights + 1, fight.total_activations
            take_places(book, fight)
            handicapped = set_up_practice(book, fight, evaluation, trainer, mix(seed + np.uint64(number)))
            begin_playing(book, mind.places, evaluation, number)
            begin_fight(book, fight, seed, number)
            play_out(book, fight, mind, network, evaluation)
            if fight.outcome == Outcome.FAULT:
                return number
            learn_from_fight(book, fight, network, evaluation, trainer)
            note_result(fight, trainer.scenario, handicapped)
            decisions = max(evaluation.step_count, evaluation.option_count // _CHOICES_IN_A_DECISION)
            work += 2 + decisions + (fight.total_activations - activations + fight.turn_number) // 8
            fight.total_activations = activations
        change_weights(network, trainer)
    return 0


def _play(
    book: Memory,
    fight: Memory,
    mind: Memory,
    tally: Memory,
    evaluation: Memory,
    network: Memory,
    trainer: Memory,
    seed: Word,
    first: int,
    count: int,
    step: int,
) -> int:
    """Plays fights, or practises if it is given a trainer. Both are here so that the engine is compiled once."""
    constant, state, agents = view(Book, book), view(Fight, fight), view(Mind, mind)
    weights, scratch = view(Network, network), view(Evaluation, evaluation)
    if not agents.prepared:
        prepare(constant, state)
        note_repertoires(constant, agents.legal)
        agents.prepared = True
    scratch.learning = len(trainer) > 0
    scratch.exploration = view(Trainer, trainer).exploration if len(trainer) > 0 else 0.0
    if len(trainer) > 0:
        return practise(constant, state, agents, weights, scratch, view(Trainer, trainer), seed, count)
    return play_fights(constant, state, agents, view(Tally, tally), weights, scratch, seed, first, count, step)


engine = EntryPoint(_play, "the engine", "under a minute")
