"""Random changes to try on a build. They need not be legal: the search drops those that are not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from sim.studies.builds.candidates import Candidate, Choices


@dataclass
class Mutator:
    """Varies the builds of one climber. It tries every skill, weapon and armor once before any twice."""

    choices: Choices
    rng: Random
    untried: dict[str, list[str]] = field(default_factory=dict)

    def vary(self, build: Candidate, unused: Collection[str]) -> Candidate:
        """`unused` are the skills that it was never seen to use."""
        draw = self.rng.random()
        if draw < 0.27:
            return self._move_points(build)
        if draw < 0.42:
            return self._change_weapon(build)
        if draw < 0.55:
            return self._change_armor(build)
        return self._change_skills(build, unused)

    def _shuffled(self, names: Sequence[str]) -> list[str]:
        return self.rng.sample(names, len(names))

    def _next_untried(self, kind: str, names: Sequence[str], held: Collection[str]) -> list[str]:
        """The next name of this kind that the build does not hold: a list of one, or an empty list."""
        left = [name for name in self.untried.get(kind, ()) if name not in held]
        left = left or self._shuffled([name for name in names if name not in held])
        self.untried[kind] = left[1:]
        return left[:1]

    def _move_points(self, build: Candidate) -> Candidate:
        stats, ranges = list(build.stats), self.choices.ranges(build.origin)
        places = range(len(stats))
        givers = [place for place in places if stats[place] > ranges[place][0]]
        if not givers:
            return build
        giver = self.rng.choice(givers)
        takers = [place for place in places if place != giver and stats[place] < ranges[place][1]]
        if not takers:
            return build
        # The stats that are high already are the likeliest to matter.
        (taker,) = self.rng.choices(takers, [stats[place] - self.choices.lowest + 2 for place in takers])
        amount = min(self.rng.choice((1, 2, 3, 5)), stats[giver] - ranges[giver][0], ranges[taker][1] - stats[taker])
        stats[giver] -= amount
        stats[taker] += amount
        return replace(build, stats=tuple(stats))

    def _change_weapon(self, build: Candidate) -> Candidate:
        choices, data = self.choices, self.choices.game.data
        unarmed = choices.game.rules.unarmed_weapon
        new = self._next_untried("weapons", [*choices.weapons[build.origin], unarmed], build.weapons or [unarmed])
        kept = self._shuffled(build.weapons)[: self.rng.randrange(choices.most_weapons)]
        build, old = replace(build, weapons=tuple(name for name in new + kept if name != unarmed)), build.weapons
        if not new:
            return build
        # A weapon is tried with the stat that it needs, or it would never get a fair trial.
        before, after = (data.weapons[name].attribute for name in ((*old, unarmed)[0], new[0]))
        stats = dict(zip(data.rules.attributes, build.stats, strict=True))
        if stats.keys() >= {before, after} and stats[before] > stats[after] and self.rng.random() < 0.7:
            stats[before], stats[after] = stats[after], stats[before]
        build = replace(build, stats=tuple(stats.values()))
        worn = tuple(piece for piece in build.armor if piece in choices.worn[build.origin])
        shield = [piece for piece in build.armor if piece not in worn] or self._next_untried(
            "shields", choices.shields[build.origin], ()
        )
        return choices.legal(replace(build, armor=tuple(sorted([*worn, *shield])))) or replace(build, armor=worn)

    def _change_armor(self, build: Candidate) -> Candidate:
        suits, shields = self.choices.worn[build.origin], self.choices.shields[build.origin]
        if build.armor and self.rng.random() < 0.15:
            return replace(build, armor=tuple(sorted(self._shuffled(build.armor)[1:])))
        pieces = self._next_untried("armor", suits + shields, build.armor) + self._shuffled(build.armor)
        worn = [piece for piece in pieces if piece in suits][: self.choices.most_worn]
        return replace(build, armor=tuple(sorted(worn + [piece for piece in pieces if piece in shields][:1])))

    def _change_skills(self, build: Candidate, unused: Collection[str]) -> Candidate:
        """Unused skills are replaced first, often all at once: the fights will show which new ones are any good."""
        known = self._shuffled(build.order)
        spare = [name for name in known if name in unused]
        count = max(1, len(spare)) if self.rng.random() < 0.6 else self.rng.choice((1, 1, 2))
        new: list[str] = []
        for _ in range(count):
            new += self._next_untried("skills", self.choices.skills[build.origin], [*known, *new])
        used = [name for name in known if name not in unused]
        if self.rng.random() < 0.15:  # the agent may be using a skill that does it harm
            used, spare = used[1:], spare + used[:1]
        return build.knowing(self.choices.learn(build.origin, [*new[:1], *used, *new[1:], *spare]))


def combined(choices: Choices, parent: Candidate, first: Candidate, second: Candidate) -> Candidate:
    """Makes both children's changes to the parent. Where the changes conflict, the first child's win."""
    stats = [one + other - old for old, one, other in zip(parent.stats, first.stats, second.stats, strict=True)]
    both = replace(
        first,
        stats=tuple(stats) if choices.growth(parent.origin, stats) is not None else first.stats,
        weapons=second.weapons if first.weapons == parent.weapons else first.weapons,
        armor=second.armor if first.armor == parent.armor else first.armor,
    )
    known = list(dict.fromkeys(first.order + second.order))
    known.sort(key=lambda name: (name in parent.skills) * (2 - (name in first.skills and name in second.skills)))
    return both.knowing(choices.learn(parent.origin, known))
