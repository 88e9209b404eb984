"""A loaded game."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sim.errors import InputError, suggest
from sim.game.schema import Definition, Rules
from sim.game.sources import Origins, Place, Tree


@dataclass(repr=False)
class Game:
    """What `sim.load` gives: a valid game, with its overrides in place."""

    data: Definition
    tree: Tree  # the same, as plain values and with `like` still in it
    origins: Origins
    file: Path
    is_starter: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    patches: list[str] = field(default_factory=list)
    overrides: dict[str, Any] = field(default_factory=dict)  # settings and patches together, by path
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Game {self.name!r} from {self.file}>"

    @property
    def name(self) -> str:
        return self.data.name

    @property
    def rules(self) -> Rules:
        return self.data.rules

    @cached_property
    def digest(self) -> str:
        """The same for the same values, however they are spread over files."""
        values = self.data.model_dump(exclude_defaults=True, warnings=False)
        return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:12]

    @cached_property
    def sheets(self) -> dict[tuple[str, int], Any]:
        """Those that `shared_sheet` has worked out."""
        return {}

    def error(self, place: Place, problem: str) -> InputError:
        return self.origins.error(place, problem)

    def expect(self, name: str, known: Collection[str], noun: str, place: Place) -> None:
        if name not in known:
            raise self.error(place, f"there is no {noun} '{name}'. {suggest(name, known)}")
