"""--watch: runs a command again at each save of a file that it reads."""

import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sim.common.files import STARTER
from sim.common.wording import printable, some_of
from sim.errors import InputError
from sim.game.loading.loader import find_game
from sim.game.loading.watched_files import Stamps, WatchedFiles

_PAUSE = 0.2  # seconds between looks


def _wait_for_change(files: WatchedFiles, seen: Stamps) -> list[Path]:
    """Returns the changed files once they have stopped changing, as an editor may save in several steps."""
    latest = seen
    while True:
        time.sleep(_PAUSE)
        before, latest = latest, files.stamps()
        if latest == before != seen:
            return [file for file in seen | latest if seen.get(file) != latest.get(file)]


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def watch(options: Mapping[str, Any], run: Callable[[Mapping[str, Any]], bool]) -> None:
    """Calls `run` after each save, until Ctrl-C or until it returns False. `run` must report bad input itself."""
    games, others = [find_game(options.get("game"))], [Path(name) for name in options.get("patch", ())]
    options = {**options, "game": games[0]}  # if the file is deleted, do not fall back to the starter game
    against = Path(options["against"]).expanduser() if "against" in options else None
    if against and against.suffix.lower() == ".json":
        others.append(against)
    elif against and against.exists():  # else it is a git revision
        games.append(find_game(against))
    if is_starter := games[0].parent == STARTER:
        advice = "The starter game is part of the program, and not yours to edit. 'sim init DIR' makes a copy that is."
        if not (games := games[1:]) and not others:
            raise InputError(f"--watch: there is no game of yours here. {advice}")
    while True:
        inputs = WatchedFiles(games, others)
        seen = inputs.stamps()  # before the run, so that a save during it is not missed
        if not run(options):
            return
        _say(f"Watching {some_of([str(file) for file in seen], 20)}. Ctrl-C stops.")
        if is_starter:
            _say(advice)
        changed = _wait_for_change(inputs, seen)
        _say(f"--- {time.strftime('%H:%M:%S')}: {some_of([str(file) for file in changed])} changed ---")
