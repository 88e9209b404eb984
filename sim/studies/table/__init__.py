"""`sim table`: the rulebook's tables, worked out from the game."""

from sim import commands
from sim.commands import Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.table.charts:draw"), tables_stand_alone=True)
COMMAND = Command(
    "the rulebook's tables, from this game",
    (
        Positional(
            "names",
            "NAME",
            "checks, clashes, advantage, damage, push, throw, initiative, levels, skill_checks, "
            "a check, or the game's own (all)",
            "*",
        ),
        commands.FOR,
        commands.DIGITS,
        *commands.EXECUTION,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
