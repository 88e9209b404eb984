"""A lesson is a scenario for the tactical agent to learn: a fight, or all the fights of an adventure."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sim.agents.selection import agent_of
from sim.game.game import Game
from sim.game.lineups import Lineup, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.fights.job import FightSetup
from sim.simulation.fights.roster_runs import RosterRun


@dataclass(frozen=True)
class Lesson:
    name: str  # which stays the same when the game is edited
    fingerprint: str  # which changes with anything that bears on the fights
    setups: tuple[FightSetup, ...]  # none, if every fighter follows a priority list or plays at random
    is_large: bool = False  # whether a fight starts with more than two fighters

    @classmethod
    def of(cls, name: str, fingerprint: str, lineups: Sequence[Lineup], setups: Sequence[FightSetup]) -> "Lesson":
        """`fingerprint` is the scenario's own. What is learned also depends on who follows a priority list."""
        agents = [
            [agent_of(entrant.sheet, setup.agents[entrant.side]) for entrant in lineup.entrants]
            for lineup, setup in zip(lineups, setups, strict=True)
        ]
        scripted = [[agent == "scripted" for agent in each] for each in agents]
        learned = (setup for setup, each in zip(setups, agents, strict=True) if {*each} - {"scripted", "random"})
        is_large = any(sum(not each.summoned for each in lineup.entrants) > 2 for lineup in lineups)
        return cls(name, digest_of(fingerprint, scripted), tuple(learned), is_large)

    @classmethod
    def of_fight(cls, lineup: Lineup, fingerprint: str, setup: FightSetup) -> "Lesson":
        """Its name is an encounter's id, or the two sides with their levels."""
        if " v " not in lineup.title:
            return cls.of(lineup.title, fingerprint, [lineup], [setup])
        starters = [each for each in lineup.entrants if not each.summoned]
        sides = (
            Counter(f"{each.sheet.name}@{each.sheet.level}" for each in starters if each.side == side)
            for side in (0, 1)
        )
        texts = (", ".join(name + f":{count}" * (count > 1) for name, count in side.items()) for side in sides)
        return cls.of(" v ".join(texts), fingerprint, [lineup], [setup])

    @classmethod
    def of_run(cls, name: str, run: RosterRun) -> "Lesson":
        """For a fight that a study has made up."""
        return cls(name, digest_of(run.key, run.agents), (run,) if run.is_learned else ())


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def member_fingerprints(game: Game, runs: Iterable[RosterRun]) -> list[str]:
    """One for each fighter in such party fights, whoever its allies and foes are. The shipped play lists its own."""
    members = dict.fromkeys(
        (f"{sheet.name}@{sheet.level}", len(run.cast.party), float(run.cast.distance), run.agents)
        for run in runs
        for sheet in (*run.cast.party, *run.cast.foes)
    )
    fingerprints = Fingerprints(game)
    mirrors = {name: fingerprints.of(line_up(game, name, name)) for name in {name for name, *_ in members}}
    return [digest_of(mirrors[name], *setting) for name, *setting in members]


def weight_of(setup: FightSetup) -> int:
    """Its share of the practice, where a duel has 1."""
    return min(setup.fighters - 1, 8)


def blocks_of(lessons: Sequence[Lesson]) -> list[str]:
    """The blocks of the network that these lessons use. The runs of one roster all use the same."""
    packed = {id(setup.packed): setup.packed for lesson in lessons for setup in lesson.setups}
    return list(dict.fromkeys(block for each in packed.values() for block in each.blocks.all))
