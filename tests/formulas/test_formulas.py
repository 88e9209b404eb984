"""The parser, and the engine's evaluator against the exact odds and Python's own arithmetic."""

from statistics import fmean, pstdev

import pytest
from helpers import case_game, figure
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.formulas.folding import fold
from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import FormulaError, Number

OFFSET = 5000


def rolled(formula, fights, **options):
    """The formula's mean, as damage to a foe whose negative defense keeps it positive."""
    game = case_game(
        hero={"skills": ["roll"], "priority": ["roll"], "strength": 7},
        foe={"health": 100_000, "defense": -OFFSET},
        skills={"roll": {"uses": 1, "effects": [{"damage": formula, **options}]}},
    )
    return figure(sim.fight(game, "hero", "foe", distance=5, fights=fights), "hero.damage_dealt") - OFFSET


@pytest.mark.parametrize(
    ("formula", "advantage", "same"),
    [
        ("2d6 adv + 1", -1, "2d6 + 1"),
        ("3d6 adv 2", 1, "3d6 adv 3"),
        ("1d6 - 1d4", 1, "(1d6 adv) - 1d4"),
        ("2 * 1d4 + 1d6", 1, "2 * 1d4 + (1d6 adv)"),
        ("if(health > 0, 2d6, 1d4)", 1, "2d6 adv"),
        ("(bonus(strength))d(target.strength)", -2, "2d5 dis 2"),
        ("2d6!", 1, "2d6! adv"),
        ("4d6kh3", 1, "4d6kh3"),
    ],
)
def test_an_effects_advantage_takes_the_added_dice(formula, advantage, same):
    assert rolled(formula, 200_000, advantage=advantage) == pytest.approx(
        sim.odds(same).rows("summary")[0]["mean"], abs=0.04
    )


def test_a_die_of_many_sides_is_even():
    faces = range(1, 1001)
    assert rolled("d1000", 200_000) == pytest.approx(fmean(faces), abs=4 * pstdev(faces) / 200_000**0.5)


def _joined(parts):
    (left, a), (right, b), sign = parts
    if sign in ("min", "max"):
        return f"{sign}({left}, {right})", {"min": min, "max": max}[sign](a, b)
    if sign == "if":
        return f"if({left}, {right}, 3)", b if a else 3
    if sign in ("/", "ceil"):
        b, right = (b, right) if b else (2, "2")
        return (f"({left} / {right})", a // b) if sign == "/" else (f"(-(-{left} / {right}))", -(-a // b))
    values = {"+": a + b, "-": a - b, "<": a < b, ">=": a >= b, "==": a == b, "!=": a != b}
    values |= {"and": bool(a and b), "or": bool(a or b)}
    return f"({left} {sign} {right})", int(values[sign])


# Health and stamina are read during the fight, and the rest is folded before it.
NAMES = [
    ("stamina", 40),
    ("round", 1),
    ("distance", 5),
    ("strength", 7),
    ("target.stamina", 40),
    ("health_percent", 100),
]
SIGNS = ["+", "-", "/", "ceil", "min", "max", "if", "<", ">=", "==", "!=", "and", "or"]
ARITHMETIC = st.recursive(
    st.sampled_from(NAMES) | st.integers(-9, 9).map(lambda n: (f"({n})", n)),
    lambda inner: (
        st.tuples(inner, inner, st.sampled_from(SIGNS)).map(_joined)
        | inner.map(lambda part: (f"abs({part[0]})", abs(part[1])))
    ),
    max_leaves=10,
)


@settings(max_examples=120)
@given(ARITHMETIC)
@pytest.mark.slow
def test_the_engine_agrees_with_python(example):
    text, value = example
    assert rolled(text, 1) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 8 - 2 + 8", 16),
        ("7 / 2 * 2", 6),
        ("-7 / 2", -4),
        ("ceil(7 / 2) + 7 / 2", 7),
        ("ceil(floor(7 / 2) / 2)", 2),
        ("3 × 4 − 1", 11),
        ("not 0 and 2 > 1", 1),
        ("MAX(1, 5, 3)", 5),
        ("0d6", 0),
        ("let a = 2 in let b = a + 1 in let a = 10 in a * b", 30),
        ("1 + (LET a=2 IN a) * 3", 7),
    ],
)
def test_constants_fold(text, value):
    assert fold(parse(text), lambda name: name) == Number(value)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("let + in * cf", "2 + 3 * 4"),
        ("let d6 adv in", "2d6 adv 3"),
        ("6d6kh cf + 3d6 adv max2", "6d6kh4 + 3d6 adv 1"),
        ("let let = 1d6 in let * in", "3 * 1d6"),
        ("let cf = 1d4 in 2 * cf", "2 * 1d4"),
        ("2d{let, in}min(in)", "6"),
        ("dFmax0 + 1", "8"),
        ("dFmin0", "1d{0,0,1}"),
        ("dFmin0max0 + dFmin(1)", "1"),
        ("dFmin0 adv + 2", "1d{2,2,3} adv"),
        ("dFmin0cs=0", "1d{0,1,1}"),
    ],
)
def test_a_games_own_words_keep_their_meaning(text, same, tmp_path):
    game = tmp_path / "game.toml"
    game.write_text("format = 1\n[constants]\nlet = 2\nin = 3\ncf = 4\nmax2 = 1\ndfmax0 = 7\n")
    one, other = (
        {row["value"]: row["probability"] for row in sim.odds(each, game=game).rows("distribution")}
        for each in (text, same)
    )
    assert one == pytest.approx(other)


