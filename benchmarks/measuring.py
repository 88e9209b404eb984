"""What the benchmarks share."""

import os
import subprocess
import sys
import time

REPEATS = 5


def shell(words, start=("-m", "sim"), **variables):
    """The seconds and peak megabytes of one command."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *start, *words], env=os.environ | variables, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"sim {' '.join(words)} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def show(what, figure, target=""):
    print(f"{what:<62}{figure:>12}   {target}", flush=True)
