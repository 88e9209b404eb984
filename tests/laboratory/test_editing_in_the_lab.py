"""The lab's pending edits, through its server: undo, clashes with the files, and saving."""

import shutil

import pytest
from helpers import CASES
from labs import Lab, Refused

import sim
from sim.common.files import STARTER
from sim.game.schema.definition import SECTIONS
from sim.laboratory.forms import Forms


@pytest.fixture
def file(tmp_path):
    return shutil.copy(CASES / "duels.toml", tmp_path / "game.toml")


@pytest.fixture
def lab(file):
    return Lab(file)


def rewrite(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def pending(lab):
    return {row["path"]: row["after"] for row in lab.contents()["pending"]}


@pytest.mark.parametrize("typed", ["2d6", 2.7, "2,7", -1])
def test_what_is_no_count_is_refused_at_its_field(lab, typed):
    assert [each["path"] for each in lab.change("weapons", "sword", stamina=typed)] == ["weapons.sword.stamina"]
    assert pending(lab) == {}


def test_every_key_of_the_schema_has_a_field():
    game = sim.load(CASES / "every_key.toml")
    forms = Forms(game)

    def check(field, value, path):
        if field["kind"] == "table" and isinstance(value, dict):
            for key, inner in value.items():
                check(forms.models[field["model"]][key], inner, f"{path}.{key}")
        elif field["kind"] in ("map", "list"):
            items = value.values() if field["kind"] == "map" else value if isinstance(value, list) else [value]
            for inner in items:
                check(field["item"], inner, path)
        else:
            kinds = {"flag": bool, "value": int | float | str, "values": list | int | str, "table": str}
            assert isinstance(value, kinds[field["kind"]]), path

    for section in {*SECTIONS, "rules", "relationships"} - {"assumptions"}:
        check(forms.sections[section], game.tree[section], section)


def test_typing_is_undone_as_a_whole_and_a_restart_keeps_the_history(lab, file):
    place = ["constants", "keenness"]
    for before, after, typing in ((0, 1, "a"), (1, 12, "a"), (12, 5, "b")):
        lab.edit(place=place, before=before, after=after, typing=typing)
    lab.undo()
    again = Lab(file)
    assert pending(again) == {"constants.keenness": "12"}
    again.undo()
    assert pending(again) == {}
    again.undo(steps=-2)
    assert pending(again) == {"constants.keenness": "5"}


def test_two_labs_on_one_game_keep_each_others_edits(lab, file):
    other = Lab(file)
    lab.change("weapons", "sword", stamina=9)
    other.edit(place=["constants", "keenness"], before=0, after=2)
    lab.workspace.note_verdicts([], "", "sim matrix")  # as when a question ends, while nobody looks at this lab
    both = {"weapons.sword.stamina": "9", "constants.keenness": "2"}
    assert pending(Lab(file)) == pending(lab) == pending(other) == both


def test_an_entry_lists_what_names_it_in_a_formula_too(tmp_path):
    (file := tmp_path / "game.toml").write_text(
        """
        constants = { edge = 1, edge_two = 2 }
        derived.might.formula = "strength + edge"
        weapons.club = { damage = "1d6 + might", stamina = 5, seconds = 1, notes = "It has no edge." }
        characters.thug.weapons = ["club"]
        """
    )
    lab = Lab(file)
    assert lab.entry(place=["constants", "edge"])["used_by"] == [["derived", "might"]]
    assert lab.entry(place=["constants", "edge_two"])["used_by"] == []
    assert lab.entry(place=["derived", "might"])["used_by"] == [["weapons", "club"]]
    assert lab.entry(place=["weapons", "club"])["used_by"] == [["characters", "thug"]]


def test_an_edit_of_the_same_value_in_the_file_is_a_clash_that_stops_saving(lab, file):
    lab.change("weapons", "sword", stamina=9)
    rewrite(file, "stamina = 7", "stamina = 12")
    lab.change("weapons", "axe", weight=7)  # which must not settle it
    text = file.read_text()
    for save in (lab.save, lambda: lab.save_patch(name="a")):
        with pytest.raises(Refused, match=r"weapons.sword.stamina has been changed in the game's files too"):
            save()
    assert file.read_text() == text and lab.contents()["pending"][0]["in_files"] == "12"
    lab.drop(place=["weapons", "sword", "stamina"])
    assert lab.entry(place=["weapons", "sword"])["value"]["stamina"] == 12
    lab.undo()
    lab.insist(place=["weapons", "sword", "stamina"])
    lab.save()
    assert file.read_text() == text.replace("stamina = 12", "stamina = 9").replace("weight = 6", "weight = 7")


def test_a_form_that_is_out_of_date_undoes_no_edit_of_the_file(lab, file):
    shown = lab.entry(place=["weapons", "sword"])["value"]
    rewrite(file, "stamina = 7", "stamina = 12")
    lab.edit(place=["weapons", "sword"], before=shown, after=shown | {"weight": 4})
    assert pending(lab) == {"weapons.sword.weight": "4"}


def test_a_typo_in_the_file_gives_the_message_of_lint_and_can_be_mended(lab, file):
    lab.change("weapons", "axe", weight=7)
    rewrite(file, "stamina = 7", "stamnia = 7")
    with pytest.raises(sim.InputError) as linted:
        sim.lint(file)
    assert lab.state()["state"]["file_problem"] == str(linted.value)
    with pytest.raises(Refused, match="Mend this first"):
        lab.save()
    (shown,) = lab.broken_files()["files"]
    with pytest.raises(Refused, match="has changed since"):
        lab.mend_file(name=shown["file"], before="older", after="")
    state = lab.mend_file(name=shown["file"], before=shown["text"], after=shown["text"].replace("stamnia", "stamina"))[
        "state"
    ]
    assert (state["file_problem"], state["edits"]) == ("", 1)


def test_an_edit_to_an_entry_that_the_file_has_lost_is_a_clash(lab, file):
    lab.change("weapons", "spear", range=10)
    rewrite(file, "spear = ", "# spear = ")
    lab.change("weapons", "axe", weight=7)
    assert lab.state()["state"]["clashes"] == 1
    assert lab.drop(place=["weapons", "spear", "range"])["state"]["edits"] == 1


def test_an_edit_within_a_list_that_the_file_reorders_is_a_clash(lab, file):
    rewrite(file, 'foes = ["rat"]', 'foes = [{ who = "rat" }, { who = "raider" }]')
    lab.change("encounters", "cellar", foes=[{"who": "rat", "at": [9, 0]}, {"who": "raider"}])
    assert pending(lab) == {"encounters.cellar.foes.0.at": "[9, 0]"}
    rewrite(file, '{ who = "rat" }, { who = "raider" }', '{ who = "raider" }, { who = "rat" }')
    assert lab.state()["state"]["clashes"] == 1


def test_new_copied_renamed_and_deleted_entries_are_saved(lab, file, tmp_path):
    assert lab.change("skills", "jab", stamina=3, effects=[{"damage": "1d4"}]) == []
    lab.change("characters", "soldier", skills=["jab"])
    lab.copy(place=["weapons", "axe"], name=" big  axe ")
    lab.rename(place=["characters", "rat"], name="mouse")
    lab.rename(place=["characters", "mouse"], name="vole")
    lab.delete(place=["weapons", "spear"])
    for act, message in (
        (lambda: lab.delete(place=["weapons", "bite"]), "still needs bite"),
        (lambda: lab.delete(place=["skills", "push"]), "core rulebook"),
        (lambda: lab.rename(place=["weapons", "axe"], name="Sword"), "already a weapon called 'sword'"),
        (lambda: lab.drop(place=["skills", "jab"]), "no skill 'jab'"),
    ):
        with pytest.raises(Refused, match=message):
            act()
    assert set(pending(lab)) == {
        "characters.vole",
        "weapons.spear",
        "weapons.big axe",
        "skills.jab",
        "characters.soldier.skills",
    }
    lab.save_patch(name="all")
    patched = sim.load(file, patch=tmp_path / "all.patch")
    assert lab.save()["state"]["edits"] == 0
    saved = sim.load(file)
    assert saved.digest == patched.digest
    assert list(saved.data.weapons)[1:] == ["sword", "axe", "bite", "big axe"]
    assert saved.data.encounters["cellar"].foes[0].who == "vole" and saved.data.characters["soldier"].skills == ["jab"]


def test_clearing_a_key_of_the_core_rulebook_gives_its_value_back(lab):
    lab.change("skills", "push", stamina=2)
    lab.change("skills", "push", stamina=None)
    assert pending(lab) == {}


def test_toml_is_taken_only_if_it_defines_that_entry_alone(lab):
    place, text = ["armor", "chain"], "[armor.chain]\nDefense = 3"
    before = lab.entry(place=place)["value"]
    for bad, message in ((text + "\n[armor.x]", "nothing else"), (text + "d6", "not valid TOML")):
        assert message in lab.edit(place=place, before=before, toml=bad)["problems"][0]["message"]
    lab.edit(place=place, before=before, toml=text)
    assert pending(lab) == {"armor.chain.defense": "3", "armor.chain.weight": "(none)"}


def test_a_formula_is_worked_out_for_one_who_has_it(lab):
    user = lab.entry(place=["weapons", "axe"])["user"]
    dice, fixed, live = lab.formula_odds(formulas=["2d6 + bonus(strength)", "level * 2", "dealt"], user=user)["odds"]
    assert (user, dice["text"], fixed["text"], live) == ("raider@3", "5 to 15, mean 10.0", "comes to 6", None)
    assert dice["bars"] == [round(ways / 6, 3) for ways in (1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1)]


def test_a_patch_is_replaced_only_when_asked_and_stays_in_the_folder(lab, tmp_path):
    lab.change("weapons", "axe", weight=7)
    (tmp_path / "a.patch").write_text("mine")
    assert lab.save_patch(name="a")["exists"] and (tmp_path / "a.patch").read_text() == "mine"
    lab.save_patch(name="a", replace=True)
    assert sim.load(tmp_path, patch=tmp_path / "a.patch").overrides == {"weapons.axe.weight": 7}
    with pytest.raises(Refused, match="Name the patch"):
        lab.save_patch(name="../a")


def test_a_file_outside_the_folder_is_not_written(file, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "game.toml").write_text('include = ["../game.toml"]')
    lab, text = Lab(tmp_path / "inner" / "game.toml"), file.read_text()
    lab.change("weapons", "axe", weight=7)
    for act in (lab.save, lambda: lab.ask(words=["export", "../out.xlsx"])):
        with pytest.raises(Refused, match="only inside the game's folder"):
            act()
    assert file.read_text() == text


def test_a_game_in_a_spreadsheet_gets_a_patch_and_its_cells(file, tmp_path):
    sim.export(file, tmp_path / "book" / "game.xlsx")
    lab = Lab(tmp_path / "book" / "game.xlsx")
    lab.change("weapons", "axe", stamina=9)
    with pytest.raises(Refused, match="does not write spreadsheets"):
        lab.save()
    said = lab.save_patch(name="a")["message"]
    assert "row 3, column" in said and "weapons.axe.stamina = 9" in said


def test_edits_to_the_starter_go_with_its_copy(tmp_path):
    lab = Lab(STARTER / "game.toml", started_in=tmp_path)
    lab.change("skills", "parry", stamina=1)
    with pytest.raises(Refused, match="part of the program"):
        lab.save()
    lab.open(folder="mine", copy_of="starter")
    lab.unpin(party="", foes=None)
    lab.save()
    assert sim.load(tmp_path / "mine").data.skills["parry"].stamina == 1
