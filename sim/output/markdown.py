"""A Result as Markdown."""

import re

from sim.common.wording import printable
from sim.output.text_tables import TextTable, provenance, text_tables, warnings_of
from sim.result import Result

# An underscore within a word is plain text, and common in ids.
_SPECIAL = re.compile(r"[\\`*\[\]<>|#$~&!]|(?<![^\W_])_|_(?![^\W_])")
# At the start of a line these make a list or a rule. The backslash goes before the punctuation.
_MARKER = re.compile(r"^(\d+(?=[.)]( |$))|(?=[-+]( |$)|-[- ]*$))")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\{match[0]}", printable(text))


def _escape_line(text: str) -> str:
    """Escapes text that starts a line, where "1." would begin a list, and spaces a block of code."""
    return _MARKER.sub(r"\1\\", escape(text).lstrip())


def _table(table: TextTable) -> str:
    headings = table.headings or [""] * len(table.numeric)
    rows = [list(map(escape, headings)), ["--:" if numeric else "---" for numeric in table.numeric]]
    rows += [list(map(escape, row)) for row in table.cells]
    return f"### {escape(table.title)}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_markdown(result: Result) -> str:
    meta = result.meta
    blocks = [f"## {escape(meta['title'])}", _escape_line(provenance(result))]
    blocks += [f"**{escape(warning)}**" for warning in warnings_of(result)]
    blocks.append("\n".join(f"- {_escape_line(finding)}" for finding in meta["findings"]))
    blocks += [_table(table) for table in text_tables(result)]
    if listing := result.listing:  # no line of TOML can start with a backtick, which would end the block
        blocks.append(f"### {listing.title}\n\n```{listing.language}\n{listing.text}\n```")
    blocks += [f"Note: {escape(note)}" for note in meta["notes"]]
    if meta["reproduce"]:
        blocks.append(f"To reproduce:\n\n    {printable(meta['reproduce'])}")
    return "\n\n".join(filter(None, blocks)) + "\n"
