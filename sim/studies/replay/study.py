"""Plays one fight or trial with recording on, and lists its events."""

from collections.abc import Mapping
from typing import Any

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.game import limits
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.differences import other_version
from sim.result import Column, Result, Table
from sim.simulation.fights.recording import record_events
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.stored_play import find_play
from sim.simulation.option_values import whole
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.suite import named_scenario
from sim.studies.common.metadata import describe
from sim.studies.replay import PRESENTATION
from sim.studies.replay.adventure_narration import narrate_trial
from sim.studies.replay.map_tables import ReplayedFight, map_tables
from sim.studies.replay.narration import Narrator, is_shown


def replay(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    encounter: str | None = None,
    fight: int | str = 1,
    against: Game | Location | None = None,
    distance: float | None = None,
    surprised: str | None = None,
    seed: int | str | None = None,
    agent: Names | None = None,
    play: str | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Fight number `fight`, counted from 1, of the batch that `sim.fight` plays with the same arguments.

    An adventure or a challenge may be named instead, and `fight` is then the trial.
    """
    game = load(game if against is None else other_version(against, load(game)), set, patch)
    options = RunOptions.read(None, None, seed, None, None, agent)
    number = whole("fight", fight, 1, limits.FIGHTS)
    scenario, words = named_scenario(game, encounter or party or (), foes, distance, surprised)
    version = GameVersion(game)
    used = _play_for(version, scenario, options, play)
    if scenario.kind == "fight":
        packed = version.packed(scenario, options.agents)
        fights: dict[int | None, ReplayedFight] = {None: ReplayedFight(packed)}
        title = f"{scenario.name}, fight {number}"
        rows = Narrator(packed).tell(record_events(packed, used, options.seed, number))
    else:
        plans = version.plans(scenario)
        plan = plans[number % len(plans)]
        title = f"{plan.title}, trial {number}"
        rows, fights = narrate_trial(plan, options.agents, used, options.seed, number)
    meta = describe(
        game, title, ["replay", *words, "--fight", str(number), *["--play", str(play)] * bool(play)], options
    )
    if against is not None:
        meta["reproduce"] = None
    meta |= {
        "has_stamina": game.has_stamina,
        "has_seconds": game.has_seconds,
        "fight": number,
        "outcome": rows[-1]["detail"],
        "rounds": rows[-1]["round"],
        "findings": [rows[-1]["text"]],
    }
    time = [Column("time", "Time", "number")] * game.has_seconds
    columns = Column("round", "Round", "count"), *time, Column("text", "What happens")
    shown = list(filter(is_shown, rows))
    events = Table.of("Play by play", rows, *columns, only=shown)
    return Result(meta, {"events": events} | map_tables(fights), PRESENTATION).save(out)


def _play_for(version: GameVersion, scenario: Scenario, options: RunOptions, name: str | None) -> Play | None:
    if name is None:
        with options.runner("replay", version.game, scenario) as runner:
            lesson = version.lesson(scenario, options.agents)
            return Learner(runner, options.plays).stored_plays(version.game, [lesson])[0]
    if (play := find_play(name)) is None:
        raise InputError(
            f"--play {name}: no such play is stored on this computer. Run the command that named it again."
        )
    options.plays.note(name, {})
    return play
