"""Chooses the foes that a build is studied against, and evens out each fight by their health."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from sim.common.wording import some_of
from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_members
from sim.game.members import read_member
from sim.game.player_options import player_builds
from sim.result import Column, Table
from sim.simulation.fights.results import FightResults
from sim.simulation.fights.roster_runs import PackedRoster
from sim.studies.common.ablation.experiment import (
    MEASURE,
    WITH_AN_ALLY,
    Experiment,
    Matchup,
    StudiedBuild,
    Variant,
    setting_name,
)
from sim.studies.common.figures import BOUNDS, rate

GROUPS = (2, 4)
_MOST_PEERS, _FEW_PEERS, _MOST_MONSTERS, _LESSER_BUILDS, _KINDS_OF_GROUP = 8, 4, 8, 4, 3
_MOST_SUBJECTS, _MOST_SKILLS = 16, 800  # on one stage
_STEPS = ((12, 1.1), (16, 0.8), (24, 0.55), (36, 0.4))  # the fights of each step, and how far it moves
_MOST_STEPS, _WIDEST = 12, 1000.0
_LOPSIDED, _MOST_TIMEOUTS, _FEW_ENDINGS = 0.06, 0.25, 4
ONE_SIDED, TIMES_OUT, NO_LUCK = "one-sided", "times out", "no luck"
_WARNINGS = {
    ONE_SIDED: "No health of the foes gave a close fight to {}, so the figures there show little. Name other --foes.",
    TIMES_OUT: "The fights of {} often run out of rounds, so the figures there are too small, above all for defense. "
    "Raise rules.max_rounds, or name other --foes.",
    NO_LUCK: "The fights of {} have too little luck to be close. A small change can decide all of them or none, so "
    "the figures there show little.",
}


@dataclass
class Opponents:
    """Those that the builds of one level may meet."""

    peers: list[Sheet]
    groups: dict[int, list[Sheet]]
    allies: list[Sheet] = field(default_factory=list)

    @property
    def sheets(self) -> list[Sheet]:
        return list(
            dict.fromkeys([*self.peers, *(sheet for each in self.groups.values() for sheet in each), *self.allies])
        )


def spread(names: list[str], most: int) -> list[str]:
    return names if len(names) <= most else [names[place * len(names) // most] for place in range(most)]


def _builds_at(game: Game, names: list[str], level: int) -> list[Sheet]:
    return [sheet_of(game, name, level) for name in names]


def opponents_at(game: Game, level: int, foes: Names | None, health: int) -> Opponents:
    """`health` is that of the toughest build under study."""
    builds = player_builds(game)
    allies = sorted(_builds_at(game, spread(builds, _MOST_PEERS), level), key=lambda sheet: sheet.value("health"))[:3]
    if foes is not None:
        named = [_named_foe(game, text, level) for text in dict.fromkeys(split_members(game, foes))]
        if not named:
            raise InputError("--foes: name at least one character, as in --foes goblin,ogre.")
        return Opponents(named, dict.fromkeys(GROUPS, named), allies)
    npcs = [sheet_of(game, name) for name in game.data.characters if name not in builds]
    npcs.sort(key=lambda sheet: (sheet.value("health") > health, abs(sheet.value("health") - health / 2)))
    monsters = npcs[:_MOST_MONSTERS]
    peers = _builds_at(game, spread(builds, _MOST_PEERS), level)
    peers += sorted(monsters, key=lambda sheet: abs(sheet.value("health") - health))[: max(0, _FEW_PEERS - len(peers))]
    lesser = {
        each: _builds_at(game, spread(builds, _LESSER_BUILDS), each)
        for each in {max(1, level // size) for size in GROUPS}
    }
    return Opponents(peers, {size: monsters + lesser[max(1, level // size)] for size in GROUPS}, allies)


def _named_foe(game: Game, text: str, level: int) -> Sheet:
    name, own_level, count = read_member(game, text, "--foes")
    if count > 1:
        raise InputError(f"--foes {text}: leave out the count. Each is met alone, and in groups of 2 and 4.")
    return sheet_of(game, name, own_level if "@" in text or game.data.characters[name].npc else level)


def pack_rosters(bench: Experiment, game: Game, subjects: Sequence[Sheet], opposition: Opponents) -> None:
    """As few stages as hold the subjects, each with all their foes."""
    batches: list[list[Sheet]] = [[]]
    for sheet in subjects:
        skills = sum(len(each.learning.known) for each in [*batches[-1], sheet])
        if batches[-1] and (len(batches[-1]) == _MOST_SUBJECTS or skills > _MOST_SKILLS):
            batches.append([])
        batches[-1].append(sheet)
    for number, batch in enumerate(batches):
        stage = PackedRoster(game, [*opposition.sheets, *batch], f"level {batch[0].level}, part {number + 1}")
        bench.stages |= dict.fromkeys(batch, stage)


def _bout(foes: Sequence[Sheet], allies: Sequence[Sheet] = ()) -> Matchup:
    kinds = {sheet: f"{sheet.name}@{sheet.level}" for sheet in foes}
    title = ",".join(name + f":{foes.count(sheet)}" * (foes.count(sheet) > 1) for sheet, name in kinds.items())
    title += "".join(f", with {ally.name}" for ally in allies)
    return Matchup(title, tuple(allies), tuple(foes), {sheet: sheet.value("health") for sheet in kinds})


def arrange(station: StudiedBuild, opposition: Opponents, with_an_ally: bool) -> None:
    """A build does not duel itself, unless there are few others."""
    others = [sheet for sheet in opposition.peers if sheet.name != station.sheet.name]
    peers = others if len(others) >= _FEW_PEERS - 1 else opposition.peers
    station.bouts = {1: [_bout([sheet]) for sheet in peers]}
    station.bouts |= {size: [_bout([sheet] * size) for sheet in opposition.groups[size]] for size in GROUPS}
    allies = [sheet for sheet in opposition.allies if sheet.name != station.sheet.name] or opposition.allies
    if with_an_ally and allies:
        pairs = [(peers[place % len(peers)], peers[(place + 1) % len(peers)]) for place in range(0, len(peers), 2)]
        station.bouts[WITH_AN_ALLY] = [_bout(pair, [allies[place % len(allies)]]) for place, pair in enumerate(pairs)]


def _won(run: FightResults) -> float:
    """A timeout counts as a loss here, or fights that nobody can finish would pass as even."""
    return (float(run.scores.sum()) - run.timeouts / 2) / len(run.scores)


def _tilt(run: FightResults) -> float:
    """From -1 to 1, and 0 for an even fight. The lead in health still steers where every fight ends the same way."""
    return _won(run) - 0.5 + float(run.leads.mean()) / 2 * (1 - run.timeouts / len(run.scores))


def _versions(stations: Sequence[StudiedBuild]) -> dict[Matchup, Variant]:
    return {bout: station.usual for station in stations for bouts in station.bouts.values() for bout in bouts}


class _Evening:
    """Moves each bout's health toward a score of 50%."""

    def __init__(
        self, bench: Experiment, versions: Mapping[Matchup, Variant], until: float, agent: str | None = None
    ) -> None:
        self.bench, self.versions, self.until, self.agent = bench, versions, until, agent
        self.steps = dict.fromkeys(versions, 0)
        self.runs: dict[Matchup, list[FightResults]] = {bout: [] for bout in versions}

    def play(self, numbers: range) -> None:
        bench, steps, start = self.bench, self.steps, self.bench.runner.done
        for number in numbers:
            bouts = [bout for bout, step in steps.items() if step < len(_STEPS)]
            trials = [
                bench.trial(bout, self.versions[bout], f"even {number}", 1, _STEPS[steps[bout]][0], self.agent)
                for bout in bouts
            ]
            runs = bench.play(trials, start + (self.until - start) * min(1, (number + 1) / 5))
            for bout, run in zip(bouts, runs, strict=True):
                self.runs[bout].append(run)
                tilt, before = _tilt(run), _tilt(self.runs[bout][-2:][0])
                moved = min(_WIDEST, max(1 / _WIDEST, bout.scale * math.exp(_STEPS[steps[bout]][1] * tilt)))
                far_off = abs(_won(run) - 0.5) > 0.35 and tilt * before > 0
                stuck = replace(bout, scale=moved).health == bout.health
                steps[bout] += 1 if stuck or not far_off else 0
                bout.scale = moved


def _flaw(runs: Sequence[FightResults]) -> str | None:
    last, wins = runs[-1], [_won(run) for run in runs]
    close = min(wins[-1], 1 - wins[-1] - last.timeouts / len(last.scores)) > _LOPSIDED
    if any(run.timeouts > _MOST_TIMEOUTS * len(run.scores) for run in ([last] if close else runs)):
        return TIMES_OUT
    if len(set(last.leads.tolist())) <= _FEW_ENDINGS and (close or min(wins) < 0.5 < max(wins)):
        return NO_LUCK
    return None if close else ONE_SIDED


def even_out(bench: Experiment, stations: Sequence[StudiedBuild], until: float) -> None:
    """Keep the groups that are nearest to even, even out the rest, and leave out any that stay far from it."""
    evening = _Evening(bench, _versions(stations), until)
    evening.play(range(1))
    for station in stations:
        for size in station.bouts.keys() & GROUPS:
            ranked = sorted(station.bouts[size], key=lambda bout: abs(_tilt(evening.runs[bout][0])))
            station.bouts[size] = ranked[:_KINDS_OF_GROUP]
            evening.steps |= dict.fromkeys(ranked[_KINDS_OF_GROUP:], len(_STEPS))
    evening.play(range(1, _MOST_STEPS))
    for bout, runs in evening.runs.items():
        bout.flaw = _flaw(runs)
    for station in stations:
        close = {setting: [bout for bout in bouts if not bout.flaw] for setting, bouts in station.bouts.items()}
        station.uneven = [bout for bouts in station.bouts.values() for bout in bouts if bout.flaw]
        if any(bouts for setting, bouts in close.items() if setting != WITH_AN_ALLY):
            station.bouts = {setting: bouts for setting, bouts in close.items() if bouts}


@contextmanager
def evened_for(bench: Experiment, stations: Sequence[StudiedBuild], agent: str, until: float) -> Iterator[None]:
    """Fights that are even for one agent can be hopeless for another, which would hide what any skill does."""
    versions = _versions(stations)
    scales = {bout: bout.scale for bout in versions}
    _Evening(bench, versions, until, agent).play(range(_MOST_STEPS))
    yield
    for bout, scale in scales.items():
        bout.scale = scale


def flaw_of(station: StudiedBuild) -> str | None:
    """If no bout could be evened out, all were kept, and they can show little."""
    return station.bouts[station.alone[0]][0].flaw


def matchup_table(bench: Experiment, stations: Sequence[StudiedBuild]) -> Table:
    rows = []
    for station in stations:
        for setting, bouts in station.bouts.items():
            for bout in bouts:
                run = bench.runs.get((bout, station.usual, MEASURE))
                if run is not None:
                    rows.append(
                        {
                            "character": station.sheet.name,
                            "level": station.sheet.level,
                            "skill": station.skill,
                            "setting": setting_name(setting),
                            "foes": bout.title,
                            "health": list(bout.health.values()),
                            "health_scale": sum(bout.health.values()) / sum(bout.full_health.values()),
                            "fights": len(run.scores),
                            **rate(float(run.scores.sum()), len(run.scores)),
                        }
                    )
    columns = Column("character", "Build"), Column("level", "Level", "count"), Column("foes", "Foes")
    columns2 = Column("health", "Their health"), Column("rate", "Score", "rate", BOUNDS)
    return Table.of("The fights, as evened out", rows, *columns, *columns2, only=[])


def warnings(stations: Sequence[StudiedBuild]) -> list[str]:
    found = []
    for flaw, text in _WARNINGS.items():
        names = [f"{each.sheet.name} at level {each.sheet.level}" for each in stations if flaw_of(each) == flaw]
        found += [text.format(some_of(list(dict.fromkeys(names)), 4))] if names else []
    return found


def matchup_notes(stations: Sequence[StudiedBuild]) -> list[str]:
    left_out = sum(len(station.uneven) for station in stations if not flaw_of(station))
    kept = sum(len(bouts) for station in stations for bouts in station.bouts.values())
    why = "no health of the foes made them close, or they ran out of rounds"
    return [f"Left out {left_out} of {kept + left_out} line-ups: {why}."] if left_out else []
