import os
import tempfile

# Set before numba is imported: the tests play the engine with every index checked.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
_journals = tempfile.TemporaryDirectory()
os.environ["SIM_JOURNAL_DIR"] = _journals.name

from browser import browser  # noqa: E402, F401
from hypothesis import HealthCheck, settings  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
