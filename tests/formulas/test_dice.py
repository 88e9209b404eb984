"""Exact odds against brute force and icepool, and both rollers against the exact odds."""

import tomllib

import icepool
import numpy as np
import pytest
from brute_force import odds_of
from helpers import CASES, case_game, events
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import sim
from sim.formulas.exact.calculator import exact
from sim.formulas.folding import fold, with_advantage
from sim.formulas.sampling.lane_programs import formula_program
from sim.formulas.sampling.sampler import Sampler
from sim.formulas.syntax.parser import parse

PUBLISHED = tomllib.loads((CASES / "dice.toml").read_text(encoding="utf-8"))
SMALL = """
    3d4 adv 2 ; 3d4 dis 2 ; 2d4 adv 5 ; 1d6 dis 3 ; 4d3 adv 4 ; 3dF adv ; 2d4 + 3 adv 2 dis 1 ; 1d4 adv + 1d4 adv
    1d6 + 2d3 adv 2 ; 1d6 + 2d3 dis 2 ; 1d2 + 1d3 + 1d4 adv 2 ; 1d2 + 1d4 adv 3 ; 1d5 + 1dF adv ; 2d4 - 1d3 adv
    2d4ro<=2 adv ; 2d5rr=3 dis ; 1d6ro=1 + 1d3 adv ; 1d4ro=1 + 1d6rr<3 adv ; 1d6! adv ; 3d3kh2 + 1d4 adv 2
    (1d3)d4 adv ; 2d4 adv (1d3 - 2) ; if(1d2 - 1, 2d3, 1d6) + 1 adv ; (1d2 - 1)d(1d4) adv 2
    4d4kh3 ; 4d4kl1 ; 5d3dl1dh1 ; 5d3dh2dl1 ; 5d4kh4kl2 ; 4d3kh0 ; 2d6kh3 ; 3d3dl5 ; 4dFkh2 ; 4d4rr=2kh2
    2d4!kl1 ; (1d3)d4kh2
    5d4cs>=3 ; 4d6cs=2 ; 4d4kh3cs<3 ; 4d4kl2cs=2 ; 4dFcs>0 ; 2d4!cs>=3 ; 2d4!<2cs>3 ; 2d4ro=1cs>=4
    {1d4, 1d6, 2d3}kh2 ; {1d4, 1d6, 2d3}kl1 ; {1d4, 1d4, 2 * 1d3, 3}dl1dh1 ; {1d4, 1d6, -1d3}cs>=3
    {2d2, 2d2, 2d2}kh1 ; {1d4, 2}
    1d4! ; 1d6!>=5 ; 1d4!1 ; 1d4ro=1! ; 1d8rr=2!>6 ; 1d6rr<3 ; 1d6ro>4 ; 3dFro=-1 ; 1d6!>6
    1d40 > 1d50 ; 1d40 <= 2 * 1d30 ; 2 * 1d40 == 2 * 1d40 + 1 ; 1d40 != 1d40 ; max(1d40, 2 * 1d30) ; min(1d40, 1d50 - 5)
    1d6 * 1d4 - 1d3 ; (1d8 - 4) / 1d3 ; ceil((1d8 - 4) / 1d3) ; abs(1d6 - 1d6)
    100 * 1d3 + 1d2 ; 1d4 > 2 and 1d2 == 1 or not 1d3 - 1
    3d{1,2,0,0,1,1} ; 2d{-3,0,5} adv ; 3d{-3,0,0,5} dis 2 ; 4d{0,1,1,7}kh2 ; 4d{-2,1,1,7}dl1dh1 ; 2d{0,0,1,5}ro=0
    2d{0,0,1,5}rr<1 adv ; d{0,0,1,3}! ; d{-2,1,1,3}!==-2 ; 3d{1,1,4,9}cs>=4 ; d{1,3,4,8,9,14,15,21,22,29,30,38,40} dis
    d{1,1,4} + d{1,2,3} + d{1,3,3} + 1d3 adv 2 ; d{0,1,9} + 1dF + d{0,1,2} dis ; 2d{0,900} adv ; (1d3)d{0,2} adv
    3d6min3 ; 3d6max4 ; 2d8min3max6 ; 3d4min2kh2 ; 2d4ro=1min3 ; 3dFmin0 ; 2d4!max6 ; 2d4!min3 ; 3d4min3cs=3
    2d4min2 + 1d4 + 1d4max2 adv 2 ; 2d4min3 + 1d4 + 1d4max3 dis 2 ; 1d4min3 + 1d6ro=1 adv ; 2d{-5,0,5}min-1 adv 3
    4d6cs>=5cf<=1 ; 3d4cs>=2cf=4 ; 4d4kh3cs=4cf<=2 ; 4d4kl2cs>2cf=1 ; 2d6!cs>=5cf=1 ; 1d6!1cs>3cf=1 ; 3dFcs=1cf=-1
    {1d4, 1d6, 2d3}kh2cs>=5cf<=2 ; 2d4cs>=3cf=1 + 1d4 + 1d3 adv
    let r = 1d6 in r * r - r ; let a = 1d4 in let b = 1d4 in max(a, b) * 10 + a
    let a = 1d4 in let a = a + 1d2 in a * a
    1d3 + (let r = 1d4 in if(r == 4, 2d3, r)) * 2 ; let a = (let b = 1d3 in b * b) in a + a ; let n = 1d3 in (n)d4 + n
    let n = 1d3 in 3d4kh(n) ; let t = 1d4 in 3d4cs>t ; let t = 1d3 in 2d4min(t) + 1d3 adv ; let s = 1d3 in 2d(s + 1)ro=1
    let r = 1d4 in 2d3 adv (r - 2) ; (let r = 1d4 in if(r > 2, 2d3, 1d4)) adv ; 1d6 + (let r = 1d3 in r + 1d4) adv
    let r = 1d4 in if(r == 1, 0, 12 / (r - 1)) ; let r = 1d3 in {r, r, 1d4}kh2 ; let r = 2d3 adv in r + r
""".replace("\n", ";").split(";")
SMALL = [text.strip() for text in SMALL if text.strip()]


