"""Works out who can be summoned into a fight, and how many places the line-up must reserve for them."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet, blank_sheet, shared_sheet
from sim.game.effect_lists import effect_lists
from sim.game.effect_summary import effect_summary, reached
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.loading.sources import Place, Where
from sim.game.members import head_of, read_member
from sim.game.schema.definition import BEARERS_MOMENTS, MOMENTS
from sim.game.schema.effects import Effect, all_effects
from sim.game.validation.problems import Problems

_Summoned = tuple[int, str, int]  # side, name and level
_LEVEL_FORMULA = re.compile(r"@\s*\((.*)\)")


def has_level_formula(text: str) -> bool:
    return bool(_LEVEL_FORMULA.search(text))


def read_summons(summoner: Sheet, text: str, place: Place = ()) -> tuple[str, int, int]:
    """The name, level and count of a summons. Its level may be a formula of the summoner, as in wolf@(level / 2)."""
    game = summoner.game
    if formula := _LEVEL_FORMULA.search(text):
        level = game.fixed_number(Scope(game, summoner).resolve(formula[1], place), place)
        text = f"{text[: formula.start()]}@{max(1, level)}{text[formula.end() :]}"
    return read_member(game, text, game.origins.site(place) if place else str(game.file))


def check_summons(game: Game, problems: Problems) -> None:
    for place, effects in effect_lists(game):
        for text in filter(None, (effect.summon for effect in all_effects(effects))):
            if problems.is_clean(place) and problems.is_sound(("characters", head_of(text))):
                with problems.at(place):
                    name = read_member(game, head_of(text) or text, game.origins.site(place))[0]
                    # Any sheet will do to find a fault in the level's formula.
                    shared_sheet(game, *read_summons(blank_sheet(game, name), text, place)[:2])


def _lists(game: Game, sheet: Sheet) -> Iterator[tuple[list[Effect], float, bool]]:
    """Each list of effects that the build can lead to, how often it may run, and whether an enemy may run it."""
    data = game.data
    waiting = [(name, False) for name in sheet.learning.known]
    conditions = [(passive, True) for name, _ in waiting if (passive := data.skills[name].passive)]
    found = [(data.weapons[name].on_hit, math.inf, False) for name in sheet.weapons]
    seen: set[object] = set()
    while found or waiting or conditions:
        if found:
            yield (latest := found.pop())
            conditions += [(effect.gives, False) for effect in all_effects(latest[0]) if effect.gives]
        elif waiting:
            name, granted = waiting.pop()
            skill = data.skills[name]
            once = skill.uses is not None and skill.shape is None and not (granted or skill.tandem)
            found.append((skill.effects + skill.on_object, float(skill.uses or 0) if once else math.inf, granted))
        elif (entry := conditions.pop()) not in seen:
            seen.add(entry)
            condition, innate = data.conditions[entry[0]], entry[1]
            waiting += [(name, not innate) for name in condition.grants]
            for moment in MOMENTS:
                once = innate and moment in ("combat_start", "on_health", "on_down")
                bearers_own = moment in BEARERS_MOMENTS and not innate
                found.append((getattr(condition, moment), condition.stacks if once else math.inf, bearers_own))


def _calls(effects: list[Effect], often: float) -> Iterator[tuple[str, float]]:
    """Each summons, and how often it may be made, in a list of effects that runs `often` times."""
    for effect in effects if often else ():
        repeats = int(effect.times) if effect.times.isdecimal() and effect.shape is None else math.inf
        times = often * repeats if repeats else 0
        if effect.summon and times:
            yield effect.summon, times
        yield from _calls(effect.success + effect.failure, times)


class _Summoner(NamedTuple):
    calls: list[tuple[str, float, bool]]  # each summons, how often it may be made, and whether another may make it
    on_down: list[str]  # what its passives summon when it falls
    revives: bool


def _summoner(game: Game, sheet: Sheet) -> _Summoner:
    data, known = game.data, sheet.learning.known
    if (key := (tuple(known), tuple(sheet.weapons))) not in game.summoners:
        starts = [("skills", name) for name in known] + [("weapons", name) for name in sheet.weapons]
        summaries = [effect_summary(entry) for _, entry in reached(game, starts)]
        lists = _lists(game, sheet) if any(each.summons for each in summaries) else ()
        passives = (data.conditions[passive] for name in known if (passive := data.skills[name].passive))
        game.summoners[key] = _Summoner(
            [(*call, either) for each, often, either in lists for call in _calls(each, often)],
            [call[0] for passive in passives for call in _calls(passive.on_down, 1)],
            any(each.revives for each in summaries),
        )
    summoner: _Summoner = game.summoners[key]
    return summoner


def places_for_summons(game: Game, starters: Sequence[tuple[int, Sheet]], where: Where) -> list[tuple[int, Sheet]]:
    """The side and sheet of each place to reserve: one for every fighter that can ever be summoned.

    Where that number has no bound, `rules.summon_limit` places are reserved, and are reused.
    """
    sheets = {(sheet.name, sheet.level): sheet for _, sheet in starters}

    def called_by(side: int, sheet: Sheet) -> Iterator[tuple[_Summoned, float]]:
        for text, often, by_anyone in _summoner(game, sheet).calls:
            for name, level, count in {
                read_summons(each, text) for each in ([*sheets.values()] if by_anyone else [sheet])
            }:
                if (name, level) not in sheets:
                    sheets[name, level] = shared_sheet(game, name, level)
                yield from (((each, name, level), count * often) for each in ((0, 1) if by_anyone else (side,)))

    # Summons may summon. A count that outgrows a whole fight has no bound.
    needs: dict[_Summoned, float] = {}
    while True:
        callers = [(side, sheet, 1.0) for side, sheet in starters]
        callers += [(side, sheets[name, level], count) for (side, name, level), count in needs.items()]
        found: Counter[_Summoned] = Counter()
        for side, sheet, many in callers:
            for kind, count in called_by(side, sheet):
                found[kind] += many * count  # type: ignore[assignment]
        capped = {kind: math.inf if count > limits.FIGHTERS else count for kind, count in found.items()}
        is_settled, needs = capped == needs, capped
        if is_settled or len(needs) > limits.FIGHTERS:
            break
    limit = game.rules.summon_limit
    places = {kind: limit if count == math.inf else int(count) for kind, count in needs.items()}
    for side in {side for side, _, _ in places}:
        fielded = [sheet for each, sheet, _ in callers if each == side]
        # A passive's `on_down` is no bound on a side that can revive, as its bearer may fall again.
        revives = any(_summoner(game, each).revives for each in fielded)
        for name, level, _ in (
            read_summons(each, text) for each in fielded if revives for text in _summoner(game, each).on_down
        ):
            places[side, name, level] = max(limit, places[side, name, level])
    if len(starters) + sum(places.values()) > limits.FIGHTERS:
        problem = f"with those that can be summoned, it is past the limit of {limits.FIGHTERS} fighters in a fight."
        raise InputError(f"{where}: {problem} Use fewer, give the summons 'uses', or lower rules.summon_limit.")
    return [(side, sheets[name, level]) for (side, name, level), count in sorted(places.items()) for _ in range(count)]
