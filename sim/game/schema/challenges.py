"""What a game file may say about play outside a fight. docs/reference/adventures.md explains each key."""

from typing import Annotated, Literal

from pydantic import Field

from sim.game import limits
from sim.game.schema.names import (
    AttributeName,
    ChallengeName,
    CheckName,
    DcName,
    DeedName,
    EncounterName,
    FeatName,
    FeatSituation,
    MemberName,
    NameOf,
    NewDcName,
    NewPersonName,
    NewSituation,
    PartyMember,
    PersonName,
    PlaceName,
    SituationName,
)
from sim.game.schema.values import (
    AdvantageCount,
    Count,
    FormulaText,
    Many,
    Measure,
    SchemaModel,
    Side,
    WholeNumber,
    table_from,
)

CheckKind = Literal[
    "jump", "climb", "swim", "conceal", "sneak", "swipe", "encourage", "lie", "intimidate", "investigate", "disable",
    "heal",
]  # fmt: skip
STEALTH, SOCIAL = ("conceal", "sneak", "swipe"), ("encourage", "lie", "intimidate")
Relationship = Literal["hateful", "hostile", "cold", "neutral", "warm", "friendly", "loyal"]
Feet = Annotated[Count, Field(le=limits.CHALLENGE_FEET)]
Level = Annotated[Count, Field(ge=1, le=limits.LEVEL)]
Questions = Annotated[Count, Field(ge=1, le=limits.TIMES)]


class Check(SchemaModel):
    kind: CheckKind
    attribute: AttributeName
    dc: FormulaText = "dc"
    dcs: dict[NewDcName, WholeNumber] = {}
    situations: dict[NewSituation, FormulaText] = {}
    advantage: FormulaText = "0"
    possible_if: FormulaText = "1"
    pace: FormulaText = "1"
    sink: FormulaText = "0"
    breath: FormulaText = "0"
    breath_returns: bool = True
    deed: DeedName | None = None
    failure_steps: Count = 0
    most_questions: Questions = 1
    healing: FormulaText = "0"
    critical_healing: FormulaText = "0"


class Feat(SchemaModel):
    checks: Many[CheckName] = []
    level: Level = 1
    needs: dict[AttributeName, WholeNumber] = {}
    requires: Many[FeatName] = []  # any one of them
    situation: FeatSituation | None = None
    bonus: FormulaText = "0"
    advantage: AdvantageCount = 0
    attribute: AttributeName | None = None
    feet: WholeNumber = 0
    capacity: WholeNumber = 0


class Relationships(SchemaModel):
    hateful: WholeNumber
    hostile: WholeNumber
    cold: WholeNumber
    neutral: WholeNumber
    warm: WholeNumber
    friendly: WholeNumber
    loyal: WholeNumber


class Deed(SchemaModel):
    them: WholeNumber
    allies: WholeNumber = 0


class Onlooker(SchemaModel):
    """An observer of a stealth check, or the target of a social one."""

    who: MemberName | None = None
    name: str | None = None
    mental_defense: WholeNumber | None = None
    distance: Measure | None = None


Someone = Annotated[Onlooker, table_from("who"), NameOf("members")]


class Challenge(SchemaModel):
    check: CheckName
    level: Level | None = None
    dc: WholeNumber | DcName | None = None
    situation: Many[SituationName] = []
    advantage: AdvantageCount = 0
    bulk: Count = 0
    feet: Feet = 0
    across: Feet = 0
    down: Feet = 0
    up: Feet = 0
    drop: Feet = 0
    surface: WholeNumber | DcName | None = None
    observers: Annotated[Many[Someone], Field(max_length=limits.FIGHTERS)] = []
    target: Someone | None = None
    relationship: Relationship = "neutral"
    on_success: DeedName | None = None
    questions: Questions | None = None
    trap: FormulaText | None = None


class Step(SchemaModel):
    when: Literal["success", "failure"] | None = Field(None, alias="if")
    challenge: ChallengeName | None = None
    who: PartyMember | None = None
    tries: Annotated[Count, Field(ge=1, le=limits.TIMES)] = 1
    required: bool = False
    fight: EncounterName | None = None
    surprised: Side | None = None
    morale: WholeNumber | None = None
    rest: Literal["short", "long"] | None = None
    at: PlaceName | None = None
    level_up: bool = False
    deed: DeedName | None = None
    toward: Many[NewPersonName] = []
    allies: Many[NewPersonName] = []
    steps: Count | None = None
    days: Count | None = None


class Adventure(SchemaModel):
    party: Annotated[Many[MemberName], Field(min_length=1)]
    steps: Annotated[Many[Step], Field(min_length=1, max_length=limits.ADVENTURE_STEPS)]
    relationships: dict[PersonName, Relationship] = {}
    permanent: Many[PersonName] = []
