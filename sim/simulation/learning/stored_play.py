"""Keeps what has been learned for each game in the user's cache folder. The starter game's own play is shipped.

A play's weights are one file, named after their digest. A small index file for each act of learning says which lessons
it was for. Files are never changed, and the oldest index that has a lesson counts, so a result stays as it first was.
A file that is damaged, or is from another version of the agent, is passed over, and its lessons are learned again.
"""

import os
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from sim.agents.learning.play import Play, UnreadablePlay
from sim.agents.learning.settings import VERSION
from sim.common.files import STARTER_PLAY, real_path, write_whole
from sim.common.wording import printable
from sim.errors import InputError
from sim.game.game import Game
from sim.simulation.learning.lessons import Lesson, blocks_of, digest_of
from sim.simulation.option_values import practice_factor

FOLDER_VARIABLE = "SIM_PLAY_DIR"
MADE_UP = "made up: "  # starts the name of a lesson whose fighters a study made up
# Raise this to have users' own play learned again. Unlike VERSION, it keeps the shipped play and that of baselines.
_STORE_VERSION = 2
_KEPT_DAYS, _MOST_BYTES = 90, 1_000_000_000


class Index(BaseModel, frozen=True):
    play: str  # its digest
    lessons: dict[str, str]  # the name of each, by its fingerprint; or no name, if it is for one study alone
    unsettled: dict[str, float] = {}
    from_files: bool = False  # it is for a game with no overrides, and so a good start for that game's edits
    written: int = 0


@dataclass(frozen=True)
class Learned:
    play: Play
    unsettled: dict[str, float]
    name: str  # under which the lesson was learned, or "" for a group of lessons


# What could not be written to each folder, which this process then keeps for itself
_unwritten: dict[Path, list[tuple[Index, Play]]] = {}


def play_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("balance-sim", False) / "play"


@lru_cache(32)
def _read_play(file: Path, size: int, changed: int) -> Play | None:
    with suppress(OSError, UnreadablePlay):
        return Play.from_bytes(file.read_bytes())
    return None


def _play_in(file: Path) -> Play | None:
    with suppress(OSError):
        return _read_play(file, file.stat().st_size, file.stat().st_mtime_ns)
    return None


def _indexes_in(folder: Path) -> Iterator[tuple[Index, Path]]:
    for file in sorted(folder.glob("*.json")):
        with suppress(OSError, ValidationError):
            yield Index.model_validate_json(file.read_bytes()), file


def shipped_play() -> Play | None:
    return _play_in(STARTER_PLAY / "starter.npz")


def write_shipped_play(play: Play, lessons: dict[str, str]) -> None:
    write_whole(STARTER_PLAY / "starter.npz", play.to_bytes(compressed=True))
    index = Index(play=play.digest, lessons=lessons, from_files=True)
    write_whole(STARTER_PLAY / "starter.json", f"{index.model_dump_json(indent=0)}\n".encode())


def find_play(digest: str) -> Play | None:
    """The play of this name, whichever game it was learned for."""
    files = sorted(play_folder().glob(f"*/{digest}.npz")) if digest.isalnum() else []
    unwritten = (play for kept in _unwritten.values() for _, play in kept)
    plays = chain(map(_play_in, files), unwritten, [shipped_play()])
    return next((play for play in plays if play and play.digest == digest), None)


