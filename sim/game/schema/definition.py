"""What a game file may say. docs/reference/game-files.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, ModelWrapValidatorHandler, StrictBool, model_validator

from sim.game import limits
from sim.game.schema.challenges import Adventure, Challenge, Check, Deed, Feat, Relationships
from sim.game.schema.effects import AreaKeys, Effect
from sim.game.schema.names import (
    AdventureName,
    ArmorName,
    AttributeName,
    BuildName,
    ChallengeName,
    ConditionName,
    CountedItem,
    EncounterName,
    FeatName,
    ItemName,
    MemberName,
    ModifiableName,
    NameOf,
    NewPlaceName,
    NewSetName,
    NewTag,
    PlaceName,
    ResourceName,
    SetName,
    SkillName,
    SkillOrTag,
    StatName,
    WeaponName,
)
from sim.game.schema.values import (
    AdvantageCount,
    AdvantageOrFormula,
    Cost,
    Count,
    FormulaText,
    Interval,
    LevelList,
    Many,
    Measure,
    Point,
    SchemaModel,
    Seconds,
    SecondsOrFormula,
    Side,
    Signed,
    WholeNumber,
    table_from,
)

FORMAT = 1
TriggerWord = Literal[
    "targeted", "ally_targeted", "enemy_activates", "enemy_leaves", "hit", "damaged", "ally_down", "help_requested"
]
PickWord = Literal["nearest", "weakest", "strongest", "random", "self"]
MODIFIABLE = ("defense", "penetration", "damage", "turn_seconds", "check", "save", "stamina_cost", "move_feet")
Hands = Annotated[Count, Field(le=2)]


class Derived(SchemaModel):
    """A value that a game works out for each character, such as its armor class."""

    formula: FormulaText


class Resource(SchemaModel):
    max: FormulaText
    start: FormulaText | None = None
    regain: FormulaText = "0"
    refill: Literal["turn", "round", "fight", "short_rest", "long_rest"] = "fight"

    @property
    def carries(self) -> bool:
        """Whether its amount carries from one fight of an adventure to the next."""
        return self.refill in ("short_rest", "long_rest")


class Advantages(SchemaModel):
    check: AdvantageOrFormula = 0
    damage: AdvantageOrFormula = 0
    initiative: AdvantageCount = 0
    save: AdvantageOrFormula = 0
    against_me: AdvantageOrFormula = 0
    optional: bool = False


class Modifiers(SchemaModel):
    """The keys that both armor and conditions have."""

    modify: dict[ModifiableName, SecondsOrFormula] = {}
    advantage: Advantages = Field(default_factory=Advantages)
    incoming: dict[SkillOrTag, FormulaText] = {}


class Condition(Modifiers):
    optional: bool = False
    stacks: Annotated[Count, Field(ge=1, le=limits.STACKS)] = 1
    forbid: Many[SkillOrTag] = []
    combat_start: Many[Effect] = []
    turn_start: Many[Effect] = []
    turn_end: Many[Effect] = []
    on_hit: Many[Effect] = []
    on_damaged: Many[Effect] = []
    on_health: Many[Effect] = []
    on_down: Many[Effect] = []
    on_miss: Many[Effect] = []
    on_kill: Many[Effect] = []
    on_enter: Many[Effect] = []
    only: Many[SkillOrTag] = []
    absorb: FormulaText = "0"
    must_target: Literal["source"] | None = None
    ends_if: FormulaText = "0"
    grants: Many[SkillName] = []
    versus: Literal["source"] | None = None
    immune: Many[ConditionName] = []
    unseen: bool = False
    blind: bool = False

    @property
    def is_general(self) -> bool:
        """Whether its modifiers hold for every skill and against everyone."""
        return not (self.only or self.versus)


MOMENTS = (
    "combat_start",
    "turn_start",
    "turn_end",
    "on_hit",
    "on_damaged",
    "on_health",
    "on_down",
    "on_miss",
    "on_kill",
    "on_enter",
)
BEARERS_MOMENTS = ("on_hit", "on_damaged", "on_miss", "on_kill")  # the bearer does these, and the applier the others


class Armor(Modifiers):
    defense: WholeNumber = 0
    weight: Measure = 0
    hands: Hands = 0


WEAPON_COSTS = ("stamina", "seconds")  # a game on the core rulebook must state both


class Weapon(SchemaModel):
    damage: FormulaText
    stamina: Count = 0
    seconds: Seconds = 0
    weight: Measure = 0
    range: Measure | Literal["melee"] = "melee"
    penetration: FormulaText = "0"
    hands: Hands = 1
    attribute: StatName = "strength"
    tags: Many[NewTag] = []
    on_hit: Many[Effect] = []


class Item(SchemaModel):
    weight: Measure


class SkillSet(SchemaModel):
    curriculum: NewPlaceName | None = None


class Skill(AreaKeys):
    stamina: Count | Literal["weapon"] = 0
    seconds: Seconds | Literal["weapon"] = 0
    costs: dict[ResourceName, Cost] = {}
    range: Measure | Literal["weapon", "melee"] = "melee"
    target: Literal["enemy", "ally", "other_ally", "fallen_ally", "self"] = "enemy"
    effects: Many[Effect] = []
    attribute: StatName | None = None
    passive: ConditionName | None = None

    multitask: bool = False
    multitask_after: Seconds | None = None
    pause: bool = False
    tandem: bool = False
    halt: bool = False
    anytime: bool = False
    focus: bool = False
    reaction: TriggerWord | None = None
    also_action: bool = False
    against: Many[SkillOrTag] = []
    hosts: Many[SkillOrTag] = []

    cooldown: Count = 0
    uses: Count | None = None
    weight_limit: Literal["one_hand", "two_hand"] | None = None
    weapon_tags: Many[SkillOrTag] = []
    usable_if: FormulaText = "1"

    level: Annotated[Count, Field(ge=1, le=limits.LEVEL)] = 1
    set: NewSetName | None = None
    mastery: dict[SetName, Count] = {}
    requires: Many[SkillName] = []
    upgrades_from: SkillName | None = None

    combat_action: bool = False
    needs_facing: bool = False
    throws: bool = False
    on_object: Many[Effect] = []

    @property
    def prerequisites(self) -> list[str]:
        return [*self.requires, *filter(None, [self.upgrades_from])]

    @property
    def multitasks(self) -> bool:
        return self.multitask or self.multitask_after is not None

    @property
    def spent(self) -> str | tuple[str, str] | None:
        """The cost that formulas call `spent`: the one that is a range, or else the only one."""
        costs = [cost for cost in self.costs.values() if isinstance(cost, tuple) or len(self.costs) == 1]
        return costs[0] if costs else None

    @property
    def range_from_area(self) -> float | None:
        """Its range, if it states none and has an area that starts at its user: as far as that area reaches."""
        from_its_user = self.shape != "radius" or "self" in (self.around, self.target)
        if self.shape and from_its_user and "range" not in self.model_fields_set:
            return float(getattr(self, self.shape))
        return None

    @property
    def halts(self) -> bool:
        """A reaction to a hit resolves at once, as a Halt does."""
        return self.halt or self.reaction == "hit"

    @property
    def travel(self) -> str | None:
        """'move' or 'jump' if the skill carries its user somewhere, and so targets nobody."""
        return next((effect.kind for effect in self.effects if effect.kind in ("move", "jump")), None)


class Priority(SchemaModel):
    use: SkillName
    on: PickWord = "nearest"
    when: FormulaText = Field("1", alias="if")
    tandems: Annotated[Many[SkillName], Field(max_length=limits.TANDEMS)] = Field([], alias="with")
    weapon: WeaponName | None = None
    spend: Count | None = None
    away: bool = False
    keep: bool = False
    object: ItemName | None = None
    creature: Literal["enemy", "ally"] | None = None


class Allowed(SchemaModel):
    """What a class may choose. A list that is left out sets no limit."""

    skill_sets: Many[SetName] | None = None
    weapons: Many[WeaponName] | None = None
    armor: Many[ArmorName] | None = None
    attributes: dict[AttributeName, Interval] = {}


# Keys of a character that are younger than format 1. A game may have an attribute of the same name, and keeps it.
NEWER_KEYS = ("flee_if", "resources", "immune", "allowed")


class Character(SchemaModel):
    """Its other keys are its attributes, such as `strength`, and its own versions of rules, such as `health`."""

    model_config = ConfigDict(extra="allow")
    level: Annotated[Count, Field(ge=1, le=limits.LEVEL)] = 1
    npc: bool = False
    growth: list[Many[AttributeName]] = []
    skills: Many[SkillName] = []
    feats: Many[FeatName] = []
    bulk: Count = 0
    studied_at: Many[PlaceName] | None = None
    weapons: Many[WeaponName] = []
    armor: Many[ArmorName] = []
    carries: Many[CountedItem] = []
    bag: Many[CountedItem] = []
    defense: WholeNumber = 0
    morale: WholeNumber = 0
    height: Measure = 6
    body_weight: Measure = 160
    priority: Many[Annotated[Priority, table_from("use"), NameOf("skills")]] | None = None
    resources: dict[ResourceName, FormulaText] = {}
    immune: Many[ConditionName] = []
    allowed: Allowed = Field(default_factory=Allowed)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_attributes(cls, written: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """A number under one of `NEWER_KEYS` is the game's own attribute of that name."""
        if not isinstance(written, dict):
            return validate(written)
        own = {key: written[key] for key in NEWER_KEYS if isinstance(written.get(key), int | float)}
        character = validate({key: value for key, value in written.items() if key not in own})
        assert character.model_extra is not None
        character.model_extra.update(own)
        return character