def test_a_rule_does_not_capture_the_named_roll_of_a_formula_that_calls_it():
    game = case_game(rules={"check": "1d20", "bonus": "let r = stat / 2 + 1 in 10 * r + stat"})
    (row,) = sim.odds("let r = 2 * 1d2 in bonus(r)", game=game).rows("summary")
    assert (row["min"], row["max"]) == (22, 34)


def test_a_check_can_read_its_die_twice_in_a_fight_and_in_a_challenge():
    """Only a 20 passes, and advantage is the better of two d20s."""
    check = "let roll = 1d20 in if(roll == 20, 100, roll)"
    effect = {"check": "mind", "against": "50", "advantage": "1", "success": [{"damage": "1"}]}
    game = case_game(
        rules={"check": check, "skill_check": check},
        hero={"skills": ["roll"], "priority": ["roll"]},
        skills={"roll": {"uses": 1, "effects": [effect]}},
        challenges={"gap": {"check": "jump", "across": 50, "advantage": 1}},
    )
    fights = sim.fight(game, "hero", "foe", distance=5, fights=100_000)
    assert figure(fights, "hero.damage_dealt") == pytest.approx(39 / 400, abs=0.004)
    assert sim.challenge(game, "gap", "hero").rows("characters")[0]["success"] == pytest.approx(39 / 400)


def test_ceil_rounds_up_during_a_fight():
    assert rolled("ceil(stamina / 3) + ceil(-stamina / 7) + stamina * 2", 1) == 14 - 5 + 80


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("strength * 1.5", r"\* 3 / 2"),
        ("__import__('os').getcwd()", "no function '__import__'"),
        ("maxx(1, 2)", "no function 'maxx'. Did you mean 'max'"),
        ("target.bonsu()", "no function 'bonsu'. Did you mean 'bonus'"),
        ("bonus(1, 2)", "takes 1 value"),
        ("1 < 2 < 3", "and"),
        ("level = 3", "=="),
        ("(1d6", "expected '\\)'"),
        ("", "empty"),
        ("99999999999", "limit"),
        ("1+" * 300 + "1", "parts"),
        ("(" * 190 + "1" + ")" * 190, "nested"),
    ],
)
def test_a_bad_formula_gets_a_hint(text, hint):
    with pytest.raises(FormulaError, match=hint):
        parse(text)


@settings(max_examples=400)
@given(st.text("0123456789d+-*/()., <=>!%advismnxhf_²é", max_size=30) | st.text(max_size=10))
@pytest.mark.slow
def test_any_text_parses_or_is_refused(text):
    try:
        assert parse(text) is not None
    except FormulaError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        ("1 / (stamina - 40)", "divides by zero"),
        ("(30 - stamina)d6", "negative"),
        ("(health * 2)d6", "limit of 1,000"),
        ("2d6min(stamina)max5", "min is above its max"),
    ],
)
def test_a_fault_during_a_fight_names_the_formula(formula, problem):
    with pytest.raises(sim.InputError, match=f"skills.roll.effects.0.damage: in fight .* {problem}"):
        rolled(formula, 10)
