"""Remembers what formulas came to, for those that depend only on builds, conditions and morale."""

import numpy as np

from sim.engine.dice.rng import STEP, mix
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING
from sim.engine.state.fight import MEMOS, Fight, Fighter, Memo
from sim.engine.turns.activations import is_doing_it
from sim.jit.decorators import inlined
from sim.jit.records import Word


@inlined
def digest_of(fighter: Fighter) -> Word:
    """Of all that a settled formula can read of the fighter."""
    return fighter.digest + np.uint64(fighter.build + (fighter.morale << 8))


@inlined
def recall(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[Memo, bool]:
    """The memo for the formula as things stand, and whether it is filled in. If not, the caller must do that."""
    known = book.formulas[formula]
    key = mix(np.uint64(formula) * STEP + digest_of(fight.fighters[user]))
    if known.reads_target:
        key = mix(key + digest_of(fight.fighters[target]))
    if known.confined and (fight.action != NOTHING or fight.blow != 0):
        at_hand = (
            mix(np.uint64(fight.blow)) if fight.blow != 0 else np.uint64(1 + book.actions[fight.action].first_index)
        )
        key += (np.uint64(4) * at_hand + np.uint64(2 * is_doing_it(fight, user) + is_doing_it(fight, target))) * STEP
    memo = fight.memos[int(key >> np.uint64(40)) & (MEMOS - 1)]
    found, memo.key = memo.key == key, key
    return memo, bool(found)


@inlined
def forget_if_faulty(fight: Fight, memo: Memo) -> None:
    """A fault in an agent's estimate is let pass, and must not be missed when the formula is really worked out."""
    if fight.stumbled:
        memo.key, fight.stumbled = np.uint64(0), False
