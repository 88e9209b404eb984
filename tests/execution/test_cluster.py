"""Studies on a real scheduler and worker processes."""

import shutil
import socket
import subprocess
import sys
from contextlib import closing
from itertools import count

import psutil
import pytest
from distributed import default_client
from every_study import DUELS, FAULTY, STUDIES, error_of, forget_play, whole
from helpers import CASES, starter
from loopback import Loopback, wait_until

import sim
from sim.cli.main import main
from sim.common.files import PACKAGE
from sim.execution import cluster, scheduler
from sim.execution.checkpoints import CARRY_ON

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    sim.fight(DUELS, "duel", fights=1)  # so that the workers need not each compile
    with closing(Loopback(tmp_path_factory.mktemp("cluster"))) as loopback:
        loopback.add_workers(threads=2)
        yield loopback


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIM_JOURNAL_DIR", str(tmp_path / "journals"))


def in_mid_run(monkeypatch, action, when=lambda chunk: chunk.start > 0):
    """Do it once, as an answer comes in. The list then holds the piece."""
    take, done = scheduler.Scheduler.take, []

    def take_and_act(scheduler, chunk, reply):
        take(scheduler, chunk, reply)
        if not done and when(chunk):
            done.append(chunk)
            action()

    monkeypatch.setattr(scheduler.Scheduler, "take", take_and_act)
    return done


def long_fight(**how):
    return sim.fight(DUELS, "duel", **{"fights": 200_000} | how)


def copy_of_the_package(folder):
    shutil.copytree(PACKAGE, folder / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "sim"


@pytest.mark.parametrize("name", STUDIES)
def test_a_cluster_gives_the_local_result(name, farm, monkeypatch):
    local = whole(STUDIES[name]())
    forget_play()
    monkeypatch.setattr("sim.execution.executors.perform", None)  # nothing may be played here
    assert whole(STUDIES[name](cluster=farm.address)) == local


def test_a_users_client_is_left_as_it_was_and_workers_need_no_files(farm, tmp_path):
    game = sim.load(shutil.copy(CASES / "duels.toml", tmp_path / "game.toml"))
    (tmp_path / "game.toml").unlink()
    assert whole(sim.matrix(game, fights=500, cluster=farm.client)) == whole(sim.matrix(game, fights=500))
    assert farm.client.submit(abs, -1).result() == 1
    wait_until(lambda: not farm.client.who_has())


def test_ours_is_never_the_default_client(farm, monkeypatch):
    def find_none():
        with pytest.raises(ValueError, match="No clients"):
            default_client()

    done = in_mid_run(monkeypatch, find_none)
    long_fight(fights=2000, cluster=farm.address)
    assert done


def test_a_report_plays_on_the_cluster(farm):
    def clients():
        return (farm.folder / "log").read_text().count("Receive client connection")

    before = clients()
    found = sim.report(DUELS, levels=1, fights=30, cluster=farm.client).meta["findings"]
    assert clients() > before
    expected = sim.matrix(DUELS, levels=1, fights=30).meta["findings"]
    assert {*expected} <= {*found}


def test_a_killed_worker_loses_nothing_and_counts_nothing_twice(tmp_path, monkeypatch):
    """It is the only worker, and so dies with the only copy of the game, and with a task in hand."""
    local, submit, tasks = whole(long_fight()), cluster.ClusterExecutor.submit, count()
    monkeypatch.setattr(scheduler, "LONGEST_CHUNK", 10_000)
    with closing(Loopback(tmp_path)) as own:
        (first,) = own.add_workers()

        def submit_or_kill(executor, chunks):
            if next(tasks) != 15:
                return submit(executor, chunks)
            psutil.Process(first.pid).suspend()
            future = submit(executor, chunks)
            wait_until(lambda: any(own.client.processing().values()))
            own.kill(first)
            own.add_workers()
            return future

        monkeypatch.setattr(cluster.ClusterExecutor, "submit", submit_or_kill)
        assert whole(long_fight(cluster=own.address)) == local
        assert first.poll() is not None


def test_no_workers_and_then_a_dead_scheduler_are_clear_errors_and_the_run_carries_on(tmp_path, monkeypatch, capsys):
    local = whole(sim.rulings(DUELS, "duel", fights=200))
    monkeypatch.setattr(cluster, "FIRST_WORKER", 0.2)
    with closing(Loopback(tmp_path)) as own:
        with pytest.raises(sim.InputError, match=f"has no workers. Start some: dask worker {own.address}"):
            long_fight(cluster=own.address)
        own.add_workers()
        # `rulings` notes an InputError as an alternative that cannot be played, which this must not pass for.
        in_mid_run(monkeypatch, own.scheduler.kill, lambda chunk: chunk.open_job.job.shared[0].game.overrides)
        with pytest.raises(sim.InputError, match=f"scheduler has stopped answering.*\n{CARRY_ON}"):
            sim.rulings(DUELS, "duel", fights=200, cluster=own.address)
    assert whole(sim.rulings(DUELS, "duel", fights=200)) == local
    assert "Carrying on" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["edited", "bare"])
