"""Spending skill points: mastery, requirements, upgrades and curricula."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from sim.game import limits
from sim.game.game import Game
from sim.game.schema.definition import Character


@dataclass
class Learning:
    """The skills that a character has spent its points on so far."""

    game: Game
    unlocked: list[str] = field(default_factory=list)  # including those that an upgrade has replaced
    replaced: set[str] = field(default_factory=set)
    queued: list[str] = field(default_factory=list)  # paid for, but waiting for a teacher or a prerequisite
    level: int = limits.LEVEL

    @classmethod
    def begin(cls, game: Game, level: int = limits.LEVEL) -> "Learning":
        return cls(game, list(game.combat_actions), level=level)

    @property
    def known(self) -> list[str]:
        return [name for name in self.unlocked if name not in self.replaced]

    @property
    def counted(self) -> list[str]:
        """The skills that count for mastery and requirements."""
        return self.unlocked if self.game.rules.upgrade_mastery == "both" else self.known

    @property
    def mastery(self) -> Counter[str]:
        skills = self.game.data.skills
        return Counter(name for skill in self.counted if (name := skills[skill].set))

    def obstacle(self, name: str) -> str | None:
        """What keeps the skill from being learned now, with the fix."""
        skill = self.game.data.skills[name]
        if self.level < skill.level:
            return f"{name} needs level {skill.level}. List it later."
        for needed in skill.prerequisites:
            if needed not in self.counted:
                fix = "An upgrade has replaced it" if needed in self.replaced else "It is not learned by then"
                return f"{name} needs {needed}. {fix}: change the order of the list."
        for skill_set, level in skill.mastery.items():
            if (held := self.mastery[skill_set]) < level:
                return f"{name} needs mastery {level} in {skill_set}, but has {held}. List more of that set before it."
        return None

    def unlock(self, name: str) -> None:
        self.unlocked.append(name)
        if base := self.game.data.skills[name].upgrades_from:
            self.replaced.add(base)

    def spend(self, name: str, places: Collection[str] | None) -> None:
        """Spend a point at one of `places` (None for anywhere). It is queued if the skill must wait."""
        skill_set = self.game.data.skill_sets.get(self.game.data.skills[name].set or "")
        school = skill_set.curriculum if skill_set else None
        away = school is not None and places is not None and school not in places
        if away or self.obstacle(name):
            self.queued.append(name)
        else:
            self.unlock(name)


def skills_paid_for(game: Game, character: Character, level: int) -> list[str]:
    """The skills of its list that a player character has reached by this level."""
    if game.rules.skill_points == "unlimited":
        return [name for name in character.skills if game.data.skills[name].level <= level]
    return character.skills[: level * game.rules.skill_points]


def planned_to(game: Game, character: Character) -> float:
    """The level at which its list of skills runs out. With 2 points a level, that is 2.5 for five skills."""
    points = game.rules.skill_points
    if points == "unlimited":
        return max((game.data.skills[name].level for name in character.skills), default=0)
    return len(character.skills) / points if points else 0


def lineage(game: Game, name: str) -> list[str]:
    """The skill, then each that it upgrades from."""
    line = [name]
    while base := game.data.skills[line[-1]].upgrades_from:
        line.append(base)
    return line
