"""A digest of all that a fight depends on, to tell without playing that a tweak cannot touch it."""

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.lineups import Lineup
from sim.game.references import all_effects
from sim.game.schema import MOMENTS

# These only say which builds are legal and what they come to, and the sheets show that.
_OF_BUILDING = {"lowest_stat", "highest_starting_stat", "starting_points", "ordinary_stat", "attribute_points"}
_OF_BUILDING |= {"skill_points", "upgrade_mastery", "short_rest_heal", "summon_limit", "notes"}
_OF_TERRAIN = {"skill_check", "climb_feet", "climb_stamina", "climb_seconds", "lift_feet", "jump_feet", "fall_damage"}
_OF_TERRAIN |= {"ledge_dc", "grab_attribute"}
_OF_LEARNING = {"notes", "set", "mastery", "requires"}


def _text(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


class Fingerprints:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._described: dict[tuple[str, int, bool], str] = {}

    @cached_property
    def _rules(self) -> dict[str, Any]:
        return self.game.rules.model_dump(exclude=_OF_BUILDING, warnings=False)

    def of(self, lineup: Lineup) -> str:
        encounter = lineup.encounter
        text = ""
        for sheet in lineup.sheets:
            if (key := (sheet.name, sheet.level, bool(encounter.terrain))) not in self._described:
                self._described[key] = self._describe(sheet, key[2])
            text += self._described[key]
        places = [
            (each.sheet.name, each.sheet.level, each.side, each.x, each.y, each.summoned) for each in lineup.entrants
        ]
        weights = [self.game.data.items[each.item].weight for each in encounter.objects]
        text += _text([places, weights, encounter.model_dump(exclude={"notes"}, warnings=False)])
        idle = set() if encounter.terrain else set(_OF_TERRAIN)
        idle |= set() if encounter.objects else {"object_push_dc"}
        idle |= {"evade_attribute"} if self.game.rules.to_hit == "automatic" else set()
        text += _text({name: value for name, value in self._rules.items() if name not in idle})
        # A formula may name one of the idle rules, or a constant.
        named = {name: self._rules[name] for name in sorted(idle)} | self.game.data.constants
        latest = text.casefold()
        while found := {name: value for name, value in named.items() if name.casefold() in latest}:
            text += (latest := _text(found).casefold())
            named = {name: value for name, value in named.items() if name not in found}
        return hashlib.sha256(text.encode()).hexdigest()

    def _describe(self, sheet: Sheet, terrain: bool) -> str:
        data = self.game.data
        own = sheet.character.model_dump(include={"npc", "defense", "morale", "height", "body_weight", "priority"})
        gear = [(each, data.weapons[each].model_dump(exclude={"notes"}, warnings=False)) for each in sheet.weapons]
        gear += [
            (each, data.armor[each].model_dump(exclude={"notes"}, warnings=False)) for each in sheet.character.armor
        ]
        skills = [each for each in sheet.learning.known if terrain or data.skills[each].travel != "jump"]
        parts = [own, sheet.attributes, sheet.own_rules, sheet.items, sheet.load(bag=True), gear]
        return _text([sheet.name, sheet.level, *parts, *self._reached(sheet, skills)])

    def _reached(self, sheet: Sheet, skills: list[str]) -> Iterator[object]:
        data = self.game.data
        on_hit = [effect for name in sheet.weapons for effect in data.weapons[name].on_hit]
        waiting = [("skills", name) for name in skills] + [("conditions", self.game.rules.fall_condition)]
        waiting += [("conditions", effect.apply) for effect in all_effects(on_hit) if effect.apply]
        seen = set()
        for section, name in waiting:
            if (section, name) in seen:
                continue
            seen.add((section, name))
            if section == "skills":
                skill = data.skills[name]
                effects = skill.effects + skill.on_object
                waiting += [("conditions", skill.passive)] if skill.passive else []
                yield lineage(self.game, name), skill.model_dump(exclude=_OF_LEARNING, warnings=False)
            else:
                condition = data.conditions[name]
                effects = [effect for moment in MOMENTS for effect in getattr(condition, moment)]
                waiting += [("skills", each) for each in condition.grants]
                yield name, condition.model_dump(exclude={"notes"}, warnings=False)
            waiting += [("conditions", effect.apply) for effect in all_effects(effects) if effect.apply]