def test_a_worker_with_another_engine_is_refused_late_or_early(kind, farm, tmp_path, monkeypatch):
    with (copy_of_the_package(tmp_path) / "engine" / "effects" / "damage.py").open("a") as file:
        file.write("# edited\n")
    path, has = (tmp_path, r"balance-sim \S+ \(code") if kind == "edited" else (farm.without_sim, "no balance-sim")
    late = []
    in_mid_run(monkeypatch, lambda: late.extend(farm.add_workers(path=path)))
    try:
        with pytest.raises(sim.InputError, match=f"a worker has {has}.*Install"):
            long_fight(fights=10**9, cluster=farm.address)
        with pytest.raises(sim.InputError, match=f"the worker tcp://127.0.0.1:[0-9]+ has {has}"):
            long_fight(fights=1, cluster=farm.address)
    finally:
        farm.kill(*late)


def test_line_endings_and_paths_make_no_other_engine(tmp_path):
    for file in copy_of_the_package(tmp_path).rglob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    code = "import sim.execution.code_version as it; print(it.__file__, it.code_version())"
    printed = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True).stdout
    assert printed.startswith(str(tmp_path))
    assert printed.strip().endswith(cluster.ENGINE)


def test_a_fault_in_a_fight_is_the_same_error(farm):
    errors = {error_of(sim.matrix, DUELS, set=FAULTY, cluster=each) for each in (None, farm.address)}
    assert ["divides by zero" in error for error in errors] == [True]


def test_ctrl_c_cancels_the_tasks(farm, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    in_mid_run(monkeypatch, interrupt, lambda chunk: chunk.start > 10_000)
    with pytest.raises(KeyboardInterrupt) as stop:  # which keeps its frames alive, as Jupyter does
        long_fight(fights=10**12, cluster=farm.client)
    wait_until(lambda: not farm.client.who_has() and not any(farm.client.processing().values()))
    assert stop.value.__notes__ == [CARRY_ON]


def test_all_listen_on_loopback_and_a_study_nowhere(farm, monkeypatch):
    def listening(process):
        found = psutil.Process(process).net_connections()
        return {each.laddr.ip for each in found if each.status == psutil.CONN_LISTEN}

    ours = []
    in_mid_run(monkeypatch, lambda: ours.append(listening(None)))
    long_fight(fights=2000, cluster=farm.address)
    assert ours == [set()]
    assert [listening(each.pid) for each in farm.processes[:2]] == [{"127.0.0.1"}] * 2
    assert "dashboard" not in farm.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.extensions))


@pytest.mark.parametrize("takes_the_call", [False, True])
def test_an_unreachable_scheduler_is_bad_input(takes_the_call, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "CONNECTING", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if takes_the_call:
            deaf.listen()
        assert main(["fight", "knight", "mage", "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}"]) == 2
    assert "no scheduler answers" in capsys.readouterr().err


@pytest.mark.parametrize("address", ["", " ", "4", 4, True, "localhost", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_malformed_address_is_bad_input(address, monkeypatch):
    monkeypatch.setattr(cluster.Client, "__init__", None)  # it must not come to that
    with pytest.raises(sim.InputError, match="not the address of a scheduler"):
        sim.fight(starter(), "knight", "mage", cluster=address)


def test_without_the_extra_only_the_cluster_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "sim.execution.cluster")
    assert long_fight(fights=5).meta["fights"] == 5
    with pytest.raises(sim.InputError, match=r"balance-sim\[cluster\]"):
        long_fight(cluster="127.0.0.1:1")
