"""Summarises the effects of a skill, condition, weapon or armor, and finds the entries that they lead to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sim.common.caching import cache_by_identity
from sim.game.effect_lists import names_word
from sim.game.game import Game
from sim.game.schema.definition import MOMENTS, Armor, Condition, Skill, Weapon
from sim.game.schema.effects import Effect, all_effects

CombatEntry = Skill | Weapon | Armor | Condition


@dataclass(frozen=True)
class EffectSummary:
    applies: tuple[str, ...]  # conditions, at once or through a zone, in the order written
    resources: tuple[str, ...]  # that it costs or gains
    summons: bool
    revives: bool
    changes_morale: bool
    names_weapon: bool
    names_natural: bool  # in its effects, or in its own formulas such as a weapon's damage


def name_natural(formulas: Iterable[object]) -> bool:
    """Whether any of these formulas uses the word `natural`."""
    suspects = (text for text in formulas if isinstance(text, str) and "natural" in text.casefold())
    return any(names_word(text, "natural") for text in suspects)


def _written(entry: CombatEntry) -> tuple[list[Effect], list[object]]:
    """The entry's outermost effects, and its own formulas."""
    if isinstance(entry, Skill):
        return entry.effects + entry.on_object, []
    if isinstance(entry, Weapon):
        return entry.on_hit, [entry.damage, entry.penetration]
    moments = MOMENTS if isinstance(entry, Condition) else ()
    return [effect for moment in moments for effect in getattr(entry, moment)], [*entry.modify.values()]


@cache_by_identity
def effect_summary(entry: CombatEntry) -> EffectSummary:
    outermost, own = _written(entry)
    effects = list(all_effects(outermost))
    formulas = [text for effect in effects for text in effect.formulas]
    return EffectSummary(
        applies=tuple(effect.gives for effect in effects if effect.gives),
        resources=(*getattr(entry, "costs", ()), *(effect.gain for effect in effects if effect.gain)),
        summons=any(effect.summon for effect in effects),
        revives=any(effect.revive for effect in effects),
        changes_morale=any(effect.morale for effect in effects),
        names_weapon=any(names_word(text, "weapon") for text in formulas),
        names_natural=name_natural([*own, *formulas]),
    )


def reached(game: Game, starts: Iterable[tuple[str, str]]) -> Iterator[tuple[str, CombatEntry]]:
    """The entries at these (section, id) pairs, and every condition and skill that they apply or grant in turn."""
    waiting, seen = list(starts), set()
    for place in waiting:
        if place in seen:
            continue
        seen.add(place)
        entry = getattr(game.data, place[0])[place[1]]
        yield place[1], entry
        if place[0] == "skills" and entry.passive:
            waiting.append(("conditions", entry.passive))
        elif place[0] == "conditions":
            waiting += [("skills", name) for name in entry.grants]
        for name in effect_summary(entry).applies:
            waiting.append(("conditions", name))


def is_harmful(game: Game, condition: str) -> bool:
    """Whether a priority list walks round a zone of it: it leads to damage for its bearer, or forbids a skill."""
    waiting = [condition]
    for name in waiting:
        entry = game.data.conditions[name]
        effects = list(all_effects(entry.on_enter + entry.turn_start + entry.turn_end))
        if entry.forbid or any(effect.damage and effect.to == "target" for effect in effects):
            return True
        waiting += {effect.apply for effect in effects if effect.apply} - {*waiting}
    return False
