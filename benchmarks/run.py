"""Measures speed, as ratios to stated baselines within one run."""

import argparse
import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one core means one core

import dice
import fights
import scenes
from measuring import REPEATS, show

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--quick", action="store_true", help="skip the cold compile, and play fewer duels for memory")
quick = parser.parse_args().quick
show(f"Medians of {REPEATS}", "measured", "target")
# Commands come first, while this process is small: a child's peak memory includes what it was forked with.
fights.waiting(quick)
dice.waiting()
fights.throughput()
fights.crowds()
fights.terrain()
scenes.challenges()
scenes.adventures()
dice.sampling()
dice.exact()
