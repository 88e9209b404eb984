"""Spreadsheets as people save them give the same game as TOML, or a message that names the cell."""

import csv
import datetime
import io
import subprocess
import zipfile
from pathlib import Path

import pytest
from doc_pages import blocks
from helpers import CASES, write_values
from openpyxl import Workbook

import sim
from sim.cli.main import main
from sim.game.spreadsheets import grids
from sim.game.spreadsheets.workbooks import WorkbookFile
from sim.game.versions.differences import differences, other_version

SAVED = CASES / "libreoffice"
HEADER = ["id", "damage", "stamina", "seconds"]
CLUB = ["club", "1d6", 4, 1.5]
CLEAN = "id,damage,stamina,seconds\nclub,1d6,4,1.5\n"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    file = Path(name)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def as_csv(rows, name="weapons.csv"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return write(name, text.getvalue())


def as_book(sheets, name="book.xlsx", edit=lambda sheet: None):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        edit(sheet)
    book.save(name)
    return name


def including(*names, more=""):
    return write("game.toml", f"include = {list(names)}\n{more}")


def of_toml(text):
    return sim.load(write("same.toml", text)).digest


def club():
    return of_toml('weapons.club = { damage = "1d6", stamina = 4, seconds = 1.5 }')


def refusal(file):
    with pytest.raises(sim.InputError) as caught:
        sim.load(file)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "id;damage;stamina;seconds\nclub;1d6;4,0;1,5\n",
        "sep=|\nid|damage|stamina|seconds\nclub|1d6|4|1,5\n",
        "id\tdamage\tstamina\tseconds\nclub\t1d6\t4\t1.5\n",
        'id,damage,stamina,seconds\nclub,1d6,4.0,"1,50"\n',
        " Name ,DAMAGE\xa0, Stamina,Seconds,,\n club\xa0, 1d6 , +4 ,1.5,,\n,,,,,\n",
        "Weapons, as of May, by Ann, and Bo, and Cy\n\nname;damage;stamina;seconds\n;;;\nclub;1d6;4;1,5",
        "Damage,Weapon,Stamina,Seconds,Comments,# Cost\n1d6,club,4,1.5,cheap,#DIV/0!\n1d4,# old club,x,y\n",
        "id,damage,stamina,seconds,range,notes\nclub,“1d6”,4,1.5, Melee,\nid,damage,stamina,seconds,range,notes\n",
    ],
)
def test_csv_as_people_save_it(text):
    assert sim.load(including(write("weapons.csv", text))).digest == club()


@pytest.mark.parametrize(
    "name", ["Weapons.CSV", "Skills game - Weapons (1).csv", "weapons/blunt.csv", "weapons/armor.csv", "weapon_v2.csv"]
)
def test_a_files_name_tells_its_section(name):
    assert sim.load(including(write(name, CLEAN))).digest == club()


@pytest.mark.parametrize(
    ("section", "header", "cell", "toml"),
    [
        ("skills", "Multitask", "WAHR", "multitask = true"),
        ("skills", "Multitask", True, "multitask = true"),
        ("skills", "Multitask After", "0,5", "multitask_after = 0.5"),
        ("skills", "Target", "Other Ally", 'target = "other_ally"'),
        ("skills", "stamina", "Weapon", 'stamina = "weapon"'),
        ("skills", "stamina", "8", "stamina = 8"),
        ("skills", "range", "1 000,5", "range = 1000.5"),
        ("skills", "range", "1,000,000", "range = 1000000"),
        ("skills", "tags", "fire,  cold  iron\nspell,", 'tags = ["fire", "cold iron", "spell"]'),
        ("skills", "tags", "[fire, spell]", 'tags = ["fire", "spell"]'),
        ("skills", "tags", '"a, b", "c"', 'tags = ["a, b", "c"]'),
        ("skills", "effects", '{ damage = “1d6 – 1” }\n{ heal = 1,\nto = "self" }',
         'effects = [{ damage = "1d6 - 1" }, { heal = 1, to = "self" }]'),
        ("skills", "effects", 'damage = "1d6", tags = ["fire"]', 'effects = [{ damage = "1d6", tags = ["fire"] }]'),
        ("skills", "effects", "effects = [{ heal = 1 }]", "effects = [{ heal = 1 }]"),
        ("skills", "notes", "“Hi” – 1/2\nagain", 'notes = "“Hi” – 1/2\\nagain"'),
        ("conditions", "Modify.Turn Seconds", "−0,5", "modify = { turn_seconds = -0.5 }"),
        ("conditions", "modify", "defense = 1, speed = -1", "modify = { defense = 1, speed = -1 }"),
        ("conditions", "advantage.against me", -1, "advantage = { against_me = -1 }"),
        ("conditions", "incoming.*", "amount / 2", 'incoming = { "*" = "amount / 2" }'),
        ("characters", "Strength", "8.0", "strength = 8"),
        ("characters", "Body Weight", 150.5, "body_weight = 150.5"),
        ("characters", "growth", "strength, speed", 'growth = [["strength", "speed"]]'),
        ("characters", "priority", "attack, move", 'priority = ["attack", "move"]'),
        ("characters", "priority", '"move", { use = "attack" }', 'priority = ["move", { use = "attack" }]'),
    ],
)  # fmt: skip
def test_a_cell_gives_what_toml_does(section, header, cell, toml):
    rows, wanted = [["id", header], ["it", cell]], of_toml(f"[{section}.it]\n{toml}")
    assert sim.load(as_csv(rows, f"{section}.csv")).digest == wanted
    assert sim.load(as_book({section: rows})).digest == wanted


