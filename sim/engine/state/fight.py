"""The `Fight`: everything that changes during a fight.

A fighter is identified by its index in `Fight.fighters`. Its "rank" is its place in the initiative order.
"""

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
CACHED_VALUES = 4096
NESTED_ROLLS = 62  # in one check, that `natural` can tell apart
STACK = 2 * TOKENS
# The most frames that one step can add: a skill with its Tandems or a fighter's conditions, then the lists that one hit
# triggers, and the lists nested in those.
HEADROOM = limits.TANDEMS + 3 * limits.CONDITIONS_BORNE + 2 * limits.EFFECT_DEPTH + 8
FRAMES = 3 * HEADROOM  # summons and on_health lists can nest further
PASS, REQUEST_HELP = -1, -2


class MovePath(Record):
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
    """Where a mover ends up after following a path."""

    x: float
    y: float
    z: float
    heading_x: float
    heading_y: float
    walked: float
    fallen: float
    rise: float  # the height of the edge that stopped it, or 0
    climbed: int
    jumped: int
    bends: int  # how many points of the path it has passed
    arrived: bool


class Choice(Record):
    """What an agent has decided. `action` is an index into `Book.actions`, or PASS or REQUEST_HELP."""

    action: int
    target: int
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    ending: int  # why it stops, when it passes on its own turn
    keep: bool  # it saves its optional advantage for a later roll
    stamina: int  # the legality check fills in `stamina` and `ticks`
    ticks: int
    tandem_count: Annotated[int, Usually(0)]
    tandems: Annotated[Slots[int], limits.TANDEMS]
    path: MovePath


class Activation(Record):
    """A skill being performed."""

    serial: int
    user: int
    action: int
    target: int
    first_target: int  # before any redirection; range is measured to it
    remaining: int
    elapsed: int
    moves: int  # `Fight.moves` when its target was found to be in range
    trigger: int  # the serial of the activation that it reacts to
    provoker: int  # the fighter that it reacts to
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    weight: int
    foiled: Rare
    has_hit: Rare  # its target has been offered a reaction to the hit, and `margin` to `dc` hold the roll
    carried_over: Rare
    running: Common
    in_move: Rare
    keep: Rare
    tandem_count: Annotated[int, Usually(0)]
    tandems: Annotated[Slots[int], limits.TANDEMS]
    margin: int
    natural: int
    dc: int
    spent: Annotated[Slots[int], 1 + limits.TANDEMS]  # the last cost of the skill, and of each Tandem


class Bill(Record):
    resource: int
    amount: int


class Offer(Record):
    """A chance to react, which is offered to the fighters in initiative order."""

    occasion: int
    actor: int
    subject: int
    action: int
    activation: int
    serial: int  # `Fight.serial` when it arose; a later Halt suspends it
    unasked: int  # a bit for the rank of each fighter that has not been asked yet


class TargetList(Record):
    """The fighters in an area, in order. A fighter that the skill missed is replaced by NOBODY."""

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
    aimed: int  # the fighter that formulas call `target`
    target: int  # NOBODY if missed
    area: Rare  # its targets are those in `Fight.in_area`
    nth: int
    outer_nth: int  # the `nth` of the effect that this list is nested in
    margin: int
    credit: int  # the known skill that is credited with the damage
    condition: int  # the condition that this list belongs to, or NOTHING
    bearer: Annotated[int, Usually(NOBODY)]  # a waiting list runs only if this fighter still has the condition
    order: int
    chained: Rare  # it is inside an on_hit, on_damaged or like list, so its hits trigger no more of those
    judged: Rare  # when this list is done, check whether the fight is over


class BorneCondition(Record):
    """A condition on a fighter."""

    condition: int
    stacks: int
    applier: int
    key: Word  # what each stack adds to its bearer's digest
    credit: int
    began: int
    until: int
    ends: int  # the count of the bearer's turns at which it ends
    innate: int  # the stacks that it has as a passive, which never end
    applied: int  # those that effects gave it, which end together
    zoned: int  # and those from the zones that its bearer is in. `stacks` is the sum of the three, within the limit.
    sustainer: int  # who sustains the applied stacks, or NOBODY
    innate_credit: int  # the known skill that gives it as a passive
    ward: int  # what it can still absorb
    lowest: int  # the lowest health, in per cent, for which its on_health effects have run


class Zone(Record):
    """A place that gives a condition: an encounter's rectangle, or a sphere that an effect has made."""

    serial: int  # an encounter's own are numbered from -1 down
    condition: int
    maker: int  # NOBODY for an encounter's own
    credit: int
    sides: int  # a bit for each side that it affects
    follows: int  # the fighter that it moves with, or NOBODY
    ends: int  # by `clock_of`, or UNLIMITED
    holds: int  # a bit for each fighter that has the condition from it
    sustained: bool
    harmful: bool
    x: float  # its centre
    y: float
    z: float
    half_x: float  # half its extent along each axis. For a sphere, both are its radius.
    half_y: float


class Stream(Record):
    """A fighter's random stream for one Purpose. It starts afresh in each turn."""

    turn: Word
    state: Word


class DieStyle(Record):
    traits: Annotated[Slots[int], len(Trait)]


class KnownSkill(Record):
    """A skill of one fighter. The `total_` fields keep adding up over many fights."""

    used: int
    ready_after: int
    total_uses: int
    total_damage: int
    total_stamina: int
    total_ticks: int
    total_legal: int  # 1 once the skill has been legal, if `Mind.watching` is on
    total_limited: int  # how often it was the skill that reached the activation limit
    total_crowded: int  # summons that found no room


