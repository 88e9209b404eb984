"""Adding, removing and renaming: in overrides, and in a game's own files."""

import re
import shutil
from random import Random

import pytest
from helpers import CASES, starter

import sim
from sim.common.files import STARTER
from sim.game.editing.changes import Change, changes_between, settings_for, with_changes
from sim.game.editing.renaming import Rename, renamed
from sim.game.editing.saving import edit_files, patch_text
from sim.game.loading.overrides import leaves


def loaded(game, tree):
    return sim.load(game, settings_for(changes_between(game.tree, tree)))


def comments_in(folder):
    texts = (file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.toml")))
    return [comment for text in texts for comment in re.findall(r"(?m)(?:^|  )# .*", text)]


@pytest.fixture
def own(tmp_path):
    return sim.load(shutil.copytree(STARTER, tmp_path / "game"))


def test_overrides_add_and_remove_entries_and_keys(tmp_path):
    (tmp_path / "a.patch").write_text(
        "[add.constants]\nsmite_die = 6\n[remove]\nencounters.gap = true\nskills.gash.cooldown = true"
    )
    data = sim.load(STARTER, patch=tmp_path / "a.patch").data
    assert (data.constants["smite_die"], "gap" in data.encounters, data.skills["gash"].cooldown) == (6, False, 0)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("remove.skills.gsh", True, "Did you mean 'gash'"),
        ("remove.skills.push", True, "part of the core rulebook"),
        ("remove.skills.gash", True, "there is no skill 'gash'"),
        ("remove.skills.gash.effects.0", True, "set it whole"),
        ("remove.skills.gash", False, "as in remove.skills.parry=true"),
    ],
)
def test_a_bad_removal_is_explained(path, value, message):
    with pytest.raises(sim.InputError, match=message):
        starter(**{path: value})


@pytest.mark.slow
def test_renaming_any_entry_leaves_a_valid_game_with_no_trace_of_the_old_id():
    game = sim.load(CASES / "every_key.toml")
    own = [
        place
        for place, source in game.origins.sources.items()
        if len(place) == 2 and place[0] not in ("rules", "relationships", "checks") and not source.startswith("core")
    ]
    assert len({section for section, _ in own}) > 12
    for section, old in own:
        tree = renamed(game.tree, Rename(section, old, "zz_new"))
        assert old not in getattr(loaded(game, tree).data, section)
        assert renamed(tree, Rename(section, "zz_new", old)) == game.tree


def test_a_rename_reaches_formulas_but_no_prose(own):
    tree = renamed(
        renamed(own.tree, Rename("conditions", "exposed", "open")), Rename("constants", "smite_dice", "holy")
    )
    assert tree["skills"]["low_blow"]["usable_if"] == "target.has(open) or target.has(toppled)"
    assert tree["skills"]["smite"]["effects"] == [{"extra_damage": "(holy)d8 + bonus(essence) + 1"}]


def test_saving_keeps_every_comment_and_the_place_of_a_renamed_entry(own):
    folder, tree = own.file.parent, own.tree
    comments = comments_in(folder)
    renames = [
        Rename("characters", "hound", "war dog"),
        Rename("weapons", "fangs", "teeth"),
        Rename("weapons", "mace", "maul"),
    ]
    for rename in renames:
        tree = renamed(tree, rename)
    changes = [
        Change(("encounters", "wyrm", "notes"), "", None),
        Change(("skills", "jab"), None, {"stamina": 3, "seconds": 1, "effects": [{"damage": "1d4"}]}),
        Change(("skills", "push", "stamina"), 7, 9),
        Change(("constants", "spare"), None, 2),
        Change(("tables", "smiting"), {}, None),
        Change(("characters", "knight", "skills"), [], ["parry", "jab", *tree["characters"]["knight"]["skills"][1:]]),
    ]
    edited = loaded(own, with_changes(tree, changes))
    edit_files(own, edited, renames)
    assert sim.load(folder).digest == edited.digest
    assert comments_in(folder) == comments
    assert 'the skeleton too.\n\n[characters."war dog"]\n' in (folder / "monsters.toml").read_text()
    assert '    "parry", "jab", "charge",' in (folder / "builds.toml").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("source", [STARTER, STARTER.with_name("d20")], ids=["starter", "d20"])
def test_random_edits_give_one_game_as_settings_as_a_patch_and_in_the_files(source, tmp_path):
    game, luck, made = sim.load(shutil.copytree(source, tmp_path / "game")), Random(1), 0
    comments = comments_in(tmp_path)
    for _ in range(40):
        place, value = luck.choice(
            [each for each in leaves(game.tree) if len(each[0]) > 2 and each[0][0] != "assumptions"]
        )
        shuffled = luck.sample(value, len(value) - 1) if isinstance(value, list) and value else None
        after = luck.choice([None, value + 1 if type(value) is int else shuffled])
        try:
            edited = loaded(game, with_changes(game.tree, [Change(place, value, after)]))
        except sim.InputError:
            continue
        (tmp_path / "a.patch").write_text(patch_text(edited.settings), encoding="utf-8")
        assert sim.load(game, patch=tmp_path / "a.patch").digest == edited.digest
        edit_files(game, edited)
        game, made = sim.load(game.file), made + 1
        assert game.digest == edited.digest
    assert made > 15 and [each for each in comments if each[0] == "#"] == [
        each for each in comments_in(tmp_path) if each[0] == "#"
    ]
