"""What one effect is worth, in points of health, to the side of the fighter that gets it."""

import math

from sim.agents.estimates import average, check_odds
from sim.agents.footing import exposure, gap_at, gap_now, lost_share, moves_for, side_of
from sim.agents.mind import Mind
from sim.combat.activations import active, known_skill
from sim.combat.book import Book, Effect
from sim.combat.codes import NOTHING, Does, Fact, Given, Until
from sim.combat.formulas import place_of
from sim.combat.movement import at_ledge, dash_trip, push_line
from sim.combat.space import distance, squared_to
from sim.combat.state import Fight
from sim.combat.terrain import begin_trip, slide
from sim.compiled.decorators import compiled, inlined

LATER = 0.85  # what comes on a later turn may never come
FARTHEST = 4.0  # turns ahead


@compiled
def horizon(book: Book, fight: Fight, mind: Mind) -> float:
    if mind.horizon == 0:
        mind.horizon = FARTHEST
        for side in range(2):
            first, end = side_of(book, 1 - side)
            mind.pressure[side] = 0.01
            for enemy in range(first, end):
                mind.pressure[side] += mind.styles[enemy].threat * (fight.fighters[enemy].health > 0)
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
        return FARTHEST / 2
    fighter, rounds = fight.fighters[who], horizon(book, fight, mind)
    pressure = mind.pressure[fighter.side] * (1.0 if fight.standing[fighter.side] == 1 else 0.6)
    return min(rounds, fighter.health / pressure)


@inlined
def _rest_of_turn(fight: Fight, mind: Mind, who: int) -> float:
    if who != fight.turn or not mind.engaged:
        return 0.0
    return max(0, fight.ticks_left - mind.appraisal.ticks) / mind.styles[who].turn_ticks


