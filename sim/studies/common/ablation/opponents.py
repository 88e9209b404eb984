"""Chooses the foes that a build is studied against, and has their health scaled until each fight is about even."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, islice

from sim.common.wording import listed, some_of
from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_members
from sim.game.members import read_member
from sim.game.player_options import player_builds
from sim.result import Column, Table
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun
from sim.studies.common.ablation.experiment import (
    MEASURE,
    PARTY_SETTINGS,
    WITH_AN_ALLY,
    Experiment,
    Matchup,
    StudiedBuild,
    Variant,
    setting_name,
)
from sim.studies.common.ablation.scaling import (
    MOST_STEPS,
    NO_LUCK,
    ONE_SIDED,
    TIMES_OUT,
    HealthScaler,
    advantage_in,
    flaw_in,
)
from sim.studies.common.estimates import BOUNDS, rate

GROUPS = (2, 4)
_MOST_PEERS, _FEW_PEERS, _MOST_MONSTERS, _LESSER_BUILDS, _KINDS_OF_GROUP = 8, 4, 8, 4, 3
_MOST_SUBJECTS, _MOST_SKILLS = 16, 800  # in one roster
_WARNINGS = {
    ONE_SIDED: "Scaling the foes' health never made the fights of {} close, so the figures there show little. "
    "Name other --foes.",
    TIMES_OUT: "The fights of {} often run out of rounds, so the figures there are too small, above all for defense. "
    "Raise rules.max_rounds, or name other --foes.",
    NO_LUCK: "The fights of {} have too little luck to be close. A small change can decide all of them or none, so "
    "the figures there show little.",
}


@dataclass
class Opponents:
    """The characters that the builds of one level may fight, alone (`peers`) or in groups, or have as an ally."""

    peers: list[Sheet]
    groups: dict[int, list[Sheet]]
    allies: list[Sheet] = field(default_factory=list)

    @property
    def sheets(self) -> list[Sheet]:
        return list(
            dict.fromkeys([*self.peers, *(sheet for each in self.groups.values() for sheet in each), *self.allies])
        )


def evenly_spaced(names: list[str], most: int) -> list[str]:
    return names if len(names) <= most else [names[place * len(names) // most] for place in range(most)]


def _builds_at(game: Game, names: list[str], level: int) -> list[Sheet]:
    return [sheet_of(game, name, level) for name in names]


def opponents_at(game: Game, level: int, foes: Names | None, health: int) -> Opponents:
    """The opponents for one level. `health` is that of the toughest build under study."""
    builds = player_builds(game)
    allies = sorted(
        _builds_at(game, evenly_spaced(builds, _MOST_PEERS), level), key=lambda sheet: sheet.value("health")
    )[:3]
    if foes is not None:
        named = [named_foe(game, text, level) for text in dict.fromkeys(split_members(game, foes))]
        if not named:
            raise InputError("--foes: name at least one character, as in --foes goblin,ogre.")
        return Opponents(named, dict.fromkeys(GROUPS, named), allies)
    npcs = [sheet_of(game, name) for name in game.data.characters if name not in builds]
    npcs.sort(key=lambda sheet: (sheet.value("health") > health, abs(sheet.value("health") - health / 2)))
    monsters = npcs[:_MOST_MONSTERS]
    peers = _builds_at(game, evenly_spaced(builds, _MOST_PEERS), level)
    peers += sorted(monsters, key=lambda sheet: abs(sheet.value("health") - health))[: max(0, _FEW_PEERS - len(peers))]
    lesser = {
        each: _builds_at(game, evenly_spaced(builds, _LESSER_BUILDS), each)
        for each in {max(1, level // size) for size in GROUPS}
    }
    return Opponents(peers, {size: monsters + lesser[max(1, level // size)] for size in GROUPS}, allies)


def named_foe(game: Game, text: str, level: int) -> Sheet:
    name, own_level, count = read_member(game, text, "--foes")
    if count > 1:
        raise InputError(f"--foes {text}: leave out the count. Each is met alone, and in groups of 2 and 4.")
    return sheet_of(game, name, own_level if "@" in text or game.data.characters[name].npc else level)


def pack_rosters(experiment: Experiment, game: Game, subjects: Sequence[Sheet], opponents: Opponents) -> None:
    """Packs the subjects into as few rosters as will hold them, each with all their opponents."""
    batches: list[list[Sheet]] = [[]]
    for sheet in subjects:
        skills = sum(len(each.learning.known) for each in [*batches[-1], sheet])
        if batches[-1] and (len(batches[-1]) == _MOST_SUBJECTS or skills > _MOST_SKILLS):
            batches.append([])
        batches[-1].append(sheet)
    for number, batch in enumerate(batches):
        roster = PackedRoster(game, [*opponents.sheets, *batch], f"level {batch[0].level}, part {number + 1}")
        experiment.rosters |= dict.fromkeys(batch, roster)


def matchup_of(foes: Sequence[Sheet], allies: Sequence[Sheet] = ()) -> Matchup:
    kinds = {sheet: f"{sheet.name}@{sheet.level}" for sheet in foes}
    title = ",".join(name + f":{foes.count(sheet)}" * (foes.count(sheet) > 1) for sheet, name in kinds.items())
    title += f", with {listed([ally.name for ally in allies])}" if allies else ""
    return Matchup(title, tuple(allies), tuple(foes), {sheet: sheet.value("health") for sheet in kinds})


def arrange(build: StudiedBuild, opponents: Opponents, with_an_ally: bool) -> None:
    """Gives the build its matchups. It does not duel itself, unless there are few other builds."""
    others = [sheet for sheet in opponents.peers if sheet.name != build.sheet.name]
    peers = others if len(others) >= _FEW_PEERS - 1 else opponents.peers
    build.matchups = {1: [matchup_of([sheet]) for sheet in peers]}
    build.matchups |= {size: [matchup_of([sheet] * size) for sheet in opponents.groups[size]] for size in GROUPS}
    allies = [sheet for sheet in opponents.allies if sheet.name != build.sheet.name] or opponents.allies
    if with_an_ally and allies:
        pairs = [(peers[place % len(peers)], peers[(place + 1) % len(peers)]) for place in range(0, len(peers), 2)]
        build.matchups[WITH_AN_ALLY] = [
            matchup_of(pair, [allies[place % len(allies)]]) for place, pair in enumerate(pairs)
        ]


def _usual_variants(builds_studied: Sequence[StudiedBuild]) -> dict[Matchup, Variant]:
    return {
        matchup: build.usual for build in builds_studied for matchups in build.matchups.values() for matchup in matchups
    }


def _scaler_of(
    experiment: Experiment, variants: Mapping[Matchup, Variant], until: float, agent: str | None = None
) -> HealthScaler:
    def runs_of(matchup: Matchup, purpose: str, fights: int) -> list[RosterRun]:
        return [experiment.roster_run(matchup, variants[matchup], purpose, 1, fights, agent)]

    return HealthScaler(experiment, variants, runs_of, until)


def practice_variants(build: StudiedBuild, variants: Sequence[Variant]) -> list[tuple[Matchup, Variant]]:
    """Each variant against a matchup in turn, and each matchup at least once."""
    matchups = [matchup for each in build.matchups.values() for matchup in each]
    count = max(len(matchups), len(variants))
    return list(islice(zip(cycle(matchups), cycle(variants)), count))


def learn_and_even_out(
    experiment: Experiment,
    game: Game,
    builds_studied: Sequence[StudiedBuild],
    variants: Callable[[], list[tuple[Matchup, Variant]]],
    share: float,
    until: float,
) -> None:
    """Practises the `variants`, then again in fights that are roughly even, and evens those out for the final play.

    Even the first practice has every variant, since play that has settled without a skill is slow to take it up.
    """
    experiment.learn(game, variants(), share / 4)
    _scale(experiment, builds_studied, until / 2)
    experiment.learn(game, variants(), share)
    even_out(experiment, builds_studied, until)


def _scale(experiment: Experiment, builds_studied: Sequence[StudiedBuild], until: float) -> HealthScaler:
    """Keeps the groups of foes that are nearest to even, and scales their health."""
    scaler = _scaler_of(experiment, _usual_variants(builds_studied), until)
    scaler.play(range(1))
    for build in builds_studied:
        for size in build.matchups.keys() & {*GROUPS, *PARTY_SETTINGS}:
            ranked = sorted(build.matchups[size], key=lambda matchup: abs(advantage_in(scaler.runs[matchup][0])))
            build.matchups[size] = ranked[:_KINDS_OF_GROUP]
            scaler.drop(ranked[_KINDS_OF_GROUP:])
    scaler.play(range(1, MOST_STEPS))
    return scaler


def even_out(experiment: Experiment, builds_studied: Sequence[StudiedBuild], until: float) -> None:
    """Makes the builds' fights even, and drops any that stay one-sided."""
    for matchup, runs in _scale(experiment, builds_studied, until).runs.items():
        matchup.flaw = flaw_in(runs)
    for build in builds_studied:
        close = {
            setting: [matchup for matchup in matchups if not matchup.flaw]
            for setting, matchups in build.matchups.items()
        }
        build.uneven = [matchup for matchups in build.matchups.values() for matchup in matchups if matchup.flaw]
        if any(matchups for setting, matchups in close.items() if setting != WITH_AN_ALLY):
            build.matchups = {setting: matchups for setting, matchups in close.items() if matchups}


