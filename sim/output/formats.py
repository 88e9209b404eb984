"""Prints or saves a Result in the format that `--format`, or the ending of `--out`, names."""

import json
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sim.common.files import write_whole
from sim.errors import InputError, suggest
from sim.game.editing.destinations import check_destination
from sim.output.csv_and_xlsx import as_csv, as_workbook
from sim.output.markdown import as_markdown
from sim.output.terminal import EVERY_TABLE, as_plain_text
from sim.result import Column, Presentation, Result, Table

_TEXT_ENDINGS = {".txt": "table", ".json": "json", ".csv": "csv", ".md": "md"}
_CHART_ENDINGS = (".png", ".svg")


def _only(result: Result, table: str | None) -> Result:
    """The result with just the table that `--table` names."""
    if table is None or (table == EVERY_TABLE and table not in result):
        return result
    if table not in result:
        raise InputError(f"--table {table}: there is no such table. {suggest(table, result.contents)}")
    found = result.contents[table]
    if found.rows and not found.shown_rows:  # left out of the usual view, but asked for by name
        found = Table.of(found.title, found.rows, *(Column(name, name, "figure") for name in found.names))
    return replace(result, contents={table: found})


def as_text(result: Result, style: str, table: str | None) -> str:
    shown, presentation = _only(result, table), result.presentation
    if own := next((each for each in presentation.formats if each.name == style), None):
        return str(own.write(result))
    if style == "json":
        tables = {name: shown.rows(name) for name in shown.contents}
        return json.dumps({"meta": shown.meta, "tables": tables}, indent=1, allow_nan=False, default=str) + "\n"
    if style == "csv":
        every = list(shown.contents.values())
        return as_csv(every if presentation.tables_stand_alone else every[:1])
    if style not in ("table", "md"):
        raise InputError(f"--format {style}: there is no such format. {suggest(style, _TEXT_ENDINGS.values())}")
    return as_markdown(shown) if style == "md" else as_plain_text(shown)


def endings_for(presentation: Presentation) -> list[str]:
    endings = [*_TEXT_ENDINGS, ".xlsx", ".html", *(_CHART_ENDINGS if presentation.chart else ())]
    return endings + [each.ending for each in presentation.formats]


def check_ending(out: str | PathLike[str], command: str, presentation: Presentation, more: Sequence[str] = ()) -> str:
    """Returns the file's ending, if the command's result can be saved as that."""
    ending, endings = Path(out).suffix.lower(), [*more, *endings_for(presentation)]
    if ending not in endings:
        raise InputError(
            f"--out {out}: {command} cannot be saved as that. End the name with one of {', '.join(endings)}."
        )
    return ending


def save(result: Result, out: str | PathLike[str], table: str | None) -> None:
    check_ending(out, result.meta["command"], result.presentation)
    check_destination(file := Path(out).expanduser(), result.inputs)
    write_whole(file, as_file(result, str(out), table))


def as_file(result: Result, name: str, table: str | None = None) -> bytes:
    """The content of a file of this name, whose ending is one of `endings_for` the result."""
    presentation, ending, shown = result.presentation, Path(name).suffix.lower(), _only(result, table)
    drawn = shown if presentation.tables_stand_alone else result
    if own := next((each for each in presentation.formats if each.ending == ending), None):
        return str(own.write(result)).encode()
    if ending in _TEXT_ENDINGS:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark, which plain ASCII can do without.
        text = as_text(result, _TEXT_ENDINGS[ending], table)
        return text.encode("utf-8-sig" if ending == ".csv" and not text.isascii() else "utf-8")
    if ending == ".xlsx":
        return as_workbook(shown)
    if ending == ".html":
        from sim.output.pages import result_page

        return result_page(drawn, shown).encode()
    from sim.output.drawing import render

    if (chart := drawn.chart()) is None:
        raise InputError(f"--out {name}: this result has no figures to draw. Save it as .html or .md.")
    return render(chart, ending[1:])
