"""The lab's list of all that is in the game, with each entry's verdicts, and the names that its forms suggest."""

from collections import defaultdict
from typing import Any

from sim.game.loading.references import references_in
from sim.game.player_options import player_builds
from sim.game.schema.definition import MODIFIABLE, SECTIONS
from sim.laboratory.workspace import Workspace

SINGLE_PAGES = {"rules": "rules", "relationships": "relationships", "name": "the game's name"}
_FIRST = ("skills", "weapons", "armor", "encounters")


def groups(workspace: Workspace) -> list[dict[str, Any]]:
    """`fresh` is what a new entry of the group starts as."""
    draft, verdicts = workspace.draft, _verdicts(workspace)
    edited = {each.place[:2] for each in draft.changes} | {(each.section, each.new) for each in draft.renames}
    builds, characters = player_builds(draft.game), draft.tree.get("characters", {})

    def group(key: str, noun: str, section: str, names: list[str], fresh: Any) -> dict[str, Any]:
        entries = [
            {
                "place": (section, name),
                "name": name,
                "notes": entry.get("notes", "") if isinstance(entry := draft.tree[section][name], dict) else "",
                "is_edited": (section, name) in edited,
                "verdicts": verdicts.get((section, name), []),
            }
            for name in names
        ]
        return {"key": key, "noun": noun, "section": section, "entries": entries, "fresh": fresh}

    found = [
        group("builds", "build", "characters", [name for name in characters if name in builds], {}),
        group("monsters", "monster", "characters", [name for name in characters if name not in builds], {"npc": True}),
    ]
    for section in dict.fromkeys((*_FIRST, *SECTIONS)):
        if section not in ("characters", "assumptions"):
            ids = list(draft.tree.get(section, {}))
            found.append(group(section, SECTIONS[section], section, ids, 0 if section == "constants" else {}))
    pages = [
        {
            "place": (key,),
            "name": name,
            "notes": "",
            "is_edited": any(key == each[0] for each in edited),
            "verdicts": [],
        }
        for key, name in SINGLE_PAGES.items()
    ]
    return [*found, {"key": "rules", "noun": None, "section": None, "entries": pages}]


def _verdicts(workspace: Workspace) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """For each entry: those that are current come first, and among them faults, and then the latest."""
    found, digests = defaultdict(list), workspace.digests
    for each in reversed(workspace.verdicts):
        is_stale = not digests or each.digest != digests[1]
        found[each.verdict[:2]].append(each.verdict._asdict() | {"is_stale": is_stale, "command": each.command})
    return {key: sorted(own, key=lambda each: (each["is_stale"], not each["is_fault"])) for key, own in found.items()}


def names(workspace: Workspace) -> dict[str, list[str]]:
    """By each kind of name that `schema/names.py` has."""
    tree, game, used = workspace.draft.tree, workspace.draft.game, defaultdict(set)
    for each in references_in(tree):
        used[each.kind.removeprefix("new ")].add(each.name)
    found = {kind: sorted(own) for name, own in used.items() for kind in (name, f"new {name}")}
    found |= {section: list(tree.get(section, {})) for section in SECTIONS}
    found |= {"members": found["characters"], "counted items": found["items"], "attributes": game.rules.attributes}
    found |= {"stats": game.stats, "modifiable": [*MODIFIABLE, *game.stats]}
    return found | {"skills and tags": [*found.get("tags", ()), *found["skills"]]}
