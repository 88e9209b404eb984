"""The `Book`: everything about one scenario that never changes during a fight.

A field that holds a formula is an index into `Book.formulas`. Time is counted in ticks of 0.05 s. A "skill list" is the
value of a key such as `forbid`, `only` or `against`, and is stored as its index among the scenario's lists.
"""

from typing import Annotated

from sim.engine.state.codes import NOTHING, Channel, Fact, Moment, Purpose, Shape, To, Travel
from sim.game import limits
from sim.jit.records import Code, Constant, Rare, Slots, Usually, Word

CHANNELS = Channel.ATTRIBUTE + limits.ATTRIBUTES + limits.MODIFIED_DERIVED
BEARS_ON_HIT, BEARS_ON_DAMAGED, BEARS_ON_MISS, BEARS_ON_KILL = (1 << CHANNELS + place for place in range(4))
# The channels through which a condition with `only` defends against another fighter's skill. Its other channels apply
# to its bearer's own skill.
GUARDING = BEARS_ON_DAMAGED + sum(
    1 << channel for channel in (Channel.DEFENSE, Channel.SAVE, Channel.SAVE_ADVANTAGE, Channel.AGAINST_ME_ADVANTAGE)
)
FORMULA_ZERO, FORMULA_ONE = 0, 1
UNLIMITED = 1 << 60
# Where advantage does not stack, each source of it is packed as 1, and each source of disadvantage as this.
A_DISADVANTAGE = 1 << 14
CONDITION_WORDS = limits.CONDITIONS // 32  # hold a set of conditions, with a bit for each
STRIPS = 256
WAYPOINTS_PER_AREA = 8
WAYPOINTS = WAYPOINTS_PER_AREA * limits.TERRAIN


class Feature(Code):
    """Bits that say what a condition can do. A fighter's conditions are searched for a rule only if it has that bit.

    The lower bits are one for each `Channel`, set when the condition modifies that channel by a formula.
    """

    FORBIDS = 1 << Channel.ATTRIBUTE
    TAUNTS = FORBIDS << 1
    RESISTS = FORBIDS << 2
    ABSORBS = FORBIDS << 3
    LAPSES = FORBIDS << 4
    EXPIRES = FORBIDS << 5  # EXPIRES and IS_USED_UP depend on how the condition was applied
    IS_USED_UP = FORBIDS << 6
    IMMUNISES = FORBIDS << 7
    IS_UNSEEN = FORBIDS << 8
    IS_BLIND = FORBIDS << 9
    LIST = FORBIDS << 10  # the condition has an effect list: shift this left by the list's Moment


class Instruction(Constant):
    op: int
    operand: int
    whose: int  # whom it reads. 0: the user. 1: the target. 2 or more: whoever applied a condition to one of them.


class PackedFormula(Constant):
    """A formula is `dice`d`sides` + `plus` if `code` is 0, and otherwise the instructions that start at `code`."""

    dice: int
    sides: int
    plus: int
    code: Annotated[int, Usually(0)]
    unconditioned: int  # a simpler formula, for when neither fighter has a condition that this one reads
    user_conditions: int  # the bits of the user's conditions that it reads
    target_conditions: int
    # If it depends only on one fighter's build: where `Book.variants` lists its version for each build. Otherwise 0.
    variants: Annotated[int, Usually(0)]
    of_target: bool  # the build that chooses the variant is the target's, not the user's
    least_margin: int  # N if the formula is just `margin >= N`, and otherwise UNLIMITED
    reads: int  # a bit for each of the user's channels that it reads
    target_reads: int
    fixed: bool  # it is just the number `plus`
    rolls: bool
    nests_dice: Rare  # not all its dice are simply added, as in max(1d20, 1d20)
    cacheable: bool  # apart from its dice, it depends only on builds, conditions, morale and the skill in use
    reads_skill: bool  # it reads a condition that has `only`
    reads_target: bool


class EffectList(Constant):
    """The effects from `first` up to `end` in `Book.effects`."""

    first: int
    end: int


class SkillArea(Constant):
    """The area of a skill or an effect."""

    radius: float  # or the length of a cone or a line; negative for a single target
    kind: Annotated[int, Usually(Shape.SPHERE)]
    spread: float  # the cosine of half a cone's angle, or half a line's width
    around: int
    hits: int
    max_targets: int
    fallen: Rare  # the area holds only fallen fighters; without a radius, the target may be a fallen one


class PackedEffect(Constant):
    """Each effect is followed in `Book.effects` by those nested in it, up to `after`."""

    kind: int
    to: Annotated[int, Usually(To.TARGET)]
    after: int
    amount: int
    when: Annotated[int, Usually(FORMULA_ONE)]
    times: Annotated[int, Usually(FORMULA_ONE)]
    penetration: int
    advantage: int
    against: int
    condition: int  # or the resource that is gained. A summon has the formula for its build in `against`.
    until: int
    tags: int  # a bit for each damage tag that some condition in this scenario names
    below: int
    area: SkillArea
    over_time: Rare
    sustain: Rare
    follows: Rare
    harmful: Rare  # priority lists walk round its zone
    zone_radius: float
    halved: Rare
    on_object: Rare
    success: EffectList  # for damage, the weapon's on_hit
    failure: EffectList


class Resistance(Constant):
    """One entry of a condition's `incoming`."""

    tag: int
    formula: int


