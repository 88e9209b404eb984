"""Chooses the scenarios that a tweak is tried on: the one that is named, or else the game's whole suite."""

from collections.abc import Sequence
from itertools import combinations

from sim.common.spelling import spelled
from sim.errors import InputError
from sim.game import limits
from sim.game.adventure_steps import kind_named, plan_adventures
from sim.game.build_targets import is_for_builds
from sim.game.game import Game
from sim.game.lineups import Names, line_up, split_members
from sim.game.player_options import player_builds
from sim.game.schema.definition import Target
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.levels import Levels, levels_around, planned_levels, read_levels

MOST_SCENARIOS, MOST_SCENARIOS_AT_ALL_LEVELS = 5_000, 50_000


def _outside_a_fight(kind: str, name: str, party: Sequence[str] = ()) -> Scenario:
    return Scenario(name + f" by {', '.join(party)}" * bool(party), name, ",".join(party) or None, kind=kind)


def named_scenario(
    game: Game, party: Names, foes: Names | None, distance: float | None, surprised: str | None
) -> tuple[Scenario, list[str]]:
    """A fight, an adventure or a challenge, and the words that name it on the command line."""
    if (kind := kind_named(game, party, foes)) == "fight":
        lineup = line_up(game, party, foes, distance, surprised)
        sides = (lineup.arguments[0], None if foes is None else lineup.arguments[1])
        return Scenario(lineup.title, *sides, distance, surprised), list(lineup.arguments)
    if distance is not None or surprised is not None:
        raise InputError(f"--distance and --surprised are for a fight, and {party} is none. Leave them out.")
    scenario = _outside_a_fight(
        kind, spelled(str(party), getattr(game.data, f"{kind}s")), split_members(game, foes or ())
    )
    plan_adventures(game, kind, str(scenario.party), foes)
    return scenario, words_of(scenario)


def words_of(scenario: Scenario) -> list[str]:
    """The words that name an adventure or a challenge on the command line."""
    return [str(scenario.party), *([str(scenario.foes)] if scenario.foes else [])]


def scenario_of(name: str, target: Target) -> Scenario:
    if target.encounter:
        return Scenario(target.encounter, target.encounter)
    if target.adventure or target.challenge:
        return _outside_a_fight(
            "adventure" if target.adventure else "challenge", str(target.adventure or target.challenge), target.party
        )
    return Scenario(f"target {name}", tuple(target.party), tuple(target.foes))


def suite_of(game: Game, levels: Sequence[int]) -> list[Scenario]:
    """The game's encounters, challenges, adventures and targets, and each pair of its builds at each level."""
    scenarios = [Scenario(name, name) for name in game.data.encounters]
    builds = player_builds(game)
    scenarios += [_outside_a_fight("challenge", name) for name in game.data.challenges if builds]
    scenarios += [_outside_a_fight("adventure", name) for name in game.data.adventures]
    scenarios += [scenario_of(name, target) for name, target in game.data.targets.items() if not is_for_builds(target)]
    scenarios = list(dict.fromkeys(scenarios))
    if len(scenarios) + len(levels) * len(builds) ** 2 // 2 > MOST_SCENARIOS:
        raise InputError(
            f"{game.file}: its suite is past the limit of {MOST_SCENARIOS:,} scenarios. Name one, or fewer --levels."
        )
    return scenarios + [scenario for level in levels for scenario in duels_at(game, level)]


def duels_at(game: Game, level: int) -> list[Scenario]:
    builds = sorted(player_builds(game))
    return [
        Scenario(f"{one}@{level} v {other}@{level}", f"{one}@{level}", f"{other}@{level}", matchup=(level, one, other))
        for one, other in combinations(builds * (2 if len(builds) == 1 else 1), 2)
    ]


def duels_at_other_levels(before: GameVersion, after: GameVersion, levels: Sequence[int]) -> list[Scenario]:
    """The duels of each level that is not among `levels`, and at which the edits can reach a duel."""
    found: list[Scenario] = []
    for level in levels_around([before.game, after.game], levels):
        duels = [scenario for scenario in duels_at(after.game, level) if before.can_play(scenario)]
        if any(before.fingerprint(scenario) != after.fingerprint(scenario) for scenario in duels):
            found += duels
        if len(found) > MOST_SCENARIOS_AT_ALL_LEVELS:
            problem = f"the levels that the edits reach are past the limit of {MOST_SCENARIOS_AT_ALL_LEVELS:,} duels."
            raise InputError(f"{after.game.file}: {problem} Give 'sim compare' or 'sim baseline' fewer --levels.")
    return found


def choose_scenarios(
    game: Game, party: Names | None, foes: Names | None, distance: float | None, surprised: str | None, levels: Levels
) -> tuple[list[Scenario], list[str]]:
    """The scenario that is named, or else the suite, with the words that name it on the command line."""
    if party is None:
        if distance is not None or surprised is not None:
            raise InputError("--distance and --surprised are for one scenario. Name it: PARTY FOES, or an encounter.")
        steps = read_levels(levels) or planned_levels(game)
        if not (scenarios := suite_of(game, steps)):
            raise InputError(f"{game.file}: it has no encounter, target or build to try. Name two sides: PARTY FOES.")
        return scenarios, [] if levels is None else ["--levels", ",".join(map(str, steps))]
    if levels is not None:
        raise InputError("--levels is for the whole suite. Give these fighters their levels, as in knight@5.")
    scenario, words = named_scenario(game, party, foes, distance, surprised)
    return [scenario], words


def refuse_too_many_fights(options: RunOptions) -> None:
    if limits.PAIRED_FIGHTS < options.fights < limits.FIGHTS or (
        options.precision is None and options.fights == limits.FIGHTS
    ):
        raise InputError(f"--fights {options.fights:,}: the limit here is {limits.PAIRED_FIGHTS:,} for each scenario.")


def standings_of(scenarios: Sequence[Scenario]) -> dict[str, list[tuple[Scenario, int]]]:
    """The duels of each build at each level. Each has the sign 1 if the build is the party, and -1 if it is the foe."""
    found: dict[str, list[tuple[Scenario, int]]] = {}
    for scenario in scenarios:
        if scenario.matchup and scenario.matchup[1] != scenario.matchup[2]:
            level, one, other = scenario.matchup
            for build, sign in ((one, 1), (other, -1)):
                found.setdefault(f"{build}@{level}", []).append((scenario, sign))
    return found
