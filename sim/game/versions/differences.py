"""Loads the version of a game that --against names, and lists how two versions differ."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sim.game.game import Game
from sim.game.loading.loader import Location, load
from sim.game.loading.sources import Place, dotted
from sim.game.versions.baselines import read_baseline
from sim.game.versions.revisions import game_at_revision


class Edit(NamedTuple):
    path: str
    before: Any  # None where there is no such value
    after: Any


def other_version(against: Game | Location, game: Game) -> Game:
    """`against` is a game, a game's file or folder, a baseline file, or else a git revision of `game`."""
    if isinstance(against, Game):
        return load(against)
    path = Path(against).expanduser()
    if path.suffix.lower() == ".json":
        return replace(read_baseline(path).as_game(path), absolute_file=game.absolute_file)
    if path.exists() or not isinstance(against, str):
        return load(path)
    return replace(game_at_revision(against, game), absolute_file=game.absolute_file)


def resolved(game: Game) -> dict[str, Any]:
    """Every value, defaults included, by the keys of game files."""
    return game.data.model_dump(by_alias=True, warnings=False, exclude={"assumptions", "format"})


def as_written(value: Any) -> Any:
    """A value as a designer would write it: the formula "3" and the seconds 3.0 both give 3."""
    if isinstance(value, str) and value.lstrip("-").isdecimal() and len(value) < 16:
        return int(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def differences(before: Game, after: Game) -> list[Edit]:
    """The values that differ, ignoring notes. An entry that only one version has counts as one difference."""
    old, new = resolved(before), resolved(after)
    for values, game in ((old, before), (new, after)):
        for character in values["characters"].values():
            character |= {name: game.rules.ordinary_stat for name in game.rules.attributes if name not in character}
        for name, skill in game.data.skills.items():
            values["skills"][name] |= {} if skill.range_from_area is None else {"range": None}
    return list(_differing((), old, new))


def _differing(place: Place, old: Any, new: Any) -> Iterator[Edit]:
    if (place[-1:] == ("notes",) and len(place) != 2) or place in (("name",), ("rules", "notes")):
        return
    if (
        isinstance(old, list)
        and isinstance(new, list)
        and len(old) == len(new)
        and any(isinstance(each, dict) for each in old)
    ):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differing((*place, key), old.get(key), new.get(key))
    elif as_written(old) != as_written(new):
        yield Edit(dotted(place), _brief(old), _brief(new))


def _brief(value: Any) -> Any:
    """A value for display, without its notes or the keys that are empty or at their defaults."""
    if isinstance(value, list | tuple):
        return list(map(_brief, value))
    if not isinstance(value, dict):
        return as_written(value)
    usual: dict[str, object] = {
        "if": "1",
        "times": "1",
        "usable_if": "1",
        "to": "target",
        "around": "target",
        "on": "nearest",
    }
    usual |= {"angle": 60, "width": 5}
    kept = {key: _brief(inner) for key, inner in value.items() if inner != usual.get(key) and key != "notes"}
    return {key: inner for key, inner in kept.items() if inner}
