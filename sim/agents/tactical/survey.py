"""The tactical agent's look around before each decision."""

import math

import numpy as np

from sim.agents.mind import Mind
from sim.engine.dice.formula_cache import digest_of
from sim.engine.dice.rng import STEP
from sim.engine.effects.conditions import taunter
from sim.engine.effects.frames import has_list
from sim.engine.space.geometry import squared_to
from sim.engine.space.movement import feet_of
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Moment
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import active, known_skill
from sim.jit.decorators import compiled, inlined
from sim.jit.records import either, rarely

_PATIENCE = 10  # rounds
_SURE = 0.6  # the share of expected damage that is as good as done


@inlined
def survey(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """Rank the enemies by the threat that a point of damage takes away. The best, less the walk to it, is the mark."""
    fighter, style = fight.fighters[who], mind.styles[who]
    aimed_at = condition_bits = 0
    first, end = side_of(book, fighter.side)
    for ally in range(first, end):
        condition_bits |= fight.fighters[ally].condition_bits
    for place in range(fight.active_count):
        aimed_at |= int(mind.knacks[active(fight, place).action].plain) << max(0, active(fight, place).target)
    mind.allies_conditions, mind.enemies_conditions, mind.resisted, mind.horizon = condition_bits, 0, 0, 0.0
    # A fight is a race, so a turn taken from the enemy is worth one of its own. In a long one, stalling gains nothing.
    mind.caution = style.odds if fight.round_number <= _PATIENCE else style.odds * _PATIENCE / fight.round_number
    if mind.paces_vary:
        note_paces(book, fight, mind)
    first, end = side_of(book, 1 - fighter.side)
    # Squared distances and crossed products spare this, the hottest loop, its roots and half its divisions.
    reach, stride = (style.reach + SLACK) * (style.reach + SLACK), style.feet * (2 * style.reach + style.feet)
    mark, best, best_walk, nearest = first, -1.0, 1.0, math.inf
    bound = taunter(book, fight, who)
    for other in range(first, end):
        enemy = fight.fighters[other]
        mind.enemies_conditions |= enemy.condition_bits
        mind.resisted |= enemy.resists
        open_to_it = (enemy.health > 0) & ((bound == NOBODY) | (bound == other))
        squared = either(open_to_it, squared_to(fighter, enemy.x, enemy.y, enemy.z), math.inf)
        # Initiative breaks ties, so that the order of the list never does.
        urgency = (mind.styles[other].threat + 1) * (mind.outputs[who].against[other] + 0.1)
        urgency /= enemy.health + (1 + enemy.rank) * 1e-3
        fraught = (aimed_at >> other & 1 == 1) | has_list(enemy, Moment.TURN_START)
        if rarely(fraught) and _is_doomed(book, fight, mind, other):
            urgency *= 0.01
        mind.urgency[other], mind.squared[other] = urgency, squared
        walk = either(squared > reach, 1.5 * stride + squared - reach, stride)
        better = (urgency * best_walk > best * walk) & open_to_it
        mark, best, best_walk = (
            either(better, other, mark),
            either(better, urgency, best),
            either(better, walk, best_walk),
        )
        nearest = either(squared < nearest, squared, nearest)
    mind.mark, mind.engaged, mind.to_mark = mark, nearest <= reach, math.sqrt(mind.squared[mark]) - SLACK


@compiled
def note_paces(book: Book, fight: Fight, mind: Mind) -> None:
    for who in range(book.fighter_count):
        style = mind.styles[who]
        if rarely(style.paced_for != digest_of(fight.fighters[who]) + STEP) and style.move != NOTHING:
            move = book.actions[style.move]
            feet = book.formulas[move.feet]
            style.feet = max(0.1, feet_of(book, fight, who, move))
            style.paced_for = digest_of(fight.fighters[who]) + STEP * np.uint64(feet.cacheable and not feet.rolls)


@inlined
def _is_doomed(book: Book, fight: Fight, mind: Mind, who: int) -> bool:
    """Whether blows under way, and what its conditions do as its turn starts, will finish it anyway."""
    fighter, coming = fight.fighters[who], 0.0
    for place in range(fighter.condition_count):
        coming -= fighter.conditions[place].stacks * mind.boons[fighter.conditions[place].condition].of[who].turn_start
    for place in range(fight.active_count):
        blow = active(fight, place)
        if blow.target == who and mind.knacks[blow.action].plain and not blow.foiled:
            coming += mind.typical[known_skill(fight, blow.user, book.actions[blow.action])]
    return fighter.health <= _SURE * coming
