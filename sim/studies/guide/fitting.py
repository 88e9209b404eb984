"""Fits a guide in rounds, each of which plays encounters that the last fit expects to be close. Then tests it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sim.engine.state.codes import Outcome
from sim.game import limits
from sim.simulation.fights.results import FightResults
from sim.stats.policies import ByPolicy
from sim.studies.guide.encounters import Drawn, Encounters
from sim.studies.guide.model import WIN_RATES, Floats, Model

_SCOUTING, _FITTING = (300, 400, 500), (1_200, 2_000)  # the encounters of each round, for a game of usual size
_USUAL_PARAMETERS = 40
_PRACTISED = 300
# Parties differ so much that, with only a dozen, the luck of the draw would count as the guide's error.
TESTS, _TEST_PARTIES, _TEST_FIGHTS = 600, 48, limits.POLICIES
# How far the costs reach below the easy budget and above the deadly one, as a share of the span between those two.
# Tests that reached further would flatter the guide, since it is easy to tell a rout.
_BEYOND, _SCOUTING_BEYOND = 0.5, 1.5
_SHARPNESS = 4


@dataclass(frozen=True)
class Sample:
    encounters: list[Drawn]
    defeats: Floats  # by encounter and policy
    timeouts: float = 0.0  # their share of all the fights

    @classmethod
    def of(cls, encounters: Sequence[Drawn], played: Sequence[FightResults]) -> "Sample":
        policies = max(each.policies for each in played)
        defeats = np.array([ByPolicy.of(lost(each), policies).means for each in played])
        return cls(list(encounters), defeats, sum(each.timeouts for each in played) / sum(map(len, played)))

    @property
    def rates(self) -> Floats:
        return np.asarray(self.defeats.mean(axis=1))


def lost(played: FightResults) -> Floats:
    """Whether the party failed to win each fight."""
    return np.asarray(played.results["outcome"] != Outcome.WIN)


def _closeness(played: FightResults) -> float:
    """A stand-in for the chance of defeat, from the health that each side lost. It tells one rout from another."""
    left = played.results["party"].astype(float)
    party, foes = ((0.01 + 1 - each.mean()) ** _SHARPNESS for each in (left, left - played.leads))
    return float(party / (party + foes))


def _wanted(encounters: Encounters, model: Model, count: int, beyond: float) -> Iterator[tuple[int, float]]:
    """Costs that are spread evenly over the budgets of each cell in turn, and `beyond` them at each end."""
    for number in range(count):
        cell = number % len(model.cells)
        low, high = (model.log_budget(cell, WIN_RATES[name]) for name in ("easy", "deadly"))
        yield cell, encounters.luck.uniform(low - beyond * (high - low), high + beyond * (high - low))


def fit(encounters: Encounters, model: Model, effort: float) -> Sample:
    """Returns the encounters that the final fit rests on."""
    scale = effort * max(0.5, len(model.values) / _USUAL_PARAMETERS)

    def draw(count: int, beyond: float) -> list[Drawn]:
        return encounters.draw(model, _wanted(encounters, model, max(len(model.cells), round(count * scale)), beyond))

    # The first guess may be far out, and the agent has yet to learn fights that are close.
    encounters.learn(draw(_PRACTISED, _SCOUTING_BEYOND), 0.25 * effort)
    drawn, played = list[Drawn](), list[FightResults]()
    for number, count in enumerate(_SCOUTING):
        drawn += (new := draw(count, _SCOUTING_BEYOND))
        played += encounters.play(new, f"scout {number}", 1, limits.POLICIES, 0.04 * (number + 1))
        model.fit(*encounters.arrays(drawn), np.array([_closeness(each) for each in played]))
    model.fit(*encounters.arrays(drawn), Sample.of(drawn, played).rates)
    encounters.learn(draw(_PRACTISED, _BEYOND), effort)
    drawn, played = [], []
    for number, count in enumerate(_FITTING):
        drawn += (new := draw(count, _BEYOND))
        played += encounters.play(new, f"fit {number}", 1, 2 * limits.POLICIES, 0.3 * (number + 1))
        sample = Sample.of(drawn, played)
        model.fit(*encounters.arrays(drawn), sample.rates)
    return sample


def hold_out(encounters: Encounters, model: Model, effort: float) -> Sample | None:
    """Plays mixed encounters that the fit never saw, each with several parties. None if there are none."""
    wanted = _wanted(encounters, model, max(20, round(TESTS * effort)), _BEYOND)
    drawn = encounters.draw(model, wanted, held_out=True)
    parties = max(2, round(_TEST_PARTIES * min(1, effort)))
    return Sample.of(drawn, encounters.play(drawn, "test", parties, _TEST_FIGHTS, 0.9)) if drawn else None
