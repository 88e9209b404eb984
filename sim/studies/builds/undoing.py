"""The choices in which a build differs from the one that it started from, each with the build that lacks it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sim.common.wording import listed
from sim.game.game import Game
from sim.studies.builds.candidates import Candidate, Choices


@dataclass(frozen=True)
class Undoing:
    kind: str  # skill, weapon, armor or attribute
    choice: str  # as in "pike" or "strength 11"
    instead: str  # what the build gets back
    entries: tuple[
        tuple[str, str], ...
    ]  # the section and id of each entry that the choice brought, or of its attribute
    without: Candidate


def without_requirements(game: Game) -> Game:
    """The game with no skill needing another, so that a build can lose one skill and keep those that it led to."""
    skills = {
        name: skill.model_copy(update={"mastery": {}, "requires": []}) if skill.mastery or skill.requires else skill
        for name, skill in game.data.skills.items()
    }
    return replace(game, data=game.data.model_copy(update={"skills": skills}))


def undoings(choices: Choices, build: Candidate, start: Candidate) -> list[Undoing]:
    """`choices` are those of the game `without_requirements`. Gear that no longer fits goes back with the choice."""
    found = []
    for each in (
        *_of_skills(choices, build, start),
        *_of_gear(choices, build, start),
        *_of_stats(choices, build, start),
    ):
        for more, legal in islice(_with_fitting_gear(choices, each.without, start), 1):
            found.append(replace(each, instead=each.instead + more, without=legal))
    return found


def within_limits(choices: Choices, build: Candidate, start: Candidate) -> Candidate:
    """The build with as few attribute points moved back as its class's limits need."""
    stats, ends = list(build.stats), choices.starting_ranges(build.origin)
    while choices.growth(build.origin, stats) is None and tuple(stats) != start.stats:
        raised = (place for place, stat in enumerate(stats) if stat > start.stats[place])
        _move_back(stats, max(raised, key=lambda place: stats[place] - ends[place][1]), start)
    return next(_with_fitting_gear(choices, replace(build, stats=tuple(stats)), start), ("", start))[1]


def _with_fitting_gear(choices: Choices, build: Candidate, start: Candidate) -> Iterator[tuple[str, Candidate]]:
    versions = {
        "": build,
        ", and its old armor": replace(build, armor=start.armor),
        ", and its old weapons": replace(build, weapons=start.weapons),
        ", and its old gear": replace(build, weapons=start.weapons, armor=start.armor),
    }
    return ((words, legal) for words, version in versions.items() if (legal := choices.legal(version)))


def _move_back(stats: list[int], place: int, start: Candidate) -> None:
    """Gives one point of a raised attribute to the one that was lowered most."""
    gaps = [old - new for old, new in zip(start.stats, stats, strict=True)]
    stats[place] -= 1
    stats[gaps.index(max(gaps))] += 1


def _of_skills(choices: Choices, build: Candidate, start: Candidate) -> Iterator[Undoing]:
    """The point goes back to the first skill that the build gave up. An upgrade is undone before its base."""
    bases = {choices.game.data.skills[name].upgrades_from for name in build.order}
    back = [name for name in start.order if name not in build.skills][:1]
    for name in build.order:
        if name not in start.skills and name not in bases:
            without = build.knowing([*(other for other in build.order if other != name), *back])
            yield Undoing("skill", name, back[0] if back else "an unspent point", (("skills", name),), without)


def _of_gear(choices: Choices, build: Candidate, start: Candidate) -> Iterator[Undoing]:
    armor, unarmed = choices.game.data.armor, (choices.game.rules.unarmed_weapon,)
    held, old = build.weapons or unarmed, start.weapons or unarmed
    if new := [name for name in held if name not in old]:
        entries = tuple(("weapons", name) for name in new)
        yield Undoing("weapon", listed(new), listed(old), entries, replace(build, weapons=start.weapons))
    for name in build.armor:
        if name not in start.armor:
            given_up = (piece for piece in start.armor if piece not in build.armor)
            back = [piece for piece in given_up if bool(armor[piece].hands) == bool(armor[name].hands)][:1]
            without = replace(build, armor=tuple(sorted({*build.armor, *back} - {name})))
            yield Undoing("armor", name, back[0] if back else "nothing", (("armor", name),), without)


def _of_stats(choices: Choices, build: Candidate, start: Candidate) -> Iterator[Undoing]:
    for place, name in enumerate(choices.game.rules.attributes):
        if build.stats[place] > start.stats[place]:
            stats = list(build.stats)
            while stats[place] > start.stats[place]:
                _move_back(stats, place, start)
            now, before = (f"{name} {each.stats[place]}" for each in (build, start))
            yield Undoing("attribute", now, before, (("attributes", name),), replace(build, stats=tuple(stats)))
