"""Input that would cost without end is refused at once, with the limit named."""

import pytest
from helpers import case_game, figure

import sim
from sim.game.loading import overrides
from sim.game.loading.sources import Origins

LIMIT = "more than the limit of 100,000 effects"


def nested(depth, **keys):
    effect = {"heal": "0", **keys}
    for _ in range(depth - 1):
        effect = {"check": "strength", "against": "-100", "success": [effect], **keys}
    return [effect]


def with_skill(effects, **sections):
    hero = {"npc": True, "skills": ["storm"], "priority": ["storm"]}
    return case_game(
        skills={"storm": {"stamina": 1, "uses": 1, "range": 500, "effects": effects}}, hero=hero, **sections
    )


@pytest.mark.parametrize("times", [100, "10 * 10", "5 * check_die"])
def test_nested_repeats_are_refused_at_load(times):
    with pytest.raises(sim.InputError, match=rf"skills\.storm\.effects: it runs {LIMIT}"):
        with_skill(nested(5, times=times))


def test_stacks_and_triggered_lists_count():
    with pytest.raises(sim.InputError, match=rf"conditions\.rot\.turn_start: it runs {LIMIT}"):
        case_game(conditions={"rot": {"stacks": 100, "turn_start": nested(2, times=40)}})
    thorns = {"thorns": {"on_damaged": nested(2, times=40)}}
    with pytest.raises(sim.InputError, match=r"each of its 100 hits can set off conditions\.thorns\.on_damaged"):
        with_skill([{"damage": "1", "times": 100}], conditions=thorns)


def test_a_skill_just_within_the_limit_plays_in_full():
    """It runs 100 * (1 + 10 * (1 + 98)) = 99,100 effects, of which 98,000 deal 1 damage."""
    (outer,) = nested(3, times=100)
    outer["success"][0] |= {"times": 10, "success": [{"damage": "1", "penetration": 100, "times": 98}]}
    game = with_skill([outer], foe={"health": 100_000, "priority": []}, rules={"max_rounds": 1})
    assert figure(sim.fight(game, "hero", "foe", distance=5, fights=1, agent="scripted"), "hero.damage_dealt") == 98_000


@pytest.mark.parametrize("keys", [{"times": "min(100, health * 100)"}, {"radius": 500, "hits": "all"}])
def test_formulas_and_areas_get_a_warning_and_stop_the_fight(keys):
    game = with_skill(nested(5, **keys))
    assert [row["path"] for row in sim.lint(game).rows("warnings") if LIMIT in row["message"]] == [
        "skills.storm.effects"
    ]
    with pytest.raises(sim.InputError, match=rf"skills\.storm: in fight 1 of .*, it runs {LIMIT}"):
        sim.fight(game, "hero", "foe:30", distance=0, fights=1, agent="scripted")


def test_nested_areas_stop_the_tactical_agents_practice():
    effects = [{"damage": "1", "penetration": 100}]
    for _ in range(7):
        effects = [{"check": "strength", "against": "-100", "success": effects, "radius": 500}]
    with pytest.raises(sim.InputError, match=LIMIT):
        sim.fight(
            with_skill(effects, foe={"health": 100_000}), "hero", "foe:30", distance=0, fights=1, agent="tactical"
        )


def test_a_condition_that_runs_away_is_named():
    conditions = {"rot": {"turn_start": nested(5, times="min(100, health * 100)")}}
    with pytest.raises(sim.InputError, match=rf"conditions\.rot: in fight 1 .* {LIMIT}"):
        sim.fight(
            with_skill([{"apply": "rot"}], conditions=conditions), "hero", "foe", distance=5, fights=1, agent="scripted"
        )


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_like_is_followed_once(order, monkeypatch):
    merges, merge = [], overrides.merged
    monkeypatch.setattr(overrides, "merged", lambda *both: merges.append(both) or merge(*both))
    chain = [("w0", {"damage": "1d6", "notes": "first"})]
    chain += [(f"w{link}", {"like": f"w{link - 1}", "stamina": link}) for link in range(1, 300)]
    whole = overrides.with_inherited({"weapons": dict(chain[::order])}, Origins("game.toml"))
    assert whole["weapons"]["w299"] == {"damage": "1d6", "stamina": 299} and len(merges) == 299


def test_a_fault_that_a_long_chain_inherits_is_traced_to_its_source_once():
    class Counted(dict):
        lookups = 0

        def __getitem__(self, key):
            self.lookups += 1
            return super().__getitem__(key)

    parents = Counted({("weapons", f"w{link}"): f"w{link - 1}" for link in range(1, 300)})
    origins = Origins("game.toml", {("weapons", "w0", "damage"): "arms.toml"}, parents)
    found = {origins.source((*entry, "damage")) for entry in parents}
    assert found == {("arms.toml", ("weapons", "w0", "damage"))} and parents.lookups == 299


@pytest.mark.parametrize("count", ["65", "1000000000", "9" * 5000], ids=len)
def test_a_huge_count_names_the_limit_wherever_it_is_written(count):
    many = f"soldier:{count}"
    for attempt in (
        lambda: sim.fight(case_game(), many, "raider"),
        lambda: case_game(encounters={"horde": {"party": "hero", "foes": many}}),
        lambda: case_game(adventures={"march": {"party": many, "steps": [{"days": 1}]}}),
        lambda: case_game(targets={"fair": {"party": "hero", "foes": many, "win_rate": [0, 1]}}),
        lambda: with_skill([{"summon": many}]),
    ):
        with pytest.raises(sim.InputError, match="A fight holds 2 to 64 fighters"):
            attempt()


def test_a_huge_level_or_load_names_its_limit():
    with pytest.raises(sim.InputError, match="Levels run from 1 to 1,000"):
        sim.fight(case_game(), "soldier@1000000000", "raider")
    with pytest.raises(sim.InputError, match="past the limit of 1,000,000 of one item"):
        case_game(items={"pebble": {"weight": 0}}, hero={"bag": ["pebble:1000000000"]})
