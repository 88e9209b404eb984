"""Resolves a named scenario, such as knight against mage, in one version of the game."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sim.errors import InputError
from sim.game.adventure_steps import AdventurePlan, plan_adventures
from sim.game.game import Game
from sim.game.lineups import Lineup, Names, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.adventures import AdventureSimulator
from sim.simulation.fights.job import ScenarioSetup
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.learning.lessons import Lesson


@dataclass(frozen=True)
class Scenario:
    """A fight, an adventure or a challenge, given by names so that any version of the game can play it."""

    name: str
    party: Names
    foes: Names | None = None  # None if `party` names an encounter
    distance: float | None = None
    surprised: str | None = None
    matchup: tuple[int, str, str] | None = None  # the level and the two builds, for a duel of the suite
    kind: str = "fight"  # for an adventure or a challenge, `party` is its name and `foes` is who tries it


def adventure_lesson(
    fingerprints: Fingerprints, name: str, plans: Sequence[AdventurePlan], agents: tuple[str, str]
) -> Lesson:
    """The fights of an adventure. What is learned does not depend on its other steps."""
    lineups = [step.lineup for plan in plans for step in plan.steps if step.lineup]
    setups = [ScenarioSetup.of(fingerprints.game, lineup, agents) for lineup in lineups]
    return Lesson.of(name, "".join(map(fingerprints.of, lineups)), lineups, setups)


class GameVersion:
    """One version of a game, with the line-up, fingerprint and packed form of each scenario cached."""

    def __init__(self, game: Game) -> None:
        self.game, self.fingerprints = game, Fingerprints(game)
        self._lineups: dict[Scenario, tuple[Lineup, str]] = {}
        self._plans: dict[Scenario, tuple[list[AdventurePlan], str]] = {}
        self._adventures: dict[tuple[object, ...], list[AdventureSimulator]] = {}
        self._packed: dict[tuple[object, ...], PackedScenario] = {}  # both by scenario and agents
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """Only the game is sent to a cluster's worker, which packs the scenarios itself."""
        return GameVersion, (self.game,)

    def lineup(self, scenario: Scenario) -> Lineup:
        if scenario not in self._lineups:
            lineup = line_up(self.game, scenario.party, scenario.foes, scenario.distance, scenario.surprised)
            self._lineups[scenario] = lineup, self.fingerprints.of(lineup)
        return self._lineups[scenario][0]

    def plans(self, scenario: Scenario) -> list[AdventurePlan]:
        if scenario not in self._plans:
            found = plan_adventures(self.game, scenario.kind, str(scenario.party), scenario.foes)
            self._plans[scenario] = found, self.fingerprints.of_adventures(found)
        return self._plans[scenario][0]

    def adventures(self, scenario: Scenario, agents: Sequence[str]) -> list[AdventureSimulator]:
        with self._packing:
            if (key := (scenario, *agents)) not in self._adventures:
                self._adventures[key] = [AdventureSimulator(plan, agents) for plan in self.plans(scenario)]
            return self._adventures[key]

    def fingerprint(self, scenario: Scenario) -> str:
        """A digest of all that the scenario depends on. Raises InputError if this version cannot play it."""
        if scenario.kind != "fight":
            self.plans(scenario)
            return self._plans[scenario][1]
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
            if (key := (scenario, *agents)) not in self._packed:
                self._packed[key] = PackedScenario.pack(self.game, self.lineup(scenario), agents)
            return self._packed[key]

    def setup(self, scenario: Scenario, agents: tuple[str, str]) -> ScenarioSetup:
        key, fighters = (scenario, self.fingerprint(scenario)), len(self.lineup(scenario).entrants)
        return ScenarioSetup(partial(self.packed, scenario), agents, fighters, key, (self,))

    def lesson(self, scenario: Scenario, agents: tuple[str, str]) -> Lesson:
        if scenario.kind == "fight":
            return Lesson.of_fight(self.lineup(scenario), self.fingerprint(scenario), self.setup(scenario, agents))
        return adventure_lesson(self.fingerprints, scenario.name, self.plans(scenario), agents)

    def release(self) -> None:
        """Frees the packed scenarios, for a study that goes through many versions."""
        with self._packing:
            self._packed.clear()
            self._adventures.clear()