class PackedCondition(Constant):
    bit: int  # its bit in `Fighter.condition_bits`; conditions share bits only when there are more than 63
    features: int
    stacks: int
    forbids: int  # `forbids`, `grants` and `only` are skill lists, or NOTHING
    grants: int
    only: int
    first_resistance: int
    end_resistance: int
    resists: int  # the tags of the damage that it changes or absorbs
    absorb: int
    ends_if: int
    must_target: bool
    bears: int  # a bit for each channel that it modifies, and a BEARS_ON_ bit for each list of those kinds
    versus: Rare
    immune: Annotated[Slots[int], CONDITION_WORDS]
    optional: bool
    lists: Annotated[Slots[EffectList], len(Moment)]
    modifiers: Annotated[Slots[int], CHANNELS]  # only the constant modifiers; the others are written into the formulas
    advantages: Annotated[Slots[int], Channel.ATTRIBUTE]  # its advantage on each channel, whether or not it has `only`


class PackedCost(Constant):
    resource: int
    amount: int  # a formula


class ResourcePool(Constant):
    """One resource of one build."""

    resource: int
    most: int
    start: int
    regain: int  # a formula
    refill: int


class Action(Constant):
    """One skill of one build, with one weapon and one amount to spend."""

    index: int
    first_index: int  # its index as packed, before a Roster moved it
    skill: int  # its place among the build's known skills
    weapon: int
    stamina: int
    ticks: int
    reach: float
    area: SkillArea
    footprint: SkillArea  # that area, or else the first area or zone of its effects. Only agents read it.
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
    first_cost: int
    end_cost: int
    costly: Rare  # it costs resources
    is_action: bool  # its user may choose it on its own turn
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
    triggers: int  # a Trigger bit for each of its reactions
    shortest: int  # the fewest ticks that any of its skills takes
    has_anytime: Rare
    has_limited: bool
    overlaps: bool  # it has a skill that can start while it is busy
    waits: Rare  # it has a skill with multitask_after
    first_pool: int  # its resources, in `Book.pools`
    end_pool: int
    immune: Annotated[Slots[int], CONDITION_WORDS]
    stature: float  # its height, unrounded
    initiative: int
    speed: int
    starting_stamina: int
    stamina_regain: int
    turn_ticks: int
    flee_if: int
    focus_check: int
    focus_dc: int
    grab_check: int
    ledge_dc: int
    fall_damage: int
    climb_feet: int
    lift_feet: int
    safe_drop: float
    fall_damage_per_foot: float  # on average, for choosing whether to drop from a height
    spare_load: float
    first_passive: int
    end_passive: int
    item_count: int
    # for each channel, the formula that adds up the modifiers that are not constant
    variable: Annotated[Slots[int], Channel.ATTRIBUTE]
    facts: Annotated[Slots[int], Fact.ATTRIBUTE + limits.ATTRIBUTES + limits.RESOURCES]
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
    summoned: Rare  # it is out of the fight until it is summoned
    keys: Annotated[Slots[Word], len(Purpose)]


class Rectangle(Constant):
    left: float
    right: float
    bottom: float
    top: float
    height: float


class FixedZone(Constant):
    """A zone that an encounter starts with."""

    condition: int
    harmful: bool
    left: float
    right: float
    bottom: float
    top: float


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
    hits_if: Annotated[int, Usually(NOTHING)]  # or NOTHING, if it is just `margin >= 0`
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
    flat_advantage: Rare  # it does not stack
    speed_breaks_ties: Rare


class Book(Constant):
    rules: PackedRules
    fighter_count: int
    party_count: int
    area_count: Annotated[int, Usually(0)]
    waypoint_count: int
    height_difference_count: int
    object_count: int
    fixed_zone_count: int
    attribute_count: int
    resource_count: int  # in the game
    has_resources: Rare
    has_immunity: Rare
    blocks_sight: Rare  # it has terrain, and `rules.line_of_sight` is "blocked"
    reads_cover: Rare  # some formula names it, and there is terrain
    limits_sight: Rare  # by that, or by a condition
    channel_count: int
    triggers: int  # a Trigger bit for each reaction that any fighter has
    natural_conditions: int  # the bits of the conditions that read `natural`
    starters: Annotated[Slots[int], 2]  # how many fighters each side starts with
    bounds: Rectangle  # where the ground ends, which may be at infinity. Its height means nothing.
    entrants: Annotated[Slots[PackedEntrant], limits.FIGHTERS]
    areas: Annotated[Slots[Rectangle], limits.TERRAIN]
    objects: Annotated[Slots[PackedObject], limits.OBJECTS]
    fixed_zones: Annotated[Slots[FixedZone], limits.FIXED_ZONES]
    builds: Annotated[Slots[Build], limits.FIGHTERS]
    conditions: Annotated[Slots[PackedCondition], limits.CONDITIONS]
    resistances: Annotated[Slots[Resistance], limits.RESISTANCES]
    list_tags: Annotated[Slots[int], limits.SKILL_LISTS]  # the damage tags that each skill list names
    passives: Annotated[Slots[Passive], limits.KNOWN_SKILLS]
    owners: Annotated[Slots[int], limits.KNOWN_SKILLS]  # the fighter that each known skill belongs to
    actions: Annotated[Slots[Action], limits.ACTIONS]
    costs: Annotated[Slots[PackedCost], 2 * limits.ACTIONS]
    pools: Annotated[Slots[ResourcePool], limits.FIGHTERS * limits.RESOURCES]
    formulas: Annotated[Slots[PackedFormula], limits.FORMULAS]
    variants: Annotated[Slots[int], limits.FORMULAS]
    effects: Annotated[Slots[PackedEffect], limits.EFFECTS]
    code: Annotated[Slots[Instruction], limits.INSTRUCTIONS]
    columns: Strips  # along x
    rows: Strips  # along y
    waypoints: Annotated[Slots[Waypoint], WAYPOINTS]
    # between any two heights of the ground, in rising order
    height_differences: Annotated[Slots[float], (limits.TERRAIN + 1) ** 2]
