"""What it is worth to move a fighter, or to keep it from moving."""

import math

from sim.agents.mind import Mind
from sim.agents.tactical.estimates import average, check_odds
from sim.agents.tactical.footing import delay_of, exposure, gap_at, gap_now, lost_share, moves_for, vigour
from sim.agents.tactical.outlook import LATER, threat_weight, turns_left
from sim.engine.space.geometry import reaches, squared_to
from sim.engine.space.movement import at_ledge, dash_trip, push_line
from sim.engine.space.terrain import begin_trip, slide
from sim.engine.state.book import Book
from sim.engine.state.codes import SLACK, Given
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import active, known_skill
from sim.jit.decorators import compiled, inlined


@inlined
def _stand_off(fight: Fight, mind: Mind, who: int, delay: int, pace: float) -> float:
    """What the fighter loses by starting its turn where the appraisal has it, less the chooser's loss in following."""
    style, own, appraisal = mind.styles[who], mind.styles[fight.chooser], mind.appraisal
    lost = 0.0
    if appraisal.gap > SLACK:
        lost = (
            vigour(fight, mind, who) * lost_share(style, appraisal.gap / pace, delay) * threat_weight(fight, mind, who)
        )
    if fight.fighters[who].stamina < style.worth_saving:
        lost *= 0.6  # it is short of stamina, and some of the time would have gone unused
    side = fight.fighters[who].side
    if (
        appraisal.apart > own.reach + SLACK
        and fight.chooser == fight.turn
        and fight.fighters[fight.chooser].side != side
    ):
        comes = pace * style.feet * max(0, style.turn_ticks - delay) / max(1, style.move_ticks)
        left = appraisal.apart - own.reach - min(appraisal.gap, comes)
        if left > SLACK and (appraisal.gap > SLACK or who == mind.mark):
            lost -= own.threat * lost_share(own, left, 0) / max(1.0, fight.standing[side] / 2)
    return lost


@compiled
def _place(book: Book, fight: Fight, mind: Mind, who: int, x: float, y: float, z: float) -> None:
    """Have the appraisal take the fighter to stand there."""
    appraisal, chooser = mind.appraisal, fight.fighters[fight.chooser]
    appraisal.apart = math.sqrt(squared_to(chooser, x, y, z))
    has_chooser_in_reach = (
        chooser.side != fight.fighters[who].side and appraisal.apart <= mind.styles[who].reach + SLACK
    )
    appraisal.gap = 0.0 if has_chooser_in_reach else gap_at(book, fight, mind, who, x, y, z)
    appraisal.delay = delay_of(fight, mind, who)
    appraisal.stand_off = _stand_off(fight, mind, who, appraisal.delay, 1.0)


@compiled
def of_hampering(book: Book, fight: Fight, mind: Mind, who: int, condition: int, turns: float) -> float:
    """The cost of being slowed or unable to move, which is felt only with no enemy in reach."""
    boon, style, appraisal = mind.boons[condition].of[who], mind.styles[who], mind.appraisal
    if mind.surveying or (boon.delay == 0 and boon.feet == 0):
        return 0.0
    if appraisal.pushed != who:
        _place(book, fight, mind, who, fight.fighters[who].x, fight.fighters[who].y, fight.fighters[who].z)
    pace = max(0.01, 1 + boon.feet / style.feet)
    cost = _stand_off(fight, mind, who, appraisal.delay + boon.delay, pace) - appraisal.stand_off
    cost *= 1.0 if 0 < boon.delay < style.turn_ticks else min(turns, 1.5)
    if boon.delay >= style.turn_ticks and appraisal.gap > SLACK and appraisal.apart <= mind.styles[fight.chooser].reach:
        # However far it has to come, it gets there that many turns later, under fire.
        cost = max(cost, LATER * min(turns, 2.0) * vigour(fight, mind, who) * threat_weight(fight, mind, who))
    if cost > 0:
        appraisal.parts = appraisal.stands_off = True
    return cost + 0.02 * style.threat * (boon.delay > 0 or boon.feet < 0)


@compiled
def of_pushing(book: Book, fight: Fight, mind: Mind, away_from: int, who: int, feet: int) -> float:
    fighter, trip = fight.fighters[who], mind.navigator.trip
    dx, dy, far = push_line(book, fight, away_from, who, feet)
    begin_trip(trip, fighter.x, fighter.y, fighter.z)
    slide(book, trip, dx, dy, far, math.inf)
    appraisal = mind.appraisal
    _place(book, fight, mind, who, fighter.x, fighter.y, fighter.z)
    cost = -appraisal.stand_off
    _place(book, fight, mind, who, trip.x, trip.y, trip.z)
    cost, appraisal.pushed = cost + appraisal.stand_off, who
    pusher, own = fight.fighters[away_from], mind.styles[away_from]
    if pusher.side != fighter.side:
        in_reach = reaches(pusher, trip.x, trip.y, trip.z, own.reach)
        appraisal.parts = appraisal.parts or (feet > 0 and not in_reach)
        if feet < 0 and in_reach and not mind.engaged and away_from == fight.turn:
            # A pull also brings the strikes that there is still time for.
            strikes = min(own.strikes, (fight.ticks_left - appraisal.ticks) // own.strike_ticks)
            cost += strikes * own.threat / own.strikes
            appraisal.prepares = appraisal.stands_off = True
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
        last = fight.standing[fighter.side] == 1 and fighter.side != fight.fighters[fight.chooser].side
        if last and damage < fighter.health and mind.styles[fight.chooser].reach < feet:
            return (grabs - 1) * style.threat  # someone would have to jump down after it
        turns = max(1.0, turns_left(book, fight, mind, who))
    return (1 - grabs) * (damage + style.threat * (turns if style.reach < feet else 0.2))


@compiled
def of_dashing(book: Book, fight: Fight, mind: Mind, who: int, toward: int, feet: int) -> float:
    fighter, style, trip = fight.fighters[who], mind.styles[who], mind.navigator.trip
    dash_trip(book, fight, who, toward, feet, trip)
    saved = moves_for(style, gap_now(book, fight, mind, who))
    saved -= moves_for(style, gap_at(book, fight, mind, who, trip.x, trip.y, trip.z))
    worth = 1.5 * max(-3, min(saved, 3)) * style.threat * style.move_ticks / style.turn_ticks
    wariness = mind.caution * (1.0 if style.outranges or feet < 0 else 0.15)
    worth += wariness * exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[0]
    worth -= wariness * exposure(book, fight, mind, who, trip.x, trip.y, trip.z)[0]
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
