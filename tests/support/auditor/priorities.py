"""Holds scripted fighters to their priority lists.

A log is silent about an offer that was never made. A fighter that must take the first legal entry of its list makes
such a gap visible.
"""

from auditor import legality
from auditor.fight import Active
from auditor.formulas import evaluate


def hold_to_list(fight, fighter, chosen, decision, trigger=None):
    """`chosen` is the skill that the log shows it activating next, or None if it passes."""
    if fighter.side not in fight.scripted or fighter.character.priority is None:
        return
    for entry in fighter.character.priority:
        names = [name for name in fighter.skills if entry.use in legality.lineage(fight, name)]
        name = chosen if chosen in names else next(iter(names), None)
        # A listed Move may begin with a jump, where the route calls for one.
        if name and (name == chosen or (chosen == "jump" and fight.data.skills[name].travel)):
            return
        if name and _surely_legal(fight, fighter, entry, name, decision, trigger):
            fight.log.fail(f"{fighter.label} should use {name}, which its list puts first ({decision})")
    if chosen:
        fight.log.fail(f"{chosen} is not on its list")


def _surely_legal(fight, user, entry, name, decision, trigger):
    """Entries that depend on a route, an object or a facing are given the benefit of the doubt."""
    skill = fight.data.skills[name]
    if entry.tandems or skill.travel or skill.throws or skill.reaction == "enemy_leaves":
        return False
    if name == "help" and decision == "turn":  # unasked, it lifts only an ally who gains by it
        return False
    if not user.standing or user.activations >= fight.rules.activation_limit:
        return False
    offered = {
        "turn": not skill.reaction or skill.also_action or skill.anytime,
        "anytime": skill.anytime and user is not fight.owner,
        "reaction": trigger and not trigger.doubtful and user.reactions != fight.rules.reactions_per_round,
    }
    if not offered[decision]:
        return False
    for weapon in user.weapons if legality.needs_weapon(skill) else [None]:
        weapon = fight.data.weapons.get(weapon)
        stamina, length = legality.cost(fight, user, name, weapon)
        for target in [user] if entry.on == "self" else fight.fighters:
            active = Active(user, name, skill, target, weapon, set(), 0, length, trigger=trigger)
            answers = not trigger or legality.answers(fight, trigger, user, skill, target)
            affords = stamina <= user.stamina
            if answers and affords and not legality.fault(fight, active) and evaluate(entry.when, user, target):
                return True
    return False
