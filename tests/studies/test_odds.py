"""`odds` and `table`, as a designer meets them."""

import csv
import io
import json
import subprocess
import sys
from itertools import product

import pytest
from helpers import CASES, case_game, figure, starter
from openpyxl import load_workbook

import sim
from sim.cli.main import main
from sim.formulas.exact.calculator import exact_with_open_ends


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mean(text, **options):
    return sim.odds(text, **options).rows("summary")[0]["mean"]


def cell(result, name, column, **keys):
    (row,) = (row for row in result.rows(name) if all(row[key] == value for key, value in keys.items()))
    return row[column]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2 D 6 × 2 − 1", "2d6*2-1"),
        ("4D6 KH 3", "4d6kh3"),
        ("4d6d1", "4d6kh3"),
        ("5d6DL1DH1", "5d6dl1dh1"),
        ("2d20k", "2d20kh1"),
        ("3d6adv2", "3d6 adv 2"),
        ("2d6 ro ≤ 2", "2d6ro<3"),
        ("4 dF", "4d3 - 8"),
        ("D%", "1d100"),
        ("1d6!!", "1d6!"),
        ("1d6 !>=6", "1d6!==6"),
        ("1d6 != 6", "1d6 < 6"),
        ("1d6\N{NO-BREAK SPACE}+\N{FULLWIDTH DIGIT TWO}", "1d6+2"),
    ],
)
def test_it_reads_what_people_type(typed, clean):
    assert mean(typed) == pytest.approx(mean(clean))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("output [highest 3 of 4d6]", "AnyDice.* Write 4d6kh3$"),
        ('output [explode d6] + 2 named "x"', r"Write d6! \+ 2$"),
        ("output [count {5,6} in 6d6]", "6d6cs>=5"),
        ("2d6r1", r"ro for once.* rr"),
        ("1d6! >= 4", r"1d10!>=9.*\(1d10!\) >= 9"),
        ("1d6!=3", "either of two"),
        ("1d6x", r"\* for one, and ! for the other"),
        ("1d20 advantage", "written 'adv'"),
        ("4d6kh3ro=1", "in this order"),
        ("{4d6}kh3", "group of one"),
        ("4d6kh3 adv", "all kept, counted"),
        ("6d6cs", "which faces"),
        ("1d6!>0", "never ends"),
        ("1d6rr>=1", "never ends"),
        ("1d6rr<6!", "never ends"),
        ("1d1000!>1", "limit of 99%"),
        ("10 / (1d6 - 3)", "divide by zero"),
        ("(1d4 - 2)d6", "-1 dice"),
        ("1d0", "0 sides"),
        ("1001d6", "limit of 1,000"),
        ("1d6 adv 101", "limit of 100"),
        ("1d1000000 * 1d2 * 1000", "limit of 1,000,000,000"),
        ("1d6 + strength", "--for strength=5"),
        ("nd6", r"\(n\)d6"),
        ("1d6²", "expected"),
        ("3d{}", "no faces"),
        ("d{0..9}", "one by one"),
        ("d{1, 1d4}", "numbers or constants"),
        ("d{0, 1000001}", "limit of 1,000,000"),
        ("d{" + "1," * 100 + "1}", "limit of 100"),
        ("d{1,2}!=2", "either of two"),
        ("d{3,3}!", "never ends"),
        ("2d{0,1}cs>=2", "no face of 2"),
        ("3d6min5max2", "Swap min and max"),
        ("3d6min", "takes one number"),
        ("3d6min2min3", "takes one number"),
        ("3d6min(1d4)", "name the roll first"),
        ("4d6kh3min2", "in this order"),
        ("4d6min2!", "in this order"),
        ("(2d6 + 1)min4", r"max\(8d6, 20\)"),
        ("4d6!max8cs>=5", "Leave one out"),
        ("5d10cf<=1", "follows 'cs'"),
        ("5d10cs>=8cf", "which faces"),
        ("5d10cs>=8cf<=1 adv", "all kept, counted"),
        ("let r = 1d20", "needs 'in'"),
        ("let r 1d20 in r", "needs one '='"),
        ("let d20 = 1d20 in 3", "no other meaning"),
        ("let a = 1d6, b = 1d6 in a + b", "names one roll"),
        ("let r = 1d20 in r + 5 adv", "let r = 1d20 adv in"),
        ("let r = 1d20 in r >= 15 adv", "by the dice"),
        ("(let r = 1d20 in 21 - r) adv", "subtracted"),
        ("(let r = 1d6 in r) + r", "'r' is unknown"),
        ("let r = 1d6 in 6 / (r - 1)", "divide by zero"),
        ("let r = 1d6 in 3d6kh(r - 2)", "-1 dice"),
        ("clamp(1d6, 2)", "no function 'clamp'"),
    ],
)
def test_it_refuses_with_a_hint(text, hint):
    with pytest.raises(sim.InputError, match=hint):
        sim.odds(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1d20 + 1d4 adv", "the lowest of all the dice, whichever kind, is rolled again"),
        ("(1d20 adv) + 1d4", "the die is rolled once more, and the highest counts) plus one 4-sided die"),
        ("3d6 adv 2 dis 3", "1 disadvantage: the highest die"),
        ("2d6 adv 3", "in passes of at most 2"),
        ("2d6ro<3", "rerolling 2 or less once"),
        ("5d6dl1dh1", "dropping the lowest, then dropping the highest"),
        ("6d10!cs>7", "rolling another on each 10, counting the throws that show 8 or more"),
        ("3d{1,-2,0}", "three dice with the faces 1, −2 and 0"),
        ("2d6!max9min2", "each die, with all that it adds, counting as at least 2 and at most 9"),
        ("5d10cs>=8cf<=1", "counting the dice that show 8 or more, less the dice that show 1 or less"),
        ("let r = d6 in r * r > 9", "whether (r times r) is more than 9, where r is a single roll of one 6-sided die"),
        ("(let r = d6 in r + r) adv", "where r is a single roll of (one 6-sided die, with 1 advantage"),
        ("d20 + 5 >= 15", "whether one 20-sided die plus 5 is at least 15"),
    ],
)
def test_it_echoes_in_plain_english(text, words):
    assert words in sim.odds(text).to_text().replace("\n", " ")


