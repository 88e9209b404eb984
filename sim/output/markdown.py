"""A Result as Markdown."""

import re

from sim.common.wording import printable
from sim.output.text_tables import PASTE, TextTable, grids, provenance
from sim.result import Result

# An underscore within a word is plain text, and common in ids.
_SPECIAL = re.compile(r"[\\`*\[\]<>|#$~&!]|(?<![^\W_])_|_(?![^\W_])")
# At the start of a line these make a list or a rule. The backslash goes before the punctuation.
_MARKER = re.compile(r"^(\d+(?=[.)]( |$))|(?=[-+]( |$)|-[- ]*$))")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\{match[0]}", printable(text))


def _block(text: str) -> str:
    """For text that starts a line, where leading spaces would make it code."""
    return _MARKER.sub(r"\1\\", escape(text).lstrip())


def _table(grid: TextTable) -> str:
    headings = grid.headings or [""] * len(grid.numeric)
    rows = [list(map(escape, headings)), ["--:" if numeric else "---" for numeric in grid.numeric]]
    rows += [list(map(escape, row)) for row in grid.cells]
    return f"### {escape(grid.title)}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_markdown(result: Result) -> str:
    meta = result.meta
    blocks = [f"## {escape(meta['title'])}", _block(provenance(result))]
    blocks.append("\n".join(f"- {_block(finding)}" for finding in meta["findings"]))
    blocks += [_table(grid) for grid in grids(result)]
    if "toml" in meta:  # no line of it can start with a backtick, and so end the block
        blocks.append(f"### {PASTE}\n\n```toml\n{meta['toml']}\n```")
    blocks += [f"Note: {escape(note)}" for note in meta["notes"]]
    if meta["reproduce"]:
        blocks.append(f"To reproduce:\n\n    {printable(meta['reproduce'])}")
    return "\n\n".join(filter(None, blocks)) + "\n"
