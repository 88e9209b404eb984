"""What the checks of rules, gear, conditions, skills and characters share: scopes for formulas, and ways to refuse."""

from collections.abc import Collection
from dataclasses import replace

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.formulas.syntax.tree import Live, Node, has_dice, walk
from sim.game.effect_lists import labels_of
from sim.game.formula_names import IN_A_FIGHT, IN_AN_EFFECT, NEARBY, WITH_A_TARGET, Anyone, Scope
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.schema.definition import Skill
from sim.game.validation.problems import Problems


class EntryChecker:
    def __init__(self, game: Game, problems: Problems) -> None:
        self.game, self.data, self.problems = game, game.data, problems
        anyone = Anyone(game, problems.faulty_rules)
        self.scope = Scope(game, anyone, anyone, words=IN_AN_EFFECT, prune=False)
        self.outside = replace(self.scope, words=WITH_A_TARGET)  # for formulas outside an effect
        self.alone = replace(self.scope, target=None, words=IN_A_FIGHT)  # and for those with no target
        self.labels = labels_of(game)
        self.sets = {*self.data.skill_sets, *(skill.set for skill in self.data.skills.values() if skill.set)}

    def expect(self, name: str, known: Collection[str], noun: str, place: Place) -> bool:
        if name not in known:
            with self.problems.at(place):
                self.game.expect(name, known, noun, place)
        return name in known

    def resolve(self, scope: Scope, text: str, place: Place) -> Node:
        try:
            return scope.resolve(text, place)
        except InputError as error:
            self.problems.add(error)
            return Live(text)

    def refuse(self, place: Place, problem: str) -> None:
        self.problems.add_conflict(self.game.error(place, problem), place)

    def attribute(self, name: str, place: Place) -> None:
        self.expect(name, self.game.stats, "attribute", place)

    def skill_list(self, labels: list[str], place: Place) -> None:
        for label in labels:
            self.expect(label, self.labels, "skill or tag", place)

    def fixed(self, node: Node, place: Place) -> None:
        if has_dice(node):
            self.refuse(place, "this formula cannot roll dice. Use a fixed number.")

    def known_before_a_fight(self, text: str, place: Place) -> Node:
        """For a formula that may read only a character's level, attributes and the like."""
        node = self.resolve(self.alone, text, place)
        self.fixed(node, place)
        changing = {
            "health",
            "stamina",
            "morale",
            "at_ledge",
            "round",
            "has",
            *NEARBY,
            *map(word_of, self.data.resources),
        }
        keys = (each.key for each in walk(node) if isinstance(each, Live))
        if names := sorted(changing.intersection(key[0] if isinstance(key, tuple) else key for key in keys)):
            self.refuse(place, f"'{names[0]}' is known only during a fight. Use level, attributes and constants.")
        return node


def words_of(skill: Skill) -> dict[str, Node]:
    """The extra names in the formulas that decide whether the skill is used."""
    return {word: Live(word) for word in ["spent"] * bool(skill.spent) + ["margin"] * (skill.reaction == "hit")}