class Placement(SchemaModel):
    who: MemberName
    at: Point | None = None


Members = Annotated[Many[Annotated[Placement, table_from("who"), NameOf("members")]], Field(min_length=1)]


class Terrain(SchemaModel):
    x: Interval
    y: Interval
    height: Signed


class Zone(SchemaModel):
    condition: ConditionName
    x: Interval
    y: Interval


class Bounds(SchemaModel):
    x: Interval
    y: Interval


class Object(SchemaModel):
    item: ItemName
    at: Point
    push_dc: WholeNumber | None = None


class Encounter(SchemaModel):
    party: Members
    foes: Members
    distance: Measure = 30
    surprised: Side | None = None
    bounds: Bounds | None = None
    terrain: Annotated[Many[Terrain], Field(max_length=limits.TERRAIN)] = []
    zones: Annotated[Many[Zone], Field(max_length=limits.FIXED_ZONES)] = []
    objects: Annotated[Many[Object], Field(max_length=limits.OBJECTS)] = []


PARTY_SIZE, MOST_PARTY_SIZE, MOST_PARTY_BUILDS = 4, 8, 32  # of the parties in which a build's worth is measured


class Target(SchemaModel):
    encounter: EncounterName | None = None
    challenge: ChallengeName | None = None
    adventure: AdventureName | None = None
    party: Many[MemberName] = []
    foes: Many[MemberName] = []
    win_rate: Interval | None = None
    rounds: Interval | None = None
    any_death: Interval | None = None

    builds: Many[BuildName] = []
    levels: LevelList = []
    score: Interval | None = None
    party_worth: Interval | None = None
    party_size: Annotated[Count, Field(ge=2, le=MOST_PARTY_SIZE)] | None = None


