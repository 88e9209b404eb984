"""What `fight` says about the play, on games whose priority lists plant a habit, and on ordinary ones."""

import re

import pytest
from every_study import whole
from generated_games import seeded_case
from helpers import CASES, case_game, events

import sim
from sim.cli.main import main

SELF = {"target": "self", "seconds": 1}
BRAWLER = {"health": 100, "stamina": 200, "priority": ["attack", "stand", "move"]}


def game_of(hero=(), foe=(), rounds=30, **sections):
    """The hero goes first, and each has time for three blows of 10 in a turn."""
    rules = {"max_rounds": rounds} | sections.pop("rules", {})
    return case_game(hero=BRAWLER | dict(hero), foe=BRAWLER | dict(foe), rules=rules, **sections)


def played(game, party="hero", foes="foe", **options):
    return sim.fight(game, party, foes, **{"fights": 40, "distance": 5} | options)


def habits(result, fighter, habit):
    return [row for row in result.rows("habits") if (row["fighter"], row["habit"]) == (fighter, habit)]


def what(result, fighter, habit):
    return {row["what"]: row["share"] for row in habits(result, fighter, habit)}


def patterns(result):
    return {row["pattern"]: row for row in result.rows("degenerate")}


def said(result):
    return " ".join(result.meta["findings"])


def test_the_opening_the_loop_and_the_unused_skill():
    skills = {"brace": SELF | {"uses": 1, "effects": [{"morale": "1"}]}}
    plan = ["brace", {"use": "attack", "with": ["smite"]}]
    hero = {"skills": ["brace", "smite", "heavy", "regrowth"], "priority": plan, "health": 1000}
    result = played(game_of(hero, {"health": 200}, skills=skills | {"smite": {"seconds": 0}}))
    assert what(result, "hero", "opening") == {"brace → attack+smite ×2": 1}
    assert what(result, "hero", "loop") == {"attack+smite ×3": 1}
    assert what(result, "hero", "never_used") == {"heavy": 0}
    assert habits(result, "hero", "held_back") == []
    assert (
        "The party's hero opens with brace → attack+smite ×2 (100% of first turns), then repeats attack+smite ×3 "
        "(100% of later turns). It makes no use of heavy."
    ) in result.meta["findings"]


@pytest.mark.parametrize(
    ("skill", "when", "expected"),
    [
        # The foe has 200 health and loses 30 a round, so it is first under a quarter after one blow in round 6.
        ({"seconds": 1, "effects": [{"damage": "25"}]}, "target.health_percent < 25", (6, None, 0.2)),
        # The hero has 200 too, and 50 as its sixth turn starts.
        (SELF | {"effects": [{"heal": "25"}]}, "health_percent < 30", (6, 0.25, None)),
    ],
)
def test_a_skill_that_is_held_back(skill, when, expected):
    hero = {"health": 200, "skills": ["x"], "priority": [{"use": "x", "if": when}, "attack"]}
    result = played(game_of(hero, {"health": 200}, skills={"x": skill | {"uses": 1}}))
    (row,) = habits(result, "hero", "held_back")
    assert (row["what"], row["share"]) == ("x", 1)
    assert (row["round"], row["own_health"], row["target_health"]) == expected
    assert "holds back x until about round 6" in said(result)


def test_a_skill_that_waits_only_for_the_walk_is_not_held_back():
    hero = {"skills": ["dart"], "priority": ["dart", "attack", "move"]}
    result = played(game_of(hero, {"priority": ["attack"]}), distance=200)
    assert what(result, "hero", "opening") == {"move ×3": 1}
    assert habits(result, "hero", "held_back") == []
    assert patterns(result) == {}, "a long walk is no stand-off"


def test_a_focus_that_runs_into_the_next_turn_is_not_doing_nothing():
    hero = {"skills": ["channel"], "priority": ["channel"]}
    result = played(game_of(hero, {"priority": []}, skills={"channel": {"seconds": 9}}))
    assert list(what(result, "hero", "loop")) == ["channel (continued)"]
    assert what(result, "foe", "loop") == {"nothing": 1}


def test_the_shares_are_those_of_the_replays():
    game = game_of({"priority": [{"use": "attack", "if": "1d10 > 1"}]})
    result, openings = played(game, fights=24), []
    for number in range(1, 25):
        used = events(sim.replay(game, "hero", "foe", distance=5, fight=number), "activate")
        openings.append(sum(row["fighter"] == "hero" and row["round"] == 1 for row in used))
    assert 10 <= openings.count(3) < 24
    assert what(result, "hero", "opening") == {"attack ×3": openings.count(3) / 24}


