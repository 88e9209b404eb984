"""All the checks of a game that has passed the schema, in an order in which each can rely on those before."""

from sim.game.adventure_steps import check_adventures
from sim.game.axes import check_tables
from sim.game.characters import Sheet, check_build, check_plan, check_pools, equip, grow, read_own_key
from sim.game.game import Game
from sim.game.learning import Learning
from sim.game.lineups import check_encounters
from sim.game.loading.references import references_in
from sim.game.schema.definition import SECTIONS
from sim.game.summons import check_summons
from sim.game.validation.challenge_checks import check_scenes
from sim.game.validation.combat_checks import check_references, check_rule
from sim.game.validation.effect_limit import check_effect_runs
from sim.game.validation.problems import FIRST, Problems

_SCENES = ("encounters", "checks", "feats", "challenges", "adventures", "targets")
_OF_GROWTH = ("attributes", "ordinary_stat", "lowest_stat", "highest_starting_stat", "attribute_points")
_OF_SHEETS = (
    "health",
    "stamina",
    "carry_limit",
    "one_hand_limit",
    "two_hand_limit",
    "bonus",
    "rating",
    "unarmed_weapon",
)
_OF_LEARNING = ("set", "mastery", "requires", "upgrades_from")


def checked(game: Game, problems: Problems = FIRST) -> Game:
    check_references(game, problems)
    if problems.gather:
        _check_mentions(game, problems)
    check_effect_runs(game, problems)
    check_scenes(game, problems)
    for name in game.data.characters:
        if problems.gather:
            _check_build_in_parts(game, name, problems)
        else:
            check_build(game, name)
    check_summons(game, problems)
    check_encounters(game, problems)
    check_adventures(game, problems)
    check_tables(game, problems)
    return game


def _check_mentions(game: Game, problems: Problems) -> None:
    """Finds each unknown name where the later checks would stop at the first, and notes what leads to what."""
    innate = {("weapons", game.rules.unarmed_weapon), *(("skills", name) for name in game.combat_actions)}
    for name in game.data.characters:
        problems.needs["characters", name] |= innate
    for each in references_in(game.tree):
        if each.section in SECTIONS:
            problems.needs[each.place[:2]].add((each.section, each.name))
            if each.place[0] in _SCENES or each.kind != each.section:
                with problems.at(each.place):
                    game.expect(each.name, getattr(game.data, each.section), SECTIONS[each.section], each.place)


def _check_build_in_parts(game: Game, name: str, problems: Problems) -> None:
    """As `check_build`, with each part that other faults leave open to judgement."""
    character, place = game.data.characters[name], ("characters", name)
    sheet = Sheet(game, name, character.level, character, Learning.begin(game))
    sheet.attributes = dict.fromkeys(game.rules.attributes, game.rules.ordinary_stat)
    keys = character.model_extra or {}
    for key, value in keys.items() if problems.is_clean(("rules", "attributes")) else ():
        with problems.at((*place, key)):
            read_own_key(sheet, key, value)
            if key in sheet.own_rules:
                check_rule(game, key, sheet.own_rules[key], (*place, key), problems.faulty_rules)
    skills = [("skills", skill, key) for skill in character.skills for key in _OF_LEARNING]
    gear = [(key, each) for key in ("weapons", "armor") for each in getattr(character, key)]
    can_plan = problems.is_clean((*place, "skills"), (*place, "npc"), ("rules", "upgrade_mastery"), *skills)
    can_grow = problems.is_clean(
        (*place, "level"),
        (*place, "npc"),
        *((*place, key) for key in (*keys, "growth")),
        *(("rules", k) for k in _OF_GROWTH),
    )
    can_sum = can_grow and problems.is_clean(("constants",), (*place, "armor"), *(("rules", key) for key in _OF_SHEETS))
    can_equip = can_sum and all(map(problems.is_whole, gear))
    can_equip &= problems.is_clean(*((*place, key) for key in ("weapons", "carries", "bag", "body_weight")))
    if can_plan:
        check_plan(sheet, problems)
    for can, check in ((can_grow, grow), (can_equip, equip), (can_sum, check_pools)):
        with problems.at(place):
            if can:
                check(sheet)
    if not (can_plan and can_equip):
        problems.distrust(place)
