"""What each build is worth to a party, and the encounter guide, for their pages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from sim.game.player_options import player_builds
from sim.game.schema.definition import MOST_PARTY_BUILDS, PARTY_SIZE
from sim.reporting.notebook import ReportSettings
from sim.reporting.problems import Fact
from sim.result import Result
from sim.simulation.run_options import are_slow
from sim.studies.common.comparison.targets import WORTH, clearly_missed, goals_of
from sim.studies.common.estimates import figure_in
from sim.studies.common.levels import planned_levels
from sim.studies.guide.study import MOST_MONSTERS, guide
from sim.studies.parties.study import parties

_FOR_EACH_PARTY = 192  # fights
_LEAST_EFFORT, _FIGHTS_FOR_FULL_EFFORT = 0.1, 8_000


@dataclass(frozen=True)
class Parties:
    results: list[Result]  # of `sim parties`, by level and size
    missed: list[str]  # a sentence for each target for the builds' worth that is clearly missed

    @property
    def findings(self) -> list[str]:
        return self.missed + [f"{each.meta['title']}: {each.meta['findings'][0]}" for each in self.results]

    @property
    def facts(self) -> Iterator[Fact]:
        rows = [row for each in self.results for row in each.rows("members")]
        means = {row["build"]: fmean(each["delta"] for each in rows if each["build"] == row["build"]) for row in rows}
        for label, end in (("Best in a party", max), ("Worst in a party", min)):
            build = end(means, key=means.__getitem__)
            row = end((row for row in rows if row["build"] == build), key=lambda row: row["delta"])
            detail = f"{100 * means[build]:+.0f} points of win rate, over an average build"
            yield Fact(label, build, detail, (row["level"], row["size"], build))


def _options(settings: ReportSettings) -> dict[str, Any]:
    return {name: value for name, value in settings.options.items() if name not in ("precision", "fights")}


def play_parties(settings: ReportSettings) -> Parties | None:
    """At the report's levels, and at any others that a target names. None without at least two builds."""
    game, results = settings.game, []
    if not (settings.levels and 2 <= len(player_builds(game)) <= MOST_PARTY_BUILDS):
        return None
    goals = [goal for goal in goals_of(game) if goal.metric == WORTH]
    if settings.levels != planned_levels(game):  # the designer has asked for these alone
        goals = [goal for goal in goals if goal.level in settings.levels]
    wanted = {(level, PARTY_SIZE) for level in settings.levels} | {(goal.level, goal.party_size) for goal in goals}
    fights = min(_FOR_EACH_PARTY, settings.given_options.get("fights") or _FOR_EACH_PARTY)
    for level, size in sorted(wanted):
        results.append(result := parties(game, level=level, size=size, fights=fights, **_options(settings)))
        rows = [row | {"level": level, "size": size} for row in result.rows("members")]
        members = replace(result.contents["members"], rows=rows, shown_rows=rows, row_name=("level", "size", "build"))
        result.contents["members"] = members
    rows = [row for each in results for row in each.rows("members")]
    figures = {(row["build"], row["level"], row["size"]): figure_in(row, "delta") for row in rows}
    return Parties(results, clearly_missed((goal, figures[goal.build, goal.level, goal.party_size]) for goal in goals))


def make_guide(settings: ReportSettings) -> Result | None:
    """`sim guide`. None without builds or monsters, or with an agent that is too slow for it."""
    game = settings.game
    monsters = sum(each.npc for each in game.data.characters.values())
    if not (settings.levels and 1 <= monsters <= MOST_MONSTERS) or are_slow(settings.options.get("agent") or ()):
        return None
    given = settings.given_options.get("fights")
    effort = min(1.0, max(_LEAST_EFFORT, given / _FIGHTS_FOR_FULL_EFFORT)) if given else None
    levels = None if settings.levels == planned_levels(game) else settings.levels
    return guide(game, levels=levels, effort=effort, **_options(settings))
