"""Skills that no build can reach, and those that a build can never afford or fit into a turn."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from sim.common.wording import plural
from sim.errors import InputError
from sim.game import limits
from sim.game.adventure_steps import plan_adventure
from sim.game.characters import Sheet, shared_sheet
from sim.game.game import Game
from sim.game.learning import lineage, planned_to
from sim.game.loading.references import references_in
from sim.game.members import read_member
from sim.game.schema.definition import Skill
from sim.game.schema.values import ticks
from sim.game.skill_use import cost_of, may_outlast_turn, skill_labels, weapons_for
from sim.game.summons import has_level_formula, read_summons
from sim.studies.common.warnings.likely_mistakes import LikelyMistake
from sim.studies.common.warnings.reachability import BestCase, Surroundings

Use = tuple[str, str | None]  # a skill, and the weapon that it is used with


@dataclass
class Career:
    """One character at a series of levels, from the lowest up."""

    sheets: Sequence[Sheet]
    around: Surroundings
    skills: Sequence[str]

    @cached_property
    def best_case(self) -> BestCase:
        return BestCase(self.around, self.sheets[-1], self.skills)

    def usable(self, sheet: Sheet) -> list[str]:
        """The skills that it knows at that level, may yet learn from a teacher, or may be granted."""
        return [*sheet.learning.known, *sheet.learning.queued, *sorted(self.best_case.granted)]

    def hosts(self, sheet: Sheet, tandem: str, among: Iterable[str]) -> list[Use]:
        """The uses of the skills in `among` that the Tandem can join."""
        skills = sheet.game.data.skills
        uses = [(name, each) for name in among if not skills[name].tandem for each in weapons_for(sheet, name)]
        return [use for use in uses if {*(skills[tandem].hosts or "*")} & skill_labels(sheet.game, *use)]

    def obstacle(self, ways: Sequence[tuple[Sheet, Sequence[Use]]]) -> tuple[str, str] | None:
        """Why none of these activations is possible, as a kind of warning and its text. None if one is possible.

        Each activation is a sheet, and a skill followed by its Tandems.
        """
        found = []
        for sheet, uses in ways:
            if not (each := self._obstacle(sheet, uses)):
                return None
            found.append((-sheet.level, *each))
        return min(found)[2:] if found else None

    def _obstacle(self, sheet: Sheet, uses: Sequence[Use]) -> tuple[float, str, str] | None:
        game, pool = sheet.game, sheet.value("stamina")
        cost = sum(cost_of(game, *use, "stamina") for use in uses)
        seconds = sum(cost_of(game, *use, "seconds") for use in uses)
        if cost > pool and (least := sum(self.best_case.least_stamina(*use) for use in uses)) > pool:
            price = f"{cost:g} stamina" + f", or {least:g} with every discount" * (least < cost)
            return cost, "unaffordable", f"costs {price}, and it has {pool} at most at level {sheet.level}"
        prices = Counter[str]()
        for name, _ in uses:
            for resource, price_of in game.data.skills[name].costs.items():
                prices[resource] += int(self.best_case.least_cost(sheet, price_of))
        for resource, amount in prices.items():
            if amount > (held := self.best_case.most_held(sheet, resource)):
                has = f"{held} at most" if held else "none"
                return amount, "unaffordable", f"costs {amount} {resource}, and it has {has} at level {sheet.level}"
        usual = self.around.ends(sheet.rule_text("turn_seconds"))[1]
        is_long = seconds > usual and not _may_overrun(game.data.skills[uses[0][0]])
        if is_long and ticks(seconds) > (longest := self.best_case.longest_turn(sheet)):
            most = f"{longest / limits.TICKS_PER_SECOND:g} s at most"
            return cost, "too_long", f"takes {seconds:g} s, longer than a turn ({most})"
        return None

    def ways(self, sheet: Sheet, name: str) -> list[tuple[Sheet, Sequence[Use]]]:
        """Every activation that includes the skill: one for each weapon and, for a Tandem, each host."""
        if not sheet.game.data.skills[name].tandem:
            return [(sheet, [(name, weapon)]) for weapon in weapons_for(sheet, name)]
        hosts = self.hosts(sheet, name, self.usable(sheet))
        return [(sheet, [host, (name, weapon)]) for host in hosts for weapon in weapons_for(sheet, name)]


def _may_overrun(skill: Skill) -> bool:
    """Whether the skill need not fit in a turn: a Focus, a skill used in another's turn, or a Jump within a Move."""
    return bool(may_outlast_turn(skill) or skill.reaction or skill.anytime or skill.travel == "jump")


_FIXES = {"unaffordable": "Lower the cost", "too_long": "Shorten it, or make it a Focus"}