@pytest.mark.parametrize("cell", ["0.65, 0.8", "0,65; 0,8", "[0.65,0.8]", "65%..80%"])
def test_a_range(cell):
    targets = [["id", "party", "foes", "win rate"], ["fair", "a", "a:2", cell]]
    game = sim.load(as_book({"Characters": [["id"], ["a"]], "Targets": targets}))
    assert game.data.targets["fair"].win_rate == (0.65, 0.8)


def test_constants_rules_and_changes_to_the_core_rulebook():
    sheets = {
        "Constants": [["Name", "Value", "Notes"], ["edge", 2.0, "a try"], ["regain_percent"]],
        "Rules": [["Rule", "Value"], ["To Hit", "Check"]],
        "Skills": [["id", "stamina", "seconds", "halt"], ["push", 9], [None, None, None, False]],
    }
    wanted = of_toml('constants.edge = 2\nrules.to_hit = "check"\nskills.push.stamina = 9')
    assert sim.load(as_book(sheets)).digest == wanted


@pytest.mark.parametrize(
    ("column", "cell", "problem"),
    [
        ("D", "1/2", "Write a fraction as 0.5"),
        ("D", "2-Jan", "is a date"),
        ("B", "1/2/2026", "is a date"),
        ("B", "2026-01-02", "is a date"),
        ("C", "1,000", "Write 1 or 1000"),
        ("C", "50%", "hundredth"),
        ("C", "#REF!", "shows the error #REF!"),
        ("A", "#N/A", "shows the error #N/A"),
        ("A", None, "has no id"),
        ("C", "4 points", "a number belongs here"),
        ("C", 4.5, "a whole number belongs here"),
        ("C", None, "missing"),
        ("B", "1d6 +", "weapons.club.damage"),
        ("B", "1d6 + strenght", "Did you mean 'strength'?"),
        ("E", "{ apply = toppled }", "Text needs quotes"),
        ("E", "{ seconds = 0,5 }", "decimals with a point"),
        ("E", '{ apply = "topled" }', "Did you mean 'toppled'?"),
        ("F", "stray", "no header"),
    ],
)
def test_an_error_names_the_cell(column, cell, problem):
    row = [*CLUB, None, None]
    row["ABCDEF".index(column)] = cell
    rows = [["Arms"], [*HEADER, "on_hit"], [], row]
    for file, sheet in ((as_csv(rows), ""), (as_book({"Weapons": rows}), ", sheet Weapons")):
        message = refusal(including(file))
        assert message.startswith(f"{file}{sheet}, row 4, column {column}") and problem in message


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("weapons.csv", "id,damge\nclub,1", "row 1, column B: unknown column 'damge'. Did you mean 'damage'?"),
        ("characters.csv", "id,level,strenght\na,1,6", "Did you mean 'strength'? To keep a column of your own"),
        ("weapons.csv", "id,damage,Damage\n", "row 1, column C: column B is 'damage' too"),
        ("weapons.csv", "id,name,damage\n", "column A holds the ids already"),
        ("skills.csv", "id,effects.0.damage\n", "'effects' has no columns inside it"),
        ("weapons.csv", CLEAN + "club ,1,1,1", "row 3, column A: weapons.club: already defined in weapons.csv, row 2"),
        ("armor.csv", "id,modify,modify.speed\na,speed = 1,2", "column C: armor.a.modify.speed: already defined"),
        ("weapons.csv", "axe,1d8,5,1\n" + CLEAN, "row 1, column A: this looks like an entry, but is above the header"),
        ("weapons.csv", "club,1d6,4,1\n", "no header row"),
        ("weapons.csv", "id;weight\nclub;1.500", "Write 1.5 or 1500"),
        ("weapons.csv", 'id,notes\nclub,"open\naxe,shut\n', "row 2: not valid CSV"),
        ("skills.csv", "id,halt\na,maybe", "TRUE or FALSE"),
        ("rules.csv", "name,value\nto_hti,check", "row 2, column A: there is no rule 'to_hti'. Did you mean 'to_hit'?"),
        ("game.csv", "name,value\nformat,2", "row 2, column B: format: this version reads format 1"),
        ("weapons.csv", "id\népée".encode("cp1252"), "save it as 'CSV UTF-8'"),
        ("weapons.csv", "", "it is empty"),
        ("stuff.csv", CLEAN, "its name does not say what it holds"),
        ("weapons.xlsb", "x", "Save it as .xlsx"),
        ("weapons.ods", "x", "not a workbook"),
        ("weapons.xls", "<html></html>", "not a workbook"),
        ("weapons.xlsx", CLEAN, "not a workbook"),
        pytest.param("weapons.csv", "id" + "\n" * grids.ROWS + "club", "past the limit of 20,000 rows", id="rows"),
        pytest.param("weapons.csv", b"," * 10_000_001, "larger than the limit", id="bytes"),
    ],
)
def test_a_bad_file_is_refused(name, text, problem):
    message = refusal(including(write(name, text)))
    assert message.startswith(name) and problem in message


