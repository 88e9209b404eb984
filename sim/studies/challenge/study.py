"""Works out each character's chances at a challenge: exactly, or by rolling trials."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import starmap
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.challenges.chain_builder import chain_of, talks
from sim.challenges.chains import MEASURES, Chain
from sim.challenges.relationships import STEPS, Standing
from sim.challenges.sampling import walk, walker
from sim.common.shell import shell_line
from sim.common.spelling import spelled
from sim.common.wording import listed, number, percent, plural, some_of
from sim.errors import InputError, suggest
from sim.execution.executors import Cluster
from sim.execution.jobs import Player, spans
from sim.execution.precision import PrecisionJob
from sim.game.adventure_steps import challengers, stated_relationship, target_of
from sim.game.attempts import Adventurer
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_members, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.members import read_member
from sim.game.schema.challenges import SOCIAL
from sim.result import Column, Result, Row, Table
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy, mean_of
from sim.studies.challenge import PRESENTATION
from sim.studies.common.estimates import BOUNDS, named, rate, rate_in
from sim.studies.common.metadata import describe

_BLOCK = 1 << 15


def challenge(
    game: GameLike,
    name: Names,
    character: Names | None = None,
    *,
    relationship: str | None = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """One challenge, or several social ones in a row, for a character or else for each build.

    The figures are exact, unless `fights` asks for that many trials to be rolled.
    """
    game = load(game, set, patch)
    if not (game.data.checks or game.data.challenges):
        raise InputError(
            f"{game.file}: this game has no skill checks, and so no challenges. Define some under [checks] and "
            "[challenges], or for the chance of one roll, use sim odds."
        )
    names = [spelled(each, game.data.challenges) for each in split_names(name)]
    relationship = relationship and spelled(relationship, STEPS)
    standing = _read_standing(game, names, relationship)
    everyone = split_members(game, character or ()) or challengers(game, names[-1])
    if not everyone:
        example = shell_line("sim", "challenge", names[-1], "CHARACTER")
        raise InputError(f"{game.file}: every character is an npc. Name one: {example}")
    sheets = {who: _sheet(game, who) for who in everyone}
    options = RunOptions.read(fights, precision, seed, workers, cluster)
    chains = {who: _chain(sheet, names, standing) for who, sheet in sheets.items()}
    with options.runner("challenge", game, names, everyone, standing, what="trials made") as runner:
        if fights is None:
            found = {who: _exact_rows(chain) for who, chain in chains.items()}
        else:
            sums = runner.run([_Attempts(who, chain, options) for who, chain in chains.items()])
            found = {who: _sampled_rows(chains[who], own) for who, own in zip(chains, sums, strict=True)}
    outcomes, figures = ([{"character": who} | row for who in found for row in found[who][part]] for part in (0, 1))

    words = ["challenge", ",".join(names), *([",".join(everyone)] if character else [])]
    words += [] if relationship is None else ["--relationship", relationship]
    title = ", then ".join(names) + f" by {everyone[0]}" * (len(everyone) == 1)
    meta = describe(game, title, words, None if fights is None else options)
    meta |= {"method": outcomes[0]["method"], "findings": _findings(outcomes, figures, names)}
    if len(names) > 1 and len(sheets) == 1:
        alone = _chain(sheets[everyone[0]], names[-1:], standing).success
        meta["findings"].insert(1, f"Going straight to {names[-1]}, it would succeed in {percent(alone)}.")
    if fights is not None:
        meta |= {"trials": sum(int(own[0].sum()) for own in sums), "seconds": runner.seconds}
    meta["notes"] += [
        f"{who}: {remark.text}." for who, sheet in sheets.items() for remark in sheet.remarks if remark.key == "feats"
    ]
    meant = game.data.challenges[names[-1]].level
    meta["notes"] += [
        f"{who} is at level {sheet.level}, and {names[-1]} is meant for level {meant}. For that, write {who}@{meant}."
        for who, sheet in sheets.items()
        if meant and "@" not in who and sheet.level != meant
    ]
    return Result(meta, _tables(outcomes, figures, len(everyone) > 1), PRESENTATION).save(out)


def _sheet(game: Game, who: str) -> Sheet:
    name, level, count = read_member(game, who, str(game.file))
    if count > 1:
        raise InputError(f"challenge: '{who}' gives a count, but each tries alone. For a level, write {name}@{count}.")
    return sheet_of(game, name, level)


def _read_standing(game: Game, names: Sequence[str], relationship: str | None) -> Standing | None:
    """Checks the names. For social checks, returns the relationship with the listener at the start."""
    known = game.data.challenges
    for name in names or [""]:
        if name not in known:
            fix = "It is a check: name it in a [challenges.NAME]." if name in game.data.checks else suggest(name, known)
            fix = f"It is an adventure: sim adventure {shell_line(name)}" if name in game.data.adventures else fix
            raise InputError(f"{game.file}: there is no challenge '{name}'. {fix}")
    social = all(game.data.checks[known[name].check].kind in SOCIAL for name in names)
    if len(names) > 1 and not (social and len({target_of(name, known[name]) for name in names}) == 1):
        raise InputError("challenge: only social checks on one target can be made in a row. Write an adventure.")
    if relationship is not None and not social:
        raise InputError(f"--relationship: {names[0]} is no social check. Leave it out.")
    if relationship not in (None, *STEPS):
        raise InputError(f"--relationship {relationship}: {suggest(str(relationship), STEPS)}")
    stated = list(dict.fromkeys(filter(None, (stated_relationship(known[name]) for name in names))))
    if relationship is None and len(stated) > 1:
        problem = f"these are one talk, but give different relationships: {', '.join(stated)}."
        raise InputError(f"challenge: {problem} Choose the start with --relationship, or write an adventure.")
    return Standing.called(relationship or next(iter(stated), "neutral")) if social else None


def _chain(sheet: Sheet, names: Sequence[str], standing: Standing | None) -> Chain:
    challenges = [sheet.game.data.challenges[name] for name in names]
    if standing is not None:
        return talks(Adventurer(sheet), challenges, standing)
    return chain_of(Adventurer(sheet), challenges[0], ("challenges", names[0]))


def _ends(chain: Chain) -> dict[str, NDArray[np.bool_]]:
    return {"success": chain.succeeds, "failure": ~chain.succeeds} | {mark: chain.marked(mark) for mark in chain.marks}


def _figure(name: str, totals: Sequence[float], shares: Sequence[float], bounds: Sequence[float | None]) -> Row:
    """The row of a measure such as rounds. `totals` and `shares` each give the failures, and then the successes."""
    failure, success = (float(total / share) if share else None for total, share in zip(totals, shares, strict=True))
    row: Row = {"figure": name, "mean": float(sum(totals) / sum(shares)), "low": bounds[0], "high": bounds[1]}
    return row | {"on_success": success, "on_failure": failure}


def _exact_rows(chain: Chain) -> tuple[list[Row], list[Row]]:
    rates = {name: chain.chance(ends) for name, ends in _ends(chain).items()}
    figures = []
    for name in chain.measures:
        totals = chain.solution.totals[:, MEASURES.index(name)].tolist()
        figures.append(_figure(name, totals, (rates["failure"], rates["success"]), (sum(totals),) * 2))
    rows = [{"outcome": name, **named("rate", (chance,) * 3), "method": "exact"} for name, chance in rates.items()]
    return rows, figures


def _successes(chain: Chain, total: NDArray[Any]) -> ByPolicy:
    return ByPolicy.single(total[0, chain.succeeds].sum(), total[0].sum())


class _Attempts(PrecisionJob[NDArray[Any]]):
    needs, kind, least = (walker,), "attempts", _BLOCK

    def __init__(self, who: str, chain: Chain, options: RunOptions) -> None:
        super().__init__(options.fights, options.precision_of(partial(_successes, chain)))
        self.key, self.chain, self.seed, self.shared = who, chain, options.seed, (chain,)

    def open(self) -> Player[NDArray[Any]]:
        return lambda start, length: reduce(add, starmap(self._block, spans(start + 1, start + length + 1, _BLOCK)))

    def _block(self, first: int, count: int) -> NDArray[Any]:
        """A column for each way that the challenge ends, in Python integers, which cannot overflow.

        The rows are the number of trials, the sum of each measure, and the sum of each measure's squares.
        """
        walked = walk(self.chain, self.seed, np.arange(first, first + count))
        amounts = [walked.measures[MEASURES.index(name)].astype(float) for name in self.chain.measures]
        weights = [None, *amounts, *(each * each for each in amounts)]
        return np.array([[*map(int, np.bincount(walked.ends, each, len(self.chain.ends)))] for each in weights], object)


def _sampled_rows(chain: Chain, sums: NDArray[Any]) -> tuple[list[Row], list[Row]]:
    rows, trials = [], int(sums[0].sum())
    for name, chosen in _ends(chain).items():
        rows.append({"outcome": name, **rate(ByPolicy.single(sums[0, chosen].sum(), trials)), "method": "sampled"})
    halves = np.stack([sums[:, ~chain.succeeds].sum(axis=1), sums[:, chain.succeeds].sum(axis=1)], axis=1)
    figures = []
    for place, name in enumerate(chain.measures, 1):
        total, squares = int(halves[place].sum()), int(halves[place + len(chain.measures)].sum())
        figures.append(_figure(name, halves[place], halves[0], mean_of(ByPolicy.single(total, trials), squares).bounds))
    return rows, figures


def _rate(row: Row) -> str:
    if row["method"] == "sampled":
        return rate_in(row)
    return percent(row["rate"], 0 if row["rate"] in (0, 1) else 1)


def _findings(outcomes: list[Row], figures: list[Row], names: Sequence[str]) -> list[str]:
    wins = sorted((row for row in outcomes if row["outcome"] == "success"), key=lambda row: -row["rate"])
    what = f"at {names[-1]} " * (len(names) > 1)
    if len(wins) > 1:
        best, worst = (f"{_rate(row)} for {row['character']}" for row in (wins[0], wins[-1]))
        return [f"Among {plural(len(wins), 'character')}, the chance of success {what}runs from {worst} to {best}."]
    found = [f"{wins[0]['character']} succeeds {what}in {_rate(wins[0])} of attempts."]
    if others := [f"{row['outcome']} in {_rate(row)}" for row in outcomes[2:] if row["rate"]]:
        found.append(f"Of all attempts: {some_of(others, 8)}.")
    if means := [f"{number(row['mean'])} {row['figure'].replace('_', ' ')}" for row in figures]:
        found.append(f"On average: {listed(means)}.")
    return found


def _tables(outcomes: list[Row], figures: list[Row], several: bool) -> dict[str, Table]:
    exact = outcomes[0]["method"] == "exact"
    how = "exact" if exact else "with 95% intervals"
    chance = Column("rate", "Chance", "chance") if exact else Column("rate", "Chance", "rate", BOUNDS)
    means = Column("mean", "Mean", "number", None if exact else BOUNDS)
    halves = Column("on_success", "If it succeeds", "number"), Column("on_failure", "If it fails", "number")
    worded = [row | {"figure": row["figure"].replace("_", " ")} for row in figures]
    by_character: dict[str, Row] = {}
    for row in outcomes:
        by_character.setdefault(row["character"], {"character": row["character"], "method": row["method"]})
        by_character[row["character"]][row["outcome"]] = row["rate"]
    for row in figures:
        by_character[row["character"]][row["figure"]] = row["mean"]
    rows = sorted(by_character.values(), key=lambda row: -row["success"])
    columns = [Column("character", "Character")] + [
        Column(key, key.replace("_", " "), "number" if key in MEASURES else "chance" if exact else "estimate")
        for key in list(rows[0])[2:]
        if key != "failure"
    ]
    return {
        "outcomes": Table.of(
            f"Outcomes ({how})", outcomes, Column("outcome", "Outcome"), chance, only=[] if several else None
        ),
        "figures": Table.of(
            "Figures", figures, Column("figure", "Figure"), means, *halves, only=[] if several else worded
        ),
        "characters": Table.of(f"Side by side ({outcomes[0]['method']})", rows, *columns, only=None if several else []),
    }
