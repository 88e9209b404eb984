"""Makes a choice by the network: it gives each legal choice a chance, and draws one."""

import math

from sim.agents.learning import rows
from sim.agents.learning.battlefield import note_zones_on_the_way
from sim.agents.learning.critic import CRITIC, keep_step
from sim.agents.learning.features import describe_decision, forget_descriptions, hidden_layer
from sim.agents.learning.records import FIXED_SUMS, KEPT_TERMS, OPTIONS, STEPS, SUMS, Evaluation, Network, RowPlaces
from sim.agents.learning.rows import COARSE
from sim.agents.learning.sums import note, note_gauge, squashed, use_table, with_terms
from sim.engine.choices.choice_list import EVERY_TANDEM, ChoiceList, LegalChoice, Manner, adopt
from sim.engine.dice.rng import below
from sim.engine.space.areas import caught_by
from sim.engine.space.throwables import weight_of
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Purpose, Thing
from sim.engine.state.fight import Fight
from sim.game import limits
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit, rarely
from sim.jit.vectors import dot, load, zeros

_LOTS = 1 << 24
# In play, the logits are multiplied by this. That stops after some rounds, since looser play ends a stand-off.
_SHARPNESS, _SHARP_ROUNDS = 3.0, 15


@inlined
def begin_playing(book: Book, places: RowPlaces, evaluation: Evaluation, number: int) -> None:
    """Call this before each fight."""
    for side in range(2):
        evaluation.first_rows[side] = (number % places.policy_count + places.later_policy[side]) * places.policy_rows
    evaluation.first_rows[CRITIC] = places.policy_rows // 2
    evaluation.step_count = evaluation.option_count = evaluation.term_count = 0
    evaluation.idle_rounds = evaluation.latest_round = evaluation.damage_before = 0
    evaluation.sum_count, evaluation.keeping = FIXED_SUMS, evaluation.learning
    forget_descriptions(book, evaluation)


@inlined
def _exp(power: float) -> float:
    """Close to e to a power of 0 or less. It is plain arithmetic, so that every processor gives the same bits."""
    result = max(0.0, 1 + power / 256)
    result *= result
    result *= result
    result *= result
    result *= result
    result *= result
    result *= result
    result *= result
    return result * result


@compiled
def _weigh_choices(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, legal: ChoiceList
) -> None:
    """Gives each choice its chance, in the options from `option_count` on."""
    who, first = fight.chooser, evaluation.option_count
    use_table(evaluation, fight.fighters[who].side * (evaluation.first_rows[0] != evaluation.first_rows[1]))
    context = describe_decision(book, fight, network, places, evaluation)
    sharpness = 1.0 if evaluation.learning or fight.round_number > _SHARP_ROUNDS else _SHARPNESS
    nearest, top, total = evaluation.surroundings[who].nearest, -math.inf, 0.0
    for place in range(legal.count):
        choice, option = legal.choices[place], evaluation.options[first + place]
        about = nearest if choice.subject == NOBODY or choice.subject == who else choice.subject
        option.hidden = hidden_layer(book, fight, network, places, evaluation, context, about)
        option.first_term = evaluation.term_count
        _note_choice(book, fight, places, evaluation, legal, choice)
        option.end_term = evaluation.term_count
        output = with_terms(network, evaluation, zeros(), option.first_term, option.end_term)
        option.logit = sharpness * dot(output, load(evaluation.sums[option.hidden].value))
        if not evaluation.keeping:
            evaluation.term_count = option.first_term
        if evaluation.learning and _is_held(fight, evaluation, choice):
            option.logit = -math.inf
        top = max(top, option.logit)
    for place in range(legal.count):
        option = evaluation.options[first + place]
        option.chance = _exp(option.logit - top) / legal.choices[place].alike  # more targets make a skill no likelier
        total += option.chance
    for place in range(first, first + legal.count):
        evaluation.options[place].chance *= 1 / total


@inlined
def _is_held(fight: Fight, evaluation: Evaluation, choice: LegalChoice) -> bool:
    is_it = choice.action == evaluation.held_action or choice.tandem == evaluation.held_action
    return is_it and fight.chooser == evaluation.held_by and fight.round_number < evaluation.held_until


