"""Checks a game's gear, conditions and skills: their names, formulas and combinations of keys."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from sim.formulas.syntax.tree import Live, Number
from sim.game.formula_names import WITH_A_TARGET
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.definition import MODIFIABLE, MOMENTS, WEAPON_COSTS, Condition, Modifiers, Skill
from sim.game.validation.character_checks import check_character
from sim.game.validation.effect_checks import check_effects
from sim.game.validation.entry_checker import EntryChecker, words_of
from sim.game.validation.problems import Problems
from sim.game.validation.rule_checks import check_rules

_BETWEEN_TWO = ("defense", "check", "save")  # these are read in a dealing with another fighter, as damage is


def check_combat_entries(game: Game, problems: Problems) -> None:
    """Also checks the rules, which come first, and the characters."""
    check, data = EntryChecker(game, problems), game.data
    check_rules(check)
    for name, weapon in data.weapons.items():
        for key in WEAPON_COSTS if data.core and check.problems.was_read(("weapons", name)) else ():
            if key not in weapon.model_fields_set:
                check.problems.add(check.game.error(("weapons", name, key), "this is missing. Add it."))
        check.resolve(check.scope, weapon.damage, ("weapons", name, "damage"))
        check.resolve(check.scope, weapon.penetration, ("weapons", name, "penetration"))
        if "attribute" in weapon.model_fields_set:
            check.attribute(weapon.attribute, ("weapons", name, "attribute"))
        check_effects(check, weapon.on_hit, ("weapons", name, "on_hit"), check.scope, None)
    for name, armor in data.armor.items():
        _check_modifiers(check, armor, ("armor", name))
    for name, condition in data.conditions.items():
        _check_condition(check, condition, ("conditions", name))
    for name, skill in data.skills.items():
        _check_skill(check, skill, ("skills", name))
    _check_prerequisites(check)
    for name, character in data.characters.items():
        check_character(check, character, ("characters", name))


def _check_modifiers(check: EntryChecker, entry: Modifiers, place: Place) -> None:
    keys = (*MODIFIABLE, *check.game.stats)
    scope = replace(check.scope, source=check.scope.user)
    for key, formula in entry.modify.items():
        at = (*place, "modify", key)
        if not check.expect(key, keys, "value to modify called", at):
            continue
        if not isinstance(formula, str):
            if key != "turn_seconds" and not formula.is_integer():
                check.refuse(at, f"a whole number belongs here, not {formula}.")
        elif key in ("damage", "penetration"):
            check.resolve(scope, formula, at)
        else:
            known = check.outside if key in _BETWEEN_TWO else check.alone
            node = check.resolve(replace(known, source=known.user), formula, at)
            if key not in ("check", "save", *check.data.derived):
                check.fixed(node, at)
    for tag, formula in entry.incoming.items():
        words = WITH_A_TARGET | {"amount": Live("amount")}
        check.resolve(replace(scope, words=words), formula, (*place, "incoming", tag))
    edge = entry.advantage
    optional = edge.optional or (isinstance(entry, Condition) and entry.optional)
    for key, points in edge:
        if isinstance(points, str) and key != "notes":
            at = (*place, "advantage", key)
            check.fixed(check.resolve(replace(check.outside, source=scope.user), points, at), at)
            if optional:
                check.refuse(at, "optional advantage is a plain number. Give one, or remove 'optional'.")
        elif optional and key not in ("notes", "against_me") and points < 0:
            check.refuse((*place, "advantage"), "nobody would take optional disadvantage. Remove 'optional'.")


def _check_condition(check: EntryChecker, condition: Condition, place: Place) -> None:
    _check_modifiers(check, condition, place)
    check.skill_list(condition.forbid, (*place, "forbid"))
    check.skill_list(condition.only, (*place, "only"))
    if condition.only and (condition.advantage.initiative or "turn_seconds" in condition.modify):
        problem = "initiative and turn_seconds belong to no skill. Put them in a condition without 'only'."
        check.refuse((*place, "only"), problem)
    alone = {"turn_seconds", "stamina_cost", "move_feet"} & condition.modify.keys()
    if condition.versus and (alone or condition.advantage.initiative):
        problem = (
            f"{min(alone, default='initiative')} concerns no other fighter. Put it in a condition without 'versus'."
        )
        check.refuse((*place, "versus"), problem)
    for name in condition.immune:
        check.expect(name, check.data.conditions, "condition", (*place, "immune"))
    for name in condition.grants:
        if check.expect(name, check.data.skills, "skill", (*place, "grants")) and check.data.skills[name].passive:
            check.refuse((*place, "grants"), f"{name} is a passive. Apply its condition instead.")
    own = replace(check.outside, target=None, source=check.scope.user)
    check.resolve(own, condition.absorb, (*place, "absorb"))
    check.fixed(check.resolve(own, condition.ends_if, (*place, "ends_if")), (*place, "ends_if"))
    for moment in MOMENTS:
        check_effects(check, getattr(condition, moment), (*place, moment), check.scope, None)


def _check_skill(check: EntryChecker, skill: Skill, place: Place) -> None:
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
            check.refuse((*place, key), str(fault))
    check.skill_list(skill.against, (*place, "against"))
    check.skill_list(skill.hosts, (*place, "hosts"))
    for tag in skill.weapon_tags:
        known = {each for weapon in check.data.weapons.values() for each in weapon.tags}
        check.expect(tag, known, "weapon's tag", (*place, "weapon_tags"))
    if skill.attribute:
        check.attribute(skill.attribute, (*place, "attribute"))
    if skill.passive:
        check.expect(skill.passive, check.data.conditions, "condition", (*place, "passive"))
    for name in skill.mastery:
        check.expect(name, check.sets, "skill set", (*place, "mastery", name))
    for name in skill.requires:
        check.expect(name, check.data.skills, "skill", (*place, "requires"))
    if skill.upgrades_from:
        check.expect(skill.upgrades_from, check.data.skills, "skill", (*place, "upgrades_from"))
    _check_costs(check, skill, (*place, "costs"))
    paid = {"spent": Live("spent")} if skill.spent else {}
    for key, words in (("usable_if", words_of(skill)), ("max_targets", paid)):
        node = check.resolve(check.outside.knowing(**words), getattr(skill, key) or "1", (*place, key))
        check.fixed(node, (*place, key))
    scope = check.scope.knowing(weapon=Live("weapon"), **paid)
    scope = scope.knowing(weight=Live("weight")) if skill.throws else scope
    check_effects(check, skill.effects, (*place, "effects"), scope, skill)
    check_effects(check, skill.on_object, (*place, "on_object"), scope.knowing(push_dc=Live("push_dc")), None)
    if sum(effect.kind in ("move", "jump") for effect in skill.effects) > 1:
        check.refuse((*place, "effects"), "a skill can move or jump only once. Remove one.")


def _check_costs(check: EntryChecker, skill: Skill, place: Place) -> None:
    for name, cost in skill.costs.items():
        at = (*place, name)
        check.expect(name, check.data.resources, "resource", at)
        if isinstance(cost, str):
            nodes = [check.resolve(check.alone, cost, at)]
            check.fixed(nodes[0], at)
        else:
            nodes = [check.known_before_a_fight(end, at) for end in cost]
        numbers = [node.value for node in nodes if isinstance(node, Number)]
        if min(numbers, default=0) < 0:
            fix = f'To give some, use the effect {{ gain = "{name}", amount = 1 }}. Write a range as [1, 4].'
            check.refuse(at, f"a cost cannot be negative. {fix}")
        elif numbers != sorted(numbers):
            check.refuse(at, f"the smaller number comes first. Write {sorted(numbers)}.")
    if sum(isinstance(cost, tuple) for cost in skill.costs.values()) > 1:
        check.refuse(place, "only one cost of a skill can be a range. Give the others one amount each.")


def _check_prerequisites(check: EntryChecker) -> None:
    needs = {name: skill.prerequisites for name, skill in check.data.skills.items()}
    while True:
        try:
            return TopologicalSorter(needs).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
        check.problems.add(check.game.error(("skills", cycle[0]), f"a cycle: {' needs '.join(cycle)}. Break it."))
        for name in cycle:
            check.problems.mark_faulty(("skills", name))
            needs[name] = []