def test_an_inherited_value_and_a_second_definition_are_traced_to_their_cells():
    file = as_csv([["id", "like", *HEADER[1:]], ["axe", "club"], ["club", None, "1d6 + oops", 4, 1]])
    assert refusal(file).startswith("weapons.csv, row 3, column C")
    message = refusal(including(file, more="weapons.axe.stamina = 1"))
    assert message.startswith("weapons.csv, row 2, column A") and "already defined in game.toml" in message


@pytest.mark.parametrize(
    ("value", "number_format", "problem"),
    [
        (datetime.date(2026, 1, 2), "d-mmm", "2026-01-02 is a date"),
        (0.5, "0%", "50% could mean"),
        ("=1+1", "General", "not its result"),
        (2, '0" %"', None),
    ],
)
def test_what_only_a_workbook_holds(value, number_format, problem):
    def edit(sheet):
        sheet["D2"], sheet["D2"].number_format = value, number_format
        sheet["XFD900000"].number_format = "0"  # formatting alone is past no limit

    file = as_book({"Weapons": [[*HEADER, "# mine"], [*CLUB, "=1/0"]]}, edit=edit)
    if problem:
        assert "sheet Weapons, row 2, column D" in refusal(file) and problem in refusal(file)
    else:
        assert sim.load(file).data.weapons["club"].seconds == 2


def test_cells_merged_across_columns_are_refused():
    file = as_book({"Weapons": [HEADER, CLUB]}, edit=lambda sheet: sheet.merge_cells("C2:D2"))
    assert "row 2, column C: cells are merged across" in refusal(file)


def test_which_sheets_are_read():
    scratch = [["name", "damage", "mean"], ["axe", "=1/0"]]
    write("~$book.xlsx", "a lock")
    as_book({" WEAPONS - blunt": [HEADER, CLUB], "Scratch": scratch, "# Mine": scratch, "Armour": []})
    game = sim.load(including("*.xlsx"))
    assert game.digest == club() and [note.partition(":")[0] for note in game.notes] == ["book.xlsx, sheet Scratch"]
    assert sim.load(as_book({"Sheet1": [HEADER, CLUB], "Sheet2": [[1]]}, "weapons.xlsx")).digest == club()
    assert "Did you mean 'weapons'" in refusal(as_book({"Wepons": [HEADER, CLUB], "Items": []}))
    assert "no sheet is named for a section" in refusal(as_book({"Sheet1": [HEADER, CLUB]}))


