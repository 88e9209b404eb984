"""Lists the pending edits, and saves them as a patch or into the game's files."""

import os
import re
from pathlib import Path
from typing import Any

from sim.common.files import write_whole
from sim.errors import InputError
from sim.game.editing.changes import changes_between
from sim.game.editing.destinations import check_destination
from sim.game.editing.patterns import path_of
from sim.game.editing.saving import edit_files, edits_by_file, encoded_like, patch_text, spreadsheet_of
from sim.game.editing.toml_text import as_toml
from sim.game.loading.toml_files import read_text
from sim.laboratory.draft import Draft, Edits
from sim.laboratory.workspace import Workspace


def pending(draft: Draft) -> list[dict[str, Any]]:
    """A row for each edit. `cell` is its place in a spreadsheet, and `in_files` is set if it clashes."""

    def text(value: Any) -> str:
        return "(none)" if value is None else as_toml(value)

    clashes = {each.place for each in draft.clashes}
    rows: list[dict[str, Any]] = [
        {"place": (section, new), "before": f"named {old}", "after": f"named {new}", "old_name": old}
        | {"cell": spreadsheet_of(draft.base, path_of((section, old)))}
        for section, old, new in draft.renames
    ]
    rows = [row | {"path": path_of(row["place"])} for row in rows]
    for change in draft.changes:
        parts = list(changes_between(change.before, change.after, change.place))
        place, before, after = parts[0] if len(parts) == 1 and change.place not in clashes else change
        row: dict[str, Any] = {
            "place": change.place,
            "path": path_of(place),
            "before": text(before),
            "after": text(after),
        }
        row["cell"] = spreadsheet_of(draft.base, path_of(place))
        rows.append(row | ({"in_files": text(draft.in_files(place))} if place in clashes else {}))
    return rows


def why_not_in_files(workspace: Workspace) -> str:
    """Why the edits can be saved only as a patch, or "" if they can go into the files."""
    draft = workspace.draft
    if draft.base.is_starter:
        return "The starter game is part of the program. Save a patch, or make your own copy of the game under Games."
    if any(spreadsheet_of(draft.base, path) for path in map(_without_verb, draft.game.settings)):
        fix = "Save a patch, or type the edits into the cells listed."
        return f"The lab does not write spreadsheets, which would lose their charts. {fix}"
    return ""


def _without_verb(path: str) -> str:
    return re.sub(r"^(add|remove)\.", "", path)


def _require_settled(workspace: Workspace) -> None:
    workspace.require_valid()
    if clashes := workspace.draft.clashes:
        problem = f"{path_of(clashes[0].place)} has been changed in the game's files too"
        raise InputError(f"Nothing was saved, since {problem}. Choose which value to keep, and save again.")
    if not workspace.draft.game.settings:
        raise InputError("There are no pending edits to save.")


def save_in_files(workspace: Workspace) -> str:
    _require_settled(workspace)
    if problem := why_not_in_files(workspace):
        raise InputError(problem)
    draft = workspace.draft
    for file in edits_by_file(draft.base, draft.game, draft.renames):
        workspace.inside(file)
    files = edit_files(draft.base, draft.game, draft.renames)
    workspace.pins, draft.steps, draft.at = workspace.pins_now, [Edits()], 0
    workspace.follow_files()
    return f"Saved in {', '.join(os.path.relpath(file, workspace.folder) for file in files)}."


def require_plain_name(name: str, what: str, example: str) -> None:
    """For a file or folder that the lab makes, whose name must not be a path."""
    if not re.fullmatch(r"\w[\w .+-]{0,99}", name):
        raise InputError(f"Name the {what} with letters, digits, spaces and dashes, as in {example}.")


def save_as_patch(workspace: Workspace, name: str, replace: bool) -> str:
    """Raises FileExistsError if there is such a patch, unless told to `replace` it. The edits stay pending."""
    _require_settled(workspace)
    require_plain_name(stem := name.strip().removesuffix(".patch"), "patch", "cheaper-parry")
    check_destination(file := workspace.inside(workspace.folder / f"{stem}.patch"))
    if os.path.lexists(file) and not replace:
        raise FileExistsError(file)
    text = patch_text(workspace.draft.game.settings)
    write_whole(file, f"# Saved in sim lab. Use it with --patch.\n{text}\n".encode())
    cells = [f"{row['cell']}: {row['path']} = {row['after']}" for row in pending(workspace.draft) if row["cell"]]
    return "\n".join(
        [f"Saved {file}. Give it to any command with --patch.", *["It changes these cells:"] * bool(cells), *cells]
    )


def broken_files(workspace: Workspace) -> list[dict[str, str]]:
    """The TOML files that the present problem names, with their text, so that they can be mended in the browser."""
    named = [file for file in workspace.files if file.suffix == ".toml" and f"{file}:" in workspace.file_problem]
    return [{"file": str(file), "text": read_text(file)} for file in named if file.is_file()]


def mend_file(workspace: Workspace, name: str, before: str, after: str) -> None:
    if {"file": name, "text": before} not in broken_files(workspace):
        raise InputError(f"{name}: this has changed since it was shown, so nothing was saved. Reload the page.")
    file = workspace.inside(Path(name))
    write_whole(file, encoded_like(file.read_bytes(), after))
    workspace.follow_files()
