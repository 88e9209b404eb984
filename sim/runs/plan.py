"""How many fights to play, on what seed, with which agents, and where."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sim.agents.packing import read_agents
from sim.errors import InputError
from sim.game import limits
from sim.game.lineups import Names
from sim.runs.crews import Cluster
from sim.runs.intervals import wilson
from sim.runs.jobs import Job, P
from sim.runs.options import read_seed, read_workers, whole
from sim.runs.runner import Runner

FEWEST = 1_000  # before --precision may stop
FINEST = 1e-6


@dataclass(frozen=True)
class Plan:
    fights: int  # with a precision, the most
    precision: float | None
    seed: int
    workers: int
    agents: tuple[str, str]
    cluster: Cluster = None

    def runner(self, *about: object, what: str = "fights played") -> Runner:
        """`about` is the study's games, and whatever else but this plan bears on its result."""
        return Runner(self.workers, self.cluster, (self.fights, self.precision, self.seed, self.agents, *about), what)

    def next_checkpoint(self, played: int, successes: float) -> int | None:
        """The fight to play up to, or None to stop. Checkpoints are fixed numbers, so threads cannot shift them."""
        if played >= self.fights:
            return None
        if self.precision is None:
            return self.fights
        low, high = wilson(successes, played)
        if played >= FEWEST and (high - low) / 2 <= self.precision:
            return None
        return min(self.fights, max(FEWEST, math.ceil(played * 1.2 / FEWEST) * FEWEST))

    def expected(self, played: int, successes: float) -> int:
        """A guess at the final count, for showing progress."""
        if self.precision is None:
            return self.fights
        low, high = wilson(successes, played) if played else (0.0, 1.96)
        return min(self.fights, max(played + 1, int(max(1, played) * ((high - low) / 2 / self.precision) ** 2)))


class Planned(Job[P]):
    """A job that goes on for as long as a plan says."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.size = replace(plan, cluster=None), plan.fights

    @abstractmethod
    def successes(self, total: P) -> float:
        """A precision applies to the rate of these."""

    def goal(self, played: int, total: P | None) -> int:
        return self.plan.next_checkpoint(played, 0 if total is None else self.successes(total)) or played

    def expected(self, played: int, total: P) -> int:
        return self.plan.expected(played, self.successes(total))


def read_precision(value: str | float) -> float:
    text = str(value).strip().lstrip("±")
    try:
        precision = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        precision = math.nan
    if not FINEST <= precision <= 0.2:
        raise InputError(f"--precision {value}: give the ± of the win rate with a % sign, from 0.0001% to 20%.")
    return precision


def are_slow(agents: Sequence[str]) -> bool:
    """The search agent plays thousands of fights in its head for each real one."""
    return any(agent.startswith("search") for agent in agents)


def affordable(fights: int, agents: Sequence[str]) -> int:
    return max(20, fights // 100) if are_slow(agents) else fights


def worth_a_call(fights: int, agents: Sequence[str]) -> int:
    return 1 if are_slow(agents) else fights


def make_plan(
    usual_fights: int,
    fights: int | str | None,
    precision: str | float | None,
    seed: int | str | None,
    workers: int | str | None,
    cluster: Cluster,
    agent: Names | None,
) -> Plan:
    agents = read_agents(agent)
    if fights is None:
        fights = affordable(usual_fights, agents) if precision is None else limits.FIGHTS
    return Plan(
        whole("fights", fights, 1, limits.FIGHTS),
        None if precision is None else read_precision(precision),
        read_seed(seed),
        read_workers(workers),
        agents,
        cluster,
    )