def folded(text):
    return fold(parse(text), lambda name: name)


def same_odds(found, expected):
    found = dict(found.items())
    assert all(abs(found.get(value, 0) - expected.get(value, 0)) < 1e-11 for value in found.keys() | expected.keys())


def fits(counts, expected):
    """A chi-squared test, with the rare results pooled. The seeds are fixed, so it cannot flake."""
    seen = dict(counts.items())
    rolls = sum(seen.values())
    common = {value: chance for value, chance in expected.items() if chance * rolls >= 10}
    observed = [seen.pop(value, 0) for value in common] + [sum(seen.values())]
    wanted = [chance * rolls for chance in common.values()]
    if rolls - sum(wanted) < 1e-3:
        assert observed.pop() == 0
    else:
        wanted.append(rolls - sum(wanted))
    assert len(wanted) == 1 or stats.chisquare(observed, wanted, sum_check=False).pvalue > 1e-4


@pytest.mark.parametrize("name", PUBLISHED)
def test_case(name):
    case = PUBLISHED[name]
    if "refused" in case:
        with pytest.raises(sim.InputError):
            sim.odds(case["odds"])
        return
    result = sim.odds(case["odds"])
    rows = result.rows("distribution")
    figures = {key: result.rows("summary")[0][key] for key in ("mean", "min")}
    figures |= {
        f"{sign}{row['value']}": row[key] for row in rows for sign, key in (("=", "probability"), (">=", "at_least"))
    }
    assert {key: figures[key] for key in case["expect"]} == pytest.approx(case["expect"], abs=case.get("within", 1e-9))


@pytest.mark.parametrize(
    ("text", "pooled"),
    [(text, False) for text in SMALL] + [(text, True) for text in SMALL if "adv" in text or "dis" in text],
)
def test_exact_odds_and_the_sampler_agree_with_brute_force(text, pooled):
    expected = odds_of(folded(text), pooled)
    found = exact(folded(text), pooled)
    same_odds(found, expected)
    if "!" not in text.replace(" != ", ""):
        assert found.values.tolist() == sorted(expected)
    fits(Sampler(folded(text), pooled).count(7, 0, 100_000), dict(found.items()))


