"""Packs effect lists."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sim.common.caching import cache_by_identity
from sim.engine.state.book import FORMULA_ONE
from sim.engine.state.codes import NOTHING, Around, EffectKind, Hits, To, Until
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import Node, Number
from sim.game import limits
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.loading.sources import Place
from sim.game.members import read_member
from sim.game.schema.effects import AREA_OPTIONS, SAVE_OPTIONS, AreaKeys, Effect
from sim.game.validation.combat_checks import names_word, reaches_the_fallen
from sim.packing.formulas import FormulaPacker, given

EffectRange = dict[str, int]


def attribute_check(scope: Scope, subject: FormulaSubject | None, attribute: str, rule: str, place: Place) -> Node:
    """A rule that takes a stat, such as `check` or `rating`, for one of the subject's attributes."""
    own = replace(scope, user=subject) if subject else scope
    return own.resolve_rule(rule, place, stat=own.resolve(attribute, place))


class EffectContext(NamedTuple):
    """What the effects of one list share."""

    scope: Scope
    weapon: str | None = None
    tags: tuple[str, ...] = ()  # of their skill


@dataclass(frozen=True)
class _Template:
    """The parts of an effect's row that are the same in every scenario."""

    effect: Effect
    kind: str
    place: Place
    fields: dict[str, Any]
    options: list[tuple[str, str, Place]]  # the field, formula and place of each option that the effect gives
    fallen: bool
    names_weapon: bool
    success: list["_Template"]
    failure: list["_Template"]


@cache_by_identity
def _templates(effects: list[Effect], place: Place) -> list[_Template]:
    return [_template(effect, (*place, index)) for index, effect in enumerate(effects)]


def _template(effect: Effect, place: Place, halved: bool = False) -> _Template:
    effect, success, failure = _branches(effect, place)
    kind, keys = effect.kind, {"when": "if", "times": "times", "advantage": "advantage"}
    to = "self" if kind in ("move", "jump") else effect.to if effect.radius is None else "target"
    fields = {"kind": EffectKind[kind.upper()], "to": To[to.upper()], "below": effect.below or 0, "halved": halved}
    fields |= {"when": FORMULA_ONE, "times": FORMULA_ONE, "over_time": effect.over_time}
    stated = [(name, getattr(effect, name), (*place, keys[name])) for name in keys if name in effect.model_fields_set]
    fallen = reaches_the_fallen(effect, in_on_down=place[2:3] == ("on_down",))
    return _Template(effect, kind, place, fields, stated, fallen, names_word(effect.damage, "weapon"), success, failure)


def _with_keys(effect: Effect, keys: set[str]) -> Effect:
    return Effect.model_construct(keys, **{key: getattr(effect, key) for key in keys})


def _branches(effect: Effect, place: Place) -> tuple[Effect, list[_Template], list[_Template]]:
    """Returns the effect with its success and failure lists.

    An effect with a `save` key becomes a save, and the original effect moves into that save's lists.
    """
    success, failure = (
        _templates(getattr(effect, key), (*place, key)) if getattr(effect, key) else []
        for key in ("success", "failure")
    )
    if not effect.save or effect.kind == "save":
        return effect, success, failure
    outer = effect.model_fields_set & {*SAVE_OPTIONS, *AREA_OPTIONS, "to", "when", "times", "below"}
    on_its_user = {"to"} if effect.to == "self" and effect.radius is None else set()
    guarded = _with_keys(effect, effect.model_fields_set - outer | on_its_user)
    left = [_template(guarded, place, effect.saved == "half")] if effect.saved in ("half", "full") else []
    return _with_keys(effect, outer), left + success, [_template(guarded, place), *failure]


