"""A `Play`: the weights of some policies that were learned apart, with the id of each block of rows."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning import rows
from sim.agents.learning.records import ROWS, RowPlaces
from sim.errors import InputError
from sim.jit.records import Memory, as_array
from sim.jit.vectors import WIDTH
from sim.packing.book import BookPacker

Weights = NDArray[np.float16]  # by policy, row and unit
BLOCK_SIZES = {
    "build": rows.BUILD.size,
    "skill": rows.SKILL.size,
    "own skill": rows.OWN_SKILL.size,
    "condition": rows.CONDITION.size,
}
# A block that a play lacks reads as zeros, from the rows that follow the general block.
_BLANK, _FIRST_BLOCK = rows.GENERAL.size, rows.GENERAL.size + max(BLOCK_SIZES.values())
_SPREAD = 0.2  # of the general inputs' first weights


@dataclass(frozen=True)
class BlockIds:
    """The block for each entry of the tables in a scenario's `RowPlaces`, such as "skill: parry"."""

    builds: tuple[str, ...]
    conditions: tuple[str, ...]
    skills: tuple[str, ...]
    own_skills: tuple[str, ...]

    @classmethod
    def of(cls, packer: BookPacker) -> "BlockIds":
        sheets = packer.contents.sheets
        actions = [(sheet.name, *action) for sheet in sheets for action in packer.actions_of(sheet).values()]
        return cls(
            tuple(f"build: {sheet.name}" for sheet in sheets),
            tuple(f"condition: {section}.{name}" for section, name in packer.contents.conditions),
            tuple(f"skill: {skill}" for _, skill, _ in actions),
            tuple(f"own skill: {build}, {skill}, {weapon or ''}" for build, skill, weapon in actions),
        )

    @property
    def all(self) -> tuple[str, ...]:
        return self.builds + self.conditions + self.skills + self.own_skills


def size_of(block: str) -> int:
    return BLOCK_SIZES[block.partition(":")[0]]


@dataclass(frozen=True, eq=False)
class Play:
    weights: Weights
    blocks: tuple[str, ...] = ()
    settled: frozenset[str] = frozenset()  # the fingerprints of the scenarios that it has learned
    unsettled: dict[str, float] = field(default_factory=dict)  # those that it was still getting better at, and how fast

    @classmethod
    def untrained(cls, policies: int, seed: int = 0) -> "Play":
        weights = np.zeros((policies, _FIRST_BLOCK, WIDTH), np.float16)
        for policy in range(policies):
            bits = np.random.PCG64([seed, policy]).random_raw((rows.INPUTS_END, WIDTH))  # which NumPy never changes
            weights[policy, : rows.INPUTS_END] = ((bits >> 40) / 2**23 - 1) * _SPREAD
        return cls(weights)

    @cached_property
    def places(self) -> dict[str, int]:
        sizes = np.array([size_of(block) for block in self.blocks], int)
        return dict(zip(self.blocks, (_FIRST_BLOCK + np.cumsum(sizes) - sizes).tolist(), strict=True))

    @cached_property
    def memory(self) -> Memory:
        """The `Network` record. Threads share it, and never write to it."""
        return self.weights.astype(np.float32).reshape(-1).view(np.uint8)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.blocks).encode() + self.weights.tobytes()).hexdigest()[:12]

    def __reduce__(self) -> tuple[object, ...]:
        return Play, (self.weights, self.blocks, self.settled, self.unsettled)

    def with_blocks(self, wanted: Iterable[str]) -> "Play":
        """The same play, with rows of zeros for the blocks that it lacks."""
        new = tuple(block for block in dict.fromkeys(wanted) if block not in self.places)
        weights = np.pad(self.weights, ((0, 0), (0, sum(map(size_of, new))), (0, 0)))
        if weights.shape[1] > ROWS:
            problem = "too many builds, skills and conditions for the tactical agent to learn at once"
            raise InputError(f"{problem.capitalize()}. Name fewer builds or levels.")
        return replace(self, weights=weights, blocks=self.blocks + new)

    def with_policies(self, weights: Sequence[Weights]) -> "Play":
        return replace(self, weights=np.stack(weights))

    def write_places(self, ids: BlockIds, places: RowPlaces) -> None:
        places.policy_count, places.policy_rows = self.weights.shape[:2]
        for table, blocks in vars(ids).items():
            as_array(getattr(places, table))[: len(blocks)] = [self.places.get(block, _BLANK) for block in blocks]
