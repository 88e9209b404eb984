"""`sim skills`: measures what each skill is worth to each build, and gives it a verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sim.agents.selection import read_agents
from sim.common.wording import some_of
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
from sim.studies.common.ablation.experiment import WITH_AN_ALLY, Experiment, StudiedBuild
from sim.studies.common.ablation.opponents import (
    arrange,
    even_out,
    learn_and_even_out,
    matchup_notes,
    matchup_table,
    opponents_at,
    pack_rosters,
    scripted_notes,
    warnings,
)
from sim.studies.common.estimates import precision_notes
from sim.studies.common.fight_notes import rest_notes
from sim.studies.common.levels import Levels, level_notes, planned_levels, read_levels
from sim.studies.common.metadata import build_notes, describe
from sim.studies.common.parties.allies import PartyLike, PartyOption, read_party
from sim.studies.common.resources import awaits_a_resource, could_pay
from sim.studies.skills import PRESENTATION
from sim.studies.skills import findings as skill_findings
from sim.studies.skills import tables as skill_tables
from sim.studies.skills.feats import feat_findings, feat_tables
from sim.studies.skills.ordinary_use import compare_with_ordinary
from sim.studies.skills.pairs import find_pairs
from sim.studies.skills.subjects import (
    Ablation,
    StudiedSkill,
    candidate_builds,
    has_the_level,
    helps_allies,
    minus,
    shortfall,
    studied_build_of,
    variants_to_learn,
    with_own_build,
    with_untaken_skill,
)
from sim.studies.skills.worth import INCONCLUSIVE, Measurer, best_additions, best_build_for, gain_over, judge

_BUDGET = 75_000  # fights for the first look, shared among the skills
_FEWEST, _MOST = 450, 6_000  # for one skill on one build
_REFINED = 3  # times as many, at most, where the first look is vague
_MOST_SUBJECTS = 20_000
_MOST_CANDIDATES = 6
_PRACTICE = 1.5  # times as long as after an edit


def skills(
    game: GameLike = None,
    *names: Names,
    levels: Levels = None,
    party: PartyLike = None,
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
    allies = read_party(game, party)
    typed = [name for group in names for name in split_names(group)]
    if not wanted and (feats or (game.data.feats and not learnable(game))):
        tables = feat_tables(game, builds, feats or list(game.data.feats))
        meta = describe(game, "What the feats are worth", ["skills", *typed], findings=feat_findings(tables["feats"]))
        return Result(meta, tables, PRESENTATION).save(out)
    steps = read_levels(levels) or planned_levels(game) or sorted({game.data.characters[name].level for name in builds})
    options = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=_MOST)
    second, feet = _read_second(cross_check, options.agents[0]), read_distance(distance)
    sheets = [sheet_of(game, name, level) for level in steps for name in builds]
    for name in wanted:
        if (level := game.data.skills[name].level) > steps[-1]:
            raise InputError(f"skills: nobody knows {name} before level {level}. Add --levels {level}.")
    later = [] if wanted else _learned_later(sheets)
    builds_studied, subjects, untaken = _choose(game, sheets, wanted, later)
    count = len(subjects) + len(untaken)
    first = affordable(max(_FEWEST, min(_MOST, _BUDGET // count)), options.agents)
    first, most = (first, first * _REFINED) if fights is None and not options.precision else (options.fights,) * 2
    first = min(first, 2 * _FEWEST) if options.precision else first

    with options.runner(
        "skills", game, typed, steps, foes, feet, second, first, most, allies and allies.text
    ) as runner:
        experiment = Experiment(runner, options, feet)
        _set_up(experiment, game, builds_studied, allies, foes, [each.skill for each in subjects] + list(untaken))
        added = [with_untaken_skill(build, name) for name, candidates in untaken.items() for build in candidates]
        ablations = [each for subject in subjects for each in subject.ablations] + added
        variants = partial(variants_to_learn, builds_studied, ablations)
        learn_and_even_out(experiment, game, builds_studied, variants, _PRACTICE, 0.1)
        additions = best_additions(experiment, builds_studied, 0.2)
        for name, candidates in untaken.items():
            chosen = with_own_build(
                best_build_for(experiment, [with_untaken_skill(build, name) for build in candidates])
            )
            subjects.append(
                StudiedSkill(name, chosen.build.sheet.name, name in chosen.build.sheet.learning.replaced, [chosen])
            )
            builds_studied += [chosen.build] if chosen.build.skill else []
        even_out(experiment, [build for build in builds_studied if build.skill], 0.2)
        measurer = Measurer(experiment, subjects, first, most)
        measurer.measure(additions)
        compare_with_ordinary(measurer, subjects, 0.86)
        pairs = find_pairs(measurer, game)
        verdicts = skill_tables.verdicts_of(experiment, subjects, pairs)
        masked = [each for pair in pairs for each in pair.members if pair.judged]
        masked = [each for each in masked if verdicts[each] != judge(experiment, each)]
        own = verdicts | dict.fromkeys(masked, INCONCLUSIVE)
        flips = measurer.ask_second_agent(second, affordable(math.ceil(first / 2), [second]), own) if second else {}

    values = skill_tables.values(game, experiment, verdicts, pairs, flips, second or "")
    tables = {"values": values, "pairs": skill_tables.pair_table(game, experiment, pairs)}
    tables |= skill_tables.breakdowns(game, experiment, subjects)
    tables |= {"damage": skill_tables.damage(game, values), "bouts": matchup_table(experiment, builds_studied)}
    planned = {feat for name in builds for feat in game.data.characters[name].feats}
    feats = feats if wanted else [name for name in game.data.feats if not typed or name in planned or name in feats]
    tables |= feat_tables(game, builds, feats) if feats else {}
    words = ["skills", *typed, "--levels", ",".join(map(str, steps))]
    words += allies.words if allies else []
    words += [] if foes is None else ["--foes", ",".join(split_names(foes))]
    words += [] if distance is None else ["--distance", f"{distance:.10g}"]
    words += [] if cross_check is None else ["--cross-check", cross_check]
    meta = describe(
        game,
        "What the skills are worth" + (f" {allies.title}" if allies else ""),
        words,
        replace(options, fights=limits.FIGHTS) if fights is None else options,
        fights=experiment.fights,
        activations=experiment.activations,
        seconds=runner.seconds,
        levels=steps,
        distance=feet,
        cross_check=second,
        has_skill_points=game.has_skill_points,
        findings=skill_findings.findings(
            game, tables, warnings(builds_studied), skill_findings.must_haves(additions), second
        ),
    )
    meta["notes"] += level_notes(game, steps)
    gains = {
        f"the {figure} of {each.skill} on {each.character}": gain_over(experiment, each.cells, other)
        for each in (subjects if options.precision else ())
        for figure, other in (("worth", "lacking"), ("lead", "swapped"))
    }
    meta["notes"] += precision_notes(options.precision, gains)
    if later:
        meta["notes"].append(f"Not studied, as the builds learn them after level {steps[-1]}: {some_of(later)}.")
    meta["notes"] += build_notes(build.sheet for build in builds_studied) + matchup_notes(builds_studied)
    if social := [each.skill for each in subjects if any(setting == WITH_AN_ALLY for _, setting in each.cells)]:
        meta["notes"].append(
            f"Tried with one ally at most, so perhaps worth more in a party: {some_of(list(dict.fromkeys(social)))}. "
            "To measure that, add --party 4."
        )
    if allies:
        meta["notes"].append(
            "Each figure is the change in the whole party's win rate. One member moves that less than it does its own "
            "in a fight alone, and the limits for the verdicts are the same."
        )
    meta["notes"] += rest_notes(build.sheet for build in builds_studied)
    meta["notes"] += scripted_notes([build.sheet for build in builds_studied], options.agents[0])
    return Result(meta, tables, PRESENTATION).save(out)


def has_skills_to_study(game: Game, levels: Sequence[int]) -> bool:
    sheets = [sheet_of(game, name, level) for name in player_builds(game) for level in levels]
    return bool(sheets and learnable(game))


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

    def is_beyond(sheet: Sheet, name: str) -> bool:
        if name in sheet.learning.unlocked:
            return awaits_a_resource(sheet, name)
        return bool(shortfall(sheet, name)) or not (has_the_level(sheet, name) and could_pay(sheet, name))

    planned = dict.fromkeys(name for sheet in sheets for name in sheet.character.skills)
    return [name for name in planned if all(is_beyond(sheet, name) for sheet in sheets)]


def _choose(
    game: Game, sheets: list[Sheet], wanted: list[str], later: list[str]
) -> tuple[list[StudiedBuild], list[StudiedSkill], dict[str, list[StudiedBuild]]]:
    """The builds to study, the skills that they take, and for each other skill the builds that might try it."""
    data = game.data

    def studied(sheet: Sheet) -> list[str]:
        names = [name for name in sheet.learning.known if not awaits_a_resource(sheet, name)]
        return [name for name in names if (name in wanted if wanted else not data.skills[name].combat_action)]

    taken = {name for sheet in sheets for name in sheet.learning.known}
    everyone = {sheet.name for sheet in sheets} >= {*player_builds(game)}
    upgraded = {name for sheet in sheets for name in sheet.learning.replaced}
    others = wanted or [name for name in learnable(game) if (everyone or name in upgraded) and name not in later]
    others = [name for name in others if name not in taken]
    candidates = {name: candidate_builds(sheets, name) for name in others}
    candidates = {name: found[:: max(1, len(found) // _MOST_CANDIDATES)] for name, found in candidates.items() if found}
    builds_studied, subjects = {}, dict[tuple[str, str], StudiedSkill]()
    for sheet in sheets:
        untaken = [name for name, found in candidates.items() if sheet in found]
        if untaken or studied(sheet):
            build = builds_studied[sheet] = studied_build_of(sheet, untaken)
            for name in studied(sheet):
                subject = subjects.setdefault((name, sheet.name), StudiedSkill(name, sheet.name, True))
                subject.ablations.append(Ablation(build, name, build.usual, minus(build.usual, name)))
    if not builds_studied:
        raise InputError(
            f"{game.file}: there is no such skill to study at these levels. Add skills, or change --levels."
        )
    if len(subjects) + len(candidates) > _MOST_SUBJECTS:
        raise InputError(f"skills: past the limit of {_MOST_SUBJECTS:,} skills, counted for each build. Name some.")
    candidates_of = {name: [builds_studied[sheet] for sheet in found] for name, found in candidates.items()}
    return list(builds_studied.values()), list(subjects.values()), candidates_of


def _set_up(
    experiment: Experiment,
    game: Game,
    builds_studied: list[StudiedBuild],
    allies: PartyOption | None,
    foes: Names | None,
    studied: list[str],
) -> None:
    helping = {name for name in studied if helps_allies(game, game.data.skills[name])}
    for level in dict.fromkeys(build.sheet.level for build in builds_studied):
        here = [build for build in builds_studied if build.sheet.level == level]
        sheets = [build.sheet for build in here]
        health = max(sheet.value("health") for sheet in sheets)
        opponents = allies.opponents(sheets, foes) if allies else opponents_at(game, level, foes, health)
        pack_rosters(experiment, game, [build.usual.sheet for build in here], opponents)
        for build in here:
            if allies:
                allies.arrange(build, opponents)
            else:
                arrange(build, opponents, not helping.isdisjoint(build.usual.sheet.learning.known))
