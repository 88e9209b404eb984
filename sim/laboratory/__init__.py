"""The lab: a web app in which to edit a game and ask about it, or else JupyterLab on the designer's notebooks."""

from sim.commands import GAME, CliOption, Command

COMMAND = Command(
    "let me edit the game in a browser, and see the effect",
    (
        CliOption("notebooks", None, "open JupyterLab on your own copies of the notebooks instead"),
        CliOption("no-browser", None, "only print the address, and wait"),
        *GAME,
    ),
)
