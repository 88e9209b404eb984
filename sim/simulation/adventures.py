"""Plays many trials of an adventure together, as arrays, one step at a time."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning.play import Play
from sim.agents.selection import agent_of, code_of, policies_of
from sim.challenges.chain_builder import HIDDEN, chain_of, recovery, standing_after
from sim.challenges.chains import DAMAGE, HEALED, MEASURES, ROUNDS, Chain
from sim.challenges.relationships import Standing, steps_of
from sim.challenges.sampling import Walked, walk
from sim.engine.state.codes import Outcome
from sim.game.adventure_steps import (
    AdventurePlan,
    PlannedStep,
    challenges_by_target,
    people_of,
    stated_relationship,
    target_of,
)
from sim.game.attempts import Adventurer
from sim.game.characters import Sheet
from sim.game.schema.challenges import SOCIAL
from sim.jit.records import Ints, as_array
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import LATEST
from sim.simulation.option_values import derived_seed

HEALTH, STAMINA, MORALE = range(3)
STATE = ("health", "stamina", "morale")
ENDINGS = ("finished", "lost a fight", "stalemate", "failed a challenge", "all knocked out")
FINISHED, LOST, STALEMATE, FAILED, KNOCKED_OUT = range(len(ENDINGS))
Flags = NDArray[np.bool_]


class AdventureObserver:
    """Is called as the steps are played. `sim adventure` counts what happens, and `sim replay` puts it in words."""

    def walked(self, index: int, member: int, chain: Chain, seed: int) -> None:
        pass

    def fighting(self, index: int, packed: PackedScenario, play: Play | None, seed: int, party: Ints) -> None:
        pass

    def stepped(self, index: int, parties: "Parties", reached: Flags, taken: Flags, fell: Flags) -> None:
        pass


@dataclass
class Parties:
    """The state of the party in each trial. Every array has a row for each trial."""

    numbers: Ints
    state: Ints  # by trial, member, and STATE and then each resource
    most: Ints  # health and stamina, by member
    standings: dict[str, Ints]  # by person, each as its place in `known`
    known: list[Standing]
    stated: dict[str, NDArray[Any]]  # by person, the latest `relationship` that the game's files gave them
    activations: int = 0
    fights: int = 0
    places: dict[Standing, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        count = len(self.numbers)
        self.endings, self.rounds = np.full(count, FINISHED), np.zeros(count, np.int64)
        self.measures = np.zeros((len(MEASURES), count), np.int64)  # of its challenges
        self.last_step = np.zeros(count, np.int64)
        self.health_share = np.ones(count)  # at the last step taken, since later levels have more health
        self.fell, self.passed, self.succeeded = (np.zeros(count, bool) for _ in range(3))
        self.hidden = np.zeros(self.state.shape[:2], bool)

    def change(self, person: str, rows: Ints, how: Callable[[Standing], Standing]) -> None:
        old = self.standings[person][rows]
        for place in np.unique(old):
            standing = how(self.known[place])
            if standing not in self.places:
                self.places[standing] = len(self.known)
                self.known.append(standing)
            self.standings[person][rows[old == place]] = self.places[standing]


def _maximums(sheets: Sequence[Sheet]) -> Ints:
    return np.array([[sheet.value("health"), sheet.value("stamina")] for sheet in sheets])


def _starts(sheets: Sequence[Sheet]) -> Ints:
    return np.array([[sheet.start_of(name) for name in sheet.game.data.resources] for sheet in sheets], np.int64)


def _groups(rows: Ints, *keys: NDArray[Any]) -> Iterator[tuple[tuple[int, ...], Ints]]:
    """Splits the rows into groups that have the same value of every key."""
    if not keys:
        yield (), rows
        return
    for value in np.unique(keys[0]):
        same = keys[0] == value
        for rest, group in _groups(rows[same], *(key[same] for key in keys[1:])):
            yield (int(value), *rest), group


class AdventureSimulator:
    """An adventure's plan, with its fights packed and its challenges solved as they are needed.

    Threads may share it.
    """

    def __init__(self, plan: AdventurePlan, agents: Sequence[str]) -> None:
        self.plan, self.game, self.agents = plan, plan.game, agents
        self.most = [_maximums(planned_step.sheets) for planned_step in plan.steps]
        self.first = _maximums(plan.sheets)
        self.morale = [sheet.character.morale for sheet in plan.sheets]
        self.policies = policies_of(
            code_of(agent_of(entrant.sheet, agents[entrant.side]))
            for planned_step in plan.steps
            for entrant in (planned_step.lineup.entrants if planned_step.lineup else ())
        )
        self._chains: dict[Hashable, tuple[Chain, bool]] = {}
        self._scenarios: dict[int, PackedScenario] = {}
        self._best: dict[int, int] = {}
        self._packing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return AdventureSimulator, (self.plan, self.agents)

    def play(self, play: Play | None, seed: int, numbers: Ints, observer: AdventureObserver) -> Parties:
        """Plays the trials with these numbers.

        If it has fights, the numbers must be in order, and at most LATEST of them.
        """
        parties, steps = self._starting_parties(numbers), self.plan.steps
        for index, planned_step in enumerate(steps):
            reached = parties.endings == FINISHED
            taken = (
                reached & (parties.passed == (planned_step.step.when == "success"))
                if planned_step.step.when
                else reached
            )
            rows, parties.last_step[reached], parties.succeeded = np.flatnonzero(taken), index, taken.copy()
            # Keyed by what the step is, so that adding another leaves its luck alone.
            luck = derived_seed(
                seed, planned_step.title, sum(other.title == planned_step.title for other in steps[:index])
            )
            step = _Step(self, play, parties, index, luck, observer)
            if len(rows):
                getattr(step, planned_step.kind)(rows)
            down = (parties.state[:, :, HEALTH] == 0) & taken[:, None]
            parties.endings[down.all(axis=1) & (parties.endings == FINISHED)] = KNOCKED_OUT
            parties.fell |= down.any(axis=1)
            step.rise(down & (parties.endings == FINISHED)[:, None])
            health = parties.state[reached, :, HEALTH].sum(axis=1)
            parties.health_share[reached] = health / self.most[index][:, HEALTH].sum()
            observer.stepped(index, parties, reached, taken, down)
        return parties

    def _starting_parties(self, numbers: Ints) -> Parties:
        plan, limit, count = self.plan, self.game.rules.morale_limit, len(numbers)
        state = np.tile(np.c_[self.first, np.clip(self.morale, -limit, limit), _starts(plan.sheets)], (count, 1, 1))
        starts: dict[str, str] = dict(plan.adventure.relationships)
        stated = {}
        for person, (first, *_) in challenges_by_target(self.game, plan.adventure).items():
            given = stated_relationship(self.game.data.challenges[first])
            starts.setdefault(person, given or "neutral")
            # An adventure's own start replaces that of its opening challenge, which so must not set it again.
            is_opening = first == plan.adventure.steps[0].challenge
            stated[person] = np.full(count, given if given and is_opening else starts[person], object)
        people = people_of(plan)
        known = [Standing.called(starts.get(each, "neutral"), each in plan.adventure.permanent) for each in people]
        standings = {person: np.full(count, place) for place, person in enumerate(people)}
        return Parties(numbers, state, self.first, standings, known, stated)

    def chain(self, key: Hashable, who: Adventurer, build: Callable[[Adventurer], Chain]) -> tuple[Chain, bool]:
        """A challenge's cached chain for one character, and whether it depends on their health or stamina."""
        if (key := (key, who.sheet, who.morale, who.health, who.stamina)) not in self._chains:
            self._chains[key] = build(who), not who.read.isdisjoint(STATE[:MORALE])
        return self._chains[key]

    def best(self, index: int) -> int:
        """The member who is most likely to pass this step's challenge. A tie goes to the first."""
        if index not in self._best:
            planned_step = self.plan.steps[index]
            name = str(planned_step.step.challenge)
            chains = (
                chain_of(Adventurer(each), self.game.data.challenges[name], ("challenges", name))
                for each in planned_step.sheets
            )
            self._best[index] = int(np.argmax([round(chain.success, 12) for chain in chains]))
        return self._best[index]

    def packed(self, index: int) -> PackedScenario:
        with self._packing:
            if index not in self._scenarios and (lineup := self.plan.steps[index].lineup):
                self._scenarios[index] = PackedScenario.pack(self.game, lineup, self.agents)
            return self._scenarios[index]


