"""Every study is declared in full. Each failure says which file lacks what."""

import inspect
import pickle
from pkgutil import iter_modules, resolve_name

import pytest
from helpers import starter

import sim
from sim import commands, studies
from sim.common.files import PACKAGE
from sim.result import Column, Result, Table

STUDIES = [package.name for package in iter_modules(studies.__path__) if package.name != "common"]


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_is_listed(name):
    assert name in commands.NAMES, f"Add '{name}' to NAMES in sim/commands.py."
    line = f"from {commands.module_of(name)} import {name} as {name}"
    assert line in (PACKAGE / "__init__.py").read_text(), f"For editors, add this to sim/__init__.py: {line}"
    assert hasattr(resolve_name(f"sim.studies.{name}"), "COMMAND"), (
        f"Declare COMMAND in sim/studies/{name}/__init__.py."
    )


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_declares_its_chart(name):
    presentation = commands.declaration_of(name).presentation
    has_charts = (PACKAGE / "studies" / name / "charts.py").exists()
    assert has_charts == bool(presentation.chart), f"sim/studies/{name}/__init__.py: PRESENTATION must name the chart."
    functions = presentation.chart, presentation.html, presentation.terminal, *(f.write for f in presentation.formats)
    assert all(callable(resolve_name(each.name)) for each in functions if each)


@pytest.mark.parametrize("name", commands.NAMES)
def test_the_command_line_offers_the_parameters_of_the_function(name):
    declared = {each.name.replace("-", "_") for each in commands.declaration_of(name).arguments}
    parameters = inspect.signature(getattr(sim, name)).parameters.values()
    taken = {"names" if each.kind is each.VAR_POSITIONAL else each.name.removesuffix("_") for each in parameters}
    # The command line prints and watches by itself, and Python has some more ways to name what is played.
    python_only = {"encounter", "names"} - declared
    assert declared - {"format", "table", "watch"} == taken - python_only, (
        f"The COMMAND of '{name}', in its package's __init__.py, does not match {commands.module_of(name)}."
    )


def test_a_result_keeps_its_presentation_when_pickled():
    for result in (sim.matrix(starter(), "knight", "mage", fights=5), sim.replay(starter(), "knight", "mage")):
        copy = pickle.loads(pickle.dumps(result))
        assert copy.to_text() == result.to_text()
        assert copy.chart().get_suptitle() == result.chart().get_suptitle()


def test_a_grid_is_drawn_along_the_values_that_its_columns_declare():
    def x_axis(table, **options):
        (axes,) = sim.table(starter(), table, **options).chart().axes
        return axes.get_xlabel(), list(axes.get_xticks()), [tick.get_text() for tick in axes.get_xticklabels()]

    assert x_axis("checks", for_="dc=5,10,30") == ("DC", [5, 10, 30], ["5", "10", "30"])
    assert x_axis("initiative", for_="fighters=1,4") == ("", [0, 1], ["1 v 1", "4 v 4"])


def test_names_alone_do_not_change_how_a_result_is_shown():
    tables = {name: Table.of("Sheet", [{"a": 1}], Column("a", "A", "count")) for name in ("matchups", "events")}
    result = Result(sim.odds("d6").meta | {"command": "table", "toml": "x = 1"}, tables)
    assert result.to_text().count("Sheet\n  A\n  ─\n  1\n") == 2
    assert "x = 1" not in result.to_text()
    assert result.to_text("csv") == "a\n1\n"
    assert result.chart() is None
