"""The network's inputs: what a player at the table can see of each fighter, and of the decision.

They are facts alone. What any of them is worth is learned.
"""

import numpy as np

from sim.agents.learning import rows
from sim.agents.learning.battlefield import note_resources, note_sight, note_zone_behind, note_zones_nearby
from sim.agents.learning.records import TABLES, Description, Evaluation, Network, RowPlaces, Surroundings
from sim.agents.learning.rows import COARSE, FINE, Role
from sim.agents.learning.sums import add_up, note, note_gauge, squashed
from sim.engine.choices.moves import NEAR_AN_EDGE
from sim.engine.dice.rng import STEP
from sim.engine.space.edges import drop_ahead, nearest_drop
from sim.engine.space.geometry import direction, distance, nearest_enemy, within
from sim.engine.state.book import Book, Build
from sim.engine.state.codes import NOTHING, Decision, Fact, Given, Occasion, Until
from sim.engine.state.fight import Fight, Fighter
from sim.engine.turns.activations import active, known_skill
from sim.engine.turns.reactions import open_offer
from sim.game import limits
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Word, lowest_bit, rarely

_KNOWN = 0.25  # the amount for each known skill, of which there are many
_USUAL_DISTANCE, _USUAL_HEALTH, _USUAL_LEVEL, _LONG_TURN, _NEAR_BOUNDS = 20.0, 100.0, 6.0, 60.0, 15.0
_USUAL_STAT, _USUAL_MARGIN = 8.0, 4.0
# The fixed places of sums. Each description has two.
_HIDDEN_LAYERS, _CONTEXT = 4 * TABLES * limits.FIGHTERS, (4 * TABLES + 1) * limits.FIGHTERS


@inlined
def forget_descriptions(book: Book, evaluation: Evaluation) -> None:
    for who in range(book.fighter_count):
        evaluation.surroundings[who].signature = NOTHING
        for place in range(2 * TABLES * who, 2 * TABLES * (who + 1)):
            evaluation.descriptions[place].of_build = NOTHING


@inlined
def surroundings_of(book: Book, fight: Fight, evaluation: Evaluation, who: int) -> Surroundings:
    known, fighter = evaluation.surroundings[who], fight.fighters[who]
    signature = (fight.moves << 16) + fight.standing[1 - fighter.side]
    if known.signature != signature or fight.fighters[known.nearest].health == 0:
        known.signature = signature
        _look_around(book, fight, who, known)
    return known


@compiled
def _look_around(book: Book, fight: Fight, who: int, known: Surroundings) -> None:
    fighter = fight.fighters[who]
    known.nearest = nearest_enemy(fight, who)
    known.enemy_distance = distance(fighter, fight.fighters[known.nearest])
    known.drop = nearest_drop(book, fighter, NEAR_AN_EDGE)[0] if book.area_count > 0 else NEAR_AN_EDGE


@inlined
def _signature(fighter: Fighter, around: Surroundings) -> Word:
    """A number that changes whenever the fighter's description could."""
    counts = fighter.turns_ended + (fighter.turns_started << 8) + (fighter.activations << 16) + (fighter.busy << 24)
    counts += (fighter.morale << 28) + (int(around.enemy_distance * 16) << 34) + (int(around.drop) << 58)
    amounts = fighter.health + (fighter.stamina << 20) + (fighter.taken << 40)
    amounts += (fighter.resource_digest << 48) + (int(fighter.sustaining != 0) << 62)
    return fighter.digest + np.uint64(counts) + np.uint64(amounts) * STEP


@inlined
def describe(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, who: int, role: int
) -> Description:
    """Brings the fighter's description in that role up to date."""
    place = 2 * (TABLES * who + evaluation.table) + role
    known, around = evaluation.descriptions[place], surroundings_of(book, fight, evaluation, who)
    signature = _signature(fight.fighters[who], around)
    if known.of_build == NOTHING or known.signature != signature:
        first = evaluation.term_count
        if known.of_build == NOTHING:
            _note_build(book, fight.fighters[who], places, evaluation, role)
            known.of_build = add_up(network, evaluation, 2 * place, first, NOTHING, NOTHING, False)
            first = evaluation.term_count
        _note_state(book, fight, places, evaluation, who, role)
        known.current = add_up(network, evaluation, 2 * place + 1, first, known.of_build, NOTHING, False)
        known.signature, known.hidden = signature, NOTHING
    return known


@inlined
def _is_first_of_its_skill(book: Book, build: Build, index: int) -> bool:
    """A skill has an action for each weapon, and is described once."""
    return index == build.first_action or book.actions[index - 1].skill != book.actions[index].skill


