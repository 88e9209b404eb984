"""Runs the lists that losing health triggers: `on_health` at once, and `on_down` after the current list."""

from sim.engine.effects.frames import has_headroom, make_room, open_list, open_moment, order_of
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Fact, Given, Moment
from sim.engine.state.fight import Fight
from sim.jit.decorators import inlined, seldom


@seldom
def open_health_lists(book: Book, fight: Fight) -> None:
    for rank in range(book.fighter_count - 1, -1, -1):
        fighter = fight.fighters[fight.order[rank]]
        if fighter.hurt:
            fighter.hurt = False
            _open_on_health(book, fight, fight.order[rank])
    for rank in range(book.fighter_count):
        who = fight.order[rank]
        if fight.fighters[who].dying and _is_between_lists(fight):
            _open_on_down(book, fight, who)
        fight.aftermath_due = fight.aftermath_due or fight.fighters[who].dying


@inlined
def _is_between_lists(fight: Fight) -> bool:
    if fight.depth == 0:
        return True
    frame = fight.frames[fight.depth - 1]
    return frame.judged and frame.effect == frame.end


@inlined
def _open_on_health(book: Book, fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    percent = fighter.health * 100 // book.builds[fighter.build].facts[Fact.MAX_HEALTH]
    base = fight.depth
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        effects = book.conditions[borne.condition].lists[Moment.ON_HEALTH]
        for index in range(effects.end - 1, effects.first - 1, -1):
            if percent < book.effects[index].below <= borne.lowest and has_headroom(fight, who):
                order, top = order_of(fight, borne), fight.depth
                make_room(fight, order, base)
                frame = open_list(fight, effects, borne.applier, who, borne.credit)
                frame.first, frame.effect, frame.end = index, index, book.effects[index].after
                frame.repeats, frame.condition = borne.stacks - 1, borne.condition
                frame.order, fight.depth = order, top + 1
        borne.lowest = min(borne.lowest, percent)


@inlined
def _open_on_down(book: Book, fight: Fight, who: int) -> None:
    """Falls count toward the activation limit, or two fighters could revive and knock down each other for ever."""
    fighter, base = fight.fighters[who], fight.depth
    fighter.falls = fighter.falls * (fighter.falls_turn == fight.turn_number) + 1
    fighter.dying, fighter.falls_turn = False, fight.turn_number
    if fighter.falls <= book.rules.activation_limit:
        open_moment(book, fight, who, Moment.ON_DOWN, NOBODY, base, False)
    for depth in range(base, fight.depth):
        fight.frames[depth].bearer = NOBODY
        fight.action, fight.actor, fight.given[Given.DEALT] = NOTHING, fight.frames[depth].user, 0
