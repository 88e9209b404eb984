"""The legal builds of a level, as the choices that a player makes."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sim.errors import InputError
from sim.game.characters import Sheet, check_build, sheet_of
from sim.game.game import Game
from sim.game.learning import Learning, skills_paid_for
from sim.game.player_options import learnable, may_learn, obtainable, player_builds
from sim.game.schema.definition import Character
from sim.studies.common.resources import could_pay

_CHOSEN = ("level", "growth", "skills", "weapons", "armor")
_NOT_INHERITED = ("notes", "priority", "feats")
_ITEMS = ("carries", "bag")


@dataclass(frozen=True)
class Candidate:
    origin: str  # the game's build from which it inherits all that points do not buy, such as height
    stats: tuple[int, ...]  # at the level searched
    skills: frozenset[str]
    weapons: tuple[str, ...]
    armor: tuple[str, ...]
    has_items: bool = True  # whether it carries its origin's items
    order: tuple[str, ...] = field(default=(), compare=False)  # an order in which its skills can be learned

    def knowing(self, order: Sequence[str]) -> "Candidate":
        return replace(self, skills=frozenset(order), order=tuple(order))


def _open_skills(sheet: Sheet) -> list[str]:
    """The skills that a build which starts from this one may take.

    Without skill points, a list of skills is a class. Unless it names the sets that it is allowed, a build keeps to
    its own skills, to the sets that those are in, and to skills without a set that no build lists.
    """
    game, own = sheet.game, sheet.character.skills
    taught = [name for name in learnable(game) if may_learn(game, sheet.character, name)]
    if game.has_skill_points:
        return taught
    sets = sheet.character.allowed.skill_sets or {game.data.skills[name].set for name in own}
    listed = {skill for name in player_builds(game) for skill in game.data.characters[name].skills}

    def is_open(name: str) -> bool:
        skill_set = game.data.skills[name].set
        return (skill_set in sets if skill_set else name not in listed) and could_pay(sheet, name)

    return [name for name in taught if name in own or is_open(name)]


class Choices:
    """What there is to choose at one level. The game's own checks decide what is legal.

    Where the rules count no points, a build has as many as the game's build that it started from, its origin.
    """

    def __init__(self, game: Game, level: int) -> None:
        rules, data = game.rules, game.data
        self.game, self.level = game, level
        sheets = {name: sheet_of(game, name, level) for name in player_builds(game)}
        self.skills = {name: _open_skills(sheet) for name, sheet in sheets.items()}
        self.skill_points = {
            name: len(skills_paid_for(game, sheet.character, level))
            if rules.skill_points == "unlimited"
            else level * rules.skill_points
            for name, sheet in sheets.items()
        }
        self.weapons, self.worn, self.shields = (dict[str, list[str]]() for _ in range(3))
        for origin, sheet in sheets.items():
            weapons, armor = (obtainable(game, kind, sheet.character) for kind in ("weapons", "armor"))
            self.weapons[origin] = [name for name in weapons if name != rules.unarmed_weapon]
            self.worn[origin] = [name for name in armor if not data.armor[name].hands]
            self.shields[origin] = [name for name in armor if data.armor[name].hands]
        players = [character for character in data.characters.values() if not character.npc]
        self.most_weapons = max(1, *(len(character.weapons) for character in players))
        self.most_worn = max(1, *(sum(not data.armor[name].hands for name in each.armor) for each in players))
        count = len(rules.attributes)
        self.raises, self.raised = level // 2, min(rules.attribute_points, count)
        self.lowest, self.highest = rules.lowest_stat, rules.highest_starting_stat + self.raises
        if rules.starting_points == "unlimited":
            self.points = {name: sum(sheet.attributes.values()) for name, sheet in sheets.items()}
            stats = [stat for sheet in sheets.values() for stat in sheet.attributes.values()]
            self.lowest, self.highest = min(stats, default=0), max(stats, default=0)
            return
        points = min(rules.starting_points, count * rules.highest_starting_stat) + self.raises * self.raised
        self.points = dict.fromkeys(sheets, points)
        if rules.starting_points < count * rules.lowest_stat:
            problem = f"{count} attributes of at least {rules.lowest_stat} cost more than this, so no build is legal."
            raise game.error(("rules", "starting_points"), f"{problem} Raise it, or lower rules.lowest_stat.")

    def starting_ranges(self, origin: str) -> list[tuple[int, int]]:
        """The least and the most of each attribute at level 1, within both the rules and the class's limits."""
        rules, allowed = self.game.rules, self.game.data.characters[origin].allowed.attributes
        lowest, highest = rules.lowest_stat, rules.highest_starting_stat
        ends = (allowed.get(name, (lowest, highest)) for name in rules.attributes)
        return [(max(lowest, math.ceil(least)), min(highest, math.floor(most))) for least, most in ends]

    def ranges(self, origin: str) -> list[tuple[int, int]]:
        """The same at the level searched."""
        ends = self.starting_ranges(origin)
        return [(max(self.lowest, least), min(self.highest, most + self.raises)) for least, most in ends]

    def start(self, name: str) -> Candidate:
        """A build of the game, with its stats brought to the points allowed."""
        sheet, points = sheet_of(self.game, name, self.level), self.points[name]
        ranges = self.ranges(name)
        stats = [
            min(most, max(least, stat)) for stat, (least, most) in zip(sheet.attributes.values(), ranges, strict=True)
        ]
        places = sorted(range(len(stats)), key=lambda place: -stats[place])
        for place in places:  # spare points go to the best stats
            stats[place] += min(ranges[place][1] - stats[place], max(0, points - sum(stats)))
        for place in reversed(places):  # and the worst pay for any overspent
            stats[place] -= min(stats[place] - ranges[place][0], max(0, sum(stats) - points))
        if self.growth(name, stats) is None:
            share, extra = divmod(points, len(stats))
            stats = [share + (places.index(place) < extra) for place in range(len(stats))]
        armor = [piece for piece in sheet.character.armor if piece in self.worn[name]]
        armor += [piece for piece in sheet.character.armor if piece in self.shields[name]][:1]
        weapons = tuple(weapon for weapon in sheet.weapons if weapon in self.weapons[name])
        bare = Candidate(name, tuple(stats), frozenset(), weapons, tuple(sorted(armor)))
        return bare.knowing(self.learn(name, sheet.character.skills))

    def growth(self, origin: str, stats: Sequence[int]) -> list[list[str]] | None:
        """A `growth` list that leads to these stats from legal ones at level 1, or None if there is none."""
        ends = list(zip(stats, self.starting_ranges(origin), strict=True))
        gains = [max(0, stat - highest) for stat, (_, highest) in ends]
        most = [min(self.raises, stat - lowest) for stat, (lowest, _) in ends]
        total = self.raises * self.raised
        if not sum(gains) <= total <= sum(most) or any(gain > cap for gain, cap in zip(gains, most, strict=True)):
            return None
        places = sorted(range(len(stats)), key=lambda place: -stats[place])
        for place in places:
            gains[place] = min(most[place], gains[place] + total - sum(gains))
        # Giving them to the levels in turn means that no attribute is raised twice in one level.
        names = [self.game.rules.attributes[place] for place in places for _ in range(gains[place])]
        rows = [names[step :: self.raises] for step in range(self.raises)] if names else []
        return rows[:1] if all(row == rows[0] for row in rows) else rows

    def learn(self, origin: str, wishes: Sequence[str]) -> list[str]:
        """Spends the skill points on `wishes`, in order, with their prerequisites. Returns the skills as learned."""
        allowed, points = set(self.skills[origin]), self.skill_points[origin]
        order = [name for name in dict.fromkeys([*wishes, *self.skills[origin]]) if name in allowed]
        learning = Learning.begin(self.game, self.level)
        free = len(learning.unlocked)
        for name in order:
            if len(learning.unlocked) == free + points:
                break
            trial = replace(learning, unlocked=list(learning.unlocked), replaced=set(learning.replaced))
            if self._unlock(trial, name, order, (), points) and len(trial.unlocked) <= free + points:
                learning = trial
        return learning.unlocked[free:]

    def _unlock(
        self, learning: Learning, name: str, order: Sequence[str], wanted_by: Collection[str], points: int
    ) -> bool:
        """Unlocks a skill after its prerequisites, and the earliest skills in `order` that give its mastery."""
        if name in learning.unlocked:
            return True
        if name not in order or name in wanted_by or len(wanted_by) >= points:
            return False
        skills = self.game.data.skills
        skill, path = skills[name], [*wanted_by, name]
        for needed in skill.prerequisites:
            if not self._unlock(learning, needed, order, path, points):
                return False
        for skill_set, level in skill.mastery.items():
            while learning.mastery[skill_set] < level:
                spare = (other for other in order if skills[other].set == skill_set and other not in learning.unlocked)
                filler = next((other for other in spare if other not in path and not learning.obstacle(other)), None)
                if filler is None:
                    return False
                learning.unlock(filler)
        if learning.obstacle(name):
            return False
        learning.unlock(name)
        return True

    def inherited(self, origin: str) -> dict[str, Any]:
        left_out = {*_CHOSEN, *_NOT_INHERITED, *self.game.rules.attributes}
        kept = self.game.data.characters[origin].model_dump(
            exclude=left_out, exclude_defaults=True, by_alias=True, mode="json"
        )
        for ends in kept.get("allowed", {}).get("attributes", {}).values():  # so that 3 is not printed as 3.0
            ends[:] = math.ceil(ends[0]), math.floor(ends[1])
        return kept

    def entry(self, candidate: Candidate) -> dict[str, Any]:
        """Its table in a game file."""
        lists = {
            "growth": self.growth(candidate.origin, candidate.stats),
            "weapons": list(candidate.weapons),
            "armor": list(candidate.armor),
            "skills": list(candidate.order),
        }
        return {
            "level": self.level,
            **dict(zip(self.game.rules.attributes, candidate.stats, strict=True)),
            **{key: value for key, value in lists.items() if value},
            **{
                key: value
                for key, value in self.inherited(candidate.origin).items()
                if candidate.has_items or key not in _ITEMS
            },
        }

    def game_with(self, candidates: Mapping[str, Candidate], version: Game | None = None) -> Game:
        """The game with these builds added, or another `version` of it with them."""
        added = {name: Character.model_validate(self.entry(candidate)) for name, candidate in candidates.items()}
        game = version or self.game
        return replace(game, data=game.data.model_copy(update={"characters": game.data.characters | added}))

    def legal(self, candidate: Candidate) -> Candidate | None:
        """The candidate, without its items if they weigh too much, or None if it breaks a rule."""
        if (
            sum(candidate.stats) != self.points[candidate.origin]
            or self.growth(candidate.origin, candidate.stats) is None
        ):
            return None
        if not all(self.lowest <= stat <= self.highest for stat in candidate.stats):  # as when two changes add up
            return None
        for version in dict.fromkeys([candidate, replace(candidate, has_items=False)]):
            game = self.game_with({version.origin: version})
            try:
                check_build(game, version.origin)
                if all(remark.kind == "unspent" for remark in sheet_of(game, version.origin).remarks):
                    return version
            except InputError:
                continue
        return None