class OwnTable(SchemaModel):
    """A table that the designer defines, for `sim table`."""

    formula: FormulaText
    axes: Annotated[Many[str], Field(min_length=1)] = Field(alias="for")
    title: str = ""
    show: Literal["chance", "mean", "sd", "median", "min", "max"] | None = None


class Assumption(SchemaModel):
    """A ruling made where the rulebook is silent."""

    ruling: str
    reason: str
    path: str | None = None
    alternatives: list[Any]


class Formulas(SchemaModel):
    """The rules that a character may override for itself."""

    bonus: FormulaText
    rating: FormulaText
    health: FormulaText
    stamina: FormulaText
    carry_limit: FormulaText
    one_hand_limit: FormulaText
    two_hand_limit: FormulaText
    check: FormulaText
    skill_check: FormulaText
    initiative: FormulaText
    starting_stamina: FormulaText
    stamina_regain: FormulaText
    turn_seconds: SecondsOrFormula
    flee_if: FormulaText
    focus_dc: FormulaText
    move_feet: FormulaText
    climb_feet: FormulaText
    jump_feet: FormulaText
    lift_feet: FormulaText
    fall_damage: FormulaText
    ledge_dc: FormulaText
    short_rest_heal: FormulaText
    rising_health: FormulaText
    mental_defense: FormulaText
    stride: FormulaText
    bulk_capacity: FormulaText


