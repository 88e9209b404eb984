"""From files and overrides to a valid game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from sim.errors import InputError, closest
from sim.files import CORE, STARTER
from sim.game.axes import check_tables
from sim.game.characters import check_build
from sim.game.game import Game
from sim.game.itineraries import check_adventures
from sim.game.lineups import check_encounters
from sim.game.overrides import Mentions, check_additions, leaves, override, plain, split_path, with_likeness
from sim.game.references import check_references
from sim.game.scene_references import check_scenes
from sim.game.sources import Origins, Tree, copied, dotted, read_core, read_game, read_toml
from sim.game.summons import check_summons
from sim.game.validation import validate

Location = str | PathLike[str]
Patches = Location | Sequence[Location] | None
GameLike = Game | Location | None
_usual: Callable[[], Game] | None = None


def make_usual(source: Callable[[], Game]) -> None:
    """Have this process take that game wherever none is named, as a notebook's kernel must."""
    global _usual
    _usual = source


def load(path: GameLike = None, set: Mapping[str, Any] | None = None, patch: Patches = None) -> Game:
    """Read a game: a file or its folder, else ./game.toml, else the starter game.

    `patch` files apply in order, then `set`, which maps dotted paths to values.
    Given a loaded game, it returns that game with the further overrides. Raises InputError.
    """
    if not isinstance(set, Mapping | None):
        raise InputError('set: give a dict of paths and values, as in set={"skills.push.stamina": 6}.')
    files = [patch] if isinstance(patch, str | PathLike) else list(patch or ())
    path = _usual() if path is None and _usual else path
    if isinstance(path, Game):
        if not (set or files):
            return path
        base, origins, file = path.tree, path.origins.copy(), path.file
    else:
        file = _find(path)
        base, origins = read_game(file)
    settings = plain(set or {})
    changes = [(place, value, str(name)) for name in files for place, value in _patch(Path(name))]
    changes += [(split_path(key), value, "--set") for key, value in settings.items()]
    tree = copied(base) if changes else base
    for place, value, source in changes:
        override(tree, origins, place, value, source)
    mentions = Mentions(tree)
    notes = check_additions(base, tree, origins, mentions) + _stray_constants(tree, origins, mentions)
    game = Game(
        validate(with_likeness(tree, origins), origins),
        tree,
        origins,
        file,
        is_starter=file.parent == STARTER,
        settings=settings,
        patches=[str(name) for name in files],
        overrides={dotted(place): value for place, value, _ in changes},
        notes=origins.notes + notes,
    )
    if isinstance(path, Game):
        game = replace(
            game,
            settings=path.settings | game.settings,
            patches=path.patches + game.patches,
            overrides=path.overrides | game.overrides,
            notes=list(dict.fromkeys(path.notes + notes)),
        )
    return checked(game)


def checked(game: Game) -> Game:
    check_references(game)
    check_scenes(game)
    for name in game.data.characters:
        check_build(game, name)
    check_summons(game)
    check_encounters(game)
    check_adventures(game)
    check_tables(game)
    return game


def core_game() -> Game:
    """The core rulebook alone."""
    tree, origins = read_core(str(CORE))
    return Game(validate(tree, origins), tree, origins, CORE)


def _find(path: Location | None) -> Path:
    if path is None:
        return Path("game.toml") if Path("game.toml").exists() else STARTER / "game.toml"
    file = Path(path).expanduser()
    file = file / "game.toml" if file.is_dir() else file
    if not file.is_file():
        raise InputError(
            f"{file}: there is no such game file. Check the path, or start a game with 'sim init DIR'. "
            "(In Python the game comes first, and None means the usual one.)"
        )
    return file


def _patch(file: Path) -> list[tuple[tuple[str | int, ...], Any]]:
    """A patch is a game file in miniature. A quoted dotted key at its top is a path too."""
    if not (tree := read_toml(file)):
        raise InputError(f"{file}: the patch is empty, and would change nothing. Put the values to change in it.")
    return [((*split_path(str(place[0])), *place[1:]), value) for place, value in leaves(tree)]


def _stray_constants(tree: Tree, origins: Origins, mentions: Mentions) -> list[str]:
    """A misspelt core constant would be a new one, and change nothing."""
    constants = tree.get("constants")
    if not isinstance(constants, dict):
        return []
    notes = []
    for name in constants:
        place = ("constants", name)
        if not origins.locate(place).startswith("core rulebook") and name not in mentions:
            near = closest(name, constants.keys() - {name})
            hint = f" Did you mean '{near}'?" if near else ""
            notes.append(f"{origins.locate(place)}: no formula uses it, so it changes nothing.{hint}")
    return notes
