"""How a skill is used: with which weapons, at what cost, and under which labels.

The packer and the warnings of `lint` both ask here, so they cannot disagree.
"""

import math
from typing import Any, Literal

from sim.common.caching import cache_by_identity
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.effect_summary import effect_summary
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.schema.definition import Skill
from sim.game.schema.effects import all_effects


def weapons_for(sheet: Sheet, name: str) -> list[str | None]:
    """The character's weapons that the skill may be used with, or `[None]` if the skill takes no weapon."""
    skill = sheet.game.data.skills[name]
    limited = skill.weight_limit and not skill.throws
    named = effect_summary(skill).names_weapon or "weapon" in (skill.stamina, skill.seconds, skill.range)
    if not (limited or named or skill.weapon_tags):
        return [None]
    weapons = {each: sheet.game.data.weapons[each] for each in sheet.weapons}
    limit = sheet.value(f"{skill.weight_limit}_limit") if limited and not sheet.character.npc else math.inf
    return [
        each
        for each, weapon in weapons.items()
        if weapon.weight <= limit and (not skill.weapon_tags or {*skill.weapon_tags} & {*weapon.tags})
    ]


def cost_of(game: Game, name: str, weapon: str | None, key: Literal["stamina", "seconds"]) -> Any:
    """The stamina or the seconds that a skill takes with that weapon, before any condition changes them."""
    cost = getattr(game.data.skills[name], key)
    return getattr(game.data.weapons[str(weapon)], key) if cost == "weapon" else cost


def amounts_for(sheet: Sheet, name: str) -> list[int | None]:
    """What the character may choose to spend on the skill, from the most down. `[None]` if no cost is a range."""
    game = sheet.game
    for resource, cost in game.data.skills[name].costs.items():
        if isinstance(cost, tuple):
            place = ("skills", name, "costs", resource)
            least, most = (max(0, game.fixed_number(Scope(game, sheet).resolve(end, place), place)) for end in cost)
            most = min(most, sheet.most_of(resource))
            if most - least >= limits.SPENDING_CHOICES:
                problem = f"for {sheet.name} at level {sheet.level}, it runs from {least:,} to {most:,}."
                raise game.error(place, f"{problem} The limit is {limits.SPENDING_CHOICES} amounts, so narrow it.")
            return list(range(most, least - 1, -1))
    return [None]


def range_of(game: Game, name: str, weapon: str | None) -> float:
    """A skill's range in feet with that weapon."""
    skill = game.data.skills[name]
    if skill.range_from_area is not None:
        return skill.range_from_area
    feet = game.data.weapons[str(weapon)].range if skill.range == "weapon" else skill.range
    return game.rules.melee_range if feet == "melee" else feet


def skill_labels(game: Game, name: str, weapon: str | None) -> set[str]:
    """Every word by which a list such as `forbid` or `hosts` can name a skill that is used with that weapon."""
    weapon_tags = game.data.weapons[weapon].tags if weapon else ()
    return {"*", *lineage(game, name), *_tags_of(game.data.skills[name]), *weapon_tags}


def may_outlast_turn(skill: Skill) -> bool:
    """A Focus may run on into later turns, unless it is a Halt or Pause: the skills that those freeze must finish."""
    return skill.focus and not (skill.halts or skill.pause)


def is_only_passive(skill: Skill) -> bool:
    return bool(skill.passive) and not (skill.effects or skill.on_object)


@cache_by_identity
def _tags_of(skill: Skill) -> frozenset[str]:
    return frozenset([*skill.tags, *(tag for effect in all_effects(skill.effects) for tag in effect.tags)])
