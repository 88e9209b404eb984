"""The exact odds of one attack with a weapon: whether it hits, and for how much."""

from statistics import median_low

import numpy as np

from sim.formulas.exact.distribution import Distribution
from sim.formulas.folding import as_plain_roll, combine
from sim.formulas.syntax.tree import ZERO, Live, Node, Number, walk
from sim.game.characters import shared_sheet
from sim.game.effect_lists import names_word
from sim.game.effect_summary import effect_summary
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.player_options import obtainable, player_builds
from sim.game.schema.effects import Effect
from sim.game.schema.values import as_formula
from sim.result import Row
from sim.simulation.dice import Odds
from sim.studies.common.probabilities.grids import GridCell
from sim.studies.common.probabilities.table_context import NoSuchTable, TableContext, lead, mapped
from sim.studies.table.action_tables import lone_hit, rolled

_MOST_HEALTH = 10_000
_JUST_THE_WEAPON = Effect.model_validate({"damage": "weapon"})
_NATURAL = Live("natural")
_OF_AN_ATTACK = ("check", "damage", "penetration", "defense")


def _attack_skill(game: Game, weapon: str) -> str | None:
    """The skill that attacks with the weapon: the one called attack, or else the first that is tagged so."""
    skills, tags = game.data.skills, {*game.data.weapons[weapon].tags}
    tagged = [name for name, each in skills.items() if "attack" in each.tags and effect_summary(each).names_weapon]
    names = ["attack"] * ("attack" in skills) + sorted(tagged, key=lambda name: not skills[name].combat_action)
    usable = (name for name in names if not skills[name].weapon_tags or tags.intersection(skills[name].weapon_tags))
    return next((name for name in usable if name == "attack" or not skills[name].reaction), None)


