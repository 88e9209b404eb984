"""Helpers with which an agent fills in `fight.choice`."""

from sim.engine.state.codes import NOBODY, Thing
from sim.engine.state.fight import PASS, Fight
from sim.jit.decorators import inlined


@inlined
def choose(fight: Fight, action: int, target: int) -> None:
    choice = fight.choice
    choice.action, choice.target = action, target
    choice.thing, choice.tandem_count, choice.keep = Thing.NONE, 0, False


@inlined
def decline(fight: Fight, ending: int) -> None:
    choose(fight, PASS, NOBODY)
    fight.choice.ending = ending
