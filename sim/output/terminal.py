"""A Result as plain text."""

import shutil
import textwrap

from rich.cells import cell_len

from sim.common.wording import printable
from sim.output.text_tables import PASTE, TextTable, grids, provenance
from sim.result import Result, Row

_GAP = "  "
_NARROWEST_PROSE = 24


def as_table(result: Result) -> str:
    meta, width = result.meta, max(60, shutil.get_terminal_size((120, 24)).columns)
    blocks = [[meta["title"], *filter(None, [provenance(result)])]]
    if "events" in result:
        blocks.append(_play_by_play(result.contents["events"].shown_rows))
    else:
        blocks.append([line for finding in meta["findings"] for line in textwrap.wrap(finding, width)])
        blocks += [_lines(grid, width) for grid in grids(result)]
    if "toml" in meta:
        blocks += [[f"{PASTE}:"], meta["toml"].split("\n")]
    blocks.append([f"Note: {note}" for note in meta["notes"]])
    if meta["seed"] is not None and meta["reproduce"] and "events" not in result:
        blocks.append([f"To reproduce: {meta['reproduce']}"])
    return "\n\n".join("\n".join(printable(line).rstrip() for line in block) for block in blocks if block) + "\n"


def _play_by_play(events: list[Row]) -> list[str]:
    lines, current = list[str](), 0
    for event in events:
        if event["time"] is None:  # in an adventure, outside its fights
            heading, current = event["event"] in ("step", "end"), 0
            lines += [""] * (heading and bool(lines)) + [f"{'' if heading else '  '}{event['text']}"]
            continue
        if event["round"] != current:
            current = event["round"]
            lines += ["", f"Round {current}"]
        if event["event"] in ("initiative", "turn", "end") or current == 0:
            lines += [""] * (event["event"] == "end") + [f"  {event['text']}"]
        else:
            indent = "" if event["event"] in ("activate", "end_turn", "request") else "  "
            lines.append(f"    {event['time']:4.2f} s  {indent}{event['text']}")
    return lines


def _lines(grid: TextTable, width: int) -> list[str]:
    rows = [[printable(text) for text in row] for row in ([grid.headings] if grid.headings else []) + grid.cells]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    # Only prose wraps: a number or a command stays in one piece.
    wraps = [not numeric and not last.startswith("sim ") for numeric, last in zip(grid.numeric, rows[-1], strict=True)]
    while sum(widths) + len(_GAP) * len(widths) > width:
        widest = max(range(len(widths)), key=lambda place: widths[place] * wraps[place])
        if not wraps[widest] or widths[widest] <= _NARROWEST_PROSE:
            break
        widths[widest] -= 1
    if grid.headings:
        rows.insert(1, ["─" * size for size in widths])
    lines = [grid.title]
    for row in rows:
        parts = [
            textwrap.wrap(text, size, break_long_words=False, break_on_hyphens=False)
            if cell_len(text) > size
            else [text]
            for text, size in zip(row, widths, strict=True)
        ]
        for depth in range(max(map(len, parts))):
            texts = [part[depth] if depth < len(part) else "" for part in parts]
            lines.append(_GAP + _GAP.join(map(_padded, texts, widths, grid.numeric)))
    return lines


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding
