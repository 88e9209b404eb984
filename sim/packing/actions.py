"""Packs a build's skills: one action for each skill, each weapon that it can be used with and each amount to spend."""

from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from sim.common.caching import cache_by_identity
from sim.engine.dice.instructions import Op
from sim.engine.state.book import UNLIMITED
from sim.engine.state.codes import NOTHING, Aim, Around, Channel, Fact, To, Travel, Trigger
from sim.formulas.folding import combine
from sim.formulas.syntax.tree import Live, Node, Number, walk
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.effect_summary import effect_summary, name_natural
from sim.game.formula_names import Scope
from sim.game.learning import lineage
from sim.game.schema.definition import Skill, Weapon
from sim.game.schema.effects import all_effects
from sim.game.schema.values import ticks
from sim.game.skill_use import (
    amounts_for,
    cost_of,
    is_only_passive,
    may_outlast_turn,
    range_of,
    skill_labels,
    weapons_for,
)
from sim.packing.assembler import USER, Read
from sim.packing.effects import EffectContext, EffectPacker, attribute_check
from sim.packing.formulas import given

_MOVE_MODIFIER = Live(Read(Op.MODIFIER, Channel.MOVE_FEET, USER))


class ActionName(NamedTuple):
    skill: str
    weapon: str | None
    spent: int | None = None  # if its cost is a range


def grant_label(skill: str) -> str:
    """The label by which `grants` names a skill. It matches that skill alone, not its upgrades or a tag like its id."""
    return f"\0{skill}"


@dataclass(frozen=True)
class _Template:
    """The parts of a skill's rows that are the same in every scenario and with every weapon."""

    fields: dict[str, Any]
    feet: list[str]  # the distance formulas of its move or jump


@cache_by_identity
def _template(skill: Skill) -> _Template:
    effects = list(all_effects(skill.effects))
    fields = _modifiers(skill) | {
        "cooldown": skill.cooldown,
        "uses": UNLIMITED if skill.uses is None else skill.uses,
        "limited": skill.uses is not None or skill.cooldown > 0,
        "aim": Aim.NOBODY if skill.travel else Aim[skill.target.upper()],
        "travel": Travel[(skill.travel or "none").upper()],
        "throws": skill.throws,
        "lifts": any(effect.lift for effect in effects),
        "adds_damage": any(effect.extra_damage for effect in effects),
    }
    return _Template(fields, [feet for effect in skill.effects if (feet := effect.move or effect.jump)])


def _modifiers(skill: Skill) -> dict[str, Any]:
    if skill.tandem:
        return {"tandem": True, "trigger": 0, "multitask_after": 0}
    return {
        "is_action": not skill.reaction or skill.also_action or skill.anytime,
        "multitask": skill.multitasks,
        "multitask_after": ticks(skill.multitask_after or 0),
        "pause": skill.pause,
        "halt": skill.halts,
        "anytime": skill.anytime,
        "focus": skill.focus,
        "may_outlast": may_outlast_turn(skill),
        "trigger": Trigger[skill.reaction.upper()] if skill.reaction else 0,
        "needs_facing": skill.needs_facing,
    }


def _reads_natural(skill: Skill, weapon: Weapon | None) -> bool:
    in_weapon = weapon is not None and effect_summary(weapon).names_natural
    return in_weapon or name_natural(text for effect in all_effects(skill.effects) for text in effect.formulas)


