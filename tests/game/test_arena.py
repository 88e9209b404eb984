"""`bounds`, `arena_margin` and `flee_if`, outside the fights of tests/cases/arena.toml and fleeing.toml."""

import math

import pytest
from auditor import audit
from helpers import CASES, case_game, events, figure

import sim
from sim.engine.state.book import Book
from sim.game.characters import sheet_of
from sim.game.lineups import line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.jit.records import view
from sim.packing.roster import Roster, RosterSides

ROOM = {"party": ["hero"], "foes": ["foe"], "distance": 5, "bounds": {"x": [-12, 20], "y": [-4, 4]}}
RETREATS = {"priority": [{"use": "move", "away": True}]}


def room(**keys):
    return {"room": ROOM | keys}


def warnings(game):
    return {row["path"]: row["message"] for row in sim.lint(game).rows("warnings")}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"distance": 21}, r"encounters.room: foe would start at \[21, 0\], outside .*x = \[-12, 20\], y = \[-4, 4\]"),
        ({"party": ["hero:3"]}, r"hero would start at \[0, -5\].*5 ft apart around y = 0"),
        ({"party": [{"who": "hero", "at": [0, 4.5]}]}, "Widen the bounds, or change its 'at'"),
        ({"objects": [{"item": "rock", "at": [-13, 0]}]}, "encounters.room.objects.0.at: this object lies outside"),
        ({"bounds": {"x": [20, 0], "y": [0, 1]}}, r"bounds.x: .*Write \[0, 20\]"),
        ({"bounds": {"x": [0, 20]}}, "bounds.*y"),
    ],
)
def test_faulty_bounds_are_refused(keys, message):
    with pytest.raises(sim.InputError, match=message):
        case_game(encounters=room(**keys))


def test_neither_a_distance_nor_an_adventure_starts_anyone_outside():
    with pytest.raises(sim.InputError, match=r"foe would start at \[25, 0\]"):
        sim.fight(case_game(encounters=room()), "room", distance=25)
    with pytest.raises(sim.InputError, match=r"with an adventure's party: hero would start at \[0, -5\]"):
        case_game(encounters=room(), adventures={"trip": {"party": ["hero:3"], "steps": [{"fight": "room"}]}})


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("rules.arena_margin", -1, "rules.arena_margin"),
        ("rules.arena_margin", "endless", "rules.arena_margin.*unlimited"),
        ("characters.foe.flee_if", "helth < 5", "characters.foe.flee_if.*Did you mean 'health'"),
        ("characters.foe.flee_if", "target.health > 5", "characters.foe.flee_if.*there is no target here"),
    ],
)
def test_faulty_values_are_refused(path, value, message):
    with pytest.raises(sim.InputError, match=message):
        sim.load(CASES, set={path: value})


def test_lint_points_out_terrain_beyond_the_bounds_and_odd_tests():
    terrain = [{"x": [15, 40], "y": [-9, 9], "height": 5}, {"x": [20, 40], "y": [-9, 9], "height": -30}]
    game = case_game(encounters=room(terrain=terrain), foe={"flee_if": 25}, hero={"flee_if": "health / max_health < 1"})
    found = warnings(game)
    assert "wholly outside the bounds" in found["encounters.room.terrain.1"]
    assert "encounters.room.terrain.0" not in found
    assert "flees on its first turn" in found["characters.foe.flee_if"]
    assert "Use health_percent" in found["characters.hero.flee_if"]


def test_show_gives_the_assumption_and_a_characters_test():
    game = case_game(foe={"flee_if": "health < 9"})
    assert {"path": "rules.arena_margin", "value": "30.0", "assumption": "†"} in sim.show(game, "rules").rows("rules")
    assert sim.show(game, "foe").rows("sheet")[0]["flee_if"] == "health < 9"
    assert "flee_if" not in sim.show(game, "hero").rows("sheet")[0]


def test_the_margin_is_no_part_of_a_fight_with_bounds():
    games = [case_game(encounters=room(), rules={"arena_margin": margin}) for margin in (5, 6)]
    assert len({Fingerprints(game).of(line_up(game, "room")) for game in games}) == 1
    assert len({Fingerprints(game).of(line_up(game, "hero", "foe")) for game in games}) == 2


@pytest.mark.parametrize(("margin", "feet"), [(7, 7), ("unlimited", math.inf)])
def test_each_scenario_of_a_roster_has_its_own_ground(margin, feet):
    game = case_game(rules={"arena_margin": margin})
    hero, foe = sheet_of(game, "hero"), sheet_of(game, "foe")
    roster = Roster(game, [hero, foe], "roster")
    book = view(Book, roster.encode().write())
    for foes, distance, half_line in ((1, 50, 0), (4, 20, 7.5)):
        roster.write_scenario(book, RosterSides((hero,), (foe,) * foes, distance), tuple(hero.learning.known), {})
        found = [book.bounds[side] for side in ("left", "right", "bottom", "top")]
        assert found == [-feet, distance + feet, -half_line - feet, half_line + feet]