class PlayStore:
    """The stored play of one game, which is known by its file."""

    def __init__(self, game: Game) -> None:
        game_file = str(real_path(game.absolute_file))
        self._folder = play_folder() / digest_of(game_file, VERSION, _STORE_VERSION, practice_factor())
        self._from_files = not game.overrides
        self._plays: dict[str, Play | None] = {play.digest: play for _, play in _unwritten.get(self._folder, ())}
        own = sorted(_indexes_in(self._folder), key=lambda pair: pair[0].written)
        self._files = {id(index): file for index, file in own}
        self._shipped = [index for index, _ in _indexes_in(STARTER_PLAY)]
        self._indexes = self._shipped + [index for index, _ in own + _unwritten.get(self._folder, [])]

    def named(self, digest: str) -> Play | None:
        if digest not in self._plays:
            is_shipped = any(index.play == digest for index in self._shipped)
            file = self._folder / f"{digest}.npz"
            play = shipped_play() if is_shipped else _play_in(file) if digest.isalnum() else None
            self._plays[digest] = play if play and play.digest == digest else None
        return self._plays[digest]

    def learned(self, fingerprint: str) -> Learned | None:
        for index in self._indexes:
            if fingerprint in index.lessons and (play := self.named(index.play)):
                with suppress(KeyError, OSError):
                    self._files.pop(id(index)).touch()  # so that it is not pruned
                return Learned(play, index.unsettled, index.lessons[fingerprint])
        return None

    def must_have(self, fingerprint: str) -> Learned:
        learned = self.learned(fingerprint)
        assert learned, "it was added to this store"
        return learned

    def nearest(self, names: Collection[str], blocks: Collection[str]) -> Play | None:
        """The play to go on from: the latest of those that learned most of these lessons, in any game version."""
        starts = [index for index in self._indexes if index.from_files and any(index.lessons.values())]
        shared = {id(index): sum(name in names for name in index.lessons.values()) for index in starts}
        # Among those that share none, it is the one that knows most real scenarios.
        real = {
            id(index): sum(not name.startswith(MADE_UP) for name in index.lessons.values() if name) for index in starts
        }
        ranked = sorted(
            starts, key=lambda index: (-shared[id(index)], shared[id(index)] or -real[id(index)], -index.written)
        )
        for index in ranked:
            if (play := self.named(index.play)) and _is_a_good_start(play, blocks):
                return play
        return None

    def nearest_to(self, lessons: Sequence[Lesson]) -> Play | None:
        return self.nearest({each.name for each in lessons}, blocks_of(lessons))

    def add(self, play: Play, lessons: dict[str, str], unsettled: dict[str, float]) -> None:
        index = Index(
            play=play.digest, lessons=lessons, unsettled=unsettled, from_files=self._from_files, written=time.time_ns()
        )
        try:
            self._plays.pop(play.digest, None)  # the file may have been pruned since it was read
            if self.named(play.digest) is None:
                write_whole(self._folder / f"{play.digest}.npz", play.to_bytes())
            write_whole(self._folder / f"{digest_of(*lessons)}.json", index.model_dump_json().encode())
        except (OSError, InputError):
            if self._folder not in _unwritten:
                problem = f"{printable(str(play_folder()))} cannot be written, so play is learned again in every run."
                print(f"{problem} Set {FOLDER_VARIABLE} to another folder.", file=sys.stderr, flush=True)
            _unwritten.setdefault(self._folder, []).append((index, play))
        _prune(self._folder.parent)
        self._indexes.append(index)
        self._plays[play.digest] = play


def _is_a_good_start(play: Play, blocks: Collection[str]) -> bool:
    """It must have met half of the characters. Otherwise starting from nothing ends in better play."""
    met = [block in play.places for block in blocks if block.startswith("build:")]
    return 2 * sum(met) >= len(met)


def _prune(root: Path) -> None:
    """Deletes what has been unused for longest, once it is old or there is too much of it."""
    with suppress(OSError):  # another run may be at it too
        stats = {file: file.stat() for file in root.glob("[0-9a-f]" * 24 + "/*") if file.suffix in (".npz", ".json")}
        size, oldest = sum(stat.st_size for stat in stats.values()), time.time() - _KEPT_DAYS * 86_400
        used = {file: stat.st_mtime for file, stat in stats.items()}
        if size < _MOST_BYTES and min(used.values(), default=oldest) >= oldest:
            return
        for folder in {file.parent for file in stats}:
            for index, file in _indexes_in(folder):
                if (weights := folder / f"{index.play}.npz") in used:  # the shipped play has no file here
                    used[weights] = max(used[weights], used.get(file, time.time()))
        for file in sorted(stats, key=used.__getitem__):
            if size >= 0.8 * _MOST_BYTES or used[file] < oldest:
                size -= stats[file].st_size
                file.unlink()