def test_summary_and_distribution_by_hand():
    result = sim.odds("2d6", "1d6!")
    two, exploding = result.rows("summary")
    assert [two[key] for key in ("min", "p5", "p25", "median", "p75", "p95", "max")] == [2, 3, 5, 7, 9, 11, 12]
    assert (two["mean"], two["sd"]) == pytest.approx((7, (35 / 6) ** 0.5))
    assert (exploding["min"], exploding["max"]) == (1, None)
    ten = [
        cell(result, "distribution", key, expression="2d6", value=10) for key in ("probability", "at_least", "at_most")
    ]
    assert ten == pytest.approx([3 / 36, 6 / 36, 33 / 36])
    assert {row["method"] for name in ("summary", "distribution") for row in result.rows(name)} == {"exact"}


@pytest.mark.parametrize(
    ("text", "axes", "verdict", "offer"),
    [
        ("10d10>=7", None, "fail", "10d10cs>=7"),
        ("7 < 10d10", None, "fail", "10d10cs>7"),
        ("10d10 <= 3", None, "pass", "10d10cs<=3"),
        ("5d6 == 1", None, "pass", "5d6cs=1"),
        ("3d6 > 18", None, "pass", "3d6cs>=6"),
        ("(8d10ro=1!) >= 8", None, "fail", "8d10ro==1!cs>=8"),
        ("if(3d6 + 4d{1,9}kh3 >= 5, 1, 2)", None, "fail", "3d6cs>=5 + 4d{1,9}kh3cs>=5"),
        ("(n)d10 >= 7", "n=5..8", "fail", "7d10cs>=7"),
    ],
)
def test_a_test_of_a_total_that_is_certain_offers_to_count_successes(text, axes, verdict, offer):
    (note,) = sim.odds(text, for_=axes).meta["notes"]
    assert f"can never {verdict}." in note
    assert note.endswith(f"write {offer}.")
    assert sim.odds(offer).rows("summary")[0]["sd"] > 0


