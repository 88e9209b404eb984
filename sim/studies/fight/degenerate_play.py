"""Finds play that would be no fun at a table: kiting, stun-locking, stand-offs, and leaning on the arena's edge."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sim.common.wording import percent
from sim.game.lineups import SIDES, Lineup
from sim.result import Column, Table
from sim.studies.fight.kinds import Kind
from sim.studies.fight.turn_records import FightRecord

_COMMON, _FEWEST = 0.2, 10  # the share and the number of fights from which it is a finding
_TURNS = 3  # the fewest turns of retreat, or lost turns, that count in one fight
_QUIET_ROUNDS = 5
_CLOSER = 1.0  # feet
_NAMES = ["pattern", "side", "fighter", "share", "out_of", "fight", "command"]


@dataclass(frozen=True)
class Pattern:
    name: str
    fights: list[FightRecord]  # that show it
    text: str  # what happens in them
    side: int | None = None
    fighter: str | None = None


def patterns_in(sample: Sequence[FightRecord], lineup: Lineup, kinds: Sequence[Kind]) -> list[Pattern]:
    """Those that are common enough to report."""
    found = [
        *_kiting(sample, lineup),
        *_stun_locks(sample, kinds),
        *_stand_offs(sample),
        *_edges(sample, lineup, kinds),
    ]
    return [each for each in found if len(each.fights) >= max(_FEWEST, _COMMON * len(sample))]


def _kiting(sample: Sequence[FightRecord], lineup: Lineup) -> Iterator[Pattern]:
    sides = [entrant.side for entrant in lineup.entrants]

    def chasing(fight: FightRecord, side: int) -> list[bool]:
        """Whether the other side struck, in each of the turns that it did not lose to a condition."""
        return [turn.struck for turn in fight.turns if sides[turn.fighter] != side and not turn.is_lost]

    def kites(fight: FightRecord, side: int) -> bool:
        retreats = [turn.retreated for turn in fight.turns if sides[turn.fighter] == side]
        if sum(retreats) < max(_TURNS, len(retreats) / 3) or fight.taken[1 - side] <= fight.taken[side]:
            return False
        strikes = chasing(fight, side)
        return len(strikes) >= _TURNS and sum(strikes) <= len(strikes) / 3

    for side, (who, whom) in enumerate((("the party keeps", "the foes, who"), ("the foes keep", "the party, which"))):
        if fights := [fight for fight in sample if kites(fight, side)]:
            strikes = [struck for fight in fights for struck in chasing(fight, side)]
            verb, their = (("strike", "their"), ("strikes", "its"))[side]
            share = percent(sum(strikes) / len(strikes), 0)
            text = f"{who} moving away while hurting {whom} {verb} in {share} of {their} turns."
            yield Pattern("kiting", fights, text, side)


def _stun_locks(sample: Sequence[FightRecord], kinds: Sequence[Kind]) -> Iterator[Pattern]:
    locked = []
    for fight in sample:
        lost = Counter(turn.fighter for turn in fight.turns if turn.is_lost)
        turns = Counter(turn.fighter for turn in fight.turns) if lost else lost
        locked.append({who for who, count in lost.items() if count >= _TURNS and 2 * count > turns[who]})
    for kind in kinds:
        pairs = [(fight, own) for fight, all_ in zip(sample, locked, strict=True) if (own := all_ & {*kind.members})]
        if turns_of := [turn for fight, own in pairs for turn in fight.turns if turn.fighter in own]:
            causes = Counter(turn.hindrance for turn in turns_of if turn.is_lost)
            cause = f"{'mostly ' * (len(causes) > 1)}to {causes.most_common(1)[0][0]}"
            text = f"{kind.one} loses {percent(causes.total() / len(turns_of), 0)} of its turns {cause}."
            yield Pattern("stun-locking", [fight for fight, _ in pairs], text, kind.side, kind.name)


def _stand_offs(sample: Sequence[FightRecord]) -> Iterator[Pattern]:
    quiet = [fight for fight in sample if _longest_wait(fight) >= _QUIET_ROUNDS]
    text = f"for {_QUIET_ROUNDS} rounds or more nobody strikes, nobody is hurt and the sides come no closer."
    if timeouts := sum(fight.timed_out for fight in quiet):
        text += f" Of those fights, {percent(timeouts / len(quiet), 0)} time out."
    yield Pattern("stand-off", quiet, text)
    stuck = [fight for fight in sample if _ends_unhurt(fight) and _longest_wait(fight) < _QUIET_ROUNDS]
    yield Pattern("stalemate", stuck, "the fight times out, and nobody is hurt in the second half of it.")


def _longest_wait(fight: FightRecord) -> int:
    """The most rounds running in which nothing happens. A long walk toward the enemy is not a wait."""
    longest, run, nearest = 0, 0, math.inf
    for each in fight.rounds[:-1]:
        if each.struck or each.hurt:
            run, nearest = 0, math.inf
        elif each.gap <= nearest - _CLOSER and nearest < math.inf:
            run, nearest = 0, each.gap
        else:
            run, nearest = run + 1, min(nearest, each.gap)
        longest = max(longest, run)
    return longest


def _ends_unhurt(fight: FightRecord) -> bool:
    last = fight.rounds[len(fight.rounds) // 2 :]
    return fight.timed_out and len(last) >= _QUIET_ROUNDS and not any(each.hurt for each in last)


def _edges(sample: Sequence[FightRecord], lineup: Lineup, kinds: Sequence[Kind]) -> Iterator[Pattern]:
    """An encounter's own bounds are the designer's choice, so only the assumed edge is reported."""
    if lineup.encounter.bounds:
        return
    by_kind = {kind: [fight for fight in sample if fight.at_edge.intersection(kind.members)] for kind in kinds}
    kind = max(kinds, key=lambda kind: len(by_kind[kind]))
    margin = kind.sheet.game.rules.arena_margin
    if margin != "unlimited":
        advice = f"To see how much that matters, add --set rules.arena_margin={max(30, 2 * margin):g}."
        text = f"{kind.one} reaches the end of the ground, which is an assumption. {advice}"
        yield Pattern("arena's edge", by_kind[kind], text, kind.side, kind.name)


def finding(pattern: Pattern, sampled: int) -> str:
    share = percent(len(pattern.fights) / sampled, 0)
    return f"{pattern.name.capitalize()}: in {share} of fights, {pattern.text}"


def table(patterns: Sequence[Pattern], sampled: int, command: Callable[[int], str]) -> Table:
    rows = [
        {
            "pattern": each.name,
            "side": None if each.side is None else SIDES[each.side],
            "fighter": each.fighter,
            "share": len(each.fights) / sampled,
            "out_of": sampled,
            "fight": each.fights[0].number,
            "command": command(each.fights[0].number),
        }
        for each in patterns
    ]
    columns = [Column("pattern", "Pattern"), *[Column("fighter", "Fighter")] * any(row["fighter"] for row in rows)]
    columns.append(Column("share", "Fights", "chance", places=0))
    columns.append(Column("command", "To see one", "command"))
    return Table(f"Degenerate play, in the first {sampled:,} fights", _NAMES, rows, columns, rows)
