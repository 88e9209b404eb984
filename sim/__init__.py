"""A Monte Carlo balance workbench for a tabletop RPG. Each `sim COMMAND` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sim.errors import InputError
from sim.version import __version__

if TYPE_CHECKING:
    from sim.game.game import Game
    from sim.game.loading import load
    from sim.laboratory.launch import lab
    from sim.reporting.report import report
    from sim.result import Result
    from sim.studies.adventure import adventure
    from sim.studies.baseline import baseline
    from sim.studies.builds import builds
    from sim.studies.challenge import challenge
    from sim.studies.check import check
    from sim.studies.compare import compare
    from sim.studies.export import export
    from sim.studies.fight import fight
    from sim.studies.init import init
    from sim.studies.lint import lint
    from sim.studies.matrix import matrix
    from sim.studies.odds import odds
    from sim.studies.relationship import relationship
    from sim.studies.replay import replay
    from sim.studies.rulings import rulings
    from sim.studies.show import show
    from sim.studies.skills import skills
    from sim.studies.sweep import sweep
    from sim.studies.table import table
    from sim.studies.tune import tune
    from sim.studies.weights import weights

__all__ = [
    "Game",
    "InputError",
    "Result",
    "__version__",
    "adventure",
    "baseline",
    "builds",
    "challenge",
    "check",
    "compare",
    "export",
    "fight",
    "init",
    "lab",
    "lint",
    "load",
    "matrix",
    "odds",
    "relationship",
    "replay",
    "report",
    "rulings",
    "show",
    "skills",
    "sweep",
    "table",
    "tune",
    "weights",
]

# Each is imported when first used, so that `sim --help` need not wait for numba.
_HOMES = {"Game": "game.game", "load": "game.loading", "report": "reporting.report", "Result": "result"}
_HOMES |= {"lab": "laboratory.launch"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sim' has no attribute '{name}'")
    from sim.output.guarding import guarded

    found = getattr(import_module(f"sim.{_HOMES.get(name, f'studies.{name}')}"), name)
    return globals().setdefault(name, found if name in ("Game", "Result", "load") else guarded(found))


def __dir__() -> list[str]:
    return __all__
