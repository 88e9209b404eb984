"""Remembers what formulas came to, for those that depend only on builds, conditions and morale."""

import numpy as np

from sim.combat.activations import is_doing_it
from sim.combat.book import Book
from sim.combat.codes import NOTHING
from sim.combat.luck import STEP, mix
from sim.combat.state import MEMOS, Fight, Fighter, Memo
from sim.compiled.decorators import inlined
from sim.compiled.records import Word


@inlined
def _digest(book: Book, fight: Fight, fighter: Fighter, marks: int) -> Word:
    digest = np.uint64(fighter.build + (fighter.morale << 8) & 0xFFFFFFFF)
    for place in range(fighter.condition_count if fighter.marks & marks else 0):
        borne = fighter.conditions[place]
        if book.conditions[borne.condition].mark & marks:
            digest += mix(
                np.uint64(1 + borne.condition + (borne.stacks << 16) + (fight.fighters[borne.applier].build << 32))
            )
    return digest


@inlined
def recall(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[Memo, bool]:
    """The memo for the formula as things stand, and whether it is filled in. If not, the caller must do that."""
    known = book.formulas[formula]
    key = mix(np.uint64(formula) * STEP + _digest(book, fight, fight.fighters[user], known.user_marks))
    if known.reads_target:
        key = mix(key + _digest(book, fight, fight.fighters[target], known.target_marks))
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
