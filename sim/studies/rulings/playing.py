"""Plays the suite under each alternative, with the same luck as under the usual rulings."""

import math
from collections.abc import Iterator

from sim.errors import InputError
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.simulation.adapting import adapt
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.series import Series
from sim.studies.rulings.alternatives import Alternative
from sim.studies.rulings.verdicts import MATTERS, Changes, Outcomes, judged

_PRACTICE = 0.25  # of what one edit gets, since there are dozens of alternatives
_FIRST_PASS = 0.7  # of the study's time, before any fight is confirmed
_FIRST_LOOK = 60  # fights, or a quarter of them if more. With no difference in 60, a shift is within 5 points.


def play_alternatives(
    game: Game, store: ResultStore, series: list[Series], counts: dict[Scenario, int], alternatives: list[Alternative]
) -> Outcomes:
    """Plays each alternative. The next ones are packed meanwhile, since packing can use only one core."""
    usual, found = GameVersion(game), Outcomes()
    known, fights = (
        {scenario: usual.fingerprint(scenario) for scenario in counts},
        [scenario for scenario in counts if scenario.kind == "fight"],
    )

    def prepared(other: Alternative) -> GameVersion:
        version = GameVersion(load(game, {other.path: other.value}))
        changed = [scenario for scenario in fights if version.fingerprint(scenario) != known[scenario]]
        for scenario in changed if store.runner.is_local else ():
            version.packed(scenario, store.options.agents)
        return version

    store.fill(((usual, *pair) for pair in counts.items()), _FIRST_PASS / (len(alternatives) + 1))
    for place, (other, ready) in enumerate(zip(alternatives, store.runner.ahead(prepared, alternatives), strict=True)):
        try:
            version, until = ready(), _FIRST_PASS * (place + 2) / (len(alternatives) + 1)
            # An adventure is slow, and adds little to what the fights say about a ruling on fights.
            in_fights = any(version.fingerprint(scenario) != known[scenario] for scenario in fights)
            chosen = [one for one in series if not (in_fights and one.scenarios[0][0].kind == "adventure")]
            found.append((other, _play(store, usual, version, chosen, counts, until)))
        except InputError as error:
            found.append((other, error))
    _confirm(store, usual, counts, found)
    return found


def _confirm(store: ResultStore, usual: GameVersion, counts: dict[Scenario, int], outcomes: Outcomes) -> None:
    """Measures again, as `sim compare` would alone, each large fight that a verdict rests on or that is overturned.

    With only a share of the practice, fighters go on with tactics that the alternative spoils. That can make
    a shift far too large.
    """
    confirmed = set[tuple[int, Series]]()

    def unconfirmed() -> Iterator[tuple[int, Changes, Series]]:
        for place, ((_, changes), row) in enumerate(zip(outcomes, judged(usual.game, outcomes), strict=True)):
            if row and isinstance(changes, dict):
                named = row["overturned"] + [row["scenario"]] * (row["verdict"] == MATTERS)
                for one in (each for each in changes if each.name in named and (place, each) not in confirmed):
                    if usual.lesson(one.scenarios[0][0], store.options.agents).is_large:
                        yield place, changes, one

    while waiting := next(unconfirmed(), None):  # after each, another fight may take the lead
        place, changes, one = waiting
        other, scenario = outcomes[place][0], one.scenarios[0][0]
        confirmed.add((place, one))
        try:
            version = GameVersion(load(usual.game, {other.path: other.value}))
            store.use_stored_play(usual, [scenario])
            adapt(store, usual, [version], [scenario])
            until = store.runner.done + (1 - store.runner.done) / 6
            store.fill(((each, scenario, counts[scenario]) for each in (usual, version)), until)
            changes[one] = one.change(store, usual, version)
        except InputError as error:  # better play can reach a formula that fails
            outcomes[place] = other, error


def _play(
    store: ResultStore,
    usual: GameVersion,
    other: GameVersion,
    series: list[Series],
    counts: dict[Scenario, int],
    until: float,
) -> Changes:
    """Adapts to, and plays in full, only the series in which an early fight goes differently under the usual play.

    Returns nothing if there is none.
    """
    scenarios = list(dict.fromkeys(scenario for one in series for scenario, _ in one.scenarios))
    store.use_stored_play(usual, scenarios)
    store.lend_play(usual, [other], scenarios)
    first_look: dict[Scenario, int] = {}
    for one in series:
        least = math.ceil(_FIRST_LOOK / len(one.scenarios))
        first_look |= {
            scenario: min(counts[scenario], max(least, counts[scenario] // 4)) for scenario, _ in one.scenarios
        }
    store.fill(((other, *pair) for pair in first_look.items()), store.runner.done)
    differing = {
        scenario
        for scenario, count in first_look.items()
        if (
            store.results_of(usual, scenario).results[:count] != store.results_of(other, scenario).results[:count]
        ).any()
    }
    moved = [one for one in series if any(scenario in differing for scenario, _ in one.scenarios)]
    wanted = list(dict.fromkeys(scenario for one in moved for scenario, _ in one.scenarios))
    adapt(store, usual, [other], wanted, _PRACTICE)
    store.fill(((each, scenario, counts[scenario]) for each in (usual, other) for scenario in wanted), until)
    other.release()
    return {one: one.change(store, usual, other) for one in series} if moved else {}
