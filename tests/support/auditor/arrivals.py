"""Summons and revival."""

from auditor import dice, zones
from auditor.fighters import Fighter


def summon(fight, source, text, beside, sustain):
    """Yields each summoned fighter. Its name and initiative come from the log, which does not show those dice."""
    user, log = source.user, fight.log
    name, _, count = text.partition(":")
    heading, spot, facing = beside.heading(), beside.spot, beside.facing
    character = fight.data.characters[name]
    for _ in range(int(count or 1)):
        kin = [one for one in fight.order if one.summoned and one.side == user.side and one.character is character]
        if log.shows("summon", target=None):
            fight.take("summon", user)
            held = [one for one in kin if one.standing or one in (fight.owner, *fight.involved, *fight.fallen)]
            log.require(len(held) >= fight.rules.summon_limit, "there is room for it")
            fight.seen["summon refused"] += 1
            return
        coming = next((event for event in log.ahead(99) if event["event"] not in ("zone_end", "remove")), {})
        if coming.get("event") == "summon" and coming["target"] in fight.named:
            zones.vacate(fight, fight.named[coming["target"]])
        if not log.shows("summon"):
            log.fail(f"expected {name} to be summoned")
        event = log.next
        fighter = fight.named.get(event["target"])
        if fighter is None:
            fighter = fight.named[event["target"]] = Fighter(fight, character, event["target"], user.side)
            fighter.summoned, fighter.place, fighter.initiative = True, event["place"], event["roll"]
            fight.fighters.append(fighter)
            fight.order = sorted([*fight.order, fighter], key=lambda one: one.place)
        elif fighter.standing or fighter not in kin:
            log.fail("that place is not free")
        else:
            fight.seen["summon again"] += 1
            fighter.refresh()
        fighter.spot, fighter.facing = spot, heading or facing
        fighter.facing_known = bool(heading)
        fighter.sustainer = user if sustain else None
        fighter.enter()
        fight.take("summon", user, fighter, amount=fighter.stamina)
        rolls = [one.initiative for one in fight.order]
        log.require(rolls == sorted(rolls, reverse=True), "the highest initiative goes first")
        log.require(event["target"].split()[0] == name, f"it should be a {name}")
        yield fighter


def revive(fight, source, subject, pool):
    total = dice.total(fight, fight.log.next["text"], pool)
    subject.health = max(0, min(subject.max_health, total))
    fight.take("revive", source.user, subject, amount=subject.health, roll=total)
