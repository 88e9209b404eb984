"""Caches the values of formulas that depend only on builds, conditions, morale and the skill in use."""

import numpy as np

from sim.engine.dice.rng import STEP, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING, Fault
from sim.engine.state.fight import CACHED_VALUES, CachedValue, Fight, Fighter
from sim.engine.turns.activations import is_acting
from sim.jit.decorators import inlined
from sim.jit.records import Word, rarely


@inlined
def digest_of(fighter: Fighter) -> Word:
    """A hash of everything that a cacheable formula can read about the fighter."""
    return fighter.digest + np.uint64(fighter.build + (fighter.morale << 8))


@inlined
def look_up(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[CachedValue, bool]:
    """Returns the formula's cache entry for the current state, and whether it is filled.

    If not, the caller fills it.
    """
    known = book.formulas[formula]
    key = mix(np.uint64(formula) * STEP + digest_of(fight.fighters[user]))
    if known.reads_target:
        key = mix(key + digest_of(fight.fighters[target]))
    if known.reads_skill and (fight.action != NOTHING or fight.damage_tags != 0):
        at_hand = (
            mix(np.uint64(fight.damage_tags))
            if fight.damage_tags != 0
            else np.uint64(1 + book.actions[fight.action].first_index)
        )
        key += (np.uint64(4) * at_hand + np.uint64(2 * is_acting(fight, user) + is_acting(fight, target))) * STEP
    cached = fight.formula_cache[int(key >> np.uint64(40)) & (CACHED_VALUES - 1)]
    found, cached.key = cached.key == key, key
    return cached, bool(found)


@inlined
def forget_if_faulty(fight: Fight, cached: CachedValue) -> None:
    """Drops an entry whose formula may have had a fault, so that the next fight to need it meets the fault too."""
    if rarely(fight.fault != Fault.NONE):
        cached.key = np.uint64(0)
