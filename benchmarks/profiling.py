"""Where the engine's time goes, by the module of each function that was not inlined. Needs Linux, perf and nm."""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from fights import CASES
from numba.core.codegen import CPUCodeLibrary

import sim
from sim.common.files import STARTER
from sim.simulation.fights.entry_point import engine

RUNS = [
    (CASES, "brawl", "scripted", 600_000),
    (CASES, "brawl", "tactical", 60_000),
    (STARTER, "rivals", "tactical", 20_000),
]


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def name_the_code(folder):
    """perf reads the names of compiled code from a file named after the process."""
    loaded, load = [], CPUCodeLibrary._set_compiled_object
    CPUCodeLibrary._set_compiled_object = lambda library, code: (loaded.append(code), load(library, code))
    (entry,) = engine().overloads.values()
    (folder / "engine.o").write_bytes(max(loaded, key=len))
    symbols = {
        name: (int(start, 16), size)
        for start, size, name in re.findall(r"(\w+) (\w+) [tTW] (.+)", output("nm", "-S", folder / "engine.o"))
    }
    base = entry.library.get_pointer_to_function(entry.fndesc.mangled_name) - symbols[entry.fndesc.mangled_name][0]
    lines = (f"{base + start:x} {size} {name}\n" for name, (start, size) in symbols.items())
    Path(f"/tmp/perf-{os.getpid()}.map").write_text("".join(lines))


with tempfile.TemporaryDirectory() as scratch:
    if len(sys.argv) > 1:
        file, encounter, agent, fights = RUNS[int(sys.argv[1])]
        name_the_code(Path(scratch))
        sim.fight(file, encounter, agent=agent, fights=fights, workers=1, set={"rules.max_rounds": 100})
    else:
        engine()
        for place, (_, encounter, agent, _) in enumerate(RUNS):
            samples = f"{scratch}/samples"
            output("perf", "record", "-e", "cpu-clock", "-o", samples, sys.executable, __file__, str(place))
            modules = Counter(re.findall(r"sim\.(\w+\.\w+)", output("perf", "script", "-i", samples, "-F", "ip,sym")))
            shares = (f"{name} {count / modules.total():.0%}" for name, count in modules.most_common(16))
            print(f"{encounter}, {agent}: {', '.join(shares)}")
