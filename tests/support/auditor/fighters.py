"""The auditor's own picture of a fighter, built from the game's data."""

from collections import Counter
from dataclasses import dataclass, field

from auditor import sight
from auditor.formulas import evaluate, names
from auditor.ground import bearing, within
from auditor.log import ticks


@dataclass(eq=False)
class Borne:
    """A condition on a fighter."""

    name: str
    data: object
    applier: object
    credit: tuple  # the skill that applied it, as (its owner, its name)
    began: int
    applied: int = 0  # stacks from effects
    zoned: int = 0  # and the zones of it that the bearer is in
    sustainer: object = None
    until: str = "fight_ends"
    turns: int = 0  # the number of the bearer's turn in which it runs out
    innate: int = 0  # stacks from passive skills
    innate_credit: tuple = None
    ward: int = 0
    crossed: set = field(default_factory=set)  # the entries of on_health that have run

    @property
    def stacks(self):
        return min(self.data.stacks, self.innate + self.applied + self.zoned)


# With `only`, these parts apply against others' use of the listed skills. The rest apply to the bearer's own.
_GUARDS = ("defense", "save", "against_me", "incoming", "absorb", "on_damaged")


class Fighter:
    def __init__(self, fight, character, label, side):
        self.fight, self.character, self.label, self.side = fight, character, label, side
        self.own = character.model_extra
        self.summoned, self.place, self.initiative = False, None, None
        self.activated, self.damage_by_skill, self.limited, self.totals = Counter(), Counter(), Counter(), Counter()
        self.turns = self.turns_ended = self.activations = self.reactions = 0
        self.refresh()

    def refresh(self):
        """Resets everything but the totals, since a summoned fighter may take the slot of one that fell."""
        data, character = self.fight.data, self.character
        self.conditions, self.fled, self.dismissed = {}, False, False
        self.sustainer = self.sustained_use = None
        self.shaken = False  # what it sustains is about to end
        self.resources = {name: self.start_of(name) for name in data.resources}
        self.spot = self.facing = self.watching = None
        self.facing_known = True
        self.morale = max(-data.rules.morale_limit, min(data.rules.morale_limit, character.morale))
        self.max_health, self.max_stamina = self.rule("health", True), self.rule("stamina", True)
        self.health, self.stamina = self.max_health, 0
        self.armor = [data.armor[name] for name in character.armor]

        learned = [name for name, skill in data.skills.items() if skill.combat_action] + character.skills
        replaced = {data.skills[name].upgrades_from for name in learned}
        self.known = [name for name in learned if name not in replaced]
        heaviest = self.rule("two_hand_limit", True)
        self.weapons = [name for name in character.weapons if character.npc or data.weapons[name].weight <= heaviest]
        self.weapons = self.weapons or [data.rules.unarmed_weapon]
        self.carries, self.bag = _items(character.carries), _items(character.bag)
        if not character.npc and self.load() > self.rule("carry_limit", True):
            self.bag.clear()

        self.banked_ticks = 0
        self.ready_after = Counter()  # the number of the own turn at whose end a skill's cooldown is over
        self.uses = Counter()

    def enter(self):
        fight = self.fight
        for skill in self.known:
            if name := fight.data.skills[skill].passive:
                borne = Borne(name, fight.data.conditions[name], self, (self, skill), next(fight.serial))
                borne = self.conditions.setdefault(name, borne)
                borne.credit = (self, skill)
                borne.innate, borne.innate_credit = min(borne.data.stacks, borne.innate + 1), borne.credit
        self.stamina = min(self.max_stamina, self.rule("starting_stamina"))

    @property
    def skills(self):
        return self.known + [name for borne in self.conditions.values() for name in borne.data.grants]

    def taunter(self):
        taunts = [borne for borne in self.conditions.values() if borne.data.must_target and borne.applier.standing]
        taunts = [borne for borne in taunts if borne.applier.side != self.side]
        return max(taunts, key=lambda borne: borne.began).applier if taunts else None

    @property
    def standing(self):
        return self.health > 0 and not self.fled

    @property
    def fallen(self):
        return self.health == 0 and not self.dismissed

    @property
    def sustains(self):
        fight = self.fight
        return any(zone.sustained and zone.maker is self for zone in fight.zones) or any(
            (other.sustainer is self and other.standing)
            or any(borne.sustainer is self for borne in other.conditions.values())
            for other in fight.fighters
        )

    @property
    def opposite(self):
        """The other fighter in the roll or the damage at hand."""
        one, other = self.fight.dealing or (self, self)
        return other if one is self else one

    def is_immune(self, name):
        return name in self.character.immune or any(name in borne.data.immune for borne in self.conditions.values())

    def count_near(self, feet, allies):
        others = [one for one in self.fight.fighters if one is not self and (one.side == self.side) == allies]
        return sum(one.standing and within(self.spot, one.spot, feet) for one in others)

    def most_of(self, name):
        return evaluate(self.character.resources.get(name, self.fight.data.resources[name].max), self, plain=True)

    def start_of(self, name):
        start = self.fight.data.resources[name].start
        return self.most_of(name) if start is None else min(self.most_of(name), evaluate(start, self, plain=True))

    def heading(self):
        """The way that it faces, or None after a Move that may have bent."""
        way = self.watching and bearing(self.spot, self.watching.spot)
        return way or (self.facing if self.facing_known else None)

    def load(self):
        data = self.fight.data
        gear = [data.weapons[name] for name in self.character.weapons] + self.armor
        return sum(thing.weight for thing in gear + [data.items[name] for name in (self.carries + self.bag).elements()])

    def stacks(self, name):
        return self.conditions[name].stacks if name in self.conditions else 0

    def holds(self, entry, key):
        """Whether `only` and `versus` let that part of a condition count just now."""
        if getattr(entry, "versus", None):
            applier = next(borne.applier for borne in self.conditions.values() if borne.data is entry)
            if applier is self or applier is not self.opposite:
                return False
        user, labels = self.fight.using
        only = getattr(entry, "only", None)
        return not only or (bool(labels.intersection(only)) and (key in _GUARDS) != (user is self))

    def modifiers(self, key):
        """Armor, and each condition once for every stack, with whoever it comes from."""
        held = [borne for borne in self.conditions.values() if self.holds(borne.data, key)]
        return [(armor, self) for armor in self.armor] + [
            (borne.data, borne.applier) for borne in held for _ in range(borne.stacks)
        ]

    def modified(self, key, target=None, **words):
        entries = [(entry.modify[key], source) for entry, source in self.modifiers(key) if key in entry.modify]
        return sum(self.read(formula, key, source, target, **words) for formula, source in entries)

    def edges(self, kind):
        """The advantage from each stack of each condition, with that condition."""
        return [(self.read(getattr(each.advantage, kind), kind, source), each) for each, source in self.modifiers(kind)]

    def read(self, formula, key, source, target=None, **words):
        """A formula of one of its conditions. In those that guard it, `cover` is its own."""
        target = target or self.opposite
        if key in _GUARDS and names(formula, "cover"):
            words["cover"] = sight.cover(self, target)
        return evaluate(formula, self, target, True, source, **words)

    def turn_ticks(self):
        spans = [entry.modify.get("turn_seconds", 0) for entry, _ in self.modifiers("turn_seconds")]
        return sum(ticks(float(span)) for span in [self.fight.rules.turn_seconds, *spans])

    def worn_defense(self):
        return self.character.defense + sum(armor.defense for armor in self.armor)

    def armor_defense(self):
        formulas = [armor.modify.get("defense", 0) for armor in self.armor]
        return self.worn_defense() + sum(evaluate(formula, self, plain=True) for formula in formulas)

    def shed(self, name):
        """Ends a condition, but for the stacks that passive skills and zones give."""
        borne = self.conditions[name]
        borne.applied, borne.until, borne.sustainer = 0, "fight_ends", None
        borne.applier, borne.credit = self, borne.innate_credit
        for zone in self.fight.zones:
            if zone.condition == name and self in zone.inside:
                borne.applier, borne.credit = zone.maker or self, zone.credit
        if not borne.stacks:
            del self.conditions[name]

    def rule(self, name, plain=False, **words):
        return evaluate(self.own.get(name, getattr(self.fight.rules, name)), self, plain=plain, **words)

    def fact(self, name, plain=False, other=None):
        fight = self.fight
        if name in fight.data.derived:
            formula = self.own.get(name, fight.data.derived[name].formula)
            return evaluate(formula, self, other, plain) + (0 if plain else self.modified(name))
        if name.removeprefix("max_") in fight.data.resources:
            return self.resources[name] if name in self.resources else self.most_of(name.removeprefix("max_"))
        if name == "move_feet" and not plain:
            return max(0, self.rule(name) + self.modified(name))
        if name in fight.rules.attributes:
            return self.own.get(name, fight.rules.ordinary_stat) + (0 if plain else self.modified(name))
        if name == "defense":
            return self.worn_defense() + (0 if plain else self.modified(name))
        if name in ("health", "health_percent") and self.fled:
            return 0
        if name in ("health", "stamina", "max_health", "max_stamina", "morale"):
            return getattr(self, name)
        if name in ("level", "height", "body_weight"):
            return int(getattr(self.character, name))
        if name == "health_percent":
            return 100 * self.health // self.max_health
        if name == "at_ledge":
            return int(fight.ground.ledge_near(self.spot, fight.rules.melee_range, self.rule("lift_feet")))
        if name == "round":
            return fight.round
        return fight.data.constants[name] if name in fight.data.constants else self.rule(name, plain)


def _items(texts):
    return Counter({name: int(count or 1) for name, _, count in (text.partition(":") for text in texts)})