@compiled
def _note_build(book: Book, fighter: Fighter, places: RowPlaces, evaluation: Evaluation, role: int) -> None:
    build = book.builds[fighter.build]
    note(evaluation, rows.ANYONE + role, 1.0)
    note(evaluation, places.builds[fighter.build] + rows.IS_BUILD + role, 1.0)
    note_gauge(evaluation, rows.LEVEL + role, 2, COARSE, squashed(build.facts[Fact.LEVEL], _USUAL_LEVEL))
    note_gauge(evaluation, rows.MAX_HEALTH + role, 2, FINE, squashed(build.facts[Fact.MAX_HEALTH], _USUAL_HEALTH))
    for attribute in range(book.attribute_count):
        stat = build.facts[Fact.ATTRIBUTE + attribute]
        note(evaluation, rows.ATTRIBUTES + 2 * attribute + role, _KNOWN * stat / (abs(stat) + _USUAL_STAT))
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        is_new = _is_first_of_its_skill(book, build, index) and not action.granted
        note(evaluation, places.skills[action.first_index] + rows.KNOWS + role, _KNOWN * is_new)
    for index in range(build.first_passive, build.end_passive):
        note(evaluation, places.conditions[book.passives[index].condition] + rows.STACKED + role, _KNOWN)


@compiled
def _note_state(book: Book, fight: Fight, places: RowPlaces, evaluation: Evaluation, who: int, role: int) -> None:
    fighter, around, bounds = fight.fighters[who], evaluation.surroundings[who], book.bounds
    build = book.builds[fighter.build]
    note_gauge(evaluation, rows.HEALTH + role, 2, FINE, fighter.health / build.facts[Fact.MAX_HEALTH])
    note_gauge(evaluation, rows.STAMINA + role, 2, FINE, fighter.stamina / max(1, build.facts[Fact.MAX_STAMINA]))
    note_gauge(evaluation, rows.ENEMY_DISTANCE + role, 2, FINE, squashed(around.enemy_distance, _USUAL_DISTANCE))
    note(evaluation, rows.MORALE + role, fighter.morale / max(1, book.rules.morale_limit))
    note(evaluation, rows.NEAR_DROP + role, 1 - around.drop / NEAR_AN_EDGE)
    room = min(fighter.x - bounds.left, bounds.right - fighter.x, fighter.y - bounds.bottom, bounds.top - fighter.y)
    note(evaluation, rows.NEAR_BOUNDS + role, max(0.0, 1 - room / _NEAR_BOUNDS))
    if book.has_resources:
        note_resources(book, fighter, places, evaluation, role)
    if fighter.sustaining != 0:
        note(evaluation, rows.SUSTAINING + role, 1.0)
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        block = places.conditions[borne.condition] + role
        for stack in range(borne.innate, min(borne.stacks, rows.STACKS)):
            note(evaluation, block + rows.STACKED + 2 * stack, 1.0)
        if borne.stacks > rows.STACKS:
            note(evaluation, block + rows.STACKED + 2 * rows.STACKS, 4 * squashed(borne.stacks - rows.STACKS, 8.0))
        if borne.until == Until.TURNS:
            left = max(0, min(borne.ends - fighter.turns_ended, rows.TURNS))
            note(evaluation, block + rows.TURNS_LEFT + 2 * left, 1.0)
        if borne.ward > 0:
            note(evaluation, block + rows.WARD, squashed(borne.ward, 10.0))
    for index in range(build.first_action, build.end_action if build.has_limited else 0):
        action = book.actions[index]
        known = fight.skills[known_skill(fight, who, action)]
        if action.limited and known.used > 0 and _is_first_of_its_skill(book, build, index):
            block, wait = places.skills[action.first_index] + role, known.ready_after - fighter.turns_ended
            if wait > 0:
                note(evaluation, block + rows.COOLING + 2 * (min(wait, rows.TURNS) - 1), 1.0)
            if action.uses - known.used < rows.USES:
                note(evaluation, block + rows.USED + 2 * (action.uses - known.used), 1.0)
    for place in range(fight.active_count if fighter.busy > 0 else 0):
        if active(fight, place).user == who:
            block = places.skills[book.actions[active(fight, place).action].first_index]
            note(evaluation, block + rows.PERFORMING + role, 1.0)


