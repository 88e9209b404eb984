"""Reads `--agent`, and says which agent plays a character."""

from collections.abc import Iterable

from sim.agents.kinds import Agent
from sim.errors import InputError, suggest
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.lineups import Names, split_names

AGENTS = tuple(agent.name.lower() for agent in Agent)
LEAST_BUDGET, BUDGET, MOST_BUDGET = 16, 256, 100_000


def read_agents(agent: Names | None) -> tuple[str, str]:
    """Returns the party's agent and the foes'.

    Under `scripted`, `tactical` plays any character with no priority list.
    """
    names = split_names(agent or "scripted")
    for name in names:
        kind, colon, budget = name.partition(":")
        if kind not in AGENTS:
            raise InputError(f"--agent {name}: there is no such agent. {suggest(kind, AGENTS)}")
        if colon and not (kind == "search" and budget.isdecimal() and LEAST_BUDGET <= int(budget[:9]) <= MOST_BUDGET):
            span = f"{LEAST_BUDGET} to {MOST_BUDGET:,} rollouts for each choice"
            raise InputError(f"--agent {name}: only search takes a budget, of {span}. Write it as search:500.")
    if not 1 <= len(names) <= 2:
        raise InputError("--agent: name one agent for both sides, or two, as in tactical,random.")
    return names[0], names[-1]


def agent_of(sheet: Sheet, side_agent: str) -> str:
    return "tactical" if side_agent == "scripted" and sheet.character.priority is None else side_agent


def code_of(agent: str) -> Agent:
    return Agent[agent.partition(":")[0].upper()]


def policies_of(agents: Iterable[int]) -> int:
    """The number of policies that share a scenario's fights, given the code of each fighter's agent."""
    return 1 if {*agents} <= {Agent.SCRIPTED, Agent.RANDOM} else limits.POLICIES


def budget_of(agent: str) -> int:
    return int(agent.partition(":")[2] or BUDGET)
