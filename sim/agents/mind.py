"""The `Mind`: the agents' settings, caches and working memory.

Anything kept from one turn to the next must equal what would be worked out afresh, so that a fight depends only on its
seed and its number.
"""

from enum import auto
from typing import Annotated

from sim.agents.learning.records import RowPlaces
from sim.engine.choices.choice_list import ChoiceList
from sim.engine.navigation.steering import Navigator
from sim.engine.state.fight import Choice, Fight
from sim.game import limits
from sim.jit.records import Code, Common, Rare, Record, Slots

CANDIDATES = 16


class TargetPick(Code):
    NEAREST = 0
    WEAKEST = auto()
    STRONGEST = auto()
    RANDOM = auto()
    SELF = auto()


class ScriptEntry(Record):
    """One entry of a priority list, with one weapon."""

    action: int
    ticks: int
    pick: int
    when: int
    simple: Common  # it just uses a skill on a fighter, with no `if`, Tandem or object
    away: bool
    keep: bool
    items: int  # a bit for each carried item that it may throw
    objects: int  # and for each object that it may throw or push
    creatures: int  # bit 0 allies, bit 1 enemies
    tandem_count: int
    tandems: Annotated[Slots[int], limits.TANDEMS]


class Script(Record):
    """A build's priority list, as a range of `Mind.entries`."""

    first: int
    end: int
    jump: int
    reach: float


class SearchCandidate(Record):
    """A choice that the search agent tries out."""

    choice: Choice
    lead: float  # its score less that of the tactical agent's choice, summed over rollouts
    squares: float  # the sum of the squares of those differences


class Mind(Record):
    watching: Rare  # note which of the first fighter's skills are ever legal
    in_rollout: Rare  # the search agent is playing on a copy of the fight
    last_round: int  # of a rollout
    candidate_count: int
    prepared: bool  # what is the same in every fight of the scenario has been filled in
    budgets: Annotated[Slots[int], 2]  # each side's rollouts for a decision
    agents: Annotated[Slots[int], limits.FIGHTERS]
    scripts: Annotated[Slots[Script], limits.FIGHTERS]
    entries: Annotated[Slots[ScriptEntry], limits.PRIORITIES]
    candidates: Annotated[Slots[SearchCandidate], CANDIDATES]
    spare_candidate: SearchCandidate
    rollout: Fight
    navigator: Navigator
    legal: ChoiceList
    places: RowPlaces
