"""What each skill is worth, for the page of skills."""

from dataclasses import replace

from sim.common.wording import some_of
from sim.reporting.notebook import ReportSettings
from sim.reporting.problems import Fact
from sim.result import Result
from sim.studies.skills.study import has_skills_to_study, skills
from sim.studies.skills.terms import terms_of
from sim.studies.skills.worth import NEVER_CHOSEN, NEVER_LEGAL, OVERPOWERED, STRONG, WEAK

_AT_EACH_END = 5


def measure_skills(settings: ReportSettings) -> Result | None:
    """`sim skills` at the report's levels. None if the builds have no skills to learn."""
    if not has_skills_to_study(settings.game, settings.levels):
        return None
    return skills(settings.game, levels=settings.levels, **settings.given_options)


def outliers(worth: Result) -> Result:
    """Its table "values" has each skill that is too strong or never legal, and the few worth most and least."""
    table = worth.contents["values"]
    idle = [row for row in table.rows if row["verdict"] in (WEAK, NEVER_CHOSEN) and row["taken"]]
    ends = table.rows[:_AT_EACH_END] + idle[-_AT_EACH_END:]
    rows = [row for row in table.rows if row["verdict"] in (OVERPOWERED, STRONG, NEVER_LEGAL) or row in ends]
    rows.sort(key=lambda row: row["verdict"] not in (OVERPOWERED, STRONG))
    title, terms = "The skills that stand out, in points of win rate", terms_of(rows, worth.meta["has_skill_points"])
    return replace(
        worth, contents={"values": replace(table, title=title, rows=rows, shown_rows=rows, terms=terms, row_name=())}
    )


def skill_facts(worth: Result) -> list[Fact]:
    rows, word = worth.rows("values"), OVERPOWERED if worth.meta["has_skill_points"] else STRONG
    found = [row for row in rows if row["verdict"] == word]
    names, skills = list(dict.fromkeys(row["skill"] for row in found)), {row["skill"] for row in rows}
    first = (found[0]["skill"], found[0]["character"]) if found else ()
    return [
        Fact(
            f"{word.capitalize()} skills",
            f"{len(names)} of {len(skills)}",
            some_of(names, 3) if names else "none clearly is",
            first,
        )
    ]