def careers(game: Game) -> list[Career]:
    """Each character from level 1 to the highest level at which it fights, or that its list of skills needs."""
    around = Surroundings(game)
    highest = {
        name: max(each.level, 0 if each.npc else math.ceil(planned_to(game, each)))
        for name, each in game.data.characters.items()
    }
    for name, character in game.data.characters.items():
        highest[name] = max([highest[name], *(game.data.skills[skill].level for skill in character.skills)])
    members = {each.text for each in references_in(game.tree) if each.kind == "members"}
    by_formula = sorted(filter(has_level_formula, members))
    fielded = [read_member(game, text, "")[:2] for text in members.difference(by_formula)]
    steps = (planned for name in game.data.adventures for planned in plan_adventure(game, name).steps)
    for name, level in fielded + [(sheet.name, sheet.level) for planned in steps for sheet in planned.sheets]:
        highest[name] = max(highest[name], level)
    # The level of a summons may be a formula of its summoner, who is taken to be anyone.
    for text, (summoner, top) in product(by_formula, [*highest.items()]):
        with suppress(InputError):
            name, level, _ = read_summons(shared_sheet(game, summoner, min(top, limits.LEVEL)), text)
            highest[name] = max(highest[name], level)
    found = []
    for name, character in game.data.characters.items():
        sheets = []
        for level in range(1, min(highest[name], limits.LEVEL) + 1):
            with suppress(InputError):  # a build need not be legal at a level that nothing uses
                sheets.append(shared_sheet(game, name, level))
        found.append(Career(sheets, around, character.skills))
    return found


def of_costs(career: Career) -> Iterator[LikelyMistake]:
    """The skills and weapons of a character that it cannot use at any of the career's levels."""
    sheet = career.sheets[-1]
    data = sheet.game.data
    for name in (name for name in career.skills if name not in sheet.learning.queued):
        sheets = [each for each in career.sheets if name in each.learning.known]
        ways = [way for each in sheets for way in career.ways(each, name)]
        if data.skills[name].effects and (found := career.obstacle(ways)):
            subject = f"{name} with its cheapest host" if data.skills[name].tandem else name
            yield LikelyMistake(sheet.place("skills"), f"{subject} {found[1]}. {_FIXES[found[0]]}", found[0], name)
    for weapon in sheet.weapons:
        ways = [
            (each, [(name, weapon)])
            for each in career.sheets
            for name in career.usable(each)
            if weapon in weapons_for(each, name) and not data.skills[name].tandem
        ]
        if found := career.obstacle(ways):
            fix = "Lower its cost" if found[0] == "unaffordable" else "Make it faster"
            yield LikelyMistake(sheet.place("weapons"), f"a strike with {weapon} {found[1]}. {fix}", found[0], weapon)


def of_skill_book(game: Game, everyone: Sequence[Career]) -> Iterator[LikelyMistake]:
    data = game.data
    had = {*game.combat_actions, *(name for each in data.characters.values() for name in each.skills)}
    had |= {name for condition in data.conditions.values() for name in condition.grants}
    templates = {parent for (section, _), parent in game.origins.parents.items() if section == "skills"}
    learnable = _learnable(game)
    players = [each for each in everyone if not each.sheets[0].character.npc] or everyone
    with_every_skill = [Career(each.sheets[-1:], each.around, list(data.skills)) for each in players]
    for name, skill in data.skills.items():
        place = ("skills", name)
        if everyone and everyone[0].around.ends(skill.usable_if) == (0, 0):
            yield LikelyMistake(
                (*place, "usable_if"), "this is never true, so the skill is never used", "unreachable", name
            )
        if name in had:
            continue
        if name not in learnable:
            key, why = _barrier(game, name, learnable)
            yield LikelyMistake((*place, key), f"no build can learn it: {why}", "unreachable", name)
        elif everyone and name not in templates:
            problem = "it could be learned, but is in nobody's plan, so no fight has it. Add it to a character's skills"
            yield LikelyMistake(place, problem, "unplanned", name)
        if skill.effects and not skill.tandem and "weapon" not in (skill.stamina, skill.seconds):
            found = [each.obstacle([(each.sheets[0], [(name, None)])]) for each in with_every_skill]
            if found and None not in found:
                best = max(range(len(found)), key=lambda index: with_every_skill[index].sheets[0].value("stamina"))
                kind, words = found[best] or ("", "")
                problem = f"no build could use it: for {with_every_skill[best].sheets[0].name} it {words}"
                yield LikelyMistake(place, f"{problem}. {_FIXES[kind]}", kind, name)


def _mastery(game: Game, names: Iterable[str]) -> Counter[str | None]:
    """The most mastery that these skills can give in each skill set."""
    counts_once = game.rules.upgrade_mastery == "one"
    held = {(game.data.skills[name].set, lineage(game, name)[-1] if counts_once else name) for name in names}
    return Counter(skill_set for skill_set, _ in held)


def _learnable(game: Game) -> set[str]:
    found = set(game.combat_actions)
    while True:
        mastery, before = _mastery(game, found), len(found)
        for name, skill in game.data.skills.items():
            has_mastery = all(mastery[skill_set] >= level for skill_set, level in skill.mastery.items())
            if has_mastery and found.issuperset(skill.prerequisites):
                found.add(name)
        if len(found) == before:
            return found


def _barrier(game: Game, name: str, learnable: set[str]) -> tuple[str, str]:
    """The key that keeps a skill from being learned, and the explanation."""
    skill, mastery = game.data.skills[name], _mastery(game, learnable)
    for skill_set, level in skill.mastery.items():
        if mastery[skill_set] < level:
            problem = f"it needs mastery {level} in {skill_set}, where {plural(mastery[skill_set], 'skill')} can count"
            return "mastery", f"{problem} before it. Lower that, or add skills to the set"
    key, needed = next(
        (key, each)
        for key, names in (("requires", skill.requires), ("upgrades_from", [skill.upgrades_from]))
        for each in names
        if each not in learnable
    )
    return key, f"it needs {needed}, which none can learn. Mend that one, or take it out here"
