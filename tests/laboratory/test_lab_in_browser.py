"""The real `sim lab` in real Chromium, through whole tasks."""

import json
import re
import shutil
import signal
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
import pytest
from helpers import CASES
from labs import running_lab
from playwright.sync_api import expect

import sim
from sim.common.wording import points_with_bounds, rate_with_bounds

pytestmark = pytest.mark.slow

PATIENCE = 60_000  # milliseconds
ODD = "<img src=x onerror=alert(1)> $x$"


@contextmanager
def opened(browser, folder, *words):
    """A page on the lab. An error in it, or a request to any other place, fails the test."""
    expect.set_options(timeout=PATIENCE)
    with running_lab(folder, *words) as (process, address):
        page, errors, hosts = browser.new_page(viewport={"width": 1280, "height": 800}), [], set()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else errors.append(dialog))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        assert urlsplit(address).hostname == "127.0.0.1"
        assert page.request.get(f"http://{urlsplit(address).netloc}/api/contents").status == 403
        page.goto(address)
        yield page
        assert errors == [] and hosts - {""} == {urlsplit(address).netloc}
        page.close()
        process.send_signal(signal.SIGINT)
        said, _ = process.communicate(timeout=60)  # which ends only when the server and every kernel have
        assert process.wait() == 0 and "The lab has stopped" in said and "Traceback" not in said


@pytest.fixture
def file(tmp_path):
    return shutil.copy(CASES / "duels.toml", tmp_path / "game.toml")


def find(page, name):
    page.get_by_label("Search the game").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(name)


def box(page, path):
    return page.locator(".fields").get_by_label(path, exact=True)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).last.click()


def review(page, edits):
    click(page, f"Review and save {edits} edit{'s' * (edits > 1)}")


def name_it(page, name):
    page.locator("dialog input").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(name)


def test_a_planted_fault_is_found_mended_and_saved(browser, file):
    sound = file.read_text()
    file.write_text(sound.replace("2d6 + bonus", "6d6 + bonus"))
    with opened(browser, file.parent) as page:
        fault = page.locator("main li", has_text="in duels").filter(has_text="raider")
        expect(fault).to_contain_text(">99% in duels")
        fault.get_by_role("link").click()
        page.locator("main .links", has_text="Uses").get_by_role("link", name="axe").click()
        expect(page.locator(".odds").first).to_have_text("9 to 39, mean 24.0")
        page.get_by_text("Pin a fight").click()
        page.get_by_label("Party", exact=True).fill("duel")
        page.keyboard.press("Enter")

        box(page, "stamina").fill("2d6")
        expect(page.locator("[data-path='weapons.axe.stamina'] .problem")).to_contain_text("whole number")
        expect(page.locator(".pin.stale")).to_have_count(2)
        box(page, "stamina").fill("11")
        box(page, "damage").fill("2d6 + bonus(strength)")
        expect(page.get_by_label("The same, as TOML")).to_have_value(re.compile('damage = "2d6 '))
        mended = {"weapons.axe.damage": "2d6 + bonus(strength)"}
        (change,) = (
            row
            for row in sim.compare(file, "duel", set=mended, fights=5_000).rows("changes")
            if row["metric"] == "win_rate"
        )
        wins, pin = (
            sim.fight(file, "duel", set=mended, fights=5_000).rows("outcomes")[0],
            page.locator(".pin.final[aria-label=duel]"),
        )
        expect(pin.locator(".change")).to_contain_text(
            points_with_bounds(change["delta"], change["low"], change["high"], "")
        )
        expect(pin.locator(".after td")).to_have_text(rate_with_bounds(wins["rate"], wins["low"], wins["high"]))

        click(page, "Undo")
        expect(box(page, "damage")).to_have_value("6d6 + bonus(strength)")
        page.locator("main").press("Control+y")
        expect(box(page, "damage")).to_have_value("2d6 + bonus(strength)")
        page.reload()
        review(page, 1)
        click(page, "Save into the game's files")
        expect(page.locator("main")).to_contain_text("Saved in game.toml.")
        assert file.read_text() == sound
        assert page.evaluate("document.documentElement.scrollWidth") == 1280


