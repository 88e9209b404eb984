"""Exit statuses, in real processes whose readers, disks and folders fail them."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import nbformat
import pytest
from helpers import CASES

import sim
from sim.cli.main import main
from sim.common.files import PACKAGE
from sim.execution.checkpoints import Checkpoint
from sim.reporting.notebook import ReportSettings
from sim.reporting.notebook_files import Notebook
from sim.reporting.notebook_runner import execute_all

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses ulimit and /dev/full")
SIM = f'"{sys.executable}" -B -m sim'  # -B, as Python would cut its own cache files short under a size limit
# Root is then held to file modes as anyone is.
AS_A_USER = "setpriv --bounding-set -dac_override,-dac_read_search" if os.name == "posix" and not os.geteuid() else ""


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent))
    shutil.copy(CASES / "duels.toml", "game.toml")

    def run(line, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        done = subprocess.run(line, shell=True, text=True, **streams)
        assert "Traceback" not in (done.stderr or "")
        return done

    return run


@pytest.mark.parametrize("redirection", ["", ">&- 2>&-"])
@pytest.mark.slow
def test_a_check_fails_and_is_saved_when_nobody_reads_it(shell, redirection):
    sim.baseline(fights=50)
    reading, writing = os.pipe()
    os.close(reading)
    line = f"{SIM} check --set weapons.bite.damage=1d4+3 --format csv --out c.xml {redirection}"
    status = shell(line, stdout=writing, stderr=writing).returncode
    os.close(writing)
    assert status == 1
    assert "fail: health_lost changed by +" in ElementTree.parse("c.xml").find(".//failure").text


def test_a_full_disk(shell, tmp_path):
    done = shell(f"{SIM} lint --out a.md >/dev/full")
    assert (done.returncode, (tmp_path / "a.md").exists()) == (3, True)
    assert "standard output: No space left on device. The disk is full" in done.stderr
    assert shell(f"{SIM} lint --out a.md 2>/dev/full").returncode == 0


@pytest.mark.parametrize("words", ["show rules --out a.md", "show rules --out a.xlsx", "export b.xlsx"])
def test_a_size_limit_leaves_the_old_file(shell, tmp_path, words):
    for name in ("a.md", "a.xlsx"):
        (tmp_path / name).write_text("earlier")
    done = shell(f"ulimit -f 1; {SIM} {words}")
    assert done.returncode == 3
    assert "File too large" in done.stderr
    assert ("to_hit" in done.stdout) == words.startswith("show")
    assert [file.read_text() for file in tmp_path.iterdir() if file.name != "game.toml"] == ["earlier"] * 2


def test_a_run_goes_on_when_its_compiled_code_cannot_be_kept(shell, tmp_path):
    (tmp_path / "game.toml").unlink()
    done = shell(f"ulimit -f 1; NUMBA_CACHE_DIR=cache {SIM} challenge cliff knight --fights 10")
    assert done.returncode == 0
    assert "cannot be kept in cache" in done.stderr


@pytest.mark.parametrize(
    "words", ["lint --game shut", "lint --out shut/a.md", "init shut/new", "lint", "report --notebooks shut"]
)
@pytest.mark.slow
def test_a_folder_that_may_not_be_read(shell, tmp_path, words):
    if shell(f"{AS_A_USER} true").returncode:
        pytest.skip("root cannot give up its rights here")
    (tmp_path / "shut").mkdir(0)
    if words == "lint":
        (tmp_path / "game.toml").write_text('include = ["./*/*.toml"]')
    done = shell(f"{AS_A_USER} {SIM} {words}")
    assert done.returncode == 3
    assert "shut" in done.stderr and "Permission denied" in done.stderr


def test_a_named_pipe_is_written_to_and_not_replaced(shell, tmp_path):
    os.mkfifo("a.md")
    reading = os.open("a.md", os.O_RDONLY | os.O_NONBLOCK)
    sim.lint(out="a.md")
    assert os.read(reading, 3) == b"## " and (tmp_path / "a.md").is_fifo()
    os.close(reading)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (MemoryError(), 3, "sim: out of memory"),
        (OSError(12, "Cannot allocate memory"), 3, "sim: out of memory"),
        (RuntimeError("can't start new thread"), 3, "sim: out of memory"),
        (FileNotFoundError(2, "No usable temporary directory found"), 3, "sim: No usable temporary directory"),
        (KeyError("x"), 4, "Traceback"),
    ],
)
def test_no_failure_reads_as_a_failed_check(error, status, message, monkeypatch, capsys):
    def fail(*_):
        raise error

    monkeypatch.setattr("sim.game.loading.loader.read_game", fail)
    assert main(["check"]) == status
    assert capsys.readouterr().err.startswith(message)


@pytest.mark.parametrize(("code", "error"), [("bytes(2**60)", MemoryError), ("import os; os._exit(9)", OSError)])
@pytest.mark.slow
def test_a_notebook_that_runs_out_of_memory_or_is_killed_is_no_bad_input(code, error, tmp_path):
    notebook = Notebook(tmp_path / "mine.ipynb", nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    with pytest.raises(error, match=r"mine\.html"):
        execute_all(
            [notebook], ReportSettings(sim.load(CASES / "duels.toml"), [1], options={"workers": 1}), Checkpoint(())
        )