@dataclass
class _Step:
    """Plays one step. There is a method for each kind of step, which is given the rows of the trials that take it."""

    adventure: AdventureSimulator
    play: Play | None
    parties: Parties
    index: int
    seed: int
    observer: AdventureObserver

    @property
    def planned_step(self) -> PlannedStep:
        return self.adventure.plan.steps[self.index]

    def _walk(
        self, key: Hashable, member: int, rows: Ints, build: Callable[[Adventurer], Chain], luck: object
    ) -> Iterator[tuple[Ints, Chain, Walked]]:
        """Rolls a challenge for one member. Trials in which that member has the same state share a chain."""
        state, sheet = self.parties.state[:, member], self.planned_step.sheets[member]
        seed = derived_seed(self.seed, self.adventure.plan.labels[member], luck)
        for (morale,), alike in _groups(rows, state[rows, MORALE]):
            personal = self.adventure.chain(key, Adventurer(sheet, morale), build)[1]
            for own, group in _groups(alike, *[state[alike, HEALTH], state[alike, STAMINA]] * personal):
                chain = self.adventure.chain(key, Adventurer(sheet, morale, *own), build)[0]  # type: ignore[arg-type]
                self.observer.walked(self.index, member, chain, seed)
                yield group, chain, walk(chain, seed, self.parties.numbers[group])

    def _heal(self, rows: Ints, members: Ints | int, amounts: Ints) -> None:
        health = self.parties.state[:, :, HEALTH]
        health[rows, members] = np.minimum(health[rows, members] + amounts, self.parties.most[members, HEALTH])

    def _recover(self, rule: str, member: int, rows: Ints) -> None:
        for group, _, walked in self._walk(rule, member, rows, partial(recovery, rule=rule), rule):
            self._heal(group, member, walked.measures[HEALED])

    def rise(self, down: Flags) -> None:
        for member in np.flatnonzero(down.any(axis=0)):
            self._recover("rising_health", int(member), np.flatnonzero(down[:, member]))

    def challenge(self, rows: Ints) -> None:
        parties, step = self.parties, self.planned_step.step
        self._set_relationship(rows)
        rounds = np.zeros(len(parties.numbers), np.int64)
        for member in self.planned_step.who or [self.adventure.best(self.index)]:
            own, trying, failed = np.zeros_like(rounds), rows, np.zeros(len(rounds), bool)
            for turn in range(step.tries):
                failed[trying] = ~self._attempt(member, trying, turn, own)[trying]
                trying = np.flatnonzero(failed & (parties.state[:, member, HEALTH] > 0))
            parties.succeeded &= ~failed
            rounds = np.maximum(rounds, own)
        parties.rounds += rounds
        parties.passed[rows] = parties.succeeded[rows]
        if step.required:
            parties.endings[rows[~parties.succeeded[rows]]] = FAILED

    def _set_relationship(self, rows: Ints) -> None:
        """Applies a challenge's `relationship`. One that only repeats the last is skipped, so deeds still count."""
        name = str(self.planned_step.step.challenge)
        challenge = self.adventure.game.data.challenges[name]
        if relationship := stated_relationship(challenge):
            person = target_of(name, challenge)
            changed = rows[self.parties.stated[person][rows] != relationship]
            self.parties.stated[person][changed] = relationship
            self.parties.change(person, changed, lambda old: Standing.called(relationship, old.permanent))

    def _attempt(self, member: int, rows: Ints, turn: int, rounds: Ints) -> Flags:
        parties, game, name = self.parties, self.adventure.game, str(self.planned_step.step.challenge)
        challenge, passed = game.data.challenges[name], np.zeros(len(rounds), bool)
        kind, person = game.data.checks[challenge.check].kind, target_of(name, challenge)
        places = parties.standings[person][rows] if kind in SOCIAL else np.zeros_like(rows)
        for (place, hidden), alike in _groups(rows, places, parties.hidden[rows, member]):
            standing = parties.known[place] if kind in SOCIAL else None
            build = partial(
                chain_of, challenge=challenge, place=("challenges", name), standing=standing, hidden=bool(hidden)
            )
            for group, chain, walked in self._walk((name, standing, hidden), member, alike, build, turn):
                passed[group] = chain.succeeds[walked.ends]
                parties.measures[:, group] += walked.measures
                rounds[group] += walked.measures[ROUNDS]
                health = parties.state[:, member, HEALTH]
                health[group] = np.maximum(0, health[group] - walked.measures[DAMAGE])
                if kind == "heal":
                    wounded = (parties.state[group, :, HEALTH] / parties.most[:, HEALTH]).argmin(axis=1)
                    self._heal(group, wounded, walked.measures[HEALED])
                if kind in ("sneak", "swipe"):
                    parties.hidden[group, member] = passed[group] & (chain.marked(HIDDEN)[walked.ends] | bool(hidden))
        for success in (True, False) if kind in SOCIAL else ():
            parties.change(
                person, rows[passed[rows] == success], partial(standing_after, game, challenge, success=success)
            )
        return passed

    def fight(self, rows: Ints) -> None:
        parties, simulator = self.parties, Simulator(self.adventure.packed(self.index), self.play)
        size, slots, tally = len(self.planned_step.sheets), parties.numbers[rows] % LATEST, simulator.tally
        self.observer.fighting(self.index, simulator.packed, self.play, self.seed, parties.state[rows[0]])
        simulator.set_starting_party(slots, parties.state[rows])
        first, last = int(parties.numbers[rows[0]]), int(parties.numbers[rows[-1]])
        simulator.play(self.seed, first, last + 1 - first)
        left, results = as_array(tally.left)["members"], simulator.latest[slots]
        for column, name in enumerate(STATE):
            parties.state[rows, :, column] = left[name][slots, :size]
        parties.state[rows, :, len(STATE) :] = left["resources"][
            slots, :size, : len(self.adventure.game.data.resources)
        ]
        parties.succeeded[rows] = won = results["outcome"] == Outcome.WIN
        parties.endings[rows] = np.where(
            won, FINISHED, np.where(results["outcome"] == Outcome.TIMEOUT, STALEMATE, LOST)
        )
        parties.rounds[rows] += results["rounds"]
        parties.hidden[rows] = False
        parties.fights += len(rows)
        parties.activations += simulator.take_activations()

    def morale(self, rows: Ints) -> None:
        limit, morale = self.adventure.game.rules.morale_limit, self.parties.state[:, :, MORALE]
        morale[rows] = np.clip(morale[rows] + (self.planned_step.step.morale or 0), -limit, limit)

    def rest(self, rows: Ints) -> None:
        parties, step = self.parties, self.planned_step.step
        parties.most = self.adventure.most[self.index]
        parties.state[rows, :, STAMINA] = parties.most[:, STAMINA]
        starts = _starts(self.planned_step.sheets)
        for column, resource in enumerate(self.adventure.game.data.resources.values()):
            if step.rest == "long" or resource.refill != "long_rest":
                parties.state[rows, :, len(STATE) + column] = starts[:, column]
        if step.rest == "short":
            for member in range(len(self.planned_step.sheets)):
                self._recover("short_rest_heal", member, rows)
        else:
            parties.state[rows, :, HEALTH] = parties.most[:, HEALTH]
            parties.state[rows, :, MORALE] -= np.sign(parties.state[rows, :, MORALE])
        self.days(rows)

    def days(self, rows: Ints) -> None:
        step, game = self.planned_step.step, self.adventure.game
        days = game.rules.long_rest_days * (step.rest == "long") if step.days is None else step.days
        self.parties.hidden[rows] = False
        for person in self.parties.standings:
            self.parties.change(person, rows, lambda standing: standing.later(game, days))

    def deed(self, rows: Ints) -> None:
        step, game = self.planned_step.step, self.adventure.game
        for people, allies in ((step.toward, False), (step.allies, True)):
            steps = steps_of(game, str(step.deed), allies, None if allies and step.toward else step.steps)
            for person in people:
                self.parties.change(person, rows, partial(Standing.after, steps=steps))
