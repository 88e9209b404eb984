"""Copies a shipped game into a folder, and writes the JSON Schema that editors use to check its files."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from sim.common.files import STARTER, real_path, write_whole
from sim.common.shell import shell_line
from sim.common.spelling import spelled
from sim.errors import InputError
from sim.game.game import Game
from sim.game.loading.loader import Location, load
from sim.game.schema.json_schema import MARK, NAME, schema_of
from sim.result import Column, Result, Table
from sim.studies.common.metadata import describe


class _Shipped(NamedTuple):
    about: str
    to_try: dict[str, str]  # commands, and what each answers


_GAMES = {
    "starter": _Shipped(
        "It is a copy of the starter game, which is invented. Edit its files as you like.",
        {
            "show knight": "what a build comes to",
            "fight knight berserker": "who wins, how fast and with what",
            "report": "every matchup and encounter, as pages",
        },
    ),
    "d20": _Shipped(
        "It is a copy of the d20 game. Edit its files as you like, and if you share them, keep the attribution "
        "at the top of game.toml.",
        {
            "show wizard@5": "what a build comes to",
            "replay troll owlbear:2": "one fight, roll by roll",
            "fight fighter@3 ogre": "who wins, how fast and with what",
        },
    ),
}


def init(folder: Location, *, from_: str | None = None, schema: bool = False) -> Result:
    """Copy a shipped game into `folder`: "starter", or the one that `from_` names. It overwrites nothing.

    With `schema`, it only writes the JSON Schema afresh, for the game that is there.
    """
    folder = Path(folder).expanduser()
    if schema and from_ is not None:
        raise InputError("init: --schema copies no game, so it takes no --from. Give one of the two.")
    if schema:
        return _rewrite_schema(load(folder))
    name = "starter" if from_ is None else spelled(str(from_), _GAMES)
    if name not in _GAMES:
        raise InputError(f"init --from: there is no game called '{name}'. Choose {' or '.join(_GAMES)}.")
    source = STARTER.with_name(name)
    files = sorted(file for pattern in ("*.toml", "*.csv") for file in source.rglob(pattern))
    copies = {folder / file.relative_to(source): file for file in files}
    for copy in (*copies, folder / NAME):
        if real_path(copy).exists():
            raise InputError(f"{copy}: already there, so nothing was written. Choose a new or empty folder.")
    _write_schema(load(source), folder / NAME)
    # game.toml comes last, so that an interrupted copy is never taken for a game.
    for copy in sorted(copies, key=lambda copy: copy.name == "game.toml"):
        heading = f"{_directive(copy, folder / NAME)}\n\n" if copy.suffix == ".toml" else ""
        write_whole(copy, heading.encode() + copies[copy].read_bytes())
    meta = describe(load(folder), f"A new game in {folder}", ["init", str(folder)])
    meta["findings"] = [_GAMES[name].about]
    meta["reproduce"] = None
    option = "" if folder.resolve() == Path.cwd() else f" --game {shell_line(folder)}"
    commands = [
        {"command": f"sim {words}{option}", "answers": answers} for words, answers in _GAMES[name].to_try.items()
    ]
    written = [{"file": str(copy)} for copy in (*copies, folder / NAME)]
    return Result(
        meta,
        {
            "files": Table.of("Files", written, Column("file", "File")),
            "commands": Table.of("Three commands to try", commands, Column("command", "Run", "command")),
        },
    )


def _directive(file: Path, schema: Path) -> str:
    """The first line by which an editor finds a file's schema."""
    path = Path(os.path.relpath(schema, file.parent)).as_posix()
    return f"#:schema {path if path.startswith('..') else f'./{path}'}"


def _write_schema(game: Game, file: Path) -> None:
    if file.exists() and not (file.is_file() and MARK.encode() in file.read_bytes()):
        raise InputError(f"{file}: sim init did not write this, so it will not be replaced. Move it.")
    write_whole(file, f"{json.dumps(schema_of(game), indent=1, ensure_ascii=False)}\n".encode())


def _rewrite_schema(game: Game) -> Result:
    if game.is_starter:
        raise InputError("init --schema: the starter game is part of the program. Name the folder of your own.")
    schema = game.file.with_name(NAME)
    _write_schema(game, schema)
    meta = describe(game, f"The schema of {game.name}", ["init"]) | {"reproduce": None}
    meta["findings"] = [f"Wrote {schema}, and changed nothing else."]
    lacking = [
        {"file": file, "line": _directive(Path(file), schema)}
        for file, text in game.origins.texts.items()
        if "#:schema" not in text
    ]
    title = "For an editor to use it, put these lines at the top of these files"
    return Result(meta, {"files": Table.of(title, lacking, Column("file", "File"), Column("line", "First line"))})
