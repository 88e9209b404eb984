"""Packs a build's skills: one action for each skill and each weapon that it can be used with."""

from dataclasses import dataclass
from typing import Any

from sim.combat.book import UNLIMITED
from sim.combat.codes import NOTHING, Aim, Fact, Travel, Trigger
from sim.combat.packing.effects import EffectPacker, Setting, attribute_check
from sim.combat.packing.formulas import given
from sim.combat.packing.scene import name_natural
from sim.formulas.tree import Number
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.effects import Effect
from sim.game.learning import lineage
from sim.game.references import all_effects, names_word
from sim.game.schema import Skill
from sim.game.values import ticks


@dataclass(frozen=True)
class ActionName:
    skill: str
    weapon: str | None


def grant_label(skill: str) -> str:
    """A grant is of one skill, and not of its upgrades or of others with its id for a tag."""
    return f"\0{skill}"


class ActionPacker:
    def __init__(self, effects: EffectPacker) -> None:
        self.effects, self.formulas, self.rows = effects, effects.formulas, effects.rows
        self.scene, self.game = effects.scene, effects.game
        self.names: list[ActionName] = []

    def mark_lists(self) -> None:
        """Once all lists are known. They name a skill by id, a base's id, or a tag of it, its weapon or an effect."""
        data = self.game.data
        for name, row in zip(self.names, self.rows.tables["actions"], strict=True):
            skill = data.skills[name.skill]
            labels = {"*", grant_label(name.skill), *lineage(self.game, name.skill), *skill.tags}
            labels.update(data.weapons[name.weapon].tags if name.weapon else ())
            labels.update(tag for effect in all_effects(skill.effects) for tag in effect.tags)
            bits = sum(1 << index for listed, index in self.scene.skill_lists.items() if listed & labels)
            row["listed"] = [(bits >> shift) & 0xFFFFFFFF for shift in range(0, limits.SKILL_LISTS, 32)]

    def pack(self, sheet: Sheet) -> None:
        known = len(sheet.learning.known)
        for index, name in enumerate(self.scene.skills(sheet)):
            skill = self.game.data.skills[name]
            if not self._could_be_used(sheet, skill):
                continue
            for weapon in self._weapons(sheet, skill):
                self.rows.add(
                    "actions",
                    index=len(self.names),
                    first_index=len(self.names),
                    skill=index,
                    granted=index >= known,
                    weapon=sheet.weapons.index(weapon) if weapon else NOTHING,
                    **self._costs(skill, weapon),
                    **self._modifiers(skill),
                    **self._workings(sheet, name, weapon),
                )
                self.names.append(ActionName(name, weapon))

    def _could_be_used(self, sheet: Sheet, skill: Skill) -> bool:
        encounter = self.scene.lineup.encounter
        if skill.travel == "jump":
            return bool(encounter.terrain)
        if skill.throws and not (sheet.items or encounter.objects):
            return self._could_throw_someone(sheet, skill)
        return bool(skill.effects or skill.on_object or not skill.passive)

    def _could_throw_someone(self, sheet: Sheet, skill: Skill) -> bool:
        if not skill.weight_limit:
            return True
        limit = self.formulas.scope(sheet).resolve_rule(f"{skill.weight_limit}_limit")
        lightest = min(facts[Fact.BODY_WEIGHT] for facts in self.scene.facts.values())
        return not isinstance(limit, Number) or lightest <= limit.value

    def _weapons(self, sheet: Sheet, skill: Skill) -> list[str | None]:
        formulas = [value for effect in all_effects(skill.effects + skill.on_object) for value in effect.formulas]
        limited = skill.weight_limit and not skill.throws
        named = any(names_word(formula, "weapon") for formula in formulas)
        if not (named or limited or "weapon" in (skill.stamina, skill.seconds, skill.range)):
            return [None]
        if not limited or sheet.character.npc:
            return list(sheet.weapons)
        limit = sheet.value(f"{skill.weight_limit}_limit")
        return [name for name in sheet.weapons if self.game.data.weapons[name].weight <= limit]

    def _costs(self, skill: Skill, weapon: str | None) -> dict[str, Any]:
        def own(key: str) -> Any:
            value = getattr(skill, key)
            return getattr(self.game.data.weapons[str(weapon)], key) if value == "weapon" else value

        reach = self.game.rules.melee_range if own("range") == "melee" else own("range")
        if (
            skill.radius is not None
            and "self" in (skill.around, skill.target)
            and "range" not in skill.model_fields_set
        ):
            reach = skill.radius
        return {
            "stamina": own("stamina"),
            "ticks": ticks(own("seconds")),
            "reach": reach,
            "cooldown": skill.cooldown,
            "uses": UNLIMITED if skill.uses is None else skill.uses,
            "limited": skill.uses is not None or skill.cooldown > 0,
        }

    def _modifiers(self, skill: Skill) -> dict[str, Any]:
        if skill.tandem:
            return {"tandem": True, "hosts": self.scene.skill_list(skill.hosts), "trigger": 0, "multitask_after": 0}
        return {
            "is_action": not skill.reaction or skill.also_action or skill.anytime,
            "multitask": skill.multitasks,
            "multitask_after": ticks(skill.multitask_after or 0),
            "pause": skill.pause,
            "halt": skill.halt,
            "anytime": skill.anytime,
            "focus": skill.focus,
            # A skill that freezes others must end within the turn, or they never would.
            "may_outlast": skill.focus and not (skill.halt or skill.pause),
            "trigger": Trigger[skill.reaction.upper()] if skill.reaction else 0,
            "against": self.scene.skill_list(skill.against),
            "needs_facing": skill.needs_facing,
        }

    def _formulas(self, effects: list[Effect], weapon: str | None) -> list[str]:
        if weapon is None:
            return [text for effect in effects for text in effect.formulas]
        wielded = self.game.data.weapons[weapon]
        return [wielded.damage, wielded.penetration, *self._formulas([*effects, *all_effects(wielded.on_hit)], None)]

    def _workings(self, sheet: Sheet, name: str, weapon: str | None) -> dict[str, Any]:
        game, formulas, skill, place = self.game, self.formulas, self.game.data.skills[name], ("skills", name)
        plain = formulas.scope(sheet)
        scope = plain.knowing(weight=given("weight"), push_dc=given("push_dc"))
        wielded = weapon or sheet.weapons[0]
        scope = scope.knowing(weapon=plain.resolve(game.data.weapons[wielded].damage, ("weapons", wielded, "damage")))
        effects, setting = list(all_effects(skill.effects)), Setting(scope, weapon, (*lineage(game, name), *skill.tags))
        fields: dict[str, Any] = {
            "aim": Aim.NOBODY if skill.travel else Aim[skill.target.upper()],
            "travel": Travel[(skill.travel or "none").upper()],
            "usable_if": formulas.pack(plain, skill.usable_if, (*place, "usable_if")),
            "effects": self.effects.pack(skill.effects, (*place, "effects"), setting),
            "zone": self.effects.zone(skill, place, plain, fallen=skill.target == "fallen_ally"),
            "on_object": self.effects.pack(skill.on_object, (*place, "on_object"), Setting(scope), on_object=True),
            "reads_natural": self.scene.reads_natural and name_natural(self._formulas(effects, weapon)),
            "throws": skill.throws,
            "lifts": any(effect.lift for effect in effects),
            "adds_damage": any(effect.extra_damage for effect in effects),
        }
        for effect in skill.effects:
            if feet := effect.move or effect.jump:
                fields["feet"] = formulas.pack(plain, feet, (*place, "effects"))
        if skill.throws:
            limit = f"{skill.weight_limit}_limit" if skill.weight_limit else str(limits.AMOUNT)
            fields["throw_limit"] = formulas.pack(plain, limit, (*place, "weight_limit"))
        if "attack" in skill.tags and (game.rules.to_hit != "automatic" or self.scene.reads_natural):
            attribute = skill.attribute or game.data.weapons[wielded].attribute
            rule = "rating" if game.rules.to_hit == "check" else "check"
            at = ("rules", "to_hit")
            fields["rolls_to_hit"] = True
            fields["to_hit"] = formulas.add(attribute_check(plain, None, attribute, "check", at), at)
            fields["evade"] = formulas.add(
                attribute_check(plain, plain.target, game.rules.evade_attribute, rule, at), at
            )
        return fields
