import os
import tempfile

# This must be set before numba is imported. `make test-shipped` sets it to 0, for the build that users run.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# Keeps the tests' checkpoints out of the developer's own cache folder.
_checkpoints = tempfile.TemporaryDirectory()
os.environ["SIM_JOURNAL_DIR"] = _checkpoints.name
# A fifth of the usual practice is enough for tests that are not about the quality of play.
os.environ.setdefault("SIM_PRACTICE", "0.2")
os.environ["SIM_PLAY_DIR"] = f"{_checkpoints.name}/play"

import pytest  # noqa: E402
from browser import browser  # noqa: E402, F401
from hypothesis import HealthCheck, settings  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="module")
def little_practice(request):
    """These folders test what is done with play. Their few tests that need good play ask for more practice."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name in ("studies", "execution", "cli", "output", "laboratory", "reporting", "manual"):
            patch.setenv("SIM_PRACTICE", "0.01")
        yield


@pytest.fixture(autouse=True)
def own_stored_play(monkeypatch, tmp_path_factory):
    """What one test has learned must not change another's figures."""
    monkeypatch.setenv("SIM_PLAY_DIR", str(tmp_path_factory.mktemp("play")))


def pytest_report_header():
    return f"compiled code: {'as shipped' if os.environ['NUMBA_BOUNDSCHECK'] == '0' else 'with every index checked'}"
