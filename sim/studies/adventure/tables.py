"""What is counted over the trials of an adventure, and its tables and findings."""

from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.challenges.relationships import STEPS
from sim.common.wording import listed, number, percent, rough_percent, some_of
from sim.errors import closest
from sim.game.adventure_steps import AdventurePlan, people_of, spoken_to
from sim.jit.records import Ints
from sim.result import Column, Row, Table
from sim.simulation.adventures import (
    ENDINGS,
    FINISHED,
    HEALTH,
    STAMINA,
    STATE,
    AdventureObserver,
    AdventureSimulator,
    Flags,
    Parties,
)
from sim.stats.policies import ByPolicy, mean_of
from sim.studies.common.estimates import BOUNDS, bounded, named, rate, rate_in
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.resources import kept_until_a_rest

_GOING_ON = -1  # the last of the counts for a step
_MOST_STEPS_SHOWN = 12


class AdventureCounts(AdventureObserver):
    """The totals of some trials. They are whole numbers, so the order in which they are added never matters."""

    def __init__(self, plan: AdventurePlan, policies: int) -> None:
        steps, self.policies = plan.steps, policies  # the last axis of each array is the policy
        self.trials = self.fights = self.activations = 0
        self.endings = np.zeros((len(ENDINGS), policies), np.int64)
        self.examples: dict[int, int] = {}  # the first trial with each ending
        self.counts = np.zeros((len(steps), 5, policies), np.int64)  # reached, taken, succeeded, someone fell, going on
        figures = len(STATE) + len(plan.game.data.resources)
        self.sums = np.zeros((len(steps), len(plan.labels), figures, policies), np.int64)  # of parties that go on
        self.squares = np.zeros(len(steps), object)  # the sums of the squares of the party's health
        self.people = people_of(plan)
        self.standings = np.zeros((len(steps), len(self.people), len(STEPS), policies), np.int64)

    def _by_policy(self, parties: Parties, values: NDArray[Any]) -> Ints:
        """Adds up values that have a row for each trial."""
        played_by = parties.numbers % self.policies
        return np.stack([values[played_by == policy].sum(axis=0) for policy in range(self.policies)], axis=-1)

    def stepped(self, index: int, parties: Parties, reached: Flags, taken: Flags, fell: Flags) -> None:
        going_on = parties.endings == FINISHED
        self.counts[index] += self._by_policy(
            parties, np.c_[reached, taken, parties.succeeded, fell.any(axis=1), going_on]
        )
        state = parties.state * going_on[:, None, None]
        self.sums[index] += self._by_policy(parties, state)
        self.squares[index] += int((state[:, :, HEALTH].sum(axis=1) ** 2).sum())
        steps = np.array([STEPS.index(standing.name) for standing in parties.known], int)
        for counts, person in zip(self.standings[index], self.people, strict=True):
            np.add.at(counts, (steps[parties.standings[person]], parties.numbers % self.policies), going_on)

    def close(self, parties: Parties) -> None:
        self.trials, self.fights, self.activations = len(parties.numbers), parties.fights, parties.activations
        np.add.at(self.endings, (parties.endings, parties.numbers % self.policies), 1)
        for ending, first in zip(*np.unique(parties.endings, return_index=True), strict=True):
            self.examples[int(ending)] = int(parties.numbers[first])

    def ending_in(self, ending: int = FINISHED) -> ByPolicy:
        return ByPolicy(self.endings[ending], self.endings.sum(axis=0))

    def __add__(self, later: "AdventureCounts") -> "AdventureCounts":
        total = copy(self)
        for name in ("trials", "fights", "activations", "endings", "counts", "sums", "squares", "standings"):
            setattr(total, name, getattr(self, name) + getattr(later, name))
        total.examples = later.examples | self.examples
        return total


def _rate(name: str, counts: Ints, trials: Ints) -> Row:
    return rate(ByPolicy(counts, trials), name) if trials.any() else named(name, None)


def _step(simulator: AdventureSimulator, counts: AdventureCounts, index: int) -> Row:
    planned, most = simulator.plan.steps[index], simulator.most[index].sum(axis=0).tolist()
    reached, taken, succeeded, fell, going_on = counts.counts[index]
    health, stamina, morale = (ByPolicy(sums, going_on) for sums in counts.sums[index, :, : len(STATE)].sum(axis=0))
    trials, risky = counts.endings.sum(axis=0), planned.kind in ("fight", "challenge")
    row: Row = {
        "step": index + 1,
        "what": planned.title,
        "kind": planned.kind,
        "level": max(each.level for each in planned.sheets),
    }
    row |= {"reached": ByPolicy(reached, trials).mean, "taken": ByPolicy(taken, trials).mean}
    row |= _rate("success", succeeded, taken * risky) | _rate("any_death", fell, taken * risky)
    row |= _rate("ends_here", reached - going_on, trials) | _rate("going_on", going_on, trials)
    low, high = mean_of(health, counts.squares[index]).bounds
    return row | {
        "health": health.mean / most[HEALTH] if going_on.any() else None,
        "health_low": low and low / most[HEALTH],
        "health_high": high and min(1.0, high / most[HEALTH]),
        "stamina": stamina.mean / most[STAMINA] if going_on.any() and most[STAMINA] else None,
        "morale": morale.mean / len(planned.sheets) if going_on.any() else None,
    }


