"""The manual's examples run, and its tables agree with the code."""

import inspect
import re

import pytest
from doc_pages import ROOT, blocks, commands_in, missing_from, page
from helpers import CASES, starter

import sim
from sim.arguments import make_parser
from sim.cli.main import main
from sim.game.schema import challenges, definition


def code_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))


PAGES = ["README.md", "CHANGELOG.md", *sorted(file.relative_to(ROOT).as_posix() for file in ROOT.glob("docs/**/*.md"))]
STEP_BY_STEP = ("docs/tutorial.md", "docs/how-to/own-game.md")
COMMANDS = next(action.choices for action in make_parser()._actions if action.dest == "command")


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "console") and name not in STEP_BY_STEP])
@pytest.mark.slow
def test_the_commands_run(name, tmp_path, monkeypatch, capsys):
    """A command is run as written if the page quotes its output, and otherwise with few fights and little practice.

    test_tutorial.py runs the pages that have the reader write files.
    """
    monkeypatch.chdir(tmp_path)
    for (_, *words), quoted in commands_in("".join(blocks(name, "console"))):
        monkeypatch.setenv("SIM_PRACTICE", "1" if quoted else "0.01")
        if not quoted:
            words += ["--fights", "20"] * (words[0] != "challenge" and "--fights" in COMMANDS[words[0]].format_usage())
            words += ["--effort", "0.1"] * (words[0] in ("builds", "guide"))
        allowed = (0, 1) if words[0] == "tune" else (0,)  # so few fights may not confirm a tuning
        assert main(words) in allowed, words
        output = capsys.readouterr().out
        assert missing_from(output, quoted) == [], output[:900]


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page(name)):
        file = (ROOT / name).parent / target if target else ROOT / name
        assert file.is_file(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


@pytest.mark.parametrize("command", COMMANDS)
def test_help_the_manual_and_python_agree(command):
    options = {action.dest for action in COMMANDS[command]._actions if action.option_strings}
    parameters = inspect.signature(getattr(sim, command)).parameters
    assert options - {"help", "format", "table", "watch"} <= parameters.keys()
    named = {name for name, each in parameters.items() if each.kind == each.KEYWORD_ONLY}
    assert named - {"encounter", "party", "foes"} <= options
    assert re.search(rf"(?m)^\| (`\w+`, )?`{command}[ `]", page("docs/reference/commands.md"))


def test_the_readme_and_the_index_list_every_page():
    assert [name for name in PAGES[1:] if f"]({name})" not in page("README.md")] == []
    others = [name.removeprefix("docs/") for name in PAGES[2:] if name != "docs/README.md"]
    assert [name for name in others if f"]({name})" not in page("docs/README.md")] == []


def test_the_python_example_runs(capsys):
    for name in PAGES:
        for block in blocks(name, "python"):
            exec(block, {})
    assert "timeout" in capsys.readouterr().out


def test_the_example_game_is_clean_and_plays(tmp_path):
    game, *fragments = blocks("docs/reference/game-files.md", "toml")
    (tmp_path / "game.toml").write_text(game, encoding="utf-8")
    assert sim.lint(tmp_path).rows("warnings") == []
    (tmp_path / "game.toml").write_text("".join([game, *fragments]), encoding="utf-8")
    assert 0 < sim.fight(tmp_path, "toll", fights=200).rows("outcomes")[0]["rate"] <= 1


def test_the_example_table_and_its_axes(tmp_path):
    (tmp_path / "game.toml").write_text(blocks("docs/reference/dice.md", "toml")[0], encoding="utf-8")
    assert sim.table(tmp_path, "lockpicking").rows("tables.lockpicking")[2]["dc 15"] == pytest.approx(0.3)
    for name, axes in re.findall(
        r"^\| `([a-z]+)` \| [A-Z].* \| (`.*) \|$", page("docs/reference/dice.md"), re.MULTILINE
    ):
        rules = {"rules.to_hit": "check"} if name == "attacks" else {}
        assert sim.table(tmp_path, name, for_=[f"{axis}=2" for axis in code_words(axes)], set=rules).contents


def test_the_example_priority_list_plays(tmp_path):
    (tmp_path / "list.toml").write_text(
        "[characters.cleric]\n" + blocks("docs/reference/agents.md", "toml")[0], encoding="utf-8"
    )
    result = sim.fight(starter(), "cleric@3", "knight@3", fights=100, patch=tmp_path / "list.toml")
    used = {row["skill"] for row in result.rows("skills") if row["fighter"] == "cleric" and row["uses"]}
    assert used == {"parry", "mend", "smite", "attack", "stand", "move"}


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (getattr(definition, model), "game-files")
        for model in (
            "Definition",
            "Weapon",
            "Armor",
            "Skill",
            "Effect",
            "Condition",
            "Character",
            "Encounter",
            "Target",
        )
    ]
    + [
        (getattr(challenges, model), "adventures")
        for model in ("Check", "Feat", "Challenge", "Onlooker", "Step", "Adventure")
    ]
    + [(definition.Rules, "rules"), (definition.Priority, "agents")],
)
def test_every_key_is_in_the_manual(model, name):
    keys = {field.alias or key for key, field in model.model_fields.items()} - {"notes"}
    assert (
        keys - code_words(page(f"docs/reference/{name}.md") + page("docs/reference/adventures.md") * (name == "rules"))
        == set()
    )


