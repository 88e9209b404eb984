"""A scenario packed for the engine."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.agents.packing import assign_agents, pack_mind
from sim.combat.packing.book import BookPacker, Names
from sim.combat.packing.rows import Rows
from sim.compiled.records import Memory
from sim.game.game import Game
from sim.game.lineups import Lineup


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
