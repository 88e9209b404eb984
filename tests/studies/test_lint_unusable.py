"""What `lint` calls impossible, and that it never happens."""

import random
from collections import Counter

import pytest
from generated_games import ENCOUNTER, seeded_case

import sim

KINDS = ("unreachable", "unplanned", "unaffordable", "too_long", "never_fires")
HIT = {"effects": [{"damage": 3}], "seconds": 1, "stamina": 5}
DEAR, LONG = HIT | {"stamina": 45}, HIT | {"seconds": 4}
SMITE = {"tandem": True, "effects": [{"extra_damage": 2}]}
CHEAP = {"modify": {"stamina_cost": -3}, "stacks": 2}
HASTE = {"stamina": 1, "effects": [{"seconds": 1}]}


def case(expected, skills=None, hero=None, **more):
    """The hero, with 40 stamina at level 1, plans all these skills unless it says otherwise."""
    tables = {"skills": skills or {}, "characters.hero": {"skills": list(skills or ())} | (hero or {})}
    return expected, tables | {key.replace("__", "."): value for key, value in more.items()}


def listing(expected, priority, skills=None, hero=None, **more):
    return case(expected, skills, {"priority": priority} | (hero or {}), **more)


NONE = {"skills": []}
ANVIL = {"damage": "9", "stamina": 5, "seconds": 1, "weight": 21}
CASES = {
    "mastery out of reach": case("mastery 1 in s", {"a": HIT | {"set": "s", "mastery": {"s": 1}}}, NONE),
    "an npc needs no mastery": case(None, {"a": HIT | {"set": "s", "mastery": {"s": 1}}}, {"npc": True}),
    "an upgrade counts once": case(
        "where 1 skill can",
        {"a": HIT | {"set": "s"}, "b": HIT | {"set": "s", "upgrades_from": "a"}, "c": HIT | {"mastery": {"s": 2}}},
        {"skills": ["a", "b"]},
        rules__upgrade_mastery="one",
    ),
    "in no plan": case("nobody's plan", {"a": HIT}, NONE),
    "a template": case(None, {"a": HIT, "b": {"like": "a"}}, {"skills": ["b"]}),
    "granted": case(None, {"a": HIT, "p": {"passive": "c"}}, {"skills": ["p"]}, conditions__c={"grants": ["a"]}),
    "never usable": case("never true", {"a": HIT | {"usable_if": "health_percent > 100"}}),
    "too dear": case("costs 45 stamina, and it has 40", {"a": DEAR}),
    "affordable when it is learned": case(None, {"x": HIT, "y": HIT, "a": DEAR}),
    "affordable in an encounter": case(None, {"a": DEAR}, encounters__e={"party": ["hero@2"], "foes": ["hero"]}),
    "a discount": case(None, {"a": DEAR, "p": {"passive": "c"}}, conditions__c=CHEAP),
    "too small a discount": case("or 42", {"a": DEAR, "p": {"passive": "c"}}, conditions__c=CHEAP | {"stacks": 1}),
    "a discount on another": case("45", {"a": DEAR, "p": {"passive": "c"}}, conditions__c=CHEAP | {"only": "push"}),
    "a gain cannot pass the most": case("45", {"a": DEAR, "g": HIT | {"effects": [{"stamina": 50}]}}),
    "too long": case("4 s, longer than a turn", {"a": LONG}),
    "a Focus": case(None, {"a": LONG | {"focus": True}}),
    "a Focus that halts": case("longer", {"a": LONG | {"focus": True, "halt": True}}),
    "off its turn": case(None, {"a": LONG | {"reaction": "damaged"}, "b": LONG | {"anytime": True}}),
    "its own longer turn": case(None, {"a": LONG}, {"turn_seconds": 4}),
    "armor that hastens": case(None, {"a": LONG}, {"armor": ["b"]}, armor__b={"modify": {"turn_seconds": 1}}),
    "haste": case(None, {"a": LONG, "h": HASTE | {"target": "self", "uses": 1}}),
    "too little haste": case("4 s at most", {"a": HIT | {"seconds": 5}, "h": HASTE | {"target": "self", "uses": 1}}),
    "an ally's haste": case(
        None, {"a": LONG, "h": HASTE | {"target": "ally"}}, {"skills": ["a"]}, characters__mage={"skills": ["h"]}
    ),
    "another's own haste": case(
        "longer", {"a": LONG, "h": HASTE | {"target": "self"}}, {"skills": ["a"]}, characters__mage={"skills": ["h"]}
    ),
    "a Tandem with its host": case("cheapest host", {"t": SMITE | {"stamina": 36}}),
    "a Tandem on a Focus": case(None, {"t": SMITE | {"seconds": 4, "hosts": "f"}, "f": HIT | {"focus": True}}),
    "a slow weapon": case("strike with w", {}, {"weapons": ["w"]}, weapons__w=ANVIL | {"weight": 1, "seconds": 4}),
    "not learned": listing("not among its skills", ["a"], {"a": HIT}, NONE, characters__mage={"skills": ["a"]}),
    "an upgrade stands in": listing(None, ["a"], {"a": HIT, "b": HIT | {"upgrades_from": "a"}}),
    "a passive": listing("is a passive", ["p"], {"p": {"passive": "toppled"}}),
    "a false if": listing("never true", [{"use": "attack", "if": "round > 1 and 1 > 2"}]),
    "a condition that nobody gets": listing("never true", [{"use": "attack", "if": "has(c)"}], conditions__c=CHEAP),
    "an if for later": listing(None, [{"use": "attack", "if": "level > 5 or has(toppled)"}]),
    "repeated": listing("entry 0", ["attack", {"use": "attack", "with": ["t"]}], {"t": SMITE}),
    "a fallback": listing(
        None, [{"use": "attack", "with": ["t"]}, {"use": "attack", "if": "d2 > 1"}, "attack"], {"t": SMITE}
    ),
    "undercut": listing("entry 0", ["attack", "a"], {"a": HIT}),
    "cheaper": listing(None, ["attack", "a"], {"a": HIT | {"stamina": 4}}),
    "further": listing(None, ["attack", "a"], {"a": HIT | {"range": 30}}),
    "after a cooldown": listing(None, ["a", "attack"], {"a": HIT | {"cooldown": 1}}),
    "disarmed": listing(None, ["attack", "a"], {"a": HIT}, conditions__toppled__forbid=["attack"]),
    "the wrong host": listing("cannot join", [{"use": "push", "with": ["t"]}], {"t": SMITE | {"hosts": "attack"}}),
    "too heavy": listing("not wield w", [{"use": "attack", "weapon": "w"}], {}, {"weapons": ["w"]}, weapons__w=ANVIL),
    "on oneself": listing("oneself", [{"use": "attack", "on": "self"}]),
}


