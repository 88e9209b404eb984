"""The figures that `baseline` stores, and that `check` plays again to see whether the engine has changed."""

from collections.abc import Sequence

from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.metrics import CHECKED, per_fight

BASELINE_FIGHTS = 500


def baseline_figures(
    store: ResultStore, version: GameVersion, scenarios: Sequence[Scenario], fights: int, until: float
) -> dict[str, dict[str, float]]:
    """Plays the scenarios, and returns the mean of each metric by the scenario's name."""
    store.fill(((version, scenario, fights) for scenario in scenarios), until)
    return {
        scenario.name: {
            metric: round(float(per_fight(store.results_of(version, scenario), metric, fights).mean()), 4)
            for metric in CHECKED
        }
        for scenario in scenarios
    }
