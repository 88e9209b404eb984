"""A scenario by its names, and what it comes to in one version of a game."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sim.agents.packing import assign_agents
from sim.errors import InputError
from sim.game import limits
from sim.game.fingerprints import Fingerprints
from sim.game.game import Game
from sim.game.itineraries import Itinerary, itineraries_of
from sim.game.lineups import Lineup, Names, line_up
from sim.runs.adventures import Journey
from sim.runs.scenario import Scenario
from sim.runs.trials import Stage

_MANY = 8  # scenarios, from which it pays to pack their builds together
_MOST_BUILDS = limits.FIGHTERS - 12  # on one stage, with room for their summons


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
        self.game, self._fingerprints = game, Fingerprints(game)
        self._cases: dict[Case, tuple[Lineup, str]] = {}
        self._itineraries: dict[Case, tuple[list[Itinerary], str]] = {}
        self._journeys: dict[Case, list[Journey]] = {}
        self._stages: dict[Case, list[Case]] = {}  # those that share one
        self._packed: dict[Case, Scenario] = {}
        self._packing = threading.Lock()

    def lineup(self, case: Case) -> Lineup:
        if case not in self._cases:
            lineup = line_up(self.game, case.party, case.foes, case.distance, case.surprised)
            self._cases[case] = lineup, self._fingerprints.of(lineup)
        return self._cases[case][0]

    def itineraries(self, case: Case) -> list[Itinerary]:
        if case not in self._itineraries:
            found = itineraries_of(self.game, case.kind, str(case.party), case.foes)
            self._itineraries[case] = found, self._fingerprints.of_itineraries(found)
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

    def expect(self, cases: Iterable[Case]) -> None:
        """Group those on open ground, to be packed together when one is first needed."""
        fights = dict.fromkeys(case for case in cases if case.kind == "fight")
        fresh = [case for case in fights if case not in self._packed and case not in self._stages]
        group: list[Case] = []
        builds: set[object] = set()
        for case in fresh:
            lineup = self.lineup(case)
            own = {(sheet.name, sheet.level) for sheet in lineup.sheets}
            if not (lineup.encounter.terrain or lineup.encounter.objects):
                group, builds = (group, builds | own) if len(builds | own) <= _MOST_BUILDS else ([], set(own))
                group.append(case)
                self._stages[case] = group

    def group_of(self, case: Case) -> Sequence[Case]:
        return self._stages.get(case, ())

    def scenario(self, case: Case, agents: Sequence[str]) -> Scenario:
        with self._packing:
            if case not in self._packed and len(self._stages.get(case, ())) >= _MANY:
                self._pack_together(self._stages[case], agents)
            if case not in self._packed:
                self._packed[case] = Scenario.pack(self.game, self.lineup(case), agents)
            return self._packed[case]

    def _pack_together(self, cases: list[Case], agents: Sequence[str]) -> None:
        entrants = (each for case in cases for each in self.lineup(case).entrants if not each.summoned)
        sheets = {(each.sheet.name, each.sheet.level): each.sheet for each in entrants}
        try:
            stage = Stage(self.game, list(sheets.values()), self.game.name)
        except InputError:  # together they pass a limit that each may keep alone
            cases.clear()
            return
        for case in cases:
            lineup = self.lineup(case)
            book, names = stage.roster.book_for(lineup)
            self._packed[case] = Scenario(
                self.game, lineup, book, assign_agents(stage.mind_rows, lineup, agents), names
            )

    def release(self) -> None:
        self._packed.clear()
        self._stages.clear()
        self._journeys.clear()
