"""What the agents know and think with. What carries over from one turn to the next is only what
would come out the same if worked out afresh, so a fight depends on its seed and number alone."""

from enum import auto
from typing import Annotated

from sim.agents.navigation.route_cache import RouteCache
from sim.engine.state.codes import Thing
from sim.engine.state.fight import Choice, Fight, Mobility, MoveResult, TargetList
from sim.game import limits
from sim.jit.records import Code, Common, Rare, Record, Slots, Usually, Word

OPTIONS = 96
CANDIDATES = 48
DEPTHS = 2 * limits.EFFECT_DEPTH + 6


class Agent(Code):
    TACTICAL = 0
    SCRIPTED = auto()
    RANDOM = auto()
    CASUAL = auto()
    SEARCH = auto()


class Pick(Code):
    NEAREST = 0
    WEAKEST = auto()
    STRONGEST = auto()
    RANDOM = auto()
    SELF = auto()


class Stage(Code):
    """When in a turn an option is best taken."""

    PREPARE = 0
    APPROACH = auto()
    STRIKE = auto()
    ALONGSIDE = auto()
    PARTING = auto()  # it leaves the target out of reach
    RESERVE = auto()  # stamina set aside for other fighters' turns


class Kind(Code):
    """Of actions. Those of each kind are chained, so that a choice need not go through the rest."""

    ON_TURN = 0  # but for Moves and Jumps
    OVERLAPPING = auto()  # of those, the ones that can start while their user is busy
    OFF_TURN = auto()
    TANDEM = auto()


class Entry(Record):
    """One entry of a priority list, with one weapon."""

    action: int
    ticks: int
    pick: int
    when: int
    simple: Common  # just a skill on a fighter
    away: bool
    keep: bool
    items: int  # a bit for each carried item that it may throw
    objects: int  # and for each object that it may throw or push
    creatures: int  # bit 0 allies, bit 1 enemies
    tandem_count: int
    tandems: Annotated[Slots[int], limits.TANDEMS]


class Script(Record):
    first: int
    end: int
    jump: int
    reach: float


class Style(Record):
    """How a fighter fights, as the tactical agent sizes it up. Worth is measured in points of health."""

    twin: int  # the first fighter of the same build and side
    threat: float  # damage in a turn
    hits: float  # in a turn
    hits_taken: float  # in a round
    main: int  # the action that does most of its damage
    spare: int  # the one to fall back on
    spare_share: float  # of the main one's damage
    # The next five are for the action that it fights with now.
    share: float
    reach: float
    strikes: int  # how often it fits in a turn
    strike_ticks: int
    strike_stamina: int
    budget: int  # the stamina of an ordinary turn
    turn_ticks: int
    price: float  # of a point of stamina saved for its next turn
    worth_saving: int
    regain: int
    fall_damage: float  # for each foot
    odds: float  # its side's threat over the other's, within limits
    morale: float  # the worth of a point, for a turn
    move: int
    jump: int
    feet: float  # as of this decision
    paced_for: Word  # the fighter's digest when that was worked out, if it depends on nothing else
    move_ticks: int
    move_stamina: int
    shove: int  # its slowest action that only pushes, or NOTHING
    guard: int  # its reaction that foils what is aimed at it, or NOTHING
    counter: int  # its reaction that interrupts whatever an enemy activates, or NOTHING
    first: Annotated[Slots[int], len(Kind)]  # action of each kind, or NOTHING
    outranges: bool
    pauses: bool  # it has a skill that can start while it is busy, and takes time of its own
    watches_health: bool  # it has a formula that reads its target's health
    reacts: bool  # it has a skill worth saving stamina for


class Boon(Record):
    """What a stack of a condition is worth to its bearer."""

    offence: float  # for each of its turns
    guard: float  # for each round of the others' turns
    turn_start: float
    turn_end: float
    on_hit: float
    on_damaged: float
    aura: float  # if its turn's lists hit enemies in an area, the radius
    feet: float  # added to its Move
    delay: int  # if it forbids moving: the ticks to be rid of it, or a whole turn if it cannot


class Boons(Record):
    of: Annotated[Slots[Boon], limits.FIGHTERS]


class Outputs(Record):
    against: Annotated[Slots[float], limits.FIGHTERS]


class Knack(Record):
    """What an action is good for."""

    later: Annotated[Slots[int], len(Kind)]  # the build's next action of each kind, or NOTHING
    needs_conditions: bool  # it is unusable unless its user or its target has one that `usable_if` reads
    tags: int  # of its damage
    plain: bool  # it only deals damage, so the most urgent target is the best unless one resists that
    steady: bool  # using it changes nothing about whether it can be used
    one_hit: bool  # that is all of its effects, and it reads nothing of the activation
    strikes: bool  # it is used against enemies
    shoves: bool  # it pushes and deals no damage


