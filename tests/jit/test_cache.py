"""The cache of compiled code, tried with the smallest entry point."""

import ast
import os
import shutil
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from sim.common.files import CORE, PACKAGE
from sim.jit.sources import imported_sources

WORDS = [sys.executable, "-m", "sim", "challenge", "cliff", "knight", "--fights", "1000", "--format", "csv"]


def start(folder, **variables):
    usual = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(WORDS, cwd=folder, env=usual | variables, **pipes)


def finish(process):
    printed, messages = process.communicate()
    assert process.returncode == 0, messages
    return printed, messages


@pytest.mark.slow
def test_commands_started_together_on_a_cold_cache_all_work_and_keep_their_own_code(tmp_path):
    """With and without bounds checks the code differs, and one must never be given the other's."""

    def together(*checks):
        processes = [start(tmp_path, NUMBA_CACHE_DIR=str(tmp_path), NUMBA_BOUNDSCHECK=each) for each in checks]
        return [finish(process) for process in processes]

    cold, warm = together("0", "0", "1"), together("0", "1")
    assert len({printed for printed, _ in cold + warm}) == 1
    assert not any("Compiling" in messages for _, messages in warm)
    assert len({file.stem for file in tmp_path.rglob("*.nbi")}) == len(list(tmp_path.rglob("*.nbc"))) == 2


@pytest.mark.slow
def test_a_read_only_install_caches_elsewhere_or_not_at_all(tmp_path):
    """File modes do not stop root, but a file where a folder is needed stops anyone."""
    package = shutil.copytree(PACKAGE, tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(CORE.parent, package / "data", dirs_exist_ok=True)
    for file in list(package.rglob("__init__.py")):
        (file.parent / "__pycache__").touch()
    installed = set(package.rglob("*"))

    def run(home):
        return start(tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home / "cache"), SIM_JOURNAL_DIR="")

    first, homeless = map(finish, [run(tmp_path / "home"), run(package / "__pycache__")])
    second = finish(run(tmp_path / "home"))
    assert first[0] == second[0] == homeless[0]
    assert "happens once" in first[1]
    assert "Compiling" not in second[1]
    assert "No cache folder is writable" in homeless[1]
    assert set(package.rglob("*")) == installed


@pytest.mark.parametrize(
    "module", ["sim.simulation.fights.entry_point", "sim.formulas.sampling.lanes", "sim.challenges.sampling"]
)
def test_the_cache_key_covers_every_module_that_an_entry_point_imports(module):
    """Python's own parser finds the imports here, in whichever form they are written."""
    sources = imported_sources(module)
    assert {module, "sim.jit.linking", "sim.formulas.limits"} <= sources.keys()
    for importer, source in sources.items():
        for node in ast.parse(source).body:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
            if isinstance(node, ast.ImportFrom):
                parent = resolve_name("." * node.level + (node.module or ""), importer.rpartition(".")[0])
                names = [parent, *(f"{parent}.{name}" for name in names)]
            files = {name for name in names if (PACKAGE.parent / f"{name.replace('.', '/')}.py").is_file()}
            assert files <= sources.keys(), importer
