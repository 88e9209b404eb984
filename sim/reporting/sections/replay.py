"""The fights that a report replays."""

from typing import Any

from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.player_options import player_builds
from sim.reporting.notebook import ReportSettings
from sim.result import Result
from sim.simulation.run_options import affordable
from sim.studies.fight.study import fight
from sim.studies.replay.study import replay

_FIGHTS = 200  # played to find a typical one
_BEST_SIZE = 8  # fighters: enough to be of interest, and few enough to follow


def sides_to_replay(game: Game) -> tuple[str, str | None]:
    """An encounter with terrain is preferred; with no encounter, a duel."""

    def appeal(name: str) -> tuple[bool, int]:
        lineup = line_up(game, name)
        size = sum(not entrant.summoned for entrant in lineup.entrants)
        return bool(lineup.encounter.terrain), -abs(size - _BEST_SIZE)

    builds = player_builds(game)
    return (max(game.data.encounters, key=appeal), None) if game.data.encounters else (builds[0], builds[-1])


def typical_fight(settings: ReportSettings) -> tuple[str, Result]:
    """A sentence on the fight, and its replay."""
    replayed = _typical(settings, *(sides := sides_to_replay(settings.game)))
    title = " v ".join(filter(None, sides))
    return f"A typical fight, to step through on a map: {title}. {replayed.meta['findings'][0]}", replayed


def other_encounters(settings: ReportSettings) -> dict[str, Result]:
    """The replay of a typical fight of each encounter but that of `typical_fight`."""
    game = settings.game
    return {name: _typical(settings, name, None) for name in game.data.encounters if name != sides_to_replay(game)[0]}


def _typical(settings: ReportSettings, party: str, foes: str | None) -> Result:
    options: dict[str, Any] = {name: settings.options.get(name) for name in ("seed", "agent")}
    batch = fight(settings.game, party, foes, fights=affordable(_FIGHTS, options["agent"] or ()), **options)
    return replay(settings.game, party, foes, fight=batch.rows("examples")[0]["fight"], **options)
