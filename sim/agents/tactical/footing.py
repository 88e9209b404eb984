"""What standing somewhere is worth: how much of a turn goes on closing the distance."""

import math

from sim.agents.mind import Mind, Style
from sim.engine.effects.conditions import taunter
from sim.engine.space.geometry import squared_to
from sim.engine.state.book import Book, Feature
from sim.engine.state.codes import NOBODY, NOTHING, SLACK
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.jit.decorators import compiled, inlined
from sim.jit.records import either, lowest_bit


@inlined
def starters_of(book: Book, side: int) -> tuple[int, int]:
    """A side without those that it may summon."""
    first = side_of(book, side)[0]
    return first, first + book.starters[side]


@inlined
def moves_for(style: Style, gap: float) -> int:
    if gap <= SLACK:
        return 0
    return 1000 if style.move == NOTHING else math.ceil((gap - SLACK) / style.feet)


@compiled
def lost_share(style: Style, gap: float, extra_ticks: int) -> float:
    """The share of a turn's strikes that a fighter loses by first crossing `gap` feet."""
    moves = moves_for(style, gap)
    if moves == 0:
        return 0.0
    by_time = (style.turn_ticks - extra_ticks - moves * style.move_ticks) // style.strike_ticks
    by_stamina = (style.budget - moves * style.move_stamina) / style.strike_stamina
    return 1 - max(0.0, min(by_time, by_stamina, style.strikes)) / style.strikes


@inlined
def delay_of(fight: Fight, mind: Mind, who: int) -> int:
    """The ticks that the fighter's conditions cost it before it can move at all."""
    fighter, ticks = fight.fighters[who], 0
    for place in range(fighter.condition_count if fighter.features & Feature.FORBIDS else 0):
        ticks += mind.boons[fighter.conditions[place].condition].of[who].delay
    return ticks


@inlined
def vigour(fight: Fight, mind: Mind, who: int) -> float:
    """The fighter's threat, as its conditions leave it."""
    fighter, threat = fight.fighters[who], mind.styles[who].threat
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        threat += (borne.stacks - borne.innate) * mind.boons[borne.condition].of[who].offence
    return max(0.0, threat)


@inlined
def take_stance(book: Book, style: Style, index: int, share: float) -> None:
    action = book.actions[index]
    style.share, style.reach = share, action.reach
    style.strike_ticks, style.strike_stamina = max(1, min(action.ticks, style.turn_ticks)), max(1, action.stamina)
    style.strikes = max(1, min(style.turn_ticks // style.strike_ticks, style.budget // style.strike_stamina))


@compiled
def gap_at(book: Book, fight: Fight, mind: Mind, who: int, x: float, y: float, z: float) -> float:
    """How far from having an enemy in reach the fighter would be, there."""
    first, end = side_of(book, 1 - fight.fighters[who].side)
    least = math.inf
    for other in range(first, end):
        enemy = fight.fighters[other]
        least = min(least, either(enemy.health > 0, squared_to(enemy, x, y, z), math.inf))
    return max(0.0, math.sqrt(least) - mind.styles[who].reach)


@inlined
def gap_now(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    fighter = fight.fighters[who]
    return gap_at(book, fight, mind, who, fighter.x, fighter.y, fighter.z)


@compiled
def exposure(book: Book, fight: Fight, mind: Mind, who: int, x: float, y: float, z: float) -> tuple[float, float]:
    """The damage and the hits that the fighter can expect there before its next turn."""
    side = fight.fighters[who].side
    enemies, damage, hits = fight.upright[1 - side], 0.0, 0.0
    allies, allies_end = side_of(book, side)
    while enemies != 0:
        other, enemies = lowest_bit(enemies), enemies & (enemies - 1)
        enemy, style = fight.fighters[other], mind.styles[other]
        bound = taunter(book, fight, other)
        if bound != NOBODY and bound != who:
            continue
        apart = math.sqrt(squared_to(enemy, x, y, z))
        share = 1 - lost_share(style, apart - style.reach, delay_of(fight, mind, other))
        if share == 0:
            continue
        # It spreads its attention over whoever it can get to as easily.
        rivals, near = 1, max(apart, style.reach) + SLACK
        for index in range(allies, allies_end if bound == NOBODY else allies):
            ally = fight.fighters[index]
            rivals += (index != who) & (ally.health > 0) & (squared_to(enemy, ally.x, ally.y, ally.z) <= near * near)
        damage += mind.outputs[other].against[who] * share / rivals
        hits += style.hits * share / rivals
    return damage, hits
