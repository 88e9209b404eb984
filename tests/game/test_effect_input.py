"""What is said about areas, saves, wards, summons and the like when they are written wrongly."""

import re

import pytest

import sim


def effect(text, skill=""):
    return f"[skills.a]\nstamina = 1\n{skill}\neffects = [{{ {text} }}]\n"


def passive(text, skill=""):
    return f"[skills.a]\npassive = 'c'\n{skill}\n[conditions.c]\n{text}\n"


DUEL = "[characters.x]\n[characters.y]\nskills = ['a']\n[encounters.e]\nparty = 'x'\nfoes = 'y'"

BAD = {
    "[skills.a]\nhits = 'all'": "skills.a: 'hits' is for an area. Add its radius",
    "[skills.a]\nradius = 5\naround = 'me'": "skills.a.around: .*'target', 'self' or 'previous'",
    "[skills.a]\nradius = 5\nhits = 'foes'": "skills.a.hits: .*'enemies', 'allies' or 'all'",
    "[skills.a]\nradius = 5\nmax_targets = '1d4'": "skills.a.max_targets: .*cannot roll dice",
    "[skills.a]\nradius = -5": "skills.a.radius: -5 is too low",
    "[skills.a]\nusable_if = 'nth == 1'": "skills.a.usable_if: .*belongs in effects",
    "[skills.a]\nonly = ['attack']": "skills.a.only: this belongs in a condition. .*passive",
    "[skills.a]\nreaction = 'targeted'\ntarget = 'fallen_ally'": "skills.a.target: .*ally_down",
    effect("damage = '1', max_targets = 2"): "skills.a.effects.0: 'max_targets' is for an area",
    effect("damage = '1', save = 'dex', against = '9'"): "skills.a.effects.0.save: .*dexterity",
    effect("damage = '1', save = 'mind'"): "skills.a.effects.0: a save needs 'against': a DC",
    effect("damage = '1', saved = 'half'"): "skills.a.effects.0: 'saved' needs a save. Add",
    effect("damage = '1', save = 'mind', against = '9', saved = 'halved'"): "effects.0.saved: .*'half', 'none'",
    effect("heal = '1', save = 'mind', against = '9', saved = 'half'"): "effects.0: .*Use success and failure",
    effect("damage = '1', save = 'mind', against = '9', failure = [{ push = 5 }]"): 'effects.0: .*saved = "half"',
    effect("damage = 'margin', save = 'mind', against = '9'"): "effects.0: margin could mean.*success or failure list",
    effect("heal = '1', tags = ['holy']"): "skills.a.effects.0: 'tags' means nothing on a heal",
    effect("damage = 'amount'"): "skills.a.effects.0.damage: .*belongs in a condition's incoming",
    effect("damage = 'source.level'"): "skills.a.effects.0.damage: .*Leave it out",
    effect("redirect = true", "reaction = 'targeted'"): 'skills.a.effects.0: .*reaction = "ally_targeted"',
    effect("revive = '5'", "target = 'ally'"): 'skills.a.effects.0: .*target = "fallen_ally"',
    effect("summon = 'wolff'") + "[characters.wolf]": "skills.a.effects.*Did you mean 'wolf'",
    effect("summon = 'wolf:1d4'") + "[characters.wolf]": "skills.a.effects.*Write NAME, NAME@LEVEL, NAME:COUNT",
    effect("summon = 'wolf:0'") + "[characters.wolf]": "skills.a.effects.*outside the limits",
    effect("summon = 'x:63'", "uses = 1") + DUEL: "encounters.e: .*limit of 64 fighters.*Use fewer",
    passive("incoming = { fire = 0.5 }"): r"conditions.c.incoming.fire: .*amount / 2",
    passive("incoming = { fire = 'amount * 0.5' }"): r"conditions.c.incoming.fire: .*/ 2",
    passive("incoming = { fire = 'damage / 2' }"): "conditions.c.incoming.fire: .*amount",
    passive("incoming = ['fire']"): "conditions.c.incoming: a table",
    passive("absorb = 'target.level'"): "conditions.c.absorb: .*Leave out 'target.'",
    passive("only = ['spel']") + "[skills.b]\ntags = ['spell']": "conditions.c.only: .*Did you mean 'spell'",
    passive("only = ['attack']\nmodify = { turn_seconds = 1 }"): "conditions.c.only: .*without 'only'",
    passive("modify = { stamina_cost = '1d4' }"): "conditions.c.modify.stamina_cost: .*cannot roll dice",
    passive("advantage = { againstme = -1 }"): "conditions.c.advantage.againstme: .*Did you mean 'against_me'",
    passive("must_target = true"): "conditions.c.must_target: .*Write 'source'",
    passive("ends_if = '1d6 == 6'"): "conditions.c.ends_if: .*cannot roll dice",
    passive("grants = ['escpe']") + "[skills.escape]": "conditions.c.grants: .*Did you mean 'escape'",
    passive("grants = ['a']"): "conditions.c.grants: a is a passive. Apply its condition",
    passive("on_health = [{ heal = '1' }]"): "conditions.c.on_health.0: .*'below': a per cent",
    passive("on_health = [{ below = 0.5, heal = '1' }]"): "conditions.c.on_health.0.below: a whole number",
    passive("on_health = [{ below = 150, heal = '1' }]"): "conditions.c.on_health.0.below: .*The most is 100",
    passive("on_down = [{ damage = 'weapon', radius = 5 }]"): "conditions.c.on_down.0.damage: .*effects of a skill",
}