def test_a_heading_among_the_characters_is_pointed_out():
    game = sim.load(write("characters.csv", "id,level\nHeroes,\nann,1\n# Monsters,\n"))
    assert list(game.data.characters) == ["Heroes", "ann"]
    assert len(game.notes) == 1 and "row 2, column A: 'Heroes' is read as a character" in game.notes[0]


def test_a_workbook_past_the_limits_is_refused():
    assert "row 1, column XFD: past the limit" in refusal(as_book({"Items": [{"XFD": 1}]}))
    with zipfile.ZipFile("book.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(grids.UNPACKED_BYTES))
    assert "unpacks to more than the limit" in refusal("book.xlsx")


@pytest.mark.parametrize("name", ["draft.xlsx", "draft.ods"])
def test_a_workbook_that_libreoffice_calculated(name):
    """It has a title, a scratch sheet, formulas, an error in a column of its own, and a cell merged downwards."""
    assert sim.load(SAVED / name).digest == of_toml("""
        skills.jab = { multitask = true, effects = [{ damage = "1d4" }, { apply = "toppled" }] }
        [weapons]
        club = { damage = "1d6", stamina = 4, seconds = 1.5, tags = ["blunt", "wood"] }
        sling = { damage = "2d4", stamina = 5, seconds = 0.3, range = 60, on_hit = [{ apply = "toppled" }] }
        dart = { damage = 3, stamina = 5, seconds = 1, range = 20 }
    """)


def test_an_export_that_libreoffice_saved_again_and_as_german_csv():
    wanted = sim.load(SAVED / "exported.toml").digest
    assert sim.load(SAVED / "exported.xlsx").digest == wanted
    assert (
        sim.load(including(*(write(file.name, file.read_bytes()) for file in SAVED.glob("exported-*")))).digest
        == wanted
    )


@pytest.mark.parametrize("name", ["dated-weapons.xlsx", "dated-weapons.csv"])
def test_a_half_that_libreoffice_made_a_date(name):
    assert "row 2, column D: weapons.club.seconds" in refusal(SAVED / name) and "is a date" in refusal(SAVED / name)


def test_tune_edits_toml_but_no_spreadsheet(capsys):
    game = sim.load(including(write("weapons.csv", CLEAN), more="[characters.a]\nweapons = ['club']\n"))
    assert main(["tune", "a", "a", "--vary", "weapons.club.stamina=1..9", "--win-rate", "60%", "--write"]) == 2
    assert "weapons.csv, row 2, column C: weapons.club.stamina: --write edits only TOML" in capsys.readouterr().err
    write_values(game, {"skills.push.stamina": 9})
    assert sim.load().digest == sim.load(game, set={"skills.push.stamina": 9}).digest
    with pytest.raises(sim.InputError, match=r"weapons\.csv: skills\.push\.stamina: --write edits only TOML"):
        write_values(sim.load("weapons.csv"), {"skills.push.stamina": 9})
    with pytest.raises(sim.InputError, match="a patch is written in TOML"):
        sim.load(patch="weapons.csv")


def test_tune_edits_an_entry_however_its_file_spells_it():
    write_values(sim.load(write("game.toml", "[Skills.push]\nStamina = 3\n")), {"skills.push.stamina": 9})
    assert Path("game.toml").read_text() == "[Skills.push]\nStamina = 9\n"


def test_names_in_any_letter_case():
    sheets = {
        "Weapons": [HEADER, ["club", "1d6", 4, 1.5]],
        "Skills": [["id", "stamina"], ["PUSH", 9]],
        "Constants": [["name", "value"], ["Regain Percent", 40]],
        "Characters": [["id", "weapons"], ["ann", " Club"]],
    }
    changes = {"skills.push.stamina": 9, "constants.regain_percent": 40, "characters.ann.weapons": ["club"]}
    assert sim.load(as_book(sheets)).digest == sim.load(write("weapons.csv", CLEAN), set=changes).digest


def test_a_git_revision_has_its_own_spreadsheets():
    including(write("weapons.csv", CLEAN), as_book({"Items": [["id", "weight"], ["rock", 1]]}))
    for words in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "a"]):
        subprocess.run(["git", *words], check=True, capture_output=True)
    write("weapons.csv", CLEAN.replace(",4,", ",5,"))
    as_book({"Items": [["id", "weight"], ["rock", 2]]})
    now = sim.load()
    assert differences(other_version("HEAD", now), now) == [("weapons.club.stamina", 4, 5), ("items.rock.weight", 1, 2)]