def dead_ends(game):
    return [row for row in sim.lint(game).rows("warnings") if row["kind"] in KINDS]


@pytest.mark.parametrize("name", CASES)
def test_a_dead_end_and_its_ways_out(name, tmp_path):
    expected, tables = CASES[name]
    (tmp_path / "game.toml").write_text("[characters.hero]\n[characters.mage]")
    found = [row["message"] for row in dead_ends(sim.load(tmp_path, set=tables))]
    assert len(found) == (expected is not None), found
    assert not found or expected in found[0]


def strained(seed):
    """A generated game with costs near the limits, and more entries in its lists."""
    case, dice = seeded_case(seed), random.Random(seed)
    case.tables, case.agent = case.load().tree, "scripted"
    for skill in case.tables["skills"].values():
        if not skill.get("combat_action") and dice.random() < 0.4:
            skill |= dice.choice([{"stamina": dice.choice([16, 18, 41, 44])}, {"seconds": dice.choice([3.5, 4, 6])}])
    for character in case.tables["characters"].values():
        entries = character.get("priority", [])
        for entry in dice.sample(entries, len(entries) // 2):
            entries.insert(dice.randrange(len(entries)), {"use": entry["use"], "on": dice.choice(["nearest", "self"])})
    if seed % 2:
        case.tables["encounters"][ENCOUNTER] |= {"party": ["a"], "foes": ["b"]}
    return case


@pytest.mark.slow
def test_what_is_called_impossible_never_happens_in_generated_games():
    seen = Counter()
    for case in map(strained, range(120)):
        game = case.load()
        rows = dead_ends(game)
        result = case.batch(game, 30)
        used = {(row["fighter"].split()[0], row["skill"]) for row in result.rows("skills") if row["uses"]}
        for row in rows:
            if row["kind"] in ("unaffordable", "too_long") and row["path"].endswith(".skills"):
                assert (row["path"].split(".")[1], row["message"].split()[0]) not in used, row
                seen[row["kind"]] += 1
        # With more fighters, even an entry that fails may draw lots for its target, and so move the later draws.
        if len(result.rows("fighters")) == 2:
            dead = {f"{row['path']}.if": "0" for row in rows if row["kind"] == "never_fires"}
            assert case.batch(sim.load(game, set=dead), 30).rows("skills") == result.rows("skills"), rows
            seen["never_fires"] += len(dead)
    assert min(seen[kind] for kind in ("unaffordable", "too_long", "never_fires")) >= 10, seen
