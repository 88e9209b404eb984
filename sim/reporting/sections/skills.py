"""What each skill is worth, for the page of skills."""

from sim.reporting.notebook import ReportSettings
from sim.result import Result
from sim.studies.skills.study import has_skills_to_study, skills


def measure_skills(settings: ReportSettings) -> Result | None:
    """`sim skills` at the report's levels. None if the builds have no skills to learn."""
    if not has_skills_to_study(settings.game, settings.levels):
        return None
    return skills(settings.game, levels=settings.levels, **settings.given_options)
