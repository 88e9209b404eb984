"""Checks, saves and clashes."""

from sim.engine.dice.evaluator import finish_roll, gather, total_modifier, value
from sim.engine.effects.conditions import advantage_on, net_advantage, use_up
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Channel, ClashTie, Log, Purpose, Test
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined

_CHECK = (1 << Channel.CHECK_ADVANTAGE) | (1 << Channel.CHECK)
_SAVE = (1 << Channel.SAVE_ADVANTAGE) | (1 << Channel.SAVE)
_AGAINST = 1 << Channel.AGAINST_ME_ADVANTAGE
_MOST_TIES = 100


@compiled
def _roll(book: Book, fight: Fight, formula: int, user: int, target: int, who: int, advantage: int, bonus: int) -> int:
    """Returns the total, and leaves the natural roll in `fight.natural`."""
    start = fight.pool_size
    fight.pool_advantage, fight.natural = net_advantage(book, advantage), 0
    flat = bonus + gather(book, fight, formula, user, target, who, Purpose.CHECK)
    return finish_roll(book, fight, formula, who, Purpose.CHECK, start, flat)


@inlined
def _are_enemies(fight: Fight, one: int, other: int) -> bool:
    return fight.fighters[one].side != fight.fighters[other].side


@inlined
def advantage_against(book: Book, fight: Fight, user: int, target: int) -> int:
    """The advantage on a check or clash that the user starts, from its own conditions and an enemy target's."""
    advantage = advantage_on(book, fight, user, Channel.CHECK_ADVANTAGE, target)
    if _are_enemies(fight, user, target):
        advantage += advantage_on(book, fight, target, Channel.AGAINST_ME_ADVANTAGE, user)
    return advantage


@compiled
def check(
    book: Book, fight: Fight, user: int, target: int, formula: int, against: int, advantage: int, skill: int, test: int
) -> int:
    """Rolls a check, and returns its margin over the DC. A margin of 0 or more succeeds."""
    dc = value(book, fight, against, user, target)
    advantage += advantage_against(book, fight, user, target)
    total = _roll(
        book, fight, formula, user, target, user, advantage, total_modifier(book, fight, user, Channel.CHECK, target)
    )
    log(fight, Log.NATURAL, user, NOBODY, NOTHING, fight.natural, 0, 0)
    log(fight, Log.CHECK, user, target, skill, total, dc, test)
    use_up(book, fight, user, _CHECK | book.formulas[formula].reads | book.formulas[against].reads, target)
    use_up(
        book, fight, target, book.formulas[against].target_reads | _AGAINST * _are_enemies(fight, user, target), user
    )
    return total - dc


@inlined
def on_saves(book: Book, fight: Fight, who: int, user: int) -> tuple[int, int]:
    """The advantage and the bonus that a fighter's conditions give its saves."""
    advantage = advantage_on(book, fight, who, Channel.CHECK_ADVANTAGE, user)
    advantage += advantage_on(book, fight, who, Channel.SAVE_ADVANTAGE, user)
    return advantage, total_modifier(book, fight, who, Channel.CHECK, user) + total_modifier(
        book, fight, who, Channel.SAVE, user
    )


@compiled
def save(book: Book, fight: Fight, user: int, who: int, formula: int, against: int, advantage: int, skill: int) -> int:
    """A check by the target, against a DC that the user sets. Returns the target's margin."""
    dc = value(book, fight, against, user, who)
    more, bonus = on_saves(book, fight, who, user)
    total = _roll(book, fight, formula, user, who, who, advantage + more, bonus)
    log(fight, Log.CHECK, who, user, skill, total, dc, Test.SAVE)
    use_up(
        book,
        fight,
        who,
        _CHECK | _SAVE | book.formulas[formula].target_reads | book.formulas[against].target_reads,
        user,
    )
    use_up(book, fight, user, book.formulas[against].reads, who)
    return total - dc


@compiled
def clash(
    book: Book, fight: Fight, user: int, target: int, formula: int, against: int, advantage: int, skill: int, test: int
) -> tuple[bool, int]:
    """Rolls a clash, and returns whether the user wins, and its margin."""
    advantage += advantage_against(book, fight, user, target)
    opposing = advantage_on(book, fight, target, Channel.CHECK_ADVANTAGE, user)
    bonus = total_modifier(book, fight, user, Channel.CHECK, target)
    opposing_bonus = total_modifier(book, fight, target, Channel.CHECK, user)
    margin = 0
    for _ in range(_MOST_TIES):
        total = _roll(book, fight, formula, user, target, user, advantage, bonus)
        natural = fight.natural
        opposed = _roll(book, fight, against, user, target, target, opposing, opposing_bonus)
        log(fight, Log.CLASH, user, target, skill, total, opposed, test)
        margin, fight.natural = total - opposed, natural
        if margin != 0 or book.rules.clash_tie != ClashTie.REROLL:
            break
    use_up(book, fight, user, _CHECK | book.formulas[formula].reads, target)
    against_it = _AGAINST * _are_enemies(fight, user, target)
    use_up(book, fight, target, _CHECK | against_it | book.formulas[against].target_reads, user)
    return margin > 0 or (margin == 0 and book.rules.clash_tie == ClashTie.SUCCEEDS), margin
