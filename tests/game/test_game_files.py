"""Reading games: includes, overrides, and what is said about bad input."""

import pytest
from helpers import CASES, case_game, figure, starter
from made_up_play import without_practice

import sim
from sim.game.loading.overrides import parse_setting
from sim.game.schema.definition import Skill

CLUB = '[weapons.club]\ndamage = "1d6"\nstamina = 5\nseconds = 1\n'


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return folder


BAD = {
    "[skills.cut]\nstamnia = 3": "skills.cut.stamnia: unknown key. Did you mean 'stamina'",
    "[wepons.club]": "wepons: unknown key. Did you mean 'weapons'",
    "[rules]\nto_hit = 'roll'": "rules.to_hit: .*'automatic', 'check' or 'clash'",
    "[characters.a]\nstrenght = 7": "characters.a.strenght: unknown key. Did you mean 'strength'",
    "[characters.a]\nstrength = true": "characters.a.strength: a number belongs here",
    CLUB + "[characters.a]\nweapons = ['clubb']": "characters.a.weapons: .*Did you mean 'club'",
    "[characters.a]\npriority = ['atack']": "characters.a.priority.0: .*Did you mean 'attack'",
    "[characters.a]\nhealth = '2d8'": "characters.a.health: .*cannot roll dice",
    "[characters.a]\nlike = 'b'\n[characters.b]\nlike = 'a'": "a cycle: a is like b is like a",
    "[skills.a]\nrequires = ['b']\n[skills.b]\nupgrades_from = 'a'": "a cycle: . needs . needs .",
    "[rules]\none_hand_limit = 'two_hand_limit'": "a cycle: one_hand_limit uses two_hand_limit",
    "[skills.a]\nseconds = 0.33": "skills.a.seconds: .*0.05 s.*Try 0.35",
    "[skills.a]\nstamina = -1": "skills.a.stamina: -1 is too low",
    "[skills.a]\npause = true": "skills.a.pause: .*multitask = true",
    "[skills.a]\nreaction = 'targeted'\nagainst = ['atack']": "skills.a.against: .*Did you mean 'attack'",
    "[skills.a]\neffects = [{ damage = 'strenght' }]": "skills.a.effects.0.damage: .*Did you mean 'strength'",
    "[skills.a]\neffects = [{ damage = 'if(0, strenght, 1)' }]": "Did you mean 'strength'",
    "[skills.a]\neffects = [{ damage = 'weapon * 1.5' }]": r"skills.a.effects.0.damage: .*\* 3 / 2",
    "[skills.a]\neffects = [{ damage = 'margin' }]": "belongs in the success and failure lists",
    "[skills.a]\neffects = [{ damage = '1', heal = '1' }]": "skills.a.effects.0: one effect cannot both",
    "[skills.a]\neffects = [{ heal = '1', penetration = 1 }]": "'penetration' means nothing on a heal",
    "[skills.a]\neffects = [{ apply = 'topled' }]": "skills.a.effects.0.apply: .*Did you mean 'toppled'",
    "[skills.a]\neffects = [{ damage = '2000d6' }]": "past the limit of 1,000",
    "[skills.a]\neffects = [{ damage = '1 / 0' }]": "divides by zero",
    "[skills.a]\nusable_if = '1d6 > 3'": "skills.a.usable_if: .*cannot roll dice",
    "[conditions.a]\nmodify = { defence = 1 }": "conditions.a.modify.defence: .*Did you mean 'defense'",
    "[weapons.a]\ndamage = '1d6'\nstamina = 1": "weapons.a.seconds: this is missing",
    "[constants]\nlevel = 3": "constants.level: .*already has a meaning",
    "[rules]\nmax_rounds = 10001": "rules.max_rounds: .*The most is 10,000",
    "[characters.a]\n[encounters.e]\nparty = ['a:33']\nfoes = ['a:32']": "encounters.e: past the limit of 64 fighters",
    "[characters.orc]\n[encounters.e]\nparty = ['orc']\nfoes = ['ork:2']": "encounters.e: there is no character 'ork'",
    "[characters.a]\n[targets.t]\nparty = 'a'\nfoes = 'a'\nwin_rate = [40, 60]": "targets.t.win_rate: .*0.65",
    "[weapons.a]\ndamage = 1d8": "not valid TOML.*line 2.*need quotes",
    "name = “Mine”": "curly quotes",
    "[skills.a]\nseconds = 1,5": "decimals with a point",
    "[skills.a]\n[skills.a]": "defined twice",
    "name =\u00a0'Mine'": "no-break",
    "format = 2": "reads format 1",
    "include = ['gone/*.toml']": "include: 'gone/\\*.toml' matches no file",
    "include = ['game.toml']": "cycle of includes",
    "skills = 3": "skills: a table",
}


