"""With its usual practice, the default agent solves the puzzles in tests/cases/play.toml."""

import pytest
from play_cases import TOLERANCE, read_cases, win_rate_and_goal

# Those on the starter game take minutes to learn, and are left to `make ladder`.
PUZZLES = {name: case for name, case in read_cases().items() if "starter" not in case}


@pytest.mark.parametrize("name", PUZZLES)
@pytest.mark.slow
def test_it_solves_the_puzzle(name, monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "1")
    rate, goal = win_rate_and_goal(PUZZLES[name])
    assert rate >= goal - TOLERANCE
