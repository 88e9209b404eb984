"""Finds what is legal in a game but probably not meant. `lint` lists it all, and a fight notes its fighters'."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sim.common.spelling import word_of
from sim.common.wording import some_of
from sim.errors import InputError, suggest
from sim.formulas.folding import fold, takes_advantage
from sim.formulas.syntax.hints import counting_hints
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Binary, FormulaError, Live, Name, Number, has_dice, walk
from sim.game.characters import Sheet, shared_sheet
from sim.game.effect_lists import effect_lists, labels_of, names_word, reaches_the_fallen
from sim.game.effect_summary import is_harmful
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.loading.loader import core_game
from sim.game.loading.overrides import Vocabulary
from sim.game.loading.sources import Place
from sim.game.schema.definition import BEARERS_MOMENTS, MOMENTS, Skill
from sim.game.schema.effects import Effect, all_effects


@dataclass(frozen=True)
class LikelyMistake:
    place: Place
    message: str
    kind: str = "slip"
    subject: str | None = None  # the skill or weapon that it is about


def of_rules(game: Game) -> Iterator[LikelyMistake]:
    for name in ("check", "initiative"):
        if has_dice(node := parse(getattr(game.rules, name))) and not takes_advantage(node):
            yield LikelyMistake(
                ("rules", name), "its dice are all kept, counted or multiplied, so advantage does nothing to it"
            )
    # Without a roll to hit, these rules are never read.
    for name, read_with in (("to_hit_dc", ("check",)), ("hits_if", ("check", "clash"))):
        is_own = not game.origins.source(("rules", name))[0].startswith("core rulebook")
        if is_own and game.rules.to_hit not in read_with and game.rule_text(name) != core_game().rule_text(name):
            problem = f'it does nothing while rules.to_hit is "{game.rules.to_hit}". Write to_hit = "check"'
            yield LikelyMistake(("rules", name), problem)


def of_resources(game: Game) -> Iterator[LikelyMistake]:
    vocabulary = Vocabulary(game.tree)
    for name in game.data.resources:
        if name not in vocabulary and f"max_{word_of(name)}" not in vocabulary:
            problem = f"no skill costs it and no formula names it. Give a skill costs = {{ {word_of(name)} = 1 }}"
            yield LikelyMistake(("resources", name), problem, "unused")


def _is_unlimited(skill: Skill) -> bool:
    """Whether nothing but its stamina and seconds limits how often the skill is used."""
    is_free = all((cost if isinstance(cost, str) else cost[0]) == "0" for cost in skill.costs.values())
    is_limited = skill.uses is not None or skill.cooldown or skill.tandem or skill.reaction or skill.usable_if != "1"
    return is_free and not is_limited


def of_weapon(game: Game, name: str) -> Iterator[LikelyMistake]:
    weapon, place = game.data.weapons[name], ("weapons", name, "damage")
    yield from _of_formula(weapon.damage, place)
    match parse(weapon.damage):
        case Binary("-", Number(low), Number(high)) if low < high:
            yield LikelyMistake(
                place, f"{weapon.damage} is a subtraction, and comes to {low - high}. For a range, write dice"
            )
    if has_dice(node := parse(weapon.damage)) and not takes_advantage(node):
        yield LikelyMistake(
            place, "its dice are all kept, counted or multiplied, so advantage on damage does nothing to them"
        )
    costs = ({each.stamina, each.seconds} for each in game.data.skills.values() if _is_unlimited(each))
    if weapon.stamina == 0 and weapon.seconds == 0 and any(each - {0} == {"weapon"} for each in costs):
        yield LikelyMistake(place[:2], "it costs no stamina and no time, so it strikes without end")


def of_skill(game: Game, name: str) -> Iterator[LikelyMistake]:
    skill, place = game.data.skills[name], ("skills", name)
    if not (skill.effects or skill.passive or skill.on_object):
        yield LikelyMistake(place, "it has no effects and no passive, so does nothing")
    if skill.effects and _is_unlimited(skill) and skill.stamina == 0 and skill.seconds == 0:
        with_core = "it costs no stamina and no time. Give it stamina, seconds, uses or a cooldown"
        without_core = "it costs nothing, so can be used again and again in a turn. Give it costs, uses or a cooldown"
        yield LikelyMistake(place, with_core if game.data.core else without_core)
    yield from _of_zones(game, skill.effects, (*place, "effects"), skill.target == "self")
    if problem := _misaimed(skill):
        yield LikelyMistake((*place, "target"), problem)
    if skill.passive:
        yield from _of_passive(game, skill, place)
    if skill.target == "fallen_ally":
        yield from _of_list_for_the_fallen(skill.effects, (*place, "effects"))
    yield from _of_formula(skill.usable_if, (*place, "usable_if"))
    if skill.max_targets == "0":
        yield LikelyMistake((*place, "max_targets"), "the area affects nobody. For no limit, leave this out")
    for effect in all_effects(skill.effects):
        if effect.save and effect.against in game.rules.attributes:
            problem = f"a save is against a DC, and the user's {effect.against} makes a low one"
            yield LikelyMistake((*place, "effects"), f'{problem}. Write "rating({effect.against})"')
        if effect.kind == "save" and not (effect.success or effect.failure):
            yield LikelyMistake(
                (*place, "effects"), "nothing depends on this save. Put it in the { } of the effect that it stops"
            )
        for formula in effect.formulas:
            yield from _of_formula(formula, (*place, "effects"))
            if names_word(formula, "natural") and not ("attack" in skill.tags or skill.tandem):
                yield LikelyMistake(place, 'natural is the die rolled to hit, so it is 0 here. Add tags = ["attack"]')


def _of_zones(game: Game, effects: list[Effect], place: Place, on_its_maker: bool) -> Iterator[LikelyMistake]:
    for effect in all_effects(effects):
        if not (effect.zone and is_harmful(game, effect.zone)):
            continue
        if effect.hits == "allies":
            yield LikelyMistake(
                place, f'the zone of {effect.zone} harms only its maker\'s side. Write hits = "enemies"'
            )
        elif effect.hits is None and effect.follows and (on_its_maker or effect.to == "self"):
            problem = f"the aura of {effect.zone} harms its own maker for as long as it lasts"
            yield LikelyMistake(place, f'{problem}. Say hits = "enemies", or "all" if you mean that')


def _of_passive(game: Game, skill: Skill, place: Place) -> Iterator[LikelyMistake]:
    condition, at = game.data.conditions[str(skill.passive)], (*place, "passive")
    instead = "Give the skill another passive, whose combat_start applies this one"
    removes_itself = any(
        effect.remove == skill.passive for moment in MOMENTS for effect in all_effects(getattr(condition, moment))
    )
    if condition.ends_if != "0" or removes_itself:
        yield LikelyMistake(at, f"a passive never ends, even by {'remove' if removes_itself else 'ends_if'}. {instead}")
    if condition.must_target:
        yield LikelyMistake(at, "must_target binds the bearer, so as a passive it does nothing. Apply it to an enemy")
    if condition.versus:
        problem = "a passive's applier is its own bearer, so with 'versus' it does nothing. Apply it to another fighter"
        yield LikelyMistake(at, problem)
    if not skill.effects and (skill.uses is not None or skill.cooldown):
        yield LikelyMistake(at, f"uses and cooldown do not limit a passive. {instead}, and let that remove itself")


def _of_list_for_the_fallen(effects: list[Effect], place: Place) -> Iterator[LikelyMistake]:
    for index, effect in enumerate(effects):
        if any(each.revive for each in all_effects([effect])):
            return
        aimed = effect.to == "target" and effect.shape is None
        if aimed and not reaches_the_fallen(effect, in_on_down=place[-1] == "on_down"):
            fix = "Put it after a revive, or give it a radius"
            yield LikelyMistake((*place, index), f"its target has fallen, so this {effect.kind} does nothing. {fix}")


def of_conditions(game: Game, names: Iterable[str]) -> Iterator[LikelyMistake]:
    tags = labels_of(game)
    zoned = {effect.zone for _, effects in effect_lists(game) for effect in all_effects(effects)}
    zoned |= {zone.condition for encounter in game.data.encounters.values() for zone in encounter.zones}
    for name in names:
        if game.data.conditions[name].on_enter and name not in zoned:
            problem = "it runs only when a zone gives this condition, and none does. Make one with the effect 'zone'"
            yield LikelyMistake(("conditions", name, "on_enter"), problem)
        yield from _of_condition(game, name, tags)


def _of_condition(game: Game, name: str, tags: set[str]) -> Iterator[LikelyMistake]:
    condition, place = game.data.conditions[name], ("conditions", name)
    if condition.advantage.against_me and game.rules.to_hit == "automatic":
        problem = "attacks land without a roll, so it bears only on checks and clashes such as Push. See rules.to_hit"
        yield LikelyMistake((*place, "advantage", "against_me"), problem)
    for tag, formula in condition.incoming.items():
        if formula.lstrip("-").isdecimal() and formula != "0":
            problem = f"all such damage becomes {formula}"
            yield LikelyMistake(
                (*place, "incoming", tag), f'{problem}. To scale or lower it, write "amount * 2" or "amount - 2"'
            )
    for tag in condition.incoming.keys() - tags:
        yield LikelyMistake(
            (*place, "incoming", tag), f"no damage in the game has this tag. {suggest(tag, tags)}".rstrip(".")
        )
    yield from _of_list_for_the_fallen(condition.on_down, (*place, "on_down"))
    if any(names_word(effect.heal, "dealt") for effect in condition.on_hit) and not condition.only:
        problem = "dealt counts the whole activation, so a skill of several hits heals for its first ones again"
        yield LikelyMistake(
            (*place, "on_hit"), f"{problem}. Put the heal last in the skill, or confine this with 'only'"
        )
    for moment in (moment for moment in MOMENTS if moment not in BEARERS_MOMENTS):
        yield from _of_zones(game, getattr(condition, moment), (*place, moment), on_its_maker=moment == "combat_start")
        for effect in getattr(condition, moment):
            if effect.damage and effect.shape is not None and effect.hits is None:
                yield LikelyMistake(
                    (*place, moment), 'this area hurts only its bearer\'s side. Say hits = "enemies", "allies" or "all"'
                )


def _misaimed(skill: Skill) -> str | None:
    aimed = [effect for effect in skill.effects if effect.to == "target"]
    if skill.tandem or not aimed:
        return None
    if skill.target == "enemy" and all(effect.heal for effect in aimed):
        return 'it heals its target, which is an enemy. Add target = "ally" or "self"'
    if skill.target == "enemy" and all(effect.gain and str(effect.amount).isdecimal() for effect in aimed):
        return f'it gives {aimed[0].gain} to its target, which is an enemy. Add target = "ally" or "self"'
    unaimed = "target" not in skill.model_fields_set
    if unaimed and all(effect.redirect for effect in aimed):
        return 'its target is the attacker, who must then be in range. To shield an ally in range, add target = "ally"'
    summons = all(effect.summon for effect in aimed) and "range" not in skill.model_fields_set
    if unaimed and (skill.hits == "allies" or summons):
        return 'it is aimed at an enemy, so needs one in range. Add target = "self" or "ally"'
    own_side = skill.target in ("self", "ally", "other_ally") and skill.shape is not None and skill.hits is None
    if own_side and all(effect.damage and effect.shape is None for effect in aimed):
        return 'an area affects its target\'s side, so this hurts the user and its allies. Add hits = "enemies"'
    return None


def _of_formula(text: str, place: Place) -> Iterator[LikelyMistake]:
    with suppress(FormulaError):  # it may be a fault only while its names are unknown
        yield from (LikelyMistake(place, hint.text) for hint in counting_hints(fold(parse(text), Live)))
    for node in walk(parse(text)):
        match node:
            case Binary("/", Number(top), Number(bottom)) if bottom and top % bottom:
                yield LikelyMistake(
                    place, f"{top} / {bottom} rounds down to {top // bottom}. Multiply first: x * {top} / {bottom}"
                )
            case Binary("/", Name(name="health"), Name(name="max_health")):
                yield LikelyMistake(place, "health / max_health rounds down to 0 or 1. Use health_percent")


def of_fleeing(sheet: Sheet) -> Iterator[LikelyMistake]:
    text, place = str(sheet.rule_text("flee_if")), sheet.rule_place("flee_if")
    if text == "0":
        return
    yield from _of_formula(text, place)
    match parse(text):
        case Number(value) if value:
            fix = 'Write a test, such as "health_percent < 25"'
            yield LikelyMistake(place, f"{text} is always true, so the fighter flees on its first turn. {fix}")


def of_class_limits(sheet: Sheet) -> Iterator[LikelyMistake]:
    """What a character has that its own `allowed` rules out."""
    game, character, allowed = sheet.game, sheet.character, sheet.character.allowed
    beyond: dict[str, list[str]] = {}
    for key in ("weapons", "armor"):
        if (names := getattr(allowed, key)) is not None:
            beyond[key] = [name for name in getattr(character, key) if name not in (*names, game.rules.unarmed_weapon)]
    with suppress(InputError):  # it may not be legal at level 1
        first = shared_sheet(game, sheet.name, 1).attributes if allowed.attributes else {}
        ranges = allowed.attributes.items()
        beyond["attributes"] = [
            f"{name} {first[name]} at level 1" for name, (least, most) in ranges if not least <= first[name] <= most
        ]
    for key, names in beyond.items():
        if names:
            problem = f"{sheet.name} has {some_of(names)}, which this does not allow. Change one or the other"
            yield LikelyMistake(sheet.place("allowed", key), problem)


def of_build(sheet: Sheet) -> Iterator[LikelyMistake]:
    game, character = sheet.game, sheet.character
    yield from of_fleeing(sheet)
    granted = [name for condition in game.data.conditions.values() for name in condition.grants]
    planned = {base for name in [*sheet.learning.unlocked, *character.skills, *granted] for base in lineage(game, name)}
    for name in dict.fromkeys(name for entry in character.priority or () for name in (entry.use, *entry.tandems)):
        if name not in planned:
            yield LikelyMistake(
                sheet.place("priority"), f"{name} is on the list but not among its skills, so is never used"
            )
