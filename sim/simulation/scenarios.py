"""A scenario by its names, and what it comes to in one version of a game."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from sim.errors import InputError
from sim.game.adventure_steps import AdventurePlan, plan_adventures
from sim.game.game import Game
from sim.game.lineups import Lineup, Names, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.adventures import AdventureSimulator
from sim.simulation.fights.packed_scenario import PackedScenario


@dataclass(frozen=True)
class Scenario:
    """A scenario by its names, which mean something in each version of a game."""

    name: str
    party: Names
    foes: Names | None = None  # None if `party` names an encounter
    distance: float | None = None
    surprised: str | None = None
    matchup: tuple[int, str, str] | None = None  # its level and builds, if it is one of a suite's duels
    kind: str = "fight"  # or adventure or challenge: `party` is then its name, and `foes` those who try it


class GameVersion:
    """One version of a game."""

    def __init__(self, game: Game) -> None:
        self.game, self.fingerprints = game, Fingerprints(game)
        self._lineups: dict[Scenario, tuple[Lineup, str]] = {}
        self._itineraries: dict[Scenario, tuple[list[AdventurePlan], str]] = {}
        self._journeys: dict[Scenario, list[AdventureSimulator]] = {}
        self._packed: dict[Scenario, PackedScenario] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker packs for itself."""
        return GameVersion, (self.game,)

    def lineup(self, scenario: Scenario) -> Lineup:
        if scenario not in self._lineups:
            lineup = line_up(self.game, scenario.party, scenario.foes, scenario.distance, scenario.surprised)
            self._lineups[scenario] = lineup, self.fingerprints.of(lineup)
        return self._lineups[scenario][0]

    def plans(self, scenario: Scenario) -> list[AdventurePlan]:
        if scenario not in self._itineraries:
            found = plan_adventures(self.game, scenario.kind, str(scenario.party), scenario.foes)
            self._itineraries[scenario] = found, self.fingerprints.of_itineraries(found)
        return self._itineraries[scenario][0]

    def adventure_simulators(self, scenario: Scenario, agents: Sequence[str]) -> list[AdventureSimulator]:
        with self._packing:
            if scenario not in self._journeys:
                self._journeys[scenario] = [AdventureSimulator(plan, agents) for plan in self.plans(scenario)]
            return self._journeys[scenario]

    def fingerprint(self, scenario: Scenario) -> str:
        """Raises InputError if this version cannot play the case."""
        if scenario.kind != "fight":
            self.plans(scenario)
            return self._itineraries[scenario][1]
        self.lineup(scenario)
        return self._lineups[scenario][1]

    def can_play(self, scenario: Scenario) -> bool:
        try:
            self.fingerprint(scenario)
        except InputError:
            return False
        return True

    def packed(self, scenario: Scenario, agents: Sequence[str]) -> PackedScenario:
        with self._packing:
            if scenario not in self._packed:
                self._packed[scenario] = PackedScenario.pack(self.game, self.lineup(scenario), agents)
            return self._packed[scenario]

    def release(self) -> None:
        self._packed.clear()
        self._journeys.clear()
