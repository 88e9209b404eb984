"""Lines of sight, and the ways that priority lists find round zones and into sight, on seeded random maps."""

import math
import random

import numpy as np
import pytest
from helpers import case_game, events

import sim
from sim.engine.space.sight import is_clear
from sim.engine.state.book import Book
from sim.game.lineups import line_up
from sim.jit.records import view
from sim.packing.book import BookPacker


def rectangle(luck, widths, lengths):
    x, y = luck.uniform(8, 40), luck.uniform(-25, 10)
    return {"x": [x, x + luck.choice(widths)], "y": [y, y + luck.choice(lengths)]}


def heights(terrain, xs, ys):
    found = np.zeros_like(xs)
    for area in terrain:
        found[(area["x"][0] <= xs) & (xs <= area["x"][1]) & (area["y"][0] <= ys) & (ys <= area["y"][1])] = area[
            "height"
        ]
    return found


@pytest.mark.parametrize("seed", range(3))
def test_a_line_is_clear_if_no_sample_along_it_is_below_the_ground(seed):
    luck, clear = random.Random(seed), 0
    terrain = [rectangle(luck, (1, 4, 15), (4, 9, 30)) | {"height": luck.choice((-9, 3, 5, 20))} for _ in range(9)]
    game = case_game(encounters={"it": {"party": "hero", "foes": "foe", "distance": 60, "terrain": terrain}})
    book = view(Book, BookPacker(game, line_up(game, "it")).encode().write())
    for _ in range(100):
        ends = np.array([[luck.uniform(0, 60), luck.uniform(-25, 25), luck.uniform(1, 9)] for _ in range(2)])
        ends[:, 2] += heights(terrain, ends[:, 0], ends[:, 1])
        xs, ys, zs = np.linspace(*ends, 20_000).T
        expected = bool((heights(terrain, xs, ys) <= zs).all())
        assert is_clear(book, *ends[0], *ends[1]) == is_clear(book, *ends[1], *ends[0]) == expected
        clear += expected
    assert 10 < clear < 90


def walk_to_the_foe(terrain=(), zones=(), reach="melee", foe_at=(60, 0)):
    """The hero has one attack, which ends the fight, and the time for 900 ft of Moves."""
    encounter = {"party": [{"who": "hero", "at": [0, 0]}], "foes": [{"who": "foe", "at": list(foe_at)}]}
    encounter["bounds"] = {"x": [-50, 99], "y": [-90, 90]}
    game = case_game(
        rules={"max_rounds": 30},
        weapons={"club": {"range": reach}},
        hero={"priority": ["attack", "move"]},
        foe={"health": 1},
        encounters={"it": encounter | {"terrain": list(terrain), "zones": list(zones)}},
    )
    replay = sim.replay(game, "it")
    assert events(replay, "end")[0]["detail"] == "win"
    return sum(move["amount"] for move in events(replay, "move")), events(replay, "enter")


def walls(luck, count):
    return [rectangle(luck, (1, 2, 6), (6, 20, 45)) | {"height": 30} for _ in range(count)]


@pytest.mark.parametrize("seed", range(20))
def test_a_priority_list_finds_a_place_from_which_to_attack(seed):
    """The foe stands just behind a thin wall, so the nearest place in range is often on the wrong side."""
    luck = random.Random(seed)
    screen = {"x": [57, 58], "y": [-luck.uniform(3, 60), luck.uniform(3, 60)], "height": 30}
    feet, _ = walk_to_the_foe([*walls(luck, 3), screen], reach=luck.choice(("melee", 15, 30, 80)))
    assert 0 < feet < 250


@pytest.mark.parametrize("seed", range(20))
def test_a_priority_list_walks_round_harmful_zones_and_terrain_together(seed):
    """The ground goes on beyond them all, so there is always a way."""
    luck = random.Random(seed)
    zones = [rectangle(luck, (3, 8), (10, 30)) | {"condition": "bleeding"} for _ in range(4)]
    zones.append({"condition": "bleeding", "x": [3, 5], "y": [-4, 4]})
    feet, entered = walk_to_the_foe(walls(luck, seed % 4), zones, luck.choice(("melee", 12)))
    assert entered == [] and feet < 200


@pytest.mark.parametrize(
    ("condition", "side", "feet", "enters"),
    [
        ("bleeding", 9.5, 2 * math.hypot(24, 10) + 12 - 5, 0),
        ("mending", 9.5, 55, 1),
        ("bleeding", 99, 55, 1),
    ],
    ids=["round a harmful zone", "through a harmless one", "through one that has no way round"],
)
def test_the_length_of_the_way(condition, side, feet, enters):
    walked, entered = walk_to_the_foe(zones=[{"condition": condition, "x": [24.5, 35.5], "y": [-side, side]}])
    assert (walked, len(entered)) == (pytest.approx(feet, abs=0.1), enters)


def test_a_zone_that_holds_the_target_is_no_reason_to_cross_another():
    near, far = ({"condition": "bleeding", "x": x, "y": [-10, 10]} for x in ([15, 20], [45, 75]))
    assert len(walk_to_the_foe(zones=[near, far])[1]) == 1


def test_an_archer_does_not_step_into_a_harmful_zone_to_see():
    pillar, fire = {"x": [5, 6], "y": [-9, 1], "height": 30}, {"condition": "bleeding", "x": [-9, 9], "y": [0.5, 9]}
    assert walk_to_the_foe([pillar], [fire], 60, (30, 0))[1] == []
