"""The options that every study which plays takes: how many fights, on what seed, by which agents, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.agents.selection import read_agents
from sim.execution.executors import Cluster
from sim.execution.jobs import P
from sim.execution.precision import Precision
from sim.execution.runner import Runner
from sim.game import limits
from sim.game.lineups import Names
from sim.simulation.option_values import SEED, practice_factor, read_precision, read_seed, read_workers, whole
from sim.stats.policies import ByPolicy

USUAL_AGENTS = ("scripted", "scripted")


@dataclass
class PlayLog:
    """The play that a study has used, for the `meta` of its Result."""

    digests: list[str] = field(default_factory=list)
    unsettled: dict[str, float] = field(default_factory=dict)  # what the last round of practice gained, by scenario
    practice: float = field(default_factory=practice_factor)

    def note(self, digest: str, unsettled: dict[str, float]) -> None:
        self.digests += [digest] * (digest not in self.digests)
        self.unsettled |= unsettled


@dataclass(frozen=True)
class RunOptions:
    """`--fights`, `--precision`, `--seed`, `--workers`, `--cluster` and `--agent`, checked and with their defaults."""

    fights: int  # with a precision, the most
    precision: float | None = None
    seed: int = SEED
    workers: int = 1
    agents: tuple[str, str] = USUAL_AGENTS
    cluster: Cluster = None
    plays: PlayLog = field(default_factory=PlayLog, compare=False, repr=False)

    @classmethod
    def read(
        cls,
        fights: int | str | None = None,
        precision: str | float | None = None,
        seed: int | str | None = None,
        workers: int | str | None = None,
        cluster: Cluster = None,
        agent: Names | None = None,
        *,
        usual_fights: int = 1,
    ) -> "RunOptions":
        """From the keywords of a public function, as the designer typed them."""
        agents = read_agents(agent)
        if fights is None:
            fights = affordable(usual_fights, agents) if precision is None else limits.FIGHTS
        return cls(
            whole("fights", fights, 1, limits.FIGHTS),
            None if precision is None else read_precision(precision),
            read_seed(seed),
            read_workers(workers),
            agents,
            cluster,
        )

    @property
    def keywords(self) -> dict[str, Any]:
        """The same options, to pass on to another public function."""
        names = ("fights", "precision", "seed", "workers", "cluster")
        return {name: getattr(self, name) for name in names} | {"agent": self.agents}

    def runner(self, *about: object, what: str = "fights played") -> Runner:
        """`about` is the study's games, and whatever else bears on its result. It names the study's checkpoint."""
        return Runner(self.workers, self.cluster, (self.fights, self.precision, self.seed, self.agents, *about), what)

    def precision_of(self, successes: Callable[[P], ByPolicy]) -> Precision[P] | None:
        return None if self.precision is None else Precision(self.precision, successes)


def are_slow(agents: Sequence[str]) -> bool:
    """The search agent plays out thousands of fights for each real one."""
    return any(agent.startswith("search") for agent in agents)


def affordable(fights: int, agents: Sequence[str]) -> int:
    """A default number of fights, cut to a hundredth for a slow agent."""
    return max(20, fights // 100) if are_slow(agents) else fights


def worth_a_call(fights: int, agents: Sequence[str]) -> int:
    """The fewest fights to put in one task."""
    return 1 if are_slow(agents) else fights
