"""Small, valid and awkward games, for the auditor to hold against the rules.

One builder serves both Hypothesis, which can shrink a failure, and a plain seed, which always gives the same game.
The first option of each choice is the plainest, so that shrinking leads somewhere readable.
"""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from generated_battlefields import Battlefield
from hypothesis import strategies as st
from made_up_play import without_practice

import sim

ENCOUNTER = "scene"
ATTRIBUTES = ("strength", "dexterity", "speed", "essence", "mind")
TRIGGERS = ("targeted", "ally_targeted", "enemy_activates", "enemy_leaves", "damaged", "ally_down", "help_requested")
MOMENTS = ("combat_start", "turn_start", "turn_end", "on_hit", "on_damaged", "on_health", "on_down")
AGENTS = ("random", "tactical", "scripted", "random,tactical", "scripted,random", "casual")
SEARCH = "search:16"
CONDITIONS = ("c0", "c1", "c2")
WEAPONS = ("w0", "w1")
KINDS = ("damage", "damage", "damage", "apply", "apply", "heal", "stamina", "morale", "seconds", "remove")
KINDS += ("interrupt", "push", "dash", "check", "clash", "save", "summon", "revive")
BRANCHING = ("check", "clash", "save")
TERRAINS = (
    [],
    [{"x": [6, 40], "y": [-40, 40], "height": 10}],
    [{"x": [6, 10], "y": [-40, 40], "height": -20}],
    [{"x": [-2, 7], "y": [-9, 9], "height": 25}],
    [{"x": [3, 40], "y": [-40, 40], "height": 4}, {"x": [-30, -3], "y": [-40, 40], "height": -12}],
    [{"x": [2, 30], "y": [-30, 30], "height": 14}, {"x": [8, 12], "y": [-4, 4], "height": 30}],
)
FLEEING = ("health_percent < 60", "round > 1", "has(c0) or health < max_health", "1d{0,0,1}")

# In some games these take the place of plain dice, under the same keys.
OTHER_DICE = {
    ("damage", "1d6"): ("2d{0,1,5}", "let r = 1d4 in if(r == 4, 2d6, 1d6max4)", "4d6cs>=3cf<=1"),
    ("damage", "1d4"): ("1d{-1,2,4}", "1d4min3"),
    ("damage", "1d8 + 1d4"): ("1d8min3max6 + 1d{1,1,3,4}", "let r = 1d3 in r * r"),
    ("damage", "3d4 adv 1"): ("3d4min2 adv 1", "3d{0,2,2,5} adv 1"),
    ("heal", "1d6"): ("let a = 1d3 in let b = 1d{1,2} in a * b * a", "3d4max2"),
    ("check", "1d4 + 8 + bonus(stat) + morale"): ("2d{-1,0,1,3} + 8 + bonus(stat)", "1d20min8 + bonus(stat)"),
}


@dataclass
class Case:
    tables: dict
    agent: str
    seed: int

    def load(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "game.toml")
            path.write_text("format = 1\n")
            return sim.load(path, set=self.tables)

    def replay(self, game, fight):
        with without_practice():
            return sim.replay(game, ENCOUNTER, fight=fight, seed=self.seed, agent=self.agent).rows("events")

    def batch(self, game, fights):
        with without_practice():
            return sim.fight(game, ENCOUNTER, fights=fights, seed=self.seed, agent=self.agent, workers=1)


@st.composite
def cases(draw):
    return Builder(lambda count: draw(st.integers(0, count - 1))).case()


def seeded_case(seed):
    return Builder(random.Random(seed).randrange).case()


