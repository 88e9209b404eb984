"""Finds the source files behind an entry point, so that an edit to any of them has it compiled again.

numba's own cache watches only the entry point's file, and would miss an edit to a function or constant that it imports.
"""

import hashlib
import re
from pathlib import Path

from sim.common.files import PACKAGE

# Every command reads these files as it starts, and `ast` would be too slow for that.
_IMPORT = re.compile(rb"\n(?:from (sim[\w.]*) import (\([^)]*\)|.*)|import (sim[\w.]*))")


def imported_sources(module: str) -> dict[str, bytes]:
    """The source of a module, and of each module of this package that it imports, directly or not."""
    sources, waiting = dict[str, bytes](), [module]
    for name in waiting:
        if name in sources or not (file := _file_of(name)).is_file():
            continue
        sources[name] = file.read_bytes()
        for parent, names, whole in _IMPORT.findall(sources[name]):
            imported = (parent or whole).decode()
            waiting.append(imported)
            if imported not in sources and _file_of(imported).with_suffix("").is_dir():  # from sim.game import limits
                waiting += [f"{imported}.{child}" for child in re.findall(r"\w+", names.decode())]
    return sources


def source_digest(module: str) -> str:
    return hashlib.sha256(b"".join(imported_sources(module).values())).hexdigest()


def _file_of(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"
