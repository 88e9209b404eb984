"""What a page of the report tells the overview: a fact about the game's state, or a problem that is worth fixing."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from sim.output.text_tables import anchor_of
from sim.studies.common.comparison.targets import Goal


@dataclass(frozen=True)
class Fact:
    label: str  # such as "Strongest in duels"
    value: str
    detail: str
    row: tuple[object, ...] = ()  # the names of the row that shows it, on the same page


@dataclass(frozen=True)
class Problem:
    subject: tuple[object, ...]  # of several problems with one subject, only the largest is shown
    headline: str
    size: str  # the figure, and how far out it is
    excess: float  # that distance as a rate, by which problems are ranked
    row: tuple[object, ...]
    goal: Goal  # that a fix should meet
    is_a_target: bool = False  # the designer's own, which comes before all others
    entries: tuple[str, ...] = ()  # the ids of the only entries that a fix may change, if it is limited
    shift: float = 0.0  # if it is not 0, a fix should move the goal's figure by this much instead
    needs_a_return: bool = False  # the skill's build is not too strong, so a fix alone would leave it behind


def link_to(page: str, row: Iterable[object]) -> str:
    return quote(page) + f"#{anchor_of(row)}" * bool(row)
