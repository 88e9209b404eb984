"""The command line, and every form that a result can take."""

import csv
import io
import json
import shlex
import signal
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from helpers import CASES, starter
from openpyxl import load_workbook

import sim
from sim.cli.main import main
from sim.common.files import STARTER
from sim.common.wording import number, percent, rate_with_bounds
from sim.reporting.notebook import ReportSettings
from sim.reporting.sections.tweaks import tweak_of

COLUMNS = {
    "show knight": {"sheet": "name level strength mind health stamina defense one_hand_limit two_hand_limit skills"},
    "fight knight mage --fights 50": {
        "outcomes": "outcome count rate low high",
        "rounds": "rounds count rate",
        "fighters": "side fighter death_rate damage_dealt overkill damage_taken health_left stamina_left",
        "skills": "side fighter skill uses damage",
    },
    "replay ambush --fight 3": {"events": "round time fighter event skill target amount text"},
    "matrix knight mage --levels 1,3 --fights 50": {"matchups": "level party foes rate low high"},
    "lint": {"warnings": ""},
    "show rules": {"assumptions": "path ruling reason alternatives"},
}
ODD_NAMES = ["<script>alert(1)</script>", "$x^$", "=1+1", "[bold]|*", "\x1b[31mred", "Ørn 竜"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        assert main(shlex.split(line)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.fixture(scope="module")
def odd_game():
    characters = {name: {"level": 1, "strength": 5 + n % 3} for n, name in enumerate(ODD_NAMES)}
    encounter = {"party": ODD_NAMES[:3], "foes": ODD_NAMES[3:], "notes": ODD_NAMES[0]}
    changes = {"name": ODD_NAMES[0], "characters": characters, "encounters": {ODD_NAMES[1]: encounter}}
    return sim.load(CASES, set=changes | {"rules.max_rounds": 100})


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("line", COLUMNS)
@pytest.mark.slow
def test_each_command_has_its_tables_in_every_format(line, run, tmp_path):
    result = json.loads(run(f"{line} --format json"))
    assert {"version", "seed", "digest", "overrides"} <= result["meta"].keys()
    for table, columns in COLUMNS[line].items():
        assert all(set(columns.split()) <= row.keys() for row in result["tables"][table])
    assert "the starter game" in run(line)
    assert run(f"{line} --format md").startswith("## ")
    first = next(iter(result["tables"].values()))
    assert len(list(csv.DictReader(io.StringIO(run(f"{line} --format csv"))))) == len(first)
    run(f"{line} --out a.xlsx")
    assert load_workbook(tmp_path / "a.xlsx").sheetnames == [*result["tables"], "meta"]
    run(f"{line} --out deep/a.html")
    assert "h1" in Page((tmp_path / "deep" / "a.html").read_text(encoding="utf-8")).tags


def test_the_command_and_the_function_agree(run):
    printed = json.loads(run("fight knight@2,mage goblin:3 --fights 1e2 --seed 9 --surprised foes --format json"))
    result = sim.fight(starter(), ["knight@2", "mage"], "goblin:3", fights=100, seed=9, surprised="foes")
    assert printed["tables"]["fighters"] == result["fighters"].to_dict("records")
    assert list(result["fighters"].fighter) == ["knight", "mage", "goblin 1", "goblin 2", "goblin 3"]


def test_printed_commands_reproduce_the_result(run):
    options = "--distance 12.5 --agent tactical,random --set 'weapons.mace.damage=2d6 + 1' --set rules.to_hit=check"
    first = json.loads(run(f"fight knight,mage cleric:2 {options} --precision 5% --seed 4 --format json"))
    assert json.loads(run(f"{first['meta']['reproduce'][4:]} --format json"))["tables"] == first["tables"]
    for example in first["tables"]["examples"]:
        assert json.loads(run(f"{example['command'][4:]} --format json"))["meta"]["outcome"] == example["outcome"]


@pytest.mark.slow
def test_init_ends_with_three_commands_that_work(run, tmp_path):
    commands = [line[line.index("sim ") + 4 :] for line in run("init 'my game'").splitlines()[-3:]]
    for command in commands:
        run(command + " --levels 1 --fights 20" * command.startswith("report"))
    assert (tmp_path / "reports" / "index.html").exists()
    assert sim.load("my game").digest == starter().digest


def test_init_copies_the_game_that_is_named(run, tmp_path):
    commands = [line[line.index("sim ") + 4 :] for line in run("init mine --from D20").splitlines()[-3:]]
    for command in commands:
        run(command + " --fights 20 --agent random" * command.startswith("fight"))
    shipped = STARTER.with_name("d20")
    assert sim.load("mine").digest == sim.load(shipped).digest
    assert (tmp_path / "mine" / "ratings.csv").read_bytes() == (shipped / "ratings.csv").read_bytes()
    assert "Choose starter or d20" in run("init other --from core", 2)
    assert "takes no --from" in run("init mine --schema --from d20", 2)
    assert not (tmp_path / "other").exists()


def test_init_overwrites_nothing(run, tmp_path):
    (tmp_path / "gear.toml").write_text("mine")
    assert "gear.toml: already there" in run("init .", 2)
    assert [file.name for file in tmp_path.iterdir()] == ["gear.toml"]
    assert (tmp_path / "gear.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("figth a b", "Did you mean 'fight'"),
        ("fight knigt mage", "Did you mean 'knight'"),
        ("fight ambsh", "Did you mean 'ambush'"),
        ("fight knight mage --game nowhere", "nowhere: there is no such game file"),
        ("fight knight mage --patch nowhere.toml", "nowhere.toml: cannot be read"),
        ("fight knight mage --figths 3", "Did you mean --fights"),
        ("fight knight mage --fights 0", "from 1 to"),
        ("fight knight mage --fights nan", "whole number"),
        ("fight knight mage --seed -1", "from 0 to"),
        ("fight knight mage --precision 5", "with a % sign"),
        ("fight knight mage --distance -1", "give feet"),
        ("fight knight mage --agent clever", "tactical"),
        ("fight knight mage --surprised mage", "party, foes or none"),
        ("fight knight mage --set rules.to_hit", "PATH=VALUE"),
        ("fight knight mage --out a.docx", ".xlsx"),
        ("fight knight mage --fights 1 --table skils", "Did you mean 'skills'"),
        ("fight knight, mage goblin", "commas, and no spaces"),
        ("fight knight goblin:64", "limit of 64"),
        ("fight knight@0 mage", "Levels run from 1"),
        ("fight knight vs mage", "leave out 'vs'"),
        ("fight knight mage --set skills.push.stamina = 9", "no spaces"),
        ("fight knight mage --set skills.push.stamina=+3", "new value itself"),
        ("fight knight mage --set parry.stamina=9", "skills.parry.stamina"),
        ("fight knight mage --set to_hit=check", "rules.to_hit"),
        ("fight knight mage --set skills.charge.damage=3", "effects.0.damage"),
        ("fight knight mage --set weapons.mace.damage=1d8+STR", "Did you mean 'strength'"),
        ("fight ambush --distance 100", "place of its own"),
        ("matrix --levels 1-5", "with commas"),
        ("matrix knight@3", "--levels"),
        ("replay knight mage --fight 0", "from 1 to"),
        ("lint --out a.png", "cannot be saved as that"),
    ],
)
def test_bad_input_exits_2_with_a_hint(line, hint, run):
    assert hint in run(line, 2)


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from sim.cli.main import main; main([]); print({'numpy', 'pydantic', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("set()\n")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.slow
def test_a_long_run_shows_progress_and_stops_on_ctrl_c():
    sim.fight(starter(), "knight", "mage", fights=1)
    words = [sys.executable, "-m", "sim", "fight", "knight", "mage", "--fights", "1e9"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        try:
            assert "fights played" in process.stderr.readline()  # and not that it is compiling again
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_names_stay_text_in_every_form(odd_game, tmp_path):
    for result in (sim.fight(odd_game, ODD_NAMES[1], fights=20), sim.matrix(odd_game, levels=1, fights=5)):
        table = "fighters" if "fighters" in result else "matchups"
        assert "\x1b" not in result.to_text() + result.to_text("md")
        assert "<script>" not in result.to_text("md").replace("\\<", "").split("To reproduce")[0]
        assert "'=1+1" in result.to_text("csv", table)
        sheet = load_workbook(result.save("a.xlsx") and "a.xlsx")[table]
        assert {cell.data_type for row in sheet for cell in row if cell.value == "=1+1"} == {"s"}
        for html in (result._repr_html_(), (result.save("a.html") and tmp_path / "a.html").read_text(encoding="utf-8")):
            assert ODD_NAMES[0] not in html
            assert ODD_NAMES[0] in Page(html).text
        assert "$x^$" in Page((result.save("a.svg") and tmp_path / "a.svg").read_text(encoding="utf-8")).text
        assert (result.save("a.png") and tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_report_leads_with_findings_and_works_offline(odd_game, tmp_path):
    result = sim.report(odd_game, levels="1,2", fights=30, seed=7)
    html = (tmp_path / "reports" / "win_rates.html").read_text(encoding="utf-8")
    page = Page(html)
    assert all(link.startswith(("#", "data:")) or (tmp_path / "reports" / link).is_file() for link in page.links)
    assert not page.tags & {"iframe", "img"}
    assert "import sim" not in html
    findings = sim.matrix(odd_game, levels="1,2", fights=30, seed=7).meta["findings"]
    assert result.meta["findings"][0].startswith("Strongest in duels: ") and {*findings} <= {*result.meta["findings"]}
    order = [page.text.index(text) for text in (findings[0], "Level 1: ", "Level 2: ", "Reproduce it")]
    assert order == sorted(order)
    assert "--fights 30 --seed 7" in page.text[page.text.index("Reproduce it") :]
    assert "unspent" in page.text


def test_the_page_of_tweaks_works_when_opened_by_hand():
    _, tweak = tweak_of(ReportSettings(sim.load(CASES / "duels.toml"), [1]))
    assert tweak.rows("edits")[0]["path"] == "constants.regain_percent"


def test_the_report_keeps_a_designers_own_page(run, tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "index.html").write_text("mine")
    assert "will not replace it" in run("report", 2)
    assert (tmp_path / "reports" / "index.html").read_text() == "mine"


@pytest.mark.slow
def test_a_fault_inside_the_notebook_is_bad_input(run):
    assert "weapons.mace.damage: in " in run("report --set 'weapons.mace.damage=1 / (round - round)'", 2)


def test_rounding_never_shows_certainty():
    assert (percent(0.9996), percent(0.0004), percent(0.5)) == (">99.9%", "<0.1%", "50.0%")
    assert rate_with_bounds(1, 0.9996, 1) == "100% (99.96% to 100%)"


def test_halves_round_away_from_zero_as_in_a_spreadsheet():
    assert [percent(rate) for rate in (0.5725, 0.4275, 1 - 0.4275)] == ["57.3%", "42.8%", "57.3%"]
    assert [number(value) for value in (3.325, -3.325, 2.625, 2.62499, 0.005)] == [
        "3.33",
        "-3.33",
        "2.63",
        "2.62",
        "0.01",
    ]
    assert [number(value) for value in (0.0, -0.0, 0.004, -0.004)] == ["0.00", "0.00", "<0.01", ">-0.01"]


def test_a_party_fight_fits_a_screen_and_names_the_rest(capsys):
    def printed(*more):
        assert main(["fight", "rivals", "--fights", "40", *more]) == 0
        return capsys.readouterr().out

    brief, whole = printed(), printed("--table", "all")
    assert brief.count("\n") <= 45 < whole.count("\n") and brief.splitlines()[3].startswith("The party wins")
    assert "skills, " in brief and "Skills, per fight" not in brief
    assert (
        "Skills, per fight" in printed("--table", "skills") and whole == sim.fight(None, "rivals", fights=40).to_text()
    )
