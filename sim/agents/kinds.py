"""The kinds of agent. This file does not load numba, so `--agent` can be read without it."""

from enum import auto

from sim.jit.records import Code


class Agent(Code):
    TACTICAL = 0
    SCRIPTED = auto()
    RANDOM = auto()
    CASUAL = auto()
    SEARCH = auto()