@pytest.mark.parametrize("text", BAD)
def test_bad_input_names_the_file_the_place_and_a_fix(text, tmp_path):
    with pytest.raises(sim.InputError, match=BAD[text]) as caught:
        sim.load(write(tmp_path, game=text))
    assert str(tmp_path / "game.toml") in str(caught.value)


def test_an_error_names_the_included_file_and_follows_like(tmp_path):
    write(tmp_path, game="include = ['*.toml']\n[skills.a]\nlike = 'b'", more="[skills.b]\nstamina = 'lots'")
    with pytest.raises(sim.InputError, match=r"^\S*more.toml:2: skills.b.stamina"):
        sim.load(tmp_path)


def test_an_id_in_two_files_is_refused(tmp_path):
    with pytest.raises(sim.InputError, match=r"more.toml:1: weapons.club: already defined in .*game.toml:2"):
        sim.load(write(tmp_path, game="include = ['more.toml']\n" + CLUB, more=CLUB))


def test_the_digest_ignores_how_a_game_is_filed_and_saved(tmp_path):
    whole = sim.load(write(tmp_path, game=CLUB)).digest
    write(tmp_path, game="include = ['more.toml']")
    (tmp_path / "more.toml").write_bytes(CLUB.replace("\n", "\r\n").encode("utf-8-sig"))
    assert sim.load(tmp_path).digest == whole != sim.load(tmp_path, set={"weapons.club.stamina": 6}).digest


def test_text_in_another_encoding_gets_a_clear_message(tmp_path):
    (tmp_path / "game.toml").write_bytes('name = "Épée"'.encode("cp1252"))
    with pytest.raises(sim.InputError, match="Save it again with the encoding UTF-8"):
        sim.load(tmp_path)


def test_the_game_in_the_folder_is_found_before_the_starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sim.lint().meta["source"] == "the starter game"
    write(tmp_path, game="name = 'Mine'")
    assert sim.lint().meta["source"] == "game.toml"


def test_tables_merge_and_lists_are_replaced():
    push = sim.load(CASES, set={"skills.push": {"stamina": 9, "effects": [{"push": 1}]}}).data.skills["push"]
    assert (push.stamina, push.seconds, len(push.effects), push.effects[0].push) == (9, 0.5, 1, "1")


def test_a_tweak_flows_through_like_but_not_back():
    game = starter(**{"skills.parry.stamina": 9, "characters.slinger.priority[0].on": "nearest"})
    assert game.data.skills["riposte"].stamina == 9
    assert [game.data.characters[name].priority[0].on for name in ("slinger", "goblin")] == ["nearest", "weakest"]


def test_set_wins_over_patch_and_the_original_is_untouched(tmp_path):
    write(tmp_path, tweak='"weapons.club.damage" = "4"\n[weapons.club]\nseconds = 0.5\nstamina = 1')
    game = sim.load(CASES)
    result = sim.fight(
        game, "hero", "foe", distance=5, fights=2, patch=tmp_path / "tweak.toml", set={"weapons.club.damage": 3}
    )
    assert figure(result, "hero.damage_dealt") == 6 * 3
    assert result.meta["overrides"] == {
        "weapons.club.damage": 3,
        "weapons.club.seconds": 0.5,
        "weapons.club.stamina": 1,
    }
    assert game.data.weapons["club"].damage == "10"


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("skills.blok.stamina", "Did you mean 'block'"),
        ("characters.solder.strength", "Did you mean 'soldier'"),
        ("constants.regain_percnt", "Did you mean 'regain_percent'"),
        ("rules.max_round", "Did you mean 'max_rounds'"),
        ("skills.block.effects.3.foil", "a list of 1"),
        ("skills.block.stamina.x", "single value"),
    ],
)
def test_a_tweak_that_would_change_nothing_is_refused(path, hint):
    with pytest.raises(sim.InputError, match=f"^--set: .*{hint}"):
        sim.load(CASES, set={path: 1})


def test_a_misspelt_constant_in_a_file_is_pointed_out(tmp_path):
    (note,) = sim.lint(write(tmp_path, game="[constants]\nregain_percnt = 25")).meta["notes"]
    assert "Did you mean 'regain_percent'" in note


