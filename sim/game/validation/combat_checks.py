"""Checks a game's rules, gear, conditions, skills and characters: their names, formulas and combinations of keys."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from sim.common.caching import CACHE_SIZE
from sim.common.spelling import word_of
from sim.errors import InputError
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tokens import KEYWORDS
from sim.formulas.syntax.tree import Live, Name, Node, Number, has_dice, walk
from sim.game import limits
from sim.game.formula_names import IN_A_FIGHT, IN_AN_EFFECT, RESERVED, WITH_A_TARGET, Anyone, Scope, is_plain_name
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.definition import (
    MOMENTS,
    NEWER_KEYS,
    PERSONAL_RULES,
    Character,
    Condition,
    Modifiers,
    Rules,
    Skill,
    Weapon,
)
from sim.game.schema.effects import NAMING, AreaKeys, Effect
from sim.game.validation.problems import Problems

# The extra name that each of these rules may use in its formula.
_RULE_WORDS = dict.fromkeys(("bonus", "rating", "check", "skill_check"), "stat")
_RULE_WORDS |= {"focus_dc": "damage", "fall_damage": "feet"}
_MAY_ROLL = {"check", "skill_check", "initiative", "starting_stamina", "stamina_regain", "focus_dc"}
_MAY_ROLL |= {"fall_damage", "ledge_dc", "short_rest_heal", "rising_health", "flee_if"}
MODIFIABLE = ("defense", "penetration", "damage", "turn_seconds", "check", "save", "stamina_cost", "move_feet")
_BETWEEN_TWO = ("defense", "check", "save")  # these are read in a dealing with another fighter, as damage is
_CORE_ATTRIBUTES = ("strength", "dexterity", "speed", "essence", "mind")


def check_combat_entries(game: Game, problems: Problems) -> None:
    _Checker(game, problems).check_game()


def check_rule(game: Game, name: str, formula: str | float, place: Place, opaque: Collection[str] = ()) -> None:
    """Check one version of a rule or a derived value: the game's, or a character's own."""
    if name in game.data.derived:
        anyone = Anyone(game, opaque)
        node = Scope(game, anyone, anyone, words=IN_AN_EFFECT, prune=False, within=(name,)).resolve(str(formula), place)
        if game.rules.to_hit == "automatic" and Live("natural") in walk(node):
            problem = "a derived value can name 'natural' only if attacks roll to hit."
            raise game.error(place, f"{problem} Set rules.to_hit, or write the formula in the effect itself.")
    elif isinstance(formula, str):
        words = IN_A_FIGHT | {_RULE_WORDS.get(name, "round"): Live(name)}
        scope = Scope(game, Anyone(game, opaque), words=words, prune=False, within=(name,))
        if has_dice(scope.resolve(formula, place)) and name not in _MAY_ROLL:
            raise game.error(place, "this formula cannot roll dice. Give a fixed number, such as the average.")


def all_effects(effects: list[Effect]) -> Iterator[Effect]:
    """These effects, and all those nested in their success and failure lists."""
    for effect in effects:
        yield effect
        if effect.success or effect.failure:
            yield from all_effects(effect.success + effect.failure)


def reaches_the_fallen(effect: Effect, in_on_down: bool) -> bool:
    """Whether the effect applies to a fallen fighter. A roll does if it leads to a revival or a summons."""
    if effect.kind not in ("check", "clash", "save"):
        kinds = ("revive",) if effect.shape is not None else ("revive", "summon", *["remove"] * in_on_down)
        return effect.kind in kinds
    inner = {each.kind for each in all_effects([effect]) if each.shape is None}
    return "revive" in inner or (effect.shape is None and (in_on_down or "summon" in inner))


def effect_lists(game: Game) -> Iterator[tuple[Place, list[Effect]]]:
    """Every outermost list of effects in the game."""
    for section, keys in (("skills", ("effects", "on_object")), ("weapons", ("on_hit",)), ("conditions", MOMENTS)):
        for name, entry in getattr(game.data, section).items():
            yield from (((section, name, key), getattr(entry, key)) for key in keys if getattr(entry, key))


def labels_of(game: Game) -> set[str]:
    """Every name allowed in a list of skills or tags, such as `forbid`."""
    tagged: list[AreaKeys | Weapon] = [*game.data.skills.values(), *game.data.weapons.values()]
    tagged += [effect for _, effects in effect_lists(game) for effect in all_effects(effects)]
    return {*game.data.skills, *(tag for entry in tagged for tag in entry.tags), "*"}


@lru_cache(CACHE_SIZE)
def names_word(formula: object, word: str) -> bool:
    return isinstance(formula, str) and Name(None, word) in walk(parse(formula))


class _Checker:
    def __init__(self, game: Game, problems: Problems) -> None:
        self.game, self.data, self.problems = game, game.data, problems
        anyone = Anyone(game, problems.faulty_rules)
        self.scope = Scope(game, anyone, anyone, words=IN_AN_EFFECT, prune=False)
        self.outside = replace(self.scope, words=WITH_A_TARGET)  # for formulas outside an effect
        self.alone = replace(self.scope, target=None, words=IN_A_FIGHT)  # and for those with no target
        self.labels = labels_of(game)
        self.sets = {*self.data.skill_sets, *(skill.set for skill in self.data.skills.values() if skill.set)}

    def expect(self, name: str, known: Collection[str], noun: str, place: Place) -> bool:
        if name not in known:
            with self.problems.at(place):
                self.game.expect(name, known, noun, place)
        return name in known

    def resolve(self, scope: Scope, text: str, place: Place) -> Node:
        try:
            return scope.resolve(text, place)
        except InputError as error:
            self.problems.add(error)
            return Live(text)

    def refuse(self, place: Place, problem: str) -> None:
        self.problems.add_conflict(self.game.error(place, problem), place)

    def check_rules(self) -> None:
        """For `lint` each rule is first checked alone, so that its fault is not reported in every rule that uses it."""
        faulty = self.problems.faulty_rules
        places: dict[str, Place] = {name: ("derived", name, "formula") for name in self.data.derived}
        places |= {name: ("rules", name) for name in PERSONAL_RULES}
        for opaque in [{*places}] * self.problems.gather + [faulty]:
            for name in (name for name in places if name not in faulty):
                try:
                    check_rule(self.game, name, self.game.rule_text(name), places[name], opaque)
                except InputError as error:
                    self.problems.add(error, places[name])
                    faulty.add(name)

    def check_game(self) -> None:
        data, rules = self.data, self.game.rules
        self.check_words()
        self.check_rules()
        for name in ("evade_attribute", "focus_attribute", "grab_attribute"):
            if getattr(rules, name):
                self.attribute(getattr(rules, name), ("rules", name))
        self.resolve(self.outside.knowing(stat=Live("stat")), rules.to_hit_dc, ("rules", "to_hit_dc"))
        rolled = self.outside.knowing(margin=Live("margin"), natural=Live("natural"))
        self.resolve(rolled, rules.hits_if, ("rules", "hits_if"))
        self.expect(rules.unarmed_weapon, data.weapons, "weapon", ("rules", "unarmed_weapon"))
        if rules.fall_condition:
            self.expect(rules.fall_condition, data.conditions, "condition", ("rules", "fall_condition"))
        for name, resource in data.resources.items():
            for key in ("max", "start", "regain"):
                self.resolve(self.alone, getattr(resource, key) or "0", ("resources", name, key))
        for name, weapon in data.weapons.items():
            for key in ("stamina", "seconds") if data.core and self.problems.was_read(("weapons", name)) else ():
                if key not in weapon.model_fields_set:
                    self.problems.add(self.game.error(("weapons", name, key), "this is missing. Add it."))
            self.resolve(self.scope, weapon.damage, ("weapons", name, "damage"))
            self.resolve(self.scope, weapon.penetration, ("weapons", name, "penetration"))
            if "attribute" in weapon.model_fields_set:
                self.attribute(weapon.attribute, ("weapons", name, "attribute"))
            self.effects(weapon.on_hit, ("weapons", name, "on_hit"), self.scope, None)
        for name, armor in data.armor.items():
            self.modifiers(armor, ("armor", name))
        for name, condition in data.conditions.items():
            self.condition(condition, ("conditions", name))
        for name, skill in data.skills.items():
            self.skill(skill, ("skills", name))
        self.check_prerequisites()
        for name, character in data.characters.items():
            self.character(character, ("characters", name))

    def check_words(self) -> None:
        """Attributes, constants, derived values and resources are names in formulas, so each must be a free word."""
        attributes = self.game.rules.attributes
        if self.data.core and (missing := [name for name in _CORE_ATTRIBUTES if name not in attributes]):
            fix = (
                "Keep it in the list, or write core = false at the top of the game to start without the core rulebook."
            )
            raise self.game.error(("rules", "attributes"), f"the rules need {missing[0]}. {fix}")
        taken = {*RESERVED, *KEYWORDS, "target", "source"}
        keys = {*Character.model_fields, *PERSONAL_RULES, *MODIFIABLE, "like", "name"}
        refused = {"rules": keys - {*NEWER_KEYS}, "derived": {*keys, *Rules.model_fields}}
        places: list[tuple[str, Place]] = [(name, ("rules", "attributes")) for name in attributes]
        places += [
            (name, (key, name)) for key in ("constants", "derived", "resources") for name in getattr(self.data, key)
        ]
        places += [(f"max_{name}", ("resources", name)) for name in self.data.resources if word_of(name) not in taken]
        for name, place in places:
            if word_of(name) in taken or name in refused.get(str(place[0]), ()):
                self.problems.add(
                    self.game.error(place, f"'{name}' already has a meaning. Choose another name."), place
                )
            elif not is_plain_name(word_of(name)):
                problem = f"'{name}' cannot stand in a formula. Use letters, digits and _."
                self.problems.add(self.game.error(place, problem), place)
            taken.add(word_of(name))

    def attribute(self, name: str, place: Place) -> None:
        self.expect(name, self.game.stats, "attribute", place)

    def skill_list(self, labels: list[str], place: Place) -> None:
        for label in labels:
            self.expect(label, self.labels, "skill or tag", place)

    def fixed(self, node: Node, place: Place) -> None:
        if has_dice(node):
            self.refuse(place, "this formula cannot roll dice. Use a fixed number.")

    def modifiers(self, entry: Modifiers, place: Place) -> None:
        keys = (*MODIFIABLE, *self.game.stats)
        scope = replace(self.scope, source=self.scope.user)
        for key, formula in entry.modify.items():
            at = (*place, "modify", key)
            if not self.expect(key, keys, "value to modify called", at):
                continue
            if not isinstance(formula, str):
                if key != "turn_seconds" and not formula.is_integer():
                    self.refuse(at, f"a whole number belongs here, not {formula}.")
            elif key in ("damage", "penetration"):
                self.resolve(scope, formula, at)
            else:
                known = self.outside if key in _BETWEEN_TWO else self.alone
                node = self.resolve(replace(known, source=known.user), formula, at)
                if key not in ("check", "save", *self.data.derived):
                    self.fixed(node, at)
        for tag, formula in entry.incoming.items():
            words = WITH_A_TARGET | {"amount": Live("amount")}
            self.resolve(replace(scope, words=words), formula, (*place, "incoming", tag))
        edge = entry.advantage
        optional = edge.optional or (isinstance(entry, Condition) and entry.optional)
        for key, points in edge:
            if isinstance(points, str) and key != "notes":
                at = (*place, "advantage", key)
                self.fixed(self.resolve(replace(self.outside, source=scope.user), points, at), at)
                if optional:
                    self.refuse(at, "optional advantage is a plain number. Give one, or remove 'optional'.")
            elif optional and key not in ("notes", "against_me") and points < 0:
                self.refuse((*place, "advantage"), "nobody would take optional disadvantage. Remove 'optional'.")

    def condition(self, condition: Condition, place: Place) -> None:
        self.modifiers(condition, place)
        self.skill_list(condition.forbid, (*place, "forbid"))
        self.skill_list(condition.only, (*place, "only"))
        if condition.only and (condition.advantage.initiative or "turn_seconds" in condition.modify):
            problem = "initiative and turn_seconds belong to no skill. Put them in a condition without 'only'."
            self.refuse((*place, "only"), problem)
        alone = {"turn_seconds", "stamina_cost", "move_feet"} & condition.modify.keys()
        if condition.versus and (alone or condition.advantage.initiative):
            problem = (
                f"{min(alone, default='initiative')} concerns no other fighter. Put it in a condition without 'versus'."
            )
            self.refuse((*place, "versus"), problem)
        for name in condition.immune:
            self.expect(name, self.data.conditions, "condition", (*place, "immune"))
        for name in condition.grants:
            if self.expect(name, self.data.skills, "skill", (*place, "grants")) and self.data.skills[name].passive:
                self.refuse((*place, "grants"), f"{name} is a passive. Apply its condition instead.")
        own = replace(self.outside, target=None, source=self.scope.user)
        self.resolve(own, condition.absorb, (*place, "absorb"))
        self.fixed(self.resolve(own, condition.ends_if, (*place, "ends_if")), (*place, "ends_if"))
        for moment in MOMENTS:
            self.effects(getattr(condition, moment), (*place, moment), self.scope, None)

    def skill(self, skill: Skill, place: Place) -> None:
        faults = {
            "pause": skill.pause and not skill.multitasks and "Pause comes only with Multitask. Add multitask = true.",
            "against": skill.against and not skill.reaction and "only a reaction has a trigger. Add 'reaction'.",
            "hosts": skill.hosts and not skill.tandem and "only a Tandem skill has hosts. Add tandem = true.",
            "also_action": skill.also_action and not skill.reaction and "this is for reactions. Remove it.",
            "tandem": skill.tandem
            and (skill.reaction or skill.anytime or skill.travel or skill.throws)
            and "a Tandem skill only joins another, so it cannot react, move or throw. Use 'hosts' instead.",
            "reaction": skill.reaction == "ally_down"
            and skill.target in ("ally", "other_ally")
            and 'the ally concerned has fallen. Use target = "fallen_ally", or "self" with a radius.',
            "target": skill.target == "fallen_ally"
            and skill.reaction not in (None, "ally_down")
            and 'of the triggers, only "ally_down" concerns a fallen ally. Change the one or the other.',
            "line" if skill.line else "cone": skill.shape in ("cone", "line")
            and skill.target == "self"
            and "this area points from the user through a target. Aim the skill at an enemy or an ally.",
            "radius": skill.shape is not None
            and (skill.tandem or skill.travel)
            and "a Tandem skill, a move or a jump has no target of its own. Put the area on an effect.",
        }
        for key, fault in faults.items():
            if fault:
                self.refuse((*place, key), str(fault))
        self.skill_list(skill.against, (*place, "against"))
        self.skill_list(skill.hosts, (*place, "hosts"))
        for tag in skill.weapon_tags:
            known = {each for weapon in self.data.weapons.values() for each in weapon.tags}
            self.expect(tag, known, "weapon's tag", (*place, "weapon_tags"))
        if skill.attribute:
            self.attribute(skill.attribute, (*place, "attribute"))
        if skill.passive:
            self.expect(skill.passive, self.data.conditions, "condition", (*place, "passive"))
        for name in skill.mastery:
            self.expect(name, self.sets, "skill set", (*place, "mastery", name))
        for name in skill.requires:
            self.expect(name, self.data.skills, "skill", (*place, "requires"))
        if skill.upgrades_from:
            self.expect(skill.upgrades_from, self.data.skills, "skill", (*place, "upgrades_from"))
        self.costs(skill, (*place, "costs"))
        for key in ("usable_if", "max_targets"):
            node = self.resolve(self.outside.knowing(**_words_of(skill)), getattr(skill, key) or "1", (*place, key))
            self.fixed(node, (*place, key))
        scope = self.scope.knowing(weapon=Live("weapon"), **{"spent": Live("spent")} if skill.spent else {})
        scope = scope.knowing(weight=Live("weight")) if skill.throws else scope
        self.effects(skill.effects, (*place, "effects"), scope, skill)
        self.effects(skill.on_object, (*place, "on_object"), scope.knowing(push_dc=Live("push_dc")), None)
        if sum(effect.kind in ("move", "jump") for effect in skill.effects) > 1:
            self.refuse((*place, "effects"), "a skill can move or jump only once. Remove one.")

    def costs(self, skill: Skill, place: Place) -> None:
        for name, cost in skill.costs.items():
            self.expect(name, self.data.resources, "resource", (*place, name))
            nodes = [
                self.resolve(self.alone, text, (*place, name)) for text in ([cost] if isinstance(cost, str) else cost)
            ]
            for node in nodes:
                self.fixed(node, (*place, name))
            numbers = [node.value for node in nodes if isinstance(node, Number)]
            if min(numbers, default=0) < 0:
                self.refuse(
                    (*place, name), f'a cost cannot be negative. Use the effect {{ gain = "{name}", amount = "1" }}.'
                )
            elif numbers != sorted(numbers):
                self.refuse((*place, name), f"the smaller number comes first. Write {sorted(numbers)}.")
        if sum(isinstance(cost, tuple) for cost in skill.costs.values()) > 1:
            self.refuse(place, "only one cost of a skill can be a range. Give the others one amount each.")

    def effects(self, effects: list[Effect], place: Place, scope: Scope, skill: Skill | None, depth: int = 0) -> None:
        if effects and depth >= limits.EFFECT_DEPTH:
            self.refuse(place, f"effects are nested past the limit of {limits.EFFECT_DEPTH}. Flatten them.")
        for index, effect in enumerate(effects):
            at = (*place, index)
            if fault := _misplaced(effect, skill, depth):
                self.refuse(at, fault)
            if (effect.below is not None) != (depth == 0 and place[-1] == "on_health"):
                problem = "each entry of on_health, and nothing else, has 'below': a per cent of health, such as 50."
                self.refuse(at, problem)
            self.effect(effect, at, scope)
            for branch in ("success", "failure"):
                inner = scope.knowing(margin=Live("margin"))
                self.effects(getattr(effect, branch), (*at, branch), inner, skill, depth + 1)

    def effect(self, effect: Effect, place: Place, scope: Scope) -> None:
        kind, subject = effect.kind, getattr(effect, effect.kind)
        paid = {word: node for word, node in scope.words.items() if word == "spent"}
        if kind in ("apply", "remove", "zone"):
            self.expect(subject, self.data.conditions, "condition", (*place, kind))
        elif kind == "gain":
            self.expect(subject, self.data.resources, "resource", (*place, kind))
        elif kind in ("check", "clash"):
            self.attribute(subject, (*place, kind))
        elif kind in ("move", "jump"):
            self.fixed(self.resolve(self.alone.knowing(**paid), subject, (*place, kind)), place)
        elif isinstance(subject, str) and kind not in NAMING:
            self.resolve(scope, subject, (*place, kind))
        if effect.save:
            self.attribute(effect.save, (*place, "save"))
        if effect.max_targets:
            self.fixed(
                self.resolve(self.outside.knowing(**paid), effect.max_targets, (*place, "max_targets")),
                (*place, "max_targets"),
            )
        if kind == "clash":
            self.attribute(str(effect.against), (*place, "against"))
        keys = effect.model_fields_set & {"when", "times", "penetration", "advantage", "turns", "against", "amount"}
        for key in keys - {"against"} if kind == "clash" else keys:
            at = (*place, "if" if key == "when" else key)
            node = self.resolve(scope, getattr(effect, key), at)
            if key == "times" and isinstance(node, Number) and not 0 <= node.value <= limits.TIMES:
                self.refuse(at, f"{node.value} is outside the limits. Use 0 to {limits.TIMES}.")

    def check_prerequisites(self) -> None:
        needs = {name: skill.prerequisites for name, skill in self.data.skills.items()}
        while True:
            try:
                return TopologicalSorter(needs).prepare()
            except CycleError as error:
                cycle = error.args[1][::-1]
            self.problems.add(self.game.error(("skills", cycle[0]), f"a cycle: {' needs '.join(cycle)}. Break it."))
            for name in cycle:
                self.problems.mark_faulty(("skills", name))
                needs[name] = []

    def character(self, character: Character, place: Place) -> None:
        data = self.data
        if set(str(place[1])) & set("@:,"):
            self.refuse(place, "a character's id cannot hold @, : or a comma. Rename it.")
        for key, noun in (("weapons", "weapon"), ("armor", "armor"), ("skills", "skill"), ("feats", "feat")):
            for name in getattr(character, key):
                self.expect(name, getattr(data, key), noun, (*place, key))
        for key, section, noun in (("immune", data.conditions, "condition"), ("resources", data.resources, "resource")):
            for name in getattr(character, key):
                self.expect(name, section, noun, (*place, key))
        for key, one in (("armor", "piece"), ("feats", "feat")):
            if len(set(getattr(character, key))) < len(getattr(character, key)):
                self.refuse((*place, key), f"one {one} is listed twice. Remove the repeat.")
        schools = [entry.curriculum for entry in data.skill_sets.values() if entry.curriculum]
        for name in character.studied_at or ():
            self.expect(name, schools, "curriculum place", (*place, "studied_at"))
        for index, entry in enumerate(character.priority or ()):
            at = (*place, "priority", index)
            words = _words_of(data.skills[entry.use]) if entry.use in data.skills else {}
            self.resolve(self.outside.knowing(**words), entry.when, (*at, "if"))
            known = [name for name in (entry.use, *entry.tandems) if self.expect(name, data.skills, "skill", at)]
            known = [name for name in known if self.problems.was_read(("skills", name))]
            for name in known:
                if data.skills[name].tandem != (name in entry.tandems):
                    fault = "is not a Tandem skill" if name in entry.tandems else "is a Tandem skill"
                    self.refuse(at, f"{name} {fault}. Write {{ use = HOST, with = [TANDEM] }}.")
            if entry.weapon and self.problems.is_clean((*place, "weapons")):
                self.expect(entry.weapon, [*character.weapons, self.game.rules.unarmed_weapon], "carried weapon", at)
            if entry.object:
                self.expect(entry.object, data.items, "item", at)
            if entry.use not in known:
                continue
            skill = data.skills[entry.use]
            if entry.spend is not None and not any(isinstance(data.skills[name].spent, tuple) for name in known):
                self.refuse(at, f"no cost of {entry.use} is a range, so there is nothing to choose. Remove 'spend'.")
            if entry.away and skill.travel != "move":
                self.refuse(at, "'away' is for a move. Remove it.")
            if (entry.creature and not skill.throws) or (entry.object and not (skill.throws or skill.on_object)):
                self.refuse(at, f"{entry.use} neither throws nor pushes things. Remove 'object' or 'creature'.")


def _words_of(skill: Skill) -> dict[str, Node]:
    """The extra names in the formulas that decide whether the skill is used."""
    return {word: Live(word) for word in ["spent"] * bool(skill.spent) + ["margin"] * (skill.reaction == "hit")}


def _misplaced(effect: Effect, skill: Skill | None, depth: int) -> str | None:
    """Why the effect cannot stand in this list. `skill` is None outside a skill's own effects."""
    if effect.kind in ("move", "jump", "extra_damage") and (skill is None or depth):
        return f"{effect.kind} belongs directly in a skill's effects. Move it there."
    if effect.kind in ("move", "jump") and effect.model_fields_set & {"when", "times", "to"}:
        return f"{effect.kind} takes no if, times or to. Use the skill's usable_if."
    if effect.kind == "extra_damage" and effect.to != "target":
        return "extra_damage joins the first hit, so it takes no 'to'. Remove it."
    can_hit = skill and (skill.tandem or any(other.damage for other in all_effects(skill.effects)))
    if effect.kind == "extra_damage" and not can_hit:
        return "extra_damage needs a hit to join. Use 'damage', or add tandem = true."
    guarded = (
        {effect.kind, "penetration", "advantage", "turns", "amount"} - set(NAMING) if effect.kind != "save" else ()
    )
    if effect.save and any(names_word(getattr(effect, key), "margin") for key in guarded):
        return "margin could mean this save's or an outer roll's. Put the effect in the save's success or failure list."
    if effect.kind == "foil" and not (skill and (skill.reaction or skill.tandem)):
        return "only a reaction can foil. Give the skill a 'reaction' trigger."
    if effect.kind == "redirect" and not (skill and (skill.reaction == "ally_targeted" or skill.tandem)):
        return 'only a skill aimed at an ally can be redirected. Give this one reaction = "ally_targeted".'
    area = effect.shape is not None
    if effect.kind == "revive" and skill and not (skill.target == "fallen_ally" or skill.tandem or area):
        return 'only the fallen can be revived. Give the skill target = "fallen_ally".'
    if area and (effect.to == "thrown" or (effect.to == "self" and effect.around == "previous")):
        return "this area has no target to start from. Remove 'to'."
    if effect.shape in ("cone", "line") and effect.to == "self":
        return "this area points from the user through a target. Remove 'to'."
    if effect.to == "thrown" and not (skill and skill.throws):
        return "nothing is thrown here. Add throws = true to the skill."
    return None
