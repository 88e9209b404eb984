"""Packs effect lists."""

from dataclasses import dataclass, replace
from typing import Any

from sim.combat.codes import NOTHING, Around, Does, Hits, To, Until
from sim.combat.packing.formulas import FormulaPacker, given
from sim.formulas.folding import combine
from sim.formulas.tree import Node, Number
from sim.game import limits
from sim.game.effects import AREA_OPTIONS, SAVE_OPTIONS, Area, Effect
from sim.game.members import read_member
from sim.game.names import Scope, Subject
from sim.game.references import names_word, reaches_the_fallen
from sim.game.sources import Place

EffectList = dict[str, int]


def attribute_check(scope: Scope, subject: Subject | None, attribute: str, rule: str, place: Place) -> Node:
    """A rule that takes a stat, such as `check` or `rating`, for one of the subject's attributes."""
    own = replace(scope, user=subject or scope.user)
    return own.resolve_rule(rule, place, stat=own.resolve(attribute, place))


@dataclass(frozen=True)
class Setting:
    """What the effects of one list share."""

    scope: Scope
    weapon: str | None = None
    tags: tuple[str, ...] = ()  # of their skill


@dataclass(frozen=True)
class _Placed:
    effect: Effect
    place: Place
    halved: bool = False


def _placed(effects: list[Effect], place: Place) -> list[_Placed]:
    return [_Placed(effect, (*place, index)) for index, effect in enumerate(effects)]


def _with_keys(effect: Effect, keys: set[str]) -> Effect:
    return Effect.model_construct(keys, **{key: getattr(effect, key) for key in keys})


def _branches(effect: Effect, place: Place) -> tuple[Effect, list[_Placed], list[_Placed]]:
    """The effect, with its success and failure lists. One that a save guards becomes a save, with itself in those."""
    success, failure = _placed(effect.success, (*place, "success")), _placed(effect.failure, (*place, "failure"))
    if not effect.save or effect.kind == "save":
        return effect, success, failure
    outer = effect.model_fields_set & {*SAVE_OPTIONS, *AREA_OPTIONS, "to", "when", "times", "below"}
    on_its_user = {"to"} if effect.to == "self" and effect.radius is None else set()
    guarded = _with_keys(effect, effect.model_fields_set - outer | on_its_user)
    left = [_Placed(guarded, place, effect.saved == "half")] if effect.saved in ("half", "full") else []
    return _with_keys(effect, outer), left + success, [_Placed(guarded, place), *failure]


class EffectPacker:
    def __init__(self, formulas: FormulaPacker) -> None:
        self.formulas, self.rows = formulas, formulas.rows
        self.scene, self.game = formulas.scene, formulas.scene.game

    def pack(self, effects: list[Effect], place: Place, setting: Setting, **marks: Any) -> EffectList:
        """`marks` are fields that every effect of the list gets."""
        return self._pack(_placed(effects, place), setting, marks)

    def _pack(self, effects: list[_Placed], setting: Setting, marks: dict[str, Any]) -> EffectList:
        table, weapon = self.rows.tables["effects"], setting.weapon
        first = len(table)
        for each in effects:
            effect, success, failure = _branches(each.effect, each.place)
            fields = self._fields(effect, each.place, setting)
            row = table[self.rows.add("effects", **fields, halved=each.halved, **marks)]
            nested = marks | {"depth": marks.get("depth", 0) + 1, "on_failure": False}
            if weapon and names_word(effect.damage, "weapon"):
                on_hit = _placed(self.game.data.weapons[weapon].on_hit, ("weapons", weapon, "on_hit"))
                row["success"] = self._pack(on_hit, Setting(setting.scope), nested)
            elif success or failure:
                inner = replace(setting, scope=setting.scope.knowing(margin=given("margin")))
                row["success"] = self._pack(success, inner, nested)
                row["failure"] = self._pack(failure, inner, nested | {"on_failure": True})
            row["after"] = len(table)
        return {"first": first, "end": len(table)}

    def zone(self, area: Area, place: Place, scope: Scope, fallen: bool) -> dict[str, Any]:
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

    def _fields(self, effect: Effect, place: Place, setting: Setting) -> dict[str, Any]:
        formulas, kind, scope, weapon = self.formulas, effect.kind, setting.scope, setting.weapon
        fields = self._hit(effect, place, setting) if kind == "damage" else {}
        to = "self" if kind in ("move", "jump") else effect.to if effect.radius is None else "target"
        just_weapon = effect.damage == "weapon"
        return fields | {
            "does": Does[kind.upper()],
            "to": To[to.upper()],
            "when": formulas.pack(scope, effect.when, (*place, "if")),
            "times": formulas.pack(scope, effect.times, (*place, "times")),
            "advantage": formulas.pack(scope, effect.advantage, (*place, "advantage")),
            "below": effect.below or 0,
            "zone": self.zone(
                effect, place, scope, fallen=reaches_the_fallen(effect, in_on_down=place[2:3] == ("on_down",))
            ),
            **self._subject(effect, ("weapons", weapon, kind) if weapon and just_weapon else (*place, kind), scope),
        }

    def _hit(self, effect: Effect, place: Place, setting: Setting) -> dict[str, Any]:
        scope, weapon = setting.scope, setting.weapon
        penetration = scope.resolve(effect.penetration, (*place, "penetration"))
        tags = {"*", *effect.tags, *setting.tags}
        if weapon and names_word(effect.damage, "weapon"):
            own = scope.resolve(self.game.data.weapons[weapon].penetration, ("weapons", weapon, "penetration"))
            penetration = combine("+", penetration, own)
            tags.update(self.game.data.weapons[weapon].tags)
        return {
            "penetration": self.formulas.add(penetration, (*place, "penetration")),
            "over_time": effect.over_time,
            "tags": self.scene.tag_bits(tags),
        }

    def _subject(self, effect: Effect, place: Place, scope: Scope) -> dict[str, Any]:
        """The fields that come from the effect's main key."""
        formulas, kind, subject = self.formulas, effect.kind, getattr(effect, effect.kind)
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