class Branch(Record):
    """The odds of reaching one depth of an effect list."""

    success: float
    failure: float
    best_margin: float
    worst_margin: float
    who: int
    nth: int
    # While an effect of this depth goes through its own area
    effect: int  # or NOTHING
    cursor: int
    crowd: TargetList


class Appraisal(Record):
    """What the lists appraised so far in one activation would do."""

    side: int  # whose good is counted
    ticks: int
    extra: float
    dealt: float
    damage: float  # to the target
    alive: float  # the chance that the target still stands
    hits: float
    spread: float
    # Where the fighter would stand
    pushed: int  # who has been, or NOBODY
    apart: float  # from the chooser
    gap: float  # from having an enemy in reach
    delay: int
    stand_off: float

    once: float  # the part of its worth that a second use would not bring again
    takes: float  # the chance that that part comes off
    lasting: bool
    stands_off: bool  # its worth rests on keeping away from the target
    prepares: bool
    parts: bool
    halts: bool
    around: bool  # for another fighter of the same area
    thrown: int


class Option(Record):
    action: int
    target: int
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    goal: int  # the fighter to walk toward first, or NOBODY
    reach: float
    worth: float
    decay: float  # each further use in a turn is worth this much of the one before
    density: float
    spread: float
    hits: float
    stamina: int
    ticks: int
    count: int
    planned: int
    tried: int  # its count in the plan being tried
    exclusive: int  # bits for skills that a plan can use only once
    stage: int
    ready: bool  # it can start now
    tandem_count: Annotated[int, Usually(0)]
    tandems: Annotated[Slots[int], limits.TANDEMS]


class Intent(Record):
    """An option that the turn's plan has more uses of, and how things stood when it was last taken."""

    uses: int
    option: int
    turn_key: Word
    serial: int
    marks: int  # the target's
    own_marks: int
    x: float
    y: float


class SearchCandidate(Record):
    """A choice that the search agent tries out."""

    choice: Choice
    lead: float  # over the tactical agent's choice, summed over rollouts
    squares: float


class Mind(Record):
    watching: Rare  # note which of the first fighter's skills are ever legal
    imagining: Rare  # this is a rollout
    last_round: int  # of a rollout
    candidate_count: int
    sized_up: bool
    paces_vary: bool
    surveying: Rare  # sizing up: count damage alone, as if against endless health
    allies_marks: int  # of their conditions, with the chooser's own
    enemies_marks: int
    resisted: int  # the tags of the damage that some enemy resists
    engaged: bool
    mobile: bool
    routed: bool  # the latest approach found a way
    mark: int
    to_mark: float
    caution: float  # what sparing its own side a point of damage is worth
    horizon: float  # the rounds that the fight has to go, or 0 until someone asks
    incoming: float  # the harm in the skill being reacted to
    incoming_on_me: float  # and that harm if the chooser drew it onto itself
    victim: int
    provoker: int
    provoking_ticks: int
    wins_ties: float
    option_count: int
    intent: Intent
    appraisal: Appraisal
    best_appraisal: Appraisal
    alone: Option
    together: Option
    blank_style: Style
    blank_boon: Boon
    gait: Mobility
    trip: MoveResult
    pressure: Annotated[Slots[float], 2]  # the damage that each side takes in a round
    branches: Annotated[Slots[Branch], DEPTHS]
    crowd: TargetList
    budgets: Annotated[Slots[int], 2]  # each side's rollouts for a decision
    agents: Annotated[Slots[int], limits.FIGHTERS]
    urgency: Annotated[Slots[float], limits.FIGHTERS]
    squared: Annotated[Slots[float], limits.FIGHTERS]  # distance from the chooser to each standing enemy; else infinite
    ranked: Annotated[Slots[int], OPTIONS]
    scripts: Annotated[Slots[Script], limits.FIGHTERS]
    styles: Annotated[Slots[Style], limits.FIGHTERS]
    options: Annotated[Slots[Option], OPTIONS]
    outputs: Annotated[Slots[Outputs], limits.FIGHTERS]
    knacks: Annotated[Slots[Knack], limits.ACTIONS]
    undrawn: Annotated[Slots[int], limits.ACTIONS + 2]
    typical: Annotated[Slots[float], limits.KNOWN_SKILLS]  # the worth of one use of each known skill
    off_turn: Annotated[Slots[float], limits.KNOWN_SKILLS]  # the same as a reaction or Anytime skill
    entries: Annotated[Slots[Entry], limits.PRIORITIES]
    boons: Annotated[Slots[Boons], limits.CONDITIONS]
    candidates: Annotated[Slots[SearchCandidate], CANDIDATES]
    spare_candidate: SearchCandidate
    imagined: Fight
    routes: RouteCache
