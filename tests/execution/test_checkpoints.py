"""Stopping, the journal, and carrying on."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import psutil
import pytest
from every_study import DUELS, FAULTY, KEEN, STUDIES, error_of, forget_play, whole
from helpers import CASES, starter
from loopback import wait_until

import sim
from sim.execution import checkpoints, scheduler
from sim.execution.checkpoints import CARRY_ON, Checkpoint
from sim.reporting import notebook_runner

signals = pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
RESUMED = "Carrying on"
TWO_FIGHTS = {"adventures.two": {"party": ["soldier"], "steps": [{"fight": "cellar"}, {"fight": "pairs"}]}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIM_JOURNAL_DIR", str(tmp_path / "journals"))
    return tmp_path / "journals"


@contextmanager
def watching(stop_after=None):
    """The lengths of the pieces that come in, with a Ctrl-C once they add up to `stop_after`."""
    take, lengths = scheduler.Scheduler.take, []

    def watched(scheduler, chunk, reply):
        take(scheduler, chunk, reply)
        lengths.append(chunk.length)
        if stop_after and sum(lengths) >= stop_after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduler.Scheduler, "take", watched)
        yield lengths


def duel(game=DUELS, **how):
    return sim.fight(game, "duel", **{"fights": 5000} | how)


def stop(study=duel, after=100, **how):
    with watching(after) as lengths, pytest.raises(KeyboardInterrupt):
        study(**how)
    return sum(lengths)


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.slow
def test_a_study_stopped_twice_ends_as_an_unbroken_one_and_plays_nothing_again(name, folder, capsys):
    with watching() as lengths:
        unbroken = whole(STUDIES[name](workers=2))
    third = sum(lengths) // 3
    forget_play()
    with watching() as rest:
        stop(STUDIES[name], 1, workers=1)
        stop(STUDIES[name], third, workers=3)
        assert whole(STUDIES[name](workers=2)) == unbroken
    assert sum(rest) == sum(lengths)
    assert capsys.readouterr().err.count(RESUMED) == 2
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["fight", "compare that learns", "weights", "builds", "sweep", "adventure"])
def test_how_jobs_are_cut_changes_nothing(name, monkeypatch):
    task_seconds = whole(STUDIES[name](workers=1))
    monkeypatch.setattr(scheduler, "LONGEST_CHUNK", 37)
    forget_play()
    assert whole(STUDIES[name](workers=3)) == task_seconds


@pytest.mark.parametrize(
    "study",
    [
        lambda **how: sim.matrix(DUELS, levels="1..3", set=FAULTY, precision="1%", **how),
        lambda **how: sim.adventure(DUELS, "two", set=FAULTY | TWO_FIGHTS, **how),
    ],
)
def test_how_jobs_are_cut_changes_no_error(study, monkeypatch):
    errors = set()
    for workers, longest in ((1, 10**9), (4, 7), (2, 1)):
        monkeypatch.setattr(scheduler, "LONGEST_CHUNK", longest)
        errors.add(error_of(study, workers=workers))
    assert ["divides by zero" in error for error in errors] == [True]


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"set": KEEN}, {"fights": 5001}, {"agent": "random"}, {"distance": 6}, {"precision": 0.01}]
)
def test_another_run_does_not_carry_on_from_it(change, capsys):
    stop()
    duel(**change)
    assert RESUMED not in capsys.readouterr().err


def test_other_code_does_not_carry_on_from_it(monkeypatch, capsys):
    stop()
    monkeypatch.setattr(checkpoints, "code_version", lambda: "another")
    duel()
    assert RESUMED not in capsys.readouterr().err


def test_whatever_is_left_of_a_damaged_journal_is_true(folder):
    written, counter = Checkpoint(["it"]), count()
    written.read()
    for _ in range(3):
        for finished in (True, True, False):
            written.note(key := next(counter), [key], finished)
        written.save()
    lost = set()
    for file in folder.iterdir():
        content = file.read_bytes()
        for place in range(len(content)):
            for damaged in (content[:place], content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]):
                file.write_bytes(damaged)
                (found := Checkpoint(["it"])).read()
                recalled = {key: found.recall(key) for key in range(9)}
                assert all(value in (None, [key]) for key, value in recalled.items())
                lost.add(list(recalled.values()).count(None))
        file.write_bytes(content)
    assert lost == {2, 3, 4, 6}


def test_a_journal_does_not_grow_with_the_run(folder, monkeypatch):
    monkeypatch.setattr(checkpoints, "SAVE_EVERY", 0)
    monkeypatch.setattr(scheduler, "LONGEST_CHUNK", 100)
    sizes = []
    for fights in (100, 20_000):
        stop(after=fights, fights=10**12)
        sizes.append(sum(file.stat().st_size for file in folder.iterdir()))
    assert sizes[1] < 1.1 * sizes[0]


def test_the_seconds_are_those_of_all_sittings():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoint, "seconds", 1000.0)
        stop()
    assert duel().meta["seconds"] > 1000


def test_old_journals_are_pruned_and_nothing_else(folder):
    stop(seed=1)
    (folder / "notes.txt").write_text("mine")
    old = set(folder.iterdir())
    for file in old:
        os.utime(file, (0, 0))
    stop(seed=2)
    assert old & set(folder.iterdir()) == {folder / "notes.txt"}


def test_an_unwritable_folder_only_means_no_resuming(folder, monkeypatch, capsys):
    task_seconds = whole(duel())
    folder.write_text("a file is in the way")
    monkeypatch.setattr(checkpoints, "SAVE_EVERY", 0)
    assert whole(duel()) == task_seconds
    assert capsys.readouterr().err.count("cannot be resumed") == 1
    with watching(100), pytest.raises(KeyboardInterrupt) as stopped:
        duel()
    assert not hasattr(stopped.value, "__notes__")


@pytest.mark.slow
def test_a_report_keeps_its_finished_pages(monkeypatch, folder):
    execute, begun = notebook_runner._execute, []

    async def stopping(notebook, brief):
        begun.append(notebook.page)
        if len(begun) == 3:
            raise RuntimeError("stopped")
        return await execute(notebook, brief)

    monkeypatch.setattr(notebook_runner, "_execute", stopping)
    with pytest.raises(RuntimeError, match="stopped"):
        sim.report(DUELS, levels=1, fights=20, workers=1)
    result = sim.report(DUELS, levels=1, fights=20)
    assert [begun.count(name) for name in begun[:3]] == [1, 1, 2]
    expected = sim.matrix(DUELS, levels=1, fights=20).meta["findings"]
    assert {*expected} <= {*result.meta["findings"]}
    assert list(folder.iterdir()) == []


@contextmanager
def command(*words, **variables):
    """The real command, but that it saves at every chance, so that a kill may well come in mid-write."""
    code = "import signal, sim.execution.checkpoints as j; signal.signal(signal.SIGINT, signal.default_int_handler); "
    code += "j.SAVE_EVERY = 0; from sim.cli.main import main; raise SystemExit(main())"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code, *words], env=os.environ | variables, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def is_saved(folder):
    return any(folder.glob("*.running.journal"))


@signals
@pytest.mark.slow
def test_after_a_kill_two_commands_at_once_both_carry_on(folder):
    unbroken = json.loads(sim.weights(CASES / "duels.toml", "soldier", fights=1500).to_text("json"))
    forget_play()
    words = "weights", "soldier", "--game", str(CASES / "duels.toml"), "--fights", "1500", "--format", "json"
    with command(*words, PYTHONHASHSEED="1") as killed:
        wait_until(lambda: sum(file.stat().st_size for file in folder.glob("*.finished.journal")) > 50_000)
    assert killed.returncode == -signal.SIGKILL
    with command(*words, PYTHONHASHSEED="2") as one, command(*words, "--workers", "1") as other:
        endings = [each.communicate() for each in (one, other)]
    for printed, _ in endings:
        again = json.loads(printed)
        assert (again["tables"], again["meta"]["activations"]) == (unbroken["tables"], unbroken["meta"]["activations"])
    assert any(RESUMED in messages for _, messages in endings)
    assert not any(folder.glob("*.journal"))


@signals
def test_ctrl_c_says_how_to_carry_on(folder):
    with command("fight", "knight", "mage", "--fights", "1e12") as process:
        wait_until(lambda: is_saved(folder))
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith(f"sim: stopped. {CARRY_ON}\n")
    assert process.returncode == 130


@signals
@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_fight():
    sim.fight(starter(), "knight", "mage", fights=1)
    endless = "--agent", "search:100000", "--set", "characters.knight.health=100000", "--set", "rules.max_rounds=10000"
    with command("fight", "knight:8", "knight:8", *endless) as process:
        wait_until(lambda: sum(psutil.Process(process.pid).cpu_times()[:2]) > 3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=300)[1] == "sim: stopped.\n"
    assert process.returncode == 130


@signals
def test_ctrl_c_does_not_wait_for_the_compiler(tmp_path):
    with command("fight", "knight", "mage", NUMBA_CACHE_DIR=str(tmp_path / "cold")) as process:
        assert "Compiling the engine" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == "sim: stopped.\n"
    assert process.returncode == 130
    assert not any((tmp_path / "cold").rglob("*.nbc"))
