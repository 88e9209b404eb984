"""The real `sim lab` for the browser's tests and the benchmark, and its server alone for the other tests."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import sim
from sim.laboratory.server import make_app
from sim.laboratory.workspace import Workspace


@contextmanager
def running_lab(folder, *words):
    """Yields its process and address. Jupyter keeps its own files in the folder."""
    homes = {f"JUPYTER_{kind}_DIR": str(folder / ".jupyter" / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    homes |= {"IPYTHONDIR": str(folder / ".ipython"), "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A background job passes on that it ignores Ctrl-C.
    pipes |= {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(
        [sys.executable, "-m", "sim", "lab", "--no-browser", *words], cwd=folder, env=os.environ | homes, **pipes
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


class Lab:
    """Sends the requests that the page would. An action is a method, and raises Refused with the server's message."""

    ADDRESS = "http://127.0.0.1:8000"

    def __init__(self, file, pins=(), started_in=None):
        self.workspace = Workspace(sim.load(file), started_in or Path(file).parent)
        self.workspace.pins = self.workspace.pins if pins is None else list(pins)
        self.client = make_app(self.workspace, "secret").test_client()

    def __getattr__(self, action):
        def act(**body):
            reply = self.client.post(f"/api/{action}?token=secret", json=body, base_url=self.ADDRESS).json
            if "error" in reply:
                raise Refused(reply["error"])
            return reply

        return act

    def change(self, *place, **values):
        """Edits keys of an entry, as its form does. None removes a key. Returns the problems."""
        before = self.entry(place=place)["value"]
        after = {key: value for key, value in ((before or {}) | values).items() if value is not None}
        return self.edit(place=place, before=before, after=after)["problems"]

    def when(self, holds):
        """The state, as soon as that holds of it."""
        for _ in range(6_000):
            if holds(state := self.state()["state"]):
                return state
            time.sleep(0.02)
        raise AssertionError(state)

    def pins(self):
        return self.when(lambda state: all(pin["state"] in ("final", "failed") for pin in state["pins"]))["pins"]

    def answer(self, *words):
        self.ask(words=words)
        return self.when(lambda state: not state["answers"][-1]["is_running"])["answers"][-1]


class Refused(Exception):
    pass
