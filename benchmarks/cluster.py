"""What a task costs on a Dask cluster on loopback, how many threads one can feed, and how soon Ctrl-C is answered."""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
from measuring import REPEATS, show
from sleeping import Sleep

import sim
from sim.common.files import PACKAGE, STARTER
from sim.execution import cluster, scheduler
from sim.execution.runner import Runner

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "support"))
from loopback import Loopback  # noqa: E402

GAME = sim.load(STARTER)
TWEAK = "--set constants.regain_percent=40"
LONG_RUNS = [
    "fight knight mage --fights 1e12",
    "fight rivals --agent search",
    "matrix --levels 1..10",
    "skills",
    "weights knight --fights 1e6",
    "builds",
    f"compare {TWEAK} --fights 1e5",
    "sweep --vary constants.regain_percent=10..90:10",
    "tune wyrm --win-rate 70% --fights 1e6",
    "rulings",
    "adventure long_road --fights 1e9",
    "challenge cliff --fights 1e12",
    "odds 10d10! --samples 1e10",
    "report",
]


@contextmanager
def replaced(owner, name, value):
    usual = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, usual)


def cpu(pid=None):
    return sum(psutil.Process(pid).cpu_times()[:2])


def overhead(farm, tasks=2_000):
    """Tasks of one duel each, so that all their cost is overhead."""
    spenders = {"the client": None, "the scheduler": farm.scheduler.pid, "the worker": farm.processes[1].pid}
    sizes, send = Counter(), cluster.ClusterExecutor._submit

    def weighed(executor, function, *arguments, **options):
        sizes["game" if function is bytes else "order"] = max(
            len(each) for each in arguments if isinstance(each, bytes)
        )
        task = send(executor, function, *arguments, **options)
        if function is not bytes and sizes["answer"] < 1_000:
            sizes["answer"] = len(task.result())
        return task

    with replaced(cluster.ClusterExecutor, "_submit", weighed):
        sim.fight(GAME, "knight", "mage", fights=1, cluster=farm.client)
    for what, size in sizes.items():
        show(f"kB of the {what}, for each {'worker' if what == 'game' else 'task'}", f"{size / 1000:.1f}")
    before = {who: cpu(pid) for who, pid in spenders.items()}
    with replaced(scheduler, "LONGEST_CHUNK", 1):
        sim.fight(GAME, "knight", "mage", fights=tasks, cluster=farm.client)
    for who, pid in spenders.items():
        show(f"CPU of {who} for each task", f"{(cpu(pid) - before[who]) / tasks * 1000:.1f} ms")


def throughput(farm):
    def seconds(**where):
        return sim.fight(GAME, "knight", "mage", fights=1_000_000, **where).meta["seconds"]

    pairs = [(seconds(workers=1), seconds(cluster=farm.client)) for _ in range(REPEATS)]
    show("starter duels a second, on one local thread", f"{1e6 / statistics.median(own for own, _ in pairs):,.0f}")
    show("a worker's thread over a local one", f"{statistics.median(own / far for own, far in pairs):.2f}")


def scale(farm, workers=4, threads=250, seconds=300):
    """Threads that sleep in place of fighting, so that two cores can stand in for a thousand."""
    farm.add_workers(workers, os.pathsep.join([str(HERE), str(PACKAGE.parent)]), threads)
    before = cpu(), cpu(farm.scheduler.pid)
    with Runner(cluster=farm.client) as runner:
        runner.run([Sleep(seconds * workers * threads)])
    what = f"{workers * threads:,} sleeping threads, {seconds} s each"
    show(f"{what}: share of the time busy", f"{seconds / runner.seconds:.0%}")
    for who, spent in (("client", cpu() - before[0]), ("scheduler", cpu(farm.scheduler.pid) - before[1])):
        show(f"{what}: the {who}'s load", f"{spent / runner.seconds:.0%}")


def stopping(line, folder, after=4, **variables):
    """The seconds from Ctrl-C to the end of the process."""
    how = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    how |= {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    variables = os.environ | variables | {"SIM_JOURNAL_DIR": tempfile.mkdtemp(dir=folder)}
    with subprocess.Popen([sys.executable, "-m", "sim", *line.split()], env=variables, **how) as process:
        time.sleep(after)
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        if process.wait() != 130:
            raise SystemExit(f"sim {line} ended with status {process.returncode}")
        return time.perf_counter() - started


def ctrl_c(farm, folder):
    sim.adventure(GAME, "long_road", fights=1)
    sim.odds("3d6", samples=1)
    for line in LONG_RUNS:
        show(f"Ctrl-C: sim {line}", f"{stopping(line, folder, 10 if line == 'report' else 4):.2f} s", "< 1")
    show("Ctrl-C: on a cluster", f"{stopping(f'{LONG_RUNS[0]} --cluster {farm.address}', folder, 8):.2f} s", "< 1")
    cold = [stopping(LONG_RUNS[0], folder, after, NUMBA_CACHE_DIR=str(folder / "cold")) for after in (3, 15, 25)]
    show("Ctrl-C: while compiling, the slowest of three", f"{max(cold):.2f} s", "< 1")


PARTS = ("overhead", "throughput", "ctrl-c", "scale")
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append")
chosen = parser.parse_args().only or PARTS
show("", "measured", "target")
with tempfile.TemporaryDirectory() as scratch, closing(Loopback(Path(scratch))) as loopback:
    (worker,) = loopback.add_workers()
    if "overhead" in chosen:
        overhead(loopback)
    if "throughput" in chosen:
        throughput(loopback)
    if "ctrl-c" in chosen:
        ctrl_c(loopback, Path(scratch))
    if "scale" in chosen:
        loopback.kill(worker)
        scale(loopback)
