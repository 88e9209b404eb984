import os
import tempfile

# This must be set before numba is imported. `make test-shipped` sets it to 0, for the build that users run.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# Keeps the tests' checkpoints out of the developer's own cache folder.
_checkpoints = tempfile.TemporaryDirectory()
os.environ["SIM_JOURNAL_DIR"] = _checkpoints.name

from browser import browser  # noqa: E402, F401
from hypothesis import HealthCheck, settings  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_report_header():
    return f"compiled code: {'as shipped' if os.environ['NUMBA_BOUNDSCHECK'] == '0' else 'with every index checked'}"