def _members(simulator: AdventureSimulator, counts: AdventureCounts) -> list[Row]:
    rows, plan = [], simulator.plan
    for index, planned in enumerate(plan.steps):
        going_on = int(counts.counts[index, _GOING_ON].sum())
        for member, (label, sheet) in enumerate(zip(plan.labels, planned.sheets, strict=True)):
            means = [
                total / going_on if going_on else None for total in counts.sums[index, member].sum(axis=1).tolist()
            ]
            row: Row = {"step": index + 1, "character": label, "level": sheet.level}
            row |= dict(zip(STATE, means, strict=False))
            row |= dict(zip(("max_health", "max_stamina"), simulator.most[index][member].tolist(), strict=True))
            rows.append(row | {"queued": list(sheet.learning.queued)})
    return rows


def _resources(plan: AdventurePlan, counts: AdventureCounts) -> Table:
    """What is left of each resource that lasts from one fight to the next. People see the steps that can change it."""
    rows, names = list[Row](), list(plan.game.data.resources)
    for index, planned in enumerate(plan.steps):
        going_on = int(counts.counts[index, _GOING_ON].sum())
        sums = counts.sums[index, :, len(STATE) :].sum(axis=2).tolist()
        for label, sheet, totals in zip(plan.labels, planned.sheets, sums, strict=True):
            for name in kept_until_a_rest(sheet):
                left = totals[names.index(name)] / going_on if going_on else None
                row: Row = {"step": index + 1, "character": label, "resource": name}
                rows.append(row | {"left": left, "max": sheet.most_of(name)})
    steps = [index + 1 for index, planned in enumerate(plan.steps) if planned.kind in ("fight", "rest")]
    shown: dict[tuple[str, str], Row] = {}
    for row in sorted(rows, key=lambda row: plan.labels.index(row["character"])):
        line = shown.setdefault((row["character"], row["resource"]), row | {f"after {step}": None for step in steps})
        line[f"after {row['step']}"] = None if row["left"] is None else f"{number(row['left'], 1)} of {row['max']:,}"
    columns = [Column("character", "Character"), Column("resource", "Resource")]
    columns += [Column(f"after {step}", f"Step {step}", "figure") for step in steps[:_MOST_STEPS_SHOWN]]
    names = ["step", "character", "resource", "left", "max"]
    return Table("Resources left after each step, in the parties left", names, rows, columns, list(shown.values()))


def _without(table: Table, absent: Collection[str]) -> Table:
    """The table without the columns of things that the game does not have."""
    return replace(
        table,
        names=[name for name in table.names if name not in absent],
        rows=[{key: value for key, value in row.items() if key not in absent} for row in table.rows],
        shown=[column for column in table.shown if column.name not in absent],
    )


def tables_of(simulator: AdventureSimulator, counts: AdventureCounts, replay: Callable[[int], str]) -> dict[str, Table]:
    outcomes = [
        {"outcome": name, "count": counts.ending_in(ending).total} | rate(counts.ending_in(ending))
        for ending, name in enumerate(ENDINGS)
    ]
    steps, members = (
        [_step(simulator, counts, index) for index in range(len(counts.counts))],
        _members(simulator, counts),
    )
    standings = [
        {"step": index + 1, "person": person, "relationship": name}
        | _rate("rate", count, counts.counts[index, _GOING_ON])
        for index, by_person in enumerate(counts.standings)
        for person in sorted(counts.people)
        for name, count in zip(STEPS, by_person[counts.people.index(person)], strict=True)
        if count.any()
    ]
    examples = [
        {"outcome": ENDINGS[ending], "trial": trial, "command": replay(trial)}
        for ending, trial in sorted(counts.examples.items())
    ]
    last, outcome, share = len(steps), Column("outcome", "Outcome"), Column("rate", "Share", "rate", BOUNDS)
    by_step = (
        Column("step", "", "count"),
        Column("what", "Step"),
        Column("success", "Passed", "estimate"),
        Column("any_death", "Someone out", "estimate"),
        bounded("going_on", "Parties left"),
        Column("health", "Health", "rate"),
        Column("stamina", "Stamina", "rate"),
        Column("morale", "Morale", "number", places=1),
    )
    own = (
        Column("character", "Character"),
        Column("level", "Level", "count"),
        Column("health", "Health", "number"),
        Column("max_health", "of", "count"),
        Column("stamina", "Stamina", "number"),
        Column("queued", "Still queued"),
    )
    people = Column("person", "Person"), Column("relationship", "Relationship"), share
    game = simulator.game
    absent = ["stamina", "max_stamina"] * (not game.has_stamina) + ["morale"] * (not Mechanics(game).morale)
    absent += ["queued"] * (not game.data.core and not any(row["queued"] for row in members))
    state = [name for name in STATE if name not in absent]
    means = f"{listed(state).capitalize()} {'are the means' if state[1:] else 'is the mean'} of the parties left"
    tables = {
        "outcomes": Table.of("Outcomes", outcomes, outcome, share, only=[row for row in outcomes if row["count"]]),
        "steps": Table.of(f"Step by step. {means}", steps, *by_step),
        "members": Table.of(
            "At the end", members, *own, only=[row for row in members if row["step"] == last and row["health"]]
        ),
        "resources": _resources(simulator.plan, counts),
        "relationships": Table.of(
            "Relationships at the end", standings, *people, only=[row for row in standings if row["step"] == last]
        ),
        "examples": Table.of("Trials to replay", examples, outcome, Column("command", "Command", "command")),
    }
    return {name: _without(table, absent) for name, table in tables.items()}


