"""Groups the fighters of a line-up into kinds, such as the foes' goblins, so that a crowd is described once."""

from collections import defaultdict
from dataclasses import dataclass

from sim.game.characters import Sheet
from sim.game.lineups import SIDES, Lineup


@dataclass(frozen=True, eq=False)
class Kind:
    """The fighters of one side who are the same character at the same level."""

    side: int
    name: str  # with its level, if the side has that character at several
    sheet: Sheet
    members: tuple[int, ...]
    is_summoned: bool  # none of them is there as the fight starts

    @property
    def subject(self) -> str:
        """As in "the party's knight"."""
        owner = ("the party's", "the foes'")[self.side]
        return f"{owner} {self.name}" if len(self.members) == 1 else f"each {self.name} of the {SIDES[self.side]}"

    @property
    def one(self) -> str:
        """Any one of them."""
        return self.subject if len(self.members) == 1 else f"one {self.name} of the {SIDES[self.side]}"


def kinds_of(lineup: Lineup) -> list[Kind]:
    groups = defaultdict[tuple[int, str, int], list[int]](list)
    for who, entrant in enumerate(lineup.entrants):
        groups[entrant.side, entrant.sheet.name, entrant.sheet.level].append(who)
    names = [key[:2] for key in groups]
    kinds = []
    for (side, name, level), members in groups.items():
        first, label = lineup.entrants[members[0]], name + f"@{level}" * (names.count((side, name)) > 1)
        kinds.append(Kind(side, label, first.sheet, tuple(members), first.summoned))
    return kinds


def sentence(text: str) -> str:
    """`str.capitalize` would also put the names in it in lower case."""
    return f"{text[0].upper()}{text[1:]}."
