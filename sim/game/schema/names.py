"""The types of keys whose values name something, such as the condition in `apply = "bleeding"`.

A key that is declared with one of these is found by `loading/references.py`. Its value may then be written in any
letter case, follows a rename, and is checked by `sim lint`.
"""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class NameOf:
    """Marks text as a name. `kind` is a section, such as "skills", or one of the other kinds below."""

    kind: str


# The ids of entries
AdventureName = Annotated[str, NameOf("adventures")]
ArmorName = Annotated[str, NameOf("armor")]
BuildName = Annotated[str, NameOf("characters")]  # or "*", for every build
ChallengeName = Annotated[str, NameOf("challenges")]
CheckName = Annotated[str, NameOf("checks")]
ConditionName = Annotated[str, NameOf("conditions")]
DeedName = Annotated[str, NameOf("deeds")]
EncounterName = Annotated[str, NameOf("encounters")]
FeatName = Annotated[str, NameOf("feats")]
ItemName = Annotated[str, NameOf("items")]
ResourceName = Annotated[str, NameOf("resources")]
SkillName = Annotated[str, NameOf("skills")]
WeaponName = Annotated[str, NameOf("weapons")]

# An id that a level or a count may follow, as in goblin@2:4 and rock:3
MemberName = Annotated[str, NameOf("members")]
CountedItem = Annotated[str, NameOf("counted items")]

# From the rules
AttributeName = Annotated[str, NameOf("attributes")]
StatName = Annotated[str, NameOf("stats")]  # an attribute or a derived value, to roll with
ModifiableName = Annotated[str, NameOf("modifiable")]  # a stat, or a value such as defense

# Names with no section. In each pair, the first defines a name by using it, and the second refers to one.
NewTag = Annotated[str, NameOf("new tags")]
SkillOrTag = Annotated[str, NameOf("skills and tags")]
NewSetName = Annotated[str, NameOf("new sets")]
SetName = Annotated[str, NameOf("sets")]
NewPlaceName = Annotated[str, NameOf("new places")]
PlaceName = Annotated[str, NameOf("places")]
NewDcName = Annotated[str, NameOf("new dcs")]
DcName = Annotated[str, NameOf("dcs")]
NewPersonName = Annotated[str, NameOf("new people")]
PersonName = Annotated[str, NameOf("people")]
PartyMember = Annotated[str, NameOf("party members")]  # a character in an adventure's party, or a word such as "all"
NewSituation = Annotated[str, NameOf("new situations")]
SituationName = Annotated[str, NameOf("situations")]
FeatSituation = Annotated[str, NameOf("feat situations")]  # one of a check's, or a new one that a challenge lists
