"""The index of the terrain and the search for routes, against slow methods that try everything."""

import math
import random

import numpy as np
import pytest
from helpers import case_game
from scipy.sparse.csgraph import dijkstra

import sim
from sim.engine.navigation import routes
from sim.engine.navigation.route_cache import RouteCache
from sim.engine.space import terrain
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import Drops
from sim.engine.state.fight import Mobility, MovePath, MoveResult
from sim.game.lineups import line_up
from sim.jit.records import allocate, view
from sim.packing.book import BookPacker


def new(record):
    return view(record, allocate(record))


def scattered(luck, count):
    corners = [(luck.randint(0, 40), luck.randint(-15, 10)) for _ in range(count)]
    return [
        {
            "x": [x, x + luck.choice([1, 4, 9])],
            "y": [y, y + luck.choice([4, 9, 30])],
            "height": luck.choice([-9, 4, 30]),
        }
        for x, y in corners
    ]


def game_on(areas):
    return case_game(encounters={"field": {"party": "soldier:2", "foes": "raider:2", "distance": 55, "terrain": areas}})


def book_of(areas):
    game = game_on(areas)
    return view(Book, BookPacker(game, line_up(game, "field")).encode().write())


def height_at(areas, x, y):
    under = [area for area in areas if area["x"][0] < x < area["x"][1] and area["y"][0] < y < area["y"][1]]
    return under[-1]["height"] if under else 0


def test_the_next_edge_is_where_the_height_first_changes():
    luck = random.Random(1)
    areas = [{"x": [-5000, 20], "y": [25, 9000], "height": 2}, *scattered(luck, 31)]
    book = book_of(areas)
    for _ in range(60):
        x, y, angle = luck.uniform(-60, 110), luck.uniform(-40, 60), luck.uniform(0, 2 * math.pi)
        dx, dy, z = math.cos(angle), math.sin(angle), height_at(areas, x, y)
        crossings = [(edge - x) / dx for area in areas for edge in area["x"]]
        crossings += [(edge - y) / dy for area in areas for edge in area["y"]]
        beyond = [(feet, height_at(areas, x + dx * (feet + 1e-6), y + dy * (feet + 1e-6))) for feet in crossings]
        changes = [(feet, height) for feet, height in beyond if 0 < feet < 150 and height != z]
        assert terrain.ground(book, x, y) == z
        assert terrain.next_edge(book, x, y, z, dx, dy, 150.0) == pytest.approx(min(changes, default=(150, z)))


def mobility_at(place, abilities):
    mobility = new(Mobility)
    mobility.x, mobility.y, mobility.z = place
    mobility.climb_feet, mobility.jump_feet, mobility.longest_fall = abilities
    mobility.feet, mobility.climbs, mobility.jumps = math.inf, UNLIMITED, UNLIMITED * (mobility.jump_feet > 0)
    return mobility


def cheapest_by_dijkstra(book, start, goal, reach, abilities):
    places = [start, *((point.x, point.y, point.z) for point in book.waypoints[: book.waypoint_count]), goal]
    costs, path, trip = np.full((len(places), len(places)), math.inf), new(MovePath), new(MoveResult)
    for row, origin in enumerate(places[:-1]):
        mobility = mobility_at(origin, abilities)
        for column, end in enumerate(places[1:], 1):
            routes.aim_straight(path, *end, reach * (end is goal), Drops.ANY)
            terrain.walk(book, path, mobility, trip)
            extra = trip.climbed * routes.CLIMB_COST + trip.jumped * routes.JUMP_COST + trip.fallen * routes.FALL_COST
            costs[row, column] = trip.walked + extra + 1e-12 if trip.arrived else math.inf  # 0 would mean no leg
    return dijkstra(costs, indices=0)[-1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_route_is_the_cheapest_whatever_was_asked_before(seed):
    luck, cache, path = random.Random(seed), new(RouteCache), new(MovePath)
    book = book_of([{"x": [20, 24], "y": [-20, 12], "height": 8}, *scattered(luck, 2)])
    start, goal = (-3.0, 0.5, 0.0), (55.0, 1.0, 0.0)
    movers = [(0, 0, 0), (10, 0, 0), (10, 0, 30)]
    wanted = {abilities: cheapest_by_dijkstra(book, start, goal, 5.0, abilities) for abilities in movers}
    for abilities in movers * 2:
        cost = routes.find_route(book, cache, mobility_at(start, abilities), *goal, 5.0, path)
        assert cost == pytest.approx(wanted[abilities])


def test_the_way_round_a_wall_and_a_goal_out_of_all_reach():
    book, cache, path = book_of([{"x": [20, 25], "y": [-15, 40], "height": 30}]), new(RouteCache), new(MovePath)
    mobility = mobility_at((0, 0, 0), (10, 0, 0))
    assert routes.find_route(book, cache, mobility, 45.0, 0.0, 0.0, 5.0, path) == pytest.approx(
        25 + 5 + 25 - 5, abs=0.05
    )
    assert (path.count, round(path.xs[0]), round(path.ys[0])) == (3, 20, -15)
    assert routes.find_route(book, cache, mobility, 22.0, 0.0, 30.0, 5.0, path) == math.inf
    assert (path.count, path.xs[0], path.drops) == (1, 22, Drops.NONE)


def test_more_kinds_of_mover_than_tables_get_the_same_routes(monkeypatch):
    monkeypatch.setattr("sim.engine.navigation.route_cache._LEG_TABLES", 1)
    book, shared, path = book_of([{"x": [20, 25], "y": [-60, 60], "height": 8}]), new(RouteCache), new(MovePath)
    for y, climb_feet in enumerate([10, 0, 10, 0]):
        asked = (mobility_at((0, 50 + y, 0), (climb_feet, 0, 0)), 45.0, -50.0 * y, 0.0, 5.0, path)
        assert routes.find_route(book, shared, *asked) == routes.find_route(book, new(RouteCache), *asked)


@pytest.mark.slow
def test_fights_on_a_full_map_do_not_depend_on_which_thread_knows_which_routes():
    game = game_on(scattered(random.Random(4), 32))
    one, two = (sim.fight(game, "field", agent="scripted", fights=40, workers=workers) for workers in (1, 2))
    assert one.rows("fighters") == two.rows("fighters") and one.meta["activations"] > 40 * 4