def test_a_core_constant_can_be_changed():
    result = sim.fight(
        case_game(constants={"regain_percent": 10}, rules={"max_rounds": 2}), "hero", "foe", distance=5, fights=2
    )
    assert figure(result, "hero.stamina_left") == 40 - 15 + 4 - 15


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        ("0.5", 0.5),
        ("true", True),
        ("check", "check"),
        ("1d8 + 2", "1d8 + 2"),
        ("[a, b]", ["a", "b"]),
        ("a == 1", "a == 1"),
    ],
)
def test_a_setting_needs_no_quotes(text, value):
    assert parse_setting(f"a.b={text}") == ("a.b", value)


ALTERNATIVES = [
    (entry.path, value) for entry in starter().data.assumptions.values() if entry.path for value in entry.alternatives
]


@pytest.mark.parametrize(("path", "value"), ALTERNATIVES, ids=str)
@pytest.mark.slow
def test_every_alternative_ruling_is_a_change_that_plays(path, value):
    game = starter(**{path: value})
    assert game.digest != starter().digest
    with without_practice():
        assert sim.fight(game, "ledge", fights=4).meta["activations"] > 0


def test_the_starter_is_clean_and_uses_every_modifier():
    game = starter()
    assert sim.lint(game).rows("warnings") == []
    for modifier in ("multitask", "multitask_after", "pause", "tandem", "halt", "reaction", "anytime", "focus"):
        assert any(
            getattr(skill, modifier) != Skill.model_fields[modifier].default for skill in game.data.skills.values()
        )


SLIPS = {
    "heals its target, which is an enemy": {"seconds": 1, "effects": [{"heal": "5"}]},
    "hurts the user and its allies": {"seconds": 1, "target": "self", "radius": 5, "effects": [{"damage": "5"}]},
    "costs no stamina and no time": {"effects": [{"damage": "5"}]},
    "longer than a turn": {"seconds": 4, "effects": [{"damage": "5"}]},
    "has 40 at most": {"stamina": 41, "effects": [{"damage": "5"}]},
    "3 / 2 rounds down to 1": {"seconds": 1, "effects": [{"damage": "weapon * (3/2)"}]},
    "Use health_percent": {
        "seconds": 1,
        "usable_if": "target.health / target.max_health < 1",
        "effects": [{"damage": 1}],
    },
    "does nothing": {"seconds": 1},
}


@pytest.mark.parametrize("words", SLIPS)
def test_a_likely_mistake_is_pointed_out_by_lint_and_by_a_fight(words):
    game = case_game(hero={"skills": ["x"]}, skills={"x": SLIPS[words]})
    assert any(words in row["message"] for row in sim.lint(game).rows("warnings"))
    assert any(words in note for note in sim.fight(game, "hero", "foe", fights=1).meta["notes"])


def test_a_tweak_to_something_absent_from_the_fight_is_noted():
    def noted(party, path):
        return any(
            "changes nothing here" in note
            for note in sim.fight(starter(**{path: 1}), party, "mage", fights=1).meta["notes"]
        )

    assert noted("knight", "skills.gash.stamina")
    assert not noted("knight@2", "skills.gash.stamina")
    assert not noted("slinger", "characters.goblin.defense")


def test_show_agrees_with_play():
    (sheet,) = sim.show(starter(), "knight").rows("sheet")
    first = next(
        row
        for row in sim.replay(starter(), "knight", "slinger", distance=200).rows("events")
        if row["event"] == "move" and row["target"] == "knight"
    )
    assert (sheet["move_feet"], sheet["from_gear_and_passives"]) == (first["amount"], ["speed -1"])


def test_show_gives_paths_that_set_takes():
    values = {row["path"]: row["value"] for row in sim.show(starter(), "riposte").rows("values")}
    assert values["skills.riposte.effects.0.success.0.foil"] == "true"
    assert (
        starter(**dict(parse_setting(f"{path}={value}") for path, value in values.items())).digest == starter().digest
    )


@pytest.mark.slow
def test_the_report_names_the_targets_that_are_missed(tmp_path, monkeypatch):
    monkeypatch.setenv("SIM_PRACTICE", "0.02")
    targets = {
        "duel": {"party": ["soldier"], "foes": ["raider"], "win_rate": [0.9, 1]},
        "short": {"encounter": "brawl", "rounds": [1, 2], "any_death": [0, 1]},
    }
    findings = sim.report(case_game(targets=targets, rules={"max_rounds": 100}), fights=100, out=tmp_path).meta[
        "findings"
    ]
    assert [text.split(" is ")[0] for text in findings if "missed" in text] == [
        "The target 'duel'",
        "The target 'short'",
    ]