def test_the_manuals_example():
    write("game.toml", blocks("docs/how-to/spreadsheets.md", "toml")[0])
    for name, text in zip(("weapons.csv", "characters.csv"), blocks("docs/how-to/spreadsheets.md", "csv"), strict=True):
        write(name, text)
    data = sim.load().data
    assert (data.characters["captain"].height, data.characters["captain"].weapons) == (5.5, ["flail", "sabre"])
    assert data.weapons["flail"].on_hit[0].apply == "toppled" and sim.lint().rows("warnings") == []


def test_lint_lists_every_bad_cell_and_nothing_that_follows_from_them():
    weapons = [
        ["Name", "Damage", "Stamina", "Seconds", "Cost"],
        ["pole", "1d6", "5 sp", "1 sec", 3],
        ["axe", "1d", 5, 1],
    ]
    book = as_book({"Weapons": weapons, "Characters": [["Name", "Weapons"], ["a", "pole"], ["b", "sord"]]})
    with pytest.raises(sim.InputError) as caught:
        sim.lint(book)
    cells = sorted(line.split(": ")[0].partition("sheet ")[2] for line in str(caught.value).split("\n"))
    faults = [f"Weapons, row {row}, column {column}" for row, column in ("1E", "2C", "2D", "3B")]
    assert cells == ["Characters, row 3, column B", *faults]


def all_problems(file):
    with pytest.raises(sim.InputError) as caught:
        sim.lint(file)
    return str(caught.value).split("\n")


def test_lint_lists_cells_by_row_and_then_by_column():
    spare = ["#"] * 23
    rows = [["id", "damage", *spare, "stamina", "seconds"]]
    rows += [[f"w{row}", "1d6", *spare, "many", "long"] for row in range(2, 13)]
    cells = [line.split(": ")[0] for line in all_problems(as_csv(rows))]
    assert cells == [f"weapons.csv, row {row}, column {column}" for row in range(2, 13) for column in ("Z", "AA")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rules.csv", "advantage,pooled\nname,value\nto_hit,check"),
        ("rules.csv", "My rules\n\nAdvantage,poled\nname,value\nto_hit,check"),
        ("constants.csv", "edge,+2\nname,value\nwit,1"),
        ("characters.csv", "captain,guard\nid,like\nlookout,\nguard,"),
        ("characters.csv", 'ann,"Push, attack"\nid,priority\nzed,'),
        ("characters.csv", "ann,yes\nid,npc\nzed,"),
        ("weapons.csv", "axe,1d8 + 1,,\nid,damage,stamina,seconds\nmace,1d6,4,1"),
        ("skills.csv", "aid,ally\nid,target\njab,enemy"),
        ("skills.csv", "burn,fire\nid,tags\nscorch,fire"),
        ("skills.csv", "burn,damage = 1\nid,effects\nscorch,"),
    ],
)
def test_an_entry_sorted_above_the_header_is_refused(name, text):
    for file in (write(name, text), as_book({name.removesuffix(".csv"): list(csv.reader(io.StringIO(text)))})):
        assert "column A: this looks like an entry, but is above the header" in refusal(file)


@pytest.mark.parametrize(
    ("title", "notes"),
    [("Weapons", 0), (",Draft", 0), ("# Weapons,1d6", 0), ("Weapons,second draft", 1), ("Saved,2026-01-02,by,Ann", 1)],
)
def test_a_title_above_the_header_is_passed_over(title, notes):
    game = sim.load(write("weapons.csv", f"{title}\n{CLEAN}"))
    assert game.digest == club()
    assert ["row 1, column A: this row is above the header" in note for note in game.notes] == [True] * notes


@pytest.mark.parametrize("cell", ["20/60", "20 / 60 ft", "20-60", "5/10/20", "150/600"])
def test_several_distances_in_one_cell(cell):
    message = refusal(as_csv([[*HEADER, "range"], [*CLUB, cell]]))
    assert "several distances" in message and "date" not in message and "fraction" not in message


