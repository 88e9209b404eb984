"""Every study on a game without the core rulebook, which has resources in place of stamina and seconds."""

import re

import icepool
import nbformat
import pytest
from helpers import CASES, figure, starter

import sim
from sim.game.characters import sheet_of
from sim.reporting.notebook import LEAVE_OUT_TYPE, ReportSettings
from sim.reporting.rendering import render
from sim.reporting.sections.probabilities import findings_by_table
from sim.reporting.sections.tweaks import tweak_of
from sim.studies.builds.candidates import Choices
from sim.studies.common.levels import planned_levels
from sim.studies.skills.subjects import helps_allies

BARE = sim.load(CASES / "bare.toml")
FEW = {"fights": 40, "workers": 1}
DUEL = ("soldier", "wolf:2")
TOUGHER = {"characters.wolf.health": 14}
ABSENT = re.compile(r"stamina|\bseconds\b|a second|per_second|ended_by_time|morale|penetration", re.IGNORECASE)


def bare(**settings):
    return sim.load(BARE, set=settings)


def checked():
    sim.baseline(BARE, levels=1, out="baseline.json", **FEW)
    return sim.check(BARE, against="baseline.json", set=TOUGHER, **FEW)


STUDIES = {
    "show": lambda: sim.show(BARE, "witch@3"),
    "show rules": lambda: sim.show(BARE, "rules"),
    "show resources": lambda: sim.show(BARE, "resources"),
    "show derived": lambda: sim.show(BARE, "derived"),
    "table": lambda: sim.table(BARE),
    "fight": lambda: sim.fight(BARE, "pack", **FEW),
    "matrix": lambda: sim.matrix(BARE, **FEW),
    "skills": lambda: sim.skills(BARE, levels=3, **FEW),
    "weights": lambda: sim.weights(BARE, "witch", **FEW),
    "builds": lambda: sim.builds(BARE, effort=0.1, **FEW),
    "compare": lambda: sim.compare(BARE, "pair", set=TOUGHER, **FEW),
    "check": checked,
    "sweep": lambda: sim.sweep(BARE, *DUEL, vary="characters.wolf.guard=11..12", **FEW),
    "tune": lambda: sim.tune(BARE, *DUEL, vary="characters.wolf.health=5..20", win_rate="20%..80%", **FEW),
    "rulings": lambda: sim.rulings(BARE, "pack", **FEW),
    "adventure": lambda: sim.adventure(BARE, "hunt", **FEW),
    "the report's tweak": lambda: tweak_of(ReportSettings(BARE, [1], options=FEW, fights_given=True))[1],
}


