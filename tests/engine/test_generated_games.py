"""Plays generated games, and holds every log and table against an independent reading of the rules."""

from collections import Counter
from functools import cache

import pytest
from auditor import Violation, audit, audit_tables
from auditor.starting import MODIFIERS
from generated_battlefields import TRIGGERED
from generated_games import AGENTS, ENCOUNTER, MOMENTS, SEARCH, TRIGGERS, Case, cases, seeded_case
from hypothesis import given, settings

import sim
from sim.game.schema.effects import EFFECT_OPTIONS

SEEDS = range(250)


@settings(max_examples=120)
@given(cases())
@pytest.mark.slow
def test_fights_keep_the_rules_and_add_up_to_their_tables(case):
    game = case.load()
    fights = [audit(game, ENCOUNTER, case.replay(game, number), case.agent) for number in (1, 2, 3)]
    audit_tables(case.batch(game, 3), fights)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.slow
def test_practice_and_the_play_that_it_gives_keep_the_rules(seed, monkeypatch):
    """The other tests here use made-up play, which costs nothing."""
    monkeypatch.setenv("SIM_PRACTICE", "0.01")
    game = seeded_case(seed).load()
    events = sim.replay(game, ENCOUNTER, agent="tactical").rows("events")
    assert audit(game, ENCOUNTER, events, "tactical").outcome == events[-1]["detail"]


def on_oneself(effect):
    return [{"check": "mind", "against": "-99", "to": "self", "success": [effect]}]


# Too rare for the examples above to meet.
RARE = {
    "a paused Halt still holds": {
        "one": {"halt": True, "seconds": 1, "stamina": 1, "reaction": "targeted", "effects": [{"foil": True}]},
        "two": {"anytime": True, "multitask": True, "pause": True, "seconds": 2, "usable_if": "stamina < max_stamina"},
    },
    "a branch on oneself keeps the target": {
        "one": {"uses": 1, "effects": on_oneself({"damage": "target.health", "to": "self"})}
    },
    "a condition has no provoker": {"one": {"passive": "wary", "stamina": 0}},
}


@pytest.mark.parametrize("skills", RARE.values(), ids=list(RARE))
def test_rare_meetings_of_rules(skills):
    tables = {
        "rules.max_rounds": 1,
        "skills": skills,
        "conditions.wary": {"stacks": 1, "on_damaged": on_oneself({"clash": "mind", "against": "mind"})},
        "characters.a": {"health": 70, "initiative": 20, "priority": ["attack"]},
        "characters.b": {"health": 90, "initiative": 1, "skills": list(skills), "priority": list(skills)},
        f"encounters.{ENCOUNTER}": {"party": ["a"], "foes": ["b"], "distance": 5},
    }
    case = Case(tables, "scripted", 0)
    game = case.load()
    assert audit(game, ENCOUNTER, case.replay(game, 1), case.agent).outcome == "timeout"


def test_a_reaction_to_a_hit_that_changes_the_number_to_reach():
    tables = {
        "rules": {"max_rounds": 6, "to_hit": "check"},
        "skills.shield": {"reaction": "hit", "target": "self", "effects": [{"apply": "nimble", "until": "used"}]},
        "conditions.nimble": {"stacks": 1, "modify": {"dexterity": 5}},
        "characters": {name: {"health": 999, "skills": ["shield"], "priority": ["shield", "attack"]} for name in "ab"},
        f"encounters.{ENCOUNTER}": {"party": ["a"], "foes": ["b"], "distance": 5},
    }
    case = Case(tables, "scripted", 0)
    game = case.load()
    assert audit(game, ENCOUNTER, case.replay(game, 1), case.agent).seen["number to reach changed"] > 5


@cache
def sample(seed):
    """Unlike Hypothesis's examples, these stay the same from one version of it to the next."""
    case = seeded_case(seed)
    game = case.load()
    return case, game, case.replay(game, 1)


@pytest.mark.slow
def test_the_games_exercise_every_rule():
    seen = Counter()
    for case, game, events in map(sample, SEEDS):
        seen += audit(game, ENCOUNTER, events, case.agent).seen
        seen.update([case.agent, *(row["event"] for row in events)])
        seen.update(f"{row['event']} {row['detail']}" for row in events)
    details = {
        "modifier": MODIFIERS,
        "trigger": (*TRIGGERS, "hit"),
        "list": (*MOMENTS, *TRIGGERED),
        "effect": EFFECT_OPTIONS,
        "activate": ("turn", "reaction", "anytime"),
        "miss": ("fallen", "range", "foiled", "roll", "risen", "sight"),
        "check": ("effect", "to_hit", "focus", "grab", "save", "natural"),
        "clash": ("effect", "to_hit"),
        "damage": ("hit", "over_time", "self", "fall"),
        "apply": ("fight_ends", "turns", "turn_start", "turn_end", "used"),
        "remove": ("removed", "expired", "used", "spent", "lapsed", "left_zone", "unsustained"),
        "resource": ("paid", "gained", "regained", "refilled"),
        "zone": ("zone", "aura", "passed through"),
        "zone_end": ("expired", "removed", "unsustained"),
        "sustain": ("replaced", "broken"),
        "area": ("target", "self", "previous", "shape"),
        "saved": ("none", "half", "full"),
        "summon": ("refused", "again"),
        "lost": ("down", "interrupted", "focus_broken"),
        "move": ("moved", "climbed", "jumped", "pushed", "dashed", "lifted", "thrown", "teleported"),
        "end": ("win", "loss", "timeout"),
    }
    wanted = {f"{kind} {detail}" for kind in details for detail in details[kind]}
    wanted |= {*AGENTS, "roll", "tandem", "thing", "move_object", "fall", "down", "request", "drop_bag", "limit"}
    wanted |= {"flee", "ground ends", "enter", "immune", "dismiss", "await_reaction", "finish held"}
    wanted |= {"amount chosen"}
    wanted |= {SEARCH, "incoming", "ward", "modifier granted", "modifier taunted"}
    wanted |= {"dice read first", "dice with own faces", "dice with limits"}
    assert wanted - seen.keys() == set()


