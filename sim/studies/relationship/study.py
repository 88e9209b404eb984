"""Follows one relationship through a list of deeds and days."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sim.challenges.relationships import STEPS, Standing, steps_of
from sim.common.spelling import spelled
from sim.errors import InputError, suggest
from sim.game.game import Game
from sim.game.lineups import Names, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.studies.common.metadata import describe
from sim.studies.relationship import PRESENTATION

_DAYS = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(?:d|days?)?", re.IGNORECASE)
_DEED = re.compile(r"(ally:)?([^:]+)(?::(\d))?")
_CONTACT = "contact"


def relationship(
    game: GameLike = None,
    *events: Names | float,
    relationship: str | None = None,
    permanent: bool = False,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Each event is a deed (`help`, `ally:help`, or `help:3` for so many steps), `contact`, or days passing (`7d`).

    Deeds with no days between them are one interaction. `relationship` is how it stands at first.
    """
    game = load(game, set, patch)
    if not (game.data.core or game.data.deeds):
        raise InputError(f"{game.file}: this game has no deeds, and so no relationships. Define some under [deeds].")
    relationship = relationship and spelled(relationship, STEPS)
    if relationship not in (None, *STEPS):
        raise InputError(f"--relationship {relationship}: {suggest(str(relationship), STEPS)}")
    words = [word for each in events for word in split_names(each if isinstance(each, str | Sequence) else str(each))]
    if not words and relationship is None:
        deeds = ", ".join(game.data.deeds)
        raise InputError(f"relationship: give deeds and days, as in: help 7d intimidate. The deeds are {deeds}.")
    timeline = _Timeline(game, Standing.called(relationship or "neutral", permanent))
    for word in words:
        if days := _DAYS.fullmatch(word):
            timeline.wait(float(days[1]))
        else:
            timeline.act(word)
    now, today, was_capped = timeline.standing, timeline.day, timeline.was_capped
    while (due := timeline.standing.days_to_fade(game)) is not None:
        timeline.wait(due)

    options = [] if relationship is None else ["--relationship", relationship]
    meta = describe(game, "A relationship", ["relationship", *words, *options, *["--permanent"] * permanent])
    meta |= {"day": today, "relationship": now.name, "modifier": now.modifier(game)}
    meta["findings"] = [f"On day {today:g} it is {now.name}, which is worth {now.modifier(game):+} on a social check."]
    if now.step:
        end = "It does not fade." if permanent else f"Left alone, it is neutral again on day {timeline.day:g}."
        meta["findings"].append(end)
    if was_capped:
        meta["findings"].append(
            "Within one interaction only the largest gain and the largest loss count. "
            "To make two deeds separate interactions, put 0d between them."
        )
    columns = Column("day", "Day", "figure"), Column("event", "Event"), Column("relationship", "Relationship")
    table = Table.of("Over time", timeline.rows, *columns, Column("modifier", "Modifier", "figure"))
    return Result(meta, {"timeline": table}, PRESENTATION).save(out)


class _Timeline:
    def __init__(self, game: Game, standing: Standing) -> None:
        self.game, self.standing, self.day = game, standing, 0.0
        self.was_capped = False  # whether a deed counted for less, as another came in the same interaction
        self.rows: list[Row] = []
        self._add_row("at first")

    def _add_row(self, event: str) -> None:
        now = self.standing
        row = {"day": round(self.day, 6), "event": event, "relationship": now.name, "step": now.step}
        self.rows.append(row | {"modifier": now.modifier(self.game)})

    def act(self, word: str) -> None:
        known = self.game.data.deeds
        word = ":".join(spelled(part, [*known, _CONTACT, "ally"]) for part in word.split(":"))
        deed = _DEED.fullmatch(word)
        if not deed or (deed[2] not in known and word != _CONTACT):
            hint = suggest(deed[2] if deed else word, [*known, _CONTACT])
            raise InputError(f"relationship: there is no deed '{word}'. {hint} Days are written as 7d.")
        steps = (
            steps_of(self.game, deed[2], bool(deed[1]), int(deed[3]) if deed[3] else None) if deed[2] in known else 0
        )
        self.was_capped |= bool(steps > 0 < self.standing.gain or -steps > 0 < self.standing.loss)
        self.standing = self.standing.after(steps)
        self._add_row(word)

    def wait(self, days: float) -> None:
        while (due := self.standing.days_to_fade(self.game)) is not None and due <= days + 1e-9:
            self.standing, self.day, days = self.standing.later(self.game, due), self.day + due, days - due
            self._add_row("fades")
        self.standing, self.day = self.standing.later(self.game, max(0.0, days)), self.day + days
