"""Resources, derived values, zones and shapes as a designer meets them: in errors, overrides, patches and baselines."""

import re
import shutil

import pytest
from helpers import CASES, case_game, figure, write_values

import sim
from sim.game.editing.parameters import read_parameters
from sim.game.editing.saving import write_patch
from sim.game.lineups import line_up
from sim.game.schema.json_schema import schema_of
from sim.game.versions.differences import differences
from sim.game.versions.fingerprints import Fingerprints

FILE = CASES / "marsh.toml"
GAME = sim.load(FILE)
NUMBERS = {
    "skills.kindle.costs.mana": 2,
    "skills.lance.costs.mana.1": 3,
    "skills.lance.line": 40,
    "skills.lance.width": 5,
    "skills.breathe.cone": 25,
    "skills.breathe.angle": 60,
    "skills.breathe.range": 25,
    "skills.kindle.effects.0.radius": 10,
    "skills.venom.effects.1.amount": 2,
    "skills.blink.effects.0.teleport": -20,
    "skills.ward.level": 1,
    "resources.action.max": 1,
    "resources.mana.regain": 1,
    "characters.mage.resources.mana": 6,
    "characters.wolf.resources.action": 1,
    "characters.drake.armor_class": 4,
    "conditions.mud.modify.move_feet": -15,
    "encounters.marsh.zones.0.x.1": 26,
}


def fingerprint(game):
    return Fingerprints(game).of(line_up(game, "marsh"))


@pytest.mark.parametrize("path", NUMBERS)
def test_a_number_can_be_varied_and_its_change_is_seen(path):
    (parameter,) = read_parameters(GAME, path, 1, 9)
    assert parameter.current == NUMBERS[path] and NUMBERS[path] + 1 <= max(parameter.settings)
    changed = sim.load(GAME, {path: NUMBERS[path] + 1})
    assert read_parameters(changed, path, 1, 9)[0].current == NUMBERS[path] + 1
    assert len(differences(GAME, changed)) == 1 and fingerprint(changed) != fingerprint(GAME)


def test_tuned_values_go_into_a_patch_or_the_games_own_file(tmp_path):
    values = {path: value + 1 for path, value in NUMBERS.items()} | {"derived.armor_class.formula": 11}
    write_patch(tmp_path / "tuned.patch", values)
    write_values(sim.load(copy := shutil.copy(FILE, tmp_path)), values)
    assert sim.load(copy).digest == sim.load(GAME, patch=tmp_path / "tuned.patch").digest != GAME.digest


@pytest.mark.parametrize(
    ("path", "advice"),
    [("skills.lance.costs.mana", "costs.mana.0 or"), ("derived.armor_class", "armor_class.formula")],
)
def test_vary_says_which_part_to_name(path, advice):
    with pytest.raises(sim.InputError, match=advice):
        read_parameters(GAME, path, 1, 9)


def test_one_end_of_an_inherited_range_can_be_set():
    game = sim.load(GAME, {"skills.pike": {"like": "lance"}, "skills.pike.costs.mana.1": 5})
    assert [game.data.skills[name].costs["mana"] for name in ("lance", "pike")] == [("1", "3"), ("1", "5")]


def test_a_cone_whose_range_is_stated_as_melee_is_another_skill():
    changed = sim.load(GAME, {"skills.breathe.range": "melee"})
    assert [edit.path for edit in differences(GAME, changed)] == ["skills.breathe.range"]
    assert fingerprint(changed) != fingerprint(GAME)


def test_a_baseline_outlives_renamed_resources_derived_values_and_conditions(tmp_path):
    text = FILE.read_text(encoding="utf-8").replace('"wolf"', '"wolf@(level + 1)"')
    text = text.replace("[encounters.picket]", "[encounters.outpost]").replace('"picket"', '"outpost"')
    (file := tmp_path / "game.toml").write_text(text, encoding="utf-8")
    few = {"fights": 40, "workers": 1, "levels": "1"}
    sim.baseline(file, **few)
    for old, new in {"mana": "aether", "armor_class": "guard", "burning": "alight", "wolf": "hound"}.items():
        text = re.sub(rf"\b{old}\b", new, text)
    file.write_text(text, encoding="utf-8")
    rows = sim.check(file, workers=1).rows("changes")
    assert rows and all(row["delta"] == 0 for row in rows)
    assert any(row["delta"] for row in sim.check(file, set={"resources.aether.regain": -9}, workers=1).rows("changes"))


