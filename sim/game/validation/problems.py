"""Collects a game's problems. Loading stops at the first. `lint` gathers all but those caused by another."""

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
        """Raises the error, or gathers it. Give `place` if later checks cannot rely on the value there."""
        if not self.gather:
            raise error
        if place is not None:
            self.mark_faulty(place)
        self.messages |= dict.fromkeys(line for line in str(error).split("\n") if not self._may_be_lost(line))

    @contextmanager
    def at(self, place: Place | None = None) -> Iterator[None]:
        """Passes an InputError raised in the `with` block to `add`."""
        try:
            yield
        except InputError as error:
            self.add(error, place)

    @contextmanager
    def reading(self, place: Place, content: object = "") -> Iterator[None]:
        """Like `at`, for a block that reads `place`. If it fails, the place is marked as unreadable."""
        try:
            yield
        except InputError as error:
            self.add(error)
            self.mark_unreadable(place, str(content))

    def attempt(self, entry: Place, check: Callable[..., object], *arguments: object) -> None:
        """Runs a check of an entry, unless the entry or anything that it refers to is already at fault."""
        if self.is_sound(entry):
            with self.at(entry):
                check(*arguments)

    def add_conflict(self, error: InputError, place: Place) -> None:
        """Reports values that do not go together, unless part of their entry could not be read."""
        if self.was_read(place):
            self.add(error)

    def mark_faulty(self, place: Place) -> None:
        self._faults.add(place)
        self._above_faults.update(place[:length] for length in range(len(place)))

    def mark_unreadable(self, place: Place | None, text: str = "") -> None:
        """Records that `text`, at `place`, could not be read. The place () is the whole game."""
        self._lost += f"\0{plain_letters(text)}"
        if place is not None:
            self.mark_faulty(place)
            self._damaged.add(place[:2])

    def was_read(self, place: Place) -> bool:
        """Whether all of the entry at this place could be read."""
        return not self._damaged or self._damaged.isdisjoint(((), place[:1], place[:2]))

    def is_clean(self, *places: Place) -> bool:
        """Whether there is no fault at, above or under any of these."""
        return not self._faults or not any(
            place in self._above_faults or any(place[:length] in self._faults for length in range(len(place) + 1))
            for place in places
        )

    def is_sound(self, entry: Place) -> bool:
        """Whether there is no fault in the entry, or in any that it refers to, directly or not."""
        found = [entry]
        for each in found if self._faults else ():
            if not self.is_clean(each):
                return False
            found += self.needs[each].difference(found)
        return True

    def _may_be_lost(self, message: str) -> bool:
        """Whether the message is about an unknown name that the unreadable text may have defined."""
        if not (match := _UNKNOWN_NAME.search(f"{message} ")):
            return False
        name = re.escape(plain_letters(match[1] or match[2]))
        return () in self._damaged or bool(re.search(rf"(?<!\w){name}(?!\w)", self._lost))


STOP_AT_FIRST = Problems(gather=False)  # raises at the first problem, so it has no state and can be shared
