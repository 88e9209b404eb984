"""Finds the edits that no scenario exercised. A comparison says nothing about those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sim.game.game import Game
from sim.game.loading.overrides import split_path
from sim.game.loading.sources import Place
from sim.game.schema.definition import SECTIONS
from sim.game.versions.differences import Edit
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.changes import Comparison

_Entries = set[tuple[str, str]]  # each is a section and an id, such as ("weapons", "spear")


class _RecordingSection(dict[str, Any]):
    """A section of a game that remembers which of its ids are looked up."""

    def __init__(self, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self.read.add(name)
        return super().get(name, default)


def unexercised_edits(comparison: Comparison, scenarios: Sequence[Scenario], edits: Sequence[Edit]) -> list[str]:
    """The paths of the edits that had no part in any scenario that went differently."""
    games = comparison.before.game, comparison.after.game
    paths = [edit.path for edit in edits if _is_played_as_written(games, split_path(edit.path))]
    if not (moved := [scenario for scenario in scenarios if comparison.played_differently(scenario)]):
        return paths
    entries = {path: split_path(path)[:2] for path in paths}
    if len(set(entries.values())) == 1:
        return []
    idle = _unread(games, moved)
    if others := set(entries.values()) - idle:
        unused = _unused_skills(comparison, moved) & others
        # A skill that is never used can still change an agent's plans, and may be all that explains the difference.
        idle |= unused if unused < others else set()
    return [path for path, entry in entries.items() if entry in idle]


def _is_played_as_written(games: Sequence[Game], place: Place) -> bool:
    """False for a target, which is judged and not played, and for a change that an entry only inherits by `like`."""
    before, after = (game.tree.get(str(place[0]), {}).get(place[1]) for game in games)
    return place[0] != "targets" and before != after


def _unread(games: Sequence[Game], scenarios: Sequence[Scenario]) -> _Entries:
    """The entries, rules and constants that these scenarios depend on in neither version."""
    defined, read = _Entries(), _Entries()
    for game in games:
        sections = {name: _RecordingSection(getattr(game.data, name)) for name in SECTIONS if name != "constants"}
        version = GameVersion(replace(game, data=game.data.model_copy(update=sections)))
        for scenario in scenarios:
            version.fingerprint(scenario)
        for section, entries in sections.items():
            defined |= {(section, name) for name in entries}
            # An entry that another is `like` passes its edits on.
            models = {entry["like"] for entry in game.tree.get(section, {}).values() if "like" in entry}
            read |= {(section, name) for name in entries.read | models}
        for name, is_read in version.fingerprints.names_read().items():
            (read if is_read else defined).update((section, name) for section in ("rules", "constants"))
    return defined - read


def _unused_skills(comparison: Comparison, scenarios: Sequence[Scenario]) -> _Entries:
    """The active skills that fighters knew and never used. Adventures keep no count of uses."""
    if any(scenario.kind == "adventure" for scenario in scenarios):
        return set()
    known, used = set[str](), set[str]()
    for version in (comparison.before, comparison.after):
        for blocks in filter(None, (comparison.store.results_of(version, scenario).blocks for scenario in scenarios)):
            for (_, _, skill), uses in zip(blocks.skills, blocks.uses.sum(axis=0), strict=True):
                (used if uses or version.game.data.skills[skill].passive else known).add(skill)
    return {("skills", name) for name in known - used}