@pytest.mark.parametrize("study", STUDIES)
def test_no_study_speaks_of_what_the_game_lacks(study, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    result = STUDIES[study]()
    every_row = "\n".join(result.to_text("csv", name) for name in result.contents)
    assert result.contents and not ABSENT.findall(result.to_text() + every_row)
    if figure := result.chart():
        assert not ABSENT.findall(
            " ".join(each.get_text() for each in figure.findobj(lambda x: hasattr(x, "get_text")))
        )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sim.table(BARE, "push"), "core rulebook's Push"),
        (lambda: sim.table(BARE, "throw"), "core rulebook's Throw"),
        (lambda: sim.table(BARE, "clashes"), "makes a clash"),
        (lambda: sim.table(BARE, "skill_checks"), "no skill checks"),
        (lambda: sim.table(BARE, "damage"), "See the table attacks"),
        (lambda: sim.table(starter(), "attacks"), "do not roll against a number"),
        (lambda: sim.table(bare(**{"rules.check": "max(1d20, 1d12) + stat"}), "attacks"), "names natural"),
        (
            lambda: sim.table(bare(**{"skills.move.passive": "keen", "conditions.keen.modify.aim": 1}), "attacks"),
            "keen",
        ),
        (lambda: sim.challenge(BARE, "cliff"), "no skill checks"),
        (lambda: sim.relationship(BARE, "help"), "no deeds"),
        (lambda: sim.skills(BARE, "lance", levels=2), "--levels 3"),
        (lambda: sim.show(starter(), "derived"), "no derived values"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(call, words):
    with pytest.raises(sim.InputError, match=words):
        call()


def sword_attack(dc, roll=icepool.d20):
    """The soldier's, whose aim is 4."""
    return roll.map(lambda face: 2 @ icepool.d8 + 3 if face == 20 else (icepool.d8 + 3) * (1 < face >= dc - 4))


def test_the_attack_tables_agree_with_icepool():
    tables = sim.table(BARE, "attacks", for_=["dc=3,15,30", "health=16"])
    rolls = {-1: icepool.d20.lowest(2), 0: icepool.d20, 1: icepool.d20.highest(2)}
    for dc in (3, 15, 30):
        for row in tables.rows("to_hit"):
            assert row[f"DC {dc}"] == pytest.approx(
                float(sword_attack(dc, rolls[row["advantage"]]).probability(">", 0))
            )
        attack = sword_attack(dc)
        assert tables.rows("attack_damage")[0][f"DC {dc}"] == pytest.approx(float(attack.mean()))
        needed = [0.0]  # the mean number of attacks, by the health left
        for health in range(1, 17):
            after = sum(attack.probability(hit) * needed[max(0, health - hit)] for hit in attack.outcomes() if hit)
            needed.append((1 + after) / attack.probability(">", 0))
        assert tables.rows("attacks_to_kill")[0][f"DC {dc}"] == pytest.approx(needed[-1])
    assert [row["weapon"] for row in tables.rows("attack_damage")] == ["sword", "staff"]


def test_the_attack_tables_agree_with_the_engine():
    game = bare(
        **{"characters.soldier.priority": ["attack"], "characters.wolf.priority": [], "characters.wolf.health": 30}
    )
    played = sim.fight(game, "soldier", "wolf", distance=5, fights=20_000)
    expected = sim.table(game, "attacks", for_=["dc=12", "health=30"]).rows("attacks_to_kill")[0]["DC 12"]
    assert figure(played, "soldier.attack.uses") == pytest.approx(expected, abs=0.07)


def test_the_damage_of_a_hit_counts_critical_hits():
    on_a_check = sim.table(bare(**{"armor.mail.defense": 1}), "damage", for_="defense=0")
    assert on_a_check.rows("damage")[0]["def 0"] == pytest.approx(7.5 + 4.5 / 15)  # 15 faces reach a guard of 10
    changes = {"rules.to_hit": "automatic", "derived.crit.formula": "0", "rules.hits_if": "margin >= 0"}
    automatic = sim.table(bare(**changes, **{"weapons.sword.damage": "(1 + (natural == 20))d8 + might"}))
    assert automatic.rows("damage")[0]["def 0"] == pytest.approx(7.5 + 4.5 / 20)
    assert "sword, with 7.7" in findings_by_table(automatic)["damage"]


def test_advantage_that_does_not_stack_counts_once_in_a_table():
    once, twice = sim.table(BARE, "checks", for_=["advantage=1,2", "dc=11"]).rows("checks_by_advantage")
    assert once["DC 11"] == twice["DC 11"] == pytest.approx(0.75)


def test_a_sheet_has_derived_values_resources_and_areas():
    soldier, witch = sim.show(BARE, "soldier@2"), sim.show(BARE, "witch@3")
    values = {row["name"]: row["value"] for row in soldier.rows("derived")}
    assert values == {"training": 2, "guard": 14, "aim": 5, "spell_dc": 11, "crit": None}
    assert soldier.rows("sheet")[0]["immune_to"] == ["dazed"]
    assert soldier.rows("weapons") == [{"weapon": "sword", "to_hit": "1d20 + 5", "damage": "1d8 + 3", "range": "melee"}]
    assert {row["resource"]: row["max"] for row in witch.rows("resources")} == {"action": 1, "stride": 1, "mana": 5}
    skills = {row["skill"]: (row["costs"], row["range"], row["modifiers"]) for row in witch.rows("skills")}
    assert skills["flames"] == (["action 1", "mana 1 to 2"], 15, ["cone 15"])
    assert (skills["lance"][1:], skills["kindle"][2]) == ((30, ["line 30"]), ["zone 5", "sustain"])
    assert [row["value"] for row in sim.show(BARE, "guard").rows("characters")] == [14, 13, 12]


def test_odds_take_a_derived_value_from_for_or_from_its_formula():
    assert sim.odds("spell_dc", for_=["wits=3", "level=4"], game=BARE).rows("summary")[0]["mean"] == 15
    assert sim.odds("spell_dc + training", for_=["wits=0", "training=7"], game=BARE).rows("summary")[0]["mean"] == 23


def test_a_fight_counts_the_resources_that_are_spent():
    changes = {"characters.witch.priority": ["flames"], "characters.wolf.priority": [], "characters.wolf.health": 99}
    result = sim.fight(bare(**changes, **{"rules.max_rounds": 5}), "witch", "wolf", distance=5, fights=30)
    spent = {row["resource"]: row["spent"] for row in result.rows("resources") if row["fighter"] == "witch"}
    assert spent == {"action": 2, "stride": 0, "mana": 3}  # two mana, and then the last one
    assert "On average the party spends 3.0 of its 3 mana." in result.meta["findings"]


def test_an_adventure_says_what_is_left_of_a_resource():
    changes = {"characters.witch.priority": [{"use": "flames", "if": "round == 1"}], "characters.wolf.priority": []}
    changes |= {"characters.soldier.priority": ["attack", "move"], "encounters.pair.distance": 10}
    game = bare(**changes, **{"characters.wolf.health": 40})
    assert [row["left"] for row in sim.adventure(game, "hunt", fights=20).rows("resources")][:3] == [1, 0, 3]


def test_taking_a_fighters_action_is_stun_locking():
    changes = {
        "conditions.dazed": {"forbid": [], "turn_start": [{"gain": "action", "amount": -1}]},
        "weapons.sword.on_hit": [{"apply": "dazed"}],
        "characters.soldier.priority": ["attack"],
        "characters.wolf.health": 60,
    }
    result = sim.fight(bare(**changes), "soldier", "wolf", distance=5, fights=50)
    assert any(re.match("Stun-locking.*wolf.*to dazed", each) for each in result.meta["findings"])


def test_without_skill_points_a_skill_is_strong_and_has_no_rival():
    game = bare(**{"conditions.flanking.modify.damage": 10})
    result = sim.skills(game, "flank", levels=1, foes="wolf", fights=300, cross_check="none")
    (row,) = result.rows("values")
    assert (row["verdict"], row["lead"], row["alternative"]) == ("strong", None, None)


def test_a_skill_whose_resource_comes_at_a_later_level_is_no_mistake():
    game = bare(**{"characters.witch.resources.mana": "3 * (level >= 3)"})
    assert not [note for note in sim.fight(game, "witch", "wolf", **FEW).meta["notes"] if "flames" in note]
    result = sim.skills(game, levels=1, foes="wolf", cross_check="none", **FEW)
    assert {row["skill"] for row in result.rows("values")} == {"surge", "flank"}


def test_zones_and_flanking_are_tried_with_an_ally():
    game = bare(**{"skills.ward": {"target": "self", "effects": [{"zone": "flanking", "radius": 10}]}})
    assert [name for name, skill in game.data.skills.items() if helps_allies(game, skill)] == ["flank", "ward"]


def test_the_usual_levels_reach_the_last_skill_of_any_class():
    assert planned_levels(BARE) == [1, 2, 3]


def test_a_point_of_a_derived_value_is_weighed():
    rows = sim.weights(BARE, "soldier", foes="wolf", fights=900).rows("weights")
    rows = {row["change"]: row for row in rows if row["kind"] == "derived"}
    assert {row["name"] for row in rows.values()} == {"guard", "aim"}
    assert all(rows[f"-2 {name}"]["high"] < 0 < rows[f"+2 {name}"]["low"] for name in ("guard", "aim"))


def test_a_search_keeps_to_a_class_and_its_budget():
    game = bare(**{"skills.spark.like": "flames", "skills.shout.like": "surge"})
    choices = Choices(game, 2)
    assert choices.learn("soldier", ["flames", "spark", "shout"]) == ["shout", "surge"]
    assert choices.learn("witch", ["surge", "lance", "spark"]) == ["spark", "flames"]
    start = choices.legal(choices.start("witch"))
    assert start.stats == tuple(sheet_of(game, "witch", 2).attributes.values())


def test_rulings_offer_nothing_of_the_core_to_a_games_own_assumption():
    own = {"path": "rules.check", "ruling": "A d20.", "reason": "Custom.", "alternatives": ["2d10 + stat"]}
    game = bare(**{"assumptions.check": own, "characters.soldier.priority": ["attack", "move"]})
    rows = sim.rulings(game, *DUEL, fights=20).rows("rulings")
    assert [row["alternative"] for row in rows if row["assumption"] == "check"] == ["2d10 + stat"]
    assert [row["alternative"] for row in rows if row["assumption"] == "line_of_sight"] == ["ignored"]


def test_a_notebook_can_leave_a_section_off_its_page():
    new = nbformat.v4
    nothing = new.new_code_cell(outputs=[new.new_output("display_data", {"text/plain": "None.", LEAVE_OUT_TYPE: {}})])
    cells = [
        new.new_markdown_cell("## First"),
        new.new_markdown_cell("## Push"),
        nothing,
        new.new_markdown_cell("Last"),
    ]
    assert render(new.new_notebook(cells=cells)).body.striptags() == "First Last"
