"""The fight that a report replays."""

from sim.game.lineups import line_up
from sim.game.player_options import player_builds
from sim.reporting.notebook import Brief
from sim.result import Result
from sim.simulation.run_options import affordable
from sim.studies.fight.study import fight
from sim.studies.replay.study import replay

_FIGHTS, _EASY_TO_FOLLOW = 200, 8  # the second in fighters


def typical_fight(brief: Brief) -> tuple[str, Result]:
    """What it is, in words, and its replay. The encounter with most to see is taken, or else a duel."""
    game, builds = brief.game, player_builds(brief.game)

    def appeal(name: str) -> tuple[bool, int]:
        lineup = line_up(game, name)
        size = sum(not entrant.summoned for entrant in lineup.entrants)
        return bool(lineup.encounter.terrain), -abs(size - _EASY_TO_FOLLOW)

    sides = [max(game.data.encounters, key=appeal)] if game.data.encounters else [builds[0], builds[-1]]
    options = {name: brief.options.get(name) for name in ("seed", "agent")}
    batch = fight(game, *sides, fights=affordable(_FIGHTS, options["agent"] or ()), **options)
    told = replay(game, *sides, fight=batch.rows("examples")[0]["fight"], **options)
    return f"A typical fight, to step through on a map: {batch.meta['title']}. {told.meta['findings'][0]}", told
