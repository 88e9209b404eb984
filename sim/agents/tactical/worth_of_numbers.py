"""What it is worth to change who is in the fight, or who takes its blows."""

import math

from sim.agents.mind import Mind
from sim.agents.tactical.footing import gap_at, lost_share
from sim.agents.tactical.outlook import horizon
from sim.engine.space.geometry import distance
from sim.engine.state.book import Book, PackedEffect
from sim.engine.state.codes import NOBODY, Fact
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.arrivals import vacancy
from sim.jit.decorators import compiled, inlined, seldom

KILL = 1.25  # a fallen fighter is worth this many of its turns


@compiled
def _of_joining(book: Book, fight: Fight, mind: Mind, who: int, health: float, beside: int) -> float:
    """A newcomer either strikes for the rest of the fight or draws blows, and the enemy picks which."""
    style, spot = mind.styles[who], fight.fighters[beside]
    turns = max(0.5, horizon(book, fight, mind) - 0.5)
    turns -= min(turns / 2, lost_share(style, gap_at(book, fight, mind, who, spot.x, spot.y, spot.z), 0))
    return min(style.threat * turns, 1.2 * health + style.threat * 0.75) + 0.15 * health


@seldom
def of_summoning(book: Book, fight: Fight, mind: Mind, effect: PackedEffect, user: int, beside: int) -> float:
    who = NOBODY if mind.surveying else vacancy(book, fight, fight.fighters[user].side, effect.condition)
    if who == NOBODY:
        return 0.0
    health = book.builds[effect.condition].facts[Fact.MAX_HEALTH]
    return book.formulas[effect.amount].plus * _of_joining(book, fight, mind, who, health, beside)


@seldom
def of_reviving(book: Book, fight: Fight, mind: Mind, who: int, health: float) -> float:
    if mind.surveying or fight.fighters[who].health > 0 or health <= 0:
        return 0.0
    most = book.builds[fight.fighters[who].build].facts[Fact.MAX_HEALTH]
    return _of_joining(book, fight, mind, who, min(health, most), who) + mind.styles[who].threat / 2


@inlined
def _frailty(fight: Fight, mind: Mind, who: int, other: int) -> float:
    """How much more a point of health matters to the one than to the other, within limits."""
    one = (mind.styles[who].threat + 1) / max(1, fight.fighters[who].health)
    return math.sqrt(max(0.4, min(2.5, one * max(1, fight.fighters[other].health) / (mind.styles[other].threat + 1))))


@seldom
def of_redirecting(fight: Fight, mind: Mind, user: int) -> float:
    if mind.surveying:
        return 0.4 * mind.incoming
    if mind.victim == NOBODY:
        return 0.0
    frailty = _frailty(fight, mind, mind.victim, user)
    return mind.incoming * frailty - mind.incoming_on_me / frailty


@seldom
def of_taunting(book: Book, fight: Fight, mind: Mind, user: int, who: int) -> float:
    """For each turn that `who` must spend on the user, rather than on the best of the user's allies."""
    enemy, style = fight.fighters[who], mind.styles[who]
    first, end = side_of(book, 1 - enemy.side)
    drawn = worst = 0.0
    for ally in range(first, end):
        if fight.fighters[ally].health > 0:
            share = 1 - 0.8 * lost_share(style, distance(enemy, fight.fighters[ally]) - style.reach, 0)
            harm = mind.outputs[who].against[ally] * share * _frailty(fight, mind, ally, user)
            drawn, worst = harm if ally == user else drawn, max(worst, harm)
    return worst - drawn
