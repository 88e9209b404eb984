"""A game as it stood at a git revision, read from git's own store so that the files being edited are left alone."""

import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from sim.common.files import real_path, write_whole
from sim.errors import InputError
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.sources import files_matching, includes_of
from sim.game.spreadsheets.reading import is_spreadsheet

# These tell git which repository to use. A hook has them set, often relative to another folder.
_FOLDER_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")
_LINK = "120000"  # git's mode for a symbolic link


class _RevisionError(Exception):
    """Says why the game cannot be read from git, and the likely fix."""


class _NotFound(_RevisionError):
    """The game may still be found in another repository, or by another path."""


@dataclass(frozen=True)
class _Repository:
    top: Path
    variables: dict[str, str]

    def git(self, *words: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", "-C", str(self.top), *words], capture_output=True, env=self.variables | {"LC_ALL": "C"}
            )
        except (FileNotFoundError, PermissionError) as error:
            problem = f"that is no file, and git cannot be run to read it as a revision ({error.strerror})."
            raise _RevisionError(f"{problem} Install git, or add it to PATH.") from None

    def read(self, what: str, *words: str) -> bytes:
        """Git's output. An optional filter that fails counts as an error, though git itself then succeeds."""
        answer = self.git(*words)
        if answer.returncode or b"error: external filter" in answer.stderr:
            raise _RevisionError(f"git could not read {what}. It says:\n{os.fsdecode(answer.stderr).strip()}")
        return answer.stdout


def game_at_revision(revision: str, game: Game) -> Game:
    # Where the game file is a link, git may hold the link, the file that it leads to, or both.
    places = dict.fromkeys([real_path(game.file.parent) / game.file.name, real_path(game.file)])
    misses = []
    for by_variables, file in product((False, True) if "GIT_DIR" in os.environ else (False,), places):
        try:
            if repository := _repository_of(file, by_variables):
                return _load_from(repository, revision, file)
        except _NotFound as miss:
            misses.append(str(miss))
        except _RevisionError as problem:
            raise InputError(f"--against {revision}: {problem}") from None
    misses.append(f"there is no such game or baseline file, and {game.file} is not in a git repository.")
    raise InputError(f"--against {revision}: {misses[0]}")


def _repository_of(file: Path, by_variables: bool) -> _Repository | None:
    """The repository whose folder holds `file`, or with `by_variables` the one that GIT_DIR names."""
    variables = {name: value for name, value in os.environ.items() if name not in _FOLDER_VARIABLES}
    if by_variables:
        variables["GIT_WORK_TREE"] = str(Path.cwd())
        variables |= {name: str(Path(os.environ[name]).absolute()) for name in _FOLDER_VARIABLES if name in os.environ}
    start = _Repository(file.parent, variables)
    if b"not a git repository" in start.git("rev-parse").stderr:
        return None
    answer = start.read(f"the repository of {file}", "rev-parse", "--show-toplevel")
    top = real_path(Path(os.fsdecode(answer).removesuffix("\n")))
    return _Repository(top, variables) if file.is_relative_to(top) else None


def _commit_of(repository: _Repository, revision: str) -> str:
    words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if (answer := repository.git(*words)).returncode == 1 and not answer.stderr:
        is_shallow = repository.git("rev-parse", "--is-shallow-repository").stdout.startswith(b"true")
        fix = "This clone is shallow, so it may lack that commit: run 'git fetch --unshallow'."
        problem = f"there is no such game or baseline file, and git finds no such revision in {repository.top}."
        raise _NotFound(f"{problem} {fix if is_shallow else 'Check the name.'}")
    return repository.read("that revision", *words).decode().strip()


def _load_from(repository: _Repository, revision: str, file: Path) -> Game:
    name, commit = file.relative_to(repository.top).as_posix(), _commit_of(repository, revision)
    with tempfile.TemporaryDirectory() as scratch:
        folder = real_path(Path(scratch))
        blobs, main = _make_placeholders(repository, commit, folder), folder / name

        def named(text: object) -> str:
            return str(text).replace(f"{folder}{os.sep}", f"{revision}:")

        if not real_path(main).is_relative_to(folder):
            raise _NotFound(f"{name} is a link out of the repository, to {real_path(main)}. Commit that file.")
        if real_path(main) not in blobs:
            raise _NotFound(f"it has no {name}. Commit the game, or name a later one.")
        # Only what the game reads is fetched, so a filter that fails on some other file does no harm.
        files, wanted = [main], [real_path(main)]
        while wanted:
            for copy in wanted:
                path = copy.relative_to(folder).as_posix()
                write_whole(copy, repository.read(path, "cat-file", "--filters", f"--path={path}", blobs.pop(copy)))
            files = [match for include in includes_of(main) for match in files_matching(*include)]
            wanted = [copy for copy in dict.fromkeys(map(real_path, files)) if copy in blobs]
        notes = [
            f"{each} leads out of the repository, to {real_path(each)}. That was read as it is today."
            for each in dict.fromkeys(files)
            if not real_path(each).is_relative_to(folder)
        ]
        try:
            then = load(main)
        except InputError as error:
            raise InputError(named(error)) from None
    return replace(then, file=Path(f"{revision}:{name}"), notes=list(map(named, then.notes + notes)))


def _make_placeholders(repository: _Repository, commit: str, folder: Path) -> dict[Path, str]:
    """Recreates the commit's links, and an empty copy of each file that a game might read. Returns their blob ids."""
    blobs, links = {}, {}
    listing = os.fsdecode(repository.read("its list of files", "ls-tree", "-r", "-z", "--full-tree", commit))
    for entry in filter(None, listing.split("\0")):
        details, _, name = entry.partition("\t")
        mode, kind, blob = details.split()
        if kind != "blob" or ".." in Path(name).parts:
            continue
        if mode != _LINK:
            blobs[folder / name] = blob
            continue
        written = os.fsdecode(repository.read(name, "cat-file", "blob", blob))
        target = Path(os.path.normpath((repository.top / name).parent / written))
        target = target if target.is_relative_to(repository.top) else real_path(target)
        is_inside = target.is_relative_to(repository.top)
        links[folder / name] = folder / target.relative_to(repository.top) if is_inside else target
    linked = set(links.values())
    blobs = {
        copy: blob
        for copy, blob in blobs.items()
        if copy.suffix.lower() == ".toml" or is_spreadsheet(copy) or copy in linked
    }
    for copy in (*blobs, *links):
        copy.parent.mkdir(parents=True, exist_ok=True)
    for copy in blobs:
        copy.touch()
    for link, target in links.items():  # last, so that nothing is made through one
        with suppress(OSError):  # Windows may allow no links, and then git has made none in the game either
            link.symlink_to(target, target.is_dir())
    return blobs
