"""The roll to hit, made once for each fighter that the finishing skill reaches."""

from sim.engine.dice.evaluator import gather, value
from sim.engine.effects.checks import check, clash
from sim.engine.effects.conditions import use_up
from sim.engine.effects.frames import set_off
from sim.engine.state.book import BEARS_ON_MISS, FORMULA_ZERO, Book
from sim.engine.state.codes import NOBODY, NOTHING, Given, Log, Miss, Moment, Purpose, Test, ToHit
from sim.engine.state.events import log
from sim.engine.state.fight import Activation, Fight, TargetList
from sim.engine.turns.activations import known_skill
from sim.jit.decorators import compiled, inlined, seldom


@seldom
def miss(book: Book, fight: Fight, who: int, why: int) -> None:
    activation, fighter = fight.activations[fight.finishing], fight.fighters[who]
    if fighter.tried != activation.serial:
        fighter.natural = activation.natural * (activation.has_hit and who == activation.target)
    fighter.tried, fighter.struck = activation.serial, False
    credit = known_skill(fight, activation.user, book.actions[activation.action])
    log(fight, Log.MISS, activation.user, who, credit, 0, why, 0)
    if why == Miss.ROLL or why == Miss.FOILED:
        set_off(book, fight, activation.user, Moment.ON_MISS, who, fight.depth)
        use_up(book, fight, activation.user, BEARS_ON_MISS, who)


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
    credit, won, margin = known_skill(fight, user, action), True, 0
    if book.rules.to_hit == ToHit.CHECK:
        margin = check(book, fight, user, who, action.to_hit, action.evade, 0, credit, Test.TO_HIT)
        won = margin >= 0
    elif book.rules.to_hit == ToHit.CLASH:
        won, margin = clash(book, fight, user, who, action.to_hit, action.evade, 0, credit, Test.TO_HIT)
    else:
        check(book, fight, user, who, action.to_hit, FORMULA_ZERO, 0, credit, Test.NATURAL)
    activation.margin = margin
    return _judge(book, fight, activation, who, fight.natural, won)


@inlined
def _judge(book: Book, fight: Fight, activation: Activation, who: int, natural: int, won: bool) -> bool:
    """Whether a roll hits. `won` says so, unless the game has its own `rules.hits_if`."""
    fighter = fight.fighters[who]
    fighter.tried, fighter.natural = activation.serial, natural
    if book.rules.hits_if != NOTHING:
        outer, fight.given[Given.MARGIN] = fight.given[Given.MARGIN], activation.margin
        won = value(book, fight, book.rules.hits_if, activation.user, who) != 0
        fight.given[Given.MARGIN] = outer  # an effect with an area rolls to hit in the middle of a list
    fighter.struck = won
    if not won:
        miss(book, fight, who, Miss.ROLL)
    return won


@inlined
def _fixed_dc(book: Book, fight: Fight, activation: Activation) -> int:
    """The number to reach to hit the skill's target, without its dice. It is 0 unless those are simply added."""
    action, start = book.actions[activation.action], fight.pool_size
    if not action.rolls_to_hit or book.rules.to_hit != ToHit.CHECK or book.formulas[action.evade].nests_dice:
        return 0
    flat = gather(book, fight, action.evade, activation.user, activation.target, activation.user, Purpose.OTHER)
    fight.pool_size = start
    return flat


@seldom
def hold_the_hit(book: Book, fight: Fight, activation: Activation) -> None:
    """Keeps the roll that has hit the skill's target, while that fighter reacts."""
    target = fight.fighters[activation.target]
    rolled = target.tried == activation.serial
    activation.has_hit, activation.natural, activation.margin = (
        True,
        target.natural * rolled,
        activation.margin * rolled,
    )
    activation.dc = _fixed_dc(book, fight, activation)


@seldom
def still_strikes(book: Book, fight: Fight, activation: Activation) -> bool:
    """Whether a hit that was held still hits, since the reaction may have raised the number to reach."""
    who, action = activation.target, book.actions[activation.action]
    raised = _fixed_dc(book, fight, activation) - activation.dc
    if raised == 0:
        fighter = fight.fighters[who]
        fighter.tried, fighter.natural, fighter.struck = activation.serial, activation.natural, True
        return True
    activation.margin -= raised
    use_up(book, fight, who, book.formulas[action.evade].target_reads, activation.user)
    return _judge(book, fight, activation, who, activation.natural, activation.margin >= 0)


@seldom
def drop_missed(book: Book, fight: Fight, in_area: TargetList, allies_too: bool) -> None:
    """Rolls to hit each fighter in an area, and replaces those missed by NOBODY."""
    side = fight.fighters[fight.activations[fight.finishing].user].side
    for place in range(in_area.count):
        who = in_area.fighters[place]
        if (allies_too or fight.fighters[who].side != side) and not strikes(book, fight, who):
            in_area.fighters[place] = NOBODY