class ActionPacker:
    def __init__(self, effects: EffectPacker) -> None:
        self.effects, self.formulas, self.rows = effects, effects.formulas, effects.rows
        self.contents, self.game = effects.contents, effects.game
        self.names: list[ActionName] = []

    def mark_lists(self) -> None:
        """Records in each action which skill lists name it. Call this once all the lists are known."""
        lists: dict[str, int] = {}
        for listed, index in self.contents.skill_lists.items():
            lists |= {label: lists.get(label, 0) | 1 << index for label in listed}
        for (name, weapon, _), row in zip(self.names, self.rows.tables["actions"], strict=True):
            labels = {grant_label(name), *skill_labels(self.game, name, weapon)}
            bits = 0
            for label in lists.keys() & labels:
                bits |= lists[label]
            if bits:
                row["listed"] = [(bits >> shift) & 0xFFFFFFFF for shift in range(0, bits.bit_length(), 32)]

    def pack(self, sheet: Sheet) -> None:
        known, scopes = len(sheet.learning.known), dict[str, Scope]()
        for index, name in enumerate(self.contents.skills(sheet)):
            skill = self.game.data.skills[name]
            template = _template(skill)
            if not self._could_be_used(sheet, skill, template):
                continue
            for spent, weapon in product(amounts_for(sheet, name), weapons_for(sheet, name)):
                action = ActionName(name, weapon, spent)
                if (wielded := weapon or sheet.weapons[0]) not in scopes:
                    scopes[wielded] = self._wielding(sheet, wielded)
                row = template.fields | self._costs(name, weapon) | self._resource_costs(sheet, action)
                row |= {
                    "index": len(self.names),
                    "first_index": len(self.names),
                    "skill": index,
                    "granted": index >= known,
                    "weapon": sheet.weapons.index(weapon) if weapon else NOTHING,
                }
                listed = "hosts" if skill.tandem else "against"
                row[listed] = self.contents.skill_list(getattr(skill, listed))
                row |= self._formulas_and_effects(
                    sheet, action, scopes[wielded].knowing(**self._spent(sheet, action, paid=True))
                )
                self.rows.append("actions", row)
                self.names.append(action)

    def _wielding(self, sheet: Sheet, weapon: str) -> Scope:
        plain = self.formulas.scope(sheet)
        damage = plain.resolve(self.game.data.weapons[weapon].damage, ("weapons", weapon, "damage"))
        return plain.knowing(weight=given("weight"), push_dc=given("push_dc"), weapon=damage)

    def _could_be_used(self, sheet: Sheet, skill: Skill, template: _Template) -> bool:
        """False for a skill that this scenario gives no use, such as Jump on flat ground, so that it is not packed."""
        encounter = self.contents.lineup.encounter
        if template.fields["travel"] == Travel.JUMP:
            return bool(encounter.terrain)
        if skill.throws and not (sheet.items or encounter.objects):
            return self._could_throw_someone(sheet, skill)
        return not is_only_passive(skill)

    def deciding(self, sheet: Sheet, action: ActionName) -> Scope:
        """The scope of the formulas that decide whether the action is used."""
        return self.formulas.scope(sheet).knowing(margin=given("margin"), **self._spent(sheet, action, paid=False))

    def _spent(self, sheet: Sheet, action: ActionName, paid: bool) -> dict[str, Node]:
        cost, place = self.game.data.skills[action.skill].spent, ("skills", action.skill, "costs")
        if action.spent is not None:
            return {"spent": Number(action.spent)}
        if not isinstance(cost, str):
            return {}
        node = combine("max", self.formulas.scope(sheet).resolve(cost, place), Number(0))
        if paid and not isinstance(node, Number):  # a cost such as "mana", for all that it has, has changed by then
            node = Live(Read(Op.SPENT, len(self.names)))
        return {"spent": node}

    def _resource_costs(self, sheet: Sheet, action: ActionName) -> dict[str, Any]:
        first, scope = len(self.rows.tables["costs"]), self.formulas.scope(sheet)
        for name, cost in self.game.data.skills[action.skill].costs.items():
            amount = self.formulas.pack(
                scope, cost if isinstance(cost, str) else str(action.spent), ("skills", action.skill, "costs", name)
            )
            self.rows.add("costs", resource=self.contents.resource(name), amount=amount)
        return {
            "first_cost": first,
            "end_cost": len(self.rows.tables["costs"]),
            "costly": len(self.rows.tables["costs"]) > first,
        }

    def _could_throw_someone(self, sheet: Sheet, skill: Skill) -> bool:
        if not skill.weight_limit:
            return True
        limit = self.formulas.scope(sheet).resolve_rule(f"{skill.weight_limit}_limit")
        lightest = min(facts[Fact.BODY_WEIGHT] for facts in self.contents.facts.values())
        return not isinstance(limit, Number) or lightest <= limit.value

    def _costs(self, name: str, weapon: str | None) -> dict[str, Any]:
        return {
            "stamina": cost_of(self.game, name, weapon, "stamina"),
            "ticks": ticks(cost_of(self.game, name, weapon, "seconds")),
            "reach": range_of(self.game, name, weapon),
        }

    def _formulas_and_effects(self, sheet: Sheet, action: ActionName, scope: Scope) -> dict[str, Any]:
        """Packs the action's formulas and effect lists."""
        name, weapon, _ = action
        game, formulas, skill, place = self.game, self.formulas, self.game.data.skills[name], ("skills", name)
        plain, setting = self.deciding(sheet, action), EffectContext(scope, weapon, (*lineage(game, name), *skill.tags))
        wielded = game.data.weapons[weapon or sheet.weapons[0]]
        fields: dict[str, Any] = {
            "usable_if": formulas.pack(plain, skill.usable_if, (*place, "usable_if")),
            "effects": self.effects.pack(skill.effects, (*place, "effects"), setting),
            "area": self.effects.area(skill, place, scope, fallen=skill.target == "fallen_ally"),
            "on_object": self.effects.pack(
                skill.on_object, (*place, "on_object"), EffectContext(scope), on_object=True
            ),
            "reads_natural": self.contents.reads_natural and _reads_natural(skill, wielded if weapon else None),
        }
        for feet in _template(skill).feet:
            node = plain.resolve(feet, (*place, "effects"))
            if skill.travel == "move" and _MOVE_MODIFIER not in walk(node):  # `move_feet` brings it along
                node = plain.user.modified("move_feet", node, plain)
            fields["feet"] = formulas.add(node, (*place, "effects"))
        fields["footprint"] = self._footprint(fields["area"], fields["effects"])
        if skill.throws:
            limit = f"{skill.weight_limit}_limit" if skill.weight_limit else str(limits.AMOUNT)
            fields["throw_limit"] = formulas.pack(plain, limit, (*place, "weight_limit"))
        if "attack" in skill.tags and (game.rules.to_hit != "automatic" or self.contents.reads_natural):
            attribute = skill.attribute or wielded.attribute
            at, evasion = ("rules", "to_hit"), game.rules.evade_attribute
            fields["rolls_to_hit"] = True
            fields["to_hit"] = formulas.add(attribute_check(plain, None, attribute, "check", at), at)
            if game.rules.to_hit == "check":
                stat = plain.resolve(f"target.{evading}" if (evading := game.stat_formula(evasion)) != "0" else "0", at)
                fields["evade"] = formulas.pack(plain.knowing(stat=stat), game.rules.to_hit_dc, ("rules", "to_hit_dc"))
            else:
                fields["evade"] = formulas.add(attribute_check(plain, plain.target, evasion, "check", at), at)
        return fields

    def _footprint(self, area: dict[str, Any], effects: dict[str, int]) -> dict[str, Any]:
        for row in self.rows.tables["effects"][effects["first"] : effects["end"]] if area["radius"] < 0 else ():
            if "zone_radius" in row:
                return dict(
                    row["area"],
                    radius=row["zone_radius"],
                    around=Around.SELF if row["to"] == To.SELF else Around.TARGET,
                )
            if row["area"]["radius"] >= 0:
                return dict(row["area"])
        return area
