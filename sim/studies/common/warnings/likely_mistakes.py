"""Finds what is legal in a game but probably not meant. `lint` lists it all, and a fight notes its fighters'."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from sim.errors import suggest
from sim.formulas.folding import fold, takes_advantage
from sim.formulas.syntax.hints import counting_hints
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Binary, FormulaError, Live, Name, Number, has_dice, walk
from sim.game.characters import Sheet
from sim.game.effect_lists import labels_of, names_word, reaches_the_fallen
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.loading.sources import Place
from sim.game.schema.definition import MOMENTS, Skill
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
    if weapon.stamina == 0 and weapon.seconds == 0:
        yield LikelyMistake(place[:2], "it costs no stamina and no time, so it strikes without end")


def of_skill(game: Game, name: str) -> Iterator[LikelyMistake]:
    skill, place = game.data.skills[name], ("skills", name)
    if not (skill.effects or skill.passive or skill.on_object):
        yield LikelyMistake(place, "it has no effects and no passive, so does nothing")
    unbounded = skill.uses is None and not (skill.cooldown or skill.tandem or skill.reaction) and skill.usable_if == "1"
    if skill.effects and unbounded and skill.stamina == 0 and skill.seconds == 0:
        yield LikelyMistake(place, "it costs no stamina and no time. Give it stamina, seconds, uses or a cooldown")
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
    for name in names:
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
    for moment in ("combat_start", "turn_start", "turn_end", "on_health", "on_down"):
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
    unaimed = "target" not in skill.model_fields_set
    if unaimed and all(effect.redirect for effect in aimed):
        return 'its target is the attacker, who must then be in range. To shield an ally in range, add target = "ally"'
    summons = all(effect.summon for effect in aimed) and "range" not in skill.model_fields_set
    if unaimed and (skill.hits == "allies" or summons):
        return 'it is aimed at an enemy, so needs one in range. Add target = "self" or "ally"'
    own_side = skill.target == "self" and skill.shape is not None and skill.hits is None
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