@contextmanager
def evened_for(
    experiment: Experiment, builds_studied: Sequence[StudiedBuild], agent: str, until: float
) -> Iterator[None]:
    """Scales the foes again for another agent, within the `with`.

    Fights that are even for one can be hopeless for another.
    """
    variants = _usual_variants(builds_studied)
    scales = {matchup: matchup.scale for matchup in variants}
    _scaler_of(experiment, variants, until, agent).play(range(MOST_STEPS))
    yield
    for matchup, scale in scales.items():
        matchup.scale = scale


def flaw_of(build: StudiedBuild) -> str | None:
    """Why none of the build's matchups could be made even, or None if some could."""
    return build.matchups[build.main_settings[0]][0].flaw


def matchup_table(experiment: Experiment, builds_studied: Sequence[StudiedBuild]) -> Table:
    rows = []
    for build in builds_studied:
        for setting, matchups in build.matchups.items():
            for matchup in matchups:
                run = experiment.runs.get((matchup, build.usual, MEASURE))
                if run is not None:
                    rows.append(
                        {
                            "character": build.sheet.name,
                            "level": build.sheet.level,
                            "skill": build.skill,
                            "setting": setting_name(setting),
                            "foes": matchup.title,
                            "health": list(matchup.health.values()),
                            "health_scale": sum(matchup.health.values()) / sum(matchup.full_health.values()),
                            "fights": len(run),
                            **rate(run.score()),
                        }
                    )
    columns = Column("character", "Build"), Column("level", "Level", "count"), Column("foes", "Foes")
    columns2 = Column("health", "Their health"), Column("rate", "Score", "rate", BOUNDS)
    return Table.of("The fights, as evened out", rows, *columns, *columns2, only=[])


def warnings(builds_studied: Sequence[StudiedBuild]) -> list[str]:
    found = []
    for flaw, text in _WARNINGS.items():
        names = [f"{each.sheet.name} at level {each.sheet.level}" for each in builds_studied if flaw_of(each) == flaw]
        found += [text.format(some_of(list(dict.fromkeys(names)), 4))] if names else []
    return found


def matchup_notes(builds_studied: Sequence[StudiedBuild]) -> list[str]:
    left_out = sum(len(build.uneven) for build in builds_studied if not flaw_of(build))
    kept = sum(len(matchups) for build in builds_studied for matchups in build.matchups.values())
    why = "scaling the foes' health could not bring their win rate near 50%, or they ran out of rounds"
    return [f"Left out {left_out} of {kept + left_out} line-ups: {why}."] if left_out else []


def scripted_notes(sheets: Sequence[Sheet], agent: str) -> list[str]:
    scripted = list(dict.fromkeys(sheet.name for sheet in sheets if sheet.character.priority is not None))
    if not scripted or agent != "scripted":
        return []
    return [
        f"A priority list cannot adapt to a change, so the tactical agent plays {listed(scripted)} while under study."
    ]
