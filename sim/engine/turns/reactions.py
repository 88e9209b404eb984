"""Raises offers to react, and finds the next fighter to ask about one."""

from sim.engine.space.geometry import reaches, within
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Aim, Decision, Fault, Given, Occasion, Travel, Trigger
from sim.engine.state.events import fail
from sim.engine.state.fight import OFFERS, Fight, Offer
from sim.engine.state.standing import after, upright_ranks
from sim.engine.turns.activations import active, find_active, is_listed
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit, rarely

ON_ACTIVATION = Trigger.TARGETED | Trigger.ALLY_TARGETED | Trigger.ENEMY_ACTIVATES | Trigger.ENEMY_LEAVES


@compiled
def raise_offer(fight: Fight, occasion: int, actor: int, subject: int, action: int, activation: int) -> None:
    if fight.offer_count == OFFERS:
        fail(fight, Fault.TOO_MANY_SKILLS, actor)
        return
    offer = fight.offers[fight.offer_count]
    fight.offer_count += 1
    offer.occasion, offer.actor, offer.subject = occasion, actor, subject
    offer.action, offer.activation, offer.serial, offer.unasked = action, activation, fight.serial, -1


@compiled
def put_earliest_first(fight: Fight, first: int) -> None:
    """Reverses the offers from `first` on. They form a stack, but those of one instant go in the order they arose."""
    last = fight.offer_count - 1
    while first < last:
        one, other = fight.offers[first], fight.offers[last]
        one.occasion, other.occasion = other.occasion, one.occasion
        one.actor, other.actor = other.actor, one.actor
        one.subject, other.subject = other.subject, one.subject
        one.action, other.action = other.action, one.action
        first, last = first + 1, last - 1


@inlined
def open_offer(fight: Fight) -> Offer:
    return fight.offers[fight.offer_count - 1]


@inlined
def has_open_offer(fight: Fight) -> bool:
    return fight.offer_count > 0 and open_offer(fight).serial >= fight.halt


@compiled
def ask_next(book: Book, fight: Fight) -> bool:
    """Makes the next fighter that could react to the open offer the chooser. Closes the offer if there is none."""
    offer = open_offer(fight)
    waiting, fight.given[Given.MARGIN] = offer.unasked & _concerned(fight, offer), 0
    while waiting != 0:
        who, offer.unasked = fight.order[lowest_bit(waiting)], after(lowest_bit(waiting))
        waiting &= waiting - 1
        fighter = fight.fighters[who]
        build = book.builds[fighter.build]
        if fighter.busy > 0 and not build.overlaps:
            continue
        if offer.occasion == Occasion.ANYTIME:
            fight.decision, fight.chooser = Decision.ANYTIME, who
            return True
        if fighter.reactions < book.rules.reactions_per_round:
            fight.triggers = build.triggers & _triggers_for(book, fight, offer, who)
            if fight.triggers != 0:
                fight.decision, fight.chooser = Decision.REACTION, who
                if rarely(offer.occasion == Occasion.HIT):
                    fight.given[Given.MARGIN] = active(fight, find_active(fight, offer.activation)).margin
                return True
    fight.offer_count -= 1
    return False


@inlined
def _concerned(fight: Fight, offer: Offer) -> int:
    """A bit for the rank of each fighter that might react to the offer."""
    if offer.occasion == Occasion.ANYTIME:
        return upright_ranks(fight) & fight.anytime_ranks & ~(1 << fight.turn_rank)
    if offer.occasion != Occasion.ACTIVATION and offer.occasion != Occasion.HIT:
        return upright_ranks(fight) & fight.reacting_ranks
    if find_active(fight, offer.activation) == NOTHING:
        return 0
    return fight.upright_ranks[1 - fight.fighters[offer.actor].side] & fight.reacting_ranks


@inlined
def _triggers_for(book: Book, fight: Fight, offer: Offer, who: int) -> int:
    side = fight.fighters[who].side
    friend = offer.subject != NOBODY and offer.subject != who and fight.fighters[offer.subject].side == side
    if offer.occasion == Occasion.DAMAGED:
        return Trigger.DAMAGED * (offer.subject == who)
    if offer.occasion == Occasion.HIT:
        return Trigger.HIT * (offer.subject == who)
    if offer.occasion == Occasion.ALLY_DOWN:
        return Trigger.ALLY_DOWN * friend
    if offer.occasion == Occasion.HELP_REQUESTED:
        return Trigger.HELP_REQUESTED * friend
    triggers = Trigger.ENEMY_ACTIVATES + Trigger.TARGETED * (offer.subject == who) + Trigger.ALLY_TARGETED * friend
    if book.actions[offer.action].travel != Travel.NONE and _leaves(book, fight, offer, who):
        triggers += Trigger.ENEMY_LEAVES
    return triggers


@compiled
def _leaves(book: Book, fight: Fight, offer: Offer, who: int) -> bool:
    fighter, mover, melee = fight.fighters[who], fight.fighters[offer.actor], book.rules.melee_range
    stays = reaches(fighter, mover.trip.x, mover.trip.y, mover.trip.z, melee)
    if active(fight, find_active(fight, offer.activation)).in_move:
        # The Move has already offered this reaction, unless it is only the Jump that takes the mover out of reach.
        return (
            stays
            and not reaches(fighter, mover.leap.x, mover.leap.y, mover.leap.z, melee)
            and within(fighter, mover, melee)
        )
    return not stays and within(fighter, mover, melee)


@inlined
def answers(book: Book, fight: Fight, action: Action) -> bool:
    """Whether the action suits the current decision: a skill for its turn, an Anytime skill, or a matching reaction."""
    if fight.decision == Decision.TURN:
        return action.is_action
    if fight.decision == Decision.ANYTIME:
        return action.anytime
    if action.trigger & fight.triggers == 0:
        return False
    provoking = open_offer(fight).action
    return action.against == NOTHING or (provoking != NOTHING and is_listed(book.actions[provoking], action.against))


@compiled
def reaction_target(fight: Fight, action: Action) -> int:
    """A reaction has no choice of target: the fighter who caused the trigger, or the ally concerned."""
    offer = open_offer(fight)
    if action.aim == Aim.NOBODY:
        return NOBODY
    if action.aim == Aim.ENEMY:
        return offer.actor
    if action.aim == Aim.FALLEN_ALLY:
        return offer.subject
    concerns_ally = action.trigger == Trigger.ALLY_TARGETED or action.trigger == Trigger.HELP_REQUESTED
    return offer.subject if concerns_ally and action.aim != Aim.SELF else fight.chooser
