"""The roll to hit, made once for each fighter that the finishing skill reaches."""

from sim.engine.effects.checks import check, clash
from sim.engine.state.book import FORMULA_ZERO, Book
from sim.engine.state.codes import NOBODY, Log, Miss, Test, ToHit
from sim.engine.state.events import log
from sim.engine.state.fight import Activation, Fight, TargetList
from sim.engine.turns.activations import known_skill
from sim.jit.decorators import compiled, inlined, seldom


@seldom
def miss(book: Book, fight: Fight, who: int, why: int) -> None:
    activation, fighter = fight.activations[fight.finishing], fight.fighters[who]
    if fighter.tried != activation.serial:
        fighter.natural = 0
    fighter.tried, fighter.struck = activation.serial, False
    credit = known_skill(fight, activation.user, book.actions[activation.action])
    log(fight, Log.MISS, activation.user, who, credit, 0, why, 0)


@inlined
def _wants_natural(book: Book, fight: Fight, activation: Activation, who: int) -> bool:
    wanted = book.actions[activation.action].reads_natural
    for tandem in range(activation.tandem_count):
        wanted = wanted or book.actions[activation.tandems[tandem]].reads_natural
    return (
        wanted
        or (fight.fighters[activation.user].condition_bits | fight.fighters[who].condition_bits)
        & book.natural_conditions
        != 0
    )


@compiled
def strikes(book: Book, fight: Fight, who: int) -> bool:
    """Whether the finishing skill hits this fighter. It rolls only the first time that it is asked."""
    activation, fighter = fight.activations[fight.finishing], fight.fighters[who]
    user, action = activation.user, book.actions[activation.action]
    if fighter.tried == activation.serial:
        return fighter.struck
    if who == user or not action.rolls_to_hit:
        return True
    if book.rules.to_hit == ToHit.AUTOMATIC and not _wants_natural(book, fight, activation, who):
        return True
    credit, hit = known_skill(fight, user, action), True
    if book.rules.to_hit == ToHit.CHECK:
        hit = check(book, fight, user, who, action.to_hit, action.evade, 0, credit, Test.TO_HIT) >= 0
    elif book.rules.to_hit == ToHit.CLASH:
        hit, _ = clash(book, fight, user, who, action.to_hit, action.evade, 0, credit, Test.TO_HIT)
    else:
        check(book, fight, user, who, action.to_hit, FORMULA_ZERO, 0, credit, Test.NATURAL)
    fighter.tried, fighter.struck, fighter.natural = activation.serial, hit, fight.natural
    if not hit:
        miss(book, fight, who, Miss.ROLL)
    return hit


@seldom
def drop_missed(book: Book, fight: Fight, in_area: TargetList, allies_too: bool) -> None:
    """Rolls to hit each fighter in an area, and replaces those missed by NOBODY."""
    side = fight.fighters[fight.activations[fight.finishing].user].side
    for place in range(in_area.count):
        who = in_area.fighters[place]
        if (allies_too or fight.fighters[who].side != side) and not strikes(book, fight, who):
            in_area.fighters[place] = NOBODY