SLIPS = {
    effect("damage = '1'", "radius = 5\nmax_targets = 0"): "skills.a.max_targets: the area affects nobody",
    effect("damage = '1', save = 'mind', against = 'essence'"): r'skills.a.effects: .*Write "rating\(essence\)"',
    effect("save = 'mind', against = '9'"): "skills.a.effects: nothing depends on this save",
    passive("incoming = { attack = 2 }"): "conditions.c.incoming.attack: all such damage becomes 2",
    passive("ends_if = 'round > 2'"): "skills.a.passive: a passive never ends, even by ends_if. Give",
    passive("on_down = [{ revive = '5' }, { remove = 'c' }]"): "skills.a.passive: .*even by remove",
    passive("on_down = [{ revive = '5' }]", "uses = 1"): "skills.a.passive: uses and cooldown do not limit",
    passive("must_target = 'source'"): "skills.a.passive: .*Apply it to an enemy",
    passive("on_down = [{ heal = '5' }]"): "conditions.c.on_down.0: .*this heal does nothing. Put it after a revive",
    passive("on_down = [{ damage = '5', radius = 5 }]"): "conditions.c.on_down: .*only its bearer's side",
    passive("on_hit = [{ heal = 'dealt / 2', to = 'self' }]"): "conditions.c.on_hit: dealt counts the whole",
    passive("incoming = { fier = '0' }") + "[skills.b]\nlike = 'attack'\ntags = ['fire']": "Did you mean 'fire'",
    passive("advantage = { against_me = -1 }"): "conditions.c.advantage.against_me: .*rules.to_hit",
    effect("heal = '5'", "target = 'fallen_ally'"): "skills.a.effects.0: its target has fallen",
    effect("damage = 'natural'"): r'skills.a: .*Add tags = \["attack"\]',
    effect("redirect = true", "reaction = 'ally_targeted'"): 'skills.a.target: .*add target = "ally"',
    effect("summon = 'wolf'") + "[characters.wolf]\nnpc = true": 'skills.a.target: .*Add target = "self"',
    effect("morale = '1'", "radius = 9\naround = 'self'\nhits = 'allies'"): 'skills.a.target: .*Add target = "self"',
    effect("damage = '1'", "radius = 9\ntarget = 'self'"): 'skills.a.target: .*Add hits = "enemies"',
}


@pytest.mark.parametrize("text", BAD)
def test_bad_input_names_the_file_the_place_and_a_fix(text, tmp_path):
    (file := tmp_path / "game.toml").write_text(text, encoding="utf-8")
    with pytest.raises(sim.InputError, match=BAD[text]) as caught:
        sim.load(tmp_path)
    assert str(file) in str(caught.value)


@pytest.mark.parametrize("text", SLIPS)
def test_what_would_quietly_mislead_is_pointed_out(text, tmp_path):
    (tmp_path / "game.toml").write_text(text, encoding="utf-8")
    (warning,) = (row for row in sim.lint(tmp_path).rows("warnings") if row["kind"] != "unplanned")
    assert re.search(SLIPS[text], f"{warning['path']}: {warning['message']}")
