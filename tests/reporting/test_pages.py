"""The report and the replay, in real Chromium."""

import re
from itertools import combinations

import nbformat
import numpy as np
import pytest
from generated_games import ENCOUNTER, seeded_case
from helpers import CASES, case_game, starter
from made_up_play import without_practice

import sim
from sim.commands import NAMES, declaration_of
from sim.reporting.notebook_files import notebooks_for
from sim.reporting.overview import Overview
from sim.reporting.rendering import Rendering
from sim.reporting.sections.problems import of_duels, of_skills
from sim.result import Result, Table
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy, rate_of
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.replay.player import playbacks_of
from sim.studies.tune import quick_fix

pytestmark = pytest.mark.slow

ODD = ["<script>alert(1)</script>", "$x$", "[bold]", "</svg><img src=x onerror=alert(1)>'\""]
PHONE = {"width": 360, "height": 740}
GAME = """
name = "<i>Odd</i>"
[weapons.club]
damage = "1d10"
stamina = 5
seconds = 1
[skills."<b>jab</b>"]
stamina = 4
seconds = 0.5
effects = [{ damage = "1d6" }, { apply = "$y$", turns = 1 }]
[conditions."$y$"]
modify = { defense = -1 }
"""


def write_notebook(file, *cells, **metadata):
    made = [(nbformat.v4.new_markdown_cell if cell[0] == "#" else nbformat.v4.new_code_cell)(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=made, metadata=metadata), file)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    file = tmp_path_factory.mktemp("odd") / "game.toml"
    file.write_text(GAME, encoding="utf-8")
    build = {"weapons": ["club"], "skills": ["<b>jab</b>"], "priority": ["<b>jab</b>", "attack", "move"]}
    builds = {name: build | {"strength": 3 + place} for place, name in enumerate(ODD)}
    ground = [{"x": [10, 14], "y": [5, 20], "height": -10}]
    return sim.load(
        file, {"characters": builds, "encounters.<u>pit": {"party": ODD[:2], "foes": ODD[2:], "terrain": ground}}
    )


