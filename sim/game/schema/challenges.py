"""What a game file may say about play outside a fight. docs/reference/adventures.md explains each key."""

from typing import Annotated, Literal

from pydantic import Field

from sim.game import limits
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
    attribute: str
    dc: Formula = "dc"
    dcs: dict[str, Whole] = {}
    situations: dict[str, Formula] = {}
    advantage: Formula = "0"
    possible_if: Formula = "1"
    pace: Formula = "1"
    sink: Formula = "0"
    breath: Formula = "0"
    breath_returns: bool = True
    deed: str | None = None
    failure_steps: Count = 0
    most_questions: Questions = 1
    healing: Formula = "0"
    critical_healing: Formula = "0"


class Feat(SchemaModel):
    checks: Many[str] = []
    level: Level = 1
    needs: dict[str, Whole] = {}
    requires: Many[str] = []  # any one of them
    situation: str | None = None
    bonus: Formula = "0"
    advantage: Edge = 0
    attribute: str | None = None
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

    who: str | None = None
    name: str | None = None
    mental_defense: Whole | None = None
    distance: Measure | None = None


Someone = Annotated[Onlooker, table_from("who")]


class Challenge(SchemaModel):
    check: str
    level: Level | None = None
    dc: Whole | str | None = None
    situation: Many[str] = []
    advantage: Edge = 0
    bulk: Count = 0
    feet: Feet = 0
    across: Feet = 0
    down: Feet = 0
    up: Feet = 0
    drop: Feet = 0
    surface: Whole | str | None = None
    observers: Annotated[Many[Someone], Field(max_length=limits.FIGHTERS)] = []
    target: Someone | None = None
    relationship: Relationship = "neutral"
    on_success: str | None = None
    questions: Questions | None = None
    trap: Formula | None = None


class Step(SchemaModel):
    when: Literal["success", "failure"] | None = Field(None, alias="if")
    challenge: str | None = None
    who: str | None = None
    tries: Annotated[Count, Field(ge=1, le=limits.TIMES)] = 1
    required: bool = False
    fight: str | None = None
    surprised: Side | None = None
    morale: Whole | None = None
    rest: Literal["short", "long"] | None = None
    at: str | None = None
    level_up: bool = False
    deed: str | None = None
    toward: Many[str] = []
    allies: Many[str] = []
    steps: Count | None = None
    days: Count | None = None


class Adventure(SchemaModel):
    party: Annotated[Many[str], Field(min_length=1)]
    steps: Annotated[Many[Step], Field(min_length=1, max_length=limits.ADVENTURE_STEPS)]
    relationships: dict[str, Relationship] = {}
    permanent: Many[str] = []
