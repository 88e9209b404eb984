"""The tactical agent's look around before each decision."""

import math

from sim.agents.estimates import average
from sim.agents.footing import side_of
from sim.agents.mind import Mind
from sim.combat.activations import active, known_skill
from sim.combat.book import Book
from sim.combat.codes import NOTHING, SLACK
from sim.combat.space import distance
from sim.combat.state import Fight
from sim.compiled.decorators import compiled, inlined

_PATIENCE = 10  # rounds
_SURE = 0.6  # the share of expected damage that is as good as done


@inlined
def survey(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """Rank the enemies by the threat that a point of damage takes away. The best, less the walk to it, is the mark."""
    fighter, style = fight.fighters[who], mind.styles[who]
    conditions = 0
    for other in range(book.fighter_count):
        conditions += fight.fighters[other].condition_count
    mind.any_conditions, mind.horizon = conditions > 0, 0.0
    # A fight is a race, so a turn taken from the enemy is worth one of its own. In a long one, stalling gains nothing.
    mind.caution = style.odds if fight.round_number <= _PATIENCE else style.odds * _PATIENCE / fight.round_number
    if mind.paces_vary:
        note_paces(book, fight, mind)
    first, end = side_of(book, 1 - fighter.side)
    mark, best, nearest, per_foot = first, -1.0, math.inf, 1 / style.feet
    fraught = conditions + fight.active_count > 0
    for other in range(first, end):
        enemy = fight.fighters[other]
        apart = distance(fighter, enemy) - SLACK + (0.0 if enemy.health > 0 else math.inf)
        # Initiative breaks ties, so that the order of the list never does.
        urgency = (mind.styles[other].threat + 1) * (mind.outputs[who].against[other] + 0.1)
        urgency /= enemy.health + (1 + enemy.rank) * 1e-3
        if fraught and _is_doomed(book, fight, mind, other):
            urgency *= 0.01
        mind.urgency[other], mind.apart[other] = urgency, apart
        gap = apart - style.reach
        appeal = urgency / (1 + (gap > 0) * 0.5 + (gap if gap > 0 else 0.0) * per_foot)
        mark = other if appeal > best else mark
        best = appeal if appeal > best else best
        nearest = apart if apart < nearest else nearest
    mind.mark, mind.engaged = mark, nearest <= style.reach


@compiled
def note_paces(book: Book, fight: Fight, mind: Mind) -> None:
    for who in range(book.fighter_count):
        style = mind.styles[who]
        if style.move != NOTHING:
            style.feet = max(0.1, average(book, fight, book.actions[style.move].feet, who, who))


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
