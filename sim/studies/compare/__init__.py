"""`sim compare`: what does a tweak change?"""

from sim import commands
from sim.commands import Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.compare.charts:draw"),
    first_tables=("edits",),
    on_screen=("edits", "changes", "standings"),
)
COMMAND = Command(
    "what does my tweak change?",
    (
        *commands.sides("the game's suite"),
        commands.AGAINST,
        commands.TOLERANCE,
        commands.LEVELS,
        commands.DISTANCE,
        commands.SURPRISED,
        commands.FIGHTS,
        commands.PRECISION.described("play until each change in win rate is known to within this much (1%)"),
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        *commands.OUTPUT,
        commands.WATCH,
    ),
    PRESENTATION,
)
