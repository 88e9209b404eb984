"""Lists of effects, and the hits among them."""

from dataclasses import replace

from auditor import areas, arrivals, checks, dice, harm, movement, resources, sustaining, zones
from auditor.fight import Trigger
from auditor.formulas import Pool, evaluate, names
from auditor.legality import length_of
from auditor.log import TICKS, ticks


def words_of(source, target):
    fight = source.user.fight
    struck = source.user if target is fight.actor else target  # in on_damaged, the bearer
    natural = fight.finishing.naturals.get(struck, 0) if fight.finishing else 0
    return {"nth": 1, "dealt": fight.dealt, "natural": natural} | source.words


def _nth(source):
    return source.words.get("nth", 1)


def value(source, formula, target):
    words = words_of(source, target)
    if names(formula, "weapon"):
        words["weapon"] = evaluate(source.weapon.damage, source.user, target, **words)
    return evaluate(formula, source.user, target, **words)


def run(fight, source, effects, targets, aim):
    """`targets` are those not missed, each with its `nth`. An effect on the user sees `aim` in its formulas."""
    fight.involved += [source.user, aim]
    for effect in effects:
        if effect.kind in ("move", "jump"):
            fight.seen[f"effect {effect.kind}"] += 1
            if source.user.standing and not source.active.carried:
                movement.travel(fight, source, source.active)
                aftermath(fight)
        elif length_of(effect) is not None:
            _repeat_for(fight, source, effect, _own_area(fight, source, effect, aim))
        elif effect.to == "self":
            _repeat(fight, source, effect, source.user, aim)
        elif effect.to == "thrown":
            if source.active.reached.get(source.active.target) and source.active.thing in fight.fighters:
                _repeat(fight, source, effect, source.active.thing, source.active.thing)
        elif effect.kind == "zone":  # one zone, whatever area the skill has
            is_the_skills = source.active and not (source.nested or source.in_hit_list)
            for centre in [aim] * source.active.reached.get(aim, 0) if is_the_skills else targets:
                _repeat(fight, source, effect, centre, centre)
        elif effect.kind != "extra_damage":
            _repeat_for(fight, source, effect, targets)
    del fight.involved[-2:]


def _own_area(fight, source, effect, aim):
    user, active = source.user, None if source.in_hit_list else source.active
    fight.seen[f"area {effect.around if effect.radius is not None else 'shape'}"] += 1
    area = areas.members(fight, user, effect, aim, "revive" in _kinds(effect))

    def reached(other):
        return (other.side == user.side and effect.hits != "all") or areas.reaches(fight, active, other)

    found = {other: nth for nth, other in enumerate(area, 1) if not active or reached(other)}
    missed, fight.missing = fight.missing, []
    run_on_miss(fight, missed)
    return found


def _kinds(effect):
    """The effect's kind, and the kinds of the effects without an area that are nested in it."""
    return {effect.kind, *(inner.kind for inner in _nested(effect) if length_of(inner) is None)}


def _nested(effect):
    return [each for inner in effect.success + effect.failure for each in (inner, *_nested(inner))]


def _can_reach(source, effect, subject):
    if subject.fled:
        return False
    if subject.standing:
        return effect.kind != "revive"
    if effect.kind == "zone":
        return True
    if subject.dismissed and effect.kind == "revive":
        return False
    if length_of(effect) is not None:
        return effect.kind == "summon" or "revive" in _kinds(effect)
    lingers = source.in_on_down and (effect.save or effect.kind in ("remove", "check", "clash"))
    return lingers or _kinds(effect) & {"summon", "revive"}


def _repeat_for(fight, source, effect, targets):
    for target, nth in targets.items():
        _repeat(fight, replace(source, words=source.words | {"nth": nth}), effect, target, target)


def _repeat(fight, source, effect, subject, target):
    for _ in range(value(source, effect.times, target)):
        if _can_reach(source, effect, subject) and value(source, effect.when, target):
            fight.seen[f"effect {effect.kind}"] += 1
            (_save if effect.save else _resolve)(fight, source, effect, subject, target)
            aftermath(fight)