@inlined
def describe_decision(book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation) -> int:
    """Returns the sum for the chooser and its decision, which every hidden layer of that decision starts from."""
    who, me = fight.chooser, fight.fighters[fight.chooser]
    own = describe(book, fight, network, places, evaluation, who, Role.OWN).current
    first, evaluation.described = evaluation.term_count, 0
    note(evaluation, rows.DECISION + 2 * fight.decision + (me.busy > 0), 1.0)
    if fight.turn == who:
        note_gauge(evaluation, rows.OWN_TIME_LEFT, 1, FINE, _share_of_time(fight.ticks_left))
    else:
        note(evaluation, rows.OTHERS_TIME_LEFT, _share_of_time(fight.ticks_left))
    note(evaluation, rows.ROUND + min(fight.round_number, rows.ROUNDS), 1.0)
    note(evaluation, rows.LATENESS, fight.round_number / book.rules.max_rounds)
    if fight.decision == Decision.REACTION:
        offer = open_offer(fight)
        note(evaluation, rows.OCCASION + offer.occasion, 1.0)
        if offer.occasion == Occasion.HIT:
            note(evaluation, rows.HIT_MARGIN, 2 * squashed(max(0, fight.given[Given.MARGIN]), _USUAL_MARGIN))
        if offer.action != NOTHING:
            note(evaluation, places.skills[book.actions[offer.action].first_index] + rows.PROVOKED_BY, 1.0)
    if fight.standing[0] + fight.standing[1] > 2:
        _note_crowd(book, fight, evaluation)
    if rarely(fight.zone_count > 0):
        note_zones_nearby(fight, places, evaluation)
    return add_up(network, evaluation, _CONTEXT, first, own, NOTHING, False)


@inlined
def _share_of_time(ticks: int) -> float:
    """Even steps up to the length of a usual turn, and ever smaller ones beyond."""
    return min(ticks, _LONG_TURN) / _LONG_TURN * 0.75 + 0.25 * squashed(max(0.0, ticks - _LONG_TURN), _LONG_TURN / 2)


@inlined
def _note_crowd(book: Book, fight: Fight, evaluation: Evaluation) -> None:
    me, allies_wounds, enemies_wounds, in_melee = fight.fighters[fight.chooser], 0.0, 0.0, 0
    left = (fight.upright[0] | fight.upright[1]) & ~(1 << fight.chooser)
    while left != 0:
        other, left = fight.fighters[lowest_bit(left)], left & (left - 1)
        wounds = 1 - other.health / book.builds[other.build].facts[Fact.MAX_HEALTH]
        if other.side == me.side:
            allies_wounds = max(allies_wounds, wounds)
        else:
            enemies_wounds = max(enemies_wounds, wounds)
            in_melee += within(me, other, book.rules.melee_range)
    note(evaluation, rows.ALLIES, 2 * squashed(fight.standing[me.side] - 1, 3.0))
    note(evaluation, rows.OTHER_ENEMIES, 2 * squashed(fight.standing[1 - me.side] - 1, 3.0))
    note(evaluation, rows.ALLIES_WOUNDS, allies_wounds)
    note(evaluation, rows.ENEMIES_WOUNDS, enemies_wounds)
    note(evaluation, rows.ENEMIES_IN_MELEE, 2 * squashed(max(0, in_melee - 1), 2.0))


@inlined
def hidden_layer(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, context: int, other: int
) -> int:
    """The hidden layer from which the choices about that fighter are judged."""
    if evaluation.described >> other & 1 == 0:
        evaluation.described |= 1 << other
        evaluation.hiddens[other] = _make_hidden_layer(book, fight, network, places, evaluation, context, other)
    return evaluation.hiddens[other]


@compiled
def _make_hidden_layer(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, context: int, other: int
) -> int:
    seen = describe(book, fight, network, places, evaluation, other, Role.SEEN).current
    who, first = fight.chooser, evaluation.term_count
    me, it = fight.fighters[who], fight.fighters[other]
    note(evaluation, rows.IS_ALLY, it.side == me.side)
    note(evaluation, rows.IS_FALLEN, it.health == 0)
    note(evaluation, rows.ACTS_EARLIER, it.rank < me.rank)
    note(evaluation, rows.IS_ITS_TURN, fight.turn == other)
    if fight.standing[0] + fight.standing[1] > 2:
        note(evaluation, rows.IS_FACED, me.facing == other)
        note(evaluation, rows.FACES_ME, it.facing == who)
    if evaluation.surroundings[who].nearest != other:
        note(evaluation, rows.IS_NOT_NEAREST, 1.0)
        note_gauge(evaluation, rows.DISTANCE, 1, FINE, squashed(distance(me, it), _USUAL_DISTANCE))
    if book.area_count > 0:
        note(evaluation, rows.HEIGHT, (it.z - me.z) / (5 + abs(it.z - me.z)))
        if evaluation.surroundings[other].drop < NEAR_AN_EDGE:
            dx, dy = direction(fight, me, it.x, it.y)
            note(evaluation, rows.DROP_BEHIND, 2 - 2 * drop_ahead(book, it, dx, dy, NEAR_AN_EDGE) / NEAR_AN_EDGE)
    if book.limits_sight or book.reads_cover:
        note_sight(book, fight, evaluation, other)
    if rarely(fight.zone_count > 0):
        note_zone_behind(fight, places, evaluation, other)
    return add_up(network, evaluation, _HIDDEN_LAYERS + other, first, context, seen, True)
