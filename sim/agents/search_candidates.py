"""The choices that the search agent tries out. The first is the tactical agent's."""

from sim.agents.choices import choose, decline
from sim.agents.mind import CANDIDATES, Mind
from sim.agents.navigation.steering import approach, nearest_enemy, retreat
from sim.agents.tactical.agent import choose_tactically
from sim.engine.space.geometry import within
from sim.engine.space.throwables import can_throw, count_of
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Decision, Ending, Refusal, Thing, Travel
from sim.engine.state.fight import Choice, Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.legality import is_available, is_free_for, targets_of, try_choice
from sim.engine.turns.reactions import answers
from sim.game.limits import TANDEMS
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy


@compiled
def list_candidates(book: Book, fight: Fight, mind: Mind) -> None:
    """Lists each skill on its best target before any skill on a second target, in case the list fills up."""
    who = fight.chooser
    build = book.builds[fight.fighters[who].build]
    mind.candidate_count = mind.intent.uses = 0
    choose_tactically(book, fight, mind)
    _keep(book, fight, mind)
    decline(fight, Ending.CHOICE)
    _keep(book, fight, mind)
    for rank in range(3):
        for index in range(build.first_action, build.end_action):
            action = book.actions[index]
            ready = answers(book, fight, action) and is_available(book, fight, who, action)
            if not (ready and is_free_for(book, fight, who, action)):
                continue
            if action.travel == Travel.NONE:
                _add_skill(book, fight, mind, action, _nth_target(book, fight, mind, action, rank))
            elif action.travel == Travel.MOVE:
                _add_move(book, fight, mind, index, rank)


@inlined
def _is_the_same(book: Book, one: Choice, other: Choice) -> bool:
    if one.action != other.action or one.action < 0:
        return one.action == other.action
    if book.actions[one.action].travel != Travel.NONE:
        last, other_last = one.path.count - 1, other.path.count - 1
        same_goal = one.path.xs[last] == other.path.xs[other_last] and one.path.ys[last] == other.path.ys[other_last]
        return same_goal and one.path.reach == other.path.reach
    same = one.target == other.target and one.thing == other.thing and one.tandem_count == other.tandem_count
    for tandem in range(one.tandem_count):
        same = same and one.tandems[tandem] == other.tandems[tandem]
    return same


@compiled
def _keep(book: Book, fight: Fight, mind: Mind) -> None:
    for place in range(mind.candidate_count):
        if _is_the_same(book, fight.choice, mind.candidates[place].choice):
            return
    if mind.candidate_count < CANDIDATES:
        candidate = mind.candidates[mind.candidate_count]
        copy(fight.choice, candidate.choice)
        candidate.lead = candidate.squares = 0.0
        mind.candidate_count += 1


@inlined
def _appeal(fight: Fight, mind: Mind, target: int) -> float:
    fighter = fight.fighters[target]
    return (mind.styles[target].threat + 1) / (fighter.health + 1 + fighter.rank * 1e-3)


@compiled
def _nth_target(book: Book, fight: Fight, mind: Mind, action: Action, rank: int) -> int:
    """The action's legal target of that rank, where the first has the most threat for its health."""
    targets = targets_of(book, fight, action)
    for target in range(book.fighter_count):
        if targets >> target & 1:
            ahead = 0
            for other in range(book.fighter_count):
                ahead += targets >> other & 1 == 1 and _appeal(fight, mind, other) > _appeal(fight, mind, target)
            if ahead == rank:
                return target
    return NOBODY


@compiled
def _add_skill(book: Book, fight: Fight, mind: Mind, action: Action, target: int) -> None:
    """Adds the skill alone, and then with one more Tandem at a time."""
    if target == NOBODY:
        return
    choice, who = fight.choice, fight.chooser
    choose(fight, action.index, target)
    for thing in range(Thing.ITEM, Thing.CREATURE if action.throws else Thing.ITEM):
        for index in range(count_of(book, fight, who, thing)):
            if choice.thing == Thing.NONE and can_throw(book, fight, who, action, thing, index):
                choice.thing, choice.thing_index = thing, index
    if try_choice(book, fight) != Refusal.NONE:
        return
    _keep(book, fight, mind)
    build = book.builds[fight.fighters[who].build]
    for index in range(build.first_action, build.end_action):
        if book.actions[index].tandem and choice.tandem_count < TANDEMS:
            choice.tandems[choice.tandem_count] = index
            choice.tandem_count += 1
            if try_choice(book, fight) == Refusal.NONE:
                _keep(book, fight, mind)
            else:
                choice.tandem_count -= 1


@compiled
def _add_move(book: Book, fight: Fight, mind: Mind, move: int, rank: int) -> None:
    """Adds a Move: for rank 0 away from the nearest enemy, for 1 toward it, and for 2 toward the best target."""
    who = fight.chooser
    fighter, style, goal = fight.fighters[who], mind.styles[who], nearest_enemy(book, fight, who)
    if rank == 0:
        refusal = retreat(book, fight, goal, move)
    else:
        first, end = side_of(book, 1 - fighter.side)
        for other in range(first, end if rank == 2 else first):
            if fight.fighters[other].health > 0 and _appeal(fight, mind, other) > _appeal(fight, mind, goal):
                goal = other
        reach = style.reach if not within(fighter, fight.fighters[goal], style.reach) else book.rules.melee_range
        if within(fighter, fight.fighters[goal], reach):
            return
        refusal = approach(
            book, fight, mind, goal, reach, move, style.jump if fight.decision == Decision.TURN else NOTHING
        )
    if refusal == Refusal.NONE:
        _keep(book, fight, mind)
