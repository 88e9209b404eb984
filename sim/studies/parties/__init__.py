"""`sim parties`: what is each build worth to a party?"""

from sim.commands import AGENT, DISTANCE, EXECUTION, FIGHTS, FOES, GAME, OUTPUT, CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.parties.charts:draw"),
    first_tables=("members",),
    verdicts=Deferred("sim.studies.parties.verdicts:verdicts"),
    on_screen=("members", "parties"),
)
COMMAND = Command(
    "what is each build worth to a party?",
    (
        Positional("names", "NAME", "the builds (every character but the npcs)", "*"),
        CliOption("size", "N", "the members of a party (4)"),
        CliOption("level", "N", "the level of every member (the middle one that the builds are planned for)"),
        CliOption("repeats", None, "let a party have a build more than once, as it must if the builds are few"),
        FOES.described("the monsters to choose the opposition from (all of them)"),
        DISTANCE,
        FIGHTS.described("how many fights for each party (about 100,000 in all)"),
        *EXECUTION,
        AGENT,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
    judges=("builds",),
)
