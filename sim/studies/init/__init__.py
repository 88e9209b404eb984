"""`sim init`: copies a game that ships with the program into a folder."""

from sim.commands import FORMAT, CliOption, Command, Positional

COMMAND = Command(
    "give me a game to edit",
    (
        Positional("folder", "DIR", "where to put the new game"),
        CliOption("from", "GAME", "the game to copy: starter (the default), or d20 for fifth-edition combat"),
        CliOption("schema", None, "only write the JSON Schema afresh, for the game in DIR"),
        FORMAT,
    ),
)
