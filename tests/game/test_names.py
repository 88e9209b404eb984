"""A name is the same in any letter case and any script, wherever it stands."""

import re
import unicodedata

import pytest
from generated_games import seeded_case
from helpers import figure, starter

import sim
from sim.common.files import STARTER
from sim.game.schema.definition import SECTIONS

NAMES = ["Épée", "Меч", "Ξίφος", "長剣", "तलवार", "سيف", "نیم\u200cتنه", "Long Sword", "Straße"]  # noqa: RUF001
GAME = """
[constants]
"{0}" = 7
[weapons."{0}"]
damage = "{word}"
stamina = 5
seconds = 3
tags = ["{0}"]
[conditions."{0}"]
modify = {{ Damage = "has({1})" }}
only = ["{1}"]
[skills."{0}"]
passive = "{1}"
[characters."{0}"]
npc = true
Initiative = 20
weapons = ["{1}"]
skills = ["{1}"]
priority = ["ATTACK"]
[characters.post]
health = 100
priority = []
[Encounters."{0}"]
party = ["{1}@2"]
foes = ["POST"]
distance = 5
[rules]
max_rounds = 1
"""


def game_in(folder, text):
    (folder / "game.toml").write_text(text, encoding="utf-8")
    return sim.load(folder)


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_any_script_and_case(name, tmp_path):
    other = unicodedata.normalize("NFD", name.upper())
    game = game_in(tmp_path, GAME.format(name, other, word=other.replace(" ", "_")))
    result = sim.fight(game, other, fights=2)
    assert (result.meta["title"], figure(result, f"{name}.damage_dealt")) == (name, 8)
    tweak = {f"CONSTANTS.{other}": 9}
    assert figure(sim.fight(game, other, "Post", distance=5, fights=2, set=tweak), f"{name}.damage_dealt") == 10
    assert sim.load(game, set=tweak).overrides == {f"constants.{name}": 9}
    changes = sim.compare(game, None, other, set={f"constants.{other}": 200}, fights=20).rows("changes")
    assert next(row["delta"] for row in changes if row["metric"] == "win_rate") == 1