@pytest.mark.parametrize("word", ["cover", "spent", "allies_within", "resources", "immune", "zone", "core", "costs"])
@pytest.mark.parametrize("kind", ["constant", "attribute"])
def test_an_older_games_own_word_keeps_its_meaning(word, kind):
    hero = {"skills": ["zap"], "priority": ["zap"]}
    skills = {"zap": {"uses": 1, "seconds": 1, "range": 100, "effects": [{"damage": word}]}}
    if kind == "constant":
        game = case_game(constants={word: 7}, skills=skills, hero=hero)
    else:
        attributes = ["strength", "dexterity", "speed", "essence", "mind", word]
        game = case_game(rules={"attributes": attributes}, skills=skills, hero=hero | {word: 7})
    assert figure(sim.fight(game, "hero", "foe", fights=2, workers=1), "hero.zap.damage") == 7


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        ("resources.mana.max", "health / 2", "known only during a fight"),
        ("resources.mana.start", "1d4", "cannot roll dice"),
        ("resources.mana.refill", "daily", "not one of the choices"),
        ("resources.mana", 5, "{ max = 10 }"),
        ("resources.wit", {"max": 1, "regain": 1}, "already has a meaning"),
        ("derived.armor_class", "10 + wit", "{ formula = "),
        ("derived.armor_class.formula", "armor_class + 1", "a cycle"),
        ("skills.lance.costs.mana", [1, "mana"], "known only during a fight"),
        ("skills.lance.costs.mana", [1, 2, 3], "two ends"),
        ("skills.lance.costs.mana", -1, "cannot be negative"),
        ("skills.lance.costs.action", [1, 2], "only one cost"),
        ("skills.lance.costs.manna", 1, "Did you mean 'mana'"),
        ("skills.lance.cone", 10, "both a cone and a line"),
        ("skills.lance.angle", 10, "is for an area with a cone"),
        ("skills.lance.target", "self", "Aim the skill"),
        ("skills.breathe.angle", 400, "The most is 360"),
        ("skills.strike.effects.0.damage", "spnt", "Did you mean 'spent'"),
        ("skills.blink.effects.0.teleport", "spent", "means nothing here"),
        ("skills.kindle.effects.0.zone", "burnin", "Did you mean 'burning'"),
        ("skills.kindle.effects.0.until", "used", "means nothing on a zone"),
        ("skills.venom.effects.1.gain", "health", "no resource 'health'"),
        ("skills.call.effects.0.summon", "wolf@(1d4)", "dice"),
        ("characters.mage.resources", 5, "{ mana = 20 }"),
        ("characters.mage.resources.mana", "round", "means nothing here"),
        ("characters.mage.immune", ["fire"], "no condition 'fire'"),
        ("conditions.mud.versus", "source", "concerns no other fighter"),
        ("encounters.marsh.zones.0.condition", "mudd", "Did you mean 'mud'"),
        ("encounters.marsh.zones", ["mud"], "{ condition = "),
        ("rules.hits_if", "natrual > 1", "Did you mean 'natural'"),
    ],
)
def test_a_bad_value_is_refused_with_its_fix(path, value, problem):
    with pytest.raises(sim.InputError) as caught:
        sim.lint(FILE, set={path: value})
    assert problem in str(caught.value) and ".".join(path.split(".")[:2]) in str(caught.value)


def test_a_range_of_too_many_amounts_is_refused_as_the_game_loads():
    with pytest.raises(sim.InputError, match="The limit is 50 amounts"):
        sim.load(GAME, {"characters.mage.resources.mana": 99, "skills.lance.costs.mana": [1, 60]})


