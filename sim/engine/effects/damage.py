"""Defense, penetration and the loss of health."""

from sim.engine.dice.evaluator import total_modifier
from sim.engine.effects.checks import check
from sim.engine.effects.wards import WARDING, absorbed, end_spent_wards, resisted
from sim.engine.state.book import Book, Feature
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Channel,
    Fact,
    Given,
    Harm,
    Ignores,
    Log,
    Loss,
    Moment,
    Occasion,
    Test,
    Trigger,
)
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.engine.state.standing import note_fallen
from sim.engine.state.sustaining import note_less_sustained
from sim.engine.turns.activations import is_focusing, lose_skills
from sim.engine.turns.reactions import raise_offer
from sim.jit.decorators import compiled, inlined
from sim.jit.records import rarely

_HEALTH_LISTS = Feature.LIST << Moment.ON_HEALTH | Feature.LIST << Moment.ON_DOWN


@inlined
def defense_against(book: Book, fight: Fight, source: int, who: int, harm: int) -> int:
    ignores: int = Ignores.NOTHING
    if rarely(harm != Harm.HIT):
        ignores = book.rules.over_time_ignores if harm == Harm.OVER_TIME else book.rules.self_damage_ignores
    if ignores == Ignores.DEFENSE:
        return 0
    defense = total_modifier(book, fight, who, Channel.DEFENSE, source)
    if ignores == Ignores.NOTHING:
        armor = book.builds[fight.fighters[who].build].facts[Fact.DEFENSE]
        defense += armor + total_modifier(book, fight, who, Channel.ARMOR, source)
    return defense


@inlined
def penetrated(defense: int, penetration: int) -> int:
    """Negative defense adds damage and ignores penetration. Otherwise penetration lowers it, not below 0."""
    return defense if defense < 0 else max(0, defense - max(0, penetration))


@inlined
def wound(book: Book, fight: Fight, source: int, who: int, amount: int, credit: int, harm: int, tags: int) -> int:
    """Takes health from a standing fighter. Returns the damage that got past its resistances and wards.

    The damage counts as dealt by the owner of the skill `credit`, if that owner is an enemy.
    """
    fighter = fight.fighters[who]
    warded = rarely(fighter.features & WARDING != 0)
    if warded:
        amount = absorbed(book, fight, source, who, resisted(book, fight, source, who, amount, tags))
    lost = min(amount, fighter.health)
    fighter.health -= lost
    fighter.taken += lost
    if credit != NOTHING:
        owner = fight.fighters[book.owners[credit]]
        if owner.side != fighter.side:
            owner.dealt += lost
            owner.overkill += amount - lost
            fight.skills[credit].total_damage += lost
    if source == fight.actor and fight.fighters[source].side != fighter.side:
        fight.given[Given.DEALT] += lost
    log(fight, Log.DAMAGE, source, who, credit, lost, amount, harm)
    if warded:
        end_spent_wards(book, fight, who)
    if rarely(fighter.features & _HEALTH_LISTS != 0) and lost > 0:
        fight.aftermath_due, fighter.hurt, fighter.dying = (
            True,
            fighter.health > 0,
            fighter.dying or fighter.health == 0,
        )
    if rarely(fighter.health == 0):
        _go_down(book, fight, source, who)
    elif rarely(fighter.busy | fighter.sustaining != 0) and lost > 0:
        _keep_focus(book, fight, who, lost)
    return amount


@compiled
def _go_down(book: Book, fight: Fight, source: int, who: int) -> None:
    note_fallen(fight, who)
    log(fight, Log.DOWN, who, NOBODY, NOTHING, 0, 0, 0)
    lose_skills(book, fight, who, Loss.DOWN)
    sustainer, fight.fighters[who].sustainer = fight.fighters[who].sustainer, NOBODY
    note_less_sustained(book, fight, sustainer)
    fight.aftermath_due |= fight.zone_count > 0  # it may have had an aura
    if book.triggers & Trigger.ALLY_DOWN:
        action = NOTHING if fight.finishing == NOTHING else fight.activations[fight.finishing].action
        raise_offer(fight, Occasion.ALLY_DOWN, source, who, action, 0)


@compiled
def _keep_focus(book: Book, fight: Fight, who: int, damage: int) -> None:
    if fight.fighters[who].sustaining != 0 or is_focusing(book, fight, who):
        build = book.builds[fight.fighters[who].build]
        fight.given[Given.DAMAGE] = damage
        if check(book, fight, who, who, build.focus_check, build.focus_dc, 0, NOTHING, Test.FOCUS) < 0:
            lose_skills(book, fight, who, Loss.FOCUS_BROKEN)