@pytest.mark.parametrize("text", SMALL)
@pytest.mark.slow
def test_the_fight_engine_agrees_with_the_exact_odds(text):
    game = case_game(
        hero={"skills": ["roll"], "priority": ["roll"]},
        foe={"health": 1_000_000, "defense": 1_000_000},
        skills={"roll": {"seconds": 3, "effects": [{"damage": text, "times": 100}]}},
        rules={"max_rounds": 30},
    )
    rolls = [row["roll"] for row in events(sim.replay(game, "hero", "foe", distance=5), "damage")]
    assert len(rolls) == 3000
    fits(dict(zip(*np.unique(rolls, return_counts=True), strict=True)), dict(exact(folded(text)).items()))


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("(stamina / 10)d6kh(round + 1)", "4d6kh2"),
        ("5d6cs>=distance", "5d6cs>=5"),
        ("2d6ro<=round!>=distance adv round", "2d6ro<=1!>=5 adv 1"),
        ("3d8min(round + 2)max(distance)", "3d8min3max5"),
        ("9 + 8d6cs>=distance cf<=round", "9 + 8d6cs>=5cf<=1"),
        ("let s = distance + round in let r = 1d(s) in r * r + bonus(r + 5)", "let r = 1d6 in r * r + r"),
        ("{1d6 + round, 1d(distance)}kl(round)", "{1d6 + 1, 1d5}kl1"),
    ],
)
def test_modifiers_can_read_the_fight(text, same):
    game = case_game(
        hero={"skills": ["roll"], "priority": ["roll"]}, skills={"roll": {"uses": 1, "effects": [{"damage": text}]}}
    )
    row = sim.fight(game, "hero", "foe", distance=5, fights=100_000).rows("fighters")[0]
    assert row["damage_dealt"] == pytest.approx(
        exact(folded(same)).mean, abs=row["damage_dealt_high"] - row["damage_dealt_low"]
    )


@pytest.mark.parametrize(
    ("text", "advantage", "same"),
    [
        ("let r = 1d8 in if(r == 8, r + 1d6, r) + 1", 1, "let r = 1d8 adv in if(r == 8, r + 1d6, r) + 1"),
        ("let r = 1d8 adv in r + r", -2, "let r = 1d8 dis in r + r"),
        ("let r = 1d8 in let t = r + 2 in if(r == 1, 0, t)", 2, "let r = 1d8 adv 2 in if(r == 1, 0, r + 2)"),
        ("let r = 1d4 in if(r == 4, 2d8, 1d8)", 1, "if(1d4 == 4, 2d8 adv, 1d8 adv)"),
        ("let r = 1d2 in 2 * r + (1d8 adv)", -1, "2 * 1d2 + 1d8"),
        ("1d8 + (let r = 1d3 in r + r)", 1, "(1d8 adv) + 2 * 1d3"),
        ("let r = 1d8 in 9 - r", 1, "1d8"),
        ("if(health > 0, 1d8, let r = 1d4 in r + r)", 1, "1d8 adv"),
        ("2d{0,0,9}", 1, "2d{0,0,9} adv"),
        ("2d8min3", -1, "2d8min3 dis"),
        ("4 + 4d4cs=4cf=1", 2, "4 + 4d4cs=4cf=1"),
    ],
)
def test_advantage_from_a_condition_takes_the_same_dice_as_the_odds_do(text, advantage, same):
    expected = odds_of(folded(same))
    same_odds(exact(with_advantage(folded(text.replace("health", "1")), advantage)), expected)
    game = case_game(
        hero={"skills": ["roll", "knack"], "priority": ["roll"]},
        foe={"health": 1_000_000, "defense": 1_000_000},
        skills={"roll": {"seconds": 3, "effects": [{"damage": text, "times": 100}]}, "knack": {"passive": "keen"}},
        conditions={"keen": {"advantage": {"damage": advantage}}},
        rules={"max_rounds": 15},
    )
    rolls = [row["roll"] for row in events(sim.replay(game, "hero", "foe", distance=5), "damage")]
    fits(dict(zip(*np.unique(rolls, return_counts=True), strict=True)), {k: float(v) for k, v in expected.items()})


@pytest.mark.parametrize(
    "text",
    [
        *("1d20 + 1d4 + 2d6 adv 2", "10d10!cs>=8cf=1", "4d{0,1,5}kh3", "8d6ro=1min2", "{1d8, 1d6, 1d4}kh2"),
        "let roll = 1d20 in if(roll == 20, 2d8, 1d8) / 2",
    ],
)
def test_such_dice_are_sampled_by_compiled_code(text):
    assert formula_program(folded(text), False)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("{1d6!, 500}kl1", 1, 500),
        ("{1d6!, 500}kh1", 500, None),
        ("max(1d6!, 500)", 500, None),
        ("{1d6!, 1d6!, 500}dl1dh1", 1, None),
        ("{1d6!, 400, 500}kl2", 401, 900),
        ("{1d6!, 1d6!, 1d6}cs>=500", 0, 2),
        ("{1d6!, 1d6!, 1d6}kl2cs>=500cf=1", -2, 1),
        ("min(2d6! adv, 500) + min(1d6!, 600)", 3, 1100),
        ("max(-500, 3 - 1d6!)", -500, 2),
        ("1d6! / 1000", 0, None),
        ("1000 / 1d6!", 0, 1000),
        ("1d6! * 0", 0, 0),
        ("abs(1d6! - 500)", 0, None),
        ("abs(1d6! - 6)", 1, None),
        ("1d6! - 1d6!", None, None),
        ("if((1d6!) > 500, 1000, 1d4)", 1, 1000),
        ("if(1d6 > 6, 1d6!, 1d4)", 1, 4),
        ("if((1d6!) == 6, 1d6!, 1d4)", 1, 4),
        ("if(min(1d6!, 500) == 301, 9, 1)", 1, 9),
        ("(1d6!)d6kh2", 1, 12),
        ("1d(1d6!)", 1, None),
        ("1d(min(1d6!, 500))", 1, 500),
        ("2d6!kh0 + 1d2", 1, 2),
        ("2d6!max500", 2, 1000),
        ("1d6!min500", 500, None),
        ("1d{-1,1,2}!==-1", None, 2),
        ("1d{0,1,2}!==0", 1, 2),
        ("2d6!1cs=6cf=1", None, 2),
        ("let x = 1d6! in x - x", 0, 0),
        ("let x = 1d6! in if(x > 500, 500, x)", 1, 500),
        ("let x = 1d6! in if(x / 2 > 300, 0, x)", 0, 601),
        ("let x = 1d6! in if(x == 1, 0, x)", 0, None),
        ("let x = 1d6! in 3d6cs>x", 0, 3),
        ("400d{0,0,0,0,0,0,0,0,0,2} adv", 0, 800),
    ],
)
def test_the_ends_are_right_however_unlikely(text, low, high):
    (row,) = sim.odds(text).rows("summary")
    assert (row["min"], row["max"], row["method"]) == (low, high, "exact")


def test_a_replay_shows_rerolls_and_explosions():
    game = case_game(weapons={"club": {"damage": "4d2ro=1! + 1dF + 2d{7,-1} + 4d3min3"}}, rules={"max_rounds": 3})
    texts = " ".join(row["text"] for row in events(sim.replay(game, "hero", "foe", distance=5), "damage"))
    assert all(sign in texts for sign in ("1↻", "2+", "1dF [", "2d{−1,7} [", "1 as 3"))


@st.composite
def pools(draw):
    """Dice as text, and as icepool builds them."""
    count, sides = draw(st.integers(1, 6)), draw(st.integers(2, 12))
    text, die = f"{count}d{sides}", icepool.d(sides)
    face = draw(st.integers(1, sides - 1))
    if own := draw(st.booleans()):
        faces = [*draw(st.lists(st.integers(-4, sides), max_size=6)), sides]
        text, die = f"{count}d{{{','.join(map(str, faces))}}}", icepool.Die(faces)
    reroll = draw(st.sampled_from(["", "", "ro", "rr"]))
    if reroll:
        text, die = f"{text}{reroll}<={face}", die.reroll(range(-4, face + 1), depth=1 if reroll == "ro" else "inf")
    if not (reroll or own) and sides > 3 and count < 4 and draw(st.booleans()):
        text, die = f"{text}!", die.explode(depth=22)
    if limit := draw(st.sampled_from(["", "", "min", "max"])):
        at = draw(st.integers(1, sides))
        text, die = f"{text}{limit}{at}", die.clip(at, None) if limit == "min" else die.clip(None, at)
    ending, some = draw(st.sampled_from(["", "kh", "kl", "dl", "dh", "cs", "cf"])), draw(st.integers(1, count))
    if ending == "cf" and "!" not in text:
        return f"{text}cs>{face}cf<=1", count @ die.map(lambda shown: (shown > face) - (shown <= 1))
    if ending == "cs" and "!" not in text:
        return f"{text}cs>{face}", count @ (die > face).if_else(1, 0)
    kept = {"kh": slice(count - some, None), "kl": slice(some), "dl": slice(some, None), "dh": slice(count - some)}
    if ending in kept:
        return f"{text}{ending}{some}", die.pool(count)[kept[ending]].sum() if range(count)[
            kept[ending]
        ] else icepool.Die([0])
    return text, count @ die


