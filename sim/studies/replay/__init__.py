"""`sim replay`: what happened in one fight?"""

from sim.commands import AGAINST, AGENT, DISTANCE, GAME, OUTPUT, SEED, SURPRISED, CliOption, Command, sides
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.replay.charts:draw"),
    html=Deferred("sim.studies.replay.player:as_html"),
    terminal=Deferred("sim.studies.replay.transcript:as_lines"),
)
COMMAND = Command(
    "what happened in that fight?",
    (
        *sides(),
        CliOption("fight", "N", "the number of the fight in its batch (1)"),
        AGAINST.described("replay it in this version: a game's folder, a baseline file or a git revision"),
        DISTANCE,
        SURPRISED,
        SEED,
        AGENT,
        CliOption("play", "NAME", "the stored play to use, as another result names it"),
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
