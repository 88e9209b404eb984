"""The notes under a result: what a designer should know before trusting the figures of its fights."""

from collections.abc import Iterable, Iterator, Sequence

from sim.common.wording import listed, percent, some_of
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.loading.overrides import split_path
from sim.game.loading.sources import Place, dotted
from sim.game.schema.effects import all_effects
from sim.simulation.play_lineups import Played
from sim.studies.common.metadata import build_notes
from sim.studies.common.resources import awaits_a_resource, kept_until_a_rest
from sim.studies.common.warnings import likely_mistakes
from sim.studies.common.warnings.reachability import Surroundings
from sim.studies.common.warnings.unusable_skills import Career, of_costs

_MUCH_PUSHING = 0.1  # of all activations


def notes_on(game: Game, played: Sequence[Played], remarks: Sequence[str]) -> list[str]:
    """`remarks` names the kinds of irregularity in a build to mention, such as "overspent" points."""
    sheets = list({(sheet.level, sheet.name): sheet for each in played for sheet in each.lineup.sheets}.values())
    conditions = dict.fromkeys(
        name for each in played for name in each.counts.names.conditions if name in game.data.conditions
    )
    notes = [*_unused_overrides(game, sheets), *build_notes(sheets, remarks), *_mistakes(game, sheets, conditions)]
    notes += [note for each in played for note in _limits_reached(game, each)]
    return list(dict.fromkeys([*notes, *_reviving(game, sheets, conditions), *_pushing(game, played)]))


def rest_notes(sheets: Iterable[Sheet]) -> list[str]:
    """For a study that compares builds or skills in single fights, where nothing is worth saving for later."""
    names = dict.fromkeys(name for sheet in sheets for name in kept_until_a_rest(sheet))
    if not names:
        return []
    return [
        f"Each fight starts rested and has no sequel, which favours whatever spends {some_of(list(names), 4)}. "
        "To see how far those go in a day, play several fights in a row with sim adventure."
    ]


def _entries(sheets: Iterable[Sheet]) -> Iterator[Place]:
    """The characters, skills, weapons and armor that these fighters use."""
    for sheet in sheets:
        yield sheet.place()
        yield from (("skills", name) for name in sheet.learning.unlocked)
        yield from (("weapons", name) for name in sheet.character.weapons + sheet.weapons)
        yield from (("armor", name) for name in sheet.character.armor)


def _unused_overrides(game: Game, sheets: list[Sheet]) -> Iterator[str]:
    used = list(_entries(sheets)) + [("skills", name) for each in game.data.conditions.values() for name in each.grants]
    for entry in used:
        if entry in game.origins.parents:
            used.append((entry[0], game.origins.parents[entry]))
    for entry in dict.fromkeys(split_path(path)[:2] for path in game.overrides):
        if len(entry) == 2 and entry[0] in ("characters", "skills", "weapons", "armor") and entry not in used:
            yield f"{dotted(entry)} has no part in these fights, so changing it changes nothing here."


def _mistakes(game: Game, sheets: list[Sheet], conditions: Iterable[str]) -> Iterator[str]:
    """The warnings of `sim lint` that bear on these fighters."""
    entries = dict.fromkeys(_entries(sheets))
    found = list(likely_mistakes.of_rules(game))
    found += [each for sheet in sheets for each in likely_mistakes.of_build(sheet)]
    for wanted, check in (("skills", likely_mistakes.of_skill), ("weapons", likely_mistakes.of_weapon)):
        found += [each for section, name in entries if section == wanted for each in check(game, str(name))]
    found += likely_mistakes.of_conditions(game, conditions)
    around = Surroundings(game)
    for sheet in sheets:
        skills = [name for name in sheet.character.skills if not awaits_a_resource(sheet, name)]
        found += of_costs(Career([sheet], around, skills))
    return (f"{dotted(mistake.place)}: {mistake.message}." for mistake in found)


def _limits_reached(game: Game, played: Played) -> Iterator[str]:
    names, limit = played.counts.names, game.rules.activation_limit
    stopped = zip(names.skills, played.counts.skills[2], strict=True)
    if skills := [f"{names.fighters[who]}'s {skill}" for (who, skill), turns in stopped if turns]:
        yield f"{listed(skills)} ran into the limit of {limit} activations in a turn. Give it a cost or a cooldown."
    crowded = zip(names.skills, played.counts.skills[3], strict=True)
    if skills := list(dict.fromkeys(skill for (_, skill), times in crowded if times)):
        most = game.rules.summon_limit
        yield f"{listed(skills)} found no room for a summons, with {most} of a kind on a side. See rules.summon_limit."


def _reviving(game: Game, sheets: list[Sheet], conditions: Iterable[str]) -> Iterator[str]:
    effects = [effect for sheet in sheets for name in sheet.learning.known for effect in game.data.skills[name].effects]
    effects += [effect for name in conditions for effect in game.data.conditions[name].on_down]
    if any(effect.revive for effect in all_effects(effects)):
        yield "A fighter that is revived, and still stands at the end, does not count as having fallen."


def _pushing(game: Game, played: Sequence[Played]) -> Iterator[str]:
    """Warns if Push is used a lot. It deals no damage, so the tables would hide how much it matters."""
    uses = [pair for each in played for pair in zip(each.counts.names.skills, each.counts.skills[0], strict=True)]
    share = sum(count for (_, skill), count in uses if skill == "push") / max(1, sum(count for _, count in uses))
    if game.data.core and share >= _MUCH_PUSHING:
        yield (
            f"Push makes up {percent(share, 0)} of the skills used: it costs its target the time to get up and walk "
            "back. How far it moves and when it topples are assumptions. To see these fights without it, add "
            "--set skills.push.uses=0."
        )