@pytest.fixture(scope="module")
def report(game):
    folder = game.file.parent
    (folder / "notebooks").mkdir()
    (folder / "notebooks" / "beside.txt").write_text("A file beside the notebook")
    write_notebook(
        folder / "notebooks" / "7_my #1 ideas.ipynb",
        "## A heading of mine",
        f"import sim\nduel = sim.fight(None, {ODD[0]!r}, {ODD[1]!r}, fights=20)\nduel",
        "print(open('beside.txt').read(), sim.load().name)",
        "duel['outcomes']",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    write_notebook(folder / "notebooks" / "scratch.ipynb", "1 / 0", report=False)
    return sim.report(game, levels=1, fights=30, notebooks=folder / "notebooks", out=folder / "pages")


@pytest.fixture
def visit(browser):
    """Opens a file. Any error, dialog or request for anything else fails the test."""
    tab, trouble = browser.new_page(), []
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    def open_file(file):
        tab.goto(file.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return tab

    yield open_file
    tab.close()
    assert trouble == []


def test_every_page_is_quiet_linked_and_fits_a_phone(game, report, visit):
    tab = visit(game.file.parent / "pages" / "index.html")
    tab.set_viewport_size(PHONE)
    titles = [row["page"] for row in report.rows("pages")]
    assert titles[-1] == "my #1 ideas"
    assert tab.locator("main h2 a").all_inner_texts() == []
    for title in [*titles[1:], titles[0]]:
        tab.get_by_role("navigation").get_by_text(title, exact=True).click()
        tab.wait_for_selector(f"nav span:text-is('{title}')")
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert tab.locator("h1").inner_text() == "<i>Odd</i>"
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"], title
        assert tab.evaluate("[...document.querySelectorAll('.chart')].every(each => each.scrollWidth <= innerWidth)")
        assert tab.locator("main :is(b, i, u):not(.player *), img[src=x]").count() == 0


def test_the_overview_fits_a_screen_and_links_each_problem_to_its_row(game, report, visit):
    tab = visit(game.file.parent / "pages" / "index.html")
    tab.set_viewport_size({"width": 1280, "height": 800})
    strongest = sim.matrix(game, levels=1, fights=30).rows("standings")[0]["build"]
    assert tab.locator(".facts strong").first.inner_text() == strongest
    last = tab.locator(".problems li").last.bounding_box()
    assert last["y"] + last["height"] < 800 and "example" not in tab.locator("main").inner_text()
    links = tab.locator(".problems a, .facts a[href*='#']").evaluate_all("all => all.map(each => each.href)")
    assert len(links) > len(report.rows("problems")) > 0
    for link in links:
        tab.goto("about:blank")
        tab.goto(link)
        assert tab.locator("tr:target").is_visible()


def test_a_fix_on_the_overview_has_the_effect_that_it_claims(tmp_path):
    game = sim.load(CASES / "duels.toml", {"weapons.axe.damage": "6d6 + bonus(strength)"})
    rows = sim.report(game, out=tmp_path, fights=1_000).rows("problems")
    row = next(row for row in rows if row["problem"] == "raider wins too many duels at level 3")
    assert row["path"].startswith("weapons.axe.")
    score = sim.fight(game, "raider", "soldier", set={row["path"]: row["value"]}).rows("outcomes")[0]["rate"]
    low, high = map(float, re.search(r"\(([\d.]+)% to ([\d.]+)%\)", row["effect"]).groups())
    assert high < 99 and low - 1 < 100 * score < high + 1


def test_a_strong_skill_of_an_even_build_comes_last_and_its_fix_leaves_the_build_even():
    game, pages = starter(), [Rendering()]
    row = {"skill": "drain", "character": "hexer", "verdict": "overpowered", "levels": [5], "runner_up_lead": None}
    row |= {"lead": 0.3, "lead_low": 0.25, "lead_high": 0.35}
    duel = {"level": 1, "party": "knight", "foes": "archer", "rate": 0.9, "low": 0.85, "high": 0.95}
    pages[0].problems += of_skills(game, Result({}, {"values": Table.of("", [row])}))
    pages[0].problems += of_duels(game, Result({}, {"standings": Table.of("", []), "matchups": Table.of("", [duel])}))
    first, last = Overview(notebooks_for(None)[:1], pages).problems(game, RunOptions.read(1_000)).rows
    assert first["problem"].endswith("one-sided at level 1") and "something in return" in last["size"]
    assert all(float(after) > 40 for after in re.findall(r"% to ([\d.]+)% \(", last["effect"]))


def test_the_fix_for_a_strong_skill_of_a_weak_build_does_not_strengthen_it():
    game, pages = sim.load(None, {"characters.berserker.health": 40}), [Rendering()]
    row = {"skill": "bloodthirst", "character": "berserker", "verdict": "overpowered", "levels": [10], "lead": 0.3}
    row |= {"runner_up_lead": None, "lead_low": 0.25, "lead_high": 0.35}
    pages[0].problems += of_skills(game, Result({}, {"values": Table.of("", [row])}))
    (row,) = Overview(notebooks_for(None)[:1], pages).problems(game, RunOptions.read(1_000)).rows
    assert row["path"] is None and "would leave berserker behind" in row["effect"]


def test_no_change_is_advised_for_a_problem_that_a_fresh_trial_does_not_show(monkeypatch):
    game, pages = starter(), [Rendering()]
    duel = {"level": 1, "party": "knight", "foes": "archer", "rate": 0.9, "low": 0.85, "high": 0.95}
    pages[0].problems += of_duels(game, Result({}, {"standings": Table.of("", []), "matchups": Table.of("", [duel])}))

    def both_play_evenly(store, now, others, scenarios):
        even = rate_of(ByPolicy.of(np.arange(800) % 2, 8))
        monkeypatch.setattr(GoalMeter, "estimate", lambda *_: even)

    monkeypatch.setattr(quick_fix, "adapt", both_play_evenly)
    (row,) = Overview(notebooks_for(None)[:1], pages).problems(game, RunOptions.read(1_000)).rows
    assert row["effect"].startswith("Change nothing yet. In a fresh trial with no change, the score was 50.0%")
    assert row["path"] is None


def test_a_long_table_is_filtered_and_copied(visit, tmp_path):
    result = sim.matrix(starter(), levels="1..4", fights=40, out=tmp_path / "a.html")
    tab = visit(tmp_path / "a.html")
    tab.evaluate("addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))")
    grid = tab.locator(".grid", has_text="Score in duels against the other builds")
    grid.get_by_role("searchbox").fill("3")
    rows = [row for row in result.rows("standings") if row["level"] == 3]
    grid.get_by_text("Copy for a spreadsheet").click()
    heading, *lines = (line.split("\t") for line in tab.evaluate("copied").splitlines())
    assert heading[:5] == ["Level", "Build", "Score (95% interval)", "low", "high"]
    assert [line[1] for line in lines] == [row["build"] for row in rows]
    assert [float(line[3][:-1]) for line in lines] == pytest.approx([100 * row["low"] for row in rows], abs=0.06)
    grid.get_by_text("Copy as Markdown").click()
    assert set(tab.evaluate("copied").splitlines()) <= set(result.to_text("md").splitlines())


def test_a_name_is_never_copied_as_a_formula(visit, tmp_path):
    game = case_game(characters={"=1+1": {"like": "hero"}})
    sim.fight(game, "=1+1", "foe", fights=5, out=tmp_path / "a.html")
    tab = visit(tmp_path / "a.html")
    tab.evaluate("addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))")
    tab.locator(".grid", has_text="Fighters, per fight").get_by_text("Copy for a spreadsheet").click()
    assert "\t'=1+1\t" in tab.evaluate("copied")


def test_changes_sort_as_numbers(visit, tmp_path):
    sim.compare(CASES / "duels.toml", set={"constants.keenness": 2}, fights=500, out=tmp_path / "a.html")
    table = visit(tmp_path / "a.html").locator("table", has_text="Change (95% interval)")
    table.get_by_role("button", name="Change (95% interval)").click()
    changes = [float(text.split()[0]) for text in table.locator("tbody td:nth-child(5)").all_inner_texts()]
    assert changes == sorted(changes) and changes[0] < -2 and changes[-1] > 10


def test_names_are_text_in_tables_charts_and_the_player(game, report, visit):
    tab = visit(game.file.parent / "pages" / "win_rates.html")
    assert set(ODD) <= set(tab.locator("td").all_text_contents())
    assert set(ODD[1:3]) <= set(tab.locator("svg text").all_text_contents())
    tab = visit(game.file.parent / "pages" / "replay.html")
    assert tab.locator(".cast b").all_text_contents() == ODD
    seen = set()
    for _ in range(12):
        tab.get_by_text("Turn »").click()
        seen.update(tab.locator(".lane button, .lane span, .cast small").all_text_contents())
    assert {"<b>jab</b>", "$y$", *ODD} <= seen


def test_a_designers_own_notebook_plays_the_reports_game(game, report, visit):
    tab = visit(game.file.parent / "pages" / "my #1 ideas.html")
    text = tab.locator("main").inner_text()
    assert "A heading of mine" in text
    assert sim.fight(game, *ODD[:2], fights=20).meta["findings"][0] in text
    assert "A file beside the notebook <i>Odd</i>" in text
    assert "import sim" not in text
    assert [tab.locator(kind).count() for kind in ("figure svg", "table.dataframe", "img")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("mine.ipynb", "{", "mine.ipynb: this cannot be read as a notebook"),
        ("Index.ipynb", None, "is that of the overview"),
        ("9_skills.ipynb", None, "is that of 2_skills.ipynb"),
        ("1_win_rates.ipynb", None, "1_win_rates.ipynb: cell 2: NameError: name 'slip' is not defined"),
        ("mine.txt", "", "there is no notebook there"),
    ],
)
def test_a_bad_notebook_is_bad_input(game, tmp_path, name, content, message):
    write_notebook(tmp_path / name, "# Mine", "slip")
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(sim.InputError, match=message):
        sim.report(game, levels=1, fights=5, workers=1, notebooks=tmp_path, out=tmp_path / "pages")
    assert not (tmp_path / "pages").exists()


def test_a_heading_sorts_by_the_numbers_behind_the_cells(visit, tmp_path):
    result = sim.fight(starter(), "ledge", fights=50, out=tmp_path / "fight.html")
    table = visit(tmp_path / "fight.html").locator("table", has_text="goblin 2").first
    names, button = table.locator("tbody td:nth-child(2)"), table.get_by_role("button", name="Dealt")
    rows = result.rows("fighters")
    for order in (sorted(rows, key=lambda row: sign * row["damage_dealt"]) if sign else rows for sign in (1, -1, 0)):
        button.click()
        assert names.all_inner_texts() == [row["fighter"] for row in order]


def test_the_player_steps_through_the_fight(visit, tmp_path):
    replay = sim.replay(starter(), "ledge", out=tmp_path / "fight.html")
    told, tab = replay.contents["events"].shown_rows, visit(tmp_path / "fight.html")
    first, second = [at for at, row in enumerate(told) if row["event"] == "turn"][:2]
    now = tab.locator(".log .now")
    for button, at in (("Step ›", first + 1), ("Turn »", second), ("‹ Step", second - 1), ("« Turn", first)):  # noqa: RUF001
        tab.get_by_text(button).click()
        assert now.inner_text() == told[at]["text"]
    used = [row["skill"] for row in told[first:second] if row["event"] == "activate"]
    assert sorted(tab.locator(".lane button").all_inner_texts()) == sorted(used)
    places = tab.locator(".token").evaluate_all("all => all.map(each => each.getAttribute('transform'))")
    tab.locator(".seek").press("End")
    assert now.inner_text() == told[-1]["text"]
    assert tab.locator(".token").evaluate_all("all => all.map(each => each.getAttribute('transform'))") != places
    left = [int(text.partition("/")[0]) for text in tab.locator(".cast .figures").all_inner_texts()]
    assert left == [row["health_left"] for row in sim.fight(starter(), "ledge", fights=1).rows("fighters")]
    assert (tab.locator(".map .ledge").count(), tab.locator(".token.out").count()) == (1, left.count(0))


def test_tokens_never_overlap_and_the_keys_work_after_any_click(visit, tmp_path):
    sim.replay(starter(), "skirmish", out=tmp_path / "fight.html")
    tab = visit(tmp_path / "fight.html")
    for _ in range(25):
        tab.keyboard.press("PageDown")
        places = tab.locator(".token:not(.out)").evaluate_all("all => all.map(each => each.getAttribute('transform'))")
        spots = [tuple(map(float, re.findall(r"-?[\d.]+", place))) for place in places]
        assert all(max(abs(a - c), abs(b - d)) >= 20 for (a, b), (c, d) in combinations(spots, 2))
        assert tab.locator(".token .health").count() == len(spots)
    tab.locator(".seek").fill("40")
    for part in (".lane button", ".log li", "h1"):
        tab.locator(part).first.click()
        step = int(tab.locator(".seek").input_value())
        tab.keyboard.press("ArrowRight")
        assert int(tab.locator(".seek").input_value()) == step + 1


def test_the_player_draws_the_bounds_and_drops_one_who_fled(visit, tmp_path):
    room = {"party": ["hero"], "foes": ["foe"], "distance": 5, "bounds": {"x": [-10, 30], "y": [-10, 10]}}
    sim.replay(case_game(encounters={"room": room}, foe={"flee_if": "health < 1000"}), "room", out=tmp_path / "a.html")
    tab = visit(tmp_path / "a.html")
    ground = tab.locator(".map .beyond").get_attribute("d").partition("Z")[2]
    left, top, right, bottom, _ = map(float, re.findall(r"-?[\d.]+", ground))
    assert (right - left) / (bottom - top) == pytest.approx(40 / 20)
    assert tab.locator(".token").count() == 2
    tab.locator(".seek").press("End")
    assert (tab.locator(".token").count(), tab.locator(".cast small").last.inner_text()) == (1, "fled")


def test_the_player_draws_zones_and_cones_and_lists_resources(visit, tmp_path):
    replay = sim.replay(CASES / "marsh.toml", "marsh", out=tmp_path / "a.html")
    told, tab = replay.contents["events"].shown_rows, visit(tmp_path / "a.html")
    assert "mana 6/6" in tab.locator(".cast .pools").all_inner_texts()
    assert [tab.locator(kind).count() for kind in ("rect.zone", "circle.zone", ".area", ".lanes")] == [1, 0, 0, 0]
    for word, kind in (("makes a zone", "circle.zone"), ("makes an aura", ".aura"), ("breathe hits", ".area")):
        tab.locator(".seek").fill(str(next(at for at, row in enumerate(told) if word in row["text"])))
        assert tab.locator(kind).count() >= 1
    assert "stamina" not in tab.locator(".player").inner_text()


@pytest.mark.parametrize("seed", range(40))
def test_a_playback_ends_as_its_fight_does(seed):
    case = seeded_case(seed)
    game = case.load()
    with without_practice():
        (playback,) = playbacks_of(sim.replay(game, ENCOUNTER, agent=case.agent, seed=case.seed))
    last = {}
    for step in playback["steps"]:
        for who, change in step["fighters"].items():
            last.setdefault(playback["cast"][who]["fighter"], {}).update(change)
    counted = {row["fighter"]: row for row in case.batch(game, 1).rows("fighters")}
    assert {name: (each["health"], each["stamina"]) for name, each in last.items()} == {
        name: (counted[name]["health_left"], counted[name]["stamina_left"]) for name in last
    }
    assert all(bar["from"] <= bar["to"] for turn in playback["turns"] for bar in turn["bars"])


def test_every_result_with_figures_shows_a_table_and_a_chart_in_jupyter(game, tmp_path):
    one, other, stored, few = *ODD[1:3], tmp_path / "baseline.json", {"fights": 30}
    tweak = {"weapons.club.stamina": 20}
    results = [
        sim.odds("3d6"),
        sim.table(game, "checks"),
        sim.show(game, one),
        sim.replay(game, one, other),
        sim.fight(game, one, other, **few),
        sim.matrix(game, **few),
        sim.builds(game, effort=0.1, **few),
        sim.parties(game, size=2, **few),
        sim.guide(game, one, foes=other, difficulty="fair", effort=0.1),
        sim.baseline(game, out=stored, **few),
        sim.check(game, against=stored, set=tweak, **few),
        sim.skills(game, **few),
        sim.weights(game, one, **few),
        sim.compare(game, set=tweak, **few),
        sim.rulings(game, one, other, **few),
        sim.sweep(game, one, other, vary="weapons.club.stamina=5,20", **few),
        sim.tune(game, one, other, vary="weapons.club.stamina=5..9", win_rate="50%", out=tmp_path / "a.patch", **few),
        sim.challenge(starter(), "cliff"),
        sim.adventure(starter(), "border", **few),
        sim.relationship(game, "help", "7d"),
    ]
    drawn = {result.meta["command"] for result in results if result.presentation.chart}
    declared = {name for name in NAMES if declaration_of(name).presentation.chart}
    assert drawn == declared, "A study with a chart must pass its PRESENTATION to its Result, and be listed above."
    for result in results:
        html = result._repr_html_()
        assert "<table" in html and "<figcaption>" in html and "mathjax_ignore" in html, result.meta["command"]
    assert "<table" in sim.lint(game)._repr_html_()
    with pytest.raises(sim.InputError, match="no figures to draw"):
        sim.show(game, "club", out=tmp_path / "club.png")
