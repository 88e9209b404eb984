"""Measures what is pinned, without the pending edits and with them. The final figures are those of a command."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sim.engine.state.codes import Outcome
from sim.execution.runner import Runner
from sim.game.editing.renaming import Rename
from sim.game.game import Game
from sim.game.lineups import split_names
from sim.game.members import head_of
from sim.game.player_options import player_builds
from sim.game.versions.renames import follow_renames
from sim.result import Row, Verdict
from sim.simulation.adapting import adapt
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.series import Series, series_of
from sim.studies.common.comparison.suite import named_scenario, suite_of
from sim.studies.common.estimates import named
from sim.studies.common.levels import planned_levels
from sim.studies.common.metadata import command_line, unsettled_warnings
from sim.studies.common.verdicts import on_encounter, on_standings
from sim.studies.matrix.study import matrix

# The fights of each scenario: for a first look at a duel, for one at a larger fight, and for the final figures
_ALONE, _IN_THE_WHOLE_GAME = (1_000, 200, 5_000), (100, 40, 1_000)
_MOST_KEPT = 2_000  # runs of fights


class Pin(NamedTuple):
    """Two sides, or an encounter, adventure or challenge and None."""

    party: str
    foes: str | None = None

    def after(self, rename: Rename) -> "Pin":
        def side(text: str) -> str:
            members = split_names(text)
            return ",".join(each.replace(rename.old, rename.new, head_of(each) == rename.old) for each in members)

        if rename.section == "characters" and self.foes:
            return Pin(side(self.party), side(self.foes))
        is_its_own = rename.section in ("encounters", "adventures", "challenges") and self.party == rename.old
        return self._replace(party=rename.new) if is_its_own else self


WHOLE_GAME = Pin("")


@dataclass(frozen=True)
class Figure:
    """A scenario's win rate, or a build's score at one level. Each Row has a value with its `low` and `high`."""

    name: str
    level: int | None  # for a build
    after: Row  # with the key "rate"
    before: Row | None = None  # None if there are no edits, or if they add this scenario
    change: Row | None = None  # with the key "delta"
    timeouts: tuple[float, ...] = (0.0,)  # the share of fights, before if there is a before, and after
    command: str = ""  # that tells more about it


@dataclass(frozen=True)
class Reading:
    figures: list[Figure]
    fights: int
    is_provisional: bool
    command: str = ""
    warnings: list[str] = field(default_factory=list)

    def verdicts(self, game: Game) -> dict[str, list[Verdict]]:
        """By the command that gives the same kind of verdict."""
        builds = [each.after | {"build": each.name, "level": each.level} for each in self.figures if each.level]
        encounters = [each for each in self.figures if not each.level and each.name in game.data.encounters]
        fights = [on_encounter(each.name, each.after, each.timeouts[-1]) for each in encounters]
        return {"matrix": on_standings(builds), "fight": fights}


class PinMeter:
    """Keeps its fights, so that those which an edit cannot reach are played once. For one thread at a time."""

    def __init__(self) -> None:
        self._options = RunOptions.read()
        self._played = ResultStore(Runner(), self._options).by_key
        self._base: GameVersion | None = None

    def compare(self, base: Game, edited: Game) -> None:
        """Sets the two versions for the readings that follow."""
        if len(self._played) > _MOST_KEPT:
            self._played.clear()
        before, _ = follow_renames(base, edited)
        if self._base is None or self._base.game is not before:
            self._base = GameVersion(before)
        self.before, self.after = self._base, self._base if edited is base else GameVersion(edited)

    def first_look(self, pin: Pin) -> Reading | None:
        """A few fights, with whatever play is at hand. None if the agent has learned nothing like them yet."""
        store, (series, _, _) = self._store(), self._subject(pin)
        duel, larger, _ = _IN_THE_WHOLE_GAME if pin == WHOLE_GAME else _ALONE
        scenarios = list(dict.fromkeys(scenario for each in series for scenario, _ in each.scenarios))
        shared = list(filter(self.before.can_play, scenarios))
        new = [each for each in scenarios if each not in shared]
        if not (store.use_play_at_hand(self.before, shared) and store.use_play_at_hand(self.after, new)):
            return None
        store.lend_play(self.before, [self.after], shared)

        def is_a_duel(scenario: Scenario) -> bool:
            return (
                scenario.kind == "fight"
                and sum(not each.summoned for each in self.after.lineup(scenario).entrants) == 2
            )

        counts = {each: duel if is_a_duel(each) else larger for each in scenarios}
        return Reading(self._figures(store, series, counts), min(counts.values(), default=0), is_provisional=True)

    def final(self, pin: Pin) -> Reading:
        store, (series, compared, words) = self._store(), self._subject(pin)
        game, fights = self.after.game, (_IN_THE_WHOLE_GAME if pin == WHOLE_GAME else _ALONE)[-1]
        shared, standings = list(filter(self.before.can_play, compared)), list[Figure]()
        if self.after is not self.before and shared:
            adapt(store, self.before, [self.after], shared)
            words = ["compare", *words]
        elif pin == WHOLE_GAME:  # `compare` needs an edit, and `matrix` has other dice
            standings, series = self._standings(store, fights), [each for each in series if each.kind != "build"]
            words = ["matrix", *words] if standings else []
        else:
            words = [compared[0].kind, *words]
        figures = self._figures(store, series, {scenario: fights for each in series for scenario, _ in each.scenarios})
        command = command_line(game, words, replace(store.options, fights=fights)) if words else ""
        return Reading(standings + figures, fights, False, command, unsettled_warnings(store.options.plays.unsettled))

    def _store(self) -> ResultStore:
        store = ResultStore(Runner(self._options.workers), RunOptions.read())
        store.by_key = self._played
        return store

    def _subject(self, pin: Pin) -> tuple[list[Series], list[Scenario], list[str]]:
        """The figures to show, the scenarios that `sim compare` would play for them, and its words for those."""
        game = self.after.game
        if pin != WHOLE_GAME:
            scenario, words = named_scenario(game, *pin, None, None)
            return series_of([scenario]), [scenario], words
        suite = suite_of(game, levels := planned_levels(game))
        series = [
            each
            for each in series_of(suite)
            if each.kind == "build" or (each.name in game.data.encounters and each.scenarios[0][0].kind == "fight")
        ]
        return series, suite, ["--levels", ",".join(map(str, levels))] if levels else []

    def _standings(self, store: ResultStore, fights: int) -> list[Figure]:
        game = self.after.game
        if len(player_builds(game)) < 2:
            return []
        rows = matrix(game, levels=planned_levels(game), fights=fights).rows("standings")
        return [Figure(row["build"], row["level"], row, command=self._matrix_at(row["level"])) for row in rows]

    def _matrix_at(self, level: int) -> str:
        return command_line(self.after.game, ["matrix", "--levels", str(level)])

    def _figures(self, store: ResultStore, series: Sequence[Series], counts: dict[Scenario, int]) -> list[Figure]:
        versions = dict.fromkeys((self.before, self.after))
        store.fill((version, *each) for each in counts.items() for version in versions if version.can_play(each[0]))
        return [self._figure(store, each, counts[each.scenarios[0][0]]) for each in series]

    def _figure(self, store: ResultStore, series: Series, fights: int) -> Figure:
        scenarios = [scenario for scenario, _ in series.scenarios]
        is_compared = self.after is not self.before and all(map(self.before.can_play, scenarios))
        versions = [self.before] * is_compared + [self.after]
        rates = [named("rate", series.level(store, each, fights * len(scenarios))) for each in versions]
        timeouts = tuple(
            sum(
                float((store.results_of(version, each).results["outcome"][:fights] == Outcome.TIMEOUT).mean())
                for each in scenarios
            )
            / len(scenarios)
            for version in versions
        )
        change = None
        if is_compared:
            found = series.change(store, self.before, self.after, fights)
            change = named("delta", (found.delta, *found.bounds()))
        if series.kind == "build":
            name, _, level = series.name.rpartition("@")
            return Figure(
                name, int(level), rates[-1], rates[0] if change else None, change, timeouts, self._matrix_at(int(level))
            )
        _, words = named_scenario(self.after.game, scenarios[0].party, scenarios[0].foes, None, None)
        command = command_line(self.after.game, [scenarios[0].kind, *words], replace(store.options, fights=fights))
        return Figure(series.name, None, rates[-1], rates[0] if change else None, change, timeouts, command)
