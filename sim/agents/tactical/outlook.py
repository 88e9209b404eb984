"""How the tactical agent weighs the future, and its own side against the other."""

from sim.agents.mind import Mind
from sim.engine.state.book import Book
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.jit.decorators import compiled, inlined

LATER = 0.85  # what comes on a later turn may never come
FARTHEST = 6.0  # turns ahead
_PACE = 0.5  # of a fighter's threat is felt, once walking, healing and foiling have had their share


@inlined
def health_weight(fight: Fight, mind: Mind, who: int) -> float:
    return mind.caution if fight.fighters[who].side == fight.fighters[fight.chooser].side else 1.0


@inlined
def threat_weight(fight: Fight, mind: Mind, who: int) -> float:
    return 1.0 if fight.fighters[who].side == fight.fighters[fight.chooser].side else mind.caution


@compiled
def horizon(book: Book, fight: Fight, mind: Mind) -> float:
    if mind.horizon == 0:
        mind.horizon = FARTHEST
        for side in range(2):
            first, end = side_of(book, 1 - side)
            mind.pressure[side] = 0.01
            for enemy in range(first, end):
                mind.pressure[side] += _PACE * mind.styles[enemy].threat * (fight.fighters[enemy].health > 0)
            first, end = side_of(book, side)
            health = 0
            for ally in range(first, end):
                health += fight.fighters[ally].health
            # The side being asked gets to act first.
            lead = side == fight.fighters[fight.chooser].side
            mind.horizon = min(mind.horizon, lead + health / mind.pressure[side])
    return mind.horizon


@inlined
def turns_left(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """How many more turns the fighter is likely to get."""
    if mind.surveying:
        return FARTHEST / 3
    fighter, rounds = fight.fighters[who], horizon(book, fight, mind)
    pressure = mind.pressure[fighter.side] * (1.0 if fight.standing[fighter.side] == 1 else 0.6)
    return min(rounds, fighter.health / pressure)
