"""The keys of an effect, such as { damage = "1d6", penetration = 2 }."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.game.schema.names import (
    ConditionName,
    MemberName,
    NameOf,
    NewTag,
    ResourceName,
    StatName,
)
from sim.game.schema.values import Count, FormulaText, Many, Measure, SchemaModel, SecondsOrFormula

# Each kind of effect, with the options that it takes beside those of every effect.
EFFECT_OPTIONS: dict[str, tuple[str, ...]] = {
    "damage": ("penetration", "advantage", "over_time", "tags"),
    "extra_damage": (),
    "heal": (),
    "stamina": (),
    "morale": (),
    "seconds": (),
    "gain": ("amount",),
    "apply": ("turns", "until", "sustain"),
    "zone": ("radius", "hits", "turns", "follows", "sustain"),
    "remove": (),
    "check": ("against", "advantage", "success", "failure"),
    "clash": ("against", "advantage", "success", "failure"),
    "foil": (),
    "redirect": (),
    "interrupt": (),
    "push": (),
    "dash": (),
    "teleport": (),
    "lift": (),
    "move": (),
    "jump": (),
    "summon": ("sustain",),
    "revive": (),
    "save": ("advantage",),  # last, since it may also guard another kind
}
SAVE_OPTIONS = ("save", "against", "saved", "success", "failure")
SHAPES = {"radius": "around", "cone": "angle", "line": "width"}  # each with the option that only it takes
AREA_OPTIONS = (*SHAPES, *SHAPES.values(), "hits", "max_targets")
# These take no save and no area.
_UNTARGETED = ("extra_damage", "foil", "redirect", "dash", "teleport", "move", "jump", "zone")
NAMING = ("apply", "remove", "zone", "gain", "check", "clash", "save", "summon")  # their value is a name
_NO_FORMULAS = (*NAMING, "notes", "to", "until", "saved", "around", "hits")


class AreaKeys(SchemaModel):
    """The keys for areas and tags, which both skills and effects have."""

    radius: Measure | None = None
    around: Literal["target", "self", "previous"] = "target"
    cone: Measure | None = None
    angle: Annotated[Measure, Field(le=360)] = 60
    line: Measure | None = None
    width: Measure = 5
    hits: Literal["enemies", "allies", "all"] | None = None
    max_targets: FormulaText | None = None
    tags: Many[NewTag] = []

    @property
    def shape(self) -> str | None:
        """The key that gives its area: radius, cone or line. None if it has no area."""
        return next((key for key in SHAPES if getattr(self, key) is not None), None)

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        shapes = [key for key in SHAPES if getattr(self, key) is not None]
        if len(shapes) > 1:
            raise ValueError(f"an area cannot have both a {shapes[0]} and a {shapes[1]}. Remove one.")
        for shape, option in SHAPES.items():
            if option in self.model_fields_set and shape not in shapes:
                fix = (
                    f"Remove it, as this area is a {shapes[0]}"
                    if shapes
                    else f"Add its {shape} in feet, as in {shape} = 10"
                )
                raise ValueError(f"'{option}' is for an area with a {shape}. {fix}.")
        if not shapes and (stray := [key for key in AREA_OPTIONS if key in self.model_fields_set]):
            raise ValueError(f"'{stray[0]}' is for an area. Add its radius in feet, as in radius = 10.")
        return self


class Effect(AreaKeys):
    damage: FormulaText | None = None
    extra_damage: FormulaText | None = None
    heal: FormulaText | None = None
    stamina: FormulaText | None = None
    morale: FormulaText | None = None
    seconds: SecondsOrFormula | None = None
    gain: ResourceName | None = None
    apply: ConditionName | None = None
    zone: ConditionName | None = None
    remove: ConditionName | None = None
    check: StatName | None = None
    clash: StatName | None = None
    save: StatName | None = None
    foil: Literal[True] | None = None
    redirect: Literal[True] | None = None
    interrupt: Literal[True] | None = None
    push: FormulaText | None = None
    dash: FormulaText | None = None
    teleport: FormulaText | None = None
    lift: Literal[True] | None = None
    move: FormulaText | None = None
    jump: FormulaText | None = None
    summon: MemberName | None = None
    revive: FormulaText | None = None

    to: Literal["target", "self", "thrown"] = "target"
    when: FormulaText = Field("1", alias="if")
    times: FormulaText = "1"
    penetration: FormulaText = "0"
    advantage: FormulaText = "0"
    over_time: bool = False
    turns: FormulaText | None = None
    until: Literal["turn_start", "turn_end", "used"] | None = None
    sustain: bool = False
    follows: bool = False
    amount: FormulaText | None = None
    against: Annotated[FormulaText, NameOf("stats")] | None = None  # an attribute in a clash, and otherwise a DC
    saved: Literal["half", "none", "full"] | None = None
    success: "Many[Effect]" = []
    failure: "Many[Effect]" = []
    below: Annotated[Count, Field(ge=1, le=100)] | None = None

    @property
    def kind(self) -> str:
        return next(filter(self.model_fields_set.__contains__, EFFECT_OPTIONS))

    @property
    def shape(self) -> str | None:
        """A zone's radius is the zone's own, and is no area of the effect."""
        return None if self.zone else super().shape

    @property
    def gives(self) -> str | None:
        """The condition that it gives, at once or through a zone."""
        return self.apply or self.zone

    @property
    def formulas(self) -> list[str]:
        values = (getattr(self, key) for key in sorted(self.model_fields_set) if key not in _NO_FORMULAS)
        return [value for value in values if isinstance(value, str)]

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        kinds = [kind for kind in EFFECT_OPTIONS if kind in self.model_fields_set]
        if not kinds:
            raise ValueError(f"the effect does nothing. Give it one of: {', '.join(EFFECT_OPTIONS)}.")
        kind, guarded = kinds[0], self.save and kinds[0] not in (*_UNTARGETED, "check", "clash", "summon", "revive")
        if len(kinds) > 1 and not (guarded and len(kinds) == 2):
            raise ValueError(f"one effect cannot both {kind} and {kinds[1]}. Give each its own {{ }}.")
        allowed = {kind, "to", "when", "times", "notes", "below", *EFFECT_OPTIONS[kind]}
        allowed.update(SAVE_OPTIONS if guarded else (), () if kind in _UNTARGETED else AREA_OPTIONS)
        if self.saved and not self.save:
            raise ValueError('\'saved\' needs a save. Add one, as in save = "dexterity", against = "rating(essence)".')
        if stray := sorted(self.model_fields_set - allowed):
            raise ValueError(f"'{stray[0]}' means nothing on a {kind} effect. Remove it.")
        if (guarded or kind in ("check", "clash")) and self.against is None:
            what = "an attribute of the target" if kind == "clash" else "a DC"
            raise ValueError(f"a {'save' if guarded else kind} needs 'against': {what}.")
        if kind == "zone" and self.radius is None:
            raise ValueError("a zone needs its size in feet. Add it, as in radius = 10.")
        if kind == "gain" and self.amount is None:
            raise ValueError('say how much is gained, as in amount = "2". A negative amount is a loss.')
        if self.turns is not None and self.until is not None:
            raise ValueError("give either 'turns' or 'until', not both.")
        if self.saved and (kind == "save" or (self.saved == "half" and kind != "damage")):
            raise ValueError("'saved' says what a save leaves of a damage effect. Use success and failure lists here.")
        if guarded and kind != "save" and not self.saved and (self.success or self.failure):
            choices = '"half", "none" or "full"' if kind == "damage" else '"none" or "full"'
            raise ValueError(f"say what a successful save leaves of the {kind} effect itself: saved = {choices}.")
        return self


def all_effects(effects: list[Effect]) -> Iterator[Effect]:
    """These effects, and all those nested in their success and failure lists."""
    for effect in effects:
        yield effect
        if effect.success or effect.failure:
            yield from all_effects(effect.success + effect.failure)
