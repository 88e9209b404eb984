"""The lab without its widgets: a matchup and a tweak in, ever closer figures out."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sim.execution.executors import LocalExecutor
from sim.execution.runner import Runner
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.laboratory.knobs import Knob, knobs_of, overrides_of
from sim.result import Row
from sim.simulation.fights.entry_point import engine
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.changes import Comparison, row_of
from sim.studies.common.comparison.metrics import CHECKED, estimate_of
from sim.studies.common.comparison.suite import named_scenario
from sim.studies.common.metadata import build_notes, command_line, unsettled_warnings

FIGHTS = 20_000  # where refining ends
_FIRST_SECONDS, _LATER_SECONDS = 0.3, 0.8  # of play, before the first figures and between later ones
_COUNTS = [each * 10**power for power in range(5) for each in (10, 15, 20, 30, 40, 60, 80)]
_WORTH_SHOWING = 1_000  # fights, kept from an earlier visit to the same values
_MOST_RECORDS = 300
Check = Callable[[], None]  # it raises to abandon the work
Sides = tuple[str, str | None]  # the party and the foes, or an encounter and None


@dataclass(frozen=True)
class Reading:
    """What `sim compare` gives for this many fights."""

    title: str
    overrides: dict[str, Any]
    fights: int
    is_final: bool
    is_provisional: bool  # the fighters have not yet adapted to the tweak, so `sim compare` may give other figures
    before: tuple[float, float, float]  # the win rate, and its bounds
    after: tuple[float, float, float]
    changes: dict[str, Row]  # by metric
    is_touched: bool  # something that the matchup reads has changed
    is_exercised: bool  # some fight ended differently
    command: str
    warnings: list[str]
    notes: list[str]

    @property
    def direction(self) -> int:
        """Of the win rate, or 0 if unclear. Early looks are many, so each must clear zero by half as much again."""
        low, high = self.changes["win_rate"]["low"], self.changes["win_rate"]["high"]
        margin = 0 if self.is_final else (high - low) / 4
        return int(low > margin) - int(high < -margin)


class _Crew(LocalExecutor):
    usual = 0.02  # a task cannot be stopped, so this is how long stale work can linger
    is_wanted: Check

    def check(self) -> None:
        self.is_wanted()


class _Runner(Runner):
    """Quiet, and with no journal."""

    def __init__(self, executor: _Crew) -> None:
        super().__init__()
        self._executor, self._progress.due = executor, math.inf


def tweak(game: Game, values: Mapping[Knob, float]) -> tuple[Game, dict[str, Any]]:
    """The game with its knobs at these values, and the overrides that make it. Raises InputError."""
    moved = {knob: value for knob, value in values.items() if value != knob.base}
    after = load(game, overrides_of(moved))
    resting = [knob for knob in values if knob not in moved and not knob.is_added]
    if moved and resting:
        # One that is `like` a moved one would follow it, and its slider would lie.
        now = {(knob.key, knob.base) for knob in knobs_of(after, *{knob.place[:2] for knob in resting})}
        places = {knob.place for knob in moved}
        if held := {
            each: each.base for each in resting if each.place not in places and (each.key, each.base) not in now
        }:
            moved |= held
            after = load(game, overrides_of(moved))
    return after, overrides_of(moved)


class LabModel:
    """Keeps the fights that it has played, so the untweaked game's are played once. For one thread at a time."""

    def __init__(self, fights: int = FIGHTS, seed: int | str | None = None, workers: int | None = None) -> None:
        self.options = RunOptions.read(fights, None, seed, workers, usual_fights=FIGHTS)
        self._executor = _Crew(self.options.workers)
        self._ledger = ResultStore(_Runner(self._executor), self.options, 1_000)
        self._before: GameVersion | None = None

    def readings(
        self, game: Game, sides: Sides, values: Mapping[Knob, float], check: Check = lambda: None
    ) -> Iterator[Reading]:
        """The first comes as soon as it can, and the last is of all the fights. Raises InputError."""
        engine()
        self._executor.is_wanted = check
        if len(self._ledger.by_key) > _MOST_RECORDS:
            self._ledger.forget()
        if self._before is None or self._before.game is not game:
            self._before = GameVersion(game)
        after, overrides = tweak(game, values)
        scenario, words = named_scenario(after, *sides, None, None)
        comparison = Comparison(self._ledger, self._before, GameVersion(after) if overrides else self._before)

        def reading(count: int, is_provisional: bool = False) -> Reading:
            command = _command(game, after, overrides, sides, words, replace(self.options, fights=count))
            return self._read(comparison, scenario, overrides, count, command, is_provisional)

        self.options.plays.unsettled.clear()
        self._ledger.use_stored_play(self._before, [scenario])
        if comparison.touches(scenario) and self._ledger.play_of(self._before, scenario):
            self._ledger.lend_play(self._before, [comparison.after], [scenario])
            yield reading(next(self._counts(comparison, scenario, check)), is_provisional=True)
            self._ledger.adapt(self._before, [comparison.after], [scenario])
        yield from map(reading, self._counts(comparison, scenario, check))

    def _counts(self, comparison: Comparison, scenario: Scenario, check: Check) -> Iterator[int]:
        """Plays in batches that are sized by the speed of the last, and yields the count whenever one is due."""
        most, versions = self.options.fights, [comparison.before, *[comparison.after] * comparison.touches(scenario)]
        counts = [count for count in _COUNTS if count < most] + [most]

        def lacking(count: int) -> int:
            return sum(max(0, count - len(self._ledger.results_of(each, scenario))) for each in versions)

        count, pace = min(len(self._ledger.results_of(each, scenario)) for each in versions), math.inf
        if count >= min(most, _WORTH_SHOWING):
            yield count
        for version in versions if count < most else ():  # packing would pass for slow fights
            check()
            version.packed(scenario, self.options.agents)
        due = time.perf_counter() + _FIRST_SECONDS
        while count < most:
            check()
            later, began = [each for each in counts if each > count], time.perf_counter()
            count = max((each for each in later if lacking(each) * pace <= due - began), default=later[0])
            fights = lacking(count)
            comparison.fill({scenario: count}, 1.0)
            now = time.perf_counter()
            pace = (now - began) / fights
            if count == most or now + lacking(min(most, 2 * count)) * pace > due:
                yield count
                due = time.perf_counter() + _LATER_SECONDS

    def _read(
        self,
        comparison: Comparison,
        scenario: Scenario,
        overrides: dict[str, Any],
        count: int,
        command: str,
        is_provisional: bool,
    ) -> Reading:
        old, new = (self._ledger.results_of(each, scenario) for each in (comparison.before, comparison.after))
        usual = build_notes(comparison.before.lineup(scenario).sheets)
        remarks = [note for note in build_notes(comparison.after.lineup(scenario).sheets) if note not in usual]
        return Reading(
            scenario.name,
            overrides,
            count,
            count == self.options.fights and not is_provisional,
            is_provisional,
            estimate_of(old, "win_rate", count).figure,
            estimate_of(new, "win_rate", count).figure,
            {
                metric: row_of(scenario, metric, comparison.change(scenario, metric, count), old is new)
                for metric in CHECKED
            },
            old is not new,
            bool((old.results[:count] != new.results[:count]).any()),
            command,
            unsettled_warnings(self.options.plays.unsettled),
            comparison.after.game.notes + remarks,
        )


def _command(
    game: Game, after: Game, overrides: dict[str, Any], sides: Sides, words: list[str], options: RunOptions
) -> str:
    if not (overrides and game.overrides):
        return command_line(after, ["compare" if overrides else "fight", *words], options)
    # No command line has overrides on both sides.
    party, foes = sides
    own = f"sim.load({str(game.file)!r}, set={game.settings!r}, patch={game.patches!r})"
    named = f"party={party!r}, foes={foes!r}, set={json.dumps(overrides, ensure_ascii=False)}"
    return f"import sim\nsim.compare({own}, {named}, fights={options.fights}, seed={options.seed})"
