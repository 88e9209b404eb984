"""Learns from a finished fight by actor-critic, and changes the weights once a batch of fights has been played."""

import math
from typing import Annotated

from sim.agents.learning import rows
from sim.agents.learning.critic import CRITIC, lead_of
from sim.agents.learning.policy import behaviour_chance
from sim.agents.learning.records import FIXED_SUMS, ROWS, Evaluation, Network, Step
from sim.agents.learning.sums import LEAK, with_terms
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING, Outcome
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Record, Slots
from sim.jit.vectors import (
    WIDTH,
    Row,
    Vector,
    dot,
    load,
    plus_scaled,
    scaled,
    starting_with_zero,
    store,
    where_positive,
    zeros,
)

BATCH = 256  # decisions between changes to the weights
_CRITIC_TRACE = 0.9
_LEAST_TRUST = 0.15  # the least weight of a choice that was made only to explore
_HASTE, _MOST_HASTE = 0.005, 0.5  # what each round takes off a win, so that a side which cannot lose does not dawdle
_IMPATIENCE = 0.05  # what an idle round costs both sides. Where whoever closes in loses, each would else wait for ever.
_USUAL_ADVANTAGE, _MOST_BOOST, _CALM_STEP = 0.1, 16.0, 0.002
_DECAY, _MEMORY, _EPSILON = 0.003, 0.99, 1e-3  # of the weights; of RMSProp's averages; and under its root


class RowHistory(Record):
    is_touched: bool  # in this batch
    squares: float  # the sum of its squared gradients, and their number, with the older counting for less
    weight: float


class ScenarioState(Record):
    """What practice keeps for each scenario."""

    fights: int
    handicap: float  # the share of their health that the foes start without, or if it is negative the party
    rounds: float  # that a fight has lately lasted
    calm: float  # how much smaller than usual its advantages have lately been


class Trainer(Record):
    scenario: ScenarioState  # it comes first, and is swapped as the scenarios take turns
    rate: float  # how far a weight moves in one step
    entropy: float  # how strongly the policy is drawn toward even chances, in units of reward
    lead: float  # the reward for a whole side's health, where a win is 1 and a loss is -1
    trace: float  # lambda: how much of a surprise is credited to the decision before
    exploration: float  # the share of choices that are made at random
    holding: float  # the share of fights in which someone holds an action back
    handicapping: float  # the share of fights that have the handicap
    touched_count: int
    touched: Annotated[Slots[int], ROWS]
    histories: Annotated[Slots[RowHistory], ROWS]
    slopes: Annotated[Slots[Row], ROWS]


@inlined
def _add_to_row(trainer: Trainer, row: int, vector: Vector, amount: float) -> None:
    store(trainer.slopes[row], plus_scaled(load(trainer.slopes[row]), vector, amount))
    if not trainer.histories[row].is_touched:
        trainer.histories[row].is_touched, trainer.touched[trainer.touched_count] = True, row
        trainer.touched_count += 1


@inlined
def _add_to_sum(evaluation: Evaluation, place: int, vector: Vector, amount: float) -> None:
    kept = evaluation.sums[place]
    store(kept.slope, plus_scaled(load(kept.slope) if kept.has_slope else zeros(), vector, amount))
    kept.has_slope = True


@compiled
def learn_from_fight(book: Book, fight: Fight, network: Network, evaluation: Evaluation, trainer: Trainer) -> None:
    evaluation.first_row = 0
    for side in range(2):
        _learn_from_steps(book, fight, network, evaluation, trainer, side)
    for place in range(evaluation.sum_count - 1, FIXED_SUMS - 1, -1):
        kept = evaluation.sums[place]
        if not kept.has_slope:
            continue
        slope = load(kept.slope)
        if kept.is_hidden_layer:
            slope = starting_with_zero(where_positive(load(kept.value), slope, scaled(slope, LEAK)))
        if kept.parent != NOTHING:
            _add_to_sum(evaluation, kept.parent, slope, 1.0)
        if kept.other_parent != NOTHING:
            _add_to_sum(evaluation, kept.other_parent, slope, 1.0)
        for term in range(kept.first_term, kept.end_term):
            _add_to_row(trainer, kept.first_row + evaluation.terms[term].row, slope, evaluation.terms[term].amount)


