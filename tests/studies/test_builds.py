"""The search for builds, on a small game whose best build is known."""

import html
import json
import re
import tomllib
from random import Random

import pytest
from helpers import starter

import sim
from sim.cli.main import main
from sim.game.characters import sheet_of
from sim.game.editing.toml_text import table_text
from sim.game.player_options import learnable, obtainable, player_builds
from sim.studies.builds.candidates import Choices
from sim.studies.builds.mutations import Mutator

ODD = '<b>"pike" ```\\ \x1b竜'
# The best: all strength, the pike, plate and the shield, and `mastery` by way of `footwork`.
PLANTED = f"""
format = 1
[rules]
skill_points = 1
[weapons]
stick = {{ damage = "1d6 + strength", stamina = 3, seconds = 1 }}
twig = {{ damage = "1d2", stamina = 3, seconds = 1 }}
{json.dumps(ODD)} = {{ damage = "1d6 + 3 + strength", stamina = 3, seconds = 1 }}
anvil = {{ damage = "100", stamina = 3, seconds = 1, weight = 100 }}
fangs = {{ damage = "100", stamina = 3, seconds = 1 }}
[armor]
cloth = {{ defense = 1 }}
plate = {{ defense = 2, weight = 50 }}
shield = {{ defense = 1, hands = 1 }}
tower = {{ defense = 50, weight = 500 }}
hide = {{ defense = 50 }}
[conditions]
deadly = {{ modify = {{ damage = 4 }} }}
godly = {{ modify = {{ damage = 100 }} }}
[skill_sets]
war = {{}}
art = {{}}
[skills]
push = {{ uses = 0 }}
sing = {{ set = "art", stamina = 5, seconds = 3, effects = [{{ damage = "1" }}] }}
hum = {{ like = "sing" }}
footwork = {{ like = "sing", set = "war" }}
mastery = {{ set = "war", mastery = {{ war = 1 }}, passive = "deadly" }}
godhood = {{ set = "war", mastery = {{ war = 2 }}, passive = "godly" }}
breath = {{ passive = "godly" }}
granted = {{ passive = "godly" }}
hot_breath = {{ set = "art", requires = ["breath"], passive = "godly" }}
[characters]
bard = {{ level = 2, strength = 7, mind = 7, weapons = ["stick"], armor = ["cloth"], skills = ["sing", "hum"] }}
champion = {{ like = "bard", strength = 9, mind = 5 }}
dragon = {{ npc = true, weapons = ["fangs"], armor = ["hide"], skills = ["breath"] }}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    (folder / "game.toml").write_text(PLANTED, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return sim.builds(folder, effort=0.65, fights=500)


def entries(result):
    return tomllib.loads(result.meta["toml"])["characters"]


@pytest.mark.slow
def test_it_finds_the_planted_build(result):
    best = entries(result)["found_1"]
    assert (best["weapons"], best["armor"], best["skills"]) == ([ODD], ["plate", "shield"], ["footwork", "mastery"])
    assert best["strength"] == 11
    assert "is clearly stronger than the game's best, champion" in result.meta["findings"][0]
    assert result.rows("finalists")[0]["skills_unused"] == ["footwork"]
    assert "proves no maximum" in result.meta["findings"][-1]


def test_monsters_keep_their_own(folder):
    game = sim.load(folder)
    assert learnable(game) == ["sing", "hum", "footwork", "mastery", "godhood"]
    assert "fangs" not in obtainable(game, "weapons")
    assert obtainable(game, "armor") == ["cloth", "plate", "shield", "tower"]
    assert "granted" in learnable(sim.load(game, set={"characters.bard.skills": ["granted"]}))


def test_without_sets_all_but_the_monsters_skills_are_learnable(tmp_path):
    text = 'format = 1\n[skills]\nbite = {}\nkick = {}\n[characters]\nwolf = { npc = true, skills = ["bite"] }'
    (tmp_path / "game.toml").write_text(text)
    assert learnable(sim.load(tmp_path)) == ["kick"]
    with pytest.raises(sim.InputError, match="no npc"):
        sim.builds(tmp_path)


@pytest.mark.slow
def test_pasted_builds_load_and_score_as_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.03")
    # With one wild weapon and no armor to gain, the scores stay clear of 100%.
    text = """format = 1
    [weapons]
    stick = { damage = "1d100 + strength", stamina = 3, seconds = 1 }
    [rules]
    skill_points = 0
    [skills.push]
    uses = 0
    [skills.move]  # so that the two studies, which learn apart, cannot come to different footwork
    uses = 0
    [characters]
    tall = { level = 4, strength = 9, mind = 7, height = 6.5, morale = 1, weapons = ["stick"] }
    found_1 = { level = 4, strength = 10, mind = 6, weapons = ["stick"], priority = ["attack", "stand", "move"] }
    """
    (tmp_path / "game.toml").write_text(text)
    result = sim.builds(tmp_path, "tall", effort=0.2, distance=4, fights=2000, out=tmp_path / "found.toml")
    assert "priority list plays found_1" in " ".join(result.meta["notes"])
    assert "found_2 keeps what tall has" in " ".join(result.meta["notes"])
    assert sim.load(tmp_path, patch=tmp_path / "found.toml").data.characters["found_2"].height == 6.5
    (tmp_path / "game.toml").write_text(f"{text}\n{result.meta['toml']}")
    assert sim.lint(tmp_path).rows("warnings") == []
    again = sim.matrix(tmp_path, distance=4, fights=10_000, seed=9)["matchups"]
    again = again[again.foes.isin(["tall", "found_1"])].groupby("party").rate.mean()
    for row in result.rows("builds"):
        assert 0.05 < row["low"] - 0.005 <= again[row["build"]] <= row["high"] + 0.005 < 0.99


@pytest.mark.slow
def test_equal_builds_are_not_called_stronger(tmp_path):
    rules = "[rules]\nhealth = 30\nstamina = 100\ninitiative = 1\nskill_points = 0\n[skills.push]\nuses = 0"
    weapon = '[weapons.unarmed]\ndamage = "1d20"'
    (tmp_path / "game.toml").write_text(f"format = 1\n{rules}\n{weapon}\n[characters.plain]\nmind = 7")
    result = sim.builds(tmp_path, distance=5, effort=0.3, fights=1000, set={"rules.stamina_regain": 100})
    assert result.meta["candidates"] > 20
    assert "is not clearly stronger" in result.meta["findings"][0]


@pytest.mark.slow
def test_the_seed_alone_decides(folder):
    one, many = (sim.builds(folder, effort=0.1, fights=50, workers=workers) for workers in (1, 3))
    assert one.to_text() == many.to_text()


@pytest.mark.parametrize(("level", "mastery"), [(1, "both"), (4, "one"), (9, "both"), (40, "both")])
@pytest.mark.slow
def test_whatever_it_tries_is_legal_when_pasted(level, mastery, tmp_path):
    game = starter()
    game = sim.load(
        game, set={"rules.upgrade_mastery": mastery} | {f"characters.{name}.skills": [] for name in player_builds(game)}
    )
    choices, texts = Choices(game, level), {}
    mutator = Mutator(choices, Random(level))
    for name in ("knight", "mage"):
        build = choices.start(name)
        for step in range(60):
            build = choices.legal(mutator.vary(build, build.order[:3])) or build
            texts[build] = table_text(("characters", f"tried {name} {step}"), choices.entry(build))
    assert len(texts) > 30
    (tmp_path / "tried.toml").write_text("\n".join(texts.values()), encoding="utf-8")
    pasted, rules = sim.load(game, patch=tmp_path / "tried.toml"), game.rules
    for name in pasted.data.characters.keys() - game.data.characters.keys():
        assert [remark for remark in sheet_of(pasted, name).remarks if remark.key != "skills"] == []
        assert len(pasted.data.characters[name].skills) <= level * rules.skill_points
        character = pasted.data.characters[name]
        stats = dict(sheet_of(pasted, name).attributes)
        for step in range(level // 2):
            for attribute in character.growth[step % len(character.growth)]:
                stats[attribute] -= 1
        assert sum(stats.values()) == rules.starting_points
        assert rules.lowest_stat <= min(stats.values()) <= max(stats.values()) <= rules.highest_starting_stat


def test_an_overspent_start_is_put_right(folder):
    result = sim.builds(folder, "bard", effort=0.1, fights=20, set={"characters.bard.speed": 10})
    attributes = sim.load(folder).rules.attributes
    assert {sum(entry[name] for name in attributes) for entry in entries(result).values()} == {29}
    assert "overspent" in " ".join(result.meta["notes"])


def test_a_formula_that_fails_for_odd_stats_costs_only_that_build(folder):
    changes = {"rules.initiative": "(speed - 5)d6 + (essence - 5)d6 + (dexterity - 5)d6"}
    result = sim.builds(folder, effort=0.2, fights=20, set=changes)
    assert "rules.initiative" in result.meta["notes"][-1]
    assert min(entry["speed"] for entry in entries(result).values()) >= 5


@pytest.mark.slow
def test_the_toml_is_a_block_to_copy_in_every_form(result, tmp_path):
    text = result.meta["toml"]
    assert "\x1b" not in text
    assert f"\n{text}\n" in result.to_text()
    assert f"\n```toml\n{text}\n```\n" in result.to_text("md")
    assert json.loads(result.to_text("json"))["meta"]["toml"] == text
    result.save(tmp_path / "a.html").save(tmp_path / "a.xlsx")
    for page in (result._repr_html_(), (tmp_path / "a.html").read_text(encoding="utf-8")):
        assert "<b>" not in page
        assert text in map(html.unescape, re.findall("<pre><code>(.*?)</code>", page, re.DOTALL))


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        ("brad", "Did you mean 'bard'"),
        ("dragon", "is an npc"),
        ("bard@3", "--level"),
        ("--level 0", "from 1"),
        ("--levels 3", "Did you mean --level"),
        ("--effort lots", "from 0.1"),
        ("--effort nan", "from 0.1"),
        ("--distance -1", "give feet"),
        ("--set rules.starting_points=2", "no build is legal"),
    ],
)
def test_bad_input(folder, words, fix, capsys):
    assert main(["builds", *words.split(), "--game", str(folder)]) == 2
    assert fix in capsys.readouterr().err
