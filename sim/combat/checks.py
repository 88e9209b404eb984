"""Checks and clashes."""

from sim.combat.book import Book
from sim.combat.codes import Channel, ClashTie, Log, Purpose
from sim.combat.conditions import advantage_on, use_up
from sim.combat.events import log
from sim.combat.formulas import roll, value
from sim.combat.state import Fight
from sim.compiled.decorators import compiled

_CHECK = 1 << Channel.CHECK_ADVANTAGE
_MOST_TIES = 100


@compiled
def check(
    book: Book, fight: Fight, user: int, target: int, formula: int, against: int, advantage: int, skill: int, test: int
) -> int:
    """The margin by which the user reaches the DC: 0 or more succeeds."""
    dc = value(book, fight, against, user, target)
    advantage += advantage_on(book, fight, user, Channel.CHECK_ADVANTAGE)
    total = roll(book, fight, formula, user, target, user, Purpose.CHECK, advantage)
    log(fight, Log.CHECK, user, target, skill, total, dc, test)
    use_up(book, fight, user, _CHECK | book.formulas[formula].reads | book.formulas[against].reads)
    use_up(book, fight, target, book.formulas[against].target_reads)
    return total - dc


@compiled
def clash(
    book: Book, fight: Fight, user: int, target: int, formula: int, against: int, advantage: int, skill: int, test: int
) -> tuple[bool, int]:
    """Whether the user wins, and its margin."""
    advantage += advantage_on(book, fight, user, Channel.CHECK_ADVANTAGE)
    opposing = advantage_on(book, fight, target, Channel.CHECK_ADVANTAGE)
    margin = 0
    for _ in range(_MOST_TIES):
        total = roll(book, fight, formula, user, target, user, Purpose.CHECK, advantage)
        opposed = roll(book, fight, against, user, target, target, Purpose.CHECK, opposing)
        log(fight, Log.CLASH, user, target, skill, total, opposed, test)
        margin = total - opposed
        if margin != 0 or book.rules.clash_tie != ClashTie.REROLL:
            break
    use_up(book, fight, user, _CHECK | book.formulas[formula].reads)
    use_up(book, fight, target, _CHECK | book.formulas[against].target_reads)
    return margin > 0 or (margin == 0 and book.rules.clash_tie == ClashTie.SUCCEEDS), margin