@compiled
def _learn_from_steps(
    book: Book, fight: Fight, network: Network, evaluation: Evaluation, trainer: Trainer, side: int
) -> None:
    """Goes back through one side's decisions, with lambda-returns."""
    # A timeout is a loss for both, and costs a whole side's health too, or the side that is behind would play for it.
    # The lead still counts, so there is something to learn from a fight that always runs out of rounds.
    result = 0.0 if fight.outcome == Outcome.DRAW else 1.0 if fight.outcome == side else -1.0
    result -= min(_HASTE * fight.round_number, _MOST_HASTE) * (fight.outcome == side)
    # Little is at stake in a one-sided fight. Without a boost, the pull toward even chances would make its play sloppy.
    scenario = trainer.scenario
    boost = min(max(_USUAL_ADVANTAGE / (_USUAL_ADVANTAGE - scenario.calm + 1e-9), 1.0), _MOST_BOOST)
    target = result + trainer.lead * (lead_of(book, fight, side) - (fight.outcome == Outcome.TIMEOUT))
    target -= _IMPATIENCE * evaluation.idle_rounds
    critic_target, was_cut = target, not evaluation.keeping
    for number in range(evaluation.step_count - 1, -1, -1):
        step = evaluation.steps[number]
        if step.side != side:
            continue
        value = step.value + trainer.lead * step.lead - _IMPATIENCE * step.idle_rounds
        if was_cut:  # the fight was too long to keep, so its last step stands in for its end
            target, critic_target, was_cut = value, value, False
        chance = evaluation.options[step.chosen].chance
        trust = min(1.0, chance / behaviour_chance(evaluation, chance, step.end_option - step.first_option))
        _learn_choice(network, evaluation, trainer, step, (target - value) * boost * max(trust, _LEAST_TRUST))
        scenario.calm += _CALM_STEP * (_USUAL_ADVANTAGE - abs(target - value) - scenario.calm)
        _learn_value(network, evaluation, trainer, step, (critic_target - value) * trust)
        target = value + trainer.trace * trust * (target - value)
        critic_target = value + _CRITIC_TRACE * trust * (critic_target - value)


@inlined
def _learn_value(network: Network, evaluation: Evaluation, trainer: Trainer, step: Step, error: float) -> None:
    value, worth = evaluation.first_rows[CRITIC] + rows.VALUE, evaluation.first_rows[CRITIC] + rows.FIGHTER_VALUE
    _add_to_row(trainer, value, load(evaluation.sums[step.hidden].value), error)
    _add_to_sum(evaluation, step.hidden, load(network.rows[value]), error)
    total = zeros()
    for place in range(step.first_fighter, step.end_fighter):
        term = evaluation.terms[place]
        total = plus_scaled(total, load(evaluation.sums[term.row].value), term.amount)
        _add_to_sum(evaluation, term.row, load(network.rows[worth]), error * term.amount)
    _add_to_row(trainer, worth, total, error)


@inlined
def _learn_choice(network: Network, evaluation: Evaluation, trainer: Trainer, step: Step, advantage: float) -> None:
    """Moves each logit toward its choice's advantage divided by `entropy`.

    A choice that has become rare keeps a share of its gradient, so that it can come back when an edit makes it good.
    """
    mean, least = 0.0, _LEAST_TRUST * evaluation.exploration / (step.end_option - step.first_option)
    for place in range(step.first_option, step.end_option):
        option = evaluation.options[place]
        mean += option.chance * option.logit if option.logit > -math.inf else 0.0
    total = advantage
    for place in range(step.first_option, step.end_option):
        option = evaluation.options[place]
        if option.logit > -math.inf:
            total -= trainer.entropy * max(option.chance, least) * (option.logit - mean)
    for place in range(step.first_option, step.end_option):
        option = evaluation.options[place]
        if option.logit == -math.inf:
            continue
        slope = advantage * (place == step.chosen) - total * option.chance
        slope -= trainer.entropy * max(option.chance, least) * (option.logit - mean)
        if abs(slope) > 1e-5:
            hidden = load(evaluation.sums[option.hidden].value)
            output = with_terms(network, evaluation, zeros(), option.first_term, option.end_term)
            _add_to_sum(evaluation, option.hidden, output, slope)
            for term in range(option.first_term, option.end_term):
                _add_to_row(trainer, evaluation.terms[term].row, hidden, slope * evaluation.terms[term].amount)


@compiled
def change_weights(network: Network, trainer: Trainer) -> None:
    """One step of RMSProp, with one scale for each row. Rows that the batch did not use stay as they are."""
    for place in range(trainer.touched_count):
        row = trainer.touched[place]
        slope, history = load(trainer.slopes[row]), trainer.histories[row]
        history.squares = _MEMORY * history.squares + dot(slope, slope) / WIDTH
        history.weight, history.is_touched = _MEMORY * history.weight + 1, False
        step = trainer.rate / (math.sqrt(history.squares / history.weight) + _EPSILON)
        kept = scaled(load(network.rows[row]), 1 - trainer.rate * _DECAY)
        store(network.rows[row], plus_scaled(kept, slope, step))
        store(trainer.slopes[row], zeros())
    trainer.touched_count = 0
