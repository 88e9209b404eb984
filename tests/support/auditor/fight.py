"""The state of the fight that is being audited."""

import math
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from auditor.fighters import Fighter
from auditor.ground import Ground, bearing
from auditor.log import Log, ticks


class Over(Exception):
    """Raised when a side has nobody standing."""


@dataclass(eq=False)
class Active:
    """A skill between its activation and its finish."""

    user: Fighter
    name: str
    data: object
    target: Fighter | None
    weapon: object
    labels: set
    began: int
    length: int
    tandems: list = field(default_factory=list)
    run: int = 0
    trigger: "Trigger | None" = None
    foiled: bool = False
    waiting: bool = False  # a Focus between two of its user's turns
    thing: object = None  # the creature thrown, or the object pushed
    weight: int = 0
    origin: tuple = ()
    carried: bool = False  # a jump within a Move
    extra: object = 0  # the extra damage that waits for a first hit
    climbs: bool = False
    jump_feet: int | None = None
    move_feet: int = 0
    granters: list = field(default_factory=list)
    shielded: Fighter | None = None  # the ally that it was aimed at before a redirect
    reached: dict = field(default_factory=dict)
    naturals: dict = field(default_factory=dict)
    spent: dict = field(default_factory=dict)  # by the name of the skill or Tandem
    margin: int = 0  # of the roll to hit its target
    held_against: int | None = None  # while that fighter reacts to the hit: the number that there was to reach
    leaves: list = field(default_factory=list)  # the spots of those who reacted to this Move

    @property
    def left(self):
        return self.length - self.run

    @property
    def halts(self):
        return self.data.halt or self.data.reaction == "hit"

    @property
    def outlasts(self):
        return self.data.focus and not (self.halts or self.data.pause)


@dataclass
class Trigger:
    """`cause` did something to `concerned`, through the skill `active`."""

    kinds: tuple
    cause: Fighter | None
    concerned: Fighter | None
    active: Active | None
    doubtful: bool = False  # it may not have been offered


@dataclass(eq=False)
class Object:
    item: str
    spot: tuple
    push_dc: int


class Fight:
    def __init__(self, game, encounter, events, agent, declined):
        self.data, self.rules, self.log = game.data, game.data.rules, Log(events)
        self.encounter = game.data.encounters[encounter]
        self.serial = count()
        self.round = self.clock = self.extra_ticks = 0
        self.owner = self.finishing = None
        self.ending = self.asked_for_lift = False
        self.active, self.triggers = [], []
        self.fallen, self.falls = set(), Counter()  # those whose on_down has not run, and this turn's falls
        self.using, self.hurt = (None, set()), set()
        self.zones, self.dealing = [], None
        self.entering, self.missing = [], []  # the on_enter lists that are due, and the on_miss lists of each miss
        self.involved = []  # the users and targets of the lists at work
        self.actor, self.dealt = None, 0  # the user of the current skill or outermost list, and its damage so far
        self.declined, self.guesses = declined, []
        agents = agent.split(",")
        self.scripted = {side for side, name in (("party", agents[0]), ("foes", agents[-1])) if name == "scripted"}
        self.seen = Counter()
        self.outcome = None
        self.fighters = self._line_up()
        self.named = {fighter.label: fighter for fighter in self.fighters}
        self.order = []
        self.objects = [
            Object(thing.item, (*thing.at, self.ground.height(*thing.at)), thing.push_dc or self.rules.object_push_dc)
            for thing in self.encounter.objects
        ]

    def _line_up(self):
        encounter, members = self.encounter, []
        for side, placements in (("party", encounter.party), ("foes", encounter.foes)):
            for placement in placements:
                name, _, number = placement.who.partition(":")
                members += [(side, name, placement.at)] * int(number or 1)
        namesakes, in_line = Counter(name for _, name, _ in members), Counter(side for side, _, at in members if not at)
        # A fighter is labelled "a 1" if another of its name may yet be summoned.
        seen, fighters, logged = Counter(), [], {event["fighter"] for event in self.log.events}
        for side, name, at in members:
            seen[name] += 1
            label = f"{name} {seen[name]}" if namesakes[name] > 1 or name not in logged else name
            fighters.append(Fighter(self, self.data.characters[name], label, side))
            x, y = at or (encounter.distance * (side == "foes"), 5 * (seen[side] - (in_line[side] - 1) / 2))
            seen[side] += not at
            fighters[-1].spot = (x, y)
        self.ground = Ground(encounter, self.rules.arena_margin, [fighter.spot for fighter in fighters])
        for fighter in fighters:
            fighter.spot += (self.ground.height(*fighter.spot),)
        for fighter in fighters:
            way = (1 if fighter.side == "party" else -1, 0)
            if any(at for *_, at in members):
                enemies = [other.spot for other in fighters if other.side != fighter.side]
                way = bearing(fighter.spot, min(enemies, key=lambda at: math.dist(at[:2], fighter.spot[:2]))) or way
            fighter.facing = (-way[0], -way[1]) if encounter.surprised == fighter.side else way
        return fighters

    def take(self, kind, fighter, target=None, **columns):
        """The next event, which must also agree about the moment and about the state of those that it names."""
        if target:
            columns["target"] = target.label
        subject = target or fighter
        event = self.log.take(kind, fighter=fighter.label, stamina=fighter.stamina, health=subject.health, **columns)
        self.log.require(event["round"] == self.round, f"it is round {self.round}")
        self.log.require(ticks(event["time"]) == self.clock, f"the clock stands at {self.clock} ticks")
        self.log.require(math.dist(spot_of(event), subject.spot) < 1e-6, f"{subject.label} is at {subject.spot}")
        return event

    @contextmanager
    def within_skill(self, user, labels):
        """Sets the skill and the user that conditions with `only` are tested against."""
        outer, self.using = self.using, (user, labels)
        yield
        self.using = outer

    @contextmanager
    def between(self, one, other):
        """Sets the two fighters that conditions with `versus` or `target.` are read against."""
        outer, self.dealing = self.dealing, (one, other)
        yield
        self.dealing = outer

    def in_order(self):
        """Everyone by initiative, with any who are summoned meanwhile and whose place is still to come."""
        place = 0
        while fighter := next((one for one in self.order if one.place > place), None):
            yield fighter
            place = fighter.place

    def guess(self):
        """Decides something that the log leaves open. It is True, unless the audit is being retried the other way."""
        self.guesses.append(len(self.guesses))
        return self.guesses[-1] not in self.declined

    @property
    def halts(self):
        return [active for active in self.active if active.halts]

    @property
    def costs_time(self):
        return not self.halts or self.halts[-1].user is self.owner

    def performing(self, fighter):
        return [active for active in self.active if active.user is fighter]

    def frozen(self, active):
        later = [other for other in self.active if other.began > active.began]
        if active.outlasts and active.left and self.ticks_left() <= 0 and self.costs_time:
            return True
        return active.waiting or any(other.halts or (other.data.pause and other.user is active.user) for other in later)

    def ticks_left(self):
        return self.extra_ticks + self.owner.turn_ticks() - self.clock

    def judge(self):
        if len({fighter.side for fighter in self.fighters if fighter.standing}) < 2:
            raise Over


def spot_of(event):
    return event["x"], event["y"], event["z"]
