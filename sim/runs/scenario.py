"""A scenario packed for the engine, and a table to play it at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.agents.packing import assign_agents, pack_mind
from sim.combat.codes import Fault
from sim.combat.packing.book import BookPacker, Names
from sim.combat.packing.rows import Rows
from sim.combat.state import Fight
from sim.compiled.records import Ints, Memory, allocate, as_array, view
from sim.errors import InputError
from sim.formulas import limits as formula_limits
from sim.game import limits
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.runs.engine import engine
from sim.runs.tally import Tally

_FORMULA_FAULTS = {
    Fault.DIVISION_BY_ZERO: "divides by zero. Guard the divisor, as in max(1, …).",
    Fault.NEGATIVE_DICE: "rolls, keeps or drops a negative number of dice. Guard the count, as in (max(0, …))d6.",
    Fault.TOO_MANY_DICE: f"rolls more than the limit of {formula_limits.DICE:,} dice. Cap the count with min(…).",
    Fault.BAD_SIDES: f"rolls a die outside 1 to {formula_limits.SIDES:,} sides. Guard the sides with max(1, …).",
    Fault.TOO_LARGE: f"passes the limit of {formula_limits.NUMBER:,}. Cap it with min(…).",
    Fault.ENDLESS_DIE: "has a die that explodes or is rolled again without end. Narrow the faces for that.",
    Fault.TOO_MUCH_ADVANTAGE: f"has more than the limit of {formula_limits.ADVANTAGE} advantage. Lower it.",
    Fault.TOO_MANY_TIMES: f"repeats its effect more than the limit of {limits.TIMES} times. Cap it with min(…).",
}
_FIGHTER_FAULTS = {
    Fault.TOO_MANY_CONDITIONS: f"bears more than the limit of {limits.CONDITIONS_BORNE} conditions. Merge some.",
    Fault.TOO_MANY_SKILLS: f"passes the limit of {limits.ACTIVE_SKILLS} skills active at once. Limit reactions.",
    Fault.TOO_MANY_LISTS: "sets off more summons and on_health lists at one instant than fit. Use fewer.",
}


@dataclass(frozen=True)
class Scenario:
    game: Game
    lineup: Lineup
    book: Memory
    mind_rows: Rows
    names: Names

    @classmethod
    def pack(cls, game: Game, lineup: Lineup, agents: Sequence[str]) -> "Scenario":
        packer = BookPacker(game, lineup)
        mind_rows = assign_agents(pack_mind(packer), lineup, agents)
        return cls(game, lineup, packer.write(), mind_rows, packer.names)


class Table:
    """The memory in which one thread plays one scenario. Its counts run on from call to call."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._memory = (scenario.book, allocate(Fight), scenario.mind_rows.write(), allocate(Tally))
        self.fight, self.tally = view(Fight, self._memory[1]), view(Tally, self._memory[3])

    def bring(self, slots: Ints, parties: Ints) -> None:
        """The health, stamina and morale of each member, for the fights with these numbers modulo LATEST."""
        self.tally.party_size = size = parties.shape[1]
        members = as_array(self.tally.brought)["members"]
        members["health"][:, 0] = 0
        for column, name in enumerate(("health", "stamina", "morale")):
            members[name][slots, :size] = parties[:, :, column]

    def play(self, seed: int, first: int, count: int) -> None:
        if number := engine()(*self._memory, np.uint64(seed), first, count):
            raise fault_of(
                self.fight,
                self.scenario.game,
                self.scenario.names,
                f"in fight {number} of {self.scenario.lineup.title}",
            )


def fault_of(fight: Fight, game: Game, names: Names, when: str) -> Exception:
    fault, detail = Fault(fight.fault), fight.fault_detail
    if fault in _FORMULA_FAULTS:
        return game.error(names.formulas[detail], f"{when}, this formula or one that it names {_FORMULA_FAULTS[fault]}")
    if fault in _FIGHTER_FAULTS:
        return InputError(f"{game.file}: {when}, {names.fighters[detail]} {_FIGHTER_FAULTS[fault]}")
    return RuntimeError(f"{when}, an agent chose what the rules forbid (action {detail})")
