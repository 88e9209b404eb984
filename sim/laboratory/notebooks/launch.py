"""Copies the notebooks beside the game, and runs JupyterLab on them."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sim.common.files import NOTEBOOKS, PACKAGE, write_whole
from sim.common.wording import plural
from sim.errors import InputError
from sim.execution.checkpoints import FOLDER_VARIABLE, checkpoint_folder
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.laboratory.messages import say
from sim.laboratory.notebooks.kernel import GAME_VARIABLE, source_of
from sim.reporting.notebook_files import HOW_TO_UPDATE, import_problems
from sim.simulation.fights.entry_point import engine

_JUPYTER = Path(__file__).parent / "jupyter"  # its kernel and settings


def run_notebooks(game: Game, opens_browser: bool) -> str:
    """Returns when JupyterLab is stopped, with a sentence for the designer."""
    source = source_of(game)
    if load(**source).digest != game.digest:
        raise InputError(f"{game.file}: the lab reads the files, which now give another game. Load it again.")
    folder = notebooks_folder(game)
    if copies := copy_notebooks(folder):
        say(f"Copied {plural(len(copies), 'notebook')} into {folder}, for you to keep and edit.")
    if problems := import_problems(folder):
        for line in (*problems, HOW_TO_UPDATE):
            say(line)
    if game.is_starter:
        say("This is the starter game, which is not yours to edit. 'sim init DIR' gives you a game of your own.")
    engine()
    _serve(folder, source, opens_browser)
    return f"Your notebooks are in {folder}."


def notebooks_folder(game: Game) -> Path:
    folder = (Path() if game.is_starter else game.file.parent) / "notebooks"
    # In a clone of balance-sim, that folder holds the originals.
    return folder.with_name("my_notebooks") if folder.resolve() == NOTEBOOKS.resolve() else folder


def copy_notebooks(folder: Path) -> list[Path]:
    """Returns the copies that it made. It overwrites nothing."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and the notebooks need a folder of that name. Move it.")
    copies = [folder / file.name for file in sorted(NOTEBOOKS.glob("*.ipynb"))]
    missing = [copy for copy in copies if not os.path.lexists(copy)]
    for copy in missing:
        write_whole(copy, (NOTEBOOKS / copy.name).read_bytes())
    return missing


def _serve(folder: Path, source: Mapping[str, Any], opens_browser: bool) -> None:
    paths = {"JUPYTER_PATH": _JUPYTER, "JUPYTER_CONFIG_PATH": _JUPYTER, "PYTHONPATH": PACKAGE.parent}
    variables = {name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)])) for name, path in paths.items()}
    variables |= {GAME_VARIABLE: json.dumps(source), FOLDER_VARIABLE: str(checkpoint_folder())}
    command = [sys.executable, "-P", "-m", "sim.laboratory.notebooks.server", str(folder.resolve()), str(opens_browser)]
    # The server stops when its input closes, so it ends with this process, however that ends.
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | variables, start_new_session=True) as server:
        with suppress(KeyboardInterrupt):
            server.wait()
        server.communicate()
    if server.returncode:
        raise InputError(f"lab: JupyterLab ended with status {server.returncode}. Its own message is above.")
