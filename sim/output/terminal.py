"""A Result as plain text, fitted to the width of the terminal."""

import shutil
import textwrap

from rich.cells import cell_len

from sim.common.wording import printable
from sim.output.text_tables import TextTable, provenance, text_tables, warnings_of
from sim.result import Result

_GAP = "  "
_NARROWEST_PROSE = 24


def as_plain_text(result: Result) -> str:
    meta, width = result.meta, max(60, shutil.get_terminal_size((120, 24)).columns)
    blocks = [[meta["title"], *filter(None, [provenance(result)])]]
    blocks.append([line for each in warnings_of(result) for line in textwrap.wrap(each, width)])
    own_lines = result.presentation.terminal(result) if result.presentation.terminal else []
    if own_lines:
        blocks.append(own_lines)
    else:
        blocks.append([line for finding in meta["findings"] for line in textwrap.wrap(finding, width)])
        blocks += [_lines(table, width) for table in text_tables(result)]
    if listing := result.listing:
        blocks += [[f"{listing.title}:"], listing.text.split("\n")]
    blocks.append([f"Note: {note}" for note in meta["notes"]])
    if meta["seed"] is not None and meta["reproduce"] and not own_lines:
        blocks.append([f"To reproduce: {meta['reproduce']}"])
    return "\n\n".join("\n".join(printable(line).rstrip() for line in block) for block in blocks if block) + "\n"


def _lines(table: TextTable, width: int) -> list[str]:
    rows = [[printable(text) for text in row] for row in ([table.headings] if table.headings else []) + table.cells]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    # Only prose wraps: a number or a command stays in one piece.
    wraps = [kind == "text" for kind in table.kinds]
    while sum(widths) + len(_GAP) * len(widths) > width:
        widest = max(range(len(widths)), key=lambda place: widths[place] * wraps[place])
        if not wraps[widest] or widths[widest] <= _NARROWEST_PROSE:
            break
        widths[widest] -= 1
    if table.headings:
        rows.insert(1, ["─" * size for size in widths])
    lines = [table.title]
    for row in rows:
        parts = [
            textwrap.wrap(text, size, break_long_words=False, break_on_hyphens=False)
            if cell_len(text) > size
            else [text]
            for text, size in zip(row, widths, strict=True)
        ]
        for depth in range(max(map(len, parts))):
            texts = [part[depth] if depth < len(part) else "" for part in parts]
            lines.append(_GAP + _GAP.join(map(_padded, texts, widths, table.numeric)))
    return lines


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding
