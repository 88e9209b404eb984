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
from sim.formulas.exact import exact
from sim.formulas.folding import fold
from sim.formulas.parsing import parse
from sim.formulas.sampling import Sampler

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
    figures = {"mean": result.rows("summary")[0]["mean"]}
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
    if "!" not in text.replace("!=", ""):
        assert found.values.tolist() == sorted(expected)
    fits(Sampler(folded(text), pooled).count(7, 0, 100_000), dict(found.items()))


@pytest.mark.parametrize("text", SMALL)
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


@pytest.mark.parametrize("damage", ["8d4kh2", "(stamina / 5)d4kh2", "(stamina / 4)d6!cs>=3"])
def test_the_tactical_agent_sees_what_such_dice_are_worth(damage):
    skills = {"roll": {"stamina": 0, "seconds": 1, "effects": [{"damage": damage}]}}
    for club, uses in (("6", 3), ("10", 0)):
        game = case_game(
            hero={"skills": ["roll"]},
            skills=skills | {"push": {"uses": 0}},
            weapons={"club": {"damage": club, "stamina": 0}},
        )
        rows = sim.fight(game, "hero", "foe", distance=5, fights=3, agent="tactical,scripted").rows("skills")
        assert next(row["uses"] for row in rows if row["skill"] == "roll") == uses


def test_a_replay_shows_rerolls_and_explosions():
    game = case_game(weapons={"club": {"damage": "4d2ro=1! + 1dF"}}, rules={"max_rounds": 3})
    texts = " ".join(row["text"] for row in events(sim.replay(game, "hero", "foe", distance=5), "damage"))
    assert all(sign in texts for sign in ("1↻", "2+", "1dF ["))


@st.composite
def pools(draw):
    """Dice as text, and as icepool builds them."""
    count, sides = draw(st.integers(1, 6)), draw(st.integers(2, 12))
    text, die = f"{count}d{sides}", icepool.d(sides)
    face = draw(st.integers(1, sides - 1))
    reroll = draw(st.sampled_from(["", "", "ro", "rr"]))
    if reroll:
        text, die = f"{text}{reroll}<={face}", die.reroll(range(1, face + 1), depth=1 if reroll == "ro" else "inf")
    if not reroll and sides > 3 and count < 4 and draw(st.booleans()):
        text, die = f"{text}!", die.explode(depth=22)
    ending, some = draw(st.sampled_from(["", "kh", "kl", "dl", "dh", "cs"])), draw(st.integers(1, count))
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
    results = {"+": lambda: one + other, "-": lambda: one - other, ">=": lambda: (one >= other).if_else(1, 0)}
    return f"(({left}) {sign} ({right}))", results[sign]()


EXPRESSIONS = st.recursive(
    pools() | st.integers(0, 9).map(lambda n: (str(n), icepool.Die([n]))),
    lambda inner: st.tuples(inner, inner, st.sampled_from(["+", "-", ">=", "min", "max", "kh"])).map(joined),
    max_leaves=3,
)


@settings(max_examples=150)
@given(EXPRESSIONS)
def test_generated_expressions_agree_with_icepool(example):
    text, die = example
    same_odds(exact(folded(text)), dict(zip(die.outcomes(), map(float, die.probabilities()), strict=True)))


@pytest.mark.parametrize(
    "text", ["10d10 adv 4", "100d20kh50", "30d6kh25", "30d6kl4", "12d12dl3dh4", "7d97 dis 9", "300d6"]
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
    " adv ",
    " dis ",
    "max(",
    "if(",
    "x",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
def test_any_text_gives_an_answer_or_an_input_error(text):
    try:
        result = sim.odds(text)
    except sim.InputError as error:
        assert str(error)
    else:
        assert sum(row["probability"] for row in result.rows("distribution")) == pytest.approx(1)
        assert result.to_text()