def test_a_skill_is_invented_and_an_encounter_is_drawn(browser, file):
    with opened(browser, file.parent) as page:
        page.locator("#list summary", has_text="Skills").click()
        click(page, "New skill")
        name_it(page, name := ODD.replace("=", " "))
        page.get_by_label(f"Add a key to skills.{name}", exact=True).select_option("seconds")
        page.keyboard.type("0.5")
        page.get_by_label(f"Add a key to skills.{name}", exact=True).select_option("effects")
        page.get_by_label(f"Add a key to skills.{name}.effects.0").select_option("damage")
        page.keyboard.type("1d4")
        expect(page.locator(".odds").first).to_have_text("1 to 4, mean 2.5")
        find(page, "soldier")
        page.get_by_label("Add a key to characters.soldier", exact=True).select_option("skills")
        page.get_by_label("Add to characters.soldier.skills").select_option(name)
        toml = page.get_by_label("The same, as TOML")
        expect(toml).to_have_value(re.compile("onerror"))
        toml.fill(toml.input_value().replace('"sword"', '"spear"') + f"\nnotes = {json.dumps(ODD)}")
        expect(box(page, "weapons")).to_have_value("spear")

        find(page, "pairs")
        click(page, "Add terrain")
        ground = page.get_by_label("Move terrain 1").locator("rect").bounding_box()  # which is 10 ft wide
        token = page.get_by_label("Move raider:2 (foes 1)").locator("rect").first.bounding_box()
        page.mouse.move(token["x"] + 4, token["y"] + 4)
        page.mouse.down()
        page.mouse.move(token["x"] + 4 + 2 * (ground["width"] - 1), token["y"] + 4, steps=3)
        page.mouse.up()
        expect(box(page, "foes.0.at")).to_have_value("25, 0")
        expect(toml).to_have_value(re.compile(r"at = \[25, 0\]"))
        page.get_by_label("Resize terrain 1").press("ArrowRight")
        expect(toml).to_have_value(re.compile(r"x = \[-2, 13\]"))
        click(page, "Rename")
        name_it(page, "<b>ambush")
        review(page, 7)
        assert page.locator("img, b").count() == 0
        click(page, "Save into the game's files")
        expect(page.locator("main")).to_contain_text("Saved in game.toml.")
    data = sim.load(file).data
    assert (data.skills[name].seconds, data.skills[name].effects[0].damage) == (0.5, "1d4")
    assert (data.characters["soldier"].skills, data.characters["soldier"].notes) == ([name], ODD)
    assert (data.encounters["<b>ambush"].foes[0].at, data.encounters["<b>ambush"].terrain[0].x) == ((25, 0), (-2, 13))