@compiled
def _danger(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """Protection is worth more to a fighter that enemies can get at, and that is hurt."""
    fighter = fight.fighters[who]
    hits = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[1]
    hurt = 1 - fighter.health / book.builds[fighter.build].facts[Fact.MAX_HEALTH]
    return (0.5 + min(1.0, hits / max(0.1, mind.styles[who].hits_taken)) / 2) * (1 + hurt)


@compiled
def _over_time(book: Book, fight: Fight, mind: Mind, who: int, condition: int, until: int, turns: float) -> float:
    """One stack of a condition, from now until it ends."""
    boon, style = mind.boons[condition].of[who], mind.styles[who]
    if boon.offence == 0 and boon.guard == 0 and boon.turn_start == 0 and boon.turn_end == 0:
        return 0.0
    life, now = turns_left(book, fight, mind, who), _rest_of_turn(fight, mind, who)
    own_turns = starts = ends = rounds = min(turns, life) if until == Until.TURNS else life
    if until == Until.USED:
        return LATER * (boon.offence / max(1.0, style.hits) + boon.guard / max(1.0, style.hits_taken))
    if until == Until.TURN_START:
        own_turns, starts, ends, rounds = 0.0, 1.0, 0.0, 1.0
    elif until == Until.TURN_END:
        own_turns = starts = ends = rounds = 0.0 if who == fight.turn else 1.0
    if who == fight.turn:
        ends += 1
    elif fight.fighters[who].side != mind.appraisal.side:
        rounds += 0.5
    lists = boon.turn_start * starts + boon.turn_end * ends
    if mind.surveying:
        return lists
    if boon.guard > 0:
        rounds *= _danger(book, fight, mind, who)
    return boon.offence * now + LATER * (boon.offence * own_turns + boon.guard * rounds + lists)


@compiled
def _hampered(book: Book, fight: Fight, mind: Mind, who: int, condition: int, turns: float) -> float:
    """The cost of being slowed or unable to move, which is felt only with no enemy in reach."""
    boon, style = mind.boons[condition].of[who], mind.styles[who]
    if mind.surveying or not (boon.roots or boon.feet != 0):
        return 0.0
    gap = mind.appraisal.gap if mind.appraisal.gap >= 0 else gap_now(book, fight, mind, who)
    chooser = mind.styles[fight.chooser]
    if chooser.outranges and fight.fighters[who].side != fight.fighters[fight.chooser].side:
        gap = max(gap, chooser.feet)
    if not boon.roots:
        slowed = gap * style.feet / max(0.1, style.feet + boon.feet)
        return style.threat * (lost_share(style, slowed, 0) - lost_share(style, gap, 0)) * min(turns, 1.5)
    if moves_for(style, gap) == 0:
        return 0.02 * style.threat
    anyway = lost_share(style, gap, 0)
    if boon.cure_ticks > 0:
        return style.threat * max(0.1, lost_share(style, gap, boon.cure_ticks) - anyway)
    return style.threat * (1 - anyway / 2) * min(turns, 1.5)


@compiled
def of_applying(book: Book, fight: Fight, mind: Mind, who: int, condition: int, until: int, turns: float) -> float:
    fighter = fight.fighters[who]
    place = place_of(fighter, condition)
    worth = _over_time(book, fight, mind, who, condition, until, turns)
    if place == NOTHING or mind.surveying:
        return worth - _hampered(book, fight, mind, who, condition, turns if until == Until.TURNS else 1.0)
    borne = fighter.conditions[place]
    if borne.stacks < book.conditions[condition].stacks:
        return worth
    if borne.until != Until.TURNS or until == Until.USED:
        return 0.0
    # Only the turns that renewing it adds count.
    added = worth - _over_time(book, fight, mind, who, condition, Until.TURNS, borne.ends - fighter.turns_started)
    return added * borne.stacks if added * worth > 0 else 0.0


@compiled
def of_removing(book: Book, fight: Fight, mind: Mind, who: int, condition: int) -> float:
    fighter = fight.fighters[who]
    place = place_of(fighter, condition)
    if place == NOTHING or fighter.conditions[place].stacks == fighter.conditions[place].innate:
        return 0.0
    borne = fighter.conditions[place]
    worth = (borne.innate - borne.stacks) * _over_time(
        book, fight, mind, who, condition, borne.until, borne.ends - fighter.turns_started
    )
    if mind.boons[condition].of[who].roots:
        stranded = moves_for(mind.styles[who], gap_now(book, fight, mind, who)) > 0
        worth += (1 + mind.styles[who].threat) * (0.6 if stranded else 0.05)
    return worth


@compiled
def of_adjusting(book: Book, fight: Fight, mind: Mind, who: int, does: int, amount: float) -> float:
    fighter, style = fight.fighters[who], mind.styles[who]
    facts = book.builds[fighter.build].facts
    if does == Does.HEAL:
        most = facts[Fact.MAX_HEALTH]
        if mind.surveying:
            return 0.7 * amount
        # Health matters more the less of it is left, and what would spill over is wasted.
        healed = min(amount, most - fighter.health)
        return max(0.0, healed - (amount - healed) / 2) * (1.35 - fighter.health / most)
    if does == Does.STAMINA:
        room = facts[Fact.MAX_STAMINA] if mind.surveying else facts[Fact.MAX_STAMINA] - fighter.stamina
        useful = style.worth_saving + (style.budget if who == fight.turn or mind.surveying else 0)
        after = fighter.stamina + max(-fighter.stamina, min(amount, room))
        return style.price * (amount if mind.surveying else min(after, useful) - min(fighter.stamina, useful))
    if does == Does.MORALE:
        limit = book.rules.morale_limit
        change = max(-limit, min(fighter.morale + amount, limit)) - fighter.morale
        return change * style.morale * (LATER * turns_left(book, fight, mind, who) + _rest_of_turn(fight, mind, who))
    if who == fight.turn and amount > 0 and not (mind.engaged and fighter.stamina > style.strike_stamina):
        return 0.0
    return max(-style.turn_ticks, amount) * style.threat / style.turn_ticks


@inlined
def in_time(mind: Mind, halts: bool, ticks: int) -> float:
    """The chance that a reaction finishes before the skill that provoked it."""
    return 1.0 if halts or ticks < mind.provoking_ticks else mind.wins_ties if ticks == mind.provoking_ticks else 0.0


@compiled
def of_interrupting(book: Book, fight: Fight, mind: Mind, who: int, halts: bool) -> float:
    if mind.surveying:
        return -mind.incoming * in_time(mind, halts, mind.appraisal.ticks)
    lost = 0.0
    for place in range(fight.active_count):
        activation = active(fight, place)
        first = (
            activation.remaining + (fight.fighters[fight.chooser].rank < fight.fighters[who].rank)
            > mind.appraisal.ticks
        )
        if activation.user == who and (halts or activation.carried_over or first):
            lost += mind.typical[known_skill(fight, who, book.actions[activation.action])]
    return -lost


@compiled
def of_pushing(book: Book, fight: Fight, mind: Mind, away_from: int, who: int, feet: int) -> float:
    fighter, style, trip = fight.fighters[who], mind.styles[who], mind.trip
    dx, dy, far = push_line(book, fight, away_from, who, feet)
    begin_trip(trip, fighter.x, fighter.y, fighter.z)
    slide(book, trip, dx, dy, far, math.inf)
    before, after = gap_now(book, fight, mind, who), gap_at(book, fight, mind, who, trip.x, trip.y, trip.z)
    mind.appraisal.gap = after
    cost = LATER * style.threat * (lost_share(style, after, 0) - lost_share(style, before, 0))
    pusher, own = fight.fighters[away_from], mind.styles[away_from]
    if pusher.side != fighter.side:
        # The pusher has to follow a target that will not come back to it, and is spared the walk by a pull.
        gap = math.sqrt(squared_to(pusher, trip.x, trip.y, trip.z)) - own.reach
        if after == 0 or feet < 0:
            cost -= own.threat * (lost_share(own, gap, 0) - lost_share(own, distance(pusher, fighter) - own.reach, 0))
        mind.appraisal.parts = mind.appraisal.parts or (feet > 0 and moves_for(own, gap) > 0)
    if trip.fallen > 0:
        cost += _of_falling(book, fight, mind, who, trip.fallen)
    for place in range(fight.active_count):
        action = book.actions[active(fight, place).action]
        if active(fight, place).user == who and action.focus:
            cost += mind.typical[known_skill(fight, who, action)]
    return -cost


@compiled
def _of_falling(book: Book, fight: Fight, mind: Mind, who: int, feet: float) -> float:
    fighter, style = fight.fighters[who], mind.styles[who]
    build = book.builds[fighter.build]
    grabs, _, _ = check_odds(book, fight, who, who, build.grab_check, build.ledge_dc, 0.0, False)
    fight.given[Given.FEET] = int(feet)
    damage = min(fighter.health, average(book, fight, build.fall_damage, who, who))
    turns = 0.3 if feet <= build.safe_drop else 1.0
    if feet > average(book, fight, build.climb_feet, who, who):
        turns = max(1.0, turns_left(book, fight, mind, who))
    return (1 - grabs) * (damage + style.threat * (turns if style.reach < feet else 0.2))


@compiled
def of_dashing(book: Book, fight: Fight, mind: Mind, who: int, toward: int, feet: int) -> float:
    fighter, style, trip = fight.fighters[who], mind.styles[who], mind.trip
    dash_trip(book, fight, who, toward, feet, trip)
    saved = moves_for(style, gap_now(book, fight, mind, who))
    saved -= moves_for(style, gap_at(book, fight, mind, who, trip.x, trip.y, trip.z))
    worth = max(-3, min(saved, 3)) * style.threat * style.move_ticks / style.turn_ticks
    if style.outranges or feet < 0:
        worth += exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[0]
        worth -= exposure(book, fight, mind, who, trip.x, trip.y, trip.z)[0]
    mind.appraisal.parts = mind.appraisal.parts or saved < 0 or feet < 0
    mind.appraisal.prepares = mind.appraisal.prepares or saved > 0
    fighter.x, fighter.y, fighter.z = trip.x, trip.y, trip.z
    return worth


@compiled
def of_lifting(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    style, top = mind.styles[who], fight.shove
    if not at_ledge(book, fight, who) or gap_at(book, fight, mind, who, top.x, top.y, top.z) >= gap_now(
        book, fight, mind, who
    ):
        return 0.0
    return 1 + style.threat * book.rules.climb_ticks / style.turn_ticks


@compiled
def of_effect(
    book: Book, fight: Fight, mind: Mind, effect: Effect, user: int, who: int, target: int, halts: bool
) -> float:
    """Any effect but damage, checks and clashes."""
    amount = average(book, fight, effect.amount, user, target)
    if effect.does == Does.APPLY:
        return of_applying(book, fight, mind, who, effect.condition, effect.until, amount)
    if effect.does <= Does.SECONDS:
        return of_adjusting(book, fight, mind, who, effect.does, amount)
    if effect.does == Does.INTERRUPT:
        return of_interrupting(book, fight, mind, who, halts)
    if mind.surveying:
        return 0.0
    if effect.does == Does.REMOVE:
        return of_removing(book, fight, mind, who, effect.condition)
    if effect.does == Does.PUSH:
        return of_pushing(book, fight, mind, target if who == user else user, who, int(amount))
    if effect.does == Does.DASH:
        return of_dashing(book, fight, mind, user, target, int(amount))
    return of_lifting(book, fight, mind, who) if effect.does == Does.LIFT else 0.0
