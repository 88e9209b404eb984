"""The tactical agent on reactions and Anytime skills: its own, and the enemy's."""

from sim.agents.mind import ActionKind, Mind, Option, Stage
from sim.agents.tactical.appraisal import appraise
from sim.agents.tactical.footing import exposure
from sim.agents.tactical.options import add_options, adopt, can_pay
from sim.agents.tactical.planning import SKILL_BITS, WORTHWHILE, draft_option, keep_option
from sim.agents.tactical.survey import survey
from sim.agents.tactical.worth import in_time
from sim.engine.navigation.steering import retreat
from sim.engine.space.geometry import reaches, within
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Decision, Ending, Given, Phase, Refusal, Travel, Trigger
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import active, find_active, is_against, known_skill
from sim.engine.turns.choosing import decline
from sim.engine.turns.legality import fits_in_turn, is_available, is_free_for
from sim.engine.turns.reactions import answers, open_offer
from sim.jit.decorators import compiled, inlined


@compiled
def add_reserves(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """Options that stand for stamina left unspent, for reactions and Anytime skills before its next turn."""
    fighter = fight.fighters[who]
    hits, later = -1.0, mind.styles[who].first[ActionKind.OFF_TURN]
    while later != NOTHING:
        index, later = later, mind.knacks[later].later[ActionKind.OFF_TURN]
        action = book.actions[index]
        skill = known_skill(fight, who, action)
        if mind.off_turn[skill] <= 0 or not is_available(book, fight, who, action):
            continue
        if hits < 0 and not (action.anytime or action.trigger == Trigger.ALLY_TARGETED):
            hits = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[1]
        chances = hits
        if action.anytime:
            chances = 3.0 * within(fighter, fight.fighters[mind.mark], action.reach + mind.styles[mind.mark].feet)
        elif action.trigger == Trigger.ALLY_TARGETED:
            chances = 1.0 * (fight.standing[fighter.side] > 1 and mind.engaged)
        elif action.trigger == Trigger.ENEMY_ACTIVATES:
            chances = max(hits, 1.0 * within(fighter, fight.fighters[mind.mark], action.reach))
        option = draft_option(book, fight, mind, who, index, NOBODY)
        option.count = 1 if action.cooldown > 0 else min(int(chances + 0.5), action.uses - fight.skills[skill].used)
        option.count = max(1, option.count if action.anytime else min(option.count, book.rules.reactions_per_round))
        option.worth = 0.9 * min(1.0, mind.caution) * mind.off_turn[skill] * min(1.0, chances)
        option.ticks, option.stage, option.ready = 0, Stage.RESERVE, False
        # Reactions to one trigger compete for it, and an Anytime skill with its own use on this turn.
        option.exclusive = (
            1 << (action.skill % SKILL_BITS)
            if action.anytime and action.limited
            else action.trigger << (SKILL_BITS + 1)
        )
        keep_option(mind)


@compiled
def choose_off_turn(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """A reaction or Anytime skill is used if it is worth more than the stamina would be later."""
    fighter, style = fight.fighters[who], mind.styles[who]
    surveyed, later = False, style.first[ActionKind.OFF_TURN]
    while later != NOTHING:
        index, later = later, mind.knacks[later].later[ActionKind.OFF_TURN]
        action = book.actions[index]
        if answers(book, fight, action) and _can_start(book, fight, who, action) and can_pay(book, fight, who, action):
            if not surveyed:
                survey(book, fight, mind, who)
                _weigh_provocation(book, fight, mind, who)
                surveyed, mind.option_count = True, 0
            if action.travel == Travel.NONE:
                add_options(book, fight, mind, who, index)
            elif action.travel == Travel.MOVE:
                _add_evasion(book, fight, mind, who, index)
    best, best_gain = NOTHING, WORTHWHILE
    wanted = style.worth_saving + style.budget * (who == fight.turn)
    for place in range(mind.option_count):
        option = mind.options[place]
        action = book.actions[option.action]
        if option.stamina > fighter.stamina or not fits_in_turn(book, fight, who, action, option.ticks):
            continue
        gain = option.worth - style.price * (
            min(fighter.stamina, wanted) - min(fighter.stamina - option.stamina, wanted)
        )
        if who == fight.turn and (action.halt or not action.multitask):
            gain -= option.ticks * style.threat / style.turn_ticks / 2
        if action.limited and fight.decision == Decision.REACTION:
            if _worse_is_to_come(book, fight, mind, action):
                continue
            if action.cooldown != 1 or fight.standing[1 - fighter.side] > 1:
                # What can be used only now and then waits for something like its usual worth.
                gain -= 0.3 * min(1.0, mind.caution) * mind.off_turn[known_skill(fight, who, action)]
        if fight.decision == Decision.ANYTIME and _should_stay_free(book, fight, mind, who, option):
            continue
        if gain > best_gain:
            best, best_gain = place, gain
    if best == NOTHING:
        decline(fight, Ending.CHOICE)
    elif mind.options[best].target == NOBODY:
        retreat(book, fight, mind.provoker, mind.options[best].action)
    else:
        adopt(fight, mind, mind.options[best])


@compiled
def _worse_is_to_come(book: Book, fight: Fight, mind: Mind, reaction: Action) -> bool:
    """Whether the provoker has time for a much better skill that the reaction would answer too."""
    if mind.provoker != fight.turn or open_offer(fight).activation == 0:
        return False
    enemy = fight.fighters[mind.provoker]
    build, provoking = book.builds[enemy.build], book.actions[open_offer(fight).action]
    now = mind.typical[known_skill(fight, mind.provoker, provoking)]
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        fits = action.is_action and action.ticks <= fight.ticks_left - mind.provoking_ticks
        if fits and mind.typical[known_skill(fight, mind.provoker, action)] > 1.4 * now:
            answered = is_against(reaction, action)
            if answered and action.aim == provoking.aim and is_available(book, fight, mind.provoker, action):
                return mind.incoming < fight.fighters[fight.chooser].health
    return False


@compiled
def _should_stay_free(book: Book, fight: Fight, mind: Mind, who: int, option: Option) -> bool:
    """An Anytime skill would keep it from reacting, so unless it kills it waits for the enemy's turn to end."""
    fighter, action = fight.fighters[who], book.actions[option.action]
    if fight.phase != Phase.ACTING or fight.fighters[fight.turn].side == fighter.side or action.halt:
        return False
    build, reacts = book.builds[fighter.build], False
    for index in range(build.first_action, build.end_action):
        other = book.actions[index]
        useful = other.trigger != 0 and mind.off_turn[known_skill(fight, who, other)] > 0
        reacts = reacts or (useful and not (other.halt or other.multitask) and is_available(book, fight, who, other))
    in_danger = fighter.health < mind.outputs[fight.turn].against[who] / 2
    kills = option.target != NOBODY and option.worth >= fight.fighters[option.target].health
    return reacts and not (in_danger or kills)


@inlined
def _can_start(book: Book, fight: Fight, who: int, action: Action) -> bool:
    return is_free_for(book, fight, who, action) and is_available(book, fight, who, action)


@compiled
def _weigh_provocation(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """What the skill being reacted to would cost, and how soon."""
    place = NOTHING if fight.decision == Decision.ANYTIME else find_active(fight, open_offer(fight).activation)
    if fight.decision == Decision.REACTION:
        mind.provoker = open_offer(fight).actor
    if place == NOTHING:
        return
    activation = active(fight, place)
    mind.provoking_ticks = activation.remaining
    mind.wins_ties = fight.fighters[who].rank < fight.fighters[activation.user].rank
    if activation.target == NOBODY or activation.foiled:
        return
    option = draft_option(book, fight, mind, activation.user, activation.action, activation.target)
    option.tandem_count, fight.given[Given.WEIGHT] = activation.tandem_count, activation.weight
    for tandem in range(activation.tandem_count):
        option.tandems[tandem] = activation.tandems[tandem]
    usual = mind.off_turn[known_skill(fight, activation.user, book.actions[activation.action])]
    mind.incoming = max(appraise(book, fight, mind, activation.user, option), usual * (activation.trigger != 0))
    if activation.target != who and fight.triggers & Trigger.ALLY_TARGETED:
        option.target = who
        mind.incoming_on_me = appraise(book, fight, mind, activation.user, option)
        mind.victim = activation.target  # only now, or a redirect in that skill would read an old incoming_on_me


@compiled
def _add_evasion(book: Book, fight: Fight, mind: Mind, who: int, index: int) -> None:
    """A Move made as a reaction, if it gets the fighter out of range in time."""
    action = book.actions[index]
    if (
        mind.incoming <= 0
        or open_offer(fight).subject != who
        or retreat(book, fight, mind.provoker, index) != Refusal.NONE
    ):
        return
    trip, reach = fight.fighters[who].trip, book.actions[open_offer(fight).action].reach
    if not reaches(fight.fighters[mind.provoker], trip.x, trip.y, trip.z, reach):
        draft_option(book, fight, mind, who, index, NOBODY).worth = mind.incoming * in_time(
            mind, action.halt, action.ticks
        )
        keep_option(mind)


@compiled
def invites_an_interrupt(book: Book, fight: Fight, mind: Mind, who: int, action: Action) -> bool:
    """Whether an enemy is ready to answer the action with an interrupt, which takes its other skills too."""
    first, end = side_of(book, 1 - fight.fighters[who].side)
    for enemy in range(first, end):
        index = mind.styles[enemy].counter
        if index != NOTHING and fight.fighters[enemy].health > 0:
            counter = book.actions[index]
            answered = is_against(counter, action)
            near = within(fight.fighters[enemy], fight.fighters[who], counter.reach)
            if answered and near and is_available(book, fight, enemy, counter):
                return True
    return False
