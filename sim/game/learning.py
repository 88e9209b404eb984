"""Spending skill points: mastery, requirements, upgrades and curricula."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from sim.game.game import Game


@dataclass
class Learning:
    """The skills that a character has spent its points on so far."""

    game: Game
    unlocked: list[str] = field(default_factory=list)  # including those that an upgrade has replaced
    replaced: set[str] = field(default_factory=set)
    queued: list[str] = field(default_factory=list)  # paid for, but waiting for a teacher or a prerequisite

    @classmethod
    def begin(cls, game: Game) -> "Learning":
        return cls(game, list(game.combat_actions))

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


def lineage(game: Game, name: str) -> list[str]:
    """The skill, then each that it upgrades from."""
    line = [name]
    while base := game.data.skills[line[-1]].upgrades_from:
        line.append(base)
    return line
