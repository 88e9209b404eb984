"""What is each skill worth?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.agents.selection import read_agents
from sim.common.wording import listed, some_of
from sim.errors import InputError, suggest
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, names_among, read_distance, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.player_options import learnable, player_builds
from sim.result import Result
from sim.simulation.run_options import RunOptions, affordable
from sim.studies.common.ablation.experiment import Experiment, StudiedBuild
from sim.studies.common.ablation.opponents import (
    arrange,
    even_out,
    matchup_notes,
    matchup_table,
    opponents_at,
    pack_rosters,
    warnings,
)
from sim.studies.common.levels import Levels, level_notes, planned_levels, read_levels
from sim.studies.common.meta import build_notes, describe
from sim.studies.skills import findings as skill_findings
from sim.studies.skills import tables as skill_tables
from sim.studies.skills.feats import feat_findings, feat_tables
from sim.studies.skills.ordinary_use import compare_with_ordinary
from sim.studies.skills.pairs import find_pairs
from sim.studies.skills.subjects import (
    Ablation,
    StudiedSkill,
    as_guest,
    helps_allies,
    minus,
    nearest_hosts,
    shortfall,
    station_of,
    with_own_station,
)
from sim.studies.skills.worth import INCONCLUSIVE, Measurer, best_additions, best_host, judge

_BUDGET = 75_000  # fights for the first look, shared among the skills
_FEWEST, _MOST = 450, 6_000  # for one skill on one build
_REFINED = 3  # times as many, at most, where the first look is vague
_MOST_SUBJECTS = 20_000
_MOST_HOSTS = 6


def skills(
    game: GameLike = None,
    *names: Names,
    levels: Levels = None,
    foes: Names | None = None,
    distance: float | None = None,
    cross_check: str | None = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Ban each skill of each build, and swap it for another. `names` narrows that to some skills, or some builds."""
    game = load(game, set, patch)
    builds, wanted, feats = _read_names(game, names)
    typed = [name for group in names for name in split_names(group)]
    if not wanted and (feats or (game.data.feats and not learnable(game))):
        tables = feat_tables(game, builds, feats or list(game.data.feats))
        meta = describe(game, "What the feats are worth", ["skills", *typed], findings=feat_findings(tables["feats"]))
        return Result(meta, tables).save(out)
    steps = read_levels(levels) or planned_levels(game) or sorted({game.data.characters[name].level for name in builds})
    plan = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=_MOST)
    second, feet = _read_second(cross_check, plan.agents[0]), read_distance(distance)
    sheets = [sheet_of(game, name, level) for level in steps for name in builds]
    later = [] if wanted else _learned_later(sheets)
    stations, subjects, guests = _choose(game, sheets, wanted, later)
    count = len(subjects) + len(guests)
    first = affordable(max(_FEWEST, min(_MOST, _BUDGET // count)), plan.agents)
    first, most = (first, first * _REFINED) if fights is None and not plan.precision else (plan.fights,) * 2
    first = min(first, 2 * _FEWEST) if plan.precision else first

    with plan.runner("skills", game, typed, steps, foes, feet, second, first, most) as runner:
        bench = Experiment(runner, plan, feet)
        _set_up(bench, game, stations, foes, [each.skill for each in subjects] + list(guests))
        additions = best_additions(bench, stations, 0.2)
        for name, hosts in guests.items():
            host = with_own_station(best_host(bench, [as_guest(station, name) for station in hosts]))
            subjects.append(
                StudiedSkill(name, host.station.sheet.name, name in host.station.sheet.learning.replaced, [host])
            )
            stations += [host.station] if host.station.skill else []
        even_out(bench, [station for station in stations if station.skill], 0.2)
        measurer = Measurer(bench, subjects, first, most)
        measurer.measure(additions)
        compare_with_ordinary(measurer, subjects, 0.86)
        pairs = find_pairs(measurer, game)
        verdicts = skill_tables.verdicts_of(bench, subjects, pairs)
        masked = [each for pair in pairs for each in pair.members if pair.judged]
        masked = [each for each in masked if verdicts[each] != judge(bench, each)]
        own = verdicts | dict.fromkeys(masked, INCONCLUSIVE)
        flips = measurer.ask_second_agent(second, affordable(math.ceil(first / 2), [second]), own) if second else {}

    values = skill_tables.values(bench, verdicts, pairs, flips, second or "")
    tables = {"values": values, "pairs": skill_tables.pair_table(bench, pairs)}
    tables |= skill_tables.breakdowns(bench, subjects)
    tables |= {"damage": skill_tables.damage(values), "bouts": matchup_table(bench, stations)}
    planned = {feat for name in builds for feat in game.data.characters[name].feats}
    feats = feats if wanted else [name for name in game.data.feats if not typed or name in planned or name in feats]
    tables |= feat_tables(game, builds, feats) if feats else {}
    words = ["skills", *typed, "--levels", ",".join(map(str, steps))]
    words += [] if foes is None else ["--foes", ",".join(split_names(foes))]
    words += [] if distance is None else ["--distance", f"{distance:.10g}"]
    words += [] if cross_check is None else ["--cross-check", cross_check]
    meta = describe(
        game,
        "What the skills are worth",
        words,
        replace(plan, fights=limits.FIGHTS) if fights is None else plan,
        fights=bench.fights,
        activations=bench.activations,
        seconds=runner.seconds,
        levels=steps,
        distance=feet,
        cross_check=second,
        findings=skill_findings.findings(tables, warnings(stations), skill_findings.must_haves(additions), second),
    )
    meta["notes"] += level_notes(game, steps)
    if later:
        meta["notes"].append(f"Not studied, as the builds learn them after level {steps[-1]}: {some_of(later)}.")
    meta["notes"] += build_notes(station.sheet for station in stations) + matchup_notes(stations)
    meta["notes"] += scripted_notes([station.sheet for station in stations], plan.agents[0])
    return Result(meta, tables).save(out)


def has_skills_to_study(game: Game, levels: Sequence[int]) -> bool:
    sheets = [sheet_of(game, name, level) for name in player_builds(game) for level in levels]
    return bool(sheets and learnable(game))


def scripted_notes(sheets: Sequence[Sheet], agent: str) -> list[str]:
    scripted = list(dict.fromkeys(sheet.name for sheet in sheets if sheet.character.priority is not None))
    if not scripted or agent != "scripted":
        return []
    return [
        f"A priority list cannot adapt to a change, so the tactical agent plays {listed(scripted)} while under study."
    ]


def _read_names(game: Game, names: Sequence[Names]) -> tuple[list[str], list[str], list[str]]:
    """The builds, and the skills and feats if any are named."""
    data = game.data
    given = names_among(names, [*data.skills, *data.feats, *data.characters])
    feats = [name for name in given if name in data.feats and name not in data.characters]
    given = [name for name in given if name not in feats or name in data.skills]
    for name in given:
        if name not in data.characters and name not in data.skills:
            fix = (
                "Give levels with --levels."
                if "@" in name
                else suggest(name, [*data.skills, *data.feats, *data.characters])
            )
            raise InputError(f"{game.file}: there is no skill or character '{name}'. {fix}")
    # A summoning skill is often named after the npc that it brings.
    wanted = [name for name in given if name in data.skills and name not in player_builds(game)]
    builds = [name for name in given if name not in wanted] or player_builds(game)
    if not builds:
        raise InputError(f"{game.file}: every character is an npc. Name the ones to study: sim skills NAME")
    return builds, wanted, feats


def _read_second(cross_check: str | None, first: str) -> str | None:
    if cross_check is None:
        return "tactical" if first not in ("scripted", "tactical") else "casual"
    try:
        return None if cross_check == "none" else read_agents([cross_check])[0]
    except InputError as error:
        raise InputError(str(error).replace("--agent", "--cross-check", 1)) from None


def _learned_later(sheets: Sequence[Sheet]) -> list[str]:
    """Planned skills that no build could have yet. Among low-level foes, they would all look overpowered."""
    planned = dict.fromkeys(name for sheet in sheets for name in sheet.character.skills)
    return [
        name for name in planned if all(name not in each.learning.unlocked and shortfall(each, name) for each in sheets)
    ]


def _choose(
    game: Game, sheets: list[Sheet], wanted: list[str], later: list[str]
) -> tuple[list[StudiedBuild], list[StudiedSkill], dict[str, list[StudiedBuild]]]:
    """The stations needed, the skills that builds take, and for each other skill the stations that might try it."""
    data = game.data

    def studied(sheet: Sheet) -> list[str]:
        return [
            name for name in sheet.learning.known if (name in wanted if wanted else not data.skills[name].combat_action)
        ]

    taken = {name for sheet in sheets for name in sheet.learning.known}
    everyone = {sheet.name for sheet in sheets} >= {*player_builds(game)}
    upgraded = {name for sheet in sheets for name in sheet.learning.replaced}
    others = wanted or [name for name in learnable(game) if (everyone or name in upgraded) and name not in later]
    others = [name for name in others if name not in taken]
    hosts = {name: nearest_hosts(sheets, name) for name in others}
    hosts = {name: found[:: max(1, len(found) // _MOST_HOSTS)] for name, found in hosts.items() if found}
    stations, subjects = {}, dict[tuple[str, str], StudiedSkill]()
    for sheet in sheets:
        guests = [name for name, found in hosts.items() if sheet in found]
        if guests or studied(sheet):
            station = stations[sheet] = station_of(sheet, guests)
            for name in studied(sheet):
                subject = subjects.setdefault((name, sheet.name), StudiedSkill(name, sheet.name, True))
                subject.ablations.append(Ablation(station, name, station.usual, minus(station.usual, name)))
    if not stations:
        raise InputError(
            f"{game.file}: there is no such skill to study at these levels. Add skills, or change --levels."
        )
    if len(subjects) + len(hosts) > _MOST_SUBJECTS:
        raise InputError(f"skills: past the limit of {_MOST_SUBJECTS:,} skills, counted for each build. Name some.")
    hosted = {name: [stations[sheet] for sheet in found] for name, found in hosts.items()}
    return list(stations.values()), list(subjects.values()), hosted


def _set_up(
    bench: Experiment, game: Game, stations: list[StudiedBuild], foes: Names | None, studied: list[str]
) -> None:
    helping = {name for name in studied if helps_allies(game, game.data.skills[name])}
    for level in dict.fromkeys(station.sheet.level for station in stations):
        here = [station for station in stations if station.sheet.level == level]
        opposition = opponents_at(game, level, foes, max(station.sheet.value("health") for station in here))
        pack_rosters(bench, game, [station.usual.sheet for station in here], opposition)
        for station in here:
            arrange(station, opposition, not helping.isdisjoint(station.usual.sheet.learning.known))
    even_out(bench, stations, 0.1)
