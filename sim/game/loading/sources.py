"""Reads game files into one tree of plain values, and records which file each value came from."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from sim.common.files import BARE_RULES, CORE
from sim.common.spelling import spelled
from sim.common.wording import listed
from sim.errors import InputError
from sim.game.loading.keywords import with_keywords
from sim.game.loading.toml_files import parse_toml, read_text
from sim.game.loading.toml_lines import line_of
from sim.game.schema.definition import FORMAT, SECTIONS
from sim.game.spreadsheets.entries import Contents
from sim.game.spreadsheets.reading import ENDINGS, is_spreadsheet, read_spreadsheet
from sim.game.spreadsheets.titles import RowAboveHeader, names_in_game
from sim.game.validation.problems import STOP_AT_FIRST, Problems
from sim.game.validation.problems import Place as Place

Tree = dict[str, Any]
_COMPLETE_WITH: dict[str, list[set[str]]] = {  # an entry is complete if it has any one of these sets of keys
    "constants": [],
    "skills": [{"like"}, {"effects"}, {"passive"}],
    "weapons": [{"like"}, {"damage", "stamina", "seconds"}],
}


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


@dataclass(frozen=True)
class LazyLocation:
    """Where a value is written. Finding its line is slow, so that is done only when a message shows it."""

    describe: Callable[[], str]

    def __str__(self) -> str:
        return self.describe()


Where = str | LazyLocation


@dataclass
class Origins:
    """The file or option that each value came from."""

    main: str
    sources: dict[Place, str] = field(default_factory=dict)
    parents: dict[Place, str] = field(default_factory=dict)  # each entry's `like`
    notes: list[str] = field(default_factory=list)  # about sheets and rows that were not read
    texts: dict[str, str] = field(default_factory=dict)  # of the designer's TOML files, as they were read
    includes: list[tuple[Path, str]] = field(default_factory=list)  # a file, and a pattern that it includes
    _inherited: dict[Place, Place] = field(default_factory=dict, compare=False, repr=False)

    def copy(self) -> "Origins":
        return replace(self, **{key: copy(value) for key, value in vars(self).items()})

    def record(self, place: Place, value: Any, source: str) -> None:
        self._inherited.clear()
        if isinstance(value, dict):
            self.sources.setdefault(place, source)
            for key, inner in value.items():
                self.record((*place, key), inner, source)
        else:
            self.sources[place] = source

    def forget(self, place: Place) -> None:
        self._inherited.clear()
        self.sources = {at: source for at, source in self.sources.items() if at[: len(place)] != place}
        self.parents = {at: parent for at, parent in self.parents.items() if place not in (at, (*at, "like"))}

    def source(self, place: Place) -> tuple[str, Place]:
        """The file and place of a value, followed back through `like` to where it is written."""
        written = (*self._inherited_from(place[:3]), *place[3:])
        place = written if written[:3] in self.sources else place
        prefixes = (place[:length] for length in range(len(place), 0, -1))
        source = next((self.sources[prefix] for prefix in prefixes if prefix in self.sources), self.main)
        return source, place

    def _inherited_from(self, key: Place) -> Place:
        """The same key of the nearest ancestor that has it. A long chain is followed only once for each key."""
        heirs = []
        while key not in self.sources and key[:2] in self.parents and key not in self._inherited:
            heirs.append(key)
            key = (key[0], self.parents[key[:2]], *key[2:])
        key = self._inherited.get(key, key)
        self._inherited |= dict.fromkeys(heirs, key)
        return key

    def set_parent(self, entry: Place, parent: str) -> None:
        self.parents[entry] = parent
        self._inherited.clear()

    def line(self, file: str | Path, place: Place, item: str | None = None) -> int | None:
        return line_of(self.texts[str(file)], place, item) if str(file) in self.texts else None

    def file_and_line(self, file: str | Path, place: Place, item: str | None = None) -> str:
        return f"{file}:{line}" if (line := self.line(file, place, item)) else str(file)

    def in_file(self, file: str | Path, place: Place, item: str | None = None) -> str:
        return f"{self.file_and_line(file, place, item)}: {dotted(place)}"

    def locate(self, place: Place, item: str | None = None) -> str:
        """The place as `file:line: path`. If it holds a long list, `item` picks the line with that name."""
        return self.in_file(*self.source(place), item)

    def site(self, place: Place) -> LazyLocation:
        return LazyLocation(partial(self.locate, place))

    def error(self, place: Place, problem: str, item: str | None = None) -> InputError:
        return InputError(f"{self.locate(place, item)}: {problem}")


def read_toml(file: Path, origins: Origins, problems: Problems = STOP_AT_FIRST) -> Tree:
    if is_spreadsheet(file):
        raise InputError(f"{file}: a patch is written in TOML. Give a spreadsheet to --game, or list it in include.")
    tree, origins.texts[str(file)] = parse_toml(file, read_text(file), problems)
    if tree.get("format", FORMAT) != FORMAT:
        problem = f"this version reads format {FORMAT}, not {tree['format']!r}."
        where = origins.in_file(file, ("format",))
        raise InputError(f"{where}: {problem} Upgrade balance-sim, or write format = {FORMAT}.")
    return tree


def read_core(main: str, game: Tree | None = None) -> tuple[Tree, Origins]:
    """What lies under a game: the core rulebook, or if the game says `core = false`, only the bare rules."""
    parts = {file: _read_shipped(file) for file in sorted(CORE.glob("*.toml"))}
    if game and game.get("core") is False:
        bare = _read_shipped(BARE_RULES)
        kept = bare.pop("from_the_core")
        parts = {file: _only(part, kept) for file, part in parts.items()} | {BARE_RULES: bare}
    tree, origins = Tree(), Origins(main)
    for file, part in parts.items():
        origins.record((), part, f"core rulebook ({file.name})")
        tree = merged(tree, part)
    return tree, origins


def _read_shipped(file: Path) -> Tree:
    return parse_toml(file, read_text(file), STOP_AT_FIRST)[0]


def _only(part: Tree, kept: dict[str, list[str] | str]) -> Tree:
    """`kept` has the names to keep in each section, or "*" for all."""
    return {
        section: {name: value for name, value in part[section].items() if names == "*" or name in names}
        for section, names in kept.items()
        if section in part
    }


def read_game(main: Path, problems: Problems = STOP_AT_FIRST) -> tuple[Tree, Origins]:
    """The game's files, laid over the core rulebook."""
    own = Origins(str(main))
    parts = _with_includes(main, {}, own, problems)
    core, under = read_core(str(main), next((each.tree for _, each in parts if "core" in each.tree), None))
    tree, origins = core, replace(own, sources=under.sources)
    defined: dict[Place, str] = {}
    rows_above: list[RowAboveHeader] = []
    for file, contents in parts:
        part, cells, notes, above = _with_core_ids(file, contents, core)
        # An exported workbook repeats the game's name, and its `core`.
        for key in ["name", *["core"] * (part.get("core") == tree.get("core"))] if is_spreadsheet(file) else ():
            if (key,) in defined:
                part.pop(key, None)
                cells.pop((key,), None)
        for place in _definitions(part):
            source = cells.get(place, str(file))
            if place in defined:
                first = origins.file_and_line(defined[place], place)
                problem = f"already defined in {first}. Rename or remove one of the two."
                problems.add(InputError(f"{origins.in_file(source, place)}: {problem}"))
                problems.mark_unreadable(
                    None, repr((part if len(place) == 1 else part[str(place[0])]).pop(str(place[-1])))
                )
                cells = {at: cell for at, cell in cells.items() if at[: len(place)] != place}
                continue
            defined[place] = origins.sources[place] = source
        origins.record((), part, str(file))
        origins.sources |= cells
        origins.notes += notes
        rows_above += above
        tree = merged(tree, part)
    known = names_in_game(tree) if rows_above else set()
    for row in rows_above:
        if row.has_names_among(known):
            problems.add(row.error())
            problems.mark_unreadable(None, row.text)
        else:
            origins.notes.append(row.note())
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


