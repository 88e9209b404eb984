"""The builds' duels and the assumptions, for the page of win rates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from matplotlib.figure import Figure

from sim.common.wording import listed, percent, rough_percent
from sim.reporting.notebook import ReportSettings
from sim.reporting.problems import Fact
from sim.reporting.sections.problems import ONE_SIDED
from sim.result import Column, Result, Table
from sim.studies.common.comparison.targets import SCORE, clearly_missed, goals_of
from sim.studies.common.estimates import FAIR_SCORES, figure_in
from sim.studies.common.levels import every_level
from sim.studies.matrix import charts
from sim.studies.matrix.study import ONLY_DUELS, matrix, with_score
from sim.studies.rulings.study import middle_of, rulings

_NOTABLE = 0.05  # the least shift in a score that is worth a finding


@dataclass(frozen=True)
class BuildDuels:
    levels: list[int]  # the report's. `matrix` may also have played those between them.
    matrix: Result
    up_close: Result  # the same duels, starting at melee range
    missed: list[str] = field(default_factory=list)  # a sentence for each target for builds that is clearly missed

    @property
    def findings(self) -> list[str]:
        found = _findings_over_levels(self.matrix, self.levels) + _distance_findings(self.matrix, self.up_close)
        return found + self.missed

    @property
    def lead(self) -> list[str]:
        """The findings for the overview: on the first three levels, the levels between and the missed targets."""
        first = self.findings[: min(3, len(self.levels)) + (charts.levels_of(self.matrix) != self.levels)] + self.missed
        return first + [ONLY_DUELS] * any(row["high"] < FAIR_SCORES[0] for row in self.matrix.rows("standings"))

    @property
    def facts(self) -> Iterator[Fact]:
        standings = self.matrix.rows("standings")
        by_build = {row["build"]: [each for each in standings if each["build"] == row["build"]] for row in standings}
        means = {build: fmean(row["rate"] for row in own) for build, own in by_build.items()}
        for label, end in (("Strongest in duels", max), ("Weakest in duels", min)) if means else ():
            build = end(means, key=means.__getitem__)
            row = end(by_build[build], key=lambda row: row["rate"])
            detail = f"{rough_percent(row['rate'])} at level {row['level']}"
            detail = f"{rough_percent(means[build])} over all levels, {detail}" if by_build[build][1:] else detail
            yield Fact(label, build, detail, (row["level"], build))
        if duels := [row for row in self.matrix.rows("matchups") if row["party"] != row["foes"]]:
            top, count = max(duels, key=lambda row: row["rate"]), sum(row["low"] > ONE_SIDED for row in duels)
            detail = f"over {ONE_SIDED:.0%}. The worst is {top['party']} v {top['foes']} at level {top['level']}"
            names = top["level"], top["party"], top["foes"]
            yield Fact(
                "One-sided duels",
                f"{count} of {len(duels) // 2}",
                f"{detail}, {rough_percent(top['rate'])}" if count else f"clearly over {ONE_SIDED:.0%}",
                names,
            )

    @property
    def every_duel(self) -> Result:
        """A table of them all, called "duels", and a grid for each level, called by its number."""
        matchups = self.matrix.contents["matchups"]
        columns = (
            *matchups.shown,
            Column("rounds", "Mean rounds", "number", places=1),
            Column("timeout_rate", "Time out", "chance"),
        )
        rows = [row for row in matchups.rows if row["party"] != row["foes"]] or matchups.rows
        terms = {"Score": "a win counts as 1, and a draw or a timeout as a half. Its 95% interval is in brackets."}
        tables = {"duels": Table.of("Every duel", rows, *columns, terms=terms, row_name=matchups.row_name)}
        assert matchups.rearrange
        grids = zip(map(str, charts.levels_of(self.matrix)), matchups.rearrange(matchups), strict=True)
        return replace(self.matrix, contents=tables | dict(grids))

    def standings_chart(self) -> Figure | None:
        if not self.matrix.rows("standings"):
            return None
        return charts.level_curves(self.matrix) if len(self.levels) > 1 else charts.standings(self.matrix)

    def heatmap(self, level: int) -> Figure:
        return charts.heatmap(self.matrix, level)


def play_duels(settings: ReportSettings) -> BuildDuels | None:
    """None for a game with no builds."""
    game, levels = settings.game, settings.levels
    if not levels:
        return None
    usual = matrix(game, levels=every_level(game, levels), **settings.options)
    up_close = matrix(game, levels=levels, distance=game.rules.melee_range, **settings.options)
    return BuildDuels(levels, usual, up_close, _missed_targets(settings, usual))


def _missed_targets(settings: ReportSettings, usual: Result) -> list[str]:
    """Judges the targets for builds' scores, at whatever levels those targets name."""
    game, goals = settings.game, [goal for goal in goals_of(settings.game) if goal.metric == SCORE]
    standings = usual.rows("standings")
    if others := {goal.level for goal in goals} - {row["level"] for row in standings}:
        standings = standings + matrix(game, levels=sorted(others), **settings.options).rows("standings")
    figures = {(row["build"], row["level"]): figure_in(row, "rate") for row in standings}
    return clearly_missed((goal, figures[goal.build, goal.level]) for goal in goals)


def play_rulings(settings: ReportSettings) -> Result:
    """`sim rulings`, at the middle one of the report's levels."""
    options = {name: value for name, value in settings.given_options.items() if name != "precision"}
    return rulings(settings.game, levels=middle_of(settings.levels), **options)


def _findings_over_levels(duels: Result, levels: Sequence[int]) -> list[str]:
    """A matrix's findings on these levels, and one sentence for all the other levels that it played."""
    standings, findings = duels.rows("standings"), list[str](duels.meta["findings"])
    played = list(dict.fromkeys(row["level"] for row in standings))
    kept = [text for level, text in zip(played, findings, strict=False) if level in levels] + findings[len(played) :]
    if not (between := [row for row in standings if row["level"] not in levels]):
        return kept
    band = f"{percent(FAIR_SCORES[0], 0)} to {percent(FAIR_SCORES[1], 0)}"
    if not (outside := [row for row in between if row["low"] > FAIR_SCORES[1] or row["high"] < FAIR_SCORES[0]]):
        summary = f"At the levels between, no build clearly scores outside {band} in duels."
    else:
        worst = max(outside, key=lambda row: abs(row["rate"] - 0.5))
        uneven = list(dict.fromkeys(str(row["level"]) for row in outside))
        summary = (
            f"At level{'s' * (len(uneven) > 1)} {listed(uneven)}, some builds score outside {band} in duels. "
            f"The furthest out is {with_score(worst)}, at level {worst['level']}."
        )
    return [*kept[: len(levels)], summary, *kept[len(levels) :]]


def _distance_findings(usual: Result, other: Result) -> list[str]:
    """Whether a matrix's standings hold at another starting distance."""
    pairs = {(row["level"], row["build"]): row for row in usual.rows("standings")}
    moves = [(pairs[row["level"], row["build"]], row) for row in other.rows("standings")]
    if not moves:
        return []
    before, after = max(moves, key=lambda pair: abs(pair[0]["rate"] - pair[1]["rate"]))
    start = f"Starting {other.meta['distance']:g} ft apart instead of {usual.meta['distance']:g}"
    if max(after["low"] - before["high"], before["low"] - after["high"]) <= _NOTABLE:
        return [f"{start} moves no build's score by clearly more than {_NOTABLE * 100:g} points."]
    change = f"from {rough_percent(before['rate'])} to {rough_percent(after['rate'])}"
    return [f"Distance matters. {start} takes {after['build']} {change} at level {after['level']}, the largest shift."]
