"""Packs a whole scenario."""

import hashlib
import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sim.common.caching import CACHE_SIZE
from sim.engine.dice.instructions import Op
from sim.engine.space.terrain import ground
from sim.engine.state.book import (
    BEARS_ON_DAMAGED,
    BEARS_ON_HIT,
    BEARS_ON_KILL,
    BEARS_ON_MISS,
    FORMULA_ZERO,
    UNLIMITED,
    Book,
    Feature,
)
from sim.engine.state.codes import NOTHING, Channel, ClashTie, Ignores, Moment, Purpose, Refill, ToHit, Trigger
from sim.formulas.exact.calculator import exact
from sim.formulas.exact.distribution import OutOfReach
from sim.formulas.folding import with_advantage
from sim.formulas.syntax.tree import FormulaError, Live, Node, Number, walk
from sim.game.attempts import Adventurer, Attempt, limited
from sim.game.characters import Sheet
from sim.game.effect_summary import is_harmful
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.lineups import SIDES, Entrant, Lineup, facing
from sim.game.loading.sources import Place
from sim.game.schema.definition import MOMENTS, Condition
from sim.game.schema.values import ticks
from sim.jit.records import RecordImage, view
from sim.packing.actions import ActionName, ActionPacker, grant_label
from sim.packing.assembler import USER
from sim.packing.contents import ScenarioContents, advantages_of, condition_bit
from sim.packing.effects import EffectContext, EffectPacker, attribute_check
from sim.packing.formulas import Combatant, FormulaPacker, cover_of, given, total
from sim.packing.rows import Rows
from sim.packing.terrain import area_row, survey_terrain

# The keys of a condition that the engine looks at only when the fighter has their Feature bit
FEATURE_OF_KEY: dict[str, int] = {
    "forbid": Feature.FORBIDS,
    "must_target": Feature.TAUNTS,
    "incoming": Feature.RESISTS,
    "absorb": Feature.ABSORBS,
    "ends_if": Feature.LAPSES,
    "immune": Feature.IMMUNISES,
    "unseen": Feature.IS_UNSEEN,
    "blind": Feature.IS_BLIND,
    **{key: Feature.LIST << Moment[key.upper()] for key in MOMENTS},
}
_BEARS_ON = {"on_hit": BEARS_ON_HIT, "on_damaged": BEARS_ON_DAMAGED, "on_miss": BEARS_ON_MISS, "on_kill": BEARS_ON_KILL}
_LONG_FALL = 100  # feet
_UNSET = {key: Condition.model_fields[key].default for key in FEATURE_OF_KEY}


@dataclass(frozen=True)
class BookNames:
    """The names behind the indexes that the engine uses, for reports and messages."""

    fighters: list[str]
    skills: list[tuple[int, str]]  # each known skill's owner and id
    actions: list[ActionName]
    conditions: list[str]
    resources: list[str]
    formulas: list[Place]


