"""Holds the d20 game against its rulebook's arithmetic."""

import csv
from functools import cache

import pytest

import sim
from sim.common.files import STARTER
from sim.game.lineups import line_up

FOLDER = STARTER.with_name("d20")
ROUNDS, FIGHTS = 50, 600
# Neither falls, and neither acts unless a test gives it a list.
IDLE = {"npc": True, "health": 1_000_000, "armor_class": 15, "humanoid": 1, "priority": ["opportunity_attack"]}
EXTRAS = {
    "characters.dummy": IDLE | {"weapons": ["mace"]},
    "characters.friend": IDLE | {"weapons": ["mace"]},
}


@cache
def d20():
    return sim.load(FOLDER, set=EXTRAS)


def played(hero, priority=None, foe="dummy", *, ally=False, distance=5, rounds=ROUNDS, fights=FIGHTS, settings=()):
    """The hero's and the foe's rows of results, with a `skills` of each's uses. Numbers are for one round."""
    party = [{"who": hero, "at": [0, 0]}, *[{"who": "friend", "at": [distance, 5]}] * ally]
    changes = {"rules.max_rounds": rounds, **dict(settings)}
    changes["encounters.test"] = {"party": party, "foes": [{"who": foe, "at": [distance, 0]}]}
    if priority:
        changes[f"characters.{hero.partition('@')[0]}.priority"] = priority
    result = sim.fight(d20(), "test", fights=fights, workers=1, set=changes)
    rows = result.rows("fighters")
    return [
        {key: row[key] / rounds for key in ("damage_dealt", "damage_taken")}
        | {"death_rate": row["death_rate"]}
        | {each["skill"]: each["uses"] / rounds for each in result.rows("skills") if each["fighter"] == row["fighter"]}
        for row in (rows[0], rows[-1])
    ]


def damage(*arguments, **options):
    return played(*arguments, **options)[0]["damage_dealt"]


def afflicted(condition, who="dummy"):
    return {"skills.afflicted": {"passive": condition}, f"characters.{who}.skills": ["afflicted"]}


def at_least(face, advantage=0):
    chance = min(max(21 - face, 0), 20) / 20
    return {0: chance, 1: 1 - (1 - chance) ** 2, -1: chance**2}[advantage]


def attack(bonus, dice, flat, *, armor=15, advantage=0, critical_on=20):
    """The mean damage of one attack, whose dice average `dice`."""
    hits = at_least(min(max(armor - bonus, 2), critical_on), advantage)
    return hits * (dice + flat) + at_least(critical_on, advantage) * dice


def half_on_a_save(count, sides, saves):
    """Halving rounds down, which costs a half for each odd total, and half of all totals are odd."""
    mean = count * (sides + 1) / 2
    return (1 - saves) * mean + saves * (mean - 0.5) / 2


def near(expected, within=0.025):
    return pytest.approx(expected, rel=within)


def test_it_is_clean_and_every_monster_has_a_rating_and_a_list():
    assert sim.lint(FOLDER).rows("warnings") == []
    characters = sim.load(FOLDER).data.characters
    with (FOLDER / "ratings.csv").open(encoding="utf-8") as file:
        rated = {row["monster"] for row in csv.DictReader(file)}
    assert rated == {name for name, each in characters.items() if each.npc and each.priority}
    assert characters.keys() - rated == {"fighter", "rogue", "cleric", "wizard"}


@pytest.mark.parametrize(
    ("name", "health"), [("fighter", (12, 44)), ("rogue", (10, 38)), ("cleric", (10, 38)), ("wizard", (8, 32))]
)
def test_health_at_levels_1_and_5(name, health):
    assert tuple(each.value("health") for each in line_up(d20(), f"{name}@1", f"{name}@5").sheets) == health


@pytest.mark.parametrize(("armor", "chance"), [(2, 0.95), (15, 0.55), (40, 0.05)])
def test_a_natural_1_misses_and_a_natural_20_hits(armor, chance):
    settings = {"weapons.greataxe.damage": "1", "characters.dummy.armor_class": armor}
    assert damage("orc", settings=settings) == pytest.approx(chance, abs=0.01)


@pytest.mark.parametrize(("name", "armor"), [("fighter", 18), ("rogue", 14), ("cleric", 18), ("wizard", 15)])
def test_each_class_has_its_armor_class(name, armor):
    settings = {f"characters.{name}.health": 100_000, f"characters.{name}.priority": ["opportunity_attack"]}
    assert damage("orc", foe=name, settings=settings) == near(attack(5, 6.5, 3, armor=armor))


