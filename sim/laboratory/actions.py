"""What the lab's page can ask for. Each function takes the workspace and the request's JSON, and returns JSON."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim.common.shell import words_in
from sim.errors import InputError
from sim.game.editing.changes import changes_between, with_changes
from sim.game.loading.loader import load
from sim.laboratory import catalog, entries, saving
from sim.laboratory.background import message_of
from sim.laboratory.forms import Forms
from sim.laboratory.formula_odds import odds_of, usual_user
from sim.laboratory.pins import MOST_PINS
from sim.laboratory.questions import Answer, forms
from sim.laboratory.readings import WHOLE_GAME, Pin
from sim.laboratory.workspace import Workspace
from sim.studies.common.comparison.suite import named_scenario

Json = dict[str, Any]


def state(workspace: Workspace) -> Json:
    """All that changes by itself, which the page asks for several times a second."""
    draft, digests = workspace.draft, workspace.digests
    return {
        "game": {"name": draft.game.name, "file": str(workspace.file), "is_starter": draft.base.is_starter},
        "revision": workspace.revision,
        "file_problem": workspace.file_problem,
        "draft_problem": message_of(InputError(draft.problem)),
        "edits": len(draft.renames) + len(draft.changes),
        "clashes": len(draft.clashes),
        "can_undo": draft.at > 0,
        "can_redo": draft.at < len(draft.steps) - 1,
        "pins": [workspace.board.view(pin, digests) for pin in workspace.pins_now],
        "answers": [each.view(digests) for each in workspace.questions.answers.values()],
    }


def contents(workspace: Workspace) -> Json:
    """All that changes only with the `revision`."""
    return {
        "groups": catalog.groups(workspace),
        "names": catalog.names(workspace),
        "forms": {
            key: value for key, value in vars(Forms(workspace.draft.game)).items() if key in ("sections", "models")
        },
        "questions": forms(),
        "pending": saving.pending(workspace.draft),
        "why_not_in_files": saving.why_not_in_files(workspace),
        "started_in": str(workspace.started_in),
    }


def entry(workspace: Workspace, place: list[str]) -> Json:
    own = entries.read_place(place)
    return entries.view(workspace.draft, own) | {"user": usual_user(workspace.draft.game, own)}


def formula_odds(workspace: Workspace, formulas: list[str], user: str) -> Json:
    return {"odds": [odds_of(workspace.draft.game, str(each), user) for each in formulas]}


def edit(
    workspace: Workspace, place: list[str], before: Any, after: Any = None, toml: str | None = None, typing: str = ""
) -> Json:
    """Takes the entry as a value, or as TOML. If the game would not be valid, it only returns the problems."""
    own = entries.read_place(place)
    try:
        entries.edit(workspace.draft, own, before, after if toml is None else entries.from_text(own, toml), typing)
    except InputError as error:
        return {
            "problems": entries.problems_at(own, error),
            "toml": "" if after is None else entries.as_text(own, after),
        }
    return {"problems": [], "entry": entries.view(workspace.draft, own)}


def free_name(workspace: Workspace, section: str, name: str) -> Json:
    return {"name": entries.free_name(workspace.draft, section, name)}


def copy(workspace: Workspace, place: list[str], name: str) -> Json:
    entries.copy(workspace.draft, entries.read_place(place), name := entries.free_name(workspace.draft, place[0], name))
    return {"name": name}


def rename(workspace: Workspace, place: list[str], name: str) -> Json:
    entries.refuse_core(workspace.draft, entries.read_place(place))
    workspace.draft.rename(place[0], place[1], name := entries.free_name(workspace.draft, place[0], name, place[1]))
    return {"name": name}


def delete(workspace: Workspace, place: list[str]) -> None:
    entries.delete(workspace.draft, entries.read_place(place))


def undo(workspace: Workspace, steps: int = 1) -> None:
    workspace.draft.go_to(workspace.draft.at - steps)


def drop(workspace: Workspace, place: list[str | int] | None = None) -> None:
    """One pending edit, or all of them."""
    if place is None:
        workspace.draft.clear()
    else:
        workspace.draft.drop(tuple(place))


def insist(workspace: Workspace, place: list[str | int]) -> None:
    workspace.draft.insist(tuple(place))


def save(workspace: Workspace) -> Json:
    return {"message": saving.save_in_files(workspace)}


def save_patch(workspace: Workspace, name: str, replace: bool = False) -> Json:
    try:
        return {"message": saving.save_as_patch(workspace, name, replace)}
    except FileExistsError:
        return {"exists": True}


def broken_files(workspace: Workspace) -> Json:
    return {"files": saving.broken_files(workspace)}


def pin(workspace: Workspace, party: str = "", foes: str = "") -> None:
    wanted = Pin(party.strip(), foes.strip() or None)
    if wanted != WHOLE_GAME:
        named_scenario(workspace.draft.game, *wanted, None, None)
    if len(workspace.pins) >= MOST_PINS:
        raise InputError(f"The limit is {MOST_PINS} pins. Remove one first.")
    workspace.pins = [wanted] * (wanted not in workspace.pins_now) + workspace.pins


def unpin(workspace: Workspace, party: str, foes: str | None) -> None:
    workspace.pins = [
        each for each, now in zip(workspace.pins, workspace.pins_now, strict=True) if now != (party, foes)
    ]


def ask(workspace: Workspace, words: list[str] | None = None, line: str = "", replace: bool = False) -> Json:
    """`words` are asked of the edited game. A `line` is a whole command from an answer, with its own --set."""
    workspace.require_valid()

    def place(name: str) -> Path:
        if (file := workspace.inside(workspace.folder / name)).exists() and not replace:
            raise FileExistsError(name)
        return file

    draft = workspace.draft
    try:
        answer = workspace.questions.ask(words or words_in(line)[1:], draft.base, draft.game, bool(words), place)
    except FileExistsError as error:
        unsaved = ", with one for the game with your unsaved edits" * bool(draft.game.settings)
        return {"question": f"The game's folder already has '{error}'. Replace it{unsaved}?"}
    return {"number": answer.number}


def answer_numbered(workspace: Workspace, number: int) -> Answer:
    if number not in workspace.questions.answers:
        raise InputError("This answer is no longer kept. Ask the question again.")
    return workspace.questions.answers[number]


def cancel(workspace: Workspace, number: int) -> None:
    answer_numbered(workspace, number).monitor.is_cancelled = True


def adopt(workspace: Workspace, number: int) -> None:
    """Adds the values that an answer proposes, as `tune` does, to the pending edits."""
    draft, result = workspace.draft, answer_numbered(workspace, number).result
    tweaked = load(draft.game, result.meta.get("values") if result else None)
    draft.change_to(with_changes(draft.tree, changes_between(draft.game.tree, tweaked.tree)))


def _by_name(*functions: Callable[..., Json | None]) -> dict[str, Callable[..., Json | None]]:
    return {each.__name__: each for each in functions}


# These change the draft or the pins, which must then be measured and stored again.
CHANGING = _by_name(edit, copy, rename, delete, undo, drop, insist, save, pin, unpin, adopt)
OTHERS = _by_name(
    state, contents, entry, formula_odds, free_name, save_patch, broken_files, saving.mend_file, ask, cancel
)
