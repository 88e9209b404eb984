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
    PersonName,
    PlaceName,
    SituationName,
)
from sim.game.schema.values import Count, Edge, Formula, Many, Measure, SchemaModel, Side, Whole, table_from

Kind = Literal[
    "jump", "climb", "swim", "conceal", "sneak", "swipe", "encourage", "lie", "intimidate", "investigate", "disable",
    "heal",
]  # fmt: skip
STEALTH, SOCIAL = ("conceal", "sneak", "swipe"), ("encourage", "lie", "intimidate")
Relationship = Literal["hateful", "hostile", "cold", "neutral", "warm", "friendly", "loyal"]
Feet = Annotated[Count, Field(le=limits.CHALLENGE_FEET)]
Level = Annotated[Count, Field(ge=1, le=limits.LEVEL)]
Questions = Annotated[Count, Field(ge=1, le=limits.TIMES)]


class Check(SchemaModel):
    kind: Kind
    attribute: AttributeName
    dc: Formula = "dc"
    dcs: dict[NewDcName, Whole] = {}
    situations: dict[NewSituation, Formula] = {}
    advantage: Formula = "0"
    possible_if: Formula = "1"
    pace: Formula = "1"
    sink: Formula = "0"
    breath: Formula = "0"
    breath_returns: bool = True
    deed: DeedName | None = None
    failure_steps: Count = 0
    most_questions: Questions = 1
    healing: Formula = "0"
    critical_healing: Formula = "0"


class Feat(SchemaModel):
    checks: Many[CheckName] = []
    level: Level = 1
    needs: dict[AttributeName, Whole] = {}
    requires: Many[FeatName] = []  # any one of them
    situation: FeatSituation | None = None
    bonus: Formula = "0"
    advantage: Edge = 0
    attribute: AttributeName | None = None
    feet: Whole = 0
    capacity: Whole = 0


class Relationships(SchemaModel):
    hateful: Whole
    hostile: Whole
    cold: Whole
    neutral: Whole
    warm: Whole
    friendly: Whole
    loyal: Whole


class Deed(SchemaModel):
    them: Whole
    allies: Whole = 0


class Onlooker(SchemaModel):
    """An observer, or the one who is spoken to."""

    who: MemberName | None = None
    name: str | None = None
    mental_defense: Whole | None = None
    distance: Measure | None = None


Someone = Annotated[Onlooker, table_from("who"), NameOf("members")]


class Challenge(SchemaModel):
    check: CheckName
    level: Level | None = None
    dc: Whole | DcName | None = None
    situation: Many[SituationName] = []
    advantage: Edge = 0
    bulk: Count = 0
    feet: Feet = 0
    across: Feet = 0
    down: Feet = 0
    up: Feet = 0
    drop: Feet = 0
    surface: Whole | DcName | None = None
    observers: Annotated[Many[Someone], Field(max_length=limits.FIGHTERS)] = []
    target: Someone | None = None
    relationship: Relationship = "neutral"
    on_success: DeedName | None = None
    questions: Questions | None = None
    trap: Formula | None = None


class Step(SchemaModel):
    when: Literal["success", "failure"] | None = Field(None, alias="if")
    challenge: ChallengeName | None = None
    who: str | None = None
    tries: Annotated[Count, Field(ge=1, le=limits.TIMES)] = 1
    required: bool = False
    fight: EncounterName | None = None
    surprised: Side | None = None
    morale: Whole | None = None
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
