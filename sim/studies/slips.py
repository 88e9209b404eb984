"""What is legal in a game but probably not meant. `lint` lists it, and a fight notes what concerns its fighters."""

from collections.abc import Iterator
from dataclasses import dataclass

from sim.errors import suggest
from sim.formulas.folding import takes_advantage
from sim.formulas.parsing import parse
from sim.formulas.tree import Binary, Name, Number, has_dice, walk
from sim.game.characters import Sheet
from sim.game.effects import Area
from sim.game.game import Game
from sim.game.learning import lineage
from sim.game.references import all_effects, effect_lists, names_word
from sim.game.schema import Skill, Weapon
from sim.game.sources import Place


@dataclass(frozen=True)
class Slip:
    place: Place
    message: str


def of_rules(game: Game) -> Iterator[Slip]:
    for name in ("check", "initiative"):
        if has_dice(node := parse(getattr(game.rules, name))) and not takes_advantage(node):
            yield Slip(("rules", name), "its dice are all kept, counted or multiplied, so advantage does nothing to it")


def of_weapon(game: Game, name: str) -> Iterator[Slip]:
    weapon, place = game.data.weapons[name], ("weapons", name, "damage")
    yield from _of_formula(weapon.damage, place)
    match parse(weapon.damage):
        case Binary("-", Number(low), Number(high)) if low < high:
            yield Slip(place, f"{weapon.damage} is a subtraction, and comes to {low - high}. For a range, write dice")
    if has_dice(node := parse(weapon.damage)) and not takes_advantage(node):
        yield Slip(place, "its dice are all kept, counted or multiplied, so advantage on damage does nothing to them")
    if weapon.stamina == 0 and weapon.seconds == 0:
        yield Slip(place[:2], "it costs no stamina and no time, so it strikes without end")


def of_skill(game: Game, name: str) -> Iterator[Slip]:
    skill, place = game.data.skills[name], ("skills", name)
    if not (skill.effects or skill.passive or skill.on_object):
        yield Slip(place, "it has no effects and no passive, so does nothing")
    unbounded = skill.uses is None and not (skill.cooldown or skill.tandem or skill.reaction) and skill.usable_if == "1"
    if skill.effects and unbounded and skill.stamina == 0 and skill.seconds == 0:
        yield Slip(place, "it costs no stamina and no time. Give it stamina, seconds, uses or a cooldown")
    if problem := _misaimed(skill):
        yield Slip((*place, "target"), problem)
    yield from _of_formula(skill.usable_if, (*place, "usable_if"))
    for effect in all_effects(skill.effects):
        for formula in effect.formulas:
            yield from _of_formula(formula, (*place, "effects"))
            if names_word(formula, "natural") and not ("attack" in skill.tags or skill.tandem):
                yield Slip(place, 'natural is the die rolled to hit, so it is 0 here. Add tags = ["attack"]')


def of_condition(game: Game, name: str) -> Iterator[Slip]:
    condition, place = game.data.conditions[name], ("conditions", name)
    if condition.advantage.against_me and game.rules.to_hit == "automatic":
        problem = "attacks land without a roll, so it bears only on checks and clashes such as Push. See rules.to_hit"
        yield Slip((*place, "advantage", "against_me"), problem)
    tagged: list[Area | Weapon] = (
        [*game.data.skills.values(), *game.data.weapons.values()] if condition.incoming else []
    )
    tagged += [effect for _, effects in effect_lists(game) if condition.incoming for effect in all_effects(effects)]
    tags = {"*", *game.data.skills, *(tag for entry in tagged for tag in entry.tags)}
    for tag in condition.incoming.keys() - tags:
        yield Slip((*place, "incoming", tag), f"no damage in the game has this tag. {suggest(tag, tags)}".rstrip("."))
    for moment in ("combat_start", "turn_start", "turn_end", "on_health", "on_down"):
        for effect in getattr(condition, moment):
            if effect.damage and effect.radius is not None and effect.hits is None:
                yield Slip(
                    (*place, moment), 'this area hurts only its bearer\'s side. Say hits = "enemies", "allies" or "all"'
                )


def _misaimed(skill: Skill) -> str | None:
    aimed = [effect for effect in skill.effects if effect.to == "target"]
    if skill.tandem or not aimed:
        return None
    if skill.target == "enemy" and all(effect.heal for effect in aimed):
        return 'it heals its target, which is an enemy. Add target = "ally" or "self"'
    own_side = skill.target == "self" and skill.radius is not None and skill.hits is None
    if own_side and all(effect.damage and effect.radius is None for effect in aimed):
        return 'an area takes in its target\'s side, so this hurts the user and its allies. Add hits = "enemies"'
    return None


def _of_formula(text: str, place: Place) -> Iterator[Slip]:
    for node in walk(parse(text)):
        match node:
            case Binary("/", Number(top), Number(bottom)) if bottom and top % bottom:
                yield Slip(
                    place, f"{top} / {bottom} rounds down to {top // bottom}. Multiply first: x * {top} / {bottom}"
                )
            case Binary("/", Name(name="health"), Name(name="max_health")):
                yield Slip(place, "health / max_health rounds down to 0 or 1. Use health_percent")


def of_build(sheet: Sheet) -> Iterator[Slip]:
    game, character = sheet.game, sheet.character
    granted = [name for condition in game.data.conditions.values() for name in condition.grants]
    planned = {base for name in [*sheet.learning.unlocked, *character.skills, *granted] for base in lineage(game, name)}
    for name in dict.fromkeys(name for entry in character.priority or () for name in (entry.use, *entry.tandems)):
        if name not in planned:
            yield Slip(sheet.place("priority"), f"{name} is on the list but not among its skills, so is never used")
    stamina, turn = sheet.value("stamina"), sheet.rule_text("turn_seconds")
    costs = {name: game.data.skills[name] for name in sheet.learning.known if name in character.skills}
    for name, cost in (costs | {name: game.data.weapons[name] for name in sheet.weapons}).items():
        if isinstance(cost.stamina, int) and cost.stamina > stamina:
            yield Slip(sheet.place(), f"{name} costs {cost.stamina} stamina, and it has {stamina} at most")
        may_overrun = isinstance(cost, Skill) and (cost.focus or cost.reaction or cost.anytime)
        if (
            not (may_overrun or isinstance(cost.seconds, str))
            and str(turn).replace(".", "").isdecimal()
            and cost.seconds > float(turn)
        ):
            yield Slip(sheet.place(), f"{name} takes {cost.seconds:g} s, longer than a turn, and is no Focus")
