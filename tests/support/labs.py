"""The real `sim lab`, for the browser's test and the benchmark."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def running_lab(folder, *words):
    """Yields its process and address. Jupyter keeps its own files in the folder, and opens no browser."""
    homes = {f"JUPYTER_{kind}_DIR": str(folder / ".jupyter" / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    homes |= {"IPYTHONDIR": str(folder / ".ipython"), "BROWSER": "true", "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A background job passes on that it ignores Ctrl-C.
    pipes |= {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [sys.executable, "-m", "sim", "lab", *words], cwd=folder, env=os.environ | homes, **pipes
    ) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)):
                line = process.stdout.readline()
                assert line, said
                said += line
            yield process, address[0]
        finally:
            process.send_signal(signal.SIGINT)
