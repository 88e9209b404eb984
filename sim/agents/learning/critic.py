"""The critic: a second network, which estimates the reward to come. A choice is judged by how it changes that."""

import math

from sim.agents.learning import rows
from sim.agents.learning.features import describe, describe_decision, hidden_layer
from sim.agents.learning.records import Evaluation, Network, RowPlaces
from sim.agents.learning.rows import Role
from sim.agents.learning.sums import add_up, note, use_table
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING, Fact
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit
from sim.jit.vectors import dot, load

CRITIC = 2  # its table
_OPENING_ROUNDS = 6  # which never count as idle, since the sides may still be closing or preparing


@compiled
def lead_of(book: Book, fight: Fight, side: int) -> float:
    """The share of its health that the side has left, less the other side's share. Summons do not count."""
    own = own_most = every = most = 0
    for who in range(book.fighter_count):
        fighter, counts = fight.fighters[who], not book.entrants[who].summoned
        health, full = counts * fighter.health, counts * book.builds[fighter.build].facts[Fact.MAX_HEALTH]
        own, own_most = own + (fighter.side == side) * health, own_most + (fighter.side == side) * full
        every, most = every + health, most + full
    return own / own_most - (every - own) / (most - own_most)


@inlined
def _count_idle_rounds(book: Book, fight: Fight, evaluation: Evaluation) -> int:
    if fight.round_number != evaluation.latest_round:
        damage = 0
        for who in range(book.fighter_count):
            damage += fight.fighters[who].taken
        if damage == evaluation.damage_before and fight.round_number > _OPENING_ROUNDS:
            evaluation.idle_rounds += fight.round_number - max(evaluation.latest_round, _OPENING_ROUNDS)
        evaluation.latest_round, evaluation.damage_before = fight.round_number, damage
    return evaluation.idle_rounds


@compiled
def keep_step(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, chosen: int, count: int
) -> None:
    """Records a decision, with its estimate. That has a part for the chooser's situation, and one for each fighter."""
    step, who = evaluation.steps[evaluation.step_count], fight.chooser
    step.side, step.first_option = fight.fighters[who].side, evaluation.option_count
    step.chosen, step.end_option = step.first_option + chosen, step.first_option + count
    evaluation.step_count, evaluation.option_count = evaluation.step_count + 1, step.end_option
    step.idle_rounds = _count_idle_rounds(book, fight, evaluation)
    use_table(evaluation, CRITIC)
    context, nearest = describe_decision(book, fight, network, places, evaluation), evaluation.surroundings[who].nearest
    step.hidden = hidden_layer(book, fight, network, places, evaluation, context, nearest)
    step.value = dot(load(evaluation.sums[step.hidden].value), load(network.rows[evaluation.first_row + rows.VALUE]))
    left = standing = fight.upright[0] | fight.upright[1]
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        seen = describe(book, fight, network, places, evaluation, other, Role.SEEN)
        if seen.hidden == NOTHING:
            seen.hidden = add_up(network, evaluation, 0, evaluation.term_count, seen.current, NOTHING, True)
            hidden = evaluation.sums[seen.hidden]
            hidden.worth = dot(load(hidden.value), load(network.rows[evaluation.first_row + rows.FIGHTER_VALUE]))
        evaluation.hiddens[other] = seen.hidden
    step.first_fighter = evaluation.term_count
    while standing != 0:
        other, standing = lowest_bit(standing), standing & (standing - 1)
        side = fight.fighters[other].side
        weight = (1.0 if side == step.side else -1.0) / math.sqrt(book.starters[side])
        note(evaluation, evaluation.hiddens[other], weight)
        step.value += weight * evaluation.sums[evaluation.hiddens[other]].worth
    step.end_fighter, step.lead = evaluation.term_count, lead_of(book, fight, step.side)