@pytest.mark.parametrize(("text", "axes"), [("3d6 >= 4", None), ("d20 >= 1", None), ("3d6 >= dc", "dc=10..20")])
def test_an_ordinary_test_gets_no_such_offer(text, axes):
    assert sim.odds(text, for_=axes).meta["notes"] == []


@pytest.mark.parametrize(("text", "never"), [("2d6!>10", "explodes"), ("2d6ro<1", "is rolled"), ("6d6cs>6", "counts")])
def test_a_modifier_that_fits_no_face_is_pointed_out(text, never):
    assert f"so it never {never}" in sim.odds(text).meta["notes"][0]
    assert f"so it never {never}" in " ".join(
        sim.fight(case_game(weapons={"sword": {"damage": text}}), "soldier", "raider", fights=1).meta["notes"]
    )
    assert sim.odds("2d6ro<2cs>5").meta["notes"] == []


def test_a_games_table_and_lint_offer_it_too():
    game = case_game(
        tables={"pool": {"formula": "(n)d10 >= 7", "for": ["n=8..9"]}}, weapons={"club": {"damage": "10d10 >= 7"}}
    )
    assert "8d10cs>=7" in sim.table(game, "pool").to_text()
    assert "10d10cs>=7" in sim.lint(game).to_text()


def test_two_axes_give_a_grid():
    result = sim.odds("1d20 + bonus >= dc", for_=["bonus=-1..2", "dc=10..20:5"])
    for bonus, dc in product(range(-1, 3), (10, 15, 20)):
        assert cell(result, "grid", f"dc {dc}", bonus=bonus) == pytest.approx((21 + bonus - dc) / 20)
        assert cell(result, "summary", "chance", bonus=bonus, dc=dc) == pytest.approx((21 + bonus - dc) / 20)


def test_an_axis_can_stand_anywhere():
    rows = sim.odds("(n)d6kh k + bonus(strength)", for_={"n": [3, 4], "k": 3, "strength": 7}).rows("summary")
    assert [row["mean"] for row in rows] == pytest.approx([12.5, 15869 / 1296 + 2])


@pytest.mark.parametrize(
    ("axes", "hint"),
    [
        ("k", "cannot read"),
        ("j=1..2", "'k' is unknown"),
        (["k=1", "j=1..2"], "no expression uses j"),
        ("k=1..99999", "limit"),
    ],
)
def test_bad_axes(axes, hint):
    with pytest.raises(sim.InputError, match=hint):
        sim.odds("3d6 adv k", for_=axes)


def test_the_game_in_the_folder_sets_the_kind_of_advantage(tmp_path):
    (tmp_path / "game.toml").write_text('[rules]\nadvantage = "pooled"')
    assert mean("3d6 adv 2") == pytest.approx(mean("5d6kh3"))
    assert "game.toml" in sim.odds("3d6 adv 2").to_text()


def test_samples_are_labelled_checked_and_the_same_for_any_workers():
    one, many = (sim.odds("3d6 adv 2", "2d6!", samples="5e6", workers=workers) for workers in (1, 3))
    assert one.rows("distribution") == many.rows("distribution")
    assert one.rows("distribution") != sim.odds("3d6 adv 2", "2d6!", samples="5e6", seed=2).rows("distribution")
    row = one.rows("summary")[0]
    assert (row["method"], row["samples"]) == ("sampled", 5_000_000)
    assert row["mean"] != row["exact_mean"] == pytest.approx(17017 / 1296)
    assert row["mean_high"] - row["mean_low"] == pytest.approx(2 * 1.96 * row["sd"] / 5e6**0.5, rel=1e-3)
    assert "rolls agree with the exact odds" in one.meta["findings"][-1]


def test_the_check_of_the_samples_can_fail(monkeypatch):
    monkeypatch.setattr("sim.simulation.dice.exact_with_open_ends", lambda node, _: exact_with_open_ends(node, True))
    assert "DO NOT agree" in sim.odds("3d6 adv 2", samples=100_000).meta["findings"][-1]


