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
from sim.simulation.fights.totals import SCORES
from sim.stats.policies import ByPolicy

# `party` is the share of its health that the party has left, and `lead` is that less the foes' share.
RESULT = np.dtype([("outcome", "i1"), ("party_fell", "?"), ("rounds", "i4"), ("party", "f4"), ("lead", "f4")])
SKILL_TOTALS = ("total_uses", "total_damage", "total_stamina", "total_ticks", "total_legal")
_COUNTED = ("sizes", "turns", "uses", "measures")
_TURN_COLUMNS = np.array([[ending == Ending.STAMINA, 1] for ending in Ending])  # as in `BlockCounts.turns`
SkillOwner = tuple[int, str, str]  # a side, a character and a skill's id


@dataclass(frozen=True)
class BlockCounts:
    """Counts that are too many to keep for each fight. A row is a block of consecutive fights, or a policy's fights."""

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
        return cls._zeros(skills, sizes, skipped % block > 0)

    @classmethod
    def blank_by_policy(cls, skills: list[SkillOwner], first: int, count: int, policies: int) -> "BlockCounts":
        """For `count` fights from number `first` on."""
        return cls._zeros(skills, np.bincount(np.arange(first, first + count) % policies, minlength=policies), False)

    @classmethod
    def _zeros(cls, skills: list[SkillOwner], sizes: Ints, starts_mid_block: bool) -> "BlockCounts":
        turns, uses, measures = (np.zeros((len(sizes), width), np.int64) for width in (2, len(skills), len(MEASURES)))
        return cls(skills, sizes, turns, uses, measures, starts_mid_block)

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
            for name in _COUNTED
        )
        return cls(parts[-1].skills, sizes, turns, uses, measures, parts[0].starts_mid_block)

    @classmethod
    def summed(cls, parts: Sequence["BlockCounts"]) -> "BlockCounts":
        """For counts by policy, which all have the same rows."""
        sizes, turns, uses, measures = (np.sum([getattr(part, name) for part in parts], axis=0) for name in _COUNTED)
        return cls(parts[-1].skills, sizes, turns, uses, measures, False)


@dataclass(frozen=True)
class FightResults:
    """Some consecutive fights of one scenario, or trials of an adventure or a challenge."""

    results: NDArray[Any] = field(default_factory=lambda: np.zeros(0, RESULT))
    activations: int = 0
    policies: int = 1
    # A row for each of SKILL_TOTALS, and a column for each known skill. Fights played in blocks have no columns.
    skill_totals: Ints = field(default_factory=lambda: np.zeros((len(SKILL_TOTALS), 0), np.int64))
    blocks: BlockCounts | None = None
    by_policy: BlockCounts | None = None  # the same counts as in `blocks`

    def __len__(self) -> int:
        return len(self.results)

    def __add__(self, later: "FightResults") -> "FightResults":
        return FightResults.joined([self, later])

    @classmethod
    def joined(cls, parts: Sequence["FightResults"]) -> "FightResults":
        if len(parts := [part for part in parts if len(part)]) <= 1:
            return parts[0] if parts else cls()
        blocks = [part.blocks for part in parts if part.blocks]
        by_policy = [part.by_policy for part in parts if part.by_policy]
        return cls(
            np.concatenate([part.results for part in parts]),
            sum(part.activations for part in parts),
            parts[0].policies,
            np.sum([part.skill_totals for part in parts], axis=0),
            BlockCounts.joined(blocks) if blocks else None,
            BlockCounts.summed(by_policy) if by_policy else None,
        )

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """1 for a win, a half for a draw or a timeout, and 0 for a loss."""
        scores: NDArray[np.float32] = SCORES.astype(np.float32)[self.results["outcome"]]
        return scores

    def score(self) -> ByPolicy:
        """The fights must start at number 1."""
        return ByPolicy.of(self.scores, self.policies)

    @cached_property
    def leads(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.results["lead"])

    @property
    def timeouts(self) -> int:
        return int(np.count_nonzero(self.results["outcome"] == Outcome.TIMEOUT))


def play_for_results(simulator: Simulator, seed: int, first: int, count: int) -> FightResults:
    """Keeps each fight's result, and each skill's totals over all of them."""
    results = np.empty(count, RESULT)
    for start, length in spans(0, count, LATEST):
        simulator.play(seed, first + start, length)
        _read_latest(simulator, first + start, results[start : start + length])
    totals = np.array([simulator.skills[name] for name in SKILL_TOTALS])
    simulator.skills.view(np.int64)[...] = 0
    return FightResults(results, simulator.take_activations(), simulator.policies, totals)


def play_in_blocks(block: int, origin: int, simulator: Simulator, seed: int, first: int, count: int) -> FightResults:
    """Keeps each fight's result, and the uses of skills by block and by policy. Blocks start at fight `origin`."""
    entrants = simulator.packed.lineup.entrants
    owners = [(entrants[who].side, entrants[who].sheet.name, skill) for who, skill in simulator.packed.names.skills]
    places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
    columns = np.array([places[each] for each in owners], int)
    uses, endings = simulator.skills["total_uses"], as_array(simulator.fight.fighters)["total_endings"][: len(entrants)]
    blocks, results = BlockCounts.blank(list(places), first - origin, count, block), np.empty(count, RESULT)
    by_policy = BlockCounts.blank_by_policy(list(places), first, count, simulator.policies)
    used, ended = (np.zeros((len(blocks.sizes), simulator.policies, *each.shape), np.int64) for each in (uses, endings))
    for row, (begin, size) in enumerate(zip(blocks.starts.tolist(), blocks.sizes.tolist(), strict=True)):
        for start, length in spans(begin, begin + size, LATEST):
            for policy in simulator.play_by_policy(seed, first + start, length):
                used[row, policy] += uses
                ended[row, policy] += endings
                uses[:], endings[:] = 0, 0
            _read_latest(simulator, first + start, results[start : start + length])
    for counts, axis in ((blocks, 1), (by_policy, 0)):
        np.add.at(counts.uses.T, columns, used.sum(axis).T)
        counts.turns[:] = ended.sum(axis=(axis, 2)) @ _TURN_COLUMNS
    return FightResults(results, simulator.take_activations(), simulator.policies, blocks=blocks, by_policy=by_policy)


def _read_latest(simulator: Simulator, first: int, results: NDArray[Any]) -> None:
    latest = simulator.latest[np.arange(first, first + len(results)) % LATEST]
    for name in ("outcome", "party_fell", "rounds", "party"):
        results[name] = latest[name]
    results["lead"] = latest["party"] - latest["foes"]
