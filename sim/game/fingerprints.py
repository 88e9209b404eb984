"""A digest of all that a fight depends on, to tell without playing that a tweak cannot touch it."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from sim.game.characters import Sheet, shared_sheet
from sim.game.game import Game
from sim.game.itineraries import Itinerary
from sim.game.learning import lineage
from sim.game.lineups import Lineup
from sim.game.members import read_member
from sim.game.references import all_effects
from sim.game.scenes import SOCIAL, Challenge
from sim.game.schema import MOMENTS

# These only say which builds are legal and what they come to, and the sheets show that.
_OF_BUILDING = {"lowest_stat", "highest_starting_stat", "starting_points", "ordinary_stat", "attribute_points"}
_OF_BUILDING |= {"skill_points", "upgrade_mastery", "feats_per_level", "summon_limit", "notes"}
_OF_TERRAIN = {"skill_check", "climb_feet", "climb_stamina", "climb_seconds", "lift_feet", "jump_feet", "fall_damage"}
_OF_TERRAIN |= {"ledge_dc", "grab_attribute"}
_OF_TERRAIN |= {"check_advantage_limit", "bulk_capacity", "stride"}  # a grab is a climb check
_OF_CHALLENGES = {"skill_check", "advantage", "morale_limit", "minimum_damage", "fall_damage", "health", "stamina"}
_OF_CHALLENGES |= {"check_advantage_limit", "bulk_capacity", "stride", "mental_defense", "critical", "critical_margin"}
_OF_ADVENTURES = {"short_rest_heal", "rising_health", "long_rest_days", "fade_days", "fade_factor"}
_OF_ADVENTURES |= {"fade_extreme_factor", "fade_contact_percent"}
_NOT_IN_FIGHTS = _OF_ADVENTURES | {"mental_defense", "critical", "critical_margin"}
_OF_LEARNING = {"notes", "set", "mastery", "requires"}


def _text(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


@lru_cache(1024)
def _words(text: str) -> str:
    """All but the keys. A name is looked for anywhere in these, which errs toward finding it."""
    return " ".join(set(re.findall(r'\w++(?!":)', text.casefold())))


class Fingerprints:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._described: dict[tuple[str, int, bool], str] = {}

    @cached_property
    def _rules(self) -> dict[str, Any]:
        return self.game.rules.model_dump(exclude=_OF_BUILDING, warnings=False)

    def of(self, lineup: Lineup) -> str:
        encounter = lineup.encounter
        texts = []
        for sheet in lineup.sheets:
            if (key := (sheet.name, sheet.level, bool(encounter.terrain))) not in self._described:
                self._described[key] = self._describe(sheet, key[2])
            texts.append(self._described[key])
        places = [
            (each.sheet.name, each.sheet.level, each.side, each.x, each.y, each.summoned) for each in lineup.entrants
        ]
        weights = [self.game.data.items[each.item].weight for each in encounter.objects]
        texts.append(_text([places, weights, encounter.model_dump(exclude={"notes"}, warnings=False)]))
        texts += [_text(self._check("climb"))] if encounter.terrain else []
        idle = _NOT_IN_FIGHTS | (set() if encounter.terrain else _OF_TERRAIN)
        idle |= set() if encounter.objects else {"object_push_dc"}
        idle |= {"evade_attribute"} if self.game.rules.to_hit == "automatic" else set()
        return self._digest(texts, idle)

    def of_itineraries(self, itineraries: Sequence[Itinerary]) -> str:
        data, parts, used = self.game.data, list[object](), set(_OF_CHALLENGES)
        for itinerary in itineraries:
            parts += [itinerary.adventure.model_dump(exclude={"notes"}), *map(self._outside, itinerary.sheets)]
            used |= _OF_ADVENTURES if len(itinerary.legs) > 1 or not itinerary.legs[0].step.challenge else set()
            for leg in itinerary.legs:
                parts += map(self._outside, leg.sheets if leg.kind == "rest" else ())
                parts += [self.of(leg.lineup)] if leg.lineup else []
                parts += [data.deeds[leg.step.deed]] if leg.step.deed else []
        for name in dict.fromkeys(leg.step.challenge for each in itineraries for leg in each.legs):
            parts += self._challenge(data.challenges[name]) if name else []
        return self._digest([_text(part) for part in parts], self._rules.keys() - used)

    def _check(self, name: str) -> object:
        return self.game.data.checks[name].model_dump(exclude={"notes"}, warnings=False)

    def _challenge(self, challenge: Challenge) -> list[object]:
        data = self.game.data
        parts = [challenge.model_dump(exclude={"notes"}, warnings=False), self._check(challenge.check)]
        parts += [self._check("climb")] * (challenge.surface is not None)
        parts += [data.relationships, data.deeds] * (data.checks[challenge.check].kind in SOCIAL)
        others = (each.who for each in [*challenge.observers, challenge.target] if each and each.who)
        return parts + [self._outside(shared_sheet(self.game, *read_member(self.game, who, "")[:2])) for who in others]

    def _outside(self, sheet: Sheet) -> object:
        """What counts outside a fight."""
        own = sheet.character.model_dump(include={"morale", "height", "body_weight", "bulk"})
        worn = [each.model_dump(include={"modify", "advantage", "only"}, warnings=False) for each in sheet.lasting]
        hands = [self.game.data.weapons[name].hands for name in sheet.character.weapons]
        passives = [passive for name in sheet.learning.known if (passive := self.game.data.skills[name].passive)]
        parts = [sheet.attributes, sheet.own_rules, sheet.armor, worn, hands, passives]
        return [sheet.name, sheet.level, own, *parts, self._feats(sheet)]

    def _feats(self, sheet: Sheet, check: str | None = None) -> list[object]:
        feats = (self.game.data.feats[name] for name in sheet.feats)
        kept = (feat for feat in feats if check in (None, *feat.checks) or feat.capacity)
        return [feat.model_dump(exclude={"notes", "level", "needs", "requires"}, warnings=False) for feat in kept]

    def _digest(self, texts: list[str], idle: Collection[str]) -> str:
        texts.append(_text({name: value for name, value in self._rules.items() if name not in idle}))
        # A formula may name one of the idle rules, or a constant.
        named = {name: self._rules[name] for name in sorted(idle)} | self.game.data.constants
        latest = " ".join(map(_words, texts))
        while found := {name: value for name, value in named.items() if name.casefold() in latest}:
            texts.append(_text(found))
            latest = _words(texts[-1])
            named = {name: value for name, value in named.items() if name not in found}
        return hashlib.sha256("".join(texts).encode()).hexdigest()

    def _describe(self, sheet: Sheet, terrain: bool) -> str:
        data = self.game.data
        own = sheet.character.model_dump(include={"npc", "defense", "morale", "height", "body_weight", "priority"})
        gear = [(each, data.weapons[each].model_dump(exclude={"notes"}, warnings=False)) for each in sheet.weapons]
        gear += [
            (each, data.armor[each].model_dump(exclude={"notes"}, warnings=False)) for each in sheet.character.armor
        ]
        skills = [each for each in sheet.learning.known if terrain or data.skills[each].travel != "jump"]
        parts = [own, sheet.attributes, sheet.own_rules, sheet.items, sheet.load(bag=True), gear]
        parts += [sheet.character.bulk, self._feats(sheet, "climb")] if terrain else []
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