def test_what_is_out_of_reach_is_sampled_and_says_so():
    result = sim.odds("1000d1000")
    (row,) = result.rows("summary")
    assert row["method"] == "sampled"
    assert row["mean"] == pytest.approx(500_500, abs=row["mean_high"] - row["mean_low"])
    assert "out of reach" in result.meta["notes"][0]


def test_exact_odds_load_neither_numba_nor_pandas():
    code = "import sys; from sim.cli.main import main; main(['odds', '3d6 adv 2'])"
    code += "; print({'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("set()\n")


@pytest.mark.parametrize(
    "line",
    [
        ["-1d6", "2d6!"],
        ["3d6 adv k", "--for", "k=0..9"],
        ["d20 >= k", "--for", "k=5..9"],
        ["d20 + k >= j", "--for", "k=0,1", "--for", "j=5,9"],
        ["200d20", "--samples", "999"],
    ],
)
def test_every_shape_of_odds_prints_and_saves(line, capsys, tmp_path):
    assert main(["odds", *line, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"]["summary"]
    for ending in ("png", "html", "xlsx", "md", "csv"):
        assert main(["odds", *line, "--out", f"a.{ending}"]) == 0
        assert (tmp_path / f"a.{ending}").stat().st_size > 20


def test_checks_and_clashes_by_arithmetic():
    result = sim.table(CASES, "checks", "clashes")
    assert cell(result, "checks", "DC 15", stat=8) == pytest.approx(9 / 20)
    assert cell(result, "checks_by_advantage", "DC 15", advantage=2) == pytest.approx(1 - 0.7**3)
    assert cell(result, "checks_by_advantage", "DC 15", advantage=-1) == pytest.approx(0.3**2)
    assert cell(result, "checks_by_morale", "DC 15", morale=-3) == pytest.approx(3 / 20)
    assert cell(result, "clashes", "against 5", stat=8) == pytest.approx(247 / 400)
    for tie, chance in (("succeeds", 210 / 400), ("reroll", 0.5)):
        assert cell(
            sim.table(CASES, "clashes", set={"rules.clash_tie": tie}), "clashes", "against 5", stat=5
        ) == pytest.approx(chance)


def test_tables_follow_tweaks():
    result = sim.table(
        CASES, "checks", "advantage", for_="dc=11", set={"rules.check": "3d6 + stat - 5", "rules.advantage": "pooled"}
    )
    assert cell(result, "checks", "DC 11", stat=5) == pytest.approx(0.5)
    assert cell(result, "advantage", "adv 2", pool="3d6") == pytest.approx(mean("5d6kh3") - 10.5)


def test_damage_by_arithmetic():
    result = sim.table(CASES, "damage", for_=["defense=-2,2,7,20", "health=35"])
    assert [cell(result, "damage", f"def {n}", weapon="pick") for n in (-2, 2, 7, 20)] == [12, 10, 6, 0]
    assert [cell(result, "hits_to_kill", f"def {n}", weapon="pick") for n in (-2, 2, 7, 20)] == [3, 4, 6, None]
    assert cell(result, "damage_by_penetration", "def 7", weapon="pick", added_penetration=3) == 9
    assert cell(result, "damage", "def 2", weapon="sword") == pytest.approx(21 / 8)


def test_hits_to_kill_agree_with_fights():
    game = case_game(hero={"weapons": ["sword"]}, foe={"health": 40, "defense": 3}, rules={"max_rounds": 100})
    swings = figure(sim.fight(game, "hero", "foe", distance=5, fights=50_000), "hero.attack.uses")
    assert cell(sim.table(game, "damage"), "hits_to_kill", "def 3", weapon="sword") == pytest.approx(swings, abs=0.08)


def test_push_and_throw_by_arithmetic():
    result = sim.table(CASES, "push", "throw")
    assert cell(result, "push", "against 6", strength=8) == pytest.approx(13 / 20)
    assert cell(result, "push_topples", "against 6", strength=8) == pytest.approx(8 / 20)
    by_weight = [cell(result, "push_by_weight", f"{pounds} lb", strength=5) for pounds in (40, 80, 320, 640)]
    assert by_weight == pytest.approx([1 - 0.45**2, 0.55, 0.55, 0.55**2])
    assert cell(result, "throw", "15 ft", dexterity=7) == pytest.approx(0.4)
    assert [cell(result, "throw_damage", f"{pounds} lb", strength=6) for pounds in (10, 15)] == [8, None]


def test_initiative_agrees_with_fights():
    result = sim.table(CASES, "initiative")
    assert cell(result, "initiative", "1 v 1", surprised="the foes") == pytest.approx(0.66625)
    assert cell(result, "initiative", "6 v 6", surprised="nobody") == pytest.approx(0.5)
    first = sim.fight(CASES, "soldier:3", "raider:3", surprised="party", fights=100_000).rows("first")[0]["count"]
    assert cell(result, "initiative", "3 v 3", surprised="the party") == pytest.approx(first / 100_000, abs=0.005)


def test_levels_by_arithmetic():
    result = sim.table(starter(), "levels")
    assert cell(result, "health_by_level", "level 4", strength=7) == 30 + 4 * 12
    assert cell(result, "stamina_by_level", "level 10", dexterity=2) == 100
    assert cell(result, "weight_limits", "two_hand_limit", strength=8) == 26
    assert cell(result, "builds_by_level", "level 5", build="knight", figure="health") == 30 + 5 * 15


def test_near_certainty_never_prints_as_certain_in_any_form(tmp_path):
    game = case_game(tables={"rare": {"formula": "1d2500 > k", "for": ["k=0,1,2499,2500"]}})
    result = sim.table(game, "rare", digits=1)
    shown = ["100%", ">99.9%", "<0.1%", "0%"]
    assert [row[1] for row in csv.reader(io.StringIO(result.to_text("csv")))][1:] == shown
    assert all(text in result.to_text() for text in shown)
    assert "\\>99.9%" in result.to_text("md")
    assert "&gt;99.9%" in (result.save("a.html") and tmp_path / "a.html").read_text(encoding="utf-8")
    box = load_workbook(result.save("a.xlsx") and "a.xlsx").worksheets[0]["B3"]
    assert (box.value, box.number_format.split(";")[0]) == (pytest.approx(0.9996), '">99.9%"')
    assert "99.960%" in sim.table(game, "rare", digits=3).to_text()


@pytest.mark.parametrize(
    ("entry", "hint"),
    [
        ({"formula": "1d20 >= dc", "for": ["cd=1..3"]}, "tables.t.formula: 'dc' is unknown"),
        ({"formula": "1d20", "for": ["dc=1..3"]}, "does not use dc"),
        ({"formula": "1d20 >= dc", "for": ["dc=1-3"]}, "tables.t.for: cannot read"),
    ],
)
def test_a_bad_table_is_refused_on_loading(entry, hint):
    with pytest.raises(sim.InputError, match=hint):
        case_game(tables={"t": entry})


@pytest.mark.slow
def test_all_tables_save_in_every_form(tmp_path):
    result = sim.table(starter())
    assert "tables.smiting" in result
    for ending in ("png", "html", "xlsx", "md", "csv"):
        assert (result.save(f"a.{ending}") and tmp_path / f"a.{ending}").stat().st_size > 5000
    for name in result.contents:
        assert (result.save("b.svg", name) and tmp_path / "b.svg").read_text(encoding="utf-8").count("<path") > 5


@pytest.mark.slow
def test_the_report_has_a_page_of_probabilities(tmp_path):
    result = sim.report(CASES, fights=10)
    html = (tmp_path / "reports" / "probabilities.html").read_text(encoding="utf-8")
    assert "whoever starts a clash wins it 47.5%" in html
    assert html.count("<svg") == 3
    assert 'href="probabilities.html"' in (tmp_path / "reports" / "index.html").read_text(encoding="utf-8")
    assert len(result.rows("pages")) == 9


def tweaked(name, tweaks, **options):
    return sim.table(None, name, set=tweaks, **options)


def test_damage_tables_give_formulas_the_target_of_their_column():
    result = tweaked("damage", {"weapons.unarmed.damage": "1d4 + target.defense"})
    assert [cell(result, "damage", f"def {defense}", weapon="unarmed") for defense in (-2, 0, 8)] == [2.5] * 3
    result = tweaked("damage", {"weapons.unarmed.damage": "target.max_health / 4"}, for_="health=200")
    assert cell(result, "hits_to_kill", "def 0", weapon="unarmed") == 4
    result = tweaked("damage", {"weapons.unarmed.damage": "target.health / 2"})
    assert cell(result, "hits_to_kill", "def 0", weapon="unarmed") is None


def test_tables_follow_tweaks_to_attack_push_and_throw():
    result = tweaked("damage", {"skills.attack.effects": [{"damage": "weapon + 5", "penetration": 2}]})
    assert cell(result, "damage", "def 3", weapon="unarmed") == pytest.approx(2.5 + 5 - 1)
    check = {"check": "strength", "against": 15}
    for harm, mean in (({"damage": "1d4 - 3"}, 0.25), ({"damage": "1d4", "advantage": 1}, 50 / 16)):
        result = tweaked("throw", {"skills.throw.effects": [check | {"success": [harm]}]})
        assert cell(result, "throw_damage", "1 lb", strength=5) == pytest.approx(mean)
    result = tweaked("throw", {"skills.throw.effects": [check | {"success": [{"damage": "1d4", "times": 2}]}]})
    assert "throw_damage" not in result
    assert "has no table" in result.meta["notes"][-1]
    stumble = check | {"success": [{"push": 5}, {"apply": "toppled", "to": "self"}]}
    assert "push_topples" not in tweaked("push", {"skills.push.effects": [stumble]})
    with pytest.raises(sim.InputError, match="has no table"):
        tweaked("push", {"skills.push.effects": [stumble | {"if": "strength > 7"}]})


def test_a_chart_calls_a_certainty_certain():
    assert "chance of 100.0%" in sim.odds("d6 >= 1").chart().get_suptitle()


def test_a_sampled_table_is_reproduced_with_its_seed():
    game = case_game(tables={"big": {"formula": "d10000 * d10000 / 1000000 + k", "for": "k=1"}})
    result = sim.table(game, "big", seed=7)
    assert result.meta["reproduce"].count("--seed 7") == 1


def test_a_table_out_of_reach_leaves_the_others():
    result = tweaked("damage", {"rules.health": "200000"})
    assert "damage" in result
    assert "hits_to_kill" not in result


def test_the_far_tail_of_an_exploding_die_is_possible():
    rows = sim.odds("(1d6!) < 150", "(1d6!) >= 150", "(1d6!) >= 1", "min(1d6!, 200)", "3d6!kh0").rows("summary")
    assert 0 < rows[1]["chance"] < 1e-12 < rows[0]["chance"] < 1 == rows[2]["chance"]
    assert [row["max"] for row in rows[3:]] == [200, 0]
    result = tweaked("checks", {"rules.check": "1d6! + bonus(stat)"}, for_="dc=200")
    assert 0 < cell(result, "checks", "DC 200", stat=5) < 1e-12


def test_a_small_sample_claims_no_bound_that_it_lacks():
    text = sim.odds("d1000 + b >= 1000", for_="b=0..1", samples=3).to_text()
    assert "none seen" in text
    assert "<0.1%" not in text


def test_an_axis_named_like_a_column_keeps_its_values():
    assert [row["for_chance"] for row in sim.odds("d20 >= chance", for_="chance=5,10").rows("grid")] == [5, 10]


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        (["d20 >= 15 adv"], "d20 adv >= 15"),
        (["1d4d6"], "(1d4)d6"),
        (["output 1d4d6"], "Write (1d4)d6"),
        (["output 2d[explode d6]"], "Write 2d6!"),
        (["output 3d6 = 10"], "Write 3d6 == 10"),
        (["2d6!>=10"], "(2d6!) >= 10"),
        (["3d6 adv -1"], "3d6 dis 1"),
        (["/r 1d20+5"], "the dice alone"),
        (["1d20", "+5"], "in quotes"),
        (["4d6", "kh3"], "in quotes"),
    ],
)
def test_likely_slips_are_refused_with_the_fix(typed, fix):
    with pytest.raises(sim.InputError) as refusal:
        sim.odds(*typed)
    assert fix in str(refusal.value)
