"""How long `tune` takes to even out a whole roster, and how near it gets. Name a part to run only that."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from random import Random

from measuring import show

import sim
from sim.common.files import STARTER
from sim.game.editing.parameters import read_parameters
from sim.game.player_options import player_builds

ROSTER = Path(__file__).parents[1] / "tests" / "cases" / "roster.toml"
EVEN = {"builds": "*", "levels": "1..10", "score": [0.42, 0.58]}


def timed(name, game, vary, target=""):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        result = sim.tune(game, vary=vary, target="even", partial=True, workers=2, out=Path(folder) / "tuned.patch")
    show(
        f"{name}: minutes, for {len(result.rows('values'))} values",
        f"{(time.perf_counter() - started) / 60:.1f}",
        target,
    )
    rows = result.rows("confirmed")
    was, now = (sum(row["least"] <= row[key] <= row["most"] for row in rows) for key in ("before", "after"))
    show(f"{name}: goals met, of {len(rows)}", f"{was} to {now}")
    show(f"{name}: values changed, and fights", f"{len(result.meta['values'])}, {result.meta['fights']:,}")
    return result


def planted(builds=8, levels="1..10", seed=0):
    """Copies of one build, with four constants each. Undoing one planted error for each of six would even them."""
    edits, luck = {"targets.even": EVEN | {"levels": levels}}, Random(seed)
    edits |= {f"characters.{name}.npc": True for name in player_builds(sim.load(ROSTER))}
    for build in range(builds):
        flat, growth, late, health = names = [f"own{build}_{part}" for part in ("flat", "growth", "late", "health")]
        values = dict.fromkeys(names, 4)
        values[luck.choice(names)] += luck.choice((-3, 3, 4)) * (build < 0.75 * builds)
        edits |= {f"constants.{name}": value for name, value in values.items()}
        damage = f"2d10 + {flat} + {growth} * (level - 1) / 6 + if(level >= 6, {late}, 0)"
        edits[f"weapons.w{build}"] = {"like": "axe", "damage": damage}
        own = {"npc": False, "weapons": [f"w{build}"], "health": f"40 + 4 * level + 4 * {health}"}
        edits[f"characters.b{build}"] = {"like": "raider", **own}
    return timed("planted", sim.load(ROSTER, edits), "constants.own*=0..12")


def starter():
    """The damage of each build's weapon and skills. The target is stricter than the starter's own, so it is missed."""
    game = sim.load(STARTER / "game.toml", {"targets.even": EVEN | {"score": [0.44, 0.56]}})
    builds = [game.data.characters[name] for name in player_builds(game)]
    vary = [f"weapons.{each.weapons[0]}.damage*" for each in builds]
    skills = (each.skills[place] for place in range(20) for each in builds)
    first_effects = ((name, effect) for name in skills for effect in game.data.skills[name].effects[:1])
    vary += [f"skills.{name}.effects.0.{each.kind}*" for name, each in first_effects if each.damage or each.heal]
    vary = list(dict.fromkeys(vary))[:30]
    assert len(read_parameters(game, vary, 40, 2_000)) == 30
    sim.matrix(game, levels="1..10", fights=8)  # so that the game's own play is learned before the clock starts
    return timed("starter", game, vary, "<= 15")


if __name__ == "__main__":
    PARTS = {"planted": planted, "starter": starter}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    with tempfile.TemporaryDirectory() as store:
        os.environ["SIM_PLAY_DIR"] = store  # so that only the starter's shipped play is stored
        for part in parser.parse_args().parts or PARTS:
            print(PARTS[part]())
