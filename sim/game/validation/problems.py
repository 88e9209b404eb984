"""Stops at a game's first problem, or for `lint` gathers them all, less those that only follow from another."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sim.common.spelling import plain_letters
from sim.errors import InputError

Place = tuple[str | int, ...]
_UNKNOWN_NAME = re.compile(r"there is no [^']*'(.+?)'\. |'(?:\w+\.)?([^']+)' is unknown\. ")


class Problems:
    def __init__(self, gather: bool) -> None:
        self.gather = gather
        self.messages: dict[str, None] = {}
        self.needs: dict[Place, set[Place]] = defaultdict(set)  # the entries that each entry names
        self.faulty_rules: set[str] = set()  # formulas that others may use
        self._faults: set[Place] = set()
        self._above_faults: set[Place] = set()
        self._damaged: set[Place] = set()
        self._lost = ""

    def add(self, error: InputError, place: Place | None = None) -> None:
        """`place` is given where later checks cannot rely on the value."""
        if not self.gather:
            raise error
        if place is not None:
            self.distrust(place)
        self.messages |= dict.fromkeys(line for line in str(error).split("\n") if not self._may_be_lost(line))

    @contextmanager
    def at(self, place: Place | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error, place)

    @contextmanager
    def or_lost(self, place: Place, content: object = "") -> Iterator[None]:
        """For reading what stands at `place`, so that `lint` can go on past it."""
        try:
            yield
        except InputError as error:
            self.add(error)
            self.lose(place, str(content))

    def attempt(self, entry: Place, check: Callable[..., object], *arguments: object) -> None:
        """Runs a check that relies on all that the entry leads to, unless some of that is at fault."""
        if self.is_sound(entry):
            with self.at(entry):
                check(*arguments)

    def object_to(self, error: InputError, place: Place) -> None:
        """For values that do not go together, which cannot be judged while some of them are missing."""
        if self.is_whole(place):
            self.add(error)

    def distrust(self, place: Place) -> None:
        self._faults.add(place)
        self._above_faults.update(place[:length] for length in range(len(place)))

    def lose(self, place: Place | None, text: str = "") -> None:
        """What stands at `place` could not be read, and `text` was in it. () is the whole game."""
        self._lost += f"\0{plain_letters(text)}"
        if place is not None:
            self.distrust(place)
            self._damaged.add(place[:2])

    def is_whole(self, place: Place) -> bool:
        return not self._damaged or self._damaged.isdisjoint(((), place[:1], place[:2]))

    def is_clean(self, *places: Place) -> bool:
        """Whether there is no fault at, above or under any of these."""
        return not self._faults or not any(
            place in self._above_faults or any(place[:length] in self._faults for length in range(len(place) + 1))
            for place in places
        )

    def is_sound(self, entry: Place) -> bool:
        """Whether the entry is clean, and so is all that it leads to."""
        found = [entry]
        for each in found if self._faults else ():
            if not self.is_clean(each):
                return False
            found += self.needs[each].difference(found)
        return True

    def _may_be_lost(self, message: str) -> bool:
        """Whether it misses a name that what could not be read may well define."""
        if not (match := _UNKNOWN_NAME.search(f"{message} ")):
            return False
        name = re.escape(plain_letters(match[1] or match[2]))
        return () in self._damaged or bool(re.search(rf"(?<!\w){name}(?!\w)", self._lost))


FIRST = Problems(gather=False)  # it raises, and so holds nothing