@inlined
def _note_choice(
    book: Book, fight: Fight, places: RowPlaces, evaluation: Evaluation, legal: ChoiceList, choice: LegalChoice
) -> None:
    me = fight.fighters[fight.chooser]
    if choice.manner == Manner.SKILL:
        action = book.actions[choice.action]
        _note_use(places, evaluation, action)
        if choice.subject == fight.chooser:
            note(evaluation, places.skills[action.first_index] + rows.ON_SELF, 1.0)
        if action.footprint.radius > 0 and choice.subject != NOBODY:
            _note_area(book, fight, places, evaluation, action, choice.subject)
        if choice.thing != Thing.NONE:
            is_ally = choice.thing == Thing.CREATURE and fight.fighters[choice.thing_index].side == me.side
            note(evaluation, rows.MISSILE + choice.thing + is_ally, 1.0)
            weight = weight_of(book, fight, fight.chooser, choice.thing, choice.thing_index)
            note(evaluation, rows.MISSILE_WEIGHT, squashed(weight, 20.0))
        if choice.keep:
            note(evaluation, rows.KEEPING, 1.0)
    elif choice.manner == Manner.PASS:
        note(evaluation, rows.PASSING + 2 * fight.decision + (me.busy > 0), 1.0)
        note(evaluation, places.builds[me.build] + rows.BUILDS_MANNER + choice.manner, 1.0)
    else:
        note(evaluation, rows.MANNER + choice.manner, 1.0)
        note(evaluation, places.builds[me.build] + rows.BUILDS_MANNER + choice.manner, 1.0)
        if choice.action >= 0:
            note(evaluation, places.skills[book.actions[choice.action].first_index] + rows.USING, 0.5)
        if choice.manner == Manner.INTO_RANGE:
            note_gauge(evaluation, rows.STOPPING_AT, 1, COARSE, squashed(choice.reach, 20.0))
        if rarely(fight.zone_count > 0) and choice.action >= 0 and choice.manner != Manner.JUMP_ON:
            note_zones_on_the_way(book, fight, places, evaluation, choice)
    if choice.tandem != NOTHING:
        _note_tandems(book, fight, places, evaluation, legal, choice)


@inlined
def _note_use(places: RowPlaces, evaluation: Evaluation, action: Action) -> None:
    note(evaluation, places.skills[action.first_index] + rows.USING, 1.0)
    note(evaluation, places.own_skills[action.first_index] + rows.BUILD_USING, 1.0)


@compiled
def _note_tandems(
    book: Book, fight: Fight, places: RowPlaces, evaluation: Evaluation, legal: ChoiceList, choice: LegalChoice
) -> None:
    if choice.tandem != EVERY_TANDEM:
        _note_use(places, evaluation, book.actions[choice.tandem])
        return
    adopt(book, fight, legal, choice)
    for place in range(fight.choice.tandem_count):
        _note_use(places, evaluation, book.actions[fight.choice.tandems[place]])


@compiled
def _note_area(
    book: Book, fight: Fight, places: RowPlaces, evaluation: Evaluation, action: Action, target: int
) -> None:
    who, enemies, allies = fight.chooser, 0, 0
    left = caught_by(book, fight, action.footprint, who, target) & ~(1 << target)
    while left != 0:
        other, left = fight.fighters[lowest_bit(left)], left & (left - 1)
        allies += other.side == fight.fighters[who].side
        enemies += other.side != fight.fighters[who].side
    block = places.skills[action.first_index]
    note(evaluation, block + rows.ENEMIES_CAUGHT, 4 * squashed(enemies, 4.0))
    note(evaluation, block + rows.ALLIES_CAUGHT, 4 * squashed(allies, 4.0))


@inlined
def behaviour_chance(evaluation: Evaluation, chance: float, count: int) -> float:
    """The chance that a choice is really made, with exploration, among `count` choices."""
    return chance + evaluation.exploration * (1 / count - chance)


@compiled
def choose_by_policy(
    book: Book, fight: Fight, network: Network, places: RowPlaces, evaluation: Evaluation, legal: ChoiceList
) -> int:
    """Returns the place of the choice in the list, which must hold more than one."""
    if evaluation.keeping and _is_full(evaluation):
        evaluation.keeping = False
        forget_descriptions(book, evaluation)
    _weigh_choices(book, fight, network, places, evaluation, legal)
    lot, chosen = (below(book, fight, fight.chooser, Purpose.CHOICE, _LOTS) + 0.5) / _LOTS, 0
    for place in range(legal.count):
        option = evaluation.options[evaluation.option_count + place]
        if option.logit > -math.inf:
            lot, chosen = lot - behaviour_chance(evaluation, option.chance, legal.count), place
            if lot < 0:
                break
    if evaluation.keeping and evaluation.first_row == 0:  # any other policy is an opponent that stays as it is
        keep_step(book, fight, network, places, evaluation, chosen, legal.count)
    return chosen


@inlined
def _is_full(evaluation: Evaluation) -> bool:
    return (
        evaluation.step_count == STEPS
        or evaluation.sum_count > SUMS - 16 * limits.FIGHTERS
        or evaluation.option_count > OPTIONS - 2 * limits.CHOICES
        or evaluation.term_count > KEPT_TERMS
    )
