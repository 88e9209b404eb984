"""Packs effect lists."""

from dataclasses import replace
from typing import Any

from sim.combat.codes import NOTHING, Does, To, Until
from sim.combat.packing.formulas import FormulaPacker, given
from sim.formulas.folding import combine
from sim.formulas.tree import Node
from sim.game.names import Scope, Subject
from sim.game.references import names_word
from sim.game.schema import Effect
from sim.game.sources import Place

EffectList = dict[str, int]


def attribute_check(scope: Scope, subject: Subject | None, attribute: str, rule: str, place: Place) -> Node:
    """A rule that takes a stat, such as `check` or `rating`, for one of the subject's attributes."""
    own = replace(scope, user=subject or scope.user)
    return own.resolve_rule(rule, place, stat=own.resolve(attribute, place))


class EffectPacker:
    def __init__(self, formulas: FormulaPacker) -> None:
        self.formulas, self.rows = formulas, formulas.rows
        self.scene, self.game = formulas.scene, formulas.scene.game

    def pack(
        self, effects: list[Effect], place: Place, scope: Scope, weapon: str | None = None, **marks: Any
    ) -> EffectList:
        """`marks` are fields that every effect of the list gets."""
        table = self.rows.tables["effects"]
        first = len(table)
        for index, effect in enumerate(effects):
            at = (*place, index)
            row = table[self.rows.add("effects", **self._fields(effect, at, scope, weapon), **marks)]
            nested: dict[str, Any] = marks | {"depth": marks.get("depth", 0) + 1, "on_failure": False}
            if weapon and names_word(effect.damage, "weapon"):
                on_hit = self.game.data.weapons[weapon].on_hit
                row["success"] = self.pack(on_hit, ("weapons", weapon, "on_hit"), scope, **nested)
            elif effect.success or effect.failure:
                inner = scope.knowing(margin=given("margin"))
                row["success"] = self.pack(effect.success, (*at, "success"), inner, weapon, **nested)
                nested["on_failure"] = True
                row["failure"] = self.pack(effect.failure, (*at, "failure"), inner, weapon, **nested)
            row["after"] = len(table)
        return {"first": first, "end": len(table)}

    def _fields(self, effect: Effect, place: Place, scope: Scope, weapon: str | None) -> dict[str, Any]:
        formulas, kind = self.formulas, effect.kind
        penetration = scope.resolve(effect.penetration, (*place, "penetration"))
        if weapon and names_word(effect.damage, "weapon"):
            own = scope.resolve(self.game.data.weapons[weapon].penetration, ("weapons", weapon, "penetration"))
            penetration = combine("+", penetration, own)
        just_weapon = effect.damage == "weapon"
        return {
            "does": Does[kind.upper()],
            "to": To.SELF if kind in ("move", "jump") else To[effect.to.upper()],
            "when": formulas.pack(scope, effect.when, (*place, "if")),
            "times": formulas.pack(scope, effect.times, (*place, "times")),
            "advantage": formulas.pack(scope, effect.advantage, (*place, "advantage")),
            "penetration": formulas.add(penetration, (*place, "penetration")),
            "over_time": effect.over_time,
            **self._subject(effect, ("weapons", weapon, kind) if weapon and just_weapon else (*place, kind), scope),
        }

    def _subject(self, effect: Effect, place: Place, scope: Scope) -> dict[str, Any]:
        """The fields that come from the effect's main key."""
        formulas, kind, subject = self.formulas, effect.kind, getattr(effect, effect.kind)
        if kind in ("apply", "remove"):
            until = Until.TURNS if effect.turns else Until[(effect.until or "fight_ends").upper()]
            turns = formulas.pack(scope, effect.turns or "0", (*place[:-1], "turns"))
            condition = self.scene.conditions.get(("conditions", subject), NOTHING)
            return {"condition": condition, "until": until, "amount": turns}
        if kind in ("check", "clash"):
            at, against = (*place[:-1], "against"), str(effect.against)
            opposed = (
                scope.resolve(against, at)
                if kind == "check"
                else attribute_check(scope, scope.target, against, "check", at)
            )
            roll = attribute_check(scope, None, subject, "check", place)
            return {"amount": formulas.add(roll, place), "against": formulas.add(opposed, at)}
        if kind == "seconds":
            return {"amount": formulas.add(scope.resolve_span(subject, place), place)}
        if subject is True:
            return {}
        return {"amount": formulas.add(scope.resolve(subject, place), place, own_pool=kind != "extra_damage")}
