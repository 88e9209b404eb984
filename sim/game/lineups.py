"""Who fights whom, and where they stand."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sim.common.spelling import spelled
from sim.common.wording import numbered
from sim.errors import InputError, suggest
from sim.game import limits
from sim.game.arena import Arena, arena_of
from sim.game.build_targets import check_build_target, is_for_builds
from sim.game.characters import Sheet, shared_sheet
from sim.game.effect_summary import effect_summary, reached
from sim.game.game import Game
from sim.game.loading.sources import Place, Where
from sim.game.members import read_member, spelled_member
from sim.game.schema.definition import Encounter, Placement, Rules
from sim.game.summons import places_for_summons
from sim.game.validation.problems import Problems

SIDES = ("party", "foes")
SPACING = 5.0
Names = str | Sequence[str]


@dataclass(frozen=True)
class Entrant:
    sheet: Sheet
    side: int
    label: str
    ordinal: int  # counts its name on its own side only, so that its rolls do not depend on the other side
    x: float
    y: float
    summoned: bool = False  # a place reserved for a fighter that may be summoned later


@dataclass(frozen=True)
class Lineup:
    title: str
    arguments: tuple[str, ...]  # what names it on the command line
    encounter: Encounter
    entrants: tuple[Entrant, ...]
    carried: bool = False  # the party comes with the health, stamina and morale that an adventure has left it

    @property
    def sheets(self) -> list[Sheet]:
        return list(dict.fromkeys(entrant.sheet for entrant in self.entrants))

    def arena(self, rules: Rules) -> Arena:
        return arena_of(rules, self.encounter, [(each.x, each.y) for each in self.entrants if not each.summoned])


def split_names(names: Names) -> list[str]:
    texts = [names] if isinstance(names, str) else names
    return [name.strip() for text in texts for name in str(text).split(",") if name.strip()]


def split_members(game: Game, names: Names) -> list[str]:
    """Splits text such as "Knight,goblin:2", and spells each name as the game does."""
    return [spelled_member(game, text) for text in split_names(names)]


def names_among(groups: Sequence[Names], known: Collection[str]) -> list[str]:
    """The names in these groups without repeats, each spelt as in `known` if it is there."""
    return list(dict.fromkeys(spelled(name, known) for group in groups for name in split_names(group)))


def read_distance(distance: float | None) -> float:
    if distance is None:
        return float(Encounter.model_fields["distance"].default)
    if not (isinstance(distance, int | float) and 0 <= distance <= limits.AMOUNT):
        raise InputError(f"--distance {distance}: give feet, from 0 to {limits.AMOUNT:,}.")
    return float(distance)


def line_up(
    game: Game, party: Names, foes: Names | None = None, distance: float | None = None, surprised: str | None = None
) -> Lineup:
    """Lines up two sides. If `foes` is left out, `party` is the name of an encounter."""
    where: Where
    if foes is None:
        encounters = game.data.encounters
        party = spelled(party, encounters) if isinstance(party, str) else party
        if not isinstance(party, str) or party not in encounters:
            hint = suggest(str(party), encounters)
            raise InputError(f"{game.file}: there is no encounter '{party}'. {hint} Or name two sides: PARTY FOES.")
        title, encounter, where = party, encounters[party], game.origins.site(("encounters", party))
        arguments = [party]
    else:
        party, foes, where = split_members(game, party), split_members(game, foes), str(game.file)
        if not (party and foes):
            raise InputError("Each side needs a fighter. Name two sides, such as: knight goblin:2")
        arguments = [",".join(party), ",".join(foes)]
        title = f"{', '.join(party)} v {', '.join(foes)}"
        encounter = Encounter.model_validate({"party": party, "foes": foes})
    if distance is not None:
        distance = read_distance(distance)
        if all(placement.at for placement in encounter.foes):
            raise InputError(f"--distance: every foe of {title} has a place of its own. Change its 'at' instead.")
        encounter = encounter.model_copy(update={"distance": distance})
        arguments += ["--distance", f"{distance:.10g}"]
    if surprised is not None:
        if (surprised := spelled(surprised, (*SIDES, "none"))) not in (*SIDES, "none"):
            raise InputError(f"--surprised {surprised}: choose party, foes or none.")
        encounter = encounter.model_copy(update={"surprised": None if surprised == "none" else surprised})
        arguments += ["--surprised", surprised]
    return Lineup(title, tuple(arguments), encounter, with_summons(game, _entrants(game, encounter, where), where))


def line_up_party(game: Game, name: str, party: Sequence[Sheet], surprised: str | None) -> Lineup:
    """Lines up an encounter with an adventure's party, whose members take the places of its own in order."""
    encounter, where = game.data.encounters[name], game.origins.site(("encounters", name))
    own = [each for each in _entrants(game, encounter, where) if each.side == 0]
    placed = any(placement.at for placement in encounter.party)
    spots = [(each.x, each.y) if placed else None for each in own] + [None] * len(party)
    members = [Placement(who=f"{sheet.name}@{sheet.level}", at=spot) for sheet, spot in zip(party, spots, strict=False)]
    encounter = encounter.model_copy(update={"party": members, "surprised": surprised or encounter.surprised})
    starters = list(_entrants(game, encounter, f"{where}, with an adventure's party" if encounter.bounds else where))
    starters[: len(party)] = (replace(each, sheet=sheet) for each, sheet in zip(starters, party, strict=False))
    return Lineup(name, (name,), encounter, with_summons(game, starters, where), carried=True)


