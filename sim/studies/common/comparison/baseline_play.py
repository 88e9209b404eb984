"""Keeps the tactical agent's play in a baseline, so that `check` gives the same figures on any machine."""

from base64 import b64decode, b64encode
from collections.abc import Sequence

from sim.agents.learning.play import Play, UnreadablePlay
from sim.game import limits
from sim.game.versions.baselines import Baseline, KeptPlay
from sim.simulation.learning.lessons import blocks_of
from sim.simulation.learning.stored_play import shipped_play
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario


def kept_play(store: ResultStore, version: GameVersion, scenarios: Sequence[Scenario]) -> dict[str, KeptPlay]:
    groups: dict[str, tuple[Play, list[Scenario]]] = {}
    for scenario in scenarios:
        if play := store.play_of(version, scenario):
            groups.setdefault(play.digest, (play, []))[1].append(scenario)
    kept, shipped, gains = {}, shipped_play(), store.options.plays.unsettled
    for play, own in groups.values():
        names, lessons = [each.name for each in own], [version.lesson(each, store.options.agents) for each in own]
        unsettled = {each.name: gains[each.name] for each in lessons if each.name in gains}
        if shipped and play.digest == shipped.digest:
            kept[play.digest] = KeptPlay(scenarios=names)
        else:
            needed = play.only({*blocks_of(lessons)})
            weights = b64encode(needed.to_bytes(compressed=True)).decode()
            kept[needed.digest] = KeptPlay(scenarios=names, weights=weights, unsettled=unsettled)
    return kept


def use_kept_play(store: ResultStore, version: GameVersion, scenarios: Sequence[Scenario], baseline: Baseline) -> None:
    """Play that is damaged, or from another version of the agent, is passed over."""
    by_name = {scenario.name: scenario for scenario in scenarios}
    for digest, kept in baseline.play.items():
        if (play := _read(kept)) and play.digest == digest:
            store.options.plays.note(digest, kept.unsettled)
            for name in by_name.keys() & kept.scenarios:
                store.set_play(version, by_name[name], play)


def _read(kept: KeptPlay) -> Play | None:
    try:
        play = shipped_play() if kept.weights is None else Play.from_bytes(b64decode(kept.weights))
    except (UnreadablePlay, ValueError):
        return None
    return play if play and len(play.weights) == limits.POLICIES else None  # intervals need all the policies
