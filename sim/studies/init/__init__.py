"""`sim init`: copies the starter game into a folder."""

from sim.commands import FORMAT, CliOption, Command, Positional

COMMAND = Command(
    "give me a game to edit",
    (
        Positional("folder", "DIR", "where to put a copy of the starter game"),
        CliOption("schema", None, "only write the JSON Schema afresh, for the game in DIR"),
        FORMAT,
    ),
)