def test_from_a_matrix_to_a_replay_by_keyboard_and_then_a_clash_and_a_typo(browser, file):
    with opened(browser, file.parent, "--set", "constants.keenness=1") as page:
        page.get_by_label("Type any dice").fill("3d6 adv 1")
        page.keyboard.press("Enter")
        answer = page.frame_locator("iframe")
        expect(answer.locator("figure svg")).to_be_visible()
        page.get_by_role("link", name="Ask a question").press("Enter")
        page.get_by_role("link", name="Which builds win their duels").press("Enter")
        expect(page.locator("main :focus")).to_have_count(1)
        page.get_by_role("button", name="Ask").press("Enter")
        expect(page.locator("main .command")).to_contain_text("--set constants.keenness=1 --fights 10000 --seed 1")
        answer.locator("td[title^='sim fight soldier@3 raider@3']").press("Enter")
        expect(page.locator("h1")).to_have_text("soldier@3 v raider@3")
        duel = sim.fight(file, "soldier@3", "raider@3", fights=10_000, set={"constants.keenness": 1})
        expect(answer.locator(".findings li").first).to_have_text(duel.meta["findings"][0])
        answer.get_by_text("Watch this fight").first.press("Enter")
        first = answer.locator(".log .now").inner_text()
        page.keyboard.press("ArrowRight")
        expect(answer.locator(".log .now")).not_to_have_text(first)

        file.write_text(file.read_text().replace("keenness = 0", "keenness = 3"))
        expect(page.locator("main .notice")).to_contain_text("out of date")
        click(page, "Choose which to keep.")
        click(page, "Save as a patch")
        expect(page.locator("main .problem")).to_contain_text("Nothing was saved")
        click(page, "Keep the file's: constants.keenness")
        expect(page.locator("main")).to_contain_text("There are no pending edits.")

        text = file.read_text()
        file.write_text(text.replace("stamina = 7", "stamnia = 7"))
        expect(page.get_by_role("alert")).to_contain_text("Did you mean 'stamina'?")
        click(page, "Mend it here.")
        page.locator("main textarea").fill(text)
        click(page, "Save this file")
        expect(page.get_by_role("alert")).to_have_count(0)
        assert file.read_text() == text


def test_errors_quick_hands_and_edits_of_the_file_lose_nothing(browser, file):
    with opened(browser, file.parent) as page:
        toml = page.get_by_label("The same, as TOML")
        find(page, "axe")
        box(page, "weight").fill("7")
        expect(toml).to_have_value(re.compile("weight = 7"))
        box(page, "stamina").fill("2.7")
        find(page, "sword")
        expect(box(page, "stamina")).to_have_value("7")
        page.get_by_role("alert").get_by_role("link", name="weapons.axe").click()
        expect(page.locator(".fields .problem")).to_contain_text("whole number")
        click(page, "Undo")
        expect(box(page, "stamina")).to_have_value("11")
        expect(box(page, "weight")).to_have_value("7")

        toml.click()
        file.write_text(file.read_text().replace("stamina = 11", "stamina = 13"))
        expect(toml).to_have_value(re.compile("stamina = 13"))

        find(page, "cellar")
        page.get_by_label("Move rat (foes 1)").focus()
        for _ in range(4):
            page.keyboard.press("ArrowRight")
        expect(toml).to_have_value(re.compile(r"at = \[25, 0\]"))

        page.get_by_label("Search the game").fill("")
        page.locator("#list summary", has_text="Weapons").click()
        click(page, "New weapon")
        name_it(page, "maul")
        for key, text in (("damage", "1d12"), ("stamina", "9"), ("seconds", "2")):
            box(page, key).fill(text)
        page.get_by_label("Add a key to weapons.maul", exact=True).focus()
        for key in ("ArrowDown", "ArrowDown", "Enter", "2"):
            page.keyboard.press(key)
        expect(toml).to_have_value(re.compile("seconds = 2\nhands = 2"))


def test_the_notebooks_open_in_jupyterlab_with_the_game(browser, file):
    (file.parent / "notebooks").mkdir()
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import sim\nprint(sim.load().digest)")])
    own.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(own, file.parent / "notebooks" / "mine.ipynb")
    with opened(browser, file.parent, "--notebooks", "--set", "constants.keenness=1") as page:
        expect(page.get_by_role("heading", name="Your game, in Python")).to_be_visible()
        page.locator(".jp-DirListing-item", has_text="mine.ipynb").dblclick()
        mine = page.locator(".jp-NotebookPanel:visible", has_text="sim.load().digest")
        expect(mine).to_contain_text("Python, with your game")
        expect(page.locator("#jp-main-statusbar")).to_contain_text(re.compile(r"game \| Idle.*mine\.ipynb"))
        mine.locator(".cm-content").press("Shift+Enter")
        expect(mine.locator(".jp-OutputArea-output")).to_contain_text(sim.load(file, {"constants.keenness": 1}).digest)
