"""Starts and ends what a fighter sustains: conditions, zones and summons."""

from sim.engine.effects.conditions import end_condition
from sim.engine.effects.zones import end_zone
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Gone, Log, Loss
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.engine.state.standing import note_gone
from sim.engine.state.sustaining import note_less_sustained
from sim.engine.turns.activations import lose_skills
from sim.jit.decorators import compiled, inlined, seldom


@inlined
def _activation_at_hand(fight: Fight) -> int:
    """The lists that conditions run outside any skill count as one activation in each turn."""
    return -1 - fight.turn_number if fight.finishing == NOTHING else fight.activations[fight.finishing].serial


@seldom
def make_room_to_sustain(book: Book, fight: Fight, who: int) -> bool:
    """Ends what the fighter sustains from another activation. Returns whether it is standing, and so can sustain."""
    fighter = fight.fighters[who]
    if fighter.sustaining != 0 and fighter.sustaining != _activation_at_hand(fight):
        _stop_sustaining(book, fight, who, True)
        let_go(book, fight)
    if fighter.health > 0:
        fighter.sustaining = _activation_at_hand(fight)  # so that the effect itself can break it
    return fighter.health > 0


@seldom
def note_sustained(book: Book, fight: Fight, who: int) -> None:
    """Call this after an effect with `sustain`, which may have come to nothing."""
    fight.fighters[who].sustaining = _activation_at_hand(fight)
    note_less_sustained(book, fight, who)


@seldom
def let_go(book: Book, fight: Fight) -> None:
    """Ends what is sustained by each fighter that has fallen, or has suffered what breaks a Focus."""
    rank = 0
    while rank < book.fighter_count:
        who, rank = fight.order[rank], rank + 1
        if fight.fighters[who].lets_go:
            _stop_sustaining(book, fight, who, False)
            rank = 0  # a summons that it dismissed may have sustained something itself


@compiled
def _stop_sustaining(book: Book, fight: Fight, who: int, for_another: bool) -> None:
    if fight.fighters[who].sustaining != 0:
        log(fight, Log.SUSTAIN, who, NOBODY, NOTHING, 0, for_another, 0)
    fight.fighters[who].sustaining, fight.fighters[who].lets_go = 0, False
    for index in range(fight.zone_count - 1, -1, -1):
        if fight.zones[index].sustained and fight.zones[index].maker == who:
            end_zone(book, fight, index, Gone.UNSUSTAINED)
    for rank in range(book.fighter_count):
        other = fight.order[rank]
        fighter = fight.fighters[other]
        for place in range(fighter.condition_count - 1, -1, -1):
            if fighter.conditions[place].sustainer == who:
                end_condition(book, fight, other, place, Gone.UNSUSTAINED)
        if fighter.sustainer == who:
            fighter.sustainer = NOBODY
            if fighter.health > 0:
                _dismiss(book, fight, other)


@inlined
def _dismiss(book: Book, fight: Fight, who: int) -> None:
    """A summons that is dismissed is neither dead nor fled. It is as if it had not come."""
    fighter = fight.fighters[who]
    fighter.health, fighter.present = 0, False
    note_gone(fight, who)
    log(fight, Log.DISMISS, who, NOBODY, NOTHING, 0, 0, 0)
    lose_skills(book, fight, who, Loss.DISMISSED)
    fight.aftermath_due = True  # it may have had an aura
