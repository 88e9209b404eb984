"""Designers keep copies of the notebooks, so what those import must stay, and an outdated copy must be explained."""

from pkgutil import resolve_name

import nbformat
import pytest
from helpers import CASES
from IPython.core.interactiveshell import ExecutionResult

import sim
from sim.common.files import NOTEBOOKS
from sim.laboratory.notebooks import kernel, launch
from sim.reporting.notebook_files import Notebook, imports_from_sim

# Add to this list, but never take from it: a designer's copy may use any of these.
RELEASED = {
    "sim.reporting.notebook",
    "sim.reporting.sections.adventures.checks_by_level",
    "sim.reporting.sections.adventures.relationship_worth",
    "sim.reporting.sections.encounters.overview",
    "sim.reporting.sections.encounters.play_all",
    "sim.reporting.sections.probabilities.findings_by_table",
    "sim.reporting.sections.probabilities.table_chart",
    "sim.reporting.sections.replay.typical_fight",
    "sim.reporting.sections.skills.measure_skills",
    "sim.reporting.sections.tweaks.tweak_of",
    "sim.reporting.sections.encounters.encounter_facts",
    "sim.reporting.sections.parties.make_guide",
    "sim.reporting.sections.parties.play_parties",
    "sim.reporting.sections.problems.of_duels",
    "sim.reporting.sections.problems.of_encounters",
    "sim.reporting.sections.problems.of_parties",
    "sim.reporting.sections.problems.of_skills",
    "sim.reporting.sections.replay.other_encounters",
    "sim.reporting.sections.skills.outliers",
    "sim.reporting.sections.skills.skill_facts",
    "sim.reporting.sections.win_rates.play_duels",
    "sim.reporting.sections.win_rates.play_rulings",
}
PAGE_FUNCTIONS = ["settings", "findings", "warn", "say", "chart", "player", "tables", "folded", "commands", "leave_out"]
PAGE_FUNCTIONS += ["for_overview"]
OUTDATED = "import sim\nfrom sim.output import worth_charts as charts"


def test_the_shipped_notebooks_import_only_names_that_will_stay():
    shipped = [Notebook(file, nbformat.read(file, 4)) for file in NOTEBOOKS.glob("*.ipynb")]
    used = {name for notebook in shipped for name in imports_from_sim(notebook)}
    assert "sim.reporting.notebook" in used and used <= RELEASED
    assert all(map(resolve_name, [*RELEASED, *(f"sim.reporting.notebook.{name}" for name in PAGE_FUNCTIONS)]))


@pytest.fixture
def outdated(tmp_path):
    file = tmp_path / "notebooks" / "2_skills.ipynb"
    file.parent.mkdir()
    cells = map(nbformat.v4.new_code_cell, ["%time 1", OUTDATED])
    nbformat.write(nbformat.v4.new_notebook(cells=list(cells)), file)
    return file


def test_a_report_refuses_an_outdated_copy_before_it_plays(outdated, monkeypatch, tmp_path):
    monkeypatch.delattr("sim.reporting.report.execute_all")
    with pytest.raises(sim.InputError, match=r"2_skills.ipynb: it imports sim.output.worth_charts.*move it out"):
        sim.report(CASES / "duels.toml", notebooks=outdated.parent, out=tmp_path / "pages")


def test_the_lab_opens_names_an_outdated_copy_and_leaves_it_alone(outdated, monkeypatch, tmp_path, capsys):
    before, served = outdated.read_bytes(), []
    (outdated.parent / "broken.ipynb").write_text("{")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launch, "_serve", lambda folder, *_: served.append(folder))
    sim.lab(notebooks=True)
    said = capsys.readouterr().err
    assert served and outdated.read_bytes() == before
    assert said.count("it imports") == 1 and "2_skills.ipynb: it imports" in said and "move it out" in said


@pytest.mark.parametrize(("module", "is_explained"), [("sim.output", True), ("simpy", False)])
def test_a_cell_that_fails_to_import_from_sim_says_what_to_do(module, is_explained, capsys):
    cell = ExecutionResult(None)
    cell.error_in_exec = ImportError(name=module)
    kernel.explain_import_error(cell)
    assert ("move it out" in capsys.readouterr().err) == is_explained
