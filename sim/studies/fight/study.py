"""Plays one matchup many times, and sums it up in tables and findings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sim.agents.selection import agent_of
from sim.common.wording import number, plural, some_of
from sim.execution.executors import Cluster
from sim.game.lineups import Names, line_up
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Result, Row
from sim.simulation.play_lineups import play_with, runner_for
from sim.simulation.run_options import RunOptions
from sim.stats.policies import Estimate, rate_of
from sim.studies.common.estimates import precision_notes, rate_in
from sim.studies.common.fight_notes import notes_on
from sim.studies.common.metadata import command_line, describe
from sim.studies.fight import PRESENTATION, tables
from sim.studies.fight.explanation import explain
from sim.studies.fight.reruns import Reruns

FIGHTS = 20_000


def fight(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    encounter: str | None = None,
    distance: float | None = None,
    surprised: str | None = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    review_lists: bool = False,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Play `party` against `foes`, or an encounter, which may also be named in place of `party`."""
    game = load(game, set, patch)
    lineup = line_up(game, encounter or party or (), foes, distance, surprised)
    options = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=FIGHTS)

    def replay_command(fight: int) -> str:
        return command_line(
            game, ["replay", *lineup.arguments, "--fight", str(fight)], replace(options, precision=None)
        )

    with runner_for(game, [lineup], options) as runner:
        (played,) = play_with(runner, game, [lineup], options)
        seconds = runner.seconds
        explanation = explain(Reruns.of(runner, game, played, options), review_lists, replay_command)
    counts = played.counts
    meta = describe(
        game,
        lineup.title,
        ["fight", *lineup.arguments, *["--review-lists"] * bool(review_lists)],
        options,
        fights=counts.fights,
        activations=counts.activations,
        seconds=seconds,
        distance=lineup.encounter.distance,
        surprised=lineup.encounter.surprised,
        encounter=lineup.title if len(lineup.arguments) == 1 else None,  # if it was played as it is written
        about=lineup.encounter.notes if foes is None else lineup.title,
        agents={entrant.label: agent_of(entrant.sheet, options.agents[entrant.side]) for entrant in lineup.entrants},
    )
    result = Result(
        meta,
        {
            "outcomes": tables.outcomes(counts),
            "summary": tables.summary(counts),
            "first": tables.first(counts),
            "rounds": tables.rounds(counts),
            "fighters": tables.fighters(played),
            "skills": tables.skills(played),
            "resources": tables.resources(played),
            "turns": tables.turns(played),
            **explanation.tables,
            "examples": tables.examples(counts, replay_command),
        },
        PRESENTATION,
    )
    meta["findings"] = _findings(result) + explanation.findings
    meta["notes"] += notes_on(game, [played], ("overspent", "gear"))
    meta["notes"] += _precision_notes(options, rate_of(counts.wins()))
    meta["notes"] += explanation.notes
    return result.save(out)


def _findings(result: Result) -> list[str]:
    rates = {row["outcome"]: row for row in result.rows("outcomes")}
    (summary,), first = result.rows("summary"), result.rows("first")

    death = rate_in(summary, "any_death")
    findings = [
        f"The party wins {rate_in(rates['win'])} of {plural(result.meta['fights'], 'fight')}.",
        f"A fight lasts {summary['rounds']:.1f} rounds on average, and someone in the party falls in {death}.",
    ]
    if rates["timeout"]["rate"] >= 0.01:
        findings.append(
            f"{rate_in(rates['timeout'])} of fights time out with both sides standing: replay one to see why."
        )
    if all(row["count"] for row in first) and (
        first[0]["low"] > first[1]["high"] or first[1]["low"] > first[0]["high"]
    ):
        findings.append(f"It wins {rate_in(first[0])} when it goes first, and {rate_in(first[1])} when the foes do.")
    return findings + _on_resources(result.rows("resources"))


def _on_resources(rows: list[Row]) -> list[str]:
    """What the fight costs the party, of the resources that it will still lack in the next one."""
    spent, held = Counter[str](), Counter[str]()
    for row in rows:
        if row["side"] == "party" and row["refill"].endswith("rest"):
            spent[row["resource"]] += row["spent"]
            held[row["resource"]] += row["start"]
    parts = [f"{number(amount, 1)} of its {held[name]:,} {name}" for name, amount in spent.items() if amount]
    return [f"On average the party spends {some_of(parts, 6)}."] if parts else []


def _precision_notes(options: RunOptions, wins: Estimate) -> list[str]:
    if options.precision is None or wins.growth(options.precision) <= 1:
        return precision_notes(options.precision, {"the win rate": wins})
    return [f"It stopped at --fights {options.fights:,}, before reaching the precision asked for."]
