"""Filling in `fight.choice`."""

from sim.combat.codes import NOBODY, Thing
from sim.combat.state import PASS, Fight
from sim.compiled.decorators import inlined


@inlined
def choose(fight: Fight, action: int, target: int) -> None:
    choice = fight.choice
    choice.action, choice.target = action, target
    choice.thing, choice.tandem_count, choice.keep = Thing.NONE, 0, False


@inlined
def decline(fight: Fight, ending: int) -> None:
    choose(fight, PASS, NOBODY)
    fight.choice.ending = ending
