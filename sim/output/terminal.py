"""A Result as plain text, fitted to the width of the terminal."""

import shutil
import textwrap
from dataclasses import replace

from rich.cells import cell_len

from sim.common.wording import plural, printable
from sim.output.text_tables import TextTable, provenance, text_tables, warnings_of
from sim.result import Result

EVERY_TABLE = "all"
_GAP = "  "
_SCREEN, _PROSE, _FOR_THE_REST, _FEWEST_LINES = 45, 16, 4, 8  # lines
_NARROWEST_PROSE = 24


def as_plain_text(result: Result) -> str:
    """All of it, as in a .txt file."""
    own_lines = result.presentation.terminal(result) if result.presentation.terminal else []
    answer = [own_lines] if own_lines else [_wrapped(result.meta["findings"])]
    answer += [] if own_lines else [_lines(table, _width()) for table in text_tables(result)]
    return _text([*_opening(result), *answer, *_closing(result, reproduces=not own_lines)])


def on_one_screen(result: Result) -> str:
    """What a command prints: its findings, and as much of its main tables as fits. It names what it leaves out."""
    main, whole = result.presentation.on_screen, as_plain_text(result)
    if main is None or whole.count("\n") <= _SCREEN:
        return whole
    findings, around = result.meta["findings"], [*_opening(result), *_closing(result)]
    kept = max((count for count in range(1, len(findings) + 1) if len(_wrapped(findings[:count])) <= _PROSE), default=1)
    blocks, left_out = [_wrapped(findings[:kept])], []
    for name in sorted(result.contents, key=lambda name: main.index(name) if name in main else len(main)):
        room = _SCREEN - _FOR_THE_REST - _text(around + blocks).count("\n")
        parts = [
            _lines(table, _width()) for table in text_tables(replace(result, contents={name: result.contents[name]}))
        ]
        if name in main and parts and sum(len(part) + 1 for part in parts) <= room:
            blocks += parts
        elif result.contents[name].rows:
            left_out.append(name)
            if name in main and len(parts) == 1 and room >= _FEWEST_LINES:
                blocks.append([*parts[0][: room - 2], f"{_GAP}…"])
    more = f"It also has {plural(len(findings) - kept, 'more finding')}. " * (kept < len(findings))
    more += f"For one table in full, add --table with its name: {', '.join(left_out)}. " * bool(left_out)
    blocks.append(_wrapped([f"{more}For everything, add --table {EVERY_TABLE}."]))
    return _text([*_opening(result), *blocks, *_closing(result)])


def _width() -> int:
    return max(60, shutil.get_terminal_size((120, 24)).columns)


def _wrapped(sentences: list[str]) -> list[str]:
    return [line for each in sentences for line in textwrap.wrap(each, _width(), break_on_hyphens=False)]


def _opening(result: Result) -> list[list[str]]:
    return [[result.meta["title"], *filter(None, [provenance(result)])], _wrapped(warnings_of(result))]


def _closing(result: Result, reproduces: bool = True) -> list[list[str]]:
    meta, listing = result.meta, result.listing
    blocks = [[f"{listing.title}:"], listing.text.split("\n")] if listing else []
    blocks.append([f"Note: {note}" for note in meta["notes"]])
    has_command = reproduces and meta["seed"] is not None and meta["reproduce"]
    return blocks + [[f"To reproduce: {meta['reproduce']}"]] * bool(has_command)


def _text(blocks: list[list[str]]) -> str:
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
