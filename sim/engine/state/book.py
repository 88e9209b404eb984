"""The book: everything about one scenario that never changes during a fight.

A field that holds a formula is an index into `Book.formulas`. Time is in ticks of 0.05 s.
"""

from typing import Annotated

from sim.engine.state.codes import Channel, Fact, Moment, Purpose, To, Travel
from sim.game import limits
from sim.jit.records import Code, Constant, Rare, Slots, Usually, Word

CHANNELS = Channel.ATTRIBUTE + limits.ATTRIBUTES
BEARS_ON_HIT, BEARS_ON_DAMAGED = 1 << CHANNELS, 2 << CHANNELS
# What a condition with `only` lends against another's skill. It lends the rest to its bearer's own.
GUARDING = BEARS_ON_DAMAGED + sum(
    1 << channel for channel in (Channel.DEFENSE, Channel.SAVE, Channel.SAVE_ADVANTAGE, Channel.AGAINST_ME_ADVANTAGE)
)
FORMULA_ZERO, FORMULA_ONE = 0, 1
UNLIMITED = 1 << 60
STRIPS = 256
WAYPOINTS_PER_AREA = 8
WAYPOINTS = WAYPOINTS_PER_AREA * limits.TERRAIN


class Feature(Code):
    """What a condition has, so that a fighter's need not be searched for what none has.

    Below these bits is one for each channel whose modifier is a formula.
    """

    FORBIDS = 1 << Channel.ATTRIBUTE
    TAUNTS = FORBIDS << 1
    RESISTS = FORBIDS << 2
    ABSORBS = FORBIDS << 3
    LAPSES = FORBIDS << 4
    EXPIRES = FORBIDS << 5  # this and the next depend on how it was applied
    IS_USED_UP = FORBIDS << 6
    LIST = FORBIDS << 7  # shifted by the list's Moment


class Instruction(Constant):
    op: int
    operand: int
    whose: int  # 0 the user, 1 the target; from 2 on, the applier of a condition on one of them


class Formula(Constant):
    """`dice`d`sides` + `plus`, or else the instructions from `code` on."""

    dice: int
    sides: int
    plus: int
    code: Annotated[int, Usually(0)]
    bare: int  # the formula that it comes to while neither user nor target has a condition that it depends on
    user_marks: int  # the marks of those conditions
    target_marks: int
    variants: Annotated[
        int, Usually(0)
    ]  # if it depends only on one fighter's build: where its version for each build is listed; else 0
    of_target: bool  # and whether that fighter is the target
    measured: bool  # the next two are known
    intricate: Rare  # its dice are not simply added up, or it reads the roll to hit
    centre: float
    half_width: float  # of an even spread with the same variance
    least_margin: int  # if it only asks for `margin >= N`, N; else UNLIMITED
    reads: int  # a bit for each channel of the user's that it depends on
    target_reads: int
    fixed: bool
    rolls: bool
    nests_dice: Rare  # not all its dice are simply added, as in max(1d20, 1d20)
    settled: bool  # dice apart, it depends only on builds, conditions and morale
    confined: bool  # and on the skill at hand
    reads_margin: bool
    reads_target: bool
    reads_health: bool


class EffectList(Constant):
    first: int
    end: int


class SkillArea(Constant):
    """The area of a skill or an effect."""

    radius: float  # negative for a single target
    around: int
    hits: int
    max_targets: int
    fallen: Rare  # it takes in the fallen, and not the standing. Without a radius: the fallen too.


class PackedEffect(Constant):
    """Each effect is followed in `Book.effects` by those nested in it, up to `after`."""

    does: int
    to: Annotated[int, Usually(To.TARGET)]
    after: int
    amount: int
    when: Annotated[int, Usually(FORMULA_ONE)]
    times: Annotated[int, Usually(FORMULA_ONE)]
    penetration: int
    advantage: int
    against: int
    condition: int  # for a summon, the build
    until: int
    tags: int  # a bit for each that a condition of this fight resists
    below: int
    zone: SkillArea
    over_time: Rare
    halved: Rare
    on_object: Rare
    success: EffectList  # for damage, the weapon's on_hit
    failure: EffectList
    depth: int
    on_failure: bool


class Resistance(Constant):
    """One entry of a condition's `incoming`."""

    tag: int
    formula: int


class PackedCondition(Constant):
    mark: int  # one bit, which it shares with others only in a fight of very many conditions
    features: int
    stacks: int
    forbids: int  # this and the next two are skill lists, or NOTHING
    grants: int
    only: int
    first_resistance: int
    end_resistance: int
    resists: int  # the tags of the damage that it changes or absorbs
    absorb: int
    ends_if: int
    must_target: bool
    in_play: bool  # someone in this fight can come to bear it
    bears: int  # a bit for each channel that it modifies, and for having a list that a hit sets off
    optional: bool
    lists: Annotated[Slots[EffectList], len(Moment)]
    modifiers: Annotated[Slots[int], CHANNELS]  # the constant ones; the others are written into formulas
    edges: Annotated[Slots[int], Channel.ATTRIBUTE]  # its advantage, whether confined or not


class Action(Constant):
    """One skill of one build, with one weapon."""

    index: int
    first_index: int  # as packed, before any seating
    skill: int  # its place among the build's known skills
    weapon: int
    stamina: int
    ticks: int
    reach: float
    zone: SkillArea
    aim: int
    travel: Annotated[int, Usually(Travel.NONE)]
    feet: int
    usable_if: Annotated[int, Usually(FORMULA_ONE)]
    effects: EffectList
    on_object: EffectList
    to_hit: int
    evade: int
    throw_limit: int
    trigger: int
    against: int
    hosts: int
    multitask_after: int
    cooldown: int
    uses: int
    is_action: bool  # open to its user on its own turn
    limited: bool  # by uses or a cooldown
    granted: Rare  # it can be used only while a condition grants it
    multitask: bool
    pause: Rare
    tandem: Rare
    halt: Rare
    anytime: Rare
    focus: Rare
    may_outlast: Rare
    throws: Rare
    lifts: Rare
    adds_damage: Rare
    needs_facing: Rare
    rolls_to_hit: bool
    reads_natural: Rare
    listed: Annotated[Slots[int], limits.SKILL_LISTS // 32]  # a bit for each skill list that names it


class PackedItem(Constant):
    weight: float
    count: int
    in_bag: bool


class Passive(Constant):
    condition: int
    skill: int


class Build(Constant):
    """A character at one level."""

    first_action: int
    end_action: int
    skills: int
    triggers: int  # that it has a reaction for
    shortest: int  # the least time in which it can do anything
    has_anytime: Rare
    has_limited: bool
    overlaps: bool  # it has a skill that can start while it is busy
    waits: Rare  # it has a skill with multitask_after
    initiative: int
    speed: int
    starting_stamina: int
    stamina_regain: int
    turn_ticks: int
    focus_check: int
    focus_dc: int
    grab_check: int
    ledge_dc: int
    fall_damage: int
    climb_feet: int
    lift_feet: int
    safe_drop: float
    spare_load: float
    first_passive: int
    end_passive: int
    item_count: int
    variable: Annotated[Slots[int], Channel.ATTRIBUTE]  # the formula for each channel's changing modifiers
    facts: Annotated[Slots[int], Fact.ATTRIBUTE + limits.ATTRIBUTES]
    items: Annotated[Slots[PackedItem], limits.ITEM_KINDS]


class PackedEntrant(Constant):
    build: int
    side: int
    first_skill: int
    x: float
    y: float
    z: float
    face_x: float
    face_y: float
    surprised: bool
    summoned: Rare  # it is not there until then
    keys: Annotated[Slots[Word], len(Purpose)]


class Rectangle(Constant):
    left: float
    right: float
    bottom: float
    top: float
    height: float


class Strips(Constant):
    """The map cut into strips along one axis, to find the areas near a place without trying them all.

    The first and the last strip run on without end. A set of areas has a bit for each.
    """

    start: float
    per_foot: float
    starting_by: Annotated[Slots[int], STRIPS]  # the areas that start in this strip or an earlier one
    ending_from: Annotated[Slots[int], STRIPS]  # the areas that end in this strip or a later one


class Waypoint(Constant):
    """A place where a route may bend."""

    x: float
    y: float
    z: float


class PackedObject(Constant):
    """An object on the ground, as the fight begins."""

    x: float
    y: float
    z: float
    weight: float
    push_dc: int


class PackedRules(Constant):
    clash_tie: int
    to_hit: int
    over_time_ignores: int
    self_damage_ignores: int
    morale_limit: int
    minimum_damage: int
    max_rounds: int
    reactions_per_round: int
    activation_limit: int
    climb_stamina: int
    climb_ticks: int
    fall_condition: int
    melee_range: float
    pooled_advantage: Rare
    speed_breaks_ties: Rare


class Book(Constant):
    rules: PackedRules
    fighter_count: int
    party_count: int
    area_count: Annotated[int, Usually(0)]
    waypoint_count: int
    height_difference_count: int
    object_count: int
    condition_count: int
    channel_count: int
    triggers: int  # that anyone has a reaction for
    natural_marks: int  # of the conditions that read the die rolled to hit
    natural_sides: int  # of the die rolled to hit, for agents' estimates
    starters: Annotated[Slots[int], 2]  # on each side
    entrants: Annotated[Slots[PackedEntrant], limits.FIGHTERS]
    areas: Annotated[Slots[Rectangle], limits.TERRAIN]
    objects: Annotated[Slots[PackedObject], limits.OBJECTS]
    builds: Annotated[Slots[Build], limits.FIGHTERS]
    conditions: Annotated[Slots[PackedCondition], limits.CONDITIONS]
    resistances: Annotated[Slots[Resistance], limits.RESISTANCES]
    list_tags: Annotated[Slots[int], limits.SKILL_LISTS]  # each list under `only`, as tags of damage
    passives: Annotated[Slots[Passive], limits.KNOWN_SKILLS]
    owners: Annotated[Slots[int], limits.KNOWN_SKILLS]  # the fighter that each known skill belongs to
    actions: Annotated[Slots[Action], limits.ACTIONS]
    formulas: Annotated[Slots[Formula], limits.FORMULAS]
    variants: Annotated[Slots[int], limits.FORMULAS]
    effects: Annotated[Slots[PackedEffect], limits.EFFECTS]
    code: Annotated[Slots[Instruction], limits.INSTRUCTIONS]
    columns: Strips  # along x
    rows: Strips  # along y
    waypoints: Annotated[Slots[Waypoint], WAYPOINTS]
    height_differences: Annotated[Slots[float], (limits.TERRAIN + 1) ** 2]  # between any two levels, from 0 up
