"""The learning agent's records: the network, where a scenario's rows are in it, and what is worked out in a fight."""

from typing import Annotated

from sim.game import limits
from sim.jit.records import Rare, Record, Slots, Word
from sim.jit.vectors import Row

ROWS = 1 << 17  # of one policy: its own, and then as many for its critic
# What is kept of one fight, to learn from. Any later decisions in it are not learned from.
STEPS, SUMS, OPTIONS, KEPT_TERMS = 1 << 12, 1 << 14, 1 << 15, 1 << 17
TERMS = KEPT_TERMS + (1 << 18)  # with room for one more decision of the largest game
# The first sums are fixed places, which are all that is needed while nothing is being learned.
FIXED_SUMS = 1 << 10
TABLES = 3  # the sets of rows that a fight may use: each side's policy, and the critic


class Network(Record):
    """The weights of some policies, one after another. Only as much memory as they fill is given."""

    open_ended = True

    rows: Annotated[Slots[Row], limits.POLICIES * ROWS]


class RowPlaces(Record):
    """Where each block that the scenario needs starts, in a policy."""

    policy_count: int  # fight number n is played by policy n % policy_count
    policy_rows: int
    later_policy: Annotated[Slots[int], 2]  # for a match between policies: what each side adds to that number
    builds: Annotated[Slots[int], limits.FIGHTERS]
    conditions: Annotated[Slots[int], limits.CONDITIONS]
    resources: Annotated[Slots[int], limits.RESOURCES]
    skills: Annotated[Slots[int], limits.ACTIONS]  # by each action's `first_index`
    own_skills: Annotated[Slots[int], limits.ACTIONS]


class Term(Record):
    row: int
    amount: float


class Sum(Record):
    """A vector that is the sum of up to two earlier ones and of some terms."""

    value: Row
    slope: Row  # the gradient of what is being maximised
    first_row: int  # of the policy or critic whose rows its terms name
    first_term: int
    end_term: int
    parent: int  # or NOTHING
    other_parent: int
    is_hidden_layer: bool  # its value has been through the activation function
    has_slope: bool
    worth: float  # to the critic, if it is the hidden layer of one fighter


class Option(Record):
    """A legal choice as the network sees it. Its logit is the sum of its terms, dotted with a hidden layer."""

    hidden: int
    first_term: int
    end_term: int
    logit: float
    chance: float


class Step(Record):
    """A decision, kept until its fight is over."""

    side: int
    first_option: int
    end_option: int
    chosen: int
    hidden: int
    first_fighter: int  # a span of terms, whose `row` is the sum for a standing fighter
    end_fighter: int
    value: float  # the critic's estimate of the reward, less the part for the lead in health so far
    lead: float
    idle_rounds: int


class Description(Record):
    """The sums that describe a fighter in one role, which are kept for as long as the fighter stays the same."""

    of_build: int  # the part that never changes, or NOTHING
    current: int
    signature: Word
    hidden: int  # the critic's hidden layer for `current`, or NOTHING


class Surroundings(Record):
    signature: int
    nearest: int
    enemy_distance: float
    drop: float


class Evaluation(Record):
    """One thread's working memory. Nothing in it lasts from one fight to the next."""

    learning: Rare
    keeping: Rare  # it is learning, and has room for more steps
    exploration: float  # the chance of choosing evenly, in place of by the policy
    held_by: int  # to explore restraint, this fighter leaves this action alone until this round
    held_action: int
    held_until: int
    table: int  # the rows in use: 0 for the party's policy, 1 for the foes' if it is another, or 2 for the critic
    first_row: int  # of that table
    first_rows: Annotated[Slots[int], TABLES]
    idle_rounds: int  # late rounds in which nobody was hurt
    latest_round: int  # with a decision, and the damage dealt in all before it
    damage_before: int
    step_count: int
    sum_count: int
    option_count: int
    term_count: int
    described: int  # a bit for each fighter that has a hidden layer for this decision
    hiddens: Annotated[Slots[int], limits.FIGHTERS]
    surroundings: Annotated[Slots[Surroundings], limits.FIGHTERS]
    descriptions: Annotated[Slots[Description], 2 * TABLES * limits.FIGHTERS]  # by fighter, table and role
    steps: Annotated[Slots[Step], STEPS]
    options: Annotated[Slots[Option], OPTIONS]
    terms: Annotated[Slots[Term], TERMS]
    sums: Annotated[Slots[Sum], SUMS]
