"""Questions about a game's lists of effects, which checking, packing and the studies all ask."""

from collections.abc import Iterator
from functools import lru_cache

from sim.common.caching import CACHE_SIZE
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Name, walk
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.definition import MOMENTS, Weapon
from sim.game.schema.effects import AreaKeys, Effect, all_effects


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
