"""Reads game files into one tree of plain values, and remembers which file said what."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.files import CORE
from sim.game import limits
from sim.game.schema import FORMAT, SECTIONS
from sim.game.spreadsheets.entries import Contents
from sim.game.spreadsheets.reading import is_spreadsheet, read_spreadsheet

Place = tuple[str | int, ...]
Tree = dict[str, Any]


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


def copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: copied(inner) for key, inner in value.items()}
    return [copied(inner) for inner in value] if isinstance(value, list) else value


def merged(under: Any, over: Any) -> Any:
    """Tables merge by key. Anything else, a list included, is replaced."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return copied(over)
    return under | {key: merged(under.get(key), value) for key, value in over.items()}


@dataclass
class Origins:
    """The file or option that each value came from."""

    main: str
    sources: dict[Place, str] = field(default_factory=dict)
    parents: dict[Place, str] = field(default_factory=dict)  # each entry's `like`
    notes: list[str] = field(default_factory=list)  # what reading passed over

    def copy(self) -> "Origins":
        return Origins(self.main, dict(self.sources), dict(self.parents), list(self.notes))

    def record(self, place: Place, value: Any, source: str) -> None:
        if isinstance(value, dict):
            self.sources.setdefault(place, source)
            for key, inner in value.items():
                self.record((*place, key), inner, source)
        else:
            self.sources[place] = source

    def source(self, place: Place) -> tuple[str, str]:
        """The file and path of a value, followed back through `like` to where it is written."""
        written = place
        while written[:3] not in self.sources and written[:2] in self.parents:
            written = (written[0], self.parents[written[:2]], *written[2:])
        place = written if written[:3] in self.sources else place
        prefixes = (place[:length] for length in range(len(place), 0, -1))
        source = next((self.sources[prefix] for prefix in prefixes if prefix in self.sources), self.main)
        return source, dotted(place)

    def locate(self, place: Place) -> str:
        return ": ".join(self.source(place))

    def error(self, place: Place, problem: str) -> InputError:
        return InputError(f"{self.locate(place)}: {problem}")


def read_toml(file: Path) -> Tree:
    if is_spreadsheet(file):
        raise InputError(f"{file}: a patch is written in TOML. Give a spreadsheet to --game, or list it in include.")
    try:
        if file.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{file}: larger than the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
        text = file.read_text(encoding="utf-8-sig")
        tree = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid TOML: {error}. {_toml_hint(str(error), text)}") from None
    if tree.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{file}: format: this version reads format {FORMAT}, not {tree['format']!r}. "
            f"Upgrade balance-sim, or write format = {FORMAT}."
        )
    return tree


def _toml_hint(message: str, text: str) -> str:
    at = re.search(r"line (\d+)", message)
    line = text.split("\n")[int(at[1]) - 1] if at else ""
    if re.search("[“”‘’]", line):  # noqa: RUF001
        return 'That line has curly quotes: use straight ones (").'
    if re.search(r"[^\S \t\r]|\u200b", line):
        return "That line has a no-break or invisible space, as pasted text can. Type its spaces again."
    if line.startswith("```"):
        return "Remove the ``` lines that came with the pasted text."
    if "twice" in message or "overwrite" in message or "Duplicate" in message:
        return "A key or id is defined twice: rename or remove one."
    if re.search(r"=\s*-?\d+,\d+\s*(#.*)?$", line):
        return "Write decimals with a point (1.5), and no separator in thousands."
    return 'Text and formulas need quotes, as in damage = "1d8", and a { } table must stay on one line.'


def read_core(main: str) -> tuple[Tree, Origins]:
    origins = Origins(main)
    tree: Tree = {}
    for file in sorted(CORE.glob("*.toml")):
        part = read_toml(file)
        origins.record((), part, f"core rulebook ({file.name})")
        tree = merged(tree, part)
    return tree, origins


def read_game(main: Path) -> tuple[Tree, Origins]:
    """The game's files, laid over the core rulebook."""
    tree, origins = read_core(str(main))
    defined: dict[Place, str] = {}
    for file, (part, cells, notes) in _with_includes(main, {}):
        if is_spreadsheet(file) and ("name",) in defined:  # an exported workbook has the game's name too
            part.pop("name", None)
            cells.pop(("name",), None)
        for place in _definitions(part):
            source = cells.get(place, str(file))
            if place in defined:
                problem = f"already defined in {defined[place]}. Rename or remove one of the two."
                raise InputError(f"{source}: {dotted(place)}: {problem}")
            defined[place] = origins.sources[place] = source
        origins.record((), part, str(file))
        origins.sources |= cells
        origins.notes += notes
        tree = merged(tree, part)
    return tree, origins


def _definitions(part: Tree) -> list[Place]:
    """What a file defines, which no other file of the game may define too."""
    found: list[Place] = []
    for key, value in part.items():
        if (key in SECTIONS or key == "rules") and isinstance(value, dict):
            found += [(key, name) for name in value]
        elif key not in ("format", "notes"):
            found.append((key,))
    return found


def _with_includes(file: Path, seen: dict[Path, bool]) -> list[tuple[Path, Contents]]:
    """`file` and all that it includes, each once. `seen` marks the files still being read."""
    seen[file.resolve()] = True
    part = read_spreadsheet(file) if is_spreadsheet(file) else Contents(read_toml(file), {}, [])
    patterns = part.tree.pop("include", [])
    patterns = [patterns] if isinstance(patterns, str) else patterns
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise InputError(f'{file}: include: a list of file names belongs here, such as ["skills/*.toml"].')
    parts = [(file, part)]
    for pattern in patterns:
        for match in _matches(file, pattern):
            if match.resolve() not in seen:
                parts += _with_includes(match, seen)
            elif seen[match.resolve()] and "*" not in pattern:
                raise InputError(f"{file}: include: '{pattern}' makes a cycle of includes. Remove it.")
    seen[file.resolve()] = False
    return parts


def _matches(file: Path, pattern: str) -> list[Path]:
    try:
        found = sorted(file.parent.glob(pattern.replace("\\", "/")))
    except (ValueError, NotImplementedError, IndexError):
        found = []
    # Editors, Excel and macOS leave hidden files and locks beside the real ones.
    found = [match for match in found if match.is_file() and not match.name.startswith((".", "~$"))]
    if not found:
        raise InputError(f"{file}: include: '{pattern}' matches no file. Give a path relative to {file.name}.")
    for match in found:
        if match.suffix.lower() != ".toml" and not is_spreadsheet(match):
            raise InputError(f"{file}: include: {match.name} cannot be included. Only .toml, .csv and .xlsx can.")
    return found
