"""The turn's clock: which skills are running, and when the next thing happens."""

from sim.engine.dice.evaluator import value
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import NOTHING, Channel, Occasion, Outcome, Phase
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import active
from sim.engine.turns.finishing import finish
from sim.engine.turns.reactions import put_earliest_first, raise_offer
from sim.jit.decorators import compiled, inlined
from sim.jit.records import rarely


@inlined
def ticks_left(book: Book, fight: Fight) -> int:
    fighter, length = fight.fighters[fight.turn], fight.turn_ticks
    if rarely(length == NOTHING):
        length = value(book, fight, book.builds[fighter.build].turn_ticks, fight.turn, fight.turn)
    return max(0, length + fighter.modifiers[Channel.TURN_SECONDS] + fight.extra_ticks - fight.tick)


@inlined
def is_any_due(book: Book, fight: Fight) -> bool:
    """Whether a skill finishes at this very instant."""
    for place in range(fight.active_count):
        if rarely(active(fight, place).remaining == 0):
            return _mark_running(book, fight)[0] == 0
    return False


@inlined
def advance_clock(book: Book, fight: Fight) -> bool:
    """Run the clock to the next thing that happens, and finish the skills then due. False if nothing is running."""
    due = 0
    if _runs_alone(book, fight):
        fight.tick += active(fight, 0).remaining
    else:
        ticks, counted = _mark_running(book, fight)
        if ticks == UNLIMITED:
            return False
        _run_clock(book, fight, ticks, counted)
        due = _next_due(fight)
        if due == NOTHING:
            return True
    offers = fight.offer_count
    while due != NOTHING and finish(book, fight, due):
        due = _next_due(fight) if fight.active_count > 0 and fight.outcome == Outcome.UNDECIDED else NOTHING
    if rarely(fight.offer_count > offers + 1):
        put_earliest_first(fight, offers)
    if rarely(due != NOTHING):
        held = active(fight, due)
        raise_offer(fight, Occasion.HIT, held.user, held.target, held.action, held.serial)
        return True
    fight.may_choose = True
    fight.anytime_due = fight.anytime_ranks != 0 and fight.phase == Phase.ACTING
    return True


@inlined
def _runs_alone(book: Book, fight: Fight) -> bool:
    """Whether just one skill is running and nothing can freeze or join it, so the clock can skip to its end."""
    activation = active(fight, 0)
    if fight.active_count > 1 or fight.halt != 0 or activation.carried_over:
        return False
    return not (book.actions[activation.action].may_outlast or fight.turn_waits)


@compiled
def _mark_running(book: Book, fight: Fight) -> tuple[int, bool]:
    """Sets `running` on each skill that no Halt or Pause has frozen.

    Returns the ticks until the next skill finishes, or until the turn runs out during a Focus. Also returns whether
    those ticks count against the turn, which they do not during another fighter's Halt.
    """
    soonest, counted, halted, paused, focused = UNLIMITED, True, False, 0, False
    for place in range(fight.active_count - 1, -1, -1):
        activation = active(fight, place)
        action = book.actions[activation.action]
        activation.running = not (halted or activation.carried_over or (paused >> activation.user) & 1 == 1)
        # A Halt holds even while its user's own Pause has frozen it.
        if action.halt and not halted:
            halted, counted = True, activation.user == fight.turn
        if not activation.running:
            continue
        if action.may_outlast and activation.remaining > 0:
            focused = True
            continue
        soonest = min(soonest, activation.remaining)
        paused |= int(action.pause) << activation.user
    if focused:
        soonest = min(soonest, _mark_focus(book, fight, counted))
    return soonest, counted


@compiled
def _mark_focus(book: Book, fight: Fight, counted: bool) -> int:
    left = ticks_left(book, fight) if counted else UNLIMITED
    soonest = UNLIMITED
    for place in range(fight.active_count):
        activation = active(fight, place)
        if activation.running and book.actions[activation.action].may_outlast and activation.remaining > 0:
            activation.running = left > 0
            if left > 0:
                soonest = min(soonest, activation.remaining, left)
    return soonest


@compiled
def _next_due(fight: Fight) -> int:
    """The place of a running skill that has no time left, or NOTHING. The first in initiative order goes first."""
    first, first_rank = NOTHING, UNLIMITED
    for place in range(fight.active_count):
        activation = active(fight, place)
        rank = fight.fighters[activation.user].rank
        if activation.running and activation.remaining == 0 and rank < first_rank:
            first, first_rank = place, rank
    return first


@compiled
def _run_clock(book: Book, fight: Fight, ticks: int, counted: bool) -> None:
    """Advances by `ticks`, or by less if a skill's `multitask_after` wait ends sooner."""
    if fight.phase == Phase.ACTING and fight.turn_waits:
        wait = _next_multitask(book, fight)
        if wait <= ticks:
            ticks, fight.may_choose = wait, True
    for place in range(fight.active_count):
        activation = active(fight, place)
        if activation.running:
            activation.remaining -= ticks
            activation.elapsed += ticks
    fight.tick += ticks * counted


@compiled
def _next_multitask(book: Book, fight: Fight) -> int:
    """The ticks until the next `multitask_after` wait ends, for the fighter whose turn it is."""
    least_running = least_frozen = UNLIMITED
    for place in range(fight.active_count):
        activation = active(fight, place)
        if activation.user == fight.turn and activation.running:
            least_running = min(least_running, activation.elapsed)
        elif activation.user == fight.turn:
            least_frozen = min(least_frozen, activation.elapsed)
    build = book.builds[fight.fighters[fight.turn].build]
    soonest = UNLIMITED
    for index in range(build.first_action, build.end_action):
        after = book.actions[index].multitask_after
        if least_running < after <= least_frozen:
            soonest = min(soonest, after - least_running)
    return soonest


@compiled
def busy_for(book: Book, fight: Fight, who: int, with_focus: bool) -> int:
    """The ticks until the fighter's skills are done, its own Pauses and Halts included."""
    delay = longest = 0
    for place in range(fight.active_count - 1, -1, -1):
        activation = active(fight, place)
        action = book.actions[activation.action]
        if activation.user == who and (with_focus or not action.may_outlast):
            longest = max(longest, delay + activation.remaining)
            delay += activation.remaining * (action.pause or action.halt)
    return longest


@compiled
def carry_over(fight: Fight, resuming: int) -> None:
    """Freezes each Focus that outlasted a turn, except those of the fighter `resuming`, whose turn is starting."""
    for place in range(fight.active_count):
        active(fight, place).carried_over = active(fight, place).user != resuming
