"""Runs notebooks in kernels of this very Python."""

import asyncio
import os
import pickle
import sys
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from sim.errors import InputError
from sim.files import PACKAGE
from sim.reporting.notebook import BRIEF_VARIABLE, Brief
from sim.runs.journal import FOLDER_VARIABLE, Journal, journal_folder


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        """Progress goes on to the terminal, and not into the page."""
        if msg["msg_type"] == "stream":
            print(msg["content"]["text"], end="", file=sys.stderr, flush=True)
            return None
        return super().output(outs, msg, display_id, cell_index)


def execute_all(notebooks: Mapping[Path, Path], brief: Brief, journal: Journal) -> dict[Path, Any]:
    """Each page's notebook, run. Two run at once, since loading and packing leave a core idle."""

    async def in_turn(turn: asyncio.Semaphore, page: Path) -> Any:
        if (executed := journal.recall(page.name)) is None:
            async with turn:
                print(f"Working out {page}", file=sys.stderr, flush=True)
                executed = await _execute(notebooks[page], brief)
            journal.note(page.name, executed)
            journal.save()
        return executed

    async def together() -> list[Any]:
        turn = asyncio.Semaphore(min(2, brief.options["workers"]))
        tasks = [asyncio.ensure_future(in_turn(turn, page)) for page in notebooks]
        try:
            for ended in asyncio.as_completed(tasks):
                await ended
            return [task.result() for task in tasks]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    # On a thread of its own, nbclient leaves Ctrl-C to us, and Jupyter's own loop is not in the way.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with ThreadPoolExecutor(1) as thread:
        loop = runner.get_loop()
        running = loop.create_task(together())
        try:
            return dict(zip(notebooks, thread.submit(loop.run_until_complete, running).result(), strict=True))
        finally:
            loop.call_soon_threadsafe(running.cancel)
            thread.submit(runner.close)


async def _execute(file: Path, brief: Brief) -> Any:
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
        variables[FOLDER_VARIABLE] = str(journal_folder())  # a relative one would lead into the scratch folder
        client = _Client(notebook, manager, timeout=None, shutdown_kernel="immediate", record_timing=False)
        try:
            return await client.async_execute(cwd=scratch, env=os.environ | variables, cleanup_kc=True)
        except CellExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            raise
        finally:
            if manager.has_kernel:  # it was still starting when another notebook failed
                await manager.shutdown_kernel(now=True)
