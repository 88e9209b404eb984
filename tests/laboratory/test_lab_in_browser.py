"""The real `sim lab`, in real Chromium."""

import re
import signal
from urllib.parse import urlsplit

import nbformat
import pytest
from labs import running_lab
from playwright.sync_api import expect

import sim
from sim.common.wording import percent

pytestmark = pytest.mark.slow

ODD_NAMES = ["<script>", "$x$", "[bold]"]
GAME = """
format = 1
name = "<script>alert(1)</script> $x$ [bold]"
[weapons]
"$y$" = { damage = "1d8", stamina = 7, seconds = 1 }
[characters]
"<script>" = { npc = true, health = 30, weapons = ["$y$"], priority = ["attack", "move"] }
"$x$" = { npc = true, health = 30, weapons = ["$y$"], priority = ["attack", "move"] }
"[bold]" = { npc = true, health = 5, weapons = ["$y$"], priority = ["attack", "move"] }
[encounters]
"<i>$z$" = { party = ["<script>"], foes = ["$x$", "[bold]"], notes = "<img src=x> $x$" }
"""
PATIENCE = 180_000  # milliseconds


def test_a_designer_moves_a_slider_and_saves_a_patch(browser, tmp_path):
    home, started_with = tmp_path / "my game", {"constants.regain_percent": 60}
    (home / "notebooks").mkdir(parents=True)
    (home / "game.toml").write_text(GAME, encoding="utf-8")
    own = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import sim\nprint(sim.load().digest)")])
    own.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(own, home / "notebooks" / "mine.ipynb")
    game = sim.load(home, started_with)
    expect.set_options(timeout=PATIENCE)

    with running_lab(tmp_path, "--game", "my game", "--set", "constants.regain_percent=60") as (process, address):
        page, errors, hosts = browser.new_page(viewport={"width": 1400, "height": 1000}), [], set()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else errors.append(dialog))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
        page.on("websocket", lambda socket: hosts.add(urlsplit(socket.url).netloc))
        assert urlsplit(address).hostname == "127.0.0.1"
        assert page.request.get(f"http://{urlsplit(address).netloc}/api/contents").status == 403

        def expect_figures(**settings):
            win = sim.fight(game, "<i>$z$", set=settings).rows("outcomes")[0]["rate"]
            expect(page.locator(".current .status")).to_contain_text(f"20,000 {'pairs of ' * bool(settings)}fights.")
            expect(page.locator(".current .win")).to_have_text(percent(win))

        page.goto(address)
        panel = page.locator(".lab-panel")
        expect(panel.locator(".current .matchup")).to_have_text("<script>@1 v $x$@1")
        expect(panel.locator(".game")).to_have_text(game.name)
        expect(panel.locator(".lab-party option")).to_have_text(ODD_NAMES)
        panel.locator(".lab-choice select").select_option(index=1)
        expect(panel).to_contain_text("<script> against $x$, [bold]. <img src=x> $x$")
        expect_figures()

        panel.locator(".lab-search input").fill("[bold] health")
        expect(panel.locator(".lab-found option")).to_have_text(['● characters."[bold]".health = 5'])
        panel.locator(".lab-found option").click()
        slider = panel.locator(".lab-slider", has_text="[bold]")
        slider.locator("input").fill("-3")
        slider.locator("input").press("Enter")
        expect(slider.locator(".problem")).to_contain_text("[bold]")
        panel.get_by_role("button", name="Reset").click()
        expect(slider.locator("input")).to_have_value("5")
        expect_figures()
        slider.locator(".noUi-handle").press("ArrowRight")
        tweak = {'characters."[bold]".health': 6}
        expect_figures(**tweak)
        expect(panel.locator(".current .change.down")).to_be_visible()

        panel.get_by_role("button", name="Save as patch").click()
        expect(panel.locator(".saved")).to_contain_text(str(home / "lab.patch"))
        assert sim.load(home, patch=home / "lab.patch").digest == sim.load(game, tweak).digest
        assert panel.locator("script, img, mjx-container, .MathJax").count() == 0
        page.reload()
        expect_figures(**tweak)

        page.locator(".jp-DirListing-item", has_text="mine.ipynb").dblclick()
        mine = page.locator(".jp-NotebookPanel:visible", has_text="sim.load().digest")
        expect(mine).to_contain_text("Python, with your game")
        expect(page.locator("#jp-main-statusbar")).to_contain_text(re.compile(r"game \| Idle.*mine\.ipynb"))
        mine.locator(".cm-content").press("Shift+Enter")
        expect(mine.locator(".jp-OutputArea-output")).to_contain_text(game.digest)

        assert errors == []
        assert hosts - {""} == {urlsplit(address).netloc}
        page.close()
        process.send_signal(signal.SIGINT)
        said, _ = process.communicate(timeout=60)  # which ends only when the server and every kernel have
        assert process.wait() == 0 and "The lab has stopped" in said and "Traceback" not in said
