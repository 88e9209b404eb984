"""Runs notebooks, each in a Jupyter kernel that uses the same Python as this process."""

import asyncio
import builtins
import os
import pickle
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from sim.common.files import NOTEBOOKS, PACKAGE, write_whole
from sim.common.threads import has_ended
from sim.common.wording import printable
from sim.errors import InputError
from sim.execution.checkpoints import FOLDER_VARIABLE, Checkpoint, checkpoint_folder
from sim.execution.monitoring import stop_if_cancelled, tell_monitor
from sim.reporting.notebook import SETTINGS_VARIABLE, ReportSettings
from sim.reporting.notebook_files import Notebook
from sim.simulation.learning import stored_play

_FIRST_CELL = "from sim.reporting.notebook import use_report_game; use_report_game()"


def _say(progress: str) -> None:
    if not tell_monitor(progress.strip()):
        print(progress, end="", file=sys.stderr, flush=True)


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        """Progress goes on to the terminal, and not into the page."""
        if msg["msg_type"] == "stream" and msg["content"]["name"] == "stderr":
            _say(msg["content"]["text"])
            return None
        return super().output(outs, msg, display_id, cell_index)


def execute_all(notebooks: Sequence[Notebook], settings: ReportSettings, checkpoint: Checkpoint) -> list[Any]:
    """Returns the executed notebooks. Two run at once, since one leaves a core idle while it loads and packs."""

    async def in_turn(turn: asyncio.Semaphore, notebook: Notebook) -> Any:
        if (executed := checkpoint.recall(notebook.page)) is None:
            async with turn:
                _say(f"Working out {printable(notebook.page)}\n")
                executed = await _execute(notebook, settings)
            checkpoint.note(notebook.page, executed)
            checkpoint.save()
        return executed

    async def together() -> list[Any]:
        turn = asyncio.Semaphore(min(2, settings.options["workers"]))
        tasks = [asyncio.ensure_future(in_turn(turn, notebook)) for notebook in notebooks]
        try:
            for ended in asyncio.as_completed(tasks):
                await ended
            return [task.result() for task in tasks]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    # On a thread of its own, nbclient cannot take over Ctrl-C, or clash with the event loop of a Jupyter that calls us.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with ThreadPoolExecutor(1) as thread:
        loop = runner.get_loop()
        running = loop.create_task(together())
        try:
            executed = thread.submit(loop.run_until_complete, running)
            while not has_ended(executed):
                stop_if_cancelled()
            return executed.result()
        finally:
            loop.call_soon_threadsafe(running.cancel)
            thread.submit(runner.close)


async def _execute(notebook: Notebook, settings: ReportSettings) -> Any:
    content, is_shipped = deepcopy(notebook.content), notebook.file.parent == NOTEBOOKS
    for cell in (cell for cell in content.cells if cell.cell_type == "code"):
        cell.execution_count, cell.outputs = None, []
    content.cells.insert(0, nbformat.v4.new_code_cell(_FIRST_CELL))  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_whole(folder / "settings", pickle.dumps(settings))
        # With no folders to search, the only kernel found is the one that this Python has.
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(folder / "kernel.json"),
            **({"transport": "ipc", "ip": str(folder / "socket")} if os.name == "posix" else {}),
        )
        paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PACKAGE.parent)]))
        variables = {SETTINGS_VARIABLE: str(folder / "settings"), "IPYTHONDIR": scratch, "PYTHONPATH": paths}
        variables[FOLDER_VARIABLE] = str(checkpoint_folder())  # a relative one would lead into the scratch folder
        variables[stored_play.FOLDER_VARIABLE] = str(stored_play.play_folder())
        client = _Client(
            content, manager, kernel_name="python3", timeout=None, shutdown_kernel="immediate", record_timing=False
        )
        try:
            home = scratch if is_shipped else str(notebook.file.parent)
            return await client.async_execute(cwd=home, env=os.environ | variables, cleanup_kc=True)
        except DeadKernelError:
            problem = "its Python process was killed, most likely for lack of memory"
            raise ChildProcessError(f"{notebook.page}: {problem}. Try --workers 1") from None
        except CellExecutionError as error:
            kind = getattr(builtins, error.ename, None)
            if kind is MemoryError or (is_shipped and isinstance(kind, type) and issubclass(kind, OSError)):
                raise kind(f"{notebook.page}: {error.evalue}") from None
            if is_shipped and error.ename != InputError.__name__:
                raise
            problem = error.evalue if error.ename == InputError.__name__ else f"{error.ename}: {error.evalue}."
            failed = max(number for number, cell in enumerate(content.cells) if cell.get("execution_count"))
            raise InputError(f"{notebook.file}: cell {failed}: " * (not is_shipped) + problem) from None
        finally:
            if manager.has_kernel:  # it was still starting when another notebook failed
                await manager.shutdown_kernel(now=True)
