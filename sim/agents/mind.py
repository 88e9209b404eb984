"""The `Mind`: the agents' settings, caches and working memory.

Anything kept from one turn to the next must equal what would be worked out afresh, so that a fight depends only on its
seed and its number.
"""

from enum import auto
from typing import Annotated

from sim.agents.learning.records import RowPlaces
from sim.engine.choices.choice_list import ChoiceList
from sim.engine.navigation.steering import Navigator
from sim.engine.state.codes import Thing
from sim.engine.state.fight import Choice, Fight, TargetList
from sim.game import limits
from sim.jit.records import Code, Common, Rare, Record, Slots, Usually, Word

OPTIONS = 96
CANDIDATES = 16
DEPTHS = 2 * limits.EFFECT_DEPTH + 6


class Agent(Code):
    TACTICAL = 0
    SCRIPTED = auto()
    RANDOM = auto()
    CASUAL = auto()
    SEARCH = auto()
    PREVIOUS = auto()


class TargetPick(Code):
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


class ActionKind(Code):
    """Groups of actions. The actions of each group are linked in a list, so that a decision can skip the others."""

    ON_TURN = 0  # except Moves and Jumps
    OVERLAPPING = auto()  # the ON_TURN actions that can start while their user is busy
    OFF_TURN = auto()
    TANDEM = auto()


class ScriptEntry(Record):
    """One entry of a priority list, with one weapon."""

    action: int
    ticks: int
    pick: int
    when: int
    simple: Common  # it just uses a skill on a fighter, with no `if`, Tandem or object
    away: bool
    keep: bool
    items: int  # a bit for each carried item that it may throw
    objects: int  # and for each object that it may throw or push
    creatures: int  # bit 0 allies, bit 1 enemies
    tandem_count: int
    tandems: Annotated[Slots[int], limits.TANDEMS]


class Script(Record):
    """A build's priority list, as a range of `Mind.entries`."""

    first: int
    end: int
    jump: int
    reach: float


class Style(Record):
    """How a fighter fights, as the tactical agent estimates it. Worth is measured in points of health."""

    twin: int  # the first fighter of the same build and side
    threat: float  # damage in a turn
    hits: float  # in a turn
    hits_taken: float  # in a round
    main: int  # the action that does most of its damage
    spare: int  # the action to fall back on
    spare_share: float  # that action's damage, as a share of the main action's
    # `share` to `strike_stamina` describe the action that it attacks with now.
    share: float
    reach: float
    strikes: int  # how often it fits in a turn
    strike_ticks: int
    strike_stamina: int
    budget: int  # the stamina of an ordinary turn
    turn_ticks: int
    price: float  # the worth of a point of stamina saved for its next turn
    worth_saving: int
    regain: int
    fall_damage: float  # for each foot
    odds: float  # its side's threat divided by the other side's, within limits
    morale: float  # the worth of a point, for a turn
    move: int
    jump: int
    feet: float  # how far it can Move, as of this decision
    paced_for: Word  # the fighter's digest when `feet` was worked out, if `feet` depends on nothing else
    move_ticks: int
    move_stamina: int
    shove: int  # its slowest action that only pushes, or NOTHING
    guard: int  # its reaction that foils what is aimed at it, or NOTHING
    counter: int  # its reaction that interrupts whatever an enemy activates, or NOTHING
    first: Annotated[Slots[int], len(ActionKind)]  # its first action of each ActionKind, or NOTHING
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
    """What the tactical agent knows about an action."""

    later: Annotated[Slots[int], len(ActionKind)]  # the build's next action of each kind, or NOTHING
    needs_conditions: bool  # it is unusable unless its user or its target has one that `usable_if` reads
    tags: int  # of its damage
    plain: bool  # it only deals damage, so the most urgent target is the best unless one resists that
    steady: bool  # using it does not change whether it can be used again
    one_hit: bool  # its only effect is one hit, which reads nothing about the activation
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
    in_area: TargetList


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
    pushed: int  # the fighter that would be pushed, or NOBODY
    apart: float  # that fighter's distance from the chooser
    gap: float  # its distance from having an enemy in reach
    delay: int
    stand_off: float

    once: float  # the part of its worth that a second use would not bring again
    takes: float  # the chance that the `once` part succeeds
    lasting: bool
    stands_off: bool  # its worth rests on keeping away from the target
    prepares: bool
    parts: bool
    halts: bool
    around: bool  # the effect is being appraised for a further fighter in the same area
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
    """An option that the turn's plan will use again, and the state of the fight when it was last used."""

    uses: int
    option: int
    turn_key: Word
    serial: int
    condition_bits: int  # the target's conditions
    own_conditions: int
    x: float
    y: float


class SearchCandidate(Record):
    """A choice that the search agent tries out."""

    choice: Choice
    lead: float  # its score less that of the tactical agent's choice, summed over rollouts
    squares: float  # the sum of the squares of those differences


class Mind(Record):
    watching: Rare  # note which of the first fighter's skills are ever legal
    in_rollout: Rare  # the search agent is playing on a copy of the fight
    last_round: int  # of a rollout
    candidate_count: int
    sized_up: bool
    paces_vary: bool
    surveying: Rare  # the tactical agent is counting damage alone, as if the target's health were endless
    allies_conditions: int  # the condition bits of the chooser and its allies
    enemies_conditions: int
    resisted: int  # the tags of the damage that some enemy resists
    engaged: bool
    mobile: bool
    routed: bool  # the latest approach found a way
    mark: int
    to_mark: float
    caution: float  # the worth of sparing its own side a point of damage
    horizon: float  # the rounds that the fight is expected to last, or 0 if that is not worked out yet
    incoming: float  # the harm in the skill being reacted to
    incoming_on_me: float  # that harm, if the chooser redirected the skill to itself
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
    pressure: Annotated[Slots[float], 2]  # the damage that each side takes in a round
    branches: Annotated[Slots[Branch], DEPTHS]
    in_area: TargetList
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
    typical: Annotated[Slots[float], limits.KNOWN_SKILLS]  # the worth of one use of each known skill
    off_turn: Annotated[Slots[float], limits.KNOWN_SKILLS]  # the same as a reaction or Anytime skill
    entries: Annotated[Slots[ScriptEntry], limits.PRIORITIES]
    boons: Annotated[Slots[Boons], limits.CONDITIONS]
    candidates: Annotated[Slots[SearchCandidate], CANDIDATES]
    spare_candidate: SearchCandidate
    rollout: Fight
    navigator: Navigator
    legal: ChoiceList
    places: RowPlaces
