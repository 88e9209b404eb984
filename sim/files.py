"""Where the shipped folders are, and how files are written."""

import os
import shutil
from pathlib import Path

from sim.errors import InputError

PACKAGE = Path(__file__).parent
# A wheel holds data/, docs/ and notebooks/ inside the package; a clone holds them beside it.
_HOME = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parent
CORE = _HOME / "data" / "core"
STARTER = _HOME / "data" / "starter"
DOCS = _HOME / "docs"
NOTEBOOKS = _HOME / "notebooks"


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that an interruption leaves either the old content or the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from None
