"""The tables and findings of `sim builds`. They use only the fights on fresh seeds, and none from the search."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from sim.common.wording import listed, plural, rough_percent
from sim.game.characters import Sheet
from sim.result import Column, Result, Row, Table
from sim.stats.policies import ByPolicy, rate_of
from sim.studies.builds.duels import PartyFight
from sim.studies.common.estimates import BOUNDS, bounded, named, rate_in

_SATURATED = 0.99
_ONLY_DUELS = "It scores only duels. To judge builds beside allies, add --party 4, or run sim parties."
_IN_DUELS = "in duels against the game's builds"


@dataclass(frozen=True)
class Finalist:
    sheet: Sheet
    origin: str
    used: frozenset[str]

    @property
    def working(self) -> list[str]:
        """The skills that it paid for, and that it used or that are always on."""
        skills, known = self.sheet.game.data.skills, self.sheet.learning.known
        return [
            name
            for name in self.sheet.character.skills
            if name in known and (name in self.used or skills[name].passive)
        ]

    @property
    def unused(self) -> list[str]:
        known, working = self.sheet.learning.known, self.working
        return [name for name in self.sheet.character.skills if name in known and name not in working]


def summarise(
    finalists: Sequence[Finalist], duels: list[Row], scores: Mapping[str, list[ByPolicy]], tried: int, party: str | None
) -> tuple[dict[str, Table], list[str]]:
    """The finalists keep the search's order. Sorting them by these fights would bias the best score upward.

    `party` says where they fought, as in "beside knight and cleric". It is None for duels.
    """
    origins = {finalist.sheet.name: finalist.origin for finalist in finalists}
    rows = [_standing(name, origins.get(name), duels, own) for name, own in scores.items()]
    found, own = rows[: len(finalists)], sorted(rows[len(finalists) :], key=lambda row: -row["rate"])
    build, score = Column("build", "Build"), Column("rate", "Score (95% interval)", "rate", BOUNDS)
    attributes = list(finalists[0].sheet.attributes)
    tables = {
        "builds": Table.of(
            f"Mean score {party or _IN_DUELS}, on fresh seeds",
            found + own,
            build,
            Column("started_from", "Started from"),
            score,
            Column("worst_against", "Worst against"),
            bounded("worst_rate", "Score there"),
        ),
        "finalists": Table.of(
            "What the builds found are made of",
            [_parts(finalist) for finalist in finalists],
            build,
            Column("gear", "Gear"),
            Column("skills_used", "Skills used, or passive"),
            Column("skills_unused", "Never used"),
        ),
        "duels": Table.of("Each fight", duels, build, Column("foes", "Against"), score, only=[]),
    }
    is_stronger = is_clearly_stronger(scores[found[0]["build"]], (scores[row["build"]] for row in own))
    findings = [_verdict(found[0], own, is_stronger, party), *_on_best(found[0]), *_shared(finalists, attributes)]
    findings.append(
        f"The search tried {plural(tried, 'build')}, and proves no maximum. Another --seed or more --effort may find a "
        "stronger one. " + ("It scores only these fights." if party else _ONLY_DUELS)
    )
    return tables, findings


def opposition(fights: Mapping[str, PartyFight]) -> Table:
    rows: list[Row] = [
        {"kind": each.kind, "foes": each.foes, "health": each.health, "allies": list(each.allies)}
        for each in fights.values()
    ]
    columns = Column("kind", "Kind"), Column("foes", "Foes"), Column("health", "Health of each", "count")
    return Table.of("The opposition, as evened out for an average build", rows, *columns, Column("allies", "Allies"))


def as_toml_file(result: Result) -> str:
    return f"{result.meta['toml']}\n"


def _standing(name: str, origin: str | None, duels: list[Row], scores: list[ByPolicy]) -> Row:
    met = [row for row in duels if row["build"] == name]
    worst = min([row for row in met if row["foes"] != name] or met, key=lambda row: row["rate"])
    fights = sum(row["fights"] for row in met)
    return {
        "build": name,
        "kind": "game" if origin is None else "found",
        "started_from": origin,
        **named("rate", rate_of(*scores)),
        "fights": fights,
        "timeout_rate": fmean(row["timeout_rate"] for row in met),
        "worst_against": worst["foes"],
        **named("worst_rate", (worst["rate"], worst["low"], worst["high"])),
    }


def _parts(finalist: Finalist) -> Row:
    sheet = finalist.sheet
    return {
        "build": sheet.name,
        "level": sheet.level,
        **sheet.attributes,
        "gear": [*sheet.weapons, *sheet.character.armor],
        "skills_used": finalist.working,
        "skills_unused": finalist.unused,
    }


def is_clearly_stronger(best: Sequence[ByPolicy], own: Iterable[Sequence[ByPolicy]]) -> bool:
    return rate_of(*best).low > max(rate_of(*scores).high for scores in own)


def _verdict(best: Row, own: list[Row], is_stronger: bool, party: str | None) -> str:
    if is_stronger:
        verdict = "is clearly stronger than"
    elif best["high"] < own[0]["low"]:
        verdict = "is weaker than"
    else:
        verdict = "is not clearly stronger than"
    return (
        f"The best build found, {best['build']}, {verdict} the game's best, {own[0]['build']}, {party or 'in duels'}. "
        f"{'Its party' if party else 'It'} scores {rate_in(best)}, "
        f"and {'that of ' * bool(party)}{own[0]['build']} scores {rate_in(own[0])}."
    )


def _on_best(best: Row) -> Iterator[str]:
    worst = rate_in(best, "worst_rate")
    if best["worst_rate"] < 1:
        yield f"The hardest fight for {best['build']} is against {best['worst_against']}, where it scores {worst}."
    if best["rate"] >= _SATURATED:
        yield "So near 100%, scores hardly tell the strongest builds apart. Paste them in and search again to do that."
    if best["timeout_rate"] >= 0.01:
        yield f"{rough_percent(best['timeout_rate'], 1)} of its fights time out, which scores half."


def _shared(finalists: Sequence[Finalist], attributes: list[str]) -> Iterator[str]:
    """What the finalists have in common. Skills that were never used are left out: at most they give mastery."""

    def common(lists: list[list[str]]) -> list[str]:
        return [name for name in lists[0] if all(name in names for names in lists)]

    sheets = [finalist.sheet for finalist in finalists]
    ordinary = sheets[0].game.rules.ordinary_stat
    least = {name: min(sheet.attributes[name] for sheet in sheets) for name in attributes}
    most = {name: max(sheet.attributes[name] for sheet in sheets) for name in attributes}
    mean = max(ordinary, fmean(sheets[0].attributes.values())) if attributes else ordinary

    def span(name: str) -> str:
        return f"{name} ({least[name]}" + f" to {most[name]}" * (most[name] > least[name]) + ")"

    groups = {
        "skills": common([finalist.working for finalist in finalists]),
        "gear": common([[*sheet.character.weapons, *sheet.character.armor] for sheet in sheets]),
        "high stats": [span(name) for name in attributes if least[name] > mean],
        "low stats": [span(name) for name in attributes if most[name] < ordinary],
    }
    parts = " ".join(f"{kind.capitalize()}: {listed(names)}." for kind, names in groups.items() if names)
    if len(finalists) == 1:
        yield f"{sheets[0].name} is the only finalist. {parts}".strip()
    elif parts:
        yield f"The {len(finalists)} builds found share these, which a min-maxer is likely to take. {parts}"
    else:
        yield f"The {len(finalists)} builds found have no skill in use, gear, or high or low stat in common."
