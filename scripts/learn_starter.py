"""Learns the play that ships with the starter game, from nothing. `make play` runs this."""

import argparse
from dataclasses import replace
from random import Random

import numpy as np

import sim
from sim.agents.learning.play import Play
from sim.agents.learning.settings import FROM_NOTHING, REFINING
from sim.common.files import STARTER
from sim.game import limits
from sim.game.characters import sheet_of
from sim.game.lineups import read_distance
from sim.game.player_options import learnable, player_builds
from sim.simulation.fights.roster_runs import PackedRoster
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import Lesson, digest_of, member_fingerprints
from sim.simulation.learning.stored_play import shipped_play, write_shipped_play
from sim.simulation.run_options import USUAL_AGENTS, RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.ablation.experiment import PARTY_SETTINGS, Experiment
from sim.studies.common.ablation.opponents import arrange, matchup_of, opponents_at, pack_rosters
from sim.studies.common.ablation.scaling import MOST_STEPS, HealthScaler
from sim.studies.common.comparison.suite import suite_of
from sim.studies.common.levels import planned_levels
from sim.studies.common.parties.trial import candidate_foes, foe_count
from sim.studies.guide.study import SIZES
from sim.studies.skills.subjects import studied_build_of, variants_to_learn

LEVELS = range(1, 11)
DUELS, ENCOUNTERS, ADVENTURES = 20, 30, 3  # how often each is practised, for each time that a variant of a build is
ONE_VARIANT_IN = 3
PARTY_FIGHTS = 60  # at each level
STRANGERS = (
    1_000  # duels between builds with skills drawn at random, so that the play copes with any that a designer makes
)
STEP = 1 / 128  # weights are rounded to this, so that the file is small


def lessons_of(version, scenarios):
    return [lesson for each in scenarios if (lesson := version.lesson(each, USUAL_AGENTS)).setups]


def variants(game, experiment):
    """The builds with other skills, in the fights that `sim skills` gives them."""
    builds = []
    for level in planned_levels(game):
        here = [studied_build_of(sheet_of(game, name, level), ()) for name in player_builds(game)]
        opponents = opponents_at(game, level, None, max(build.sheet.value("health") for build in here))
        pack_rosters(experiment, game, [build.usual.sheet for build in here], opponents)
        for build in here:
            arrange(build, opponents, with_an_ally=True)
        builds += here
    return experiment.lessons(variants_to_learn(builds)[::ONE_VARIANT_IN])


def strangers(game):
    luck, tables, sides, skills = Random(1), {}, [], learnable(game)
    for number in range(2 * STRANGERS):
        build, level = luck.choice(player_builds(game)), luck.choice(LEVELS)
        level = sides[-1][1] if number % 2 else level
        own, kept = game.data.characters[build].skills[: 2 * level], luck.random()
        drawn = dict.fromkeys(name if luck.random() < kept else luck.choice(skills) for name in own)
        tables[f"characters.stranger_{number}"] = {"like": build, "npc": True, "skills": list(drawn)}
        sides.append((f"stranger_{number}", level))
    names = [f"{name}@{level}" for name, level in sides]
    duels = [Scenario(f"{one} v {other}", one, other) for one, other in zip(names[::2], names[1::2], strict=True)]
    return lessons_of(GameVersion(sim.load(game, tables)), duels)


def casts_at(game, level):
    builds = [sheet_of(game, name, level) for name in player_builds(game)]
    monsters = [sheet_of(game, name) for name, each in game.data.characters.items() if each.npc]
    return builds, monsters, PackedRoster(game, monsters + builds, f"parties at level {level}")


def party_fights(game, experiment):
    """Random parties against one or two kinds of monster, evened out, as `sim parties` and `sim guide` play them."""
    luck, parties = Random(1), {}
    for level in LEVELS:
        builds, monsters, roster = casts_at(game, level)
        packed = {each.name: each for each in monsters}
        for _ in range(PARTY_FIGHTS):
            size, kind = luck.choice(SIZES), luck.choice(list(PARTY_SETTINGS.values()))
            kinds = luck.sample(candidate_foes(game, builds, level, size, kind, None), luck.choice((1, 1, 2)))
            kinds = [packed[each.name] for each in kinds]
            count = max(1, round(foe_count(kind, size) * luck.uniform(0.6, 1.6)))
            parties[matchup_of(luck.choices(kinds, k=count))] = roster, luck.sample(builds, size)

    def runs_of(matchup, purpose, fights):
        return [experiment.party_run(*parties[matchup], matchup, purpose, fights)]

    HealthScaler(experiment, parties, runs_of, 0).play(range(MOST_STEPS))
    runs = [run for matchup in parties for run in runs_of(matchup, "practice", 1)]
    return [Lesson("party fights", digest_of(run.key), (run,)) for run in runs]


def members(game, experiment):
    """The fingerprints that tell a study that the play has practised in such parties."""
    runs = []
    for level in LEVELS:
        builds, monsters, roster = casts_at(game, level)
        foes = matchup_of(monsters + builds)
        runs += [experiment.party_run(roster, builds[:size], foes, "practice", 1) for size in SIZES]
    return dict.fromkeys(member_fingerprints(game, runs), "")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--decisions", type=float, default=270e6, help="for each policy; 0 only lists the lessons again")
parser.add_argument("--go-on", action="store_true", help="from the shipped play, as after a small edit to the starter")
arguments, game, options = parser.parse_args(), sim.load(STARTER), RunOptions.read()
decisions = int(arguments.decisions)
version, builds = GameVersion(game), sorted(player_builds(game))


def duels_of(pairs):
    sides = [(f"{one}@{level}", f"{other}@{level}") for level in LEVELS for one, other in pairs]
    return lessons_of(version, [Scenario(" v ".join(each), *each) for each in sides])


duels = duels_of([(one, other) for one in builds for other in builds if one <= other])
# The network does not know which side is the party, so these need no practice of their own.
reversed_duels = duels_of([(one, other) for one in builds for other in builds if one > other])
encounters, adventures = (
    lessons_of(version, [each for each in suite_of(game, ()) if each.kind == kind]) for kind in ("fight", "adventure")
)
with options.runner("the starter's play", game, decisions) as runner:
    experiment = Experiment(runner, options, read_distance(None))
    lessons = duels * DUELS + encounters * ENCOUNTERS + adventures * ADVENTURES
    lessons += variants(game, experiment) + strangers(game) if decisions else []
    learner, play = (
        Learner(runner, options.plays),
        shipped_play() if arguments.go_on else Play.untrained(limits.POLICIES),
    )
    if not arguments.go_on:
        decisions //= 2
        play, _ = learner.practise(play, lessons, replace(FROM_NOTHING, rate=(0.006, 0.002)), decisions, 0)
    if decisions:
        experiment.learned = play  # which evens out the party fights, so they wait for the first stage
        lessons += party_fights(game, experiment)
        play, _ = learner.practise(play, lessons, replace(REFINING, rate=(0.002, 0.0)), decisions, 1)
play = replace(play, weights=(np.round(play.weights / STEP) * STEP + 0.0).astype(np.float16))
names = {each.fingerprint: each.name for each in duels + reversed_duels + encounters + adventures}
write_shipped_play(play, names | members(game, experiment))
print(f"Stored play {play.digest}.")