class BookPacker:
    """Packs a scenario when it is constructed. Agents may add formulas of their own before `encode` is called."""

    def __init__(self, game: Game, lineup: Lineup) -> None:
        self.game, self.lineup, self.arena = game, lineup, lineup.arena(game.rules)
        self.contents = ScenarioContents(game, lineup)
        self.rows = Rows(Book, lineup.title)
        self.formulas = FormulaPacker(self.contents, self.rows)
        self.effects = EffectPacker(self.formulas)
        self.actions = ActionPacker(self.effects)
        self._conditions()
        for sheet in self.contents.sheets:
            self._build(sheet)
        self.actions.mark_lists()
        self.rows.tables["list_tags"] = [self.contents.tag_bits(labels) for labels in self.contents.skill_lists]
        self._entrants()
        self._ground()
        self._header()

    def actions_of(self, sheet: Sheet) -> dict[int, ActionName]:
        build = self.rows.tables["builds"][self.contents.sheets.index(sheet)]
        return {index: self.actions.names[index] for index in range(build["first_action"], build["end_action"])}

    @property
    def names(self) -> BookNames:
        entrants = self.lineup.entrants
        return BookNames(
            [entrant.label for entrant in entrants],
            [(who, name) for who, entrant in enumerate(entrants) for name in self.contents.skills(entrant.sheet)],
            self.actions.names,
            [str(place[1]) for place in self.contents.conditions],
            list(self.game.data.resources),
            self.formulas.places,
        )

    def encode(self) -> RecordImage:
        self._resources()
        self.rows.header["reads_cover"] = any(each["op"] == Op.COVER for each in self.rows.tables["code"])
        image = self.rows.encode()
        if not self.lineup.encounter.terrain:
            return image
        book = view(Book, memory := image.write())
        survey_terrain(book)
        standing: list[Any] = [book.entrants[index] for index in range(book.fighter_count)]
        for thing in standing + [book.objects[index] for index in range(book.object_count)]:
            thing.z = ground(book, thing.x, thing.y)
        return RecordImage.of(Book, memory)

    def _conditions(self) -> None:
        setting, lists = EffectContext(self.formulas.scope(None)), self.contents.skill_list
        for place, index in self.contents.conditions.items():
            condition = self.contents.condition(place)
            bears = sum(1 << channel for channel in self.contents.bears[index])
            self.rows.add(
                "conditions",
                features=self._features(index, condition),
                stacks=condition.stacks,
                bit=condition_bit(index),
                forbids=lists(condition.forbid),
                grants=lists([grant_label(name) for name in condition.grants]),
                only=lists(condition.only),
                resists=self.contents.tag_bits([*condition.incoming, *["*"] * (condition.absorb != "0")]),
                must_target=bool(condition.must_target),
                advantages=_by_channel(advantages_of(self.game.rules, condition)),
                versus=bool(condition.versus),
                immune=self.contents.immunities(condition.immune),
                **self._bearers_formulas(place, index),
                bears=bears + sum(bit for key, bit in _BEARS_ON.items() if getattr(condition, key)),
                optional=condition.optional or condition.advantage.optional,
                lists=[self.effects.pack(getattr(condition, moment), (*place, moment), setting) for moment in MOMENTS],
                modifiers=_by_channel(self.contents.constant[index]),
            )

    def _features(self, index: int, condition: Condition) -> int:
        features = sum(bit for key, bit in FEATURE_OF_KEY.items() if getattr(condition, key) != _UNSET[key])
        for channel, modifiers in self.contents.variable.items():
            if channel < Channel.ATTRIBUTE and any(each.condition == index for each in modifiers):
                features |= 1 << channel
        return features

    def _bearers_formulas(self, place: Place, index: int) -> dict[str, int]:
        condition, scope, pack = self.contents.condition(place), self.formulas.bearer_scope(index), self.formulas.pack
        first = len(self.rows.tables["resistances"])
        for tag, text in condition.incoming.items():
            formula = pack(
                scope.knowing(amount=given("amount"), cover=cover_of(self.contents, USER)),
                text,
                (*place, "incoming", tag),
            )
            self.rows.add("resistances", tag=1 << self.contents.damage_tags[tag], formula=formula)
        fields = {key: pack(scope, getattr(condition, key), (*place, key)) for key in ("absorb", "ends_if")}
        return fields | {"first_resistance": first, "end_resistance": len(self.rows.tables["resistances"])}

    def _build(self, sheet: Sheet) -> None:
        tables, known = self.rows.tables, self.contents.skills(sheet)
        first_action, first_passive = len(tables["actions"]), len(tables["passives"])
        self.actions.pack(sheet)
        actions = tables["actions"][first_action:]
        for place, skill in self.contents.passives(sheet):
            self.rows.add(
                "passives", condition=self.contents.conditions[place], skill=known.index(skill) if skill else NOTHING
            )
        self.rows.add(
            "builds",
            first_action=first_action,
            end_action=len(tables["actions"]),
            first_passive=first_passive,
            end_passive=len(tables["passives"]),
            skills=len(known),
            **summary_of(actions, bool(self.lineup.encounter.terrain)),
            safe_drop=self._safe_drop(sheet),
            fall_damage_per_foot=self._fall_damage_per_foot(sheet),
            spare_load=math.inf if sheet.character.npc else sheet.value("carry_limit") - sheet.load(bag=True),
            facts=self.contents.facts[sheet],
            stature=sheet.character.height,
            immune=self.contents.immunities(sheet.character.immune),
            item_count=len(sheet.items),
            items=[{"weight": item.weight, "count": item.count, "in_bag": item.in_bag} for item in sheet.items],
            **self._personal_rules(sheet),
        )

    def _personal_rules(self, sheet: Sheet) -> dict[str, Any]:
        rules, add = self.game.rules, self.formulas.add
        scope = self.formulas.scope(sheet)
        me = Combatant(self.contents, USER, (sheet,))
        words = {"damage": given("damage"), "feet": given("feet")}
        names = ("initiative", "starting_stamina", "stamina_regain", "focus_dc", "ledge_dc", "fall_damage")
        fields: dict[str, Any] = {
            name: add(scope.resolve_rule(name, sheet.rule_place(name), **words), sheet.rule_place(name))
            for name in (*names, "climb_feet", "lift_feet", "flee_if")
        }
        place = sheet.rule_place("check")
        fields["focus_check"] = add(attribute_check(scope, None, rules.focus_attribute, "check", place), place)
        fields["grab_check"] = add(self._grab(sheet, scope), sheet.rule_place("skill_check"))
        place = sheet.rule_place("turn_seconds")
        length = total([scope.resolve_rule("turn_seconds", place), me.variable(Channel.TURN_SECONDS, scope)])
        return fields | {
            "turn_ticks": add(length, place),
            "speed": self.formulas.pack(scope, self.game.stat_formula("speed"), sheet.place("speed")),
            "variable": [self._variable(me, channel, scope) for channel in range(Channel.ATTRIBUTE)],
        }

    def _grab(self, sheet: Sheet, scope: Scope) -> Node:
        """The roll to grab a ledge.

        It is a climb check, so feats and bulk count. Armor and conditions are added in play.
        """
        place, attribute = sheet.rule_place("skill_check"), self.game.rules.grab_attribute
        if not (self.lineup.encounter.terrain and attribute and "climb" in self.game.data.checks):
            return attribute_check(scope, None, attribute, "skill_check", place)
        climb = Attempt(Adventurer(sheet), "climb")
        roll = total([attribute_check(scope, None, climb.attribute(attribute), "skill_check", place), climb.feat_bonus])
        return with_advantage(roll, limited(self.game, climb.own_advantage()))

    def _variable(self, me: Combatant, channel: int, scope: Scope) -> int:
        if channel not in self.contents.variable:
            return FORMULA_ZERO
        place = self.contents.variable[channel][0].place
        return self.formulas.add(me.variable(channel, scope), place, own_pool=False)

    def _safe_drop(self, sheet: Sheet) -> float:
        """The deepest drop of this terrain that cannot hurt the build."""
        heights = {0.0, *(area.height for area in self.lineup.encounter.terrain)}
        scope, safe = self.formulas.scope(sheet), 0.0
        for drop in sorted({high - low for high in heights for low in heights if high > low}):
            damage = scope.resolve_rule("fall_damage", sheet.rule_place("fall_damage"), feet=Number(int(drop)))
            if not (isinstance(damage, Number) and damage.value <= 0):
                break
            safe = drop
        return safe

    def _fall_damage_per_foot(self, sheet: Sheet) -> float:
        """It is infinite if the damage depends on the state of the fight, so that no route then includes a fall."""
        if self.lineup.encounter.terrain:
            place = sheet.rule_place("fall_damage")
            damage = self.formulas.scope(sheet).resolve_rule("fall_damage", place, feet=Number(_LONG_FALL))
            if not any(isinstance(node, Live) for node in walk(damage)):
                with suppress(OutOfReach, FormulaError):
                    return max(1e-3, exact(damage, self.game.rules.advantage == "pooled", work=10**7).mean / _LONG_FALL)
        return math.inf

    def _resources(self) -> None:
        """This comes last, since any formula may bring a resource into use. So may the `regain` of another."""
        entries, regains = self.game.data.resources, dict[tuple[Sheet, str], int]()
        while waiting := [
            (sheet, name)
            for sheet in self.contents.sheets
            for name in entries
            if name in self.contents.resources and (sheet, name) not in regains
        ]:
            for sheet, name in waiting:
                regains[sheet, name] = self.formulas.pack(
                    self.formulas.scope(sheet), entries[name].regain, ("resources", name, "regain")
                )
        pools = self.rows.tables["pools"] = []
        for sheet, build in zip(self.contents.sheets, self.rows.tables["builds"], strict=True):
            build["first_pool"] = len(pools)
            for index, (name, entry) in enumerate(entries.items()):
                if (sheet, name) in regains and (most := sheet.most_of(name)):
                    refill = Refill[entry.refill.upper()]
                    pools.append(
                        {
                            "resource": index,
                            "most": most,
                            "start": sheet.start_of(name),
                            "regain": regains[sheet, name],
                            "refill": refill,
                        }
                    )
            build["end_pool"] = len(pools)
        self.rows.header |= {"has_resources": bool(self.contents.resources), "resource_count": len(entries)}

    def _entrants(self) -> None:
        for who, entrant in enumerate(self.lineup.entrants):
            build, first_skill = self.contents.sheets.index(entrant.sheet), len(self.rows.tables["owners"])
            self.rows.add("entrants", build=build, first_skill=first_skill, **entrant_row(self.lineup, entrant))
            for _ in self.contents.skills(entrant.sheet):
                self.rows.append("owners", who)

    def _ground(self) -> None:
        for area in self.lineup.encounter.terrain:
            self.rows.add("areas", **area_row(area, self.arena))
        for zone in self.lineup.encounter.zones:
            sides = dict(zip(("left", "right", "bottom", "top"), (*zone.x, *zone.y), strict=True))
            condition = self.contents.conditions["conditions", zone.condition]
            self.rows.add("fixed_zones", condition=condition, harmful=is_harmful(self.game, zone.condition), **sides)
        for thing in self.lineup.encounter.objects:
            push_dc = self.game.rules.object_push_dc if thing.push_dc is None else thing.push_dc
            weight = self.game.data.items[thing.item].weight
            self.rows.add("objects", x=thing.at[0], y=thing.at[1], weight=weight, push_dc=push_dc)

    def _header(self) -> None:
        rules, tables = self.game.rules, self.rows.tables
        triggers, reactions = 0, rules.reactions_per_round
        for build in tables["builds"]:
            triggers |= build["triggers"]
        blocks_sight = bool(tables["areas"]) and rules.line_of_sight == "blocked"
        hides = any(each["features"] & (Feature.IS_UNSEEN | Feature.IS_BLIND) for each in tables["conditions"])
        rolled = self.formulas.scope(None).knowing(margin=given("margin"))
        usual = rules.hits_if == "margin >= 0" or rules.to_hit == "automatic"
        self.rows.header = {
            "attribute_count": len(rules.attributes),
            "fixed_zone_count": len(tables["fixed_zones"]),
            "has_immunity": any(each["immune"] for each in tables["conditions"] + tables["builds"]),
            "blocks_sight": blocks_sight,
            "limits_sight": blocks_sight or hides,
            "fighter_count": len(tables["entrants"]),
            "party_count": sum(entrant.side == 0 for entrant in self.lineup.entrants),
            "area_count": len(tables["areas"]),
            "object_count": len(tables["objects"]),
            "channel_count": max(self.contents.modified, default=0) + 1,
            "triggers": triggers,
            "bounds": self.arena._asdict(),
            "natural_conditions": self.contents.natural_conditions,
            "starters": [
                sum(each.side == side and not each.summoned for each in self.lineup.entrants) for side in (0, 1)
            ],
            "rules": {
                "clash_tie": ClashTie[rules.clash_tie.upper()],
                "to_hit": ToHit[rules.to_hit.upper()],
                "over_time_ignores": Ignores[rules.over_time_ignores.upper()],
                "self_damage_ignores": Ignores[rules.self_damage_ignores.upper()],
                "morale_limit": rules.morale_limit,
                "minimum_damage": rules.minimum_damage,
                "max_rounds": rules.max_rounds,
                "reactions_per_round": UNLIMITED if reactions == "unlimited" else reactions,
                "activation_limit": rules.activation_limit,
                "climb_stamina": rules.climb_stamina,
                "climb_ticks": ticks(rules.climb_seconds),
                "fall_condition": self.contents.conditions.get(("conditions", rules.fall_condition or ""), NOTHING),
                "flat_advantage": not rules.advantage_stacks,
                "hits_if": NOTHING if usual else self.formulas.pack(rolled, rules.hits_if, ("rules", "hits_if")),
                "melee_range": rules.melee_range,
                "pooled_advantage": rules.advantage == "pooled",
                "speed_breaks_ties": rules.initiative_tie == "speed",
            },
        }


