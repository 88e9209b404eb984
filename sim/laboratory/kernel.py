"""The kernel of every notebook in the lab. In it, the usual game is the one that `sim lab` was given."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from sim.game.game import Game
from sim.game.loading.loader import load, make_usual

GAME_VARIABLE = "SIM_LAB_GAME"


def source_of(game: Game) -> dict[str, Any]:
    """The arguments with which `load` reads it afresh, from any folder."""
    patches = [str(Path(each).absolute()) for each in game.patches]
    return {"path": str(game.file.absolute()), "set": game.settings, "patch": patches}


if __name__ == "__main__":
    from ipykernel.kernelapp import IPKernelApp

    make_usual(partial(load, **json.loads(os.environ[GAME_VARIABLE])))
    sys.path.append("")  # last, so that no file beside a notebook can stand in for a library
    IPKernelApp.launch_instance(ignore_cwd=True, log_level="ERROR")