class PlainAttack:
    """One plain attack by a fighter with no gear and no skills, on another."""

    def __init__(self, context: TableContext) -> None:
        self.context, self.game, self.rules = context, context.game, context.game.rules
        game, stat, health = self.game, self.rules.ordinary_stat, None
        self.level = 1 if game.data.core else context.single("level", 1)
        if not game.data.core:  # its rules need not describe any ordinary fighter, so its characters are the guide
            sheets = {name: shared_sheet(game, name, each.level) for name, each in game.data.characters.items()}
            best = [max(sheets[name].attributes.values(), default=stat) for name in player_builds(game)]
            stat = median_low(best or [stat])
            health = median_low(sheet.value("health") for sheet in sheets.values()) if sheets else None
        self.stat, self.feet = context.single("stat", stat), context.axis("distance", [int(self.rules.melee_range)])[0]
        usual = health or context.odds(context.scope(context.fighter()).resolve_rule("health")).distribution.low
        self.health = context.single("health", usual)
        weapons = list(game.data.weapons) if game.data.core else _players_weapons(game)
        self.names = {weapon: name for weapon in weapons if (name := _attack_skill(game, weapon))}
        if not self.names:
            raise NoSuchTable("no skill that is called or tagged attack uses a weapon")
        self.skills = {weapon: game.data.skills[name] for weapon, name in self.names.items()}
        self.effects = {weapon: hit for weapon, skill in self.skills.items() if (hit := lone_hit(skill.effects))}
        self.rolling = [weapon for weapon, skill in self.skills.items() if "attack" in skill.tags]
        self.unsteady: list[str] = []  # the weapons whose damage depends on the target's health
        self._refuse_common_modifiers()

    @property
    def wielder(self) -> str:
        parts = [f"with stats of {self.stat}"] * bool(self.rules.attributes)
        return " ".join(parts + [f"at level {self.level}"] * (not self.game.data.core))

    def scope(self, defense: int = 0, natural: Node = _NATURAL) -> Scope:
        context = self.context
        user = context.fighter(**dict.fromkeys(self.rules.attributes, self.stat), level=self.level)
        self.target = context.fighter(defense=defense, health=self.health, max_health=self.health)
        words = {"distance": self.feet, "nth": 1, "dealt": 0}
        return context.scope(user, self.target, words).knowing(natural=natural)

    def _refuse_common_modifiers(self) -> None:
        """The tables know nothing of conditions, so one that every fighter bears must add nothing here."""
        data, scope = self.game.data, self.scope()
        scope.source = scope.user
        for name in filter(None, (data.skills[skill].passive for skill in self.game.combat_actions)):
            each, place = data.conditions[name], ("conditions", name)
            formulas = [value for key, value in each.modify.items() if key in (*self.game.stats, *_OF_AN_ATTACK)]
            formulas += [each.advantage.check, each.advantage.damage, each.advantage.against_me, each.absorb]
            if each.incoming or any(scope.resolve(as_formula(text), place) != ZERO for text in formulas):
                raise NoSuchTable(f"every fighter has the condition {name}, whose part in an attack it cannot show")

    def attribute(self, weapon: str) -> str:
        return self.skills[weapon].attribute or self.game.data.weapons[weapon].attribute

    def roll(self, weapon: str) -> Node:
        scope, place = self.scope(), ("rules", "to_hit")
        stat = scope.resolve(self.game.stat_formula(self.attribute(weapon)), place)
        return scope.resolve_rule("check", place, stat=stat)

    def _naturals(self, weapon: str, advantage: int) -> list[tuple[int, Node, float]]:
        """Each total of the roll to hit, with its natural roll and its chance."""
        roll = self.roll(weapon)
        totals, plain = self.context.odds(roll, advantage), as_plain_roll(roll)
        if totals.samples:
            raise NoSuchTable("the exact odds of the roll to hit are out of reach")
        pairs = zip(totals.distribution.values.tolist(), totals.distribution.chances.tolist(), strict=True)
        return [(total, Number(total - plain[2]) if plain else _NATURAL, chance) for total, chance in pairs]

    def hits(self, weapon: str, dc: int, advantage: int = 0) -> list[tuple[Node, float, float]]:
        """Each natural roll, with its chance, and the chance that it hits."""
        found = []
        for total, natural, chance in self._naturals(weapon, advantage):
            scope = self.scope(natural=natural).knowing(margin=Number(total - dc))
            test = _settled(scope.resolve(self.rules.hits_if, ("rules", "hits_if")))
            found.append((natural, chance, self.context.odds(test).distribution.chance_true))
        return found

    def _parts(self, weapon: str, scope: Scope) -> tuple[Scope, Node, Node]:
        """The scope of the hit, its damage and its penetration."""
        (effect, place), entry = self._effect(weapon), self.game.data.weapons[weapon]
        piercing: Node = ZERO
        if names_word(effect.damage, "weapon"):
            scope = scope.knowing(weapon=scope.resolve(entry.damage, ("weapons", weapon, "damage")))
            piercing = scope.resolve(entry.penetration, ("weapons", weapon, "penetration"))
        piercing = combine("+", piercing, scope.resolve(effect.penetration, place))
        return scope, scope.resolve(str(effect.damage), place), piercing

    def _effect(self, weapon: str) -> tuple[Effect, Place]:
        return self.effects.get(weapon, _JUST_THE_WEAPON), ("skills", self.names[weapon], "effects")

    @property
    def not_plain(self) -> list[str]:
        """The paths of the skills whose damage the tables cannot show."""
        return list(
            dict.fromkeys(f"skills.{name}" for weapon, name in self.names.items() if weapon not in self.effects)
        )

    def reads_natural(self, weapon: str) -> bool:
        scope, *nodes = self._parts(weapon, self.scope())
        effect, place = self._effect(weapon)
        nodes.append(scope.resolve(effect.advantage, place))
        return any(_NATURAL in walk(node) for node in nodes)

    def damage(self, weapon: str, defense: int, natural: Node, added: int = 0) -> Odds:
        """The damage of a hit with this natural roll, after defense. `added` is more penetration."""
        scope, amount, piercing = self._parts(weapon, self.scope(defense, natural))
        own = self.context.odds(_settled(piercing))
        penetration = np.maximum(0, own.distribution.values + added)
        stopped = np.maximum(0, defense - penetration) if defense >= 0 else np.full_like(penetration, defense)
        whole = rolled(self.context, scope, _settled(amount), *self._effect(weapon))
        if "health" in self.target.read and weapon not in self.unsteady:
            self.unsteady.append(weapon)
        through = lead(whole, mapped(own, stopped))
        return mapped(through, np.maximum(through.distribution.values, self.rules.minimum_damage))

    def of_a_hit(self, weapon: str, defense: int, added: int) -> Odds:
        """Where the damage depends on the roll to hit, that roll is against an ordinary target."""
        if not self.reads_natural(weapon):
            return self.damage(weapon, defense, _NATURAL, added)
        if weapon not in self.rolling:
            return self.damage(weapon, defense, ZERO, added)
        if self.rules.to_hit == "automatic":
            shares = [(natural, chance) for _, natural, chance in self._naturals(weapon, 0)]
        else:
            shares = [(natural, chance * hits) for natural, chance, hits in self.hits(weapon, self._ordinary_dc())]
        parts = [(self.damage(weapon, defense, natural, added), share) for natural, share in shares if share]
        return _mixed(parts or [(self.context.odds(ZERO), 1.0)])

    def _ordinary_dc(self) -> int:
        scope, place = self.scope(), ("rules", "to_hit_dc")
        evading = self.game.stat_formula(self.rules.evade_attribute)
        stat = ZERO if evading == "0" else scope.resolve(f"target.{evading}", place)
        dc = scope.knowing(stat=stat).resolve(self.rules.to_hit_dc, place)
        if self.rules.to_hit != "check" or not isinstance(dc, Number):
            raise NoSuchTable("damage depends on the roll to hit, and the number that it must reach is rolled too")
        self.context.note(f"Where damage depends on the roll to hit, the damage tables have it reach {dc.value}.")
        return dc.value

    def of_an_attack(self, weapon: str, dc: int, defense: int) -> Odds:
        """A miss does no damage."""
        rolls, varies = self.hits(weapon, dc), self.reads_natural(weapon)
        shares: dict[Node, float] = {}
        for natural, chance, hits in rolls:
            key = natural if varies else _NATURAL
            shares[key] = shares.get(key, 0) + chance * hits
        parts = [(self.damage(weapon, defense, natural), share) for natural, share in shares.items() if share]
        return _mixed([*parts, (self.context.odds(ZERO), sum(chance * (1 - hits) for _, chance, hits in rolls))])

    def to_kill(self, weapon: str, odds: Odds) -> GridCell:
        if weapon in self.unsteady:
            self.context.note(f"The damage of {weapon} depends on its target's health, so it has no hits to kill.")
        return GridCell(None if weapon in self.unsteady else hits_to_kill(odds.distribution, self.health), odds.method)

    def countable(self, rows: list[Row]) -> list[Row]:
        if 1 <= self.health <= _MOST_HEALTH:
            return rows
        self.context.note(f"Hits to kill are left out: they are worked out for 1 to {_MOST_HEALTH:,} health.")
        return []


