"""`sim lab`: serves the app, or JupyterLab, until it is stopped."""

import logging
import os
import secrets
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from werkzeug.serving import make_server

from sim.common.threads import Threads
from sim.errors import InputError
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Patches, load, load_or_list_problems
from sim.laboratory.access import LOOPBACK
from sim.laboratory.messages import announce
from sim.laboratory.notebooks.kernel import GAME_VARIABLE
from sim.laboratory.notebooks.launch import run_notebooks
from sim.laboratory.server import make_app
from sim.laboratory.workspace import Workspace
from sim.result import Result
from sim.simulation.fights.entry_point import engine
from sim.studies.common.metadata import describe


def lab(
    game: GameLike = None,
    *,
    notebooks: bool = False,
    no_browser: bool = False,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
) -> Result:
    """Open the lab in a browser, and return when it is stopped. `set` and `patch` become its pending edits.

    With `notebooks`, open JupyterLab on the designer's own copies of the notebooks instead.
    """
    if notebooks and GAME_VARIABLE in os.environ:
        raise InputError("lab: JupyterLab is open already. Your notebooks are in the list on the left.")
    game = load_or_list_problems(game, set, patch)
    finding = (run_notebooks if notebooks else _run_app)(game, not no_browser)
    return Result(describe(game, "The lab has stopped", ["lab"], findings=[finding]) | {"reproduce": None})


def _run_app(game: Game, opens_browser: bool) -> str:
    workspace, token = Workspace(load(game.absolute_file), Path.cwd()), secrets.token_hex(24)
    if game.overrides:
        workspace.add_settings(game)
    engine()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app = make_app(workspace, token)
    server = make_server(LOOPBACK, 0, app, threaded=True)
    address = f"http://{LOOPBACK}:{server.port}/?token={token}"
    announce(address, opens_browser)
    if opens_browser:  # some browsers would not return until they are closed
        Threads(1).submit(lambda: webbrowser.open(address))
    server.serve_forever()  # until Ctrl-C
    app.config["workspace"].close()
    return "Any pending edits are kept, for the next time that you open this game in the lab."
