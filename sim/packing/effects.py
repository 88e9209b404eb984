"""Packs effect lists."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sim.common.caching import cache_by_identity
from sim.engine.state.book import FORMULA_ONE
from sim.engine.state.codes import NOTHING, Around, Does, Hits, To, Until
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import Node, Number
from sim.game import limits
from sim.game.formula_names import FormulaSubject, Scope
from sim.game.loading.sources import Place
from sim.game.members import read_member
from sim.game.schema.effects import AREA_OPTIONS, SAVE_OPTIONS, AreaKeys, Effect
from sim.game.validation.combat_checks import names_word, reaches_the_fallen
from sim.packing.formulas import FormulaPacker, given

EffectList = dict[str, int]


def attribute_check(scope: Scope, subject: FormulaSubject | None, attribute: str, rule: str, place: Place) -> Node:
    """A rule that takes a stat, such as `check` or `rating`, for one of the subject's attributes."""
    own = replace(scope, user=subject) if subject else scope
    return own.resolve_rule(rule, place, stat=own.resolve(attribute, place))


class Setting(NamedTuple):
    """What the effects of one list share."""

    scope: Scope
    weapon: str | None = None
    tags: tuple[str, ...] = ()  # of their skill


@dataclass(frozen=True)
class _Draft:
    """An effect, as far as it is the same in every scenario."""

    effect: Effect
    kind: str
    place: Place
    fields: dict[str, Any]  # of its row
    options: list[tuple[str, str, Place]]  # the field, formula and place of each that it states
    fallen: bool
    names_weapon: bool
    success: list["_Draft"]
    failure: list["_Draft"]


@cache_by_identity
def _drafts(effects: list[Effect], place: Place) -> list[_Draft]:
    return [_draft(effect, (*place, index)) for index, effect in enumerate(effects)]


def _draft(effect: Effect, place: Place, halved: bool = False) -> _Draft:
    effect, success, failure = _branches(effect, place)
    kind, keys = effect.kind, {"when": "if", "times": "times", "advantage": "advantage"}
    to = "self" if kind in ("move", "jump") else effect.to if effect.radius is None else "target"
    fields = {"does": Does[kind.upper()], "to": To[to.upper()], "below": effect.below or 0, "halved": halved}
    fields |= {"when": FORMULA_ONE, "times": FORMULA_ONE, "over_time": effect.over_time}
    stated = [(name, getattr(effect, name), (*place, keys[name])) for name in keys if name in effect.model_fields_set]
    fallen = reaches_the_fallen(effect, in_on_down=place[2:3] == ("on_down",))
    return _Draft(effect, kind, place, fields, stated, fallen, names_word(effect.damage, "weapon"), success, failure)


def _with_keys(effect: Effect, keys: set[str]) -> Effect:
    return Effect.model_construct(keys, **{key: getattr(effect, key) for key in keys})


def _branches(effect: Effect, place: Place) -> tuple[Effect, list[_Draft], list[_Draft]]:
    """The effect, with its success and failure lists. One that a save guards becomes a save, with itself in those."""
    success, failure = (
        _drafts(getattr(effect, key), (*place, key)) if getattr(effect, key) else [] for key in ("success", "failure")
    )
    if not effect.save or effect.kind == "save":
        return effect, success, failure
    outer = effect.model_fields_set & {*SAVE_OPTIONS, *AREA_OPTIONS, "to", "when", "times", "below"}
    on_its_user = {"to"} if effect.to == "self" and effect.radius is None else set()
    guarded = _with_keys(effect, effect.model_fields_set - outer | on_its_user)
    left = [_draft(guarded, place, effect.saved == "half")] if effect.saved in ("half", "full") else []
    return _with_keys(effect, outer), left + success, [_draft(guarded, place), *failure]


def _nested(marks: dict[str, Any], on_failure: bool) -> dict[str, Any]:
    return marks | {"depth": marks.get("depth", 0) + 1, "on_failure": on_failure}


