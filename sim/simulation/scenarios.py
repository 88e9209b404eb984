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
        self._cases: dict[Scenario, tuple[Lineup, str]] = {}
        self._itineraries: dict[Scenario, tuple[list[AdventurePlan], str]] = {}
        self._journeys: dict[Scenario, list[AdventureSimulator]] = {}
        self._packed: dict[Scenario, PackedScenario] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker packs for itself."""
        return GameVersion, (self.game,)

    def lineup(self, case: Scenario) -> Lineup:
        if case not in self._cases:
            lineup = line_up(self.game, case.party, case.foes, case.distance, case.surprised)
            self._cases[case] = lineup, self.fingerprints.of(lineup)
        return self._cases[case][0]

    def itineraries(self, case: Scenario) -> list[AdventurePlan]:
        if case not in self._itineraries:
            found = plan_adventures(self.game, case.kind, str(case.party), case.foes)
            self._itineraries[case] = found, self.fingerprints.of_itineraries(found)
        return self._itineraries[case][0]

    def journeys(self, case: Scenario, agents: Sequence[str]) -> list[AdventureSimulator]:
        with self._packing:
            if case not in self._journeys:
                self._journeys[case] = [AdventureSimulator(itinerary, agents) for itinerary in self.itineraries(case)]
            return self._journeys[case]

    def fingerprint(self, case: Scenario) -> str:
        """Raises InputError if this version cannot play the case."""
        if case.kind != "fight":
            self.itineraries(case)
            return self._itineraries[case][1]
        self.lineup(case)
        return self._cases[case][1]

    def can_play(self, case: Scenario) -> bool:
        try:
            self.fingerprint(case)
        except InputError:
            return False
        return True

    def scenario(self, case: Scenario, agents: Sequence[str]) -> PackedScenario:
        with self._packing:
            if case not in self._packed:
                self._packed[case] = PackedScenario.pack(self.game, self.lineup(case), agents)
            return self._packed[case]

    def release(self) -> None:
        self._packed.clear()
        self._journeys.clear()