def test_every_option_is_in_the_manual():
    options = {flag[2:] for command in COMMANDS.values() for flag in command._option_string_actions} - {"", "help"}
    assert set(re.findall(r"^\| `--([\w-]+)", page("docs/reference/commands.md"), re.MULTILINE)) == options


@pytest.mark.slow
def test_the_listed_columns_exist(tmp_path):
    game = starter(**{"characters.knight.strength": 9})
    duels, even = (
        CASES / "duels.toml",
        {"constants.keenness": 1, "targets.even": {"encounter": "duel", "rounds": [1, 9]}},
    )
    slower = "weapons.longsword.seconds=1..2:0.5"
    results = {
        "sweep": sim.sweep(game, "knight", "duelist", vary=[slower, "weapons.rapier.stamina=5,6"], fights=5),
        "tune": sim.tune(
            game, "knight", "duelist", vary=slower, win_rate="10%..90%", fights=50, out=tmp_path / "a.patch"
        ),
        "rulings": sim.rulings(game, "knight", "mage", fights=5),
        "fight": sim.fight(game, "knight", "mage", fights=5),
        "replay": sim.replay(game, "foundry"),
        "matrix": sim.matrix(game, fights=1),
        "builds": sim.builds(game, "knight", effort=0.1, fights=1),
        "skills": sim.skills(CASES / "planted.toml", fights=600, distance=5),
        "weights": sim.weights(game, "knight", fights=5),
        "parties": sim.parties(CASES / "parties.toml", fights=8),
        "guide": sim.guide(CASES / "parties.toml", "brute:3", difficulty="hard", effort=0.2),
        "compare": sim.compare(duels, set={"constants.keenness": 1}, fights=50),
        "check": sim.check(duels, against=CASES / "baseline-format-1.json", set=even, fights=50),
        "challenge": sim.challenge(game, "cliff"),
        "relationship": sim.relationship(game, "help"),
        "adventure": sim.adventure(game, "long_road", fights=5),
        "show": sim.show(game, "knight"),
        "odds": sim.odds("2d6"),
        "lint": sim.lint(game),
        "report": sim.report(duels, fights=20, out=tmp_path / "pages"),
    }
    feats = sim.skills(game, "long_leap")
    sections = dict(section.split("\n", 1) for section in page("docs/reference/results.md").split("\n## ")[1:])
    assert sections.keys() == results.keys()
    for command, text in sections.items():
        rows = re.findall(r"(?m)^\| `(\w+)` \|[^|]*\|([^|]*)\|$", text.strip().split("\n\n")[0])
        assert rows, command
        for table, columns in rows:
            result = feats if table.startswith("feat") else results[command]
            assert set(re.findall(r"\w+", columns)) <= set(result[table].columns), (command, table)


def test_the_rules_marked_as_assumptions_are_those_with_reasons():
    rules_of_checks = page("data/core/checks.toml").partition("[constants]")[0]
    marked = set(re.findall(r"^(\w+) = .*# †", page("data/core/rules.toml") + rules_of_checks, re.MULTILINE))
    paths = {entry.path or "" for entry in starter().data.assumptions.values()}
    assert marked == {path.removeprefix("rules.") for path in paths if path.startswith("rules.")}


def test_the_architecture_names_real_paths_and_every_package():
    paths = set(re.findall(r"`([\w./]+(?:/|\.py|\.toml))`", page("docs/architecture.md"))) - {"__init__.py"}
    assert [
        each for each in paths if "NAME" not in each and not any((top / each).exists() for top in (ROOT, ROOT / "sim"))
    ] == []
    assert {f"{file.parent.name}/" for file in ROOT.glob("sim/*/__init__.py")} <= paths
