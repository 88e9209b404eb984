"""A scenario packed for the engine. It is small enough to keep thousands of."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.agents.learning.play import BlockIds
from sim.agents.packing import assign_agents, pack_mind
from sim.agents.selection import policies_of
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
    blocks: BlockIds
    policies: int = 1  # that share its fights: `limits.POLICIES` if anyone's play is learned

    @classmethod
    def pack(cls, game: Game, lineup: Lineup, agents: Sequence[str]) -> "PackedScenario":
        packer = BookPacker(game, lineup)
        mind_rows = assign_agents(pack_mind(packer), lineup, agents)
        policies = policies_of(mind_rows.tables["agents"])
        return cls(game, lineup, packer.encode(), mind_rows.encode(), packer.names, BlockIds.of(packer), policies)
