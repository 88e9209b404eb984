"""Finds the entries of a priority list that can never be used."""

from collections.abc import Iterator
from itertools import product

from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import has_dice
from sim.game.characters import Sheet
from sim.game.learning import lineage
from sim.game.schema.definition import Priority, Skill
from sim.game.schema.effects import all_effects
from sim.game.skill_use import amounts_for, cost_of, is_only_passive, range_of, skill_labels, weapons_for
from sim.studies.common.warnings.likely_mistakes import LikelyMistake
from sim.studies.common.warnings.unusable_skills import Career, Use


def of_priorities(career: Career) -> Iterator[LikelyMistake]:
    sheet = career.sheets[-1]
    entries = sheet.character.priority or []
    for index, entry in enumerate(entries):
        if why := _why_unusable(career, entry) or _why_shadowed(career, entry, entries[:index]):
            yield LikelyMistake(sheet.place("priority", index), f"this entry never fires: {why}", "never_fires")


def _versions(career: Career, sheet: Sheet, name: str) -> list[str]:
    """The skill and those of its upgrades that the character may have at that level."""
    return [each for each in career.usable(sheet) if name in lineage(sheet.game, each)]


def _uses(career: Career, sheet: Sheet, entry: Priority) -> list[Use]:
    uses = ((name, weapon) for name in _versions(career, sheet, entry.use) for weapon in weapons_for(sheet, name))
    return [use for use in uses if entry.weapon is None or use[1] in (None, entry.weapon)]


def _why_unusable(career: Career, entry: Priority) -> str | None:
    """Why the entry could never be used, even if it came first."""
    sheets, best_case, skills = career.sheets, career.best_case, career.around.game.data.skills
    for name in (entry.use, *entry.tandems):
        versions = [skills[each] for sheet in sheets for each in _versions(career, sheet, name)]
        if not versions:
            return f"{name} is on the list but not among its skills. Add it there, or remove the entry"
        if all(map(is_only_passive, versions)):
            return f"{name} is a passive, which works without being used. Remove the entry"
    if best_case.is_never(entry.when):
        return f'its if, "{entry.when}", is never true'
    hosts = [(sheet, use) for sheet in sheets for use in _uses(career, sheet, entry)]
    if not hosts:
        lack = f"it does not wield {entry.weapon} for" if entry.weapon else "it has no weapon that suits"
        return f"{lack} {entry.use} by level {sheets[-1].level}. Change the entry, or the weapons"
    if entry.on == "self" and not entry.object:
        aimed = (skills[name] for _, (name, _) in hosts)
        if all(skill.target not in ("ally", "self") and not skill.travel for skill in aimed):
            return f"{entry.use} cannot be aimed at oneself. Change 'on', or the skill's target"
    ways: list[tuple[Sheet, list[Use]]] = []
    for sheet, host in hosts:
        choices = [_joining(career, sheet, name, host) for name in dict.fromkeys(entry.tandems)]
        # Two names of one upgrade come to one Tandem.
        ways += [(sheet, [host, *dict.fromkeys(tandems)]) for tandems in product(*choices)]
    if not ways:
        return f"{' with '.join(entry.tandems)} cannot join {entry.use}. See the Tandem's hosts and weight_limit"
    amounts = {amount for sheet, uses in ways for name, _ in uses for amount in amounts_for(sheet, name)} - {None}
    if entry.spend is not None and amounts and entry.spend not in amounts:
        return f"{entry.spend} is not an amount that it can spend on {entry.use}. Change 'spend', or the cost's range"
    if found := career.obstacle(ways):
        return f"{' with '.join([entry.use, *entry.tandems])} {found[1]}"
    return None


def _joining(career: Career, sheet: Sheet, tandem: str, host: Use) -> list[Use]:
    return [
        (name, weapon)
        for name in _versions(career, sheet, tandem)
        for weapon in weapons_for(sheet, name)
        if host in career.hosts(sheet, name, [host[0]]) and weapon in (None, host[1] or sheet.weapons[0])
    ]


def _why_shadowed(career: Career, entry: Priority, earlier: list[Priority]) -> str | None:
    """Why an earlier entry is always chosen before this one, if one is."""
    for index, other in enumerate(earlier):
        same_test = other.when == entry.when and not has_dice(parse(entry.when))
        as_wide = (same_test or career.best_case.is_always(other.when)) and other.on in _as_wide_as(entry)
        as_wide = as_wide and other.spend in (None, entry.spend)
        if as_wide and (_repeats(career, entry, other) or _undercuts(career, entry, other)):
            return f"whenever it is legal, so is entry {index}, {other.use}. Put it before that, or give that an 'if'"
    return None


def _as_wide_as(entry: Priority) -> tuple[str, ...]:
    return ("nearest", "weakest", "strongest", "random", entry.on)


def _repeats(career: Career, entry: Priority, other: Priority) -> bool:
    """Whether the other entry is for the same skill, with no further requirements."""
    game = career.around.game
    versions = {name for sheet in career.sheets for name in _versions(career, sheet, entry.use)}
    return (
        other.use in lineage(game, entry.use)
        and not any(game.data.skills[name].travel for name in versions)  # where it goes may be drawn by lot
        and other.weapon in (None, entry.weapon)
        and set(other.tandems) <= set(entry.tandems)
        and (other.object, other.creature) == (entry.object, entry.creature)
    )


def _is_plain(skill: Skill) -> bool:
    """Whether the skill is simply used by an idle fighter, on its own turn, on a target in range."""
    special = (
        skill.multitasks or skill.halt or skill.anytime or skill.focus or skill.reaction or skill.shape is not None
    )
    lifts = any(effect.lift for effect in all_effects(skill.effects))
    return bool(skill.effects) and not (special or lifts or skill.travel or skill.throws or skill.tandem)


def _undercuts(career: Career, entry: Priority, other: Priority) -> bool:
    """Whether the other entry's skill is always available, costs no more, and reaches as far."""
    if other.tandems or other.object or entry.object or any(sheet.learning.queued for sheet in career.sheets):
        return False
    for sheet in career.sheets:
        rivals = [use for use in _uses(career, sheet, other) if use[0] in sheet.learning.known]
        if not all(any(_covers(career, rival, use) for rival in rivals) for use in _uses(career, sheet, entry)):
            return False
    return True


def _covers(career: Career, rival: Use, use: Use) -> bool:
    game, best_case = career.around.game, career.best_case
    first, second = game.data.skills[rival[0]], game.data.skills[use[0]]
    if not (_is_plain(first) and _is_plain(second) and first.target == second.target):
        return False
    if first.uses is not None or first.cooldown or not best_case.is_always(first.usable_if):
        return False
    if any(isinstance(cost, tuple) or second.costs.get(name) != cost for name, cost in first.costs.items()):
        return False
    labels = skill_labels(game, *rival), skill_labels(game, *use)
    for condition in best_case.conditions.values():
        forbidden, priced = ([bool(each & {*names}) for each in labels] for names in (condition.forbid, condition.only))
        if forbidden == [True, False] or ("stamina_cost" in condition.modify and priced[0] != priced[1]):
            return False
    return (
        cost_of(game, *rival, "stamina") <= cost_of(game, *use, "stamina")
        and cost_of(game, *rival, "seconds") <= cost_of(game, *use, "seconds")
        and range_of(game, *rival) >= range_of(game, *use)
    )