def test_a_crowd_has_a_line_for_each_kind_and_a_first_target():
    hero = {"health": 2000, "weapons": ["bow"], "priority": [{"use": "attack", "on": "weakest"}]}
    bow = {"bow": {"damage": "10", "stamina": 1, "seconds": 1, "range": 100}}
    imp = {"imp": BRAWLER | {"npc": True, "health": 40, "weapons": ["club"]}}
    result = played(game_of(hero, weapons=bow, characters=imp), foes="foe:3,imp")
    assert [(row["side"], row["what"], row["share"]) for row in habits(result, None, "first_target")] == [
        ("party", "imp", 1)
    ]
    assert "The party attacks the foes' imp first (100% of fights)." in result.meta["findings"]
    assert said(result).count("Each foe of the foes opens") == 1
    assert habits(result, "foe", "opening")[0]["out_of"] == 3 * 40


def archer(away, margin="unlimited"):
    """The archer outruns the foe, and so can shoot once in each turn without being caught."""
    plan = [{"use": "move", "away": True, "if": "distance < 70"}] * away + ["attack"]
    bow = {"bow": {"damage": "10", "stamina": 1, "seconds": 1, "range": 200}}
    hero = {"weapons": ["bow"], "priority": plan}
    return game_of(hero, {"turn_seconds": 2}, weapons=bow, rules={"arena_margin": margin})


def test_kiting_is_named_and_standing_to_shoot_is_not():
    result = played(archer(away=True), distance=60)
    assert list(patterns(result)) == ["kiting"]
    row = patterns(result)["kiting"]
    assert (row["side"], row["share"], row["fight"]) == ("party", 1, 1)
    assert "the party keeps moving away while hurting the foes, who strike in 0% of their turns" in said(result)
    assert patterns(played(archer(away=False), distance=150)) == {}


def test_the_assumed_edge_is_named_and_the_designers_own_is_not():
    result = played(archer(away=True, margin=30), distance=60)
    assert patterns(result)["arena's edge"]["fighter"] == "hero"
    assert "--set rules.arena_margin=60" in said(result)
    room = {"party": ["hero"], "foes": ["foe"], "distance": 60, "bounds": {"x": [-30, 90], "y": [-30, 30]}}
    game = sim.load(archer(away=True), set={f"encounters.room.{key}": value for key, value in room.items()})
    assert "arena's edge" not in patterns(sim.fight(game, "room", fights=40))


STUN = {"apply": "stunned", "turns": 1}


def stunner(effect, cooldown=0):
    skills = {"stun": {"seconds": 2, "cooldown": cooldown, "effects": [effect]}}
    hero = {"health": 1000, "skills": ["stun"], "priority": ["stun", "attack"]}
    return game_of(hero, skills=skills, conditions={"stunned": {"forbid": ["*"]}})


@pytest.mark.parametrize(("effect", "cause"), [(STUN, "stunned"), ({"seconds": -3}, "stun")])
def test_stun_locking_is_named(effect, cause):
    result = played(stunner(effect))
    assert [(name, row["fighter"], row["share"]) for name, row in patterns(result).items()] == [
        ("stun-locking", "foe", 1)
    ]
    assert f"the foes' foe loses 100% of its turns to {cause}." in said(result)


def test_an_occasional_stun_is_no_lock():
    assert patterns(played(sim.load(stunner(STUN, cooldown=3), set={"characters.foe.health": 400}))) == {}


def test_a_fighter_that_idles_under_a_harmless_condition_is_not_locked():
    game = sim.load(stunner(STUN), set={"conditions.stunned.forbid": ["jump"], "characters.foe.priority": []})
    assert patterns(played(game)) == {}


def test_sides_that_never_close_are_a_stand_off():
    result = played(game_of({"priority": ["attack"]}, {"priority": ["attack"]}), distance=30)
    assert list(patterns(result)) == ["stand-off"]
    assert "Of those fights, 100% time out." in said(result)


def test_blows_that_never_hurt_are_a_stalemate_and_a_slow_fight_is_not():
    armored = {"defense": 50}
    assert list(patterns(played(game_of(armored, armored, rules={"minimum_damage": 0})))) == ["stalemate"]
    assert patterns(played(game_of({"health": 5000}, {"health": 5000}))) == {}


@pytest.mark.parametrize("sides", [("soldier", "raider"), ("soldier:4", "raider:4")])
@pytest.mark.parametrize("distance", [5, 120])
def test_an_ordinary_fight_raises_no_alarm(sides, distance):
    result = played(game_of(rounds=100), *sides, fights=200, distance=distance)
    assert what(result, "soldier", "opening")
    assert patterns(result) == {}


def test_a_fight_longer_than_the_log_is_read_whole():
    result = played(game_of({"health": 50_000}, {"health": 50_000}, rounds=400), fights=20, workers=1)
    assert habits(result, "hero", "loop")[0]["out_of"] == 20 * 399


def test_too_few_fights_support_no_claim():
    result = played(archer(away=True), distance=60, fights=5)
    assert result.rows("habits") == result.rows("degenerate") == result.rows("casual") == []


