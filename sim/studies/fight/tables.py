"""The tables of a fight's Result."""

from collections.abc import Callable

import numpy as np

from sim.engine.state.codes import Ending, Outcome
from sim.game.lineups import SIDES
from sim.result import Column, Row, Table
from sim.simulation.fights.totals import Counts
from sim.simulation.play_lineups import Played
from sim.stats.policies import ByPolicy, mean_of
from sim.studies.common.estimates import BOUNDS, bounded, named, rate
from sim.studies.fight.habits import is_missed

OUTCOMES = (Outcome.WIN, Outcome.LOSS, Outcome.DRAW, Outcome.TIMEOUT)
_SIDE, _FIGHTER = Column("side", "Side"), Column("fighter", "Fighter")


def outcomes(counts: Counts) -> Table:
    rows = [
        {"outcome": outcome.name.lower(), "count": counts.count(outcome), **rate(counts.ending_in(outcome))}
        for outcome in OUTCOMES
    ]
    columns = Column("outcome", "For the party"), Column("count", "Fights", "count")
    return Table.of("Outcomes", rows, *columns, Column("rate", "Rate (95% interval)", "rate", BOUNDS))


def summary(counts: Counts) -> Table:
    shares = np.cumsum(counts.rounds.sum(axis=0)) / counts.fights
    row = named("rounds", mean_of(counts.lengths(), counts.lengths(2).total))
    row |= {f"rounds_p{share}": int(np.searchsorted(shares, share / 100)) for share in (10, 50, 90)}
    for name, deaths in zip(("any_death", "any_foe_death", "anyone_falls"), counts.any_death.T, strict=True):
        row |= rate(counts.per_fight(deaths), name)
    columns = bounded("any_death", "Someone in the party falls"), bounded("any_foe_death", "A foe falls")
    return Table.of("Length and cost", [row], bounded("rounds", "Mean rounds", "number"), *columns)


def first(counts: Counts) -> Table:
    rows = [
        {"first": side, "count": int(own.sum()), **rate(ByPolicy(own[:, Outcome.WIN], own.sum(axis=1)))}
        for side, own in zip(SIDES, counts.outcomes.swapaxes(0, 1), strict=True)
    ]
    columns = Column("first", "Goes first"), Column("count", "Fights", "count")
    return Table.of("Win rate by who goes first", rows, *columns, Column("rate", "The party wins", "rate", BOUNDS))


def rounds(counts: Counts) -> Table:
    def share(start: int, end: int) -> Row:
        fights = counts.per_fight(counts.rounds[:, start:end].sum(axis=1))
        return {"count": fights.total, **rate(fights)}

    by_length = counts.rounds.sum(axis=0)
    seen = np.flatnonzero(by_length)
    lengths = range(int(seen[0]), int(seen[-1]) + 1)
    rows = [{"rounds": n, **share(n, n + 1)} for n in lengths]
    # People are shown the long tail as one row.
    tail = int(np.searchsorted(np.cumsum(by_length), 0.995 * counts.fights)) + 1
    width = (tail - lengths[0]) // 16 + 1
    starts = [*range(lengths[0], tail, width), *([tail] if tail <= lengths[-1] else [])]
    shown = []
    for start, end in zip(starts, [*starts[1:], lengths[-1] + 1], strict=True):
        if by_length[start:end].any():
            label = str(start) if end == start + 1 else f"{start} to {end - 1}"
            shown.append({"rounds": label, **share(start, end)})
    columns = Column("rounds", "Rounds"), Column("count", "Fights", "count"), Column("rate", "Share", "rate", BOUNDS)
    return Table.of("Rounds", rows, *columns, only=shown)


def fighters(played: Played) -> Table:
    counts, game = played.counts, played.lineup.sheets[0].game

    def mean(name: str, figure: str, who: int) -> Row:
        return named(name, mean_of(counts.figure(figure, who), counts.figure(f"{figure}_squares", who).total))

    rows = [
        {
            "side": SIDES[entrant.side],
            "fighter": entrant.label,
            "level": entrant.sheet.level,
            "summoned": entrant.summoned,
            **rate(counts.figure("deaths", who), "death_rate"),
            **rate(counts.figure("fled", who), "flee_rate"),
            **mean("damage_dealt", "dealt", who),
            "overkill": counts.figure("overkill", who).mean,
            "damage_taken": counts.figure("taken", who).mean,
            **mean("health_left", "health", who),
        }
        | ({"stamina_left": counts.figure("stamina", who).mean} if game.has_stamina else {})
        for who, entrant in enumerate(played.lineup.entrants)
    ]
    means = {"damage_dealt": "Dealt", "overkill": "Overkill", "damage_taken": "Taken"}
    means |= {"health_left": "Health left", "stamina_left": "Stamina left"}
    columns = [Column(name, heading, "number") for name, heading in means.items() if name in rows[0]]
    flees = [bounded("flee_rate", "Flees")] if any(row["flee_rate"] for row in rows) else []
    return Table.of("Fighters, per fight", rows, _SIDE, _FIGHTER, bounded("death_rate", "Falls"), *flees, *columns)


