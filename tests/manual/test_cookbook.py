"""Plays each recipe as the cookbook prints it, and holds it and the page's figures to arithmetic."""

import re
import tomllib
from dataclasses import dataclass, field
from itertools import product
from math import sqrt
from statistics import fmean

import pytest
from doc_pages import page
from helpers import figure
from icepool import d

import sim
from sim.game.loading.overrides import leaves

PAGE = page("docs/how-to/cookbook.md")
SETTING, *SECTIONS = PAGE.split("\n### ")
RECIPES = dict(section.split("\n", 1) for section in SECTIONS)
FIGHTS = 60_000
D20 = d(20)


@dataclass
class Trial:
    """`figures` are those that the page prints, in its order. `spread` bounds their standard deviation in one fight."""

    figures: dict
    spread: float = 0
    foes: int = 1
    distance: float = 5
    friend: dict | None = None
    changes: dict = field(default_factory=dict)
    not_the_heros: tuple = ()


def reaches(dc, roll=D20):
    return float((roll >= dc).probability(True))


def mean(roll):
    return float(roll.mean())


DEALT, TAKEN = "hero.damage_dealt", "hero.damage_taken"
TWO_ROUNDS = {"rules.max_rounds": 2}
FOE_WALKS = {"characters.foe.priority": ["attack", "move"]}
LONG_CLUB = {"weapons.club.range": 30}
FRAIL = {"characters.hero.health": 30}
WINS_A_CLASH = fmean(mine > theirs for mine, theirs in product(range(20), repeat=2))
FIREBALL = reaches(10) * mean((8 @ d(6)) // 2) + (1 - reaches(10)) * mean(8 @ d(6))

TRIALS = {
    "Fireball": Trial({DEALT: 3 * FIREBALL}, 15, foes=3, distance=30),
    "Chain lightning": Trial({DEALT: mean((4 + 3 + 2) @ d(6))}, 6, foes=5, distance=30),
    "Cleave": Trial({DEALT: 2 * 2 * 10}, foes=3),
    "Burning aura": Trial({"hero.burning_aura.damage": mean(3 @ d(6))}, 3, foes=3),
    "Cone": Trial({DEALT: 3 * mean(3 @ d(6))}, 6, foes=5, distance=10),
    "Line": Trial({DEALT: 3 * mean(4 @ d(6))}, 6, foes=5, distance=30),
    "Mana": Trial({DEALT: 2 * mean(3 @ d(8)) + 10}, 6),
    "An amount of choice": Trial({DEALT: mean((3 + 2) @ d(8)) + 10}, 6),
    "One action a turn": Trial({DEALT: 2 * 10}, changes=TWO_ROUNDS, not_the_heros=("attack",)),
    "Recharge": Trial({DEALT: 45 + reaches(5, d(6)) * 45 + (1 - reaches(5, d(6))) * 30}, 8, changes=TWO_ROUNDS),
    "Hazard or trap": Trial({"foe.damage_taken": mean(2 @ d(6))}, 3, distance=30, changes=FOE_WALKS),
    "Aura": Trial({"friend.damage_taken": 3 * (10 - 2)}, friend={}),
    "Mud": Trial({TAKEN: (3 - 2) * 10}, distance=15, changes=FOE_WALKS),
    "Darkness": Trial({TAKEN: 0}, distance=30, changes=LONG_CLUB),
    "Teleport": Trial({DEALT: 2 * 10}, distance=30),
    # The wall is too far from the hero to hide it, so it takes what the foe would without cover.
    "Cover": Trial({DEALT: 30 * reaches(15), TAKEN: 30 * reaches(10)}, 9, distance=30, changes=LONG_CLUB),
    "Lifesteal": Trial({"hero.health_left": 70 + mean((2 @ d(6)) // 2)}, 2, changes={"characters.hero.initiative": 0}),
    "Critical hit": Trial({DEALT: 3 * (10 + reaches(19) * mean(2 @ d(6)))}, 4),
    "Sneak attack": Trial({DEALT: 30 + mean(3 @ d(6))}, 3),
    "Execute": Trial({DEALT: 10 + 10 + 20}),
    "Poison": Trial({DEALT: mean((3 + 5) @ d(4))}, 4, changes=TWO_ROUNDS),
    "Flanking": Trial({DEALT: 30 * (1 - (1 - reaches(10)) ** 2), "foe.damage_dealt": 30 * reaches(10)}, 9, friend={}),
    "Hunter's mark": Trial(
        {DEALT: 2 * (10 + 3), "friend.damage_dealt": 30}, friend={"weapons": ["club"], "priority": ["attack"]}
    ),
    "Graze": Trial({DEALT: 3 * (10 * reaches(10) + 3 * (1 - reaches(10)))}, 7),
    "A reward for a kill": Trial({"hero.stamina_left": 40 - 3 * 5 + 10}, changes={"characters.foe.health": 30}),
    "Spell discount": Trial({"hero.stamina_left": 40 - 2 * (8 - 3) - 5}),
    "Resistance, immunity and vulnerability": Trial({TAKEN: 3 * (10 + 5 // 2 + 0 + 3 * 2)}),
    "Immunity to a condition": Trial({TAKEN: 30}),
    "A reaction to a hit": Trial({TAKEN: 10 // 2 + 2 * 10}),
    "Ward": Trial({TAKEN: 30 - mean(2 @ d(6) + 5)}, 3),
    # The foe has no blur, so takes what the hero would without it.
    "Blur": Trial({TAKEN: 30 * reaches(10) ** 2, "foe.damage_taken": 30 * reaches(10)}, 9),
    "Bless": Trial({DEALT: 20 * reaches(10, d(20) + d(4))}, 7),
    "Thorns": Trial({"hero.thorns.damage": mean(3 @ d(4))}, 2),
    "Shield an ally": Trial({TAKEN: 20, "friend.damage_taken": 10}, friend={}),
    "Stun": Trial({TAKEN: 30 * reaches(13)}, 15),
    "Taunt": Trial({TAKEN: 30 * (1 - reaches(10))}, 15, friend={}),
    "Grapple": Trial(
        {TAKEN: (1 - WINS_A_CLASH) * 30 + WINS_A_CLASH**2 * 10},
        14,
        changes={"characters.foe.priority": ["escape", "attack"]},
        not_the_heros=("escape",),
    ),
    "Concentration": Trial({TAKEN: sum(10 - 5 * reaches(10) ** checks for checks in range(3))}, 5),
    "Counterspell": Trial(
        {TAKEN: 40 * (1 - reaches(11))},
        20,
        changes={"characters.foe.skills": ["doom"], "characters.foe.priority": ["doom"]},
        not_the_heros=("doom",),
    ),
    "Boss phases": Trial({DEALT: 30 + 3 * 15, "hero.health_left": 100 - 60 + 20}, changes=TWO_ROUNDS),
    "Death burst": Trial({"draw": reaches(44 - 30, 4 @ d(6))}, 0.5, changes=FRAIL | {"characters.foe.health": 44}),
    "Splitting slime": Trial({"foe.damage_taken": 3 * 30}, changes=FRAIL),
    "A summons that grows with level": Trial(
        {"foe.damage_taken": 3 * 2 * (6 // 2)}, changes={"characters.hero.level": 6}
    ),
    "Revival": Trial({"friend.health_left": 30 // 2}, friend={"health": 30}, changes={"characters.hero.initiative": 0}),
    "Death ward": Trial({TAKEN: 10 + 5}, changes={"characters.hero.health": 10}),
    "Fleeing": Trial({"foe.flee_rate": 1 - reaches(11), TAKEN: 30 * reaches(11)}, 15),
}


def toml_of(text):
    return re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1]


def game_of(name, folder):
    trial, recipe = TRIALS[name], tomllib.loads(toml_of(RECIPES[name]))
    (folder / "game.toml").write_text(toml_of(SETTING), encoding="utf-8")
    skills = {key: skill for key, skill in recipe.get("skills", {}).items() if key not in trial.not_the_heros}
    uses = [
        {"use": "attack", "with": [key]} if "tandem" in skill else key
        for key, skill in skills.items()
        if "passive" not in skill
    ]
    values = {".".join(place): value for place, value in leaves(recipe)}
    values |= {"characters.hero.skills": list(skills), "characters.hero.priority": [*uses, "attack"]}
    party = ["hero"]
    if trial.friend is not None:
        values["characters.friend"] = {"npc": True, "health": 100, "priority": []} | trial.friend
        party = [{"who": "hero", "at": [0, 0]}, {"who": "friend", "at": [2, 0]}]
    values["encounters.trial"] = {"party": party, "foes": [f"foe:{trial.foes}"], "distance": trial.distance}
    return sim.load(folder, set=values | trial.changes)


def test_every_recipe_is_tried():
    assert list(RECIPES) == list(TRIALS)


@pytest.mark.parametrize("name", TRIALS)
@pytest.mark.slow
def test_a_recipe_is_clean_and_gives_its_figures(name, tmp_path):
    trial, game = TRIALS[name], game_of(name, tmp_path)
    # Envenom costs what an attack does, so the hero never gets as far as that.
    assert [row["kind"] for row in sim.lint(game).rows("warnings")] == ["never_fires"] * (name == "Poison")
    result = sim.fight(game, "trial", fights=FIGHTS if trial.spread else 200, workers=1)
    found = {key: figure(result, key) for key in trial.figures}
    assert found == pytest.approx(trial.figures, abs=4 * trial.spread / sqrt(FIGHTS) + 1e-9)


@pytest.mark.parametrize("name", TRIALS)
def test_the_page_prints_the_figures_that_are_tested(name):
    printed = re.findall(r"\*\*([\d.]+)(%?)\*\*", RECIPES[name])
    for (number, percent), exact in zip(printed, TRIALS[name].figures.values(), strict=True):
        assert float(number) == pytest.approx(exact * (100 if percent else 1), abs=0.00501)
