"""Which of a game's numbers to offer first."""

from collections.abc import Iterable, Sequence

from sim.game.effect_summary import reached
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.game.loading.sources import Place
from sim.game.schema.definition import Armor, Condition, Skill, Weapon
from sim.game.versions.fingerprints import Fingerprints
from sim.laboratory.knobs import Knob

_SECTIONS = {Weapon: "weapons", Armor: "armor", Skill: "skills", Condition: "conditions"}


def entries_in(game: Game, lineup: Lineup) -> list[Place]:
    """The entries, rules and constants that a fight draws on, with its fighters first."""
    sheets, data = lineup.sheets, game.data
    found: list[Place] = [("characters", sheet.name) for sheet in sheets]
    found += [("encounters", name) for name, each in data.encounters.items() if each is lineup.encounter]
    starts = [("weapons", name) for sheet in sheets for name in sheet.weapons]
    starts += [("armor", name) for sheet in sheets for name in sheet.character.armor]
    known = [name for sheet in sheets for name in sheet.learning.known]
    starts += [("skills", name) for name in sorted(known, key=lambda name: data.skills[name].combat_action)]
    found += [(_SECTIONS[type(entry)], name) for name, entry in reached(game, starts)]
    found += [("items", each.item) for sheet in sheets for each in sheet.items]
    found += [("items", each.item) for each in lineup.encounter.objects]
    names = sorted(Fingerprints(game).names_behind(lineup))
    found += [(section, name) for section in ("constants", "rules") for name in names]
    return list(dict.fromkeys(found))


def ranked(knobs: Iterable[Knob], entries: Sequence[Place]) -> list[Knob]:
    """Those of these entries come first, and of them those that the files state."""
    order = {entry: place for place, entry in enumerate(entries)}
    return sorted(
        knobs, key=lambda knob: (knob.place[:2] not in order, not knob.is_stated, order.get(knob.place[:2], 0))
    )


def matching(knobs: Iterable[Knob], search: str) -> list[Knob]:
    """Those with every word of the search in their path."""
    words = search.casefold().split()
    return [knob for knob in knobs if all(word in knob.path.casefold() for word in words)]


def suggested(knobs: Sequence[Knob], lineup: Lineup) -> list[Knob]:
    """Three to begin with: the damage of the party's first weapon, the first foe's health, and stamina regained."""
    hero, foe = (next(each.sheet for each in lineup.entrants if each.side == side) for side in (0, 1))
    places = [("weapons", name, "damage") for name in hero.weapons[:1]]
    wanted = [*places, ("characters", foe.name, "health"), ("constants", "regain_percent")]
    found = (next((knob for knob in knobs if knob.place == place), None) for place in wanted)
    return [knob for knob in found if knob]
