"""Fingerprints: digests of everything that a scenario depends on.

If a scenario has the same fingerprint in two versions of a game, it plays alike in both, and need not be played twice.
Including too much only costs time, but leaving something out hides a real change. `tests/game/test_every_key.py`
changes every key in turn to catch that.
"""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sim.common.caching import CACHE_SIZE, cache_by_identity
from sim.common.spelling import plain_letters, word_of
from sim.game.adventure_steps import AdventurePlan, stated_relationship
from sim.game.characters import Sheet, shared_sheet
from sim.game.effect_summary import effect_summary, reached
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.lineups import Lineup
from sim.game.members import read_member
from sim.game.schema.challenges import SOCIAL, Challenge
from sim.game.schema.definition import Character, Skill
from sim.game.schema.values import SchemaModel

# Rules that only decide which builds are legal and what they come to. The sheets and the line-up show their effect.
_BUILD_RULES = {
    "lowest_stat", "highest_starting_stat", "starting_points", "ordinary_stat", "attribute_points", "skill_points",
    "upgrade_mastery", "feats_per_level", "summon_limit", "notes",
}  # fmt: skip
_CLIMB_CHECK_RULES = {"skill_check", "check_advantage_limit", "bulk_capacity", "stride", "fall_damage"}
# Rules that a fight reads only if it has terrain. A grab in a fall is a climb check.
_TERRAIN_RULES = _CLIMB_CHECK_RULES | {
    "climb_feet", "climb_stamina", "climb_seconds", "lift_feet", "jump_feet", "ledge_dc", "grab_attribute",
    "line_of_sight",
}  # fmt: skip
_CHALLENGE_ONLY_RULES = {"mental_defense", "critical", "critical_margin"}
_CHALLENGE_RULES = (
    _CLIMB_CHECK_RULES | _CHALLENGE_ONLY_RULES | {"advantage", "morale_limit", "minimum_damage", "health", "stamina"}
)
_ADVENTURE_ONLY_RULES = {
    "short_rest_heal", "rising_health", "long_rest_days", "fade_days", "fade_factor", "fade_extreme_factor",
    "fade_contact_percent",
}  # fmt: skip
_SKILL_KEYS_LEFT_OUT = {"notes", "set", "mastery", "requires", "level"}
_CHARACTER_KEYS_IN_FIGHTS = {"npc", "defense", "morale", "height", "body_weight", "priority", "resources", "immune"}


