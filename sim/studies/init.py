"""Give me a game to edit."""

import shlex
from pathlib import Path

from sim.errors import InputError
from sim.files import STARTER, write_whole
from sim.game.loading import Location, load
from sim.result import Column, Result, Table
from sim.studies.meta import describe

_TO_TRY = {
    "show knight": "what a build comes to",
    "fight knight berserker": "who wins, how fast and with what",
    "report": "every matchup and encounter, as pages",
}


def init(folder: Location) -> Result:
    """Copy the starter game into `folder`. It overwrites nothing."""
    folder = Path(folder).expanduser()
    copies = {folder / file.relative_to(STARTER): file for file in sorted(STARTER.rglob("*.toml"))}
    for copy in copies:
        if copy.exists():
            raise InputError(f"{copy}: already there, so nothing was written. Choose a new or empty folder.")
    # game.toml comes last, so that an interrupted copy is never taken for a game.
    for copy in sorted(copies, key=lambda copy: copy.name == "game.toml"):
        write_whole(copy, copies[copy].read_bytes())
    meta = describe(load(folder), f"A new game in {folder}", ["init", str(folder)])
    meta["findings"] = ["It is a copy of the starter game, which is invented. Edit its files as you like."]
    meta["reproduce"] = None
    option = "" if folder.resolve() == Path.cwd() else f" --game {shlex.quote(str(folder))}"
    commands = [{"command": f"sim {command}{option}", "answers": answers} for command, answers in _TO_TRY.items()]
    files = [{"file": str(copy)} for copy in copies]
    return Result(
        meta,
        {
            "files": Table.of("Files", files, Column("file", "File")),
            "commands": Table.of("Three commands to try", commands, Column("command", "Run")),
        },
    )
