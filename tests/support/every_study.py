"""A small case of every study that plays or rolls, for holding one way of running them against another."""

import os
from tempfile import mkdtemp

import pytest
from helpers import CASES, starter

import sim

DUELS = sim.load(CASES / "duels.toml")
PARTY_GAME = sim.load(CASES / "parties.toml")
HELPS = {"builds": "*", "levels": 1, "party_worth": [-30, 30], "party_size": 2}
ROSTER = sim.load(CASES / "roster.toml", {"targets.even.levels": 1, "targets.helps": HELPS})
KEEN = {"constants.keenness": 1}
FAULTY = {"weapons.sword.damage": "1d8 + 1 / (d1000 - 1)"}  # now and then
NEW_SKILL = {"skills.jab": {"stamina": 2, "effects": {"damage": 3}}, "characters.soldier.skills": ["jab"]}
STUDIES = {
    "fight": lambda **how: sim.fight(starter(), "ambush", precision="2.5%", **how),
    "fight that learns": lambda **how: sim.fight(
        DUELS, "duel", agent="tactical,scripted", review_lists=True, fights=400, **how
    ),
    "compare that learns": lambda **how: sim.compare(DUELS, "duel", set=NEW_SKILL, agent="tactical", fights=300, **how),
    "matrix": lambda **how: sim.matrix(DUELS, levels="1..3", precision="2%", **how),
    "skills": lambda **how: sim.skills(starter(), "knight", levels=2, fights=60, **how),
    "weights": lambda **how: sim.weights(DUELS, "soldier", fights=100, **how),
    "builds": lambda **how: sim.builds(DUELS, effort=0.1, fights=300, **how),
    "parties": lambda **how: sim.parties(PARTY_GAME, size=2, fights=48, **how),
    "guide": lambda **how: sim.guide(PARTY_GAME, "brute:2", difficulty="hard", effort=0.1, **how),
    "compare": lambda **how: sim.compare(starter(), set={"constants.regain_percent": 40}, levels=3, fights=40, **how),
    "baseline": lambda **how: sim.baseline(DUELS, fights=300, out="baseline.json", **how),
    "check": lambda **how: sim.check(DUELS, against=CASES / "baseline-format-1.json", set=KEEN, fights=300, **how),
    "sweep": lambda **how: sim.sweep(DUELS, "duel", vary="constants.keenness=0..3", fights=700, **how),
    "tune": lambda **how: sim.tune(DUELS, "duel", vary="constants.keenness=-3..3", win_rate="50%", fights=500, **how),
    "tune a roster": lambda **how: sim.tune(
        ROSTER, vary=["constants.k_axe=3,5", "constants.k_pike=2,3"], fights=300, **how
    ),
    "sweep of levels": lambda **how: sim.sweep(ROSTER, "hexer@2..3", "boar:1..2", fights=300, **how),
    "rulings": lambda **how: sim.rulings(DUELS, "duel", fights=200, **how),
    "adventure": lambda **how: sim.adventure(starter(), "long_road", fights=300, **how),
    "challenge": lambda **how: sim.challenge(starter(), "cliff", fights=70_000, **how),
    "odds": lambda **how: sim.odds("3d6 adv 2", "2d6!", samples=5_000_000, **how),
}


def forget_play():
    """Empties the store, so that the next run must learn for itself. conftest.py gives each test its own."""
    os.environ["SIM_PLAY_DIR"] = mkdtemp(dir=os.environ["SIM_PLAY_DIR"])


def error_of(study, *subjects, **options):
    with pytest.raises(sim.InputError) as caught:
        study(*subjects, **options)
    return str(caught.value)


def whole(result):
    """All of a result but its time."""
    return result.meta | {"seconds": None}, {name: result.rows(name) for name in result.contents}