def joined(parts):
    (left, one), (right, other), sign = parts
    if sign in ("min", "max"):
        return f"{sign}({left}, {right})", (icepool.lowest if sign == "min" else icepool.highest)(one, other)
    if sign == "kh":
        return f"{{{left}, {right}, 1d8}}kh2", icepool.Pool([one, other, icepool.d8]).highest(2).sum()
    if sign == "let":
        return f"(let x = {left} in if(x > 4, x + x, ({right}) - x))", one.map(lambda x: 2 * x if x > 4 else other - x)
    results = {"+": lambda: one + other, "-": lambda: one - other, ">=": lambda: (one >= other).if_else(1, 0)}
    return f"(({left}) {sign} ({right}))", results[sign]()


EXPRESSIONS = st.recursive(
    pools() | st.integers(0, 9).map(lambda n: (str(n), icepool.Die([n]))),
    lambda inner: st.tuples(inner, inner, st.sampled_from(["+", "-", ">=", "min", "max", "kh", "let"])).map(joined),
    max_leaves=3,
)


@settings(max_examples=150)
@given(EXPRESSIONS)
def test_generated_expressions_agree_with_icepool(example):
    text, die = example
    same_odds(exact(folded(text)), dict(zip(die.outcomes(), map(float, die.probabilities()), strict=True)))


@pytest.mark.parametrize(
    "text",
    [
        *("10d10 adv 4", "100d20kh50", "30d6kh25", "30d6kl4", "12d12dl3dh4", "7d97 dis 9", "300d6"),
        *("5d4 + 4d8 + 3d20 adv 5", "200d10!cs>=8cf=1", "3d20!>=3", "40d{0,0,1,2}kh30", "2d2000min500 + 1d6 adv"),
    ],
)
def test_the_sampler_agrees_on_large_pools(text):
    fits(Sampler(folded(text), False).count(3, 0, 200_000), dict(exact(folded(text)).items()))


@pytest.mark.parametrize(
    ("sides", "rolls"), [(3, 10**6), (7, 10**6), (993, 4 * 10**7), (1001, 10**6), (43_691, 2 * 10**6)]
)
def test_dice_are_even_for_any_number_of_sides(sides, rolls):
    """65,536 is 65 × 993 + 991, so without rejection two faces of a d993 would be 1.5% short."""
    counts = Sampler(folded(f"d{sides}"), False).count(5, 0, rolls)
    fits(counts, dict.fromkeys(range(1, sides + 1), 1 / sides))
    if sides == 993:
        short = np.flatnonzero(np.bincount(np.arange(65_536) * sides >> 16) == 65)
        assert counts.chances[short].mean() == pytest.approx(rolls / sides, rel=0.01)


def test_a_thousand_dice_keep_their_extremes():
    (row,) = sim.odds("1000d6").rows("summary")
    assert (row["min"], row["max"], row["method"]) == (1000, 6000, "exact")
    assert (row["mean"], row["sd"]) == pytest.approx((3500, (1000 * 35 / 12) ** 0.5))


def test_an_explosion_loses_less_than_it_says():
    assert 1 - exact(folded("20d6!>=4")).chances.sum() < 1e-12


PIECES = [
    *"0123d+-*/(){},!<>= %",
    "d6",
    "d20",
    "dF",
    "kh",
    "kl",
    "dl",
    "ro",
    "rr",
    "cs",
    "cf",
    "min",
    "d{0,1}",
    "let x=",
    " in ",
    " adv ",
    " dis ",
    "max(",
    "if(",
    "x",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
@pytest.mark.slow
def test_any_text_gives_an_answer_or_an_input_error(text):
    try:
        result = sim.odds(text)
    except sim.InputError as error:
        assert str(error)
    else:
        assert sum(row["probability"] for row in result.rows("distribution")) == pytest.approx(1)
        assert result.to_text()
