"""Reads the pages of the manual."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def commands_in(block):
    """The commands of a console block, each as its words and the lines of output that are quoted under it."""
    parts = (part.splitlines() for part in re.split(r"(?m)^\$ ", block)[1:])
    return [(shlex.split(command, comments=True), quoted) for command, *quoted in parts]


def missing_from(output, quoted):
    """The quoted lines that are not in the output, wherever the terminal wrapped it. A … stands for anything."""
    patterns = {line: ".*?".join(map(re.escape, " ".join(line.split()).split("…"))) for line in quoted}
    return [line for line in quoted if not re.search(patterns[line], " ".join(output.split()))]