def shouted(value, place=()):
    """Every key and every reference in capitals. What defines a name stays."""
    if isinstance(value, dict):
        ids = len(place) == 1 and place[0] in SECTIONS
        kept = ids or place[-1:] in (("dcs",), ("situations",))
        return {key if kept else key.upper(): shouted(inner, (*place, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [shouted(inner, place) for inner in value]
    defines = place[-1] in ("tags", "set", "curriculum", "name", "notes", "title", "for", "toward", "allies", "who")
    defines &= not (place[-1] == "who" and place[0] != "adventures")
    is_name = isinstance(value, str) and re.fullmatch(r"[a-z_][\w@:]*", value) and not defines
    return value.upper() if is_name else value


def values_of(game):
    """Formulas are kept as they were typed."""
    return game.data.model_dump_json(warnings=False, exclude={"assumptions"}).lower()


def test_the_starter_in_capitals_is_the_starter(tmp_path):
    import tomlkit

    game = starter()
    core = sim.load(game_in(tmp_path, "")).tree
    own = {key: value for key, value in game.tree.items() if value != core.get(key)}
    loud = game_in(tmp_path, tomlkit.dumps(shouted(own)))
    assert values_of(loud) == values_of(game)
    played = [sim.fight(each, "ambush", fights=20, agent="random").rows("skills") for each in (loud, game)]
    assert played[0] == played[1]
    assert sim.lint(loud).rows("warnings") == []


@pytest.mark.parametrize("seed", range(30))
def test_a_generated_game_in_capitals_is_the_same(seed):
    case = seeded_case(seed)
    game = case.load()
    case.tables = shouted({key: value for key, value in game.tree.items() if key != "assumptions"})
    assert values_of(case.load()) == values_of(game)


@pytest.mark.parametrize(
    ("command", "names", "options"),
    [
        ("show", ["knight@3"], {}),
        ("show", ["parry"], {}),
        ("table", ["smiting"], {}),
        ("fight", ["knight@2,archer", "goblin:2"], {"fights": 5, "surprised": "foes"}),
        ("replay", ["long_road"], {}),
        ("matrix", ["knight", "mage"], {"fights": 5}),
        ("challenge", ["cliff", "knight"], {}),
        ("relationship", ["help", "7d", "ally:help"], {"relationship": "cold"}),
        ("adventure", ["long_road", "knight,archer"], {"fights": 5}),
        ("sweep", ["knight", "mage"], {"fights": 5, "vary": "characters.knight.strength=6,7"}),
    ],
)
@pytest.mark.slow
def test_commands_take_any_case_and_answer_in_the_games_own(command, names, options, monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.02")
    loud = {key: value.upper() if isinstance(value, str) else value for key, value in options.items()}
    plain = getattr(sim, command)(STARTER, *names, **options)
    result = getattr(sim, command)(STARTER, *map(str.upper, names), **loud)
    assert result.meta["title"] == plain.meta["title"]
    assert result.to_text("csv") == plain.to_text("csv")


def test_an_exact_spelling_wins_and_namesakes_are_pointed_out(tmp_path):
    game = game_in(
        tmp_path, "[characters.orc]\nhealth = 5\n[characters.Orc]\nhealth = 6\n[skills.Push]\nstamina = 1\neffects = []"
    )
    assert [sim.show(game, name).rows("sheet")[0]["health"] for name in ("orc", "Orc")] == [5, 6]
    assert game.data.skills["push"].stamina == 7
    assert "game.toml:5: skills.Push: 'push' and 'Push' each count as a separate skill" in game.notes[0]
    with pytest.raises(sim.InputError, match="no character 'ORC'"):
        sim.show(game, "ORC")


def test_attributes_core_constants_and_patches_in_another_case(tmp_path):
    text = """
    constants = { Health_Base = 100 }
    rules = { attributes = ["Strength", "Dexterity", "Speed", "Essence", "Mind", "Сила Воли"], to_hit = "Check" }
    characters.a = { "СИЛА ВОЛИ" = 9, health = "health_base + сила_воли" }
    characters.b = { like = "A" }
    """
    game = game_in(tmp_path, text)
    assert (game.rules.to_hit, sim.show(game, "b").rows("sheet")[0]["health"]) == ("check", 109)
    (tmp_path / "p.toml").write_text('[Characters.B]\n"Сила воли" = 3\n[skills.PUSH]\nStamina = 2', encoding="utf-8")
    patched = sim.load(game, patch=tmp_path / "p.toml")
    assert (sim.show(patched, "b").rows("sheet")[0]["health"], patched.data.skills["push"].stamina) == (103, 2)


def test_a_file_from_windows(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "A.TOML").write_bytes('\ufeff[characters."Zoë"]\r\n\r\nmind = "x"\r\n'.encode())
    (tmp_path / "game.toml").write_bytes("\ufeffinclude = ['more\\A.TOML']\r\n".encode())
    with pytest.raises(sim.InputError, match=r"A\.TOML:3: characters\.Zoë\.mind"):
        sim.load(tmp_path)
    assert sim.load(tmp_path, set={"characters.ZOË.mind": 6}).data.characters["Zoë"].model_extra == {"mind": 6}


def test_a_tag_a_place_and_a_person_follow_their_definitions():
    steps = [{"rest": "long", "at": "THE TOWER"}, {"deed": "help", "toward": "Reeve"}]
    values = {
        "skill_sets.hunt.curriculum": "The Tower",
        "conditions.greasy.incoming.FIRE": "amount * 2",
        "adventures.trip": {
            "party": "knight",
            "steps": steps,
            "relationships": {"REEVE": "cold"},
            "permanent": "reeve",
        },
    }
    data = starter(**values).data
    trip = data.adventures["trip"]
    assert (list(data.conditions["greasy"].incoming), trip.steps[0].at) == (["fire"], "The Tower")
    assert (list(trip.relationships), trip.permanent) == (["Reeve"], ["Reeve"])


def test_part_of_a_core_entry_changes_it_in_any_case(tmp_path):
    game = game_in(tmp_path, "[skills.Push]\nstamina = 20\n[weapons.UNARMED]\ndamage = '1d12'")
    assert (game.data.skills["push"].stamina, game.data.weapons["unarmed"].damage, game.notes) == (20, "1d12", [])
    with pytest.raises(sim.InputError, match=r"game.toml:2: skills.push.stamina"):
        game_in(tmp_path, "[skills.Push]\nstamina = -1")


def test_tags_match_in_any_case_and_a_misspelt_one_is_noted(tmp_path):
    text = """
    weapons.a = { like = "unarmed", tags = ["Fire", "Attack"] }
    weapons.b = { like = "unarmed", tags = ["fire", "fier", "frost"] }
    skills.c = { like = "attack", set = "Arms", tags = ["atack"] }
    skills.d = { like = "attack", set = "ARMS" }
    """
    game = game_in(tmp_path, text)
    assert game.data.weapons["a"].tags == ["fire", "attack"]
    assert game.data.skills["d"].set == "Arms"
    (note,) = game.notes
    assert "skills.c.tags.0: no rule, skill or condition asks for the tag 'atack'. If it is 'attack'" in note
