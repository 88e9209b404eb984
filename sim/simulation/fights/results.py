"""Each fight's own result, kept so that two runs on the same luck can be compared fight by fight."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.challenges.chains import MEASURES
from sim.engine.state.codes import Ending, Outcome
from sim.execution.jobs import spans
from sim.jit.records import Ints, as_array
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import LATEST

# `party` is the share of its health that the party has left, and `lead` is that less the foes' share.
RESULT = np.dtype([("outcome", "i1"), ("party_fell", "?"), ("rounds", "i4"), ("party", "f4"), ("lead", "f4")])
SKILL_TOTALS = ("total_uses", "total_damage", "total_stamina", "total_ticks", "total_legal")
SkillOwner = tuple[int, str, str]  # a side, a character and a skill's id
_SCORES = np.zeros(len(Outcome), np.float32)
_SCORES[[Outcome.WIN, Outcome.DRAW, Outcome.TIMEOUT]] = 1, 0.5, 0.5


@dataclass(frozen=True)
class BlockCounts:
    """Counts that are too many to keep for each fight. Each row is a block of consecutive fights."""

    skills: list[SkillOwner]  # the columns of `uses`
    sizes: Ints
    turns: Ints  # two columns: the turns that ended for lack of stamina, and all turns
    uses: Ints
    measures: Ints  # of challenges, in the order of MEASURES
    starts_mid_block: bool

    @classmethod
    def blank(cls, skills: list[SkillOwner], skipped: int, count: int, block: int) -> "BlockCounts":
        """For `count` fights that come `skipped` fights after the start of a block."""
        sizes = np.diff(sorted({0, *range(-skipped % block, count, block), count}))
        turns, uses, measures = (np.zeros((len(sizes), width), np.int64) for width in (2, len(skills), len(MEASURES)))
        return cls(skills, sizes, turns, uses, measures, skipped % block > 0)

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @classmethod
    def joined(cls, parts: Sequence["BlockCounts"]) -> "BlockCounts":
        """A block that was cut in two becomes one row again."""
        is_new = np.concatenate([np.arange(len(part.sizes)) >= part.starts_mid_block for part in parts])
        is_new[0] = True
        sizes, turns, uses, measures = (
            np.add.reduceat(np.concatenate([getattr(part, name) for part in parts]), np.flatnonzero(is_new))
            for name in ("sizes", "turns", "uses", "measures")
        )
        return cls(parts[-1].skills, sizes, turns, uses, measures, parts[0].starts_mid_block)


@dataclass(frozen=True)
class FightResults:
    """Some consecutive fights of one scenario, or trials of an adventure or a challenge."""

    results: NDArray[Any] = field(default_factory=lambda: np.zeros(0, RESULT))
    activations: int = 0
    # A row for each of SKILL_TOTALS, and a column for each known skill. Fights played in blocks have no columns.
    skill_totals: Ints = field(default_factory=lambda: np.zeros((len(SKILL_TOTALS), 0), np.int64))
    blocks: BlockCounts | None = None

    def __len__(self) -> int:
        return len(self.results)

    def __add__(self, later: "FightResults") -> "FightResults":
        return FightResults.joined([self, later])

    @classmethod
    def joined(cls, parts: Sequence["FightResults"]) -> "FightResults":
        if len(parts := [part for part in parts if len(part)]) <= 1:
            return parts[0] if parts else cls()
        blocks = [part.blocks for part in parts if part.blocks]
        return cls(
            np.concatenate([part.results for part in parts]),
            sum(part.activations for part in parts),
            np.sum([part.skill_totals for part in parts], axis=0),
            BlockCounts.joined(blocks) if blocks else None,
        )

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """1 for a win, a half for a draw or a timeout, and 0 for a loss."""
        scores: NDArray[np.float32] = _SCORES[self.results["outcome"]]
        return scores

    @cached_property
    def leads(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.results["lead"])

    @property
    def timeouts(self) -> int:
        return int(np.count_nonzero(self.results["outcome"] == Outcome.TIMEOUT))


def play_for_results(simulator: Simulator, seed: int, first: int, count: int) -> FightResults:
    """Keeps each fight's result, and each skill's totals over all of them."""
    results = _play(simulator, seed, first, count)
    totals = np.array([simulator.skills[name] for name in SKILL_TOTALS])
    simulator.skills.view(np.int64)[...] = 0
    return FightResults(results, simulator.take_activations(), totals)


def play_in_blocks(block: int, origin: int, simulator: Simulator, seed: int, first: int, count: int) -> FightResults:
    """Keeps each fight's result, and the uses of skills in each block. The first block starts at fight `origin`."""
    entrants = simulator.packed.lineup.entrants
    owners = [(entrants[who].side, entrants[who].sheet.name, skill) for who, skill in simulator.packed.names.skills]
    places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
    columns = np.array([places[each] for each in owners], int)
    uses, endings = simulator.skills["total_uses"], as_array(simulator.fight.fighters)["total_endings"][: len(entrants)]
    blocks, results = BlockCounts.blank(list(places), first - origin, count, block), []
    for row, (start, size) in enumerate(zip(blocks.starts.tolist(), blocks.sizes.tolist(), strict=True)):
        results.append(_play(simulator, seed, first + start, size))
        blocks.uses[row] = np.bincount(columns, uses, len(places))
        blocks.turns[row] = endings[:, Ending.STAMINA].sum(), endings.sum()
        uses[:], endings[:] = 0, 0
    return FightResults(np.concatenate(results), simulator.take_activations(), blocks=blocks)


def _play(simulator: Simulator, seed: int, first: int, count: int) -> NDArray[Any]:
    results = np.empty(count, RESULT)
    for start, length in spans(0, count, LATEST):
        simulator.play(seed, first + start, length)
        latest = simulator.latest[np.arange(first + start, first + start + length) % LATEST]
        own = results[start : start + length]
        for name in ("outcome", "party_fell", "rounds", "party"):
            own[name] = latest[name]
        own["lead"] = latest["party"] - latest["foes"]
    return results
