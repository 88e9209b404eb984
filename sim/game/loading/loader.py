"""`load`: reads files and overrides into a valid `Game`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from sim.common.files import CORE, STARTER
from sim.common.inputs import Input, record_inputs
from sim.errors import InputError, closest
from sim.game.game import Game
from sim.game.loading.keywords import spelled_change
from sim.game.loading.overrides import (
    ADD,
    REMOVE,
    Vocabulary,
    check_additions,
    leaves,
    override,
    plain,
    remove,
    split_path,
    with_inherited,
)
from sim.game.loading.references import lookalike_names, respell
from sim.game.loading.sources import Origins, Tree, copied, dotted, read_core, read_game, read_toml
from sim.game.schema.definition import Rules
from sim.game.spreadsheets.reading import WORKBOOK_ENDINGS
from sim.game.validation.all_checks import checked
from sim.game.validation.problems import STOP_AT_FIRST, Problems
from sim.game.validation.repairs import repaired
from sim.game.validation.schema_checks import validate

Location = str | PathLike[str]
Patches = Location | Sequence[Location] | None
GameLike = Game | Location | None
GAME_FILES = tuple(f"game{ending}" for ending in (".toml", *WORKBOOK_ENDINGS))  # the first in a folder is its game
_default_game: Callable[[], Game] | None = None


def set_default_game(source: Callable[[], Game]) -> None:
    """Sets the game that `load()` gives in this process when none is named. A notebook's kernel uses this."""
    global _default_game
    _default_game = source


def load(path: GameLike = None, set: Mapping[str, Any] | None = None, patch: Patches = None) -> Game:
    """Read a game: a file or its folder, else ./game.toml or ./game.xlsx, else the starter game.

    `patch` files apply in order, then `set`, which maps dotted paths to values.
    Given a loaded game, it returns that game with the further overrides. Raises InputError.
    """
    game = _load(path, set, patch, STOP_AT_FIRST)
    record_inputs(game.inputs)
    return game


def load_or_list_problems(path: GameLike, set: Mapping[str, Any] | None, patch: Patches) -> Game:
    """As `load`, but its InputError has a line for each of the game's problems."""
    try:
        return load(path, set, patch)
    except InputError as first:
        problems = Problems(gather=True)
        with problems.at():
            _load(path, set, patch, problems)
        lines = sorted(problems.messages, key=_by_file_and_line) or [str(first)]
    if not problems.was_read(()):
        lines.append("Names and builds are checked once all the files can be read.")
    raise InputError("\n".join(lines))


def _by_file_and_line(message: str) -> tuple[str, int, int, str]:
    """A sort key for messages. Within a sheet it goes by row and then by column, where Z comes before AA."""
    match = re.match(r"(.*?)(?:(?::|, row )(\d+)(?:, column ([A-Z]+))?)?: ", message)
    file, line, column = match.groups("") if match else (message, "", "")
    return file, int(line or 0), len(column), column


