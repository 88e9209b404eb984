"""Shows one entry of the edited game, and carries out the designer's edits to it."""

import re
from pathlib import Path
from typing import Any

from sim.common.files import CORE
from sim.common.spelling import word_of
from sim.errors import InputError
from sim.game.editing.changes import Change, changes_between, value_at, with_changes
from sim.game.editing.renaming import users_of
from sim.game.editing.saving import home_of
from sim.game.editing.toml_text import as_toml, key_text, table_text
from sim.game.lineups import SIDES, line_up
from sim.game.loading.keywords import with_keywords
from sim.game.loading.overrides import with_inherited
from sim.game.loading.references import references_in
from sim.game.loading.sources import Place, dotted, merged, read_core
from sim.game.loading.toml_files import parse_toml
from sim.game.members import read_member
from sim.game.schema.definition import SECTIONS
from sim.game.validation.problems import STOP_AT_FIRST
from sim.laboratory.background import message_of
from sim.laboratory.catalog import SINGLE_PAGES
from sim.laboratory.draft import Draft

_LONGEST_NAME = 100


def read_place(steps: list[str]) -> Place:
    """A section and an id, or one of the SINGLE_PAGES."""
    if not steps or len(steps) != (2 if steps[0] in SECTIONS else int(steps[0] in SINGLE_PAGES)):
        raise InputError(f"There is no page for {dotted(tuple(steps))}. Choose an entry from the list.")
    return tuple(map(str, steps))


def view(draft: Draft, place: Place) -> dict[str, Any]:
    """`value` is None for an entry that the game does not have."""
    game, value = draft.game, value_at(draft.tree, place)
    whole = value_at(with_inherited(game.tree, game.origins.copy()), place)
    inherited = (
        {key: each for key, each in whole.items() if key not in value} if isinstance(value, dict) and whole else {}
    )
    links = [each for each in references_in(game.tree) if each.name in game.tree.get(each.section, ())]
    return {
        "value": value,
        "toml": "" if value is None else as_text(place, value),
        "inherited": inherited,
        "file": home_of(draft.base, place).name,
        "is_core": _in_core(draft, place) is not None,
        "uses": list(dict.fromkeys((each.section, each.name) for each in links if each.place[:2] == place)),
        "used_by": users_of(game.tree, str(place[0]), str(place[1])) if place[1:] else [],
        "fighters": _fighters(draft, str(place[1])) if place[0] == "encounters" and whole else None,
    }


def as_text(place: Place, value: Any) -> str:
    if isinstance(value, dict):
        return table_text(place, value)
    return (
        table_text(place[:1], {str(place[1]): value}) if place[1:] else f"{key_text(str(place[0]))} = {as_toml(value)}"
    )


def from_text(place: Place, text: str) -> Any:
    """The entry that this TOML defines. Raises InputError if it defines anything else."""
    tree = with_keywords(parse_toml(Path("line"), text, STOP_AT_FIRST)[0])
    value = value_at(tree, place)
    if value is None or tree != with_changes({}, [Change(place, None, value)]):
        raise InputError(f"This text must define {dotted(place)}, and nothing else. To change its id, use Rename.")
    return value


def _fighters(draft: Draft, name: str) -> list[dict[str, Any]]:
    """Where each fighter starts, by the item of the encounter's `party` or `foes` that brings it."""
    lineup = line_up(draft.game, name)
    starters, groups = iter([each for each in lineup.entrants if not each.summoned]), []
    for side in SIDES:
        for index, placement in enumerate(getattr(lineup.encounter, side)):
            own = [next(starters) for _ in range(read_member(draft.game, placement.who, name)[2])]
            groups.append(
                {"side": side, "index": index, "who": placement.who, "spots": [(each.x, each.y) for each in own]}
            )
    return groups


def _in_core(draft: Draft, place: Place) -> Any:
    return value_at(read_core(str(CORE), {"core": draft.base.data.core})[0], place)


def edit(draft: Draft, place: Place, before: Any, after: Any, typing: str) -> None:
    """Changes only what differs from `before`, which the page was showing, so no newer edit of the files is undone."""
    if (core := _in_core(draft, place)) is not None:  # a key that is left out has the core rulebook's value
        after = core if after is None else merged(core, after)
    if after is None:
        raise InputError(f"{dotted(place)}: give it a value.")
    before = before if value_at(draft.tree, place) is not None else None
    draft.change_to(with_changes(draft.tree, changes_between(before, after, place)), typing)


def problems_at(place: Place, error: InputError) -> list[dict[str, str]]:
    """Each line of the error, with the path within this entry that it is about. That is "" for any other line."""
    pattern = re.compile(rf"(?:^|: )({re.escape(dotted(place))}(?:\.[^:]*)?): (.*)")
    found = ((line, pattern.search(line)) for line in message_of(error).split("\n"))
    return [
        {"path": own[1], "message": own[2][:1].upper() + own[2][1:]} if own else {"path": "", "message": line}
        for line, own in found
    ]


def free_name(draft: Draft, section: str, name: str, own: str | None = None) -> str:
    """The name without stray spaces, if no other entry of the section has it. `own` is the one being renamed."""
    name = " ".join(name.split())
    if not name or len(name) > _LONGEST_NAME or re.search('[,@:="]', name):
        raise InputError(f'Give a name of up to {_LONGEST_NAME} letters, without any of , @ : = or ".')
    for other in draft.tree.get(section, {}):
        if other != own and word_of(other) == word_of(name):
            raise InputError(f"There is already a {SECTIONS[section]} called '{other}'. Choose another name.")
    return name


def copy(draft: Draft, place: Place, name: str) -> None:
    draft.change_to(with_changes(draft.tree, [Change((place[0], name), None, value_at(draft.tree, place))]))


def refuse_core(draft: Draft, place: Place) -> None:
    if _in_core(draft, place) is not None:
        raise InputError(f"{dotted(place)} is part of the core rulebook. It can be edited, but not renamed or deleted.")


def delete(draft: Draft, place: Place) -> None:
    refuse_core(draft, place)
    try:
        draft.change_to(with_changes(draft.tree, [Change(place, None, None)]))
    except InputError as error:
        raise InputError(f"The game still needs {place[1]}. Without it:\n{error}") from None