def _with_includes(
    file: Path, seen: dict[Path, bool], origins: Origins, problems: Problems
) -> list[tuple[Path, Contents]]:
    """`file` and all that it includes, each once. `seen` marks the files still being read."""
    seen[file.resolve()] = True
    parts: list[tuple[Path, Contents]] = []
    with problems.reading(()):  # a file that cannot be read could define anything
        part = _read(file, origins, problems)
        parts.append((file, part))
        patterns = part.tree.pop("include", [])
        patterns = [patterns] if isinstance(patterns, str) else patterns
        if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
            where = origins.in_file(file, ("include",))
            raise InputError(f'{where}: a list of file names belongs here, such as ["skills/*.toml"].')
        for pattern in patterns:
            origins.includes.append((file, pattern))
            site = LazyLocation(partial(origins.in_file, file, ("include",), pattern))
            with problems.reading(()):
                for match in _matches(file, pattern, site):
                    if match.resolve() not in seen:
                        parts += _with_includes(match, seen, origins, problems)
                    elif seen[match.resolve()] and "*" not in pattern:
                        problems.add(InputError(f"{site}: '{pattern}' makes a cycle of includes. Remove it."))
    seen[file.resolve()] = False
    return parts


def _read(file: Path, origins: Origins, problems: Problems) -> Contents:
    if is_spreadsheet(file):
        return read_spreadsheet(file, problems)
    return Contents(with_keywords(read_toml(file, origins, problems)), {}, [], [])


