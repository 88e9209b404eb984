"""The stack of effect lists waiting to resolve. Compiled code cannot recurse, so nesting lives here."""

from sim.engine.effects.conditions import in_force
from sim.engine.state.book import (
    BEARS_ON_DAMAGED,
    BEARS_ON_HIT,
    BEARS_ON_KILL,
    BEARS_ON_MISS,
    Book,
    EffectList,
    Feature,
)
from sim.engine.state.codes import NOBODY, NOTHING, Fault, Moment
from sim.engine.state.events import fail
from sim.engine.state.fight import FRAMES, HEADROOM, BorneCondition, Fight, Fighter, Frame
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy


@inlined
def open_list(fight: Fight, effects: EffectList, user: int, target: int, credit: int) -> Frame:
    frame = fight.frames[fight.depth]
    fight.depth += 1
    frame.first, frame.effect, frame.end = effects.first, effects.first, effects.end
    frame.cursor = frame.times = frame.repeats = frame.margin = 0
    frame.nth = frame.outer_nth = 1
    frame.user, frame.aimed, frame.target, frame.credit = user, target, target, credit
    frame.condition, frame.bearer = NOTHING, NOBODY
    frame.chained = frame.judged = frame.area = False
    return frame


@compiled
def open_branch(fight: Fight, parent: Frame, effects: EffectList, aimed: int, margin: int, chained: bool) -> None:
    """Opens a list that is nested in an effect, such as `success`, for that effect's recipient."""
    if effects.first < effects.end:
        frame = open_list(fight, effects, parent.user, parent.recipient, parent.credit)
        frame.aimed, frame.margin, frame.condition, frame.chained = aimed, margin, parent.condition, chained
        frame.nth = frame.outer_nth = parent.nth


@inlined
def has_headroom(fight: Fight, who: int) -> bool:
    if fight.depth > FRAMES - HEADROOM:
        fail(fight, Fault.TOO_MANY_LISTS, who)
    return fight.depth <= FRAMES - HEADROOM


@inlined
def has_list(fighter: Fighter, moment: int) -> bool:
    return fighter.features & (Feature.LIST << moment) != 0


@inlined
def _bears_on(moment: int) -> int:
    """The bit of a list that its bearer does to another fighter, or 0 for any other list."""
    hits = BEARS_ON_HIT * (moment == Moment.ON_HIT) + BEARS_ON_DAMAGED * (moment == Moment.ON_DAMAGED)
    return hits + BEARS_ON_MISS * (moment == Moment.ON_MISS) + BEARS_ON_KILL * (moment == Moment.ON_KILL)


@compiled
def open_moment(book: Book, fight: Fight, bearer: int, moment: int, other: int, base: int, judged: bool) -> None:
    """Queues the lists that a fighter's conditions have for this moment, among the frames from `base` up.

    They resolve in the initiative order of their appliers, and the oldest first for one applier.
    """
    fighter = fight.fighters[bearer]
    bit = _bears_on(moment)
    on_a_hit = bit != 0
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        effects = book.conditions[borne.condition].lists[moment]
        if effects.first == effects.end or (moment == Moment.COMBAT_START and borne.innate == 0):
            continue
        if on_a_hit and in_force(book, fight, bearer, borne, other) & bit == 0:
            continue
        order, top = order_of(fight, borne), fight.depth
        make_room(fight, order, base)
        user, target = (bearer, other) if on_a_hit else (borne.applier, bearer)
        frame = open_list(fight, effects, user, target, borne.credit)
        frame.repeats, frame.condition, frame.bearer, frame.order = borne.stacks - 1, borne.condition, bearer, order
        frame.chained, frame.judged = on_a_hit, judged
        fight.depth = top + 1


@inlined
def order_of(fight: Fight, borne: BorneCondition) -> int:
    return (fight.fighters[borne.applier].rank << 48) + borne.began


@inlined
def make_room(fight: Fight, order: int, base: int) -> None:
    """Moves up the frames above `base` that resolve sooner, and leaves `fight.depth` at the gap."""
    while fight.depth > base and fight.frames[fight.depth - 1].order < order:
        copy(fight.frames[fight.depth - 1], fight.frames[fight.depth])
        fight.depth -= 1


@compiled
def set_off(book: Book, fight: Fight, bearer: int, moment: int, other: int, base: int) -> None:
    """Queues the lists that a hit, a miss or a kill triggers. They run even if it also uses up their condition."""
    if fight.fighters[bearer].health > 0 and has_list(fight.fighters[bearer], moment) and has_headroom(fight, bearer):
        open_moment(book, fight, bearer, moment, other, base, False)
        for waiting in range(base, fight.depth):
            fight.frames[waiting].bearer = NOBODY
