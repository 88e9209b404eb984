"""The state of a fight. Fighters are known by their place in `Fight.fighters`."""

from typing import Annotated

from sim.engine.dice.instructions import Trait
from sim.engine.state.book import CHANNELS
from sim.engine.state.codes import NOBODY, Decision, Ending, Given, Outcome, Purpose, Thing
from sim.formulas.limits import DICE, TOKENS
from sim.game import limits
from sim.jit.records import Common, Rare, Record, Slots, Usually, Word

PATH_POINTS = 4
EVENTS = 8192  # in one window of a replay
OFFERS = 4096
MEMOS = 4096
NESTED_ROLLS = 62  # in one check, that `natural` can tell apart
STACK = 2 * TOKENS
# A skill and its Tandems or a moment's conditions, then what one hit sets off, each with its nested lists.
HEADROOM = limits.TANDEMS + 3 * limits.CONDITIONS_BORNE + 2 * limits.EFFECT_DEPTH + 8
FRAMES = 3 * HEADROOM  # summons and on_health lists can nest further
PASS, REQUEST_HELP = -1, -2


class Path(Record):
    """Where a mover wants to go: through each point, stopping within `reach` of the last."""

    count: int
    xs: Annotated[Slots[float], PATH_POINTS]
    ys: Annotated[Slots[float], PATH_POINTS]
    z: float
    reach: float
    drops: int
    climbs: bool


class Mobility(Record):
    """Where a mover starts, and what it can do on the way."""

    x: float
    y: float
    z: float
    feet: float
    climb_feet: float
    jump_feet: float
    safe_drop: float
    longest_fall: float
    climbs: int
    jumps: int


class MoveResult(Record):
    """Where a path leads."""

    x: float
    y: float
    z: float
    heading_x: float
    heading_y: float
    walked: float
    fallen: float
    rise: float  # of the edge that stopped it, or 0
    climbed: int
    jumped: int
    arrived: bool


class Choice(Record):
    """What the fighter being asked does: an action, PASS or REQUEST_HELP."""

    action: int
    target: int
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    ending: int  # with PASS on its own turn
    keep: bool  # its optional advantage, for a later roll
    stamina: int  # these two are filled in when it is found legal
    ticks: int
    tandem_count: Annotated[int, Usually(0)]
    tandems: Annotated[Slots[int], limits.TANDEMS]
    path: Path


class Activation(Record):
    """A skill being performed."""

    serial: int
    user: int
    action: int
    target: int
    first_target: int  # before any redirection; range is measured to it
    remaining: int
    elapsed: int
    moves: int  # the fight's, when its target was found to be in range
    trigger: int  # the serial of the activation that it reacts to
    provoker: int  # the fighter that it reacts to
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    weight: int
    foiled: Rare
    carried_over: Rare
    running: Common
    in_move: Rare
    keep: Rare
    tandem_count: Annotated[int, Usually(0)]
    tandems: Annotated[Slots[int], limits.TANDEMS]


class Offer(Record):
    """An occasion to react, which the fighters are asked about in turn."""

    occasion: int
    actor: int
    subject: int
    action: int
    activation: int
    serial: int  # the latest activation when it arose; a later Halt suspends it
    unasked: int  # a bit for each rank


class TargetList(Record):
    """The fighters in an area, in order. One that was missed is NOBODY."""

    count: int
    fighters: Annotated[Slots[int], limits.FIGHTERS]


class Frame(Record):
    """An effect list being resolved."""

    first: int
    end: int
    effect: int
    cursor: int  # how far the effect has gone through its targets
    times: Annotated[int, Usually(0)]
    recipient: int
    repeats: Annotated[int, Usually(0)]
    user: int
    aimed: int  # whom formulas call the target
    target: int  # NOBODY if missed
    area: Rare  # its targets are the skill's crowd
    nth: int
    outer_nth: int  # that of the effect that it is nested in
    margin: int
    credit: int  # the known skill that gets the damage
    condition: int  # whose list this is, or NOTHING
    bearer: Annotated[int, Usually(NOBODY)]  # while the list waits: it runs only if the condition is still there
    order: int
    chained: Rare  # under an on_hit or on_damaged list
    judged: Rare  # the fight may end when it is done


