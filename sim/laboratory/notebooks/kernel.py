"""The kernel of every notebook in the lab. In it, the usual game is the one that `sim lab` was given."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from sim.game.game import Game
from sim.game.loading.loader import load, set_default_game

GAME_VARIABLE = "SIM_LAB_GAME"


def source_of(game: Game) -> dict[str, Any]:
    """The arguments with which `load` reads it afresh, from any folder."""
    patches = [str(Path(each).absolute()) for each in game.patches]
    return {"path": str(game.file.absolute()), "set": game.settings, "patch": patches}


def explain_import_error(cell: Any) -> None:
    """Runs after each cell. A designer who opens an outdated notebook looks at the browser, and not at the terminal."""
    if isinstance(error := cell.error_in_exec, ImportError) and (error.name or "").partition(".")[0] == "sim":
        from sim.reporting.notebook_files import HOW_TO_UPDATE

        print(f"This version of balance-sim does not have what this cell imports. {HOW_TO_UPDATE}", file=sys.stderr)


if __name__ == "__main__":
    from ipykernel.kernelapp import IPKernelApp

    set_default_game(partial(load, **json.loads(os.environ[GAME_VARIABLE])))
    sys.path.append("")  # last, so that no file beside a notebook can stand in for a library
    app: Any = IPKernelApp.instance(ignore_cwd=True, log_level="ERROR")
    app.initialize()
    app.shell.events.register("post_run_cell", explain_import_error)
    app.start()
