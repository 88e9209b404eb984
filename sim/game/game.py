"""`Game`: a loaded and validated game, which every study starts from."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from sim.common.inputs import Input
from sim.common.spelling import caseless, spelled, word_of
from sim.errors import InputError, suggest
from sim.formulas.syntax.tree import Node, Number
from sim.game.loading.sources import Origins, Place, Tree
from sim.game.schema.definition import Definition, Rules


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
    inputs: list[Input] = field(default_factory=list)  # its files and patches
    # The absolute path of the game's file, since the current folder may change. A version from a baseline or from git
    # has that of the present game, and so shares its stored play.
    absolute_file: Path = Path()

    def __repr__(self) -> str:
        return f"<Game {self.name!r} from {self.file}>"

    def __getstate__(self) -> dict[str, Any]:
        """Leaves the cached properties out of a pickle."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def name(self) -> str:
        return self.data.name

    @cached_property
    def rules(self) -> Rules:
        return self.data.rules

    @cached_property
    def digest(self) -> str:
        """A short hash of the game's values, which does not depend on how they are spread over files."""
        values = self.data.model_dump(exclude_defaults=True, warnings=False)
        return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:12]

    def exact_content(self) -> object:
        """What identifies the game in a checkpoint. Unlike `digest`, it keeps entries' order and stated defaults."""
        return self.tree, self.data.model_dump_json(warnings=False)

    @cached_property
    def sheets(self) -> dict[tuple[str, int], Any]:
        """The cache of `shared_sheet`, by name and level."""
        return {}

    @cached_property
    def summoners(self) -> dict[tuple[tuple[str, ...], ...], Any]:
        """The cache of what each build can summon, by its skills and weapons."""
        return {}

    @cached_property
    def combat_actions(self) -> tuple[str, ...]:
        return tuple(name for name, skill in self.data.skills.items() if skill.combat_action)

    @cached_property
    def conditions_by_word(self) -> dict[str, str]:
        """Each condition's id under its caseless form, since formulas ignore case."""
        return {caseless(name): name for name in self.data.conditions}

    def condition_called(self, word: str) -> str | None:
        """The id of the condition that `has(word)` means in a formula."""
        return self.conditions_by_word.get(spelled(word, self.conditions_by_word))

    @cached_property
    def derived_by_word(self) -> dict[str, str]:
        return {word_of(name): name for name in self.data.derived}

    @cached_property
    def resources_by_word(self) -> dict[str, str]:
        """Each resource's id under both its names in formulas, such as `mana` and `max_mana`."""
        return {start + word_of(name): name for name in self.data.resources for start in ("max_", "")}

    @cached_property
    def stats(self) -> list[str]:
        """What a roll can be made with, and a condition can modify: the attributes, and then the derived values."""
        return [*self.rules.attributes, *self.data.derived]

    def rule_text(self, name: str) -> str | float:
        """The formula of a rule or a derived value, for a character that has no version of its own."""
        text: str | float = self.data.derived[name].formula if name in self.data.derived else getattr(self.rules, name)
        return text

    def stat_formula(self, name: str | None) -> str:
        """The stat as a formula. A game that leaves out the core rulebook may have no stat for a roll, and adds 0."""
        return word_of(name) if name is not None and name in self.stats else "0"

    @cached_property
    def has_stamina(self) -> bool:
        """Whether anything costs stamina. If not, results do not speak of it."""
        return self.data.core or self._has_a_cost("stamina")

    @cached_property
    def has_seconds(self) -> bool:
        return self.data.core or self._has_a_cost("seconds")

    @property
    def has_skill_points(self) -> bool:
        """If not, a build knows all of its list, and no other skill could take the place of one."""
        return self.rules.skill_points != "unlimited"

    def _has_a_cost(self, key: str) -> bool:
        entries = (*self.data.skills.values(), *self.data.weapons.values())
        return any(getattr(entry, key) not in (0, "weapon") for entry in entries)

    @cached_property
    def constants_by_word(self) -> dict[str, Number]:
        return {word_of(name): Number(value) for name, value in self.data.constants.items()}

    def error(self, place: Place, problem: str) -> InputError:
        return self.origins.error(place, problem)

    def expect(self, name: str, known: Collection[str], noun: str, place: Place) -> None:
        """Raises InputError, with a suggestion, unless `name` is among `known`."""
        if name not in known:
            raise self.origins.error(place, f"there is no {noun} '{name}'. {suggest(name, known)}", name)

    def fixed_number(self, node: Node, place: Place) -> int:
        """The value of a folded formula that must not roll dice."""
        if not isinstance(node, Number):
            raise self.error(place, "this formula cannot roll dice. Give a fixed number.")
        return node.value