def _save(fight, source, effect, subject, target):
    edge = value(source, effect.advantage, target) if effect.kind == "save" else 0
    roll = checks.save(fight, source.user, subject, effect.save, value(source, effect.against, subject), edge)
    if effect.kind != "save":
        left = (effect.saved or "none") if roll.won else "full"
        fight.seen[f"saved {left}"] += 1
        if not (subject.standing or (source.in_on_down and effect.remove)):
            pass
        elif left == "half":
            _damage(fight, source, effect, subject, target, halved=True)
        elif left == "full":
            _resolve(fight, source, effect, subject, target)
        aftermath(fight)
    _branch(fight, source, effect, roll, subject, target)


def _branch(fight, source, effect, roll, subject, target):
    inner = replace(source, words=source.words | {"margin": roll.margin}, nested=True)
    run(fight, inner, effect.success if roll.won else effect.failure, {subject: _nth(source)}, target)


def _resolve(fight, source, effect, subject, target):
    user, kind = source.user, effect.kind
    given = getattr(effect, kind)
    if kind == "damage":
        _damage(fight, source, effect, subject, target)
    elif effect.sustain and not (kind == "apply" and subject.is_immune(given)) and not sustaining.begin(fight, user):
        pass
    elif kind == "summon":
        _summon(fight, source, effect, subject)
    elif kind == "revive":
        arrivals.revive(fight, source, subject, value(source, given, target))
        zones.update(fight)
    elif kind == "zone":
        zones.make(fight, source, effect, subject, value(source, effect.turns or 0, target))
        zones.update(fight)
    elif kind == "gain":
        resources.gain(fight, user, subject, given, value(source, effect.amount, target))
    elif kind in ("heal", "stamina", "morale"):
        _adjust(fight, source, kind, subject, value(source, given, target))
    elif kind == "seconds":
        _lengthen(fight, source, subject, ticks(float(given)))
    elif kind == "apply":
        until = effect.until or ("turns" if effect.turns else "fight_ends")
        if subject.standing:  # it may have been a summons that the user sustained
            harm.apply(fight, source, subject, given, until, value(source, effect.turns or 0, target), effect.sustain)
    elif kind == "remove":
        harm.remove(fight, subject, given, "removed")
    elif kind in ("check", "clash"):
        edge = value(source, effect.advantage, target)
        if kind == "check":
            dc = value(source, effect.against, target)
            roll = checks.check(fight, user, target, given, dc, "effect", edge)
        else:
            rival = _rival(source) if target is user else target
            roll = checks.clash(fight, user, rival, given, effect.against, "effect", edge)
        _branch(fight, source, effect, roll, subject, target)
    elif kind in ("foil", "redirect"):
        _thwart(fight, source, kind)
    elif kind == "interrupt":
        harm.lose_all(fight, subject, "interrupted")
    elif kind == "lift":
        movement.lift(fight, source, subject)
    else:
        feet = dice.rolled(fight, value(source, given, target))
        if kind == "push":
            movement.push(fight, source, target if subject is user else user, subject, feet)
        elif user.standing:
            (movement.dash if kind == "dash" else movement.teleport)(fight, source, target, feet)


def _summon(fight, source, effect, beside):
    newcomers = []
    for newcomer in arrivals.summon(fight, source, effect.summon, beside, effect.sustain):
        newcomers.append(newcomer)
        for borne in newcomer.conditions.values():
            harm.fill_ward(fight, newcomer, borne)
    due = harm.in_order([(one, one, "combat_start") for one in newcomers])
    zones.update(fight)
    aftermath(fight)
    _run_own_lists(fight, due, nested=True)


def _rival(source):
    """A skill aimed at its own user clashes with whoever provoked it, or with whoever's condition grants it."""
    user, active = source.user, source.active
    if active and active.trigger:
        return active.trigger.cause
    granters = active.granters if active else []
    rival = user.fight.named.get((user.fight.log.leads_to("clash") or {}).get("target"))
    return rival if rival in granters else next(iter(granters), user)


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


