"""Adds up rows of the network. While the agent learns, each sum is kept, for gradients to flow back through."""

from sim.agents.learning.records import Evaluation, Network
from sim.engine.state.codes import NOTHING
from sim.jit.decorators import compiled, inlined
from sim.jit.vectors import Vector, load, plus, plus_scaled, scaled, starting_with_one, store, where_positive, zeros

LEAK = 0.1  # a hidden unit's slope below zero


@inlined
def use_table(evaluation: Evaluation, table: int) -> None:
    evaluation.table, evaluation.first_row = table, evaluation.first_rows[table]


@inlined
def note(evaluation: Evaluation, row: int, amount: float) -> None:
    """Adds a term to those of the next sum."""
    term = evaluation.terms[evaluation.term_count]
    term.row, term.amount = row, amount
    evaluation.term_count += amount != 0


@inlined
def note_gauge(evaluation: Evaluation, row: int, stride: int, marks: int, share: float) -> None:
    mark = int(share * marks)
    beyond = share * marks - mark
    note(evaluation, row, 2 * share - 1)
    note(evaluation, row + stride * (1 + mark), 1 - beyond)
    note(evaluation, row + stride * (2 + mark), beyond)


@inlined
def squashed(number: float, middle: float) -> float:
    """Maps 0 to 0, `middle` to a half, and infinity to 1."""
    return 1 - middle / (middle + number)


@inlined
def with_terms(network: Network, evaluation: Evaluation, total: Vector, first: int, end: int) -> Vector:
    for place in range(first, end):
        term = evaluation.terms[place]
        total = plus_scaled(total, load(network.rows[evaluation.first_row + term.row]), term.amount)
    return total


@compiled
def add_up(
    network: Network, evaluation: Evaluation, place: int, first: int, parent: int, other_parent: int, is_hidden: bool
) -> int:
    """Sums the parents and the terms noted from `first` on, and returns where: at `place`, unless sums are kept."""
    total = zeros() if parent == NOTHING else load(evaluation.sums[parent].value)
    if other_parent != NOTHING:
        total = plus(total, load(evaluation.sums[other_parent].value))
    total = with_terms(network, evaluation, total, first, evaluation.term_count)
    if is_hidden:  # its first unit is always 1, which gives each output a bias
        total = starting_with_one(where_positive(total, total, scaled(total, LEAK)))
    if evaluation.keeping:
        place = evaluation.sum_count
        evaluation.sum_count += 1
        kept = evaluation.sums[place]
        kept.first_term, kept.end_term, kept.parent, kept.other_parent = (
            first,
            evaluation.term_count,
            parent,
            other_parent,
        )
        kept.is_hidden_layer, kept.has_slope, kept.first_row = is_hidden, False, evaluation.first_row
    else:
        evaluation.term_count = first
    store(evaluation.sums[place].value, total)
    return place