class EffectPacker:
    def __init__(self, formulas: FormulaPacker) -> None:
        self.formulas, self.rows = formulas, formulas.rows
        self.contents, self.game = formulas.contents, formulas.contents.game

    def pack(self, effects: list[Effect], place: Place, context: EffectContext, **shared: Any) -> EffectRange:
        """`shared` holds fields that every effect of the list gets."""
        return self._pack(_templates(effects, place) if effects else [], context, shared)

    def _pack(self, templates: list[_Template], context: EffectContext, shared: dict[str, Any]) -> EffectRange:
        table = self.rows.tables["effects"]
        first = len(table)
        for template in templates:
            row = self._fields(template, context) | shared
            self.rows.append("effects", row)
            if context.weapon and template.names_weapon:
                on_hit = self.game.data.weapons[context.weapon].on_hit
                place = ("weapons", context.weapon, "on_hit")
                row["success"] = self.pack(on_hit, place, EffectContext(context.scope), **shared)
            elif template.success or template.failure:
                inner = EffectContext(context.scope.knowing(margin=given("margin")), context.weapon, context.tags)
                row["success"] = self._pack(template.success, inner, shared)
                row["failure"] = self._pack(template.failure, inner, shared)
            row["after"] = len(table)
        return {"first": first, "end": len(table)}

    def zone(self, area: AreaKeys, place: Place, scope: Scope, fallen: bool) -> dict[str, Any]:
        if area.radius is None:
            return {"radius": -1.0, "fallen": fallen}
        own = isinstance(area, Effect) and area.to == "self"
        return {
            "radius": area.radius,
            "around": Around.SELF if own else Around[area.around.upper()],
            "hits": Hits[area.hits.upper()] if area.hits else Hits.ALLIES if own or fallen else Hits.TARGETS_SIDE,
            "max_targets": self.formulas.pack(scope, area.max_targets or str(limits.FIGHTERS), (*place, "max_targets")),
            "fallen": fallen,
        }

    def _fields(self, template: _Template, context: EffectContext) -> dict[str, Any]:
        effect, kind, scope, weapon = template.effect, template.kind, context.scope, context.weapon
        fields = template.fields | (self._hit(template, context) if kind == "damage" else {})
        for name, text, place in template.options:
            fields[name] = self.formulas.pack(scope, text, place)
        fields["zone"] = self.zone(effect, template.place, scope, template.fallen)
        place = ("weapons", weapon, kind) if weapon and effect.damage == "weapon" else (*template.place, kind)
        return fields | self._subject(effect, kind, place, scope)

    def _hit(self, template: _Template, context: EffectContext) -> dict[str, Any]:
        scope, weapon, place = context.scope, context.weapon, (*template.place, "penetration")
        penetration = scope.resolve(template.effect.penetration, place)
        tags = {"*", *template.effect.tags, *context.tags}
        if weapon and template.names_weapon:
            own = scope.resolve(self.game.data.weapons[weapon].penetration, ("weapons", weapon, "penetration"))
            penetration = combine("+", penetration, own)
            tags.update(self.game.data.weapons[weapon].tags)
        return {"penetration": self.formulas.add(penetration, place), "tags": self.contents.tag_bits(tags)}

    def _subject(self, effect: Effect, kind: str, place: Place, scope: Scope) -> dict[str, Any]:
        """The fields that come from the effect's main key."""
        formulas, subject = self.formulas, getattr(effect, kind)
        if kind in ("apply", "remove"):
            until = Until.TURNS if effect.turns else Until[(effect.until or "fight_ends").upper()]
            turns = formulas.pack(scope, effect.turns or "0", (*place[:-1], "turns"))
            condition = self.contents.conditions.get(("conditions", subject), NOTHING)
            return {"condition": condition, "until": until, "amount": turns}
        if kind == "summon":
            name, level, count = read_member(self.game, subject, str(self.game.file))
            builds = [(sheet.name, sheet.level) for sheet in self.contents.sheets]
            build = builds.index((name, level)) if (name, level) in builds else NOTHING
            return {"condition": build, "amount": formulas.add(Number(count), place)}
        if kind in ("check", "clash", "save"):
            at, against = (*place[:-1], "against"), str(effect.against)
            if kind == "clash":
                opposed = attribute_check(scope, scope.target, against, "check", at)
            else:
                opposed = scope.resolve(against, at)
            roll = attribute_check(scope, scope.target if kind == "save" else None, subject, "check", place)
            return {"amount": formulas.add(roll, place), "against": formulas.add(opposed, at)}
        if kind == "seconds":
            return {"amount": formulas.add(scope.resolve_span(subject, place), place)}
        if subject is True:
            return {}
        return {"amount": formulas.add(scope.resolve(subject, place), place, own_pool=kind != "extra_damage")}
