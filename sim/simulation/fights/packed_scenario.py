"""A scenario packed for the engine. It is small enough to keep thousands of."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.agents.packing import assign_agents, pack_mind
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.jit.records import RecordImage
from sim.packing.book import BookNames, BookPacker


@dataclass(frozen=True)
class PackedScenario:
    game: Game
    lineup: Lineup
    book: RecordImage
    mind: RecordImage
    names: BookNames

    @classmethod
    def pack(cls, game: Game, lineup: Lineup, agents: Sequence[str]) -> "PackedScenario":
        packer = BookPacker(game, lineup)
        mind_rows = assign_agents(pack_mind(packer), lineup, agents)
        return cls(game, lineup, packer.encode(), mind_rows.encode(), packer.names)