def _text(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


def _hashed(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@lru_cache(CACHE_SIZE)
def _named_in(text: str, names: str) -> frozenset[str]:
    """Those of the NUL-separated `names` that occur in the values of this JSON text, even inside a longer word."""
    words = "_".join(plain_letters(re.sub(r'"\w++":', " ", text)).split())  # a name may be written with spaces
    return frozenset(name for name in names.split("\0") if word_of(name) in words)


@cache_by_identity
def _in_play(entry: SchemaModel) -> str:
    """The keys of an entry that can affect play, as text. Most of a character's come from its sheet instead.

    Defaults are left out, so that a new key in the schema does not void the starter's shipped play.
    """
    kept = _CHARACTER_KEYS_IN_FIGHTS if isinstance(entry, Character) else None
    left_out = _SKILL_KEYS_LEFT_OUT if isinstance(entry, Skill) else {"notes"}
    values = entry.model_dump(include=kept, exclude=left_out, exclude_defaults=True, warnings=False)
    if isinstance(entry, Skill) and entry.shape and entry.range == "melee" and "range" in entry.model_fields_set:
        values["range"] = "stated as melee"  # left out, it may be as far as the area reaches
    return _text(values)


class _Part(NamedTuple):
    digest: str
    names: frozenset[str]  # of the rules, constants, derived values and resources that its formulas may use


class Fingerprints:
    """Works out the fingerprints of scenarios in one version of a game."""

    def __init__(self, game: Game) -> None:
        self.game, constants = game, game.data.constants
        self._rules = game.rules.model_dump(exclude=_BUILD_RULES, warnings=False)
        # A constant may have the name of a rule.
        self._values: dict[str, object] = {
            name: (self._rules.get(name), constants.get(name)) for name in (*self._rules, *constants)
        }
        own: dict[str, SchemaModel] = {**game.data.derived, **game.data.resources}
        self._values |= {name: (self._rules.get(name), _in_play(entry)) for name, entry in own.items()}
        self._names = "\0".join(self._values)
        # By sheet, and not by name and level: in an adventure, a character can learn a skill without gaining a level.
        self._in_fights: dict[tuple[Sheet, bool], _Part] = {}
        self._outside_fights: dict[Sheet, str] = {}
        self._rule_digests: dict[frozenset[str], str] = {}

    def of(self, lineup: Lineup) -> str:
        return self._digest(*self._of_fight(lineup))

    def names_behind(self, lineup: Lineup) -> set[str]:
        """The rules and constants that the fight may read."""
        return self._with_inner(self._used(*self._of_fight(lineup)))

    def names_read(self) -> dict[str, bool]:
        """For each rule and constant that play can read, whether any fingerprint so far depends on it."""
        read = self._with_inner(frozenset[str]().union(*self._rule_digests))
        return {name: name in read for name in self._values}

    def _of_fight(self, lineup: Lineup) -> tuple[list[_Part], Collection[str]]:
        """What the fight is made of, and the rules that it reads only if one of its formulas names them."""
        encounter, has_terrain = lineup.encounter, bool(lineup.encounter.terrain)
        parts = []
        for sheet in lineup.sheets:
            if (sheet, has_terrain) not in self._in_fights:
                self._in_fights[sheet, has_terrain] = self._part(self._in_fight(sheet, has_terrain))
            parts.append(self._in_fights[sheet, has_terrain])
        places = [
            (each.sheet.name, each.sheet.level, each.side, each.x, each.y, each.summoned) for each in lineup.entrants
        ]
        weights = [self.game.data.items[each.item].weight for each in encounter.objects]
        texts = [
            _text(
                [
                    places,
                    weights,
                    encounter.model_dump(exclude={"notes", "party", "foes"}, exclude_defaults=True, warnings=False),
                ]
            )
        ]
        texts.append(_text(any(each.at for each in encounter.party + encounter.foes)))  # which decides their facing
        if encounter.zones:
            texts += self._entries([("conditions", zone.condition) for zone in encounter.zones], has_terrain)
        unused = _ADVENTURE_ONLY_RULES | _CHALLENGE_ONLY_RULES
        if has_terrain:
            texts += [_in_play(check) for name, check in self.game.data.checks.items() if name == "climb"]
        else:
            unused |= _TERRAIN_RULES
        if encounter.bounds:
            unused.add("arena_margin")
        if not encounter.objects:
            unused.add("object_push_dc")
        if self.game.rules.to_hit == "automatic":
            unused.add("evade_attribute")
        if self.game.rules.to_hit != "check":
            unused.add("to_hit_dc")
        return [*parts, self._part(texts)], unused

    def of_adventures(self, plans: Sequence[AdventurePlan]) -> str:
        """One fingerprint for these adventures together. A challenge is planned as an adventure of one step."""
        data, texts, used = self.game.data, list[str](), set(_CHALLENGE_RULES)
        for plan in plans:
            texts += [_text(plan.adventure.model_dump(exclude={"notes"})), *map(self._outside_fight, plan.sheets)]
            # With several in the party, one who is knocked out rises after even a single challenge.
            if len(plan.steps) > 1 or len(plan.sheets) > 1 or not plan.steps[0].step.challenge:
                used |= _ADVENTURE_ONLY_RULES
            for planned in plan.steps:
                if planned.kind == "rest":
                    texts += map(self._outside_fight, planned.sheets)
                if planned.lineup:
                    texts.append(self.of(planned.lineup))
                if planned.step.deed:
                    texts.append(_text(data.deeds[planned.step.deed]))
        for name in filter(None, dict.fromkeys(planned.step.challenge for plan in plans for planned in plan.steps)):
            texts += self._challenge(data.challenges[name])
        return self._digest([self._part(texts)], self._rules.keys() - used)

    def _challenge(self, challenge: Challenge) -> list[str]:
        data = self.game.data
        texts = [_in_play(challenge), _in_play(data.checks[challenge.check])]
        # In an adventure, writing relationship = "neutral" resets the relationship, and leaving it out does not.
        texts.append(_text(stated_relationship(challenge)))
        texts += [_in_play(data.checks["climb"])] if challenge.surface is not None else []
        texts += [_text([data.relationships, data.deeds])] if data.checks[challenge.check].kind in SOCIAL else []
        others = (each.who for each in [*challenge.observers, challenge.target] if each and each.who)
        sheets = (shared_sheet(self.game, *read_member(self.game, who, "")[:2]) for who in others)
        return [*texts, *map(self._outside_fight, sheets)]

    def _outside_fight(self, sheet: Sheet) -> str:
        """All that a challenge can read of a character."""
        if sheet not in self._outside_fights:
            data = self.game.data
            own = sheet.character.model_dump(include={"morale", "height", "body_weight", "bulk", "resources"})
            worn = [
                each.model_dump(include={"modify", "advantage", "only", "versus"}, warnings=False)
                for each in sheet.lasting
            ]
            hands = [data.weapons[name].hands for name in sheet.character.weapons]
            passives = [passive for name in sheet.learning.known if (passive := data.skills[name].passive)]
            parts = [sheet.attributes, sheet.own_rules, sheet.armor, worn, hands, passives]
            self._outside_fights[sheet] = _text([sheet.name, sheet.level, own, *parts, self._feats(sheet)])
        return self._outside_fights[sheet]

    def _feats(self, sheet: Sheet, check: str | None = None) -> list[object]:
        feats = (self.game.data.feats[name] for name in sheet.feats)
        kept = (feat for feat in feats if check in (None, *feat.checks) or feat.capacity)
        return [feat.model_dump(exclude={"notes", "level", "needs", "requires"}, warnings=False) for feat in kept]

    def _part(self, texts: list[str]) -> _Part:
        names = frozenset[str]().union(*(_named_in(text, self._names) for text in texts))
        return _Part(_hashed(texts), names)

    def _used(self, parts: list[_Part], unused: Collection[str]) -> frozenset[str]:
        return frozenset(self._rules).difference(unused).union(*(part.names for part in parts))

    def _digest(self, parts: list[_Part], unused: Collection[str]) -> str:
        used = self._used(parts, unused)
        if used not in self._rule_digests:
            self._rule_digests[used] = _hashed(
                [_text({name: self._values[name] for name in sorted(self._with_inner(used))})]
            )
        return _hashed([*(part.digest for part in parts), self._rule_digests[used]])

    def _with_inner(self, names: frozenset[str]) -> set[str]:
        """These rules and constants, and those that they name in turn."""
        found, latest = set[str](), set(names)
        while latest:
            found |= latest
            latest = {inner for name in latest for inner in _named_in(str(self._values[name]), self._names)} - found
        return found

    def _in_fight(self, sheet: Sheet, terrain: bool) -> list[str]:
        """All that a fight can read of a character, with every skill, condition and piece of gear that it leads to."""
        game = self.game
        own = [sheet.name, sheet.level, sheet.attributes, sheet.own_rules, sheet.items, sheet.load(bag=True)]
        own += [sheet.character.bulk, self._feats(sheet, "climb")] if terrain else []
        starts = [("weapons", name) for name in sheet.weapons] + [("armor", name) for name in sheet.character.armor]
        starts += [("skills", name) for name in sheet.learning.known]
        starts += [("conditions", game.rules.fall_condition)] if game.rules.fall_condition else []
        return [_text(own), _in_play(sheet.character), *self._entries(starts, terrain)]

    def _entries(self, starts: list[tuple[str, str]], terrain: bool) -> list[str]:
        """These entries, and all that they lead to."""
        entries = list(reached(self.game, starts))
        names = [lineage(self.game, name) if isinstance(entry, Skill) else name for name, entry in entries]
        # These are keys, which the search for names passes over.
        keys = [[*effect_summary(entry).resources] for _, entry in entries]
        # Nobody can jump on open ground. Only the name of a jump counts there, since results list each skill.
        used = (entry for _, entry in entries if terrain or not (isinstance(entry, Skill) and entry.travel == "jump"))
        return [_text([starts, names, keys]), *map(_in_play, used)]
