"""How a skill is used: with which weapons, at what cost, and under which labels.

The packer and the warnings of `lint` both ask here, so they cannot disagree.
"""

from typing import Any, Literal

from sim.common.caching import cache_by_identity
from sim.game.characters import Sheet
from sim.game.effect_summary import effect_summary
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.schema.definition import Skill
from sim.game.validation.combat_checks import all_effects


def weapons_for(sheet: Sheet, name: str) -> list[str | None]:
    """The character's weapons that the skill may be used with, or `[None]` if the skill takes no weapon."""
    skill = sheet.game.data.skills[name]
    limited = skill.weight_limit and not skill.throws
    if not (limited or effect_summary(skill).names_weapon or "weapon" in (skill.stamina, skill.seconds, skill.range)):
        return [None]
    if not limited or sheet.character.npc:
        return list(sheet.weapons)
    limit = sheet.value(f"{skill.weight_limit}_limit")
    return [weapon for weapon in sheet.weapons if sheet.game.data.weapons[weapon].weight <= limit]


def cost_of(game: Game, name: str, weapon: str | None, key: Literal["stamina", "seconds"]) -> Any:
    """The stamina or the seconds that a skill takes with that weapon, before any condition changes them."""
    cost = getattr(game.data.skills[name], key)
    return getattr(game.data.weapons[str(weapon)], key) if cost == "weapon" else cost


def range_of(game: Game, name: str, weapon: str | None) -> float:
    """A skill's range in feet with that weapon. An area around its user has its radius for a range, by default."""
    skill = game.data.skills[name]
    if skill.radius is not None and "self" in (skill.around, skill.target) and "range" not in skill.model_fields_set:
        return skill.radius
    feet = game.data.weapons[str(weapon)].range if skill.range == "weapon" else skill.range
    return game.rules.melee_range if feet == "melee" else feet


def skill_labels(game: Game, name: str, weapon: str | None) -> set[str]:
    """Every word by which a list such as `forbid` or `hosts` can name a skill that is used with that weapon."""
    weapon_tags = game.data.weapons[weapon].tags if weapon else ()
    return {"*", *lineage(game, name), *_tags_of(game.data.skills[name]), *weapon_tags}


def may_outlast_turn(skill: Skill) -> bool:
    """A Focus may run on into later turns, unless it is a Halt or Pause: the skills that those freeze must finish."""
    return skill.focus and not (skill.halt or skill.pause)


def is_only_passive(skill: Skill) -> bool:
    return bool(skill.passive) and not (skill.effects or skill.on_object)


@cache_by_identity
def _tags_of(skill: Skill) -> frozenset[str]:
    return frozenset([*skill.tags, *(tag for effect in all_effects(skill.effects) for tag in effect.tags)])