@pytest.mark.parametrize(
    ("hero", "priority", "options", "expected"),
    [
        ("fighter", ["attack", "extra_attack"], {}, attack(5, 4.5, 5)),
        ("fighter@5", ["attack", "extra_attack"], {}, 2 * attack(7, 4.5, 6, critical_on=19)),
        ("fighter@5", ["shoot", "extra_attack"], {"distance": 20}, attack(7, 3.5, 4, critical_on=19)),
        ("rogue@5", ["attack"], {}, attack(7, 4.5, 4)),
        ("rogue@5", ["attack"], {"ally": True}, attack(7, 4.5 + 10.5, 4)),
        ("rogue@3", ["shoot"], {"ally": True, "distance": 30}, attack(5, 3.5 + 7, 3)),
        ("rogue", ["shoot"], {}, attack(5, 3.5, 3, advantage=-1)),
        ("wizard@5", ["fire_bolt"], {"distance": 30}, attack(7, 11, 0)),
        ("cleric", ["sacred_flame"], {}, (1 - at_least(13)) * 4.5),
        ("kobold", None, {}, attack(4, 2.5, 2)),
        ("kobold", None, {"ally": True}, attack(4, 2.5, 2, advantage=1)),
        ("troll", None, {}, attack(7, 3.5, 4) + 2 * attack(7, 7, 4)),
        ("unicorn", None, {}, attack(7, 4.5, 4) + (4 - 1.5 / ROUNDS) * attack(7, 7, 4)),
        ("wyvern", None, {}, 2 * attack(7, 7, 4) + at_least(8) * half_on_a_save(7, 6, at_least(15))),
        ("orc", None, {"settings": afflicted("dodging")}, attack(5, 6.5, 3, advantage=-1)),
        ("minotaur", None, {"settings": afflicted("dodging")}, attack(6, 13, 4)),
        ("orc", None, {"settings": afflicted("restrained")}, attack(5, 6.5, 3, advantage=1)),
        ("orc", None, {"settings": afflicted("paralyzed")}, at_least(10, 1) * (13 + 3)),
    ],
)
def test_damage_per_round(hero, priority, options, expected):
    assert damage(hero, priority, **options) == near(expected)


def test_a_resistance_halves_and_rounds_down():
    assert damage("orc", settings=afflicted("resists_weapons")) == near((attack(5, 6.5, 3) - 0.55 * 0.5) / 2)


@pytest.mark.parametrize(("condition", "saves"), [("disengaged", 0.3), ("restrained", 0.09), ("paralyzed", 0)])
def test_a_fireball_is_halved_by_a_save(condition, saves):
    wizard, _ = played("wizard@5", ["fireball"], rounds=4, fights=4000, settings=afflicted(condition))
    assert wizard["fireball"] * 4 == 2
    assert wizard["damage_dealt"] * 4 == near(2 * half_on_a_save(8, 6, saves), 0.01)


def test_each_ray_has_its_own_roll():
    dealt = damage("wizard@3", ["next_ray", "scorching_ray"], distance=30, rounds=2, fights=5000)
    assert dealt == near(3 * attack(5, 7, 0))


def test_a_breath_comes_back_on_a_5_or_6():
    dragon, _ = played("young_green_dragon")
    breaths = (1 + (ROUNDS - 1) / 3) / ROUNDS
    assert dragon["green_dragon_breath"] == near(breaths)
    assert dragon["attack"] == near(1 - breaths)


@pytest.mark.parametrize(("tag", "falls"), [("slashing", 0), ("fire", 1)])
def test_a_troll_regenerates_unless_it_is_burned(tag, falls):
    settings = {
        "skills.hurt": {"costs": {"action": 1}, "effects": [{"damage": "10", "tags": [tag]}]},
        "characters.dummy.skills": ["hurt"],
    }
    _, troll = played("dummy", ["hurt"], "troll", rounds=9, fights=20, settings=settings)
    assert troll["death_rate"] == falls


@pytest.mark.parametrize(("tag", "stands"), [("slashing", at_least(5 + 6 - 3)), ("radiant", 0)])
def test_a_zombie_may_survive_a_killing_blow(tag, stands):
    settings = {
        "skills.hurt": {"costs": {"action": 1}, "effects": [{"damage": "6", "tags": [tag]}]},
        "characters.dummy.skills": ["hurt"],
        "characters.zombie.health": 2,
    }
    _, zombie = played("dummy", ["hurt"], "zombie", rounds=1, fights=10_000, settings=settings)
    assert 1 - zombie["death_rate"] == pytest.approx(stands, abs=0.015)


def test_reactions_to_a_hit():
    def taken(hero, reaction):
        name = hero.partition("@")[0]
        settings = {f"characters.{name}.health": 100_000, f"characters.{name}.resources.slot_1": 100}
        return played(hero, [reaction], "orc", settings=settings)[0]["damage_taken"]

    assert taken("wizard", "shield") == near(attack(5, 6.5, 3, armor=20), 0.03)
    assert taken("rogue@5", "uncanny_dodge") == near((attack(5, 6.5, 3) - 0.55 * 0.5) / 2)


@pytest.mark.parametrize(("first", "attacks"), [("dodge", 1), ("disengage", 0)])
def test_leaving_melee_provokes_an_attack(first, attacks):
    _, dummy = played("rogue", [first, {"use": "move", "away": True}], rounds=1, fights=20)
    assert dummy.get("opportunity_attack", 0) == attacks


def test_a_grapple_restrains_until_it_is_escaped():
    settings = {
        "rules.initiative": "strength",  # so that the snake goes first
        "characters.dummy.armor_class": 2,
        "characters.dummy.dexterity": 3,
        "characters.dummy.priority": ["escape", {"use": "move", "away": True}],
    }
    _, dummy = played("giant_constrictor_snake", rounds=1, fights=10_000, settings=settings)
    assert dummy["escape"] == pytest.approx(0.95, abs=0.01)
    assert dummy["move"] == pytest.approx(0.05 + 0.95 * at_least(16 - 3), abs=0.015)


def test_a_wolf_bites_a_prone_target_which_then_stands():
    """The wolf's bite never has advantage, since its target gets up in between."""
    assert damage("wolf") == near(attack(4, 5, 2))
    assert damage("orc", settings=afflicted("prone")) == near(attack(5, 6.5, 3, advantage=1))
