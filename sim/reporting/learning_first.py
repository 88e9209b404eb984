"""Learns the fights of a report before its notebooks start.

Notebooks run two at a time, and learning goes on from whatever is stored. If they did the learning themselves, the
figures would depend on which of them got there first.
"""

from sim.game.player_options import player_builds
from sim.reporting.notebook import ReportSettings
from sim.reporting.sections.replay import sides_to_replay
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.suite import named_scenario, suite_of
from sim.studies.common.levels import every_level
from sim.studies.matrix.study import cells_to_play


def learn_first(settings: ReportSettings, options: RunOptions) -> None:
    """The game without its overrides comes first, so that the report's game goes on from its play."""
    scenarios = _scenarios(settings, options.agents)
    with options.runner("report", settings.game, settings.untweaked, settings.levels) as runner:
        store = ResultStore(runner, options)
        for version in map(GameVersion, filter(None, (settings.untweaked, settings.game))):
            store.use_stored_play(version, list(filter(version.can_play, scenarios)))


def _scenarios(settings: ReportSettings, agents: tuple[str, str]) -> list[Scenario]:
    game, levels = settings.game, settings.levels
    found = [*suite_of(game, levels), named_scenario(game, *sides_to_replay(game), None, None)[0]]
    for distance, played in ((None, every_level(game, levels)), (game.rules.melee_range, levels)) if levels else ():
        for level, party, foes in cells_to_play(player_builds(game), played, agents):
            found.append(Scenario(f"{party}@{level} v {foes}@{level}", f"{party}@{level}", f"{foes}@{level}", distance))
    return found
