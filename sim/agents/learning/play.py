"""A `Play`: the weights of some policies that were learned apart, with the id of each block of rows."""

import hashlib
import io
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning import rows
from sim.agents.learning.records import ROWS, RowPlaces
from sim.agents.learning.settings import VERSION
from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet
from sim.jit.records import Memory, as_array
from sim.jit.vectors import WIDTH
from sim.packing.book import BookPacker

Weights = NDArray[np.float16]  # by policy, table (its own, and its critic's), row and unit
BLOCK_SIZES = {
    "build": rows.BUILD.size,
    "skill": rows.SKILL.size,
    "own skill": rows.OWN_SKILL.size,
    "condition": rows.CONDITION.size,
    "resource": rows.RESOURCE.size,
}
# A block that a play lacks reads as zeros, from the rows that follow the general block.
_BLANK, _FIRST_BLOCK = rows.GENERAL.size, rows.GENERAL.size + max(BLOCK_SIZES.values())
_LAYOUT = [VERSION, rows.GENERAL.size, *BLOCK_SIZES.values()]
_SPREAD = 0.2  # of the general inputs' first weights


class UnreadablePlay(Exception):
    """Stored play is damaged, or is from another version of the agent."""


@dataclass(frozen=True)
class BlockIds:
    """The block for each entry of the tables in a scenario's `RowPlaces`, such as "skill: parry"."""

    builds: tuple[str, ...]
    conditions: tuple[str, ...]
    resources: tuple[str, ...]
    skills: tuple[str, ...]
    own_skills: tuple[str, ...]

    @classmethod
    def of(cls, packer: BookPacker) -> "BlockIds":
        sheets = packer.contents.sheets
        actions = [(_kit_of(sheet), *action) for sheet in sheets for action in packer.actions_of(sheet).values()]
        return cls(
            tuple(f"build: {_kit_of(sheet)}" for sheet in sheets),
            tuple(f"condition: {section}.{name}" for section, name in packer.contents.conditions),
            tuple(f"resource: {name}" * (name in packer.contents.resources) for name in packer.game.data.resources),
            tuple(f"skill: {skill}" for _, skill, *_ in actions),
            tuple(
                f"own skill: {build}, {skill}, {weapon or ''}{'' if spent is None else f', {spent}'}"
                for build, skill, weapon, spent in actions
            ),
        )

    @property
    def all(self) -> tuple[str, ...]:
        return self.builds + self.conditions + tuple(filter(None, self.resources)) + self.skills + self.own_skills


def _kit_of(sheet: Sheet) -> str:
    """A build's blocks are found by its weapons and armor, and not by its name.

    Near copies of one build then share what they learn. With weights of their own, one can settle on worse play.
    """
    return " + ".join([*sheet.weapons, *sheet.character.armor])


def size_of(block: str) -> int:
    return BLOCK_SIZES[block.partition(":")[0]]