def _players_weapons(game: Game) -> list[str]:
    """A monster's weapon may rest on that monster's own values, and would mislead in other hands."""
    found = obtainable(game, "weapons")
    return [name for name in found if name != game.rules.unarmed_weapon] or found


def _settled(node: Node) -> Node:
    if _NATURAL in walk(node):
        raise NoSuchTable("a formula names natural, which it can follow only if rules.check is plain dice and a bonus")
    return node


def _mixed(parts: list[tuple[Odds, float]]) -> Odds:
    """The odds of a result that comes from one of these, in proportion to its share."""
    whole = sum(share for _, share in parts)
    values = np.concatenate([odds.distribution.values for odds, share in parts if share])
    chances = np.concatenate([odds.distribution.chances * share / whole for odds, share in parts if share])
    return Odds(Distribution.gathered(values, chances), next((odds.samples for odds, _ in parts if odds.samples), None))


def hits_to_kill(hit: Distribution, health: int) -> float | None:
    """The mean number of hits. It sums, over each total short of `health`, the chance of ever standing at it."""
    if hit.high <= 0:
        return None
    harms = (hit.values > 0) & (hit.values < health)
    harmful = float(hit.chances[hit.values > 0].sum())
    amounts, chances = hit.values[harms], hit.chances[harms] / harmful
    reached = np.zeros(2 * health)
    reached[0] = 1
    for taken in range(health):
        reached[taken + amounts] += reached[taken] * chances
    return float(reached[:health].sum()) / harmful
