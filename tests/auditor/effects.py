"""Lists of effects, and the hits among them."""

from dataclasses import replace

from auditor import checks, dice, harm, movement
from auditor.fight import Trigger
from auditor.formulas import Pool, evaluate, names
from auditor.log import TICKS, ticks


def value(source, formula, target):
    words = source.words
    if names(formula, "weapon"):
        words = words | {"weapon": evaluate(source.weapon.damage, source.user, target)}
    return evaluate(formula, source.user, target, **words)


def run(fight, source, effects, targets, aim):
    """`targets` are those not missed. An effect on the user sees `aim`, the skill's target, in its formulas."""
    for effect in effects:
        if effect.kind in ("move", "jump"):
            fight.seen[f"effect {effect.kind}"] += 1
            if source.user.standing and not source.active.carried:
                movement.travel(fight, source, source.active)
        elif effect.to == "self":
            _repeat(fight, source, effect, source.user, aim)
        elif effect.to == "thrown":
            if aim in targets and source.active.thing in fight.fighters:
                _repeat(fight, source, effect, source.active.thing, source.active.thing)
        elif effect.kind != "extra_damage":
            for target in targets:
                _repeat(fight, source, effect, target, target)


def _repeat(fight, source, effect, subject, target):
    for _ in range(value(source, effect.times, target)):
        if subject.standing and value(source, effect.when, target):
            fight.seen[f"effect {effect.kind}"] += 1
            _resolve(fight, source, effect, subject, target)


def _resolve(fight, source, effect, subject, target):
    user, kind = source.user, effect.kind
    given = getattr(effect, kind)
    if kind == "damage":
        _damage(fight, source, effect, subject, target)
    elif kind in ("heal", "stamina", "morale"):
        _adjust(fight, source, kind, subject, value(source, given, target))
    elif kind == "seconds":
        _lengthen(fight, source, subject, ticks(float(given)))
    elif kind == "apply":
        until = effect.until or ("turns" if effect.turns else "fight_ends")
        harm.apply(fight, source, subject, given, until, value(source, effect.turns or 0, target))
    elif kind == "remove":
        harm.remove(fight, subject, given, "removed")
    elif kind in ("check", "clash"):
        edge = value(source, effect.advantage, target)
        if kind == "check":
            dc = value(source, effect.against, target)
            won, margin = checks.check(fight, user, target, given, dc, "effect", edge)
        else:
            # A reaction aimed at its own user has only one fighter to clash with.
            trigger = source.active and source.active.trigger
            rival = trigger.cause if target is user and trigger else target
            won, margin = checks.clash(fight, user, rival, given, effect.against, "effect", edge)
        inner = replace(source, words=source.words | {"margin": margin})
        run(fight, inner, effect.success if won else effect.failure, [subject], target)
    elif kind == "foil":
        _foil(fight, source)
    elif kind == "interrupt":
        harm.lose(fight, fight.performing(subject), "interrupted")
    elif kind == "lift":
        movement.lift(fight, source, subject)
    else:
        feet = dice.rolled(fight, value(source, given, target))
        if kind == "push":
            movement.push(fight, source, target if subject is user else user, subject, feet)
        elif user.standing:
            movement.dash(fight, source, target, feet)


def _adjust(fight, source, kind, subject, pool):
    limit = fight.rules.morale_limit
    key, low, high = {
        "heal": ("health", subject.health, subject.max_health),
        "stamina": ("stamina", 0, subject.max_stamina),
        "morale": ("morale", -limit, limit),
    }[kind]
    before, total = getattr(subject, key), dice.total(fight, fight.log.next["text"], pool)
    setattr(subject, key, max(low, min(high, before + total)))
    fight.take(kind, source.user, subject, amount=getattr(subject, key) - before, roll=total)


def _lengthen(fight, source, subject, span):
    now = subject is fight.owner and not fight.ending
    if now:
        fight.extra_ticks += span
    else:
        subject.banked_ticks += span
    fight.take("seconds", source.user, subject, amount=span / TICKS, detail="turn" if now else "next turn")


def _foil(fight, source):
    trigger = source.active.trigger
    in_time = trigger is not None and trigger.active in fight.active
    if in_time:
        trigger.active.foiled = True
    fight.take("foil", source.user, trigger.cause if trigger else source.user, amount=int(in_time))


def _defense(fight, subject, ignores):
    if ignores == "defense":
        return 0
    return subject.fact("defense") - (subject.armor_defense() if ignores == "armor" else 0)


def _damage(fight, source, effect, subject, target):
    user, rules, text = source.user, fight.rules, fight.log.next["text"]
    kind = "over_time" if effect.over_time else "self" if subject is user else "hit"
    weapon = source.weapon if names(effect.damage, "weapon") else None
    pool, edge = value(source, effect.damage, target), value(source, effect.advantage, target)
    penetration = value(source, effect.penetration, target)
    penetration += value(source, weapon.penetration, target) if weapon else 0
    if kind == "hit":
        pool += user.modified("damage")
        if fight.finishing and fight.finishing.extra:
            fight.seen["effect extra_damage"] += 1
            pool, fight.finishing.extra = pool + fight.finishing.extra, 0
        penetration += user.modified("penetration")
        edge = checks.advantage(user, "damage", edge + (pool + Pool()).advantage, text) - (pool + Pool()).advantage
    ignores = {"over_time": rules.over_time_ignores, "self": rules.self_damage_ignores}.get(kind)
    defense = _defense(fight, subject, ignores)
    stopped = defense if defense < 0 else max(0, defense - penetration)
    total = dice.total(fight, text, pool, edge)
    amount = max(total - stopped, rules.minimum_damage if kind == "hit" else 0)
    harm.wound(fight, source, subject, amount, detail=kind, roll=total, against=stopped, condition=source.condition)
    harm.suffer(fight, source, subject, amount)
    if kind == "hit":
        _after_hit(fight, source, subject, weapon, amount)


def _after_hit(fight, source, subject, weapon, amount):
    user, hurt = source.user, amount and subject.standing
    trigger = Trigger(("damaged",), user, subject, source.active)
    if hurt and not source.condition and subject.side != user.side and trigger not in fight.triggers:
        fight.triggers.append(trigger)
    lists = [(user, subject, "on_hit")] * user.standing + [(subject, user, "on_damaged")] * bool(hurt)
    due = [] if source.echo else in_order(lists)
    checks.use_up(fight, user, "damage", {"damage", "penetration"}, ["on_hit"] * (not source.echo))
    checks.use_up(fight, subject, None, {"defense"}, ["on_damaged"] * bool(amount and not source.echo))
    if weapon and not source.echo:
        run(fight, replace(source, echo=True), weapon.on_hit, [subject], subject)
    for bearer, other, moment, borne in due:
        run_stacks(fight, harm.Source(bearer, borne.credit, condition=borne.name, echo=True), borne, moment, other)


def in_order(lists):
    """The conditions with something to do at one instant, as they are then, by appliers' initiative and by age."""
    due = [
        (bearer, other, moment, replace(borne))
        for bearer, other, moment in lists
        for borne in bearer.conditions.values()
        if getattr(borne.data, moment)
    ]
    return sorted(due, key=lambda entry: (entry[3].applier.place, entry[3].began))


def run_stacks(fight, source, borne, moment, target):
    for _ in range(borne.stacks):
        fight.seen[f"list {moment}"] += 1
        run(fight, source, getattr(borne.data, moment), [target], target)
        if not source.echo:
            fight.judge()
