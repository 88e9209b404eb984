"""How well the tactical agent plays. Name some parts to run only those."""

import argparse
import os
import tempfile

import matches
import soundness

PARTS = {
    "puzzles": matches.puzzles,
    "previous": matches.against_the_previous_agent,
    "weaker": matches.against_weaker_agents,
    "search": matches.against_search,
    "exploiter": matches.against_an_exploiter,
    "widths": soundness.widths_and_timeouts,
    "coverage": soundness.coverage,
    "generated": soundness.generated_games,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parts = parser.parse_args().parts or PARTS
with tempfile.TemporaryDirectory() as folder:
    os.environ["SIM_PLAY_DIR"] = folder  # so that only the starter's shipped play is stored
    for part in parts:
        PARTS[part]()
