"""Packs the `Mind`: which agent plays each fighter, and the priority lists."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from sim.agents.mind import Mind, TargetPick
from sim.agents.selection import agent_of, budget_of, code_of
from sim.engine.state.book import FORMULA_ONE
from sim.engine.state.codes import NOTHING, Travel
from sim.game.characters import Sheet
from sim.game.learning import lineage
from sim.game.lineups import Lineup
from sim.game.schema.definition import Priority
from sim.packing.book import BookPacker
from sim.packing.rows import Rows


def assign_agents(rows: Rows, lineup: Lineup, agents: Sequence[str]) -> Rows:
    """Returns a copy of a mind's rows, with the agent of each fighter filled in."""
    assigned = Rows(Mind, lineup.title)
    assigned.tables.update(rows.tables)
    assigned.tables["agents"] = [code_of(agent_of(each.sheet, agents[each.side])) for each in lineup.entrants]
    assigned.header["budgets"] = [budget_of(agent) for agent in agents]
    return assigned


def pack_mind(book: BookPacker) -> Rows:
    rows = Rows(Mind, book.lineup.title)
    for sheet in book.contents.sheets:
        first = len(rows.tables["entries"])
        for number, priority in enumerate(sheet.character.priority or ()):
            for entry in _entries(book, sheet, priority, number):
                rows.append("entries", entry)
        actions = [entry["action"] for entry in rows.tables["entries"][first:]]
        jumps = [index for index in actions if book.rows.tables["actions"][index]["travel"] == Travel.JUMP]
        reach = book.game.data.weapons[sheet.weapons[0]].range
        rows.add(
            "scripts",
            first=first,
            end=len(rows.tables["entries"]),
            jump=jumps[0] if jumps else NOTHING,
            reach=book.game.rules.melee_range if reach == "melee" else reach,
        )
    return rows


def _entries(book: BookPacker, sheet: Sheet, priority: Priority, number: int) -> Iterator[dict[str, Any]]:
    """The rows for one entry of a priority list: one for each weapon and amount to spend, if the skill is known."""
    table, actions = book.rows.tables["actions"], book.actions_of(sheet)

    def versions(skill: str, weapon: str | None) -> list[int]:
        found = [index for index, name in actions.items() if skill in lineage(book.game, name.skill)]
        found = [index for index in found if priority.spend is None or actions[index].spent in (None, priority.spend)]
        return [index for index in found if weapon is None or actions[index].weapon in (None, weapon)]

    for index in versions(priority.use, priority.weapon):
        choices = [versions(skill, actions[index].weapon or sheet.weapons[0]) for skill in priority.tandems]
        if not all(choices):
            continue
        row, scope = table[index], book.actions.deciding(sheet, actions[index])
        when = book.formulas.pack(scope, priority.when, sheet.place("priority", number, "if"))
        things = _things(book, sheet, priority, row["throws"])
        special = choices or row["travel"] or row["throws"] or row["lifts"] or priority.object
        # A Tandem, too, spends the most that it can.
        amounts = ([each for each in found if actions[each][:2] == actions[found[0]][:2]] for found in choices)
        for chosen in product(*amounts):
            tandems = list(dict.fromkeys(chosen))
            yield {
                "action": index,
                "ticks": row["ticks"],
                "pick": TargetPick[priority.on.upper()],
                "when": when,
                "simple": when == FORMULA_ONE and not special,
                "away": priority.away,
                "keep": priority.keep,
                "tandem_count": len(tandems),
                "tandems": tandems,
                **things,
            }


def _things(book: BookPacker, sheet: Sheet, priority: Priority, throws: bool) -> dict[str, int]:
    def bits(names: list[str]) -> int:
        wanted = priority.object or (throws and not priority.creature)
        mask = sum(1 << index for index, name in enumerate(names) if wanted and priority.object in (None, name))
        return mask - (mask >> 63 << 64)

    return {
        "items": bits([carried.item for carried in sheet.items]),
        "objects": bits([thing.item for thing in book.lineup.encounter.objects]),
        "creatures": {None: 0, "ally": 1, "enemy": 2}[priority.creature],
    }