def test_a_replay_says_where_the_ground_ends():
    game = case_game(encounters=room(), hero=RETREATS)
    replay = sim.replay(game, "room")
    first, second = (row["text"] for row in events(replay, "move"))
    assert ("ground" in first, "moves 2 ft" in second, second.endswith("where the ground ends.")) == (False, True, True)
    assert replay.rows("bounds") == [{"step": None, "left": -12, "right": 20, "bottom": -4, "top": 4}]
    assert "bounds" not in sim.replay(game, "hero", "foe", set={"rules.arena_margin": "unlimited"})


def test_a_pushed_object_stops_at_the_bounds():
    hero = {"strength": 40, "priority": [{"use": "push", "object": "rock"}]}
    game = case_game(encounters=room(objects=[{"item": "rock", "at": [0, 1]}]), hero=hero)
    assert [row["amount"] for row in events(sim.replay(game, "room"), "move_object")][:2] == [3, 0]


def test_fleeing_loses_a_focus_and_dodges_one():
    chants = {"skills": ["channel"], "priority": ["channel"]}
    game = case_game(
        rules={"max_rounds": 2},
        skills={"channel": {"seconds": 4, "range": 50}},
        hero=chants,
        foe=chants | {"initiative": 30, "flee_if": "round == 2"},
        characters={"idler": {"npc": True, "priority": []}},
        encounters=room(foes=[{"who": "foe", "at": [5, 0]}, {"who": "idler", "at": [20, 0]}]),
    )
    rows = sim.replay(game, "room").rows("events")
    assert [row["text"] for row in rows if row["event"] in ("flee", "lost", "miss")] == [
        "foe flees, with 1000 health.",
        "foe's channel is lost as it flees.",
        "hero's channel misses foe, who has fled.",
    ]
    assert audit(game, "room", rows, "scripted").outcome == "timeout"


def test_fleeing_is_no_death_in_the_summary():
    result = sim.fight(case_game(foe={"flee_if": "health < 1000"}), "hero", "foe", distance=5, fights=10)
    assert [result.rows("summary")[0][key] for key in ("any_death", "any_foe_death", "anyone_falls")] == [0, 0, 0]
    assert "Flees" in str(result)
    assert "Flees" not in str(sim.fight(case_game(), "hero", "foe", fights=10))


@pytest.mark.parametrize(("party", "outcome"), [(["hero", "page"], "finished"), (["page"], "lost a fight")])
def test_one_who_fled_rejoins_a_party_that_won(party, outcome):
    page = {"npc": True, "health": 50, "initiative": 10, "flee_if": "health < 50", "priority": []}
    game = case_game(
        characters={"page": page},
        foe={"health": 30, "initiative": 30, "priority": [{"use": "attack", "on": "weakest"}]},
        hero={"initiative": 1},
        encounters={"road": {"party": ["hero"], "foes": ["foe"], "distance": 4}},
        adventures={"trip": {"party": party, "steps": [{"fight": "road"}]}},
    )
    result = sim.adventure(game, "trip", fights=10)
    assert [row["outcome"] for row in result.rows("outcomes") if row["count"]] == [outcome]
    assert result.rows("steps")[0]["any_death"] == 0
    assert result.rows("members")[-1]["health"] == (50 - 30 if outcome == "finished" else None)


def test_the_keys_can_be_written_in_spreadsheets(tmp_path):
    (tmp_path / "game.toml").write_text('format = 1\ninclude = ["*.csv"]\n')
    (tmp_path / "rules.csv").write_text("name,value\nArena Margin,Unlimited\n")
    (tmp_path / "characters.csv").write_text("id,npc,Flee If\nimp,yes,health_percent < 25\nogre,yes,\n")
    (tmp_path / "encounters.csv").write_text('id,party,foes,bounds.x,bounds.y\ncave,imp,ogre,-5 to 40,"-9, 9"\n')
    sim.export(tmp_path, tmp_path / "again.xlsx")
    for game in (sim.load(tmp_path), sim.load(tmp_path / "again.xlsx")):
        assert game.rules.arena_margin == "unlimited"
        assert line_up(game, "cave").arena(game.rules) == (-5, 40, -9, 9)
        assert [sheet_of(game, name).rule_text("flee_if") for name in ("imp", "ogre")] == ["health_percent < 25", "0"]


def test_a_game_keeps_its_own_meaning_of_these_words(tmp_path):
    game = case_game(
        rules={"attributes": ["strength", "dexterity", "speed", "essence", "mind", "flee_if"]},
        constants={"bounds": 100, "arena_margin": 20, "flee_rate": 3},
        weapons={"club": {"damage": "bounds + arena_margin + flee_rate + flee_if", "seconds": 3}},
        hero={"flee_if": 7},
    )
    sim.export(game, tmp_path / "game.xlsx")
    for version in (game, tmp_path / "game.xlsx"):
        result = sim.fight(version, "hero", "foe", distance=5, fights=10)
        assert (figure(result, "hero.damage_dealt"), figure(result, "hero.flee_rate")) == (130, 0)
