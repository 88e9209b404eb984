"""Reads a replay's events in order, and reports where they depart from the rules."""

TICKS = 20


def ticks(seconds):
    return round(seconds * TICKS)


class Violation(AssertionError):
    def __init__(self, problem, events, index):
        self.problem, self.index = problem, index
        lines = [
            f"{'>' if at == index else ' '} {at} r{row['round']} {row['time']} s  {row['text']}"
            for at, row in list(enumerate(events))[max(0, index - 14) : index + 4]
        ]
        super().__init__("\n".join([problem, *lines]))


class Log:
    def __init__(self, events):
        self.events, self.index = events, 0

    @property
    def next(self):
        if self.index == len(self.events):
            self.fail("the log stops before the fight is over")
        return self.events[self.index]

    def ahead(self, count):
        return self.events[self.index : self.index + count]

    def fail(self, problem, back=0):
        raise Violation(problem, self.events, self.index - back)

    def require(self, holds, problem):
        """A rule about the event that was just taken."""
        if not holds:
            self.fail(problem, back=1)

    def shows(self, kind, **columns):
        return self.next["event"] == kind and all(self.next[key] == value for key, value in columns.items())

    def leads_to(self, kind, **columns):
        """The next event that is not a separate roll of dice, if it has this kind and these columns."""
        event = next((event for event in self.ahead(9) if event["event"] != "roll"), {})
        return event if (columns | {"event": kind}).items() <= event.items() else None

    def in_its_order(self, fighters):
        """Yields them all, for what happens to each in no set order. The one that the log names comes next."""
        left = list(fighters)
        while left:
            yield left.pop(next((at for at, one in enumerate(left) if one.label == self.next["fighter"]), 0))

    def take(self, kind, **columns):
        if not self.shows(kind, **columns):
            found = {key: self.next[key] for key in columns if self.next[key] != columns[key]}
            self.fail(f"expected {kind} {columns}, found {self.next['event']} {found}")
        self.index += 1
        return self.events[self.index - 1]
