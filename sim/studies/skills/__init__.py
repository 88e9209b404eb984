"""`sim skills`: what is each skill worth?"""

from sim import commands
from sim.commands import CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.skills.charts:draw"),
    verdicts=Deferred("sim.studies.skills.verdicts:verdicts"),
    on_screen=("values", "feats"),
)
COMMAND = Command(
    "what is each skill worth?",
    (
        Positional(
            "names",
            "NAME",
            "skills, feats, builds, or some of each (all)",
            "*",
            takes=("skills", "feats", "characters"),
        ),
        commands.LEVELS,
        commands.PARTY,
        commands.FOES,
        commands.DISTANCE,
        CliOption("cross-check", "AGENT", "a second agent to try each verdict with, or none (casual)"),
        commands.FIGHTS.described("how many fights for each skill on each build; with --precision, the most"),
        commands.PRECISION.described("play until each skill's worth is known to about this much"),
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
    judges=("skills",),
)
