"""A Monte Carlo balance workbench for a tabletop RPG. Each `sim COMMAND` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sim import commands as _commands
from sim.errors import InputError as InputError
from sim.result import Result as Result
from sim.version import __version__ as __version__

if TYPE_CHECKING:  # for editors and type checkers
    from sim.game.game import Game as Game
    from sim.game.loading.loader import load as load
    from sim.laboratory.launch import lab as lab
    from sim.reporting.report import report as report
    from sim.studies.adventure.study import adventure as adventure
    from sim.studies.baseline.study import baseline as baseline
    from sim.studies.builds.study import builds as builds
    from sim.studies.challenge.study import challenge as challenge
    from sim.studies.check.study import check as check
    from sim.studies.compare.study import compare as compare
    from sim.studies.export.study import export as export
    from sim.studies.fight.study import fight as fight
    from sim.studies.guide.study import guide as guide
    from sim.studies.init.study import init as init
    from sim.studies.lint.study import lint as lint
    from sim.studies.matrix.study import matrix as matrix
    from sim.studies.odds.study import odds as odds
    from sim.studies.parties.study import parties as parties
    from sim.studies.relationship.study import relationship as relationship
    from sim.studies.replay.study import replay as replay
    from sim.studies.rulings.study import rulings as rulings
    from sim.studies.show.study import show as show
    from sim.studies.skills.study import skills as skills
    from sim.studies.sweep.study import sweep as sweep
    from sim.studies.table.study import table as table
    from sim.studies.tune.study import tune as tune
    from sim.studies.weights.study import weights as weights
else:
    _GAME_MODULES = {"Game": "sim.game.game", "load": "sim.game.loading.loader"}
    __all__ = ["InputError", "Result", "__version__", *_GAME_MODULES, *_commands.NAMES]

    def __getattr__(name: str) -> Any:
        """Imports each function when it is first used, so that `sim --help` need not wait for numba."""
        if name in _GAME_MODULES:
            return getattr(import_module(_GAME_MODULES[name]), name)
        if name not in _commands.NAMES:
            raise AttributeError(f"module 'sim' has no attribute '{name}'")
        from sim.output.destination_checks import with_destination_check

        function = getattr(import_module(_commands.module_of(name)), name)
        return globals().setdefault(name, with_destination_check(function))

    def __dir__() -> list[str]:
        return __all__
