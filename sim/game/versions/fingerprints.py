"""A digest of all that a fight depends on, to tell without playing that a tweak cannot touch it."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sim.common.caching import CACHE_SIZE, cache_by_identity
from sim.common.spelling import plain_letters, word_of
from sim.game.adventure_steps import AdventurePlan
from sim.game.characters import Sheet, shared_sheet
from sim.game.effect_summary import reached
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.lineups import Lineup
from sim.game.members import read_member
from sim.game.schema.challenges import SOCIAL, Challenge
from sim.game.schema.definition import Character, Skill
from sim.game.schema.values import SchemaModel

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
_OF_PERSONS = {"npc", "defense", "morale", "height", "body_weight", "priority"}


def _text(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


def _hashed(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@lru_cache(CACHE_SIZE)
def _named_in(text: str, names: str) -> frozenset[str]:
    """Which of these words are anywhere in the text but its keys. That errs toward finding one."""
    words = plain_letters(re.sub(r'"\w++":', " ", text))
    return frozenset(name for name in names.split("\0") if word_of(name) in words)


@cache_by_identity
def _in_play(entry: SchemaModel) -> str:
    """What of an entry can count in play. For a character, the sheet has the rest."""
    kept = _OF_PERSONS if isinstance(entry, Character) else None
    left_out = _OF_LEARNING if isinstance(entry, Skill) else {"notes"}
    return _text(entry.model_dump(include=kept, exclude=left_out, warnings=False))


class _Part(NamedTuple):
    digest: str
    names: frozenset[str]  # of the rules and constants that its formulas may use


class Fingerprints:
    def __init__(self, game: Game) -> None:
        self.game, constants = game, game.data.constants
        self._rules = game.rules.model_dump(exclude=_OF_BUILDING, warnings=False)
        # A constant may have the name of a rule.
        self._values = {name: (self._rules.get(name), constants.get(name)) for name in (*self._rules, *constants)}
        self._names = "\0".join(self._values)
        self._builds: dict[tuple[str, int, bool], _Part] = {}
        self._outsides: dict[Sheet, str] = {}
        self._in_force: dict[frozenset[str], str] = {}

    def of(self, lineup: Lineup) -> str:
        return self._digest(*self._of_fight(lineup))

    def names_behind(self, lineup: Lineup) -> set[str]:
        """The rules and constants that the fight may read."""
        return self._with_inner(self._used(*self._of_fight(lineup)))

    def names_read(self) -> dict[str, bool]:
        """For each rule and constant that play can read, whether any fingerprint so far depends on it."""
        read = self._with_inner(frozenset[str]().union(*self._in_force))
        return {name: name in read for name in self._values}

    def _of_fight(self, lineup: Lineup) -> tuple[list[_Part], Collection[str]]:
        encounter = lineup.encounter
        parts, texts = [], []
        for sheet in lineup.sheets:
            if (key := (sheet.name, sheet.level, bool(encounter.terrain))) not in self._builds:
                self._builds[key] = self._part(self._describe(sheet, key[2]))
            parts.append(self._builds[key])
        places = [
            (each.sheet.name, each.sheet.level, each.side, each.x, each.y, each.summoned) for each in lineup.entrants
        ]
        weights = [self.game.data.items[each.item].weight for each in encounter.objects]
        texts.append(_text([places, weights, encounter.model_dump(exclude={"notes"}, warnings=False)]))
        texts += [_in_play(self.game.data.checks["climb"])] if encounter.terrain else []
        idle = _NOT_IN_FIGHTS | (set() if encounter.terrain else _OF_TERRAIN)
        idle |= set() if encounter.objects else {"object_push_dc"}
        idle |= {"evade_attribute"} if self.game.rules.to_hit == "automatic" else set()
        return [*parts, self._part(texts)], idle

    def of_itineraries(self, plans: Sequence[AdventurePlan]) -> str:
        data, texts, used = self.game.data, list[str](), set(_OF_CHALLENGES)
        for plan in plans:
            texts += [_text(plan.adventure.model_dump(exclude={"notes"})), *map(self._outside, plan.sheets)]
            used |= _OF_ADVENTURES if len(plan.legs) > 1 or not plan.legs[0].step.challenge else set()
            for leg in plan.legs:
                texts += map(self._outside, leg.sheets if leg.kind == "rest" else ())
                texts += [self.of(leg.lineup)] if leg.lineup else []
                texts += [_text(data.deeds[leg.step.deed])] if leg.step.deed else []
        for name in dict.fromkeys(leg.step.challenge for each in plans for leg in each.legs):
            texts += self._challenge(data.challenges[name]) if name else []
        return self._digest([self._part(texts)], self._rules.keys() - used)

    def _challenge(self, challenge: Challenge) -> list[str]:
        data = self.game.data
        texts = [_in_play(challenge), _in_play(data.checks[challenge.check])]
        # In an adventure, a neutral that is written out sets the relationship, and the default does not.
        texts += ["neutral"] * (challenge.relationship == "neutral" and "relationship" in challenge.model_fields_set)
        texts += [_in_play(data.checks["climb"])] if challenge.surface is not None else []
        texts += [_text([data.relationships, data.deeds])] if data.checks[challenge.check].kind in SOCIAL else []
        others = (each.who for each in [*challenge.observers, challenge.target] if each and each.who)
        return texts + [self._outside(shared_sheet(self.game, *read_member(self.game, who, "")[:2])) for who in others]

    def _outside(self, sheet: Sheet) -> str:
        """What counts outside a fight."""
        if sheet not in self._outsides:
            data = self.game.data
            own = sheet.character.model_dump(include={"morale", "height", "body_weight", "bulk"})
            worn = [each.model_dump(include={"modify", "advantage", "only"}, warnings=False) for each in sheet.lasting]
            hands = [data.weapons[name].hands for name in sheet.character.weapons]
            passives = [passive for name in sheet.learning.known if (passive := data.skills[name].passive)]
            parts = [sheet.attributes, sheet.own_rules, sheet.armor, worn, hands, passives]
            self._outsides[sheet] = _text([sheet.name, sheet.level, own, *parts, self._feats(sheet)])
        return self._outsides[sheet]

    def _feats(self, sheet: Sheet, check: str | None = None) -> list[object]:
        feats = (self.game.data.feats[name] for name in sheet.feats)
        kept = (feat for feat in feats if check in (None, *feat.checks) or feat.capacity)
        return [feat.model_dump(exclude={"notes", "level", "needs", "requires"}, warnings=False) for feat in kept]

    def _part(self, texts: list[str]) -> _Part:
        names = frozenset[str]().union(*(_named_in(text, self._names) for text in texts))
        return _Part(_hashed(texts), names)

    def _used(self, parts: list[_Part], idle: Collection[str]) -> frozenset[str]:
        return frozenset(self._rules).difference(idle).union(*(part.names for part in parts))

    def _digest(self, parts: list[_Part], idle: Collection[str]) -> str:
        used = self._used(parts, idle)
        if used not in self._in_force:
            self._in_force[used] = _hashed(
                [_text({name: self._values[name] for name in sorted(self._with_inner(used))})]
            )
        return _hashed([*(part.digest for part in parts), self._in_force[used]])

    def _with_inner(self, names: frozenset[str]) -> set[str]:
        """These rules and constants, and those that they name in turn."""
        found, latest = set[str](), set(names)
        while latest:
            found |= latest
            latest = {inner for name in latest for inner in _named_in(str(self._values[name]), self._names)} - found
        return found

    def _describe(self, sheet: Sheet, terrain: bool) -> list[str]:
        game = self.game
        own = [sheet.name, sheet.level, sheet.attributes, sheet.own_rules, sheet.items, sheet.load(bag=True)]
        own += [sheet.character.bulk, self._feats(sheet, "climb")] if terrain else []
        starts = [("weapons", name) for name in sheet.weapons] + [("armor", name) for name in sheet.character.armor]
        starts += [("skills", name) for name in sheet.learning.known] + [("conditions", game.rules.fall_condition)]
        entries = list(reached(game, starts))
        own += [starts, [lineage(game, name) if isinstance(entry, Skill) else name for name, entry in entries]]
        # On open ground a jump counts only by its name, which has a column among the skills used.
        used = (entry for _, entry in entries if terrain or not (isinstance(entry, Skill) and entry.travel == "jump"))
        return [_text(own), _in_play(sheet.character), *map(_in_play, used)]