class EffectPacker:
    def __init__(self, formulas: FormulaPacker) -> None:
        self.formulas, self.rows = formulas, formulas.rows
        self.scene, self.game = formulas.scene, formulas.scene.game

    def pack(self, effects: list[Effect], place: Place, setting: Setting, **marks: Any) -> EffectList:
        """`marks` are fields that every effect of the list gets."""
        return self._pack(_drafts(effects, place) if effects else [], setting, marks)

    def _pack(self, drafts: list[_Draft], setting: Setting, marks: dict[str, Any]) -> EffectList:
        table = self.rows.tables["effects"]
        first = len(table)
        for draft in drafts:
            row = self._fields(draft, setting) | marks
            self.rows.append("effects", row)
            if setting.weapon and draft.names_weapon:
                on_hit = self.game.data.weapons[setting.weapon].on_hit
                place = ("weapons", setting.weapon, "on_hit")
                row["success"] = self.pack(on_hit, place, Setting(setting.scope), **_nested(marks, False))
            elif draft.success or draft.failure:
                inner = Setting(setting.scope.knowing(margin=given("margin")), setting.weapon, setting.tags)
                row["success"] = self._pack(draft.success, inner, _nested(marks, False))
                row["failure"] = self._pack(draft.failure, inner, _nested(marks, True))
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

    def _fields(self, draft: _Draft, setting: Setting) -> dict[str, Any]:
        effect, kind, scope, weapon = draft.effect, draft.kind, setting.scope, setting.weapon
        fields = draft.fields | (self._hit(draft, setting) if kind == "damage" else {})
        for name, text, place in draft.options:
            fields[name] = self.formulas.pack(scope, text, place)
        fields["zone"] = self.zone(effect, draft.place, scope, draft.fallen)
        place = ("weapons", weapon, kind) if weapon and effect.damage == "weapon" else (*draft.place, kind)
        return fields | self._subject(effect, kind, place, scope)

    def _hit(self, draft: _Draft, setting: Setting) -> dict[str, Any]:
        scope, weapon, place = setting.scope, setting.weapon, (*draft.place, "penetration")
        penetration = scope.resolve(draft.effect.penetration, place)
        tags = {"*", *draft.effect.tags, *setting.tags}
        if weapon and draft.names_weapon:
            own = scope.resolve(self.game.data.weapons[weapon].penetration, ("weapons", weapon, "penetration"))
            penetration = combine("+", penetration, own)
            tags.update(self.game.data.weapons[weapon].tags)
        return {"penetration": self.formulas.add(penetration, place), "tags": self.scene.tag_bits(tags)}

    def _subject(self, effect: Effect, kind: str, place: Place, scope: Scope) -> dict[str, Any]:
        """The fields that come from the effect's main key."""
        formulas, subject = self.formulas, getattr(effect, kind)
        if kind in ("apply", "remove"):
            until = Until.TURNS if effect.turns else Until[(effect.until or "fight_ends").upper()]
            turns = formulas.pack(scope, effect.turns or "0", (*place[:-1], "turns"))
            condition = self.scene.conditions.get(("conditions", subject), NOTHING)
            return {"condition": condition, "until": until, "amount": turns}
        if kind == "summon":
            name, level, count = read_member(self.game, subject, str(self.game.file))
            builds = [(sheet.name, sheet.level) for sheet in self.scene.sheets]
            build = builds.index((name, level)) if (name, level) in builds else NOTHING
            return {"condition": build, "amount": formulas.add(Number(count), place)}
        if kind in ("check", "clash", "save"):
            at, against = (*place[:-1], "against"), str(effect.against)
            opposed = (
                scope.resolve(against, at)
                if kind != "clash"
                else attribute_check(scope, scope.target, against, "check", at)
            )
            roll = attribute_check(scope, scope.target if kind == "save" else None, subject, "check", place)
            return {"amount": formulas.add(roll, place), "against": formulas.add(opposed, at)}
        if kind == "seconds":
            return {"amount": formulas.add(scope.resolve_span(subject, place), place)}
        if subject is True:
            return {}
        return {"amount": formulas.add(scope.resolve(subject, place), place, own_pool=kind != "extra_damage")}
