"""Runs a notebook in a kernel of this very Python."""

import os
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from sim.errors import InputError
from sim.files import PACKAGE
from sim.reporting.notebook import BRIEF_VARIABLE, Brief


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        """Progress goes on to the terminal, and not into the page."""
        if msg["msg_type"] == "stream":
            print(msg["content"]["text"], end="", file=sys.stderr, flush=True)
            return None
        return super().output(outs, msg, display_id, cell_index)


def execute(file: Path, brief: Brief) -> Any:
    notebook = nbformat.read(file, as_version=4)  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "brief").write_bytes(pickle.dumps(brief))
        # With no folders to search, the only kernel found is the one that this Python has.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(folder / "kernel.json"),
            **({"transport": "ipc", "ip": str(folder / "socket")} if os.name == "posix" else {}),
        )
        paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PACKAGE.parent)]))
        variables = {BRIEF_VARIABLE: str(folder / "brief"), "IPYTHONDIR": scratch, "PYTHONPATH": paths}
        client = _Client(notebook, manager, timeout=None, shutdown_kernel="immediate", record_timing=False)
        try:
            return client.execute(cwd=scratch, env=os.environ | variables, cleanup_kc=True)
        except CellExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise
        except DeadKernelError:  # nbclient answers Ctrl-C by stopping the kernel
            raise KeyboardInterrupt from None
