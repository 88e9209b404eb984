"""The counts of a run, gathered from the threads that played it."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.combat.codes import Outcome
from sim.compiled.records import as_array
from sim.runs.tables import Table
from sim.runs.tally import HALF_WORD, MARGINS, OUTCOMES

NO_FIGHT = np.iinfo(np.int64).max
_SKILL_TOTALS = ("total_uses", "total_damage", "total_limited", "total_crowded")
FIGURES = ("deaths", "overkill", "taken", "stamina", "dealt", "dealt_squares", "health", "health_squares")


@dataclass
class Counts:
    activations: int
    outcomes: NDArray[Any]  # by the side that went first, and outcome
    any_death: NDArray[Any]
    rounds: NDArray[Any]
    margins: NDArray[Any]  # by outcome and margin
    examples: NDArray[Any]
    fighters: NDArray[Any]  # by FIGURES and fighter, as Python integers that cannot overflow
    endings: NDArray[Any]  # by fighter and Ending
    skills: NDArray[Any]  # uses, damage, turns cut short and summons with no room, by known skill

    @property
    def fights(self) -> int:
        return int(self.outcomes.sum())

    def count(self, outcome: Outcome) -> int:
        return int(self.outcomes[:, outcome].sum())

    def figure(self, name: str, who: int) -> int:
        return int(self.fighters[FIGURES.index(name), who])

    def __add__(self, other: "Counts") -> "Counts":
        sums = {field.name: getattr(self, field.name) + getattr(other, field.name) for field in fields(self)}
        return Counts(**sums | {"examples": np.minimum(self.examples, other.examples)})


def _drain(counts: NDArray[Any]) -> NDArray[Any]:
    taken = counts.copy()
    counts[...] = 0
    return taken


def collect(table: Table) -> Counts:
    """Take what the table has counted, and leave it at zero."""
    tally, fight, names = table.tally, table.fight, table.scenario.names
    fighters = _drain(as_array(tally.fighters)[: len(names.fighters)])
    figures = [fighters[name].astype(object) for name in FIGURES[:4]]
    for figure in (fighters["dealt"], fighters["health"]):
        squares = (figure["squares_high"].astype(object) << HALF_WORD) + figure["squares_low"].astype(object)
        figures += [figure["total"].astype(object), squares]
    known = as_array(fight.skills)[: len(names.skills)]
    margins = _drain(as_array(tally.margins)).reshape(OUTCOMES, MARGINS)
    activations, fight.total_activations = int(fight.total_activations), 0
    return Counts(
        activations,
        _drain(as_array(tally.outcomes)).reshape(2, OUTCOMES),
        _drain(as_array(tally.any_death)),
        _drain(as_array(tally.rounds)[: table.scenario.game.rules.max_rounds + 1]),
        margins,
        np.where(margins > 0, as_array(tally.examples).reshape(OUTCOMES, MARGINS), NO_FIGHT),
        np.array(figures),
        _drain(as_array(fight.fighters)["total_endings"][: len(names.fighters)]),
        np.array([_drain(known[name]) for name in _SKILL_TOTALS], dtype=object),
    )
