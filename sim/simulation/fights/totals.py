"""The totals of some fights of one scenario."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.state.codes import Outcome
from sim.jit.records import as_array
from sim.packing.book import BookNames
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import HALF_WORD, MARGINS, OUTCOMES
from sim.stats.policies import ByPolicy

NO_FIGHT = np.iinfo(np.int64).max
_SKILL_TOTALS = ("total_uses", "total_damage", "total_limited", "total_crowded")
_SUMS = ("deaths", "fled", "overkill", "taken", "stamina")
FIGURES = (*_SUMS, "dealt", "dealt_squares", "health", "health_squares")
SCORES = np.zeros(OUTCOMES)  # by outcome
SCORES[[Outcome.WIN, Outcome.DRAW, Outcome.TIMEOUT]] = 1, 0.5, 0.5


@dataclass
class Counts:
    names: BookNames
    activations: int
    outcomes: NDArray[Any]  # by policy, the side that went first, and outcome
    any_death: NDArray[Any]  # by policy, and as in the Tally
    rounds: NDArray[Any]  # by policy and length of fight
    margins: NDArray[Any]  # by outcome and margin
    examples: NDArray[Any]
    fighters: NDArray[Any]  # by FIGURES, policy and fighter, as Python integers that cannot overflow
    endings: NDArray[Any]  # by policy, fighter and Ending
    spent: NDArray[Any]  # by policy, fighter and resource
    skills: NDArray[Any]  # uses, damage, turns cut short and summons with no room, by known skill

    @property
    def policies(self) -> int:
        return len(self.outcomes)

    @property
    def fights(self) -> int:
        return int(self.outcomes.sum())

    def per_fight(self, totals: NDArray[Any]) -> ByPolicy:
        """A figure of all these fights, from its total under each policy."""
        return ByPolicy(totals, self.outcomes.sum(axis=(1, 2)))

    def ending_in(self, outcome: Outcome) -> ByPolicy:
        return self.per_fight(self.outcomes[:, :, outcome].sum(axis=1))

    def count(self, outcome: Outcome) -> int:
        return int(self.outcomes[:, :, outcome].sum())

    def wins(self) -> ByPolicy:
        return self.ending_in(Outcome.WIN)

    def score(self) -> ByPolicy:
        """Wins, with a draw or a timeout as half of one."""
        return self.per_fight(self.outcomes.sum(axis=1) @ SCORES)

    def lengths(self, power: int = 1) -> ByPolicy:
        """The rounds of each fight, raised to this power."""
        seen = np.flatnonzero(self.rounds.any(axis=0))
        return self.per_fight(self.rounds[:, seen].astype(object) @ seen.astype(object) ** power)

    def figure(self, name: str, who: int) -> ByPolicy:
        return self.per_fight(self.fighters[FIGURES.index(name), :, who])

    def __add__(self, other: "Counts") -> "Counts":
        sums = {field.name: getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[1:]}
        return Counts(self.names, **sums | {"examples": np.minimum(self.examples, other.examples)})


def _drain(counts: NDArray[Any]) -> NDArray[Any]:
    taken = counts.copy()
    counts[...] = 0
    return taken


def play_for_totals(simulator: Simulator, seed: int, first: int, count: int) -> Counts:
    """Takes what the simulator has counted, and leaves its counts at zero."""
    tally, names = simulator.tally, simulator.packed.names
    counters = (
        as_array(tally.outcomes).reshape(2, OUTCOMES),
        as_array(tally.any_death),
        as_array(tally.rounds)[: simulator.packed.game.rules.max_rounds + 1],
        as_array(tally.fighters)[: len(names.fighters)],
        as_array(simulator.fight.fighters)["total_endings"][: len(names.fighters)],
        as_array(simulator.fight.fighters)["total_spent"][: len(names.fighters), : len(names.resources)],
    )
    by_policy = [np.zeros((simulator.policies, *each.shape), each.dtype) for each in counters]
    for policy in simulator.play_by_policy(seed, first, count):
        for totals, counter in zip(by_policy, counters, strict=True):
            totals[policy] = _drain(counter)
    outcomes, any_death, rounds, fighters, endings, spent = by_policy
    figures = [fighters[name].astype(object) for name in _SUMS]
    for figure in (fighters["dealt"], fighters["health"]):
        squares = (figure["squares_high"].astype(object) << HALF_WORD) + figure["squares_low"].astype(object)
        figures += [figure["total"].astype(object), squares]
    margins = _drain(as_array(tally.margins)).reshape(OUTCOMES, MARGINS)
    return Counts(
        replace(names, actions=[], formulas=[]),  # which only replays and faults need
        simulator.take_activations(),
        outcomes,
        any_death,
        rounds,
        margins,
        np.where(margins > 0, as_array(tally.examples).reshape(OUTCOMES, MARGINS), NO_FIGHT),
        np.array(figures),
        endings,
        spent,
        np.array([_drain(simulator.skills[name]) for name in _SKILL_TOTALS], dtype=object),
    )
