"""Identifies the code. Checkpoints and a cluster's workers must have the same, or their results could differ."""

import hashlib
from functools import cache

from sim.common.files import PACKAGE
from sim.version import __version__


@cache
def code_version() -> str:
    """A digest of the source, with the libraries' versions. The folder and the line endings do not affect it."""
    import numba
    import numpy

    digest = hashlib.sha256()
    for name, file in sorted((file.relative_to(PACKAGE).as_posix(), file) for file in PACKAGE.rglob("[!.]*.py")):
        if "/." not in f"/{name}":  # an editor's copies
            digest.update(b"%s\0%s\0" % (name.encode(), file.read_bytes().replace(b"\r\n", b"\n")))
    code = digest.hexdigest()[:16]
    return f"balance-sim {__version__} (code {code}), numba {numba.__version__}, numpy {numpy.__version__}"
