"""Starting to sustain something, and the end of all that a fighter sustains."""

from auditor import harm, zones


def begin(fight, user):
    """Call this as a sustained effect takes hold. Returns whether it still can."""
    use = fight.finishing or (fight.round, fight.owner)
    if user.sustains and user.sustained_use != use:
        _stop(fight, user, "replaced")
        let_go(fight)
    user.sustained_use = use
    return user.standing


def let_go(fight):
    while fighter := next((one for one in fight.order if one.shaken), None):
        _stop(fight, fighter, "broken")


def _stop(fight, user, why):
    user.shaken = False
    if not user.sustains:
        return
    fight.take("sustain", user, detail=why)
    for zone in fight.zones[::-1]:
        if zone.sustained and zone.maker is user:
            zones.end(fight, zone, "unsustained")
    for fighter in fight.order:
        names = [name for name, borne in fighter.conditions.items() if borne.sustainer is user]
        harm.remove_all(fight, fighter, names, "unsustained")
        if fighter.sustainer is user and fighter.standing:
            fighter.health, fighter.dismissed, fighter.sustainer = 0, True, None
            fight.take("dismiss", fighter)
            harm.lose_all(fight, fighter, "dismissed")