def _load(path: GameLike, set: Mapping[str, Any] | None, patch: Patches, problems: Problems) -> Game:
    if not isinstance(set, Mapping | None):
        raise InputError('set: give a dict of paths and values, as in set={"skills.push.stamina": 6}.')
    files = [patch] if isinstance(patch, str | PathLike) else list(patch or ())
    path = _default_game() if path is None and _default_game else path
    if isinstance(path, Game):
        if not (set or files):
            return path
        base, origins, file = path.tree, path.origins.copy(), path.file
    else:
        file = find_game(path)
        base, origins = read_game(file, problems)
        respell(base, origins)
    settings = plain(set or {})
    changes = [(*change, str(name)) for name in files for change in _patch(name, origins, problems)]
    changes += [(split_path(key), value, "--set") for key, value in settings.items()]
    tree, overrides, added = copied(base) if changes else base, {}, []
    for written, given, source in changes:
        verb = written[:1] if written[:1] in ((ADD,), (REMOVE,)) else ()
        place, value = spelled_change(tree, written[len(verb) :], given)
        overrides[dotted((*verb, *place))] = value
        added += [place[:2]] * (verb == (ADD,))
        with problems.at():
            (remove if verb == (REMOVE,) else override)(tree, origins, place, value, source)
    if changes:
        respell(tree, origins)
    vocabulary = Vocabulary(tree)
    notes = check_additions(base, tree, added, origins, vocabulary, problems)
    notes += _unused_constants(tree, origins, vocabulary)
    if not isinstance(path, Game):
        notes += [f"{origins.locate(place)}: {problem}." for place, problem in lookalike_names(tree)]
    whole = with_inherited(tree, origins, problems)
    if problems.gather:
        tree = whole = repaired(whole, origins, problems)
    game = Game(
        validate(whole, origins),
        tree,
        origins,
        file,
        is_starter=file.parent == STARTER,
        settings=settings,
        patches=[str(name) for name in files],
        overrides=overrides,
        notes=origins.notes + notes,
        inputs=(path.inputs if isinstance(path, Game) else game_inputs(file, origins.includes))
        + [Input(Path(name).absolute(), "this run builds on that patch") for name in files],
        absolute_file=path.absolute_file if isinstance(path, Game) else file.absolute(),
    )
    if isinstance(path, Game):
        game = replace(
            game,
            settings=path.settings | game.settings,
            patches=path.patches + game.patches,
            overrides=path.overrides | game.overrides,
            notes=list(dict.fromkeys(path.notes + notes)),
        )
    return checked(game, problems)


def game_inputs(main: Path, includes: Sequence[tuple[Path, str]]) -> list[Input]:
    return [
        Input(main.absolute(), "this is a game's main file"),
        Input(CORE, "this is part of the core rulebook", "*.toml"),
        *(
            Input(file.absolute().parent, f"a game reads this, since {file.name} includes '{pattern}'", pattern)
            for file, pattern in includes
        ),
    ]


def core_game() -> Game:
    """The core rulebook alone."""
    tree, origins = read_core(str(CORE))
    return Game(validate(tree, origins), tree, origins, CORE)


@cache
def bare_rules() -> Rules:
    """The rules of a game that says `core = false`, and nothing more."""
    return validate(*read_core(str(CORE), {"core": False})).rules


def find_game(path: Location | None) -> Path:
    if path is None:
        return _game_in(Path()) or STARTER / "game.toml"
    file = Path(path).expanduser()
    file = (_game_in(file) or file / "game.toml") if file.is_dir() else file
    if not file.is_file():
        raise InputError(
            f"{file}: there is no such game file. Check the path, or start a game with 'sim init DIR'. "
            "(In Python the game comes first, and None means the usual one.)"
        )
    return file


def _game_in(folder: Path) -> Path | None:
    return next((file for name in GAME_FILES if (file := folder / name).exists()), None)


def _patch(file: Location, origins: Origins, problems: Problems) -> list[tuple[tuple[str | int, ...], Any]]:
    """The paths and values in a patch file. A quoted top-level key such as "skills.push.stamina" is a path too."""
    tree: Tree = {}
    with problems.at():
        tree = read_toml(Path(file), origins, problems)
        origins.texts[str(file)] = origins.texts[str(Path(file))]
        if not (tree or problems.messages):
            raise InputError(f"{file}: the patch is empty, and would change nothing. Put the values to change in it.")
    return [((*split_path(str(place[0])), *place[1:]), value) for place, value in leaves(tree)]


def _unused_constants(tree: Tree, origins: Origins, vocabulary: Vocabulary) -> list[str]:
    """Warns of constants that no formula uses, since a misspelt core constant would silently change nothing."""
    constants = tree.get("constants")
    if not isinstance(constants, dict):
        return []
    notes = []
    for name in constants:
        place = ("constants", name)
        if not origins.source(place)[0].startswith("core rulebook") and name not in vocabulary:
            near = closest(name, constants.keys() - {name})
            hint = f" Did you mean '{near}'?" if near else ""
            notes.append(f"{origins.locate(place)}: no formula uses it, so it changes nothing.{hint}")
    return notes
