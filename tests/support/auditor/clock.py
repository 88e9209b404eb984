"""The clock of one turn, and the offers to react or cut in that are made along it."""

from auditor import legality
from auditor.fight import Trigger
from auditor.finishing import finish
from auditor.log import ticks
from auditor.priorities import hold_to_list
from auditor.starting import start


def chosen_now(fight, kind, **columns):
    return fight.log.shows(kind, **columns) and ticks(fight.log.next["time"]) == fight.clock


def activate(fight, trigger=None):
    active = start(fight, trigger)
    user, target = active.user, active.target
    kinds = ("targeted", "ally_targeted", "enemy_activates") + ("enemy_leaves",) * bool(active.data.travel)
    watched = active.data.needs_facing and target
    if not watched or legality.faces(target, user):
        offer(fight, Trigger(kinds, user, target, active, doubtful=bool(watched and not target.heading())))
    if active.halts:
        offer_anytime(fight)
        while active in fight.active:
            step(fight)


def offer(fight, trigger):
    for fighter in fight.in_order():
        if "enemy_activates" in trigger.kinds and trigger.active not in fight.active:
            return
        event, shown = fight.log.next, chosen_now(fight, "activate", detail="reaction", fighter=fighter.label)
        skill, target = fight.data.skills.get(event["skill"]), fight.named.get(event["target"])
        reacts = shown and legality.answers(fight, trigger, fighter, skill, target) and fight.guess()
        hold_to_list(fight, fighter, event["skill"] if reacts else None, "reaction", trigger)
        if reacts:
            if fighter.reactions == fight.rules.reactions_per_round:
                fight.log.fail("it has no reactions left this round")
            fighter.reactions += 1
            fight.seen[f"trigger {skill.reaction}"] += 1
            if skill.reaction == "enemy_leaves" and not trigger.active.carried:
                trigger.active.leaves.append(fighter.spot)
            activate(fight, trigger)


def offer_anytime(fight):
    """Until the turn's actions end, each activation is a new occasion to cut in, so anyone may come next."""
    while not fight.ending and chosen_now(fight, "activate", detail="anytime"):
        _cut_in(fight)


def offer_last_anytime(fight):
    for fighter in fight.in_order():
        if chosen_now(fight, "activate", detail="anytime", fighter=fighter.label):
            _cut_in(fight)
        elif fight.owner.standing:
            hold_to_list(fight, fighter, None, "anytime")


def _cut_in(fight):
    event = fight.log.next
    if not fight.data.skills[event["skill"]].anytime or event["fighter"] == fight.owner.label:
        fight.log.fail("only the Anytime skill of another fighter may cut in")
    hold_to_list(fight, fight.named[event["fighter"]], event["skill"], "anytime")
    activate(fight)


def running(fight):
    return [active for active in fight.active if not fight.frozen(active)]


def finish_due(fight):
    """Returns whether any skill finished. A skill that these unfreeze finishes after the reactions to them."""
    due = [active for active in running(fight) if not active.left]
    for active in sorted(due, key=lambda active: (active.user.place, active.began)):
        if active in fight.active and not finish(fight, active):
            earlier, fight.triggers = fight.triggers, []
            offer(fight, Trigger(("hit",), active.user, active.target, active))
            fight.triggers = earlier + fight.triggers
            break
    if due:
        offer_triggers(fight)
        offer_anytime(fight)
    return bool(due)


def offer_triggers(fight):
    triggers, fight.triggers = fight.triggers, []
    for trigger in triggers:
        offer(fight, trigger)


def step(fight, most=None):
    """Advances to the next finish, or by `most` ticks if that comes first."""
    if finish_due(fight):
        return
    skills = running(fight)
    spans = [active.left for active in skills] + [most] * bool(most)
    if fight.costs_time and any(active.outlasts for active in skills):
        spans.append(fight.ticks_left())
    for active in skills:
        active.run += min(spans)
    fight.clock += min(spans) * fight.costs_time
    finish_due(fight)


def run_out(fight):
    while running(fight):
        step(fight)
