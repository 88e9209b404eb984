"""Where the shipped folders are, and how files are written."""

import errno
import os
import shutil
import stat
from pathlib import Path

from sim.errors import InputError

PACKAGE = Path(__file__).parents[1]
# A wheel holds data/, docs/ and notebooks/ inside the package; a clone holds them beside it.
_HOME = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
CORE = _HOME / "data" / "core"
BARE_RULES = CORE / "bare" / "bare.toml"
STARTER = _HOME / "data" / "starter"
STARTER_PLAY = _HOME / "data" / "play"
DOCS = _HOME / "docs"
NOTEBOOKS = _HOME / "notebooks"
_BAD_PATH = (errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL)


def real_path(path: Path) -> Path:
    """Where a write to `path` lands, with links followed and `..` taken out. It need not exist."""
    return Path(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Raises InputError if `path` is a folder, read-only or malformed, and OSError if its folder is not writable."""
    target = real_path(path)
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        mode = None
    except OSError as error:
        if error.errno not in _BAD_PATH:
            raise
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from None
    if mode is not None and stat.S_ISDIR(mode):
        raise InputError(f"{path}: this is a folder. Name a file.")
    # The system would let a read-only file be replaced, and lets root write to anything.
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"{path}: this file is read-only, so it will not be replaced. Unlock it, or name another.")
    folder = next(each for each in target.parents if each.exists())
    if not (_is_stream(path) or os.access(folder, os.W_OK | os.X_OK)):
        raise PermissionError(errno.EACCES, "This folder cannot be written to", str(folder))


def _is_stream(path: Path) -> bool:
    """Whether it is a device or a pipe, such as /dev/null, which must be written to and not replaced."""
    return path.exists() and not path.is_file()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that an interruption leaves either the old content or the new. A link stays a link."""
    check_writable(path)
    target = real_path(path)
    draft = target.with_name(f".{target.name[:50]}.{os.getpid()}.part")
    try:
        if _is_stream(path):
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:  # the original error names the temporary file, or none
        raise OSError(error.errno, error.strerror, str(path)) from None
