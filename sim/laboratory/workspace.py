"""One game that is open in the lab: its files, the pending edits, the pins, the verdicts and the answers."""

import threading
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sim.common.files import real_path, write_whole
from sim.errors import InputError
from sim.game.editing.changes import changes_between, with_changes
from sim.game.game import Game
from sim.game.loading.loader import load_or_list_problems
from sim.game.loading.watched_files import WatchedFiles
from sim.game.player_options import player_builds
from sim.laboratory.draft import Draft, Edits
from sim.laboratory.pins import PinBoard
from sim.laboratory.questions import Questions
from sim.laboratory.readings import WHOLE_GAME, Pin
from sim.result import Verdict


class Judged(BaseModel):
    verdict: Verdict
    digest: str  # of the game that it is about
    command: str


class Stored(BaseModel):
    """What the lab keeps in a hidden file beside the game, for its next start."""

    steps: list[Edits] = [Edits()]
    at: int = 0
    pins: list[Pin] | None = None
    verdicts: list[Judged] = []


class Workspace:
    """Hold `lock` to use it. `revision` rises whenever the game or a verdict changes."""

    def __init__(self, game: Game, started_in: Path) -> None:
        """The starter game is part of the program, so what is saved for it goes in the folder `started_in`."""
        self.lock, self.revision, self.started_in = threading.RLock(), 0, started_in
        self.file, self.folder = game.absolute_file, started_in if game.is_starter else game.absolute_file.parent
        self._stored_in = self.folder / f".{'starter' if game.is_starter else self.file.name}.lab.json"
        stored = self._last_stored = self._read_stored()
        self.draft, self.verdicts = Draft(game, stored.steps, stored.at), stored.verdicts
        has_fights = bool(len(player_builds(game)) > 1 or game.data.encounters)
        self.pins = [WHOLE_GAME] * has_fights if stored.pins is None else stored.pins
        self.board, self.questions = PinBoard(self.note_verdicts), Questions(self.note_verdicts)
        self.file_problem = ""  # why the files cannot be read at present. The draft then has their last good version.
        self._watched = WatchedFiles([self.file], [])
        self._stamps, self._is_measuring = self._watched.stamps(), False

    def _read_stored(self) -> Stored:
        try:
            return Stored.model_validate_json(self._stored_in.read_bytes())
        except FileNotFoundError:
            return Stored()
        except ValidationError:
            problem = "this holds the lab's pending edits, and is damaged"
            raise InputError(f"{self._stored_in}: {problem}. Move it away to start without them.") from None

    @property
    def files(self) -> list[Path]:
        return list(self._stamps)

    @property
    def digests(self) -> tuple[str, str] | None:
        """Of the game without the edits and with them. None while either is not valid, when no figure is current."""
        return None if self.file_problem or self.draft.problem else (self.draft.base.digest, self.draft.game.digest)

    @property
    def pins_now(self) -> list[Pin]:
        """The pins, with the names that the pending renames give."""
        pins = self.pins
        for rename in self.draft.renames:
            pins = [pin.after(rename) for pin in pins]
        return pins

    def require_valid(self) -> None:
        if problem := self.file_problem or self.draft.problem:
            raise InputError(f"Mend this first:\n{problem}")

    def inside(self, file: Path) -> Path:
        """Returns the file, if the lab may write it."""
        if not real_path(file).is_relative_to(real_path(self.folder)):
            raise InputError(f"{file}: the lab writes only inside the game's folder, {self.folder}.")
        return file

    def follow_files(self) -> None:
        """Reads the game again if its files have changed."""
        self._follow_other_labs()
        if self._watched.stamps() != self._stamps:
            self._watched = WatchedFiles([self.file], [])
            self._stamps = self._watched.stamps()
            try:
                self.draft.rebase(load_or_list_problems(self.file, None, None))
                self.file_problem = ""
            except InputError as error:
                self.file_problem = str(error)
        elif self._is_measuring:
            return
        self._measure()

    def _follow_other_labs(self) -> None:
        """Labs that have the same game open share their edits and pins, so that neither overwrites the other's."""
        stored, last = self._read_stored(), self._last_stored
        if stored.pins is not None and (stored.steps, stored.at, stored.pins) != (last.steps, last.at, last.pins):
            self.draft, self.pins = Draft(self.draft.base, stored.steps, stored.at), stored.pins
            self._last_stored, self._is_measuring = stored, False

    def add_settings(self, tweaked: Game) -> None:
        """Adds the overrides of this version of the game to the pending edits."""
        changes = changes_between(self.draft.base.tree, tweaked.tree)
        self.draft.change_to(with_changes(self.draft.tree, changes))
        self._store()

    def changed(self) -> None:
        """Call this after any change to the draft or the pins."""
        self._measure()
        self._store()

    def _measure(self) -> None:
        self.revision, self._is_measuring = self.revision + 1, True
        self.board.measure(self.pins_now if self.digests else [], self.draft.base, self.draft.game)

    def _store(self) -> None:
        stored = Stored(steps=self.draft.steps, at=self.draft.at, pins=self.pins, verdicts=self.verdicts)
        write_whole(self.inside(self._stored_in), stored.model_dump_json().encode())
        self._last_stored = self._read_stored()

    def note_verdicts(self, verdicts: Sequence[Verdict], digest: str, command: str) -> None:
        """They replace those that the same command gave on the same entries."""
        with self.lock:
            replaced = {(each.section, each.name, command) for each in verdicts}
            kept = [each for each in self.verdicts if (*each.verdict[:2], each.command) not in replaced]
            self.verdicts = kept + [Judged(verdict=each, digest=digest, command=command) for each in verdicts]
            self.revision += 1
            if self._stored_in.exists():  # merely looking at a game leaves no file
                self._follow_other_labs()
                self._store()

    def close(self) -> None:
        self.board.cancel()
        self.questions.cancel_all()