PERSONAL_RULES = tuple(name for name in Formulas.model_fields if name != "notes")


class Rules(Formulas):
    attributes: Annotated[list[str], Field(max_length=limits.ATTRIBUTES)]
    ordinary_stat: WholeNumber
    lowest_stat: WholeNumber
    highest_starting_stat: WholeNumber
    starting_points: Count | Literal["unlimited"]
    attribute_points: Count
    skill_points: Count | Literal["unlimited"]
    upgrade_mastery: Literal["both", "one"]
    advantage: Literal["paired", "pooled"]
    advantage_stacks: bool
    clash_tie: Literal["fails", "succeeds", "reroll"]
    morale_limit: Count
    minimum_damage: Count
    over_time_ignores: Literal["armor", "defense"]
    self_damage_ignores: Literal["defense", "armor", "nothing"]
    to_hit: Literal["automatic", "check", "clash"]
    to_hit_dc: FormulaText
    hits_if: FormulaText
    evade_attribute: StatName | None = None
    focus_attribute: StatName | None = None
    grab_attribute: StatName | None = None
    initiative_tie: Literal["random", "speed"]
    max_rounds: Annotated[Count, Field(ge=1, le=limits.ROUNDS)]
    reactions_per_round: Count | Literal["unlimited"]
    activation_limit: Annotated[Count, Field(ge=1, le=limits.ACTIVATIONS)]
    summon_limit: Annotated[Count, Field(ge=1, le=limits.FIGHTERS)]
    arena_margin: Measure | Literal["unlimited"]
    line_of_sight: Literal["blocked", "ignored"]
    melee_range: Measure
    climb_stamina: Count
    climb_seconds: Seconds
    object_push_dc: WholeNumber
    unarmed_weapon: WeaponName
    fall_condition: ConditionName | None = None
    check_advantage_limit: Count | Literal["unlimited"]
    critical: Literal["natural", "margin"]
    critical_margin: Count
    feats_per_level: Count
    fade_days: Measure
    fade_factor: Measure
    fade_extreme_factor: Measure
    fade_contact_percent: Measure
    long_rest_days: Count


class Definition(SchemaModel):
    """A whole game, with the core rulebook under it."""

    format: int = FORMAT
    name: str = "Untitled game"
    core: StrictBool = True
    rules: Rules
    constants: dict[str, WholeNumber] = {}
    assumptions: dict[str, Assumption] = {}
    derived: Annotated[dict[str, Derived], Field(max_length=limits.DERIVED)] = {}
    resources: Annotated[dict[str, Resource], Field(max_length=limits.RESOURCES)] = {}
    weapons: dict[str, Weapon] = {}
    armor: dict[str, Armor] = {}
    items: dict[str, Item] = {}
    conditions: dict[str, Condition] = {}
    skill_sets: dict[str, SkillSet] = {}
    skills: dict[str, Skill] = {}
    characters: dict[str, Character] = {}
    encounters: dict[str, Encounter] = {}
    checks: dict[str, Check] = {}
    feats: dict[str, Feat] = {}
    relationships: Relationships
    deeds: dict[str, Deed] = {}
    challenges: dict[str, Challenge] = {}
    adventures: dict[str, Adventure] = {}
    targets: dict[str, Target] = {}
    tables: dict[str, OwnTable] = {}


# The tables whose keys are ids, each with the word for one of its entries.
SECTIONS = {
    "constants": "constant",
    "assumptions": "assumption",
    "derived": "derived value",
    "resources": "resource",
    "weapons": "weapon",
    "armor": "armor",
    "items": "item",
    "conditions": "condition",
    "skill_sets": "skill set",
    "skills": "skill",
    "characters": "character",
    "encounters": "encounter",
    "checks": "check",
    "feats": "feat",
    "deeds": "deed",
    "challenges": "challenge",
    "adventures": "adventure",
    "targets": "target",
    "tables": "table",
}