def skills(played: Played) -> Table:
    fights, entrants = played.counts.fights, played.lineup.entrants
    rows = [
        {
            "side": SIDES[entrants[who].side],
            "fighter": entrants[who].label,
            "skill": skill,
            "uses": uses / fights,
            "damage": damage / fights,
            "turns_at_limit": limited / fights,
        }
        for (who, skill), (uses, damage, limited, _) in zip(
            played.counts.names.skills, played.counts.skills.T.tolist(), strict=True
        )
        if uses or skill in entrants[who].sheet.learning.known  # leave out unused skills that only a condition grants
    ]
    sheets = {entrant.label: entrant.sheet for entrant in entrants}
    shown = [row for row in rows if row["uses"] or row["damage"] or is_missed(sheets[row["fighter"]], row["skill"])]
    columns = Column("skill", "Skill"), Column("uses", "Uses", "number"), Column("damage", "Damage", "number")
    return Table.of("Skills, per fight", rows, _FIGHTER, *columns, only=shown)


def resources(played: Played) -> Table:
    """A row for each resource that a fighter has, and that it has spent or that one of its skills costs."""
    counts, rows = played.counts, []
    for who, entrant in enumerate(played.lineup.entrants):
        sheet, data = entrant.sheet, entrant.sheet.game.data
        costs = {name for skill in sheet.learning.known for name in data.skills[skill].costs}
        for name, spent in zip(counts.names.resources, counts.spent[:, who].sum(axis=0).tolist(), strict=True):
            if spent or (name in costs and sheet.most_of(name)):
                row: Row = {"side": SIDES[entrant.side], "fighter": entrant.label, "resource": name}
                row |= {"spent": spent / counts.fights, "start": sheet.start_of(name), "max": sheet.most_of(name)}
                rows.append(row | {"refill": data.resources[name].refill})
    # Every fighter spends its actions, so those would bury the rest.
    shown = [row for row in rows if row["refill"] not in ("turn", "round")] or rows
    shown = [row | {"refill": f"each {row['refill'].replace('_', ' ')}"} for row in shown]
    columns = Column("resource", "Resource"), Column("spent", "Spent", "number")
    supply = Column("start", "Starts with", "count"), Column("refill", "Refilled")
    names = ["side", "fighter", "resource", "spent", "start", "max", "refill"]
    return Table("Resources, per fight", names, rows, [_FIGHTER, *columns, *supply], shown)


def turns(played: Played) -> Table:
    """The turns of one fight are not independent, so the intervals count each fight once, and may be too wide."""
    rows, fights, game = [], played.counts.fights, played.lineup.sheets[0].game
    lacks = {Ending.STAMINA: "Stamina"} if game.has_stamina else {}
    lacks |= {Ending.TIME: "Time"} if game.has_seconds else {}
    for entrant, endings in zip(played.lineup.entrants, played.counts.endings.swapaxes(0, 1), strict=True):
        total = int(endings.sum())
        row = {"side": SIDES[entrant.side], "fighter": entrant.label, "turns": total / fights}
        ended = {ending: endings[:, ending] for ending in lacks}
        ended[Ending.CHOICE] = endings.sum(axis=1) - sum(ended.values())
        for ending, count in ended.items():
            row |= rate(ByPolicy(count, endings.sum(axis=1)), f"ended_by_{ending.name.lower()}", min(total, fights))
        rows.append(row)
    if not lacks:
        return Table.of("Whole turns, per fight", rows, _FIGHTER, Column("turns", "Turns", "number"), only=[])
    headings = lacks | {Ending.CHOICE: "Nothing more to do"}
    columns = [bounded(f"ended_by_{ending.name.lower()}", heading) for ending, heading in headings.items()]
    return Table.of("What ends a turn", rows, _FIGHTER, *columns)


def examples(counts: Counts, command: Callable[[int], str]) -> Table:
    """Fights to replay. The typical one has the commonest outcome, by the median margin. Best means for the party."""
    commonest = max(OUTCOMES, key=counts.count)
    median = int(np.searchsorted(np.cumsum(counts.margins[commonest]), counts.count(commonest) / 2))
    worst_first = (Outcome.LOSS, Outcome.DRAW, Outcome.TIMEOUT, Outcome.WIN)
    seen = [(outcome, int(margin)) for outcome in worst_first for margin in np.flatnonzero(counts.margins[outcome])]
    picks = {"typical": (commonest, median), "best": seen[-1], "worst": seen[0]}
    if counts.count(Outcome.TIMEOUT):
        picks["timeout"] = Outcome.TIMEOUT, int(counts.margins[Outcome.TIMEOUT].argmax())
    rows = [
        {
            "example": name,
            "fight": (number := int(counts.examples[pick])),
            "outcome": pick[0].name.lower(),
            "command": command(number),
        }
        for name, pick in picks.items()
    ]
    return Table.of(
        "Fights to replay",
        rows,
        Column("example", "Fight"),
        Column("outcome", "Outcome"),
        Column("command", "Command", "command"),
    )