def _by_channel(amounts: dict[int, int]) -> list[int]:
    return [amounts.get(channel, 0) for channel in range(max(amounts, default=-1) + 1)]


def entrant_row(lineup: Lineup, entrant: Entrant) -> dict[str, Any]:
    face_x, face_y = facing(lineup, entrant)
    return {
        "side": entrant.side,
        "x": entrant.x,
        "y": entrant.y,
        "face_x": face_x,
        "face_y": face_y,
        "surprised": lineup.encounter.surprised == SIDES[entrant.side],
        "summoned": entrant.summoned,
        "keys": _keys(f"{entrant.side} {entrant.ordinal} {entrant.sheet.name}"),
    }


def summary_of(actions: list[dict[str, Any]], terrain: bool) -> dict[str, int]:
    """The fields of a build that follow from its actions."""
    triggers = {action["trigger"] for action in actions} - (set() if terrain else {Trigger.HELP_REQUESTED})
    durations = [1 if action["may_outlast"] else action["ticks"] for action in actions if action.get("is_action")]
    return {
        "triggers": sum(triggers),
        "shortest": min(durations, default=0),
        "has_anytime": any(action.get("anytime") for action in actions),
        "has_limited": any(action["limited"] for action in actions),
        "overlaps": any(action.get("multitask") or action.get("halt") for action in actions),
        "waits": any(action["multitask_after"] for action in actions),
    }


@lru_cache(CACHE_SIZE)
def _keys(identity: str) -> list[int]:
    texts = (f"{purpose.value} {identity}".encode() for purpose in Purpose)
    return [int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()) for text in texts]