@pytest.fixture
def little_practice(monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.05")


def test_casual_play_is_that_of_the_casual_agent(little_practice):
    game, options = game_of(rounds=100), {"distance": 5, "workers": 2}
    result = sim.fight(game, "soldier", "raider", agent="tactical", fights=800, **options)
    rows = {row["casual"]: row for row in result.rows("casual")}
    assert rows["neither"]["rate"] == result.rows("outcomes")[0]["rate"]
    for side, agent in (("party", "casual,tactical"), ("foes", "tactical,casual")):
        direct = sim.fight(game, "soldier", "raider", agent=agent, fights=rows[side]["fights"], **options)
        assert [rows[side][key] for key in ("rate", "low", "high")] == [
            direct.rows("outcomes")[0][key] for key in ("rate", "low", "high")
        ]
    assert rows["party"]["rate"] < rows["foes"]["rate"]
    # The extra fights are not counted, and the threads change nothing.
    assert result.meta["fights"] == 800
    assert result.meta["activations"] == round(800 * sum(row["uses"] for row in result.rows("skills")))
    assert whole(result) == whole(
        sim.fight(game, "soldier", "raider", agent="tactical", fights=800, distance=5, workers=1)
    )


def test_a_priority_list_is_never_played_casually(little_practice):
    """The hero wins before its ally has a turn, but only if it spends the whole of its own on attacks."""
    ally = {"ally": {"npc": True, "health": 10, "initiative": 0, "weapons": ["club"]}}
    game = game_of(foe={"health": 30}, rounds=1, characters=ally, weapons={"club": {"range": 200}})
    result = played(game, "hero,ally", fights=400)
    assert [(row["casual"], row["rate"]) for row in result.rows("casual")] == [("neither", 1), ("party", 1)]


def test_lists_are_reviewed_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv("SIM_PLAY_DIR", str(tmp_path))
    result = played(game_of(), fights=400)
    assert result.meta["play"] == list(tmp_path.iterdir()) == result.rows("casual") == []
    assert result.rows("lists") == result.rows("list_skills") == []
    assert any("--review-lists" in note for note in result.meta["notes"])


def test_a_review_finds_the_skill_that_a_list_leaves_out():
    """With blows of 10 the hero is a round too slow, and with blows of 40 it cannot lose. The foe has no such skill."""
    skills = {"x": {"stamina": 5, "seconds": 1, "effects": [{"damage": "40"}]}}
    game = game_of({"skills": ["x"]}, {"health": 200}, skills=skills, rules={"arena_margin": 0})
    result = played(game, fights=200, review_lists=True)
    party, foes = result.rows("lists")
    assert (party["list_rate"], foes["list_rate"]) == (0, 1)
    assert party["delta"] == party["learned_rate"] > 0.95
    assert foes["delta"] <= 0
    uses = {row["skill"]: row for row in result.rows("list_skills") if row["fighter"] == "hero"}
    assert (uses["x"]["list_uses"], uses["attack"]["list_uses"]) == (0, 12)
    assert uses["x"]["learned_uses"] > 4
    assert "Learned play beats the priority list of hero by" in said(result)
    assert "beats the priority list of foe" not in said(result)
    assert "--review-lists" in result.meta["reproduce"]
    assert result.rows("outcomes") == played(game, fights=200).rows("outcomes")


def test_a_review_with_no_list_says_so(capsys):
    words = ["fight", "soldier", "raider", "--game", str(CASES), "--agent", "random", "--fights", "20"]
    assert main([*words, "--review-lists"]) == 0
    assert "--review-lists has none to review" in capsys.readouterr().out


def test_a_review_names_a_better_first_target():
    """The list starts on the harmless wall, while the frail imp does all the damage."""
    others = {"imp": {"like": "foe", "health": 30, "weapons": ["maul"]}, "wall": {"like": "foe", "health": 120}}
    others["wall"]["priority"] = []
    hero = {"priority": [{"use": "attack", "on": "strongest"}]}
    game = game_of(hero, characters=others, weapons={"club": {"range": 200}, "maul": {"range": 200}})
    result = played(game, foes="wall,imp", fights=200, review_lists=True)
    assert "Learned play attacks imp first" in said(result)
    assert "the lists start on wall (100%)" in said(result)


@pytest.mark.parametrize("seed", range(20))
def test_the_habits_of_generated_games_agree_with_their_totals(seed):
    case = seeded_case(seed)
    case.agent = "random" if "search" in case.agent else case.agent
    result = case.batch(case.load(), 20)
    used = {(row["side"], row["skill"]) for row in result.rows("skills") if row["uses"]}
    for row in result.rows("habits"):
        assert 0 <= row["share"] <= 1
        if row["habit"] in ("opening", "loop", "opening_skill", "loop_skill", "held_back"):
            named = set(re.findall(r"[a-z]\w*", row["what"])) - {"nothing", "continued"}
            assert {(row["side"], skill) for skill in named} <= used
    assert result.rows("habits")