def test_a_distance_that_became_a_date():
    file = as_book({"Weapons": [[*HEADER, "range"], [*CLUB, datetime.date(2026, 5, 15)]]})
    assert "makes of distances such as 5/15. Write a single number of feet" in refusal(file)


def test_a_workbook_that_excel_has_locked(monkeypatch):
    def locked(file):
        raise PermissionError(13, "Permission denied", str(file))

    file = as_book({"Weapons": [HEADER, CLUB]})
    monkeypatch.setattr(Path, "read_bytes", locked)
    assert refusal(file).startswith("book.xlsx: cannot be read (Permission denied). It may be open in Excel")


def with_replaced(file, replacements, name):
    """A copy of a workbook with some text of its XML replaced."""
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(name, "w") as new:
        parts = {part: old.read(part) for part in old.namelist()}
        for before, after in replacements.items():
            assert any(before.encode() in content for content in parts.values())
            parts = {part: content.replace(before.encode(), after.encode()) for part, content in parts.items()}
        for part, content in parts.items():
            new.writestr(part, content)
    return name


STRICT = {
    "schemas.openxmlformats.org/spreadsheetml/2006/main": "purl.oclc.org/ooxml/spreadsheetml/main",
    "schemas.openxmlformats.org/officeDocument/2006/relationships": "purl.oclc.org/ooxml/officeDocument/relationships",
}


@pytest.mark.parametrize(
    ("replacements", "name"),
    [
        ({'<family val="2"': '<family val="34"'}, "odd.xlsx"),
        (STRICT, "strict.xlsx"),
        ({"openxmlformats-officedocument.spreadsheetml.sheet.main": "ms-excel.sheet.macroEnabled.main"}, "macros.xlsm"),
        ({'state="visible"': 'state="hidden"'}, "hidden.xlsx"),
    ],
)
def test_other_kinds_of_excel_workbook(replacements, name):
    assert sim.load(including(with_replaced(as_book({"Weapons": [HEADER, CLUB]}), replacements, name))).digest == club()


@pytest.mark.parametrize("ending", [".xlsx", ".xls", ".ods"])
def test_each_format_refuses_the_same_cells(ending):
    """LibreOffice saved one workbook in each. The last rows are sound: one has a % that is only a label."""
    files = [SAVED / f"pitfalls{ending}"]
    files += [with_replaced(files[0], STRICT, "strict.xlsx")] if ending == ".xlsx" else []
    problems = ["50% could", "50% could", "25% could", "is a date", "is a date", "error #DIV/0!", "error #N/A"]
    for file in files:
        found = [line.partition("sheet ")[2] for line in all_problems(file)[:-1]]
        assert found[0].startswith("Armor, row 2, column B: cells are merged across")
        for row, (line, problem) in enumerate(zip(found[1:], problems, strict=True), 2):
            assert line.startswith(f"Weapons, row {row}, column D") and problem in line


@pytest.mark.parametrize(
    ("cell", "problem"),
    [
        ('<table:table-cell table:formula="of:=1+1"/>', "not its result"),
        ('<table:table-cell office:value-type="string"><text:p>1<text:tab/>2</text:p></table:table-cell>', "a tab"),
    ],
)
def test_what_an_ods_file_would_lose(cell, problem):
    plain = (
        '<table:table-cell office:value-type="float" office:value="7" calcext:value-type="float">'
        "<text:p>7</text:p></table:table-cell>"
    )
    lines = all_problems(with_replaced(SAVED / "pitfalls.ods", {plain: cell}, "edited.ods"))
    assert any("row 10, column D" in line and problem in line for line in lines)


def test_an_xls_file_is_read_but_not_a_text_result_that_libreoffice_saved_as_zero():
    (problem,) = all_problems(SAVED / "draft.xls")
    assert "sheet Weapons, row 6, column B: weapons.sling.damage: the file gives 0 for this formula" in problem
    assert sim.load(SAVED / "exported.xls").digest == sim.load(SAVED / "exported.toml").digest
    saved, same = (WorkbookFile(SAVED / name).grid("Weapons") for name in ("draft.xls", "draft.xlsx"))
    assert saved.merges == same.merges != []


def test_a_folders_game_may_be_any_workbook():
    write("game.ods", (SAVED / "draft.ods").read_bytes())
    assert sim.load().digest == sim.load(SAVED / "draft.xlsx").digest


