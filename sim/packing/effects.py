"""Packs effect lists."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sim.common.caching import cache_by_identity
from sim.engine.state.book import FORMULA_ONE
from sim.engine.state.codes import NOTHING, Around, EffectKind, Fact, Hits, Shape, To, Until
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import Binary, If, Node, Number
from sim.game import limits
from sim.game.effect_lists import names_word, reaches_the_fallen
from sim.game.effect_summary import is_harmful
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.loading.sources import Place
from sim.game.schema.effects import AREA_OPTIONS, SAVE_OPTIONS, AreaKeys, Effect
from sim.game.summons import read_summons
from sim.packing.contents import advantage_formula
from sim.packing.formulas import Combatant, FormulaPacker, given

EffectRange = dict[str, int]


def attribute_check(
    scope: Scope, subject: FormulaSubject | None, attribute: str | None, rule: str, place: Place
) -> Node:
    """A rule that takes a stat, such as `check` or `rating`, for one of the subject's attributes."""
    own = replace(scope, user=subject, target=scope.user) if subject else scope
    return own.resolve_rule(rule, place, stat=own.resolve(scope.game.stat_formula(attribute), place))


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
    to = "self" if kind in ("move", "jump") else effect.to if effect.shape is None else "target"
    fields = {
        "kind": EffectKind[kind.upper()],
        "to": To.AIMED if (kind, to) == ("zone", "target") else To[to.upper()],
        "below": effect.below or 0,
        "halved": halved,
    }
    fields |= {"when": FORMULA_ONE, "times": FORMULA_ONE, "over_time": effect.over_time, "sustain": effect.sustain}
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
    on_its_user = {"to"} if effect.to == "self" and effect.shape is None else set()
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

    def area(self, area: AreaKeys, place: Place, scope: Scope, fallen: bool) -> dict[str, Any]:
        if area.shape is None:
            return {"radius": -1.0, "fallen": fallen}
        own = isinstance(area, Effect) and area.to == "self"
        # Rounded, since processors differ in the last bit of a cosine.
        spread = round(math.cos(math.radians(area.angle / 2)), 12) if area.shape == "cone" else area.width / 2
        return {
            "radius": getattr(area, area.shape),
            "kind": Shape.SPHERE if area.shape == "radius" else Shape[area.shape.upper()],
            "spread": spread,
            "around": Around.SELF if own or area.shape != "radius" else Around[area.around.upper()],
            "hits": Hits[area.hits.upper()] if area.hits else Hits.ALLIES if own or fallen else Hits.TARGETS_SIDE,
            "max_targets": self.formulas.pack(scope, area.max_targets or str(limits.FIGHTERS), (*place, "max_targets")),
            "fallen": fallen,
        }

    def _fields(self, template: _Template, context: EffectContext) -> dict[str, Any]:
        effect, kind, scope, weapon = template.effect, template.kind, context.scope, context.weapon
        fields = template.fields | (self._hit(template, context) if kind == "damage" else {})
        for name, text, place in template.options:
            fields[name] = self.formulas.pack(
                scope, advantage_formula(self.game.rules, text) if name == "advantage" else text, place
            )
        fields["area"] = self.area(effect, template.place, scope, template.fallen)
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
        if kind in ("apply", "remove", "zone"):
            until = Until.TURNS if effect.turns else Until[(effect.until or "fight_ends").upper()]
            turns = formulas.pack(scope, effect.turns or "0", (*place[:-1], "turns"))
            condition = self.contents.conditions.get(("conditions", subject), NOTHING)
            return {"condition": condition, "until": until, "amount": turns} | (
                self._zone(effect) if kind == "zone" else {}
            )
        if kind == "gain":
            amount = formulas.pack(scope, str(effect.amount), (*place[:-1], "amount"))
            return {"condition": self.contents.resource(subject), "amount": amount}
        if kind == "summon":
            return self._summons(subject, place, scope)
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

    def _zone(self, effect: Effect) -> dict[str, Any]:
        return {
            "area": {"radius": -1.0, "hits": Hits[(effect.hits or "all").upper()]},
            "zone_radius": effect.radius,
            "follows": effect.follows,
            "harmful": is_harmful(self.game, str(effect.zone)),
        }

    def _summons(self, text: str, place: Place, scope: Scope) -> dict[str, Any]:
        """Its level may depend on who summons it, so its build is a formula."""
        user, sheets = scope.user, self.contents.sheets
        assert isinstance(user, Combatant)
        builds, summons = (
            [(each.name, each.level) for each in sheets],
            {each: read_summons(each, text, place) for each in user.sheets},
        )
        found = {
            each: Number(builds.index(call[:2]) if call[:2] in builds else NOTHING) for each, call in summons.items()
        }
        build: Node = found[user.sheets[0]]
        for sheet in (each for each in user.sheets if found[each] != found[user.sheets[0]]):
            build = If(Binary("==", user.fixed(Fact.BUILD), Number(sheets.index(sheet))), found[sheet], build)
        return {
            "against": self.formulas.add(build, place),
            "amount": self.formulas.add(Number(summons[user.sheets[0]][2]), place),
        }