class Nearby(Record):
    """A cache of who on one side is within some reach of a fighter."""

    fighters: int  # a bit for each
    reach: float
    as_of: int  # `Fight.moves` when it was worked out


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
    busy: int  # how many skills it is performing
    condition_count: int
    condition_bits: int  # the `bit` of each of its conditions
    features: int  # the Feature bits of its conditions; an extra bit does no harm, but costs a search
    resists: int  # the damage tags that its conditions change or absorb
    digest: Word  # a hash of its conditions, their stacks and their appliers' builds
    activations: int
    activations_turn: int
    near: Annotated[Slots[Nearby], 2]  # for each side
    morale: int
    facing: int  # its latest target, or NOBODY if it faces the direction (face_x, face_y)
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
    tie_break: Word
    spare_load: float
    moving: Rare
    present: bool  # False until a summoned fighter first enters
    hurt: Rare  # its on_health lists are due
    dying: Rare  # its on_down lists are due
    fled_with: int  # the health that it fled with, or 0. Its `health` is then 0, as for all who are out.
    falls: int  # how often it has fallen in turn number `falls_turn`
    falls_turn: int
    tried: int  # the serial of the latest skill that rolled to hit it, or missed it
    struck: bool  # whether that skill hit
    natural: int
    sustaining: Annotated[int, Usually(0)]  # which activation's effects it sustains, or 0
    lets_go: Rare  # what it sustains is about to end
    sustainer: int  # who sustains it as a summons, or NOBODY
    resource_digest: int  # changes with its resources
    sight_as_of: int  # `Fight.moves` when the next two were started
    sight_known: int  # a bit for each fighter whose line from this one has been traced
    sight_clear: int
    total_endings: Annotated[Slots[int], len(Ending)]
    streams: Annotated[Slots[Stream], len(Purpose)]
    modifiers: Annotated[Slots[int], CHANNELS]
    items: Annotated[Slots[int], limits.ITEM_KINDS]
    resources: Annotated[Slots[int], limits.RESOURCES]
    path: MovePath
    mobility: Mobility
    trip: MoveResult
    leap: MoveResult  # where its Move will lead once its Jump is done
    conditions: Annotated[Slots[BorneCondition], limits.CONDITIONS_BORNE]
    total_spent: Annotated[Slots[int], limits.RESOURCES]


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
    stamina: int  # the fighter's stamina after the event
    health: int  # health and position are the target's, or the fighter's if there is no target
    x: float
    y: float
    z: float


class CachedValue(Record):
    """An entry of the formula cache."""

    key: Word
    value: int


class NaturalTrace(Record):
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
    turn: int  # the fighter whose turn it is
    turn_rank: int
    turn_number: int
    phase: int
    tick: int
    extra_ticks: int
    ticks_left: int  # in this turn, as of the latest decision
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
    moves: int  # how often anyone has changed position
    turn_ticks: int  # the length of the turn by the rules, or NOTHING if that can change
    standing: Annotated[Slots[int], 2]  # how many fighters are standing on each side
    # Bit sets, kept by standing.py. `upright` and `fallen` have a bit for each fighter, and the others for each rank.
    upright: Annotated[Slots[int], 2]
    fallen: Annotated[Slots[int], 2]
    upright_ranks: Annotated[Slots[int], 2]
    reacting_ranks: int
    anytime_ranks: Annotated[int, Usually(0)]
    features: int  # the Feature bits of every condition that anyone has had in this fight

    # The decision that an agent is being asked for
    decision: Annotated[int, Usually(Decision.TURN)]
    chooser: int
    triggers: int
    choice: Choice

    # The skill or list being resolved
    finishing: int  # the skill's index in `activations`, or NOTHING
    action: int  # the action in use, for conditions with `only`; or NOTHING
    actor: int  # the user of that action, or of a condition's list
    damage_tags: int  # the tags of the damage being dealt, or 0
    damage_source: int  # who deals that damage, or NOBODY if a fighter damages itself
    aftermath_due: Rare  # some fighter's on_health or on_down lists have yet to run, or it `lets_go`
    advantage_keeper: Annotated[int, Usually(NOBODY)]  # who is saving its optional advantage
    damaged: int  # a bit for each fighter that the skill has damaged
    extra_damage: int
    has_extra: Rare
    cause: int  # the condition whose list is running, for the log
    depth: int  # how many frames are in use

    # The formula being worked out
    pool_size: int
    pool_advantage: int
    natural: int  # the total of the dice that count, without what is added to them
    last_added: int  # where the latest dice start in the pool
    formula: int
    given: Annotated[Slots[int], len(Given)]

    fault: int
    fault_detail: int
    zone_count: Annotated[int, Usually(0)]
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
    in_area: TargetList  # the fighters in the area of the skill that is finishing
    in_effect_area: Annotated[Slots[TargetList], FRAMES]  # the fighters in the area of each frame's effect
    objects: Annotated[Slots[ObjectState], limits.OBJECTS]
    zones: Annotated[Slots[Zone], limits.ZONES]
    activations: Annotated[Slots[Activation], limits.ACTIVE_SKILLS]
    offers: Annotated[Slots[Offer], OFFERS]
    skills: Annotated[Slots[KnownSkill], limits.KNOWN_SKILLS]
    formula_cache: Annotated[Slots[CachedValue], CACHED_VALUES]
    bills: Annotated[Slots[Bill], (1 + limits.TANDEMS) * limits.RESOURCES]  # working memory for paying for a skill
    styles: Annotated[Slots[DieStyle], DICE]
    natural_trace: NaturalTrace
    events: Annotated[Slots[Event], EVENTS]