@pytest.mark.parametrize(
    ("path", "value", "most"),
    [
        ("resources", {f"pool_{number}": {"max": 1, "regain": 1} for number in range(40)}, 40),
        ("derived", {f"value_{number}": {"formula": 1, "notes": ""} for number in range(200)}, 200),
        ("encounters.marsh.zones", [{"condition": "mud", "x": [0, 5], "y": [0, 5]}] * 33, 32),
    ],
)
def test_too_many_are_refused_with_the_limit(path, value, most):
    with pytest.raises(sim.InputError, match=f"{path}: .* limit of {most}"):
        sim.load(GAME, {path: value})


def test_core_must_be_true_or_false(tmp_path):
    (tmp_path / "game.toml").write_text('core = "false"', encoding="utf-8")
    with pytest.raises(sim.InputError, match="true or false belongs here"):
        sim.load(tmp_path)


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({}, None),
        ({"skills.lance.usable_if": "target.has(blessed) or target.has(mud) or has(burning)"}, None),
        ({"skills.call.effects.0.summon": "wolf@(level + 1)"}, None),
        ({"characters.mage.priority": ["ward", "kindle", "lance", {"use": "lance", "spend": 1}]}, "never fires"),
        ({"characters.mage.priority": [{"use": "lance", "spend": 3}, "lance"]}, None),
        ({"characters.mage.priority": [{"use": "lance", "spend": 4}]}, "not an amount"),
        ({"skills.blink": {"uses": 1, "costs": {"breath": 1}}}, "costs 1 breath, and it has none"),
        ({"skills.kindle.costs.mana": 7}, "costs 7 mana, and it has 6 at most"),
        ({"skills.kindle": {"level": 3, "costs": {"mana": "level * 2"}}}, None),
        ({"skills.kindle": {"level": 3, "costs": {"mana": "level + 4"}}}, "costs 7 mana"),
        ({"resources.breath": {"start": 0, "regain": 0}}, "costs 1 breath, and it has none"),
        ({"resources.breath.start": 0}, None),
        ({"resources.ki": {"max": 3, "regain": 1}}, "no skill costs it"),
        ({"skills.strike.costs.action": 0}, "it costs nothing"),
        ({"skills.kindle.effects.0.hits": "allies"}, "harms only its maker's side"),
        ({"skills.kindle.effects.0.follows": True, "skills.kindle.target": "self"}, "harms its own maker"),
        ({"skills.breathe.target": "other_ally"}, "hurts the user and its allies"),
        ({"skills.venom.effects": [{"gain": "mana", "amount": 2}]}, "gives mana to its target"),
        ({"conditions.warded.on_enter": [{"heal": 1}]}, "only when a zone gives"),
        ({"rules.to_hit": "automatic"}, "does nothing while rules.to_hit"),
        ({"encounters.marsh.zones.0.x": [70, 80]}, "wholly outside the bounds"),
    ],
)
def test_lint_warns_of_what_cannot_work_and_of_nothing_else(changes, warning):
    messages = [row["message"] for row in sim.lint(GAME, set=changes).rows("warnings")]
    assert any(warning in message for message in messages) if warning else not messages, messages


def test_the_json_schema_describes_the_keys():
    definitions = schema_of(GAME)["definitions"]
    wanted = {
        "Resource": "max start regain refill",
        "Derived": "formula",
        "Skill": "costs cone angle line width level",
        "Effect": "gain amount zone follows sustain teleport",
        "Condition": "versus immune unseen blind on_miss on_kill on_enter",
        "Character": "resources immune armor_class",
        "Encounter": "zones",
        "Priority": "spend",
        "Rules": "to_hit_dc hits_if line_of_sight advantage_stacks",
    }
    keys = [(model, key) for model, keys in wanted.items() for key in keys.split()]
    assert not [(model, key) for model, key in keys if "description" not in definitions[model]["properties"][key]]
