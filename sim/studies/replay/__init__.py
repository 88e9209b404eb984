"""`sim replay`: what happened in one fight?"""

from sim import commands
from sim.commands import CliOption, Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.replay.charts:draw"),
    html=Deferred("sim.studies.replay.player:as_html"),
    terminal=Deferred("sim.studies.replay.transcript:as_lines"),
)
COMMAND = Command(
    "what happened in that fight?",
    (
        *commands.sides(),
        CliOption("fight", "N", "the number of the fight in its batch (1)"),
        commands.AGAINST.described("replay it in this version: a game's folder, a baseline file or a git revision"),
        commands.DISTANCE,
        commands.SURPRISED,
        commands.SEED,
        commands.AGENT,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
