"""`sim builds`: what is the strongest legal build?"""

from sim.commands import (
    DISTANCE,
    EXECUTION,
    FIGHTS,
    FOES,
    FORMAT,
    GAME,
    OUT,
    PARTY,
    TABLE,
    CliOption,
    Command,
    Positional,
)
from sim.result import Deferred, FileFormat, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.builds.charts:draw"),
    formats=(FileFormat(".toml", Deferred("sim.studies.builds.tables:as_toml_file")),),
    on_screen=("builds",),
)
COMMAND = Command(
    "what is the strongest legal build?",
    (
        Positional("names", "NAME", "the builds to start from (all but the npcs)", "*", takes=("characters",)),
        CliOption("level", "N", "the level to search at (the one the builds are written at)"),
        CliOption("effort", "N", "how long to search, as a multiple of the usual (1)"),
        PARTY.described(
            "find the best member of a typical party of this size, or for these allies (the best duellist)"
        ),
        FOES.described("with --party, the monsters to choose the opposition from (all of them)"),
        DISTANCE,
        FIGHTS.described("how many fresh fights confirm each duel (2,000)"),
        *EXECUTION,
        *GAME,
        FORMAT,
        TABLE,
        OUT.described(f"{OUT.help}; or the builds alone, as .toml"),
    ),
    PRESENTATION,
)