@dataclass(frozen=True, eq=False)
class Play:
    weights: Weights
    blocks: tuple[str, ...] = ()

    @classmethod
    def untrained(cls, policies: int, seed: int = 0) -> "Play":
        weights = np.zeros((policies, 2, _FIRST_BLOCK, WIDTH), np.float16)
        for policy in range(policies):
            bits = np.random.PCG64([seed, policy]).random_raw((2, rows.INPUTS_END, WIDTH))  # which NumPy never changes
            weights[policy, :, : rows.INPUTS_END] = ((bits >> 40) / 2**23 - 1) * _SPREAD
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
        return Play, (self.weights, self.blocks)

    def to_bytes(self, compressed: bool = False) -> bytes:
        save = np.savez_compressed if compressed else np.savez
        save(file := io.BytesIO(), layout=_LAYOUT, weights=self.weights, blocks=np.array(self.blocks, str))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Play":
        """It reads arrays alone, and never a pickle. The engine trusts their sizes, so those are checked here."""
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
                layout, play = arrays["layout"].tolist(), cls(arrays["weights"], tuple(arrays["blocks"].tolist()))
            size = _FIRST_BLOCK + sum(map(size_of, play.blocks))
        except Exception as error:  # zipfile, zlib and NumPy have many between them
            raise UnreadablePlay from error
        shapes = [(policies, 2, size, WIDTH) for policies in (1, limits.POLICIES)]
        fits = layout == _LAYOUT and play.weights.shape in shapes and 2 * size <= ROWS
        if not (fits and play.weights.dtype == np.float16 and np.isfinite(play.weights).all()):
            raise UnreadablePlay
        return play

    def knows(self, blocks: Iterable[str]) -> bool:
        """Whether it has met these builds, skills and conditions, though perhaps not each skill on each build."""
        return all(block in self.places or block.startswith("own skill") for block in blocks)

    def only(self, wanted: Collection[str]) -> "Play":
        """The same play without its other blocks, which is smaller to store."""
        blocks = tuple(block for block in self.blocks if block in wanted)
        spans = (range(self.places[block], self.places[block] + size_of(block)) for block in blocks)
        return Play(self.weights[:, :, list(chain(range(_FIRST_BLOCK), *spans))], blocks)

    def with_blocks(self, wanted: Iterable[str]) -> "Play":
        """The same play with the blocks that it lacks. They are zeros, but a new build copies the nearest one."""
        new = tuple(block for block in dict.fromkeys(wanted) if block not in self.places)
        weights = np.pad(self.weights, ((0, 0), (0, 0), (0, sum(map(size_of, new))), (0, 0)))
        if 2 * weights.shape[2] > ROWS:
            problem = "too many builds, skills and conditions for the tactical agent to learn at once"
            raise InputError(f"{problem.capitalize()}. Name fewer builds or levels.")
        grown = replace(self, weights=weights, blocks=self.blocks + new)
        for build in (block.removeprefix("build: ") for block in new if block.startswith("build: ")):
            for block, model in self._models_for(build, new).items():
                size, first, source = size_of(block), grown.places[block], self.places[model]
                weights[:, :, first : first + size] = self.weights[:, :, source : source + size]
        return grown

    def _models_for(self, build: str, new: Sequence[str]) -> dict[str, str]:
        """Pairs a new build's blocks with those of the known build most like it. A skill with a weapon counts most."""
        prefix, best = f"own skill: {build}, ", dict[str, str]()
        uses = [block.removeprefix(prefix) for block in new if block.startswith(prefix)]
        for known in (block.removeprefix("build: ") for block in self.blocks if block.startswith("build: ")):
            pairs = {f"build: {build}": f"build: {known}"}
            pairs |= {prefix + use: model for use in uses if (model := f"own skill: {known}, {use}") in self.places}
            best = max(best, pairs, key=lambda each: sum(1 if block.endswith(", ") else 4 for block in each))
        return best

    def rows_of_known_skills(self) -> list[int]:
        """The rows that tell the policy which skills a fighter has, as far as they have been learned."""
        firsts = (self.places[block] + rows.KNOWS for block in self.blocks if block.startswith("skill: "))
        return [first + role for first in firsts for role in rows.Role if self.weights[:, 0, first + role].any()]

    def with_memory(self, network: Memory) -> "Play":
        return replace(self, weights=network.view(np.float32).reshape(self.weights.shape).astype(np.float16))

    def apart(self) -> list["Play"]:
        return [replace(self, weights=weights[None]) for weights in self.weights]

    @classmethod
    def joined(cls, plays: Sequence["Play"]) -> "Play":
        """They must have the same blocks."""
        return cls(np.concatenate([play.weights for play in plays]), plays[0].blocks)

    def write_places(self, ids: BlockIds, places: RowPlaces) -> None:
        places.policy_count, places.policy_rows = len(self.weights), 2 * self.weights.shape[2]
        as_array(places.later_policy)[:] = 0
        for table, blocks in vars(ids).items():
            as_array(getattr(places, table))[: len(blocks)] = [self.places.get(block, _BLANK) for block in blocks]
