"""A whole fight: initiative, turns and the end."""

from auditor import checks, clock, dice, effects, harm, resources, zones
from auditor.fight import Fight, Over, Trigger
from auditor.log import TICKS, Violation, ticks
from auditor.priorities import hold_to_list

READINGS = 300


def audit(game, encounter, events, agent):
    """The fight as it stands at the end of the log. Raises Violation.

    A log does not say which of several open triggers a reaction answers, so a reading that fails is tried again with
    one of its guesses reversed. The fault reported is that of the reading that got furthest.
    """
    readings, furthest = [frozenset()], None
    for _ in range(READINGS):
        if not readings:
            break
        fight = Fight(game, encounter, events, agent, readings.pop())
        try:
            _play(fight)
        except Violation as violation:
            if furthest is None or violation.index > furthest.index:
                furthest = violation
            last = max(fight.declined, default=-1)
            readings += [fight.declined | {guess} for guess in fight.guesses if guess > last][-30:]
        else:
            return fight
    raise furthest


def _play(fight):
    _begin(fight)
    try:
        zones.begin(fight)
        if fight.zones:
            effects.settle_zones(fight)
        for fighter in list(fight.order):
            effects.moment(fight, fighter, "combat_start")
        while fight.round < fight.rules.max_rounds:
            fight.round, fight.clock = fight.round + 1, 0
            resources.refill_for_the_round(fight)
            for fighter in fight.order:
                fighter.reactions = 0
            for fighter in fight.in_order():
                if fighter.standing:
                    _turn(fight, fighter)
        fight.outcome = "timeout"
    except Over:
        sides = {fighter.side for fighter in fight.fighters if fighter.standing}
        fight.outcome = "win" if "party" in sides else "loss" if sides else "draw"
    fight.log.take("end", detail=fight.outcome, round=fight.round)
    fight.log.require(fight.log.index == len(fight.log.events), "the log goes on after the end")


def _begin(fight):
    log = fight.log
    for fighter in fight.fighters:
        fighter.enter()
    ranks = []
    for _ in fight.fighters:
        fighter, text = fight.named.get(log.next["fighter"]), log.next["text"]
        if fighter is None or fighter in fight.order:
            log.fail("everyone rolls initiative once")
        edge = checks.advantage(fighter, ["initiative"], [-(fight.encounter.surprised == fighter.side)], text)
        total = dice.total(fight, text, fighter.rule("initiative"), edge)
        fighter.place, fighter.initiative = fight.take("initiative", fighter, amount=total)["place"], total
        fight.order.append(fighter)
        ranks.append((total, fighter.fact("speed") if fight.rules.initiative_tie == "speed" else 0))
        log.require(ranks == sorted(ranks, reverse=True), "the highest initiative goes first")
    for fighter in fight.fighters:
        for borne in fighter.conditions.values():
            harm.fill_ward(fight, fighter, borne)


def _own_moment(fight, fighter, moment):
    effects.moment(fight, fighter, moment)
    lasts, turn = (
        (("turn_start",), fighter.turns) if moment == "turn_start" else (("turn_end", "turns"), fighter.turns_ended)
    )
    over = {name for name, borne in fighter.conditions.items() if borne.until in lasts and borne.turns <= turn}
    harm.remove_all(fight, fighter, over if fighter.standing else (), "expired")
    harm.lapse(fight)
    if moment == "turn_end":
        _pass_zones(fight, turn_is_over=True)
    clock.offer_triggers(fight)


def _pass_zones(fight, turn_is_over):
    if fight.zones:
        zones.expire(fight, turn_is_over)
        effects.settle_zones(fight)


def _turn(fight, fighter):
    fight.owner, fight.clock, fight.ending, fight.asked_for_lift = fighter, 0, False, False
    fight.extra_ticks, fighter.banked_ticks = fighter.banked_ticks, 0
    fighter.turns += 1
    fight.falls.clear()
    for other in fight.fighters:
        other.activations = 0
    for active in fight.active:
        active.waiting = active.user is not fighter
    regained = min(fighter.max_stamina - fighter.stamina, dice.rolled(fight, fighter.rule("stamina_regain")))
    fighter.stamina += regained
    fight.take("turn", fighter, amount=regained, seconds=max(0, fight.ticks_left()) / TICKS)
    resources.refill(fight, fighter, "turn")
    _pass_zones(fight, turn_is_over=False)
    harm.lapse(fight)
    if fighter.standing and dice.rolled(fight, fighter.rule("flee_if")):
        _flee(fight, fighter)
        return
    _own_moment(fight, fighter, "turn_start")
    clock.offer_anytime(fight)
    _act(fight, fighter)
    fight.ending = True
    clock.offer_last_anytime(fight)
    clock.run_out(fight)
    fighter.turns_ended += 1
    for active in fight.active:
        active.waiting = True
    _own_moment(fight, fighter, "turn_end")
    clock.run_out(fight)


def _flee(fight, fighter):
    fighter.fled = True
    fighter.turns_ended += 1
    fight.take("flee", fighter)
    harm.lose_all(fight, fighter, "fled")
    effects.aftermath(fight)
    harm.lapse(fight)
    fight.judge()


def _act(fight, fighter):
    log = fight.log
    while True:
        if clock.finish_due(fight):
            continue
        if not fighter.standing:
            return
        if clock.chosen_now(fight, "end_turn"):
            if not fight.performing(fighter):
                hold_to_list(fight, fighter, None, "turn")
            fight.take("end_turn", fighter, seconds=max(0, fight.ticks_left()) / TICKS)
            return
        if clock.chosen_now(fight, "request"):
            fight.take("request", fighter)
            log.require(fighter.fact("at_ledge") and not fight.asked_for_lift, "it cannot ask for a lift")
            fight.asked_for_lift = True
            clock.offer(fight, Trigger(("help_requested",), fighter, fighter, None))
        elif clock.chosen_now(fight, "activate", detail="turn", fighter=fighter.label):
            skill = fight.data.skills[log.next["skill"]]
            if skill.reaction and not (skill.also_action or skill.anytime):
                log.fail("a reaction needs its trigger")
            hold_to_list(fight, fighter, log.next["skill"], "turn")
            clock.activate(fight)
        elif clock.running(fight):
            clock.step(fight, _next_maturity(fight, fighter))
            continue
        else:
            log.fail(f"nothing is running, so {fighter.label} must act or end its turn")
        clock.offer_anytime(fight)


def _next_maturity(fight, fighter):
    """Any point will do for a choice, so the waits of skills that are not granted just now may count too."""
    grants = [name for condition in fight.data.conditions.values() for name in condition.grants]
    waits = [ticks(fight.data.skills[name].multitask_after or 0) for name in fighter.known + grants]
    runs = [active.run for active in clock.running(fight) if active.user is fighter]
    return min((wait - run for wait in waits for run in runs if wait > run), default=None)