class BorneCondition(Record):
    """A condition on a fighter."""

    condition: int
    stacks: int
    applier: int
    key: Word  # what each stack adds to its bearer's digest
    credit: int
    began: int
    until: int
    ends: int  # in the bearer's turns
    innate: int  # the stacks that it has as a passive, which never end
    innate_credit: int
    ward: int  # what it can still absorb
    lowest: int  # its bearer's health in per cent, as far as on_health has answered


class Stream(Record):
    turn: Word
    state: Word


class DieStyle(Record):
    traits: Annotated[Slots[int], len(Trait)]


class KnownSkill(Record):
    """A skill of one fighter. The totals run on from fight to fight."""

    used: int
    ready_after: int
    total_uses: int
    total_damage: int
    total_stamina: int
    total_ticks: int
    total_legal: int  # 1 once it has been seen to be legal, if its fighter is watched
    total_limited: int
    total_crowded: int  # summons that found no room


class Fighter(Record):
    copied_until = "conditions"

    health: int
    stamina: int
    x: float
    y: float
    z: float
    side: int
    build: int
    first_skill: int
    rank: int
    busy: int
    condition_count: int
    marks: int  # of its conditions
    features: int  # those of its conditions, and perhaps of one that has gone back to being a passive
    resists: int  # the tags of the damage that they change
    digest: Word  # of its conditions, their stacks and their appliers' builds
    activations: int
    activations_turn: int
    near: int  # a bit for each fighter in range of the action below, as of the fight's count of moves below
    near_for: int
    near_as_of: int
    morale: int
    facing: int  # its latest target, or NOBODY for the direction below
    face_x: float
    face_y: float
    turns_started: int
    turns_ended: int
    reactions: int
    spare_ticks: int
    dealt: int
    overkill: int
    taken: int
    initiative: int
    speed: int
    lot: Word
    spare_load: float
    moving: Rare
    present: bool  # it has been in the fight, as one not yet summoned has not
    hurt: Rare  # its on_health lists are due
    dying: Rare  # its on_down lists are due
    falls: int  # in the turn below
    falls_turn: int
    tried: int  # the serial of the latest skill that was rolled against it, or missed it
    struck: bool
    natural: int
    total_endings: Annotated[Slots[int], len(Ending)]
    streams: Annotated[Slots[Stream], len(Purpose)]
    modifiers: Annotated[Slots[int], CHANNELS]
    items: Annotated[Slots[int], limits.ITEM_KINDS]
    path: Path
    gait: Mobility
    trip: MoveResult
    leap: MoveResult  # where its Move will lead once its Jump is done
    conditions: Annotated[Slots[BorneCondition], limits.CONDITIONS_BORNE]


class ObjectState(Record):
    x: float
    y: float
    z: float
    gone: bool


class Event(Record):
    kind: int
    round_number: int
    tick: int
    fighter: int
    target: int
    skill: int
    amount: int
    detail: int
    extra: int
    condition: int
    stamina: int  # the fighter's, afterwards
    health: int  # this and the place are the target's, or without one the fighter's
    x: float
    y: float
    z: float


class Memo(Record):
    key: Word
    centre: float
    half_width: float


class Trace(Record):
    """Working memory for `dice/natural.py`. A set of rolls is held as one bit for each."""

    count: int  # the rolls made so far
    tested: int  # the rolls that were last tested by an `if`, or compared in a group
    totals_before: Annotated[Slots[int], NESTED_ROLLS]  # `Fight.natural` before each roll
    rolls: Annotated[Slots[int], STACK]  # the rolls behind each value in `Fight.stack`
    members: Annotated[Slots[int], DICE]  # the rolls behind each value in `Fight.faces`


