"""Runs every check of a game that has passed the schema. Each check relies on those before it."""

from sim.game.adventure_steps import check_adventures
from sim.game.characters import (
    blank_sheet,
    check_build,
    check_plan,
    check_pools,
    equip,
    grow,
    read_own_key,
    shared_sheet,
)
from sim.game.game import Game
from sim.game.lineups import check_encounters
from sim.game.loading.references import references_in
from sim.game.schema.definition import SECTIONS
from sim.game.skill_use import amounts_for
from sim.game.summons import check_summons
from sim.game.table_axes import check_tables
from sim.game.validation.challenge_checks import check_challenges
from sim.game.validation.combat_checks import check_combat_entries
from sim.game.validation.effect_limit import check_effect_runs
from sim.game.validation.problems import STOP_AT_FIRST, Problems
from sim.game.validation.rule_checks import check_rule

# The checks of these sections stop at their first problem.
_CHECKED_WHOLE = ("encounters", "checks", "feats", "challenges", "adventures", "targets")
_GROWTH_RULES = ("attributes", "ordinary_stat", "lowest_stat", "highest_starting_stat", "attribute_points")
_SHEET_RULES = (
    "health", "stamina", "carry_limit", "one_hand_limit", "two_hand_limit", "bonus", "rating", "unarmed_weapon",
)  # fmt: skip
_LEARNING_KEYS = ("set", "mastery", "requires", "upgrades_from")


def checked(game: Game, problems: Problems = STOP_AT_FIRST) -> Game:
    check_combat_entries(game, problems)
    if problems.gather:
        _check_references(game, problems)
    check_effect_runs(game, problems)
    check_challenges(game, problems)
    for name in game.data.characters:
        if problems.gather:
            _check_build_in_parts(game, name, problems)
        else:
            check_build(game, name)
        problems.attempt(("characters", name), _check_ranges_of_costs, game, name)
    check_summons(game, problems)
    check_encounters(game, problems)
    check_adventures(game, problems)
    check_tables(game, problems)
    return game


def _check_ranges_of_costs(game: Game, name: str) -> None:
    character = game.data.characters[name]
    for skill in (*game.combat_actions, *character.skills) if game.data.resources else ():
        if game.data.skills[skill].costs:
            amounts_for(shared_sheet(game, name, character.level), skill)


def _check_references(game: Game, problems: Problems) -> None:
    """For `lint`: reports every unknown name, and records which entries refer to which."""
    innate = {("weapons", game.rules.unarmed_weapon), *(("skills", name) for name in game.combat_actions)}
    for name in game.data.characters:
        problems.needs["characters", name] |= innate
    for each in references_in(game.tree):
        if each.section in SECTIONS:
            problems.needs[each.place[:2]].add((each.section, each.name))
            if each.place[0] in _CHECKED_WHOLE or each.kind != each.section:
                with problems.at(each.place):
                    game.expect(each.name, getattr(game.data, each.section), SECTIONS[each.section], each.place)


def _check_build_in_parts(game: Game, name: str, problems: Problems) -> None:
    """For `lint`: like `check_build`, but skips only the parts that depend on a value already at fault."""
    character, place = game.data.characters[name], ("characters", name)
    sheet, keys = blank_sheet(game, name), character.model_extra or {}
    for key, value in keys.items() if problems.is_clean(("rules", "attributes")) else ():
        with problems.at((*place, key)):
            read_own_key(sheet, key, value)
            if key in sheet.own_rules:
                check_rule(game, key, sheet.own_rules[key], (*place, key), problems.faulty_rules)
    skills = [("skills", skill, key) for skill in character.skills for key in _LEARNING_KEYS]
    gear = [(key, each) for key in ("weapons", "armor") for each in getattr(character, key)]
    can_plan = problems.is_clean((*place, "skills"), (*place, "npc"), ("rules", "upgrade_mastery"), *skills)
    can_grow = problems.is_clean(
        (*place, "level"),
        (*place, "npc"),
        *((*place, key) for key in (*keys, "growth")),
        *(("rules", k) for k in _GROWTH_RULES),
    )
    can_check_pools = can_grow and problems.is_clean(
        ("constants",), (*place, "armor"), *(("rules", key) for key in _SHEET_RULES)
    )
    can_equip = can_check_pools and all(map(problems.was_read, gear))
    can_equip &= problems.is_clean(*((*place, key) for key in ("weapons", "carries", "bag", "body_weight")))
    if can_plan:
        check_plan(sheet, problems)
    for can, check in ((can_grow, grow), (can_equip, equip), (can_check_pools, check_pools)):
        with problems.at(place):
            if can:
                check(sheet)
    if not (can_plan and can_equip):
        problems.mark_faulty(place)