def _thwart(fight, source, kind):
    trigger = source.active.trigger
    in_time = trigger is not None and trigger.active in fight.active
    if in_time and kind == "redirect":
        aimed = trigger.active.target
        in_time = source.user.standing and aimed is not None and aimed.side == source.user.side
    if in_time and kind == "foil":
        trigger.active.foiled = True
    elif in_time:
        aimed = trigger.active
        aimed.shielded, aimed.target = aimed.shielded or aimed.target, source.user
    fight.take(kind, source.user, trigger.cause if trigger else source.user, amount=int(in_time))


def _defense(fight, subject, ignores):
    if ignores == "defense":
        return 0
    return subject.fact("defense") - (subject.armor_defense() if ignores == "armor" else 0)


def _damage(fight, source, effect, subject, target, halved=False):
    user = source.user
    weapon = source.weapon if names(effect.damage, "weapon") else None
    tags = {"*", *effect.tags, *source.tags, *(weapon.tags if weapon else ())}
    kind = "over_time" if effect.over_time else "self" if subject is user else "hit"
    with fight.within_skill(None if subject is user else user, tags), fight.between(user, subject):
        total, stopped = _roll_damage(fight, source, effect, subject, target, weapon, kind)
        amount = max((total // 2 if halved else total) - stopped, fight.rules.minimum_damage * (kind == "hit"))
        columns = {"detail": kind, "roll": total, "against": stopped, "condition": source.condition}
        amount = harm.wound(fight, source, subject, amount, tags, **columns)
        harm.suffer(fight, source, subject, amount)
        due = _set_off(fight, source, subject, amount, tags) if kind == "hit" else []
    aftermath(fight)
    if weapon and kind == "hit" and not source.in_hit_list:
        run(fight, replace(source, in_hit_list=True, tags=frozenset()), weapon.on_hit, {subject: _nth(source)}, subject)
    _run_bearers_lists(fight, due)


def run_on_miss(fight, misses):
    for due in reversed(misses):
        _run_bearers_lists(fight, due)


def _run_bearers_lists(fight, due):
    for bearer, other, key, borne in due:
        triggered = harm.Source(bearer, borne.credit, condition=borne.name, in_hit_list=True)
        _run_stacks(fight, triggered, borne, key, other, nested=True)


def _roll_damage(fight, source, effect, subject, target, weapon, kind):
    """The total, and how much of it defense stops."""
    user, rules, text = source.user, fight.rules, fight.log.next["text"]
    pool, edge = value(source, effect.damage, target), value(source, effect.advantage, target)
    penetration = value(source, effect.penetration, target)
    penetration += value(source, weapon.penetration, target) if weapon else 0
    if kind == "hit":
        pool += user.modified("damage", subject, **words_of(source, subject))
        if fight.finishing and fight.finishing.extra and not source.condition:
            fight.seen["effect extra_damage"] += 1
            pool, fight.finishing.extra = pool + fight.finishing.extra, 0
        penetration += user.modified("penetration", subject, **words_of(source, subject))
        edge = checks.advantage(user, ["damage"], [edge], text, (pool + Pool()).advantage)
    else:
        edge = checks.net(fight, [edge])
    ignores = {"over_time": rules.over_time_ignores, "self": rules.self_damage_ignores}.get(kind)
    defense = _defense(fight, subject, ignores)
    return dice.total(fight, text, pool, edge), defense if defense < 0 else max(0, defense - penetration)


def _set_off(fight, source, subject, amount, tags):
    """Uses up the conditions that a hit spends, and returns the lists that it triggers."""
    user, hurt = source.user, amount and subject.standing
    trigger = Trigger(("damaged",), user, subject, source.active)
    if hurt and not source.condition and subject.side != user.side and trigger not in fight.triggers:
        fight.triggers.append(trigger)
    lists = [(user, subject, "on_hit")] * user.standing + [(subject, user, "on_damaged")] * bool(hurt)
    due = [] if source.in_hit_list else harm.in_order(lists)
    due += harm.in_order([(user, subject, "on_kill")] * (user.standing and not subject.standing))
    parts = ["on_hit"] * (not source.in_hit_list) + ["on_kill"] * (not subject.standing)
    checks.use_up(fight, user, ["damage"], {"damage", "penetration"}, parts)
    checks.use_up(fight, subject, (), {"defense"}, ["on_damaged"] * bool(amount and not source.in_hit_list), tags)
    return due


def _run_stacks(fight, source, borne, key, target, nested, effects=None):
    for _ in range(borne.stacks):
        fight.seen[f"list {key}"] += 1
        if not nested:
            fight.actor, fight.dealt = source.user, 0
        run(fight, source, effects or getattr(borne.data, key), {target: 1}, target)
        if not nested:
            run_on_down(fight)
            settle(fight)


def _own_list(borne, key):
    return harm.Source(borne.applier, borne.credit, condition=borne.name, in_on_down=key == "on_down")


def moment(fight, bearer, key):
    _run_own_lists(fight, harm.in_order([(bearer, bearer, key)]), nested=False)


def _run_own_lists(fight, due, nested):
    """A nested list runs inside another, so the fight is not judged after it."""
    for bearer, _, key, borne in due:
        if bearer.standing and borne.name in bearer.conditions and (borne.innate or key != "combat_start"):
            _run_stacks(fight, _own_list(borne, key), borne, key, bearer, nested)


def aftermath(fight):
    """What follows each effect: sustaining ends, zones take hold, and then on_health and on_enter lists run."""
    entering, fight.entering = fight.entering, []
    while (
        any(one.shaken for one in fight.order)
        or _has_an_aura_lapsed(fight)
        or (zones.is_overdue(fight) and fight.guess())
    ):
        sustaining.let_go(fight)
        zones.update(fight)
        entering, fight.entering = fight.entering + entering, []
    _run_on_health(fight)
    for source, bearer in entering:
        _run_on_enter(fight, source, bearer)


def _has_an_aura_lapsed(fight):
    return any(one.standing and not zone.affects(one) for zone in fight.zones for one in zone.inside)


def _run_on_enter(fight, source, bearer):
    fight.seen["list on_enter"] += 1
    run(fight, source, fight.data.conditions[source.condition].on_enter, {bearer: 1}, bearer)


def settle_zones(fight):
    """At the start of a fight, and at the start and the end of a turn."""
    zones.update(fight)
    entering, fight.entering = fight.entering, []
    aftermath(fight)
    for source, bearer in entering:
        if bearer.standing and source.condition in bearer.conditions:
            fight.actor, fight.dealt = source.user, 0
            _run_on_enter(fight, source, bearer)
            run_on_down(fight)
        settle(fight)
    settle(fight)


def _run_on_health(fight):
    hurt, fight.hurt, due = fight.hurt, set(), []
    for bearer, _, key, borne in harm.in_order([(one, one, "on_health") for one in hurt if one.standing]):
        for index, effect in enumerate(borne.data.on_health):
            if index not in borne.crossed and 100 * bearer.health < effect.below * bearer.max_health:
                borne.crossed.add(index)
                due.append((_own_list(borne, key), borne, key, bearer, True, [effect]))
    for entry in due:
        _run_stacks(fight, *entry)


def run_on_down(fight):
    """Runs the on_down lists of the fallen, one fighter at a time. Falls count toward the activation limit."""
    while fight.fallen:
        bearer = min(fight.fallen, key=lambda one: one.place)
        fight.fallen.remove(bearer)
        fight.falls[bearer] += 1
        due = (
            harm.in_order([(bearer, bearer, "on_down")]) if fight.falls[bearer] <= fight.rules.activation_limit else []
        )
        if due:
            fight.actor, fight.dealt, fight.using = due[0][3].applier, 0, (None, set())
        for _, _, key, borne in due:
            _run_stacks(fight, _own_list(borne, key), borne, key, bearer, nested=True)


def settle(fight):
    """What follows each skill and triggered list."""
    harm.lapse(fight)
    fight.judge()