MANA = [["id", "max", "refill"], ["mana", "4 * level", "Long Rest"]]


@pytest.mark.parametrize(
    ("header", "cell", "cost"),
    [
        ("costs.mana", 2, "2"),
        ("Costs.Mana", "min(2, level)", '"min(2, level)"'),
        *(("costs.mana", cell, "[1, 4]") for cell in ("1..4", "1, 4", "1,4", "[1, 4]", "1 to 4", "1; 4")),
        ("costs.mana", "1..max(2, level)", '[1, "max(2, level)"]'),
        ("costs.mana", '[1, "level"]', '[1, "level"]'),
        ("costs", "mana = [1, 4]", "[1, 4]"),
    ],
)
def test_a_cost_is_an_amount_or_a_range(header, cell, cost):
    book = as_book({"Resources": MANA, "Skills": [["id", header, "effects"], ["zap", cell, "damage = 1"]]})
    toml = 'resources.mana = { max = "4 * level", refill = "long_rest" }\n'
    assert sim.load(book).digest == of_toml(
        f"{toml}skills.zap = {{ costs.mana = {cost}, effects = [{{ damage = 1 }}] }}"
    )


@pytest.mark.parametrize(
    ("header", "cell", "problem"),
    [
        ("costs.mana", "1-4", "Write a range as 1..4"),
        ("costs.mana", "1,000", "thousands mark"),
        ("costs.mana", "4..1", "smaller number comes first"),
        ("costs.mna", 1, "Did you mean 'mana'"),
        ("costs", 3, "{ mana = 2 }"),
        ("cone", "15 ft", "Leave out units"),
        ("line", "30/60", "several distances"),
    ],
)
def test_a_bad_cost_or_shape_names_its_cell(header, cell, problem):
    message = refusal(as_book({"Resources": MANA, "Skills": [["id", header], ["zap", cell]]}))
    assert "sheet Skills, row 2, column B" in message and problem in message


def test_a_character_has_its_resources_immunities_and_derived_values_in_columns():
    sheets = {"Resources": MANA, "Derived values": [["Name", "Formula"], ["Armor Class", "10 + level"]]}
    sheets["Characters"] = [["id", "Resources.Mana", "Immune", "armor class"], ["imp", 7, "Toppled", 15]]
    imp = sim.load(as_book(sheets)).data.characters["imp"]
    assert (imp.resources, imp.immune, imp.model_extra) == ({"mana": "7"}, ["toppled"], {"Armor Class": 15})


def test_the_limits_on_a_class_go_in_columns():
    header = ["id", "Allowed.Weapons", "allowed.armor", "allowed.attributes.Mind"]
    monk = sim.load(as_book({"Characters": [header, ["monk", "Unarmed", "[]", "4, 9"]]})).data.characters["monk"]
    assert (monk.allowed.weapons, monk.allowed.armor, monk.allowed.attributes) == (["unarmed"], [], {"mind": (4, 9)})


def test_a_game_without_the_core_exports_and_reads_back():
    text = (CASES / "marsh.toml").read_text(encoding="utf-8") + "[skills.Push]\neffects = [{ push = 5 }]\n"
    game = sim.load(write("bare.toml", text))
    sim.export(game, "bare.xlsx")
    assert sim.load("bare.xlsx").digest == sim.load(including("bare.xlsx", more="core = false")).digest == game.digest
    assert "already defined" in refusal(including("bare.xlsx", more="core = true"))


def test_older_attributes_and_sheets_with_newer_names_keep_their_meaning():
    attributes = ["strength", "dexterity", "speed", "essence", "mind", "resources", "immune", "allowed"]
    rules = f"rules.attributes = {attributes}\n"
    same = of_toml(rules + "characters.spy = { resources = 3, immune = 7, allowed = 2 }")
    sheets = {"Characters": [["id", "Resources", "immune", "allowed"], ["spy", 3, "7", 2]]}
    sheets |= {"Resources": [["name", "notes", "link"], ["rulebook", "read it", "shelf"]], "Derived": [["sums", 3]]}
    game = sim.load(including(as_book(sheets), more=rules))
    assert game.digest == same and sum("not read" in note for note in game.notes) == 2
    sim.export(game, "again.xlsx")
    assert sim.load("again.xlsx").digest == same
