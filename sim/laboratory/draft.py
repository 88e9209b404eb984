"""The edits that the designer has made in the lab and not yet saved, with undo and redo."""

from dataclasses import dataclass
from typing import Any

from sim.errors import InputError
from sim.game.editing.changes import Change, changes_between, settings_for, value_at, with_changes
from sim.game.editing.renaming import Rename, renamed
from sim.game.game import Game
from sim.game.loading.loader import load_or_list_problems
from sim.game.loading.sources import Place, Tree

MOST_STEPS = 200  # that can be undone


@dataclass(frozen=True)
class Edits:
    """The renames come first. Each change keeps the value that the files had, which shows if they are edited too."""

    renames: tuple[Rename, ...] = ()
    changes: tuple[Change, ...] = ()


class Draft:
    """`base` is the game as its files have it, and `game` has the edits too.

    After the files have changed, the edits may no longer give a valid game. `problem` then says why.
    """

    def __init__(self, base: Game, steps: list[Edits], at: int) -> None:
        self.steps, self.at = steps, at
        self.rebase(base)

    def rebase(self, base: Game) -> None:
        self.base = base
        self.go_to(self.at)

    def go_to(self, step: int) -> None:
        """Undoes or redoes edits."""
        self.at, self._typing = max(0, min(step, len(self.steps) - 1)), ""
        edits = self.steps[self.at]
        self.renames, self._start = self._renamed(edits.renames)
        self.changes = [each for each in edits.changes if value_at(self._start, each.place) != each.after]
        self.tree, self.game, self.problem = with_changes(self._start, self.changes), self.base, ""
        try:
            self.game = self._loaded(self.tree)
        except InputError as error:
            self.problem = str(error)

    def _renamed(self, renames: tuple[Rename, ...]) -> tuple[tuple[Rename, ...], Tree]:
        """The renames that the files still call for, and the tree with those made."""
        tree, needed = self.base.tree, []
        for rename in renames:
            if rename.old in (ids := tree.get(rename.section, {})) and rename.new not in ids:
                tree = renamed(tree, rename)
                needed.append(rename)
        return tuple(needed), tree

    def _loaded(self, tree: Tree) -> Game:
        return load_or_list_problems(self.base, settings_for(changes_between(self.base.tree, tree)), None)

    def in_files(self, place: Place) -> Any:
        return value_at(self._start, place)

    @property
    def clashes(self) -> list[Change]:
        """The changes to values that have since been changed or removed in the files too."""
        return [
            each for each in self.changes if self.in_files(each.place) != each.before or self._lacks_its_entry(each)
        ]

    def _lacks_its_entry(self, change: Change) -> bool:
        """Whether the files no longer have the entry that it was made in."""
        return bool(value_at(self.tree, change.place) != change.after)

    def change_to(self, tree: Tree, typing: str = "", renames: tuple[Rename, ...] | None = None) -> None:
        """Makes this the edited game, or raises InputError if it is not valid.

        Calls in a row with the same `typing` are undone together, so that a word is not undone letter by letter.
        """
        game = self._loaded(tree)
        renames, start = self._renamed(self.renames if renames is None else renames)
        unsettled = {each.place: each.before for each in self.clashes}
        found = changes_between(start, tree, whole_lists=True)
        changes = [each._replace(before=unsettled.get(each.place, each.before)) for each in found]
        changes += [each for each in self.changes if self._lacks_its_entry(each) and value_at(tree, each.place) is None]
        if self._record(Edits(renames, tuple(changes)), replacing=bool(typing) and typing == self._typing):
            self._typing = typing
        self.renames, self._start, self.changes, self.tree, self.game, self.problem = (
            renames,
            start,
            changes,
            tree,
            game,
            "",
        )

    def _record(self, edits: Edits, replacing: bool = False) -> bool:
        if is_new := edits != self.steps[self.at]:
            self.steps = [*self.steps[: self.at + (not replacing)], edits][-MOST_STEPS:]
            self.at = len(self.steps) - 1
        return is_new

    def rename(self, section: str, old: str, new: str) -> None:
        first = next((each.old for each in self.renames if (each.section, each.new) == (section, old)), old)
        others = tuple(each for each in self.renames if (each.section, each.new) != (section, old))
        if new != first and new in self.base.tree.get(section, {}):
            raise InputError(f"The game's files still have a '{new}'. Save your edits first, or choose another name.")
        self.change_to(renamed(self.tree, Rename(section, old, new)), renames=(*others, Rename(section, first, new)))

    def drop(self, place: Place) -> None:
        """Takes back one change. Raises InputError if the other edits need it."""
        others = tuple(each for each in self.changes if each.place != place)
        if not self.problem and place not in (each.place for each in self.clashes):
            self._loaded(with_changes(self._start, others))
        self._step(Edits(self.renames, others))

    def insist(self, place: Place) -> None:
        """Settles a clash in favour of the edit."""
        changes = (each._replace(before=self.in_files(place)) if each.place == place else each for each in self.changes)
        self._step(Edits(self.renames, tuple(changes)))

    def clear(self) -> None:
        self._step(Edits())

    def _step(self, edits: Edits) -> None:
        self._record(edits)
        self.go_to(self.at)
