"""A scenario by its names, and what it comes to in one version of a game."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from sim.errors import InputError
from sim.game.adventure_steps import Itinerary, itineraries_of
from sim.game.game import Game
from sim.game.lineups import Lineup, Names, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.adventures import Journey
from sim.simulation.fights.packed_scenario import Scenario


@dataclass(frozen=True)
class Case:
    """A scenario by its names, which mean something in each version of a game."""

    name: str
    party: Names
    foes: Names | None = None  # None if `party` names an encounter
    distance: float | None = None
    surprised: str | None = None
    matchup: tuple[int, str, str] | None = None  # its level and builds, if it is one of a suite's duels
    kind: str = "fight"  # or adventure or challenge: `party` is then its name, and `foes` those who try it


class Edition:
    """One version of a game."""

    def __init__(self, game: Game) -> None:
        self.game, self.fingerprints = game, Fingerprints(game)
        self._cases: dict[Case, tuple[Lineup, str]] = {}
        self._itineraries: dict[Case, tuple[list[Itinerary], str]] = {}
        self._journeys: dict[Case, list[Journey]] = {}
        self._packed: dict[Case, Scenario] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """A cluster's worker packs for itself."""
        return Edition, (self.game,)

    def lineup(self, case: Case) -> Lineup:
        if case not in self._cases:
            lineup = line_up(self.game, case.party, case.foes, case.distance, case.surprised)
            self._cases[case] = lineup, self.fingerprints.of(lineup)
        return self._cases[case][0]

    def itineraries(self, case: Case) -> list[Itinerary]:
        if case not in self._itineraries:
            found = itineraries_of(self.game, case.kind, str(case.party), case.foes)
            self._itineraries[case] = found, self.fingerprints.of_itineraries(found)
        return self._itineraries[case][0]

    def journeys(self, case: Case, agents: Sequence[str]) -> list[Journey]:
        with self._packing:
            if case not in self._journeys:
                self._journeys[case] = [Journey(itinerary, agents) for itinerary in self.itineraries(case)]
            return self._journeys[case]

    def fingerprint(self, case: Case) -> str:
        """Raises InputError if this version cannot play the case."""
        if case.kind != "fight":
            self.itineraries(case)
            return self._itineraries[case][1]
        self.lineup(case)
        return self._cases[case][1]

    def can_play(self, case: Case) -> bool:
        try:
            self.fingerprint(case)
        except InputError:
            return False
        return True

    def scenario(self, case: Case, agents: Sequence[str]) -> Scenario:
        with self._packing:
            if case not in self._packed:
                self._packed[case] = Scenario.pack(self.game, self.lineup(case), agents)
            return self._packed[case]

    def release(self) -> None:
        self._packed.clear()
        self._journeys.clear()
