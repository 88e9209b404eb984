"""The JSON Schema that `init` writes for editors."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from generated_games import seeded_case
from helpers import CASES, starter
from jsonschema import Draft4Validator

import sim
from sim.common.files import CORE, DOCS, STARTER
from sim.game.schema.json_schema import schema_of

SCHEMA = schema_of(starter())
VALIDATOR = Draft4Validator(SCHEMA)
SHORT_FORMS = """
include = "more.toml"
Skills.push.Stamina = "Weapon"
skills.a = { like = "push", tags = "x", effects = { damage = 3.0, if = 1, to = "SELF" }, stamina = 2.0 }
conditions.a.modify = { Strength = "1", turn_seconds = 0.5 }
characters.a = { priority = "attack", growth = ["mind", ["speed"]], health = 5, turn_seconds = 2.5, strength = 7 }
encounters.a = { party = "a", foes = { who = "a", at = [1, 2.5] } }
challenges.a = { observers = ["a"], target = "a", dc = "tree" }
"""


def faults(tree):
    return [error.message for error in VALIDATOR.iter_errors(tree)]


def test_it_accepts_every_game_file():
    Draft4Validator.check_schema(SCHEMA)
    files = [
        *STARTER.rglob("*.toml"),
        *CORE.glob("*.toml"),
        *(CASES / f"{name}.toml" for name in ("game", "duels", "planted")),
    ]
    texts = [file.read_text(encoding="utf-8") for file in files] + [SHORT_FORMS]
    for page in ("how-to/cookbook", "reference/game-files", "reference/adventures", "reference/dice"):
        texts += re.findall(r"```toml\n(.*?)```", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    for text in texts:
        assert faults(tomllib.loads(text)) == []
    for seed in range(10):
        game = seeded_case(seed).load()  # with derived values of its own, which its own schema lists
        assert [error.message for error in Draft4Validator(schema_of(game)).iter_errors(game.tree)] == []


@pytest.mark.parametrize(
    "text",
    [
        "[wepons.a]",
        "rules.to_hit = 'roll'",
        "skills.a.stamnia = 3",
        "skills.a.stamina = -1",
        "skills.a.effects = [{ check = 'mind', success = [{ damge = 1 }] }]",
        "characters.a.strenght = 7",
        "characters.a.priority = [{ uses = 'attack' }]",
        "conditions.a.modify.defence = 1",
        "items.a.like = 'b'",
    ],
)
def test_it_refuses_a_mistake(text):
    assert faults(tomllib.loads(text))


@pytest.mark.parametrize("model", ["Weapon", "Skill", "Condition", "Character", "Encounter", "Priority", "Feat"])
def test_keys_are_described_from_the_manual(model):
    keys = SCHEMA["definitions"][model]["properties"]
    assert sum("description" in key for key in keys.values()) > 0.7 * len(keys)
    assert SCHEMA["definitions"]["Weapon"]["properties"]["weight"]["description"] == "Pounds"


def test_init_points_each_file_at_it(tmp_path):
    sim.init(tmp_path)
    for file in tmp_path.rglob("*.toml"):
        directive, path = file.read_text(encoding="utf-8").split("\n")[0].split()
        assert (directive, json.loads((file.parent / path).read_bytes())) == ("#:schema", SCHEMA)


def test_it_is_written_afresh_with_the_games_attributes(tmp_path):
    text = 'rules.attributes = ["strength", "dexterity", "speed", "essence", "mind", "luck"]\ncharacters.a.luck = 3'
    game, schema = tmp_path / "game.toml", tmp_path / "game.schema.json"
    game.write_text(text)
    for _ in range(2):
        (row,) = sim.init(tmp_path, schema=True).rows("files")
    assert (Path(row["file"]), row["line"], game.read_text()) == (game, "#:schema ./game.schema.json", text)
    assert Draft4Validator(json.loads(schema.read_bytes())).is_valid(tomllib.loads(text))
    schema.write_text("{}")
    with pytest.raises(sim.InputError, match="did not write this"):
        sim.init(tmp_path, schema=True)
