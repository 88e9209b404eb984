"""A Monte Carlo balance workbench for a tabletop RPG. Each `sim COMMAND` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sim.errors import InputError
from sim.version import __version__

if TYPE_CHECKING:
    from sim.game.game import Game
    from sim.game.loading.loader import load
    from sim.laboratory.launch import lab
    from sim.reporting.report import report
    from sim.result import Result
    from sim.studies.adventure.study import adventure
    from sim.studies.baseline.study import baseline
    from sim.studies.builds.study import builds
    from sim.studies.challenge.study import challenge
    from sim.studies.check.study import check
    from sim.studies.compare.study import compare
    from sim.studies.export.study import export
    from sim.studies.fight.study import fight
    from sim.studies.init.study import init
    from sim.studies.lint.study import lint
    from sim.studies.matrix.study import matrix
    from sim.studies.odds.study import odds
    from sim.studies.relationship.study import relationship
    from sim.studies.replay.study import replay
    from sim.studies.rulings.study import rulings
    from sim.studies.show.study import show
    from sim.studies.skills.study import skills
    from sim.studies.sweep.study import sweep
    from sim.studies.table.study import table
    from sim.studies.tune.study import tune
    from sim.studies.weights.study import weights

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
_HOMES = {"Game": "game.game", "load": "game.loading.loader", "report": "reporting.report", "Result": "result"}
_HOMES |= {"lab": "laboratory.launch"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sim' has no attribute '{name}'")
    from sim.output.guarding import guarded

    found = getattr(import_module(f"sim.{_HOMES.get(name, f'studies.{name}.study')}"), name)
    return globals().setdefault(name, found if name in ("Game", "Result", "load") else guarded(found))


def __dir__() -> list[str]:
    return __all__