def _failures_without_effect(plan: AdventurePlan, steps: list[Row]) -> list[str]:
    """The challenges that some parties failed, though no later step depends on that. Those parties still finish."""
    found, branches = [], False
    for planned, row in reversed(list(zip(plan.steps, steps, strict=True))):
        if planned.kind == "challenge":
            if not (planned.step.required or branches) and row["success"] is not None and row["success"] < 1:
                found.append(f"{planned.step.challenge} at step {row['step']}")
            branches = False
        branches |= planned.step.when is not None
    return found[::-1]


def findings(plan: AdventurePlan, counts: AdventureCounts, tables: Mapping[str, Table]) -> list[str]:
    finished, steps = tables["outcomes"].rows[0], tables["steps"].rows
    found = [f"The party finishes {plan.title} in {rate_in(finished)} of {counts.trials:,} trials."]
    worst = max(steps, key=lambda row: row["ends_here"])
    if worst["ends_here"]:
        ends = rate_in(worst, "ends_here")
        before = steps[worst["step"] - 2]["health"] if worst["step"] > 1 else 1.0
        arrival = f" Parties come to it with {rough_percent(before)} of their health." if before < 0.995 else ""
        found.append(f"Step {worst['step']}, {worst['what']}, ends the most: {ends} of all trials.{arrival}")
    if ignored := _failures_without_effect(plan, steps):
        found.append(f"Parties go on after failing {some_of(ignored, 4)}. To end it there, add required = true.")
    waiting = {
        f"{label}'s {skill}": None
        for planned in plan.steps
        if planned.kind == "fight"
        for label, sheet in zip(plan.labels, planned.sheets, strict=True)
        for skill in sheet.learning.queued
    }
    if waiting:
        found.append(f"Some fights come while skills are still queued: {some_of(list(waiting), 4)}.")
    for name, target in plan.game.data.targets.items():
        aim = target.win_rate if target.adventure == plan.title and not target.party else None
        if aim and (finished["high"] < aim[0] or finished["low"] > aim[1]):
            found.append(f"The target '{name}' is missed: it asks for {percent(aim[0], 0)} to {percent(aim[1], 0)}.")
    return found


def notes(plan: AdventurePlan) -> list[str]:
    schools = {each.curriculum for each in plan.game.data.skill_sets.values() if each.curriculum}
    places = dict.fromkeys(
        planned.step.at for planned in plan.steps if planned.step.at and planned.step.at not in schools
    )
    found = [
        f"No curriculum is taught at {place}."
        + (f" Did you mean '{near}'?" if (near := closest(place, schools)) else "")
        for place in places
    ]
    targets = spoken_to(plan)
    found += [
        f"'{person}' and '{near}' count as different people, so only the second matters to a social check."
        for person in people_of(plan)
        if person not in targets and (near := closest(person, targets))
    ]
    if kept := list(dict.fromkeys(name for sheet in plan.steps[-1].sheets for name in kept_until_a_rest(sheet))):
        found.append(
            f"Each fight is played as if it were the last, so a party that saves its {some_of(kept, 4)} may do better."
        )
    last = dict(zip(plan.labels, plan.steps[-1].sheets, strict=True))
    points = plan.game.rules.skill_points
    short = [
        label
        for label, each in last.items()
        if not each.character.npc and points != "unlimited" and len(each.character.skills) < each.level * points
    ]
    return found + ([f"By the end, {listed(short)} would have skill points unspent."] if short else [])
