"""A study reserves memory for what it is playing, and not for every scenario of its suite."""

import pickle
import subprocess
import sys

import pytest
from helpers import starter

from sim.game.lineups import line_up
from sim.simulation.fights.packed_scenario import PackedScenario

resource = pytest.importorskip("resource")


@pytest.mark.slow
def test_the_starters_suite_is_compared_within_1_5_gb():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (1_500_000 * 1024,) * 2)

    words = ["compare", "--set", "constants.regain_percent=40", "--fights", "4", "--workers", "2"]
    done = subprocess.run([sys.executable, "-m", "sim", *words], preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert "What the tweak changes" in done.stdout


@pytest.mark.parametrize("sides", [("knight@10", "mage@10"), ("ledge",)])
def test_a_packed_scenario_keeps_only_the_bytes_in_use(sides):
    packed = PackedScenario.pack(starter(), line_up(starter(), *sides), ("scripted", "scripted"))
    assert len(pickle.dumps(packed.book)) < len(packed.book.write()) / 20