def _entrants(game: Game, encounter: Encounter, where: Where) -> tuple[Entrant, ...]:
    members: list[tuple[int, str, int, Placement, int]] = []
    for side, placements in enumerate((encounter.party, encounter.foes)):
        for placement in placements:
            name, level, count = read_member(game, placement.who, where)
            members += [(side, name, level, placement, count)] * count
            if len(members) > limits.FIGHTERS:
                raise InputError(f"{where}: past the limit of {limits.FIGHTERS} fighters in a fight. Use fewer.")
    sheets = {key: shared_sheet(game, *key) for key in dict.fromkeys((name, level) for _, name, level, *_ in members)}
    in_line = Counter(side for side, _, _, placement, _ in members if placement.at is None)
    seen: Counter[object] = Counter()
    entrants = []
    for side, name, level, placement, count in members:
        row = side if placement.at is None else id(placement)
        x, y = placement.at or (side * encounter.distance, 0.0)
        y += SPACING * (seen["row", row] - ((count if placement.at else in_line[side]) - 1) / 2)
        seen.update([(side, name), ("row", row)])
        if encounter.bounds and not (arena := arena_of(game.rules, encounter, ())).holds(x, y):
            problem = f"{name} would start at [{x:g}, {y:g}], outside the bounds, which are {arena}."
            raise InputError(f"{where}: {problem} Widen the bounds, or {_way_to_move(placement, count)}.")
        entrants.append(Entrant(sheets[name, level], side, name, seen[side, name], x, y))
    return tuple(entrants)


def _way_to_move(placement: Placement, count: int) -> str:
    if placement.at:
        return "change its 'at'" + f". A group spreads along y from there, {SPACING:g} ft apart" * (count > 1)
    rule = f"the party lines up at x = 0 and the foes at x = distance, {SPACING:g} ft apart around y = 0"
    return f"give it an 'at'. Without one, {rule}"


def with_summons(game: Game, starters: Sequence[Entrant], where: Where) -> tuple[Entrant, ...]:
    """Adds places for those that may be summoned, and numbers the fighters of one name."""
    everyone = list(starters)
    for side, sheet in places_for_summons(game, [(entrant.side, entrant.sheet) for entrant in starters], where):
        ordinal = 1 + sum((other.side, other.sheet.name) == (side, sheet.name) for other in everyone)
        everyone.append(Entrant(sheet, side, sheet.name, ordinal, 0.0, 0.0, summoned=True))
    labels = numbered([entrant.sheet.name for entrant in everyone])
    everyone = [replace(entrant, label=label) for entrant, label in zip(everyone, labels, strict=True)]
    return tuple(sorted(everyone, key=lambda entrant: entrant.side))


def facing(lineup: Lineup, entrant: Entrant) -> tuple[float, float]:
    """The direction that a fighter starts facing, as a unit vector.

    That is toward the other line, or the nearest enemy if fighters are placed by hand. The surprised face away.
    """
    encounter = lineup.encounter
    dx, dy = 1.0 - 2 * entrant.side, 0.0
    if any(placement.at for placement in encounter.party + encounter.foes):
        enemies = [other for other in lineup.entrants if other.side != entrant.side and not other.summoned]
        ways = [(other.x - entrant.x, other.y - entrant.y) for other in enemies]
        nearest = min(ways, key=lambda way: math.hypot(*way))
        dx, dy = nearest if any(nearest) else (dx, dy)
    scale = (-1 if encounter.surprised == SIDES[entrant.side] else 1) / math.hypot(dx, dy)
    return dx * scale, dy * scale


def check_encounters(game: Game, problems: Problems) -> None:
    for name, encounter in game.data.encounters.items():
        place = ("encounters", name)
        problems.attempt(place, line_up, game, name)
        for index, thing in enumerate(encounter.objects):
            with problems.at():
                game.expect(thing.item, game.data.items, "item", (*place, "objects", index, "item"))
            if encounter.bounds and not (arena := arena_of(game.rules, encounter, ())).holds(*thing.at):
                problem = f"this object lies outside the bounds, which are {arena}. Move it, or widen the bounds."
                problems.add(game.error((*place, "objects", index, "at"), problem))
        for index, zone in enumerate(encounter.zones):
            with problems.at():
                game.expect(zone.condition, game.data.conditions, "condition", (*place, "zones", index, "condition"))
                _refuse_summons(game, zone.condition, (*place, "zones", index, "condition"))
        for key in ("terrain", "zones"):
            for index, area in enumerate(getattr(encounter, key)):
                if area.x[0] == area.x[1] or area.y[0] == area.y[1]:
                    problems.add(game.error((*place, key, index), "it has no width. Give x and y a span."))
    for name, target in game.data.targets.items():
        place = ("targets", name)
        if is_for_builds(target):
            problems.attempt(place, check_build_target, game, name)
            continue
        named = [key for key in ("encounter", "foes", "challenge", "adventure") if getattr(target, key)]
        if len(named) != 1 or (target.encounter and target.party) or (target.foes and not target.party):
            problem = "give either an encounter, or a party and foes, or a challenge, or an adventure, or builds."
            problems.add_conflict(game.error(place, problem), place)
        elif target.encounter:
            with problems.at():
                game.expect(target.encounter, game.data.encounters, "encounter", (*place, "encounter"))
        elif target.foes:
            sides = Encounter.model_validate({"party": target.party, "foes": target.foes})
            problems.attempt(place, _entrants, game, sides, game.origins.site(place))
        for key in ("win_rate", "any_death"):
            if (span := getattr(target, key)) and not 0 <= span[0] <= span[1] <= 1:
                problems.add(game.error((*place, key), "rates are fractions from 0 to 1. Write 65% as 0.65."))


def _refuse_summons(game: Game, condition: str, place: Place) -> None:
    if any(effect_summary(entry).summons for _, entry in reached(game, [("conditions", condition)])):
        problem = f"{condition} leads to a summons, and an encounter's zone has no side to summon for."
        raise game.error(place, f"{problem} Have a fighter make the zone, in a passive's combat_start.")
