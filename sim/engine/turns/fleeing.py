"""How a fighter leaves the fight when its `flee_if` holds."""

from sim.engine.dice.evaluator import value
from sim.engine.effects.resolver import check_outcome, resolve
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Log, Loss
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.engine.state.standing import note_gone
from sim.engine.state.sustaining import note_less_sustained
from sim.engine.turns.activations import lose_skills
from sim.jit.decorators import seldom


@seldom
def try_to_flee(book: Book, fight: Fight, who: int) -> bool:
    """Tests `flee_if` as the fighter's turn starts, and returns whether it has fled, which ends that turn."""
    fighter = fight.fighters[who]
    if value(book, fight, book.builds[fighter.build].flee_if, who, who) == 0:
        return False
    fighter.fled_with, fighter.health = fighter.health, 0
    fighter.turns_ended += 1
    note_gone(fight, who)
    log(fight, Log.FLEE, who, NOBODY, NOTHING, 0, 0, 0)
    lose_skills(book, fight, who, Loss.FLED)
    note_less_sustained(book, fight, fighter.sustainer)
    fight.aftermath_due = True
    resolve(book, fight)
    check_outcome(book, fight)
    return True
