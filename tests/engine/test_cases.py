"""Fights whose figures follow from arithmetic. tests/cases/combat.toml explains the form of a case."""

import tomllib

import pytest
from helpers import CASES, case_game, figure

import sim

ALL = {
    f"{file}-{name}": case
    for file in ("combat", "effects", "terrain", "arena", "fleeing", "skill_book", "battlefield")
    for name, case in tomllib.loads((CASES / f"{file}.toml").read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", ALL)
def test_case(name):
    case = dict(ALL[name])
    expected, within = case.pop("expect"), case.pop("within", None)
    party, foes = case.pop("sides", ["hero", "foe"])
    encounter = {"party": party, "foes": foes, "distance": case.pop("distance", 5)}
    encounter |= {key: case.pop(key) for key in ("surprised", "bounds", "terrain", "objects", "zones") if key in case}
    result = sim.fight(case_game(encounters={"case": encounter}, **case), "case", fights=400_000 if within else 200)
    assert {key: figure(result, key) for key in expected} == pytest.approx(expected, abs=within or 1e-9)
