"""Keeps the tactical agent's play in a baseline, so that `check` gives the same figures on any machine."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Sequence

from sim.agents.learning.play import Play, UnreadablePlay
from sim.game.versions.baselines import Baseline, KeptPlay
from sim.simulation.learning.lessons import blocks_of
from sim.simulation.learning.stored_play import shipped_play
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.suite import suite_of


def kept_play(store: ResultStore, version: GameVersion, scenarios: Sequence[Scenario]) -> dict[str, KeptPlay]:
    by_play, kept, shipped = defaultdict[Play, list[Scenario]](list), {}, shipped_play()
    plays = {play.digest: play for each in scenarios if (play := store.play_of(version, each))}
    for scenario in scenarios:
        if play := store.play_of(version, scenario):
            by_play[plays[play.digest]].append(scenario)
    for play, own in by_play.items():
        names = [scenario.name for scenario in own]
        if shipped and play.digest == shipped.digest:
            kept[play.digest] = KeptPlay(scenarios=names)
            continue
        needed = play.only({*blocks_of([version.lesson(scenario, store.options.agents) for scenario in own])})
        kept[needed.digest] = KeptPlay(scenarios=names, weights=b64encode(needed.to_bytes(compressed=True)).decode())
    return kept


def use_kept_play(store: ResultStore, version: GameVersion, baseline: Baseline) -> None:
    """A scenario whose play is missing, damaged or from another version of the agent is learned again."""
    scenarios = {scenario.name: scenario for scenario in suite_of(version.game, baseline.levels)}
    for digest, kept in baseline.play.items():
        if (play := _read(kept)) and play.digest == digest:
            store.options.plays.note(digest, {})
            for name in scenarios.keys() & kept.scenarios:
                store.set_play(version, scenarios[name], play)


def _read(kept: KeptPlay) -> Play | None:
    try:
        return shipped_play() if kept.weights is None else Play.from_bytes(b64decode(kept.weights))
    except (UnreadablePlay, ValueError):
        return None