def _with_core_ids(file: Path, contents: Contents, core: Tree) -> Contents:
    """Respells the ids that stand for entries of the core rulebook, such as Push for push."""
    if is_spreadsheet(file):
        ids = {section: dict.fromkeys(core.get(section, ())) for section in SECTIONS}
    elif not (ids := _edited_core_ids(contents.tree, core)):
        return contents
    tree = with_keywords(contents.tree, ids)
    return contents._replace(tree=tree, sources={_as_in(tree, place): cell for place, cell in contents.sources.items()})


def _edited_core_ids(tree: Tree, core: Tree) -> Tree:
    """The core ids that a TOML file edits under another spelling.

    A complete skill called Push is a new one, beside the core's push. An incomplete one edits the core's.
    """
    found: Tree = {}
    for section, alone in _COMPLETE_WITH.items():
        known = core.get(section, {})
        for name, entry in tree[section].items() if isinstance(tree.get(section), dict) else ():
            is_whole = alone and (not isinstance(entry, dict) or any(keys <= entry.keys() for keys in alone))
            if not is_whole and name not in known and spelled(name, known) in known:
                found.setdefault(section, {})[spelled(name, known)] = None
    return found


def _as_in(tree: Any, place: Place) -> Place:
    """The place with its keys spelt as they are in the tree."""
    if not (place and isinstance(tree, dict) and isinstance(place[0], str)):
        return place
    key = spelled(place[0], tree)
    return (key, *_as_in(tree.get(key), place[1:]))


def includes_of(main: Path) -> list[tuple[Path, str]]:
    """Each include pattern of a game, paired with the file that has it. The game need not be valid."""
    origins = Origins(str(main))
    _with_includes(main, {}, origins, Problems(gather=True))
    return origins.includes


def files_matching(file: Path, pattern: str) -> list[Path]:
    """The files that an `include` pattern in this file matches."""
    steps = PurePosixPath(pattern.replace("\\", "/")).parts
    try:
        found = sorted(file.parent.glob(pattern.replace("\\", "/")))
        for depth in range(1, len(steps)):  # glob takes a folder that it may not read for an empty one
            for folder in filter(Path.is_dir, file.parent.glob("/".join(steps[:depth]))):
                os.scandir(folder).close()
    except (ValueError, NotImplementedError, IndexError):
        found = []
    # Editors, Excel and macOS leave hidden files and locks beside the real ones.
    return [match for match in found if match.is_file() and not match.name.startswith((".", "~$"))]


def _matches(file: Path, pattern: str, site: LazyLocation) -> list[Path]:
    if not (found := files_matching(file, pattern)):
        raise InputError(f"{site}: '{pattern}' matches no file. Give a path relative to {file.name}.")
    for match in found:
        if match.suffix.lower() != ".toml" and not is_spreadsheet(match):
            raise InputError(f"{site}: {match.name} cannot be included. Only {listed(['.toml', *ENDINGS])} can.")
    return found
