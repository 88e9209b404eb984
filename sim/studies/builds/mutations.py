"""Changes to try on a build. They need not be legal: the search drops those that are not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from sim.studies.builds.candidates import Candidate, Choices


@dataclass
class Mutator:
    """Varies one line of builds. It deals from shuffled decks, so that all is tried once before anything twice."""

    choices: Choices
    dice: Random
    decks: dict[str, list[str]] = field(default_factory=dict)

    def vary(self, build: Candidate, idle: Collection[str]) -> Candidate:
        """`idle` are the skills that it was never seen to use."""
        draw = self.dice.random()
        if draw < 0.27:
            return self._move_points(build)
        if draw < 0.42:
            return self._change_weapon(build)
        if draw < 0.55:
            return self._change_armor(build)
        return self._change_skills(build, idle)

    def _shuffled(self, names: Sequence[str]) -> list[str]:
        return self.dice.sample(names, len(names))

    def _deal(self, deck: str, names: Sequence[str], held: Collection[str]) -> list[str]:
        """One name that is not held, if there is any."""
        left = [name for name in self.decks.get(deck, ()) if name not in held]
        left = left or self._shuffled([name for name in names if name not in held])
        self.decks[deck] = left[1:]
        return left[:1]

    def _move_points(self, build: Candidate) -> Candidate:
        choices, stats = self.choices, list(build.stats)
        places = range(len(stats))
        givers = [place for place in places if stats[place] > choices.lowest]
        if not givers:
            return build
        giver = self.dice.choice(givers)
        takers = [place for place in places if place != giver and stats[place] < choices.highest]
        if not takers:
            return build
        # The stats that are high already are the likeliest to matter.
        (taker,) = self.dice.choices(takers, [stats[place] - choices.lowest + 2 for place in takers])
        amount = min(self.dice.choice((1, 2, 3, 5)), stats[giver] - choices.lowest, choices.highest - stats[taker])
        stats[giver] -= amount
        stats[taker] += amount
        return replace(build, stats=tuple(stats))

    def _change_weapon(self, build: Candidate) -> Candidate:
        choices, data = self.choices, self.choices.game.data
        unarmed = choices.game.rules.unarmed_weapon
        new = self._deal("weapons", [*choices.weapons, unarmed], build.weapons or [unarmed])
        kept = self._shuffled(build.weapons)[: self.dice.randrange(choices.most_weapons)]
        build, old = replace(build, weapons=tuple(name for name in new + kept if name != unarmed)), build.weapons
        if not new:
            return build
        # A weapon is tried with the stat that it needs, or it would never get a fair trial.
        before, after = (data.weapons[name].attribute for name in ((*old, unarmed)[0], new[0]))
        stats = dict(zip(data.rules.attributes, build.stats, strict=True))
        if stats[before] > stats[after] and self.dice.random() < 0.7:
            stats[before], stats[after] = stats[after], stats[before]
        build = replace(build, stats=tuple(stats.values()))
        worn = tuple(piece for piece in build.armor if piece in choices.worn)
        shield = [piece for piece in build.armor if piece not in worn] or self._deal("shields", choices.shields, ())
        return choices.legal(replace(build, armor=tuple(sorted([*worn, *shield])))) or replace(build, armor=worn)

    def _change_armor(self, build: Candidate) -> Candidate:
        choices = self.choices
        if build.armor and self.dice.random() < 0.15:
            return replace(build, armor=tuple(sorted(self._shuffled(build.armor)[1:])))
        pieces = self._deal("armor", choices.worn + choices.shields, build.armor) + self._shuffled(build.armor)
        worn = [piece for piece in pieces if piece in choices.worn][: choices.most_worn]
        return replace(build, armor=tuple(sorted(worn + [piece for piece in pieces if piece in choices.shields][:1])))

    def _change_skills(self, build: Candidate, idle: Collection[str]) -> Candidate:
        """Idle skills make way first, often all at once: the agent will show which of the new ones are any good."""
        known = self._shuffled(build.order)
        spare = [name for name in known if name in idle]
        count = max(1, len(spare)) if self.dice.random() < 0.6 else self.dice.choice((1, 1, 2))
        new: list[str] = []
        for _ in range(count):
            new += self._deal("skills", self.choices.skills, [*known, *new])
        used = [name for name in known if name not in idle]
        if self.dice.random() < 0.15:  # the agent may be using a skill that does it harm
            used, spare = used[1:], spare + used[:1]
        return build.knowing(self.choices.learn([*new[:1], *used, *new[1:], *spare]))


def combined(choices: Choices, parent: Candidate, first: Candidate, second: Candidate) -> Candidate:
    """The changes of two children together. Where they clash, those of the first."""
    stats = [one + other - old for old, one, other in zip(parent.stats, first.stats, second.stats, strict=True)]
    both = replace(
        first,
        stats=tuple(stats) if choices.growth(stats) is not None else first.stats,
        weapons=second.weapons if first.weapons == parent.weapons else first.weapons,
        armor=second.armor if first.armor == parent.armor else first.armor,
    )
    known = list(dict.fromkeys(first.order + second.order))
    known.sort(key=lambda name: (name in parent.skills) * (2 - (name in first.skills and name in second.skills)))
    return both.knowing(choices.learn(known))
