"""Chooses the form that a Result takes."""

import json
from os import PathLike
from pathlib import Path

from sim.common.files import write_whole
from sim.errors import InputError, suggest
from sim.game.editing.destinations import check_destination
from sim.output.charts import CHARTS, chart_of
from sim.output.junit import as_junit
from sim.output.markdown import as_markdown
from sim.output.spreadsheets import as_csv, as_workbook
from sim.output.terminal import as_table
from sim.result import Column, Result, Table

_TEXT_ENDINGS = {".txt": "table", ".json": "json", ".csv": "csv", ".md": "md"}
_CHART_ENDINGS = (".png", ".svg")


def _narrowed(result: Result, table: str | None) -> Result:
    if table is None:
        return result
    if table not in result:
        raise InputError(f"--table {table}: there is no such table. {suggest(table, result.contents)}")
    found = result.contents[table]
    if found.rows and not found.shown_rows:  # left out of the usual view, but asked for by name
        found = Table.of(found.title, found.rows, *(Column(name, name, "figure") for name in found.names))
    return Result(result.meta, {table: found})


def as_text(result: Result, style: str, table: str | None) -> str:
    whole, result = result, _narrowed(result, table)
    if style == "json":
        tables = {name: result.rows(name) for name in result.contents}
        return json.dumps({"meta": result.meta, "tables": tables}, indent=1, allow_nan=False, default=str) + "\n"
    if style == "junit" and result.meta["command"] == "check":
        return as_junit(whole)
    if style == "csv":
        every = list(result.contents.values())
        return as_csv(every if result.meta["command"] == "table" else every[:1])
    if style not in ("table", "md"):
        raise InputError(f"--format {style}: there is no such format. {suggest(style, _TEXT_ENDINGS.values())}")
    return as_markdown(result) if style == "md" else as_table(result)


def check_ending(out: str | PathLike[str], command: str) -> str:
    ending = Path(out).suffix.lower()
    endings = [*_TEXT_ENDINGS, ".xlsx", ".html", *(_CHART_ENDINGS if command in CHARTS else ())]
    endings += [".toml"] * (command == "builds") + [".xml"] * (command == "check")
    if ending not in endings:
        raise InputError(
            f"--out {out}: {command} cannot be saved as that. End the name with one of {', '.join(endings)}."
        )
    return ending


def save(result: Result, out: str | PathLike[str], table: str | None) -> None:
    ending, file = check_ending(out, result.meta["command"]), Path(out).expanduser()
    check_destination(file, result.inputs)
    if ending in _TEXT_ENDINGS:
        # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark, which plain ASCII can do without.
        text = as_text(result, _TEXT_ENDINGS[ending], table)
        content = text.encode("utf-8-sig" if ending == ".csv" and not text.isascii() else "utf-8")
    elif ending == ".xml":
        content = as_junit(result).encode()
    elif ending == ".toml":
        content = f"{result.meta['toml']}\n".encode()
    elif ending == ".xlsx":
        content = as_workbook(_narrowed(result, table))
    elif ending == ".html":
        from sim.output.pages import result_page

        content = result_page(result, _narrowed(result, table)).encode()
    else:
        from sim.output.drawing import render

        if (chart := chart_of(_narrowed(result, table) if result.meta["command"] == "table" else result)) is None:
            raise InputError(f"--out {out}: this result has no figures to draw. Save it as .html or .md.")
        content = render(chart, ending[1:])
    write_whole(file, content)