def find(kind, **columns):
    """Yields a few logs that have such an event, each with the index of that event."""
    found = 0
    for case, game, events in map(sample, SEEDS):
        matches = (at for at, row in enumerate(events) if row["event"] == kind and columns.items() <= row.items())
        if (at := next(matches, None)) is not None:
            yield case, game, list(events), at
            if (found := found + 1) == 3:
                return
    pytest.fail(f"no game has a {kind} with {columns}")


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("initiative", "amount"),
        ("turn", "amount"),
        ("turn", "seconds"),
        ("turn", "round"),
        ("activate", "stamina"),
        ("activate", "seconds"),
        ("finish", "time"),
        ("check", "against"),
        ("clash", "roll"),
        ("damage", "amount"),
        ("damage", "against"),
        ("damage", "health"),
        ("heal", "amount"),
        ("morale", "amount"),
        ("apply", "amount"),
        ("ward", "amount"),
        ("summon", "health"),
        ("revive", "amount"),
        ("move", "z"),
        ("resource", "left"),
        ("zone", "amount"),
        ("enter", "amount"),
        ("end", "round"),
    ],
)
def test_a_wrong_number_is_caught_where_it_stands(kind, column):
    for case, game, events, at in find(kind):
        events[at] = events[at] | {column: events[at][column] + 1}
        with pytest.raises(Violation) as caught:
            audit(game, ENCOUNTER, events, case.agent)
        assert abs(caught.value.index - at) <= 2


@pytest.mark.parametrize(
    "kind",
    [
        "turn",
        "activate",
        "finish",
        "damage",
        "miss",
        "remove",
        "lost",
        "down",
        "flee",
        "limit",
        "ward",
        "resource",
        "immune",
        "zone",
        "zone_end",
        "enter",
        "sustain",
        "dismiss",
        "await_reaction",
        "end_turn",
        "end",
    ],
)
@pytest.mark.parametrize("copies", [0, 2])
def test_a_missing_or_repeated_event_is_caught(kind, copies):
    for case, game, events, at in find(kind):
        events[at : at + 1] = [events[at]] * copies
        with pytest.raises(Violation):
            audit(game, ENCOUNTER, events, case.agent)


@pytest.mark.parametrize(
    ("detail", "tweak", "complaint"),
    [
        ("turn", {"uses": 0}, "no uses left"),
        ("turn", {"usable_if": "0"}, "usable_if"),
        ("anytime", {"anytime": False}, "may cut in"),
        ("reaction", {"against": ["labels"]}, None),
    ],
)
def test_a_log_is_refused_under_rules_that_forbid_it(detail, tweak, complaint):
    for case, game, events, at in find("activate", detail=detail):
        stricter = sim.load(game, set={f"skills.{events[at]['skill']}": tweak})
        with pytest.raises(Violation, match=complaint):
            audit(stricter, ENCOUNTER, events, case.agent)


def test_a_log_is_refused_on_ground_that_ends_sooner():
    tables = {
        "rules": {"max_rounds": 1, "arena_margin": 30},
        "characters": {name: {"npc": True, "priority": [{"use": "move", "away": True}]} for name in "ab"},
        f"encounters.{ENCOUNTER}": {"party": ["a"], "foes": ["b"]},
    }
    case = Case(tables, "scripted", 0)
    game = case.load()
    events = case.replay(game, 1)
    audit(game, ENCOUNTER, events, case.agent)
    with pytest.raises(Violation, match="beyond the end of the ground"):
        audit(sim.load(game, set={"rules.arena_margin": 29}), ENCOUNTER, events, case.agent)


def test_tables_of_other_fights_are_refused():
    case, game, events, _ = next(find("damage", detail="hit"))
    fight = audit(game, ENCOUNTER, events, case.agent)
    audit_tables(case.batch(game, 1), [fight])
    fight.fighters[0].totals["damage_taken"] += 1
    with pytest.raises(AssertionError, match="damage_taken"):
        audit_tables(case.batch(game, 1), [fight])
