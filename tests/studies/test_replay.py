"""Replays of resources, zones, shapes and reactions to a hit: their words, their player and their chart."""

import math
import re
from functools import cache

import pytest
from helpers import CASES, events

import sim
from sim.studies.replay.charts import draw
from sim.studies.replay.outlines import outline
from sim.studies.replay.player import playbacks_of

GAME = sim.load(CASES / "marsh.toml")


@cache
def replays():
    return [sim.replay(GAME, "marsh", fight=number) for number in range(1, 31)]


def test_a_game_without_stamina_or_seconds_is_told_without_them():
    for replay in (replays()[0], sim.replay(GAME, "march")):
        assert not re.search(r"stamina|\d s\b|out of time", str(replay))
        assert "goes back to" not in str(replay) and "mana" in str(replay)


def test_a_roll_to_hit_is_told_as_the_games_own_rule_judges_it():
    seen = set()
    for rows in (replay.rows("events") for replay in replays()):
        for at, row in enumerate(rows):
            if (row["event"], row["detail"]) == ("check", "to_hit"):
                natural, enough = int(re.search(r"(\d+)[^\d\]]*\]", row["text"])[1]), row["roll"] >= row["against"]
                if "dis" in row["text"]:
                    continue
                hits = natural == 20 or (natural > 1 and enough)
                assert (rows[at + 1]["event"] != "miss") == hits
                assert ("It hits all the same, with a natural 20" in row["text"]) == (hits and not enough)
                assert ("It misses all the same, with a natural 1" in row["text"]) == (enough and not hits)
                seen.add((hits, enough))
    assert len(seen) == 4


def test_a_hit_that_a_reaction_turns_aside_is_told_so():
    turned = 0
    for rows in (replay.rows("events") for replay in replays()):
        for at, row in enumerate(rows):
            if row["event"] == "miss" and row["detail"] == "roll":
                was_held = rows[at - 1]["detail"] == "held"
                assert ("the reaction has changed" in row["text"]) == was_held
                turned += was_held
    assert turned


def test_the_player_follows_resources_and_zones_as_the_engine_does():
    for replay in replays()[:8]:
        (playback,), state, zones = playbacks_of(replay), {}, {}
        for step, row in zip(playback["steps"], replay.contents["events"].shown_rows, strict=True):
            for who, change in step["fighters"].items():
                state.setdefault(playback["cast"][who]["fighter"], {}).update(change)
            zones |= step["zones"]
            if row["event"] == "activate" and (left := re.search(r"mana, (\d) left", row["text"])):
                assert state["mage"]["resources"]["mana"] == int(left[1])
            for each in (each for each in state.values() if each["health"] and row["event"] == "end_turn"):
                fires = [zone for zone in zones.values() if zone and zone["condition"] == "burning"]
                beyond = min((math.dist((each["x"], each["y"]), (z["x"], z["y"])) - 10 for z in fires), default=1)
                assert abs(beyond) < 0.2 or ("burning" in each.get("conditions", ())) == (beyond < 0)


@pytest.mark.parametrize(
    ("area", "square_feet"),
    [
        ({"shape": "cone", "feet": 30, "spread": 90}, math.pi * 900 / 4),
        ({"shape": "line", "feet": 60, "spread": 5}, 300),
        ({"shape": "radius", "feet": 10, "around": "target"}, math.pi * 100),
    ],
)
def test_an_outline_has_its_areas_size_and_lies_toward_the_target(area, square_feet):
    corners = outline(area, (1, 1), (31, 41))
    sides = zip(corners, [*corners[1:], corners[0]], strict=True)
    assert sum(x * far_y - far_x * y for (x, y), (far_x, far_y) in sides) / 2 == pytest.approx(square_feet, rel=0.02)
    x, y = (sum(each) / len(corners) - 1 for each in zip(*corners, strict=True))
    assert y / x == pytest.approx(4 / 3, rel=0.02)


def test_the_chart_has_health_resources_and_a_map():
    health, resources, ground = draw(replays()[0]).axes
    assert [len(axes.lines) for axes in (health, resources)] == [2, 2]
    assert {"mud", "burning", "blessed (aura, as made)"} <= {text.get_text() for text in ground.texts}


def test_an_adventure_shows_the_resources_that_carry():
    # The mage kindles once in each fight, and regains nothing: 6, then 4, then 2, and 6 after the long rest.
    changes = {"resources.mana.regain": 0, "characters.mage.priority": ["kindle", "strike", "walk"]}
    changes |= {"characters.mage.health": 500, "characters.mage.initiative": 99}
    game = sim.load(GAME, changes)
    rows = sim.adventure(game, "march", fights=50, workers=1).rows("resources")
    assert [(row["left"], row["max"]) for row in rows if row["character"] == "mage"] == [(4, 6), (4, 6), (2, 6), (6, 6)]
    replay = sim.replay(game, "march")
    assert [row["start"] for row in replay.rows("resources") if row["resource"] == "mana"] == [6, 4]
    assert [row["text"][-12:] for row in events(replay, "state")[::2]] == [f"mana {n} of 6." for n in (4, 4, 2, 6)]