class Fight(Record):
    copied_until = "order"

    outcome: Annotated[int, Usually(Outcome.UNDECIDED)]
    round_number: int
    turn: int  # whose it is
    turn_rank: int
    turn_number: int
    phase: int
    tick: int
    extra_ticks: int
    ticks_left: int  # of the turn, as of the latest decision
    serial: int
    halt: Annotated[int, Usually(0)]  # the serial of the innermost Halt, or 0
    may_choose: bool
    anytime_due: Rare
    requested: Rare
    turn_waits: Rare  # the fighter whose turn it is has a skill with multitask_after
    recording: Rare
    total_activations: int
    key: Word
    turn_key: Word
    moves: int  # grows whenever anyone changes place
    turn_ticks: int  # the length of the turn by the rules, or NOTHING if that can change
    standing: Annotated[Slots[int], 2]  # on each side
    # The next five hold a bit for each fighter of a side, or for each rank of the initiative order.
    upright: Annotated[Slots[int], 2]
    fallen: Annotated[Slots[int], 2]
    upright_ranks: Annotated[Slots[int], 2]
    reacting_ranks: int
    anytime_ranks: Annotated[int, Usually(0)]
    features: int  # of every condition that anyone has borne

    # The decision at hand
    decision: Annotated[int, Usually(Decision.TURN)]
    chooser: int
    triggers: int
    choice: Choice

    # The skill or list being resolved
    finishing: int  # its place in `activations`, or NOTHING
    action: int  # the skill at hand, for conditions with `only`; or NOTHING
    actor: int  # its user, or that of a condition's list
    blow: int  # the tags of the damage being dealt, or 0
    striker: int  # who deals it, unless to itself
    shaken: Rare  # someone is hurt or dying
    keeper: Annotated[int, Usually(NOBODY)]
    damaged: int  # a bit for each fighter that it has damaged
    extra_damage: int
    has_extra: Rare
    cause: int
    depth: int

    # The formula being worked out
    pool_size: int
    pool_advantage: int
    natural: int  # the total of the dice that count, without what is added to them
    last_added: int  # where the latest dice start in the pool
    guess: Word  # the luck of agents' estimates, for dice that have no handy quantile
    quantile: float  # above 0, dice show this quantile and use no luck: for agents' estimates
    formula: int
    given: Annotated[Slots[int], len(Given)]

    stumbled: Rare  # on a fault, even in an estimate
    fault: int
    fault_detail: int
    active_count: int
    offer_count: int
    event_count: int
    events_skipped: int
    probe: MoveResult  # scratch for formulas
    shove: MoveResult  # scratch for effects that move someone

    order: Annotated[Slots[int], limits.FIGHTERS]
    active: Annotated[Slots[int], limits.ACTIVE_SKILLS]  # places in `activations`: live ones first, oldest first
    fighters: Annotated[Slots[Fighter], limits.FIGHTERS]
    stack: Annotated[Slots[int], STACK]
    sides: Annotated[Slots[int], DICE]  # negative for a die that has a style
    faces: Annotated[Slots[int], DICE]
    rerolled: Annotated[Slots[bool], DICE]
    frames: Annotated[Slots[Frame], FRAMES]
    crowd: TargetList  # of the skill that is finishing
    crowds: Annotated[Slots[TargetList], FRAMES]  # of each frame's effect
    objects: Annotated[Slots[ObjectState], limits.OBJECTS]
    activations: Annotated[Slots[Activation], limits.ACTIVE_SKILLS]
    offers: Annotated[Slots[Offer], OFFERS]
    skills: Annotated[Slots[KnownSkill], limits.KNOWN_SKILLS]
    memos: Annotated[Slots[Memo], MEMOS]
    styles: Annotated[Slots[DieStyle], DICE]
    trace: Trace
    events: Annotated[Slots[Event], EVENTS]
