"""Reads the events of a fight into what each fighter did in each of its turns."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from sim.engine.state.codes import NOBODY, NOTHING, Change, Decision, Ending, Log, Outcome, Way
from sim.game.characters import Sheet
from sim.game.skill_use import skill_labels
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.recording import Events

_RETREAT = 5.0  # feet that a fighter must gain on its nearest enemy, for a turn to count as moving away
_OWN_WAYS = {int(way) for way in (Way.MOVED, Way.CLIMBED, Way.JUMPED, Way.DASHED, Way.TELEPORTED)}
_FIELDS = ["kind", "round_number", "fighter", "target", "skill", "amount", "detail", "extra", "condition"]
_PLACE = ["health", "x", "y", "z"]


class Event(NamedTuple):
    kind: int
    round_number: int
    fighter: int
    target: int
    skill: int
    amount: int
    detail: int
    extra: int
    condition: int


class FirstUse(NamedTuple):
    """The first time in a fight that a fighter chose a skill. Health is a share of the maximum."""

    round_number: int
    waited: int  # rounds, since the fighter first struck
    stamina: int
    own_health: float
    target_health: float | None  # None if it was aimed at nobody else who stands


@dataclass(slots=True)
class Turn:
    fighter: int
    is_first: bool
    steps: list[tuple[str, ...]] = field(default_factory=list)  # each skill that it chose, with its Tandems
    is_whole: bool = False  # it was not cut short by a fall, or by the end of the fight
    struck: bool = False  # it aimed a skill at an enemy, or hurt one with a skill
    is_useful: bool = False  # it struck, or used a skill that it had learned
    feet_gained: float = 0.0  # on the nearest enemy, by its own movement
    hindrance: str | None = None  # the enemy's condition or skill that took some of its skills, time or actions
    lacked_stamina: bool = False

    @property
    def retreated(self) -> bool:
        return self.feet_gained >= _RETREAT

    @property
    def is_lost(self) -> bool:
        return self.is_whole and self.hindrance is not None and not (self.is_useful or self.lacked_stamina)


@dataclass(slots=True)
class Round:
    struck: bool = False
    hurt: bool = False
    gap: float = 0.0  # feet between the sides at its end, if nobody struck


@dataclass
class FightRecord:
    number: int
    turns: list[Turn] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=lambda: [Round()])
    first_uses: dict[tuple[int, str], FirstUse] = field(default_factory=dict)  # by fighter and skill
    first_targets: dict[int, int] = field(default_factory=dict)  # by the side that attacks
    taken: list[int] = field(default_factory=lambda: [0, 0])  # health lost, by side
    at_edge: set[int] = field(default_factory=set)  # the fighters whose movement ended where the ground does
    timed_out: bool = False


class Reader:
    """Reads the fights of one scenario. `replay/narration.py` shows what the fields of each kind of event hold."""

    KINDS = (
        *(Log.ORDER, Log.TURN, Log.ACTIVATE, Log.TANDEM, Log.FINISH, Log.LOST, Log.DAMAGE, Log.HEAL, Log.SECONDS),
        *(Log.APPLY, Log.REMOVE, Log.SUMMON, Log.REVIVE, Log.MOVE, Log.DOWN, Log.FLEE, Log.END_TURN, Log.END),
        *(Log.RESOURCE, Log.DISMISS),
    )

    def __init__(self, packed: PackedScenario) -> None:
        self.names, entrants, skills = packed.names, packed.lineup.entrants, packed.game.data.skills
        self.arena, self.sides = packed.lineup.arena(packed.game.rules), [each.side for each in entrants]
        self.enemies = [[who for who, own in enumerate(self.sides) if own != side] for side in (0, 1)]
        self.summoned = [each.summoned for each in entrants]
        by_sheet = {sheet: (sheet.value("health"), _hindrances(packed, sheet)) for sheet in packed.lineup.sheets}
        self.most_health = [by_sheet[each.sheet][0] for each in entrants]
        self.hindrances = [by_sheet[each.sheet][1] for each in entrants]
        self.skills = [name for _, name in self.names.skills]
        self.is_focus = [skills[name].focus for name in self.skills]
        self.is_learned = [
            name in entrants[who].sheet.learning.known and not skills[name].combat_action
            for who, name in self.names.skills
        ]
        self.is_for_a_turn = [
            packed.game.data.resources[name].refill in ("turn", "round") for name in self.names.resources
        ]
        self.handlers = {int(kind): getattr(self, f"_on_{kind.name.lower()}", None) for kind in self.KINDS}

    def read(self, number: int, events: Events) -> FightRecord:
        count = len(self.sides)
        self.record, self.turn = FightRecord(number), Turn(NOBODY, False)
        self.health, self.spots = [0] * count, [(0.0, 0.0, 0.0)] * count
        self.spot = (0.0, 0.0, 0.0)
        self.borne: list[dict[int, str]] = [{} for _ in range(count)]  # the hindrances that enemies have applied
        self.shortened: dict[int, str] = {}  # what has taken time from a fighter's next turn
        self.focusing: dict[int, int] = {}
        self.has_played: set[int] = set()
        self.first_strikes: dict[int, int] = {}  # the round, by fighter
        self.is_chosen = False  # the latest activation was not a reaction
        rows, places = events[_FIELDS].tolist(), events[_PLACE].tolist()
        for event, place in zip(map(Event._make, rows), places, strict=True):
            self.spot = place[1:]
            if event.fighter != NOBODY:
                self.health[event.fighter if event.target == NOBODY else event.target] = place[0]
            if handler := self.handlers[event.kind]:
                handler(event)
        return self.record

    def _nearest(self, who: int) -> float:
        spot, enemies = self.spots[who], self.enemies[self.sides[who]]
        return min((math.dist(spot, self.spots[each]) for each in enemies if self.health[each]), default=0.0)

    def _are_enemies(self, one: int, other: int) -> bool:
        return NOBODY not in (one, other) and self.sides[one] != self.sides[other]

    def _on_order(self, event: Event) -> None:
        self.spots[event.fighter] = self.spot
        self.health[event.fighter] *= not self.summoned[event.fighter]

    def _on_summon(self, event: Event) -> None:
        if event.target != NOBODY:
            self.spots[event.target] = self.spot
            self.has_played.discard(event.target)
            self.first_strikes.pop(event.target, None)

    def _on_turn(self, event: Event) -> None:
        rounds, who = self.record.rounds, event.fighter
        if event.round_number > len(rounds):
            if not rounds[-1].struck:
                rounds[-1].gap = min((self._nearest(each) for each in self.enemies[0] if self.health[each]), default=0)
            rounds.append(Round())
        self.turn = Turn(who, who not in self.has_played, hindrance=self.shortened.pop(who, None))
        self.has_played.add(who)
        self.record.turns.append(self.turn)
        if who in self.focusing:
            self.turn.steps.append((f"{self.skills[self.focusing[who]]} (continued)",))
            self.turn.is_useful = True

    def _note_hindrance(self) -> None:
        """Called as the fighter first acts or ends its turn, by when any condition that ends at its start has gone."""
        if not (self.turn.steps or self.turn.hindrance):
            self.turn.hindrance = next(iter(self.borne[self.turn.fighter].values()), None)

    def _note_strike(self, who: int) -> None:
        self.record.rounds[-1].struck = True
        self.first_strikes.setdefault(who, len(self.record.rounds))
        if who == self.turn.fighter:
            self.turn.struck = self.turn.is_useful = True

    def _on_activate(self, event: Event) -> None:
        who, decision = event.fighter, event.extra % 4
        if self.is_focus[event.skill]:
            self.focusing[who] = event.skill
        self.is_chosen = decision != Decision.REACTION
        if self.is_chosen:
            self._note_use(event)
            if who == self.turn.fighter:
                self._note_hindrance()
                self.turn.steps.append((self.skills[event.skill],))
                self.turn.is_useful |= self.is_learned[event.skill]
            if self._are_enemies(who, event.target):
                self._note_strike(who)
                self.record.first_targets.setdefault(self.sides[who], event.target)

    def _on_tandem(self, event: Event) -> None:
        if self.is_chosen:
            self._note_use(event)
            if event.fighter == self.turn.fighter:
                self.turn.steps[-1] += (self.skills[event.skill],)

    def _note_use(self, event: Event) -> None:
        who, target = event.fighter, event.target
        if (key := (who, self.skills[event.skill])) not in self.record.first_uses:
            own = self.health[who] / self.most_health[who]
            other = None if target in (NOBODY, who) else self.health[target] / self.most_health[target] or None
            waited = max(0, event.round_number - self.first_strikes.get(who, event.round_number))
            self.record.first_uses[key] = FirstUse(event.round_number, waited, event.amount, own, other)

    def _on_finish(self, event: Event) -> None:
        """A hit that waits for a reaction is logged as finishing twice."""
        if self.focusing.get(event.fighter) == event.skill:
            del self.focusing[event.fighter]

    _on_lost = _on_finish

    def _on_damage(self, event: Event) -> None:
        self.record.taken[self.sides[event.target]] += event.amount
        self.record.rounds[-1].hurt |= event.amount > 0
        if event.condition == NOTHING and self._are_enemies(event.fighter, event.target):
            self._note_strike(event.fighter)

    def _cause(self, event: Event) -> str:
        return self.skills[event.skill] if event.condition == NOTHING else self.names.conditions[event.condition]

    def _on_seconds(self, event: Event) -> None:
        if event.amount < 0 and self._are_enemies(event.fighter, event.target):
            if event.detail:  # it is the present turn that is shorter
                self.turn.hindrance = self._cause(event)
            else:
                self.shortened[event.target] = self._cause(event)

    def _on_resource(self, event: Event) -> None:
        """An enemy that takes away a fighter's action, in that fighter's turn, hinders it."""
        resource, why = divmod(event.extra, 4)
        is_taken = why == Change.GAINED and event.amount < 0 and self._are_enemies(event.fighter, event.target)
        if is_taken and self.is_for_a_turn[resource] and event.target == self.turn.fighter:
            self.turn.hindrance = self._cause(event)

    def _on_apply(self, event: Event) -> None:
        if event.detail in self.hindrances[event.target] and self._are_enemies(event.fighter, event.target):
            self.borne[event.target][event.detail] = self.names.conditions[event.detail]

    def _on_remove(self, event: Event) -> None:
        self.borne[event.fighter].pop(event.detail, None)

    def _on_move(self, event: Event) -> None:
        who = event.target
        is_own = event.detail in _OWN_WAYS and who == self.turn.fighter
        before = self._nearest(who) if is_own else 0.0
        self.spots[who] = self.spot
        if is_own:
            self.turn.feet_gained += self._nearest(who) - before
        if self.arena.ends_at(*self.spot[:2]):
            self.record.at_edge.add(who)

    def _on_down(self, event: Event) -> None:
        self.health[event.fighter] = 0
        self.borne[event.fighter].clear()

    _on_flee = _on_dismiss = _on_down

    def _on_end_turn(self, event: Event) -> None:
        self._note_hindrance()
        self.turn.is_whole, self.turn.lacked_stamina = True, event.detail == Ending.STAMINA

    def _on_end(self, event: Event) -> None:
        self.record.timed_out = event.detail == Outcome.TIMEOUT


def _hindrances(packed: PackedScenario, sheet: Sheet) -> set[int]:
    """The conditions that forbid a skill which this character could use here, or that shorten its turn."""
    game, known = packed.game, sheet.learning.known
    actions = {each for each in packed.names.actions if each.skill in known and each.weapon in (None, *sheet.weapons)}
    labels = {label for action in actions for label in skill_labels(game, action.skill, action.weapon)}
    return {
        index
        for index, name in enumerate(packed.names.conditions)
        if (condition := game.data.conditions.get(name))
        and (labels.intersection(condition.forbid) or "turn_seconds" in condition.modify)
    }
