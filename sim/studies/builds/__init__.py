"""`sim builds`: what is the strongest legal build?"""

from sim import commands
from sim.commands import CliOption, Command, Positional
from sim.result import Deferred, FileFormat, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.builds.charts:draw"),
    formats=(FileFormat(".toml", Deferred("sim.studies.builds.tables:as_toml_file")),),
)
COMMAND = Command(
    "what is the strongest legal build?",
    (
        Positional("names", "NAME", "the builds to start from (all but the npcs)", "*"),
        CliOption("level", "N", "the level to search at (the one the builds are written at)"),
        CliOption("effort", "N", "how long to search, as a multiple of the usual (1)"),
        commands.DISTANCE,
        commands.FIGHTS.described("how many fresh fights confirm each duel (2,000)"),
        *commands.EXECUTION,
        *commands.GAME,
        commands.FORMAT,
        commands.TABLE,
        commands.OUT.described(f"{commands.OUT.help}; or the builds alone, as .toml"),
    ),
    PRESENTATION,
)
