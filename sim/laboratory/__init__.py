"""The lab: JupyterLab on the designer's notebooks, and the sliders in one of them."""

from sim.commands import GAME, Command

COMMAND = Command("let me move sliders, and see the win rate follow", GAME)
