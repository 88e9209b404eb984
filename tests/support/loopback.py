"""A real Dask scheduler and workers, as processes that listen on 127.0.0.1 alone."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from sim.common.files import PACKAGE

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, patience=300):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Loopback:
    """The scheduler cannot import balance-sim, and nobody starts in a game's folder."""

    def __init__(self, folder: Path):
        from distributed import Client

        self.folder, self.processes = folder, []
        self.without_sim = folder / "bare"
        (self.without_sim / "sim").mkdir(parents=True)
        (self.without_sim / "sim" / "__init__.py").write_text("raise ModuleNotFoundError(\"No module named 'sim'\")")
        file = folder / "scheduler.json"
        self.scheduler = self._start(self.without_sim, "scheduler", "--port", "0", "--scheduler-file", str(file))
        try:
            wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        except BaseException:
            self.scheduler.kill()
            raise

    def _start(self, path, *words):
        variables = os.environ | {"PYTHONPATH": str(path), "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        with (self.folder / "log").open("a") as log:
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=variables, stdout=log, stderr=log))
        return self.processes[-1]

    def add_workers(self, count=1, path=PACKAGE.parent, threads=1):
        """`path` is where they find the package."""
        before = len(self.client.nthreads())
        words = "worker", self.address, "--no-nanny", "--nthreads", str(threads), "--memory-limit", "0"
        workers = [self._start(path, *words) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) == before + count)
        return workers

    def kill(self, worker):
        before = len(self.client.nthreads())
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) < before)

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()
