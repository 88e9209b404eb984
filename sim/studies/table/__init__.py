"""`sim table`: the rulebook's tables, worked out from the game."""

from sim.commands import DIGITS, EXECUTION, FOR, GAME, OUTPUT, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.table.charts:draw"), tables_stand_alone=True)
COMMAND = Command(
    "the rulebook's tables, from this game",
    (
        Positional(
            "names",
            "NAME",
            "checks, clashes, advantage, attacks, damage, push, throw, initiative, levels, skill_checks, "
            "a check, or the game's own (all)",
            "*",
        ),
        FOR,
        DIGITS,
        *EXECUTION,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