class Builder:
    def __init__(self, below):
        self.below = below
        self.names, self.active, self.summons = [], [], ()

    def pick(self, *options):
        return options[self.below(len(options))]

    def one_in(self, count):
        return self.below(count) == count - 1

    def some(self, options, one_in=2):
        return [option for option in options if self.one_in(one_in)]

    def maybe(self, one_in, **choices):
        return {key: self.pick(*options) for key, options in choices.items() if self.one_in(one_in)}

    def case(self):
        self.names = [f"s{index}" for index in range(self.pick(2, 4, 6, 8))]
        self.summons = self.pick((), (), ("m",), ("m", "m:2"), ("m:2", "a"))
        skills = {name: self.skill() for name in self.names}
        self.active = [name for name in self.names if "passive" not in skills[name]]
        for base, name in zip(self.names[::2], self.names[1::2], strict=True):
            if self.one_in(8) and skills[base].get("tandem") == skills[name].get("tandem"):
                skills[name]["upgrades_from"] = base
        tables = {
            "rules": self.rules(),
            "weapons": {name: self.weapon() for name in WEAPONS},
            "armor": {"mail": self.armor()},
            # Labels must exist before a list may name them.
            "skills": skills | {"labels": {"tags": ["spell", "blade", "fire"], "target": "self"}},
            "conditions": {name: self.condition() for name in CONDITIONS},
            "items": {"rock": {"weight": self.pick(5, 1, 9), "notes": ""}, "anvil": {"weight": 55, "notes": ""}},
            "characters": {name: self.character(skills) for name in "abcm"},
            "encounters": {ENCOUNTER: self.encounter()},
        }
        encounter = tables["encounters"][ENCOUNTER]
        crowd = len(encounter["foes"][-1]["who"]) > 1
        few = len(encounter["party"] + encounter["foes"]) <= 4 and not crowd
        agent = SEARCH if self.one_in(20) and few else self.pick(*AGENTS, "random")
        if crowd or agent == SEARCH:
            tables["rules"] |= {"max_rounds": 1, "activation_limit": 2}  # crowds and searches are slow enough
        seed = self.below(100)
        tables = self.with_other_dice(tables) if self.one_in(3) else tables
        self.end_the_ground(tables, crowd)
        for character in tables["characters"].values() if self.one_in(4) else ():
            character |= self.maybe(2, flee_if=FLEEING)
        if self.one_in(2) and not crowd:
            Battlefield(self, tables).add()
        return Case(tables, agent, seed)

    def end_the_ground(self, tables, crowd):
        """The narrowest bounds just hold every start and object, and cut through some of the terrains."""
        tables["rules"] |= self.maybe(3, arena_margin=("unlimited", 0, 3))
        encounter = tables["encounters"][ENCOUNTER]
        if self.one_in(4) and not crowd:
            right, side = max(11, encounter["distance"]) + self.pick(0, 1, 6), self.pick(7.5, 9, 20)
            encounter["bounds"] = {"x": [self.pick(0, -2, -8), right], "y": [-side, side]}

    def with_other_dice(self, value, key=None):
        if isinstance(value, dict):
            return {name: self.with_other_dice(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self.with_other_dice(each) for each in value]
        return self.pick(*OTHER_DICE[key, value]) if (key, value) in OTHER_DICE else value

    def rules(self):
        return {
            "max_rounds": self.pick(2, 1, 3, 5),
            # Free skills run to the limit in every turn, and the default would make most logs nothing else.
            "activation_limit": self.pick(6, 1, 2, 3, 4, 12, 6, 12, 30),
            "to_hit": self.pick("automatic", "check", "clash"),
            "clash_tie": self.pick("fails", "succeeds", "reroll"),
            "advantage": self.pick("paired", "pooled"),
            "over_time_ignores": self.pick("armor", "defense"),
            "self_damage_ignores": self.pick("defense", "armor", "nothing"),
            "reactions_per_round": self.pick("unlimited", "unlimited", 2, 1, "unlimited", 0),
            "summon_limit": self.pick(2, 1, 3),
            "initiative_tie": self.pick("random", "speed"),
        } | self.maybe(
            4,
            minimum_damage=(1, 3),
            morale_limit=(1, 0),
            initiative=("1d2", "7", "1d3 + bonus(speed)"),
            check=("1d4 + 8 + bonus(stat) + morale",),
            starting_stamina=("max_stamina / 3", "0"),
            stamina_regain=("7", "1d6 + 3"),
            turn_seconds=(2, 1.5, 4),
            ledge_dc=("10",),
        )

    def labels(self):
        labels = ("attack", "spell", "blade", "fire", "move", "push", "*", *self.names)
        return [self.pick(*labels) for _ in range(self.pick(1, 2))]

    def area(self, around=("self", "previous", "target")):
        options = self.maybe(2, around=around, hits=("enemies", "all", "allies"))
        return {"radius": self.pick(6, 15, 0, 30)} | options | self.maybe(3, max_targets=("2", "1", "1 + has(c0)"))

    def weapon(self):
        return {
            "damage": self.pick("4", "1d6", "2d4 + bonus(strength)", "1d8 + 1d4", "0", "12", "3 + natural / 10"),
            "stamina": self.pick(5, 0, 9),
            "seconds": self.pick(1, 0.5, 1.5, 0, 3),
        } | self.maybe(
            3,
            range=(30, 10),
            penetration=("2", "5"),
            weight=(3, 14, 40),
            attribute=("dexterity",),
            tags=(["blade"],),
            on_hit=(self.effects(),),
        )

    def modifiers(self):
        modify = self.maybe(
            5,
            defense=(2, -3, "bonus(mind)", "defense"),
            damage=(2, -2, "1d4", "target.has(c0) + nth"),
            check=(2, -3, "1d4"),
            save=(4, "1d6"),
            stamina_cost=(-2, 3, -20),
            penetration=(2,),
            strength=(3, -2, "dexterity / 2"),
            speed=(4, -3, -20),
            mind=(6,),
            turn_seconds=(1, -1, 0.5, -4),
        )
        advantage = self.maybe(4, check=(1, -1, 2), damage=(1, -1, 3), initiative=(1, -1))
        advantage |= self.maybe(6, save=(1, -1), against_me=(-1, 1))
        if advantage and min(advantage.values()) > 0 and self.one_in(3):
            advantage["optional"] = True
        changes = ("amount / 2", "0", "amount * 2", "amount - 3", "min(amount, distance)")
        incoming = self.maybe(8, **dict.fromkeys(("fire", "*", "blade", "attack", "s0"), changes))
        return {"modify": modify, "advantage": advantage, "incoming": incoming}

    def armor(self):
        return {"defense": self.pick(2, 5, -2), "weight": 10} | (self.modifiers() if self.one_in(3) else {})

    def condition(self):
        condition = self.modifiers() | {moment: self.effects() for moment in self.some(MOMENTS, 3)}
        for effect in condition.get("on_health", ()):
            effect["below"] = self.pick(50, 100, 80)
        if self.one_in(3):
            condition["modify"].pop("turn_seconds", None)
            condition["advantage"].pop("initiative", None)
            condition["only"] = self.labels()
        if self.active and self.one_in(4):
            condition["grants"] = [self.pick(*self.active)]
        ends = ("source.health == 0 or distance > 5", "health_percent < 60", "round > 1", "has(c1)")
        condition |= self.maybe(5, absorb=("5", "1d6", "source.essence"), must_target=("source",), ends_if=ends)
        return condition | self.maybe(5, forbid=(self.labels(),)) | {"stacks": self.pick(1, 2, 3)}

    def effects(self, kinds=KINDS, words=(), depth=0):
        return [self.effect(kinds, words, depth) for _ in range(self.pick(1, 1, 2, 3 - depth))]

    def effect(self, kinds, words, depth):
        barred = BRANCHING * (depth >= 2) + ("summon",) * (not self.summons)
        kind = self.pick(*(kind for kind in kinds if kind not in barred))
        effect = {kind: self.pick(*self.subjects(kind, words))}
        if kind == "damage":
            effect |= self.maybe(5, penetration=("1", "4"), advantage=("1", "-1", "3"), over_time=(True,))
            effect |= self.maybe(3, tags=(["fire"],))
        elif kind == "apply":
            lasts = [{"until": moment} for moment in ("turn_start", "turn_end", "used")]
            effect |= self.pick({}, {"turns": "1"}, {"turns": "2"}, *lasts)
        elif kind in BRANCHING:
            against = ATTRIBUTES if kind == "clash" else ("10", "target.rating(dexterity)", "distance")
            effect |= {"against": self.pick(*against)} | self.maybe(4, advantage=("1", "-2"))
            effect |= self.branches(kinds, words, depth)
        if kind in ("damage", "apply", "push", "stamina") and self.one_in(5) and "margin" not in effect[kind]:
            saved = self.pick("none", "full", *["half"] * 3 * (kind == "damage"))
            effect |= {"save": self.pick(*ATTRIBUTES), "against": self.pick("11", "rating(essence)"), "saved": saved}
            effect |= self.branches(kinds, words, depth) if depth < 2 and self.one_in(4) else {}
        tests = ("target.health_percent < 70", "not target.has(c0)", "has(c1)", "round > 1", "distance <= 5")
        effect |= self.maybe(6, to=("self",), times=("2", "0", "3", "1 + has(c0)"), **{"if": (*tests, "natural > 9")})
        if kind not in ("foil", "redirect", "dash") and self.one_in(1 if kind == "revive" and "weapon" in words else 7):
            effect |= self.area(("self", "target")) if "to" in effect else self.area()
        return effect

    def branches(self, kinds, words, depth):
        branches = self.pick(["success"], ["failure"], ["success", "failure"])
        return {branch: self.effects(kinds, (*words, "margin"), depth + 1) for branch in branches}

    def subjects(self, kind, words):
        extra = {"weapon": ("weapon", "weapon", "weapon + 1d4"), "margin": ("abs(margin)", "margin")}
        amounts = ["12 / nth", "1 + dealt / 2", *(amount for word in words for amount in extra[word])]
        return {
            "damage": ("3", "1d6", "9", "2d6 + bonus(essence)", "0", "3d4 adv 1", "target.health / 2", *amounts),
            "heal": ("4", "1d6", "max_health", "dealt"),
            "summon": self.summons,
            "revive": ("5", "1d6", "999", "0"),
            "save": ATTRIBUTES,
            "stamina": ("5", "-8", "1d4", "-99"),
            "morale": ("1", "-1", "5", "-5"),
            "seconds": (0.5, 1, -0.5, -2),
            "apply": (*CONDITIONS, *CONDITIONS, "toppled"),
            "remove": (*CONDITIONS, "toppled"),
            "push": ("5", "12", "-10", "1d6"),
            "dash": ("10", "-8", "3"),
            "check": ATTRIBUTES,
            "clash": ATTRIBUTES,
        }.get(kind, (True,))

    def skill(self):
        role = self.pick("action", "reaction", "action", "reaction", "tandem", "anytime", "passive", "reaction")
        if role == "passive":
            return {"passive": self.pick(*CONDITIONS), "stamina": 0}
        skill = {
            "stamina": self.pick(3, 0, 1, 8, "weapon"),
            "seconds": self.pick(1, 0, 0.5, 0.5, 0.05, 2, "weapon"),
            "range": self.pick(40, "melee", 40, 12, "weapon"),
            "target": self.pick("enemy", "enemy", "enemy", "ally", "self", "other_ally"),
            "tags": self.some(("attack", "spell"), 3),
        }
        kinds = KINDS
        if role == "tandem":
            skill |= {"tandem": True, "seconds": self.pick(0, 0.5)} | self.maybe(3, hosts=(self.labels(),))
        elif role == "anytime":
            skill["anytime"] = True
        elif role == "reaction":
            skill["reaction"] = self.pick(*TRIGGERS, "targeted")
            skill |= self.maybe(6, against=(self.labels(),), also_action=(True,), anytime=(True,))
            kinds += ("foil",) * 4 + ("redirect",) * 12 * (skill["reaction"] == "ally_targeted")
        skill["effects"] = self.effects(kinds, ("weapon",))
        mourns = skill.get("reaction") == "ally_down" and "ally" in skill["target"]
        if mourns or (role in ("action", "anytime") and self.one_in(8)):
            skill["target"] = "fallen_ally"
            skill["effects"].insert(self.pick(0, 1), {"revive": self.pick(*self.subjects("revive", ()))})
        if role != "tandem" and self.one_in(6):
            skill |= self.unusual()
        if role == "tandem" and self.one_in(2):
            skill["effects"].append({"extra_damage": self.pick("2", "1d6")})
        after = {"multitask_after": 0.5}
        skill |= self.pick({}, {}, {"multitask": True}, after, {"multitask": True, "pause": True}, {}, after)
        if "multitask_after" in skill and self.one_in(4):
            skill["pause"] = True
        skill |= self.maybe(5, halt=(True,), focus=(True,), cooldown=(1, 2), uses=(1, 2, 0))
        if role != "tandem" and "move" not in skill["effects"][0] and self.one_in(4):
            skill |= self.area()
            if self.one_in(3):
                del skill["range"]
        if skill.get("focus") and self.one_in(2):
            skill["seconds"] = self.pick(4, 2.5, 7)
        usable_if = ("not has(c0)", "target.health_percent < 100", "round > 1")
        return skill | self.maybe(10, usable_if=usable_if, attribute=("mind",), weight_limit=("one_hand", "two_hand"))

    def unusual(self):
        """Moves and throws have rules of their own, which the modifiers must not upset."""
        if self.one_in(2):
            return {"effects": [{"move": self.pick("move_feet", "25")}], "tags": []}
        hurts = [{"damage": "weight"}, {"damage": "3", "to": "thrown"}]
        return {"throws": True, "weight_limit": "one_hand", "effects": hurts}

    def character(self, skills):
        known = [name for name in self.names if not self.one_in(4)]
        known = [name for name in known if skills[name].get("upgrades_from") in (None, *known)]
        character = {name: self.pick(5, 2, 9) for name in ATTRIBUTES} | {
            "npc": True,
            "health": self.pick(30, 12, 60, 1, 20),
            "stamina": self.pick(40, 15, 99),
            "body_weight": self.pick(160, 6, 60, 400),
            "skills": known,
            "weapons": self.pick(["w0"], ["w1"], ["w0", "w1"], []),
            "armor": self.some(["mail"]),
        }
        character |= self.maybe(4, defense=(1, -1), morale=(1, -1), carries=(["rock:2"], ["anvil", "rock"]))
        if self.one_in(4):
            # Only a player's character has weight limits, and a carry limit just over its load makes it drop its bag.
            character |= {"npc": False, "level": 4, "bag": ["rock"], "carry_limit": "200"}
            if self.one_in(2):
                character |= {"weapons": [], "armor": [], "carries": [], "carry_limit": "9"}
        if self.one_in(3):
            character["priority"] = self.priority(skills, known)
        return character

    def priority(self, skills, known):
        tandems = [name for name in known if skills[name].get("tandem")]
        usable = [name for name in known if name not in tandems and "passive" not in skills[name]]
        entries = []
        for name in [*usable, *self.some(("push", "throw", "help", "stand", "jump"), 3), "attack", "move"]:
            entry = {"use": name} | self.maybe(4, on=("weakest", "strongest", "random", "self"), keep=(True,))
            entry |= self.maybe(6, **{"if": ("health_percent < 80", "round > 1")})
            entry |= self.maybe(3, **{"with": (tandems[:2],)})
            if name == "move":
                entry |= self.maybe(4, away=(True,))
            if name == "throw":
                entry |= self.maybe(2, creature=("enemy", "ally"))
            entries.insert(self.pick(len(entries), 0), entry)
        return entries

    def encounter(self):
        def side():
            count = self.pick(1, 2, 2, 3, 4)
            spots = ([0, 0], [4, 0], [5.5, 3], [11, -2])
            return [{"who": self.pick(*"abc")} | self.maybe(6, at=spots) for _ in range(count)]

        encounter = {"party": side(), "foes": side(), "distance": self.pick(5, 4, 0, 12, 25)}
        if self.one_in(25):
            encounter["foes"].append({"who": f"a:{self.pick(6, 14, 6, 14, 14 if self.summons else 56)}"})
        if self.one_in(3):
            encounter["objects"] = [{"item": "rock", "at": [1, 1]}, {"item": "anvil", "at": [4, -1], "push_dc": 5}]
        return encounter | {"terrain": self.pick([], [], *TERRAINS)} | self.maybe(4, surprised=("party", "foes"))
