"""Adds resources, zones, shapes, sight, sustaining and derived values to a generated game."""

import re

RESOURCES = ("r0", "r1")
TRIGGERED = ("on_miss", "on_kill", "on_enter")
WALLS = (
    [{"x": [2, 3], "y": [-4, 1], "height": 20}],
    [{"x": [2.5, 3], "y": [-9, 9], "height": 5}, {"x": [7, 9], "y": [2, 6], "height": 9}],
)
RECTANGLES = (
    {"x": [-3, 2], "y": [-6, 6]},
    {"x": [6, 9], "y": [-20, 20]},
    {"x": [9, 14], "y": [-3, 3]},
    {"x": [-9, -6], "y": [-20, 20]},
)
# A condition with `versus` keeps only these, since the auditor does not know whom other values are read against.
_BETWEEN_TWO = ("defense", "damage", "penetration", "check", "save", "guard")


class Battlefield:
    def __init__(self, builder, tables):
        self.builder, self.tables, self.conditions = builder, tables, tuple(tables["conditions"])
        self.pick, self.one_in, self.maybe = builder.pick, builder.one_in, builder.maybe

    def add(self):
        tables = self.tables
        tables["resources"] = {name: self.resource() for name in RESOURCES}
        tables["derived"] = {
            "guard": {"formula": self.pick("11", "9 + bonus(dexterity)"), "notes": ""},
            "knack": {"formula": "mind + guard / 5", "notes": ""},
            "edge": {"formula": "2 + knack / 3 - target.morale", "notes": ""},
        }
        tables["rules"] |= self.maybe(
            3,
            advantage_stacks=(False,),
            to_hit=("check",),
            line_of_sight=("ignored",),
            hits_if=("natural > 17 or (natural > 3 and margin >= 0)", "margin > 2"),
        )
        tables["rules"] |= self.maybe(2, to_hit_dc=("target.guard", "target.guard + 3 * cover"))
        for weapon in tables["weapons"].values():
            weapon |= self.maybe(4, attribute=("knack",))
        for condition in tables["conditions"].values():
            self.condition(condition)
        for name in self.builder.active:
            self.skill(tables["skills"][name])
        # Everyone has this skill, so every fight keeps count of both resources.
        tables["skills"]["stand"] = {"costs": dict.fromkeys(RESOURCES, 0)}
        for character in tables["characters"].values():
            character |= self.maybe(4, resources=({"r0": "0"}, {"r1": "6"}), guard=("14",), height=(3, 9))
            character |= self.maybe(5, immune=([self.pick(*self.conditions, "toppled")],))
        (encounter,) = tables["encounters"].values()
        encounter |= self.maybe(4, terrain=WALLS)
        if not self.builder.summons:  # an encounter's zone may not lead to one
            kinds = (*self.conditions, "toppled")
            encounter["zones"] = [area | {"condition": self.pick(*kinds)} for area in self.builder.some(RECTANGLES)]

    def resource(self):
        options = {"start": ("0", "1"), "regain": ("1", "1d3", "-1"), "refill": ("turn", "round", "long_rest")}
        return {"max": self.pick("3", "1", "essence"), "notes": ""} | self.maybe(2, **options)

    def condition(self, condition):
        for moment in ("combat_start", "turn_start", "turn_end", "on_hit", "on_damaged", "on_down"):
            if moment in condition:
                self.effects(condition[moment], zones=self.one_in(3))
        condition |= {
            moment: self.effects(self.builder.effects(), zones=False) for moment in self.builder.some(TRIGGERED)
        }
        # Without a bound, some would move a fighter out of a zone and into it again for ever.
        moves = [each for each in condition.get("on_enter", ()) if re.search("push|dash|teleport", str(each))]
        for effect in moves:
            effect["if"] = "r1 > 0"
        if moves:
            condition["on_enter"].insert(0, {"gain": "r1", "amount": "-2", "to": "self"})
        modify, advantage = condition["modify"], condition["advantage"]
        modify |= self.maybe(4, guard=(5, -2, "source.mind / 2"), move_feet=(-4, 5, -30))
        modify |= self.maybe(8, defense=("2 * cover", "target.r0"), check=("allies_within(6)", "cover - 1"))
        if not advantage.get("optional"):
            advantage |= self.maybe(8, check=("target.enemies_within(5) - 1",), against_me=("-cover", "distance > 5"))
        condition |= self.maybe(7, unseen=(True,), blind=(True,), immune=([self.pick(*self.conditions)],))
        if self.one_in(4):
            condition |= {"versus": "source", "modify": {key: modify[key] for key in _BETWEEN_TWO if key in modify}}
            advantage.pop("initiative", None)

    def skill(self, skill):
        costs = ({"r0": 1}, {"r0": [1, 3]}, {"r1": "r1"}, {"r1": "1 + has(c0)"}, {"r0": 1, "r1": [1, 2]})
        skill |= self.maybe(2, costs=costs)
        if skill.get("reaction") not in (None, "ally_targeted", "ally_down") and self.one_in(2):
            skill |= {"reaction": "hit"} | self.maybe(4, usable_if=("margin < 6",))
            if self.one_in(2):
                self.raise_the_guard(skill)
        if "radius" in skill and skill["target"] != "self" and self.one_in(2):
            self.reshape(skill)
        if "costs" in skill and "radius" in skill and self.one_in(2):
            skill["max_targets"] = "spent"
        if not any("move" in effect for effect in skill["effects"]):
            self.effects(skill["effects"], zones=True, words=("2 * spent",) * 3 * ("costs" in skill))

    def raise_the_guard(self, skill):
        name = self.pick(*self.conditions)
        skill["effects"].append({"apply": name, "to": "self", "until": "used"})
        self.tables["conditions"][name]["modify"]["guard"] = 5
        self.tables["rules"] |= {"to_hit": "check", "to_hit_dc": "target.guard + 3 * cover"}

    def reshape(self, area):
        feet = area.pop("radius")
        area.pop("around", None)
        area |= self.pick({"cone": feet}, {"line": feet}, {"cone": feet, "angle": 170}, {"line": feet, "width": 11})

    def effects(self, effects, zones, words=()):
        """Lists that zones or hits set off make no zones, or some games would pass the limits."""
        for effect in effects:
            for branch in ("success", "failure"):
                if branch in effect:
                    self.effects(effect[branch], zones, words)
            if "apply" in effect or "summon" in effect:
                effect |= self.maybe(2, sustain=(True,))
            elif "dash" in effect and self.one_in(2):
                effect["teleport"] = effect.pop("dash")
            elif "damage" in effect:
                effect |= self.maybe(4, damage=("edge + target.edge", "r0 + target.max_r1", "5 - 3 * cover", *words))
            if "radius" in effect and "to" not in effect and self.one_in(3):
                self.reshape(effect)
        if self.one_in(4):
            effects.append({"gain": self.pick(*RESOURCES), "amount": self.pick("2", "-1", "1d3")})
        if zones and self.one_in(3):
            zone = {"zone": self.pick(*self.conditions), "radius": self.pick(3, 6, 0, 12)}
            zone |= self.maybe(2, turns=("1", "2"))
            effects.append(
                zone | self.maybe(3, hits=("enemies", "allies"), follows=(True,), sustain=(True,), to=("self",))
            )
        return effects
